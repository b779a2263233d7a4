"""A row of figures for each column, and a small chart of each."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.plots import Size
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import PERCENT, Chart, Series, Table
from sheetminer.core.kinds import ColumnKind, is_numeric, kind_of, label, levels, numbers
from sheetminer.core.words import listing, number, percent
from sheetminer.report.formats import fitting_format
from sheetminer.schema.table import Schema
from sheetminer.stats.summaries import FIGURES, histogram, sorted_values, summarise

_MOST_LEVELS_CHARTED = 8
_MOST_VALUES_AS_BARS = 12
_LONGEST_LABEL = 24
_MOST_ROWS_FORMATTED = 2_000


def profile(column: pd.Series) -> dict[str, Any]:
    missing = int(column.isna().sum())
    return {
        "column": column.name,
        "kind": kind_of(column).value,
        "count": len(column) - missing,
        "missing": missing,
        "missing_share": missing / len(column),
        "distinct": column.nunique(),
        **summarise(numbers(column) if is_numeric(column) else np.empty(0)),
    }


def profile_table(name: str, title: str, records: Sequence[dict[str, Any]], **more: Any) -> Table:
    frame = pd.DataFrame(records)
    formats: dict[Any, str] = {"missing_share": PERCENT, "skew": "0.00"}
    if len(frame) <= _MOST_ROWS_FORMATTED:
        # Each row is in its own units.
        for row, values in enumerate(frame[list(FIGURES[:-1])].to_numpy(dtype=float)):
            each = [fitting_format(pd.Series(part)) for part in (values[:2], values[2:])]
            formats |= {(row, figure): each[at > 1] for at, figure in enumerate(FIGURES[:-1])}
    return Table(
        name,
        title,
        frame,
        caption="SD, quartiles and skew are Excel's STDEV.S, QUARTILE.INC and SKEW, without the blanks. A "
        "dash marks what is undefined: text and dates have no such figures, SD needs two values, and skew "
        "needs three that vary.",
        formats=formats,
        missing="–",
        **more,
    )


def commonest(column: pd.Series, most: int) -> pd.DataFrame:
    """Levels and their rows, from the commonest down, and in sorted order on a tie."""
    codes, values = levels(column)
    sizes = np.bincount(codes[codes >= 0], minlength=len(values))
    top = np.argsort(-sizes, kind="stable")[:most]
    return pd.DataFrame({"level": [label(values[at]) for at in top], "rows": sizes[top]})


def values_table(frame: pd.DataFrame, schema: Schema) -> list[Table]:
    """What the figures cannot say of categories and dates."""
    records = []
    for name, column in frame.items():
        if column.isna().all() or schema.meaning(column).identifies:
            continue
        if kind_of(column) is ColumnKind.DATE:
            records.append((name, f"from {label(column.min())} to {label(column.max())}"))
        elif schema.meaning(column).is_category:
            top = commonest(column, 3).to_numpy()
            shares = [f"{level[:40]} ({percent(rows / len(column))})" for level, rows in top]
            more = column.nunique() - len(top)
            records.append((name, listing([*shares, f"{more:,} more"] if more else shares)))
    table = Table(
        "values", "Commonest levels, and spans of dates", pd.DataFrame(records, columns=["column", "values"])
    )
    return [table] if records else []


def spelling(edges: Floats) -> Callable[..., str]:
    """`number`, but with no separator if the values may be years."""
    if edges.min() >= 1_000 and edges.max() < 3_000 and (edges % 1 == 0).all():
        return lambda value, digits=3: number(value, digits).replace(",", "")
    return number


def histogram_frame(present: Floats, width: float | None = None) -> pd.DataFrame:
    edges, counts = histogram(present, width)
    spell = spelling(edges)
    texts = [spell(edge, 12) for edge in edges.tolist()]
    bins = [f"{low} to < {high}" for low, high in itertools.pairwise(texts)]
    return pd.DataFrame({"bin": bins, "from": edges[:-1], "below": edges[1:], "rows": counts})


def histogram_chart(name: str, bars: pd.DataFrame, size: Size) -> Chart:
    width = float(f"{bars['below'].iloc[0] - bars['from'].iloc[0]:.9g}")
    spell = spelling(bars["from"].to_numpy())
    shown = pd.DataFrame({name: [spell(edge, 12) for edge in bars["from"]]})
    shown[rows := f"Rows of {name}"] = bars["rows"]
    across = f"From this value, in steps of {number(width, 9)}"
    return Chart("column", name, across, "Rows", [Series("Rows", shown, name, rows)], gap=5, size=size)


def distribution_charts(frame: pd.DataFrame, schema: Schema) -> list[Chart]:
    return [
        _distribution(str(name), column, schema.meaning(column).is_category)
        for name, column in frame.items()
        if column.notna().any() and not schema.meaning(column).identifies
    ]


def _distribution(name: str, column: pd.Series, is_category: bool) -> Chart:
    distinct = column.nunique()
    if is_category:
        shown = commonest(column, _MOST_LEVELS_CHARTED)
        shown["level"] = shown["level"].str.slice(stop=_LONGEST_LABEL)
        across = "Level" if len(shown) == distinct else f"The commonest of {distinct:,}"
        bars = [Series("Rows", shown, "level", "rows", colour=2)]
        return Chart("bar", name, across, "Rows", bars, gap=30)
    if kind_of(column) is ColumnKind.DATE:
        days = (column.max() - column.min()).days
        unit, across = ("Y", "Year") if days > 1_100 else ("M", "Month") if days > 45 else ("D", "Day")
        periods = column.dropna().to_numpy().astype(f"datetime64[{unit}]")
        sizes = np.bincount((periods - periods.min()).astype(int))
        every = periods.min() + np.arange(len(sizes)).astype(f"timedelta64[{unit}]")
        shown = pd.DataFrame({"level": every.astype(str), "rows": sizes})
    elif distinct <= _MOST_VALUES_AS_BARS:
        counts, across = column.value_counts().sort_index(), "Value"
        shown = pd.DataFrame({"level": [number(one, 6) for one in counts.index], "rows": counts.to_numpy()})
    else:
        return histogram_chart(name, histogram_frame(sorted_values(numbers(column))), "half")
    return Chart("column", name, across, "Rows", [Series("Rows", shown, "level", "rows")], gap=30)
