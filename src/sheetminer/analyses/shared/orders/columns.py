"""Which column of a table of order lines plays which part."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.orders.discounts import WAYS
from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_numeric, kind_of, label
from sheetminer.core.notices import Code
from sheetminer.core.options import Choice, Column, Date, Text
from sheetminer.core.parameters import Options
from sheetminer.core.preview import would_use
from sheetminer.core.words import listing, number, quoted
from sheetminer.data import split_times
from sheetminer.data.dataset import Dataset
from sheetminer.io.cells.date_spellings import parse_day
from sheetminer.schema.meaning import MEASURES, Role
from sheetminer.schema.naming import mentions

_DECIDE_THE_FIGURES = ("date", "amount", "customer", "order", "recency", "frequency", "monetary")
_OFTEN_EQUAL, _SAME_TOTAL = 0.25, 0.001
_NUMBERS = ("quantity", "price", "cost", "profit", "frequency", "monetary")


@dataclass(frozen=True)
class OrderOptions(Options):
    date: Annotated[str | None, Column("Date", "The day of each line. By default found by name.")] = None
    amount: Annotated[
        str | None,
        Column("Amount", "What each line sold for, with returns negative. By default found by name."),
    ] = None
    customer: Annotated[str | None, Column("Customer", "Who bought. By default found by name.")] = None
    as_of: Annotated[
        datetime | None, Date("As of", "The last day to count. By default the last in the data.")
    ] = None
    order: Annotated[
        str | None,
        Column("Order", "The order number. Without it, a customer's day is one order.", advanced=True),
    ] = None
    department: Annotated[str | None, Column("Department", "The widest group of items.", advanced=True)] = (
        None
    )
    category: Annotated[str | None, Column("Category", "A group within a department.", advanced=True)] = None
    item: Annotated[str | None, Column("Item", "What was sold.", advanced=True)] = None
    store: Annotated[str | None, Column("Store", "Where it was sold.", advanced=True)] = None
    segment: Annotated[str | None, Column("Segment", "Any further grouping of lines.", advanced=True)] = None
    quantity: Annotated[str | None, Column("Quantity", "The units on each line.", advanced=True)] = None
    price: Annotated[
        str | None,
        Column("Unit price", "With no amount column, the amount is this times the quantity.", advanced=True),
    ] = None
    discount: Annotated[
        str | None,
        Choice(
            "Discount is",
            "With a price and a quantity: whether a Discount column is a share, a percent, or money off each "
            "unit or line. none leaves it on.",
            tuple(WAYS),
            advanced=True,
        ),
    ] = None
    no_customer: Annotated[
        str | None,
        Text(
            "Means no customer",
            "Values that stand for no customer, as a blank does. By default guest, walk-in and the like.",
            advanced=True,
        ),
    ] = None


def with_date(
    data: Dataset, named: str | None, besides: Collection[str | None]
) -> tuple[Dataset, str | None]:
    """The table and its date column, made from Year and Month or the like if there is no other."""
    free = [name for name in data.columns if name not in besides]
    dated = any(kind_of(data[name]) is ColumnKind.DATE or mentions(name, "date") for name in free)
    parts = split_times.calendar_parts(data, free, named) if named or not dated else {}
    return split_times.with_calendar(data, parts) if parts else (data, named)


def find_columns(
    data: Dataset, given: dict[str, str | None], besides: Collection[str | None]
) -> dict[str, str]:
    """The column for each part that has one: as given, or else found where that is unambiguous."""
    found = {part: name for part, name in given.items() if name}
    if "amount" in found and "price" in found:
        raise SheetminerError("Set `amount` or `price`, not both.", option="price")
    guessed, questions = {}, []
    for part in given:
        if part in found or (part in ("amount", "price") and found.keys() & {"amount", "price"}):
            continue
        free = [name for name in data.columns if name not in (*found.values(), *besides)]
        matches = matching_columns(data, part, free)
        if len(matches) == 1:
            found[part] = guessed[part] = matches[0]
            would_use(**{part: matches[0]})
        elif matches:
            doubt = f"The {part} could be {quoted(matches, joiner='or')}. Set `{part}` to the one to use."
            if part in _DECIDE_THE_FIGURES:
                questions.append(SheetminerError(doubt, option=part, choices=matches))
            else:
                data.note(doubt)
    if questions:  # Not before, so that a form shows the other columns beside its question.
        raise questions[0]
    if "amount" in guessed:
        _weigh_other_amounts(data, guessed["amount"], [*found.values(), *besides])
    _tell_of_refunds(data, found.values())
    if guessed:
        # A column with the very name of its option needs no telling apart from it.
        taken = [
            f'"{name}"' if names.folded(name) == part else f'"{name}" as `{part}`'
            for part, name in guessed.items()
        ]
        data.note(
            f"Columns found by name and kind: {listing(taken, most=len(taken))}. Set an option to use "
            "another.",
            Code.COLUMN_CHOSEN,
        )
    return found


def _weigh_other_amounts(data: Dataset, amount: str, taken: Collection[str | None]) -> None:
    """Asks about another version of the amount, as paid is of ordered. Other sums of money are named."""
    others = [name for name in data.columns if name not in taken and data.meaning(name).role in MEASURES]
    if not (others and is_numeric(own := data[amount])):
        return
    versions = [name for name in others if _is_a_version(data[name], own)]
    if versions:
        totals = listing(f'"{name}" adds up to {number(data[name].sum())}' for name in (amount, *versions))
        raise SheetminerError(
            f"Which is the amount that counts as sold? {totals}. Set `amount` to the one to use.",
            option="amount",
            choices=[amount, *versions],
        )
    if money := [
        name for name in others if mentions(name, "money") and data.meaning(name).role is Role.AMOUNT
    ]:
        data.note(
            f'The amounts are those of "{amount}", and not of {quoted(money, joiner="or")}. Set `amount` to '
            "change that.",
            Code.DECIDING_CHOICE,
            amount,
        )


def _tell_of_refunds(data: Dataset, taken: Collection[str]) -> None:
    for name in data.columns:
        is_one = name not in taken and mentions(name, "refund") and data.meaning(name).role is Role.AMOUNT
        if is_one and (total := data[name].sum()):
            data.note(
                f'"{name}" adds up to {number(total)}, which was not taken off: only an amount below zero '
                "counts as a return. To take it off, make a net amount with Calculate.",
                Code.DECIDING_CHOICE,
                name,
            )


def _is_a_version(other: pd.Series, amount: pd.Series) -> bool:
    """Whether it often equals the amount, yet has another total, and is no unit price that divides it."""
    is_same = (other == amount) & (amount != 0)
    if is_same.mean() <= _OFTEN_EQUAL or np.isclose(other.sum(), amount.sum(), _SAME_TOTAL):
        return False
    units = (amount / other)[~is_same & (other != 0)].dropna()
    return not (len(units) and ((units - units.round()).abs() < _SAME_TOTAL).mean() > 0.5)


def may_be_dates(data: Dataset) -> list[str]:
    """The columns that hold dates or periods, or are named so."""
    return [
        name
        for name in data.columns
        if data.meaning(name).role is Role.TIME
        or mentions(name, "date")
        or any(_is_a_period(label(one)) for one in data[name].dropna().head(1))
    ]


def _is_a_period(text: str) -> bool:
    return parse_day(text, periods=True) is not None


def matching_columns(data: Dataset, part: str, free: list[str]) -> list[str]:
    """The columns among `free` whose names and kinds suit a part."""
    dates = [name for name in free if part == "date" and kind_of(data[name]) is ColumnKind.DATE]
    # Where some columns hold dates, the date is one of those.
    matches = data.schema.playing(part, dates or free)
    if len(dated := matches or dates) > 1 and dates:
        days = [data[name].dt.normalize() for name in dated]
        if all(one.equals(days[0]) for one in days):
            return dated[:1]
    if part in _NUMBERS:
        return [name for name in matches if kind_of(data[name]) is ColumnKind.NUMBER]
    if part == "date" and not (matches or dates):  # Month 3, or "March", says no year.
        periods = data.schema.playing("period", free)
        return [name for name in periods if _is_a_period(label(data[name].dropna().min()))]
    return matches or dates
