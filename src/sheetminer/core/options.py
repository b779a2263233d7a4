"""The kinds of option that an analysis can declare.

Each kind turns what arrives (a Python value, or text from a command line or a dialog) into one
canonical value, so every door checks options in the same way.
"""

import csv
import datetime as dt
import math
import operator
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import number

_COMPARISONS = {"at least": operator.ge, "above": operator.gt, "at most": operator.le, "below": operator.lt}


@dataclass(frozen=True)
class Kind:
    label: str
    help: str
    _: KW_ONLY
    advanced: bool = False
    """Rarely needed, so dialogs keep it out of the way."""

    recorded: ClassVar[bool] = True
    """False for a path or an address, which no report may hold or replay."""
    repeatable: ClassVar[bool] = False

    def parse(self, value: Any, columns: Collection[str]) -> Any:
        return value


@dataclass(frozen=True, kw_only=True)
class Number(Kind):
    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None
    whole: bool = False

    def parse(self, value: Any, columns: Collection[str]) -> float:
        text = str(value).strip()
        # A comma is a decimal mark, except as in "1,000", which only a whole number settles.
        # "100,200" is as likely a list.
        if not re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)? ?%?", text):
            text = text.replace(",", ".")
        elif re.fullmatch(r"[+-]?\d{2,3}(,[1-9]\d\d)+", text):
            raise SheetminerError(
                f'It must be one number, and "{value}" could be several. Write it with no comma.'
            )
        elif self.whole or "." in text or text.count(",") > 1:
            text = text.replace(",", "")
        try:
            exact = Decimal(text[:-1]) / 100 if text.endswith("%") else Decimal(text)
            parsed = float(exact)
        except (ArithmeticError, ValueError):
            parsed = math.nan
        within = all(_COMPARISONS[word](parsed, at) for word, at in self._limits.items())
        if not (within and math.isfinite(parsed)) or (self.whole and not parsed.is_integer()):
            raise SheetminerError(f'It must be {self.bounds}, not "{value}".')
        return int(exact) if self.whole else parsed

    @property
    def _limits(self) -> dict[str, float]:
        limits = zip(_COMPARISONS, (self.least, self.above, self.most, self.below), strict=True)
        return {word: at for word, at in limits if at is not None}

    @property
    def bounds(self) -> str:
        stated = " and ".join(f"{word} {number(at)}" for word, at in self._limits.items())
        return ("a whole number" if self.whole else "a number") + (f" that is {stated}" if stated else "")


WholeNumber = partial(Number, whole=True, least=1)


@dataclass(frozen=True, kw_only=True)
class Share(Number):
    """A fraction, also written as a percentage."""

    least: float | None = 0
    most: float | None = 1

    @property
    def bounds(self) -> str:
        low = "above 0" if self.above == 0 else f"at least {number(self.least or 0)}"
        high = "below 1" if self.below == 1 else f"at most {number(self.most or 1)}"
        return f"a share, such as 0.4 or 40%, that is {low} and {high}"


@dataclass(frozen=True)
class Flag(Kind):
    def parse(self, value: Any, columns: Collection[str]) -> bool:
        word = str(value).strip().lower()
        if word not in ("true", "yes", "on", "1", "1.0", "false", "no", "off", "0", "0.0"):
            raise SheetminerError(f'It must be true or false, not "{value}".')
        return word in ("true", "yes", "on", "1", "1.0")


@dataclass(frozen=True)
class Choice(Kind):
    choices: tuple[str, ...]

    def parse(self, value: Any, columns: Collection[str]) -> Any:
        spelt = value if value in self.choices else str(value).replace("-", "_")
        return names.resolve(spelt, self.choices, "choice")


@dataclass(frozen=True)
class Choices(Choice):
    repeatable = True

    def parse(self, value: Any, columns: Collection[str]) -> list[str]:
        return list(dict.fromkeys(Choice.parse(self, item, columns) for item in split_list(value)))


@dataclass(frozen=True)
class Text(Kind):
    """Free text, or the value of a cell such as a class. Several values are joined with commas."""

    joiner: str = field(default=",", kw_only=True)
    """Between the items of a mapping."""

    def parse(self, value: Any, columns: Collection[str]) -> str:
        if isinstance(value, Mapping):
            return self.joiner.join(f"{key}={item}" for key, item in value.items())
        return ",".join(map(str, value)) if _is_list(value) else str(value)


@dataclass(frozen=True)
class ClassName(Text):
    """One of a column's values, which a form can offer."""

    of: tuple[str, ...] = ("target", "actual", "oversample", "stratify")
    """The options that may name that column, or a model whose classes these are."""


