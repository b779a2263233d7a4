"""The ways in which one day, or one time of day, is written."""

import datetime as dt
import re
from typing import NamedTuple

from sheetminer.schema.labels import month_number

_ZONE = r" ?(?:Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)"
_HALF_DAY = "[ \u202f]?[AaPp][Mm]"
CLOCK = rf"(?:T|,? +)[0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:[.,][0-9]+)?)?(?:{_HALF_DAY})?(?:{_ZONE})?"
ZONED = rf":[0-9]{{2}}(?:[.,][0-9]+)?{_ZONE}$"
_CLOCK_PARTS = re.compile(r"(\d+):(\d+)(?::(\d+)(?:[.,](\d+))?)?\s?([ap]m)?", re.IGNORECASE)
_ENDS_IN_CLOCK = re.compile(f"{CLOCK}$")

_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_YEAR, _LONG_YEAR = r"(?P<year>[12]\d{3}|9999|\d\d)", r"(?P<year>[12]\d{3}|9999)"
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<name>[a-zà-ü]{3,10})\.?"
_WEEK = r"(?:w|wk|cw|kw|week) ?(?P<week>\d\d?)"
_GAP = r"(?: de |[-/ ]|[.,] ?)"

_DAYS = (
    rf"{_LONG_YEAR}(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap){_DAY}",
    rf"{_LONG_YEAR}年(?P<month>\d\d?)月{_DAY}日",
    rf"(?P<first>\d\d?)(?P<gap>[-/])(?P<second>\d\d?)(?P=gap){_YEAR}",
    rf"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?{_LONG_YEAR}",
    rf"(?P<first>\d\d)\.(?P<second>\d\d)\.{_YEAR}",
    rf"{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_LONG_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    rf"{_NAME}(?:-| ?'){_YEAR}",
    rf"{_NAME}{_GAP}{_LONG_YEAR}",
    rf"{_LONG_YEAR}{_GAP}{_NAME}",
)
# These are as often labels or plain numbers, so they are dates only where dates are asked for.
_PERIODS = (
    rf"q(?P<quarter>[1-4])[-/ ']*{_YEAR}",
    rf"(?P<quarter>[1-4])q[-/ ']*{_YEAR}",
    rf"{_YEAR}[-/ ]?q(?P<quarter>[1-4])",
    rf"{_LONG_YEAR}(?:[-/m](?P<month>\d\d?))?",
    rf"{_LONG_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",
    rf"(?P<month>\d\d?)[-/]{_LONG_YEAR}",
    rf"{_LONG_YEAR}[-/ ]?{_WEEK}(?:-(?P<weekday>[1-7]))?",
    rf"{_WEEK}[-/ ,]+{_LONG_YEAR}",
)


class Day(NamedTuple):
    year: int
    first: int
    second: int
    """The month and then the day, unless the spelling can be read `either_way`."""
    either_way: bool = False

    @property
    def has_two_readings(self) -> bool:
        return self.either_way and self.first != self.second

    def date(self, dayfirst: bool, pivot: int) -> dt.date | None:
        year = self.year if self.year > 99 else self.year + (2000 if self.year < pivot else 1900)
        month, day = (self.second, self.first) if dayfirst and self.either_way else (self.first, self.second)
        try:
            return dt.date(year, month, day)
        except ValueError:
            return None


def parse_day(text: str, periods: bool = False) -> Day | None:
    plain = _WEEKDAY.sub("", " ".join(text[:60].lower().split()))
    patterns = _DAYS + _PERIODS if periods else _DAYS
    found = next(filter(None, (re.fullmatch(pattern, plain, re.ASCII) for pattern in patterns)), None)
    if found is None:
        return None
    parts = found.groupdict()
    year = int(parts["year"])
    if "first" in parts:
        return Day(year, int(parts["first"]), int(parts["second"]), either_way=True)
    if "week" in parts:
        try:
            return Day(
                *dt.date.fromisocalendar(
                    year, int(parts["week"]), int(parts.get("weekday") or 1)
                ).timetuple()[:3]
            )
        except ValueError:
            return None
    if "quarter" in parts:
        return Day(year, 3 * int(parts["quarter"]) - 2, 1)
    month = month_number(parts["name"]) if "name" in parts else int(parts["month"] or 1)
    return Day(year, month, int(parts.get("day") or 1)) if month else None


def parse_clock(text: str) -> dt.timedelta | None:
    """The time since midnight, as written: a time zone is ignored. No text is midnight."""
    found = _CLOCK_PARTS.search(text)
    if found is None:
        return dt.timedelta()
    hours, minutes, seconds = (int(part or 0) for part in found.groups()[:3])
    if hours > (12 if found[5] else 24) or minutes > 59 or seconds > 60:
        return None
    if found[5]:
        hours = hours % 12 + (12 if found[5].lower() == "pm" else 0)
    fraction = int((found[4] or "")[:6].ljust(6, "0"))
    return dt.timedelta(hours=hours, minutes=minutes, seconds=seconds, microseconds=fraction)


def looks_like_date(text: str) -> bool:
    return len(text) < 80 and parse_day(_ENDS_IN_CLOCK.sub("", text)) is not None
