"""A second opinion on a daily series' holidays and the days near them: their shares of a usual day before.

The regression pools the holidays, which steadies it, but one that is unlike the rest is pulled their way.
A year such as 2020 can also hide a long lull from it, which a median passes over.
"""

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast.calendar import IN_LIEU, Holidays, usual_for
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Floats, Ints, Mask

_MOST_SIGHTINGS, _REACH, _FEWEST_TO_BOUND, _WEEK = 5, 6, 3, 7
_ALIKE, _ALL_BUT_EMPTY, _MOST, _NOISY = 0.06, 0.15, 0.7, 0.15


def with_earlier_years(figures: Floats, holidays: Holidays, line: Timeline, y: Floats) -> tuple[Floats, Mask]:
    """The forecasts and their bounds, drawn towards like days of earlier years, and those past days."""
    size, days = len(y), line.times(len(figures) + _REACH).astype("datetime64[D]")
    marks = {name: np.isin(days, dates) for name, dates in holidays.items()}
    marks = {name: own & ~marks.get(name + IN_LIEU, np.zeros_like(own)) for name, own in marks.items()}
    marks = {f"{name} {turn}": one for name, own in marks.items() for turn, one in enumerate(_by_turn(own))}
    off = np.any(list(marks.values()), axis=0)
    path = np.r_[np.where(line.absent & (y != 0), np.nan, y), figures[:, 0], np.full(_REACH, np.nan)]
    weekdays = pd.DatetimeIndex(days).day_of_week
    ordinary = pd.Series(path).mask(np.convolve(off, [1, 1, 1], "same") > 0)
    usual, busyness = (
        usual_for(ordinary, weekdays).to_numpy(),
        ordinary.groupby(weekdays).transform("mean").to_numpy(),
    )
    shares = path / np.where(usual > 0, usual, np.nan)
    is_past = np.isfinite(shares) & (np.arange(len(days)) < size)
    noise = np.quantile(np.abs(shares[is_past] - 1), 0.75) if is_past.any() else 0
    # The weeks around a coming holiday are mostly past ones, which lag behind a level that is on the move.
    latest = np.where(off & (np.arange(len(days)) >= size), _at_latest_level(ordinary, off, size), np.nan)
    usual = np.fmin(np.fmax(usual, latest * (1 - noise)), latest * (1 + noise))
    shares = path / np.where(usual > 0, usual, np.nan)

    def like(at: int) -> Mask:
        return is_past & (np.abs(busyness / busyness[at] - 1) < _ALIKE)

    def levels(past: Ints, at: int) -> Floats:
        """What those days had, as shares of a usual day of this one's weekday."""
        return shares[past] * busyness[past] / busyness[at]

    def of_holiday(own: Mask, at: int) -> Ints:
        """Its latest days on like weekdays, or on any if it is always all but closed."""
        is_shut = (shares[own & is_past] < _ALL_BUT_EMPTY).all()
        return np.flatnonzero(own & (is_past if is_shut else like(at)))[-_MOST_SIGHTINGS:]

    def of_neighbour(own: Mask, at: int, gap: int) -> Ints:
        """The latest days at that gap from a holiday, if they plainly disagree with the forecast."""
        found = np.flatnonzero(np.roll(own, gap) & ~off & like(at))[-_MOST_SIGHTINGS:]
        misses = shares[found] - shares[at]
        is_plain = len(found) > 1 and max(np.mean(misses > noise), np.mean(misses < -noise)) > _MOST
        return found if is_plain else found[:0]

    def within_its_past(at: int) -> float:
        """Its forecast share, held within what it has lately had, as a share or as a level."""
        today = [np.flatnonzero(own & is_past)[-_MOST_SIGHTINGS:] for own in marks.values() if own[at]]
        if min(map(len, today)) < _FEWEST_TO_BOUND:
            return shares[at]
        seen = np.concatenate(today)
        had = np.r_[shares[seen], levels(seen, at)]
        return np.clip(shares[at], had.min(), had.max())

    figures = figures.copy()
    # Where the weather moves every day a lot, one wet holiday says little.
    repeated, worth = np.zeros(size, bool), (_NOISY / max(noise, _NOISY)) ** 2
    for at in size + np.flatnonzero(usual[size:-_REACH] > 0):
        if off[at]:
            figures[at - size] += within_its_past(at) * usual[at] - figures[at - size, 0]
            opinions = [of_holiday(own, at) for own in marks.values() if own[at]]
        else:
            near = [day for day in range(max(0, at - _REACH), at + _REACH + 1) if off[day]]
            opinions = [of_neighbour(own, at, at - day) for day in near for own in marks.values() if own[day]]
        if opinions := [one for one in opinions if len(one)]:
            found = max(opinions, key=lambda one: abs(np.median(shares[one]) - 1))
            # What is left of a day that all but closes is the same on a Saturday as on a Monday.
            had = np.where(like(at)[found], shares[found], levels(found, at))
            figures[at - size] = _drawn(figures[at - size], had, usual[at], len(found) * worth)
            repeated[found] = True
        elif off[at] and len(others := shares[off & like(at)]):
            # The other holidays show how far off it may be. They say more than its own quiet Sundays do.
            seen = np.flatnonzero(np.any([own for own in marks.values() if own[at]], axis=0) & is_past)
            is_untried = len(seen) > 0 and (busyness[seen] < busyness[at] * (1 - _ALIKE)).all()
            weight = min(len(others), _FEWEST_TO_BOUND) * worth * is_untried
            if is_untried and abs(np.median(shares[seen]) - 1) > abs(np.median(others) - 1):
                others = levels(seen, at)  # Even on those days it moved further than they do.
            figures[at - size] = _drawn(figures[at - size], others, usual[at], weight)
    return figures, repeated


def _by_turn(days: Mask) -> list[Mask]:
    """A holiday's first days, its second days and so on, which may be quite unlike each other."""
    turns = pd.Series(days).groupby(np.cumsum(~days)).cumsum().to_numpy()
    return [turns == turn for turn in range(1, max(turns.max(), 1) + 1)]


def _at_latest_level(ordinary: pd.Series, off: Mask, size: int) -> Floats:
    """Each day's usual figure, at the level of the nearest seven days that are far from a holiday."""
    recent = ordinary[:size].tail(13 * _WEEK)
    week = recent.groupby(recent.index % _WEEK).median()
    pattern = week.where(week > 0).reindex(ordinary.index % _WEEK).to_numpy()
    levels = (ordinary / pattern).mask(np.convolve(off, np.ones(_WEEK), "same") > 0)
    return (
        pattern
        * levels.dropna().rolling(_WEEK, 1, center=True).median().reindex(ordinary.index).ffill().to_numpy()
    )


def _drawn(figures: Floats, shares: Floats, usual: float, sightings: float) -> Floats:
    """A forecast and its bounds, drawn towards those shares of a usual day as the sightings warrant."""
    (forecast, lower, upper), before = figures, np.median(shares) * usual
    if sightings and shares.max() < _ALL_BUT_EMPTY:
        # What little is left then does not rise and fall with the days around it.
        return before * np.array([1, 1 / 3, 3])
    doubt = np.hypot([forecast - lower, upper - forecast], before - forecast)
    return forecast + (before - forecast) * sightings / (sightings + 1) + np.r_[0, -doubt[0], doubt[1]]
