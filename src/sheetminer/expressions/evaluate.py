"""Works a parsed formula out for every row of a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sheetminer.core.arrays import Ints, Mask
from sheetminer.expressions.dates import invalid
from sheetminer.expressions.parser import Expression
from sheetminer.expressions.values import Values, as_logical, datetimes, first_error, mask
from sheetminer.io.read import from_frame


def evaluate(expression: Expression, frame: pd.DataFrame) -> Values:
    return evaluate_with(expression, {name: Values.of(frame[name]) for name in expression.columns})


def evaluate_with(expression: Expression, columns: Mapping[str, Values]) -> Values:
    stack: list[Values] = []
    for step in expression.steps:
        if isinstance(step, tuple):
            function, size = step
            stack[len(stack) - size :] = [function(*stack[len(stack) - size :])]
        else:
            stack.append(columns[step] if isinstance(step, str) else step)
    return stack[0]


def as_mask(values: Values, rows: int) -> tuple[Mask, Ints]:
    """Where the values are true, and each row's error. A row with an error is not true."""
    truth, error = as_logical(values)
    return np.broadcast_to(truth & (error == 0), rows), np.broadcast_to(error, rows)


def as_column(values: Values, rows: int) -> tuple[Any, Ints]:
    """A typed column, blank where there is an error or empty text, and each row's error."""
    error = values.error
    if values.is_date:
        error = first_error(error, invalid(np.nan_to_num(values.number)))
    errors = np.broadcast_to(error, rows)
    number = np.broadcast_to(
        np.where(errors != 0, np.nan, values.number) if np.any(error) else values.number, rows
    )
    blank = np.isnan(number)
    column: Any
    if values.is_date:
        column = np.where(blank, np.datetime64("NaT", "us"), datetimes(np.nan_to_num(number)))
    elif not blank.all() and (values.logical | blank).all():
        column = pd.arrays.BooleanArray(number != 0, blank) if blank.any() else number != 0
    elif values.text is None or not blank.all():
        column = np.where(values.is_blank, 0, number) if blank.any() else number.copy()
    else:
        column = number.copy()
    if values.text is None:
        return column, errors
    text = values.text if len(values.text) == rows else pa.repeat(values.text[0], rows)
    words = mask(pc.not_equal(text, "")) & (errors == 0)
    if not words.any():
        return column, errors
    if blank.all():
        return pd.array(pc.if_else(words, text, None), dtype="str"), errors
    # Numbers and words together are read as they would be from a sheet, where "n/a" is a blank.
    cells = pd.Series(column).astype(object).mask(words, pd.Series(text.to_pylist(), dtype=object))
    return from_frame(pd.DataFrame({"cells": cells}))["cells"].array, errors
