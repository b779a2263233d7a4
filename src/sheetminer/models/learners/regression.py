"""What linear and logistic regression share: their terms, aliasing, weights, selection and penalties."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Choice, Columns, Flag, Number, PerColumn, Share
from sheetminer.core.parameters import Option
from sheetminer.core.progress import track
from sheetminer.models.base import Fit, Learner, Training
from sheetminer.models.fitting import tuning
from sheetminer.models.linear_scores import LinearScores, base_terms, design, product_name
from sheetminer.models.options import Count
from sheetminer.models.target import Target
from sheetminer.preprocessing.encoding import MAX_DESIGN_COLUMNS, CategoryInput, Encoded
from sheetminer.stats.regression import subsets
from sheetminer.stats.regression.collinearity import Collinearity
from sheetminer.stats.regression.least_squares import ScaledDesign
from sheetminer.stats.regression.subsets import Subset

INTERCEPT = "(Intercept)"
_MOST_GROUPS_TO_THE_END = 20
_HIGHEST_POWER = Option("powers", Count("", "", most=10), None)


@dataclass(frozen=True)
class Terms:
    products: list[list[int]]
    names: list[str]
    groups: list[str]
    """The input, power or interaction that each term belongs to. A group is selected as a whole."""
    columns: Floats

    def only(self, kept: Sequence[int]) -> "Terms":
        if len(kept) == len(self.names):
            return self
        return Terms(
            [self.products[at] for at in kept],
            [self.names[at] for at in kept],
            [self.groups[at] for at in kept],
            self.columns[:, list(kept)],
        )

    def dummies(self, x: Encoded) -> dict[str, Ints]:
        """The places of each category's dummies, by the name of its reference level."""
        groups = np.array(self.groups, object)
        return {
            f"{one.name}={one.levels[0]}": np.flatnonzero(groups == one.name)
            for one in x.inputs
            if isinstance(one, CategoryInput) and self.groups.count(one.name) > 1
        }

    @cached_property
    def vifs(self) -> Floats:
        return Collinearity.of(self.columns.T, track=track).inflation().vif if self.names else np.empty(0)

    def centred(self, weights: Floats) -> "Terms | None":
        """The same model, with each number in an interaction measured from its mean.

        None if there is no such number, or if an interaction lacks a main effect, which would change the fit.
        """
        pairs = {at: pair for at, pair in enumerate(self.products) if len(set(pair)) == 2}
        own = {
            product[0]: self.columns[:, at] for at, product in enumerate(self.products) if len(product) == 1
        }
        used = {term for pair in pairs.values() for term in pair}
        if not used <= own.keys():
            return None
        amounts = [term for term in used if not np.isin(own[term], (0, 1)).all()]
        own |= {term: own[term] - np.average(own[term], weights=weights) for term in amounts}
        columns = self.columns.copy()
        for at, (first, second) in pairs.items():
            columns[:, at] = own[first] * own[second]
        return replace(self, columns=columns) if amounts else None

    def aliased(self, intercept: bool = True) -> dict[int, str]:
        """The terms that earlier ones give exactly, each with its equation."""
        if not self.names:
            return {}
        # Mirrored rows have a mean of zero, which leaves only dependences that need no constant.
        rows = self.columns if intercept else np.vstack([self.columns, -self.columns])
        found = Collinearity.of(rows.T, track=track).dependences
        return {one.column: one.equation(self.names) for one in found}


@dataclass(frozen=True)
class Selection:
    groups: list[str]
    path: list[Subset]
    sizes: list[int]
    """The number of terms in each subset."""
    misfits: list[float]
    criteria: list[float]
    chosen: int


@dataclass(frozen=True)
class PenalisedFit(Fit):
    predictor: LinearScores
    terms: Terms
    strengths: Floats
    losses: Floats | None
    """The cross-validated loss of each strength, unless one was given."""
    chosen: int


