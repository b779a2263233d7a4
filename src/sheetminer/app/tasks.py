"""What the app's worker processes do. Each function takes and returns little, and keeps the rest on disk."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import pandas as pd

from sheetminer.app.store import Item
from sheetminer.core.chain import Chain
from sheetminer.core.errors import SheetminerError
from sheetminer.core.manifest import Manifest
from sheetminer.core.result import Result
from sheetminer.engine.changes import takes_several
from sheetminer.engine.replay import rerun
from sheetminer.io.read import read
from sheetminer.io.text.documents import holds_documents
from sheetminer.io.workbooks.reports import manifests, sentences_in, sheets_in
from sheetminer.io.workbooks.xlminer import is_pmml, model_sheets
from sheetminer.registry import ANALYSES
from sheetminer.service import jobs


@dataclass(frozen=True)
class Opened:
    """A file as it was read with some options."""

    reading: Mapping[str, str]
    table: pd.DataFrame | None
    problem: SheetminerError | None = None
    sheets: Sequence[str] = ()
    reports: Sequence[Manifest] = ()
    text: Sequence[str] = ()
    """The sentences on a report's first sheet."""
    pmml: Sequence[str] = ()


@dataclass(frozen=True)
class Sheet:
    item: Item
    name: str


@dataclass(frozen=True)
class PmmlSheet(Sheet):
    """Another program's model, offered as a report's is."""

    analysis: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    model: bool = True


@dataclass(frozen=True)
class Order:
    """A request whose tables and models are items."""

    analysis: str
    data: Sequence[Item]
    options: Mapping[str, Any] = field(default_factory=dict)
    report: Item | None = None
    """The report to run again, in place of `analysis`."""


def import_the_reader() -> None:
    """Does nothing. A new process imports this module to find it, and so the reader."""


def import_everything() -> None:
    list(ANALYSES.values())
    for module in ("scipy.special", "openpyxl", "sklearn.ensemble", "sklearn.linear_model"):
        import_module(module)


def cached(item: Item) -> Opened | None:
    opened = item.kept("table")
    return opened if opened and opened.reading == item.reading else None


def open_item(item: Item) -> None:
    """Reads the file, unless that has been done with the same options."""
    if cached(item):
        return
    opened = Opened(item.reading, None)
    try:
        if is_pmml(item.path):
            opened = replace(opened, pmml=[""])
        elif not holds_documents(item.path):
            sheets, is_report = sheets_in(item.path)
            opened = replace(opened, sheets=sheets, reports=manifests(item.path) if is_report else ())
            opened = replace(opened, text=sentences_in(item.path) if opened.reports else ())
            opened = replace(opened, pmml=[] if is_report else model_sheets(item.path))
        if not is_pmml(item.path):
            opened = replace(opened, table=read(item.path, **item.reading))  # type: ignore[arg-type]
    except SheetminerError as error:
        opened = replace(opened, problem=error)
    item.keep("table", opened)


def _table(item: Item) -> pd.DataFrame:
    open_item(item)
    opened = cached(item)
    if opened is None or opened.table is None:
        raise opened.problem if opened and opened.problem else SheetminerError(f'"{item.name}" is gone.')
    return opened.table.copy()


def _second_table(sheet: Sheet) -> pd.DataFrame:
    name = f"sheet-{hashlib.sha256(sheet.name.encode()).hexdigest()[:16]}"
    if (table := sheet.item.kept(name)) is None:
        sheet.item.keep(name, table := read(sheet.item.path, sheet=sheet.name))
    return table.copy()


def as_argument(value: Any, is_model: bool) -> Any:
    """What an analysis takes in place of one of the app's own items."""
    if isinstance(value, list):
        return [as_argument(one, is_model) for one in value]
    if type(value) is Sheet:
        return _second_table(value)
    if isinstance(value, PmmlSheet):
        return f"{value.item.path}!{value.name}" if value.name else value.item.path
    return (value.path if value.model or is_model else _table(value)) if isinstance(value, Item) else value


def run(order: Order, item: Item) -> None:
    """Does the work, and keeps it as the item. Its workbook is written by `write`."""
    options = {
        name: as_argument(value, name == "model")
        for name, value in order.options.items()
        if value is not None
    }
    first, files = order.data[0], [one.path for one in order.data]
    if order.report:
        chains = _chains(order.report)
        if takes_several(chains[0].links):
            again = rerun(order.report.path, files, **options)
        elif all(chain.reading.keys() <= first.reading.keys() for chain in chains):
            again = rerun(order.report.path, _table(first), **options)
        else:  # The report was read in a way that this file has not been.
            again = rerun(order.report.path, first.path, **first.reading, **options)
        results = again if isinstance(again, list) else [again]
    elif ANALYSES[order.analysis].declaration.several:
        shared = {
            name: value for name, value in first.reading.items() if name not in ("sheet", "range", "kinds")
        }
        results = [jobs.run(jobs.Request(order.analysis, files, options | shared))]
    else:
        results = [jobs.run(jobs.Request(order.analysis, _table(first), options))]
    result = next((one for one in results if one.model), results[0])
    item.keep("results", results)
    table = result.tables.get(result.data or "scores")
    replace(
        item,
        title=result.run.title,
        analysis=result.run.analysis,
        options=dict(result.run.options),
        model=bool(result.model),
        has_table=table is not None,
        source=first.id,
    ).save()


def write(item: Item) -> None:
    from sheetminer.report.save import save

    results: list[Result] = item.kept("results")
    save(results, item.path, overwrite=True)
    # The next analysis then need not read the workbook.
    if len(results) == 1 and results[0].data:
        item.keep("table", Opened({}, results[0].tables[results[0].data]))


def _chains(report: Item) -> list[Chain]:
    if chains := [record.chain for record in manifests(report.path)]:
        return chains
    raise SheetminerError(f'"{report.name}" is not a Sheetminer report.')
