"""The options that turn rows into a series, and the reading of its time column."""

import contextlib
import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import pandas as pd

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of
from sheetminer.core.notices import Code
from sheetminer.core.options import Choice, Column, Date, WholeNumber
from sheetminer.core.parameters import Options
from sheetminer.core.preview import would_use
from sheetminer.core.words import count, quoted
from sheetminer.data import split_times
from sheetminer.data.dataset import Dataset
from sheetminer.io.cells.date_spellings import parse_day
from sheetminer.io.cells.dates import as_dates
from sheetminer.schema.meaning import Role
from sheetminer.stats.series.calendar import CALENDAR

COMBINED = {
    "sum": "added up",
    "mean": "averaged",
    "last": "reduced to the last",
    "max": "reduced to the highest",
    "min": "reduced to the lowest",
}

Season = Annotated[
    int | None,
    WholeNumber(
        "Season",
        "The periods in one cycle, such as 12 for months; 1 for none. By default it is found.",
        most=366,
        advanced=True,
    ),
]
_FISCAL_YEAR = r"(?i)^(?:FY ?)?((?:19|20)\d\d)(?:[/–-](?:19|20)?(\d\d))?$"


@dataclass(frozen=True, kw_only=True)
class TimeOptions(Options):
    time: Annotated[
        str | None,
        Column(
            "Time",
            "Dates, years, quarters such as Q1-92, or a count. By default the one such column, or else the "
            "rows' order.",
        ),
    ] = None
    frequency: Annotated[
        str | None,
        Choice(
            "Group by",
            "Combine the rows into longer periods. By default they stay as they are.",
            tuple(CALENDAR),
        ),
    ] = None
    aggregate: Annotated[
        str | None,
        Choice(
            "Combine by",
            "How the rows of one period are combined. By default amounts are added up, and prices and rates "
            "averaged.",
            tuple(COMBINED),
        ),
    ] = None
    season: Season = None
    start: Annotated[dt.datetime | None, Date("From", "Use only rows from this date on.", advanced=True)] = (
        None
    )
    end: Annotated[
        dt.datetime | None, Date("To", "Use only rows up to and including this date.", advanced=True)
    ] = None
    gaps: Annotated[
        str | None,
        Choice(
            "Fill gaps by",
            "By default zero where rows are added up, and otherwise from the neighbours.",
            ("interpolate", "zero"),
            advanced=True,
        ),
    ] = None


def with_time(data: Dataset, options: TimeOptions, besides: Sequence[str]) -> tuple[Dataset, str]:
    """The table and the name of its time column, which is added if it has none."""
    free = [name for name in data.columns if name not in besides]
    found = [options.time] if options.time else [name for name in free if _may_be_time(data, name)]
    whole = [name for name in found if kind_of(data[name]) is not ColumnKind.NUMBER]
    if (options.time or not whole) and (parts := split_times.calendar_parts(data, free, options.time)):
        data, time = split_times.with_calendar(data, parts)
        would_use(time=time)
        return data, time
    if options.time:
        return _with_clock(data, options, options.time, free), options.time
    found = [name for name in found if name in data.schema.given] or whole or found
    if len(found) > 1:
        raise SheetminerError(
            f"The time could be {quoted(found, joiner='or')}. Name it in the `time` option.",
            option="time",
            choices=found,
        )
    if found:
        would_use(time=found[0])
        data.note(
            f'"{found[0]}" was taken as the time. The `time` option changes that.',
            Code.COLUMN_CHOSEN,
            found[0],
        )
        return _with_clock(data, options, found[0], free), found[0]
    data.note("No column holds times, so the rows were taken to be in order, oldest first.")
    name = names.unused("Period", data.frame)
    return replace(data, frame=data.frame.assign(**{name: data.rows.argsort().argsort() + 1})), name


