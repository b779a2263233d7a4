"""A points scorecard: bins, weight of evidence, then a logistic model."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.formulas import Formula
from sheetminer.core.kinds import BLANK
from sheetminer.core.options import Flag, Number, PerColumn
from sheetminer.core.progress import track
from sheetminer.models.base import Fit, Learner, Predictor, Training
from sheetminer.models.options import Count
from sheetminer.models.target import CLASSIFY
from sheetminer.preprocessing.breaks import parse_cuts, parse_groups
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, Input
from sheetminer.preprocessing.formulas import Calculation, FormulaSheet
from sheetminer.stats.binning.bin_merging import merged
from sheetminer.stats.binning.woe import MOST_BINS, WoeBins, fit_bins
from sheetminer.stats.probability import softmax
from sheetminer.stats.regression.collinearity import Collinearity
from sheetminer.stats.regression.logit import Logit

LEAST_IV = 0.02
NO_INFORMATION, WRONG_SIGN = "too little information to tell from chance", "the wrong sign beside the others"
NOTHING_MORE = "nothing that the others do not say"


def as_column(one: Input, values: Floats) -> pd.Series:
    """Encoded values as the numbers or labels that bins are made of."""
    if not isinstance(one, CategoryInput):
        return pd.Series(values, name=one.name)
    labels = [None if level == BLANK else level for level in one.levels]
    return pd.Series(pd.array([*labels, "\0unseen"], dtype="str").take(values.astype(int)), name=one.name)


def reason_code(position: int) -> str:
    return f"R{position + 1:02}"


@dataclass(frozen=True)
class PointsTable(Predictor):
    bins: list[WoeBins]
    weights: Floats
    """For the event's log-odds: the intercept, then each input's WoE."""
    offset: float
    factor: float
    """Points are offset + factor × the log-odds against the event."""

    blanks = "were scored by their own bin, or as the training average where training had none"
    has_few_scores = True

    def points(self, at: int, woe: Floats) -> Floats:
        """The points of an input's WoE values, with an even share of the intercept and the offset."""
        share = 1 / len(self.used) if at in self.used else 0
        return (self.offset - self.factor * self.weights[0]) * share - self.factor * self.weights[
            at + 1
        ] * woe

    @property
    def used(self) -> list[int]:
        """The inputs that earn points."""
        return np.flatnonzero(self.weights[1:]).tolist() or [0]

    def trimmed(self) -> tuple[Predictor, list[int]]:
        weights = np.r_[self.weights[0], self.weights[1:][self.used]]
        return replace(self, bins=[self.bins[at] for at in self.used], weights=weights), self.used

    def probability_at(self, points: Floats) -> Floats:
        return softmax((self.offset - points)[:, None] / self.factor)[:, 1]

    @property
    def usual_points(self) -> Floats:
        """Each input's mean over the training rows."""
        return np.array(
            [
                np.average(self.points(at, bins.woe), weights=bins.events + bins.non_events)
                for at, bins in enumerate(self.bins)
            ]
        )

    def shortfalls(self, x: Encoded) -> Floats:
        """For each row and input, how strong a reason it is to decline. It is 0 in the input's best bin.

        Points below the average count first: a small bin with high points leaves everyone short of the best.
        """
        own = self.by_input(x)
        below_best = [self.points(at, bins.woe).max() for at, bins in enumerate(self.bins)] - own
        below_usual = (self.usual_points - own).round(9)
        return np.where(below_usual > 0, below_usual + below_best.max(axis=1, keepdims=True), below_best)

    def by_input(self, x: Encoded) -> Floats:
        return np.column_stack([self._points_of(x, at, values) for at, values in enumerate(x.values.T)])

    def _points_of(self, x: Encoded, at: int, values: Floats) -> Floats:
        return self.points(at, self.bins[at].code(as_column(x.inputs[at], values)))

    def total(self, x: Encoded) -> Floats:
        return self.by_input(x).sum(axis=1)

    def predict(self, x: Encoded) -> Floats:
        return softmax((self.offset - self.total(x))[:, None] / self.factor)

    def more_scores(self, x: Encoded) -> dict[str, Array]:
        return {"points": self.total(x)}

    def formulas(self, sheet: FormulaSheet) -> list[Calculation]:
        parts = [(f"{one.name}: points", self._formula(sheet, at)) for at, one in enumerate(sheet.x.inputs)]
        total = sheet.total("points", 0.0, parts)
        log_odds = Formula("(({0}-{1})/{2})", self.offset, total.formula, self.factor)
        return sheet.probabilities([Calculation(log_odds, (self.offset - total.values) / self.factor)])

    def _formula(self, sheet: FormulaSheet, at: int) -> Calculation:
        x, bins = sheet.x, self.bins[at]
        one, title = x.inputs[at], f"{x.inputs[at].name}: points"
        if isinstance(one, CategoryInput):
            *each, unseen = self._points_of(x, at, np.r_[np.arange(len(one.levels)), -1.0])
            return sheet.by_level(at, title, np.array(each), unseen)
        assert bins.cuts is not None
        starts, cell = np.r_[-1e50, bins.cuts], sheet.cell(one.column)
        points = self.points(at, bins.woe[: len(starts)])
        table = sheet.lookup(title, {"bin": bins.labels[: len(starts)], "from": starts, "points": points})
        found = Formula(
            "INDEX({2},SUMPRODUCT(1*({1}<={0})))", sheet.number(at), table["from"], table["points"]
        )
        blank = float(self._points_of(x, at, np.array([np.nan]))[0])
        return Calculation(sheet.if_blank(cell, blank, found), self._points_of(x, at, x.values[:, at]))


