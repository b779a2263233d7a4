"""Times that are split over columns: Year beside Month, or Date beside Time."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_whole, kind_of, label
from sheetminer.core.notices import Code
from sheetminer.core.words import quoted
from sheetminer.data.dataset import Dataset
from sheetminer.io.cells.date_spellings import parse_clock
from sheetminer.io.cells.dates import as_dates
from sheetminer.schema.labels import month_number
from sheetminer.schema.meaning import Role
from sheetminer.schema.naming import names_part_of_a_date
from sheetminer.schema.parts import CALENDAR

_FINEST_FIRST = (("year", "month", "day"), ("year", "week"), ("year", "month"), ("year", "quarter"))
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp][Mm])?"


def calendar_parts(data: Dataset, among: Sequence[str], finest: str | None = None) -> dict[str, pd.Series]:
    """The numbers of a year and its parts, such as month and day, or nothing if the table has no such pair.

    `finest` is the column that the user named.
    """
    found: dict[str, pd.Series] = {}
    for part, (_, *bounds) in CALENDAR.items():
        for name in (one for one in among if names_part_of_a_date(one, part)):
            values = _numbered(data[name], part)
            if values.count() == data[name].count() > 0 and values.dropna().between(*bounds).all():
                found.setdefault(part, values)
    if found and "year" not in found:
        years = [data[one] for one in among if data.meaning(one).role is Role.TIME and is_whole(data[one])]
        years = [one.astype(float) for one in years if one.dropna().between(*CALENDAR["year"][1:]).all()]
        found |= {"year": years[0]} if len(years) == 1 else {}
    for parts in _FINEST_FIRST:
        if found.keys() >= set(parts) and finest in (None, found[parts[-1]].name):
            return {part: found[part] for part in parts}
    return {}


def _numbered(column: pd.Series, part: str) -> pd.Series:
    def number(value: object) -> float | None:
        text = label(value).casefold().rstrip(".")
        written = re.fullmatch(r"(?:q|m|w|wk|kw|week|qtr)? ?([0-9]{1,4})", text)
        return int(written[1]) if written else month_number(text) if part == "month" else None

    return column.map({value: number(value) for value in column.dropna().unique()[:1000]}).astype(float)


def with_calendar(data: Dataset, parts: dict[str, pd.Series]) -> tuple[Dataset, str]:
    """The table with dates in place of the finest part, without the coarser ones, and that column's name."""
    known = pd.DataFrame(parts).dropna().astype(int)
    if "week" in parts:
        weeks = known["year"].astype(str) + "-W" + known["week"].astype(str)
        dates = as_dates(weeks.rename(parts["week"].name))
    else:
        month = known["month"] if "month" in parts else known["quarter"] * 3 - 2
        dates = pd.to_datetime(
            {"year": known["year"], "month": month, "day": known.get("day", 1)}, errors="coerce"
        )
    *coarser, name = (str(values.name) for values in parts.values())
    if dates.hasnans:
        row = data.rows[dates.index[dates.isna()][0]]
        raise SheetminerError(
            f"In row {row:,}, {quoted([*coarser, name])} make no date. Mend them.", column=name
        )
    data.note(f"{quoted([*coarser, name])} were read together as the date.", Code.COLUMN_CHOSEN)
    frame = data.frame.drop(columns=coarser).assign(**{name: dates.astype("datetime64[us]")})
    return replace(data, frame=frame), name


def is_clock(column: pd.Series) -> bool:
    present = column.dropna()
    if kind_of(column) is not ColumnKind.TEXT or not len(present):
        return False
    return bool(re.fullmatch(_CLOCK, present.iloc[0]) and present.str.fullmatch(_CLOCK).all())


def clocks_among(data: Dataset, among: Sequence[str]) -> list[str]:
    """The columns of times of day, or the one called Time where others may be durations."""
    clocks = [name for name in among if is_clock(data[name])]
    return data.schema.playing("clock", clocks) or clocks


def moments(days: pd.Series, clock: pd.Series) -> pd.Series:
    """Each day at its time of day."""
    times = pd.to_timedelta(clock.map({text: parse_clock(text) for text in clock.dropna().unique()}))
    return (as_dates(days).dt.normalize() + times).astype("datetime64[us]")
