"""Chooses a column's heading and number format, and shows a value as that format would."""

import datetime as dt
import math
import re
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core import blocks
from sheetminer.core.blocks import Table
from sheetminer.core.kinds import ColumnKind, kind_of, label
from sheetminer.core.words import as_in_a_cell, number

DATE, DATE_TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
_SCIENTIFIC = "0.000E+00"
_ACRONYMS = {"auc", "vif", "iv", "rmse", "mae", "mape", "sd", "ks", "psi", "acf", "pacf", "aic", "bic", "id"}
_SPELLINGS = {"r2": "R²", "woe": "WoE", "f1": "F1", "df": "df", "k": "k", "t": "t", "z": "z", "p": "p"}
_SAMPLE_ROWS = 2_000


def heading(table: Table, column: str) -> str:
    if column in table.headings or table.verbatim:
        return table.headings.get(column, column)
    words = column.split("_")
    spelt = [word.upper() if word in _ACRONYMS else _SPELLINGS.get(word, word) for word in words]
    text = " ".join(spelt).replace("p value", "p-value")
    return text if words[0] in _SPELLINGS else text[:1].upper() + text[1:]


def is_right_aligned(column: pd.Series) -> bool:
    if column.dtype == object:
        return any(not isinstance(value, str | None) for value in column.iloc[:200])
    return kind_of(column) is ColumnKind.NUMBER


def column_format(table: Table, column: str) -> str:
    return table.formats.get(column) or fitting_format(table.frame[column], table.verbatim or column == "row")


def cell_format(table: Table, row: int, column: str, of_column: str) -> str:
    """A cell's number format. In a column of mixed values, each number gets its own."""
    if (entry := table.entries.get((row, column))) and entry.takes_text:
        return blocks.AS_TEXT
    if (row, column) in table.formats:
        return table.formats[row, column]
    if table.frame[column].dtype == object and column not in table.formats:
        value = table.frame[column].iloc[row]
        if not isinstance(value, str):
            return fitting_format(pd.Series([value]), table.verbatim)
    return of_column


def fitting_format(column: pd.Series, verbatim: bool = False) -> str:
    kind = kind_of(column)
    if kind is ColumnKind.DATE:
        present = column.dropna()
        return DATE if (present == present.dt.normalize()).all() else DATE_TIME
    if kind is not ColumnKind.NUMBER:
        return blocks.TRUE_OR_FALSE if kind is ColumnKind.FLAG else blocks.PLAIN
    sample = column.iloc[:: max(1, len(column) // _SAMPLE_ROWS)]
    values = np.abs(sample.to_numpy(dtype=float, na_value=np.nan))
    values = values[np.isfinite(values) & (values > 0)]
    if not len(values):
        return "0"
    if values.max() >= 1e15:
        return _SCIENTIFIC
    if (values % 1 == 0).all():
        # The user's whole numbers may be years or codes, which a separator would disfigure.
        return "0" if verbatim else blocks.COUNT
    if verbatim and (np.round(values, 4) == values).all():
        return blocks.PLAIN
    decimals = max(3 - math.floor(math.log10(np.median(values))), 2 - math.floor(math.log10(values.max())), 0)
    return _SCIENTIFIC if decimals > 7 else blocks.COUNT + ("." + "0" * decimals if decimals else "")


def shown(value: Any, number_format: str, missing: str = "") -> str:
    """Roughly what Excel displays: close enough for column widths and for a terminal."""
    if isinstance(value, str | bool | np.bool_):
        return label(value)
    if pd.isna(value):
        return missing
    if isinstance(value, dt.date):
        timed = isinstance(value, dt.datetime) and "h" in number_format
        return value.isoformat(" ")[:19] if timed else value.isoformat()[:10]  # type: ignore[call-arg]
    if not isinstance(value, int | float | np.number):
        return str(value)
    return number(float(value)) if math.isinf(value) else _shown_number(float(value), number_format)


def _shown_number(value: float, number_format: str) -> str:
    if number_format in (blocks.PLAIN, blocks.AS_TEXT):
        return f"{value:.10g}"
    if number_format == blocks.P_VALUE:
        return "<0.0001" if value < 1e-4 else f"{value:.4f}"
    decimals = len(found[1]) if (found := re.search(r"\.(0+)", number_format)) else 0
    style = "%" if "%" in number_format else "E" if "E+" in number_format else "f"
    spec = f"z{',' if ',' in number_format else ''}.{decimals}{style}"
    return as_in_a_cell(value, spec) if style != "E" and math.isfinite(value) else format(value, spec)


def missing_text(table: Table, column: str) -> str:
    return table.missing if not table.verbatim and kind_of(table.frame[column]) is ColumnKind.NUMBER else ""


def shown_rows(table: Table, most: int) -> list[list[str]]:
    columns = []
    for name in table.frame:
        of_column, missing = column_format(table, name), missing_text(table, name)
        values = enumerate(table.frame[name].iloc[:most])
        columns.append([shown(v, cell_format(table, row, name, of_column), missing) for row, v in values])
    return [list(row) for row in zip(*columns, strict=True)]
