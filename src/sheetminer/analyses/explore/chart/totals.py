"""Reports that chart a count, a total or a mean for each level, by group: bars, lines and heat maps."""

from typing import Any

import numpy as np
import pandas as pd

from sheetminer.analyses.explore.chart.request import ChartOptions, charted_groups, only_input
from sheetminer.analyses.shared.combining import is_averaged
from sheetminer.analyses.shared.inputs import complete_rows
from sheetminer.analyses.shared.plots import COLOURS
from sheetminer.analyses.shared.strata import levels_as_they_come
from sheetminer.core import names
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import Chart, Mark, Series, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, levels, numbers
from sheetminer.core.notices import Code
from sheetminer.core.result import Result
from sheetminer.core.words import number
from sheetminer.data.dataset import Dataset

_MOST_LEVELS, _MOST_HEAT_COLUMNS = 60, 31


def bars(data: Dataset, request: ChartOptions) -> Result:
    across = only_input(request, "the one whose levels are the bars")
    table, what, findings = _totals(data, request, *charted_groups(data, across, _MOST_LEVELS), COLOURS)
    drawn = Chart("column", table.title, across, what, _series(table), size="full")
    return Result(findings, [drawn, table], main="totals")


def lines(data: Dataset, request: ChartOptions) -> Result:
    across = only_input(request, "the one that runs along the bottom, such as a date")
    data = complete_rows(data, {"inputs": across})
    is_scale = kind_of(data[across]) in (ColumnKind.NUMBER, ColumnKind.DATE)
    codes, values = levels(data[across]) if is_scale else levels_as_they_come(data, across)
    table, what, findings = _totals(data, request, codes, values, COLOURS)
    # A value with a gap on either side has no line to show it.
    series = _series(
        table, "line+points" if len(values) == 1 or table.frame.isna().any(axis=None) else "line"
    )
    drawn = Chart("scatter" if is_scale else "line", table.title, across, what, series, size="full")
    return Result(findings, [drawn], [Sheet("Figures", [table])], main="totals")


def heat_map(data: Dataset, request: ChartOptions) -> Result:
    down = only_input(request, "the one whose levels are the rows")
    if request.by is None:
        raise SheetminerError("Name in `by` the column whose groups run across the top.", option="by")
    table, _, findings = _totals(
        data, request, *charted_groups(data, down, _MOST_LEVELS), _MOST_HEAT_COLUMNS, heat=True
    )
    return Result(findings, [table], main="totals")


def _series(table: Table, mark: Mark = "bar") -> list[Series]:
    across, *groups = table.frame
    return [Series(name, table, across, name, mark) for name in groups]


def _totals(
    data: Dataset, request: ChartOptions, codes: Any, shown: list[Any], most_groups: int, heat: bool = False
) -> tuple[Table, str, list[str]]:
    """The table with a row for each level and a column for each group, what it holds, and its findings."""
    if request.average and not request.value:
        raise SheetminerError("Name in `value` the column to average.", option="value")
    across, (group, groups) = (request.inputs or [""])[0], charted_groups(data, request.by, most_groups)
    values = numbers(data[request.value]) if request.value else np.ones(len(data))
    if not (known := ~np.isnan(values)).any():
        raise SheetminerError("Every row is blank, so there is nothing to chart.", option="inputs")
    if not known.all():
        data.note(
            f'Blanks in "{request.value}" were left out: {(~known).sum():,}.',
            Code.ROWS_LEFT_OUT,
            request.value,
        )
    cell, shape, average = codes * len(groups) + group, (len(shown), len(groups)), request.average
    if average is None and request.value:
        average = is_averaged(data, request.value, cell, "average", ("yes", "no"))
    rows, sums = (
        np.bincount(cell[known], part, shape[0] * shape[1]).reshape(shape) for part in (None, values[known])
    )
    figures: Any = np.where(rows > 0, sums / np.maximum(rows, 1) if average else sums, np.nan)
    figures = figures if request.value else rows
    what = f"{'Mean' if average else 'Total'} {request.value}" if request.value else "Rows"
    columns: dict[str, Any] = {across: shown}
    for name, column in zip(groups if request.by else [what], figures.T, strict=True):
        columns[names.unused(name, columns)] = column
    table = Table(
        "totals",
        f"{what} by {across}" + (f" and {request.by}" if request.by else ""),
        pd.DataFrame(columns),
        headings={name: name for name in columns},
        missing="–",
        caption="A dash stands where there are no rows." if np.isnan(figures).any() else "",
        heat=list(columns)[1:] if heat else (),
    )

    def extreme(word: str, of: Floats, called: str) -> str:
        row, at = divmod(int((np.nanargmax if word == "highest" else np.nanargmin)(of)), len(groups))
        where = f"{across} = {label(shown[row])}" + (
            f" and {request.by} = {groups[at]}" if request.by else ""
        )
        return f"The {word} figure ({called}) is {number(of[row, at])}, where {where}."

    findings = [extreme(word, figures, what) for word in ("highest", "lowest")]
    is_a_guess = request.value and request.average is None and data.meaning(request.value).may_not_add_up
    if is_a_guess and rows.max() > 1:
        means = extreme("highest", figures / np.maximum(rows, 1), f"Mean {request.value}")
        findings[0] += f" {means} If it does not add up, as a temperature does not, turn `average` on."
    return table, what, findings
