"""The report on one series."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.profile import histogram_chart, histogram_frame
from sheetminer.analyses.timeseries.correlograms import correlogram
from sheetminer.analyses.timeseries.forecast import wording
from sheetminer.analyses.timeseries.forecast.calendar import holiday_names, is_daily_or_finer
from sheetminer.analyses.timeseries.forecast.projection import BOUNDED, Projection, Request, project
from sheetminer.analyses.timeseries.forecast.validation import Trial, validation_table
from sheetminer.analyses.timeseries.timeline import Timeline, period_examples
from sheetminer.core.arrays import Array
from sheetminer.core.blocks import P_VALUE, PERCENT, Block, Chart, Series, Sheet, Table
from sheetminer.core.notices import Code, Notice
from sheetminer.core.progress import track
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent
from sheetminer.report.formats import fitting_format
from sheetminer.stats.forecasting.backtest import Selection
from sheetminer.stats.forecasting.forecast import Forecast
from sheetminer.stats.forecasting.methods import INTERMITTENT, STRUCTURAL
from sheetminer.stats.scores.metrics import prediction_errors, ratio
from sheetminer.stats.series.autocorrelation import usual_lags

_FEWEST_RESIDUALS = 8
_ROWS_ON_THE_SUMMARY = 24
_MOST_FINDINGS, _DAYS_IN_A_QUARTER = 5, 92

_CLEARLY_WORSE = 1.1


def report_one(line: Timeline, request: Request, parts: Array, time: str) -> Result:
    value, found = request.value, project(line, request, track)
    y = found.past(line, value)
    frame, choice = found.frame(line), found.choice
    figures = dict.fromkeys([*BOUNDED, "actual", "fitted", "residual"], fitting_format(frame["forecast"]))
    caption = f"Lower and upper bound a {percent(request.confidence)} interval for each period."
    marked = (
        frame.assign(holiday=named)
        if any(named := holiday_names(found.holidays, request.holidays, line, len(frame)))
        else frame
    )
    table = Table("forecast", f"Forecast of {value}", marked, caption=caption, formats=figures)
    long = len(frame) > _ROWS_ON_THE_SUMMARY
    chart = wording.forecast_chart(line, value, y, frame, time, request.confidence)
    summary: list[Block] = [chart, table.top(12) if long else table]
    sheets = [Sheet("Forecast", [table])] if long else []
    findings = [wording.headline(line, value, y, frame, request.confidence)]
    findings.append(" ".join(wording.irregularities(line, request, found)))
    if found.effects is not None:
        findings.append(wording.effects_finding(found.effects, value, line.freq.unit))
        sheets.append(Sheet("Effects", [wording.effects_table(found.effects, value, {})]))
    is_far = line.freq.unit.endswith("day") and len(frame) > _DAYS_IN_A_QUARTER
    if (
        is_far
        and choice
        and choice.method == STRUCTURAL
        and line.season < len(frame)
        and "year" not in choice.fit.cycles
    ):
        findings[0] += " It follows no yearly pattern, as the past shows none clearly enough."
    verdict = _verdict(choice) if choice else ""
    if len(parts):
        earlier = project(line.without_last(len(parts)), replace(request, horizon=len(parts)), track)
        trial = Trial(line, value, parts, earlier.fitted, earlier.figures)
        summary.append(trial.metrics())
        sheets.append(Sheet("Validation", [trial.chart(value, time), validation_table(trial.frame, {})]))
        verdict = f"{_method(choice)} {trial.finding('it')}" if choice else trial.finding("the forecast")
    findings = [one for one in (*findings, verdict, *line.warning_findings()) if one]
    history = pd.DataFrame(
        {"time": line.times(), "actual": y, "fitted": found.fitted, "residual": y - found.fitted}
    )
    notes = _notes(line, request, found)
    if choice:
        summary += [_backtest(choice)] if choice.backtest.forecasts else []
        ordinary = history[~found.shocks.found] if found.shocks else history
        checks, caution = _residual_checks(ordinary.dropna(), line, choice)
        sheets += [Sheet("Parameters", [_parameters(choice.fit)])] if choice.fit.parameters else []
        sheets += [Sheet("Residuals", checks)] if checks else []
        (findings if len(findings) < _MOST_FINDINGS else notes).extend(caution)
    caption = "A dash marks a period that the method has no fit for."
    past = Table(
        "fitted", "The past, as the method gives it", history, caption=caption, formats=figures, missing="–"
    )
    return Result(findings, summary, [*sheets, Sheet("Fitted", [past])], main="forecast", notes=notes)


def _backtest(choice: Selection) -> Table:
    tested = choice.backtest
    methods = sorted(tested.forecasts, key=tested.error)
    records = [
        {"method": name.replace("_", " "), **prediction_errors(tested.actual, tested.forecasts[name])}
        for name in methods
    ]
    frame = pd.DataFrame(records, columns=["method", "mae", "rmse", "mape"])
    baseline = tested.error(choice.benchmark) if choice.benchmark in methods else np.nan
    frame["relative"] = ratio(frame["mae"].to_numpy(float), baseline)
    benchmark = choice.benchmark.replace("_", " ")
    return Table(
        "backtest",
        "How the methods did on the past",
        frame,
        caption=f"Each was refitted at {count(len(tested.origins), 'point')} in the past, and judged on "
        f"what followed. Under 100% beats {benchmark}. "
        "A percentage of zero is undefined. The highlighted method was used: a few trials are a noisy judge, "
        "so the automatic choice does not follow a small lead.",
        formats={"mape": PERCENT, "relative": "0%"},
        headings={"relative": f"MAE against {benchmark}"},
        emphasis=[at for at, name in enumerate(methods) if name == choice.method],
    )


def _method(choice: Selection) -> str:
    cycles = f", which also follows the {listing(choice.fit.cycles)}" if choice.fit.cycles else ""
    return f"The method is {choice.fit.title}{cycles}."


def _verdict(choice: Selection) -> str:
    tested = choice.backtest
    if choice.method not in tested.forecasts:
        return f"{_method(choice)} The series is too short to try it on the past, so treat it with care."
    measure = "RMSE" if choice.method == INTERMITTENT else "MAE"
    errors = {
        name: number(round(tested.error(name, choice.method == INTERMITTENT), 9)) for name in tested.forecasts
    }
    verdict = (
        f"{_method(choice)} Tried on the past, it was typically off by {errors[choice.method]} ({measure})"
    )
    if choice.method == choice.benchmark or choice.benchmark not in errors:
        return f"{verdict}."
    repeat = "the last season" if choice.benchmark == "seasonal_naive" else "the last value"
    own, plain = (
        tested.error(name, choice.method == INTERMITTENT) for name in (choice.method, choice.benchmark)
    )
    doubt = " It did worse than that, so treat it with care." if own > _CLEARLY_WORSE * plain else ""
    return f"{verdict}, against {errors[choice.benchmark]} for repeating {repeat}.{doubt}"


def _parameters(fit: Forecast) -> Table:
    from scipy.special import stdtr

    frame = pd.DataFrame(
        [(name, *one) for name, one in fit.parameters.items()], columns=["parameter", "value", "std_error"]
    )
    t = ratio(frame["value"], frame["std_error"])
    tested = frame.assign(t=t, p_value=2 * stdtr(min(fit.df, 1e12), -np.abs(t)))
    return Table(
        "parameters",
        f"The parameters of {fit.title}",
        tested if frame["std_error"].count() else frame.drop(columns="std_error"),
        caption="A standard error is undefined for a fit at the edge of what is allowed."
        if 0 < frame["std_error"].count() < len(frame)
        else "",
        formats={"value": "#,##0.0000", "std_error": "#,##0.0000", "t": "0.00", "p_value": P_VALUE},
    )


def _residual_checks(known: pd.DataFrame, line: Timeline, choice: Selection) -> tuple[list[Block], list[str]]:
    if len(known) < _FEWEST_RESIDUALS:
        return [], []
    residuals = known["residual"].to_numpy()
    terms = (
        len(choice.fit.parameters.keys() - {"constant", *choice.fit.effects})
        if choice.method == "arima"
        else 0
    )
    left = correlogram(residuals, usual_lags(len(known), line.season), "residual_acf", "the residuals", terms)
    errors = [Series("Residual", known, "time", "residual", weight=1.25)]
    charts = [
        Chart("scatter", "Residuals over time", "Time", "Actual less fitted", errors, size="full"),
        left.charts[0],
        histogram_chart("Residual", histogram_frame(np.sort(residuals)), "half"),
    ]
    verdict = "Its past errors show no clear pattern."
    if left.p_value < 0.01:
        verdict = "Its past errors still hold a pattern, so the intervals are a rough guide."
    return [*charts, left.table], [] if np.isnan(left.p_value) else [verdict]


def _notes(line: Timeline, request: Request, found: Projection) -> list[str]:
    notes, unit = [f"The series runs for {line.span()}."], line.freq.unit
    if found.late_start:
        notes.append(
            Notice(
                f"Left out, as the time before it began: {count(found.late_start, unit)} of zeros.",
                Code.ROWS_LEFT_OUT,
            )
        )
    has_effects = found.effects is not None and "holiday" in set(found.effects["kind"])
    if request.holidays and not (has_effects or is_daily_or_finer(line)):
        notes.append(
            f"No holiday moves from one {unit} to another, so the seasons already allow for them all."
        )
    if found.shocks and (seen := found.shocks.found & ~line.absent).any():
        odd = period_examples(line.first + np.flatnonzero(seen)[::-1], line.freq)
        notes.append(
            f"One-off shocks ({odd}) are left out of the fit and the backtest, and the intervals do not "
            "allow for another."
        )
    if found.choice and found.choice.widened > 1.25:
        notes.append(
            f"The intervals were made {number(found.choice.widened, 2)} times as wide, because the errors on "
            "the past were larger than the method expected."
        )
    if (
        found.choice
        and len(found.choice.fit.fitted) < len(line) - found.late_start
        and not np.any(found.closed)
    ):
        notes.append(f"The level and trend come from the latest {len(found.choice.fit.fitted):,} values.")
    if found.floored:
        notes.append(wording.FLOORED)
    return notes