@dataclass(frozen=True)
class RegressionFit(Fit):
    """A fit with no penalty, whose coefficients can therefore be tested."""

    predictor: LinearScores
    target: Target
    all_terms: Terms
    aliases: dict[int, str]
    """The places in `all_terms` that earlier terms give exactly, each with its equation."""
    terms: Terms
    """Those that were fitted."""
    selection: Selection | None
    confidence: float

    def estimates(self) -> list[pd.DataFrame]:
        """The fitted terms' estimates and tests, after any intercept's: a frame per class but the first."""
        raise NotImplementedError

    def coefficients(self) -> pd.DataFrame:
        """The estimates by name, with the aliased terms among them in the order of the inputs."""
        return by_class([self._with_aliases(one) for one in self.estimates()], self.target)

    def _with_aliases(self, estimates: pd.DataFrame) -> pd.DataFrame:
        aliases, lead = self.aliases, len(estimates) - len(self.terms.names)
        places = [*range(-lead, 0), *map(self.all_terms.products.index, self.terms.products)]
        frame = estimates.set_axis(places).reindex(sorted([*places, *aliases]))
        frame.insert(0, "term", [INTERCEPT if at < 0 else self.all_terms.names[at] for at in frame.index])
        remarks = frame.pop("remark") if "remark" in frame else pd.Series("", frame.index)
        frame["remark"] = [f"Aliased: {aliases[at]}" if at in aliases else remarks[at] for at in frame.index]
        return frame.reset_index(drop=True)


