"""Naive Bayes. It is stored as counts and moments, so that new rows can be added to it."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.formulas import Formula
from sheetminer.core.notices import RowCounts
from sheetminer.core.options import Flag, Number
from sheetminer.core.stored import Stored
from sheetminer.models.base import Fit, Predictor, Training
from sheetminer.models.learners.priors import WithPriors
from sheetminer.models.target import CLASSIFY
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, Input
from sheetminer.preprocessing.formulas import Calculation, FormulaSheet
from sheetminer.stats.probability import softmax
from sheetminer.stats.scores.metrics import ratio

MOST_DISCRETE_VALUES = 10
_SMALLEST_SD_SHARE = 1e-3
Measured = Annotated[
    bool,
    Flag(
        "Numbers are measurements",
        "Give a bell curve to every number with over two values. By default one with a few is a category.",
        advanced=True,
    ),
]


@dataclass(frozen=True)
class Counts(Stored):
    values: Floats
    """The level positions, or the few numbers, that the input takes."""
    counts: Floats
    """Values by classes."""

    def probabilities(self, alpha: float) -> Floats:
        smoothed = self.counts + alpha
        # A class in which the input is always blank says nothing about it.
        return np.nan_to_num(ratio(smoothed, smoothed.sum(axis=0)), nan=1 / max(1, len(self.values)))

    def positions(self, values: Floats) -> Ints:
        """Each value's place in `self.values`, or one past the end for a blank or an unseen value."""
        at = np.searchsorted(self.values, values)
        return np.where(np.r_[self.values, np.nan][at] == values, at, len(self.values))

    def log_factors(self, values: Floats, alpha: float) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.log(self.probabilities(alpha))
        return np.vstack([logs, np.zeros(logs.shape[1])])[self.positions(values)]


@dataclass(frozen=True)
class Moments(Stored):
    rows: Floats
    means: Floats
    squares: Floats
    """Each class's sum of squared deviations."""

    @classmethod
    def pooled(cls, values: Floats, classes: Ints, weights: Floats, size: int) -> "Moments":
        rows = np.bincount(classes, weights, size)
        means = np.bincount(classes, values * weights, size) / np.where(rows > 0, rows, 1)
        squares = np.bincount(classes, weights * (values - means[classes]) ** 2, size)
        return cls(rows.astype(float), means, squares.astype(float))

    def normals(self) -> tuple[Floats, Floats]:
        """Means and sample SDs. A class with too few values borrows those of all classes."""
        mean = self.means @ self.rows / self.rows.sum()
        overall = np.sqrt((self.squares.sum() + self.rows @ (self.means - mean) ** 2) / (self.rows.sum() - 1))
        sds = np.where(self.rows > 1, np.sqrt(self.squares / np.maximum(self.rows - 1, 1)), overall)
        return np.where(self.rows > 0, self.means, mean), np.maximum(sds, overall * _SMALLEST_SD_SHARE)

    def log_factors(self, values: Floats, alpha: float) -> Floats:
        means, sds = self.normals()
        logs = -0.5 * ((values[:, None] - means) / sds) ** 2 - np.log(sds * np.sqrt(2 * np.pi))
        return np.where(np.isnan(values)[:, None], 0, logs)


