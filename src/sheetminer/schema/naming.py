"""What else a column's name says, for the few analyses that ask."""

from sheetminer.schema.words import name_of

_LABELS = ("id", "number", "name")
_SUBJECTS = ("customer", "person", "subject", "order", "store")
_SHARED = ("shared", "item", "sku")
_UNITS = ("hour", "day", "week", "month", "quarter", "year")


def names_a_label(name: str) -> bool:
    """Customer and Customer number do, but Spend per customer is an amount."""
    return name_of(name).ends_with(*_LABELS, *_SHARED) or name_of(name).fits("|".join(_SUBJECTS))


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


def mentions(name: str, thing: str) -> bool:
    """Whether one of its words is an item, a date, a birth or a name, whichever is asked for."""
    return name_of(name).has(*{"item": ("item", "sku")}.get(thing, (thing,)))


def names_a_size(name: str) -> bool | None:
    """True for Visitors or Total, False for Not converted, and None if it is unclear."""
    words = name_of(name)
    if words.without("count").starts_with("not") and not words.fits("number size"):
        return False
    return words.has("size") or None


def unit_of_time(name: str) -> str | None:
    """Such as "days", for a column called Tenure in days."""
    return next((f"{unit}s" for unit in _UNITS if name_of(name).has(unit, f"{unit}s")), None)
