"""Periods with no value: closures, which come round again, and gaps, which are filled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.times import TimeOptions
from sheetminer.analyses.timeseries.timeline import period_examples
from sheetminer.core.arrays import Array, Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import count, percent
from sheetminer.stats.forecasting.intermittent import closed_places
from sheetminer.stats.series.autocorrelation import Decomposition
from sheetminer.stats.series.calendar import Frequency
from sheetminer.stats.series.coverage import MOST_MISSING

_WEEK, _YEAR, _FEWEST_WEEKS, _SELDOM = 7, 52, 8, 0.15
_ZIGZAG, _STRAY_NEGATIVES = 0.35, 0.02


def is_from_zero_up(values: Floats) -> bool:
    """Whether zero means none. A day or two of corrections below it do not make a series a balance."""
    return bool((values < 0).sum() <= _STRAY_NEGATIVES * np.isfinite(values).sum())


def closures(empty: Mask, times: Array, freq: Frequency, season: int) -> tuple[Mask, Mask]:
    """The periods that are empty in every season, and those that are empty on the same date of every year.

    `times` may run on past `empty`.
    """
    seasonal, dated = np.zeros((2, len(times)), bool)
    if not empty.any():
        return seasonal, dated
    if season > 1:
        seasonal = closed_places(empty, np.arange(len(times)) % season)
    if times.dtype.kind == "M" and not freq.per_year and freq.unit.endswith(("day", "hour")):
        stamps = pd.DatetimeIndex(times[~seasonal])
        dates = np.asarray(
            stamps.month * 32 + np.where(stamps.month == 2, np.minimum(stamps.day, 28), stamps.day)
        )
        past = ~seasonal[: len(empty)]
        # The hours of one day are one sighting, so it takes two years to see a date twice.
        if stamps[past.sum() - 1] - stamps[0] > pd.Timedelta(days=365):
            years = pd.Series(stamps.year[: past.sum()]).groupby(dates[: past.sum()]).nunique()
            dated[~seasonal] = closed_places(empty[past], dates) & np.isin(dates, years.index[years > 1])
    if freq.unit == "day" and times.dtype.kind == "M":
        for weekday, closed in _closed_for_part_of_the_year(empty, len(times)).items():
            seasonal[weekday::_WEEK], dated[weekday::_WEEK] = False, closed
    return seasonal, dated


def _closed_for_part_of_the_year(empty: Mask, size: int) -> dict[int, Mask]:
    """Each day of the week that opens in the same weeks of every year, as Sunday may in December.

    It comes with its closures, which go on as they were a year before, up to `size` days.
    """
    found = {}
    for weekday in range(_WEEK):
        whole, others = empty[weekday::_WEEK], np.delete(empty, np.s_[weekday::_WEEK])
        own = whole[-3 * _YEAR :]  # What it did long ago says nothing of next year.
        earlier, later = own[:-_YEAR], own[_YEAR:]
        if not (
            (earlier & later).sum() >= _FEWEST_WEEKS and not own[-_YEAR:].all() and others.mean() < _SELDOM
        ):
            continue
        changed = (earlier != later).sum()
        if changed <= min((~earlier & ~later).sum(), _SELDOM * len(later)):
            ahead = len(range(weekday, size, _WEEK)) - len(whole)
            # A week that was closed last year, but not the year before, was a one-off.
            before = np.r_[np.ones(_YEAR, bool), own][-2 * _YEAR : -_YEAR]
            found[weekday] = np.r_[whole, np.resize(own[-_YEAR:] & before, ahead)]
    return found


def _moves_as_a_stock(known: Floats) -> bool:
    """Whether each value is all but the one before. A balance is still there on a day with no row."""
    if len(known) < _FEWEST_WEEKS * _WEEK:
        return False
    steps = np.diff(known)
    # An amount's noise is undone the next day, so its steps zigzag however steady its trend is.
    centred = steps - steps.mean()
    zigzags = centred[1:] @ centred[:-1] < -_ZIGZAG * (centred @ centred)
    return bool(np.quantile(np.abs(steps), 0.75) < min(0.01 * known.min(), 0.1 * known.std()) and not zigzags)


def interpolated(values: Floats, season: int) -> Floats:
    """Fills gaps across the seasonally adjusted series, so that a missing December is still a December."""
    known, at = ~np.isnan(values), np.arange(len(values))
    rough = np.interp(at, at[known], values[known])
    if known.all() or not 1 < season <= len(values) // 3:
        return rough
    for _ in range(5):
        pattern = Decomposition.of(rough, season, False).seasonal(len(values))
        rough = np.where(known, values, np.interp(at, at[known], (values - pattern)[known]) + pattern)
    return rough.clip(min=0) if values[known].min() >= 0 else rough


@dataclass(frozen=True)
class Filler:
    """Fills the gaps in the columns of one series, and says what it did."""

    freq: Frequency
    first: int
    options: TimeOptions
    warnings: list[str]
    strict: bool
    """Too many gaps are an error. One series among many never stops the rest."""

    @property
    def season(self) -> int:
        return self.options.season or self.freq.season

    def with_closures(self, values: Floats) -> Floats:
        """The values, with zero wherever a gap comes round every year."""
        missing = np.isnan(values)
        if not missing.any() or not is_from_zero_up(values) or _moves_as_a_stock(values[~missing]):
            return values
        times = self.freq.times(self.first + np.arange(len(values)))
        closed = missing & np.any(closures(missing | (values == 0), times, self.freq, self.season), axis=0)
        if closed.any():
            self.warnings.append(
                f"Counted as zero, for having no value time after time: {self._listed(closed)}."
            )
        return np.where(closed, 0, values)

    def filled(self, name: str, values: Floats, how: str) -> Floats:
        missing = np.isnan(values)
        if not missing.any():
            return values
        if self.strict and (missing.all() or (how != "zero" and missing.mean() > MOST_MISSING)):
            raise SheetminerError(
                f'"{name}" has no value in {percent(missing.mean())} of its {self.freq.unit}s. Check '
                f'"{self.options.time}" for a mistyped time, set `frequency` to a longer period, or set '
                "`gaps` to zero if nothing happened then.",
                option="gaps",
                column=name,
            )
        self.warnings.append(
            f'"{name}" has a gap in {self._listed(missing)}, filled '
            f"{'with zero' if how == 'zero' else 'from the neighbours'}; the `gaps` option changes that."
        )
        return np.nan_to_num(values) if how == "zero" or missing.all() else interpolated(values, self.season)

    def _listed(self, periods: Mask) -> str:
        examples = period_examples(self.first + np.flatnonzero(periods), self.freq)
        return f"{count(periods.sum(), self.freq.unit)} ({examples})"
