"""Works a report's formulas out again after its input cells are changed, as a spreadsheet would."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from sheetminer.core.blocks import Block, Chart, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.formulas import Formula, Ref
from sheetminer.core.result import Result
from sheetminer.expressions.evaluate import evaluate_with
from sheetminer.expressions.functions import COMPARISONS, Function
from sheetminer.expressions.parser import FUNCTIONS, parse
from sheetminer.expressions.values import (
    DAY,
    EPOCH,
    ERRORS,
    NA,
    TEXT,
    Values,
    as_number,
    error_where,
    first_error,
)

Cell: TypeAlias = tuple[str, int, str]
"""A table's name, a row and a column."""


def _index(cells: Values, row: Any, column: Any = None) -> Values:
    """A block's cells run down each column in turn, and its `column` holds its height."""
    at = (row - 1 + (0 if column is None else (column - 1) * int(cells.column or 0))).astype(int)
    size = max(len(cells.number), 0 if cells.text is None else len(cells.text))
    inside = np.clip(at, 0, size - 1)
    text = None if cells.text is None else cells.text.take(inside)
    number, logical = (np.broadcast_to(part, size)[inside] for part in (cells.number, cells.logical))
    return Values(number, text, logical, error_where(at != inside, NA))


def _match(wanted: Values, among: Values, kind: Values) -> tuple[Any, Any]:
    if kind.number[0] != 0 or len(wanted.number) > 1:
        raise SheetminerError("Only an exact match of one value is supported.")
    found = COMPARISONS["="](wanted, replace(among, column=None)).number == 1
    return found.argmax() + 1.0, error_where(np.atleast_1d(~found.any()), NA)


def _over_ranges(name: str, *values: Values) -> Any:
    """As the row-by-row function, after each range is reduced to one number."""
    reducers: dict[str, Any] = {"SUM": np.nansum, "MAX": np.nanmax, "MIN": np.nanmin}
    single = (Values(np.atleast_1d(reducers[name](one.number))) if one.column else one for one in values)
    return FUNCTIONS[name](*single)


def _sum_of_products(*values: Values) -> tuple[Any, Any]:
    numbers, errors = zip(*map(as_number, values), strict=True)
    return reduce(np.multiply, numbers).sum(), np.max(first_error(*errors))


_FUNCTIONS = FUNCTIONS | {
    "INDEX": Function(_index, "vn"),
    "MATCH": Function(_match),
    "SUMPRODUCT": Function(_sum_of_products),
    **{name: Function(partial(_over_ranges, name)) for name in ("SUM", "MAX", "MIN")},
}


def _over_arrays(name: str, *values: Values) -> Any:
    """In one cell's formula, anything with several values is a range, even after arithmetic."""
    return _over_ranges(
        name, *(replace(one, column="array") if len(one.number) > 1 else one for one in values)
    )


_IN_ONE_CELL = _FUNCTIONS | {name: Function(partial(_over_arrays, name)) for name in ("SUM", "MAX", "MIN")}


def with_entries(result: Result, entries: Mapping[Cell, Any]) -> Result:
    """The result after its input cells are set. A formula that cannot be followed is an error."""
    book = _Book(result, entries)
    tables = {
        name: replace(table, frame=book.frame(name))
        for name, table in book.tables.items()
        if book.follows(name)
    }

    def updated(block: Block) -> Block:
        if isinstance(block, Chart):
            return replace(
                block,
                series=[
                    replace(one, data=tables.get(one.data.name, one.data))
                    if isinstance(one.data, Table)
                    else one
                    for one in block.series
                ],
                **{
                    title: book.frame(ref.table)[ref.column][ref.row]
                    for title, ref in block.live_titles.items()
                },
            )
        return tables.get(block.name, block) if isinstance(block, Table) else block

    sheets = [replace(sheet, blocks=list(map(updated, sheet.blocks))) for sheet in result.sheets]
    return replace(result, summary=list(map(updated, result.summary)), sheets=sheets)