def _with_clock(data: Dataset, options: TimeOptions, time: str, free: Sequence[str]) -> Dataset:
    """The table with each day and its time of day joined in `time`, if they are a series of readings.

    The moments of a day's sales are not, and those rows are still combined by day.
    """
    named = split_times.is_clock(data[time])
    days = [
        name for name in free if _may_be_time(data, name) and kind_of(data[name]) is not ColumnKind.NUMBER
    ]
    days, clocks = (
        (days, [time]) if named else ([time] if time in days else [], split_times.clocks_among(data, free))
    )
    if len(days) != 1 or len(clocks) != 1:
        return data
    dates = as_dates(data[days[0]]).dropna()
    joined = split_times.moments(data[days[0]], data[clocks[0]])
    distinct = joined.dropna().drop_duplicates().sort_values().to_numpy()
    if not named and (len(distinct) <= dates.nunique() or (dates != dates.dt.normalize()).any()):
        return data
    steps = pd.Series(distinct).diff().value_counts(normalize=True)
    if not (named or options.frequency == "hour" or (not options.frequency and steps.max() > 0.7)):
        return data
    data.note(f'"{days[0]}" and "{clocks[0]}" were read together as the time.', Code.COLUMN_CHOSEN)
    return replace(data, frame=data.frame.assign(**{time: joined}))


def _may_be_time(data: Dataset, name: str) -> bool:
    if name in data.schema.given:
        return data.schema.given[name] is Role.TIME
    return _reads_as_time(data[name]) or (
        kind_of(data[name]) is ColumnKind.NUMBER
        and (data.schema.plays("time", name) or data.meaning(name).is_coded_day)
    )


def _reads_as_time(column: pd.Series) -> bool:
    if kind_of(column) is ColumnKind.TEXT:
        days = (
            parse_day(text.partition(" ")[0], True) or parse_day(text, True) for text in column.dropna()[:5]
        )
        return sum(map(bool, days)) > min(column.count(), 5) / 2 or _fiscal_years(column) is not None
    return kind_of(column) is ColumnKind.DATE


def times_of(data: Dataset, options: TimeOptions) -> pd.Series:
    """Each row's time, or a blank where it has none or lies outside the window of dates."""
    column = _read(data[str(options.time)], bool(options.frequency or options.start or options.end))
    if column.hasnans:
        data.note(
            f'Left out for having no "{options.time}": {count(column.isna().sum(), "row")}.',
            Code.ROWS_LEFT_OUT,
            options.time,
        )
    if options.start:
        column = column.where(column >= options.start)
    if options.end:
        whole_day = options.end.time() == dt.time()
        column = column.where(column < options.end + dt.timedelta(days=whole_day, microseconds=not whole_day))
    return column


def _read(column: pd.Series, wants_dates: bool) -> pd.Series:
    if kind_of(column) is ColumnKind.TEXT and (years := _fiscal_years(column)) is not None:
        column = years
    if kind_of(column) is ColumnKind.NUMBER and column.min() > 10_000:
        with contextlib.suppress(SheetminerError, ValueError):
            return _coded_dates(column)
    if kind_of(column) is ColumnKind.NUMBER and not wants_dates:
        return column
    try:
        return as_dates(column)
    except SheetminerError as error:
        dated = wants_dates or _reads_as_time(column)
        remedy = "" if dated else " If the rows are in order, leave out `time`."
        raise SheetminerError(f"{error}{remedy}", option="time", column=column.name) from None


def _fiscal_years(column: pd.Series) -> pd.Series | None:
    """FY2024 or 2024/25, as the year in which each starts."""
    start, end = (part.astype(float) for _, part in column.str.extract(_FISCAL_YEAR).items())
    fiscal = start.count() == column.count() and ((start + 1) % 100 == end)[end.notna()].all()
    return start.rename(column.name) if fiscal else None


def _coded_dates(column: pd.Series) -> pd.Series:
    """20243 for a quarter, 202437 for a week, or whatever else reads as a date, such as 202403."""
    known = column.dropna()
    if known.between(19_001, 20_994).all() and (known % 10).isin([1, 2, 3, 4]).all():
        return pd.to_datetime({"year": column // 10, "month": column % 10 * 3 - 2, "day": 1})
    if known.between(190_001, 209_953).all() and (known % 100).max() > 12:
        return pd.to_datetime(known.astype(int).astype(str) + "1", format="%G%V%u").reindex(column.index)
    return as_dates(column)
