"""Kaplan-Meier curves, the log-rank test and Cox regression with Efron's treatment of ties."""

from dataclasses import dataclass

import numpy as np

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.stats.probability import Z_95
from sheetminer.stats.regression.products import Products, newton_step

_MOST_STEPS, _MOST_PAIRED_ROWS = 30, 3_000


def _at_risk(times: Floats, at: Floats) -> Ints:
    return len(times) - np.searchsorted(np.sort(times), at)


@dataclass(frozen=True)
class Curve:
    """At time 0, and at each time when a row ended or was last seen. The 95% interval is on the log scale."""

    time: Floats
    at_risk: Ints
    events: Ints
    survival: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, times: Floats, ended: Mask) -> "Curve":
        from statsmodels.duration.survfunc import SurvfuncRight

        distinct, place = np.unique(np.r_[0.0, times], return_inverse=True)
        events, at_risk = np.bincount(place[1:], ended, len(distinct)).astype(int), _at_risk(times, distinct)
        fit = SurvfuncRight(times, ended)
        step = np.searchsorted(fit.surv_times, distinct, "right")
        survival, error = np.r_[1, fit.surv_prob][step], np.r_[0, fit.surv_prob_se][step]
        reach = np.exp(Z_95 * error / np.where(survival > 0, survival, np.nan))
        return cls(distinct, at_risk, events, survival, survival / reach, np.minimum(survival * reach, 1))

    def at(self, times: Floats) -> Floats:
        """The share still there, or NaN beyond the last time that anyone was seen."""
        found = self.survival[np.searchsorted(self.time, times, "right") - 1]
        return np.where((times > self.time[-1]) & (found > 0), np.nan, found)

    def median(self, shares: Floats | None = None) -> float:
        """When the curve, or a limit of it, reaches a half; midway if it rests there. NaN if never."""
        shares = self.survival if shares is None else shares
        reached, passed = self.time[shares <= 0.5 + 1e-12], self.time[shares < 0.5 - 1e-12]
        return float((reached[0] + (passed if len(passed) else reached)[0]) / 2) if len(reached) else np.nan


def log_rank(times: Floats, ended: Mask, groups: Ints) -> tuple[float, int]:
    """The chi-square and its degrees of freedom."""
    when, place = np.unique(times[ended], return_inverse=True)
    at_risk = np.array([_at_risk(times[groups == one], when) for one in range(groups.max() + 1)], float)
    total, events = at_risk.sum(axis=0), np.bincount(place)
    shares, spread = at_risk / total, events * (total - events) / np.maximum(total - 1, 1)
    excess = np.bincount(groups[ended], minlength=len(shares)) - shares @ events
    covariance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    return float(excess @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ excess), int(
        np.linalg.matrix_rank(covariance, 1e-9)
    )


@dataclass(frozen=True)
class Cox:
    coefficients: Floats
    covariance: Floats
    centre: Floats
    times: Floats
    hazard: Floats
    """Cumulative, at each of `times`, for a row at the centre."""
    drift: Floats
    """Each term's z for a hazard ratio that changes over time, from its scaled Schoenfeld residuals."""

    @classmethod
    def of(cls, x: Floats, times: Floats, ended: Mask, ridge: float = 0) -> "Cox":
        """`ridge` penalises the coefficients of the standardised terms."""
        order, centre, scale = np.argsort(-times, kind="stable"), x.mean(axis=0), x.std(axis=0)
        likelihood = _Likelihood((x[order] - centre) / scale, times[order], ended[order], ridge)
        weights = np.zeros(x.shape[1])
        value, (gradient, information) = likelihood.at(weights), likelihood.slopes(weights)
        for _ in range(_MOST_STEPS):
            step = newton_step(information, gradient)
            if gradient @ step < 1e-16 * max(1, abs(value)):
                break
            for shrink in 0.5 ** np.arange(20):
                if (trial := likelihood.at(weights + shrink * step)) >= value - 1e-12 * abs(value):
                    break
            weights, value = weights + shrink * step, trial
            gradient, information = likelihood.slopes(weights)
        # Where an input tells exactly who leaves first, rounding can leave its information below zero.
        sizes, directions = np.linalg.eigh(information)
        covariance = (directions / sizes.clip(1e-15 * sizes.max(initial=1))) @ directions.T
        drift = likelihood.drift(covariance)
        return cls(
            weights / scale, covariance / np.outer(scale, scale), centre, *likelihood.baseline(), drift
        )


