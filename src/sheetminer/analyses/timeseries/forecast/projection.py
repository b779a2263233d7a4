"""One timeline's forecast, for the reports and the worksheet function alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast import calendar
from sheetminer.analyses.timeseries.forecast.ordinary import Past, ordinary_series
from sheetminer.analyses.timeseries.gaps import closures, is_from_zero_up
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Share, WholeNumber
from sheetminer.core.words import count, quoted
from sheetminer.stats.forecasting.backtest import FEWEST_VALUES, Selection, select_method
from sheetminer.stats.forecasting.drivers import Drivers
from sheetminer.stats.forecasting.forecast import Forecast
from sheetminer.stats.forecasting.intermittent import idle_run
from sheetminer.stats.forecasting.methods import AUTO, STRUCTURAL, Forecaster, Settings
from sheetminer.stats.forecasting.shocks import Shocks
from sheetminer.stats.progress import Track, untracked
from sheetminer.stats.series.autocorrelation import Decomposition

MOST_AHEAD = 1_000
Horizon = Annotated[
    int | None,
    WholeNumber(
        "Periods ahead", "How far to forecast. By default one season, or 12 periods.", most=MOST_AHEAD
    ),
]
Confidence = Annotated[
    float, Share("Confidence", "The confidence level of the intervals.", above=0, below=1, advanced=True)
]
BOUNDED = ["forecast", "lower", "upper"]
_IDLE_PERIODS, _IDLE_DAYS = 3, 14


@dataclass(frozen=True)
class Request:
    value: str
    horizon: int
    settings: Settings = field(default_factory=Settings)
    confidence: float = 0.95
    inputs: Sequence[str] = ()
    flags: Collection[str] = ()
    """The inputs that are yes or no."""
    holidays: calendar.Holidays = field(default_factory=dict)
    long_seasons: bool = True
    is_level: bool = False
    """The value is a price, a rate or a stock, so a day with no row is not a day of zero."""
    whole: Floats | None = None
    """The latest past of all the series together, leaving out any that are younger than that."""


@dataclass(frozen=True)
class Projection:
    figures: Floats
    """A row for each coming period: the forecast, and its lower and upper bounds."""
    fitted: Floats
    """For every past period, NaN where the method gives nothing."""
    method: str
    choice: Selection | None = None
    """None where nothing was fitted."""
    floored: bool = False
    """Some figures were raised to zero, below which the series has never been."""
    closed: Mask | None = None
    """Over the past and the horizon."""
    shocks: Shocks | None = None
    unplanned: Sequence[str] = ()
    """Inputs with no future values, which were forecast themselves."""
    effects: pd.DataFrame | None = None
    late_start: int = 0
    """The zeros before the series began, which were left out."""
    idle: int = 0
    """The zeros since it stopped."""
    holidays: calendar.Holidays = field(default_factory=dict)
    """Those that the series keeps, and any other dates that always stand out in it."""

    def past(self, line: Timeline, value: str) -> Floats:
        """The series' values. A gap that proved to be a closure had nothing, whatever it was filled with."""
        y = line.values[value].to_numpy()
        return y if self.closed is None else np.where(self.closed[: len(y)] & line.absent, 0, y)

    def frame(self, line: Timeline) -> pd.DataFrame:
        times = line.times(len(self.figures))[len(line) :]
        return pd.DataFrame({"time": times, **dict(zip(BOUNDED, self.figures.T, strict=True))})


def planned_periods(line: Timeline, inputs: Sequence[str]) -> int:
    """How many coming periods have a value for every input."""
    return int(np.isfinite(line.later[list(inputs)].to_numpy()).all(axis=1).cumprod().sum()) if inputs else 0


def usual_horizon(lines: Sequence[Timeline], inputs: Sequence[str]) -> int:
    planned = [periods for line in lines if (periods := planned_periods(line, inputs))]
    return (
        min(int(np.median(planned)), MOST_AHEAD)
        if planned
        else lines[0].season
        if lines[0].season > 1
        else 12
    )


