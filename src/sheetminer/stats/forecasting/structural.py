"""A structural model: a wandering level, a slope that fades, a drift, seasons that change, and noise.

The sizes of those parts are not optimised. A fixed sample of settings is weighted by how well each
explains the series, which is steadier on short series. It is also far quicker, because what it takes to
score a setting depends on the season alone, and is worked out once.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sheetminer.core.arrays import Array, Floats
from sheetminer.stats.forecasting.forecast import Forecast

MOST_VALUES = 180
LONGEST_SEASON = 60
_SETTINGS, _CALM, _DRAWS = 448, 48, 16
_ROOTS_HEAD_START = 3
_TITLE = "a structural model"
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)


def structural(
    y: Floats, horizon: int, season: int, drifts: bool = True, shape: Floats | None = None
) -> Forecast:
    """The forecast. A series whose long-run trend has been taken out no longer `drifts`.

    `shape` holds seasonal factors that related series share, over the past and the horizon. They are used
    if the series is likelier with them.
    """
    y, season = y[-MOST_VALUES:], season if season <= LONGEST_SEASON else 1
    if not np.ptp(y):
        return Forecast(_TITLE, np.full(horizon, y[0]), np.zeros(horizon), y)
    shapes = [np.ones(len(y) + horizon), *([] if shape is None else [shape[-len(y) - horizon :]])]
    powers = (1.0,) if y.min() <= 0 else (0.5, 1.0, 0.0) if 2 < 2 * season < len(y) else (0.5, 1.0)
    forms = [(factors, power, y / factors[: len(y)]) for factors in shapes for power in powers]
    changes = np.column_stack([np.diff(_raised(plain, power)) for _, power, plain in forms])
    scores = _log_likelihoods(changes, season, drifts)
    for at, (factors, power, plain) in enumerate(forms):
        slopes = (power or 1) * plain ** (power - 1) / factors[: len(y)]
        scores[:, at] += _ROOTS_HEAD_START * (power == 0.5) + np.log(slopes[1:]).sum()
    weights = np.exp(scores - scores.max(axis=0))
    best = int((scores.max(axis=0) + np.log(weights.sum(axis=0))).argmax())
    factors, power, plain = forms[best]
    if power:
        path, spread = _projected(plain, power, weights[:, best], horizon, season, drifts)
    else:
        # Logs give the seasons their right shape, but trends that run away. Square roots set their limit.
        ahead = -(-horizon // season) * season
        path, spread = _projected(plain, 0, weights[:, best], ahead, season, drifts)
        limit = _projected(plain, 0.5, weights[:, best - powers.index(0)], ahead, season, drifts)[0]
        kept = _share_within(path[-ahead:], limit[-ahead:], season)
        path[-ahead:] *= kept
        path, spread = path[: len(y) - 1 + horizon], (spread * kept)[:horizon]
    fitted, forecast = np.split(np.r_[np.nan, path] * factors, [len(y)])
    # Until it has seen a season, the model cannot know one.
    fitted[: season if len(y) > 2 * season else 1] = np.nan
    spread, shared = spread * factors[len(y) :], factors is not shapes[0]
    # On logs a wide interval would have an absurd top, so it too is that of square roots.
    return Forecast(
        _TITLE, forecast, spread, fitted, power=power or 0.5, df=len(y) - 1, shares_seasons=shared
    )


def _projected(
    y: Floats, power: float, weights: Floats, horizon: int, season: int, drifts: bool
) -> tuple[Floats, Floats]:
    """The fitted values from the second on and then the forecast, and the forecast's SD."""
    from scipy.linalg.lapack import dpotrf, dtrtrs

    scaled, size, (chosen, shares) = _raised(y, power), len(y) - 1, _draw(weights)
    changes, lags = np.diff(scaled), np.arange(size + horizon)
    apart, paths, variances = np.abs(lags[:, None] - lags), [], []
    for covariances in _covariances(season, drifts, max(2 * MOST_VALUES, size + horizon))[chosen]:
        factor = dpotrf(covariances[apart].T, lower=True, overwrite_a=True)[0]
        white = dtrtrs(factor[:size, :size], changes, lower=True)[0]
        fitted = scaled[1:] - white * factor.diagonal()[:size]
        paths.append(np.r_[fitted, scaled[-1] + np.cumsum(factor[size:, :size] @ white)])
        # Recent errors say more about the next ones than old errors do.
        scale = np.average(white**2, weights=np.arange(1, size + 1))
        variances.append(scale * (np.cumsum(factor[size:, size:], axis=0) ** 2).sum(axis=1))
    path = shares @ np.array(paths)
    spread = np.sqrt(shares @ (np.array(variances) + (np.array(paths) - path)[:, size:] ** 2))
    if not power:
        return np.exp(path), np.exp(path[size:]) * spread
    if power != 1:
        # The noise is added back, or the forecasts of many series would add up to too little.
        # A series that has collapsed no longer has the noise of its past, which would swamp what is left.
        path = np.maximum(path, 0) ** 2
        path[size:] += np.minimum(spread[0] ** 2, np.maximum(path[size:], y[-1]))
        spread = 2 * np.sqrt(path[size:]) * spread
    return path, spread


