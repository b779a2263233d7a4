"""The kinds of column, and a column's values as numbers or as labels."""

import datetime as dt
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sheetminer.core import names
from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import percent, quoted

BLANK = "(blank)"
ERROR_VALUES = "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #nv #wert! #n/d #valeur!"
_NO_VALUE = r"n/a N/A N/a n.a. N.A. NULL null (null) \N NaN nan NaT <NA>"
NO_LABELS = frozenset(f"{ERROR_VALUES} {ERROR_VALUES.upper()} {_NO_VALUE}".split())
"""What programs and people write for a missing label. Case counts: Nan and Null are names."""
_LARGEST = 1e50


class ColumnKind(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    DATE = "date"
    FLAG = "true/false"


def kind_of(column: pd.Series) -> ColumnKind:
    code = column.dtype.kind
    if code in "iuf":
        return ColumnKind.NUMBER
    return {"b": ColumnKind.FLAG, "M": ColumnKind.DATE}.get(code, ColumnKind.TEXT)


def is_numeric(column: pd.Series) -> bool:
    """Numbers, or TRUE and FALSE, which count as 1 and 0."""
    return kind_of(column) in (ColumnKind.NUMBER, ColumnKind.FLAG)


def is_whole(column: pd.Series) -> bool:
    if kind_of(column) is not ColumnKind.NUMBER:
        return False
    if column.dtype.kind != "f":
        return True
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return not (np.isinf(values) | (np.floor(values) < values)).any()


def numbers(column: pd.Series) -> Floats:
    """The column as floats with NaN for blanks, or an error that shows what is not a number."""
    if is_numeric(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        return _within_limits(values, column.name) if column.dtype.kind == "f" else values
    present = column.dropna()
    if present.empty:
        return np.full(len(column), np.nan)
    if kind_of(column) is ColumnKind.DATE:
        raise SheetminerError(f'"{column.name}" must hold numbers, but it holds dates.', column=column.name)
    words = present[pd.to_numeric(present, errors="coerce").isna()]
    if words.empty:
        raise SheetminerError(
            f'"{column.name}" was kept as text, since some of its numbers look like codes: they are very '
            f'long, or start with 0. To use it as numbers, set `kinds` to "{column.name}=number".',
            column=column.name,
        )
    shown = quoted(map(label, words.unique()[:3]))
    raise SheetminerError(f'"{column.name}" must hold numbers, but it holds {shown}.', column=column.name)


def _within_limits(values: Floats, column: object) -> Floats:
    """Refuses numbers whose squares overflow, or vanish. A few tiny ones among others count as 0."""
    sizes = np.abs(values)
    largest = np.fmax.reduce(sizes, initial=0)
    if _LARGEST < largest < np.inf or 0 < largest < 1 / _LARGEST:
        size, units = ("large", "larger") if largest > 1 else ("small", "smaller")
        raise SheetminerError(
            f'"{column}" holds {label(values[np.nanargmax(sizes)])}, which is too {size} to calculate with. '
            f"Use {units} units, or clear any such cell that only stands for a missing value.",
            column=column,
        )
    vanishing = (sizes < _LARGEST**-3) & (sizes > 0)
    return np.where(vanishing, 0.0, values) if vanishing.any() else values


def are_probabilities(scores: Floats) -> bool:
    """Whether they lie from 0 to 1, but for the rounding that leaves 1.0000000000000002."""
    return bool(scores.min() >= -1e-9 and scores.max() <= 1 + 1e-9)


def to_arrow(column: Any) -> pa.Array:
    """The column as one Arrow array, with nulls for blanks. It is not copied if it is one already."""
    array = pa.array(column, from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array


def label(value: Any) -> str:
    """A cell as a person would write it: 1 rather than 1.0, and TRUE rather than True."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return BLANK
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        number = float(value)
        return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def levels(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Each row's position among the sorted distinct values (-1 for a blank), and those values."""
    codes, values = pd.factorize(column, sort=True)
    plain = values.tolist()
    return codes, [int(value) for value in plain] if is_whole(pd.Series(values)) else plain


def find_class(wanted: object, classes: Sequence[Any], column: str) -> int:
    """The position of the class that the user typed."""
    labels = [label(value) for value in classes]
    text = label(wanted)
    spellings = [text, text.removesuffix(".0"), {"1": "true", "0": "false"}.get(text, text)]
    for spelling in spellings:
        if (found := names.find(spelling, labels)) is not None:
            return labels.index(found)
    raise SheetminerError(
        f'"{column}" has no class "{text}". {names.suggestion(text, labels)}', column=column
    )


def describe_event(column: str, event: Any, share: float) -> str:
    """The sentence that opens every two-class report."""
    sentence = f"The event is {column} = {label(event)}, which is {percent(share)} of the rows."
    warning = " That is the majority, so check that it is the `event` that you are looking for."
    return sentence + warning if share > 0.5 else sentence
