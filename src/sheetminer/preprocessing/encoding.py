"""Turns a table's columns into the numbers that learners take, in the way the training rows set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import BLANK, ColumnKind, kind_of, label, levels, numbers
from sheetminer.core.limits import DAY_ZERO
from sheetminer.core.notices import RowCounts
from sheetminer.core.stored import Stored
from sheetminer.io.cells.dates import as_dates
from sheetminer.preprocessing.levels import UNSEEN, level_codes
from sheetminer.stats.scores.drift import Distribution

HAIR = 1e-8
"""A share of an SD that no real values differ by."""
_USUAL_CODES, _FAR = (-99, -999, -9_999, -99_999), 6
MAX_DESIGN_COLUMNS = 2_000
MAX_DESIGN_CELLS = 150_000_000
# In English whatever the locale, since they are stored.
DATE_PARTS = {
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "hour": [f"{hour:02}:00" for hour in range(24)],
}


@dataclass(frozen=True)
class Input(Stored):
    column: str

    @property
    def name(self) -> str:
        return self.column

    def encode(self, column: pd.Series) -> Floats:
        raise NotImplementedError

    def tally(self, values: Floats | None = None) -> Ints:
        """The count in each drift bin of the encoded values, by default the training ones."""
        raise NotImplementedError


@dataclass(frozen=True)
class NumberInput(Input):
    median: float
    mean: float
    sd: float
    """The sample SD, or 1 where there is no spread."""
    distribution: Distribution

    def are_codes(self, values: Floats) -> Mask:
        """Whether each is like −999, and far below any that training met."""
        return np.isin(values, _USUAL_CODES) & (values < self.mean - _FAR * self.sd)

    @classmethod
    def fit(cls, column: pd.Series) -> "NumberInput":
        values = numbers(column)
        present = np.sort(values[~np.isnan(values)])  # Sorted, so that the sums do not depend on row order.
        if not len(present):
            raise SheetminerError(
                f'"{column.name}" is blank in every training row. Take it out of `inputs`.',
                option="inputs",
                column=column.name,
            )
        sd = float(present.std(ddof=1)) if present[0] < present[-1] else 1.0
        median = float(present[(len(present) - 1) // 2] + present[len(present) // 2]) / 2
        if median == 0.5 and np.isin(present, (0, 1)).all():
            median = 0.0  # It fills blanks, and a flag has no half.
        return cls(str(column.name), median, float(present.mean()), sd, Distribution.of(values))

    @property
    def had_blanks(self) -> bool:
        return bool(self.distribution.counts[-1])

    def with_blanks_apart(self) -> "NumberInput":
        return replace(self, median=self.median - HAIR * self.sd) if self.had_blanks else self

    def encode(self, column: pd.Series) -> Floats:
        return numbers(column)

    def tally(self, values: Floats | None = None) -> Ints:
        own = self.distribution
        return own.counts if values is None else Distribution.of(values, own.edges).counts


@dataclass(frozen=True)
class TrendInput(NumberInput):
    """A date as a number of days."""

    @classmethod
    def fit(cls, column: pd.Series) -> "NumberInput":
        return super().fit(day_numbers(column))

    @property
    def name(self) -> str:
        return f"{self.column} trend"

    def encode(self, column: pd.Series) -> Floats:
        return numbers(day_numbers(column))


@dataclass(frozen=True)
class CategoryInput(Input):
    levels: list[str]
    """In sorted order, then the blank level if training had blanks."""
    counts: Ints
    part: str | None = None
    """The part of a date that this input is."""

    @classmethod
    def fit(cls, column: pd.Series, part: str | None = None) -> "CategoryInput":
        codes, values = levels(date_positions(column, part) if part else column)
        labels = [DATE_PARTS[part][value] if part else label(value) for value in values]
        if (codes < 0).any() and BLANK not in labels:
            labels.append(BLANK)
        filled = np.where(codes < 0, labels.index(BLANK), codes) if BLANK in labels else codes
        return cls(str(column.name), labels, np.bincount(filled), part)

    @property
    def name(self) -> str:
        return f"{self.column} {self.part}" if self.part else self.column

    @property
    def shares(self) -> Floats:
        return self.counts / self.counts.sum()

    @property
    def blank_code(self) -> int | None:
        return self.levels.index(BLANK) if BLANK in self.levels else None

    def encode(self, column: pd.Series) -> Floats:
        if self.part:
            codes = level_codes(pd.Series([*DATE_PARTS[self.part], None]), self.levels)
            return codes[np.nan_to_num(numbers(date_positions(column, self.part)), nan=-1).astype(int)] * 1.0
        return level_codes(column, self.levels).astype(float)

    def tally(self, values: Floats | None = None) -> Ints:
        if values is None:
            return np.r_[0, self.counts]
        return np.bincount(values.astype(int) - UNSEEN, minlength=len(self.levels) + 1)


def dates_of(column: pd.Series) -> pd.Series:
    return pd.Series(pd.NaT, column.index, "datetime64[us]") if column.isna().all() else as_dates(column)


def day_numbers(column: pd.Series) -> pd.Series:
    """Each date as Excel counts it."""
    return (dates_of(column) - DAY_ZERO) / np.timedelta64(1, "D")


def day_label(number: float) -> str:
    """The day that holds one of `day_numbers`."""
    return label(pd.Timestamp(DAY_ZERO) + np.timedelta64(int(np.floor(number)), "D"))


def date_positions(column: pd.Series, part: str) -> pd.Series:
    """Each date's position in DATE_PARTS[part]."""
    return getattr(dates_of(column).dt, part.replace("weekday", "day_of_week")) - (part == "month")


