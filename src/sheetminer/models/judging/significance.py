"""Tests whether predictions for unseen rows do better than guessing, by more than luck could."""

import math

import numpy as np

from sheetminer.core.arrays import Array, Floats
from sheetminer.models.fitting import tuning
from sheetminer.models.fitting.out_of_fold import Predicted
from sheetminer.stats.scores.metrics import mean, mid_ranks, standard_error

# In SDs. Luck passes the first one time in a hundred. Folds need more, because they learn from each other's
# rows and may have chosen the settings.
_ALONE, _SUGGESTIVE, _BY_FOLDS = 2.33, 1.28, 3.3
_FEWEST_ROWS_FOR_A_MEAN, _MOST_ROWS, _FEW_GROUPS = 30, 20_000, 20


def evidence(found: Predicted, of_event: bool = False) -> float:
    """How far the predictions rank the rows as their outcomes do, in SDs of what shuffling would give."""
    every = np.arange(0, len(found.rows.y), 1 + len(found.rows.y) // _MOST_ROWS)
    if len(every) < 2:
        return 0.0
    rows = found.rows.take(every)
    weights = np.ones(len(every)) if rows.weights is None else rows.weights
    classes = [rows.target.event] if of_event or rows.target.is_binary else slice(None)
    actual, guessed = (
        np.column_stack([mid_ranks(column, weights) - 0.5 for column in values.T[classes]]).round(12)
        for values in (rows.target.outcomes(rows.y), found.predictions[every])
    )
    pulls = actual * weights[:, None]
    agreement = (pulls * guessed).sum(axis=1)
    variance = ((pulls.T @ pulls) * (guessed.T @ (guessed * weights[:, None]))).sum() / weights.sum()
    if variance <= 0:
        return 0.0
    alone = _as_normal(float(agreement.sum() / np.sqrt(variance * len(every))), rows.y)
    if rows.groups is None:
        return alone
    # A group's rows are right or wrong together, so each group is one piece of evidence.
    groups = np.unique(rows.groups, return_inverse=True)[1]
    by_group = np.bincount(groups, agreement)
    together = float(agreement.sum() / np.sqrt(by_group @ by_group + 1e-300))
    if len(by_group) <= _FEW_GROUPS and actual.shape[1] == 1:
        # That figure cannot pass the root of their number, however well they are put in order.
        ours, real = (
            mid_ranks(np.bincount(groups, one[:, 0]) / np.bincount(groups), np.ones(len(by_group))) - 0.5
            for one in (guessed, actual)
        )
        together = max(
            together, _as_normal(float(ours @ real / np.sqrt((ours @ ours) * (real @ real) + 1e-300)), real)
        )
    return min(alone, together)


def misses_the_event(found: Predicted) -> bool:
    """Of several classes, some may be told apart while the one that rows are ranked by is not."""
    return len(found.rows.target.classes) > 2 and evidence(found, of_event=True) < _SUGGESTIVE


def _as_normal(correlation: float, y: Array) -> float:
    """A rank correlation in SDs. A few rows have only so many orders, which limits what they show."""
    orders = math.lgamma(len(y) + 1) - sum(map(math.lgamma, np.unique(y, return_counts=True)[1] + 1))
    size = math.sqrt(max(0, len(y) - 2.5) * -math.log(max(1 - correlation**2, 1e-15)))
    return math.copysign(min(size, max(0, math.sqrt(2 * orders) - 0.8)), correlation)


def beats_guess(
    found: Predicted, guess: Floats, within_training: float = 0.0, by_folds: bool = False
) -> bool:
    """Whether classes are ranked better than by luck, or numbers lie nearer than the guess does.

    Strong `evidence` within training lets a few held-out rows suffice, so long as they point the same way.
    """
    rows = found.rows
    held_out = np.interp(within_training, [_ALONE, _BY_FOLDS], [_ALONE, _SUGGESTIVE])
    ranks_well = bool(evidence(found) >= (_BY_FOLDS if by_folds else held_out))
    if rows.target.classes or not (ranks_well or len(rows.y) >= _FEWEST_ROWS_FOR_A_MEAN):
        return ranks_well
    gains = tuning.squared_errors(rows, guess) - tuning.squared_errors(rows, found.predictions)
    needed = 0 if ranks_well else _BY_FOLDS * standard_error(gains, rows.weights, rows.groups)
    return mean(gains, rows.weights) > needed
