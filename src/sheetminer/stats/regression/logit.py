"""Logistic regression for any number of classes, by Newton's method, which also reveals separation."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.stats.regression.least_squares import ScaledDesign
from sheetminer.stats.regression.products import Products, newton_step

_MOST_STEPS = 100
_PRIOR_SD = 2.5


@dataclass(frozen=True)
class Logit:
    coefficients: Floats
    """Terms (the intercept first) by classes, less the first class, which is the reference."""
    std_errors: Floats
    deviance: float
    diverging: Mask
    """The coefficients that have no finite best value, because the classes are separated."""
    left_out: Floats | None = None
    """Of two classes: each row's log-odds had it been left out, to one Newton step."""

    def measures(self, outcomes: Floats) -> dict[str, float]:
        """How well it fits the outcomes that it was fitted to. The pseudo R² is McFadden's."""
        from scipy.special import chdtrc

        null, df = null_deviance(outcomes), self.coefficients[1:].size
        return {
            "rows": len(outcomes),
            "deviance": self.deviance,
            "null_deviance": null,
            "df": df,
            "p_value": chdtrc(df, max(0, null - self.deviance)) if df else np.nan,
            "aic": self.deviance + 2 * self.coefficients.size,
            "pseudo_r2": 1 - self.deviance / null,
        }

    @classmethod
    def finite(
        cls, x: Floats, outcomes: Floats, *, robust: bool = False, categories: Iterable[Ints] = ()
    ) -> "Logit":
        """The fit, with a weak prior on any terms that separate the classes, which `diverging` still marks.

        The prior is normal, with an SD of 2.5 for a 0/1 term or for two SDs of any other. `categories`
        holds the places of each one's dummies.
        """
        plain = cls.of(x, outcomes, robust=robust, leave_out=True)
        if not plain.diverging.any():
            return plain
        # The prior draws levels towards their reference, which is no anchor if it is separated itself.
        adrift = [places for places in categories if plain.diverging[places + 1].any(axis=1).all()]
        x, basis = _against_the_commonest(x, adrift)
        diverging = cls.of(x, outcomes).diverging if adrift else plain.diverging
        two_valued = ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)
        units = np.where(two_valued, x.std(axis=0) / np.ptp(x, axis=0).clip(1e-300), 0.5)
        ridge = diverging[1:].any(axis=1) / (_PRIOR_SD * units.clip(1e-6)) ** 2
        steadied = cls.of(x, outcomes, ridge=ridge, robust=robust, leave_out=True, basis=basis)
        return replace(steadied, diverging=plain.diverging)

    @classmethod
    def of(
        cls,
        x: Floats,
        outcomes: Floats,
        *,
        ridge: float | Floats = 0,
        robust: bool = False,
        leave_out: bool = False,
        basis: Floats | None = None,
    ) -> "Logit":
        """The fit. `outcomes` has a column per class, holding each row's weight in its own class.

        `basis` turns the coefficients of x into those that are wanted.
        """
        design = ScaledDesign.of(x)
        unscale = design.back if basis is None else basis @ design.back
        problem = _Likelihood(design.columns, outcomes, ridge)
        beta = np.zeros((x.shape[1] + 1, outcomes.shape[1] - 1))
        beta[0] = np.log(outcomes.sum(axis=0)[1:] / outcomes[:, 0].sum())
        objective, shares = problem.at(beta)
        information = earlier = problem.information(shares)
        for _ in range(_MOST_STEPS):
            step = newton_step(information, problem.gradient(beta, shares).T.ravel()).reshape(beta.T.shape).T
            ceiling = objective * (1 + 1e-13)
            while (trial := problem.at(beta + step))[0] > ceiling and np.abs(step).max() > 1e-9:
                step /= 2
            gain, beta, (objective, shares) = objective - trial[0], beta + step, trial
            earlier, information = information, problem.information(shares)
            if gain <= 1e-11 * objective + 1e-9 * problem.weights.mean():
                break
        back, covariance = np.kron(np.eye(beta.shape[1]), unscale), _inverse(information)

        def variances(of: Floats) -> Floats:
            return np.einsum("ij,ij->i", back @ of, back).reshape(beta.T.shape).T

        # At a true maximum the variances have settled. Under separation they grow e-fold with every step.
        diverging = variances(covariance) > 1.3 * variances(_inverse(earlier))
        left_out = problem.left_out(beta, shares, covariance) if leave_out and len(shares) == 2 else None
        if robust:
            covariance = covariance @ problem.score_products(shares) @ covariance
        deviance = objective - float(problem.penalty @ (beta**2).sum(axis=1))
        return cls(unscale @ beta, np.sqrt(np.abs(variances(covariance))), deviance, diverging, left_out)


