"""A series as the methods see it: without its closures, its special days and its one-off shocks."""

from dataclasses import dataclass, replace

import numpy as np

from sheetminer.analyses.timeseries.forecast import calendar
from sheetminer.analyses.timeseries.forecast.calendar import Holidays
from sheetminer.analyses.timeseries.forecast.special_days import SpecialDays
from sheetminer.analyses.timeseries.gaps import interpolated
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Floats, Mask
from sheetminer.stats.forecasting.drivers import Drivers, Effects, can_learn
from sheetminer.stats.forecasting.intermittent import is_slow
from sheetminer.stats.forecasting.methods import AUTO, INTERMITTENT
from sheetminer.stats.forecasting.shocks import Shocks, find_shocks

_WITH_TERMS = ("regression", "arima", INTERMITTENT)


@dataclass(frozen=True)
class Past:
    """Every mask runs over the past and the horizon."""

    line: Timeline
    y: Floats
    season: int
    """The periods of a season that are used."""
    used: Mask
    closed: Mask
    flagged: Mask
    """A yes or no input is on."""

    @property
    def horizon(self) -> int:
        return len(self.used) - len(self.y)

    def bridged(self, special: SpecialDays) -> Mask:
        return ((self.closed | special.deep) & ~self.flagged)[: len(self.y)]

    def without(self, special: SpecialDays) -> Floats:
        """The values that are used, with closed and all but closed periods filled from their neighbours."""
        values = np.where(self.bridged(special), np.nan, special.taken_out(self.y))
        return interpolated(values[self.used[: len(self.y)]], self.season)


@dataclass(frozen=True)
class Ordinary:
    shocks: Shocks
    """Its `cleaned` values are the series."""
    judged: Mask
    """Those of them that are as they were seen."""
    drivers: Drivers
    special: SpecialDays
    holidays: Holidays
    """Those that the series keeps, and any other dates that always stand out in it."""


def ordinary_series(past: Past, drivers: Drivers, holidays: Holidays, method: str) -> Ordinary:
    """Holidays are taken out of days and hours. They become terms of longer periods, or of a regression."""
    line, y, used = past.line, past.y, past.used[: len(past.y)]
    special, is_daily = SpecialDays.none(len(past.used)), calendar.is_daily_or_finer(line)
    values = past.without(special)
    is_slow_mover = is_slow(values)
    found = _special_days(past, drivers, holidays) if is_daily else special
    kept = found.kept if is_daily else calendar.kept_in_longer_periods(holidays, line, y)
    if is_daily and not is_slow_mover and method not in _WITH_TERMS:
        special, values = found, past.without(found) if holidays else values
    else:
        drivers = _with_terms(past, drivers, kept)
    shocks = Shocks.none(values)
    if method == AUTO and not is_slow_mover:
        shocks = find_shocks(values, past.season, drivers.take(past.used))
        if dates := calendar.recurring_dates(line, y, past.horizon, shocks.within(y, used)):
            special = _special_days(past, drivers, {**holidays, **dates})
            kept, shocks = (
                special.kept,
                find_shocks(past.without(special), past.season, drivers.take(past.used)),
            )
    judged = ~shocks.found & ~(past.bridged(special) | special.changed[: len(y)])[used]
    # A day that went further than it usually does is still that day, and will come again.
    shocks = replace(shocks, found=shocks.found & ~special.expected[: len(y)][used])
    return Ordinary(shocks, judged, drivers, special, kept)


def _with_terms(past: Past, drivers: Drivers, holidays: Holidays) -> Drivers:
    drivers = calendar.with_holidays(drivers, past.line, past.horizon, holidays)
    # A holiday that is always closed is bridged, and so has no effect left to measure.
    opened = {name: marks for name, marks in drivers.holidays.items() if not past.closed[marks > 0].all()}
    return replace(drivers, holidays=opened)


def _special_days(past: Past, drivers: Drivers, holidays: Holidays) -> SpecialDays:
    line, size = past.line, len(past.y)
    y = _without_inputs(past, drivers, holidays) if holidays and drivers.inputs else past.y
    # A gap that was filled from its neighbours says nothing about its holiday.
    y = np.where(
        past.closed[:size] & ~past.flagged[:size], 0, np.where(line.absent & (past.y != 0), np.nan, y)
    )
    return SpecialDays.of(holidays, line, np.where(past.used[:size], y, np.nan), past.horizon)


def _without_inputs(past: Past, drivers: Drivers, holidays: Holidays) -> Floats:
    """The values at the inputs' means, so that a holiday is not credited with the promotion that it had."""
    plain = past.without(SpecialDays.none(len(past.used)))[-drivers.most :]
    legal = {name: days for name, days in holidays.items() if not name.endswith(calendar.CUSTOMARY)}
    terms = _with_terms(past, drivers, legal).take(np.flatnonzero(past.used[: len(past.y)])[-len(plain) :])
    if not can_learn(len(plain), drivers):
        return past.y
    fit, moved = Effects.of(plain, 0, past.season, terms), np.zeros(len(past.y))
    for name in drivers.inputs.keys() & fit.estimates.keys():
        values = drivers.inputs[name][: len(past.y)]
        moved += fit.estimates[name].value * (values - values.mean())
    return past.y / np.exp(moved) if fit.relative else past.y - moved
