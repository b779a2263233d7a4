"""Each customer's recency, frequency and amount, with their scores and segment."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.orders.columns import (
    OrderOptions,
    find_columns,
    matching_columns,
    may_be_dates,
)
from sheetminer.analyses.shared.orders.lines import DECIMALS, OrderLines, day, money
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import is_numeric, label, numbers
from sheetminer.core.notices import Code
from sheetminer.core.options import Column
from sheetminer.core.parameters import Options
from sheetminer.core.preview import end_of_preview
from sheetminer.core.words import count, number
from sheetminer.data.dataset import Dataset
from sheetminer.io.cells.dates import as_dates

_SCORES = 5
# In the order in which they are tried. V is the mean of the F and M scores.
SEGMENTS = {
    "New": "One order, R 4 or 5",
    "Bought once": "One order, not quiet",
    "Champions": "R 4 or 5, V from 4",
    "Regulars": "Not quiet, F and V from 3",
    "Occasional": "Not quiet, F or V under 3",
    "Cannot lose": "Quiet, repeat orders, V from 4",
    "At risk": "Quiet, repeat orders, V from 3",
    "Drifting": "Quiet, R 2",
    "Lost": "Quiet, R 1",
}


@dataclass(frozen=True)
class CustomerOptions(Options):
    recency: Annotated[
        str | None,
        Column(
            "Recency", "With one row per customer: the last order's date, or the time since.", advanced=True
        ),
    ] = None
    frequency: Annotated[
        str | None, Column("Frequency", "With one row per customer: how many orders.", advanced=True)
    ] = None
    monetary: Annotated[
        str | None, Column("Monetary", "With one row per customer: what they spent.", advanced=True)
    ] = None


def has_a_row_per_customer(data: Dataset, orders: OrderOptions, options: CustomerOptions) -> bool:
    if any(vars(options).values()):
        return True
    customers = [orders.customer] if orders.customer else matching_columns(data, "customer", data.columns)
    counted = matching_columns(data, "frequency", data.columns)
    is_undated = not (orders.date or may_be_dates(data))
    return bool(counted or is_undated) and all(data[name].dropna().is_unique for name in customers[:1])


def from_lines(lines: OrderLines) -> pd.DataFrame:
    """The scores, indexed by customer."""
    known = lines.identified()
    end_of_preview()
    bought = known[known["amount"] > 0]
    frame = bought.groupby("customer").agg(
        last=("date", "max"), frequency=("order", "nunique"), months=("month", "nunique")
    )
    net = known.groupby("customer")["amount"].sum().round(DECIMALS)
    if len(known) < len(lines.frame):
        lines.data.note(
            f"Kept apart for having no customer: {count(len(lines.frame) - len(known), 'line')}, worth "
            f"{money(lines.frame['amount'].sum() - net.sum())}.",
            Code.ROWS_LEFT_OUT,
        )
    if len(net) > len(frame):
        lines.data.note(
            f"Not scored, for having no purchase: {count(len(net) - len(frame), 'customer')}.",
            Code.ROWS_LEFT_OUT,
        )
    visits = bought[["customer", "date"]].drop_duplicates().sort_values("date")
    gaps = visits.groupby("customer")["date"].diff().dt.days.dropna()
    patience = 2 * gaps.median() if len(gaps) else 0
    if patience:
        lines.data.note(
            f"Nobody is quiet until {count(patience, 'day')} have passed, twice the usual time between "
            "orders."
        )
    recency = (lines.as_of - frame["last"]).dt.days
    figures = pd.DataFrame(
        {"recency": recency, "frequency": frame["frequency"], "monetary": net[frame.index]}
    )
    return _scored(figures, patience).assign(active_months=frame["months"])


def from_customers(data: Dataset, orders: OrderOptions, options: CustomerOptions) -> pd.DataFrame:
    """The scores of a table with one row per customer, with `customer` as their first column."""
    given = {
        "customer": orders.customer,
        "recency": options.recency or orders.date,
        "frequency": options.frequency,
        "monetary": options.monetary or orders.amount,
    }
    columns = find_columns(data, given, ())
    if "recency" not in columns:
        columns["recency"] = find_columns(data, {"date": None}, columns.values()).get("date", "")
    if lacking := [part for part in vars(options) if not columns.get(part)]:
        raise SheetminerError(
            f"The table seems to have one row per customer. Set `{lacking[0]}` to its column.",
            option=lacking[0],
            choices=[name for name in data.columns if name not in columns.values()],
        )
    end_of_preview()
    name = columns.get("customer") or next(iter(data.identifiers), None)
    customer = data[name] if name else pd.Series(data.rows)
    if len(twice := customer.dropna()[lambda known: known.duplicated()]):
        raise SheetminerError(
            f'"{name}" has "{label(twice.iloc[0])}" more than once. Keep one row per customer, or leave out '
            "`recency`, `frequency` and `monetary` for a table of order lines.",
            option="customer",
            column=name,
        )
    figures = pd.DataFrame({"recency": _recency(data, columns["recency"], orders)})
    figures = figures.assign(**{part: numbers(data[columns[part]]) for part in ("frequency", "monetary")})
    kept = np.isfinite(figures).all(axis=1) & (figures["frequency"] > 0)
    if not kept.any():
        raise SheetminerError("No customer has a recency, an amount and at least one order.")
    if not kept.all():
        data.note(
            f"Not scored, for having a blank or no order: {count((~kept).sum(), 'customer')}.",
            Code.ROWS_LEFT_OUT,
        )
    data.note("Each row was taken as a customer. Finding the loyal ones needs their order lines.")
    return pd.concat([customer[kept].rename("customer"), _scored(figures[kept].round(DECIMALS), -1)], axis=1)


def _recency(data: Dataset, column: str, orders: OrderOptions) -> pd.Series:
    if is_numeric(data[column]) and not data[column].min() > 10_000:
        recency = pd.Series(numbers(data[column]))
    else:
        dates = as_dates(data[column]).dt.normalize()
        as_of = pd.Timestamp(orders.as_of or dates.max()).normalize()
        data.note(f"Recency is the days to {day(as_of)}. The `as_of` option changes that.")
        recency = (as_of - dates).dt.days
    if recency.min() < 0:
        raise SheetminerError(
            f'"{column}" gives a recency of {number(recency.min())}, which is in the future. Check it, and '
            "`as_of`.",
            option="recency",
            column=column,
        )
    return recency


def _scored(figures: pd.DataFrame, patience: float) -> pd.DataFrame:
    """Scores only rank, so a name also needs the behaviour: repeat orders, or a silence beyond `patience`."""
    r, f, m = map(_quintiles, (-figures["recency"], figures["frequency"], figures["monetary"]))
    value, once = (f + m) / 2, figures["frequency"] <= 1
    active = (r >= 3) | (figures["recency"] <= patience)
    rules = [
        once & (r >= 4),
        once & active,
        (r >= 4) & (value >= 4),
        active & (f >= 3) & (value >= 3),
        active,
    ]
    rules += [~once & (value >= 4), ~once & (value >= 3), r == 2, r == 1]
    scored = figures.assign(r=r, f=f, m=m, rfm=100 * r + 10 * f + m)
    scored.insert(0, "segment", np.select(rules, list(SEGMENTS), ""))
    return scored


def _quintiles(values: pd.Series) -> pd.Series:
    return (_SCORES * (values.rank() - 0.5) // len(values)).astype(int) + 1
