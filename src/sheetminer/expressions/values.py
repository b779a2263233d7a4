"""What a formula gives for each row, and Excel's rules for turning one kind of value into another."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sheetminer.core.arrays import Array, Floats, Mask
from sheetminer.core.kinds import ColumnKind, kind_of, numbers, to_arrow
from sheetminer.core.limits import DAY_ZERO

ERRORS = ("", "#DIV/0!", "#VALUE!", "#NUM!", "#N/A")
DIV_0, VALUE, NUM, NA = (np.int8(code) for code in range(1, 5))
EPOCH = np.datetime64(DAY_ZERO, "us")
DAY = np.timedelta64(86_400_000_000, "us")
TEXT = pa.large_string()
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Values:
    """A value for each row, or one for them all. A row with no number, text or error is blank."""

    number: Floats = field(default_factory=lambda: np.full(1, np.nan))
    """NaN where there is none. TRUE is 1, and a date its serial number."""
    text: Any = None
    """An Arrow array, null where there is none."""
    logical: Any = False
    """Where the number is TRUE or FALSE: a mask, or one bool."""
    error: Any = 0
    """Positions in ERRORS: an array, or one number."""
    is_date: bool = False
    column: str | None = None
    """The column that it refers to, which some functions treat unlike a value."""

    @classmethod
    def of(cls, column: pd.Series) -> "Values":
        kind, name = kind_of(column), str(column.name)
        if kind is ColumnKind.TEXT:
            return cls(text=to_arrow(column).cast(TEXT), column=name)
        if kind is ColumnKind.DATE:
            return cls((column.to_numpy("M8[us]") - EPOCH) / DAY, is_date=True, column=name)
        return cls(numbers(column), logical=kind is ColumnKind.FLAG, column=name)

    @classmethod
    def constant(cls, value: float | str | bool) -> "Values":
        if isinstance(value, str):
            return cls(text=pa.array([value], TEXT))
        return cls(np.array([value], float), logical=isinstance(value, bool))

    @property
    def is_text(self) -> Any:
        return np.False_ if self.text is None else mask(self.text.is_valid())

    @property
    def is_blank(self) -> Mask:
        return np.isnan(self.number) & ~self.is_text & (self.error == 0)


def mask(flags: Any) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def arrow(kernel: Callable[..., Any], *arrays: Any) -> Any:
    """An Arrow kernel's result, where an array of one value stands for every row."""
    single = all(len(one) == 1 for one in arrays)
    return kernel(*(one if single or len(one) > 1 else one[0] for one in arrays))


def first_error(*errors: Any) -> Any:
    """Each row's leftmost error."""
    found = [one for one in errors if np.any(one)]
    return reduce(lambda first, second: np.where(first != 0, first, second), found) if found else 0


def error_where(failed: Any, error: np.int8) -> Any:
    return failed * error if np.any(failed) else 0


def as_number(values: Values) -> tuple[Floats, Any]:
    """The numbers and errors. A blank is 0, and text must spell a number or a date written year first."""
    number, error = values.number, values.error
    if values.text is not None:
        distinct = values.text.dictionary_encode()
        parsed = np.array([*map(_parsed, distinct.dictionary.to_pylist()), np.nan])
        number = np.where(values.is_text, parsed[distinct.indices.fill_null(-1).to_numpy()], number)
        error = first_error(error, error_where(values.is_text & np.isnan(number), VALUE))
    blank = np.isnan(number)
    return np.where(blank, 0, number) if blank.any() else number, error


def _parsed(text: str) -> float:
    text = text.strip()
    if _DECIMAL.fullmatch(digits := text.removesuffix("%").strip()):
        return float(digits) / (100 if text.endswith("%") else 1)
    if re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", text):
        return float((pd.to_datetime(text, errors="coerce").to_datetime64() - EPOCH) / DAY)
    return np.nan


def as_text(values: Values) -> tuple[Any, Any]:
    """The texts and errors. A blank is empty, and a number has up to 15 digits."""
    text = pa.nulls(1, TEXT) if values.text is None else values.text
    if not np.isnan(values.number).all():
        codes, distinct = pd.factorize(values.number)
        shown = pa.array([*(f"{one + 0:.15G}" for one in distinct.tolist()), "FALSE", "TRUE"], TEXT)
        codes = np.where(values.logical & (codes >= 0), len(distinct) + (values.number != 0), codes)
        text = arrow(pc.coalesce, text, shown.take(pa.array(codes, mask=codes < 0)))
    return text.fill_null(""), values.error


def as_logical(values: Values) -> tuple[Mask, Any]:
    """The truth values and errors. Any number but 0 is true, and text must be TRUE or FALSE."""
    truth, error = (values.number > 0) | (values.number < 0), values.error
    if values.text is not None:
        true, false = (mask(pc.equal(pc.utf8_upper(values.text), word)) for word in ("TRUE", "FALSE"))
        truth, error = truth | true, first_error(error, error_where(values.is_text & ~true & ~false, VALUE))
    return truth, error


def choose(condition: Mask, then: Values, otherwise: Values) -> Values:
    """One of two values for each row."""

    def either(first: Any, second: Any) -> Any:
        same = np.ndim(first) == np.ndim(second) == 0 and first == second
        # For flags and error codes this is several times as quick as np.where.
        return first if same else np.int8(first) * condition + np.int8(second) * ~condition

    texts = [pa.nulls(1, TEXT) if one.text is None else one.text for one in (then, otherwise)]
    has_text = then.text is not None or otherwise.text is not None
    return Values(
        np.where(condition, then.number, otherwise.number),
        arrow(pc.if_else, pa.array(condition), *texts) if has_text else None,
        either(then.logical, otherwise.logical) != 0,
        either(then.error, otherwise.error),
        then.is_date or otherwise.is_date,
    )


def datetimes(serials: Floats) -> Array:
    """To the millisecond, which is well above the rounding of a serial number."""
    return EPOCH + np.round(serials * 86_400_000).astype("m8[ms]")
