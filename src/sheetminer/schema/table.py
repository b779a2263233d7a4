"""A table's schema: each column's meaning, judged once on all of its rows."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import pandas as pd

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label
from sheetminer.core.options import PerColumn
from sheetminer.core.parameters import Option
from sheetminer.core.words import listing
from sheetminer.schema import rules
from sheetminer.schema.meaning import MEASURES, Meaning, Role
from sheetminer.schema.parts import CALENDAR, PARTS
from sheetminer.schema.profile import Profile, Steps
from sheetminer.schema.steps import steps_of
from sheetminer.schema.words import name_of

_FEW_ROWS, _EVEN = 4, 1.15  # Months differ in length by a tenth.
_PLAYED_BY = {
    "date": Role.TIME,
    "time": Role.TIME,
    "amount": Role.AMOUNT,
    "customer": Role.CUSTOMER,
    "order": Role.ORDER,
    "basket": Role.ORDER,
    "item": Role.ITEM,
}


class Schema:
    def __init__(self, frame: pd.DataFrame, roles: str = "") -> None:
        """`roles` is what the user has said, as in "Ref=id; Balance=level". It may name absent columns."""
        self._frame, self._meanings = frame, dict[str, Meaning]()
        pairs = (entry.rpartition("=") for entry in roles.split(";"))
        self.given: Mapping[str, Role] = {
            column: Role(role.strip().lower())
            for name, _, role in pairs
            if role.strip().lower() in tuple(Role) and (column := names.find(name.strip(), list(frame)))
        }

    def meaning(self, column: pd.Series) -> Meaning:
        """That of the table's own column of that name and kind. One that was made later is judged now."""
        name = str(column.name)
        if name not in self._meanings and name in self._frame:
            own = Profile(
                self._frame[name],
                lambda: self._in_time,
                self._frame.shape[1] - 1,
                lambda: self._is_of_periods,
            )
            role = self.given.get(name)
            self._meanings[name] = rules.as_given(own, role) if role else rules.judged(own)
        if (found := self._meanings.get(name)) and found.kind is kind_of(column):
            return found
        return rules.judged(Profile(column, lambda: None))

    @cached_property
    def _in_time(self) -> Steps | None:
        return steps_of(self._frame)

    @cached_property
    def _is_of_periods(self) -> bool:
        for name, column in self._frame.items():
            is_year = column.dtype.kind in "if" and name_of(str(name)).fits(CALENDAR["year"][0])
            if (is_year or column.dtype.kind == "M") and len(column) > _FEW_ROWS and column.is_unique:
                steps = column.sort_values().diff()
                if steps.max() <= _EVEN * steps.min():
                    return True
        return False

    def playing(self, part: str, among: Iterable[str]) -> list[str]:
        """The columns that best suit a part, such as the customer: by the user's word, or else by name."""
        role, among = _PLAYED_BY.get(part), list(among)
        given = [name for name in among if role and self.given.get(name) is role]
        free = [name for name in among if not role or self.given.get(name, role) is role]
        if role is Role.ORDER:
            free = [name for name in free if not self._is_no_order(name)]
        # Several columns may add up, so saying that one does need not make it the amount of a sale.
        columns = given if given and role is not Role.AMOUNT else free
        for pattern in PARTS[part]:
            if found := [name for name in columns if name_of(name).fits(pattern)]:
                return found
        return given

    def _is_no_order(self, name: str) -> bool:
        """Whether its name is an order's, and its values have said otherwise."""
        is_named = name in self._frame and name_of(name).fits(*PARTS["order"])
        return is_named and Profile(self._frame[name], lambda: None).has_a_few_large_groups

    def plays(self, part: str, name: str) -> bool:
        return bool(self.playing(part, [name]))

    def as_table(self) -> pd.DataFrame:
        """What `Result.schema` holds."""
        records = []
        for name, column in self._frame.items():
            one = self.meaning(column)
            codes = f" {listing(map(label, one.codes))} stands for a missing value." if one.codes else ""
            records.append((name, one.kind.value, one.role.value, one.why + codes))
        return pd.DataFrame(records, columns=["column", "kind", "role", "why"])


def checked_roles(roles: str, frame: pd.DataFrame) -> str:
    """The user's roles under the table's own column names, or an error."""
    given = Option("roles", PerColumn("", ""), None).parse(roles, list(frame))
    for name, role in given.items():
        if (role := role.lower()) not in tuple(Role):
            raise SheetminerError(
                f'`roles` takes {listing(Role, len(Role), "or")}, not "{role}".', option="roles", column=name
            )
        if role in MEASURES and kind_of(frame[name]) not in (ColumnKind.NUMBER, ColumnKind.FLAG):
            raise SheetminerError(
                f'"{name}" does not hold numbers, so its role cannot be {role}. Set `kinds` to '
                f"{name}=number, or change `roles`.",
                option="roles",
                column=name,
            )
    return "; ".join(f"{name}={role.lower()}" for name, role in given.items())
