"""The one reading of a table of order lines."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.orders.columns import OrderOptions, find_columns, may_be_dates, with_date
from sheetminer.analyses.shared.orders.discounts import discounts
from sheetminer.analyses.shared.strata import labelled_levels
from sheetminer.core import names
from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label, levels, numbers
from sheetminer.core.notices import Code, Notice
from sheetminer.core.options import split_list
from sheetminer.core.preview import would_use
from sheetminer.core.words import count, fixed, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.io.cells.dates import as_dates
from sheetminer.schema.labels import means_no_customer
from sheetminer.schema.meaning import MEASURES, Role
from sheetminer.schema.naming import mentions
from sheetminer.stats.series.calendar import CALENDAR, STRAY_DAYS, STRAY_SHARE, last_before_strays
from sheetminer.stats.series.coverage import incomplete_ends

GROUPINGS = ("department", "category", "item", "store", "segment")
DAY = pd.Timedelta(days=1)
DECIMALS = 8
"""Sums are rounded to this, so that 0.1 + 0.2 ties with 0.3."""
_OUTSIZED_SHARE, _OUTSIZED_TIMES, _FEWEST_CUSTOMERS = 0.1, 4, 30
_ORDERS_TO_JUDGE, _LINES_TO_JUDGE, _NEARLY_ALL = 5, 5_000, 0.9


@dataclass(frozen=True)
class OrderLines:
    data: Dataset
    """The user's rows behind `frame`, in its order."""
    frame: pd.DataFrame
    """date, month, amount, gross, returns, and quantity and the groupings where the table has them.
    `customer` is a position in `customers`. `buyer` and `order` are blank unless the line is a purchase."""
    columns: dict[str, str]
    """The user's name for each part."""
    customers: pd.Series
    as_of: pd.Timestamp
    start: pd.Timestamp
    """The day from which the data is taken to be complete."""
    end: pd.Timestamp
    """Likewise the day up to which. It may lie after the last line."""

    @property
    def groupings(self) -> list[str]:
        return [part for part in GROUPINGS if part in self.columns]

    def between(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DataFrame:
        return self.frame[self.frame["date"].between(first, last)]

    def identified(self) -> pd.DataFrame:
        """The lines that have a customer."""
        if "customer" not in self.columns:
            free = (name for name in self.data.columns if name not in self.columns.values())
            raise SheetminerError(
                "Set `customer` to the column that says who bought.",
                option="customer",
                choices=[name for name in free if self.data.meaning(name).role is not Role.TIME],
            )
        if self.frame["buyer"].isna().all():
            raise SheetminerError(
                f'No purchase has a customer in "{self.columns["customer"]}".',
                option="customer",
                column=self.columns["customer"],
            )
        return self.frame[self.frame["customer"] >= 0]

    def named(self, by_customer: pd.DataFrame) -> pd.DataFrame:
        """A table that is indexed by customer, with their own names or numbers as its first column."""
        customer = self.customers.iloc[by_customer.index].reset_index(drop=True).rename("customer")
        return pd.concat([customer, by_customer.reset_index(drop=True)], axis=1)

    def shortfall(self) -> str:
        """Words to follow a finding, when the data stops before the as-of date."""
        last = self.frame["date"].max()
        sentence = f" The last line is on {day(last)}; later days count as having no sales."
        return sentence if last < self.as_of else ""


def day(moment: pd.Timestamp) -> str:
    return f"{moment.day} {moment.month_name()} {moment.year}"


def money(amount: float) -> str:
    return fixed(amount, 2 if abs(amount) < 1_000 else 0).removesuffix(".00")


def share_of(part: pd.Series, base: pd.Series) -> pd.Series:
    """The ratio, or NaN where the base is not above zero."""
    return part / base.where(base > 0)


def largest_first(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    return frame.sort_values(column, ascending=False, kind="stable")


def read_lines(
    data: Dataset, options: OrderOptions, besides: Collection[str | None] = (), **more: str | None
) -> OrderLines:
    """The table's order lines. `besides` are columns in other use, and `more` are further parts to find."""
    given = {
        part: name for part, name in vars(options).items() if part not in ("as_of", "no_customer", "discount")
    }
    _refuse_one_of_many_sheets(data)
    data, given["date"] = with_date(data, options.date, besides)
    columns = find_columns(data, given | more, besides)
    if "date" not in columns:
        raise SheetminerError(
            "Set `date` to the column that holds the day of each line.",
            option="date",
            choices=[name for name in may_be_dates(data) if name not in columns.values()],
        )
    would_use(date=columns["date"])
    dates, amount = as_dates(data[columns["date"]]).dt.normalize(), _amounts(data, columns, options.discount)
    whole = dates.notna() & np.isfinite(amount)
    if not whole.any():
        raise SheetminerError("No line has both a date and an amount.")
    if not whole.all():
        data.note(
            f"Left out for having no date or no amount: {count((~whole).sum(), 'line')}.", Code.ROWS_LEFT_OUT
        )
    first, last = _without_strays(dates[whole])
    if options.as_of is None and (late := whole & (dates > last)).any():
        raise SheetminerError(
            f'"{columns["date"]}" stops on {day(last)}, but for {count(late.sum(), "line")} much later, such '
            f"as {day(dates[late].iloc[-1])} in row {data.rows[late][-1]:,} of the data. Mend that, or set "
            f"`as_of` to {last:%Y-%m-%d} to leave such lines out, or to a later day to count them.",
            option="as_of",
            column=columns["date"],
        )
    if early := int((dates[whole] < first).sum()):
        data.note(
            f"Check the dates of {count(early, 'line')} over a year before the rest, which start on "
            f"{day(first)}."
        )
    as_of = pd.Timestamp(options.as_of or last).normalize()
    kept = whole & (dates <= as_of)
    if not kept.any():
        raise SheetminerError(
            f"`as_of` is before the first line, which is on {day(dates[whole].min())}.", option="as_of"
        )
    if options.as_of is None:
        data.note(
            f"Figures are as of {day(as_of)}, the last day in the data. The `as_of` option changes that."
        )
    elif later := int(whole.sum() - kept.sum()):
        data.note(
            Notice(
                f"Left out for being after {day(as_of)}: {count(later, 'line')}.",
                Code.ROWS_LEFT_OUT,
                option="as_of",
            )
        )
    data = data.take(kept.to_numpy())
    frame = pd.DataFrame({"date": dates[kept], "amount": amount[kept]}).reset_index(drop=True)
    frame["month"] = frame["date"].to_numpy().astype("M8[M]").astype("M8[us]")
    frame["gross"], frame["returns"] = frame["amount"].clip(lower=0), frame["amount"].clip(upper=0).abs()
    frame["customer"], customers = _customers(data, columns.get("customer"), options.no_customer)
    frame["buyer"] = frame["customer"].where((frame["customer"] >= 0) & (frame["amount"] > 0))
    frame["order"] = _orders(data, frame, columns).where(frame["amount"] > 0)
    if "quantity" in columns:
        frame["quantity"] = _units(data[columns["quantity"]], frame["amount"])
    if options.amount is None and "amount" in columns:
        _refuse_order_totals(data, frame, columns)
        _refuse_unit_prices(data, frame, columns)
    for part in columns.keys() & set(GROUPINGS):
        codes, labels = labelled_levels(data[columns[part]])
        frame[part] = pd.Categorical(labels).take(codes)
    start, end = _covered(dates[whole & (dates >= first)])
    return OrderLines(data, frame, columns, customers, as_of, start, as_of if options.as_of else end)


def _refuse_one_of_many_sheets(data: Dataset) -> None:
    if others := data.origin.unread_sheets:
        raise SheetminerError(
            f"This report covers a whole period, but only the workbook's first sheet of lines was read, and "
            f"{quoted(others)} {'has' if len(others) == 1 else 'have'} the same columns. Use `stack` to join "
            "the sheets first, or set `sheet` to report on one.",
            option="sheet",
        )


def _amounts(data: Dataset, columns: dict[str, str], discount: str | None) -> pd.Series:
    if "amount" in columns:
        return pd.Series(numbers(data[columns["amount"]]))
    prices = [name for name in data.columns if mentions(name, "price") and data.meaning(name).is_measure]
    if prices and columns.keys() & {"price", "quantity"} == {"quantity"}:
        raise SheetminerError(
            f'Which column is the price of one unit? It is multiplied by "{columns["quantity"]}". Name it in '
            "`price`, or name a column of whole lines' totals in `amount`.",
            option="price",
            choices=prices,
        )
    if not {"price", "quantity"} <= columns.keys():
        raise SheetminerError(
            "Set `amount` to the column that holds what each line sold for, or set `price` and `quantity`.",
            option="amount",
            choices=_measures(data),
        )
    data.note(f'Each amount is "{columns["quantity"]}" times "{columns["price"]}".')
    price, quantity = numbers(data[columns["price"]]), numbers(data[columns["quantity"]])
    # A return may have its minus on either, or on both.
    net = np.abs(price * quantity) - discounts(data, np.abs(price), np.abs(quantity), discount)
    return pd.Series(net * np.where((price < 0) | (quantity < 0), -1, 1))


def _units(quantity: pd.Series, amount: pd.Series) -> Floats:
    units = np.nan_to_num(numbers(quantity))
    if (amount >= 0).all() and (amount[units < 0] > 0).any():
        raise SheetminerError(
            f'"{quantity.name}" is negative on some lines, but no amount is, so returns would count as '
            "sales. Make the amount of each return negative.",
            column=quantity.name,
        )
    return np.where(amount < 0, -np.abs(units), units)


def _customers(data: Dataset, column: str | None, nobody: str | None) -> tuple[Ints, pd.Series]:
    if column is None:
        return np.full(len(data), -1), pd.Series([], dtype="str")
    codes, values = levels(data[column])
    if nobody is None:
        absent = _stand_ins(column, codes, values)
    else:
        markers = {names.folded(word) for word in split_list(nobody)}
        absent = [at for at, value in enumerate(values) if names.folded(label(value)) in markers]
    if absent:
        data.note(
            f"Taken to mean no customer: {quoted(values[at] for at in absent)}. The `no_customer` option "
            "changes that."
        )
    return np.where(np.isin(codes, absent), -1, codes), pd.Series(values)


def _stand_ins(column: str, codes: Ints, values: list[Any]) -> list[int]:
    """The places of the values that mean no customer. One with far more lines than the rest is queried."""
    absent = [at for at, value in enumerate(values) if isinstance(value, str) and means_no_customer(value)]
    sizes = np.bincount(codes[(codes >= 0) & ~np.isin(codes, absent)], minlength=len(values))
    if len(values) < _FEWEST_CUSTOMERS:
        return absent
    second, top = np.argsort(sizes)[-2:]
    # Numbering may start at 0, so it takes the most lines too to make that a stand-in.
    if (name := label(values[top])).lstrip("0") in ("", "-1") and sizes[top] > 2 * sizes[second]:
        return [*absent, int(top)]
    if sizes[top] < max(_OUTSIZED_SHARE * len(codes), _OUTSIZED_TIMES * int(sizes[second])):
        return absent
    known = [label(values[at]) for at in absent]
    raise SheetminerError(
        f'In "{column}", "{name}" has {percent(sizes[top] / len(codes))} of the lines, far more than any '
        "other. If it stands for sales with no customer, it would count as one huge customer. Set "
        "`no_customer` to it, or to none if it is a real one.",
        option="no_customer",
        column=column,
        choices=[", ".join([name, *known]), ", ".join(known) or "none"],
    )


def _orders(data: Dataset, frame: pd.DataFrame, columns: dict[str, str]) -> pd.Series:
    if "order" in columns:
        numbered = pd.factorize(data[columns["order"]])[0]
    else:
        numbered = np.full(len(frame), -1)
        data.note(
            "With no order number, a customer's lines on one day count as one order, and a line with no "
            "customer as an order of its own."
        )
    when = np.where(frame["customer"] >= 0, pd.factorize(frame["date"])[0], np.arange(len(frame)))
    keys = [frame["customer"], numbered, np.where(numbered >= 0, -1, when)]
    return frame.groupby(keys, sort=False).ngroup()


def _refuse_order_totals(data: Dataset, frame: pd.DataFrame, columns: dict[str, str]) -> None:
    """Refuses an amount that is the whole order's total, repeated on each of its lines."""
    column, stamps = columns["amount"], data[columns["date"]]
    if "order" in columns:
        orders = frame["amount"].groupby(frame["order"])
    elif stamps.dtype.kind == "M" and (stamps != frame["date"]).any():
        orders = frame["amount"].groupby(stamps)  # With no number, the lines of one moment are an order.
    else:
        return
    long = orders.agg(["size", "min", "max"]).query("size > 1")
    if long["min"].nunique() >= _ORDERS_TO_JUDGE and (long["min"] == long["max"]).mean() > _NEARLY_ALL:
        raise SheetminerError(
            f'"{column}" is the same on every line of an order, so it may be the total of the whole order. '
            "Set `amount` to the column that holds each line's own amount, even if it is this one.",
            option="amount",
            column=column,
            choices=_measures(data),
        )


def _measures(data: Dataset) -> list[str]:
    return [name for name in data.columns if data.meaning(name).role in MEASURES]


def _refuse_unit_prices(data: Dataset, frame: pd.DataFrame, columns: dict[str, str]) -> None:
    """Refuses an amount that is the same for each item, however many of it were sold."""
    if "quantity" not in columns:
        return
    sold = frame[(frame["amount"] > 0) & (frame["quantity"] > 0)].head(_LINES_TO_JUDGE)
    unused = (name for name in data.columns if name not in columns.values())
    for name in [columns["item"]] if "item" in columns else data.categories(unused):
        items = (
            sold.groupby(data[name].iloc[sold.index])[["quantity", "amount"]].nunique().query("quantity > 1")
        )
        if len(items) >= _ORDERS_TO_JUDGE and (items["amount"] == 1).mean() > _NEARLY_ALL:
            raise SheetminerError(
                f'"{columns["amount"]}" does not grow with "{columns["quantity"]}", so it may be the price '
                "of one unit. If so, set `price` to it. If it is the line's amount, set `amount` to it.",
                option="amount",
                column=columns["amount"],
                choices=_measures(data),
            )


def _without_strays(dates: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last day, ignoring a few lines far from the rest, such as a mistyped year."""
    ordered = dates.sort_values(ignore_index=True)
    breaks = np.flatnonzero(ordered.diff() > STRAY_DAYS * DAY)
    first = breaks[breaks <= STRAY_SHARE * len(dates)].max(initial=0)
    return ordered[first], pd.Timestamp(last_before_strays(ordered.to_numpy()))


def _covered(dates: pd.Series) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last day covered: a month's own, if the shop may have been shut beyond the lines."""
    first, last = dates.min(), dates.max()
    starts_late, ends_early = incomplete_ends(CALENDAR["month"], np.unique(dates.to_numpy()))
    start = first if starts_late else first.replace(day=1)
    return start, last if ends_early else last + pd.offsets.MonthEnd(0)
