"""A place's public holidays, each under one name in every year."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast.calendar import (
    CUSTOMARY,
    EVES,
    IN_LIEU,
    WORKED,
    Holidays,
    is_added,
)
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import listing

Days: TypeAlias = dict[dt.date, list[str]]
"""The names of the holidays on each day."""
_MOST_A_YEAR, _SUNDAY, _YEAR = 20, 6, 365
_A_YEAR_LATER = range(361, 372)
_BY_CUSTOM = (
    "optional",
    "bank",
    "de_facto",
    "unofficial",
    "half_day",
    "government",
    "catholic",
    "protestant",
    "christian",
)
"""The package's categories for days that the law does not give everyone, such as Brazil's Carnival."""
_REMARK = re.compile(r" \((?:estimated|substituted from)[^()]*\)")
_MOVED = re.compile(
    r" \((?:observed|in lieu|substitute day)[^()]*\)|^(?:Alternative holiday for|Monday following) "
)
# Rounded millions of people. Counting regions would not do: nine German states are a third of the people.
_PEOPLE = {
    "AU": {"NSW": 8.5, "VIC": 7, "QLD": 5.6, "WA": 3, "SA": 1.9, "TAS": 0.6, "ACT": 0.5, "NT": 0.3},
    "CA": {"ON": 16, "QC": 9, "BC": 5.7, "AB": 4.9, "MB": 1.5, "SK": 1.2, "NS": 1.1, "NB": 0.9, "NL": 0.5},
    "DE": {"NW": 18, "BY": 13, "BW": 11, "NI": 8, "HE": 6.3, "RP": 4.1, "SN": 4, "BE": 3.7, "SH": 3}
    | {"BB": 2.6, "ST": 2.1, "TH": 2.1, "HH": 1.9, "MV": 1.6, "SL": 1, "HB": 0.7},
    "ES": {"AN": 8.6, "CT": 8, "MD": 7, "VC": 5.3, "GA": 2.7, "CL": 2.4, "PV": 2.2, "CN": 2.2, "CM": 2.1}
    | {"MC": 1.6, "AR": 1.4, "IB": 1.2, "EX": 1.1, "AS": 1, "NC": 0.7, "CB": 0.6, "RI": 0.3},
    "GB": {"ENG": 58, "SCT": 5.5, "WLS": 3.2, "NIR": 1.9},
}
_FROM_EASTER = (-48, -2, 0, 1, 39, 50)
_EASTER_DAYS = {
    "Maundy Thursday" + CUSTOMARY: -3,
    "Good Friday" + CUSTOMARY: -2,
    "Easter Sunday": 0,
    "Easter Monday" + CUSTOMARY: 1,
}


def public_holidays(place: str, line: Timeline, horizon: int, note: Callable[[str], None]) -> Holidays:
    """Those of a country, such as US, or of a part of one, such as GB-SCT, over the past and the horizon.

    Days off in lieu and days that are kept only by custom stand apart, since not every series keeps them.
    """
    times = line.times(horizon)
    if times.dtype.kind != "M":
        raise SheetminerError("`holidays` needs a `time` column of dates.", option="holidays")
    years = range(pd.Timestamp(times[0]).year, pd.Timestamp(times[-1]).year + 2)
    days = defaultdict[str, set[dt.date]](set)
    known = _calendar_of(place, years)
    for day, names in _kept_in(known, years, note).items():
        for name in names:
            days[name].add(day)
    _merge_optional_years(days)
    _merge_renamed(days)
    _merge_added_days(days, pd.Timestamp(times[len(line) - 1]).date())
    for name in (one for one in days if _SUNDAY in known.weekend and not one.endswith(IN_LIEU)):
        days[name] |= _unlisted_sundays(days[name])
    # Few countries list a Sunday, but Easter moves trade wherever Christmas does.
    if "Christmas Day" in days:
        days = defaultdict(set, _with_eves(days | _unlisted_easter_days(days, years)))
    return {
        name: np.array(sorted(on), "datetime64[D]")
        for name, on in days.items()
        if len(on) <= _MOST_A_YEAR * len(years)
    }


def _merge_optional_years(days: defaultdict[str, set[dt.date]]) -> None:
    """A holiday may have been optional before it was law. India also calls one so when it is on a Sunday."""
    for name in [one for one in days if one.endswith(CUSTOMARY) and one.removesuffix(CUSTOMARY) in days]:
        days[name.removesuffix(CUSTOMARY)] |= days.pop(name)


def _merge_renamed(days: defaultdict[str, set[dt.date]]) -> None:
    """One that starts a year after another has ended is the same, as King's Birthday is Queen's Birthday."""
    by_start = sorted(
        (one for one in days if not is_added(one) and one != WORKED), key=lambda one: min(days[one])
    )
    for new in (one for one in by_start if len({day.year for day in days[one]}) > 1):
        gaps = {old: (min(days[new]) - max(days[old])).days for old in by_start if old in days}
        old = min(gaps, key=lambda one: abs(gaps[one] - _YEAR))
        if gaps[old] in _A_YEAR_LATER:
            days[new] |= days.pop(old)


def _merge_added_days(days: defaultdict[str, set[dt.date]], last: dt.date) -> None:
    """A day such as "Eid al-Fitr (additional holiday)" is a day in lieu, until it has a past of its own."""
    for name in [one for one in days if not one.endswith((IN_LIEU, CUSTOMARY)) and min(days[one]) > last]:
        if (plain := name.partition(" (")[0]) != name and plain in days:
            days[plain + IN_LIEU] |= days.pop(name)


def _unlisted_easter_days(days: Mapping[str, set[dt.date]], years: range) -> dict[str, set[dt.date]]:
    """Those that are not listed, of the Western or the Orthodox Easter, whichever its holidays go with."""
    from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

    western, orthodox = ({easter(year, way) for year in years} for way in (EASTER_WESTERN, EASTER_ORTHODOX))

    def feasts_around(sundays: set[dt.date]) -> int:
        moving = [{day + dt.timedelta(away) for day in sundays} for away in _FROM_EASTER]
        return sum(one <= on for one in moving for on in days.values())

    is_eastern = feasts_around(orthodox) > feasts_around(western)
    sundays = orthodox if is_eastern or min(days["Christmas Day"]).month == 1 else western
    listed = set().union(*days.values())
    legal = set().union(*(on for name, on in days.items() if CUSTOMARY not in name))
    feasts = {name: {day + dt.timedelta(away) for day in sundays} for name, away in _EASTER_DAYS.items()}
    return {
        name: on
        for name, on in feasts.items()
        if 2 * len(on & (listed if CUSTOMARY in name else legal)) <= len(on)
    }


def _with_eves(days: Mapping[str, set[dt.date]]) -> dict[str, set[dt.date]]:
    """Where the law does not have them. They take the place of a bank's holiday on the same day."""
    legal = set().union(*(on for name, on in days.items() if not name.endswith((IN_LIEU, CUSTOMARY))))
    eves = {eve: {day - dt.timedelta(1) for day in days.get(feast, ())} for eve, feast in EVES.items()}
    eves = {eve + CUSTOMARY: on - legal for eve, on in eves.items() if 2 * len(on & legal) < len(on)}
    taken = set().union(*eves.values())
    others = {name: on - taken if name.endswith(CUSTOMARY) else on for name, on in days.items()}
    return {name: on for name, on in others.items() if on} | eves


