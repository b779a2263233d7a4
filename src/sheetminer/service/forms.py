"""The form for a tool and a table: a field for each option, with what it offers and what it starts as."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

import pandas as pd

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label
from sheetminer.core.manifest import PREPARATIONS
from sheetminer.core.options import (
    Choice,
    ClassName,
    Column,
    Columns,
    Flag,
    PerColumn,
    SecondTable,
    Share,
    StoredModel,
)
from sheetminer.core.parameters import Option
from sheetminer.core.words import printable
from sheetminer.schema.naming import as_a_score

Control = Literal["text", "check", "one", "many", "open"]
"""A text box, a tick box, a list to choose one from or many from, and a list that can be typed into."""
UNSET = "(not set)"
_ALSO_KNOWN_AS = {"target": ("stratify", "oversample", "actual")}


class Report(Protocol):
    """An earlier report, however a front end keeps it."""

    @property
    def analysis(self) -> str: ...

    @property
    def options(self) -> Mapping[str, Any]: ...

    @property
    def model(self) -> object:
        """True in a condition if it holds a stored model."""


@dataclass(frozen=True)
class Workspace:
    """What the user has at hand besides the table, each under a name that they know."""

    reports: Mapping[str, Report] = field(default_factory=dict)
    """Oldest first."""
    tables: Sequence[str] = ()
    current: Report | None = None
    """The report that they are looking at."""

    def models(self, kind: StoredModel) -> dict[str, Report]:
        """The reports that an option of this kind can take."""
        return {
            name: report
            for name, report in self.reports.items()
            if report.model or (kind.or_steps and report.analysis in PREPARATIONS)
        }


@dataclass(frozen=True)
class Field:
    option: Option
    control: Control
    items: Mapping[str, Any]
    """What the list shows, and the value that each item stands for."""
    value: Any
    """What it holds at first."""
    is_prefilled: bool = False
    """The value is what a run would use anyway."""
    is_corrected: bool = False
    """The value is the user's own, less what another field has taken since."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why an item of the list is not chosen."""
    question: str = ""
    """What a run would ask, if the field were left unset."""

    @property
    def advanced(self) -> bool:
        return self.option.kind.advanced and not self.option.required

    @property
    def replaces_answer(self) -> bool:
        return self.is_prefilled or self.is_corrected

    def value_of(self, answers: Sequence[str]) -> Any:
        """The option's value for what was typed or chosen. None leaves it to its default."""
        if self.control not in ("one", "many"):
            return " ".join(answers).strip() or None
        chosen, name = list(filter(None, answers)), self.option.name
        if isinstance(self.option.kind, ClassName) and chosen:  # The run checks it against its column.
            return self.items.get(chosen[0], chosen[0])
        if gone := [shown for shown in chosen if shown not in self.items]:
            raise SheetminerError(
                f'Check the `{name}` option. There is no "{gone[0]}" to choose.', option=name
            )
        values = [self.items[shown] for shown in chosen]
        return (values if self.control == "many" else values[0]) if values else None


def as_text(field: Field) -> list[str]:
    """The items that a list starts with, or the one text that any other field does."""
    value = field.value
    if field.control in ("one", "many"):
        wanted = value if isinstance(value, list | tuple) else [value]
        return [shown for shown, item in field.items.items() if item in wanted]
    if value is None or isinstance(value, bool):
        return [{None: "", True: "yes", False: "no"}[value]]
    if isinstance(value, list):
        return [", ".join(value)]
    if isinstance(value, Mapping):
        return ["; ".join(f"{column}={text}" for column, text in value.items())]
    if isinstance(field.option.kind, Share) and float(f"{value * 100:.10g}e-2") == value:
        return [f"{value * 100:.10g}%"]
    return [label(value).removesuffix(" 00:00:00")]


def form(
    options: Iterable[Option], table: pd.DataFrame, workspace: Workspace, recorded: Mapping[str, Any] = {}
) -> list[Field]:
    """A field for each option. `recorded` are values to start from, in place of the defaults."""
    fields = []
    for option in options:
        if isinstance(option.kind, StoredModel) and option.required and not workspace.models(option.kind):
            raise SheetminerError(
                "There is no stored model at hand. Run one from the Classify or Predict menu first, or open "
                "the report of one.",
                option=option.name,
            )
        control, items = _control(option, list(table), workspace)
        if control == "one" and (option.required or option.default is None):
            items = {names.unused(UNSET, items): None, **items}
        value = recorded.get(option.name, _suggested(option, table, workspace))
        fields.append(Field(option, control, items, value))
    return fields


def asking(fields: Sequence[Field], question: SheetminerError | None) -> list[Field]:
    """The fields, with a list of the question's choices in place of the one that it is about."""

    def narrowed(one: Field) -> Field:
        if not (question and question.choices and question.option == one.option.name):
            return one
        if isinstance(one.option.kind, Flag):
            return one
        if one.control == "one" and not isinstance(one.option.kind, ClassName):
            items = {shown: value for shown, value in one.items.items() if value in (None, *question.choices)}
            return replace(one, items=items)
        unset = UNSET if isinstance(one.option.kind, ClassName) else ""
        return replace(
            one, control="one", items={unset: None} | {choice: choice for choice in question.choices}
        )

    return list(map(narrowed, fields))


def _control(option: Option, columns: list[str], workspace: Workspace) -> tuple[Control, Mapping[str, Any]]:
    kind = option.kind
    listing: Control = "many" if kind.repeatable else "one"
    if isinstance(kind, Flag):
        return ("check", {}) if isinstance(option.default, bool) else ("one", {"yes": True, "no": False})
    if isinstance(kind, Choice):
        return listing, {choice.replace("_", " "): choice for choice in kind.choices}
    if isinstance(kind, Column | Columns):
        shown: dict[str, str] = {}
        for column in columns:
            text = printable(column)
            shown[names.unused(text, shown) if text in shown else text] = column
        return listing, shown
    if isinstance(kind, ClassName):
        return "one", {}
    if isinstance(kind, StoredModel):
        return listing, workspace.models(kind)
    if isinstance(kind, SecondTable):
        return "open", dict.fromkeys(workspace.tables)
    if isinstance(kind, PerColumn):
        return "open", dict.fromkeys(f"{printable(column)}=" for column in columns)
    return "text", {}


def _suggested(option: Option, frame: pd.DataFrame, workspace: Workspace) -> Any:
    """An option's default, or for a required one what the workspace or the table makes plain, or None."""
    if not option.required:
        return option.default
    if isinstance(option.kind, StoredModel):
        offered = list(workspace.models(option.kind).values())
        if workspace.current in offered:
            return workspace.current
        return next((one for one in reversed(offered) if one.model), offered[-1] if offered else None)
    if not isinstance(option.kind, Column):
        return None
    for report in reversed(list(workspace.reports.values())):
        for name in (option.name, *_ALSO_KNOWN_AS.get(option.name, ())):
            if isinstance(column := report.options.get(name), str) and column in frame:
                return column
    ours = ("probability", as_a_score("probability", ())) if option.name == "score" else ()
    own = (name for name in frame if names.folded(name) == option.name)
    return next((name for name in ours if name in frame), next(own, None))
