"""What to chart."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from sheetminer.analyses.shared.plots import Groups
from sheetminer.analyses.shared.strata import strata
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Column, Columns, Flag, Number, Text
from sheetminer.core.parameters import Options
from sheetminer.data.dataset import Dataset


@dataclass(frozen=True)
class ChartOptions(Options):
    inputs: Annotated[
        list[str] | None,
        Columns(
            "Inputs",
            "The columns to chart: x then y for a scatter, the levels for bars, lines and heat maps, and the "
            "actual amounts for a bullet graph.",
        ),
    ] = None
    by: Annotated[
        str | None, Column("By group", "The column whose groups get a box, a colour or a bullet each.")
    ] = None
    bin_width: Annotated[
        float | None, Number("Bin width", "The width of a histogram's bars. By default a round one.", above=0)
    ] = None
    value: Annotated[
        str | None,
        Column("Amount", "The column that bars, lines and heat maps add up. By default it counts rows."),
    ] = None
    average: Annotated[
        bool | None,
        Flag("Average", "Chart the mean, and not the total. By default only for a price or a rate."),
    ] = None
    shares: Annotated[bool, Flag("As shares", "Make every stacked bar 100% long.")] = False
    goal: Annotated[
        str | None,
        Text("Goal", "A bullet graph's target: one number for each bullet, or a column that is added up."),
    ] = None
    bands: Annotated[
        str | None,
        Text("Bands", "The shares of the goal where poor and fair end. By default 60%, 90%.", advanced=True),
    ] = None


def only_input(request: ChartOptions, what: str) -> str:
    if not request.inputs or len(request.inputs) > 1:
        raise SheetminerError(f"Name one column in `inputs`: {what}.", option="inputs")
    return request.inputs[0]


def charted_groups(data: Dataset, column: str | None, most: int) -> Groups:
    if column is None:
        return np.zeros(len(data), int), ["All rows"]
    codes, labels = strata(data, column)
    if len(labels) > most:
        raise SheetminerError(
            f'"{column}" has {len(labels):,} groups, and this chart has room for {most}. Pool its rare '
            "levels with transform first.",
            column=column,
        )
    return codes, labels
