"""Logistic regression, for two classes or many."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.models.base import Fit, Training, ignore_convergence
from sheetminer.models.learners.regression import Regression, RegressionFit, Terms
from sheetminer.models.linear_scores import LinearScores
from sheetminer.models.target import CLASSIFY
from sheetminer.preprocessing.encoding import MAX_DESIGN_COLUMNS
from sheetminer.stats.probability import softmax
from sheetminer.stats.regression.logit import Logit
from sheetminer.stats.regression.penalties import lasso_settings, penalty_setting
from sheetminer.stats.scores.metrics import ratio


@dataclass(frozen=True)
class LogisticFit(RegressionFit):
    solution: Logit

    def estimates(self) -> list[pd.DataFrame]:
        return [odds_table(self.solution, at, self.confidence) for at in range(len(self.target.classes) - 1)]


@dataclass(frozen=True)
class Logistic(Regression):
    title = "Logistic regression"
    tasks = (CLASSIFY,)
    most_exhaustive_groups = 14
    search_space = {"penalty": ("none", "ridge", "lasso")}

    def fit(self, training: Training) -> Fit:
        everything, others = self.terms(training.x), len(training.target.classes) - 1
        if (size := len(everything.names) * others) > MAX_DESIGN_COLUMNS:
            raise SheetminerError(
                f"This model would have {size:,} coefficients, and the limit is {MAX_DESIGN_COLUMNS:,}. "
                "Use fewer inputs, levels or classes.",
                option="inputs",
            )
        if self.penalty != "none" and everything.names:
            return self.fit_penalised(training, everything)
        aliases = everything.aliased()
        usable = everything.only([at for at in range(len(everything.names)) if at not in aliases])
        outcomes = training.target.outcomes(training.y) * self.row_weights(training)[:, None]

        def deviance(kept: Ints) -> float:
            return Logit.of(usable.columns[:, kept], outcomes).deviance

        terms, selection = usable, None
        if self.select != "none":
            terms, selection = self.selected(
                usable, deviance, lambda misfit, size: misfit + 2 * (size + 1) * others
            )
        fit = Logit.finite(
            terms.columns, outcomes, robust=self.robust, categories=terms.dummies(training.x).values()
        )
        scores, unseen = self.scores(training, terms, fit.coefficients), None
        if fit.left_out is not None and training.groups is None and selection is None:
            unseen = softmax(fit.left_out[:, None])
        shared = scores, training.target, everything, aliases, terms, selection, self.confidence
        return LogisticFit(*shared, solution=fit, out_of_fold=unseen)

    def scores(self, training: Training, terms: Terms, weights: Floats) -> LinearScores:
        return LinearScores(terms.products, weights, "logit")

    def penalised(self, columns: Floats, training: Training, weights: Floats, strength: float) -> Floats:
        from sklearn.linear_model import LogisticRegression

        how = {"solver": "newton-cholesky", "tol": 1e-8}
        if self.penalty == "lasso":
            how = lasso_settings(training.target.is_binary) | {"random_state": training.seed}
        estimator = LogisticRegression(**penalty_setting(strength * len(columns)), **how)
        with ignore_convergence():
            estimator.fit(columns, training.y, weights)
        found = np.vstack([estimator.intercept_, estimator.coef_.T])
        return found if training.target.is_binary else found[:, 1:] - found[:, :1]


def odds_table(fit: Logit, at: int, confidence: float) -> pd.DataFrame:
    """The estimates, Wald tests and odds ratios of one class against the first."""
    from scipy.special import ndtr, ndtri

    diverging, beta, errors = fit.diverging[:, at], fit.coefficients[:, at], fit.std_errors[:, at]
    z, reach = np.where(diverging, np.nan, ratio(beta, errors)), errors * ndtri(0.5 + confidence / 2)
    columns = {"estimate": beta, "std_error": errors, "z": z, "p_value": 2 * ndtr(-np.abs(z))}
    with np.errstate(over="ignore"):
        odds = {
            "odds_ratio": np.exp(beta),
            "odds_lower": np.exp(beta - reach),
            "odds_upper": np.exp(beta + reach),
        }
    return pd.DataFrame(
        columns | odds | {"remark": np.where(diverging, "Separation: a penalised estimate", "")}
    )