class _Likelihood:
    """Rows come latest first, so that each risk set is a running sum. A place is one event among its ties."""

    def __init__(self, x: Floats, times: Floats, ended: Mask, ridge: float) -> None:
        self.x, self.ended, self.ridge = Products(x), ended, ridge
        self.when, self.tie, sizes = np.unique(-times[ended], return_inverse=True, return_counts=True)
        self.firsts = np.cumsum(sizes) - sizes
        self.ends = np.searchsorted(-times, self.when, "right")
        self.fraction = (np.arange(len(self.tie)) - self.firsts[self.tie]) / sizes[self.tie]
        # A row is in the risk set of this event time, and of all that follow it in this order.
        self.joins = np.searchsorted(self.when, -times)

    def at(self, weights: Floats) -> float:
        """The log partial likelihood. What follows is worked out at the weights last given here."""
        score = np.clip(self.x.scores(weights), -200, 200)
        self.risk = np.exp(score)
        self.totals = np.cumsum(self.risk)[self.ends - 1][self.tie]
        self.totals -= self.fraction * np.bincount(self.tie, self.risk[self.ended])[self.tie]
        return float(score[self.ended].sum() - np.log(self.totals).sum() - self.ridge * weights @ weights / 2)

    def slopes(self, weights: Floats) -> tuple[Floats, Floats]:
        """The gradient and the information."""
        expected = self._expected(np.ones(len(self.when)))
        information = self.x.squares(expected.clip(0)) - self._squared_means()
        gradient = self.x.totals((self.ended - expected)[None])[0]
        return gradient - self.ridge * weights, information + self.ridge * np.eye(len(weights))

    def _expected(self, worths: Floats) -> Floats:
        """Each row's shares of the events that it was at risk of, each times its event time's worth."""
        exposure = np.r_[np.cumsum((worths * np.bincount(self.tie, 1 / self.totals))[::-1])[::-1], 0][
            self.joins
        ]
        exposure[self.ended] -= (worths * np.bincount(self.tie, self.fraction / self.totals))[self.tie]
        return self.risk * exposure

    def _squared_means(self) -> Floats:
        """The sum over places of the outer square of the mean row at risk, from two terms for each time."""
        from scipy.sparse import csr_array

        def sums(rows: Ints, times: Ints) -> Floats:
            return self.x.totals(
                csr_array((self.risk[rows], (times, rows)), (len(self.when), len(self.risk)))
            )

        ever = np.arange(self.ends[-1])
        at_risk, tied = (
            sums(ever, self.joins[ever]).cumsum(axis=0),
            sums(np.flatnonzero(self.ended), self.tie),
        )
        # A place's mean is (at_risk - fraction * tied) / total, so the squares split about a mean fraction.
        first = self.totals[self.firsts]
        pulls = (first[self.tie] / self.totals) ** 2
        pull = np.bincount(self.tie, pulls)
        middle = np.bincount(self.tie, pulls * self.fraction) / pull
        spread = np.bincount(self.tie, pulls * (self.fraction - middle[self.tie]) ** 2)
        centres = (at_risk - middle[:, None] * tied) * (np.sqrt(pull) / first)[:, None]
        scatter = (tied * (np.sqrt(spread) / first)[:, None])[spread > 0]
        return centres.T @ centres + scatter.T @ scatter

    def baseline(self) -> tuple[Floats, Floats]:
        return -self.when[::-1], np.cumsum(np.bincount(self.tie, 1 / self.totals)[::-1])

    def drift(self, covariance: Floats) -> Floats:
        rank = -np.bincount(self.tie, np.arange(len(self.tie)))[self.tie] / np.bincount(self.tie)[self.tie]
        rank -= rank.mean()
        observed = np.zeros(len(self.ended))
        observed[self.ended] = rank
        trend = self.x.totals((observed - self._expected(rank[self.firsts]))[None])[0] @ covariance
        spread = np.sqrt(np.diag(covariance) * (rank @ rank) / len(rank))
        return trend / np.where(spread > 0, spread, np.inf)


def concordance(risk: Floats, times: Floats, ended: Mask) -> float:
    """Of the pairs whose order of leaving is known, the share that the risks put in that order."""
    some = np.lexsort((risk, ended, times))[:: -(-len(times) // _MOST_PAIRED_ROWS)]
    risk, times, ended = risk[some], times[some], ended[some]
    known = (times[ended, None] < times) | ((times[ended, None] == times) & ~ended)
    right = (np.sign(risk[ended, None] - risk)[known] + 1) / 2
    return float(right.mean()) if len(right) else np.nan