def project(line: Timeline, request: Request, track: Track = untracked) -> Projection:
    y, horizon = line.values[request.value].to_numpy(), request.horizon
    size, automatic = len(y), request.settings.method == AUTO
    seasonal, dated = _closed(line, request) if automatic else np.zeros((2, size + horizon), bool)
    closed = seasonal | dated
    start, idle = _idle_ends(line, y, closed[:size]) if automatic else (0, 0)
    if idle:
        return Projection(np.zeros((horizon, 3)), np.full(size, np.nan), "stopped", idle=idle)
    drivers, unplanned = _drivers(line, request)

    # Closed places leave a shorter season. Other closed periods are bridged, to keep the seasons in step.
    used = ~seasonal & (np.arange(size + horizon) >= start)
    if not used[size:].any() or used[:size].sum() < FEWEST_VALUES:
        used = np.arange(size + horizon) >= start
    season = line.season - int((seasonal & ~used)[-line.season :].sum())
    flagged = np.any([np.zeros_like(used), *(drivers.inputs[name] for name in request.flags)], axis=0)
    past = Past(line, y, season, used, closed, flagged)
    plain = ordinary_series(past, drivers, request.holidays, request.settings.method)
    week = calendar.whole_cycle(line) // line.season * season
    forecaster = Forecaster(
        plain.shocks.cleaned,
        season,
        request.settings,
        plain.drivers.take(used),
        _dummies(line, used, season),
        week,
    )
    choice = select_method(forecaster, int(used[size:].sum()), plain.judged, track)
    fit = _widened_for_unplanned(choice.fit, {name: doubt[used[size:]] for name, doubt in unplanned.items()})
    fit = plain.special.put_back(fit, used)
    figures: Floats = np.zeros((horizon, 3))
    figures[used[size:]] = np.column_stack([fit.forecast, *fit.bounds(request.confidence)])
    figures[closed[size:]] = 0
    floored = automatic and y.min() >= 0 and bool((figures < 0).any())
    fitted = np.full(size, np.nan)
    fitted[np.flatnonzero(used[:size])[-len(fit.fitted) :]] = fit.fitted
    return Projection(
        figures.clip(min=0) if floored else figures,
        np.where(closed[:size], np.nan, fitted),
        choice.method,
        choice,
        floored,
        closed,
        plain.shocks.within(y, used[:size]),
        list(unplanned),
        _effects(
            fit, forecaster, request, line, plain.special.sized(choice.fit.forecast, fit.forecast, used)
        ),
        start,
        holidays=plain.holidays,
    )


def _closed(line: Timeline, request: Request) -> tuple[Mask, Mask]:
    """The periods that are closed by their place in the season, and those that are closed by their date."""
    y = line.values[request.value].to_numpy()
    possible = is_from_zero_up(y)
    seasonal, dated = closures((y == 0) & possible, line.times(request.horizon), line.freq, line.season)
    dated = calendar.closed_by_date_alone(dated, request.holidays, line)
    if possible and not request.is_level:
        dated |= calendar.closed_holidays(request.holidays, line, request.horizon, (y == 0) | line.absent)
    return seasonal, dated


def _idle_ends(line: Timeline, y: Floats, closed: Mask) -> tuple[int, int]:
    """The periods before the series began, and those since it stopped."""
    least, is_open = int(max(_IDLE_PERIODS, _IDLE_DAYS / calendar.step_days(line))), np.flatnonzero(~closed)
    before, since = idle_run(y[is_open][::-1], least), idle_run(y[is_open], least)
    begun = before and len(is_open) - before >= FEWEST_VALUES
    return int(is_open[before]) if begun else 0, since


