"""Gives a fitted model what makes its numbers safe to act on: a calibration and a cutoff, or intervals.

All of it comes from the training rows, as predicted by fits that did not see them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats
from sheetminer.models.base import Learner, Training
from sheetminer.models.calibration import Calibration, break_even, cheapest_cutoff
from sheetminer.models.fitting.out_of_fold import Predicted
from sheetminer.models.intervals import ErrorBands, is_even
from sheetminer.models.model import Model
from sheetminer.models.options import Costs, ModelOptions
from sheetminer.stats.scores.metrics import effective_rows, mean


def made_reliable(
    model: Model, learner: Learner, training: Training, options: ModelOptions, unseen: Predicted | None
) -> Model:
    """`unseen` holds the predictor's own predictions."""
    if not model.target.classes:
        return replace(model, intervals=_intervals(model, learner, training, unseen), allows_for_blanks=True)
    rate = mean(training.y == model.target.event, _as_in_use(training, learner))
    model = replace(model, event_rate=rate)
    weights = _as_in_use(unseen.rows, learner) if unseen else None
    has_every_class = unseen is not None and len(np.unique(unseen.rows.y)) == len(model.target.classes)
    # Of three or more classes, only a model's own probabilities are shown.
    if unseen and has_every_class and (model.target.is_binary or not learner.textbook):
        replaces = not learner.textbook and not learner.sets_priors
        calibration = Calibration.fit(unseen.rows.y, model.finish(unseen.predictions), weights, replaces)
        rows = len(unseen.rows.y) if weights is None else effective_rows(weights)
        model = replace(model, calibration=calibration, calibration_rows=float(rows))
    if options.cutoff is not None or options.costs == Costs():
        return model
    cutoff = break_even(options.costs, model.calibration)
    if unseen:
        scores = model.headline(model.finish(unseen.predictions))
        cutoff = cheapest_cutoff(unseen.rows.y, scores, weights, options.costs, cutoff)
    return replace(model, cutoff=cutoff)


def _as_in_use(rows: Training, learner: Learner) -> Floats | None:
    """Weights that give the classes their real shares, or those that the user has stated."""
    priors = learner.given_priors(rows.target)
    if priors is None:
        return rows.real_weights
    return rows.counts * priors[rows.y] / np.bincount(rows.y, rows.counts)[rows.y]


def _intervals(
    model: Model, learner: Learner, training: Training, unseen: Predicted | None
) -> ErrorBands | None:
    """None where the predictor's own interval will do."""
    if unseen is None:
        # With so few rows, all that is known is how far the target varies.
        own = model.predictor.more_scores(training.x)
        span = np.array([np.ptp(training.y)])
        return None if "lower" in own else ErrorBands(np.zeros(1), span, span, learner.coverage, False)
    rows, errors = unseen.rows, unseen.rows.y - unseen.predictions[:, 0]
    # Of rows that are alike, the highest gets the lowest prediction from the others. Bands that parted such
    # rows would sort them by outcome and seem very tight, so they share one prediction.
    alike = pd.util.hash_pandas_object(pd.DataFrame(rows.x.values), index=False)
    places = [pd.Series(unseen.predictions[:, 0]).groupby(alike).transform("mean").to_numpy()]
    own = model.predictor.more_scores(rows.x)
    if "lower" in own:
        centre = model.predictor.predict(rows.x)[:, 0]
        reach = np.where(errors > 0, own["upper"] - centre, centre - own["lower"])
        if learner.keeps_own_interval or is_even(errors / reach.clip(1e-300), places[0], learner.coverage):
            return None
        # Rows that differ only in an idle input are alike too. Any such sorting narrows the bands.
        places.append(centre)
    never_negative = bool(training.y.min() >= 0)
    found = (ErrorBands.fit(errors, one, rows.weights, learner.coverage, never_negative) for one in places)
    return max(found, key=lambda bands: np.ptp(bands.around(places[-1]), axis=0).mean())
