"""Worksheet functions for distances and nearest neighbours."""

from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, numbers
from sheetminer.core.options import Choice, Flag
from sheetminer.core.words import count
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import (
    as_dataset,
    as_inputs,
    categories_of,
    complete,
    rows_in_use,
    with_outcome,
)
from sheetminer.excel.functions.models import AllClasses, fit_all_rows, predicted
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.cache import cached
from sheetminer.excel.worksheet.declare import New, NewRows, PerRow, X, Y, cells, worksheet_function
from sheetminer.io.cells.numerals import looks_like_number
from sheetminer.models.learners.knn import Knn
from sheetminer.models.model import Model
from sheetminer.models.options import Count
from sheetminer.models.target import CLASSIFY, TASKS
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, NumberInput, TrendInput, fit_inputs
from sheetminer.preprocessing.levels import level_codes
from sheetminer.preprocessing.missing_codes import without_codes
from sheetminer.stats.points.neighbours import TIE_TOLERANCE

Point = Annotated[pd.DataFrame, NewRows("Point", "One row, with the columns of x.", single=True)]
K = Annotated[int, Count("Neighbours", "How many neighbours.")]
Standardise = Annotated[
    bool, Flag("Standardise", "TRUE, the default, puts numbers on one scale; FALSE keeps their own units.")
]
_NORMS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}
_INPUTS = ("Age", "Income")
_X, _POINT = cells(*_INPUTS), cells(*_INPUTS, rows=1)


@worksheet_function(Example("bank", point=_POINT, x=_X), "This row of `x` has a blank or an error in it.")
def sm_knn_distance(
    point: Point,
    x: X,
    scale: Annotated[bool, Flag("Standardise", "TRUE puts numbers on one scale. By default FALSE.")] = False,
    metric: Annotated[
        str, Choice("Metric", "euclidean (the default), manhattan or chebyshev.", tuple(_NORMS))
    ] = "euclidean",
) -> PerRow:
    """The distance from a point to each row.

    By default it is plain Euclidean distance, equal to SQRT(SUMXMY2(point, row)). A differing category,
    or TRUE against FALSE, adds 2 to the squared distance. A date counts in days.
    """
    if scale and len(_candidates(x)) < 2 and any(isinstance(one, NumberInput) for one in _encoded(x).inputs):
        raise SheetminerError(
            "One row has no spread to scale by. Give `x` all the rows, and the answer spills.", option="scale"
        )
    distances = np.linalg.norm(_offsets(point, x, scale), _NORMS[metric], axis=1)
    rows_in_use(~np.isnan(distances), "a blank or an error")
    return PerRow(distances, ["distance"])


@worksheet_function(Example("bank", point=_POINT, x=_X, k=5))
def sm_knn_neighbors(point: Point, x: X, k: K, scale: Standardise = True) -> Array:
    """The row number and the distance of the k nearest rows, nearest first.

    Rows are counted from the first row of data. Rows tied at the k-th distance are all listed, since all
    of them vote. A row with a blank or an error is no neighbour.
    """
    filled = _candidates(x)
    if k > len(filled):
        raise SheetminerError(
            f"`k` is {k:,}, but `x` has only {count(len(filled), 'row')} with no blank.", option="k"
        )
    distances = np.linalg.norm(_offsets(point, x, scale)[filled], axis=1)
    for one in _encoded(x).inputs:
        if isinstance(one, CategoryInput) and level_codes(point[one.column], one.levels)[0] < 0:
            tell(f'No row has the point\'s "{one.column}", so it is as far from one level as from another.')
    order = np.argsort(distances, kind="stable")
    nearest = order[distances[order] <= distances[order[k - 1]] * (1 + TIE_TOLERANCE)]
    return np.column_stack([filled[nearest] + 1, distances[nearest]])