class _Book:
    """Each cell is worked out when it is first asked for, and only if an entry lies behind it."""

    def __init__(self, result: Result, entries: Mapping[Cell, Any]) -> None:
        self.tables = {name: result.table(name) for name in result.tables}
        self._cells, self._edited = dict(entries), {name for name, _, _ in entries}
        self._columns: dict[tuple[str, str], pd.Series] = {}

    def follows(self, name: str, seen: frozenset[str] = frozenset()) -> bool:
        sources = (
            {ref.table for formula in self.tables[name].formulas.values() for ref in formula.refs()}
            - seen
            - {name}
        )
        return name in self._edited or any(self.follows(one, seen | {name}) for one in sources)

    def frame(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(
            {column: self._column(name, column) for column in self.tables[name].frame}, copy=False
        )

    def _column(self, name: str, column: str) -> pd.Series:
        if (name, column) not in self._columns:
            table, cells = self.tables[name], self.tables[name].frame[column]
            if column in table.formulas and self.follows(name):
                cells = pd.Series(list(_cells(self._worked(table.formulas[column], None), len(cells))))
            rows = [
                key[0]
                for key in (*table.formulas, *table.entries)
                if isinstance(key, tuple) and key[1] == column
            ]
            if rows and self.follows(name):
                cells = cells.astype(object)
                for row in rows:
                    cells.iloc[row] = self._cell(name, row, column)
            self._columns[name, column] = cells.infer_objects()
        return self._columns[name, column]

    def _cell(self, name: str, row: int, column: str) -> Any:
        if (name, row, column) not in self._cells:
            table = self.tables[name]
            formula = (
                table.formulas.get((row, column), table.formulas.get(column)) if self.follows(name) else None
            )
            cell = next(_cells(self._worked(formula, row), 1)) if formula else table.frame[column].iloc[row]
            self._cells[name, row, column] = cell
        return self._cells[name, row, column]

    def _worked(self, formula: Formula, row: int | None) -> Values:
        """For one row or, with None, for all the rows of its table."""
        given = {str(at): self._argument(one, row) for at, one in enumerate(formula.arguments)}
        text = formula.template.format(*(f"[{name}]" for name in given))
        return evaluate_with(parse(text, given, _FUNCTIONS if row is None else _IN_ONE_CELL), given)

    def _argument(self, argument: Ref | Formula | float | str, row: int | None) -> Values:
        if isinstance(argument, Formula):
            return self._worked(argument, row)
        if not isinstance(argument, Ref):
            return Values.constant(argument)
        headings = list(self.tables[argument.table].frame)
        columns = headings[
            headings.index(argument.column) : headings.index(argument.through or argument.column) + 1
        ]
        at = row if argument.row == "this" else None if argument.row == "all" else argument.row
        if argument.through and argument.row == "this" and row is None:
            raise SheetminerError("A block within each row is not supported.")
        pieces = [
            self._column(argument.table, one)
            if at is None
            else pd.Series([self._cell(argument.table, at, one)])
            for one in columns
        ]
        is_range = argument.row == "all" or argument.through
        return replace(
            _values(pd.concat(pieces, ignore_index=True)), column=str(len(pieces[0])) if is_range else None
        )


def _values(cells: pd.Series) -> Values:
    if cells.dtype != object:
        return Values.of(cells)
    is_text = cells.map(lambda cell: isinstance(cell, str))
    serials = cells.map(lambda cell: (cell - EPOCH) / DAY if isinstance(cell, pd.Timestamp) else cell)
    return Values(
        serials.mask(is_text).to_numpy(float, na_value=np.nan),
        pa.array(cells.where(is_text), TEXT, from_pandas=True),
        cells.map(lambda cell: isinstance(cell, bool | np.bool_)).to_numpy(bool),
    )


def _cells(values: Values, rows: int) -> Iterator[Any]:
    texts = [None] if values.text is None else values.text.to_pylist()
    parts = (np.broadcast_to(part, rows).tolist() for part in (values.number, values.logical, values.error))
    for at, (number, logical, error) in enumerate(zip(*parts, strict=True)):
        text = texts[at % len(texts)]
        yield ERRORS[error] or (text if text is not None else bool(number) if logical else number)
