"""How a worksheet function is declared. Its VBA wrapper, its help and its reference derive from this."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import pandas as pd

from sheetminer.core.arrays import Array
from sheetminer.core.options import Flag, Kind, Text
from sheetminer.core.parameters import Option, options_of
from sheetminer.core.words import first_paragraph
from sheetminer.engine.declaration import Example
from sheetminer.excel.values import ErrorValue


@dataclass(frozen=True)
class Cells(Kind):
    """A range of data, received as a typed DataFrame. A function's Cells are read side by side, as one
    table, so they have the same rows and distinct column names."""

    may_run_across: bool = False
    """One row would mean nothing, so it is taken for a list."""
    blank_is_zero: bool = False
    """An error value must not pass for a blank, then."""
    are_inputs: bool = False
    """Its ids and codes are labels, even where only a heading above the range says so."""
    is_series: bool = False
    """Blanks at its end are periods to come, even where the table beside it goes on."""


@dataclass(frozen=True)
class OneColumn(Cells):
    """Received as a Series."""

    may_run_across: bool = True


@dataclass(frozen=True)
class WholeTable(Cells):
    """Read as a button reads its table, whose rows may differ in length."""


@dataclass(frozen=True)
class OneOrList(Text):
    """Received as text, or as a tuple of texts from an array, though it hold only one."""


@dataclass(frozen=True)
class NewRows(Kind):
    """Rows to score, received with the columns and kinds of the function's first Cells, or of its `model`.

    Rows with an error or a value of the wrong kind are held back, and get an error value of their own.
    """

    single: bool = False
    """It is one point. Otherwise the function returns one answer for each row that it receives."""


@dataclass(frozen=True)
class CellItself(Kind):
    """A reference, received as the value in its first cell with its formula's account, if there is one."""


@dataclass(frozen=True)
class PerRow:
    """An answer for each of a function's new rows, or else for each row of its first range."""

    values: Array
    headings: Sequence[str]
    """Shown where the formula is level with the range's header, and always if it `is_headed`."""
    is_headed: bool = False
    failures: Sequence[ErrorValue | None] = ()
    """For each row, the error value that takes the place of its answer, if any does."""


@dataclass(frozen=True)
class SampleCells:
    """In an Example, a range of the sample: these columns with their header, and its first rows."""

    columns: tuple[str, ...]
    rows: int


def cells(*columns: str, rows: int = 200) -> SampleCells:
    return SampleCells(columns, rows)


X = Annotated[
    pd.DataFrame, Cells("Inputs", "The input columns, with or without their header row.", are_inputs=True)
]
Y = Annotated[pd.Series, OneColumn("Target", "The column to predict, with the same rows as x.")]
New = Annotated[pd.DataFrame, NewRows("New rows", "One or more rows to score, with the columns of x.")]
HEADERS = Option(
    "headers",
    Flag("Headers", "TRUE if the first row holds names, FALSE if not. By default it is found."),
    None,
)


@dataclass(frozen=True)
class WorksheetFunction:
    compute: Callable[..., Any]
    example: Example
    undefined: str
    arguments: tuple[Option, ...]

    @property
    def name(self) -> str:
        return self.compute.__name__.upper()

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.compute) or ""

    @property
    def summary(self) -> str:
        return first_paragraph(self.doc)

    @cached_property
    def own_words(self) -> dict[str, str]:
        """The argument that stands for each option of which an analysis may speak."""
        own = [one.name for one in self.arguments]
        ranges = [one.name for one in self.arguments if isinstance(one.kind, Cells)]
        theirs = {"inputs": ranges[0]} if ranges else {}
        return theirs | ({"target": "y"} if "y" in own else {}) | {name: name for name in own}

    @property
    def signature(self) -> str:
        shown = (one.name if one.required else f"[{one.name}]" for one in self.arguments)
        return f"{self.name}({', '.join(shown)})"


def worksheet_function(
    example: Example, undefined: str = "The answer is undefined for this data."
) -> Callable[[Callable[..., Any]], WorksheetFunction]:
    """Declares `def sm_name(...)`, whose docstring's first paragraph is its help in Excel.

    Each parameter is annotated with a kind from here or from `core.options`; a StoredModel is any cell
    of a model's report, and is received as a Model. Where there are Cells, `headers` is added
    at the end, or before a `*`, so that an argument can be added without moving it.
    Return a scalar, a column, rows, a PerRow, or a DataFrame for a table with a heading row. A missing
    value shows as #N/A, and `undefined` says why.
    """

    def declare(compute: Callable[..., Any]) -> WorksheetFunction:
        arguments = options_of(compute)
        if any(isinstance(one.kind, Cells) for one in arguments):
            parameters = inspect.signature(compute).parameters.values()
            at = sum(parameter.kind is not parameter.KEYWORD_ONLY for parameter in parameters)
            arguments = (*arguments[:at], HEADERS, *arguments[at:])
        return WorksheetFunction(compute, example, undefined, arguments)

    return declare
