"""A table being cleaned: the rows that are left, the steps so far, and a record of every change."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.steps import ColumnNamer, training_rows
from sheetminer.core.arrays import Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, levels, numbers
from sheetminer.core.options import Flag, Number
from sheetminer.core.words import quoted
from sheetminer.data.dataset import Dataset
from sheetminer.preprocessing.cleaning import UNBOUNDED, BlankInvalid, Bounded, Cap, Fill, FlagOutlier
from sheetminer.preprocessing.step import Step
from sheetminer.stats.summaries import outlier_limits, summarise

DUPLICATE, INVALID, BLANK, OUTLIER = "duplicate", "not valid", "blank", "outlier"


class Cleaning:
    def __init__(self, data: Dataset, remove_held_out: bool) -> None:
        self.data, self.training = data, training_rows(data)
        self.columns = dict(data.frame.items())
        self.kept = np.ones(len(data), bool)
        self.reasons = np.full(len(data), "", dtype=object)
        self.held_out_failures = np.zeros(len(data), bool)
        """Held-out rows that break a rule, whether or not they were removed."""
        self.steps: list[Step] = []
        self.changes: list[dict[str, Any]] = []
        self.cells: list[pd.DataFrame] = []
        self._removable = self.training | remove_held_out
        self._namer = ColumnNamer(data)

    def drop_duplicates(self, key: Sequence[str]) -> None:
        # Training rows come first, so that no held-out row has a say in which of them stay.
        order = np.argsort(~self.training, kind="stable")
        groups = self.data.frame.iloc[order].groupby(list(key), dropna=False, sort=False).ngroup().to_numpy()
        original = np.empty(len(order), int)
        original[order] = order[np.unique(groups, return_index=True)[1]][groups]
        copies = original != np.arange(len(order))
        if len(key) < len(self.data.columns):
            copies &= self.data.frame[list(key)].notna().any(axis=1).to_numpy()  # No key is not the same key.
        self.reasons[copies] = [f"A duplicate of row {row}" for row in self.data.rows[original[copies]]]
        self.kept &= ~copies
        self._record("(whole row)", DUPLICATE, "removed", copies, f"The same in {quoted(key)}.")

    def check_range(self, name: str, text: str, action: str) -> None:
        step = BlankInvalid(name, name, *_range(name, text))
        found, rule = step.outside(self.columns[name]) & self.kept, f'"{name}" is {step.beyond}'
        if action == "remove":
            self._remove(name, INVALID, found, rule)
        else:
            self._change(step, INVALID, "made blank", found)

    def drop_blanks(self, name: str) -> None:
        self._remove(name, BLANK, self.columns[name].isna().to_numpy() & self.kept, f'"{name}" is blank')

    def treat_outliers(
        self, names: Sequence[str], action: str, rule: str, reach: float | None, repeat: bool
    ) -> None:
        while True:
            learning, bounds = self.training & self.kept, list[Bounded]()
            for name in names:
                if limits := outlier_limits(numbers(self.columns[name])[learning], rule, reach, repeat):
                    bounds.append(Cap(name, name, *limits))
                else:
                    self.data.note(f'This rule finds no spread in "{name}", so it cannot judge its outliers.')
            for step in bounds:
                self._treat(step, action)
            # Removing a row for one column moves the limits of the others.
            if not (repeat and action == "remove") or (learning == self.training & self.kept).all():
                return

    def fill(self, name: str, how: str) -> None:
        column = self.columns[name]
        value = _fill_value(column[self.training & self.kept], how, self.data.meaning(name).is_measure)
        if value is None:
            self.data.note(f'"{name}" has no value to learn from, so its blanks were not filled.')
            return
        step, found = Fill(name, name, value), column.isna().to_numpy() & self.kept
        self.steps.append(step)
        self._record(name, BLANK, "filled", found, step.describe())

    def total(self, problem: str) -> int:
        return sum(change["rows"] for change in self.changes if change["problem"] == problem)

    def where(self, problem: str) -> str:
        return quoted(dict.fromkeys(one["column"] for one in self.changes if one["problem"] == problem))

    def _treat(self, cap: Bounded, action: str) -> None:
        name = cap.column
        found = cap.outside(self.columns[name]) & self.kept
        if action == "remove":
            self._remove(name, OUTLIER, found, f'"{name}" is an outlier, {cap.beyond}')
        elif action == "cap":
            self._change(cap, OUTLIER, "capped", found)
        elif (found & self.training).any():
            flag = FlagOutlier(name, self._namer(f"{name} (outlier)"), cap.low, cap.high)
            self._change(flag, OUTLIER, "flagged", found)
        else:
            self._list_cells(name, OUTLIER, "listed", found)
            self._record(name, OUTLIER, "listed", found, f"Only held-out rows are {cap.beyond}.")

    def _change(self, step: Bounded, problem: str, action: str, found: Mask) -> None:
        self._list_cells(step.column, problem, action, found)
        self._record(step.column, problem, action, found, step.describe())
        self.steps.append(step)
        self.columns.update(step.apply(self.columns[step.column].to_frame()).items())

    def _remove(self, name: str, problem: str, found: Mask, reason: str) -> None:
        gone = found & self._removable
        self.held_out_failures |= found & ~self.training
        self.kept &= ~gone
        self.reasons[gone] = reason
        self._record(name, problem, "removed", gone, f"{reason}.")

    def _list_cells(self, name: str, problem: str, action: str, found: Mask) -> None:
        if found.any():
            cells = pd.DataFrame(
                {"row": self.data.rows, "column": name, "value": numbers(self.columns[name])}
            )
            self.cells.append(cells[found].assign(problem=problem, action=action))

    def _record(self, name: str, problem: str, action: str, found: Mask, rule: str) -> None:
        if found.any():
            self.changes.append(
                {"column": name, "problem": problem, "action": action, "rows": int(found.sum()), "rule": rule}
            )


def _range(name: str, text: str) -> tuple[float, float]:
    ends = re.fullmatch(r"\s*(.*?)\s*(?:\bto\b|\.\.)\s*(.*?)\s*", text)
    parts = list(ends.groups()) if ends else text.split(",")
    try:
        low, high = (
            Number("", "").parse(part, ()) if part.strip() else open_end
            for part, open_end in zip(parts, (-UNBOUNDED, UNBOUNDED), strict=True)
        )
    except (ValueError, SheetminerError):
        low = high = math.nan
    if not low <= high or high - low > 1.5 * UNBOUNDED:
        raise SheetminerError(
            f'Write the range of "{name}" with its lower end first, as in "0 to 120", "0 to" or "to 120", '
            f'not "{text}".',
            option="ranges",
            column=name,
        )
    return low, high


def blank_rules(
    data: Dataset, columns: Sequence[str], usual: str, given: Mapping[str, str]
) -> dict[str, str]:
    """What to do about each column's blanks: keep, drop, fill, mean, median, mode, or a value."""
    dates = [name for name in columns if kind_of(data[name]) is ColumnKind.DATE and name not in given]
    rules = dict.fromkeys(columns, usual) | (dict.fromkeys(dates, "keep") if usual == "fill" else {})
    words = ("keep", "drop", "fill", "mean", "median", "mode")
    return rules | {name: how.casefold() if how.casefold() in words else how for name, how in given.items()}


