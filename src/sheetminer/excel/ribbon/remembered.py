"""A dialog starts from the last choices for its table. They are read from the workbook's own reports."""

from dataclasses import dataclass
from typing import Any

from sheetminer.core.manifest import Manifest
from sheetminer.core.words import listing
from sheetminer.excel.ribbon.click import Click
from sheetminer.excel.ribbon.source import Source
from sheetminer.excel.ribbon.tables import source_of
from sheetminer.service.tools import TASK, Tool


@dataclass(frozen=True)
class Choices:
    options: dict[str, Any]
    remark: str
    """It names those that are folded away, which would otherwise act unseen."""


def earlier_report(tool: Tool, click: Click) -> Manifest | None:
    """The one that is being run again, or else this tool's latest on the same table."""
    if click.again:
        return click.book.report(click.book.active_stamp)
    if click.table is None or click.takes_several(tool):
        return None
    here = _corner(source_of(click.table, click.book, {}))
    for report in reversed(list(click.book.workspace.reports.values())):
        if isinstance(report, Manifest) and report.analysis == tool.declaration.name:
            source = Source.parse(report.source)
            if source and _corner(source) == here and tool.task in ("", report.options.get(TASK)):
                return report
    return None


def last_choices(tool: Tool, report: Manifest) -> Choices:
    given = report.chain.links[-1].options
    asked = [one for one in tool.options if one.kind.recorded and one.name in given]
    folded = [one.kind.label for one in asked if one.kind.advanced and given[one.name] != one.default]
    remark = "It starts from your last choices"
    remark += f", with {listing(folded)} under More options." if folded else "."
    return Choices({one.name: given[one.name] for one in asked}, remark)


def _corner(source: Source) -> tuple[str, str, str]:
    """A table is the same one when it has grown."""
    return source.book, source.sheet, source.address.partition(":")[0]
