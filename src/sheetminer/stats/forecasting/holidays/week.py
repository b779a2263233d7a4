"""What an ordinary day has, and how much of a holiday's effect each day of the week can show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints, Mask

WEEK = 7
_LEVEL_DAYS, _PATTERN_WEEKS, _NOISE_DAYS = 21, 27, 91
_ONE_SD, _LEAST_NOISE = 0.7, 1e-3
"""Seven in ten normal errors lie within about one SD."""
_LEAST_REST, _LEAST_LEFT, _BEYOND = 0.15, 0.15, 2


@dataclass(frozen=True)
class UsualDays:
    """Logs, for every day."""

    usual: Floats
    week: Floats
    """A row of the seven weekdays in the day's own week, each against the middle one."""
    noise: Floats
    """The SD of a day's miss."""

    @classmethod
    def of(cls, logs: Floats, weekdays: Ints) -> "UsualDays":
        """From the medians of the days around that are not NaN."""
        start, size = weekdays[0], len(logs)
        weeks, pattern = (start + np.arange(size)) // WEEK, np.zeros(size)
        # A window that has slid past the end holds ever fewer days, so coming days take the last whole one.
        at = np.arange(size).clip(max=np.flatnonzero(np.isfinite(logs)).max(initial=0))
        for window in (WEEK, _LEVEL_DAYS):
            level = filled(pd.Series(logs - pattern).rolling(window, 1, center=True).median())[at]
            cells = np.pad(logs - level, (start, -(start + size) % WEEK), constant_values=np.nan)
            table = pd.DataFrame(cells.reshape(-1, WEEK)).rolling(_PATTERN_WEEKS, 1, center=True).median()
            table = table.ffill().bfill()
            pattern = table.fillna(0).to_numpy()[weeks[at], weekdays]
        misses = pd.Series(np.abs(logs - level - pattern)).clip(lower=_LEAST_NOISE)
        overall = np.nan_to_num(misses.quantile(_ONE_SD), nan=1)
        lately = filled(misses.rolling(_NOISE_DAYS, 1, center=True).quantile(_ONE_SD))[at]
        by_weekday = (misses.groupby(weekdays).transform("quantile", _ONE_SD) / overall).fillna(1)
        # A median has seen the day itself, so its misses are a little too small.
        noise = 1.1 * (lately + overall) / 2 * by_weekday.clip(0.7, 3).to_numpy()
        return cls(
            level + pattern, table.sub(table.median(axis=1), axis=0).fillna(0).to_numpy()[weeks[at]], noise
        )


def within(marks: Mask, reach: int) -> Mask:
    """The days that lie no further than that from a marked one."""
    return pd.Series(marks).rolling(2 * reach + 1, 1, center=True).max().to_numpy(bool)


def filled(values: pd.Series) -> Floats:
    """With straight lines across the gaps, and level at the ends."""
    return values.interpolate(limit_direction="both").fillna(1).to_numpy()


@dataclass(frozen=True)
class Room:
    """A quiet Sunday has little left to lose to a holiday, and a busy Saturday little left to gain."""

    way: int
    """1 where holidays are busy as a rule, and -1 where they are quiet."""
    gone: Floats
    """How far that way each day's weekday has gone already."""
    rest: Floats
    """How far the day of rest goes."""
    is_off: Mask
    noise: Floats

    @property
    def left(self) -> Floats:
        """The share of the way to a day of rest that each day has still to go."""
        return np.clip(1 - self.gone / np.maximum(self.rest, _LEAST_REST), 0, 1)

    def on_the_day(self, effect: Floats) -> Floats:
        """What an effect on a working day comes to on each day's own weekday."""
        size, gone = effect * self.way, self.gone
        # A day off also loses whatever made its weekday the other extreme.
        further = size + np.minimum(-gone, size) * self.is_off
        found = np.where(gone < 0, further, np.maximum(size * self.left, size - gone))
        return np.where(size > 0, self.way * found, _as_an_amount(effect, -self._busier))

    def on_a_working_day(self, seen: Floats) -> Floats:
        """The reverse of that."""
        size, gone = seen * self.way, self.gone
        further = size - np.minimum(-gone, size / 2) * self.is_off
        found = np.where(gone < 0, further, np.minimum(size / self.left.clip(_LEAST_LEFT), size + gone))
        return np.where(size > 0, self.way * found, _as_an_amount(seen, self._busier))

    @property
    def doubt(self) -> Floats:
        """The SD of that reverse. A Sunday says little of what a working day would have shown."""
        return np.hypot(self.noise / self.left.clip(_LEAST_LEFT), self.rest * (1 - self.left) ** 2)

    def is_plain(self, seen: Floats) -> Mask:
        """Whether a day went past the day of rest, or well the other way, which is telling on any weekday."""
        size, margin = seen * self.way, _BEYOND * self.noise
        return (size > self.rest - self.gone + margin) | (size < -self.gone / 2 - margin)

    @property
    def _busier(self) -> Floats:
        return np.maximum(self.gone * self.way, 0)


def _as_an_amount(effect: Floats, between: Floats) -> Floats:
    """A rush adds as much to a busy Saturday as to a weekday, which is a smaller share of it."""
    return np.where(effect > 0, np.log1p(np.expm1(effect.clip(min=0)) * np.exp(between)), effect)
