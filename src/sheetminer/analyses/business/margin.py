"""What each line cost, and sales and margin by group."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.named_values import named_values
from sheetminer.analyses.shared.orders.columns import matching_columns
from sheetminer.analyses.shared.orders.lines import DECIMALS, OrderLines, day, largest_first, share_of
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import MONEY, PERCENT, PLAIN, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import numbers
from sheetminer.core.names import folded
from sheetminer.core.notices import Code
from sheetminer.core.options import Column, SecondTable, Share, Text
from sheetminer.core.parameters import Options
from sheetminer.core.preview import would_use
from sheetminer.core.words import count, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.preprocessing.levels import level_codes

_RATE = Share(
    "Cost rate", "Cost as a share of the amount, for lines that have no other.", most=3, advanced=True
)
_AMOUNTS = ("revenue", "returns", "net_revenue", "cost", "margin", "sales_a_day", "margin_a_day")
_AMOUNTS_OVER_TIME = ("period_before", "last_period", "change", "predicted_value", "predicted_margin")
FORMATS = dict.fromkeys((*_AMOUNTS, *_AMOUNTS_OVER_TIME), MONEY)
FORMATS |= {"margin_rate": PERCENT, "chance_of_returning": PERCENT, "customer": PLAIN}


@dataclass(frozen=True)
class CostOptions(Options):
    cost_rates: Annotated[
        str | None,
        Text(
            "Cost rates",
            "Cost as a share of the amount, by category or department: Food=70%, Home=55%.",
            advanced=True,
        ),
    ] = None
    rate_table: Annotated[
        Dataset | None,
        SecondTable("Table of cost rates", "Or a table of each category and its cost rate.", advanced=True),
    ] = None
    cost_rate: Annotated[float | None, _RATE] = None
    cost: Annotated[
        str | None, Column("Cost", "Or a column with the whole cost of each line.", advanced=True)
    ] = None
    profit: Annotated[
        str | None, Column("Profit", "Or a column with each line's amount less its cost.", advanced=True)
    ] = None


def with_costs(lines: OrderLines, options: CostOptions) -> OrderLines:
    """The lines with `cost` and `margin` columns, if there are costs. A return gives its cost back."""
    rates = named_values(options.cost_rates, options.rate_table, _RATE, "cost_rates")
    if options.cost and options.profit:
        raise SheetminerError("Set `cost` or `profit`, not both.", option="profit")
    if not (rates or options.cost or options.profit) and options.cost_rate is None:
        if (found := _found_by_name(lines)) is None:
            lines.data.note(
                "There is no margin, because no costs were given. Set `cost_rates`, `cost_rate` or `cost`."
            )
            return lines
        options = found
    amount = lines.frame["amount"].to_numpy()
    cost = amount * _rates(lines, rates)
    if options.cost:
        stated = numbers(lines.data[options.cost])
        cost = np.where(np.isnan(stated), cost, np.abs(stated) * np.where(amount < 0, -1, 1))
    if options.profit:
        stated = numbers(lines.data[options.profit])
        cost = np.where(np.isnan(stated), cost, amount - stated)
    if (lacking := np.isnan(cost)).any():
        if options.cost_rate is None:
            part = next((part for part in ("category", "department") if part in lines.columns), None)
            where = f", in {quoted(sorted(lines.frame[part][lacking].unique()))}" if part else ""
            raise SheetminerError(
                f"There is no cost for {count(lacking.sum(), 'line')}{where}. Add to `cost_rates`, or set "
                "`cost_rate` for all the rest.",
                option="cost_rates",
            )
        lines.data.note(
            f"A cost rate of {percent(options.cost_rate)} was used for {count(lacking.sum(), 'line')}."
        )
        cost = np.where(lacking, amount * options.cost_rate, cost)
    column = options.cost or options.profit
    columns = lines.columns | {"cost": column} if column else lines.columns
    return replace(lines, frame=lines.frame.assign(cost=cost, margin=amount - cost), columns=columns)


def _found_by_name(lines: OrderLines) -> CostOptions | None:
    """A column of each line's profit or whole cost, where nothing suggests that it is for one unit."""
    data = lines.data
    free = [name for name in data.columns if name not in lines.columns.values()]
    for part in ("profit", "cost"):
        found = matching_columns(data, part, free)
        if (
            len(found) == 1
            and not data[found[0]].hasnans
            and not _is_per_unit(numbers(data[found[0]]), lines)
        ):
            data.note(f'"{found[0]}" was taken as the {part} of each line.', Code.COLUMN_CHOSEN, found[0])
            would_use(**{part: found[0]})
            return CostOptions(profit=found[0]) if part == "profit" else CostOptions(cost=found[0])
    return None


