"""Each day's figure as a multiple of an ordinary day's, and what each holiday has added."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Mask
from sheetminer.stats.forecasting.holidays.layers import VARIES, Calendar, Layers
from sheetminer.stats.forecasting.holidays.week import WEEK, Ordinary, filled

_FLOOR, _FLOOR_DAYS = 0.1, 29
_ROUNDS = 2


class Added(NamedTuple):
    """What a holiday adds to a working day, or to its own weekday if it is never on one."""

    amount: float
    error: float
    share: float


@dataclass(frozen=True)
class HolidayEffects:
    factors: Floats
    """What each day is expected to have."""
    had: Floats
    """What each past day did have, apart from ordinary noise."""
    doubt: Floats
    """The SD of each factor."""
    added: Mapping[str, Added]
    """By each holiday that the series keeps."""
    taken: Mask
    """The added days off that it keeps."""


def holiday_effects(y: Floats, calendar: Calendar) -> HolidayEffects:
    """`y` is from zero up, and NaN on coming days and on any other with no value."""
    # A little is added, so that a day of nothing has a log.
    means = pd.Series(y).rolling(_FLOOR_DAYS, 1, center=True).mean()
    floor = _FLOOR * filled(means.where(means > 1e-9 * means.max()))
    logs, is_odd = np.log(y + floor), calendar.is_legal | calendar.added | calendar.worked
    # At first nothing near a holiday is taken for ordinary, or a lull would pass for the level.
    effects = np.where(np.convolve(is_odd, np.ones(WEEK), "same") > 0, np.nan, 0)
    for _ in range(_ROUNDS):
        plain = np.where(is_odd, np.nan, logs - effects)
        ordinary = Ordinary.of(plain if np.isfinite(plain).sum() >= 2 * WEEK else logs, calendar.weekdays)
        layers = Layers(logs, ordinary, calendar)
        effects = layers.effects
    usual = np.maximum(np.exp(ordinary.usual) - floor, floor / 100)

    def factors(logged: Floats) -> Floats:
        return np.maximum(1 + np.expm1(logged) * (1 + floor / usual), 0)

    expected, slope = factors(effects), np.exp(effects) * (1 + floor / usual)
    yearly, noise = (VARIES * effects) ** 2, ordinary.noise**2
    # A holiday is never quite its usual self, and that must not be taken for a change of level.
    its_own = np.where(is_odd | layers.is_named, 1, 1 / (1 + noise / ((effects / 2) ** 2 + 1e-12)))
    had = factors(effects + np.nan_to_num(logs - ordinary.usual - effects) * its_own)

    def added(days: Mask) -> Added:
        for better in (np.isfinite(y), layers.is_working):
            days = days & better if (days & better).any() else days
        sightings, day = np.isfinite(y[days]).sum(), float(np.median(usual[days]))
        variance = (noise + yearly) / sightings if sightings else layers.variance
        share = float(expected[days].mean() - 1)
        return Added(share * day, float((slope * np.sqrt(variance))[days].mean()) * day, share)

    return HolidayEffects(
        expected,
        had,
        np.sqrt(yearly + layers.variance) * slope,
        {name: added(days) for name, days in layers.counted.items()},
        layers.taken,
    )
