"""What moves a series apart from its own past: inputs, holidays and long seasons.

Their effects are measured and taken out, the rest is forecast, and they are put back.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats
from sheetminer.stats.forecasting.forecast import Estimate, Forecast
from sheetminer.stats.forecasting.penalised import (
    FAINT,
    FLAT,
    OFF,
    OPTIONAL,
    SHRUNK,
    Group,
    Penalised,
    penalised,
    season_group,
)
from sheetminer.stats.forecasting.structural import LONGEST_SEASON
from sheetminer.stats.regression.collinearity import independent_columns

_LOGS_MUST_WIN_BY = 2
_FEWEST_SPARE_VALUES = 4
_BROAD_WAVES = 3
_PARTS, _FEWEST_PAIRS, _ALIKE = 12, 9, 0.7
_HOLIDAY_SCALES = tuple(scale for scale in SHRUNK if scale >= 3)
"""Many mild holidays would otherwise pull a deep one that was seen once most of the way to their own."""


@dataclass(frozen=True)
class Cycle:
    name: str
    phase: Floats
    """How far through the cycle each period lies, from 0 to 1."""
    waves: Array
    """The harmonics that it may hold."""
    least: int
    """The values that it takes to learn it."""


@dataclass(frozen=True)
class Drivers:
    """Every column runs over the past and then the horizon."""

    inputs: Mapping[str, Floats] = field(default_factory=dict)
    holidays: Mapping[str, Floats] = field(default_factory=dict)
    cycles: Sequence[Cycle] = ()
    most: int = 2_000
    """How many of the latest values to learn from."""
    shape: Floats | None = None
    """The seasonal factors of related series."""
    around: Floats | None = None
    """Columns that mark the period on each side of each holiday."""

    def __bool__(self) -> bool:
        return bool(self.inputs or self.holidays or self.cycles)

    @property
    def named(self) -> dict[str, Floats]:
        return {**self.holidays, **self.inputs}

    def take(self, rows: Array | slice) -> "Drivers":
        return Drivers(
            {name: values[rows] for name, values in self.inputs.items()},
            {name: values[rows] for name, values in self.holidays.items()},
            [replace(cycle, phase=cycle.phase[rows]) for cycle in self.cycles],
            self.most,
            None if self.shape is None else self.shape[rows],
            None if self.around is None else self.around[rows],
        )

    def groups(self, y: Floats, season: int, horizon: int) -> list[Group]:
        """The columns for a regression of y, with any main season last."""
        size = len(y)
        groups = self._inputs(size)
        if self.holidays:
            days = np.column_stack(list(self.holidays.values()))
            # The last column is what all holidays share, which one that was never seen gets too.
            contrasts = dict(
                zip(self.holidays, np.c_[np.eye(days.shape[1]), np.ones(days.shape[1])], strict=True)
            )
            # With none in the past, nothing tells the scales apart.
            scales = _HOLIDAY_SCALES if days[:size].any() else _HOLIDAY_SCALES[:1]
            groups.append(Group("holidays", np.c_[days, days.sum(axis=1)], scales, contrasts))
        groups += [] if self.around is None else [Group("", self.around, OPTIONAL)]
        for cycle in self.cycles:
            for waves in np.split(cycle.waves, [_BROAD_WAVES]) if size >= cycle.least else ():
                angles = 2 * np.pi * cycle.phase[:, None] * waves
                columns = np.c_[np.cos(angles), np.sin(angles)] * np.tile(np.sqrt(waves[:1] / waves), 2)
                # A wandering level can pass for a broad wave, but only the wave comes again.
                is_sure = cycle.name == "year" and 1 in waves and _repeats(y, cycle.phase[:size])
                groups += [Group(cycle.name, columns, (FLAT,) if is_sure else OPTIONAL)] if len(waves) else []
        groups = [group.take(slice(size + horizon)) for group in groups]
        if not 1 < season <= LONGEST_SEASON:
            return groups
        return [*groups, *self._overriding(y, season, horizon), season_group(season, size + horizon)]

    def _overriding(self, y: Floats, season: int, horizon: int) -> list[Group]:
        """Lets a yes or no input override the usual pattern, as a closure does that of a Saturday."""
        places = np.arange(len(y) + horizon) % season
        pattern = (
            np.bincount(places[: len(y)], y, season) / np.bincount(places[: len(y)], None, season).clip(1)
        )[places]

        def unusual(marks: Floats) -> Floats:
            seen = marks[: len(y)]
            usual = seen @ pattern[: len(y)] / seen.sum() if seen.any() else pattern.mean()
            return marks[: len(places)] * (pattern - usual) / (pattern.std() or 1)

        columns = [unusual(x) for x in self.inputs.values() if np.isin(x[: len(y)], (0, 1)).all()]
        return [Group("", np.column_stack(columns), OPTIONAL)] if columns else []

    def _inputs(self, size: int) -> list[Group]:
        """The inputs, without any that the trend or the others give exactly."""
        past = np.array([np.arange(size), *(values[:size] for values in self.inputs.values())])
        independent = independent_columns(past) if self.inputs else []
        if not (names := [name for at, name in enumerate(self.inputs, 1) if at in independent]):
            return []
        columns = np.column_stack([self.inputs[name] for name in names])
        # From the usual value, so that a series with their effects taken out keeps its size.
        units = columns[:size].std(axis=0)
        scaled = (columns - np.median(columns[:size], axis=0)) / units
        return [Group("inputs", scaled, contrasts=dict(zip(names, np.diag(1 / units), strict=True)))]


def _repeats(y: Floats, phase: Floats) -> bool:
    """Whether each twelfth of a cycle is high or low as it was a cycle earlier, beside any trend."""
    twelfth = np.unwrap(phase, period=1) * _PARTS // 1
    at = np.arange(len(y))
    means = pd.Series(y - np.polyval(np.polyfit(at, y, 1), at)).groupby(twelfth).mean()
    earlier = means.reindex(means.index - _PARTS).to_numpy()
    pairs = np.c_[means, earlier][np.isfinite(earlier)]
    if len(pairs) < _FEWEST_PAIRS or not pairs.std(axis=0).all():
        return False
    return bool(np.corrcoef(pairs.T)[0, 1] > _ALIKE)


def periods_beside(holidays: Mapping[str, Floats]) -> Floats:
    """Two columns for each holiday, for the periods before and after it that are no holiday."""
    days = np.column_stack(list(holidays.values())) > 0
    padded = np.pad(days, ((1, 1), (0, 0)))
    return np.c_[padded[:-2], padded[2:]] * ~days.any(axis=1, keepdims=True) * 1.0


@dataclass(frozen=True)
class Scale:
    """Values or their logs, in units that make the two fits' evidence comparable."""

    unit: float
    logged: bool

    def of(self, y: Floats) -> Floats:
        return np.log(y / self.unit) if self.logged else y / self.unit

    def back(self, z: Floats) -> Floats:
        return self.unit * (np.exp(z.clip(-50, 50)) if self.logged else z)


