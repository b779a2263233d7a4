"""Regression beside a wandering level, with groups of columns shrunk as far as the evidence says.

The errors are ARIMA(1,1,1) with drift. That spans a fixed trend with noise and a random walk, so a trend
or a slow swing is not credited to a column that merely moves with it.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from sheetminer.core.arrays import Array, Floats

FLAT, FAINT, OFF = 1e5, 0.03, 1e-4
SHRUNK = (0.3, 1.0, 3.0, 10.0, 30.0, 300.0, FLAT)
OPTIONAL = (OFF, FAINT, 0.1, *SHRUNK)
_ERRORS = list(itertools.product((0.0, 0.4, 0.75), (0.0, 0.4, 0.7, 0.85, 0.93, 0.97, 0.99, 1.0)))
_STEADY = (0.0, 0.99)
_EVIDENCE_TO_SWITCH_ON = 3
_SETTLED_FROM = 400


@dataclass(frozen=True)
class Group:
    name: str
    columns: Floats
    scales: Sequence[float] = (FLAT,)
    """The SDs that its coefficients may have, in units of the errors' SD."""
    contrasts: Mapping[str, Floats] = field(default_factory=dict)
    """Effects to report, as weights on its coefficients."""

    def take(self, rows: Array | slice) -> "Group":
        return replace(self, columns=self.columns[rows])


@dataclass(frozen=True)
class Penalised:
    groups: Sequence[Group]
    scales: Sequence[float]
    coefficients: Floats
    """The drift, and then each group's."""
    factor: Floats
    """The Cholesky factor of their precision, in units of the errors' SD."""
    errors: Floats
    df: float
    evidence: float
    form: tuple[float, float]
    """The errors' AR and MA coefficients."""

    def refitted(self, y: Floats, *more: Group) -> "Penalised":
        """The fit of slightly different values, with `more` columns first."""
        if len(y) < _SETTLED_FROM:
            return penalised(y, [*more, *self.groups])
        # A few values hardly change a long series' form and scales, which are slow to search for.
        fixed = [
            replace(group, scales=(scale,)) for group, scale in zip(self.groups, self.scales, strict=True)
        ]
        groups = [*more, *fixed]
        return _fit(_changes(y, groups), groups, self.form, [group.scales[0] for group in groups])

    def place(self, at: int) -> slice:
        """Where a group's coefficients lie."""
        ends = np.cumsum([1, *(group.columns.shape[1] for group in self.groups)])
        return slice(ends[at], ends[at + 1])

    def part(self, at: int) -> Floats:
        """What a group adds to each period, past and future."""
        return self.groups[at].columns @ self.coefficients[self.place(at)]

    def unit_errors(self, weights: Floats) -> Floats:
        """The standard error of each row of `weights` times the coefficients, in units of the errors' SD."""
        from scipy.linalg import solve_triangular

        return np.linalg.norm(
            solve_triangular(self.factor, weights.T, lower=True, check_finite=False), axis=0
        )

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.errors @ self.errors / self.df))


def season_group(season: int, size: int) -> Group:
    return Group("season", np.eye(season)[np.arange(size) % season] - 1 / season, (FAINT, 0.1, *SHRUNK))


def penalised(y: Floats, groups: Sequence[Group]) -> Penalised:
    """The best fit. Columns may run on past the end of y."""
    fit = _settled(y, groups)
    if any(OFF in group.scales and scale > OFF for group, scale in zip(groups, fit.scales, strict=True)):
        # A long season and a wandering level can explain the same swing, so each gets its own start.
        without = [replace(group, scales=(OFF,)) if OFF in group.scales else group for group in groups]
        return max(fit, _settled(y, without), key=lambda one: one.evidence)
    return fit


def _changes(y: Floats, groups: Sequence[Group]) -> Floats:
    """Those of the time, each group's columns and y, in the order of memory that LAPACK wants."""
    table = np.vstack([np.arange(len(y)), *(group.columns[: len(y)].T for group in groups), y])
    return np.diff(np.ascontiguousarray(table), axis=1).T


