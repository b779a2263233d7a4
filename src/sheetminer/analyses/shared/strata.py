"""The groups that a stratified draw keeps in proportion."""

from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Ints
from sheetminer.core.kinds import BLANK, ColumnKind, kind_of, label, levels
from sheetminer.core.words import number
from sheetminer.data.dataset import Dataset

_MOST_NUMERIC_STRATA = 20


def labelled_levels(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's position among the sorted levels, and their labels. Any blanks are the last level."""
    codes, values = levels(column)
    labels = [label(value) for value in values]
    return codes % (len(values) + 1), [*labels, BLANK] if (codes < 0).any() else labels


def levels_as_they_come(data: Dataset, column: str) -> tuple[Ints, list[Any]]:
    """As `levels`, but in the order of the user's rows, unless they have one of their own that it breaks."""
    order = np.argsort(data.rows, kind="stable")
    codes, values = pd.factorize(data[column].iloc[order])
    known = [level for level in data.meaning(column).order if level in values]
    # November, December and January are in order, though they run into the next year.
    if known and not any(list(values) == known[at:] + known[:at] for at in range(len(known))):
        return pd.Index(known).get_indexer(data[column]), known
    data.note(f'"{column}" is text, so its levels stand in the order in which they first appear.')
    return codes[np.argsort(order)], list(values)


def strata(data: Dataset, column: str) -> tuple[Ints, list[str]]:
    """Each row's group and the groups' names. Blanks are a group, and measurements go by fifths."""
    values = data[column]
    if (
        kind_of(values) is not ColumnKind.NUMBER
        or values.nunique() <= _MOST_NUMERIC_STRATA
        or data.meaning(column).is_code
    ):
        return labelled_levels(values)
    codes, names = labelled_levels(pd.qcut(values.rank(), 5, labels=False, duplicates="drop"))
    ranges = values.groupby(codes).agg(["min", "max"]).dropna()
    names[: len(ranges)] = [f"{number(low)} to {number(high)}" for low, high in ranges.to_numpy()]
    data.note(f'"{column}" is a measurement, so its rows were grouped into fifths by size.')
    return codes, names