def best_fit(y: Floats, groups: Sequence[Group]) -> tuple[Scale, Penalised]:
    """The regression on the values, or on their logs where effects clearly grow with the level."""
    unit = float(np.exp(np.log(y).mean()) if y.min() > 0 else np.abs(y).mean()) or 1.0
    scales = [Scale(unit, logged) for logged in ((False, True) if y.min() > 0 else (False,))]
    fits = [(scale, penalised(scale.of(y), groups)) for scale in scales]
    return max(fits, key=lambda pair: pair[1].evidence - _LOGS_MUST_WIN_BY * pair[0].logged)


def can_learn(size: int, drivers: Drivers) -> bool:
    return size >= len(drivers.inputs) + 3 + _FEWEST_SPARE_VALUES


@dataclass(frozen=True)
class Effects:
    total: Floats
    """What the drivers add to each period, past and future: to its log, if `relative`."""
    trend: Floats
    """The part of that which is a long-run trend."""
    season: Floats
    """Likewise the main season, which is left in the series."""
    doubt: Floats
    """The standard error of each future total."""
    relative: bool
    estimates: Mapping[str, Estimate]
    cycles: tuple[str, ...]

    @classmethod
    def of(cls, y: Floats, horizon: int, season: int, drivers: Drivers) -> "Effects":
        size, groups = len(y), drivers.groups(y, season, horizon)
        scale, fit = best_fit(y, groups)
        unit = 1.0 if scale.logged else scale.unit
        total, trend, seasonal = np.zeros((3, size + horizon))
        moves, estimates, cycles = np.zeros((horizon, len(fit.coefficients))), {}, []
        for at, group in enumerate(groups):
            if group.name == "season":
                seasonal += fit.part(at) if fit.scales[at] > FAINT else 0
            elif fit.scales[at] > OFF:
                total += fit.part(at)
                moves[:, fit.place(at)] = group.columns[size:] - group.columns[:size][-10:].mean(axis=0)
                cycles += [group.name] if group.name and not group.contrasts else []
            for name, contrast in group.contrasts.items():
                weights = np.zeros(len(fit.coefficients))
                weights[fit.place(at)] = unit * contrast
                estimates[name] = Estimate(
                    float(weights @ fit.coefficients), fit.sigma * float(fit.unit_errors(weights))
                )
        if drivers.cycles:
            # The methods see only the latest days or hours, so the trend is taken from the whole past here.
            drift, error = fit.coefficients[0], fit.sigma * fit.unit_errors(np.eye(1, moves.shape[1]))[0]
            belief = drift**2 / (drift**2 + error**2 + 1e-300)
            trend = belief * drift * np.arange(1 - size, horizon + 1)
            moves[:, 0] = np.arange(1, horizon + 1)
        doubt = unit * fit.sigma * fit.unit_errors(moves)
        return cls(
            unit * (total + trend),
            unit * trend,
            unit * seasonal,
            doubt,
            scale.logged,
            estimates,
            tuple(dict.fromkeys(cycles)),
        )

    def taken_out(self, y: Floats) -> Floats:
        return y / self._factors[: len(y)] if self.relative else y - self.total[: len(y)]

    def put_back(self, fit: Forecast) -> Forecast:
        path = np.r_[fit.fitted, fit.forecast]
        path = path * self._factors[-len(path) :] if self.relative else path + self.total[-len(path) :]
        fitted, forecast = np.split(path, [len(fit.fitted)])
        if self.relative:
            spread = np.hypot(fit.spread * self._factors[-len(forecast) :], self.doubt * forecast)
        else:
            spread = np.hypot(fit.spread, self.doubt)
        power = fit.power if self.relative or not self.total.any() else 1
        return self.described(replace(fit, forecast=forecast, spread=spread, fitted=fitted, power=power))

    def described(self, fit: Forecast) -> Forecast:
        return replace(fit, effects=self.estimates, relative=self.relative, cycles=self.cycles)

    def exposure(self, y: Floats) -> Floats:
        """How busy each period is, as a multiple of the usual."""
        both = self.total - self.trend + self.season
        if self.relative:
            return np.exp(both.clip(-20, 20))
        return np.maximum(1 + (both - both[: len(y)].mean()) / (y.mean() or 1), 0.02)

    @property
    def _factors(self) -> Floats:
        return np.exp(self.total.clip(-20, 20))
