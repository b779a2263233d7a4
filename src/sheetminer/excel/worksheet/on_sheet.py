"""A call from a formula on a sheet: its spill is set level with its range, and SM_WHY is told of it."""

import re
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sheetminer.core.arrays import Array
from sheetminer.excel.values import COM_ERROR_BASE, VALUE, ErrorValue
from sheetminer.excel.worksheet.dispatch import Answer, answer_of
from sheetminer.excel.worksheet.spill import Explained, Rows, as_rows, for_excel, only

_REMEMBERED_FORMULAS = 100_000
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")


@dataclass(slots=True)
class _Record:
    failures: dict[tuple[int, int], ErrorValue] = field(default_factory=dict)
    accounts: dict[str, Sequence[str]] = field(default_factory=dict)
    """By function, as one formula may call several."""


_records: OrderedDict[str, _Record] = OrderedDict()


def calculate(
    name: str, arguments: Sequence[Any], caller: Sequence[Any], problem: str, around: Sequence[Any] = ()
) -> Rows:
    """The answer for VBA. `problem` is why VBA could not read a range.

    `caller` holds the cell's address and formula, whether its dates count from 1904, and then its rows and
    columns from the corner of each argument that is a range on its own sheet.
    `around` has the cells round each argument.
    """
    formula, dates_1904, *below = caller
    if name == "SM_WHY":
        value, origin, row, column = arguments[0] or (None, "", 0, 0)
        # A value that is no cell came from a call in this same formula.
        arguments = [_explained(value, origin or formula, row, column)]
    found = (
        Answer(only(ErrorValue(VALUE, problem)))
        if problem
        else answer_of(name, arguments, dates_1904, around)
    )
    cells, failures = for_excel(_levelled(found, below) if below and _stands_alone(formula) else found.cells)
    record = _records.setdefault(formula, _Record())
    # A success erases no failure: it may be the second of two calls in one formula.
    record.failures, record.accounts[name] = failures or record.failures, found.account
    _records.move_to_end(formula)
    if len(_records) > _REMEMBERED_FORMULAS:
        _records.popitem(last=False)
    return as_rows(cells)


def _levelled(found: Answer, below: Sequence[Sequence[float] | None]) -> Array:
    """The answer, which starts with a heading if the formula is level with the header or above it."""
    if found.source is None or (offsets := below[found.source]) is None:
        return found.cells
    down = offsets[found.across]
    if found.is_headed and down == found.skipped + 1:
        return found.cells[1:]  # Beside the first row of data, it would push every answer down by one.
    if not 0 <= down < found.skipped:
        return found.cells
    cells = found.cells.T if found.across else found.cells
    above = np.full((found.skipped - int(down), cells.shape[1]), "", object)
    above[-1, : len(found.headings)] = found.headings
    whole = np.vstack([above, cells])
    return whole.T if found.across else whole


def _stands_alone(formula: str) -> bool:
    """Whether the call is the whole formula. Inside SUM or INDEX a heading would only be in the way."""
    text = _QUOTED.sub("", formula).partition("=")[2]
    depths = np.cumsum([(one == "(") - (one == ")") for one in text.partition("(")[2].rstrip()])
    return bool(re.match(r"\s*SM_\w+\(", text, re.IGNORECASE) and len(depths) and (depths[:-1] >= 0).all())


def _explained(value: Any, formula: str, row: int, column: int) -> Explained:
    record = _records.get(formula, _Record()) if formula else _Record()
    error = record.failures.get((row, column))
    is_that_error = error is not None and value == COM_ERROR_BASE + error
    return Explained([[error if is_that_error else value]], record.accounts)
