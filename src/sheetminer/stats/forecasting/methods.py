"""The forecasting methods by name, with their settings."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Choice, Flag, Share, Text, WholeNumber
from sheetminer.core.parameters import Options
from sheetminer.stats.forecasting import direct
from sheetminer.stats.forecasting.arima import Order, arima, best_order
from sheetminer.stats.forecasting.drivers import Drivers, Effects, can_learn
from sheetminer.stats.forecasting.forecast import Forecast
from sheetminer.stats.forecasting.intermittent import intermittent
from sheetminer.stats.forecasting.smoothing import SEASONALS, TRENDS, smoothing, theta
from sheetminer.stats.forecasting.structural import structural, towards_last_week
from sheetminer.stats.series.autocorrelation import WEAK_SEASONS, Decomposition

AUTO, STRUCTURAL, INTERMITTENT = "auto", "structural", "intermittent"
_SMOOTHERS = ("simple", "double", "holt_winters")
_PLAIN = ("naive", "seasonal_naive", "moving_average")
METHODS = (AUTO, *_PLAIN, *_SMOOTHERS, "theta", "regression", "arima", STRUCTURAL, INTERMITTENT)
MOST_VALUES = 1_000
_OUR_TERM = re.compile(r"time(\^\d)?|constant|\(Intercept\)|season=.*|(seasonal )?(ar|ma) \d+")
_USED_BY = {
    "window": ("moving_average",),
    "alpha": _SMOOTHERS,
    "beta": ("double", "holt_winters"),
    "gamma": ("holt_winters",),
    "trend": ("double", "holt_winters"),
    "seasonal": ("holt_winters",),
    "degree": ("regression",),
    "order": ("arima",),
    "log": ("regression", "arima"),
}


def _weight(name: str, of: str) -> Share:
    return Share(
        name, f"How quickly smoothing's {of} follows the data. By default it is fitted.", advanced=True
    )


@dataclass(frozen=True)
class Settings(Options):
    method: Annotated[
        str,
        Choice(
            "Method", "auto suits the method to each series, and allows for closures and shocks.", METHODS
        ),
    ] = AUTO
    window: Annotated[
        int | None,
        WholeNumber("Window", "The periods in a moving average. By default one season.", advanced=True),
    ] = None
    alpha: Annotated[float | None, _weight("Alpha", "level")] = None
    beta: Annotated[float | None, _weight("Beta", "trend")] = None
    gamma: Annotated[float | None, _weight("Gamma", "season")] = None
    trend: Annotated[
        str | None, Choice("Trend", "Smoothing's trend. By default the best fit.", TRENDS, advanced=True)
    ] = None
    seasonal: Annotated[
        str | None,
        Choice(
            "Seasons",
            "Whether Holt-Winters' seasons add or multiply. By default the best fit.",
            SEASONALS[1:],
            advanced=True,
        ),
    ] = None
    degree: Annotated[
        int | None,
        WholeNumber(
            "Degree of the trend",
            "For regression: 0 for none, 1 (the default) for a line, 2 for a curve.",
            least=0,
            most=3,
            advanced=True,
        ),
    ] = None
    order: Annotated[
        str | None,
        Text(
            "ARIMA order",
            "p,d,q or p,d,q,P,D,Q, such as 0,1,1,0,1,1. By default it is searched for.",
            advanced=True,
        ),
    ] = None
    log: Annotated[
        bool | None,
        Flag(
            "Use logs",
            "Fit regression or ARIMA to logarithms, for swings that grow with the level.",
            advanced=True,
        ),
    ] = None

    def __post_init__(self) -> None:
        for name, methods in _USED_BY.items():
            if getattr(self, name) is not None and self.method not in methods:
                raise SheetminerError(
                    f"`{name}` is a setting of {' and '.join(methods)}. Set `method` to use it.", option=name
                )


@dataclass(frozen=True)
class Forecaster:
    """Forecasts from any point of one series."""

    y: Floats
    season: int
    settings: Settings
    drivers: Drivers = field(default_factory=Drivers)
    dummies: Mapping[str, Floats] = field(default_factory=dict)
    """For a regression: the places in the season, over the past and the horizon."""
    week: int = 0
    """The periods in a week of hours, which is a whole number of seasons."""

    def at(self, origin: int, method: str, horizon: int) -> Forecast:
        """A method's forecast from the first `origin` values."""
        driven = method in (STRUCTURAL, INTERMITTENT) or (self.drivers.named and method != "arima")
        start = max(0, origin - max(self.drivers.most if driven else MOST_VALUES, 3 * self.season))
        y, drivers = self.y[start:origin], self.drivers.take(slice(start, origin + horizon))
        if method in ("regression", "arima"):
            return self._with_terms(y, start, method, horizon, drivers.named)
        if method not in (STRUCTURAL, INTERMITTENT):
            # The textbook's methods keep to one season, and a benchmark to the series alone.
            drivers = replace(drivers, cycles=()) if method == self.settings.method else Drivers()
        if drivers.inputs and not can_learn(len(y), drivers):
            raise SheetminerError(
                f"{len(y)} values are too few to learn the effects of the `inputs`.", option="inputs"
            )
        learnable = can_learn(len(y), drivers)
        if method == INTERMITTENT:
            if y.min() < 0:
                raise SheetminerError("The intermittent method needs values from zero up.", option="method")
            if not (learnable and y.any()):
                return intermittent(y, np.ones(len(y) + horizon))
            # Seasons seen less than twice are only a slow mover's luck.
            effects = Effects.of(y, horizon, self.season if len(y) >= 2 * self.season else 1, drivers)
            return effects.described(intermittent(y, effects.exposure(y)))
        if not (drivers and learnable):
            return self._alone(y, method, horizon, drivers)
        effects = Effects.of(y, horizon, self.season, drivers)
        return effects.put_back(self._alone(effects.taken_out(y), method, horizon, drivers))

    def _alone(self, y: Floats, method: str, horizon: int, drivers: Drivers) -> Forecast:
        if method == STRUCTURAL:
            fit = structural(y, horizon, self.season, not drivers.cycles, drivers.shape)
            return (
                towards_last_week(fit, y[-self.week :], self.season)
                if self.season < self.week <= len(y)
                else fit
            )
        is_benchmark = method != self.settings.method
        if method == "seasonal_naive" and is_benchmark and self.season < self.week < len(y):
            return direct.naive(y, horizon, self.week)
        if method in ("naive", "seasonal_naive"):
            return direct.naive(y, horizon, self._needed_season(y, 1) if method == "seasonal_naive" else 1)
        if method == "moving_average":
            window = self.settings.window or (self.season if self.season > 1 else 3)
            return direct.moving_average(y, horizon, window)
        if method == "theta":
            seasons = self._seasons(y)
            return theta(y, horizon, seasons if seasons and seasons.strength > WEAK_SEASONS else None)
        return self._smoothing(y, method, horizon)

    def _seasons(self, y: Floats) -> Decomposition | None:
        return Decomposition.best(y, self.season) if 1 < self.season <= len(y) // 2 else None

    def _with_terms(
        self, y: Floats, start: int, method: str, horizon: int, named: dict[str, Floats]
    ) -> Forecast:
        """Regression or ARIMA, which take inputs and holidays as terms of their own."""
        settings = self.settings
        searching = settings.method == AUTO or (method == "arima" and settings.order is None)
        seasons = self._seasons(y) if searching else None
        logged = bool(seasons and seasons.multiplicative) if settings.log is None else settings.log
        if logged and (y <= 0).any():
            raise SheetminerError("`log` needs every value to be above zero.", option="log")
        y, end = np.log(y) if logged else y, start + len(y) + horizon
        keys = {name: f'"{name}"' if _OUR_TERM.fullmatch(name) else name for name in named}
        terms = {keys[name]: values for name, values in named.items()}
        if method == "arima":
            found = arima(y, horizon, self._order(y, terms), searching, terms)
        else:
            time, degree = np.arange(start + 1.0, end + 1), 1 if settings.degree is None else settings.degree
            ours = {f"time^{power}" if power > 1 else "time": time**power for power in range(1, degree + 1)}
            dummies = {name: values[start:end] for name, values in self.dummies.items()}
            # An input comes before the seasons, so that it is the one kept if they say the same.
            found = direct.regression(y, horizon, ours | terms | dummies or {"constant": time * 0})
        effects = {name: found.parameters[key] for name, key in keys.items() if key in found.parameters}
        found = replace(found, effects=effects)
        return found.from_logs() if logged else found

    def _needed_season(self, y: Floats, cycles: int) -> int:
        if self.season < 2:
            raise SheetminerError(
                "This method needs seasons, and none were found. Set `season` to their length.",
                option="season",
            )
        if len(y) < (needed := max(cycles * self.season, self.season + 1)):
            raise SheetminerError(
                f"With a season of {self.season}, this method needs {needed} values, and there are {len(y)}.",
                option="season",
            )
        return self.season

    def _smoothing(self, y: Floats, method: str, horizon: int) -> Forecast:
        settings = self.settings
        weights = {"alpha": settings.alpha, "beta": settings.beta, "gamma": settings.gamma}
        given = {name: value for name, value in weights.items() if value is not None}
        season, trends, seasonals = 1, ["none" if method == "simple" else "additive"], ["none"]
        if method == "holt_winters":
            if settings.seasonal == "multiplicative" and (y <= 0).any():
                raise SheetminerError(
                    "Multiplicative seasons need every value to be above zero.", option="seasonal"
                )
            season = self._needed_season(y, 2)
            # Someone who gives the weights means the textbook's method, with a trend only if it has a weight.
            trends = ["additive" if "beta" in given else "none"] if given else list(TRENDS)
            seasonals = ["additive"] if given else list(SEASONALS[1:])
        trends = [settings.trend] if settings.trend else trends
        seasonals = [settings.seasonal] if settings.seasonal else seasonals
        allowed = [kind for kind in seasonals if kind != "multiplicative" or (y > 0).all()]
        fits = (smoothing(y, horizon, season, *form, given) for form in itertools.product(trends, allowed))
        return min(fits, key=lambda fit: fit.aicc)

    def _order(self, y: Floats, terms: Mapping[str, Floats]) -> Order:
        if self.settings.order is None:
            if terms and len(y) > len(terms) + 3:
                x = np.column_stack([values[: len(y)] for values in terms.values()])
                y = y - x @ np.linalg.lstsq(np.diff(x, axis=0), np.diff(y))[0]
            return best_order(y, self.season)
        numbers = [int(digits) for digits in re.findall(r"\d+", self.settings.order)]
        p, d, q, sp, sd, sq = [*numbers, *[0] * 6][:6]
        malformed = re.search(r"[^\d,()\s]", self.settings.order) or len(numbers) not in (3, 6)
        if malformed or max(p, q) > 12 or max(d, sd, sp, sq) > 2:
            raise SheetminerError(
                "Write `order` as p,d,q or p,d,q,P,D,Q, such as 0,1,1,0,1,1, with p and q up to 12 and the "
                "others up to 2.",
                option="order",
            )
        season = self._needed_season(y, 1) if sp + sd + sq else 1
        return Order(p, d, q, sp, sd, sq, season, constant=d + sd == 0)
