"""The types that every learner shares: its rows, its options, its fit and its predictor."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from sheetminer.core.arrays import Array, Floats, Ints, Mask
from sheetminer.core.parameters import Options
from sheetminer.core.stored import Stored
from sheetminer.models.target import MAX_CLASSES, TASKS, Target
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, NumberInput
from sheetminer.preprocessing.formulas import Calculation, FormulaSheet
from sheetminer.preprocessing.levels import UNSEEN
from sheetminer.registry import LEARNERS
from sheetminer.stats.splitting import sample_rows

_LARGE_ROWS, _LARGE_EVENTS = 20_000, 1_000


@dataclass(frozen=True)
class Training:
    x: Encoded
    y: Array
    """Numbers, or positions in the target's classes, every one of which occurs."""
    target: Target
    seed: int
    weights: Floats | None = None
    """The user's, which count in fitting."""
    groups: Ints | None = None
    """The rows of a group stay on one side of every fold."""
    correction: Floats | None = None
    """After oversampling: the number of real rows that a row of each class stands for."""
    event_named: bool = False
    """The user named the event, which then wins a tied vote."""
    inputs_named: bool = False
    """The user named the inputs, so a learner drops none."""
    costs: tuple[float, float] = (1, 1)
    """Of a false alarm, and of a miss."""
    choose_by: str = "auc"
    quick: bool = False
    """No report will describe the fit, as when it only checks another, so a learner may save time on it."""
    validation: "Training | None" = None
    """The validation rows, only when the user asked for settings to be chosen on them."""
    judged: "Training | None" = None
    """The held-out rows, only once the fit is made and is being described."""

    @property
    def scale(self) -> tuple[float, float]:
        """The centre and spread that standardise a numeric target, and leave classes as they are."""
        return (0, 1) if self.target.classes else (float(self.y.mean()), float(self.y.std()) or 1.0)

    @property
    def relative_weights(self) -> Floats | None:
        """With a mean of 1, so that their units do not change what a penalty or a leaf size means."""
        return None if self.weights is None else self.weights / self.weights.mean()

    @property
    def counts(self) -> Floats:
        """How many rows each stands for. Weights that are not whole numbers only compare the rows."""
        if self.weights is None:
            return np.ones(len(self.y))
        return self.weights / self.weights.mean() if (self.weights % 1).any() else self.weights

    @property
    def real_weights(self) -> Floats | None:
        """What each row counts for in a measure: its weight, with any oversampling undone."""
        if self.correction is None:
            return self.weights
        return self.correction[self.y] * (1 if self.weights is None else self.weights)

    @property
    def is_large(self) -> bool:
        """Whether a tenth of the rows is enough to judge by, and too few for a model to miss."""
        others = len(self.y) - np.bincount(self.y).max() if self.target.classes else len(self.y)
        return bool(len(self.y) >= _LARGE_ROWS and others >= _LARGE_EVENTS)

    def average(self) -> Floats:
        """The best guess that knows no input: each class's real share, or the mean."""
        return np.average(self.target.outcomes(self.y), axis=0, weights=self.real_weights)

    def take(self, rows: Array) -> "Training":
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        return replace(
            self,
            x=self.x.take(rows),
            y=self.y[rows],
            weights=weights,
            groups=groups,
            validation=None,
            judged=None,
        )

    def sample(self, most: int) -> "Training":
        """At most about this many rows, drawn at random, with every class among them."""
        if len(self.y) <= most:
            return self
        return self.with_every_class(sample_rows(len(self.y), most, self.seed))

    def with_every_class(self, rows: Ints) -> "Training":
        """Those rows, and the first of any class that they lack."""
        if self.target.classes:
            firsts = np.unique(self.y, return_index=True)[1]
            rows = np.r_[rows, firsts[~np.isin(self.y[firsts], self.y[rows])]]
        return self.take(rows)


