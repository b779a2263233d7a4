"""What VBA has sent for a click so far, as a request to the service."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from sheetminer.core.chain import Chain, Link
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import SecondTable, Sheets, StoredModel, TheirColumns
from sheetminer.core.parameters import Option
from sheetminer.core.readings import Readings
from sheetminer.core.words import printable
from sheetminer.engine.changes import roles, takes_several, with_branches
from sheetminer.engine.loading import Data, of_parts, open_value, readings_for
from sheetminer.excel.ribbon.answers import answer_of, key_of, value_of
from sheetminer.excel.ribbon.book import Book, LiveRange
from sheetminer.excel.ribbon.replies import FIELD
from sheetminer.excel.ribbon.tables import READING, placed, read_sheets, read_table
from sheetminer.io.workbooks.xlminer import output_sheet, pmml_on
from sheetminer.service.forms import UNSET, Field, Report, Workspace, form
from sheetminer.service.jobs import Request
from sheetminer.service.prefill import PREFILLED, changed
from sheetminer.service.tools import Tool

_XLMINER_MODEL = "_Stored"
_NO_TABLE = 'No table was found. Press "Change..." and select one, with its header row.'


@dataclass(frozen=True)
class Click:
    book: Book
    table: LiveRange | None
    chosen_by: str
    """`click`, `selection` or `cells` for the user's choice, `report` for ours, and `masthead` on the way."""
    answers: Mapping[str, str]
    second_tables: Mapping[str, LiveRange]
    sheets: Sequence[LiveRange] | None = None
    """Whole sheets, once they have been asked for."""
    again: Sequence[Link] = ()
    """The chain that Run Again replays."""

    def takes_several(self, tool: Tool) -> bool:
        return takes_several(self.again) if self.again else tool.declaration.several

    @property
    def _second_sheets(self) -> set[str]:
        """Those that Run Again's chain took as second tables."""
        return {sheet for link in with_branches(self.again) for sheet in link.sheets.values()}

    def sheets_wanted(self, tool: Tool) -> list[str]:
        """The user's own sheets that the work needs whole."""
        named = self._second_sheets
        if any(isinstance(option.kind, StoredModel) for option in self.options(tool)):
            stored = [name for name in self.book.own_sheets if _XLMINER_MODEL in name]
            named = {*named, *stored, *map(output_sheet, stored)}
        return [name for name in self.book.own_sheets if name in named or self.takes_several(tool)]

    @cached_property
    def workspace(self) -> Workspace:
        """The workbook's, with the models that XLMiner left in it."""
        sheets, found = {one.sheet: one for one in self.sheets or ()}, dict[str, Report]()
        for name in (name for name in sheets if _XLMINER_MODEL in name):
            output = sheets.get(output_sheet(name))
            if model := pmml_on(placed(sheets[name]), placed(output) if output else None):
                found[printable(f"XLMiner: {name}")] = model
        return replace(self.book.workspace, reports=found | dict(self.book.workspace.reports))

    def options(self, tool: Tool) -> list[Option]:
        """The models and second tables that Run Again's chain used, then the tool's other options."""
        used = {option.name: option for option in roles(self.again).values()}
        return [*used.values(), *(option for option in tool.options if option.name not in used)]

    @property
    def lacks_a_table(self) -> bool:
        """Whether the chain used a model or a second table that can be neither found nor made again."""
        return any(
            name not in link.branches and link.sheets.get(name) not in self.book.own_sheets
            for link in with_branches(self.again)
            for name in link.unrecorded
        )

    def form(
        self, options: Sequence[Option], frame: pd.DataFrame, recorded: Mapping[str, Any] = {}
    ) -> list[Field]:
        """With the workbook's sheets, and the chosen second table's columns, to pick from."""

        def listed(field: Field) -> Field:
            if isinstance(field.option.kind, Sheets):
                # An earlier choice may be a pattern, such as 2026*.
                chosen = field.value or self.answers.get(key_of(field), "").split(FIELD)
                sheets = [*(one.sheet for one in self.sheets or ()), *filter(None, chosen)]
                return replace(field, control="many", items={name: name for name in sheets})
            if isinstance(field.option.kind, TheirColumns):
                # A list of ticks would lose the order of several keys, which can be typed.
                return replace(field, control="open", items=dict.fromkeys(self._their_columns))
            return field

        return list(map(listed, form(options, frame, self.workspace, recorded)))

    @cached_property
    def _their_columns(self) -> list[str]:
        for key, cells in self.second_tables.items():
            with suppress(SheetminerError):  # OK will say what is wrong with it.
                return list(read_table(cells, self.book, {}, whole_sheet="!" not in self.answers[key]))
        return []

    def values(self, fields: Sequence[Field]) -> dict[str, Any]:
        """The options that the answers stand for."""
        values = {one.option.name: value_of(one, self.answers.get(key_of(one), "")) for one in fields}
        for field in fields:
            name = field.option.name
            if values[name] is not None and isinstance(field.option.kind, SecondTable):
                if (cells := self.second_tables.get(key_of(field))) is None:
                    message = f'Check the `{name}` option. "{values[name]}" is not a sheet or a range.'
                    raise SheetminerError(message, option=name)
                values[name] = read_table(cells, self.book, {}, whole_sheet="!" not in values[name])
        return values

    @property
    def receipts(self) -> str:
        return self.answers.get(PREFILLED, "")

    def given(self, fields: Sequence[Field]) -> dict[str, Any]:
        """The user's own choices so far: their answers where those make sense, or what a field starts as."""
        given = {one.option.name: one.value for one in fields}
        for field in (one for one in fields if key_of(one) in self.answers):
            try:
                given[field.option.name] = value_of(field, self.answers[key_of(field)])
            except SheetminerError:  # It names a column of the table that was chosen before.
                given[field.option.name] = None
        return changed(given, self.receipts)

    def _trained(self, tool: Tool) -> Readings:
        """How the columns of the chosen models were read. The run names any fault in the choice."""
        if options := [one for one in tool.options if isinstance(one.kind, StoredModel)]:
            with suppress(SheetminerError):
                fields = form(options, pd.DataFrame(), self.workspace)
                # A new dialog reads for the model that it starts on, so that OK need not read again.
                first = {} if self.again else {key_of(one): answer_of(one) for one in fields}
                chosen = replace(self, answers=self.answers or first).values(fields)
                return readings_for(open_value(one.kind, chosen[one.name], []) for one in options)
        return {}

    def request(self, tool: Tool) -> Request:
        """With the data and what the earlier links need, but none of the tool's own options yet."""
        answers = {option.name: self.answers.get(option.name, UNSET) for option in READING}
        reading = {name: answer for name, answer in answers.items() if answer not in (UNSET, "")}
        several = self.takes_several(tool)
        sheets = [one for one in self.sheets or () if several or one.sheet in self._second_sheets]
        parts = read_sheets(sheets, self.book, reading if several else {})
        data: Data
        if several:
            if not parts:
                raise SheetminerError("This workbook has no sheet with a table on it.")
            data = of_parts(parts, Chain("the sheets of this workbook", self.book.name, reading))
        elif (
            self.table is None
            or len(self.table.values) < 2
            or (data := read_table(self.table, self.book, reading, trained=self._trained(tool))).empty
        ):
            raise SheetminerError(_NO_TABLE)
        needed = [option for option in self.options(tool) if option not in tool.options]
        tables = {part.sheet: part.table for part in parts if isinstance(part.table, pd.DataFrame)}
        options = self.values(form(needed, pd.DataFrame(), self.workspace))
        return Request(tool.declaration.name, data, options, self.again, tables)
