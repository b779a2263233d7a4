"""One-off shocks: a few periods far from what the rest implies, after which the series went back."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sheetminer.core.arrays import Array, Floats, Mask
from sheetminer.stats.forecasting.drivers import Drivers, Scale, best_fit
from sheetminer.stats.forecasting.penalised import Group, Penalised

_FEWEST_VALUES = 16
_LONGEST, _MOST, _MOST_REJECTED = 12, 10, 2
_WORTH_TESTING, _LEAST_T, _FALSE_ALARMS = 3.5, 5.0, 0.001
_LEAST_SHARE = 0.05
_SHOULDERS, _ON_A_SHOULDER = (0.1, 0.4), 2.5
_POLISHES = 6
_QUANTILE_TO_SD = 1.19
"""For the 60th percentile of absolute errors, since medians of few cycles fit many values exactly."""


@dataclass(frozen=True)
class Shocks:
    cleaned: Floats
    """The series with each shock replaced by what was to be expected."""
    found: Mask
    scores: Floats
    """How far each value stood from what was expected, in robust SDs. NaN where it was not examined."""
    unsettled: bool = False
    """The latest value is as far out, and only time can tell a shock from a new level."""

    @classmethod
    def none(cls, y: Floats) -> "Shocks":
        return cls(y, np.zeros(len(y), bool), np.full(len(y), np.nan))

    def within(self, y: Floats, places: Array | slice) -> "Shocks":
        """The same shocks in a longer series, of which these values were the `places`."""
        whole = replace(Shocks.none(y.copy()), unsettled=self.unsettled)
        whole.found[places], whole.scores[places] = self.found, self.scores
        whole.cleaned[whole.found] = self.cleaned[self.found]
        return whole


def find_shocks(y: Floats, season: int, drivers: Drivers) -> Shocks:
    """Among the values that the methods learn from."""
    if len(y) > drivers.most:
        recent = slice(len(y) - drivers.most, None)
        return find_shocks(y[recent], season, drivers.take(recent)).within(y, recent)
    if not (1 < season <= 7 and any(cycle.name == "year" for cycle in drivers.cycles)):
        return _short_shocks(y, season, drivers)
    cleaned, slumps = _without_odd_weeks(y, season, drivers)
    days = _short_shocks(cleaned, season, drivers)
    return replace(days, found=days.found | slumps)


def _without_odd_weeks(y: Floats, week: int, drivers: Drivers) -> tuple[Floats, Mask]:
    """A daily series without any shock that lasted for weeks, and the days of those."""
    start = len(y) % week
    days = y[start:].reshape(-1, week)
    inputs = {name: x[start : len(y)].reshape(-1, week).mean(axis=1) for name, x in drivers.inputs.items()}
    weeks = _short_shocks(days.mean(axis=1), 52, Drivers(inputs))
    lasting = weeks.found & (np.convolve(weeks.found, [1, 0, 1], "same") > 0)
    pattern = days[~lasting].mean(axis=0) - days[~lasting].mean()
    expected = (weeks.cleaned[:, None] + pattern).clip(min=0 if y.min() >= 0 else -np.inf)
    found = np.r_[np.zeros(start, bool), lasting.repeat(week)]
    return np.where(found, np.r_[y[:start], expected.ravel()], y), found


def _short_shocks(y: Floats, season: int, drivers: Drivers) -> Shocks:
    size, found, unsettled = len(y), np.zeros(len(y), bool), False
    if size < _FEWEST_VALUES or not np.ptp(y):
        return Shocks.none(y)
    groups, longest = drivers.groups(y, season, 0), min(_LONGEST, size // 4, max(season, 4))
    scale, fit = best_fit(y, groups)
    z, tried, rejected, most = scale.of(y), np.zeros(size, bool), 0, min(_MOST, size // 12)
    scores = first_scores = _scores(z, fit, season, longest)
    while most and rejected < _MOST_REJECTED:
        peak = int(np.abs(scores * ~tried).argmax())
        if abs(scores[peak]) <= _WORTH_TESTING or tried[peak]:
            break
        # A slump has shoulders, and is hard to confirm without them, so the widest run is tried first.
        for share in _SHOULDERS:
            patch = _run_around(peak, (scores / scores[peak] > share) & (np.abs(scores) > _ON_A_SHOULDER))
            sizes = _confirmed(z, fit, patch, scale) if _may_be_a_shock(z, patch, season, longest) else None
            if sizes is not None or patch.stop - patch.start == 1:
                break
        tried[patch] = True
        if sizes is None or patch.stop == size:
            rejected, unsettled = rejected + 1, unsettled or sizes is not None
            continue
        z[patch] -= sizes
        found[patch], most, fit = True, most - 1, fit.refitted(z)
        scores = _scores(z, fit, season, longest)
    cleaned = scale.back(z).clip(min=0 if y.min() >= 0 else -np.inf)
    return Shocks(np.where(found, cleaned, y), found, first_scores, unsettled)


def _scores(z: Floats, fit: Penalised, season: int, reach: int) -> Floats:
    left = z - sum(map(fit.part, range(len(fit.groups)))) - fit.coefficients[0] * np.arange(len(z))
    # A shock drags the fitted seasons and trend with it. Medians, taken again without it, put them back.
    ordinary, pattern = left, np.zeros(len(z))
    for _ in range(_POLISHES):
        if 1 < season <= len(z) // 3:
            cycles = pattern + _off_the_median(ordinary - pattern, reach)
            cycles = np.pad(cycles, (0, -len(z) % season), constant_values=np.nan).reshape(-1, season)
            pattern = np.resize(np.nanmedian(cycles, axis=0), len(z))
        expected = ordinary - _off_the_median(ordinary - pattern, reach)
        off = left - expected
        scores = off / max(_QUANTILE_TO_SD * float(np.quantile(np.abs(off), 0.6)), 1e-6)
        if not (odd := np.abs(scores) > _ON_A_SHOULDER).any():
            break
        ordinary = np.where(odd, expected, left)
    return scores


def _off_the_median(values: Floats, reach: int) -> Floats:
    return values - np.median(sliding_window_view(np.pad(values, reach, "reflect"), 2 * reach + 1), axis=1)


def _run_around(peak: int, alike: Mask) -> slice:
    others = np.flatnonzero(~alike)
    return slice(
        int(others[others < peak].max(initial=-1)) + 1, int(others[others > peak].min(initial=len(alike)))
    )


def _may_be_a_shock(z: Floats, patch: slice, season: int, longest: int) -> bool:
    """With under three cycles, a peak is a shock only if the other cycle shows nothing there."""
    if patch.start == 0 or patch.stop - patch.start > longest:
        return False
    if season == 1 or len(z) >= 3 * season:
        return True
    off = np.abs(_off_the_median(z, longest))
    twins = np.setdiff1d(np.arange(patch.start % season, len(z), season), patch.start)
    return bool(len(twins) and off[twins].max() < off[patch.start] / 3)


def _confirmed(z: Floats, without: Penalised, patch: slice, scale: Scale) -> Floats | None:
    """The size of the shock in each period, if it stands clear of the level both before it and after."""
    from scipy.special import stdtrit

    at, width = np.arange(len(z))[:, None], patch.stop - patch.start
    columns = at == np.arange(patch.start, patch.stop)
    columns = np.c_[columns, at >= patch.stop] if patch.stop < len(z) else columns
    fit = without.refitted(z, Group("shock", columns.astype(float)))
    weights = np.zeros((2, len(fit.coefficients)))
    weights[:, 1 : width + 1] = 1 / width
    weights[1, width + 1 : columns.shape[1] + 1] = -1
    # Other shocks that are still to be found must not hide this one.
    ordinary = np.abs(fit.errors) <= 5 * _QUANTILE_TO_SD * np.quantile(np.abs(fit.errors), 0.6)
    sigma = max(np.sqrt((fit.errors[ordinary] ** 2).sum() / max(fit.df - (~ordinary).sum(), 1)), 1e-6)
    gaps, least = weights @ fit.coefficients, max(_LEAST_T, stdtrit(fit.df, 1 - _FALSE_ALARMS / 2 / len(z)))
    needed = np.maximum(
        least * sigma * fit.unit_errors(weights), _LEAST_SHARE * (1 if scale.logged else np.abs(z).mean())
    )
    if gaps.prod() <= 0 or (np.abs(gaps) < needed).any():
        return None
    return fit.coefficients[1 : width + 1] - (gaps[0] - gaps[1]) / 2
