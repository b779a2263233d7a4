"""What a model predicts: classes or a number."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_whole, kind_of, label, levels, numbers
from sheetminer.core.stored import Stored
from sheetminer.preprocessing.levels import level_codes
from sheetminer.schema.labels import choose_event, plain_event

CLASSIFY, PREDICT = TASKS = ("classify", "predict")
MAX_CLASSES = 100
_MOST_AMBIGUOUS_VALUES = 10


@dataclass(frozen=True)
class Target(Stored):
    name: str
    classes: list[Any]
    """Empty for a number. Of two classes the event is the second, however they are spelt."""
    event: int
    shares: Floats
    """Of each class among the training rows."""
    guessed: bool = False
    """The event is only the rarer class. That ranks rows as well as any, but no money is spent on it."""

    @classmethod
    def fit(cls, training: pd.Series, task: str, event: object = None) -> "Target":
        name = str(training.name)
        if task == PREDICT:
            if not np.ptp(numbers(training)):
                raise SheetminerError(
                    f'"{name}" is the same in every training row, so there is nothing to predict.',
                    option="target",
                    column=name,
                )
            return cls(name, [], 0, np.empty(0))
        codes, values = levels(training)
        classes = [value if isinstance(value, int | float | str) else label(value) for value in values]
        if len(classes) < 2:
            raise SheetminerError(
                f'"{name}" has one class in the training rows, and a model needs at least two.',
                option="target",
                column=name,
            )
        if len(classes) > MAX_CLASSES:
            raise SheetminerError(
                f'"{name}" has {len(classes):,} classes, and the limit is {MAX_CLASSES}. Group them first.',
                option="target",
                column=name,
            )
        counts = np.bincount(codes)
        chosen = choose_event(classes, counts, name, event)
        if len(classes) == 2 and chosen == 0:
            classes, counts, chosen = classes[::-1], counts[::-1], 1
        return cls(name, classes, chosen, counts / counts.sum())

    @property
    def task(self) -> str:
        return CLASSIFY if self.classes else PREDICT

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def has_no_plain_event(self) -> bool:
        return bool(self.classes) and plain_event(self.classes) is None

    @property
    def labels(self) -> list[str]:
        return [label(value) for value in self.classes]

    @property
    def event_text(self) -> str:
        """The event as a sentence names it: `Bought = yes`."""
        return f"{self.name} = {self.labels[self.event]}"

    @property
    def measure(self) -> str:
        """The one figure by which a model of it is judged."""
        return "auc" if self.is_binary else "accuracy" if self.classes else "rmse"

    def encode(self, column: pd.Series) -> Array:
        """Numbers, or each class's position, which is negative for a class that training never saw."""
        return level_codes(column, self.labels) if self.classes else numbers(column)

    def outcomes(self, y: Array) -> Floats:
        """A column per class with a 1 for each row's own, or the number as one column."""
        return np.eye(len(self.classes))[y] if self.classes else y[:, None]

    def decide(self, probabilities: Floats, cutoff: float = 0.5) -> Ints:
        """Each row's class: the event from the cutoff up, or of many the likeliest, then the commoner."""
        if self.is_binary:
            return (probabilities[:, 1] >= cutoff).astype(int)
        commonest_first = np.argsort(-self.shares, kind="stable")
        return commonest_first[probabilities[:, commonest_first].argmax(axis=1)]

    def values(self, codes: Ints) -> Any:
        return pd.Series(self.classes).array.take(codes)


def choose_task(column: pd.Series, wanted: str | None, able: Collection[str], learner: str) -> str:
    name, distinct = column.name, column.nunique()
    if wanted is not None and wanted not in able:
        other = "classes" if wanted == CLASSIFY else "numbers"
        raise SheetminerError(
            f"{learner} cannot predict {other}. Leave out `task`, or choose another model.", option="task"
        )
    if kind_of(column) is ColumnKind.DATE and wanted != CLASSIFY:
        raise SheetminerError(
            f'"{name}" holds dates. Predict a number of days, or a class, instead.',
            option="target",
            column=name,
        )
    if wanted is not None or CLASSIFY not in able:
        return wanted or PREDICT
    if kind_of(column) is not ColumnKind.NUMBER or distinct <= 2:
        return CLASSIFY
    few = distinct <= _MOST_AMBIGUOUS_VALUES and is_whole(column)
    if few and PREDICT in able:
        raise SheetminerError(
            f'"{name}" holds {distinct} different whole numbers, which could be classes or amounts. '
            "Set the `task` option to classify or predict.",
            option="task",
            column=name,
            choices=(CLASSIFY, PREDICT),
        )
    if not few and PREDICT not in able:
        raise SheetminerError(
            f'{learner} predicts classes, and "{name}" holds {distinct:,} different numbers. Choose a model '
            "that predicts numbers, or set `task` to classify if they really are classes.",
            option="task",
            column=name,
        )
    return CLASSIFY if few else PREDICT
