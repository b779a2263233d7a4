"""Turns rows with times into one regular series or many, and says what that took."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.times import TimeOptions, times_of
from sheetminer.analyses.timeseries.gaps import Filler, interpolated
from sheetminer.analyses.timeseries.periods import Periods
from sheetminer.analyses.timeseries.repeats import settle_repeats
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Array, Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import numbers
from sheetminer.core.notices import Code
from sheetminer.core.words import count, number, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.schema.meaning import Role
from sheetminer.schema.naming import periods_in_a_year
from sheetminer.stats.series.autocorrelation import detect_season
from sheetminer.stats.series.calendar import Frequency, OpenDays, OpenHours
from sheetminer.stats.series.coverage import MOST_MISSING

_MOST_CELLS = 20_000_000
_ZEROS_LEFT_OUT, _SPARSE = 0.05, 0.2
_MOST_LATE = 2
_NEAR_ZERO = 3
"""In SDs."""


@dataclass(frozen=True)
class Roles:
    value: str
    inputs: Sequence[str] = ()
    """They may run on past the last value, as planned prices do."""
    flags: Collection[str] = ()
    """The inputs that are yes or no."""
    beside: Sequence[str] = ()
    """Only shown, gaps and all."""
    by: Sequence[str] = ()

    @property
    def measured(self) -> list[str]:
        return [self.value, *self.inputs, *self.beside]


@dataclass(frozen=True)
class Panel:
    keys: pd.DataFrame
    """A row of labels for each series. It has no columns if there is only one."""
    lines: list[Timeline]
    """They all end in the same period."""
    warnings: list[str]
    """Those that are not about one series alone."""
    adds: bool
    """The series can be added up."""


def timeline(data: Dataset, options: TimeOptions, roles: Roles) -> Timeline:
    """The one series that the rows make."""
    found = panel(data, options, roles)
    if found.keys.shape[1]:
        raise SheetminerError(
            f'"{options.time}" repeats for each {quoted(found.keys)}, and "{roles.value}" may not be added '
            "up. Keep the rows of one, or set `aggregate` to say how to combine them.",
            option="aggregate",
            column=roles.value,
        )
    return found.lines[0]


def panel(data: Dataset, options: TimeOptions, roles: Roles) -> Panel:
    """A series for each group of `by`, or of the columns that keep apart rows which cannot be added up."""
    assert options.time, "with_time settles it."
    if options.time in (*roles.measured, *roles.by):
        raise SheetminerError(
            f'"{options.time}" is the time, so it cannot have another role.',
            option="time",
            column=options.time,
        )
    column = times_of(data, options).dropna().sort_values(kind="stable")
    ordered = data.take(column.index.to_numpy())
    rows = pd.DataFrame({name: numbers(ordered[name]) for name in roles.measured})
    periods = Periods.of(
        column.to_numpy("datetime64[us]" if column.dtype.kind == "M" else float), rows[roles.value], options
    )
    freq, valued, by = periods.freq, periods.valued, list(roles.by)
    series = ordered.frame.groupby(by, dropna=False).ngroup().to_numpy() if by else np.zeros(len(rows), int)
    moments = (periods.times if options.frequency else periods.numbers)[valued]
    repeats = settle_repeats(
        ordered.take(valued), moments, series[valued], roles.value, options, freq, [*roles.measured, *by]
    )
    if repeats.apart:
        found = panel(data, options, replace(roles, by=[*by, *repeats.apart]))
        said = f'"{roles.value}" was not added up, but kept apart by {quoted(repeats.apart)}; the `by` and '
        said += "`aggregate` options change that."
        return replace(found, warnings=[said, *found.warnings])
    warnings, ledger = list[str](), bool(options.frequency) or repeats.widely
    first, last, planned = periods.span(options, repeats.how, ledger or bool(by), warnings)
    warnings += repeats.warnings
    hows = _ways_to_combine(data, roles, options, repeats.how)
    if summed := [name for name in roles.inputs if hows[name] == "sum"]:
        _check_plans(pd.DataFrame({"series": series, "period": periods.numbers}), last, planned, summed, freq)
    groups = rows.groupby([series, periods.numbers])
    every = groups.agg(hows).where(groups.count() > 0)
    every = every[every.index.get_level_values(1).to_series().between(first, planned).to_numpy()]
    adds = repeats.how == "sum" and bool(
        options.aggregate or data.meaning(roles.value).role is not Role.LEVEL
    )
    builder = _Builder(
        freq,
        (first, last, planned),
        options,
        roles,
        hows,
        ledger,
        bool(by) and _omits_zeros(every[roles.value]),
        bool(data.meaning(roles.value).adds_up),
        adds,
    )
    lines = builder.lines(every, list(warnings) if not by else [])
    whole = np.sum(
        [np.pad(line.values[roles.value], (line.first - first, 0)) for line in lines.values()], axis=0
    )
    season = options.season or _season(data, options.time, freq, whole)
    _note_skipped_periods(data, freq)
    keys = ordered.frame[by].iloc[np.unique(series, return_index=True)[1]]
    if len(lines) < len(keys):
        data.note(
            f"Left out for having no value in a complete {freq.unit}: "
            f"{count(len(keys) - len(lines), 'series', 'series')}.",
            Code.ROWS_LEFT_OUT,
        )
    keys = keys.iloc[list(lines)].reset_index(drop=True)
    return Panel(keys, [replace(line, season=season) for line in lines.values()], warnings, adds)


@dataclass(frozen=True)
class _Builder:
    freq: Frequency
    span: tuple[int, int, int]
    options: TimeOptions
    roles: Roles
    hows: Mapping[str, str]
    ledger: bool
    """The rows are a list of sales, so a period with none sold nothing."""
    omits_zeros: bool
    is_amount: bool
    adds: bool
    """The series make a total. One that has stopped is then zero, which would spoil an average."""

    def lines(self, every: pd.DataFrame, warnings: list[str]) -> dict[int, Timeline]:
        """The series by their numbers, from a row for each period of each that has any."""
        first, last, planned = self.span
        series, periods = (every.index.get_level_values(level).to_numpy() for level in (0, 1))
        codes, starts = np.unique(series, return_index=True)
        if len(codes) * (planned - first + 1) > _MOST_CELLS:
            raise SheetminerError(
                f"{len(codes):,} series of {count(planned - first + 1, self.freq.unit)} are over "
                f"{_MOST_CELLS:,} values. Set `by` to a wider grouping, or `frequency` to a longer period.",
                option="by",
            )
        found = {}
        for code, at, block in zip(
            codes, *(np.split(one, starts[1:]) for one in (periods, every.to_numpy())), strict=True
        ):
            if len(known := at[~np.isnan(block[:, 0]) & (at <= last)]):
                start = max(first, int(known[0]) - self._wait(known)) if self.roles.by else first
                grid = np.full((planned - start + 1, block.shape[1]), np.nan)
                grid[at[at >= start] - start] = block[at >= start]
                found[int(code)] = self._line(start, grid, list(warnings))
        if not found:
            raise SheetminerError(
                f'No complete {self.freq.unit} has a value of "{self.roles.value}".', option="value"
            )
        return found

    def _wait(self, known: Ints) -> int:
        """The periods for which a slow mover was probably on sale before its first row: one usual gap."""
        if not (self.hows[self.roles.value] == "sum" and (self.ledger or self.omits_zeros)):
            return 0
        gap = np.diff(known).mean() if len(known) > 2 else (self.span[1] - known[0] + 1) / len(known)
        return int(gap) - 1

    def _line(self, start: int, grid: Floats, warnings: list[str]) -> Timeline:
        roles, size = self.roles, self.span[1] - start + 1
        past = dict(zip(roles.measured, grid[:size].T, strict=True))
        filler, y = Filler(self.freq, start, self.options, warnings, strict=not roles.by), past[roles.value]
        absent, gaps = np.isnan(y), self.options.gaps or "interpolate"
        if not self.options.gaps and self.hows[roles.value] == "sum":
            y, gaps = self._with_zeros(y, filler)
        past[roles.value] = filler.filled(roles.value, y, gaps)
        for name in roles.inputs:
            if name in roles.flags:
                past[name] = np.nan_to_num(past[name])
            elif self.hows[name] != "sum" and not np.isnan(past[name]).all():
                # No sales does not mean a price of zero.
                bridged = np.where(absent, interpolated(past[name], 1), past[name])
                past[name] = filler.filled(name, bridged, self.options.gaps or "interpolate")
            else:
                past[name] = filler.filled(name, past[name], gaps)
        if gappy := [name for name in roles.beside if np.isnan(past[name]).any()]:
            warnings.append(f"Periods with no value in {quoted(gappy)} are left as gaps.")
        later = pd.DataFrame(grid[size:], columns=roles.measured)
        return Timeline(self.freq, start, pd.DataFrame(past), later, 1, warnings, absent)

    def _with_zeros(self, y: Floats, filler: Filler) -> tuple[Floats, str]:
        """An amount with zero where it was closed or has stopped, and the way to fill its other gaps."""
        if self.ledger:
            return y, "zero"
        y = filler.with_closures(y)
        end, many = np.flatnonzero(~np.isnan(y))[-1] + 1, bool(self.roles.by)
        missing, near_zero = np.isnan(y[:end]).mean(), np.nanmean(y) < _NEAR_ZERO * np.nanstd(y)
        if missing > MOST_MISSING:
            zeros = many  # One series alone is refused, since a mistyped year looks the same.
        else:
            sparse = missing > _SPARSE and (many or self.is_amount)
            zeros = bool(near_zero and (sparse or self.omits_zeros))
        if many and self.adds and len(y) - end > _MOST_LATE:
            y = np.r_[y[:end], np.zeros(len(y) - end)]
        return y, "zero" if zeros else "interpolate"


def _ways_to_combine(data: Dataset, roles: Roles, options: TimeOptions, how: str) -> dict[str, str]:
    """Each column's own way: a price is averaged, even where the sales beside it are added up."""
    hows = {roles.value: how}
    for name in roles.measured[1:]:
        adds_up = data.meaning(name).adds_up
        if name in roles.flags or (adds_up is False and how == "sum"):
            hows[name] = "mean"
        else:
            hows[name] = options.aggregate or ("sum" if adds_up else how)
    return hows