def _unlisted_sundays(listed: set[dt.date]) -> set[dt.date]:
    """A fixed holiday's date in a year in which it is a Sunday, which some countries then do not list."""
    (month, day), *other_dates = {(one.month, one.day) for one in listed}
    years = {one.year for one in listed}
    if other_dates or len(years) < 2 or (month, day) == (2, 29):
        return set()
    dates = (dt.date(year, month, day) for year in range(min(years) - 1, max(years) + 2) if year not in years)
    return {date for date in dates if date.weekday() == _SUNDAY}


def _calendar_of(place: str, years: range) -> Any:
    code, _, part = place.strip().replace("_", "-").partition("-")
    try:
        return _listed(code.upper(), part.upper() or None, years)
    except NotImplementedError:
        raise SheetminerError(
            f'There are no holidays for "{place}". Give a country\'s code, such as US or DE, or one with its '
            "region, such as GB-ENG or DE-BY.",
            option="holidays",
        ) from None


def _kept_in(known: Any, years: range, note: Callable[[str], None]) -> Days:
    """The names of each day that is a holiday there. For a whole country, those that most people keep."""
    days = _named_days(known)
    days = (
        _with_national_days_in_lieu(days, known)
        if known.subdiv
        else days | _regional(known, years, days, note)
    )
    working = {day: [WORKED] for day in sorted(known.weekend_workdays)}
    return _customary(known) | working | days


