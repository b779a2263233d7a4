from collections.abc import Sequence
from itertools import compress
from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.combining import is_averaged
from sheetminer.analyses.shared.tables import data_sheet, new_table
from sheetminer.core import names
from sheetminer.core.blocks import PERCENT, Block, Chart, Series, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, numbers
from sheetminer.core.options import Choice, Choices, Column, Columns, split_list
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.io.cells.dates import as_dates
from sheetminer.report.formats import fitting_format
from sheetminer.schema.meaning import Role
from sheetminer.schema.naming import names_a_measure
from sheetminer.stats.series.calendar import CALENDAR, PERIOD_CODES
from sheetminer.stats.series.coverage import incomplete_ends

_FUNCTIONS = {
    "sum": "sum", "mean": "mean", "median": "median", "count": "count", "distinct": "nunique",
    "share": "sum", "sd": "std", "cv": "std", "min": "min", "max": "max",
}  # fmt: skip
_ALSO_CALLED = {"average": "mean", "distinctcount": "distinct", "std": "sd", "stdev": "sd"}
_ADD_UP = ("sum", "count", "distinct", "share")
_MOST_COLUMNS, _MOST_CELLS, _FIRST_LOOK = 2_000, 50_000_000, 100
_MOST_BARS, _MOST_SERIES, _MOST_SHOWN = 15, 6, 24


class _Functions(Choices):
    def parse(self, value: Any, columns: Any) -> list[str]:
        return Choices.parse(
            self, [_ALSO_CALLED.get(names.folded(one), one) for one in split_list(value)], columns
        )


