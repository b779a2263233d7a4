"""Answers a call from a cell. Whatever goes wrong comes back as an error value with its reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CellError

from sheetminer.core.arrays import Array
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label
from sheetminer.core.names import suggestion
from sheetminer.core.options import StoredModel, Text
from sheetminer.core.parameters import Option
from sheetminer.excel.log import explain
from sheetminer.excel.values import NA, VALUE, ErrorValue, grid, is_blank
from sheetminer.excel.worksheet import account
from sheetminer.excel.worksheet.cache import Cache, cached, digest
from sheetminer.excel.worksheet.declare import (
    HEADERS,
    CellItself,
    Cells,
    NewRows,
    OneOrList,
    PerRow,
    WorksheetFunction,
)
from sheetminer.excel.worksheet.new_rows import (
    by_headings_above,
    check_rows,
    trained_kinds,
    without_missing_marks,
)
from sheetminer.excel.worksheet.ranges import Ranges, Shown, read_together
from sheetminer.excel.worksheet.spill import Explained, as_rows, block, only, with_failures
from sheetminer.excel.worksheet.surroundings import (
    headings_above,
    is_within_its_table,
    rows_above_the_header,
    starts_on_a_header,
    summary_at_the_end,
)
from sheetminer.registry import FUNCTIONS

_NAME_ERROR = 2029
_TRANSPOSE = " If each variable runs across a row, put TRANSPOSE round its range."
_sheets, _tables, _models, _answers = Cache(), Cache(), Cache(), Cache()


@dataclass(frozen=True)
class Answer:
    cells: Array
    account: Sequence[str] = ()
    source: int | None = None
    """The place of the argument for each of whose rows it has an answer, if it does."""
    skipped: int = 0
    """The rows of that range that lie above the answer's first."""
    headings: Sequence[str] = ()
    """Those that it lacks."""
    is_headed: bool = False
    """Its first row is a heading."""
    across: bool = False
    """Its range is one row, and so is it."""


def answer(name: str, arguments: Sequence[Any]) -> Explained:
    found = answer_of(name, arguments, dates_1904=False)
    return Explained(as_rows(found.cells), {name.upper(): found.account})


def answer_of(name: str, arguments: Sequence[Any], dates_1904: bool, around: Sequence[Any] = ()) -> Answer:
    if name.upper() not in FUNCTIONS:
        why = f"There is no function {name}. {suggestion(name, FUNCTIONS)}"
        return Answer(only(ErrorValue(_NAME_ERROR, why)))
    function = FUNCTIONS[name.upper()]
    try:
        if len(arguments) > len(function.arguments):
            raise SheetminerError(f"There are too many arguments. Write {function.signature}.")
        padded = [*arguments, *[None] * len(function.arguments)]
        sent = {one.name: value for one, value in zip(function.arguments, padded, strict=False)}
        keys = {argument: digest(value) for argument, value in sent.items()}
        ranges = [
            cells
            for one, cells in zip(function.arguments, around, strict=False)
            if isinstance(one.kind, Cells)
        ]
        shown = _sheets.get((function.name, digest(ranges)), lambda: _shown(function, around))
        with account.opened() as told:
            if any(isinstance(one.kind, NewRows | CellItself) for one in function.arguments):
                # Its fit is cached, and the rest is quick.
                pairs = zip(function.arguments, around, strict=False)
                around_new = next((cells for one, cells in pairs if isinstance(one.kind, NewRows)), None)
                found = _evaluate(function, sent, keys, dates_1904, shown, around_new)
            else:
                key = (function.name, dates_1904, shown, *keys.values())
                found = _answers.get(key, lambda: _evaluate(function, sent, keys, dates_1904, shown))
        return replace(found, account=told)
    except Exception as error:
        why = account.in_own_words(explain(error), function.own_words)
        return Answer(only(ErrorValue(VALUE, why + _TRANSPOSE * _runs_across(function, arguments))))


def _shown(function: WorksheetFunction, around: Sequence[Any]) -> Shown:
    """What the cells around the ranges show, where they agree. A summary row among them is refused."""
    pairs = zip(function.arguments, around, strict=False)
    headers, leads, within, above = set(), set(), set(), {}
    for one, cells in pairs:
        if not isinstance(one.kind, Cells):
            continue
        if summary := summary_at_the_end(cells):
            raise SheetminerError(
                f"`{one.name}` ends in {summary}, which sums up other rows. Leave such rows out.",
                option=one.name,
            )
        leads.add(lead := rows_above_the_header(cells))
        headers.add(True if lead else starts_on_a_header(cells))
        above[one.name] = headings_above(cells) if one.kind.are_inputs else ()
        within.add(not (one.kind.is_series or one.kind.blank_is_zero) and is_within_its_table(cells))
    headers = headers - {None} if len(leads) == 1 else set()
    return Shown(
        headers.pop() if len(headers) == 1 else None,
        within - {None} == {True},
        tuple(above.items()),
        max(leads, default=0),
    )


def _runs_across(function: WorksheetFunction, arguments: Sequence[Any]) -> bool:
    return any(
        isinstance(one.kind, Cells)
        and isinstance(sent, list | tuple)
        and 1 < len(sent) < len(sent[0] if isinstance(sent[0], list | tuple) else ()) / 2
        for one, sent in zip(function.arguments, arguments, strict=False)
    )


