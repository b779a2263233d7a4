"""What the calendar adds to a series: public holidays, and seasons longer than its main one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Array, Floats, Mask
from sheetminer.stats.forecasting.drivers import Cycle, Drivers, periods_beside
from sheetminer.stats.forecasting.holidays.layers import REACH
from sheetminer.stats.forecasting.shocks import Shocks
from sheetminer.stats.forecasting.structural import LONGEST_SEASON
from sheetminer.stats.series.calendar import Months

Holidays: TypeAlias = Mapping[str, Array]
"""The days of each holiday, by its name."""
_DAY = np.timedelta64(1, "D")
_YEAR_DAYS, _MOST_WAVES = 365.2425, 24
_STEPS_TO_AVERAGE = 840
_ODD, _NEARLY_ALL, _FAINT, _FLUKES = 3, 0.6, 1 / 3, 0.2
IN_LIEU, CUSTOMARY, WORKED = " (observed)", " (customary)", "A weekend day that is worked"
_BRIDGES = ("Day off", "Bridge Public Holiday")
EVES = {"Christmas Eve": "Christmas Day", "New Year's Eve": "New Year's Day"}
_FEWEST_FOR_A_RULE, _AS_A_RULE, _ALSO_IN_OTHER_MONTHS = 4, 0.8, 0.3
_WEEKS_AROUND = 7
_CERTAIN = 3
_QUIET = 0.7
_FEWEST_VALUES, _MOST_VALUES = 2_000, 9_000


def step_days(line: Timeline) -> float:
    """The mean days from one period to the next, or infinity if the times are not dates."""
    ends = line.freq.times(line.first + np.array([0, _STEPS_TO_AVERAGE]))
    return float((ends[1] - ends[0]) / _DAY) / _STEPS_TO_AVERAGE if ends.dtype.kind == "M" else np.inf


def is_daily_or_finer(line: Timeline) -> bool:
    return step_days(line) < 6


def whole_cycle(line: Timeline, days: int = 7) -> int:
    """The periods in that many days, if the series is fine and long enough, and otherwise its season."""
    if not is_daily_or_finer(line):
        return line.season
    end = line.first + len(line)
    periods = end - int(line.freq.periods(line.freq.times(np.array([end])) - days * _DAY)[0])
    return periods if 1 < line.season < periods <= len(line) else line.season


def holiday_columns(holidays: Holidays, line: Timeline, horizon: int) -> dict[str, Floats]:
    """How many days of each holiday a period holds. One that the season already covers is left out."""
    times, columns = line.times(horizon), {}
    for name, days in holidays.items():
        if is_daily_or_finer(line):
            column = np.isin(times.astype("datetime64[D]"), days).astype(float)
        else:
            if isinstance(line.freq, Months):
                at = line.freq.periods(days.astype(times.dtype)) - line.first
            else:
                at = np.searchsorted(line.times(horizon + 1), days, "right") - 1
            column = np.bincount(at[(at >= 0) & (at < len(times))], minlength=len(times)).astype(float)
            if len(line) >= 2 * line.season and np.array_equal(column[line.season :], column[: -line.season]):
                continue
        if column.any():
            columns[name] = column
    return columns


def is_added(name: str) -> bool:
    """Whether it is a day off that goes with a holiday nearby: one in lieu, or a bridge to the weekend."""
    return name.endswith(IN_LIEU) or name in _BRIDGES


def holiday_names(kept: Holidays, listed: Holidays, line: Timeline, horizon: int) -> list[str]:
    """Those in each coming period, or "" if it has none. An added day off is named whatever it does."""
    added = {name: days for name, days in listed.items() if is_added(name) and is_daily_or_finer(line)}
    columns = holiday_columns({**kept, **added}, line, horizon)
    return [
        ", ".join(name for name, marks in columns.items() if marks[at])
        for at in range(len(line), len(line) + horizon)
    ]


def kept_in_longer_periods(holidays: Holidays, line: Timeline, y: Floats) -> Holidays:
    """For weeks or months: the legal holidays, each once on its date, and customary ones that stood out."""
    unusual = y - pd.Series(y).rolling(7, 1, center=True).median().to_numpy()
    spread = np.quantile(np.abs(unusual), 0.75) or unusual.std()  # A slow mover is mostly 0.

    def stands_out(seen: Floats) -> bool:
        far = spread * max(1, _CERTAIN / np.sqrt(len(seen)))
        return bool(max(np.mean(seen > far), np.mean(seen < -far)) > 0.5)

    shown = [name for name, on in holiday_columns(holidays, line, 0).items() if stands_out(unusual[on > 0])]
    return {
        name.removesuffix(CUSTOMARY): days
        for name, days in holidays.items()
        if (name in shown if name.endswith(CUSTOMARY) else not name.endswith(IN_LIEU))
    }


def with_holidays(drivers: Drivers, line: Timeline, horizon: int, holidays: Holidays) -> Drivers:
    """With a column for each holiday, its days in lieu included, and others for the periods beside them."""
    size, columns = len(line) + horizon, dict[str, Floats]()
    # The last period of the forecast may be the eve of a holiday that lies beyond it.
    for name, marks in holiday_columns(holidays, line, horizon + 1).items():
        plain = name.removesuffix(IN_LIEU)
        columns[plain] = np.maximum(marks, columns.get(plain, 0))
    return replace(
        drivers,
        holidays={name: marks[:size] for name, marks in columns.items() if marks[:size].any()},
        around=periods_beside(columns)[:size] if columns else None,
    )


def _are_off_by_law(days: Array, holidays: Holidays) -> Mask:
    legal = [day for name, dates in holidays.items() if not name.endswith(CUSTOMARY) for day in dates]
    return np.isin(days, np.array(legal, "datetime64[D]"))


def closed_holidays(holidays: Holidays, line: Timeline, horizon: int, empty: Mask) -> Mask:
    """The periods of each holiday that is empty year after year, in a series that seldom is.

    Where nearly all holidays have been, so is one that has not yet fallen on a working day.
    """
    closed = np.zeros(len(line) + horizon, bool)
    if not (holidays and is_daily_or_finer(line) and not empty.all()):
        return closed
    days = line.times(horizon).astype("datetime64[D]")
    busy = np.unique(days[: len(line)][~empty])
    sightings = np.bincount(pd.DatetimeIndex(busy).day_of_week, minlength=7)
    working = np.arange(busy[0], busy[-1] + _DAY)
    working = working[np.is_busday(working, (2 * sightings > sightings.max()).tolist())]
    is_shut, is_off = ~np.isin(working, busy), _are_off_by_law(working, holidays)
    chance = (is_shut[~is_off].sum() + 1) / ((~is_off).sum() + 2)
    as_a_rule = is_off.sum() >= _FEWEST_FOR_A_RULE and is_shut[is_off].mean() >= _AS_A_RULE > 2 * chance
    # Where every month's last day is missing, New Year's Eve is missing for that reason.
    stamps = pd.DatetimeIndex(working)
    places = np.where(stamps.is_month_end, 31, stamps.day)
    by_place = pd.Series(is_shut).where(~is_off).groupby(places).transform("mean").fillna(0).to_numpy()
    for name, dates in holidays.items():
        opened = dates[np.isin(dates, busy)]
        since = dates[dates > opened.max()] if len(opened) else dates
        shut = by_place[np.isin(working, since)]
        usual = np.median(shut) if len(shut) and np.median(shut) > _ALSO_IN_OTHER_MONTHS else chance
        # Having once been open takes one more closure to outweigh.
        is_shown = usual ** (len(shut) - bool(len(opened))) < 0.05
        if is_shown or (as_a_rule and not name.endswith(CUSTOMARY) and not len(opened)):
            closed |= np.isin(days, np.setdiff1d(dates, opened))
    # In some years a closure starts a day early, or goes on for longer.
    runs = np.cumsum(~empty)
    closed[: len(line)] |= empty & np.isin(runs, runs[empty & closed[: len(line)]])
    return closed


def closed_by_date_alone(dated: Mask, holidays: Holidays, line: Timeline) -> Mask:
    """Less each coming date whose closures were those of holidays that moved through it."""
    if not (holidays and is_daily_or_finer(line)):
        return dated
    days = line.times(len(dated) - len(line)).astype("datetime64[D]")
    stamps, is_past = pd.DatetimeIndex(days), np.arange(len(days)) < len(line)
    is_off = _are_off_by_law(days, holidays)
    dates, shut = np.asarray(stamps.month * 32 + stamps.day), dated & is_past
    own = pd.Series(stamps.year).where(shut & ~is_off).groupby(dates).transform("nunique").to_numpy()
    return dated & (is_past | is_off | (own > 1) | ~np.isin(dates, dates[shut & is_off]))


def long_seasons(line: Timeline, horizon: int) -> list[Cycle]:
    """The cycles that the main season leaves out: the year and month of days, and the week of hours."""
    step, times = step_days(line), line.times(horizon)
    if not is_daily_or_finer(line):
        if line.season <= LONGEST_SEASON:
            return []
        return [
            Cycle(
                f"cycle of {line.season}",
                np.arange(len(times)) / line.season % 1,
                np.arange(1, _MOST_WAVES + 1),
                2 * line.season,
            )
        ]
    stamps, days = pd.DatetimeIndex(times), (times - np.datetime64("1970-01-01")) / _DAY
    covered = line.season * step if line.season <= LONGEST_SEASON else 0
    if line.freq.unit.endswith("day"):
        month = np.asarray((stamps.day - 1) / stamps.days_in_month)
        cycles = [
            ("year", days / _YEAR_DAYS, np.arange(1, _MOST_WAVES + 1), 400),
            ("month", month, np.arange(1, 7), 120),
        ]
        cycles += [] if round(covered) == 7 else [("week", days / 7, np.arange(1, 4), 21)]
    else:
        waves = np.arange(1, 7 * min(12, int(0.5 / step) + 1))
        cycles = [("week", days / 7, waves[waves % 7 > 0], 14)]
        cycles += [] if 0.9 < covered < 1.5 else [("day", days, np.arange(1, _MOST_WAVES + 1), 2)]
    return [
        Cycle(name, phase % 1, waves, round(least / step))
        for name, phase, waves, least in cycles
        if least / step <= len(line)
    ]


def values_to_learn_from(line: Timeline) -> int:
    """Enough for eight weeks of hours."""
    return int(np.clip(56 / step_days(line), _FEWEST_VALUES, _MOST_VALUES))


def recurring_dates(line: Timeline, y: Floats, horizon: int, shocks: Shocks) -> Holidays:
    """The dates of a daily series that stand out in nearly every year, and so are no one-off."""
    if not line.freq.unit.endswith("day"):
        return {}
    days = line.times(horizon + REACH).astype("datetime64[D]")
    stamps = pd.DatetimeIndex(days)
    dates = np.asarray(stamps.month * 32 + stamps.day)
    past = dates[: len(line)]
    seen = np.bincount(past, np.isfinite(shocks.scores))
    odd = np.maximum(*(np.bincount(past, sign * shocks.scores > _ODD) for sign in (1, -1)))
    if not (odd >= 2).any():
        return {}
    # Sightings can agree by chance, or as a moving feast passes, so the plain figures must bear them out.
    # A quiet Sunday shows nothing either way.
    daily = pd.Series(y, stamps[: len(line)])
    nearby = daily.groupby(daily.index.day_of_week).transform(
        lambda one: one.rolling(_WEEKS_AROUND, 1, center=True).median()
    )
    telling = (daily - nearby).where(
        nearby.abs() >= _QUIET * nearby.abs().rolling(7, 1, center=True).median()
    )
    unusual = pd.Series(telling.to_numpy())
    shares = unusual / unusual.groupby(past).transform("median")
    told, plain = np.bincount(past, shares.notna()), np.bincount(past, shares < _FAINT)
    twice = (np.bincount(past, shocks.found) > 0) & (plain == 0) & (odd >= 2)
    is_borne_out = (told >= 2) & (plain <= _FLUKES * told)
    # Where the weather makes many days odd, two storms share a date often enough.
    rates = np.array([np.nansum(sign * shocks.scores > _ODD) for sign in (1, -1)]) / seen.sum()
    by_chance = (seen == 2).sum() * (rates**2).sum()
    enough = np.where(twice & (by_chance < _FLUKES * twice.sum()), 2, 3)
    return {
        f"Each {date % 32} {stamps[dates == date][0].month_name()}{CUSTOMARY}": days[dates == date]
        for date in np.flatnonzero((odd >= enough) & (odd >= _NEARLY_ALL * seen) & is_borne_out)
    }
