"""The effect of each of many small groups of days, believed as far as their sightings agree."""

from dataclasses import dataclass

import numpy as np

from sheetminer.core.arrays import Array, Floats

_ROUNDS, _ODD, _DEVIATION_TO_SD = 8, 1.5, 1.3
_TINY = 1e-100


@dataclass(frozen=True)
class Belief:
    """What is expected of an effect before it is seen."""

    size: float
    """The SD of ordinary effects."""
    proof: float | None = None
    """An effect that is this many standard errors from nothing may be of any size."""
    fluke: float = 0
    """The doubt about an effect that was seen only once, as a share of it."""
    spread: float = 0
    """The SD of the members' own effects about their group's, where they are of different holidays."""


def group_effects(groups: Array, seen: Floats, variances: Floats, belief: Belief) -> tuple[Floats, Floats]:
    """For each member, its group's effect, shrunk towards nothing, and the variance of that.

    `seen` is NaN for a member that was not seen. One odd sighting among three moves the effect little.
    """
    labels, codes = np.unique(groups, return_inverse=True)
    known = np.isfinite(seen)
    at, values, weights = codes[known], seen[known], 1 / (variances[known] + belief.spread**2)

    def total(terms: Floats) -> Floats:
        return np.bincount(at, terms, len(labels)).astype(float)

    def huber_mean(terms: Floats) -> Floats:
        trust = weights
        for _ in range(_ROUNDS):
            means = total(trust * terms) / (total(trust) + _TINY)
            trust = weights / np.maximum(np.abs(terms - means[at]) * np.sqrt(weights) / _ODD, 1)
        return means

    means = huber_mean(values)
    sightings = np.maximum(total(weights) ** 2 / (total(weights**2) + _TINY), 1)
    scatter = _DEVIATION_TO_SD * huber_mean(np.abs(values - means[at]))
    doubt = np.maximum(1 / (total(weights) + _TINY), scatter**2 / sightings)
    doubt += (belief.fluke * means * np.clip(2 - sightings, 0, 1)) ** 2
    room = belief.size**2 + (np.maximum(means**2 - belief.proof**2 * doubt, 0) if belief.proof else 0)
    believed = room / (room + doubt)
    return (believed * means)[codes], (believed * doubt)[codes]
