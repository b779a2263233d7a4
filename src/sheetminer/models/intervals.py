"""Prediction intervals for any model, from its errors on rows that it did not see."""

from dataclasses import dataclass

import numpy as np

from sheetminer.core.arrays import Floats
from sheetminer.core.stored import Stored
from sheetminer.stats.scores.metrics import mid_ranks

_ROWS_PER_BAND, _MOST_BANDS = 50, 12
_FIFTHS = 5
_CLEARLY = 3


@dataclass(frozen=True)
class ErrorBands(Stored):
    """How far below and above a prediction the actual value may lie, at predictions of several sizes."""

    predictions: Floats
    below: Floats
    above: Floats
    coverage: float
    never_negative: bool

    def around(self, predicted: Floats) -> tuple[Floats, Floats]:
        """The lower and upper ends, which always hold the prediction itself."""
        lower = predicted - _along(predicted, self.predictions, self.below)
        if self.never_negative:
            # A prediction below zero is off by that much at least, so the upper end starts from zero.
            lower, predicted = np.maximum(lower, np.minimum(predicted, 0)), predicted.clip(min=0)
        return lower, predicted + _along(predicted, self.predictions, self.above)

    @classmethod
    def fit(
        cls, errors: Floats, predicted: Floats, weights: Floats | None, coverage: float, never_negative: bool
    ) -> "ErrorBands":
        """Each band of predictions has its own bias and spread. The errors' shape is shared, as that needs
        more rows.
        """
        rows, counts = len(errors), np.ones(len(errors)) if weights is None else weights
        bands = _bands(predicted, int(np.clip(np.sqrt(rows / 10), 1, _MOST_BANDS)) if rows >= 40 else 1)

        def by_band(values: Floats) -> Floats:
            return np.bincount(bands, values * counts) / np.bincount(bands, counts)

        knots, bias, sizes = by_band(predicted), by_band(errors), np.bincount(bands)
        # A band's bias counts only so far as it stands out from the noise in it.
        noise = by_band((errors - bias[bands]) ** 2) / sizes
        bias *= (1 - 2 * noise / (bias**2).clip(1e-300)).clip(0)
        rest = errors - np.interp(predicted, knots, bias)
        spread = by_band(np.abs(rest))
        spread = spread.clip(spread.max() * 1e-3 + 1e-300)
        shape = rest / _along(predicted, knots, spread)
        # A new row falls outside a little more often than those that the bands were fitted to.
        tail = max(0.0, (1 - coverage) / 2 - (1 + len(knots) / 4) / (rows + 1))
        low, high = (np.full(len(knots), end) for end in _quantiles(shape, counts, tail))
        for band in np.flatnonzero(sizes >= _ROWS_PER_BAND):
            own = _quantiles(shape[bands == band], counts[bands == band], (1 - coverage) / 2 * 1.4)
            low[band], high[band] = min(low[band], own[0]), max(high[band], own[1])
        below, above = (-bias - low * spread).clip(0), (bias + high * spread).clip(0)
        return cls(knots, below, above, coverage, never_negative)


def is_even(errors: Floats, predicted: Floats, coverage: float) -> bool:
    """Whether intervals suit predictions of every size. An error of 1 or −1 is at its interval's end."""
    sizes = np.abs(errors)
    ranks, fifths = mid_ranks(sizes) - 0.5, _bands(predicted, _FIFTHS)
    rows = np.bincount(fifths)
    trend = ranks @ (mid_ranks(predicted) - 0.5) * 12 / np.sqrt(len(sizes))
    apart = np.bincount(fifths, ranks) * np.sqrt(12 / rows)
    missed = (np.bincount(fifths, sizes > 1) - rows * (1 - coverage)) / np.sqrt(
        rows * coverage * (1 - coverage)
    )
    return bool(max(abs(trend), *np.abs(apart), *missed) < _CLEARLY)


def _bands(predicted: Floats, most: int) -> np.ndarray:
    return np.unique((mid_ranks(predicted) * most).astype(int), return_inverse=True)[1]


def _quantiles(values: Floats, weights: Floats, tail: float) -> Floats:
    return np.quantile(values, [tail, 1 - tail], weights=weights, method="inverted_cdf")


def _along(at: Floats, knots: Floats, widths: Floats) -> Floats:
    """Widths between the knots. Beyond the last, one that has grown with the predictions goes on growing."""
    growth = (widths[-1] - widths[0]) / (knots[-1] - knots[0]) if len(knots) > 1 else 0.0
    beyond = (
        np.maximum(growth * (at - knots[-1]), 0) if growth > 0 else np.maximum(growth * (at - knots[0]), 0)
    )
    return np.interp(at, knots, widths) + beyond
