"""A table's columns as a design matrix, and how far those columns repeat each other."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.strata import labelled_levels
from sheetminer.core.arrays import Array
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, numbers
from sheetminer.core.notices import Code, Notice
from sheetminer.core.progress import track
from sheetminer.core.words import count, listing, percent
from sheetminer.preprocessing.encoding import MAX_DESIGN_CELLS, MAX_DESIGN_COLUMNS
from sheetminer.stats.regression.collinearity import Collinearity

THRESHOLD = 10.0


@dataclass(frozen=True, eq=False)
class Design:
    inputs: list[str]
    columns: list[str]
    """A name for each number and each dummy."""
    collinearity: Collinearity
    rows: int
    notes: list[str]


def design(frame: pd.DataFrame, categorical: Collection[str] = (), missing: str = "drop") -> Design:
    """The design: numbers as they are, and anything else as dummies against its first level."""
    frame, notes = _complete(frame, missing)
    categories = {
        name: labelled_levels(column)
        for name, column in frame.items()
        if name in categorical or kind_of(column) is not ColumnKind.NUMBER
    }
    _check_size(frame, {name: len(found) for name, (_, found) in categories.items()})
    columns: list[tuple[int, str, Array]] = []
    for term, (name, column) in enumerate(frame.items()):
        if name in categories:
            codes, found = categories[name]
            dummies = list(enumerate(found))[len(found) > 1 :]
            columns += [(term, f"{name}={level}", codes == code) for code, level in dummies]
        else:
            values = numbers(column)
            if (blank := np.isnan(values)).any():
                values = np.where(blank, 0 if blank.all() else np.median(values[~blank]), values)
            columns.append((term, name, values))
    terms, names, arrays = zip(*columns, strict=True)
    collinearity = Collinearity.of(arrays, np.array(terms), track=track)
    if (varying := int((collinearity.sds > 0).sum())) >= len(frame):
        raise SheetminerError(
            f"There are {count(len(frame), 'row')} for {count(varying, 'column')}, dummies included, so some "
            "columns are bound to give others exactly. VIF needs more rows than columns: choose fewer "
            "`inputs`.",
            option="inputs",
        )
    return Design(list(frame), list(names), collinearity, len(frame), notes)


def _complete(frame: pd.DataFrame, missing: str) -> tuple[pd.DataFrame, list[str]]:
    blank = frame.isna()
    blank = blank.loc[:, ~blank.all()]  # A column with nothing in it is constant, and costs no rows.
    incomplete = blank.any(axis=1).to_numpy()
    if not incomplete.any():
        return frame, []
    where = listing(f'"{name}" ({n:,})' for name, n in blank.sum().items() if n)
    opening = f"Rows with a blank: {incomplete.sum():,} ({percent(incomplete.mean())}), in {where}."
    if missing == "fill":
        filled = (
            f"{opening} Blank numbers were filled with the median, which tends to lower their VIF, and blank "
            "categories are a level."
        )
        return frame, [Notice(filled, Code.VALUES_CHANGED)]
    if (whole := int((~incomplete).sum())) <= blank.shape[1]:
        raise SheetminerError(
            f"{opening} That leaves {count(whole, 'row')}, which is too few. Leave out the emptiest columns. "
            "To keep every row, set `missing` to fill.",
            option="missing",
            choices=["fill"],
        )
    left_out = f"{opening} They were left out. To keep them, set `missing` to fill."
    return frame[~incomplete], [Notice(left_out, Code.ROWS_LEFT_OUT)]


def _check_size(frame: pd.DataFrame, level_counts: dict[str, int]) -> None:
    if len(frame) < 3:
        raise SheetminerError(f"VIF needs at least three rows, and has {len(frame)} to work with.")
    width = sum(max(level_counts.get(name, 2) - 1, 1) for name in frame)
    dummies = sum(max(size - 1, 1) for size in level_counts.values())
    if width > MAX_DESIGN_COLUMNS or dummies * len(frame) > MAX_DESIGN_CELLS:
        widest = max(level_counts, key=level_counts.__getitem__, default=None)
        advice = "Choose fewer `inputs`."
        if widest and level_counts[widest] > 2:
            advice = (
                f'"{widest}" has {level_counts[widest]:,} levels: take it out of `inputs`, or pool its '
                "rare levels."
            )
        raise SheetminerError(
            f"The inputs make {width:,} columns, dummies included, over {len(frame):,} rows. The limit is "
            f"{MAX_DESIGN_COLUMNS:,} columns, or {MAX_DESIGN_CELLS:,} cells of dummies. {advice}",
            option="inputs",
        )
