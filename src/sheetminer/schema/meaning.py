"""What one column means."""

from dataclasses import dataclass
from enum import StrEnum

from sheetminer.core.kinds import ColumnKind


class Role(StrEnum):
    ID = "id"
    CUSTOMER = "customer"
    ORDER = "order"
    ITEM = "item"
    TIME = "time"
    AMOUNT = "amount"
    """It adds up."""
    LEVEL = "level"
    """It is averaged: a price, a rate, a stock."""
    NUMBER = "number"
    """It measures something, but whether it adds up is not known."""
    CATEGORY = "category"
    ORDERED = "ordered"
    TEXT = "text"


MEASURES = (Role.AMOUNT, Role.LEVEL, Role.NUMBER)


@dataclass(frozen=True)
class Meaning:
    kind: ColumnKind
    role: Role
    why: str
    identifies: bool = False
    """Each row has a value of its own, whatever the role."""
    in_doubt: bool = False
    """The evidence is weak. Such a level is asked about, such an id or category is used as a number, and
    such an amount is summed with its mean beside it."""
    is_stock: bool = False
    """A level that adds up over the rows of one time, as a balance does and a price does not."""
    is_coded_day: bool = False
    """A date that is written as a number, such as 20260331."""
    codes: tuple[float, ...] = ()
    """Numbers such as −999 that stand for a missing value."""
    order: tuple[str, ...] = ()
    """The levels, where their order is not the alphabet's."""

    @property
    def is_code(self) -> bool:
        """Whether it holds numbers that name things rather than measure them, such as a ZIP code."""
        return (
            self.kind is ColumnKind.NUMBER and self.role not in (*MEASURES, Role.TIME) and not self.in_doubt
        )

    @property
    def is_label_by_number(self) -> bool:
        """Whether it holds numbers that no default takes for a measurement."""
        return self.is_code or (self.kind is ColumnKind.NUMBER and self.identifies)

    @property
    def is_category(self) -> bool:
        return self.kind in (ColumnKind.TEXT, ColumnKind.FLAG) or self.is_code

    @property
    def is_measure(self) -> bool:
        """Numbers that measure, or TRUE and FALSE, which count as 1 and 0."""
        return self.kind in (ColumnKind.NUMBER, ColumnKind.FLAG) and not self.is_code

    @property
    def may_not_add_up(self) -> bool:
        """Whether it is added up only as a pivot table would, so that its mean is given too."""
        return self.role is Role.NUMBER or (self.role in MEASURES and self.in_doubt)

    @property
    def adds_up(self) -> bool | None:
        """True for sales and counts, False for prices and rates, and None if it is unclear."""
        if self.role is Role.LEVEL and not self.in_doubt:
            return False
        return self.role is Role.AMOUNT or None