@dataclass(frozen=True)
class BayesTables(Predictor):
    alpha: float
    class_rows: Floats
    given_priors: Floats | None
    factors: list[Counts | Moments]

    blanks = unseen = "were skipped, as no evidence either way"

    @property
    def priors(self) -> Floats:
        return self.class_rows / self.class_rows.sum() if self.given_priors is None else self.given_priors

    def predict(self, x: Encoded) -> Floats:
        total = np.tile(np.log(self.priors), (len(x), 1))
        for factor, values in zip(self.factors, x.values.T, strict=True):
            total += factor.log_factors(values, self.alpha)
        # With no smoothing every class can be ruled out, which leaves only the priors.
        total[np.isneginf(total).all(axis=1)] = np.log(self.priors)
        return softmax(total)

    def _unseen_numbers(self, x: Encoded) -> Mask:
        found = np.zeros(x.values.shape, bool)
        for at, (factor, values) in enumerate(zip(self.factors, x.values.T, strict=True)):
            if isinstance(factor, Counts) and not isinstance(x.inputs[at], CategoryInput):
                found[:, at] = (factor.positions(values) == len(factor.values)) & ~np.isnan(values)
        return found

    def unusable(self, x: Encoded, blank: Mask) -> Mask:
        """Leaving a blank's factor out is exact, so nothing is made up for one."""
        return (super().unusable(x, blank) & ~blank) | self._unseen_numbers(x)

    def skipped(self, x: Encoded) -> list[str]:
        counts = self._unseen_numbers(x).sum(axis=0).tolist()
        unseen = {one.name: rows for one, rows in zip(x.inputs, counts, strict=True) if rows}
        return [RowCounts.of(f"Numbers not seen in training {self.unseen}", unseen)] if unseen else []

    def formulas(self, sheet: FormulaSheet) -> list[Calculation]:
        if not self.alpha and any(isinstance(one, Counts) and not one.counts.all() for one in self.factors):
            raise SheetminerError(
                "With `alpha` at 0 some evidence is infinite, which a formula cannot hold. Fit with `alpha` "
                "above 0.",
                option="alpha",
            )
        totals = []
        for own, name in list(enumerate(sheet.classes))[1:]:
            suffix = f" for {name}" if len(sheet.classes) > 2 else ""
            titles = [f"{one.name}: evidence{suffix}" for one in sheet.x.inputs]
            parts = [(title, self._evidence(sheet, at, own, title)) for at, title in enumerate(titles)]
            totals.append(
                sheet.total(f"log-odds of {name}", float(np.log(self.priors[own] / self.priors[0])), parts)
            )
        return sheet.probabilities(totals)

    def _evidence(self, sheet: FormulaSheet, at: int, own: int, title: str) -> Calculation:
        """The log of an input's likelihood under one class against the first."""
        one, factor = sheet.x.inputs[at], self.factors[at]

        def of(values: Floats) -> Floats:
            logs = factor.log_factors(values, self.alpha)
            return logs[:, own] - logs[:, 0]

        if isinstance(one, CategoryInput):
            return sheet.by_level(at, title, of(np.arange(len(one.levels), dtype=float)), 0.0)
        cell = sheet.cell(one.column)
        if isinstance(factor, Moments):
            means, sds = factor.normals()
            template = "LN({2}/{4})+((({0}-{1})/{2})^2-(({0}-{3})/{4})^2)/2"
            formula = Formula(template, sheet.number(at), means[0], sds[0], means[own], sds[own])
        else:
            table = sheet.lookup(
                title,
                {"number": factor.values, "value": of(factor.values)},
                "Any other number is no evidence.",
            )
            formula = Formula("SUMPRODUCT(({1}={0})*{2})", sheet.number(at), table["number"], table["value"])
        return Calculation(sheet.if_blank(cell, 0, formula), of(sheet.x.values[:, at]))


def fit_factor(
    one: Input, values: Floats, y: Ints, classes: int, weights: Floats | None = None, measured: bool = False
) -> Counts | Moments:
    known = ~np.isnan(values)
    if isinstance(one, CategoryInput):
        # Beside a single label, as in a column of ticks, a blank is the other answer.
        known = (values >= 0) & ((values != one.blank_code) | (len(one.levels) == 2))
    values, y, weights = values[known], y[known], (np.ones(len(y)) if weights is None else weights)[known]
    # In a short table even a measurement has few values, but they seldom repeat, and are not 1, 2 and 3.
    are_codes = len(values) and np.ptp(values) < MOST_DISCRETE_VALUES and not (values[:50] % 1).any()
    most = np.clip(weights.sum() / (2 if are_codes else 5), 2, 2 if measured else MOST_DISCRETE_VALUES)
    # The first rows usually settle it, which spares sorting a long column of measurements.
    if not isinstance(one, CategoryInput) and any(
        len(np.unique(part)) > most for part in (values[:50], values)
    ):
        return Moments.pooled(values, y, weights, classes)
    distinct = np.unique(values)
    cells = np.searchsorted(distinct, values) * classes + y
    return Counts(
        distinct, np.bincount(cells, weights, len(distinct) * classes).reshape(-1, classes).astype(float)
    )


@dataclass(frozen=True)
class NaiveBayes(WithPriors):
    title = "Naive Bayes"
    tasks = (CLASSIFY,)
    search_space = {"alpha": (1, 0.1, 0.5, 2, 5)}

    alpha: Annotated[
        float,
        Number(
            "Smoothing", "Added to every count, so that one unseen pairing cannot rule a class out.", least=0
        ),
    ] = 1
    measured: Measured = False

    def fit(self, training: Training) -> Fit:
        x, y, classes = training.x, training.y, len(training.target.classes)
        counts = training.counts
        factors = [
            fit_factor(one, values, y, classes, counts, self.measured)
            for one, values in zip(x.inputs, x.values.T, strict=True)
        ]
        priors = self.given_priors(training.target)
        tables = BayesTables(self.alpha, np.bincount(y, counts, classes).astype(float), priors, factors)
        return Fit(tables)
