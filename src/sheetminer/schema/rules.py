"""The rules that give a column its role. The first that applies has its way."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sheetminer.core.kinds import ColumnKind
from sheetminer.schema.adding_up import AMOUNTS, Named
from sheetminer.schema.labels import band_order, known_order
from sheetminer.schema.meaning import MEASURES, Meaning, Role
from sheetminer.schema.parts import CALENDAR, PARTS
from sheetminer.schema.profile import Profile

_WHO = ("customer", "person", "subject", "order", "row")
_THINGS = "customer|person|subject|order|sale|item|store"
_GROUPINGS = (*PARTS["category"], *PARTS["department"], *PARTS["segment"], "item|customer group")
_NO_HEADING = ("Column 1", "Unnamed: 0")
"""What the reader and pandas call the row numbers that were written under a blank heading."""
_YEAR, _MONTH = "(?:18|19|20)[0-9]{2}", "(?:0?[1-9]|1[0-2])"
_PERIOD = f"(?i){_YEAR}(?:[-/M]{_MONTH}|[-/ ]?(?:Q[1-4]|W[0-5][0-9]))|(?:{_MONTH}[-/]|Q[1-4][-/ ]?){_YEAR}"
_FEW_LEVELS, _MOST_ORDERED_LEVELS = 10, 24
_ROWS_TO_JUDGE_BY_VALUES = 50
_WORDS_OF_PROSE = 5
_LIKELY_YEARS = 1900, 2050
_HIGHEST_AGE, _DIGITS_OF_AN_AMOUNT = 120, 7


def _is_labelled(one: Profile) -> bool:
    """Whether its name says that its numbers are labels, as Customer No and Product Code do."""
    name = one.name
    if name.ends_with("id", "sku") or (name.starts_with("id_of") and not name.ends_with("count")):
        return True
    if name.fits(f"{_THINGS} number|id", "shared|department id", *_GROUPINGS):
        # Num items and Sales num say how many, if they pile up from 0 or 1.
        may_count = name.starts_with("number") or name.fits("sale number")
        return not (may_count and one.is_spread_like_amounts and one.values.min() <= 1)
    is_named_so = name.ends_with("number") or (name.head.has("kind") and one.named is None)
    if is_named_so and one.is_spread_like_codes and not one.is_of_periods():
        return True
    if name.fits("territory") and one.distinct > 2:
        return True
    # School may be which one, or for how many years, and Personal who or how much was spent.
    if name.fits("subject"):
        return one.distinct > _FEW_LEVELS and not (one.has_a_usual_value or one.is_often_round)
    # An Invoice may be its number, or what it came to.
    if name.fits("order") and one.distinct > _FEW_LEVELS and one.is_bunched:
        return False
    # On its own such a word may head a count or a yes and no, as Member does.
    return (
        name.fits("customer|person|order|item|store")
        and (one.is_near_unique or one.distinct > _FEW_LEVELS)
        and not _counts_by_period(one)
    )


def _counts_by_period(one: Profile) -> bool:
    """In a row for each year, Members says how many, unless the numbers only count the rows."""
    return not one.counts_up and one.is_of_periods()


def _dates(one: Profile) -> Meaning | None:
    return Meaning(one.kind, Role.TIME, "It holds dates.") if one.kind is ColumnKind.DATE else None


def _flags(one: Profile) -> Meaning | None:
    return (
        Meaning(one.kind, Role.CATEGORY, "It holds TRUE and FALSE.") if one.kind is ColumnKind.FLAG else None
    )


def _customers_orders_and_items(one: Profile) -> Meaning | None:
    for role in (Role.CUSTOMER, Role.ORDER, Role.ITEM):
        if role is Role.ORDER and one.name.fits(*PARTS[role]) and one.has_a_few_large_groups:
            return None  # A Transaction code with five values says what kind each is.
        if one.name.fits(*PARTS[role]) and (
            one.kind is ColumnKind.TEXT or (one.is_whole and _is_labelled(one))
        ):
            return Meaning(one.kind, role, f"Its name says that it is the {role}.", one.is_near_unique)
    return None


def _prose(one: Profile) -> Meaning | None:
    if one.kind is not ColumnKind.TEXT or one.sample.nunique() <= _FEW_LEVELS:
        return None
    if one.sample.astype("str").str.count(" ").mean() + 1 < _WORDS_OF_PROSE:
        return None
    return Meaning(one.kind, Role.TEXT, "It holds sentences.", one.is_near_unique)


def _labels_with_an_order(one: Profile) -> Meaning | None:
    if one.kind is not ColumnKind.TEXT or one.sample.nunique() > _MOST_ORDERED_LEVELS:
        return None
    if one.distinct > _MOST_ORDERED_LEVELS:
        return None
    labels = list(map(str, one.present.unique()))
    subject, order = known_order(labels) or ("bands of numbers", band_order(labels))
    why = f"Its labels are {subject}."
    return Meaning(one.kind, Role.ORDERED, why, one.is_near_unique, order=tuple(order)) if order else None


def _periods_as_text(one: Profile) -> Meaning | None:
    if one.kind is not ColumnKind.TEXT or not len(one.sample) or not one.sample.str.fullmatch(_PERIOD).all():
        return None

    def when(text: str) -> list[int]:
        year = re.search(f"^{_YEAR}|{_YEAR}$", text)
        return (
            [int(part) for part in re.findall(r"\d+", f"{year[0]} {text.replace(year[0], '', 1)}")]
            if year
            else []
        )

    order = tuple(sorted(map(str, one.present.unique()), key=when))
    return Meaning(
        one.kind, Role.TIME, "It holds months, quarters or weeks.", one.is_near_unique, order=order
    )


def _other_text(one: Profile) -> Meaning | None:
    if one.kind is not ColumnKind.TEXT:
        return None
    if one.is_near_unique:
        return Meaning(one.kind, Role.ID, "Each row has its own label.", identifies=True)
    return Meaning(one.kind, Role.CATEGORY, "It holds labels.")


def _parts_of_a_date(one: Profile) -> Meaning | None:
    for part, (pattern, low, high) in CALENDAR.items():
        if one.name.fits(pattern) and one.is_whole and one.present.between(low, high).all():
            return Meaning(one.kind, Role.TIME, f"Its name and its numbers are those of a {part}.")
    if one.name.has("year") and one.is_whole and one.present.between(*CALENDAR["year"][1:]).all():
        return Meaning(one.kind, Role.TIME, "Its name and its numbers are those of a year.")
    if one.name.fits("hour ?day") and one.is_whole and one.present.between(0, 24).all():
        return Meaning(one.kind, Role.TIME, "Its name and its numbers are those of an hour.")
    if (
        not one.name.ends_with("number")
        and one.are_coded_days
        and (one.name.has("date") or one.distinct > _FEW_LEVELS)
    ):
        return Meaning(one.kind, Role.TIME, "Its numbers are dates, written as 20260331.", is_coded_day=True)
    if one.name.fits("period", "date") and one.is_whole:
        return Meaning(one.kind, Role.TIME, "Its name says that it counts periods.")
    return None


def _unnamed_years(one: Profile) -> Meaning | None:
    low, high = _LIKELY_YEARS
    if not (one.is_whole and one.sample.between(low, high).all() and one.present.between(low, high).all()):
        return None
    if one.named is None and 2 < one.distinct <= len(one.present) / 2 and one.distinct > np.ptp(one.values):
        return Meaning(one.kind, Role.TIME, "Its numbers are an unbroken run of years.")
    return None


def _named_ids(one: Profile) -> Meaning | None:
    name = one.name
    if not (
        one.is_whole and (name.ends_with("number", "row") or name.fits("|".join(_WHO)) or _is_labelled(one))
    ):
        return None
    # N is how many, and only in French a row's number.
    may_count = _counts_by_period(one) or (name.fits("size") and not one.counts_up)
    if one.is_near_unique and (_is_labelled(one) or not may_count):
        why = "Its name says so, and each row has its own number."
        return Meaning(one.kind, Role.ID, why, identifies=True, in_doubt=not _is_labelled(one))
    return None


def _codes(one: Profile) -> Meaning | None:
    if one.is_whole and _is_labelled(one):
        return Meaning(one.kind, Role.CATEGORY, "Its name says that its numbers are codes.")
    return None


def _numbered_kinds(one: Profile) -> Meaning | None:
    """An Area in square metres has a name of the same sort, but does not start from 0 or 1."""
    named = one.name.ends_with("shared", "kind") or one.name.starts_with("kind_of")
    if not (named and one.is_whole and one.distinct > 2) or one.name.has("count", "year", "years", "days"):
        return None
    # A Payment type has a few values. Visits by channel has more, as has a daily count of a street.
    if one.distinct > _FEW_LEVELS and (one.named or (one.steps is not None and one.steps[1].any())):
        return None
    if one.values.min() in (0, 1) and one.values.max() < 2 * one.distinct:
        return Meaning(
            one.kind, Role.CATEGORY, "Its name is that of a kind or a place, and those are numbered."
        )
    return None


def _running_totals(one: Profile) -> Meaning | None:
    if one.named in (Named.AMOUNT, None) and one.keeps_rising and (one.named or not _unnamed_ids(one)):
        why = "It keeps rising from one date to the next, as a running total does."
        return Meaning(one.kind, Role.LEVEL, why, in_doubt=True)
    return None


def _counts_that_may_not_add_up(one: Profile) -> Meaning | None:
    """A number of patients may be those who came that day, or all who are there."""
    if one.named is not Named.AMOUNT or one.name.has("price", *AMOUNTS):
        return None
    if not one.is_whole:
        why = "Its name is that of a count, but it has fractions, as an average does."
        return Meaning(one.kind, Role.LEVEL, why, in_doubt=True)
    return _hovering_numbers(one)


def _named_amounts(one: Profile) -> Meaning | None:
    if one.named is not Named.AMOUNT:
        return None
    if not one.name.has("money", "quantity", "count") and _two_codes(one):
        return None  # Clicked or Paid says whether.
    is_unsure = not all(one.name.words) or one.name.has("pay", "per_period", "reading", "measure", "stock")
    return Meaning(one.kind, Role.AMOUNT, "Its name is that of something that adds up.", in_doubt=is_unsure)


def _named_levels(one: Profile) -> Meaning | None:
    if one.named in (None, Named.AMOUNT) or (one.named not in (Named.LEVEL, Named.STOCK) and _two_codes(one)):
        return None
    if one.named is Named.STOCK:
        why = "Its name is that of a stock, which adds up at one time and is averaged over time."
        return Meaning(one.kind, Role.LEVEL, why, is_stock=True)
    is_borne_out = one.name.head.has("measure") and one.is_spread_like_measurements
    if one.named is Named.EITHER and not is_borne_out:
        why = "Its name is that of something that is averaged in some tables and added up in others."
        return Meaning(one.kind, Role.LEVEL, why, in_doubt=True)
    may_be_an_amount = one.named is Named.BESIDE_A_LEVEL or (
        one.named is Named.READING and one.is_whole and one.sample.max() > _HIGHEST_AGE
    )
    if may_be_an_amount and one.is_spread_like_amounts:
        why = "A word of its name is that of something that is averaged, but its values are like amounts."
        return Meaning(one.kind, Role.LEVEL, why, in_doubt=True)
    return Meaning(one.kind, Role.LEVEL, "Its name is that of something that is averaged.")


def _shares_and_marks(one: Profile) -> Meaning | None:
    why = "Its values keep to a scale, as those of a percentage or a rating do."
    return Meaning(one.kind, Role.LEVEL, why) if one.is_on_a_scale else None


def _two_codes(one: Profile) -> Meaning | None:
    """As a number such a column is its own dummy, so it keeps its name in a model and counts in a mean."""
    if set(one.sample) <= {0, 1, 2} and set(one.present.unique()) in ({0, 1}, {1, 2}):
        why = f"It holds only {one.values.min():.0f} and {one.values.max():.0f}."
        return Meaning(one.kind, Role.CATEGORY, why, in_doubt=True)
    return None


def _unnamed_ids(one: Profile) -> Meaning | None:
    unheaded = one.column.name in _NO_HEADING
    # In a table of x and y alone, a count from 1 is one of the two.
    may_be = (unheaded or len(one.present) >= _ROWS_TO_JUDGE_BY_VALUES) and one.neighbours > 1
    if not may_be or one.name.has("time", "duration", *CALENDAR):
        return None
    if not (one.is_whole and one.is_near_unique):
        return None
    # Amounts are all of one great length only in a series, as a country's money is.
    is_serial = one.digits > _DIGITS_OF_AN_AMOUNT and one.steps is None and not one.is_of_periods()
    if one.counts_up or one.is_too_dense_to_measure or one.is_drawn_at_random or is_serial:
        why = "Each row has its own whole number, and they are not spread as measurements are."
        return Meaning(one.kind, Role.ID, why, identifies=True, in_doubt=True)
    return None


def _hovering_numbers(one: Profile) -> Meaning | None:
    if one.hovers:
        return Meaning(one.kind, Role.LEVEL, "It changes little from one date to the next.", in_doubt=True)
    return None


def _measurements(one: Profile) -> Meaning | None:
    if one.is_spread_like_measurements:
        why = "Its values crowd round a usual size, as measurements and marks do."
        return Meaning(one.kind, Role.LEVEL, why, in_doubt=True)
    return None


RULES: tuple[Callable[[Profile], Meaning | None], ...] = (
    _dates,
    _flags,
    _customers_orders_and_items,
    _periods_as_text,
    _labels_with_an_order,
    _prose,
    _other_text,
    _parts_of_a_date,
    _named_ids,
    _codes,
    _unnamed_years,
    _numbered_kinds,
    _running_totals,
    _counts_that_may_not_add_up,
    _named_amounts,
    _named_levels,
    _shares_and_marks,
    _two_codes,
    _unnamed_ids,
    _hovering_numbers,
    _measurements,
)


def as_a_time(one: Profile) -> Meaning | None:
    """Its meaning if it holds dates, periods or parts of a date."""
    return (
        _dates(one)
        or _periods_as_text(one)
        or (_parts_of_a_date(one) if one.kind is ColumnKind.NUMBER else None)
    )


def judged(one: Profile) -> Meaning:
    found = next(
        filter(None, (rule(one) for rule in RULES)), Meaning(one.kind, Role.NUMBER, "It holds numbers.")
    )
    return replace(found, codes=one.missing_codes) if found.role in MEASURES else found


def as_given(one: Profile, role: Role) -> Meaning:
    """The user's role, which leaves no number to be taken for a missing-value code."""
    labels_rows = role is Role.ID or (
        role in (Role.CUSTOMER, Role.ORDER, Role.ITEM, Role.TEXT) and one.is_near_unique
    )
    order: tuple[str, ...] = ()
    if role is Role.ORDERED and one.kind is ColumnKind.TEXT:
        order = judged(one).order or tuple(map(str, one.present.unique()))
    return Meaning(one.kind, role, "It is given in `roles`.", labels_rows, order=order)
