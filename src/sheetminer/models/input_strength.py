"""How well each input predicts alone, which exposes leaks."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.words import number
from sheetminer.models.base import Training
from sheetminer.preprocessing.encoding import CategoryInput, NumberInput
from sheetminer.stats.scores.metrics import auc

LEAK = 0.985
FEWEST_ROWS_FOR_A_LEAK = 20
_ROWS_TO_TRUST_A_LEVEL = 50
_MOST_VALUES_AS_LEVELS = 10


def strengths(training: Training) -> dict[str, float]:
    """AUC for classes (the mean over one class against the rest, if many) or R², strongest first."""
    outcomes = training.target.outcomes(training.y)[:, training.target.is_binary :]
    measure = _auc if training.target.classes else _r2
    found = {}
    for one, values in zip(training.x.inputs, training.x.values.T, strict=True):
        blank = np.isnan(values)
        candidates = [blank] if blank.any() else []  # What is filled in only after the event gives it away.
        if isinstance(one, CategoryInput) or len(pd.unique(values)) <= _MOST_VALUES_AS_LEVELS:
            candidates.append(values)
        groupings = [pd.factorize(codes, use_na_sentinel=False)[0] for codes in candidates]
        scores = [np.mean([measure(y, _level_means(codes, y)) for y in outcomes.T]) for codes in groupings]
        if isinstance(one, NumberInput):
            filled = np.where(blank, one.median, values)
            scores.append(np.mean([measure(y, filled, either_way=True) for y in outcomes.T]))
        found[one.name] = round(float(max(scores)), 10)
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def leaks(training: Training, alone: Mapping[str, float], trends: Collection[str]) -> dict[str, str]:
    """The inputs that seem to give the target away, each with the sign of it.

    `trends` are dates as numbers of days, which an amount may follow closely with no leak.
    """
    if len(training.y) < FEWEST_ROWS_FOR_A_LEAK:
        return {}
    measure = "an AUC" if training.target.classes else "an R²"
    found = {
        name: f"Alone it reaches {measure} of {number(value)}."
        for name, value in alone.items()
        if value >= LEAK
    }
    for one, values in zip(training.x.inputs, training.x.values.T, strict=True):
        if not training.target.classes and _are_bands(values, training.y):
            found.setdefault(one.name, "In the training rows, its values are bands of the target.")
    return {name: sign for name, sign in found.items() if training.target.classes or name not in trends}


def _are_bands(values: Floats, y: Floats) -> bool:
    if not 2 <= len(pd.unique(values)) <= _MOST_VALUES_AS_LEVELS:
        return False
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    bands = sorted(
        (one.min(), one.max(), len(one)) for one in (y[codes == at] for at in range(codes.max() + 1))
    )
    lows, highs, sizes = np.array(bands).T
    return bool((lows[1:] > highs[:-1]).all() and sizes.min() >= FEWEST_ROWS_FOR_A_LEAK / 2)


def _level_means(codes: Ints, outcome: Floats) -> Floats:
    """Each row's level mean. A small level leaves out the row's own, or it would seem to predict it."""
    rows, totals = np.bincount(codes)[codes], np.bincount(codes, outcome)[codes]
    others = np.where(rows > 1, (totals - outcome) / np.maximum(rows - 1, 1), outcome.mean())
    return np.where(rows < _ROWS_TO_TRUST_A_LEVEL, others, totals / rows).round(12)


def _auc(outcome: Floats, guess: Floats, either_way: bool = False) -> float:
    area = auc(outcome == 1, guess)
    return max(area, 1 - area if either_way else 0.5)


def _r2(outcome: Floats, guess: Floats, either_way: bool = False) -> float:
    varies = np.ptp(guess) > 1e-12 * np.abs(guess).max() and np.ptp(outcome)
    correlation = float(np.corrcoef(outcome, guess)[0, 1]) if varies else 0.0
    return correlation**2 if either_way or correlation > 0 else 0.0
