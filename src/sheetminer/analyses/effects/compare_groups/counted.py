"""Tells a table of counts, with a row for each combination of labels, from one with a row for each case."""

import math

import pandas as pd

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import is_whole
from sheetminer.data.dataset import Dataset
from sheetminer.schema.meaning import MEASURES
from sheetminer.schema.naming import names_cases

_MOST_ROWS = 20_000


def refuse_a_table_of_counts(data: Dataset, by: str, value: str) -> None:
    """Asks for the counts, where each group has one row for each outcome, or for each of its kinds."""
    if len(data) > _MOST_ROWS or data.meaning(value).adds_up:
        return
    others = {name: data.meaning(name) for name in data.columns if name not in (by, value)}
    kinds = [name for name, one in others.items() if one.role not in MEASURES and not one.identifies]
    wholes = [name for name, one in others.items() if one.role in MEASURES and is_whole(data[name])]
    counts = [name for name in wholes if data[name].min() >= 0]
    if not counts:
        return
    # A table of counts may leave out its zeros, but then it takes a name like Freq to tell it.
    is_named = data.meaning(value).role not in MEASURES and any(map(names_cases, counts))
    is_crossed = _filled(data, [by, value]) == 1 or _filled(data, [by, value, *kinds]) > (
        0.5 if is_named else 0.999
    )
    if is_crossed or (is_named and _is_even(data, by, value)):
        raise SheetminerError(
            f'Each group has one row for each "{value}", as in a table of counts. Which column says how '
            "many cases a row stands for? Name it in `counts`.",
            option="counts",
            choices=counts,
        )


def _is_even(data: Dataset, by: str, value: str) -> bool:
    """Whether every group has just as many rows of each outcome, which cases would have only by a fluke."""
    return len(pd.crosstab(data[by], data[value]).drop_duplicates()) == 1


def _filled(data: Dataset, labels: list[str]) -> float:
    """The share of their possible combinations that the table has, or 0 if any comes twice."""
    table = data.frame[labels]
    return 0 if table.duplicated().any() else len(table) / math.prod(table.nunique(dropna=False).tolist())
