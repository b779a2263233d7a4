"""A forecast's inputs as numbers: yes and no as 1 and 0, and other labels as a column each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_numeric, kind_of, label, numbers
from sheetminer.data.dataset import Dataset
from sheetminer.schema.labels import means_ordinary, means_yes

_MOST_LEVELS = 40


def encoded(data: Dataset, inputs: Sequence[str]) -> tuple[Dataset, list[str], set[str]]:
    """The table with its inputs as numbers, their names, and those of them that are yes or no."""
    flags: dict[str, np.ndarray] = {}
    ordered = []
    for name in inputs:
        found = _flags(data[name])
        flags |= found
        ordered += list(found) or [name]
    return replace(data, frame=data.frame.assign(**flags)), ordered, set(flags)


def _flags(column: pd.Series) -> dict[str, np.ndarray]:
    """The column as columns of 1 and 0, by name; none for a measurement. A blank is a no."""
    name = str(column.name)
    if is_numeric(column) or kind_of(column) is ColumnKind.DATE:
        values = np.nan_to_num(numbers(column))
        return {name: values} if np.isin(values, (0, 1)).all() else {}
    labels = column.fillna("").map(label)
    sizes = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) > _MOST_LEVELS:
        raise SheetminerError(
            f'"{name}" has {len(sizes):,} different labels, and an input may have {_MOST_LEVELS}. If it '
            "should hold numbers, mend its text. If it names the series, put it in `by`.",
            option="inputs",
            column=name,
        )
    marks = [one for one in sizes.index if not means_ordinary(one)]
    if all(map(means_yes, marks)):
        return {name: labels.isin(marks).to_numpy(float)}
    # With no label for an ordinary period, the commonest is one.
    marks = marks[1:] if len(marks) == len(sizes) > 1 else marks
    return {f"{name}: {one}": (labels == one).to_numpy(float) for one in sorted(marks)}
