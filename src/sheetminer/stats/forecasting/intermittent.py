"""Demand that is often zero: slow movers, closed seasons, and series that start late or stop."""

import numpy as np

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.stats.forecasting.forecast import Forecast

_SLOW = 0.24
"""The share of zeros at Syntetos and Boylan's line, a demand every 1.32 periods."""
_DISCOUNTS = np.array([1, 0.99, 0.98, 0.96, 0.93, 0.88, 0.8, 0.65])
_LONG_RUN, _NEARLY_ALWAYS, _SELDOM = 8, 0.9, 0.25
_UNLIKELY, _FEWEST_DEMANDS = 1e-3, 3


def is_slow(y: Floats) -> bool:
    return bool(y.min() >= 0 and (y == 0).mean() >= _SLOW)


def intermittent(y: Floats, exposure: Floats) -> Forecast:
    """A rate of demand that follows every period, empty ones too, as in Harvey and Fernandes' count model.

    `exposure` says how busy each period is, and runs on over the horizon.
    """
    size, usual = len(y), exposure[: len(y)]
    rate, lump = y.sum() / usual.sum(), (y @ y / y.sum() if y.any() else 1.0)
    # It starts as if one demand had been seen at the overall rate.
    sums = np.tile([[lump], [lump / rate if rate else 1e9]], len(_DISCOUNTS))
    paths = np.empty((size + 1, len(_DISCOUNTS)))
    for at, seen in enumerate(np.c_[y, usual][:, :, None]):
        paths[at] = sums[0] / sums[1]
        sums = sums * _DISCOUNTS + seen
    paths[size] = sums[0] / sums[1]
    paths = np.maximum(paths, 1e-6 * rate + 1e-300)
    guesses = paths[:size] * usual[:, None]
    dispersion = max(float((((y[:, None] - guesses) ** 2).sum(axis=0) / guesses.sum(axis=0)).min()), 1e-9)
    scores = (y @ np.log(guesses) - guesses.sum(axis=0)) / dispersion
    weights = np.exp(scores - scores.max())
    path = np.average(paths, 1, weights) if y.any() else np.zeros(size + 1)
    forecast = path[size] * exposure[size:]
    # The second term is the doubt about the rate itself.
    variance = dispersion * forecast * (1 + exposure[size:] * np.average(1 / sums[1], weights=weights))
    unit = 1.0 if not (y % 1).any() else dispersion / 100
    return Forecast(
        "a slow mover's smoothed rate", forecast, np.sqrt(variance), path[:size] * usual, unit=unit
    )


def closed_places(empty: Mask, places: Ints) -> Mask:
    """The periods whose place in a cycle is empty as a rule, and not by chance.

    That is every time, and at least twice; or else lately, or nearly always. `places` may run past `empty`.
    """
    past, size = places[: len(empty)], int(places.max()) + 1
    seen, empties = np.bincount(past, minlength=size), np.bincount(past, empty, size)
    closed = (seen >= 2) & (empties == seen)
    chance = (empties[~closed].sum() + 1) / (seen[~closed].sum() + 2)
    by_chance = (chance ** seen[seen >= 2]).sum()
    closed &= bool(by_chance < 0.05 * closed.sum() and not empty.all())

    # A few open Sundays, or an old habit of opening, must not make a trading day of every Sunday.
    last_open = np.full(size, -1)
    last_open[past[~empty]] = np.flatnonzero(~empty)
    since = np.bincount(past, np.arange(len(past)) > last_open[past], size)
    is_usual = (since > 0) & (seen >= _LONG_RUN) & (empties >= _NEARLY_ALWAYS * seen)
    suspects = (is_usual | (since >= _LONG_RUN)) & (last_open >= 0)
    others = ~(suspects | (empties == seen))[past]
    for place in np.flatnonzero(suspects):
        start, times = (0, empties[place]) if is_usual[place] else (last_open[place], since[place])
        meanwhile = empty[start:][others[start:]]
        chance = (meanwhile.sum() + 1) / (len(meanwhile) + 2)
        closed[place] = chance < _SELDOM and chance**times < _UNLIKELY / size
    return closed[places]


def idle_run(y: Floats, least: int) -> int:
    """How many zeros end the series, if they are at least `least` and too many for its own past."""
    active = np.flatnonzero(y)
    if len(active) < _FEWEST_DEMANDS or y.min() < 0:
        return 0
    run, span = len(y) - 1 - active[-1], active[-1] - active[0] + 1
    chance = (span - len(active) + 1) / (span + 2)
    # A series that has been idle for about as long before may well start again.
    longest = int(np.diff(active).max(initial=1)) - 1
    return int(run) if run >= max(least, 2 * longest) and chance**run < _UNLIKELY else 0
