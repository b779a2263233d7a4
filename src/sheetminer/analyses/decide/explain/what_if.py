"""One case's inputs as yellow cells, and a prediction that follows them through ordinary formulas."""

from typing import Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.scoring.live_scores import formula_sheet
from sheetminer.core.blocks import PERCENT, PLAIN, CellKey, Entry, Sheet, Table
from sheetminer.core.formulas import Formula, Ref
from sheetminer.core.kinds import BLANK, ColumnKind, kind_of, label
from sheetminer.data.dataset import Dataset
from sheetminer.models.model import Model
from sheetminer.preprocessing.encoding import CategoryInput, Encoded
from sheetminer.preprocessing.formulas import SCORES, as_cell
from sheetminer.preprocessing.step import prepared
from sheetminer.report.formats import fitting_format

_MOST_CHOICES = 1_000
_AS_NUMBER, _AS_DATE = "{0}*1", "IFERROR({0}*1,DATEVALUE({0}))"


def what_if_sheets(data: Dataset, model: Model, x: Encoded, at: int) -> list[Sheet]:
    """Raises SheetminerError for a model that has no formulas."""
    case, x = data.take(np.array([at])), x.take(np.array([at]))
    scores = pd.DataFrame(model.score_columns(x, model.predict(x)))
    sheet, lookups = formula_sheet(case, model, x, scores, model.cutoff)
    raw, given = prepared(data.frame, model.raw_columns, (), []), list(sheet.columns)
    headings = [name for name in given if name not in sheet.formulas]
    values, entries = list[Any](), dict[CellKey, Entry]()
    for row, (name, heading) in enumerate(zip(raw, headings, strict=True)):
        cell, typed = pd.Series(sheet.columns[heading]).iloc[0], Ref("what_if", "value", row)
        if levels := _levels(model, raw[name]):
            levels += [] if pd.isna(cell) or label(cell) in levels else [label(cell)]
            lookups.append(choices := _choices(f"choices_{row}", model, raw[name], levels))
            entries[row, "value"] = Entry(choices=Ref(choices.name, "level"))
            meant = _picked(typed, choices)
        else:
            entries[row, "value"] = Entry()
            meant = Formula(_AS_DATE if isinstance(cell, pd.Timestamp) else _AS_NUMBER, typed)
        is_text = levels or isinstance(cell, pd.Timestamp)
        values.append("" if pd.isna(cell) else label(cell) if is_text else float(cell))
        sheet.formulas[heading] = sheet.if_blank(typed, "", meant)
    cells = pd.Series(values, dtype=object)
    inputs = Table(
        "what_if",
        f"The inputs of row {case.rows[0]}",
        pd.DataFrame({"input": list(raw), "value": cells, "in_the_data": cells}),
        caption="Change a yellow cell and the prediction follows, with no add-in. It shows what the model "
        "would say of such a case, and not what changing that input would cause.",
        formats={"value": PLAIN, "in_the_data": PLAIN},
        entries=entries,
    )
    workings = Table(
        SCORES,
        "The prediction, step by step",
        pd.DataFrame(sheet.columns),
        verbatim=True,
        formulas={(0, name): formula for name, formula in sheet.formulas.items()},
    )
    fixed = [Table(one.name, one.title, one.frame, verbatim=True) for one in lookups]
    sheets = [
        Sheet("What-if", [_answer(model, workings.frame), inputs]),
        Sheet("Workings", [workings], hidden=True),
    ]
    return [*sheets, Sheet("Lookups", fixed, hidden=True)] if fixed else sheets


def _levels(model: Model, column: pd.Series) -> list[str]:
    """What its drop-down list offers. Empty for a number or a date."""
    for one in model.inputs:
        if isinstance(one, CategoryInput) and one.column == column.name and not one.part:
            return [level for level in one.levels if level != BLANK]
    if kind_of(column) in (ColumnKind.NUMBER, ColumnKind.DATE):
        return []
    return list(map(label, column.value_counts().index[:_MOST_CHOICES]))


def _choices(name: str, model: Model, column: pd.Series, levels: list[str]) -> Table:
    """Each level as the list's text, and as the formulas take it, which may be a date, a number or TRUE."""
    stays_text = kind_of(column) is ColumnKind.TEXT and model.passes_through_a_step(str(column.name))
    meant = pd.Series(levels if stays_text else list(map(as_cell, levels)), dtype=object)
    frame = pd.DataFrame({"level": levels, "meant": meant, "position": np.arange(1, len(levels) + 1)})
    return Table(name, f"Choices of {column.name}", frame)


def _picked(cell: Ref, choices: Table) -> Formula:
    """What the cell's text stands for. Pasting gets round the list, so any other text is #N/A."""
    levels, meant, positions = (Ref(choices.name, column) for column in choices.frame)
    position = Formula('SUMPRODUCT(MAX(EXACT({0},{1}&"")*{2}))', levels, cell, positions)
    return Formula("IF({0}=0,NA(),INDEX({1},{0}))", position, meant)


def _answer(model: Model, workings: pd.DataFrame) -> Table:
    target = model.target
    if target.classes:
        lines = {"probability": (f"Chance that {target.event_text}", PERCENT)}
        if model.calibration and not model.calibration.replaces:
            lines["calibrated"] = "The same, calibrated", PERCENT
    else:
        lines = {"predicted": (f"Predicted {target.name}", fitting_format(workings["predicted"]))}
    if "points" in workings and "points" not in map(str.casefold, model.raw_columns):
        lines["points"] = "Points", "0.0"
    figures = workings[list(lines)].iloc[0].to_numpy(float)
    frame = pd.DataFrame(
        {"prediction": [text for text, _ in lines.values()], "now": figures, "in_the_data": figures}
    )
    now, before = (Ref("what_if_prediction", name, "this") for name in ("now", "in_the_data"))
    return Table(
        "what_if_prediction",
        "What the model says",
        frame.assign(change=0.0),
        formats={
            (row, column): own
            for row, (_, own) in enumerate(lines.values())
            for column in ("now", "in_the_data", "change")
        },
        formulas={(row, "now"): Formula("{0}", Ref(SCORES, name, 0)) for row, name in enumerate(lines)}
        | {"change": Formula("ROUND({0}-{1},6)", now, before)},
        emphasis=[0],
    )
