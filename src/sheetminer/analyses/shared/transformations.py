"""Fits each kind of transformation to the training rows."""

import itertools
from collections.abc import Callable, Sequence
from typing import cast, get_args

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.steps import ColumnNamer
from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label, levels, numbers
from sheetminer.core.words import number
from sheetminer.io.cells.dates import as_dates
from sheetminer.preprocessing.coding import Cut, Dummies, Pool
from sheetminer.preprocessing.dates import DatePart, DaysBetween, Part
from sheetminer.preprocessing.encoding import MAX_DESIGN_CELLS, MAX_DESIGN_COLUMNS, CategoryInput
from sheetminer.preprocessing.scaling import Logarithm, Rescale
from sheetminer.preprocessing.step import Step
from sheetminer.stats.missing_codes import beyond, fenced, find_sentinels
from sheetminer.stats.summaries import mean_and_sd, sorted_values

PARTS = get_args(Part)
USUAL_PARTS = ("month", "weekday", "hour", "time_of_day")


class UnsuitableColumn(SheetminerError):
    """The column is passed over where it was chosen by default, and refused where it was named."""


def _varying(column: pd.Series) -> Floats:
    present = sorted_values(numbers(column))
    if not len(present) or present[0] == present[-1]:
        raise UnsuitableColumn(f'"{column.name}" does not vary in the rows that are learned from.')
    return present


def standardise(column: pd.Series, namer: ColumnNamer) -> list[Step]:
    return [Rescale(str(column.name), namer(f"{column.name} (z)"), *mean_and_sd(_varying(column)))]


def min_max(column: pd.Series, namer: ColumnNamer) -> list[Step]:
    low, high = _varying(column)[[0, -1]].tolist()
    return [Rescale(str(column.name), namer(f"{column.name} (min-max)"), low, high - low)]


def log(column: pd.Series, namer: ColumnNamer) -> list[Step]:
    if (low := float(_varying(column)[0])) < 0:
        raise UnsuitableColumn(
            f'"{column.name}" goes down to {number(low)}, and a negative number has no logarithm.'
        )
    return [Logarithm(str(column.name), namer(f"{column.name} (log)"), float(low == 0))]


def cut(column: pd.Series, namer: ColumnNamer, cuts: Callable[[Floats], Floats]) -> list[Step]:
    values = _varying(column)
    distinct, counts = np.unique(values, return_counts=True)
    sentinels = find_sentinels(distinct, counts.astype(float))
    points = cuts(values[~np.isin(values, sentinels)])
    sentinels = beyond(points, sentinels)
    return [Cut(str(column.name), namer(f"{column.name} (bin)"), fenced(points, sentinels), sentinels)]


def dummies(column: pd.Series, namer: ColumnNamer, drop_first: bool, rows: int) -> list[Step]:
    source = CategoryInput.fit(column)
    if (size := len(source.levels)) < 2:
        raise UnsuitableColumn(f'"{column.name}" has one level in the rows that are learned from.')
    if size > MAX_DESIGN_COLUMNS or size * rows > MAX_DESIGN_CELLS:
        raise UnsuitableColumn(
            f'"{column.name}" has {size:,} levels, and the limit is {MAX_DESIGN_COLUMNS:,} dummies or '
            f"{MAX_DESIGN_CELLS:,} cells. Pool its rare levels first."
        )
    return [Dummies(source, [namer(f"{column.name}={level}") for level in source.levels[drop_first:]])]


def pool(column: pd.Series, namer: ColumnNamer, min_share: float, most: int | None = None) -> list[Step]:
    codes, values = levels(column)
    sizes = np.bincount(codes[codes >= 0], minlength=len(values))
    common = sizes >= round(min_share * len(column), 6)
    if most:
        common[np.argsort(-sizes, kind="stable")[most:]] = False
    if common.all() or not common.any():
        raise UnsuitableColumn(f'{"No" if common.all() else "Every"} level of "{column.name}" is rare.')
    kept = [label(value) for value in itertools.compress(values, common)]
    return [Pool(str(column.name), namer(f"{column.name} (pooled)"), kept)]


def date_parts(column: pd.Series, namer: ColumnNamer, parts: Sequence[str], only_varying: bool) -> list[Step]:
    name, dates = str(column.name), as_dates(column)
    if only_varying:
        parts = [one for one in parts if DatePart(name, name, cast(Part, one)).varies_in(dates)]
    if not parts:
        raise UnsuitableColumn(f'No part of the date "{name}" varies in the rows that are learned from.')
    return [DatePart(name, namer(f"{name} ({one.replace('_', ' ')})"), cast(Part, one)) for one in parts]


def days_between(dates: pd.DataFrame, namer: ColumnNamer, in_order: bool) -> list[Step]:
    """A step for each pair of dates. Unless they are `in_order`, the usually earlier one is the start."""
    steps: list[Step] = []
    for start, end in itertools.combinations(dates, 2):
        if not in_order and (dates[start] > dates[end]).sum() > (dates[start] < dates[end]).sum():
            start, end = end, start
        steps.append(DaysBetween(start, end, namer(f"{start} to {end} (days)")))
    return steps