@dataclass(frozen=True)
class Regression(Learner):
    prefers_complete_rows = True
    most_exhaustive_groups: ClassVar[int]

    select: Annotated[
        str,
        Choice(
            "Select inputs",
            "Keep only the inputs that earn their place: by trying every subset, or step by step.",
            ("none", "best", "forward", "backward", "stepwise"),
        ),
    ] = "none"
    penalty: Annotated[
        str,
        Choice(
            "Penalty",
            "Shrink the coefficients; lasso takes some to zero.",
            ("none", "ridge", "lasso"),
            advanced=True,
        ),
    ] = "none"
    strength: Annotated[
        float | None,
        Number(
            "Penalty strength",
            "How hard the coefficients are held towards zero. By default the best is found.",
            above=0,
            advanced=True,
        ),
    ] = None
    powers: Annotated[
        dict[str, str] | None,
        PerColumn("Powers", "The highest power of a numeric input, such as Age=2.", advanced=True),
    ] = None
    interactions: Annotated[
        list[str] | None,
        Columns("Interactions", "Add the product of every pair of these inputs.", advanced=True),
    ] = None
    robust: Annotated[
        bool, Flag("Robust errors", "Standard errors that hold when the spread is uneven.", advanced=True)
    ] = False
    confidence: Annotated[
        float, Share("Confidence", "The confidence level of the intervals.", above=0, below=1, advanced=True)
    ] = 0.95

    def __post_init__(self) -> None:
        if self.select != "none" and self.penalty != "none":
            raise SheetminerError(
                "Choose `select` or `penalty`, not both. A lasso penalty selects inputs itself.",
                option="select",
            )
        if self.strength is not None and self.penalty == "none":
            raise SheetminerError(
                "`strength` belongs to a penalty. Set `penalty` to ridge or lasso.", option="penalty"
            )

    @property
    def coverage(self) -> float:
        return self.confidence

    def settled(self, fit: Fit) -> Learner:
        return (
            replace(self, strength=float(fit.strengths[fit.chosen]))
            if isinstance(fit, PenalisedFit)
            else self
        )

    def row_weights(self, training: Training) -> Floats:
        return np.ones(len(training.y)) if training.weights is None else training.weights

    def terms(self, x: Encoded) -> Terms:
        base = base_terms(x)
        products = [[at] for at in range(len(base))]
        groups = [x.inputs[term.owner].name for term in base]

        def of(column: str, option: str) -> list[int]:
            if not any(one.column == column for one in x.inputs):
                raise SheetminerError(
                    f'`{option}` names "{column}", which is not one of the inputs.',
                    column=column,
                    option=option,
                )
            return [
                at for at, t in enumerate(base) if x.inputs[t.owner].column == column and not t.marks_blank
            ]

        for column, text in (self.powers or {}).items():
            own = of(column, "powers")
            if len(own) != 1 or base[own[0]].level is not None:
                raise SheetminerError(
                    f'`powers` names "{column}", which is not a numeric input.',
                    option="powers",
                    column=column,
                )
            for power in range(2, _HIGHEST_POWER.parse(text, ()) + 1):
                products.append(own * power)
                groups.append(f"{column}^{power}")
        if self.interactions and len(self.interactions) < 2:
            raise SheetminerError(
                "`interactions` needs at least two inputs to multiply.", option="interactions"
            )
        for first, second in itertools.combinations(self.interactions or (), 2):
            pairs = [[a, b] for a in of(first, "interactions") for b in of(second, "interactions")]
            products += pairs
            groups += [f"{first} × {second}"] * len(pairs)
        if len(products) - len(base) > MAX_DESIGN_COLUMNS:
            raise SheetminerError(
                f"The interactions make over {MAX_DESIGN_COLUMNS:,} terms. Name fewer inputs.",
                option="interactions",
            )
        return Terms(
            products, [product_name(base, product) for product in products], groups, design(x, products)
        )

    def selected(
        self, terms: Terms, misfit: Callable[[Ints], float], criterion: Callable[[float, int], float]
    ) -> tuple[Terms, Selection]:
        """The chosen terms and the search. `misfit` takes terms' positions; `criterion`, that and a count."""
        groups = list(dict.fromkeys(terms.groups))
        owners = pd.Index(groups).get_indexer(terms.groups)

        def members(subset: Subset) -> Ints:
            return np.flatnonzero(np.isin(owners, list(subset)))

        @cache
        def misfit_of(subset: Subset) -> float:
            return misfit(members(subset))

        def criterion_of(subset: Subset) -> float:
            return criterion(misfit_of(subset), len(members(subset)))

        if self.select != "best":
            backward, drop = self.select == "backward", self.select != "forward"
            path = subsets.stepwise(
                len(groups), criterion_of, start_full=backward, add=not backward, drop=drop
            )
        elif len(groups) > self.most_exhaustive_groups:
            raise SheetminerError(
                f"Trying every subset is limited to {self.most_exhaustive_groups} inputs, and there are "
                f"{len(groups)}. Name fewer `inputs`, or set `select` to stepwise.",
                option="select",
            )
        else:
            path = subsets.best_of_each_size(len(groups), misfit_of) or [frozenset()]
        criteria = [criterion_of(subset) for subset in path]
        chosen = int(np.argmin(criteria))
        if self.select in ("forward", "backward") and len(groups) <= _MOST_GROUPS_TO_THE_END:
            path += subsets.onward(path[-1], len(groups), criterion_of, add=self.select == "forward")
            criteria = [criterion_of(subset) for subset in path]
        sizes = [len(members(subset)) for subset in path]
        selection = Selection(groups, path, sizes, [misfit_of(subset) for subset in path], criteria, chosen)
        return terms.only(members(path[chosen]).tolist()), selection

    def fit_penalised(self, training: Training, terms: Terms) -> PenalisedFit:
        """The penalised fit, at the given strength or the one that cross-validates best."""
        if self.strength:
            strengths, means, chosen = np.array([self.strength]), None, 0
        else:
            strengths = np.logspace(1, -4, 11) if self.penalty == "ridge" else np.logspace(-0.25, -3.5, 14)
            losses = [
                [
                    tuning.loss_on(training, held, predictor)
                    for predictor in self._path(part, terms, strengths)
                ]
                for part, held in track(tuning.splits(training), "Choosing the penalty", tuning.FOLDS)
            ]
            means = np.mean(losses, axis=0) if losses else np.zeros(len(strengths))
            chosen = tuning.first_best(means)
        (predictor,) = self._path(training, terms, strengths[[chosen]])
        return PenalisedFit(predictor, terms, strengths, means, chosen)

    def _path(self, training: Training, terms: Terms, strengths: Floats) -> list[LinearScores]:
        scaled = ScaledDesign.of(design(training.x, terms.products))
        weights = self.row_weights(training)
        fits = (
            self.penalised(scaled.columns[:, 1:], training, weights / weights.mean(), s) for s in strengths
        )
        return [self.scores(training, terms, scaled.back @ fit) for fit in fits]

    def penalised(self, columns: Floats, training: Training, weights: Floats, strength: float) -> Floats:
        """Weights, the intercept first, for standardised columns."""
        raise NotImplementedError

    def scores(self, training: Training, terms: Terms, weights: Floats) -> LinearScores:
        raise NotImplementedError


def by_class(frames: list[pd.DataFrame], target: Target) -> pd.DataFrame:
    """One table, with a `class` column when there are several sets of coefficients."""
    if len(frames) == 1:
        return frames[0]
    joined = pd.concat(frames, keys=target.labels[1:], names=["class"])
    return joined.reset_index("class").reset_index(drop=True)
