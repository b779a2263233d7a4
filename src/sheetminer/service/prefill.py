"""Fills a form's unset fields with what a run would use, and takes those out again if nobody changed them."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import is_numeric, label
from sheetminer.core.options import INPUTS, ClassName, Column, Number, Text
from sheetminer.core.parameters import arguments_for
from sheetminer.core.preview import Preview, preview_of
from sheetminer.core.words import printable
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import with_named_columns
from sheetminer.engine.loading import open_value
from sheetminer.registry import ANALYSES
from sheetminer.service.forms import UNSET, Field, asking
from sheetminer.service.tools import Tool

PREFILLED = "prefilled"
"""The hidden field in which a form returns each `receipt`."""
_CHOSEN_FOR_THE_USER = {"inputs", "event", "control", "date", "time", "customer"}
_MOST_LABELS, _MOST_NUMBERS = 500, 100
_STAND_IN = "\0not chosen yet"


def can_prefill(tool: Tool) -> bool:
    """A second table is opened only for the run, and so is a model, unless one of its classes is picked."""
    picked_from = {name for one in tool.options if isinstance(one.kind, ClassName) for name in one.kind.of}
    needs_more = any(
        one.required and not one.kind.recorded and one.name not in picked_from for one in tool.options
    )
    return not needs_more and any(one.name in _CHOSEN_FOR_THE_USER for one in tool.options)


def prefilled(fields: Sequence[Field], tool: Tool, data: Dataset, given: Mapping[str, Any]) -> list[Field]:
    """The fields, with their labels to pick from, what a run would use where nothing is `given`, and why."""
    values = {one.name: one.default for one in tool.declaration.options if not one.required} | tool.settled
    for option in tool.options:
        with suppress(SheetminerError):  # Run will say what is wrong with it.
            value = option.parse(given.get(option.name), list(data.frame))
            values[option.name] = open_value(option.kind, value, []) if option.required else value
    labelled = {one.name: one.kind.of for one in tool.options if isinstance(one.kind, ClassName)}
    # A label may be of a column that the run finds for itself, and that must be known to judge it.
    is_loose = any(values.get(name) and not any(map(values.get, of)) for name, of in labelled.items())
    own = _preview(tool, data, values | dict.fromkeys(labelled)).values if is_loose else {}
    fields = [_with_labels(one, data, _or_else(values, own)) for one in fields]
    # A label of the column that was chosen before is no answer for this one.
    stale = {
        name: None
        for one in fields
        if isinstance(one.option.kind, ClassName)
        and values[name := one.option.name] not in one.items.values()
    }
    given, values = {**given, **stale}, values | stale
    preview = _preview(tool, data, values)
    # A column that the run would find for itself has labels too.
    fields = [_with_labels(one, data, _or_else(values, preview.values)) for one in fields]
    reasons = _reasons(preview, tool, data, values)

    def filled(one: Field) -> Field:
        name = one.option.name
        if name == "inputs":
            said = {shown: reasons[column] for shown, column in one.items.items() if column in reasons}
            one = replace(one, reasons=said)
            if one.option.kind is INPUTS and values.get("target") in (values[name] or ()):
                kept = [column for column in values[name] if column != values["target"]]
                return replace(one, value=kept, is_corrected=True)
        if one.option.default is not None or given.get(name) is not None:
            return one
        if preview.question and preview.question.option == name:
            one = replace(one, value=None, is_prefilled=True, question=str(preview.question))
            return asking([one], preview.question)[0]
        # What a list cannot show, such as the label of a column that is not chosen yet, is left unsaid.
        used = preview.values.get(name)
        is_shown = one.control == "many" or used in one.items.values()
        return replace(one, value=used if is_shown else None, is_prefilled=True)

    return list(map(filled, fields))


def _or_else(values: Mapping[str, Any], found: Mapping[str, Any]) -> dict[str, Any]:
    return {**values, **{name: value for name, value in found.items() if values.get(name) is None}}


def receipt(field: Field, fault: SheetminerError | None) -> str:
    """Text by which `changed` can tell that a field still holds what it was filled with.

    One that a run has complained of has none, so that running again confirms its value.
    """
    is_queried = fault and fault.option == field.option.name
    return _mark(field.option.name, field.value) if field.is_prefilled and not is_queried else ""


def changed(values: Mapping[str, Any], receipts: str) -> dict[str, Any]:
    """The values, with None for those that were only prefilled: the run then is a script's with defaults."""
    marks = receipts.split()
    return {name: None if _mark(name, value) in marks else value for name, value in values.items()}


def require_an_input(values: Mapping[str, Any], receipts: str) -> None:
    """No ticks would otherwise mean the default, which is all of them."""
    if values.get("inputs") is None and any(mark.startswith("inputs:") for mark in receipts.split()):
        raise SheetminerError("Choose at least one column in `inputs`.", option="inputs")


def _mark(name: str, value: Any) -> str:
    content = sorted(map(str, value)) if isinstance(value, list) else value
    return f"{name}:{zlib.crc32(ascii(content).encode())}" if isinstance(value, list | str) and value else ""


def _with_labels(field: Field, data: Dataset, values: Mapping[str, Any]) -> Field:
    kind = field.option.kind
    if not isinstance(kind, ClassName):
        return field
    source = next(filter(None, map(values.get, kind.of)), None)
    found = _labels_of(data[source]) if isinstance(source, str) else source.target.labels if source else ()
    labels = {printable(one): one for one in found}
    return replace(field, items={names.unused(UNSET, labels): None, **labels})


def _labels_of(column: pd.Series) -> list[str]:
    """The commonest first. A measurement has none."""
    counts = column.value_counts()
    is_measured = is_numeric(column) and len(counts) > _MOST_NUMBERS
    return [] if is_measured else list(map(label, counts.index[:_MOST_LABELS]))


def _preview(tool: Tool, data: Dataset, values: dict[str, Any]) -> Preview:
    """Until a required column is chosen, one of random 0s and 1s takes its place. An amount is 1."""
    lacking = [one for one in tool.options if one.name not in values]
    if not all(isinstance(one.kind, Column | Number | Text) for one in lacking):
        return Preview()
    stand_ins = {one.name: _STAND_IN + one.name for one in lacking if isinstance(one.kind, Column)}
    random, values = np.random.default_rng(0), values | {one.name: 1.0 for one in lacking}
    columns = {name: random.permutation(len(data)) % 2 for name in stand_ins.values()}
    # The usual inputs are wanted even beside the user's own, for the reasons.
    tried = values | stand_ins | {one.name: None for one in tool.options if one.kind is INPUTS}
    data = with_named_columns(replace(data, frame=data.frame.assign(**columns), notes=[]), tried)
    compute = ANALYSES[tool.declaration.name].compute
    preview = preview_of(lambda: compute(data, **arguments_for(compute, tried)))
    return replace(preview, question=None) if _STAND_IN in str(preview.question) else preview


def _reasons(preview: Preview, tool: Tool, data: Dataset, values: Mapping[str, Any]) -> dict[str, str]:
    """Why each column that would not be an input is not."""
    if (inputs := preview.values.get("inputs")) is None:
        return {}
    reasons = {name: "it divides the rows" for name in data.frame if name not in data.columns}
    for option in tool.options:
        if isinstance(option.kind, Column) and (
            column := values.get(option.name) or preview.values.get(option.name)
        ):
            reasons[column] = f"used as {option.kind.label}"
    reasons |= preview.reasons | dict.fromkeys(values.get("exclude") or (), "you left it out")
    return {name: reasons.get(name, "it does not suit") for name in data.frame if name not in inputs}
