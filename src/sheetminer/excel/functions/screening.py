"""Worksheet functions that screen inputs: VIF, weight of evidence and information value."""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.binning import Binning, Bins
from sheetminer.analyses.shared.inflation import design
from sheetminer.analyses.shared.inputs import screening_inputs
from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of
from sheetminer.core.options import Event, Flag
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import as_inputs, events, never_met, with_outcome
from sheetminer.excel.values import NA, ErrorValue
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.cache import cached
from sheetminer.excel.worksheet.declare import (
    Cells,
    NewRows,
    OneColumn,
    OneOrList,
    PerRow,
    X,
    Y,
    cells,
    worksheet_function,
)
from sheetminer.preprocessing.missing_codes import without_codes
from sheetminer.stats.binning.woe import WoeBins

Input = Annotated[pd.Series, OneColumn("Input", "One column, with or without its header.")]
BinsText = Annotated[
    str | tuple[str, ...] | None,
    OneOrList(
        "Bins",
        "The most bins, or your own cuts, such as {30,45,60} or {45}. By default they are found from y.",
    ),
]
_LARGEST = 1e308
_X, _Y = cells("Income"), cells("Personal Loan")


@worksheet_function(
    Example("bank", x=cells("Age", "Experience", "Income")),
    "The column is constant, so its VIF is undefined.",
)
def sm_vif(
    x: Annotated[pd.DataFrame, Cells("Inputs", "Two or more columns, with or without their header row.")],
    *,
    plain: Annotated[
        bool,
        Flag("Plain numbers", "TRUE gives only the numbers, for MAX and the like, with 1E+308 for infinite."),
    ] = False,
) -> list[tuple[str, Any]] | Floats:
    """The name and the variance inflation factor of each column.

    It is worked out on the rows with no blank. A category has its generalised VIF.
    A column that the others give exactly shows the word infinite.
    """
    frame, categories = screening_inputs(without_codes(as_inputs(x), list(x)), list(x), None, ())
    if frame.shape[1] < 2:
        raise SheetminerError("VIF compares columns, and `x` has only one.", option="x")
    found = design(frame, categories)
    tell(*found.notes)
    vifs = found.collinearity.inflation().vif
    return vifs.clip(max=_LARGEST) if plain else list(zip(found.inputs, vifs, strict=True))


@worksheet_function(Example("bank", x=_X, y=_Y), "The bin has no rows, so it has no event rate.")
def sm_woe(x: Input, y: Y, event: Event = None, bins: BinsText = None) -> pd.DataFrame:
    """The table of a column's bins and their weight of evidence, with a heading row.

    WoE is ln(share of non-events / share of events), so below 0 the event is commoner than average.
    """
    return _bins_of_one(x, y, event, bins).table()


@worksheet_function(Example("bank", new=cells("Income", rows=3), x=_X, y=_Y))
def sm_woe_value(
    new: Annotated[pd.DataFrame, NewRows("New values", "One or more values of the column x.")],
    x: Input,
    y: Y,
    event: Event = None,
    bins: BinsText = None,
) -> PerRow:
    """The weight of evidence of each new value.

    A level or a blank that x does not have gives #N/A.
    """
    fitted, values = _bins_of_one(x, y, event, bins), new.iloc[:, 0]
    failures: list[ErrorValue | None] = [_too_thin(str(x.name), fitted)] * len(values)
    for row in np.flatnonzero(fitted.index(values) < 0).tolist():
        failures[row] = never_met(str(x.name), values.iloc[row])
    return PerRow(fitted.code(values), [f"{x.name} WoE"], failures=failures)


@worksheet_function(Example("bank", x=cells("Age", "Income", "Education"), y=_Y))
def sm_iv(x: X, y: Y, event: Event = None, bins: BinsText = None) -> list[tuple[str, Any]]:
    """The name and the information value of each column.

    It is #N/A for a column whose every level is too rare to judge.
    """
    return [(name, _too_thin(name, one) or one.iv) for name, one in _fit(x, y, event, bins).items()]


def _too_thin(name: str, fitted: WoeBins) -> ErrorValue | None:
    """With all of its levels in one bin a column would seem to say nothing, whatever it does say."""
    if not fitted.pooled or fitted.pooled < len(fitted.levels):
        return None
    return ErrorValue(
        NA,
        f'Each of the {fitted.pooled:,} levels of "{name}" has too few rows for a WoE. Group them in `bins`.',
    )


def _bins_of_one(
    x: pd.Series, y: pd.Series, event: str | None, bins: str | tuple[str, ...] | None
) -> WoeBins:
    if kind_of(x) is ColumnKind.DATE:
        raise SheetminerError(
            "`x` holds dates. Give a part of them, such as MONTH or WEEKDAY, instead.", option="x"
        )
    return _fit(x, y, event, bins)[str(x.name)]


@cached
def _fit(
    x: pd.DataFrame | pd.Series, y: pd.Series, event: str | None, bins: str | tuple[str, ...] | None
) -> dict[str, WoeBins]:
    inputs, y = with_outcome(pd.DataFrame(x), y)
    frame, categories = screening_inputs(as_inputs(inputs), list(inputs), None, ())
    if isinstance(bins, tuple) and "=" not in bins[0]:
        binning = Binning(",".join(bins))  # As text they are cuts, though there be only one.
    else:
        binning = Binning(None if bins is None else Bins("", "").parse(bins, list(inputs)))
    if isinstance(most := binning.bins, int):
        if most > 1 / binning.min_share:
            raise SheetminerError(
                f"No column is given so many bins as {most}. For a cut there, write `bins` as {{{most}}}.",
                option="bins",
            )
        tell(f"A column has at most {most} bins. For one cut, write `bins` in braces.")
    found = binning.fit(frame, events(y, event)[0] == 1, categories)
    for name, one in found.items():
        if one.pooled > 1:
            tell(f'{one.pooled:,} rare levels of "{name}" share one bin, and so one WoE.')
    return found
