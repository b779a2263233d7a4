"""One made-up case for a stored model: the values to ask for, and what the model says of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from sheetminer.core import names
from sheetminer.core.kinds import BLANK, label
from sheetminer.core.notices import Code
from sheetminer.core.words import number, percent
from sheetminer.models.model import Model
from sheetminer.preprocessing.encoding import CategoryInput, NumberInput, TrendInput
from sheetminer.registry import ANALYSES


@dataclass(frozen=True)
class CaseField:
    column: str
    value: str
    levels: list[str]
    """Empty where anything may be typed."""


def case_fields(model: Model, table: pd.DataFrame) -> list[CaseField]:
    """A field for each raw column. It starts at the usual training value, or else at `table`'s first."""
    inputs, fields = {one.column: one for one in model.inputs}, []
    for column in model.raw_columns:
        one, known = inputs.get(column), names.find(column, list(table))
        if isinstance(one, CategoryInput) and not one.part:
            fields.append(CaseField(column, one.levels[int(one.counts.argmax())], one.levels))
        elif isinstance(one, NumberInput) and not isinstance(one, TrendInput):
            fields.append(CaseField(column, _as_written(float(f"{one.median:.6g}"), model, column), []))
        else:
            present = table[known].dropna() if known else pd.Series()
            fields.append(
                CaseField(column, _as_written(present.iloc[0], model, column) if len(present) else "", [])
            )
    return fields


def _as_written(value: object, model: Model, column: str) -> str:
    """With the decimal mark that the model will read it by."""
    reading = model.readings.get(column)
    mark = reading.decimal if reading and isinstance(value, float) else None
    return label(value).replace(".", mark or ".")


def prediction(model: Model, case: Mapping[str, str]) -> tuple[str, list[str]]:
    """The model's answer in a few words, and any warnings on the values."""
    cells = {name: [None if text.strip() in ("", BLANK) else text] for name, text in case.items()}
    result = ANALYSES["score"](pd.DataFrame(cells, dtype=object), model=model, keep=False)
    row, target = result.tables["scores"].iloc[0], model.target
    warnings = [one.text for one in result.notices if one.code is Code.UNLIKE_TRAINING]
    if target.classes:
        chance = row.get("calibrated", row["probability"])
        mended = ", calibrated" if percent(chance) != percent(row["probability"]) else ""
        return (
            f"{percent(chance)} chance that {target.name} is {target.labels[target.event]}{mended}",
            warnings,
        )
    within = f", likely from {number(row['lower'])} to {number(row['upper'])}" if "lower" in row else ""
    return f"{target.name} is about {number(row['predicted'])}{within}", warnings