def _against_the_commonest(x: Floats, categories: Iterable[Ints]) -> tuple[Floats, Floats]:
    """The terms with each category's commonest other level as its reference, and the way back."""
    x, basis = x.copy(), np.eye(x.shape[1] + 1)
    for places in categories:
        commonest = places[x[:, places].sum(axis=0).argmax()]
        x[:, commonest] = 1 - x[:, places].sum(axis=1)
        basis[0, commonest + 1], basis[places + 1, commonest + 1] = 1, -1
    return x, basis


def null_deviance(outcomes: Floats) -> float:
    totals = outcomes.sum(axis=0)
    return float(-2 * totals @ np.log(totals / totals.sum()))


def _inverse(information: Floats) -> Floats:
    """A floor under the eigenvalues keeps it finite once separation has flattened a direction."""
    values, vectors = np.linalg.eigh(information)
    return (vectors / np.maximum(values, values[-1] * 1e-15 + 1e-300)) @ vectors.T


class _Likelihood:
    def __init__(self, columns: Floats, outcomes: Floats, ridge: float | Floats) -> None:
        self.columns, self.outcomes, self.weights = columns, outcomes.T.copy(), outcomes.sum(axis=1)
        self.penalty = np.r_[0, np.full(columns.shape[1] - 1, ridge, float)]
        self.products = Products(columns)

    def at(self, beta: Floats) -> tuple[float, Floats]:
        """The penalised deviance, and the probabilities as classes by rows."""
        logs = np.vstack([np.zeros(len(self.columns)), self.products.scores(beta).T])
        logs -= logs.max(axis=0)
        shares = np.exp(logs)
        totals = shares.sum(axis=0)
        deviance = 2 * (self.weights @ np.log(totals) - (self.outcomes * logs).sum())
        return float(deviance + self.penalty @ (beta**2).sum(axis=1)), shares / totals

    def _residuals(self, shares: Floats) -> Floats:
        return (self.outcomes - self.weights * shares)[1:]

    def gradient(self, beta: Floats, shares: Floats) -> Floats:
        return self.products.totals(self._residuals(shares)).T - self.penalty[:, None] * beta

    def information(self, shares: Floats) -> Floats:
        size, others = self.columns.shape[1], len(shares) - 1
        blocks = np.empty((others, size, others, size))
        for a, b in itertools.combinations_with_replacement(range(others), 2):
            # The sum of the other shares, because 1 - p has no digits left when p is near 1.
            partner = np.delete(shares, a + 1, axis=0).sum(axis=0) if a == b else shares[b + 1]
            squares = self.products.squares(self.weights * shares[a + 1] * partner)
            blocks[a, :, b] = blocks[b, :, a] = squares if a == b else -squares
        return blocks.reshape(others * size, -1) + np.diag(np.tile(self.penalty, others))

    def left_out(self, beta: Floats, shares: Floats, covariance: Floats) -> Floats:
        variances = np.einsum("ij,ij->i", self.products.scores(covariance), self.columns)
        slack = (1 - variances * self.weights * shares[0] * shares[1]).clip(0.01)
        return self.columns @ beta[:, 0] - variances * self._residuals(shares)[0] / slack

    def score_products(self, shares: Floats) -> Floats:
        scores = np.hstack([self.columns * residual[:, None] for residual in self._residuals(shares)])
        return scores.T @ scores
