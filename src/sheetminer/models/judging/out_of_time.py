"""Trains a model again on earlier rows and judges it on later ones, as it will be used."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, numbers
from sheetminer.models.base import Training, ignore_many_classes
from sheetminer.models.fitting import tuning
from sheetminer.models.fitting.holdout import times_of
from sheetminer.models.fitting.out_of_fold import Predicted
from sheetminer.models.fitting.training import Problem, Trained
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, day_numbers
from sheetminer.preprocessing.levels import UNSEEN
from sheetminer.stats import splitting
from sheetminer.stats.scores.metrics import mean, mid_ranks, standard_error

LATER_SHARE = 0.4
_FEWEST_LATER_ROWS, _ROWS_ALWAYS_USED = 10, 20_000
_NOTABLE_FALL, _NOTABLE_RISE, _CLEARLY = 0.03, 1.15, 2

Refit = Callable[[Training, Mask, Mask], Floats]
"""Takes the earlier rows, their mask and that of the later rows, and gives the later rows' predictions."""


@dataclass(frozen=True)
class Later:
    time: str
    last: str
    """The last time that was trained on."""
    found: Predicted
    guess: Floats
    """The earlier rows' average."""

    def is_worse_than(self, usual: Predicted, clearly: bool = True) -> bool:
        """By enough to matter, and if `clearly`, by more than the luck of the two sets of rows."""
        (now, now_error), (then, then_error) = _loss(self.found), _loss(usual)
        matters = now - then > _NOTABLE_FALL if usual.rows.target.classes else now > then * _NOTABLE_RISE**2
        return bool(matters and now - then > clearly * _CLEARLY * np.hypot(now_error, then_error))


def judged_later(trained: Trained, refit: Refit | None = None) -> Later | None:
    """None where the rows have no time. A SheetminerError says why one that they have is of no use."""
    problem = trained.problem
    if problem.time is None:
        return None
    times = times_of(problem.data, problem.time)
    early, late = _divided(
        problem, numbers(day_numbers(times) if kind_of(times) is ColumnKind.DATE else times)
    )
    if late.sum() < _FEWEST_LATER_ROWS or not early.any():
        raise SheetminerError("Too few rows are later than the rest.")
    earlier = _earlier_rows(problem, early)
    classes = len(problem.target.classes)
    if len(np.unique(earlier.y)) < max(2, classes) or len(np.unique(problem.y[late])) < 2:
        raise SheetminerError(f'"{problem.target.name}" does not take all its values in both periods.')
    with ignore_many_classes():
        raw = (refit or partial(_refit, trained))(earlier, early, late)
    # The model's own calibration and cutoff stay, so that the two sets of figures can be compared.
    predictions = replace(trained.model, correction=None).finish(raw)
    rows = replace(problem, weights=problem.given_weights).rows(late)
    last = times[early].max()
    last = (
        last.normalize()
        if isinstance(last, pd.Timestamp) and last - times.min() > pd.Timedelta(days=7)
        else last
    )
    return Later(problem.time, label(last), Predicted(rows, predictions), earlier.average())


def _divided(problem: Problem, times: Floats) -> tuple[Mask, Mask]:
    known = problem.known(~np.isnan(times))
    if not known.any():
        return known, known
    parts = splitting.ordered_split(np.where(known, times, np.nan), LATER_SHARE, 0)
    early, late = parts == splitting.TRAINING, parts == splitting.VALIDATION
    if problem.groups is None:
        return early, late
    fresh = late & ~problem.groups.straddling(early)
    if fresh.sum() >= late.sum() * LATER_SHARE:
        return early, fresh
    # Most groups run through both periods, so some must be kept for judging.
    learnt = (
        splitting.grouped_split(problem.groups.codes, LATER_SHARE, 0, problem.options.seed)
        == splitting.TRAINING
    )
    return early & learnt, late & ~learnt


def _earlier_rows(problem: Problem, early: Mask) -> Training:
    """Those rows with the user's weights and choices. None is oversampled, being from the whole table."""
    rows = replace(problem, weights=problem.given_weights).rows(early)
    settings = replace(problem.training, correction=None, validation=None, quick=True)
    return replace(settings, x=rows.x, y=rows.y, weights=rows.weights, groups=rows.groups)


def _refit(trained: Trained, earlier: Training, early: Mask, late: Mask) -> Floats:
    x = _as_known_in(trained.problem.x, early)
    earlier = replace(earlier, x=x.take(early)).sample(
        max(_ROWS_ALWAYS_USED, len(trained.problem.training.y) // 3)
    )
    predictor = trained.learner.settled(trained.fit).fit(earlier).predictor
    return replace(trained.model, predictor=predictor, correction=None, calibration=None).predict(
        x.take(late)
    )


def _as_known_in(x: Encoded, rows: Mask) -> Encoded:
    """With only those rows' levels, so that a month which comes later is new to the model."""
    inputs, values = list(x.inputs), x.values.copy()
    for at, one in enumerate(x.inputs):
        if isinstance(one, CategoryInput) and (counts := one.tally(values[rows, at])[1:]).any():
            inputs[at] = replace(one, levels=list(compress(one.levels, counts)), counts=counts[counts > 0])
            renumbered = np.where(counts > 0, np.cumsum(counts > 0) - 1, UNSEEN)
            values[:, at] = np.r_[renumbered, UNSEEN][values[:, at].astype(int)]
    return Encoded(inputs, values)


def _loss(found: Predicted) -> tuple[float, float]:
    """1 − AUC, the error rate or the mean squared error, with its standard error."""
    rows, guesses = found.rows, found.predictions
    if not rows.target.is_binary:
        wrong = (
            rows.target.decide(guesses) != rows.y
            if rows.target.classes
            else tuning.squared_errors(rows, guesses)
        )
        return mean(wrong, rows.weights), standard_error(wrong * 1.0, rows.weights, rows.groups)
    weights, sides = rows.counts, [rows.y == own for own in (0, 1)]
    if not all(side.any() for side in sides):
        return 0.5, np.inf
    # DeLong's: each row's rank among the other class is its own part of the AUC.
    errors = [
        standard_error(mid_ranks(guesses[:, 1], weights * ~side)[side], weights[side], rows.take(side).groups)
        for side in sides
    ]
    return tuning.ranking_loss(rows, guesses), math.hypot(*errors)