@worksheet_function(Example("bank", new=cells(*_INPUTS, rows=3), x=_X, y=cells("Personal Loan"), k=5))
def sm_knn_predict(
    new: New,
    x: X,
    y: Y,
    k: K,
    scale: Standardise = True,
    *,
    task: Annotated[
        str | None,
        Choice("Task", "classify or predict. Needed only when y holds a few whole numbers.", TASKS),
    ] = None,
    all_classes: AllClasses = False,
) -> PerRow:
    """The class or the value of each new row, from its k nearest rows.

    A new row with a blank, or with a level that x does not have, gives #N/A.
    """
    if codes := _codes(x):
        new = new.mask(new.isin(codes))
    return predicted(_fit(x, y, k, scale, task), new, all_classes=all_classes)


@cached
def _codes(x: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    data = as_dataset(x)
    return {name: codes for name in x if (codes := data.meaning(name).codes)}


@cached
def _fit(x: pd.DataFrame, y: pd.Series, k: int, scale: bool, task: str | None) -> Model:
    x, y = with_outcome(without_codes(as_dataset(x), list(x)).frame, y)
    whole = complete(x, "k-Nearest Neighbours")
    x, y = x[whole].reset_index(drop=True), y[whole].reset_index(drop=True)
    # As the event, a class of a row or two is kept: its rows are neighbours like any other.
    is_of_classes = (task == CLASSIFY or kind_of(y) is ColumnKind.TEXT) and y.nunique() > 2
    rarest = label(y.value_counts().index[-1]) if is_of_classes else None
    model = fit_all_rows(x, y, Knn(k=k, scale=scale), rarest, task)[0]
    if model.target.classes:
        tell(f"A tied vote goes to the {'event' if model.target.is_binary else 'commoner class'}.")
    return model


@cached
def _candidates(x: pd.DataFrame) -> Ints:
    as_inputs(x)
    return np.flatnonzero(rows_in_use(x.notna().all(axis=1).to_numpy(), "a blank or an error"))


@cached
def _encoded(x: pd.DataFrame) -> Encoded:
    """With NaN right across each row that has a blank. Those rows set no scale, as in `_fit`."""
    whole = x.notna().all(axis=1).to_numpy()
    inputs = fit_inputs(x[whole] if whole.any() else x, categories_of(as_dataset(x), x))
    # A date is its number of days, as it is to SUMXMY2.
    dates = {name: TrendInput.fit(x[name]) for name in x if kind_of(x[name]) is ColumnKind.DATE}
    found = Encoded.of(list({one.column: dates.get(one.column, one) for one in inputs}.values()), x)
    found.values[~whole] = np.nan
    return found


def _offsets(point: pd.DataFrame, x: pd.DataFrame, scale: bool) -> Floats:
    """From the point to each row. Two levels that differ lie as far apart as their dummies would."""
    if (blank := pd.isna(point.to_numpy()[0])).any():
        name = point.columns[blank.argmax()]
        raise SheetminerError(
            f'`point` has no "{name}", so it has no distance to anything.', option="point", column=name
        )
    if not scale and (plain := _plain_numbers(x)) is not None:
        return plain - point.to_numpy(float)
    rows = _encoded(x)
    for one in (
        one
        for one in rows.inputs
        if isinstance(one, CategoryInput) and kind_of(x[one.column]) is ColumnKind.TEXT
    ):
        # In a single row, a word such as tbd has no numbers below it to show that it is no label.
        if looks_like_number(label(point[one.column].iloc[0])) and not any(
            map(looks_like_number, one.levels)
        ):
            numbers(x[one.column])
    gaps, differing = rows.values - Encoded.of(rows.inputs, point).values, rows.is_category
    if scale:
        gaps /= [one.sd if isinstance(one, NumberInput) else 1 for one in rows.inputs]
    return np.hstack([gaps[:, ~differing], *[np.sign(gaps[:, differing])] * 2])


@cached
def _plain_numbers(x: pd.DataFrame) -> Floats | None:
    return x.to_numpy(float, na_value=np.nan) if all(kind.kind in "iuf" for kind in x.dtypes) else None
