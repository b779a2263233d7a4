"""A function's ranges as its calculation takes them. Each choice here is told to SM_WHY, or is an error."""

from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, numbers
from sheetminer.core.notices import Code
from sheetminer.core.provenance import Provenance
from sheetminer.core.result import Result
from sheetminer.core.words import count, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.excel.values import NA, ErrorValue
from sheetminer.excel.worksheet.account import current, tell
from sheetminer.io.cells.numerals import looks_like_number
from sheetminer.models.fitting.training import MOST_ROWS_DROPPED
from sheetminer.schema.labels import event_flags, plain_event
from sheetminer.schema.meaning import Role
from sheetminer.schema.naming import names_a_record

_SEEN_AT_A_GLANCE, _MOST_LEVELS, _TOO_LONG_FOR_A_COUNTER = 10, 20, 100_000
_FEWEST_ROWS_FOR_A_LEVEL = 10


def as_dataset(*ranges: pd.DataFrame | pd.Series) -> Dataset:
    """A function's ranges as an analysis receives them, with no column set aside as our own `row`."""
    frame = pd.concat(ranges, axis=1)
    return Dataset(frame, np.arange(1, len(frame) + 1), Provenance(), current())


def as_inputs(x: pd.DataFrame, *others: pd.Series) -> Dataset:
    """The same, for a calculation that a label of each row or a misread number would spoil."""
    categories_of(data := as_dataset(x, *others), x)
    for name in x:
        meaning = data.meaning(name)
        if len(x) <= _SEEN_AT_A_GLANCE or meaning.role is Role.TIME:
            continue
        is_id = meaning.identifies and (
            not meaning.in_doubt or names_a_record(name) or x[name].min() >= _TOO_LONG_FOR_A_COUNTER
        )
        if is_id or (meaning.is_category and x[name].nunique() > max(_MOST_LEVELS, len(x) / 2)):
            raise SheetminerError(
                f'"{name}" is an identifier: most rows have their own value. Take it out of `x`.',
                option="x",
                column=name,
            )
        levels = x[name].nunique() if meaning.is_code else 0
        if levels > max(_MOST_LEVELS, len(x) / _FEWEST_ROWS_FOR_A_LEVEL):
            raise SheetminerError(
                f'By its name "{name}" holds codes, and {levels:,} are too many for these rows. Take it '
                "out of `x` or, if it is a measurement, leave the header row out and set `headers` to FALSE.",
                option="x",
                column=name,
            )
        if meaning.identifies:  # It may as well count the periods of a trend.
            tell(f'"{name}" was used as a number. If it only numbers the rows, take it out of `x`.')
    return data


def categories_of(data: Dataset, x: pd.DataFrame) -> list[str]:
    for _, column in x.items():
        if kind_of(column) is ColumnKind.TEXT:
            _refuse_stray_words(column)
    categories = data.categories(x)
    tell(
        f"Categories: {quoted(categories, most=20)}."
        if categories
        else "No column of `x` holds labels or codes."
    )
    return categories


def _refuse_stray_words(column: pd.Series) -> None:
    """One "12 kg" makes a column text, and each of its numbers a category. Codes such as 3+ are fewer."""
    if (distinct := column.nunique()) > min(_SEEN_AT_A_GLANCE, column.count() / 2):
        numbered = sum(map(looks_like_number, column.dropna().unique()))
        if distinct / 2 < numbered < distinct:
            numbers(column)


def rows_in_use(usable: Mask, lacking: str) -> Mask:
    """The mask, once it is told how many rows are left out for `lacking` something."""
    if left := int((~usable).sum()):
        tell(f"Left out for having {lacking}: {count(left, 'row')}. That leaves {int(usable.sum()):,}.")
    return usable


def with_outcome(x: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    """`x` and `y` less the rows whose `y` is blank."""
    known = rows_in_use(y.notna().to_numpy(), "no `y`")
    if not known.any():
        raise SheetminerError("`y` is blank in every row, so there is nothing to learn from.", option="y")
    return (x, y) if known.all() else (x[known].reset_index(drop=True), y[known].reset_index(drop=True))


def complete(x: pd.DataFrame, button: str) -> Mask:
    """The rows with no blank. Where the `button` would fill the others in, a cell could not say so."""
    whole, is_a_row = x.notna().all(axis=1).to_numpy(), x.notna().any(axis=1).to_numpy()
    # A lookup that was dragged too far leaves rows of nothing but errors.
    if (share := 1 - whole.sum() / max(is_a_row.sum(), 1)) > MOST_ROWS_DROPPED + 1e-12:
        raise SheetminerError(
            f"{percent(share)} of the rows have a blank or an error, in "
            f"{quoted(x.columns[x.isna().any()])}. Fill those in or filter them out, or press {button}, "
            "which fills them and says so.",
            option="x",
        )
    return rows_in_use(whole, "a blank or an error")


def tell_of_changes(result: Result) -> None:
    """Passes on what an analysis read, chose, changed or left out."""
    tell(*(one for one in result.notices if one.code not in (Code.RESULT, Code.REMARK)))


def never_met(column: str, value: Any, advice: str = "") -> ErrorValue:
    """The answer for a new row that holds such a value."""
    what = "a blank" if pd.isna(value) else f'"{label(value)}"'
    return ErrorValue(
        NA, f'This row has {what} in "{column}", and the model has learnt nothing about that.{advice}'
    )


def tell_of_event(y: pd.Series, event: Any, given: str | None) -> None:
    is_guessed = given is None and plain_event(y.dropna().unique().tolist()) is None
    how = "the rarer class" if y.value_counts().is_unique else "the last of classes that are equally rare"
    tell(
        f'The event is "{label(event)}"'
        + (f", which is {how}. Set `event` for another." if is_guessed else ".")
    )


def events(y: pd.Series, event: str | None) -> tuple[Floats, Any]:
    """1 for the event and 0 for the rest, with the event's own value."""
    flags, value = event_flags(y, event)
    tell_of_event(y, value, event)
    return flags, value