def _customary(known: Any) -> Days:
    if not (categories := [one for one in _BY_CUSTOM if one in known.supported_categories]):
        return {}
    listed = _listed(known.country, known.subdiv, known.years, categories=categories)
    return {
        day: [name + CUSTOMARY for name in _names(listed, day) if not name.endswith(IN_LIEU)]
        for day in sorted(listed)
    }


def _regional(known: Any, years: range, days: Days, note: Callable[[str], None]) -> Days:
    """The further holidays that most of a country keeps. It asks for the region where that is not known."""
    country, people = known.country, _PEOPLE.get(known.country)
    regions = people or dict.fromkeys(known.subdivisions, 1)
    regional = _kept_by_most(country, regions, years if people else years[-2:-1], days)
    added = sorted({name for name in regional.values() if not name.endswith(IN_LIEU)})
    if added and not people:
        raise _which_region(known, added)
    if added:
        note(
            f"The holidays are those that most people in {country} keep, such as {listing(added)}. For one "
            f"region's own, set `holidays` to a code such as {country}-{next(iter(regions))}."
        )
    return {day: [name] for day, name in regional.items()}


def _listed(country: str, region: str | None, years: Iterable[int], **choices: Any) -> Any:
    from holidays import country_holidays

    return country_holidays(country, region, years, language="en_US", **choices)


def _with_national_days_in_lieu(own: Days, known: Any) -> Days:
    """A region's list may lack the day off that the country's government gives for a weekend holiday."""
    if "government" not in known.supported_categories:
        return own
    official = _listed(known.country, None, known.years, categories="government")
    national = {day: _names(official, day) for day in official}
    added: Days = {}
    for day in national.keys() - own.keys():
        nearby = {name for gap in range(-3, 4) for name in own.get(day + dt.timedelta(gap), ())}
        if lacking := [
            one for one in national[day] if one not in nearby and one.removesuffix(IN_LIEU) in nearby
        ]:
            added[day] = lacking
    return dict(sorted((own | added).items()))


def _which_region(known: Any, holidays: list[str]) -> SheetminerError:
    by_length = sorted(known.subdivisions_aliases.items(), key=lambda alias: len(alias[0]))
    called = {region: f" ({name})" for name, region in by_length if not name.isupper()}
    codes = [
        f"{known.country}-{one}{called.get(one, '')}" for one in known.subdivisions if one == one.upper()
    ]
    return SheetminerError(
        f"Holidays in {known.country} differ by region, such as {listing(holidays)}. Which is yours? Set "
        f"`holidays` to {listing(codes, len(codes), 'or')}.",
        option="holidays",
        choices=[code.partition(" ")[0] for code in codes],
    )


def _kept_by_most(
    country: str, people: Mapping[str, float], years: range, national: Mapping[dt.date, object]
) -> dict[dt.date, str]:
    """The regional holidays of over half of the people, each by its commonest name."""
    keeping = defaultdict[dt.date, Counter[str]](Counter)
    for region, size in people.items():
        own = _named_days(_listed(country, region, years))
        for day in own.keys() - national.keys():
            keeping[day][own[day][0]] += size  # type: ignore[assignment]
    return {
        day: names.most_common(1)[0][0]
        for day, names in sorted(keeping.items())
        if names.total() > sum(people.values()) / 2
    }


def _named_days(known: Any) -> Days:
    """Christmas stays on its Sunday, even where the law lists only the day off that follows it."""
    days = {day: _names(known, day) for day in known}
    unmoved = _listed(known.country, known.subdiv, known.years, observed=False)
    for day in (day for day in unmoved if day.weekday() in known.weekend):
        for name, wait in product(set(_names(unmoved, day)) - set(days.get(day, ())), (1, 2, 3)):
            if name in (later := days.get(day + dt.timedelta(wait), [])):
                later[later.index(name)] += IN_LIEU
                days.setdefault(day, []).append(name)
    return dict(sorted(days.items()))


def _names(known: Any, day: dt.date) -> list[str]:
    plain = (_REMARK.sub("", name) for name in known.get_list(day))
    return [_MOVED.sub("", name) + IN_LIEU if _MOVED.search(name) else name for name in plain]