@analysis(
    "Summarise",
    Group.SHAPE,
    icon="PivotTableInsert",
    example=Example("orders", by=["Date"], across="Department", values=["Amount"], period="quarter"),
)
def summarise(
    data: Dataset,
    *,
    by: Annotated[
        list[str] | None, Columns("Rows", "A row is made for each set of these columns' values.")
    ] = None,
    across: Annotated[
        str | None, Column("Across the top", "A column is made for each of this one's values.")
    ] = None,
    values: Annotated[
        list[str] | None, Columns("Values", "The columns to work on. Without them, rows are counted.")
    ] = None,
    functions: Annotated[
        list[str] | None,
        _Functions(
            "Functions",
            "By default amounts are added up, prices and rates averaged, and labels counted. share is of the "
            "grand total, and cv is the SD over the mean.",
            tuple(_FUNCTIONS),
        ),
    ] = None,
    period: Annotated[
        str,
        Choice(
            "Group dates by",
            "A date stands for the first day of its period. Weeks start on Monday. Periods that are written "
            "as text, such as 2026-W05, are regrouped only by quarter or year.",
            tuple(PERIOD_CODES),
        ),
    ] = "month",
) -> Result:
    """Group the rows, and add up, average or count within each group, as a pivot table does.

    Rows whose group is blank form a group of their own, so nothing is lost from a total.
    """
    by = by or []
    if across in by:
        raise SheetminerError(
            f'"{across}" is in both `by` and `across`. Take it out of one.', option="across", column=across
        )
    keys = {name: _periods(data, name, period) for name in [*by, *filter(None, [across])]}
    grouping = list(keys.values()) or np.zeros(len(data), int)
    wanted = _wanted(data, values, functions, grouping)
    grouped = data.frame[values or []].groupby(grouping, dropna=False)
    long = pd.DataFrame({title: _figures(data, grouped, *pair) for title, pair in wanted.items()})
    wide, measures = (
        _pivoted(long, wanted, bool(by), data.meaning(across).order) if across else (long, list(wanted))
    )
    orders = [data.meaning(name).order for name in by]
    wide = _in_order(wide, orders)
    groups = {name: wide.index.get_level_values(at) for at, name in enumerate(by)}
    titles: list[str] = []
    for title in wide:
        titles.append(names.unused(title, [*groups, *titles]))
    made = new_table(
        data,
        groups | {title: column.to_numpy() for title, (_, column) in zip(titles, wide.items(), strict=True)},
    )
    shared = {
        title: PERCENT if function in ("share", "cv") else fitting_format(long[title])
        for title, (_, function) in wanted.items()
    }
    formats = {title: shared[measure] for title, measure in zip(titles, measures, strict=True)}
    name, function = next(iter(wanted.values()))
    # A group of blanks has a sum of 0, which does not make it the lowest.
    ranked = long.iloc[:, 0].where(grouped[name].count() > 0) if function == "sum" else long.iloc[:, 0]
    findings = [_highest(ranked, name, function, list(keys), period)]
    summed = [
        one for one, how in wanted.values() if one and how == "sum" and data.meaning(one).may_not_add_up
    ]
    shown = made.frame.iloc[:, : len(by) + _MOST_SERIES]
    if summed and not functions and len(long) < len(data):
        means = pd.DataFrame({f"{one} mean": _figures(data, grouped, one, "mean") for one in summed})
        mean = _highest(means.iloc[:, 0], summed[0], "mean", list(keys), period)
        if not across:  # Only on the first sheet, as a later step would take it for one more input.
            for title, column in _in_order(means, orders).iloc[:, :_MOST_SERIES].items():
                shown = shown.assign(**{names.unused(title, shown): column.to_numpy()})
        findings[0] += (
            f" {mean} The summarised data has the sum of {quoted(summed)}. For what does not add up, as "
            "a mark or a price does not, set `functions` to mean."
        )
    findings += [
        f"{count(len(data), 'row')} went into {count(len(long), 'group')}"
        + (f", by {quoted(keys)}." if keys else "."),
    ]
    if blanks := [
        f'"{name}" ({count(rows, "row")})' for name in values or () if (rows := data[name].isna().sum())
    ]:
        findings.append(f"Blank values were passed over: {listing(blanks)}.")
    charted = titles[: min(_MOST_SERIES, len(titles) // len(wanted))]
    table = Table("", "Summary", shown, verbatim=True, formats=formats).top(_MOST_SHOWN)
    summary: list[Block] = [*_chart(made.frame, by, charted, next(iter(wanted)), formats), table]
    return Result(
        findings, summary, [data_sheet(made, "Summarised data", formats=formats)], main="rows", data="rows"
    )


def _periods(data: Dataset, name: str, period: str) -> pd.Series:
    meaning = data.meaning(name)
    # Weeks and months that are written as text are periods already, so only a longer one regroups them.
    is_text = meaning.role is Role.TIME and bool(meaning.order)
    if not (
        meaning.kind is ColumnKind.DATE or meaning.is_coded_day or (is_text and period in ("quarter", "year"))
    ):
        return data[name]
    data.note(
        f'"{name}" was grouped by {period}, each under its first day. The `period` option changes that.'
    )
    codes, days = pd.factorize(as_dates(data[name]).to_numpy().astype("M8[D]"))
    periods = pd.DatetimeIndex(days).to_period(PERIOD_CODES[period])
    starts = periods.start_time.as_unit("us")
    known = np.sort(days).astype("M8[us]")
    if len(known) > 1 and any(short := incomplete_ends(CALENDAR[period], known)):
        first, last = (label(pd.Timestamp(one)) for one in known[[0, -1]])
        ends = " and the ".join(compress(("first", "last"), short))
        data.note(f'"{name}" runs from {first} to {last}, so the {ends} {period} may be incomplete.')
    return pd.Series(starts.array.take(codes, allow_fill=True), name=name)


def _wanted(
    data: Dataset, values: list[str] | None, functions: list[str] | None, grouping: Any
) -> dict[str, tuple[str | None, str]]:
    """The column and the function behind each figure, by its heading."""
    if not values:
        if odd := [one for one in functions or () if one not in ("count", "share")]:
            raise SheetminerError(f"Name the columns to take the {odd[0]} of in `values`.", option="values")
        return {"rows" if one == "count" else "share of rows": (None, one) for one in functions or ["count"]}
    return {
        f"{name} {one}": (name, one) for name in values for one in functions or [_usual(data, name, grouping)]
    }


def _usual(data: Dataset, name: str, grouping: Any) -> str:
    """The function that suits the column's role."""
    if (meaning := data.meaning(name)).kind is not ColumnKind.NUMBER:
        if (
            meaning.kind is ColumnKind.TEXT
            and names_a_measure(name)
            and data[name].dropna().head(_FIRST_LOOK).str.contains(r"\d").mean() > 0.5
        ):
            numbers(data[name])  # Nobody wants a count of "12 kg", so this says what is wrong.
        return "count"
    if meaning.is_code or meaning.identifies:
        data.note(f'"{name}" holds labels, so it was counted. Set `functions` for a sum.', column=name)
        return "count"
    if is_averaged(data, name, grouping, "functions", ("sum", "mean", "max")):
        data.note(f'"{name}" was averaged. {meaning.why} Set `functions` for a sum.', column=name)
        return "mean"
    return "sum"


def _figures(data: Dataset, grouped: Any, name: str | None, function: str) -> pd.Series:
    if name is None:
        return grouped.size() / len(data) if function == "share" else grouped.size()
    if function not in ("count", "distinct") and not (
        kind_of(data[name]) is ColumnKind.DATE and function in ("min", "max")
    ):
        numbers(data[name])  # It names the cell that is no number.
    figures = grouped[name].agg(_FUNCTIONS[function])
    if figures.dtype.kind == "b" or isinstance(figures.dtype, pd.api.extensions.ExtensionDtype):
        figures = figures.astype(float)
    base = (
        figures.sum()
        if function == "share"
        else grouped[name].mean().astype(float)
        if function == "cv"
        else None
    )
    return figures if base is None else (figures / base).replace([np.inf, -np.inf], np.nan)


def _in_order(frame: pd.DataFrame, orders: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Sorted by its index, in which months and the like take their own order and not the alphabet's."""
    if not any(orders):
        return frame
    levels = (frame.index.get_level_values(at) for at in range(len(orders)))
    places = [
        pd.Index(order).get_indexer(level) % (len(order) + 1)
        if order
        else pd.factorize(level, sort=True)[0] % (len(level) + 1)
        for level, order in zip(levels, orders, strict=True)
    ]
    return frame.iloc[np.lexsort(places[::-1])]


def _pivoted(
    long: pd.DataFrame, wanted: dict[str, tuple[str | None, str]], has_rows: bool, order: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The last key across the top, and each new column's figure. A total of no rows is 0."""
    long = long if has_rows else pd.concat({0: long})
    width = long.index.get_level_values(-1).nunique(dropna=False) * len(wanted)
    if width > _MOST_COLUMNS or width * long.index.droplevel(-1).nunique(dropna=False) > _MOST_CELLS:
        raise SheetminerError(
            f"That would make {width:,} columns, and the limit is {_MOST_COLUMNS:,} columns or "
            f"{_MOST_CELLS:,} cells. Move `across` to `by`.",
            option="across",
        )
    columns, measures = dict[str, pd.Series](), []
    for title, (_, function) in wanted.items():
        wide = long[title].unstack(fill_value=0 if function in _ADD_UP else None)
        for level, column in _in_order(wide.T, [order]).T.items() if order else wide.items():
            heading = names.unused(label(level) if len(wanted) == 1 else f"{title}: {label(level)}", columns)
            columns[heading] = column
            measures.append(title)
    return pd.DataFrame(columns), measures


def _highest(figures: pd.Series, name: str | None, function: str, keys: list[str], period: str) -> str:
    def shown(value: Any) -> str:
        return (
            label(value)
            if figures.dtype.kind == "M"
            else percent(value)
            if function in ("share", "cv")
            else number(value)
        )

    def group(at: int) -> str:
        key = figures.index[at]
        parts = zip(keys, key if isinstance(key, tuple) else (key,), strict=True)
        return ", ".join(
            f"the {period} from {label(one)}" if isinstance(one, pd.Timestamp) else f"{column} = {label(one)}"
            for column, one in parts
        )

    subject = f"The {function} of {name or 'rows'}".replace("The distinct", "The distinct count")
    if not figures.count():
        return f"{subject} is undefined in every group."
    if not keys or figures.min() == figures.max():
        return f"{subject} is {shown(figures.max())}" + (" in every group that has one." if keys else ".")
    return (
        f"{subject} is highest ({shown(figures.max())}) for {group(figures.argmax())}. It is lowest "
        f"({shown(figures.min())}) for {group(figures.argmin())}."
    )


def _chart(
    frame: pd.DataFrame, by: list[str], columns: list[str], measure: str, formats: dict[str, str]
) -> list[Chart]:
    if not by or frame[columns[0]].dtype.kind == "M":
        return []
    style, title = (
        "0%" if formats[columns[0]] == PERCENT else None,
        f"{measure[0].upper()}{measure[1:]} by {listing(by)}",
    )
    if len(by) == 1 and kind_of(frame[by[0]]) is ColumnKind.DATE:
        dated = frame.dropna(subset=by)
        lines = [Series(name, dated, by[0], name, "line") for name in columns]
        return (
            [Chart("scatter", title, by[0], measure, lines, y_format=style, size="full")]
            if len(dated)
            else []
        )
    top = frame.loc[frame[columns].sum(axis=1).nlargest(_MOST_BARS).index]
    key = names.unused("group", frame)
    top = top[columns].assign(
        **{key: [", ".join(map(label, row)) for row in top[by].itertuples(index=False)]}
    )
    title += f": the highest {_MOST_BARS}" if len(frame) > _MOST_BARS else ""
    bars = [Series(name, top, key, name) for name in columns]
    return [
        Chart(
            "bar" if len(columns) == 1 else "column",
            title,
            listing(by),
            measure,
            bars,
            y_format=style,
            size="full",
        )
    ]
