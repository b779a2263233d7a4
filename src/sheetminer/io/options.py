"""The options that every analysis accepts for reading its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Choice, Flag, Text
from sheetminer.core.parameters import Options, options_of, parse_options
from sheetminer.core.readings import Reading, Readings


@dataclass(frozen=True)
class ReadOptions(Options):
    sheet: Annotated[str | None, Text("Sheet", "By default the first visible sheet with data.")] = None
    range: Annotated[str | None, Text("Range", "The cells that hold the table, such as B3:H200.")] = None
    header: Annotated[bool | None, Flag("Header row", "Whether the first row holds the column names.")] = None
    dayfirst: Annotated[bool | None, Flag("Day first", "Whether 01/02/2026 is 1 February.")] = None
    decimal: Annotated[
        str | None, Choice("Decimal mark", "The decimal mark of numbers written as text.", (".", ","))
    ] = None
    skip_totals: Annotated[
        bool | None,
        Flag(
            "Skip totals",
            "Whether rows that add up others are left out. By default they are, and a doubtful one stops the "
            "reading.",
            advanced=True,
        ),
    ] = None
    skip_filtered: Annotated[
        bool | None,
        Flag("Skip filtered rows", "Leave out the rows that a filter hides.", advanced=True),
    ] = None
    encoding: Annotated[str | None, Text("Encoding", "A text file's encoding, such as cp1252.")] = None
    delimiter: Annotated[
        str | None,
        Choice(
            "Separator",
            "What separates a text file's fields.",
            ("comma", "semicolon", "tab", "bar"),
            advanced=True,
        ),
    ] = None
    kinds: Annotated[
        str | None,
        Text(
            "Kinds",
            "Columns to read as text, number or date, whatever they look like, as in Zip=text; Day=date.",
            advanced=True,
            joiner="; ",
        ),
    ] = None
    roles: Annotated[
        str | None,
        Text(
            "Roles",
            "What columns mean, as in Account=customer; Balance=level; Ref=id. The roles are id, "
            "customer, order, item, time, amount, level, number, category, ordered and text.",
            advanced=True,
            joiner="; ",
        ),
    ] = None
    query: Annotated[
        str | None,
        Text("Query", "A SELECT statement, when the data is a database's address or an SQLite file."),
    ] = None

    @staticmethod
    def parse(given: Mapping[str, object]) -> "ReadOptions":
        """From values as a user gives them, each checked."""
        return ReadOptions(**parse_options(READ_OPTIONS, given))

    @property
    def given(self) -> dict[str, object]:
        values = {one.name: getattr(self, one.name) for one in fields(ReadOptions)}
        return {name: value for name, value in values.items() if value is not None}

    def trained(self, column: str) -> Reading | None:
        """How the column was read when the model that it is for was trained."""
        return None

    def like(self, readings: Readings) -> "ReadOptions":
        """The same options, for the new rows of a model with those readings."""
        return replace(_ForAModel(**vars(self)), readings=readings) if readings else self


READ_OPTIONS = options_of(ReadOptions)


@dataclass(frozen=True)
class _ForAModel(ReadOptions):
    readings: Readings = field(default_factory=dict)

    def trained(self, column: str) -> Reading | None:
        try:
            found = names.find(column, self.readings)
        except SheetminerError:  # It is like several of the model's columns, so it is none of them.
            return None
        return None if found is None else self.readings[found]