@dataclass(frozen=True)
class ScorecardFit(Fit):
    predictor: PointsTable
    solution: Logit
    used: Ints
    """The inputs in `solution`: those that the others do not give exactly."""
    dropped: dict[int, str]
    """Why each of the rest earns no points."""


@dataclass(frozen=True)
class Scorecard(Learner):
    title = "Scorecard"
    tasks = (CLASSIFY,)
    bins_codes = True
    most_classes = 2
    search_space = {"bins": (None, 4, 8), "monotone": (True, False)}

    points: Annotated[float, Number("Points", "The score at the base odds.")] = 600
    odds: Annotated[float, Number("Base odds", "Non-events for each event at that score.", above=0)] = 50
    pdo: Annotated[
        float,
        Number("Points to double the odds", "The points that double the odds against the event.", above=0),
    ] = 20
    bins: Annotated[
        int | None,
        Count(
            "Most bins",
            "The most bins for a numeric input. By default, as many as help.",
            least=2,
            most=MOST_BINS,
            advanced=True,
        ),
    ] = None
    monotone: Annotated[
        bool, Flag("Monotone bins", "Make risk rise or fall steadily across a number's bins.", advanced=True)
    ] = True
    breaks: Annotated[
        dict[str, str] | None,
        PerColumn(
            "Breaks",
            "Your own cuts and groups, as in Age=30,45,60; Region=North|East. They are used as given.",
        ),
    ] = None
    screen: Annotated[
        bool,
        Flag(
            "Screen bins and inputs",
            "Merge bins that are small or hold one class, and drop inputs with no information or the wrong "
            "sign, unless they were named.",
            advanced=True,
        ),
    ] = True

    @property
    def sets_priors(self) -> bool:
        """True: any correction goes into the intercept, so that the points state the true odds."""
        return True

    def fit(self, training: Training) -> Fit:
        target, x = training.target, training.x
        if not target.is_binary:
            raise SheetminerError(
                f'A scorecard needs two classes, and "{target.name}" has {len(target.classes)}.',
                column=target.name,
                option="target",
            )
        columns = [as_column(one, values) for one, values in zip(x.inputs, x.values.T, strict=True)]
        given = self._given(training)
        bins = [self._bins(column, training, given.get(at)) for at, column in enumerate(columns)]
        coded = np.array([one.code(column) for one, column in zip(bins, columns, strict=True)])
        free = set(range(len(bins))) - set(given) if self.screen and not training.inputs_named else set()
        dropped = {at: NO_INFORMATION for at in free if bins[at].iv < max(LEAST_IV, bins[at].chance)}
        if len(dropped) == len(bins):
            del dropped[int(np.argmax([one.iv - one.chance for one in bins]))]
        used = np.setdiff1d(np.arange(len(bins)), list(dropped))
        dropped |= {
            int(used[found.column]): NOTHING_MORE
            for found in Collinearity.of(coded[used], track=track).dependences
        }
        outcomes = target.outcomes(training.y) * training.counts[:, None]
        while True:
            used = np.setdiff1d(used, list(dropped))
            fit = Logit.of(coded[used].T, outcomes)
            slopes = dict(zip(used.tolist(), fit.coefficients[1:, 0], strict=True))
            if len(used) < 2 or not (wrong := [at for at in slopes if at in free and slopes[at] > 0]):
                break
            dropped[min(wrong, key=lambda at: bins[at].iv)] = WRONG_SIGN
        steadied = Logit.of(coded[used].T, outcomes, ridge=1) if fit.diverging.any() else fit
        weights = np.zeros(len(bins) + 1)
        weights[np.r_[0, used + 1]] = steadied.coefficients[:, 0]
        if training.correction is not None:
            weights[0] += np.log(training.correction[1] / training.correction[0])
        factor = self.pdo / np.log(2)
        card = PointsTable(bins, weights, float(self.points - factor * np.log(self.odds)), float(factor))
        return ScorecardFit(card, fit, used, dropped)

    def _given(self, training: Training) -> dict[int, str]:
        """The user's breaks, by the position of their input."""
        places = {one.name: at for at, one in enumerate(training.x.inputs)}
        for name in (self.breaks or {}).keys() - places.keys():
            raise SheetminerError(
                f'"{name}" is in `breaks`, but is not an input of numbers or categories.',
                option="breaks",
                column=name,
            )
        return {places[name]: text for name, text in (self.breaks or {}).items()}

    def _bins(self, column: pd.Series, training: Training, breaks: str | None) -> WoeBins:
        is_event, screened = training.y == 1, self.screen and breaks is None
        if breaks is None:
            bins = fit_bins(column, is_event, most=self.bins, monotone=self.monotone)
        elif column.dtype == float:
            bins = fit_bins(column, is_event, cuts=parse_cuts(breaks, "breaks"))
        else:
            bins = fit_bins(column, is_event, groups=parse_groups(breaks))
        bins = merged(bins, self.monotone) if screened else bins
        if training.weights is None:
            return bins
        bins = bins.weighted(column, is_event, training.counts)
        return merged(bins, self.monotone) if screened else bins
