from dataclasses import replace
from typing import Annotated

from sheetminer.analyses.shared.times import TimeOptions, with_time
from sheetminer.analyses.timeseries.forecast.inputs import encoded
from sheetminer.analyses.timeseries.forecast.many import report_many
from sheetminer.analyses.timeseries.forecast.one import report_one
from sheetminer.analyses.timeseries.forecast.projection import (
    MOST_AHEAD,
    Confidence,
    Horizon,
    Request,
    usual_horizon,
)
from sheetminer.analyses.timeseries.forecast.public_holidays import public_holidays
from sheetminer.analyses.timeseries.forecast.validation import held_out
from sheetminer.analyses.timeseries.panel import Panel, Roles, panel
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Address, Column, Columns, Text, WholeNumber
from sheetminer.core.preview import end_of_preview
from sheetminer.core.result import Result
from sheetminer.core.words import quoted
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.stats.forecasting.methods import Settings


@analysis(
    "Forecast",
    Group.TIME_SERIES,
    icon="ChartTrendline",
    example=Example("visitors", time="Date", value="Visitors"),
)
def forecast(
    data: Dataset,
    *,
    value: Annotated[str, Column("Value", "The series to forecast.")],
    options: TimeOptions,
    by: Annotated[
        list[str] | None,
        Columns("For each", "Columns such as Product or Store, to forecast each on its own."),
    ] = None,
    horizon: Horizon = None,
    settings: Settings,
    inputs: Annotated[
        list[str] | None,
        Columns(
            "What moves it",
            "Columns such as a price, or yes and no for a promotion. Give their future values in rows with a "
            "blank value.",
        ),
    ] = None,
    holidays: Annotated[
        str | None, Text("Holidays", "A country's code, such as US, DE or GB-ENG, to allow for its holidays.")
    ] = None,
    validation: Annotated[
        int | None,
        WholeNumber(
            "Periods to hold out",
            "Judge the method on this many of the last periods. By default as any partition column says.",
            least=0,
            most=MOST_AHEAD,
            advanced=True,
        ),
    ] = None,
    confidence: Confidence = 0.95,
    scheduler: Annotated[
        str | None, Address("Dask scheduler", "The address of a Dask cluster to forecast many series on.")
    ] = None,
) -> Result:
    """Forecast a series, or one for each product or store, with intervals.

    It allows for seasons, holidays, prices and promotions, closures, slow movers and one-off shocks. The
    method is tried from several points in the past, and shown against simply repeating the last season.
    """
    by, inputs = by or [], inputs or []
    for option, columns, taken in (("by", by, [value]), ("inputs", inputs, [value, *by])):
        if clash := [name for name in columns if name in taken]:
            raise SheetminerError(
                f'"{clash[0]}" has another role here. Take it out of `{option}`.',
                option=option,
                column=clash[0],
            )
    data, time = with_time(data, options, [value, *inputs, *by])
    if time in inputs:
        raise SheetminerError(f'"{time}" is the time. Take it out of `inputs`.', option="inputs", column=time)
    options = replace(options, time=time)
    data, inputs, flags = encoded(data, inputs)
    found = panel(data, options, Roles(value, inputs, flags, by=by))
    longest = max(found.lines, key=len)
    parts = held_out(data, options, value, longest, validation)
    horizon = horizon or usual_horizon(found.lines, inputs)
    if len(parts) and flags:
        found = _with_nothing_planned(found, sorted(flags), horizon)
    days = public_holidays(holidays, longest, horizon, data.note) if holidays else {}
    end_of_preview()
    is_level = data.meaning(value).adds_up is False
    request = Request(
        value, horizon, settings, confidence, inputs, flags, days, options.season != 1, is_level
    )
    if found.keys.shape[1]:
        return report_many(found, request, parts, time, scheduler, data.meaning(value).may_not_add_up)
    return report_one(found.lines[0], request, parts, time)


def _with_nothing_planned(found: Panel, flags: list[str], horizon: int) -> Panel:
    """Someone who only judges a method on the past need not plan the future."""
    if any(line.later[flags].notna().any(axis=None) for line in found.lines):
        return found
    said = f"With no future rows, {quoted(flags)} is taken to come as often as it has, spread evenly."
    lines = [
        replace(
            line,
            later=line.later.reindex(range(horizon)).assign(**line.values[flags].mean()),
            warnings=[*line.warnings, said],
        )
        for line in found.lines
    ]
    return replace(found, lines=lines, warnings=[*found.warnings, said])
