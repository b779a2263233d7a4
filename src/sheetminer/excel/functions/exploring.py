"""Worksheet functions that describe columns: summaries, correlations, outliers and components."""

from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.explore.correlations import matrix_frame
from sheetminer.analyses.prepare.pca import FittedPca, loadings_frame
from sheetminer.analyses.shared.inputs import numeric_inputs
from sheetminer.analyses.shared.options import Reach, Repeat, Rule, Scale
from sheetminer.analyses.shared.profile import profile
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Choice, WholeNumber
from sheetminer.core.progress import track
from sheetminer.core.words import count, number
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import as_dataset, as_inputs, complete
from sheetminer.excel.values import NA, ErrorValue
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import Cells, PerRow, cells, worksheet_function
from sheetminer.preprocessing.missing_codes import without_codes
from sheetminer.stats.inference.correlation import METHODS, correlations
from sheetminer.stats.summaries import outlier_limits

Numbers = Annotated[pd.DataFrame, Cells("Numbers", "Columns of numbers, with or without their header row.")]
Lists = Annotated[
    pd.DataFrame,
    Cells("Columns", "One or more columns, with or without their header row.", may_run_across=True),
]
_FEWEST_TO_JUDGE = 3
_X = cells("Age", "Experience", "Income")


def _measured(x: pd.DataFrame) -> pd.DataFrame:
    """With a blank for each code such as −999, as the buttons have it."""
    return without_codes(as_dataset(x), list(x)).frame


def _floats(x: pd.DataFrame) -> pd.DataFrame:
    return numeric_inputs(as_dataset(x), list(x))


@worksheet_function(
    Example("bank", x=_X), "This figure needs numbers: two for an SD, and three that vary for skew."
)
def sm_describe(x: Lists) -> pd.DataFrame:
    """A table of each column's count, blanks, mean, SD, quartiles and skew, with a heading row."""
    return pd.DataFrame([profile(column) for _, column in _measured(x).items()])


@worksheet_function(Example("bank", x=_X), "One of the two columns does not vary on the rows that have both.")
def sm_correl(
    x: Numbers,
    method: Annotated[
        str, Choice("Method", "pearson (the default), spearman or kendall.", METHODS)
    ] = "pearson",
) -> pd.DataFrame:
    """The matrix of correlations, with the columns' names along its top and side.

    Each pair is measured on the rows that have both values.
    """
    if x.shape[1] < 2:
        raise SheetminerError("Correlation compares columns, and `x` has only one.", option="x")
    if (x := _measured(x)).isna().any(axis=None):
        tell(f"Left out of some pairs for having a blank: {count(x.isna().any(axis=1).sum(), 'row')}.")
    return matrix_frame(list(x), correlations(_floats(x), method, track=track).r)


@worksheet_function(Example("bank", x=cells("Mortgage")))
def sm_outlier(x: Lists, rule: Rule = "sigma", reach: Reach = None, repeat: Repeat = False) -> PerRow:
    """TRUE for each value that is an outlier in its column, and FALSE for the others and for blanks."""
    if len(x) < _FEWEST_TO_JUDGE:
        raise SheetminerError(
            "A value is an outlier only among others. Give `x` all the rows, and the answer spills.",
            option="x",
        )
    flags = []
    for name, column in _floats(x).items():
        limits = outlier_limits(column.to_numpy(), rule, reach, repeat)
        if limits is None and column.nunique() > 1:
            why = f'The quartiles of "{name}" are equal, so this rule cannot judge it. Use sigma.'
            flags.append(np.fromiter([ErrorValue(NA, why)] * len(column), object))
            continue
        low, high = limits or (-np.inf, np.inf)
        flags.append((column < low) | (column > high))
        if limits:
            tell(f'In "{name}", an outlier is below {number(low)} or above {number(high)}.')
    return PerRow(np.column_stack(flags), [f"{name} outlier" for name in x])


@worksheet_function(Example("bank", x=_X, components=2))
def sm_pca(
    x: Numbers,
    components: Annotated[
        int | None,
        WholeNumber("Components", "How many. By default the fewest that hold 90% of the variance."),
    ] = None,
    scale: Scale = True,
    show: Annotated[
        str, Choice("Show", "scores (the default), loadings or variance.", ("scores", "loadings", "variance"))
    ] = "scores",
) -> pd.DataFrame | PerRow:
    """The principal component scores of each row of data, or a table of the loadings or the variance.

    A row with a blank is left out, and its scores are #N/A.
    """
    data = without_codes(as_inputs(x), list(x))
    whole = complete(data.frame, "Principal Components")
    found = FittedPca.of(data.take(whole), list(x), None, scale)
    step = found.first(components)
    if show == "variance":
        return found.variance()[:components]
    if show == "loadings":
        return loadings_frame(step)
    blank = ErrorValue(NA, "This row has a blank or an error in it.")
    return PerRow(
        step.apply(data.frame).to_numpy(), step.names, failures=[None if one else blank for one in whole]
    )
