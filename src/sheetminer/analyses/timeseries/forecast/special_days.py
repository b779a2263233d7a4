"""Takes holidays and other special days out of a series of days or hours, and puts them into its forecast."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast.calendar import (
    CUSTOMARY,
    EVES,
    WORKED,
    Holidays,
    is_added,
)
from sheetminer.analyses.timeseries.gaps import is_from_zero_up
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Floats, Mask
from sheetminer.stats.forecasting.forecast import Forecast
from sheetminer.stats.forecasting.holidays.effects import Added, holiday_effects
from sheetminer.stats.forecasting.holidays.layers import REACH, Calendar

_MOST_DAYS, _YEAR = 15 * 365, 364
_DEEP, _RUSH, _NOTABLE = 0.5, 1.5, 0.03


@dataclass(frozen=True)
class SpecialDays:
    """Every array has a value for each period, past and coming."""

    factors: Floats
    had: Floats
    doubt: Floats
    earlier: Floats
    """What an ordinary day had then in the three years before, or NaN."""
    kept: Holidays
    """The holidays that the series keeps."""
    effects: Mapping[str, Added]
    """By each of those that has been seen, and not abolished. Its coming days are periods here."""
    lift: float = 0
    """What is added to a series that is often negative, so that it has shares."""

    @classmethod
    def none(cls, periods: int) -> "SpecialDays":
        return cls(np.ones(periods), np.ones(periods), np.zeros(periods), np.full(periods, np.nan), {}, {})

    @classmethod
    def of(cls, holidays: Holidays, line: Timeline, y: Floats, horizon: int) -> "SpecialDays":
        """`y` is NaN in periods that say nothing of their day."""
        if not holidays or not np.isfinite(y).any():
            return cls.none(len(line) + horizon)
        dates = line.times(horizon).astype("datetime64[D]")
        first = max(dates[0], dates[len(line) - 1] - np.timedelta64(_MOST_DAYS, "D"))
        # The last day of the forecast may be the eve of a holiday that lies beyond it.
        days = np.arange(first, dates[-1] + np.timedelta64(REACH + 1, "D"))
        at = (dates - first).astype(int)
        lift = 0.0 if is_from_zero_up(y) else float(np.nanmax(y) - 2 * np.nanmin(y))
        daily = (
            pd.Series((y + lift).clip(min=0))
            .groupby(at[: len(y)])
            .mean()
            .reindex(range(len(days)))
            .to_numpy()
        )
        marks = {name: np.isin(days, on) for name, on in holidays.items()}
        found = holiday_effects(daily, _calendar(marks, pd.DatetimeIndex(days)))
        kept = {
            name.removesuffix(CUSTOMARY): on
            for name, on in holidays.items()
            if name in found.counted or name == WORKED
        }
        kept |= {name: days[on & found.taken] for name, on in marks.items() if is_added(name)}
        effects = {
            name.removesuffix(CUSTOMARY): added._replace(
                share=np.nan if lift else added.share, coming=np.flatnonzero(np.isin(at, added.coming))
            )
            for name, added in found.added.items()
            if holidays[name].max() >= dates[len(line) - 1]
        }
        factors, had, doubt = (
            np.where(at < 0, plain, each[at.clip(0)])
            for each, plain in ((found.factors, 1), (found.had, 1), (found.doubt, 0))
        )
        years = [pd.Series(found.usual).reindex(at - back * _YEAR).to_numpy() for back in (1, 2, 3)]
        before = pd.DataFrame(years).mean().to_numpy()
        earlier = before if line.freq.unit.endswith("day") and not lift else np.full(len(at), np.nan)
        return cls(factors, had, doubt, earlier, kept, effects, lift)

    @property
    def deep(self) -> Mask:
        """The periods that are too far from ordinary to say anything of the level."""
        return self.had < _DEEP

    @property
    def expected(self) -> Mask:
        """The periods that were expected not to be ordinary."""
        return np.abs(self.factors - 1) > _NOTABLE

    @property
    def changed(self) -> Mask:
        return np.abs(self.had - 1) > _NOTABLE

    def sized(self, ordinary: Floats, whole: Floats, used: Mask) -> list[tuple[str, float, float, float]]:
        """Each effect's name, amount, error and share. A coming one is the `whole` less the `ordinary`."""
        both = pd.DataFrame(
            {"level": ordinary, "added": whole - ordinary}, np.flatnonzero(used)[-len(whole) :]
        )
        rows = []
        for name, (amount, error, share, coming) in self.effects.items():
            level, added = both.reindex(coming).mean()
            if level > 0 and added * amount > 0:
                amount, error, share = added, error * added / amount, np.nan if self.lift else added / level
            rows.append((name, amount, error, share))
        return rows

    def taken_out(self, y: Floats) -> Floats:
        had = self.had[: len(y)]
        return np.where(had == 1, y, (y + self.lift) / np.maximum(had, 1e-2) - self.lift)

    def put_back(self, fit: Forecast, used: Mask) -> Forecast:
        """`used` marks the periods that the fit had to do with."""
        ahead, level = len(fit.forecast), fit.forecast + self.lift
        past, factors = np.split(self.factors[used][-len(fit.fitted) - ahead :], [len(fit.fitted)])
        # Off season a level may be lost in its own doubt, and a rush is then a multiple of earlier years'.
        before = self.earlier[used][-ahead:]
        before = np.where((factors > _RUSH) & (before > level), before, np.nan)
        trust = np.nan_to_num(1 / (1 + (2 * fit.spread / np.maximum(level, before)) ** 2), nan=1)
        base = trust * level + (1 - trust) * np.nan_to_num(before)
        return replace(
            fit,
            forecast=fit.forecast + (base * factors - level),
            fitted=fit.fitted + (fit.fitted + self.lift) * (past - 1),
            spread=np.hypot(fit.spread * (1 + trust * (factors - 1)), self.doubt[used][-ahead:] * base),
        )


def _calendar(marks: dict[str, Mask], days: pd.DatetimeIndex) -> Calendar:
    nothing = np.zeros(len(days), bool)
    customary = {name: on for name, on in marks.items() if name.endswith(CUSTOMARY)}
    eves = {name: on for name, on in customary.items() if name.removesuffix(CUSTOMARY) in EVES}
    return Calendar(
        np.asarray(days.day_of_week, int),
        {
            name: on
            for name, on in marks.items()
            if not (name in customary or is_added(name) or name == WORKED)
        },
        eves,
        {name: on for name, on in customary.items() if name not in eves},
        np.any([nothing, *(on for name, on in marks.items() if is_added(name))], axis=0),
        marks.get(WORKED, nothing),
    )