def _settled(y: Floats, groups: Sequence[Group]) -> Penalised:
    """Chooses the groups' scales and the errors' form in turn."""
    changes = _changes(y, groups)
    first = _fit(changes, groups, _STEADY, [group.scales[len(group.scales) // 2] for group in groups])
    left = (changes[:, -1] - changes[:, :-1] @ first.coefficients)[:, None]

    def likelihood(form: tuple[float, float]) -> float:
        white, log_sd = _whitened(left, *form)
        return -len(white) / 2 * np.log(max(float((white**2).sum()), 1e-300)) - log_sd

    # Residuals look steadier than the errors are, so the next looser form is tried in full as well.
    ar, ma = max(_ERRORS, key=likelihood)
    looser = max((form for form in _ERRORS if form < (ar, ma) and form[0] == ar), default=(ar, ma))
    fits = [_fit(changes, groups, form, first.scales) for form in {(ar, ma), looser} - {_STEADY}]
    return max([first, *fits], key=lambda fit: fit.evidence)


def _fit(
    changes: Floats, groups: Sequence[Group], form: tuple[float, float], start: Sequence[float]
) -> Penalised:
    from scipy.linalg.lapack import dpotrf, dtrtrs

    white, log_sd = _whitened(changes, *form)
    products, widths = white.T @ white, [1, *(group.columns.shape[1] for group in groups)]
    flat = 1 + sum(group.columns.shape[1] for group in groups if group.scales == (FLAT,))
    # Rounding must not pass for a perfect fit, nor leave the matrix singular.
    floor = 1e-11 * products.diagonal() + 1e-200

    def solve(scales: list[float]) -> tuple[float, Floats]:
        penalty = np.repeat(np.array([FLAT, *scales]) ** -2.0, widths)
        factor = dpotrf(products + np.diag(np.append(penalty, 0) + floor), lower=True)[0]
        logs = np.log(np.abs(factor.diagonal()))
        on = sum(OFF in group.scales and scale > OFF for group, scale in zip(groups, scales, strict=True))
        evidence = np.log(penalty).sum() / 2 - logs[:-1].sum() - (len(white) - flat) * logs[-1] - log_sd
        return evidence - _EVIDENCE_TO_SWITCH_ON * on, factor

    scales = list(start)
    for at, group in enumerate(groups):
        if len(group.scales) > 1:
            scales = max(
                ([*scales[:at], one, *scales[at + 1 :]] for one in group.scales), key=lambda s: solve(s)[0]
            )
    evidence, whole = solve(scales)
    factor = whole[:-1, :-1]
    coefficients = dtrtrs(factor, whole[-1, :-1], lower=True, trans=True)[0]
    spent = (dtrtrs(factor, np.eye(len(factor)), lower=True)[0] ** 2).sum(axis=0)
    spent = len(factor) - spent @ np.repeat(np.array([FLAT, *scales]) ** -2.0, widths)
    errors = white[:, -1] - white[:, :-1] @ coefficients
    return Penalised(groups, scales, coefficients, factor, errors, max(len(white) - spent, 1), evidence, form)


def _whitened(changes: Floats, ar: float, ma: float) -> tuple[Floats, float]:
    """The columns as independent errors, and the sum of the logs of those errors' SDs."""
    from scipy.linalg.lapack import dtbtrs

    band, log_sd = _moving_average_factor(ma, len(changes) - 1)
    return dtbtrs(band, changes[1:] - ar * changes[:-1], uplo="L")[0], log_sd


@lru_cache(maxsize=128)
def _moving_average_factor(ma: float, size: int) -> tuple[Floats, float]:
    from scipy.linalg import cholesky_banded

    band = cholesky_banded(np.repeat([[1 + ma**2], [-ma]], size, axis=1), lower=True)
    return band, float(np.log(band[0]).sum())
