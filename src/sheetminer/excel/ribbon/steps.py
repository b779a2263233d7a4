"""Decides the next step of a click on the ribbon, and puts the work to the service."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sheetminer.core.area import address
from sheetminer.core.errors import SheetminerError
from sheetminer.core.manifest import Manifest, stamped_id
from sheetminer.core.options import Column, Columns, TheirColumns
from sheetminer.core.provenance import Provenance
from sheetminer.core.words import count, listing
from sheetminer.data.dataset import Dataset
from sheetminer.engine.recipe import title_of
from sheetminer.engine.replay import why_not_replayed
from sheetminer.excel.log import explain
from sheetminer.excel.ribbon import delivery, replies
from sheetminer.excel.ribbon.book import Book, LiveRange
from sheetminer.excel.ribbon.click import Click
from sheetminer.excel.ribbon.delivery import REPLACING, deliver, placing_options
from sheetminer.excel.ribbon.dialog import describe_dialog
from sheetminer.excel.ribbon.help import write_functions, write_sample
from sheetminer.excel.ribbon.remembered import earlier_report, last_choices
from sheetminer.excel.ribbon.source import Source
from sheetminer.excel.ribbon.tables import MASTHEAD_ROWS, READING, header_row, source_of
from sheetminer.service.forms import UNSET, asking
from sheetminer.service.jobs import table_for
from sheetminer.service.prefill import can_prefill, changed, prefilled, require_an_input
from sheetminer.service.tools import TASK, Tool

_SCORES = re.compile(r"Scores( \(?\d+\)?)?$")
_AGAIN = "again "
"""Before a tool's name: its dialog is for the last link of the report that the user is looking at."""


class Ribbon:
    """One Excel's ribbon. It keeps the table of the click in progress, so that its cells cross only once."""

    def __init__(self) -> None:
        self.sent: LiveRange | None = None

    def next_step(
        self, action: str, token: str, book: Any, table: Any, answers: Any, seconds: Any, sheets: Any = None
    ) -> str:
        if action == "sample":
            return deliver(lambda out: write_sample(token, out), here=False)
        if action == "functions":
            return deliver(write_functions, here=False)
        if not book:
            return replies.say("Open a workbook first, or press Enable Editing if it is in Protected View.")
        chosen_by, facts = table
        if (live := LiveRange(*facts) if facts else None) and live.values is None:
            if self.sent is None or self.sent.place != live.place:
                return replies.read(*live.place, chosen_by)
            live = replace(self.sent, around=live.around, stamp=live.stamp, record=live.record)
        given = dict(answers or ())
        tables = {key: LiveRange(*one) for key, one in zip(given, seconds or (), strict=False) if one}
        whole = None if sheets is None else [LiveRange(*one) for one in sheets if one]
        reply = _step(action, token, Click(Book(*book), live, chosen_by, given, tables, whole))
        self.sent = None if reply.startswith("sheets") else live
        return reply


def _step(action: str, token: str, click: Click) -> str:
    if action in ("again", "replace"):
        return _again(click, {REPLACING: "yes"} if action == "replace" else {})
    if action == "remove":
        return _remove(click.book)
    tool, repeated = (
        Tool.named(token.removeprefix(_AGAIN)),
        click.book.report(click.book.active_stamp) if token.startswith(_AGAIN) else None,
    )
    if repeated:
        click = replace(click, again=repeated.chain.links)
    if click.sheets is None and (wanted := click.sheets_wanted(tool)):
        return replies.gather(wanted)
    if action != "run":
        return (None if click.takes_several(tool) else _better_table(tool, click)) or _dialog(tool, click)
    try:
        request = click.request(tool)
        own = click.form(
            [one for one in click.options(tool) if one in tool.options], table_for(request).frame
        )
        require_an_input(values := click.values(own), click.receipts)
        options = {**request.options, **tool.settled, **changed(values, click.receipts)}
        return delivery.report(replace(request, options=options), click, earlier_report(tool, click))
    except Exception as error:
        return _dialog(tool, click, error)


def _remove(book: Book) -> str:
    if not (report_id := stamped_id([book.active_stamp])):
        return replies.say("Go to any sheet of a Sheetminer report, and press Remove Report there.")
    return replies.remove(report_id)


def _better_table(tool: Tool, click: Click) -> str | None:
    """On a report's sheet, a button means that report's data, or else the data that it was made from."""
    table, book, how = click.table, click.book, click.chosen_by
    if table is None or how not in ("click", "selection", "masthead") or table.book != book.name:
        return None
    report = book.report_of(table)
    if report is None:
        return None
    if (how == "click" or len(table.values) < 2) and (scores := _scores_sheet(tool, book, report)):
        return replies.read(book.name, scores, "", "report")
    top = header_row(table, report)
    if how == "masthead":
        column = next((at for at, cell in enumerate(table.values[top or 0], 1) if cell is not None), 1)
        corner = "" if top is None else address(top + 1, column)
        return replies.read(book.name, table.sheet, corner, "report")
    if top is not None and table.address == table.around:
        return None
    data_sheet = table.sheet if top is not None else book.data_sheet(table.stamp, report)
    on_summary = table.sheet in book.sheets_of(stamped_id([table.stamp]))[:1]
    off_any_table = table.around.partition(":")[0] == "A1" or len(table.values) < 2
    # Part of a data sheet would lose its partition, so there a selection too means the whole table.
    if table.sheet != data_sheet and (how == "selection" or not (on_summary or off_any_table)):
        return None
    if data_sheet:
        return replies.read(book.name, data_sheet, f"1:{MASTHEAD_ROWS}", "masthead")
    source = Source.parse(report.source)
    return _read(source, book) if source else None


