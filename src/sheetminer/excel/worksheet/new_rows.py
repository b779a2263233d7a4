"""Reads the rows to score with the kinds of the training columns. A bad cell spoils only its row."""

import datetime as dt
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from python_calamine import CellError

from sheetminer.core import names
from sheetminer.core.arrays import Array, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, label
from sheetminer.core.readings import NO_READINGS, Reading, Readings
from sheetminer.core.words import count
from sheetminer.engine.as_trained import conformed_cells
from sheetminer.excel.values import VALUE, ErrorValue, grid, is_blank
from sheetminer.excel.worksheet.margins import MOST_ROWS, title_rows
from sheetminer.io.cells.sorting import MISSING_MARKS
from sheetminer.io.layout.preview import kind_of_cell

if TYPE_CHECKING:
    from sheetminer.models.model import Model

_KINDS = {float: ColumnKind.NUMBER, dt.datetime: ColumnKind.DATE, bool: ColumnKind.FLAG, str: ColumnKind.TEXT}
_DTYPES = {ColumnKind.NUMBER: "float64", ColumnKind.FLAG: "boolean", ColumnKind.TEXT: "str"}
_NEEDS = {ColumnKind.NUMBER: "a number", ColumnKind.DATE: "a date", ColumnKind.FLAG: "TRUE or FALSE"}


@dataclass(frozen=True)
class CheckedRows:
    valid: pd.DataFrame
    failures: list[ErrorValue | str | None]
    """What each row shows in place of an answer: None if it is `valid`, and "" if it is empty."""
    skipped: int
    """The header, if they had one, and any rows above it."""


def check_rows(
    name: str,
    cells: Array,
    kinds: Mapping[str, ColumnKind],
    trained: Readings = NO_READINGS,
    goes_on: bool | None = None,
    ticks: bool = False,
) -> CheckedRows:
    """`goes_on` is whether the sheet shows a table beside the last row. Among `ticks`, no tick is a no."""
    given, cells = cells, _aligned(name, cells, list(kinds))
    skipped = max(0, len(given) - len(cells)) if given.shape[1] >= len(kinds) else 0
    failures: list[ErrorValue | str | None] = [None] * len(cells)
    if set(kinds.values()) == {ColumnKind.NUMBER} and set(map(type, cells.flat)) == {float}:
        return CheckedRows(pd.DataFrame(cells.astype(float), columns=list(kinds)), failures, skipped)
    columns, empty = {}, np.full(len(cells), True)
    for (heading, kind), column in zip(kinds.items(), cells.T, strict=True):
        if kind is ColumnKind.NUMBER and set(map(type, column)) <= {float, type(None)}:
            columns[heading] = column.astype(float)
            empty &= np.isnan(columns[heading])
            continue
        codes, distinct = _distinct(column)
        where = f'"{heading}" in `{name}`'
        values = _converted(distinct, kind, where, heading, trained.get(heading) or Reading(kind.value))
        errors = [isinstance(value, ErrorValue) for value in values]
        for row in np.flatnonzero(np.take(errors, codes)):
            failures[row] = failures[row] or values[codes[row]]
        empty &= np.take(list(map(is_blank, distinct)), codes)
        sound = [None if error else value for error, value in zip(errors, values, strict=True)]
        typed = pd.array(sound, _DTYPES.get(kind, "datetime64[us]"))
        columns[heading] = typed if len(typed) == len(codes) else typed.take(codes)
    # In a single column a blank may be a value, as it is to a WoE bin for blanks.
    is_a_row = len(cells) == 1 if goes_on is None else goes_on
    end = len(cells) if is_a_row else np.flatnonzero(~empty).max(initial=-1) + 1
    failures[end:] = [""] * (len(cells) - end)
    for row in np.flatnonzero(empty[:end]) if len(kinds) > 1 and not ticks else ():
        failures[row] = ""
    frame, sound_rows = pd.DataFrame(columns, copy=False), np.array([one is None for one in failures])
    return CheckedRows(
        frame if sound_rows.all() else frame[sound_rows].reset_index(drop=True), failures, skipped
    )


