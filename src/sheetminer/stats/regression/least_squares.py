"""Weighted least squares by QR on centred, scaled columns, which keeps NIST's hardest cases accurate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sheetminer.core.arrays import Floats
from sheetminer.stats.scores.metrics import ratio

_CHUNK_ROWS = 8_192


def qr_triangle(columns: Floats) -> Floats:
    """R of a QR, a block of rows at a time so that the work stays in the processor's cache."""
    found: Floats = np.zeros((columns.shape[1], columns.shape[1]))
    for start in range(0, len(columns), _CHUNK_ROWS):
        found = np.asarray(np.linalg.qr(np.vstack([found, columns[start : start + _CHUNK_ROWS]]), mode="r"))
    return found


@dataclass(frozen=True)
class ScaledDesign:
    """A design as the solvers want it, and the way back to the data's own units."""

    columns: Floats
    """A column of ones first, if there is an intercept."""
    back: Floats
    """Coefficients in the data's own units are `back @ coefficients`."""

    @classmethod
    def of(cls, x: Floats, intercept: bool = True) -> "ScaledDesign":
        centre = x.mean(axis=0) if intercept else np.zeros(x.shape[1])
        columns = np.ones((len(x), x.shape[1] + intercept), order="F")
        body = np.subtract(x, centre, out=columns[:, intercept:])
        scale = np.sqrt(np.einsum("ij,ij->j", body, body) / len(x))
        scale[scale == 0] = 1
        body /= scale
        back = np.diag(np.r_[1.0, 1 / scale] if intercept else 1 / scale)
        if intercept:
            back[0, 1:] = -centre / scale
        return cls(columns, back)


@dataclass(frozen=True)
class LeastSquares:
    coefficients: Floats
    """The intercept first, if there is one."""
    root: Floats
    """(XᵀWX)⁻¹ is root @ root.T."""
    residuals: Floats
    """Times the square roots of the weights."""
    basis: Floats
    """Q: orthonormal columns that span the weighted design."""
    total: float
    """The sum of squares to be explained."""
    intercept: bool

    @classmethod
    def of(
        cls, x: Floats, y: Floats, weights: Floats | None = None, intercept: bool = True
    ) -> "LeastSquares":
        """The fit of y on x, whose columns must be independent."""
        design = ScaledDesign.of(x, intercept)
        scale = np.ones(len(y)) if weights is None else np.sqrt(weights)
        level = np.average(y, weights=weights) if intercept else 0.0
        columns, target = design.columns * scale[:, None], (y - level) * scale
        whole = qr_triangle(np.column_stack([columns, target]))
        inverse = np.linalg.inv(whole[:-1, :-1])
        solution = inverse @ whole[:-1, -1]
        basis = columns @ inverse
        # One round of refinement wins back the digits that an ill-conditioned design loses.
        solution += inverse @ (basis.T @ (target - columns @ solution))
        coefficients = design.back @ solution
        coefficients[:intercept] += level
        residuals = target - columns @ solution
        return cls(coefficients, design.back @ inverse, residuals, basis, float(target @ target), intercept)

    @property
    def df(self) -> int:
        return len(self.residuals) - len(self.coefficients)

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are only rounding, which leaves no noise to test against."""
        return self.df == 0 or self.rss <= 1e-26 * self.total

    @property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def sigma(self) -> float:
        return float(np.sqrt(ratio(self.rss, self.df)))

    @property
    def r2(self) -> float:
        return float(1 - ratio(self.rss, self.total))

    @property
    def adjusted_r2(self) -> float:
        return float(1 - (1 - self.r2) * ratio(len(self.residuals) - self.intercept, self.df))

    @cached_property
    def deleted_residuals(self) -> Floats:
        """Each row's residual had it been left out. NaN where the row alone decides a coefficient."""
        slack = 1 - np.einsum("ij,ij->i", self.basis, self.basis)
        return self.residuals / np.where(slack < 1e-9, np.nan, slack)

    def measures(self) -> dict[str, float]:
        return {
            "rows": len(self.residuals),
            "r2": self.r2,
            "adjusted_r2": self.adjusted_r2,
            "residual_sd": self.sigma,
        }

    def std_errors(self, robust: bool = False) -> Floats:
        """Classical standard errors, or HC3, which is NaN where a row alone decides a coefficient."""
        if not robust:
            return self.sigma * np.linalg.norm(self.root, axis=1)
        alone, influence = np.isnan(self.deleted_residuals), self.basis @ self.root.T
        errors = np.linalg.norm(influence * np.where(alone, 0, self.deleted_residuals)[:, None], axis=0)
        decided = (np.abs(influence[alone]) > 1e-7 * np.linalg.norm(self.root, axis=1)).any(axis=0)
        return np.where(decided, np.nan, errors)

    def breusch_pagan(self) -> tuple[float, int]:
        """Koenker's studentised statistic, and its degrees of freedom."""
        squares = self.residuals**2 - (self.residuals**2).mean()
        explained = self.basis.T @ squares
        statistic = len(squares) * ratio(explained @ explained, squares @ squares)
        return float(statistic), len(self.coefficients) - 1
