"""The parts of a report, as plain values: tables, formulas, charts, diagrams and paragraphs."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, TypeAlias

import pandas as pd

from sheetminer.core.formulas import Formula, Ref

# Excel number formats. A column that names none gets one that suits its values.
COUNT = "#,##0"
PERCENT = "0.0%"
FINE_PERCENT = "0.00%"
CHANGE = "+0.0%;-0.0%;0.0%"
DECIMAL = "0.000"
MONEY = "#,##0.00"
PROBABILITY = "0.0000"
P_VALUE = '[<0.0001]"<0.0001";0.0000'
PLAIN = "General"
AS_TEXT = "@"  # In any other format, Excel makes a date of a typed 3-5 and a number of 003.
TRUE_OR_FALSE = '"TRUE";;"FALSE"'  # LibreOffice would show 1 and 0.

UNDEFINED = "undefined"


@dataclass(frozen=True)
class Entry:
    """A cell that the reader may change: a number within bounds, or a drop-down list."""

    least: float = -1e300
    most: float = 1e300
    choices: Ref | None = None
    for_rerun: bool = False
    """Free text that no formula follows, and that Run Again reads."""

    @property
    def takes_text(self) -> bool:
        return bool(self.choices or self.for_rerun)


CellKey: TypeAlias = tuple[int, str]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Its key in `Result.tables`, and what a Ref calls it. Empty for a table that is only shown."""
    title: str
    frame: pd.DataFrame
    _: KW_ONLY
    caption: str = ""
    """How to read the table: the rule that was used, and why anything in it is undefined."""
    formats: Mapping[Any, str] = field(default_factory=dict)
    """By column, or by CellKey for one cell."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """Where a column is not listed, `std_error` is headed "Std error"."""
    verbatim: bool = False
    """The columns and blanks are the user's own: names are kept as they are, and blanks stay blank."""
    missing: str = UNDEFINED
    """What a missing number shows, unless the table is verbatim."""
    formulas: Mapping[Any, Formula] = field(default_factory=dict)
    """By column or by CellKey. The frame holds the value that each formula gives."""
    entries: Mapping[CellKey, Entry] = field(default_factory=dict)
    links: Mapping[CellKey, Ref] = field(default_factory=dict)
    emphasis: Sequence[int] = ()
    """Rows to highlight, such as the winner."""
    heat: Sequence[str] = ()
    """Columns to shade on one scale that diverges from zero."""
    tiles: bool = False
    """Each column is a tile: a large figure, with the other rows in small print below it."""

    def top(self, rows: int, title: str | None = None) -> "Table":
        """An excerpt for a summary, of a table that stands in full on another sheet."""
        shown = title or (f"{self.title}: the first {rows}" if len(self.frame) > rows else self.title)
        return replace(self, name="", title=shown, frame=self.frame.head(rows), formulas={}, entries={})


Mark: TypeAlias = Literal["bar", "line", "dashed", "points", "line+points", "invisible", "name"]


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    data: Table | pd.DataFrame
    """A Table on the chart's own sheet is charted where it stands. Other data is written out beside
    the report, thinned when it is long. A missing value breaks a line."""
    x: str
    y: str
    mark: Mark | None = None
    """By default bars on a column or bar chart, and a line on the others."""
    _: KW_ONLY
    colour: int | Literal["grey"] | None = None
    """A place in the palette. By default the series' own place, and grey for a dashed line."""
    weight: float = 2
    """A line's width in points."""
    legend: bool = True

    @property
    def frame(self) -> pd.DataFrame:
        return self.data.frame if isinstance(self.data, Table) else self.data


@dataclass(frozen=True, eq=False)
class Chart:
    kind: Literal["column", "bar", "line", "scatter"]
    """A scatter chart has numbers or dates along x; the others have categories. A column chart may
    also carry lines. A bar chart lists its categories from the top down."""
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    _: KW_ONLY
    x_format: str | None = None
    y_format: str | None = None
    x_range: tuple[float | None, float | None] = (None, None)
    y_range: tuple[float | None, float | None] = (None, None)
    stacked: bool = False
    gap: int = 60
    """The space between bars, as a percentage of a bar."""
    size: Literal["third", "half", "full"] = "half"
    """Its share of the page's width. Charts that follow each other sit side by side."""
    live_titles: Mapping[str, Ref] = field(default_factory=dict)
    """A cell for `title`, `x_title` or `y_title` to follow. The text given is what that cell holds."""

    @property
    def x_labels(self) -> list[str]:
        """Names for 1, 2, 3... along a scatter chart's x axis: those of the series marked "name"."""
        return [series.name for series in self.series if series.mark == "name"]


@dataclass(frozen=True)
class Box:
    text: str
    depth: int
    slot: float
    """Its place across the page, in box widths. A parent sits at the mean of its children."""
    parent: int | None = None
    edge: str = ""
    """The words on the line from its parent."""
    tone: int | None = None
    """A place in the palette, for a tinted box."""


@dataclass(frozen=True)
class Diagram:
    """A tree of boxes, drawn with cells. It is the only block on its sheet."""

    caption: str
    boxes: Sequence[Box]


@dataclass(frozen=True)
class Paragraphs:
    title: str
    lines: Sequence[str]
    look: Literal["plain", "panel", "aside"] = "plain"
    """A panel stands out, and an aside is small print."""


Block: TypeAlias = Table | Chart | Paragraphs | Diagram


@dataclass(frozen=True)
class Sheet:
    """Blocks run down the sheet. A table that is alone on its sheet may be of any length, and gets a
    frozen header and a filter."""

    name: str
    blocks: Sequence[Block]
    hidden: bool = False
    """For the workings of other sheets' formulas, which are neither shown nor printed. These come last."""
