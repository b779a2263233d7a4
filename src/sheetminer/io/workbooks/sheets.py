"""Chooses a workbook's sheet, and the table on it."""

from dataclasses import replace
from typing import Any

import pandas as pd

from sheetminer.core import names
from sheetminer.core.area import Area
from sheetminer.core.errors import SheetminerError
from sheetminer.core.manifest import stamped_id
from sheetminer.core.notices import Code, Notice
from sheetminer.core.provenance import Provenance
from sheetminer.core.words import listing, quoted
from sheetminer.io.frames import typed_table
from sheetminer.io.layout.finder import find_table
from sheetminer.io.layout.headers import titles
from sheetminer.io.layout.preview import HEAD_ROWS
from sheetminer.io.options import ReadOptions
from sheetminer.io.workbooks import reports
from sheetminer.io.workbooks.workbook import Workbook
from sheetminer.io.workbooks.xlminer import partitioned

_SAME_COLUMNS = 0.7


def read_workbook(book: Workbook, options: ReadOptions, origin: Provenance) -> pd.DataFrame:
    if options.skip_filtered and not book.knows_filters:
        raise SheetminerError(
            f'A filter cannot be seen in "{origin.source}". Save it as .xlsx, or leave out `skip_filtered`.',
            option="skip_filtered",
        )
    if options.sheet is not None:
        return _read_sheet(book, names.resolve(options.sheet, book.names, "sheet"), options, origin)
    stamped, sparse, seen = [], [], set()
    for name in book.visible:
        grid = book.grid(name)
        if (stamp := reports.stamp_of(grid)) and not options.range:
            stamped.append(name)
            for report in reports.manifests_in(book) if stamp not in seen else ():
                if report.id == stamp and (sheets := reports.data_sheets(book, report)):
                    return _read_sheet(book, sheets[0], options, origin)
            seen.add(stamp)
        elif (grid.filled.sum(axis=1) > 1).sum() > 1 or grid.filled.any(axis=1).sum() > 20:
            notes = [f'Sheet "{name}" was read, as the first with data. Set `sheet` for another.']
            origin = replace(origin, notes=notes) if len(book.visible) > 1 else origin
            return _noting_similar_sheets(_read_sheet(book, name, options, origin), book, name)
        elif grid.filled.any():
            sparse.append(name)  # Perhaps only a cover sheet.
        else:
            book.require_values(name)
    scores = [name for name in stamped if "scores" in name.casefold()]
    if stamped and len(scores) != 1:
        raise SheetminerError(
            f'"{origin.source}" is a report with no one table of data. '
            f"Set `sheet` to {quoted(stamped + sparse, most=20, joiner='or')}.",
            option="sheet",
        )
    if not (scores or sparse):
        raise SheetminerError(f'"{origin.source}" has no visible sheet with data on it.')
    return _read_sheet(book, (scores or sparse)[0], options, origin)


def _noting_similar_sheets(frame: pd.DataFrame, book: Workbook, name: str) -> pd.DataFrame:
    """The frame, knowing which other sheets have its columns, as the sheets of other months do."""
    origin = Provenance.of(frame)
    heads = book.heads([other for other in book.visible if other != name], HEAD_ROWS)
    alike = [other for other, rows in heads.items() if _has_columns(rows, list(frame))]
    if origin.ours or not alike:
        return frame
    finding = (
        f'Only sheet "{name}" was read, though {quoted(alike)} {"has" if len(alike) == 1 else "have"} the '
        "same columns, or most of them. Use `stack` if they hold more of the same rows, or set `sheet`."
    )
    return replace(origin, findings=[finding, *origin.findings], unread_sheets=alike).attach(frame)


def _has_columns(rows: list[list[Any]], columns: list[str]) -> bool:
    if stamped_id(cell for row in rows[:6] for cell in row[:6]):
        return False
    wanted = set(map(names.folded, columns))
    lines = [line for row in rows if (line := {names.folded(title) for title in titles(row) if title})]
    for line in lines[:-1]:
        # Under a header of two rows, "Q1" is the end of the name "Sales Q1".
        shared = sum(any(name.endswith(title) for name in wanted) for title in line)
        if shared >= _SAME_COLUMNS * max(len(wanted), len(line)):
            return True
    return False


def _read_sheet(book: Workbook, name: str, options: ReadOptions, origin: Provenance) -> pd.DataFrame:
    grid, stamp = book.grid(name), reports.stamp_of(book.grid(name))
    if stamp or any("Record" in other for other in book.names):
        for report in reports.manifests_in(book):
            if report.id == stamp:
                origin = replace(origin, chain=report.chain)
            if reports.holds_data(grid, report, name):
                if options.range:
                    origin = replace(origin, steps=report.steps)
                    break
                sheets = reports.data_sheets(book, report, name)
                book.require_values(name)
                origin = replace(origin, source=f"{origin.source}, sheet {listing(sheets)}")
                return reports.report_data([book.grid(sheet) for sheet in sheets], report, options, origin)
    if not options.range and (listed := partitioned(grid)):
        origin = replace(origin, source=f"{origin.source}, sheet {name}")
        return typed_table(listed, find_table(listed, True, exact=True), options, origin, as_it_stands=True)
    area, header, notes = None, options.header, list(origin.notes)
    tables = sorted(book.tables(name), key=lambda table: -table.area.size)
    if options.range and not (tables := [t for t in tables if t.name.casefold() == options.range.casefold()]):
        area = Area.parse(options.range)
    elif tables:
        table = tables[0]
        area = table.area._replace(bottom=table.area.bottom - table.totals)
        header = table.header if header is None else header
        if table.totals:
            notes.append(
                Notice(f'The totals row of the Excel table "{table.name}" was left out.', Code.ROWS_LEFT_OUT)
            )
        if len(tables) > 1:
            notes.append(f'"{table.name}" is the largest Excel table on the sheet. Set `range` for another.')
    grid = grid.within(area) if area else reports.below_masthead(grid) if stamp else grid
    if not grid.filled.any():
        book.require_values(name, area)
        where, option = (f" in {options.range}", "range") if options.range else ("", "sheet")
        raise SheetminerError(f'Sheet "{name}" is empty{where}.', option=option)
    found = find_table(grid, header, exact=area is not None)
    found = replace(found, notes=[]) if stamp else found  # Our own caption is no news.
    book.require_values(name, area or found.area)
    book.forget(name)
    origin = replace(origin, source=f"{origin.source}, sheet {name}, {found.area}", notes=notes)
    return typed_table(grid, found, options, origin, as_it_stands=bool(options.range or stamp))
