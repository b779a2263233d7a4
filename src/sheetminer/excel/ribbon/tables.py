"""A live range as a typed table. On a report's data sheet it inherits the partition and the steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pandas as pd

from sheetminer.core.area import Area
from sheetminer.core.chain import Chain
from sheetminer.core.errors import SheetminerError
from sheetminer.core.manifest import Manifest
from sheetminer.core.parameters import parse_options
from sheetminer.core.provenance import Provenance
from sheetminer.core.readings import NO_READINGS, Readings
from sheetminer.data.dataset import PARTITION
from sheetminer.excel.ribbon.book import Book, LiveRange
from sheetminer.excel.ribbon.source import Source
from sheetminer.excel.values import grid, is_blank
from sheetminer.excel.worksheet.cache import digest
from sheetminer.excel.worksheet.surroundings import is_within_its_table, starts_on_a_header
from sheetminer.io.grid import Grid
from sheetminer.io.options import READ_OPTIONS, ReadOptions
from sheetminer.io.read import from_grid, with_roles
from sheetminer.io.several import Part
from sheetminer.io.workbooks.reports import report_data
from sheetminer.service.kept import Kept

READING = [
    replace(option, kind=replace(option.kind, advanced=True))
    for option in READ_OPTIONS
    if option.name in ("header", "dayfirst", "decimal", "skip_totals", "skip_filtered", "roles")
]
"""The reading options that make sense for cells."""
MASTHEAD_ROWS = 40
kept = Kept()
"""Tables by their cells, all that Excel says of those, and how they were read."""


def header_row(table: LiveRange, report: Manifest | None) -> int | None:
    """Where the report's own data starts among these cells, if it does. Users add and rename columns."""
    if report is None or table.sheet in set(report.sheets) - set(report.data_sheets):
        return None
    known = report.data_columns
    for at, row in enumerate(table.values[:MASTHEAD_ROWS]):
        matches = sum(isinstance(cell, str) and cell in known for cell in row)
        if matches > min(len(known), len(row)) / 2:
            return at
    return None


def source_of(table: LiveRange, book: Book, reading: Mapping[str, str]) -> Source:
    elsewhere = table.book != book.name or not book.takes_sheets
    return Source(
        table.book if elsewhere else "", table.sheet, table.address, table.address == table.around, reading
    )


def placed(table: LiveRange, skipped: int = 0) -> Grid:
    """As a file's sheet is read, so that merged cells count and notes give the sheet's own row numbers."""
    area = Area.parse(table.address)
    merges, summing, percentages = (
        list(map(Area.parse, (addresses or "").split()))
        for addresses in (table.merged, table.summing, table.percentages)
    )
    cells = grid(table.values[skipped:])
    return replace(
        Grid.of_cells(cells.flat, *cells.shape),
        top=area.top + skipped,
        left=area.left,
        merges=merges,
        summing=[(cell.top, cell.left) for cell in summing],
        percentages=[cell.left for cell in percentages],
        filtered=[int(row) - 1 for row in (table.filtered or "").split()],
    )


def read_table(
    table: LiveRange,
    book: Book,
    reading: Mapping[str, Any],
    whole_sheet: bool = False,
    trained: Readings = NO_READINGS,
) -> pd.DataFrame:
    options = ReadOptions(**parse_options(READING, reading)).like(trained)
    source, report = source_of(table, book, reading), book.report_of(table)
    place = (
        {"sheet": table.sheet}
        if source.whole or whole_sheet
        else {"sheet": table.sheet, "range": table.address}
    )
    chain = report.chain if report else Chain("", table.book, place | dict(reading))
    origin = Provenance(source=str(source), chain=chain)
    frame = kept.get(
        digest([table, options, origin, report and report.checksum]),
        lambda: _parsed(table, report, options, origin),
        lambda parsed: int(parsed.memory_usage(deep=True).sum()),
    )
    return with_roles(frame.copy(), options.roles)


def _parsed(
    table: LiveRange, report: Manifest | None, options: ReadOptions, origin: Provenance
) -> pd.DataFrame:
    top = header_row(table, report)
    if report is None or top is None:
        if options.header is None and table.address != table.around:
            options = replace(options, header=starts_on_a_header(table.surroundings))
        frame = from_grid(placed(table), options, origin)
        if frame.shape[1] == 1 and is_within_its_table(table.surroundings):
            blanks = takewhile(lambda row: all(map(is_blank, row)), reversed(table.values))
            return frame.reindex(range(len(frame) + len(list(blanks))))
        return frame
    if len(report.data_sheets) > 1:
        raise SheetminerError(
            "This table continues over several sheets, and the add-in reads one. Use the command line on "
            "the saved workbook."
        )
    if PARTITION in report.data_columns and PARTITION not in table.values[top]:
        note = f'These cells leave out the "{PARTITION}" column, so that partition was not used.'
        origin = replace(origin, notes=[note])
    return report_data([placed(table, top)], report, options, origin)


def read_sheets(sheets: Sequence[LiveRange], book: Book, reading: Mapping[str, Any]) -> list[Part]:
    """Each sheet's table, or why it cannot be read."""
    parts = []
    for sheet in (one for one in sheets if len(one.values) > 1):
        try:
            parts.append(Part(book.name, sheet.sheet, read_table(sheet, book, reading, whole_sheet=True)))
        except SheetminerError as error:
            parts.append(Part(book.name, sheet.sheet, error))
    return parts
