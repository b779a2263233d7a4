"""Turns a worksheet function's ranges of data into one typed table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CellError

from sheetminer.core import names
from sheetminer.core.area import Area
from sheetminer.core.arrays import Array
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label
from sheetminer.core.parameters import Option
from sheetminer.core.provenance import Provenance
from sheetminer.core.words import count, listing, quoted
from sheetminer.excel.values import float_matrix, grid, is_blank
from sheetminer.excel.worksheet.account import current, tell
from sheetminer.excel.worksheet.declare import OneColumn, WholeTable
from sheetminer.excel.worksheet.headers import has_header, header_error, is_a_second_header
from sheetminer.excel.worksheet.margins import (
    MOST_ROWS,
    note_rows,
    ranked_rows,
    statistic_rows,
    title_error,
    title_rows,
)
from sheetminer.io.cells.columns import typed_columns
from sheetminer.io.cells.raw_column import RawColumn
from sheetminer.io.cells.sorting import Cells
from sheetminer.io.layout.totals import find_totals
from sheetminer.io.layout.totals.words import words_in
from sheetminer.io.options import ReadOptions
from sheetminer.schema.labels import is_tick, means_total
from sheetminer.schema.table import Schema

_ROWS_FOR_SUBTOTALS, _MOST_REPEATS = 2_000, 0.03


@dataclass(frozen=True)
class SplitRange:
    """A range's first row, which may be a header, and the rest: an array of floats, or of cells."""

    first: Array
    rest: Array

    @classmethod
    def of(cls, sent: Any) -> "SplitRange":
        numbers = float_matrix(sent[1:]) if isinstance(sent, list | tuple) else None
        if numbers is not None:
            first = grid(sent[:1])[0]
            if len(first) == numbers.shape[1] and not all(map(is_blank, first)):
                return cls(first, numbers)
        cells = grid(sent)
        return cls(cells[0], cells[1:])

    def __len__(self) -> int:
        return len(self.rest) + 1

    def row(self, at: int) -> Array:
        return self.rest[at - 1] if at else self.first

    def is_blank_at(self, row: int) -> bool:
        return all(map(is_blank, self.row(row)))

    def between(self, top: int, bottom: int) -> "SplitRange":
        return SplitRange(self.row(top), self.rest[top : bottom - 1])


@dataclass(frozen=True)
class Ranges:
    tables: dict[str, Any]
    """A DataFrame or a Series for each argument."""
    skipped: int = 0
    """The rows above the data: the header, and any title or blank rows over it."""
    across: bool = False
    """They came as lists that run across."""


class Shown(NamedTuple):
    """What the sheet around the ranges shows."""

    header: bool | None
    goes_on: bool
    """Blank rows at their end lie within a table."""
    above: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """For each range of inputs, the row above it."""
    lead: int = 0
    """The title and the blank rows that lie above the header."""