def without_missing_marks(rows: pd.DataFrame, labels: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """A mark such as NA is a blank, as it was in `x`, unless it is one of that column's `labels`."""
    for name, known in labels.items():
        others = [one for one in rows[name].dropna().unique() if one not in known]
        if marks := [one for one in others if one.casefold() in MISSING_MARKS]:
            rows = rows.assign(**{name: rows[name].mask(rows[name].isin(marks))})
    return rows


def _distinct(column: Array) -> tuple[Ints, list[Any]]:
    """Each cell's place among the different cells, and those cells in the order of their coming."""
    cells = column.tolist()
    # TRUE equals 1, and an error value cannot be hashed.
    keys = [(type(one), str(one)) for one in cells] if {bool, CellError} & set(map(type, cells)) else cells
    distinct = dict(zip(keys, cells, strict=True))
    places = {key: at for at, key in enumerate(distinct)}
    return np.fromiter(map(places.__getitem__, keys), int, len(keys)), list(distinct.values())


def trained_kinds(model: "Model", name: str, cells: Array) -> dict[str, ColumnKind]:
    """The kind of each of a stored model's raw columns. One that it does not know goes by its cells."""
    from sheetminer.preprocessing.encoding import CategoryInput

    stepped = {column for step in model.steps for column in step.needs}
    direct = {one.column: one for one in model.inputs if one.column not in stepped}
    kinds = {}
    raw, readings = model.raw_columns, model.readings
    for heading, column in zip(raw, _aligned(name, cells, raw).T, strict=True):
        one, reading = direct.get(heading), readings.get(heading)
        if reading and reading.kind and not isinstance(one, CategoryInput):
            kinds[heading] = ColumnKind(reading.kind)
        elif isinstance(one, CategoryInput):
            kinds[heading] = ColumnKind.DATE if one.part else ColumnKind.TEXT
        elif one:
            kinds[heading] = ColumnKind.NUMBER
        else:
            seen = [_KINDS.get(type(cell)) for cell in column if not is_blank(cell)]
            kinds[heading] = max(_KINDS.values(), key=seen.count)
    return kinds


def by_headings_above(name: str, cells: Array, above: Any, wanted: list[str]) -> Array:
    """Rows that leave out their header, in the order of `wanted` if the sheet's headings have another.

    `above` is the first of what HeadingsAbove in BookReader.cls gives.
    """
    keys = [names.folded(heading) for heading in wanted]
    if not above or {names.folded(label(cell)) for cell in cells[:MOST_ROWS].flat} >= set(keys):
        return cells
    own, *top = ([names.folded(str(cell)) for cell in row] for rows in above for row in grid(rows))
    for found in (own, *reversed(top)):
        if all(found.count(key) == 1 for key in keys):
            return cells[:, [found.index(key) for key in keys]]
    if len(own) == len(keys) and (
        moved := [at for at, key in enumerate(keys) if key in own and own[at] != key]
    ):
        raise SheetminerError(
            f'By the headings above `{name}`, "{wanted[moved[0]]}" is not its column {moved[0] + 1}, as it '
            "is in the training data. Select the same columns.",
            option=name,
        )
    return cells


def _aligned(name: str, cells: Array, wanted: list[str]) -> Array:
    """The cells in the order of `wanted`, less any header row, which says which column is which."""
    if len(cells) == 1 and cells.shape[1] == len(wanted):
        return cells
    keys = [names.folded(heading) for heading in wanted]

    def names_in(row: int) -> list[str]:
        return [names.folded(label(cell)) for cell in cells[row]]

    def is_header_at(row: int) -> bool:
        return row < len(cells) - 1 and (
            names_in(row) == keys or all(names_in(row).count(key) == 1 for key in keys)
        )

    top = 0 if is_header_at(0) else title_rows(cells[:MOST_ROWS].tolist(), is_header_at, None)
    if is_header_at(top):
        found = names_in(top)
        return cells[top + 1 :] if found == keys else cells[top + 1 :, [found.index(key) for key in keys]]
    if cells.shape[1] != len(wanted) and 1 in cells.shape and len(cells) == len(wanted):
        return _aligned(name, cells.T, wanted)
    if len(cells) > 1 and len(shared := set(names_in(0)) & set(keys)) >= len(keys) / 2 and shared:
        lacking = next(heading for heading, key in zip(wanted, keys, strict=True) if key not in shared)
        raise SheetminerError(
            f'The header of `{name}` has no "{lacking}". Correct it, or leave the header out.',
            option=name,
            column=lacking,
        )
    if cells.shape[1] != len(wanted):
        raise SheetminerError(
            f"`{name}` has {count(cells.shape[1], 'column')}, and the training data has {len(wanted):,}. "
            "Select the same columns, in the same order.",
            option=name,
        )
    return cells


def _converted(cells: list[Any], kind: ColumnKind, where: str, heading: str, trained: Reading) -> list[Any]:
    """Each cell as a value of this kind, None if it is missing, or an ErrorValue."""
    # Labels can be read together. Any other cell is read alone, so that its neighbours change nothing.
    texts = [cell for cell in cells if isinstance(cell, str) and trained.kind == ColumnKind.TEXT]
    labels = dict(zip(texts, conformed_cells(heading, trained, *texts), strict=True)) if texts else {}

    def converted(cell: Any) -> Any:
        if is_blank(cell):
            return None
        if isinstance(cell, CellError):
            return ErrorValue.passed_on(cell, where)
        if not isinstance(cell, str) and kind_of_cell(cell) is kind:
            return cell
        if isinstance(cell, str) and trained.kind is None and kind is ColumnKind.TEXT:
            return cell.strip()  # Alone, a label such as 1.10 would be taken for a number.
        if kind is ColumnKind.FLAG and cell in (0, 1):
            return bool(cell)
        try:
            value = labels[cell] if cell in labels else conformed_cells(heading, trained, cell)[0]
        except SheetminerError as error:
            return ErrorValue(VALUE, str(error))
        if value is None or kind is ColumnKind.TEXT:
            return value if value is None else label(value)
        is_right = not isinstance(value, str) and kind_of_cell(value) is kind
        return (
            value if is_right else ErrorValue(VALUE, f'{where} must be {_NEEDS[kind]}, not "{label(cell)}".')
        )

    return list(map(converted, cells))
