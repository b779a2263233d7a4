"""The worksheet function that labels rows as training, validation or test."""

import zlib
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.strata import strata
from sheetminer.core.arrays import Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import is_whole, label
from sheetminer.core.limits import SHEET_ROWS
from sheetminer.core.options import SEED, Choice, Seed
from sheetminer.core.words import count, listing
from sheetminer.data.partitions import PARTITIONS, TestShare, ValidationShare
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import as_dataset, rows_in_use
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import Cells, OneColumn, PerRow, worksheet_function
from sheetminer.stats.splitting import holdout_shares, random_split, split_by_id, split_by_place


@worksheet_function(Example("bank", rows=10, validation=0.3))
def sm_partition(
    rows: Annotated[
        pd.DataFrame,
        Cells("Rows", "The number of rows, or the range that holds them.", may_run_across=True),
    ],
    validation: ValidationShare = None,
    test: TestShare = None,
    seed: Seed = SEED,
    *,
    stratify: Annotated[
        pd.Series | None,
        OneColumn("Stratify", "A column beside `rows`, whose classes are each divided in proportion."),
    ] = None,
    keep: Annotated[
        str | None,
        Choice(
            "Keep labels",
            "place keeps each row's label when rows are added below. id keeps it wherever the row moves: "
            "`rows` is then the column of ids, and the shares are only near.",
            ("place", "id"),
        ),
    ] = None,
) -> PerRow:
    """A label for each row: training, validation or test.

    They are drawn as the Partition button draws them, but that also keeps copies and one customer's rows
    together. Adding a row draws them all again, unless you set `keep`.
    """
    shares = holdout_shares(validation, test)
    if stratify is not None:  # As one of the columns of `rows`, it came under a second name.
        stratify = stratify.rename(
            next((name for name in rows if rows[name].equals(stratify)), stratify.name)
        )
    # In one column a blank may be a value that is missing, and its row is still a row.
    is_empty = np.zeros(len(rows) if keep == "id" else _size(rows), bool)
    if (cells := pd.concat([rows, stratify], axis=1)).shape[1] > 1:
        is_empty = ~rows_in_use(cells.notna().any(axis=1).to_numpy(), "nothing in them")
    elif blanks := int(rows.isna().sum().sum()):
        tell(f"{count(blanks, 'blank cell')} got a label too. To skip empty rows, select more columns.")
    if keep == "id":
        parts = split_by_id(_ids(rows, stratify), *shares, seed)
    elif keep:
        parts = np.empty(size := _size(rows), int)
        classes = np.zeros(size) if stratify is None else stratify.map(label)
        if stratify is not None and len(_strata(stratify)[1]) < stratify.nunique():
            raise SheetminerError(
                "New rows would move the fifths of a measurement. To keep labels, `stratify` by classes.",
                option="stratify",
            )
        for name, own in pd.Series(parts).groupby(classes).indices.items():
            parts[own] = split_by_place(len(own), *shares, [seed, zlib.crc32(str(name).encode())])
    else:
        groups = None if stratify is None else _strata(stratify[~is_empty])[0]
        parts = np.zeros(len(is_empty), int)
        parts[~is_empty] = random_split(int((~is_empty).sum()), *shares, seed, groups)
    sizes = zip(np.bincount(parts[~is_empty]), PARTITIONS, strict=False)
    tell(f"The labels are {listing(f'{size:,} {name}' for size, name in sizes if size)}.")
    return PerRow(np.where(is_empty, "", np.array(PARTITIONS, dtype=object)[parts]), ["partition"])


def _strata(column: pd.Series) -> tuple[Ints, list[str]]:
    return strata(as_dataset(column), str(column.name))


def _size(rows: pd.DataFrame) -> int:
    if rows.shape != (1, 1):
        return len(rows)
    if not (is_whole(rows.iloc[:, 0]) and 1 <= rows.iat[0, 0] <= SHEET_ROWS):
        raise SheetminerError(
            f"`rows` must be a range, or a whole number from 1 to {SHEET_ROWS:,}.", option="rows"
        )
    return int(rows.iat[0, 0])


def _ids(rows: pd.DataFrame, stratify: pd.Series | None) -> list[str]:
    if stratify is not None:
        raise SheetminerError(
            "Labels that follow ids cannot be stratified. Set `keep` to place.", option="keep"
        )
    if rows.shape[1] > 1:
        raise SheetminerError("With `keep` as id, `rows` must be one column of ids.", option="rows")
    if len(blank := np.flatnonzero(rows.iloc[:, 0].isna())):
        raise SheetminerError(
            f"With `keep` as id, every row needs an id. There is none in data row {listing(blank + 1)}.",
            option="rows",
        )
    return list(map(label, rows.iloc[:, 0]))