def read_together(
    arguments: Sequence[Option], sent: Mapping[str, Any], stated: bool | None, sheet: Shown
) -> Ranges:
    """The ranges, read as one table. `stated` is whether the user says that there is a header."""
    shown = sheet.header if stated is None else None
    if isinstance(arguments[0].kind, WholeTable):
        return Ranges(
            {
                arguments[0].name: _whole_table(
                    arguments[0], sent[arguments[0].name], stated if shown is None else shown
                )
            }
        )
    given = [SplitRange.of(sent[one.name]) for one in arguments]
    whole = _as_columns(arguments, given)
    top, bottom, is_titled = _table_rows(whole, False if shown and sheet.lead else stated, sheet.goes_on)
    if shown is not None:
        top, is_titled = sheet.lead, False
    parts = [part.between(top, bottom) for part in whole]
    columns = _columns(parts)
    _refuse_empty_columns(arguments, parts)
    header = has_header(columns, shown) if stated is None else stated
    if top and not header and not is_titled:
        # Blank rows at the top are then data, and an answer for each row must stay level with it.
        columns = _columns([part.between(0, bottom) for part in whole])
    if header and len(parts[0]) == 1:
        raise header_error("The range has a header row and no data.")
    if (
        header
        and not (stated or shown)
        and len(columns) == 1
        and is_a_second_header(columns[0][1][0], columns[0][1][1:])
    ):
        raise title_error(columns[0][0])
    skipped = top + 1 if header else top * is_titled
    owners = [one for one, part in zip(arguments, parts, strict=True) for _ in part.first]
    titles = _titles([first if header else None for first, _ in columns])
    if header:
        columns = _without_repeats_of_the_header(columns)
    typed, raw = {}, []
    for owner, name, (first, rest) in zip(owners, titles, columns, strict=True):
        cells = rest if header else _joined(first, rest)
        raw.append(RawColumn(name, Cells.of(cells), lambda row: f"row {row + skipped + 1:,} of the range"))
        if getattr(owner.kind, "blank_is_zero", False):
            _refuse_errors(owner, cells)
        typed[name] = _typed(raw[-1], cells)
    _refuse_totals(raw, skipped + 1)
    if header or len(cells) * len(titles) > 1:  # One cell may be a count of rows.
        written = dict.fromkeys(label(first).strip() for first, _ in columns if not is_blank(first))
        _tell_of_header(list(written), header, len(cells), skipped)
    remaining, read = iter(typed.items()), {}
    for one, part in zip(arguments, parts, strict=True):
        frame = pd.DataFrame(dict(next(remaining) for _ in part.first))
        if shown is False and not header and (headings := dict(sheet.above).get(one.name)):
            frame = _with_codes_as_labels(frame, headings)
        read[one.name] = frame.iloc[:, 0] if isinstance(one.kind, OneColumn) else frame
    return Ranges(read, skipped, across=whole[0] is not given[0])


def _without_repeats_of_the_header(columns: list[tuple[Any, Array]]) -> list[tuple[Any, Array]]:
    """With blanks where it comes again, as between pasted blocks. Under Churn, many rows may say Churn."""
    if not all(isinstance(first, str) and rest.dtype == object for first, rest in columns):
        return columns
    again = np.all([rest == first for first, rest in columns], axis=0)
    if not again.any() or (len(columns) == 1 and again.mean() > _MOST_REPEATS):
        return columns
    tell(f"Left out for repeating the header: {count(again.sum(), 'row')}.")
    return [(first, np.where(again, np.array(None), rest)) for first, rest in columns]


def _with_codes_as_labels(frame: pd.DataFrame, headings: Sequence[str]) -> pd.DataFrame:
    """Under a heading such as Zip or ID, numbers mean the same whether the range takes it in or not."""
    named = frame.set_axis(_titles(headings), axis=1)
    schema = Schema(named)
    for name, (heading, column) in zip(list(frame), named.items(), strict=True):
        if schema.meaning(column).is_code:
            tell(
                f'By the heading "{heading}" above it, "{name}" holds labels. If not, set `headers` to FALSE.'
            )
            frame[name] = column.map(label, na_action="ignore").astype("str")
    return frame


def _whole_table(argument: Option, sent: Any, stated: bool | None) -> pd.DataFrame:
    from sheetminer.io.grid import Grid
    from sheetminer.io.read import from_grid

    cells = grid(sent)
    top, bottom, _ = _table_rows([SplitRange(cells[0], cells[1:])], stated)
    cells = cells[top:bottom]
    for column in cells[1:].T:
        # Among ticks an error would count as a no. Among items it is only padding, as VSTACK leaves.
        if CellError in map(type, column):
            sound = {cell for cell in column if not (isinstance(cell, CellError) or is_blank(cell))}
            if sound and all(map(is_tick, sound)):
                _refuse_errors(argument, column)
    # The user chose these cells, so no others among them are another table.
    options = ReadOptions(header=stated, range=str(Area(0, 0, *cells.shape)))
    frame = from_grid(Grid.of_cells(cells.flat, *cells.shape), options, Provenance())
    _tell_of_header(list(frame), Provenance.of(frame).header, len(frame))
    if empty := sum(all(map(is_blank, row)) for row in cells):
        tell(f"Left out for having nothing in them: {count(empty, 'row')}.")
    return frame


