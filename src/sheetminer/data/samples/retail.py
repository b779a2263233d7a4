"""Over three years of a retailer's order lines, with returns, promotions and some customers' comments."""

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints, Mask

_DAYS = pd.date_range("2023-01-01", "2026-05-20")
_STORES = {"Harbour": 0.34, "High Street": 0.28, "Online": 0.24, "Riverside": 0.14}
_RANGE = {
    ("Kitchen", "Cookware"): {"Frying pan": 34, "Casserole": 59, "Baking tray": 12},
    ("Kitchen", "Appliances"): {"Kettle": 39, "Toaster": 32, "Air fryer": 89},
    ("Kitchen", "Tableware"): {"Mug": 7, "Dinner plates": 28},
    ("Home", "Bedding"): {"Duvet": 65, "Pillow": 18, "Throw": 29},
    ("Home", "Lighting"): {"Desk lamp": 27, "Floor lamp": 74},
    ("Home", "Decor"): {"Candle": 9, "Photo frame": 11, "Wall clock": 24},
    ("Garden", "Tools"): {"Spade": 26, "Hose": 31, "Secateurs": 16},
    ("Garden", "Plants"): {"Herb pot": 5, "Rose bush": 19},
    ("Clothing", "Outerwear"): {"Raincoat": 69, "Fleece": 38},
    ("Clothing", "Footwear"): {"Slippers": 17, "Boots": 58},
    ("Clothing", "Accessories"): {"Scarf": 15, "Socks": 6},
}
_PRAISE = (
    "excellent quality", "arrived early", "great value for the price", "works perfectly", "I love it",
    "the staff were friendly", "not bad at all", "no problems so far", "would recommend", "good and sturdy",
    "delivery was quick", "looks lovely", "happy with it", "never had a better one", "easy to use",
)  # fmt: skip
_COMPLAINTS = (
    "poor quality", "arrived damaged", "not worth the price", "doesn't work", "very disappointed",
    "the staff were rude", "not good", "broke after a week", "would not recommend", "feels flimsy",
    "delivery was late", "not happy with it", "still waiting for a refund", "never again",
    "bad smell", "a bad fit", "problems from day one",
)  # fmt: skip
_OPENINGS = ("Bought the {} as a gift", "Ordered this {} last week", "My second {}", "About the {}", "New {}")


def retail(random: np.random.Generator, rows: int = 12_000) -> pd.DataFrame:
    items = pd.DataFrame(
        [(*shelf, item, price) for shelf, prices in _RANGE.items() for item, price in prices.items()],
        columns=["Department", "Category", "Item", "Price"],
    )
    promoted = np.asarray((_DAYS.month % 3 == 2) & (_DAYS.day > 18))
    order = np.cumsum(random.random(rows) < 0.5)
    day, customer, store = (values[order] for values in _orders(random, int(order[-1]) + 1, promoted))
    item = _items(random, day, items)
    returned = random.random(rows) < 0.045
    quantity = (1 + random.poisson(0.35, rows)) * np.where(returned, -1, 1)
    lines = items.iloc[item].reset_index(drop=True)
    return pd.DataFrame(
        {
            "Order No": 500_001 + order,
            "Date": _DAYS[day],
            "Customer": pd.Series(customer + 10_001).astype("str").radd("C").where(customer >= 0),
            "Store": np.array(list(_STORES))[store],
            **lines.drop(columns="Price"),
            "Quantity": quantity,
            "Amount": (quantity * (lines["Price"] - 0.01) * np.where(promoted[day], 0.85, 1)).round(2),
            "Promotion": np.where(promoted[day], "yes", "no"),
            **_comments(random, lines["Item"], returned),
        }
    )


def _orders(random: np.random.Generator, orders: int, promoted: Mask) -> tuple[Ints, Ints, Ints]:
    """Each order's day, customer (-1 for none) and store. Customers come, buy at their own pace, and go."""
    busy = (1 + 0.5 * (_DAYS.month == 12) + 0.3 * (_DAYS.day_of_week > 4) + 0.6 * promoted) * np.linspace(
        1, 1.35, len(_DAYS)
    )
    day = np.sort(random.choice(len(_DAYS), orders, p=_shares(busy)))
    people = max(3, orders // 4)
    joins, stays = random.uniform(-500, len(_DAYS), people), random.exponential(800, people)
    appetite = random.gamma(0.7, 1, people)
    customer = np.empty(orders, int)
    for start in range(0, len(_DAYS), 30):
        now, active = (day >= start) & (day < start + 30), (joins <= start) & (start < joins + stays)
        customer[now] = random.choice(people, now.sum(), p=_shares(appetite * (active + 1e-3)))
    usual, passing = (random.choice(len(_STORES), n, p=list(_STORES.values())) for n in (people, orders))
    store = np.where(random.random(orders) < 0.8, usual[customer], passing)
    return day, np.where(random.random(orders) < 0.1, -1, customer), store


def _items(random: np.random.Generator, day: Ints, items: pd.DataFrame) -> Ints:
    """Each line's item. Items come into fashion and go out of it, and the garden sells in summer."""
    fashion = np.outer(np.linspace(-1, 1, len(_DAYS)), random.normal(0, 0.5, len(items)))
    summer = np.outer(-np.cos(2 * np.pi * _DAYS.day_of_year / 365), items["Department"] == "Garden")
    appeal = np.exp(fashion + 0.8 * summer) * items["Price"].to_numpy() ** -0.3
    bounds = appeal.cumsum(axis=1) / appeal.sum(axis=1, keepdims=True)
    return (bounds[day, :-1] < random.random((len(day), 1))).sum(axis=1)


def _comments(random: np.random.Generator, item: pd.Series, returned: Mask) -> dict[str, pd.Series]:
    written = np.flatnonzero(random.random(len(item)) < 0.3)
    pleased = random.random(len(written)) < np.where(returned[written], 0.2, 0.72)

    def remarks() -> Array:
        kind = pleased ^ (random.random(len(written)) < 0.14)
        return np.where(kind, random.choice(_PRAISE, len(written)), random.choice(_COMPLAINTS, len(written)))

    parts = zip(
        random.choice(_OPENINGS, len(written)), item[written], remarks(), remarks(), remarks(), strict=True
    )
    comments = [
        f"{opening.format(name.lower())}: {', '.join(dict.fromkeys(said))}." for opening, name, *said in parts
    ]
    columns = {"Comment": comments, "Sentiment": np.where(pleased, "positive", "negative")}
    return {name: pd.Series(values, written, "str").reindex(item.index) for name, values in columns.items()}


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum()


def orders(random: np.random.Generator, rows: int = 4_000) -> pd.DataFrame:
    """The retailer's last thirteen months as a plain export, sorted by customer, with a few test orders."""
    lines = retail(random, 3 * rows).query("Date >= '2025-05-01'").tail(rows)
    lines = lines[["Order No", "Date", "Customer", "Store", "Department", "Amount"]]
    lines["Store"] = lines["Store"].mask(random.random(len(lines)) < 0.02, "TEST")
    return lines.sort_values("Customer", kind="stable", ignore_index=True)
