"""Whether a column's name says that its numbers add up. The name's head decides: Staff cost is a cost."""

from enum import Enum, auto

from sheetminer.schema.words import Name

AMOUNTS = ("amount", "money", "quantity", "cost", "cogs", "profit", "orders", "pay", "refund")
_LEVELS = ("level", "price")


class Named(Enum):
    AMOUNT = auto()
    LEVEL = auto()
    STOCK = auto()
    READING = auto()
    """Its head is a level's, and also heads counts: Age 65+, Shares."""
    BESIDE_A_LEVEL = auto()
    """Its head is unknown, and another word is a level's: Score maths, Quality issues."""
    EITHER = auto()
    """Its words disagree, as in Growth capex, or may mean either, as Weight does."""


def named_as(name: Name) -> Named | None:
    """None if no word of it says."""
    name = name.without("per_period")
    is_amount = _has_an_amount(name)
    if name.has("average") or name.fits("unit money|cost ?currency"):
        return Named.LEVEL
    if divisor := name.after("per"):
        is_plain = any(divisor) and not name.has("romance")  # Ventas por tienda may be sales by store.
        return Named.EITHER if is_amount and not is_plain else Named.LEVEL
    if name.has("running") and not name.has(*_LEVELS):
        return Named.STOCK
    if name.has("stock") and name.has("flow") and not name.has(*_LEVELS, "reading"):
        return Named.AMOUNT
    if name.has("price") and name.has("total") and not name.has("level"):
        return Named.AMOUNT
    head = name.head
    if head.has(*_LEVELS):
        return Named.LEVEL
    # Stock value and Number of employees are stocks too.
    if head.has("stock") or (name.has("stock") and head.has("vague", "quantity", "count")):
        return Named.EITHER if name.has(*_LEVELS) else Named.STOCK
    if head.has("reading", "measure") and not name.starts_with("count"):
        return Named.READING if head.has("reading") else Named.EITHER
    if is_amount:
        is_led = head.has("count", *AMOUNTS) and not head.has("vague")
        others = _LEVELS if is_led else (*_LEVELS, "stock", "reading")
        return Named.EITHER if name.has(*others) and not name.has("count") else Named.AMOUNT
    if name.has("stock", "measure") and not name.has(*_LEVELS, "reading"):
        return Named.EITHER
    return Named.BESIDE_A_LEVEL if name.has(*_LEVELS, "reading") else None


def _has_an_amount(name: Name) -> bool:
    # A total of patients or of beds need not add up over time. Value, in any language, may be either.
    subject = name if name.fits("total ?order|sale ?currency") else name.without("total")
    return subject.has("count", *AMOUNTS) and not name.fits("value")