def _titles(headings: Sequence[Any]) -> list[str]:
    """A distinct name for each column. One with no heading is called by its place."""
    found: list[str] = []
    for at, heading in enumerate(headings, 1):
        is_named = not (is_blank(heading) or isinstance(heading, bool))
        found.append(names.unused(label(heading).strip() if is_named else f"Column {at}", found))
    return found


def _tell_of_header(titles: Sequence[str], header: bool, rows: int, row: int = 1) -> None:
    where = f"Row {row:,} of the range" if header and row > 1 else "The first row"
    first = f"the header ({quoted(titles, most=8)})" if header else "data"
    tell(f"{where} was taken as {first}, which gives {count(rows, 'row')} of data.")


def _as_columns(arguments: Sequence[Option], parts: list[SplitRange]) -> list[SplitRange]:
    """The parts, checked to have the same rows. A list that runs across, {1,0,1}, becomes a column."""
    lists = [getattr(one.kind, "may_run_across", False) for one in arguments]
    if any(one and len(part) == 1 < len(part.first) for one, part in zip(lists, parts, strict=True)):
        parts = [SplitRange(b.first[:1], b.first[1:, None]) if len(b) == 1 else b for b in parts]
    pairs = list(zip(arguments, parts, strict=True))
    for one, part in pairs:
        if isinstance(one.kind, OneColumn) and len(part.first) > 1:
            raise SheetminerError(
                f"`{one.name}` must be one column, and it has {len(part.first):,}.", option=one.name
            )
    if len(set(map(len, parts))) > 1:
        sizes = listing(f"`{one.name}` has {count(len(part), 'row')}" for one, part in pairs)
        raise SheetminerError(
            f"{sizes}. Select the same rows for each, all with their header or all without."
        )
    return parts


def _refuse_empty_columns(arguments: Sequence[Option], parts: list[SplitRange]) -> None:
    """A spacer in a table has no heading, so its row would seem to be no header."""
    if all(map(is_blank, parts[0].first)) and all(map(is_blank, parts[0].rest.flat)):
        raise SheetminerError(f"`{arguments[0].name}` is empty.", option=arguments[0].name)
    for one, part in zip(arguments, parts, strict=True):
        for at, (first, rest) in enumerate(_columns([part]), 1):
            is_headed = len(part) > 2 and any(isinstance(cell, str) and cell for cell in part.first)
            if is_blank(first) and is_headed and all(map(is_blank, rest)):
                raise SheetminerError(
                    f"Column {at} of `{one.name}` is empty. Leave it out, as with HSTACK or CHOOSECOLS.",
                    option=one.name,
                )


def _refuse_errors(argument: Option, cells: Array) -> None:
    if error := next((cell for cell in cells.tolist() if isinstance(cell, CellError)), None):
        raise SheetminerError(
            f"`{argument.name}` holds {error.value}. Mend that first.", option=argument.name
        )


def _columns(parts: list[SplitRange]) -> list[tuple[Any, Array]]:
    return [pair for part in parts for pair in zip(part.first, part.rest.T, strict=True)]