def _omits_zeros(values: pd.Series) -> bool:
    """Whether a table of many series has gaps and no zeros, as one from a pivot table does."""
    periods = values.dropna().index.to_frame(index=False).groupby(0)[1]
    spanned = (periods.max() - periods.min() + 1).sum()
    return bool(not (values == 0).any() and values.count() < (1 - _ZEROS_LEFT_OUT) * spanned)


def _check_plans(rows: pd.DataFrame, last: int, planned: int, inputs: Sequence[str], freq: Frequency) -> None:
    sizes = rows[rows["period"] <= planned].value_counts()
    future = sizes.index.get_level_values("period") > last
    usual, coming = sizes[~future].median(), sizes[future].median()
    if future.any() and not 0.6 < coming / usual < 1.6:
        raise SheetminerError(
            f"A past {freq.unit} has {count(usual, 'row')} and a future one {number(coming)}, "
            f"so their totals of {quoted(inputs)} cannot be compared. Give the future as many rows, or set "
            "`aggregate` to mean.",
            option="aggregate",
        )


def _note_skipped_periods(data: Dataset, freq: Frequency) -> None:
    if isinstance(freq, OpenDays) and freq.holidays:
        data.note(f"Taken as holidays, and skipped: {count(len(freq.holidays), 'weekday')} with no row.")
    if isinstance(freq, OpenHours):
        data.note(
            f"Only the {len(freq.slots)} times of day, and the weekdays, that ever have a value count as "
            "periods."
        )


def _season(data: Dataset, time: str, freq: Frequency, y: Array) -> int:
    if freq.unit != "period" or freq.season > 1:
        season = freq.season
    else:
        season = periods_in_a_year(time) or detect_season(y)
    found = f"A season is {season} {freq.unit}s." if season > 1 else "No season was assumed."
    data.note(f"{found} The `season` option changes that.")
    return season
