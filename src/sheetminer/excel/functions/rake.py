"""The worksheet function that scales a table to its row and column totals."""

import re
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import numbers
from sheetminer.core.options import Number, Text
from sheetminer.core.words import count
from sheetminer.engine.declaration import Example
from sheetminer.excel.worksheet.declare import Cells, cells, worksheet_function
from sheetminer.stats.raking import Margin, rake

_PLAIN = re.compile(r"[0-9]{1,16}(\.[0-9]+)?")


@worksheet_function(
    Example(
        "costs",
        table=cells("Own label", "Budget", "Premium", rows=2),
        row_totals=[[30_000.0], [20_000.0]],
        column_totals=[[20_000.0, 18_000.0, 12_000.0]],
    )
)
def sm_rake(
    table: Annotated[
        pd.DataFrame,
        Cells("Table", "The starting numbers, without their labels or totals.", blank_is_zero=True),
    ],
    row_totals: Annotated[str, Text("Row totals", "A range with the total that each row must reach.")],
    column_totals: Annotated[
        str, Text("Column totals", "A range with the total that each column must reach.")
    ],
) -> Floats:
    """The table scaled to meet its row and column totals, by iterative proportional fitting.

    A blank counts as zero, and a zero stays zero. Totals that cannot be met are an error.
    """
    start = np.column_stack([numbers(column) for _, column in table.items()])
    row, column = np.indices(start.shape).reshape(2, -1)
    margins = {
        "the rows": _margin("row", row, row_totals),
        "the columns": _margin("column", column, column_totals),
    }
    return rake(np.where(np.isnan(start), 0, start).ravel(), margins)[0].reshape(start.shape)


def _margin(way: str, codes: Ints, listed: str) -> Margin:
    amount = Number("", "", least=0)
    try:
        totals = [float(one) if _PLAIN.fullmatch(one) else amount.parse(one, ()) for one in listed.split(",")]
    except SheetminerError as error:
        raise SheetminerError(f"Check each of `{way}_totals`. {error}", option=f"{way}_totals") from None
    if len(totals) != (size := int(codes.max()) + 1):
        raise SheetminerError(
            f"`table` has {count(size, way)} of numbers, and `{way}_totals` has "
            f"{count(len(totals), 'number')}. Give one total for each, with 0 rather than a blank.",
            option=f"{way}_totals",
        )
    return Margin(codes, [f"{way} {at + 1}" for at in range(size)], np.array(totals, float))
