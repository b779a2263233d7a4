"""Where a ribbon's result goes: on new sheets, in place of an earlier report, or beside its rows."""

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import IO

import pandas as pd

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label
from sheetminer.core.manifest import Manifest
from sheetminer.core.notices import Code
from sheetminer.core.options import Flag
from sheetminer.core.parameters import Option
from sheetminer.core.provenance import Provenance
from sheetminer.core.result import Result
from sheetminer.core.words import in_labels, quoted
from sheetminer.data.dataset import ROW
from sheetminer.excel.places import report_drafts
from sheetminer.excel.ribbon import replies
from sheetminer.excel.ribbon.book import Book
from sheetminer.excel.ribbon.click import Click
from sheetminer.excel.ribbon.removal import fingerprint
from sheetminer.report.plan import plan
from sheetminer.report.workbook import write_workbook
from sheetminer.schema.naming import as_a_score, names_a_score
from sheetminer.service.jobs import Request, run
from sheetminer.service.tools import Tool

REPLACING, BESIDE = "replace_report", "beside"
_LONGEST_MESSAGE = 1_000


def placing_options(tool: Tool, book: Book, earlier: Manifest | None) -> list[Option]:
    """The ticks that only a dialog has."""
    options = []
    if tool.declaration.name == "score":
        about = "Write them in the empty columns to the right of the table, and add no sheets."
        options.append(Option(BESIDE, Flag("Put the scores beside the rows", about), False))
    if earlier and book.takes_sheets:
        about = f'That is "{book.sheets_of(earlier.id)[0]}" and its other sheets. You are asked first.'
        options.append(Option(REPLACING, Flag("Replace the earlier report", about), False))
    return options


def report(request: Request, click: Click, earlier: Manifest | None) -> str:
    """Runs the request, and gives the reply that brings its result in."""
    book, is_beside = click.book, click.answers.get(BESIDE) == "yes"
    if is_beside:
        request = replace(request, options={**request.options, "keep": False, "formulas": False})
    result, taken = run(request), book.sheet_names if book.takes_sheets else []
    then: Sequence[object] = ()
    if is_beside:
        then = _beside(result, request, click, taken)
    elif earlier and book.takes_sheets and click.answers.get(REPLACING) == "yes":
        then, taken = ["replace", earlier.id], book.sheets_besides(earlier.id)
    return deliver(
        lambda out: write_workbook(
            [result], out, beside=taken, dates_1904=book.dates_1904 and book.takes_sheets
        ),
        here=book.takes_sheets,
        mark=book.next_mark,
        then=then,
    )


def _beside(result: Result, request: Request, click: Click, taken: Sequence[str]) -> list[object]:
    """The fields that PutBeside in ResultPlacer.cls takes."""
    assert click.table is not None
    assert isinstance(request.data, pd.DataFrame)
    rows, scores = request.data, result.tables["scores"]
    if request.again or not (Provenance.of(rows).header and len(scores) == len(click.table.values) - 1):
        raise SheetminerError(
            "The scores would not line up with these cells. Choose just a header and the rows to score, with "
            f"no title, total, blank or skipped row, or untick `{BESIDE}`.",
            option=BESIDE,
        )

    def is_carried(name: str) -> bool:
        return name == ROW or (name != "predicted" and any(scores[name].equals(rows[one]) for one in rows))

    ours = list(dropwhile(is_carried, scores)) or list(scores)[-1:]
    page, placed = next(
        (page, one) for page in plan(result, taken, True) for one in page.tables if one.table.name == "scores"
    )
    area = placed.area(ours[0], ours[-1])
    # A message box is short, so whatever warns goes first.
    findings = sorted(result.findings, key=lambda one: getattr(one, "code", Code.RESULT) is Code.RESULT)
    said = in_labels("\n\n".join(findings), result.run.labels)[:_LONGEST_MESSAGE]
    place = [page.name, area._replace(top=area.top - 1).a1()]
    columns = [label(cell) for cell in click.table.values[0]]
    earlier = list(takewhile(names_a_score, reversed(columns[1:])))[::-1]
    question = (
        f"Replace the earlier scores, in {quoted(earlier)}? That cannot be undone, and any formula that "
        f"uses those cells will then use {quoted(ours, most=8)}, in that order. With No, the new scores "
        "go to the right of them."
    )
    others = columns[: len(columns) - len(earlier)]
    headings = [as_a_score(name, kept) for name in ours for kept in (columns, others)]
    return [
        BESIDE,
        *place,
        fingerprint(click.table.values),
        said,
        len(earlier),
        question * bool(earlier),
        *headings,
    ]


def deliver(
    write: Callable[[IO[bytes]], Sequence[str] | None],
    here: bool,
    mark: str = "",
    then: Sequence[object] = (),
) -> str:
    folder, prefix = report_drafts(os.getpid())
    handle, name = tempfile.mkstemp(".xlsx", prefix, folder)
    try:
        with os.fdopen(handle, "wb") as out:
            hidden = write(out)
    except BaseException:
        Path(name).unlink()
        raise
    return replies.sheets(Path(name), here, mark, hidden or (), then)