def _share_within(forecast: Floats, limit: Floats, season: int) -> Floats:
    """A smooth factor that brings each season's total down to about the limit's, where it is above that."""
    shares = limit.reshape(-1, season).sum(axis=1) / forecast.reshape(-1, season).sum(axis=1)
    middles = np.arange(len(shares)) * season + (season - 1) / 2
    return np.interp(np.arange(len(forecast)), np.r_[-1, middles], np.r_[1, shares.clip(max=1)])


def _raised(y: Floats, power: float) -> Floats:
    return y**power if power else np.log(y)


def towards_last_week(fit: Forecast, week: Floats, day: int) -> Forecast:
    """A forecast of hours that fades, over a day or two, into a blend of last week and its mean day.

    The model sees too few days to learn that a spell of weather, or an odd Sunday, passes.
    """
    usual = np.resize(
        (week + np.resize(week.reshape(-1, day).mean(axis=0), len(week))) / 2, len(fit.forecast)
    )
    kept = np.exp(-np.arange(1, len(usual) + 1) / day)
    return replace(fit, forecast=usual + kept * (fit.forecast - usual))


def _log_likelihoods(changes: Floats, season: int, drifts: bool) -> Floats:
    """For each setting and each column of changes. Errors are not squared, so a wild one counts less."""
    rows, log_sds = _whitening(season, drifts)
    units, size = np.abs(changes).mean(axis=0) + 1e-200, len(changes)
    columns = (changes / units).astype(np.float32)
    errors = np.abs([rows[at] @ columns[: at + 1] for at in range(size)]).mean(axis=0, dtype=float)
    return -size * np.log(np.maximum(errors, 1e-30) * units) - log_sds[:size].sum(axis=0)[:, None]


def _draw(weights: Floats) -> tuple[Array, Floats]:
    """A few settings that stand for all, in proportion to their weights, and the share of each."""
    order = np.argsort(-weights)
    places = np.searchsorted(np.cumsum(weights[order]) / weights.sum(), (np.arange(_DRAWS) + 0.5) / _DRAWS)
    chosen, counts = np.unique(order[places], return_counts=True)
    return chosen, counts / _DRAWS


@lru_cache(maxsize=4)
def _covariances(season: int, drifts: bool, size: int) -> Floats:
    """For each setting, the autocovariances of the changes. The level's steps have a variance of 1."""
    # Multiples of square roots of primes fill the space of settings more evenly than random draws do.
    draws = iter((np.sqrt(_PRIMES)[:, None] * np.arange(1, _SETTINGS + 1) % 1)[:, :, None])

    def between(low: float, high: float) -> Floats:
        return low + (high - low) * next(draws)

    lag = np.arange(size + 1)
    # In the calm settings nearly all is noise, round a level, a trend and seasons that hardly change.
    calm = 10 ** (between(-4, -1) * (np.arange(_SETTINGS) < _CALM)[:, None])
    noise = 10 ** between(-2, 2)
    noise = np.where(calm < 1, np.sqrt(noise) / calm, noise)
    unit = 1 + noise
    passing = noise * (lag == 0) + unit * 10 ** between(-3, 0.5) * between(0.3, 0.9) ** lag
    pattern, change, smoothness = (
        10 ** between(-1.5, 2.3),
        10 ** between(-2, 0) * np.sqrt(calm),
        between(0, 2.5),
    )
    pattern = pattern * np.where(calm < 1, 10 ** between(-2.5, 0), 1)
    if season > 1:
        waves = np.arange(1, season // 2 + 1)
        shares = waves**-smoothness / (waves**-smoothness).sum(axis=1, keepdims=True)
        shape = shares @ np.cos(2 * np.pi * waves[:, None] * lag / season)
        passing += unit * (pattern + change) * (pattern / (pattern + change)) ** (lag / season / 2) * shape
    drift, slope = 10 ** between(-2, 0), 10 ** between(-2.5, -0.2) * between(0.6, 0.97) ** lag[:-1]
    drift = drift * np.where(calm < 1, 10 ** between(-5, 4), 1)
    trend = slope * calm**2 + (drift if drifts else 0)
    of_changes = 2 * passing[:, :-1] - passing[:, 1:] - passing[:, np.abs(lag[:-1] - 1)]
    return of_changes + (lag[:-1] == 0) + unit * trend / np.sqrt(season)


@lru_cache(maxsize=3)
def _whitening(season: int, drifts: bool) -> tuple[list[Floats], Floats]:
    """By Durbin and Levinson's recursion: the weights that give each change's standardised error, and the
    log of that error's SD."""
    covariances = _covariances(season, drifts, 2 * MOST_VALUES)
    weights, variance = np.ones((_SETTINGS, 1)), covariances[:, :1]
    rows, log_sds, zero = list[Floats](), [], np.zeros((_SETTINGS, 1))
    for at in range(MOST_VALUES):
        rows.append((weights / np.sqrt(variance)).astype(np.float32))
        log_sds.append(np.log(variance[:, 0]) / 2)
        partial = np.einsum("ij,ij->i", weights, covariances[:, 1 : at + 2])[:, None] / variance
        weights = np.hstack([zero, weights])
        weights, variance = weights - partial * weights[:, ::-1], variance * (1 - partial**2)
    return rows, np.array(log_sds)
