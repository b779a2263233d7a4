"""What else a column's name says, for the few analyses that ask."""

import re
from collections.abc import Collection

from sheetminer.schema.adding_up import Named, named_as
from sheetminer.schema.parts import CALENDAR
from sheetminer.schema.words import name_of, summary_pattern

_LABELS = ("id", "number", "name")
_SUBJECTS = ("customer", "person", "subject", "order", "store")
_SHARED = ("shared", "item", "sku")
_IN_A_YEAR = {"quarter": 4, "month": 12, "week": 52}
_SHORT = 3
_UNITS = ("hour", "day", "week", "month", "quarter", "year")


def names_a_label(name: str) -> bool:
    """Customer number and Town do, but Spend per customer is an amount."""
    return name_of(name).ends_with(*_LABELS, *_SHARED)


def names_a_subject(name: str) -> bool:
    """Whether it says who each row is about: a customer, a patient, a store."""
    core = name_of(name).without(*_LABELS)
    is_one = core.ends_with(*_SUBJECTS) if core.words else name_of(name).starts_with(*_SUBJECTS)
    return is_one and not names_something_shared(name)


def names_something_shared(name: str) -> bool:
    """Whether new rows will have the same values as old ones, as with a town or a product."""
    return name_of(name).has(*_SHARED)


def names_a_code(name: str) -> bool:
    return name_of(name).ends_with("id", "sku")


def names_a_record(name: str) -> bool:
    """Whether it says that it tells people or records apart, as Customer and Patient No do."""
    return name_of(name).ends_with("id", "number", "row") or name_of(name).fits(
        "customer|person|subject|order|row"
    )


def may_name_codes(name: str) -> bool:
    """Whether its values may be codes, as under Invoice No, before any have been read."""
    return name_of(name).ends_with("id", "sku", "number") and not name_of(name).fits("size")


def reads_as_a_heading(text: str) -> bool:
    """Whether it ends in a word for what a column holds, as Name and Payment type do and Retail does not."""
    name = name_of(text)
    return (
        name.ends_with(*_LABELS, "category", "segment", "outcome", "shared", "heading")
        or (name.ends_with("kind") and len(text) > _SHORT)
        or name.fits("customer|person|subject|order|item|store|department|group")
    )


def is_in_known_words(text: str, shortest: int = _SHORT + 2) -> bool:
    """Whether all its words are those of columns' names. Jan and Bill are too short to say."""
    return len(text) >= shortest and all(name_of(text).words or [None])


def as_a_score(name: str, taken: Collection[str]) -> str:
    """A heading, not yet taken, by which a model's score is known among the user's own columns."""
    marks = ("scored", *(f"scored {turn}" for turn in range(2, len(taken) + 2)))
    return next(heading for mark in marks if (heading := f"{name} ({mark})") not in taken)


def names_a_score(name: str) -> bool:
    return bool(re.search(r" \(scored(?: \d+)?\)$", name))


def heads_a_basket(text: str) -> bool:
    """Whether it is like Item 3 or Transaction ID, and so a heading rather than something that was bought."""
    return name_of(re.sub(r"\d+$", "", text)).fits("item|sku|order|orders|slot ?id ?number")


def names_a_measure(name: str) -> bool:
    """Whether it is like Price or Volume."""
    return named_as(name_of(name)) in (Named.AMOUNT, Named.LEVEL, Named.STOCK, Named.READING)


def names_cases(name: str) -> bool:
    """Whether it is like Count, Freq or N."""
    return name_of(name).fits("count|frequency|size")


def names_a_total(name: str) -> bool:
    return any(re.fullmatch(summary_pattern("sum"), word, re.IGNORECASE) for word in name.split())


def names_a_partition(name: str) -> bool:
    return name_of(name).fits("partition")


def names_part_of_a_date(name: str, part: str) -> bool:
    return name_of(name).fits(CALENDAR[part][0])


def periods_in_a_year(name: str) -> int | None:
    """For a count of periods that is called Month, Quarter or Week."""
    return next((periods for one, periods in _IN_A_YEAR.items() if name_of(name).fits(one)), None)


def mentions(name: str, thing: str) -> bool:
    """Whether one of its words is an item, a date, a birth or a name, whichever is asked for."""
    return name_of(name).has(*{"item": ("item", "sku")}.get(thing, (thing,)))


def names_an_ending(name: str) -> bool:
    """Whether it is like Status, Churned or Active."""
    return name_of(name).fits("outcome|staying|leaving|either_way ?outcome ?flag ?customer ?person ?subject")


def names_a_size(name: str) -> bool | None:
    """True for Visitors or Total, False for Not converted, and None if it is unclear."""
    words = name_of(name)
    if words.without("count").starts_with("not") and not words.fits("number size"):
        return False
    return words.has("size") or None


def unit_of_time(name: str) -> str | None:
    """Such as "days", for a column called Tenure in days."""
    return next((f"{unit}s" for unit in _UNITS if name_of(name).has(unit, f"{unit}s")), None)
