"""The open workbook and its ranges, as RibbonJob.cls describes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.manifest import Manifest, is_hidden_stamp, stamped_id
from sheetminer.core.words import printable
from sheetminer.service.forms import Workspace

_MARK = "Report number "


@dataclass(frozen=True)
class LiveRange:
    book: str
    sheet: str
    address: str
    around: str
    """The whole table in which its first cell lies."""
    stamp: str
    record: Any
    """The cells of its sheet's record, when it lies in another workbook."""
    filtered: str | None
    """The numbers of its rows that a filter hides, with spaces between. They are sent with the values."""
    values: Any
    """None when Python has been sent them already."""
    merged: str | None = None
    """The addresses of its merged areas, with spaces between. They are sent with the values."""
    summing: str | None = None
    """The same, of the cells whose formula sums their own column."""
    percentages: str | None = None
    """The same, of a cell in each column that is formatted as percentages."""
    surroundings: Any = None
    """The cells round its first rows, which are sent with the values."""

    @property
    def place(self) -> tuple[str, str, str]:
        return self.book, self.sheet, self.address


@dataclass(frozen=True)
class Book:
    name: str = ""
    dates_1904: bool = False
    takes_sheets: bool = False
    """False for an .xls, a .csv or a protected workbook."""
    active_stamp: str = ""
    sheets: Sequence[Sequence[Any]] = ()
    """Each sheet's name, its A2, and if it is a record its cells and its mark."""

    @property
    def sheet_names(self) -> list[str]:
        return [name for name, *_ in self.sheets]

    @property
    def own_sheets(self) -> list[str]:
        """Those that are no part of a report."""
        return [name for name, stamp, record, _ in self.sheets if not (record or stamped_id([stamp]))]

    @cached_property
    def _records(self) -> dict[str, list[Any]]:
        """By report, oldest first.

        The tabs' order cannot say: users move sheets, and Excel puts copies before any hidden ones. So each
        record is marked with its turn. Only those without a mark go by where their visible sheets lie.
        """
        stamps = [stamped_id([stamp]) for _, stamp, *_ in self.sheets]
        found = []
        for _, _, record, mark in self.sheets:
            if record and len(cells := [row[0] for row in record]) > 2:
                report_id = _id_of(cells)
                place = stamps.index(report_id) if report_id in stamps else 0
                found.append(((_turn(mark), place), report_id, cells))
        records: dict[str, list[Any]] = {}
        for _, report_id, cells in sorted(found, key=itemgetter(0)):
            records.pop(report_id, None)  # The same report, made twice, counts from the second time.
            records[report_id] = cells
        return records

    @property
    def next_mark(self) -> str:
        return f"{_MARK}{max((_turn(mark) for *_, mark in self.sheets), default=0) + 1}"

    def report(self, stamp: str) -> Manifest | None:
        """The report that a stamp names, if its record is still in the workbook."""
        cells = self._records.get(stamped_id([stamp]) or "")
        return Manifest.from_cells(cells) if cells else None

    def report_of(self, table: LiveRange) -> Manifest | None:
        return (
            Manifest.from_cells([row[0] for row in table.record])
            if table.record
            else self.report(table.stamp)
        )

    def sheets_of(self, report_id: str | None) -> list[str]:
        shown = ((name, stamp) for name, stamp, *_ in self.sheets if not is_hidden_stamp(stamp))
        return [name for name, stamp in shown if report_id and stamped_id([stamp]) == report_id]

    def sheets_besides(self, report_id: str) -> list[str]:
        """All but that report's, whose hidden sheets and record go with it."""
        return [
            name
            for name, stamp, record, _ in self.sheets
            if report_id != (_id_of([row[0] for row in record]) if record else stamped_id([stamp]))
        ]

    @cached_property
    def workspace(self) -> Workspace:
        """With the reports that can be read and still have a sheet."""
        found: dict[str, Manifest] = {}
        for report_id, cells in self._records.items():
            try:
                report = Manifest.from_cells(cells)
            except SheetminerError:
                continue  # One damaged report must not stop the work that does not need it.
            if sheets := self.sheets_of(report_id):
                found[names.unused(printable(f"{sheets[0]}: {report.title}"), found)] = report
        tables = [name for name, stamp, record, _ in self.sheets if not (record or is_hidden_stamp(stamp))]
        return Workspace(
            found, tables, next((r for r in found.values() if r.id == stamped_id([self.active_stamp])), None)
        )

    def data_sheet(self, stamp: str, report: Manifest) -> str | None:
        """The sheet that holds a report's data, even if it has been renamed."""
        own = self.sheets_of(stamped_id([stamp]))
        renamed = [name for name in own if name not in report.sheets]
        kept = [name for name in own if name in report.data_sheets]
        return (kept or renamed[-1:] or [None])[0] if report.data_sheets else None  # type: ignore[list-item]


def _id_of(record: Sequence[Any]) -> str:
    return "".join(map(str, record[2:3])).removeprefix("sha256 ")[:8]


def _turn(mark: str) -> int:
    number = mark.removeprefix(_MARK)
    return int(number) if number.isdecimal() else 0