def _evaluate(
    function: WorksheetFunction,
    sent: Mapping[str, Any],
    keys: Mapping[str, bytes],
    dates_1904: bool,
    shown: Shown,
    around_new: Any = None,
) -> Answer:
    if broken := _error_argument(function, sent):
        return Answer(only(broken))
    ranges = [one for one in function.arguments if isinstance(one.kind, Cells)]
    new = next((one for one in function.arguments if isinstance(one.kind, NewRows)), None)
    values = {
        one.name: _setting(one, sent[one.name], keys[one.name])
        for one in function.arguments
        if one not in (*ranges, new)
    }
    given = [one for one in ranges if one.required or sent[one.name] is not None]
    header, read = values.pop(HEADERS.name, None), Ranges({})
    if given:
        key = (header, shown, *((one.name, one.kind, keys[one.name]) for one in given))
        read = _tables.get(key, lambda: read_together(given, sent, header, shown))
    values |= read.tables
    source, skipped, failures = next(iter(given), None), read.skipped, []
    if new:
        kinds = _kinds(values[given[0].name]) if given else {}
        cells = by_headings_above(
            new.name,
            grid(sent[new.name]),
            around_new and around_new[0],
            list(kinds) or values["model"].raw_columns,
        )
        kinds = kinds or trained_kinds(values["model"], new.name, cells)
        readings = {} if given else values["model"].readings
        labels = _labels(values[given[0].name]) if given else {}
        ticks = all(len(labels.get(name, ())) == 1 for name in kinds)
        checked = check_rows(new.name, cells, kinds, readings, is_within_its_table(around_new), ticks)
        values[new.name], is_point = checked.valid, getattr(new.kind, "single", False)
        if given:
            values[new.name] = without_missing_marks(checked.valid, labels)
        if is_point and len(checked.failures) > 1:
            raise SheetminerError(
                f"`{new.name}` must be one row, and it has {len(checked.failures):,}.", option=new.name
            )
        if not len(checked.valid):
            return Answer(with_failures(np.empty((0, 1)), checked.failures, among=True))
        if not is_point:
            source, skipped, failures, read = new, checked.skipped, checked.failures, Ranges({})
    found = function.compute(**values)
    if not isinstance(found, PerRow):
        cells = block(found, function.undefined, dates_1904)
        return Answer(cells if cells.size else only(ErrorValue(NA, function.undefined)))
    cells = with_failures(block(found.values, function.undefined, dates_1904), found.failures)
    cells, place = with_failures(cells, failures, among=True), function.arguments.index(source)
    if found.is_headed:
        return Answer(
            np.vstack([np.array([found.headings], object), cells]), (), place, skipped - 1, is_headed=True
        )
    return Answer(cells.T if read.across else cells, (), place, skipped, found.headings, across=read.across)


@cached
def _kinds(table: pd.DataFrame | pd.Series) -> dict[str, ColumnKind]:
    return {name: kind_of(column) for name, column in pd.DataFrame(table).items()}


@cached
def _labels(table: pd.DataFrame | pd.Series) -> dict[str, set[str]]:
    """Those of each column of text that also has blanks."""
    frame = pd.DataFrame(table)
    return {
        name: set(frame[name].dropna())
        for name, kind in _kinds(table).items()
        if kind is ColumnKind.TEXT and frame[name].hasnans
    }


def _first_cell(sent: Any) -> Any:
    while isinstance(sent, list | tuple):
        sent = sent[0]
    return sent


def _error_argument(function: WorksheetFunction, sent: Mapping[str, Any]) -> ErrorValue | None:
    """The first argument that is itself an error, such as #REF!, to pass on as Excel's functions do."""
    for one in function.arguments:
        value = sent[one.name]
        while isinstance(value, list | tuple) and len(value) == 1:
            value = value[0]
        passes_on = isinstance(value, int) and not isinstance(one.kind, CellItself)
        if passes_on and isinstance(cell := grid(value)[0, 0], CellError):
            return ErrorValue.passed_on(cell, f"`{one.name}`")
    return None


def _setting(argument: Option, sent: Any, key: bytes) -> Any:
    if isinstance(argument.kind, CellItself):
        return Explained([[_first_cell(sent)]], getattr(sent, "accounts", {}))
    if isinstance(argument.kind, StoredModel):
        return _models.get(key, lambda: _model(_filled(sent)))
    cells = _filled(sent)
    if error := next((cell for cell in cells if isinstance(cell, CellError)), None):
        raise SheetminerError(
            f"`{argument.name}` holds {error.value}. Mend that first.", option=argument.name
        )
    texts = [label(cell) for cell in cells]
    if isinstance(argument.kind, OneOrList) and texts and isinstance(sent, list | tuple):
        return tuple(texts)
    if len(cells) > 1 and not (argument.kind.repeatable or isinstance(argument.kind, Text)):
        raise SheetminerError(
            f"`{argument.name}` takes one value, not a range of {len(cells):,}.", option=argument.name
        )
    return argument.parse(texts if len(texts) > 1 else next(iter(texts), None), ())


def _filled(sent: Any) -> list[Any]:
    return [] if sent is None else [cell for cell in grid(sent).ravel() if not is_blank(cell)]


def _model(cells: list[Any]) -> Any:
    from sheetminer.engine.stored_models import model_in_cells

    return model_in_cells(cells)
