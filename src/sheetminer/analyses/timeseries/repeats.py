"""What to do with rows that share a time: add them up, average them, or keep them apart."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.times import COMBINED, TimeOptions
from sheetminer.analyses.timeseries.timeline import period_examples
from sheetminer.core.arrays import Array, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import is_whole
from sheetminer.core.preview import would_use
from sheetminer.core.words import count, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.schema.meaning import Role
from sheetminer.stats.series.calendar import Frequency

_FEW_REPEATS = 0.1
_FEWEST_ROWS_A_SERIES = 3
_MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Repeats:
    how: str
    """How the rows of one period are combined."""
    widely: bool
    """Many times repeat, as in a list of sales."""
    apart: list[str]
    """Columns that must keep the rows apart, because the values cannot be added up."""
    warnings: list[str]


def settle_repeats(
    data: Dataset,
    moments: Array,
    series: Ints,
    value: str,
    options: TimeOptions,
    freq: Frequency,
    besides: Sequence[str],
) -> Repeats:
    """`data` holds the rows with a value, and `moments` their periods, or their times if they are grouped."""
    keys = pd.DataFrame({"series": series, "moment": moments})
    again, summable = keys.duplicated(), data.meaning(value).adds_up
    how = options.aggregate or ("mean" if summable is False else "sum")
    widely = len(keys[again].drop_duplicates()) > _FEW_REPEATS * (~again).sum()
    # With a row for each date, nothing in the values tells a day's sales from a day's wind speed.
    unsettled = summable is None and options.frequency and not options.aggregate
    has_several = unsettled and keys[~again].assign(moment=freq.periods(moments[~again])).duplicated().any()
    if unsettled and not widely and (has_several or again.any()):
        raise _how_to_combine(value, f"Each {freq.unit} has several rows")
    if not again.any():
        would_use(aggregate=how if options.frequency else None)
        return Repeats(how, False, [], [])
    repeated = np.unique(moments[again])
    if not (widely or options.aggregate or options.frequency):
        raise SheetminerError(
            f'"{options.time}" has {period_examples(repeated, freq)} more than once. Remove the repeated '
            "rows, or set `aggregate` to say how to combine them.",
            option="aggregate",
            column=options.time,
            choices=COMBINED,
        )
    # Of several regions' rows for one day, the last would be any one of them.
    may_part = options.aggregate in (None, "last")
    apart = _telling_apart(data, keys, [value, str(options.time), *besides]) if may_part else []
    if apart and widely and how == "last":
        return Repeats(how, False, apart, [])
    if widely and not options.aggregate and not summable:
        if apart and data.meaning(value).role is Role.LEVEL:
            return Repeats(how, False, apart, [])
        if summable is None:
            raise _how_to_combine(value, f'"{options.time}" repeats', apart)
    # Rows that some columns tell apart are several series, each with a row for each date.
    if apart and has_several:
        raise _how_to_combine(value, f"Each {freq.unit} has several dates", apart)
    would_use(aggregate=how)
    warnings = []
    if not options.frequency:
        warnings.append(
            f"Rows with the same time were {COMBINED[how]}, for {count(len(repeated), freq.unit)} "
            f"({period_examples(repeated, freq)}); the `aggregate` option changes that."
        )
    if apart and widely:
        warnings.append(
            f"The rows differ in {quoted(apart)}, which Forecast can keep apart as separate series."
        )
    return Repeats(how, widely, [], warnings)


def _how_to_combine(value: str, why: str, apart: Sequence[str] = ()) -> SheetminerError:
    return SheetminerError(
        f'{why}, and it is unclear whether "{value}" can be added up. Set `aggregate` to sum for '
        "amounts, to mean for prices, rates, stocks and readings, or to last for a running total."
        + (f" To keep the series apart, set `by` to {quoted(apart)}." if apart else ""),
        option="aggregate",
        column=value,
        choices=COMBINED,
    )


def _telling_apart(data: Dataset, keys: pd.DataFrame, besides: Sequence[str]) -> list[str]:
    """One or two columns of labels with which no time repeats."""
    most = len(keys) / _FEWEST_ROWS_A_SERIES
    labels = [
        name
        for name in data.columns
        if name not in besides and (data.meaning(name).is_category or is_whole(data[name]))
    ]
    labels = sorted(labels, key=lambda name: not data.meaning(name).is_category)
    codes = {name: pd.factorize(data[name])[0] for name in labels[:_MOST_CANDIDATES]}
    for columns in [*itertools.combinations(codes, 1), *itertools.combinations(codes, 2)]:
        split = keys.assign(**{str(at): codes[name] for at, name in enumerate(columns)})
        if not split.duplicated().any() and len(split.drop(columns="moment").drop_duplicates()) <= most:
            return list(columns)
    return []