def _is_per_unit(values: Floats, lines: OrderLines) -> bool:
    """Whether the values follow the unit price more closely than they follow the line's amount."""
    if "quantity" not in lines.frame:
        return False
    amount, units = (lines.frame[name].abs().to_numpy() for name in ("amount", "quantity"))
    known = (values != 0) & (amount > 0) & (units > 0)
    if not (units[known] != 1).any():
        return False
    share = np.log(np.abs(values[known]) / amount[known])
    return bool((share + np.log(units[known])).var() <= share.var() * (1 + 1e-9))


def _rates(lines: OrderLines, rates: list[tuple[str, float]]) -> Floats:
    """Each line's cost rate: its item's, or else its category's, or else its department's."""
    by_name = dict(rates)
    alike = {folded(name): rate for name, rate in rates}
    if twice := [name for name, rate in rates if alike[folded(name)] != rate]:
        raise SheetminerError(f'"{twice[0]}" has two cost rates. Keep one.', option="cost_rates")
    found, used = np.full(len(lines.frame), np.nan), np.zeros(len(by_name), bool)
    for part in ("department", "category", "item"):
        if by_name and part in lines.columns:
            codes = level_codes(lines.frame[part], list(by_name))
            found = np.where(codes >= 0, np.array(list(by_name.values()))[codes], found)
            used[codes[codes >= 0]] = True
    if by_name and not used.any():
        raise SheetminerError(
            f"No line's category is {quoted(by_name, joiner='or')}. Check the cost rates, or set `category`.",
            option="category",
        )
    if not used.all():
        lines.data.note(f"Cost rates that match no line: {quoted(np.array(list(by_name))[~used])}.")
    return found


def totals(frame: pd.DataFrame, by: Any) -> pd.DataFrame:
    grouped = frame.groupby(by)
    found = grouped.agg(
        orders=("order", "nunique"),
        revenue=("gross", "sum"),
        returns=("returns", "sum"),
        net_revenue=("amount", "sum"),
    )
    if "cost" not in frame:
        return found.round(DECIMALS)
    found["cost"] = grouped["cost"].sum()
    found = found.assign(margin=found["net_revenue"] - found["cost"]).round(DECIMALS)
    return found.assign(margin_rate=share_of(found["margin"], found["net_revenue"]))


def totals_table(lines: OrderLines, name: str, title: str, frame: pd.DataFrame, caption: str) -> Table:
    """A table of `totals`, whose caption also explains any margin rate."""
    if "cost" in lines.frame:
        caption += " A margin rate needs net revenue above zero."
    return Table(name, title, frame, caption=caption, formats=FORMATS)


def group_table(lines: OrderLines, part: str) -> Table:
    frame = totals(lines.frame, part)
    frame.insert(0, "customers", lines.frame.groupby(part)["buyer"].nunique())
    frame = largest_first(frame, "net_revenue").reset_index().astype({part: "str"})
    caption = (
        f"From {day(lines.frame['date'].min())} to {day(lines.as_of)}. Baskets with no customer are "
        "included. A customer counts wherever they bought."
    )
    frame = frame if "customer" in lines.columns else frame.drop(columns="customers")
    return totals_table(lines, f"{part}_totals", f"Totals by {lines.columns[part]}", frame, caption)
