"""A scoring sheet of ordinary Excel formulas, built up a column at a time beside the values they give."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core import names
from sheetminer.core.arrays import Floats
from sheetminer.core.formulas import Formula, Ref
from sheetminer.core.kinds import BLANK, label
from sheetminer.preprocessing.encoding import DATE_PARTS, CategoryInput, Encoded, NumberInput, TrendInput
from sheetminer.preprocessing.levels import UNSEEN, level_codes
from sheetminer.stats.probability import softmax

SCORES = "scores"
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?")
_DATE_PART_FORMULAS = {"month": "MONTH({0})", "weekday": "WEEKDAY({0},2)", "hour": "HOUR({0})+1"}


@dataclass(frozen=True)
class Calculation:
    """A formula, and what it comes to in every row."""

    formula: Formula
    values: Any


@dataclass(frozen=True)
class Lookup:
    """A table of constants that formulas refer to by its name."""

    name: str
    title: str
    frame: pd.DataFrame
    caption: str


class FormulaSheet:
    def __init__(self, columns: dict[str, Any], x: Encoded, classes: Sequence[str]) -> None:
        self.x, self.classes = x, classes
        self.columns = columns
        self.formulas: dict[str, Formula] = {}
        self.lookups: list[Lookup] = []
        self.headings: dict[str, str] = {}
        """The sheet's column for each of the model's."""
        self._cells: dict[int, Ref] = {}

    def number(self, at: int) -> Formula:
        """A numeric input's cell. Times one, so that stray text gives an error and not a zero."""
        one = self.x.inputs[at]
        cell = self.cell(one.column)
        return day_number(cell) if isinstance(one, TrendInput) else Formula("{0}*1", cell)

    def cell(self, column: str) -> Ref:
        return Ref(SCORES, self.headings[column], "this")

    def add(self, name: str, calculation: Calculation) -> Ref:
        free = names.unused(name, self.columns)
        self.columns[free], self.formulas[free] = calculation.values, calculation.formula
        return Ref(SCORES, free, "this")

    def add_block(self, columns: Sequence[tuple[str, Calculation]]) -> Ref:
        added = [self.add(name, calculation) for name, calculation in columns]
        return Ref(SCORES, added[0].column, "this", added[-1].column)

    def lookup(self, title: str, columns: dict[str, Any], caption: str = "") -> dict[str, Ref]:
        """A table on the model's sheet, and a Ref to each of its columns."""
        name, frame = f"lookup_{len(self.lookups) + 1}", pd.DataFrame(columns)
        self.lookups.append(Lookup(name, title, frame, caption))
        return {column: Ref(name, column) for column in frame}

    @staticmethod
    def if_blank(cell: Ref, then: Formula | float | str, otherwise: Formula) -> Formula:
        return Formula('IF(TRIM({0}&"")="",{1},{2})', cell, then, otherwise)

    def match(
        self, title: str, cell: Ref | Formula, levels: Sequence[str], **more: Any
    ) -> tuple[Formula, dict[str, Ref]]:
        """The position of a cell among the levels (0 if it is none of them), and the table that lists them.

        MATCH would read * and ? as wildcards, and would not take the number 2 for the text "2".
        """
        native = pd.Series([as_cell(level) for level in levels], dtype=object)
        table = self.lookup(title, {"position": np.arange(1, len(levels) + 1), "level": native, **more})
        return Formula(
            'SUMPRODUCT(MAX((TRIM({1}&"")=TRIM({0}&""))*{2}))', cell, table["level"], table["position"]
        ), table

    def coded(self, at: int) -> Calculation:
        """An input as its learner sees it: a number with any blank filled, or a level's position."""
        one, values = self.x.inputs[at], self.x.values[:, at]
        cell = self.cell(one.column)
        if isinstance(one, NumberInput):
            filled = self.if_blank(cell, one.median, self.number(at))
            return Calculation(filled, np.where(np.isnan(values), one.median, values))
        assert isinstance(one, CategoryInput)
        key: Ref | Formula = cell
        if one.part:
            choices = ",".join(f'"{name}"' for name in DATE_PARTS[one.part])
            key = self.if_blank(cell, "", Formula(f"CHOOSE({_DATE_PART_FORMULAS[one.part]},{choices})", cell))
        return Calculation(self.match(f"Levels of {one.name}", key, one.levels)[0], values.astype(int) + 1)

    def coded_cell(self, at: int) -> Ref:
        if at not in self._cells:
            suffix = "level" if self.x.is_category[at] else "filled"
            self._cells[at] = self.add(f"{self.x.inputs[at].name} ({suffix})", self.coded(at))
        return self._cells[at]

    def by_level(self, at: int, title: str, values: Floats, unseen: float) -> Calculation:
        """A value looked up for each level of a category."""
        one, listed = self.x.inputs[at], np.r_[unseen, values]
        assert isinstance(one, CategoryInput)
        position = self.coded_cell(at)
        table = self.lookup(title, {"level": ["(any other)", *one.levels], "value": listed})
        return Calculation(
            Formula("INDEX({0},{1}+1)", table["value"], position),
            listed[self.x.values[:, at].astype(int) + 1],
        )

    def total(self, name: str, constant: float, parts: Sequence[tuple[str, Calculation]]) -> Calculation:
        """A column for each part, and one for their sum, so that no formula grows with the model."""
        terms = (
            Formula("{0}+SUM({1})", constant, self.add_block(parts)) if parts else Formula("{0}", constant)
        )
        values = sum((part.values for _, part in parts), np.full(len(self.x), constant))
        return Calculation(Formula("{0}", self.add(name, Calculation(terms, values))), values)

    def probabilities(self, log_odds: Sequence[Calculation]) -> list[Calculation]:
        """Each class's probability, from the log-odds of each class but the first against the first."""
        shares = softmax(np.column_stack([np.zeros(len(self.x)), *(one.values for one in log_odds)]))
        logs = [Formula("0"), *(one.formula for one in log_odds)]
        # The cap keeps EXP from overflowing.
        if len(logs) == 2:
            formulas = [Formula(f"1/(1+EXP(MIN(700,{sign}{{0}})))", logs[1]) for sign in ("", "-")]
        else:
            total = "+".join(f"EXP(MIN(700,{{{at + 1}}}-{{0}}))" for at in range(len(logs)))
            formulas = [Formula(f"1/({total})", own, *logs) for own in logs]
        return list(map(Calculation, formulas, shares.T))


def day_number(cell: Ref) -> Formula:
    """A date's `day_numbers`, even in a workbook that counts from 1904."""
    return Formula("({0}-DATE(2000,1,1)+36526)", cell)


def in_known_spelling(column: pd.Series, levels: Sequence[str]) -> pd.Series:
    """The column with its levels spelt as the model's, since a formula knows fewer spellings."""
    codes = level_codes(column, levels)
    known = np.array([as_cell(level) for level in levels], dtype=object)[codes]
    return pd.Series(np.where(codes == UNSEEN, column.astype(object), known), column.index).infer_objects()


def as_cell(level: str) -> Any:
    """The level as a number, date or TRUE where it is one, so that both sides compare in one locale."""
    if level in (BLANK, "TRUE", "FALSE"):
        return None if level == BLANK else level == "TRUE"
    if _DATE.fullmatch(level) and pd.notna(moment := pd.to_datetime(level, errors="coerce")):
        return moment
    try:
        number = float(level)
    except ValueError:
        return level
    return number if abs(number) < 1e15 and label(number) == level else level