def _drivers(line: Timeline, request: Request) -> tuple[Drivers, dict[str, Floats]]:
    """The drivers, and the SD of each input that had to be forecast."""
    inputs, unplanned, horizon = {}, {}, request.horizon
    for name in request.inputs:
        past, planned = line.values[name].to_numpy(), planned_periods(line, [name])
        if planned >= horizon:
            inputs[name] = np.r_[past, line.later[name][:horizon]]
        elif planned or name in request.flags or len(past) < FEWEST_VALUES:
            raise SheetminerError(
                f"To forecast {count(horizon, line.freq.unit)} from {quoted([name])}, add a row for each of "
                f'them, with "{request.value}" left blank. There {"is" if planned == 1 else "are"} '
                f"{planned}.",
                option="horizon",
                column=name,
            )
        else:
            own = Forecaster(
                past, line.season, Settings(), Drivers(cycles=calendar.long_seasons(line, horizon))
            )
            guess = own.at(len(past), STRUCTURAL, horizon)
            inputs[name], unplanned[name] = np.r_[past, guess.forecast], guess.spread
    drivers = Drivers(
        inputs,
        cycles=calendar.long_seasons(line, horizon) if request.long_seasons else (),
        most=calendar.values_to_learn_from(line),
        shape=_shared_seasons(line, request),
    )
    return drivers, unplanned


def _shared_seasons(line: Timeline, request: Request) -> Floats | None:
    """The seasonal factors of all the other series together, which a small one cannot learn alone."""
    if request.whole is None or not len(request.whole):
        return None
    y = line.values[request.value].to_numpy()
    others = request.whole - y[-len(request.whole) :] if len(y) >= len(request.whole) else request.whole
    if not 1 < line.season <= len(others) // 2 or others.min() <= 1e-9 * np.abs(request.whole).max():
        return None
    seasons = Decomposition.of(others, line.season, multiplicative=True)
    places = np.arange(len(others) - len(y), len(others) + request.horizon) % line.season
    return seasons.indices[places] if seasons.is_clear else None


def _dummies(line: Timeline, used: Mask, season: int) -> dict[str, Floats]:
    # A season that the series has not been through twice cannot be told from its trend.
    if used[: len(line)].sum() < 2 * season:
        return {}
    places, labels = line.places(len(used) - len(line))
    return {f"season={labels[at]}": (places[used] == at).astype(float) for at in np.unique(places[used])[1:]}


def _widened_for_unplanned(fit: Forecast, unplanned: dict[str, Floats]) -> Forecast:
    """The forecast, with wider intervals for not knowing its inputs."""
    spread = fit.spread
    for name in unplanned.keys() & fit.effects.keys():
        spread = np.hypot(
            spread, fit.effects[name].value * unplanned[name] * (fit.forecast if fit.relative else 1)
        )
    return replace(fit, spread=spread)


def _effects(
    fit: Forecast,
    forecaster: Forecaster,
    request: Request,
    line: Timeline,
    days: Sequence[tuple[str, float, float, float]],
) -> pd.DataFrame | None:
    """Each input's and holiday's effect and its standard error, in the value's own units."""
    end, y = len(forecaster.y), forecaster.y[-forecaster.drivers.most :]
    rows = [(name, "holiday", *figures) for name, *figures in days]
    over = [name for name, dates in request.holidays.items() if dates.max() < line.times()[-1]]
    for name, column in forecaster.drivers.named.items():
        past, (size, error) = column[end - len(y) : end], fit.effects.get(name, (np.nan, np.nan))
        if name not in request.inputs and (name in over or not column[end - len(y) :].any()):
            continue
        is_number = name in request.inputs and name not in request.flags
        share = np.nan
        if fit.relative and is_number:
            size, error, share = size * float(y.mean()), error * float(y.mean()), size
        elif fit.relative:
            without = y * np.exp(-size * past)
            usual, share = np.average(without, weights=past if past.any() else None), np.expm1(size)
            size, error = usual * share, usual * (share / size if size else 1) * error
        kind = "number" if is_number else "yes or no" if name in request.inputs else "holiday"
        rows.append((name, kind, size, error, share))
    return pd.DataFrame(rows, columns=["input", "kind", "effect", "std_error", "share"]) if rows else None
