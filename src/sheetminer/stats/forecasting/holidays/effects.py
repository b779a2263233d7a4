"""Each day's figure as a multiple of an ordinary day's, and what each holiday has added."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.stats.forecasting.holidays.layers import VARIES, Calendar, Layers
from sheetminer.stats.forecasting.holidays.week import WEEK, UsualDays, filled, within

_FLOOR, _FLOOR_DAYS, _BUSY = 0.1, 29, 0.6
_FLUKE = 0.3
"""The least doubt about an effect that was seen once, as a share of it."""
_ROUNDS, _LATELY, _HALF_A_YEAR, _LATEST = 2, 900, 182, 4


class Added(NamedTuple):
    """What a holiday adds to a working day, or to its own weekday if it is never on one."""

    amount: float
    error: float
    share: float
    coming: Ints
    """The days still to come that have that share, if there are any."""


@dataclass(frozen=True)
class HolidayEffects:
    factors: Floats
    """What each day is expected to have."""
    had: Floats
    """What each past day did have, apart from ordinary noise."""
    doubt: Floats
    """The SD of each factor."""
    usual: Floats
    """What an ordinary day had, or NaN for a day that is still to come."""
    counted: list[str]
    """The holidays that the series keeps."""
    added: Mapping[str, Added]
    """By each of those that has been seen."""
    taken: Mask
    """The added days off that it keeps."""


def holiday_effects(y: Floats, calendar: Calendar) -> HolidayEffects:
    """`y` is from zero up, and NaN on coming days and on any other with no value."""
    is_odd = calendar.is_legal | calendar.added | calendar.worked
    # At first nothing near a holiday is taken for ordinary, or a lull or a rush would pass for the level.
    effects = np.where(within(is_odd, WEEK // 2), np.nan, 0)
    far = y + effects if np.isfinite(y + effects).sum() >= 2 * WEEK else y
    # A little is added, so that a day of nothing has a log.
    busy = pd.Series(far).rolling(_FLOOR_DAYS, 1, center=True).quantile(_BUSY)
    last = np.flatnonzero(np.isfinite(y))[-1]
    floor = _FLOOR * filled(busy.where(busy > 0))[np.arange(len(y)).clip(max=last)]
    logs = np.log(y + floor)
    for _ in range(_ROUNDS):
        plain = np.where(is_odd, np.nan, logs - effects)
        ordinary = UsualDays.of(plain if np.isfinite(plain).sum() >= 2 * WEEK else logs, calendar.weekdays)
        layers = Layers(logs, ordinary, calendar)
        effects = layers.effects
    usual = np.maximum(np.exp(ordinary.usual) - floor, floor / 2)

    # A series that has never stopped is not expected to: at the least it has half of its lowest day's share.
    busiest = pd.Series(usual).rolling(WEEK, 1, center=True).max().to_numpy()
    least = np.minimum(np.nanmin(y / busiest) / 2 * busiest / usual, 1)

    def factors(logged: Floats) -> Floats:
        return np.maximum(1 + np.expm1(logged) * (1 + floor / usual), least)

    expected, slope = factors(effects), np.exp(effects) * (1 + floor / usual)
    yearly, noise = (VARIES * effects) ** 2, ordinary.noise**2
    # A holiday is never quite its usual self, and that must not be taken for a change of level.
    its_own = np.where(is_odd | layers.is_named, 1, 1 / (1 + noise / ((effects / 2) ** 2 + 1e-12)))
    had = factors(effects + np.nan_to_num(logs - ordinary.usual - effects) * its_own)

    def added(every: Mask, seen: Mask) -> Added:
        suits = layers.is_working if (seen & layers.is_working).any() else np.True_
        days, coming = (
            np.flatnonzero(seen & suits),
            np.flatnonzero(every & suits & (np.arange(len(y)) > last)),
        )
        # The other holidays bear on it too, and may say more than its own few sightings.
        pooled = layers.variance + (noise + yearly) / max((is_odd & np.isfinite(y)).sum(), 1)
        error = np.sqrt(np.minimum((noise + yearly) / len(days), pooled))
        error = slope * np.maximum(error, _FLUKE * np.abs(effects) / len(days))
        # Whatever the model expects, sightings that disagree leave the effect in doubt.
        if len(days) > 1:
            error = np.maximum(error, np.std(y[days] / usual[days], ddof=1) / np.sqrt(len(days)))
        # It is what the forecast gives that day, if it has one.
        lately = coming[coming < coming[0] + _HALF_A_YEAR] if len(coming) else days[days > days[-1] - _LATELY]
        # Sightings on any weekday set the scale, so that holidays which lie side by side share it.
        recent = seen & (np.arange(len(y)) > np.flatnonzero(seen)[-1] - _LATELY)
        then = within(recent, WEEK // 2) & (calendar.weekdays == calendar.weekdays[days[-1]])
        share, day = float(expected[lately].mean() - 1), float(np.median(usual[then]))
        return Added(share * day, float(error[lately].mean()) * day, share, lately[lately > last])

    sightings = {name: days & np.isfinite(y) for name, days in layers.counted.items()}
    # One that was closed in some years and open in others may be either.
    variance, misses = yearly + layers.variance, (logs - ordinary.usual - effects) ** 2 - noise
    for name, days in layers.counted.items():
        if len(latest := misses[sightings[name]][-_LATEST:]):
            variance[days] = np.maximum(variance[days], latest.mean())
    # However little is known of a quiet day, it will hardly pass an ordinary one.
    most = np.where(expected < 1, np.maximum(1 - expected / 2, expected) / 2, expected)
    return HolidayEffects(
        expected,
        had,
        np.minimum(factors(effects + np.sqrt(variance)) - expected, most),
        np.where(np.arange(len(y)) <= last, usual, np.nan),
        list(layers.counted),
        {name: added(layers.counted[name], days) for name, days in sightings.items() if days.any()},
        layers.taken,
    )
