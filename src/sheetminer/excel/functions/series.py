"""Worksheet functions for a time series: its autocorrelations and its forecast."""

from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.times import Season, TimeOptions
from sheetminer.analyses.timeseries.correlograms import autocorrelation_frame
from sheetminer.analyses.timeseries.forecast.projection import (
    Confidence,
    Horizon,
    Request,
    project,
    usual_horizon,
)
from sheetminer.analyses.timeseries.forecast.wording import FLOORED
from sheetminer.analyses.timeseries.panel import Roles, timeline
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import numbers
from sheetminer.core.options import Choice, WholeNumber
from sheetminer.core.words import count, number
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import as_dataset
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import OneColumn, cells, worksheet_function
from sheetminer.stats.forecasting.methods import AUTO, METHODS, Settings
from sheetminer.stats.series.autocorrelation import usual_lags

Values = Annotated[pd.Series, OneColumn("Values", "One column of the series, oldest first.", is_series=True)]
_VISITORS = cells("Visitors", rows=48)


@worksheet_function(
    Example("visitors", values=_VISITORS), "The series is constant, so it has no autocorrelation."
)
def sm_acf(
    values: Values,
    lags: Annotated[int | None, WholeNumber("Lags", "How many lags. By default up to 24.", most=400)] = None,
) -> pd.DataFrame:
    """The autocorrelation and the partial autocorrelation at each lag, with a heading row."""
    y = numbers(values)
    if np.isnan(y).any():
        raise SheetminerError(
            f"Value {np.isnan(y).argmax() + 1} of the series is blank. Start below it, or fill it in.",
            option="values",
        )
    if (lags := lags or usual_lags(len(y), 12)) >= len(y):
        raise SheetminerError(
            f"The series has {len(y):,} values, so `lags` must be less than that.", option="lags"
        )
    return autocorrelation_frame(y, lags)


@worksheet_function(
    Example("visitors", values=_VISITORS, horizon=6, time=cells("Date", rows=48), method="holt_winters")
)
def sm_forecast(
    values: Values,
    horizon: Horizon = None,
    time: Annotated[
        pd.Series | None, OneColumn("Time", "Each value's date. By default the rows are counted.")
    ] = None,
    method: Annotated[str, Choice("Method", "As in the Forecast report. By default auto.", METHODS)] = AUTO,
    season: Season = None,
    confidence: Confidence = 0.95,
) -> pd.DataFrame:
    """The time, forecast and interval of each coming period, with a heading row.

    Dates come as numbers, so give that column a date format. A gap or a repeated date is an error here,
    because a cell has no room to say how it was mended.
    """
    times = pd.Series(np.arange(1, len(values) + 1)) if time is None else time
    data = as_dataset(times.rename("time"), values.rename("values"))
    line = timeline(data, TimeOptions(time="time", season=season, aggregate="sum"), Roles("values"))
    if line.warnings:
        raise SheetminerError(
            "The series has a gap or a repeated time. Mend it, or use the Forecast button, which can.",
            option="time",
        )
    request = Request(
        "values", horizon or usual_horizon([line], ()), Settings(method), confidence, long_seasons=season != 1
    )
    found = project(line, request)
    title = found.choice.fit.title if found.choice else found.method
    tell(f"The method is {title}, on {count(len(line), 'value')} with a season of {line.season}.")
    if found.choice and found.choice.widened > 1:
        tell(
            f"Its intervals were made {number(found.choice.widened, 2)} times as wide, to fit its past "
            f"errors up to {request.horizon:,} ahead. They can therefore change with `horizon`."
        )
    if found.floored:
        tell(FLOORED)
    return found.frame(line)
