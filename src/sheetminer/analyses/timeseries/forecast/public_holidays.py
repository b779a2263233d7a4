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
    EVES,
    IN_LIEU,
    Holidays,
    daily_and_usual,
    is_daily_or_finer,
    standing_out,
)
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import listing

Days: TypeAlias = dict[dt.date, list[str]]
"""The names of the holidays on each day."""
_MOST_A_YEAR, _SUNDAY = 20, 6
_CUSTOMARY = " (customary)"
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
    "Maundy Thursday" + _CUSTOMARY: -3,
    "Good Friday" + _CUSTOMARY: -2,
    "Easter Sunday": 0,
    "Easter Monday" + _CUSTOMARY: 1,
}
_CLEAR, _PLAIN, _BUSIER, _MILDER = 4, 8, 1.05, 0.6


def public_holidays(place: str, line: Timeline, horizon: int, note: Callable[[str], None]) -> Holidays:
    """Those of a country, such as US, or of a part of one, such as GB-SCT, over the past and the horizon.

    Days off in lieu and days that are kept only by custom stand apart, for `kept_by` to settle.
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
    _merge_optional_sundays(days)
    _merge_added_days(days, pd.Timestamp(times[len(line) - 1]).date())
    for name in (one for one in days if _SUNDAY in known.weekend and not one.endswith(IN_LIEU)):
        days[name] |= _unlisted_sundays(days[name])
    # Few countries list a Sunday, but Easter moves trade wherever Christmas does.
    if "Christmas Day" in days:
        days |= _unlisted_easter_days(days, years) | _unlisted_eves(days)
    return {
        name: np.array(sorted(on), "datetime64[D]")
        for name, on in days.items()
        if len(on) <= _MOST_A_YEAR * len(years)
    }


def _merge_optional_sundays(days: defaultdict[str, set[dt.date]]) -> None:
    """India calls a public holiday optional in a year in which it falls on a Sunday."""
    for name in [one for one in days if one.endswith(_CUSTOMARY) and one.removesuffix(_CUSTOMARY) in days]:
        sundays = {day for day in days[name] if day.weekday() == _SUNDAY}
        days[name.removesuffix(_CUSTOMARY)] |= sundays
        days[name] -= sundays
        if not days[name]:
            del days[name]


def _merge_added_days(days: defaultdict[str, set[dt.date]], last: dt.date) -> None:
    """A day such as "Eid al-Fitr (additional holiday)" is a day in lieu, until it has a past of its own."""
    for name in [one for one in days if not one.endswith((IN_LIEU, _CUSTOMARY)) and min(days[one]) > last]:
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
    legal = set().union(*(on for name, on in days.items() if _CUSTOMARY not in name))
    feasts = {name: {day + dt.timedelta(away) for day in sundays} for name, away in _EASTER_DAYS.items()}
    return {
        name: on
        for name, on in feasts.items()
        if 2 * len(on & (listed if _CUSTOMARY in name else legal)) <= len(on)
    }


def _unlisted_eves(days: Mapping[str, set[dt.date]]) -> dict[str, set[dt.date]]:
    listed = set().union(*(on for name, on in days.items() if not name.endswith(IN_LIEU)))
    eves = {eve: {day - dt.timedelta(1) for day in days.get(feast, ())} for eve, feast in EVES.items()}
    return {eve + _CUSTOMARY: on - listed for eve, on in eves.items() if 2 * len(on & listed) < len(on)}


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
    working = {day: ["A weekend day that is worked"] for day in sorted(known.weekend_workdays)}
    return _customary(known) | working | days


def _customary(known: Any) -> Days:
    if not (categories := [one for one in _BY_CUSTOM if one in known.supported_categories]):
        return {}
    listed = _listed(known.country, known.subdiv, known.years, categories=categories)
    return {
        day: [name + _CUSTOMARY for name in _names(listed, day) if not name.endswith(IN_LIEU)]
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


def kept_by(holidays: Holidays, line: Timeline, value: str) -> Holidays:
    """The legal holidays, and those of the customary days and the days in lieu that this series keeps."""
    legal = {name: days for name, days in holidays.items() if not name.endswith(_CUSTOMARY)}
    kept = dict(_with_days_in_lieu(legal, line, value))
    if customary := {name: days for name, days in holidays.items() if name not in legal}:
        shown = _shown_by(customary, legal, line, line.values[value].to_numpy())
        for name, days in customary.items():
            plain = name.removesuffix(_CUSTOMARY)
            # One that the law took up later is the same holiday, however little it did.
            if name in shown or (plain in legal and days.max() < legal[plain].min()):
                kept[plain] = np.union1d(kept.get(plain, days), days)
    return kept


def _shown_by(customary: Holidays, legal: Holidays, line: Timeline, y: Floats) -> set[str]:
    """Those that stood out, if only on working days. An eve that never fell on one is taken to be kept."""
    shown = set(standing_out(customary, line, y))
    if not is_daily_or_finer(line):
        return shown
    daily = daily_and_usual(line, y)[0]
    usual = daily.groupby(daily.index.day_of_week).median()
    quiet = usual.index[usual * _BUSIER < usual.median()]
    working = daily.index[~daily.index.day_of_week.isin(quiet)].to_numpy("datetime64[D]")
    for days in legal.values():
        working = np.setdiff1d(working, days)
    seen = {name: np.intersect1d(days, working) for name, days in customary.items()}
    shown.update(standing_out(seen, line, y))
    eves = {name: days for name, days in customary.items() if name.removesuffix(_CUSTOMARY) in EVES}
    shown.update(standing_out(eves, line, y, bar=0.5))  # They are seldom ordinary, so less will do.
    # To a shop, which is not quiet at the weekend, an eve may as well be the busiest of days.
    if _SUNDAY in quiet and _SUNDAY - 1 in quiet:
        shown.update(name for name in eves if not len(seen[name]))
    return shown


def _with_days_in_lieu(holidays: Holidays, line: Timeline, value: str) -> Holidays:
    """Each holiday with its days off in lieu, if those are holidays to this series, or else without them.

    Those that are kept also stay under their own names. A longer period counts a holiday once, on its date.
    """
    kept = {name: days for name, days in holidays.items() if not name.endswith(IN_LIEU)}
    in_lieu = {name.removesuffix(IN_LIEU): days for name, days in holidays.items() if name not in kept}
    for name in _taken_in_lieu(in_lieu, kept, line, value) if in_lieu and is_daily_or_finer(line) else ():
        kept[name + IN_LIEU], kept[name] = (
            in_lieu[name],
            np.union1d(kept.get(name, in_lieu[name]), in_lieu[name]),
        )
    return kept


def _taken_in_lieu(in_lieu: Holidays, own: Holidays, line: Timeline, value: str) -> list[str]:
    """The holidays whose past days in lieu looked more like a milder holiday than like ordinary days.

    One whose own past does not show goes with all of them together. Where that does not show either, an
    office keeps them, and a shop that is busiest at the weekend does not: it is not shut on Christmas Eve
    because Christmas falls on a Saturday.
    """
    daily, nearby = daily_and_usual(line, np.where(line.absent, 0, line.values[value]))
    unusual, gains = daily - nearby, dict.fromkeys(in_lieu, 0.0)
    noise = 1.48 * unusual.abs().median()
    for name in in_lieu.keys() & own.keys():
        effect, seen = _MILDER * unusual.reindex(own[name]).median(), unusual.reindex(in_lieu[name])
        # A day that is plainly not ordinary is kept, however much deeper its holiday goes.
        effect = np.clip(effect, -_PLAIN * noise, _PLAIN * noise) if noise else effect
        gains[name] = (seen**2 - (seen - effect) ** 2).sum()
    usual = daily.groupby(daily.index.day_of_week).median().abs()
    clear, together = _CLEAR * noise**2, sum(gains.values())
    as_a_rule = (
        together > 0 if abs(together) > clear else not usual.loc[5:].max() > _BUSIER * usual.loc[:4].mean()
    )
    return [name for name, gain in gains.items() if (gain > 0 if abs(gain) > clear else as_a_rule)]