def _fill_value(training: pd.Series, how: str, is_measure: bool) -> bool | float | str | None:
    kind = kind_of(training)
    if kind is ColumnKind.DATE:
        raise SheetminerError(
            f'"{training.name}" holds dates, which are not made up. Keep or drop its blanks.',
            option="fill",
            column=training.name,
        )
    if how == "fill":
        # The median of a 0/1 column may be 0.5, which means nothing.
        is_amount = kind is ColumnKind.NUMBER and is_measure and not training.dropna().isin((0, 1)).all()
        how = "median" if is_amount else "mode"
    if how in ("mean", "median", "mode") and training.isna().all():
        return None
    if how in ("mean", "median"):
        if kind is not ColumnKind.NUMBER:
            raise SheetminerError(
                f'"{training.name}" does not hold numbers, so it has no {how}. Use mode.',
                option="fill",
                column=training.name,
            )
        return summarise(numbers(training))[how]
    if how == "mode":
        codes, values = levels(training)
        mode = values[int(np.bincount(codes[codes >= 0]).argmax())]
        return float(mode) if kind is ColumnKind.NUMBER else mode if kind is ColumnKind.FLAG else label(mode)
    if not how.strip():
        raise SheetminerError(
            f'Say in `fill` what to fill "{training.name}" with.', option="fill", column=training.name
        )
    if kind is ColumnKind.TEXT or training.isna().all():
        return how
    try:
        return (Flag if kind is ColumnKind.FLAG else Number)("", "").parse(how, ())
    except SheetminerError as error:
        raise SheetminerError(
            f'Check what "{training.name}" is to be filled with. {error}', option="fill", column=training.name
        ) from None
