"""The report on many series: their total, the ones that need a look, and every forecast."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast import wording
from sheetminer.analyses.timeseries.forecast.batches import Outcome, project_all
from sheetminer.analyses.timeseries.forecast.chooser import chooser_sheets
from sheetminer.analyses.timeseries.forecast.overview import backtest_finding, look_finding, overview_table
from sheetminer.analyses.timeseries.forecast.projection import BOUNDED, Projection, Request
from sheetminer.analyses.timeseries.forecast.total import Total
from sheetminer.analyses.timeseries.forecast.validation import Trial, validation_table
from sheetminer.analyses.timeseries.panel import Panel
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core import names
from sheetminer.core.arrays import Array
from sheetminer.core.blocks import PLAIN, Block, Sheet, Table
from sheetminer.core.kinds import label
from sheetminer.core.result import Result
from sheetminer.core.words import listing, number, percent
from sheetminer.report.formats import fitting_format

# A column of `by` with one of these names is renamed, since it shares a table with them.
_OURS = "time forecast lower upper actual error partition method periods before change mae relative look"
_OURS += " validation_mae input kind effect std_error share p_value"
_LISTED, _ROWS_ON_THE_SUMMARY = 12, 24


def report_many(
    panel: Panel, request: Request, parts: Array, time: str, scheduler: str | None, in_doubt: bool
) -> Result:
    lines, value, horizon = panel.lines, request.value, request.horizon
    outcomes = project_all(lines, request, len(parts), scheduler)
    headings = {
        names.unused(f"{name}_", panel.keys) if name in _OURS.split() else name: name for name in panel.keys
    }
    keys = panel.keys.set_axis(list(headings), axis=1)
    labels = [", ".join(map(label, row)) for row in keys.itertuples(index=False)]
    total = Total.of(lines, [one.found for one in outcomes], request, panel.adds)
    name, frame = f"{'Total' if panel.adds else 'Average'} {value}", total.found.frame(total.line)

    interval = f"Lower and upper bound a {percent(request.confidence)} interval for each period."
    figures = pd.DataFrame(np.vstack([one.found.figures for one in outcomes]), columns=BOUNDED)
    every = pd.concat([_repeated(keys, [horizon] * len(keys)), figures], axis=1)
    every.insert(keys.shape[1], "time", np.tile(frame["time"].to_numpy(), len(keys)))
    plain = {column: PLAIN for column in keys if keys[column].dtype.kind in "iuf"}
    formats = plain | dict.fromkeys(
        [*BOUNDED, "before", "mae", "validation_mae"], fitting_format(every["forecast"])
    )
    table = Table(
        "forecast",
        f"Forecast of {value}, for each {listing(panel.keys)}",
        every,
        caption=interval,
        formats=formats,
        headings=headings,
    )
    sums = Table(
        "total",
        name,
        frame,
        caption=f"The {'sum' if panel.adds else 'plain average'} of the {len(lines):,} forecasts. {interval} "
        "The parts' bounds do not add up, because their errors partly cancel.",
        formats=dict.fromkeys(BOUNDED, fitting_format(frame["forecast"])),
    )
    overview = overview_table(keys, panel, outcomes, request, formats, headings)
    sizes = overview.frame[["forecast", "before"]].abs().max(axis=1)
    order = sizes.sort_values(ascending=False, kind="stable").index
    overview = replace(overview, frame=overview.frame.loc[order].reset_index(drop=True))
    flagged = overview.frame["look"] != ""
    findings = [
        wording.headline(total.line, name, total.y, frame, request.confidence),
        look_finding([labels[at] for at in order[flagged]], list(overview.frame["look"][flagged]), panel),
    ]
    if in_doubt and panel.adds:
        findings[0] += (
            f" That total adds up the {len(lines):,} series. If {value} is a rate or a price, read "
            f"their average, {number(frame['forecast'][0] / len(lines))}, or set `roles` to {value}=level."
        )
    summary: list[Block] = [
        wording.forecast_chart(total.line, name, total.y, frame, time, request.confidence)
    ]
    if flagged.any():
        listed = overview.frame[flagged][[*keys, "forecast", "before", "look"]].reset_index(drop=True)
        summary.append(
            replace(overview, frame=listed, title="Series that need a look", caption="").top(_LISTED)
        )
    long = horizon > _ROWS_ON_THE_SUMMARY
    summary.append(sums.top(_LISTED) if long else sums)
    charted = [(f"{listing(panel.keys)}: {labels[at]}", lines[at], outcomes[at].found) for at in order]
    chooser, *workings = chooser_sheets(charted, total.line, request, time, panel.adds)
    sheets = [
        chooser,
        Sheet("Series", [overview]),
        Sheet("Forecast", [table]),
        *([Sheet("Total", [sums])] if long else []),
    ]

    if effects := {at: one.found.effects for at, one in enumerate(outcomes) if one.found.effects is not None}:
        stacked = pd.concat(effects.values(), ignore_index=True)
        named = pd.concat(
            [_repeated(keys.iloc[list(effects)], list(map(len, effects.values()))), stacked], axis=1
        )
        sheets.append(Sheet("Effects", [wording.effects_table(named, value, headings)]))
        findings.append(_effects_finding(stacked, len(lines), panel.adds, name, total.line.freq.unit))
    verdict = backtest_finding(overview.frame, total.line)
    if tried := {at: one.earlier for at, one in enumerate(outcomes) if one.earlier}:
        trial, held = _trial(panel, tried, request, parts)
        rows = pd.concat([_repeated(keys.iloc[list(tried)], [len(parts)] * len(tried)), held], axis=1)
        sheets.append(Sheet("Validation", [trial.chart(name, time), trial.metrics()]))
        sheets.append(Sheet("Held Out", [validation_table(rows, headings)]))
        verdict = trial.finding(f"the {'total' if panel.adds else 'average'}")
    findings += [verdict, " ".join(panel.warnings)]
    notes = _notes(panel, outcomes, total.line, len(tried) if len(parts) else None)
    return Result(
        [one for one in findings if one], summary, [*sheets, *workings], main="forecast", notes=notes
    )


def _repeated(keys: pd.DataFrame, times: Sequence[int]) -> pd.DataFrame:
    return keys.iloc[np.repeat(np.arange(len(keys)), times)].reset_index(drop=True)


def _effects_finding(effects: pd.DataFrame, series: int, adds: bool, name: str, unit: str) -> str:
    """The effects on the total, of a change that reaches every series at once."""
    grouped = effects.assign(variance=effects["std_error"] ** 2).groupby(["input", "kind"], sort=False)
    sums = grouped[["effect", "variance"]].sum(min_count=1).reset_index()
    share = 1 if adds else 1 / series
    sums = sums.assign(effect=sums["effect"] * share, std_error=np.sqrt(sums["variance"]) * share)
    return f"Across all the series at once: {wording.effects_finding(sums, name, unit)}"


def _trial(
    panel: Panel, tried: dict[int, Projection], request: Request, parts: Array
) -> tuple[Trial, pd.DataFrame]:
    """The total's trial, over the series that were there to forecast, and each one's held-out periods."""
    lines, earlier = [panel.lines[at] for at in tried], list(tried.values())
    request = replace(request, horizon=len(parts))
    total = Total.of([line.without_last(len(parts)) for line in lines], earlier, request, panel.adds)
    whole = Total.past(lines, request.value, panel.adds)
    held = [
        Trial(line, request.value, parts, one.fitted, one.figures).frame
        for line, one in zip(lines, earlier, strict=True)
    ]
    return Trial(whole, request.value, parts, total.found.fitted, total.found.figures), pd.concat(
        held, ignore_index=True
    )


def _notes(panel: Panel, outcomes: list[Outcome], total: Timeline, tried: int | None) -> list[str]:
    methods = pd.Series([one.found.method.replace("_", " ") for one in outcomes]).value_counts()
    notes = [
        f"The series run for up to {total.span()}.",
        f"Methods: {listing((f'{name} for {many:,}' for name, many in methods.items()), most=12)}.",
    ]
    if shared := sum(bool(one.found.choice and one.found.choice.fit.shares_seasons) for one in outcomes):
        notes.append(
            f"The seasons of the other series were borrowed for {shared:,}, whose own past fits them."
        )
    zeros = [line.values.iloc[:, 0].to_numpy()[line.absent] == 0 for line in panel.lines]
    filled = {
        "counted as zero": sum(one.any() for one in zeros),
        "filled from the neighbours": sum(not one.all() for one in zeros),
    }
    notes += [
        f"Periods with no value were {how} in {many:,} of the series. The `gaps` option changes that."
        for how, many in filled.items()
        if many
    ]
    if tried is not None and tried < len(panel.lines):
        notes.append(f"Too new to be validated: {len(panel.lines) - tried:,} of the series.")
    return notes
