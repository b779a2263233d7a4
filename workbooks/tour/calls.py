"""A call of a worksheet function, as both a formula and the answer to cache in its cell."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from sheetminer import excel
from sheetminer.core.blocks import Table
from sheetminer.core.formulas import Formula, Ref
from sheetminer.excel.values import ErrorValue

HEADER = -1


@dataclass(frozen=True)
class Range:
    formula: Formula
    sent: list[list[Any]]
    """What Excel would send for it."""


def block(table: Table, first: str, last: str | None = None, top: int = HEADER, bottom: int = -1) -> Range:
    """Columns of a table from the row `top` to the row `bottom`: by default all, with the header."""
    frame = table.frame.loc[:, first : last or first]
    bottom %= len(frame)
    rows = [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
    start, end = Ref(table.name, first, top), Ref(table.name, last or first, bottom)
    formula = Formula("{0}", start) if start == end else Formula("{0}:{1}", start, end)
    return Range(formula, rows[top + 1 : bottom + 2])


class Call:
    def __init__(self, name: str, *arguments: Range | float | str | None) -> None:
        self.name = name
        self.answer = excel.call(name, *(one.sent if isinstance(one, Range) else one for one in arguments))
        if isinstance(first := self.answer[0][0], ErrorValue):
            raise ValueError(f"{name}: {first.why}")
        slots = ",".join("" if one is None else f"{{{at}}}" for at, one in enumerate(arguments))
        self.formula = Formula(
            f"{name}({slots})", *(one.formula if isinstance(one, Range) else one or 0 for one in arguments)
        )

    def cell(self, row: int = 0, column: int = 0) -> Formula:
        """INDEX picks one cell of a longer answer, which works in an Excel that cannot spill."""
        if len(self.answer) == len(self.answer[0]) == 1:
            return self.formula
        return Formula("INDEX({0},{1},{2})", self.formula, row + 1, column + 1)

    def table(self, headings: list[str] | None, rows: int, columns: int) -> Table:
        """The answer's top left corner, under the function's own heading row unless one is given."""
        top = 0 if headings else 1
        names = headings or [name or "actual" for name in self.answer[0][:columns]]
        frame = pd.DataFrame([row[: len(names)] for row in self.answer[top : top + rows]], columns=names)
        formulas = {
            (row, name): self.cell(top + row, at) for row in frame.index for at, name in enumerate(names)
        }
        return Table("", self.name, frame, formulas=formulas)