def _table_rows(parts: list[SplitRange], stated: bool | None, goes_on: bool = False) -> tuple[int, int, bool]:
    """The table's first row, the one after its last, and whether a title stands above it."""

    def rows(start: int, end: int) -> list[list[Any]]:
        return [[cell for part in parts for cell in part.row(at).tolist()] for at in range(start, end)]

    def is_header_at(at: int) -> bool:
        columns = _columns([part.between(top + at, bottom) for part in parts])
        above = zip(rows(top, top + 1)[0], columns, strict=True)
        # A title does not come again as a value.
        is_title = not any(
            isinstance(cell, str) and cell and cell in rest.tolist() for cell, (_, rest) in above
        )
        return is_title and has_header(columns)

    top, bottom = _filled_rows(parts)
    if goes_on:
        bottom = len(parts[0])
    elif notes := note_rows(rows(max(top, bottom - MOST_ROWS), bottom)):
        bottom -= notes
        tell(f"A note below the table was left out, from row {bottom + 1:,} of the range.")
    elif empty := len(parts[0]) - bottom:
        tell(f"Left out as lying below the data: {count(empty, 'empty row')}.")
    if titles := title_rows(rows(top, min(bottom, top + MOST_ROWS)), is_header_at, stated):
        tell(f"A title was left out, so the table starts in row {top + titles + 1:,} of the range.")
    return top + titles, bottom, titles > 0


def _filled_rows(parts: list[SplitRange]) -> tuple[int, int]:
    """The first filled row and the one after the last. A whole column comes with blank rows."""
    top, bottom = 0, len(parts[0])
    while top < bottom and all(part.is_blank_at(top) for part in parts):
        top += 1
    while top < bottom and all(part.is_blank_at(bottom - 1) for part in parts):
        bottom -= 1
    if top == bottom:
        raise SheetminerError("The range is empty.")
    return top, bottom


def _refuse_totals(columns: Sequence[RawColumn], first_row: int) -> None:
    """Raises on a totals row. A report leaves it out and says so, but a function cannot say it."""
    filled = np.column_stack([column.cells.filled() for column in columns])
    apart = np.r_[False, ~filled[:-1].any(axis=1)]
    found = find_totals(columns, filled, apart=apart).sure.copy()
    amounts = [one.amounts for one in columns if one.mostly_numbers]
    for rows in (ranked_rows(amounts, apart), *(statistic_rows(one, apart) for one in amounts)):
        found[rows] = True
    # With no numbers to bear it out, a last Total that is no other row's label is still one.
    if len(columns) == 1 and (last := columns[0].cells.text_at(len(found) - 1)) and means_total(last):
        found[-1] |= columns[0].cells.counts[columns[0].cells.among([last])].sum() == 1
    if len(columns) == 1 and not amounts:
        found[_subtotal_labels(columns[0])] = True
    rows = np.flatnonzero(found)
    if not len(rows):
        return
    labels = (column.cells.text_at(int(rows[0])) for column in columns if not column.mostly_numbers)
    labelled = next((f', labelled "{text}",' for text in labels if text), "")
    raise SheetminerError(
        f"Row {rows[0] + first_row:,} of the range{labelled} sums up other rows. Leave such totals out."
    )


def _subtotal_labels(column: RawColumn) -> list[int]:
    """The rows such as "North Total", right below a North. Their sums lie outside the range."""
    texts = [column.cells.text_at(row) or "" for row in range(min(column.cells.size, _ROWS_FOR_SUBTOTALS))]
    added = {
        row: text.replace(above, "", 1).strip()
        for row, (above, text) in enumerate(pairwise(texts), 1)
        if above and above != text and above in text
    }
    # Below Average may follow Below, but a subtotal has its label to itself.
    is_summary = words_in(pa.array(list(added.values()), pa.string()))[1]
    return [
        row for row in compress(added, is_summary) if texts.count(texts[row]) == 1 or means_total(added[row])
    ]


def _joined(first: Any, rest: Array) -> Array:
    return np.concatenate([np.array([first], rest.dtype if type(first) is float else object), rest])


def _typed(column: RawColumn, cells: Array) -> Array | pd.Series:
    if cells.dtype == float:
        return cells
    return pd.Series(typed_columns({column.name: column}, ReadOptions(), current())[column.name])