def fit_inputs(
    training: pd.DataFrame, categorical: Collection[str] = (), measure: bool = True
) -> list[Input]:
    """Without `measure` a number has no median or distribution, which take a sort."""
    inputs: list[Input] = []
    for name, column in training.items():
        if name in categorical or kind_of(column) in (ColumnKind.TEXT, ColumnKind.FLAG):
            inputs.append(CategoryInput.fit(column))
        elif kind_of(column) is ColumnKind.DATE:
            parts = [CategoryInput.fit(column, part) for part in DATE_PARTS]
            varying = [part for part in parts if len(set(part.levels) - {BLANK}) > 1]
            inputs += [TrendInput.fit(column), *varying] if column.min() < column.max() else parts[:1]
        elif measure or pd.isna(column.to_numpy()).all():
            inputs.append(NumberInput.fit(column))
        else:
            unknown = Distribution(np.empty(0), np.zeros(2, int))
            inputs.append(NumberInput(name, np.nan, column.mean(), column.std(), unknown))
    return inputs


@dataclass(frozen=True)
class Term:
    """One column of a design matrix."""

    name: str
    owner: int
    """The input that it comes from."""
    level: int | None = None
    marks_blank: bool = False


@dataclass(frozen=True)
class Encoded:
    inputs: Sequence[Input]
    values: Floats
    """A column per input: its number (NaN for a blank), or its level's position (or UNSEEN)."""

    @classmethod
    def of(cls, inputs: Sequence[Input], frame: pd.DataFrame) -> "Encoded":
        values = np.empty((len(frame), len(inputs)), order="F")
        for at, one in enumerate(inputs):
            values[:, at] = one.encode(frame[one.column])
        return cls(inputs, values)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Array | slice) -> "Encoded":
        return replace(self, values=np.asfortranarray(self.values[rows]))

    @property
    def is_category(self) -> Mask:
        return np.array([isinstance(one, CategoryInput) for one in self.inputs], bool)

    def filled(self) -> Floats:
        """The values with each blank number replaced by its training median."""
        medians = [one.median if isinstance(one, NumberInput) else 0 for one in self.inputs]
        return np.where(np.isnan(self.values), medians, self.values)

    def terms(self, reference: bool = False, marks: bool = False) -> list[Term]:
        """A dummy per level, but for the first if it is the `reference`. `marks` adds was-blank terms."""
        terms = []
        for at, one in enumerate(self.inputs):
            if isinstance(one, CategoryInput):
                dummies = list(enumerate(one.levels))[reference:]
                terms += [Term(f"{one.name}={level}", at, code) for code, level in dummies]
            else:
                terms.append(Term(one.name, at))
                if marks and isinstance(one, NumberInput) and one.had_blanks:
                    terms.append(Term(f"{one.name} is blank", at, marks_blank=True))
        return terms

    def matrix(self, reference: bool = False, marks: bool = False, scale: bool = False) -> Floats:
        """A column per term. An unseen level is the training mix of levels; `scale` standardises numbers."""
        terms = self.terms(reference, marks)
        self._check_size(len(terms))
        matrix = np.empty((len(self), len(terms)), order="F")
        unseen = {
            at: np.flatnonzero(self.values[:, at] == UNSEEN)
            for at in np.flatnonzero(self.is_category).tolist()
        }
        for at, term in enumerate(terms):
            one, values = self.inputs[term.owner], self.values[:, term.owner]
            if isinstance(one, CategoryInput):
                matrix[:, at] = values == term.level
                matrix[unseen[term.owner], at] = one.shares[term.level]
            elif term.marks_blank:
                matrix[:, at] = np.isnan(values)
            elif isinstance(one, NumberInput):
                filled = np.where(np.isnan(values), one.median, values)
                matrix[:, at] = (filled - one.mean) / one.sd if scale else filled
        return matrix

    def _check_size(self, columns: int) -> None:
        dummies = columns - int((~self.is_category).sum())
        if dummies <= MAX_DESIGN_COLUMNS and dummies * len(self) <= MAX_DESIGN_CELLS:
            return
        widest = max(
            (one for one in self.inputs if isinstance(one, CategoryInput)), key=lambda c: len(c.levels)
        )
        raise SheetminerError(
            f"The categories make {dummies:,} dummy columns over {len(self):,} rows, and the limit is "
            f'{MAX_DESIGN_COLUMNS:,} columns or {MAX_DESIGN_CELLS:,} cells. "{widest.name}" has '
            f"{len(widest.levels):,} levels: take it out of `inputs`, or pool rare levels with transform.",
            option="inputs",
            column=widest.column,
        )

    def value_notes(self, blanks: str, unseen: str, used: Mask | bool = True) -> list[str]:
        """Notes that count the `used` cells' blank numbers and unseen levels, and say what was done."""
        found = {"Blank numbers " + blanks: (np.isnan(self.values) & used).sum(axis=0)}
        found["Levels or blanks not seen in training " + unseen] = (
            (self.values == UNSEEN) & self.is_category & used
        ).sum(axis=0)
        notes: list[str] = []
        for opening, counts in found.items():
            where = {self.inputs[at].name: counts[at] for at in np.flatnonzero(counts).tolist()}
            notes += [RowCounts.of(opening, where)] if where else []
        return notes
