from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shape.formula_rows import HELP, WorkedFormula
from sheetminer.analyses.shared.profile import distribution_charts
from sheetminer.analyses.shared.steps import ColumnNamer
from sheetminer.analyses.shared.tables import data_sheet, excerpt
from sheetminer.core import names
from sheetminer.core.blocks import Block
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label
from sheetminer.core.options import Text
from sheetminer.core.result import Result
from sheetminer.core.stored import pack
from sheetminer.core.words import count, number, percent
from sheetminer.data.dataset import PARTITION, ROW, WEIGHT, Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.expressions.evaluate import as_column
from sheetminer.preprocessing.calculated import Calculated
from sheetminer.preprocessing.step import unpack_steps

_MOST_CHARTED = 200_000


@analysis(
    "Calculate a Column",
    Group.SHAPE,
    icon="FunctionWizard",
    example=Example("bank", name="Income per head", formula="[Income]/[Family]"),
)
def calculate(
    data: Dataset,
    *,
    name: Annotated[str, Text("New column", "The name of the column to add.")],
    formula: Annotated[str, Text("Formula", HELP + "IF([Qty]>0,[Sales]/[Qty],0).")],
) -> Result:
    """Add a column that a formula works out for each row.

    The formula is stored with the new table, so that a model fitted on that table scores raw rows.
    """
    name = " ".join(name.split())
    taken = map(names.folded, (*data.frame, ROW, PARTITION, WEIGHT, ""))
    if names.folded(name) in taken or ColumnNamer(data)(name) != name:
        raise SheetminerError(
            f'The name "{name}" is not free. Give the new column another in `name`.',
            option="name",
            column=name,
        )
    worked = WorkedFormula.of(formula, data, "formula")
    column, errors = as_column(worked.values, len(data))
    findings, sheets = worked.report(errors, "Those cells were left blank.", "formula")
    step = Calculated(name, formula, worked.columns)
    origin = replace(data.origin, steps=pack([*unpack_steps(data.origin.steps), step]))
    made = replace(data, frame=data.frame.assign(**{name: column}), origin=origin)
    findings += [
        f'"{name}" was added, on the Data sheet, as {formula.strip().removeprefix("=")}.',
        _what_it_holds(made[name]),
    ]
    charts = distribution_charts(made.frame[[name]], made.schema) if len(made) <= _MOST_CHARTED else []
    first = made.take(np.arange(min(5, len(made))))
    summary: list[Block] = [
        excerpt(first, [*worked.columns, name], "The first rows"),
        *charts,
    ]
    return Result(findings, summary, [data_sheet(made, "Calculated data"), *sheets], main="rows", data="rows")


def _what_it_holds(column: pd.Series) -> str:
    kind = kind_of(column)
    if not column.count():
        return "It is blank in every row."
    if kind is ColumnKind.NUMBER:
        least, most, mean = map(number, (column.min(), column.max(), column.mean()))
        return f"It runs from {least} to {most}, and averages {mean}."
    if kind is ColumnKind.DATE:
        return f"It holds dates from {label(column.min())} to {label(column.max())}."
    if kind is ColumnKind.FLAG:
        return f"It is TRUE in {count(column.sum(), 'row')} ({percent(column.mean())})."
    return f'It holds text, such as "{column.loc[column.first_valid_index()]}".'