def corrected(probabilities: Floats, correction: Floats | None) -> Floats:
    """Probabilities from oversampled rows, at the real rates."""
    if correction is None:
        return probabilities
    scaled = probabilities * correction
    return scaled / scaled.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Predictor(Stored):
    """A fitted learner as plain data. Every prediction, the report's own included, comes from this."""

    blanks: ClassVar[str] = "were filled with the training median"
    unseen: ClassVar[str] = "were scored as the training average"
    holds_training_rows: ClassVar[bool] = False
    has_few_scores: ClassVar[bool] = False
    """Its scores fall on a few values of its own, which a refit's would miss."""

    def predict(self, x: Encoded) -> Floats:
        """A row of class probabilities per record, or one column of numbers."""
        raise NotImplementedError

    @property
    def changes_chance(self) -> bool:
        """Whether its number is what a contact adds to the chance of an event."""
        return False

    def consulted(self, x: Encoded) -> Mask | bool:
        """For each row and input, whether the row's score rests on it."""
        return True

    def skipped(self, x: Encoded) -> list[str]:
        """Notes on values that it could not use, beyond blanks and unseen levels."""
        return []

    def unusable(self, x: Encoded, blank: Mask) -> Mask:
        """For each row and input, whether training met nothing like that value, or that blank."""
        found = np.zeros(blank.shape, bool)
        for at, one in enumerate(x.inputs):
            if isinstance(one, NumberInput):
                found[:, at] = (blank[:, at] & (not one.had_blanks)) | one.are_codes(x.values[:, at])
            elif (
                isinstance(one, CategoryInput) and not one.part
            ):  # A date in a new month still has its trend.
                found[:, at] = x.values[:, at] == UNSEEN
        return found & self.consulted(x)

    def more_scores(self, x: Encoded) -> dict[str, Array]:
        """Further columns for a table of scores, such as an interval."""
        return {}

    def lighter(self) -> "Predictor":
        """One that predicts nearly the same at less cost, for a check that predicts many times."""
        return self

    def trimmed(self) -> "tuple[Predictor, list[int]] | None":
        """The same without the inputs that it ignores, and the positions of the rest, if it can tell."""
        return None

    def members(self) -> Sequence["Predictor"]:
        """Those that it averages, or else itself."""
        return [self]

    def formulas(self, sheet: FormulaSheet) -> list[Calculation]:
        """Adds its working to the sheet, and gives the number or each class's probability."""
        raise NotImplementedError


@dataclass(frozen=True)
class Fit:
    """What fitting found, as plain data. A learner's subclass adds whatever its report needs."""

    predictor: Predictor
    fitted: Floats | None = field(default=None, kw_only=True)
    """The predictions for the training rows, where fitting has found them already."""
    out_of_fold: Floats | None = field(default=None, kw_only=True)
    """Where fitting found them: training rows' predictions by fits that did not see them, or NaN."""


@dataclass(frozen=True)
class Learner(Options):
    """A subclass's fields are its options."""

    title: ClassVar[str] = "A model"
    tasks: ClassVar[tuple[str, ...]] = TASKS
    most_classes: ClassVar[int] = MAX_CLASSES
    bins_codes: ClassVar[bool] = False
    """It gives a code such as −999 a bin of its own, where other learners take it for a blank."""
    prefers_complete_rows: ClassVar[bool] = False
    sets_blanks_apart: ClassVar[bool] = False
    """With no term for a blank, it fills one a hair below the median, where a question can part them."""
    search_space: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """The settings that a comparison may try."""
    textbook: ClassVar[bool] = True
    """Its probability is a figure that a student can check, so the calibrated one goes beside it."""
    rows_to_calibrate_on: ClassVar[int] = 100
    """Refits go on until they have predicted this many. A learner whose refits are cheap asks for more."""
    folds_to_check_with: ClassVar[int] = 5
    """Fewer make each refit quicker, and less like the model."""
    rows_to_check_with: ClassVar[int] = 5_000
    """More rows than this would hardly change how far a refit's predictions can be trusted."""

    @property
    def sets_priors(self) -> bool:
        """Whether its probabilities ignore the training shares, so that oversampling needs no correction."""
        return False

    @property
    def name(self) -> str:
        return LEARNERS.name_of(type(self))

    @property
    def coverage(self) -> float:
        """The share of actual values that a prediction interval should hold."""
        return 0.95

    @property
    def keeps_own_interval(self) -> bool:
        """Whether its predictor's interval stands even where the errors do not bear it out."""
        return False

    def given_priors(self, target: Target) -> Floats | None:
        """Each class's share of new rows, where the user has stated it."""
        return None

    def settled(self, fit: Any) -> "Learner":
        """With the settings that the fit chose, so that a refit need not search again."""
        return self

    def fit(self, training: Training) -> Fit:
        raise NotImplementedError


@contextmanager
def ignore_convergence() -> Iterator[None]:
    """Silences the warning at the step limit, which is a setting here and means nothing to users."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # scikit-learn turns Ctrl-C into this warning, and would hand back a half-trained model.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning:
            raise KeyboardInterrupt from None


@contextmanager
def ignore_many_classes() -> Iterator[None]:
    """Silences scikit-learn's doubt that many classes in few rows are classes, which the task has settled."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield
