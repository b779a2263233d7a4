"""A function's answer as a block of cells. It stays an array until the last moment, for speed."""

import datetime as dt
import gc
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array
from sheetminer.core.limits import DAY_ZERO
from sheetminer.core.words import number
from sheetminer.excel.values import NA, ErrorValue

Rows = list[list[Any]]
_DAYS_TO_1904 = 1462
_LONGEST_TEXT_IN_AN_ARRAY = 255  # In some versions of Excel, more turns the whole answer into #VALUE!.


class Explained(list[list[Any]]):
    """Rows of cells, with the account of each function that gave them."""

    def __init__(self, rows: Rows, accounts: Mapping[str, Sequence[str]]) -> None:
        super().__init__(rows)
        self.accounts = accounts


def only(cell: Any) -> Array:
    """A block of one cell."""
    return np.array([[cell]], object)


def block(result: Any, undefined: str, dates_1904: bool) -> Array:
    """A rectangle of floats, text, TRUE and FALSE, and error values. `undefined` explains each #N/A."""

    def converted(values: Array) -> Array:
        if values.dtype.kind in "iuf":
            cells = values.astype(float, copy=False)
            odd = ~np.isfinite(cells)
        elif values.dtype.kind == "b" or set(map(type, values.flat)) <= {str, bool}:
            return values
        else:
            cells, odd = values, np.ones(values.shape, bool)
        if odd.any():
            cells = cells.astype(object)
            cells[odd] = np.fromiter((_cell(one, undefined, dates_1904) for one in cells[odd]), object)
        return cells

    if isinstance(result, pd.DataFrame):
        table = np.empty((len(result) + 1, result.shape[1]), object)
        table[0] = converted(np.array(list(result), object))
        for at, (_, column) in enumerate(result.items()):
            table[1:, at] = converted(_array(column))
        return table
    values = _array(result)
    return converted(values if values.ndim == 2 else values.reshape(-1, 1))


def with_failures(answers: Array, failures: Sequence[Any], among: bool = False) -> Array:
    """The answers with each failure right across its row. `among` puts those rows between them."""
    failed = np.array([one is not None for one in failures], bool)
    if not failed.any():
        return answers
    merged = np.repeat(np.fromiter(failures, object, len(failed))[:, None], answers.shape[1], axis=1)
    merged[~failed] = answers if among else answers[~failed]
    return merged


def _array(values: Any) -> Array:
    if getattr(values, "dtype", np.dtype(object)).kind in "iufb":
        return np.asarray(values)
    return np.asarray(pd.Series(values).astype(object) if getattr(values, "ndim", 0) == 1 else values, object)


def _cell(value: Any, undefined: str, dates_1904: bool) -> Any:
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, ErrorValue):
        return value
    if isinstance(value, str):
        return str(value)
    if pd.isna(value):
        return ErrorValue(NA, undefined)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, dt.datetime):
        return (value - DAY_ZERO) / dt.timedelta(days=1) - (_DAYS_TO_1904 if dates_1904 else 0)
    return number(value) if math.isinf(value) else float(value)


def for_excel(cells: Array) -> tuple[Array, dict[tuple[int, int], ErrorValue]]:
    """The cells as COM can carry them, with an int for each error value, and those errors by their places."""
    if cells.dtype != object:
        return cells, {}
    flat, errors = cells.ravel().tolist(), {}
    longest = _LONGEST_TEXT_IN_AN_ARRAY if len(flat) > 1 else math.inf
    carried = cells.copy()
    special = [
        at
        for at, one in enumerate(flat)
        if type(one) is ErrorValue or (type(one) is str and len(one) > longest)
    ]
    for at in special:
        place, cell = divmod(at, cells.shape[1]), flat[at]
        if isinstance(cell, ErrorValue):
            errors[place], carried[place] = cell, int(cell)
        else:
            carried[place] = cell[: _LONGEST_TEXT_IN_AN_ARRAY - 1] + "…"
    return carried, errors


def with_header(frame: pd.DataFrame) -> Rows:
    """The names and then the rows, as Python values with None for a blank."""
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def as_rows(cells: Array) -> Rows:
    with _no_collection():
        return cells.tolist()


@contextmanager
def _no_collection() -> Iterator[None]:
    """Making many lists would set off one search of the whole heap after another, with nothing to find."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
