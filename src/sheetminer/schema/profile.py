"""The facts about a column that the rules ask for, each worked out only if one does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.kinds import ColumnKind, is_whole, kind_of
from sheetminer.schema.adding_up import Named, named_as
from sheetminer.schema.words import Name, name_of
from sheetminer.stats.missing_codes import find_sentinels

_FIRST_LOOK = 1_000
_FEW_GROUPS, _LARGE_GROUP = 30, 100
_MOST_REPEATED = 0.01
_EXPECTED_REPEATS = 5
_LONG_NUMBER, _EVEN_WITHIN = 100_000, 1.4
_TOPS, _BUNCHED, _FEWEST_TO_BE_ROUND = (5, 10, 100), 0.4, 50
_LARGE_COUNT, _LONG_TAIL, _CLEAR_OF_ZERO = 1_000, 2.5, 4
_FEWEST_VALUES, _FEWEST_MARKS, _MARKS_UP_TO = 20, 4, (5, 7, 10)
_FIRST_CODED_DAY, _LAST_CODED_DAY = 18_000_101, 21_001_231
_LOW_CODE, _USUAL_SHARE = -7, 0.1
_FEWEST_STEPS, _HOVER, _MOST_CORRECTED = 19, 0.05, 0.04


class Steps(NamedTuple):
    """Pairs of rows that follow one another in a series."""

    before: Ints
    after: Ints


@dataclass(frozen=True)
class Profile:
    column: pd.Series
    in_time: Callable[[], Steps | None]
    neighbours: int = 0
    """How many other columns the table has."""
    is_of_periods: Callable[[], bool] = lambda: False
    """Whether the table has a row for each of a run of days, months or years."""

    @cached_property
    def name(self) -> Name:
        return name_of(str(self.column.name))

    @cached_property
    def named(self) -> Named | None:
        return named_as(self.name)

    @cached_property
    def kind(self) -> ColumnKind:
        return kind_of(self.column)

    @cached_property
    def present(self) -> pd.Series:
        return self.column.dropna() if self.column.hasnans else self.column

    @cached_property
    def sample(self) -> pd.Series:
        return self.present.iloc[:_FIRST_LOOK]

    @cached_property
    def is_whole(self) -> bool:
        return is_whole(self.sample) and is_whole(self.present)

    @cached_property
    def distinct(self) -> int:
        return len(self.present.unique())

    @cached_property
    def is_near_unique(self) -> bool:
        allowed = _MOST_REPEATED * len(self.present)
        if (
            len(self.present) <= max(2, len(self.column) / 2)
            or len(self.sample) - self.sample.nunique() > allowed
        ):
            return False
        return len(self.present) - self.distinct <= allowed

    @cached_property
    def values(self) -> Floats:
        return self.present.to_numpy(float)

    @property
    def is_too_dense_to_measure(self) -> bool:
        """Whether amounts that lay so close together would repeat far more often than these do."""
        span = float(np.ptp(self.values)) + 1
        expected = min(len(self.values) ** 2 / 2 / span, len(self.values) / 3)
        return bool(expected >= _EXPECTED_REPEATS * (1 + len(self.values) - self.distinct))

    @property
    def has_a_usual_value(self) -> bool:
        """Whether one value has far more than its share of the rows, as in a measurement."""
        return bool(self.present.value_counts(normalize=True).max() > max(_USUAL_SHARE, 3 / self.distinct))

    @property
    def has_a_few_large_groups(self) -> bool:
        return self.distinct <= _FEW_GROUPS and len(self.present) > _LARGE_GROUP * self.distinct

    @property
    def is_bunched(self) -> bool:
        """Whether short numbers, in no order, crowd round a usual size, as serial numbers do not."""
        low, lower, upper, high = np.quantile(self.values, [0.01, 0.25, 0.75, 0.99])
        is_in_no_order = min(np.mean(np.diff(self.values) < 0), np.mean(np.diff(self.values) > 0)) > 1 / 3
        return bool(is_in_no_order and high < _LONG_NUMBER and upper - lower < _BUNCHED * (high - low))

    @property
    def is_often_round(self) -> bool:
        """Whether many of its different numbers, but not all, end in 0, as people's estimates do."""
        distinct = np.unique(self.values)
        return bool(len(distinct) >= _FEWEST_TO_BE_ROUND and 0.3 < np.mean(distinct % 10 == 0) < 0.9)

    @property
    def is_on_a_scale(self) -> bool:
        """Whether it has fractions, and keeps within ±1 or stops at a round top that several values reach."""
        if self.is_whole or not len(self.values) or self.sample.abs().max() > _TOPS[-1]:
            return False
        low, top = self.values.min(), self.values.max()
        is_capped = low >= 0 and top in _TOPS and np.count_nonzero(self.values == top) > 2
        return bool(is_capped or max(-low, top) <= 1)

    @cached_property
    def spread(self) -> Floats:
        """Its low end, its middle and its high end, which a few stray values do not move."""
        return np.quantile(self.values, [0.02, 0.5, 0.98]) if len(self.values) else np.full(3, np.nan)

    @property
    def is_spread_like_amounts(self) -> bool:
        """Whether it runs from 0 up with a long tail, or holds whole numbers in the thousands."""
        low, middle, high = self.spread
        return bool(low >= 0 and (high > _LONG_TAIL * middle or (self.is_whole and middle > _LARGE_COUNT)))

    @property
    def is_spread_like_codes(self) -> bool:
        """Whether they are all of one length, over three digits, and come again as amounts would not."""
        return self.digits > 3 and self.distinct <= len(self.values) / 2

    @property
    def is_spread_like_measurements(self) -> bool:
        """Whether it keeps well clear of 0, or fills a scale such as 1 to 7 without piling up at its foot.

        Large numbers do not count, nor whole ones with a row for each period: a month's sales are like that.
        """
        if len(self.values) < _FEWEST_VALUES or self.sample.nunique() < _FEWEST_MARKS:
            return False
        low, middle, high = self.spread
        if self.is_whole and self.values.min() in (0, 1) and self.values.max() in _MARKS_UP_TO:
            return bool(middle >= self.values.max() / 2)
        is_clear = high < _CLEAR_OF_ZERO * low and high < _LARGE_COUNT
        return bool(is_clear and not (self.is_whole and self.is_of_periods()))

    @property
    def are_coded_days(self) -> bool:
        """Whether they are dates that are written as 20260331."""
        if not self.is_whole or self.sample.min() < _FIRST_CODED_DAY or self.sample.max() > _LAST_CODED_DAY:
            return False
        return bool(
            pd.to_datetime(self.sample.astype(int).astype(str), format="%Y%m%d", errors="coerce")
            .notna()
            .all()
        )

    @property
    def counts_up(self) -> bool:
        return bool((np.diff(self.values) == 1).all())

    @property
    def digits(self) -> int:
        """How many each of its whole numbers has, or 0 if they differ in that."""
        low, high = self.values.min(initial=np.inf), self.values.max(initial=0)
        return len(f"{low:.0f}") if 0 < low <= high and len(f"{low:.0f}") == len(f"{high:.0f}") else 0

    @property
    def is_drawn_at_random(self) -> bool:
        """Whether they are long numbers of one length that are spread evenly, as real amounts never are."""
        ordered = np.sort(self.values)
        if ordered[0] < _LONG_NUMBER or not self.digits:
            return False
        gaps = (ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))
        return bool(np.abs(gaps).max() * np.sqrt(len(ordered)) < _EVEN_WITHIN)

    @cached_property
    def steps(self) -> Floats | None:
        """A row of values and a row of their changes by the next date, if the table has enough of those."""
        if (rows := self.in_time()) is None:
            return None
        before, after = self.column.to_numpy(float, na_value=np.nan)[np.array(rows)]
        known = np.isfinite(before) & np.isfinite(after)
        return (
            np.array([before[known], after[known] - before[known]]) if known.sum() >= _FEWEST_STEPS else None
        )

    @property
    def hovers(self) -> bool:
        """Whether it changes little from one date to the next. Of several series, the larger count more."""
        if self.steps is None:
            return False
        sizes, changes = np.abs(self.steps)
        large = sizes >= sizes.mean() if sizes.mean() > 2 * np.median(sizes) else sizes >= 0
        return bool(np.median(changes[large]) < _HOVER * np.median(sizes[large]))

    @property
    def keeps_rising(self) -> bool:
        """A running total is corrected downwards now and then, and may stand still for long."""
        if self.steps is None:
            return False
        rises, falls = (self.steps[1] > 0).sum(), (self.steps[1] < 0).sum()
        return bool(rises >= _FEWEST_STEPS / 2 and falls <= _MOST_CORRECTED * rises)

    @property
    def missing_codes(self) -> tuple[float, ...]:
        """Only low ones. A high one such as 99999 often means "at least this", which is a value."""
        if not len(self.values) or self.values.min() > _LOW_CODE:
            return ()
        distinct, counts = np.unique(self.values, return_counts=True)
        return tuple(code for code in find_sentinels(distinct, counts.astype(float)) if code < 0)