@dataclass(frozen=True)
class Date(Kind):
    def parse(self, value: Any, columns: Collection[str]) -> dt.datetime:
        try:
            return dt.datetime.fromisoformat(str(value).strip()).replace(tzinfo=None)
        except ValueError:
            raise SheetminerError(f'Write the date year first, as in 2026-03-31, not "{value}".') from None


@dataclass(frozen=True)
class Column(Kind):
    def parse(self, value: Any, columns: Collection[str]) -> str:
        return names.resolve(value, columns)


@dataclass(frozen=True)
class Columns(Kind):
    repeatable = True

    def parse(self, value: Any, columns: Collection[str]) -> list[str]:
        chosen = [names.resolve(item, columns) for item in split_list(value, columns)]
        if not chosen:
            raise SheetminerError("Name at least one column, or leave the option out.")
        return list(dict.fromkeys(chosen))


@dataclass(frozen=True)
class Names(Kind):
    """Several names that the analysis looks up itself, such as sheets or a second table's columns."""

    repeatable = True

    def parse(self, value: Any, columns: Collection[str]) -> list[str]:
        return list(map(str, value)) if _is_list(value) else [str(value)]


@dataclass(frozen=True)
class Sheets(Names):
    """Of the data's own workbook."""


@dataclass(frozen=True)
class TheirColumns(Names):
    """Of the analysis's second table."""


@dataclass(frozen=True)
class PerColumn(Kind):
    """A text for each of some columns: a dict, or `Age=18,30,65; Income=50` as text."""

    repeatable = True

    def parse(self, value: Any, columns: Collection[str]) -> dict[str, str]:
        if not isinstance(value, Mapping):
            entries = [part for text in _as_list(value) for part in str(text).split(";") if part.strip()]
            value = dict(self._pair(entry, columns) for entry in entries)
        text = Text(self.label, self.help)
        return {names.resolve(column, columns): text.parse(item, ()) for column, item in value.items()}

    @staticmethod
    def _pair(entry: str, columns: Collection[str]) -> tuple[str, str]:
        # A column's own name may hold "=", so try each sign in turn.
        splits = [(entry[:at].strip(), entry[at + 1 :].strip()) for at, c in enumerate(entry) if c == "="]
        if not splits:
            raise SheetminerError(f'Write column=value, with semicolons between columns, not "{entry}".')
        return next((pair for pair in splits if names.find(pair[0], columns)), splits[0])


@dataclass(frozen=True)
class SecondTable(Kind):
    """A path, a sheet's name, `book.xlsx!Sheet`, a DataFrame or a Result. The analysis receives a Dataset."""

    recorded = False


@dataclass(frozen=True)
class StoredModel(Kind):
    """A report's path, a Result or a Manifest. The analysis receives a Model."""

    recorded = False
    or_steps: bool = False
    """A report that only prepares rows will do, and the analysis then receives a Preparation."""


@dataclass(frozen=True)
class StoredModels(StoredModel):
    """One or more stored models. The analysis receives a dict of Models by name."""

    repeatable = True

    def parse(self, value: Any, columns: Collection[str]) -> list[Any]:
        models: list[Any] = []
        for one in _as_list(value):
            models += split_list(one) if isinstance(one, str) and not Path(one).exists() else [one]
        return models


@dataclass(frozen=True)
class Address(Kind):
    """A network address. Dialogs never offer it."""

    recorded = False


def split_list(value: Any, known: Collection[str] = ()) -> list[str]:
    """Items from a list or from text with commas. A known name that holds a comma stays whole."""
    items: list[str] = []
    for entry in map(str, _as_list(value)):
        whole = names.find(entry, known) is not None
        items += [entry] if whole else next(csv.reader([" ".join(entry.splitlines())], skipinitialspace=True))
    return [item.strip() for item in items if item.strip()]


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _as_list(value: Any) -> list[Any]:
    return list(value) if _is_list(value) else [value]


SEED = 12345
Seed = Annotated[
    int,
    Number(
        "Seed", "The same seed gives the same random draws.", whole=True, least=0, below=2**32, advanced=True
    ),
]
INPUTS = Columns(
    "Inputs", "The columns to use. By default all, apart from any that never vary or only name the rows."
)
Inputs = Annotated[list[str] | None, INPUTS]
EXCLUDE = Columns("Leave out", "Columns not to use as inputs, such as those that are known only afterwards.")
"""Every analysis that takes Inputs takes this too."""
Event = Annotated[
    str | None,
    ClassName("Event", "The class of interest. By default 1, TRUE or yes, or else, in a model, the rarer."),
]