def _scores_sheet(tool: Tool, book: Book, report: Manifest | None) -> str | None:
    """For a tool that judges predictions, the sheet that holds those of a model's report."""
    if not (report and report.model and any(one.name == "actual" for one in tool.options)):
        return None
    return next((name for name in book.sheets_of(report.id) if _SCORES.search(name)), None)


def _read(source: Source, book: Book) -> str:
    return replies.read(source.book or book.name, source.sheet, source.current, "report")


def _dialog(
    tool: Tool, click: Click, problem: Exception | None = None, recorded: Mapping[str, Any] = {}
) -> str:
    found, remarks = f"Data: {source_of(click.table, click.book, {})}" if click.table else "Data: none", ""
    data: Dataset | None = None
    try:
        data = table_for(request := click.request(tool))
    except SheetminerError as error:
        problem = error
        frame = pd.DataFrame(columns=_named_columns(tool, click.answers, recorded))
    else:
        frame = data.frame
        origin = Provenance.of(request.data) if isinstance(request.data, pd.DataFrame) else Provenance()
        size = f"{count(len(frame), 'row')} and {count(frame.shape[1], 'column')}"
        steps = f", after {listing(map(title_of, click.again[:-1]))}" if click.again[1:] else ""
        remarks = " ".join(
            [
                size + steps + ("." if origin.header else ", with no header row."),
                *dict.fromkeys(origin.findings + origin.notes),
            ]
        )
    if click.takes_several(tool):
        found = f"Data: the sheets {listing(one.sheet for one in click.sheets or ())}"
        remarks = remarks if len(frame) else "Those with the same columns are used."
    earlier, judged = earlier_report(tool, click), click.table and click.book.report_of(click.table)
    if not (recorded or click.answers) and judged and _scores_sheet(tool, click.book, judged):
        score = "probability" if "probability" in frame else "predicted"
        recorded = {"actual": "actual", "score": score, "event": judged.options.get("event")}
    elif not (recorded or click.answers or click.again) and earlier:
        last = last_choices(tool, earlier)
        recorded, remarks = last.options, f"{last.remark} {remarks}"
    fault = problem if isinstance(problem, SheetminerError | None) else SheetminerError(explain(problem))
    options = [*click.options(tool), *placing_options(tool, click.book, earlier), *READING]
    fields = click.form(options, frame, recorded)
    if data is not None and can_prefill(tool):
        fields = prefilled(fields, tool, data, click.given(fields))
    follows = data is not None and (
        can_prefill(tool) or any(isinstance(one.kind, TheirColumns) for one in options)
    )
    token = f"{_AGAIN}{tool}" if click.again else str(tool)
    return describe_dialog(
        token, tool, asking(fields, fault), click.answers, (found, remarks), fault, follows
    )


def _named_columns(tool: Tool, answers: Mapping[str, str], recorded: Mapping[str, Any]) -> list[str]:
    """While there is no table the pickers hold these, so that the choices survive until there is one."""
    named: list[str] = []
    for option in tool.options:
        if isinstance(option.kind, Column | Columns):
            chosen = recorded.get(option.name) or answers.get(option.name, "").split(replies.FIELD)
            named += chosen if isinstance(chosen, list) else [chosen]
    return [name for name in dict.fromkeys(named) if name not in ("", UNSET)]


def _again(click: Click, placing: Mapping[str, str]) -> str:
    book, problem = click.book, None
    report = book.report(book.active_stamp)
    if report is None:
        return replies.say(
            "Go to any sheet of a Sheetminer report, and press Run Again there. The report's hidden Record "
            "sheet must still be in the workbook."
        )
    links, source = report.chain.links, Source.parse(report.chain.source)
    tool, recorded = Tool.named(f"{links[-1].analysis}:{report.options.get(TASK, '')}"), links[-1].options
    if gaps := [link for link in links[:-1] if link.gap]:
        advice = "OK repeats only the last step, on the table named above."
        problem, links, source = (
            SheetminerError(f"{why_not_replayed(gaps[-1])} {advice}"),
            [],
            Source.parse(report.source),
        )
    given = report.chain.reading
    reading = {one.name: str(given[one.name]) for one in READING if isinstance(given.get(one.name), str)}
    click = replace(click, answers={**(source.reading if source else reading), **placing}, again=links)
    if source and not click.chosen_by:
        return _read(source, book)
    if click.sheets is None and (wanted := click.sheets_wanted(tool)):
        return replies.gather(wanted)
    # Chosen cells may no longer be the right ones. Nor may a record, which anyone can write, pull in
    # another workbook's data unseen.
    at_hand = click.takes_several(tool) or (source and source.whole and not source.book)
    # With no record of its steps, it is not known whether a model or a second table was used.
    asks = click.lacks_a_table or not (
        report.chain.is_recorded or all(one.kind.recorded for one in tool.options)
    )
    if at_hand and not (asks or problem):
        try:
            return delivery.report(click.request(tool), click, report)
        except Exception as error:
            return _dialog(tool, click, error, recorded)
    return _dialog(tool, click, problem, recorded)
