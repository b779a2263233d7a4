from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shape.keys import key_codes
from sheetminer.analyses.shared.steps import ColumnNamer
from sheetminer.analyses.shared.tables import data_sheet, excerpt
from sheetminer.core import names
from sheetminer.core.arrays import Ints, Mask
from sheetminer.core.blocks import PERCENT, PLAIN, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label
from sheetminer.core.notices import as_notice
from sheetminer.core.options import Choice, Columns, SecondTable, TheirColumns, split_list
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, percent, quoted
from sheetminer.data.dataset import ROW, Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group, SampleOf

_MOST_ROWS = 20_000_000


@analysis(
    "Join Tables",
    Group.SHAPE,
    icon="FunctionsLookupReferenceInsertGallery",
    example=Example("orders", table=SampleOf("members"), on=["Customer"]),
)
def join(
    data: Dataset,
    *,
    table: Annotated[Dataset, SecondTable("Lookup table", "The table to take columns from.")],
    on: Annotated[
        list[str] | None, Columns("Match on", "The key columns. By default the one that both tables have.")
    ] = None,
    right_on: Annotated[
        list[str] | None,
        TheirColumns("Their keys", "The lookup table's names for those keys, if they differ."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        TheirColumns(
            "Columns to add", "The lookup table's columns to bring over. By default all.", advanced=True
        ),
    ] = None,
    how: Annotated[
        str,
        Choice(
            "Rows with no match", "left keeps them, with blanks; inner leaves them out.", ("left", "inner")
        ),
    ] = "left",
    repeats: Annotated[
        str,
        Choice(
            "Repeated keys",
            "When the lookup table has a key twice: stop, take its first row, or make a row for all of them.",
            ("stop", "first", "all"),
            advanced=True,
        ),
    ] = "stop",
) -> Result:
    """Look up columns from another table, on one key or several.

    A number matches the same number stored as text, and stray spaces do not count. Nor do case and leading
    zeros, unless a table has two keys that differ only so. A blank key matches nothing.
    """
    ours, theirs = _keys(data, table, on, right_on)
    left, right, loose = _codes(data, table, ours, theirs)
    sizes = np.bincount(right + 1)[1:]
    matches = np.append(sizes, 0)[left]
    if not matches.any():
        raise SheetminerError(
            f"No row has a match. The keys look like {_examples(data, ours)} here, and like "
            f"{_examples(table, theirs)} in the lookup table. Check `on` and `right_on`.",
            option="on",
            column=ours[0],
        )
    if repeats == "stop" and (matches > 1).any():
        raise SheetminerError(
            "The lookup table has some keys more than once, such as "
            f"{_examples(data.take(matches > 1), ours)}, "
            "which would multiply rows. Remove its repeats, add another key to `on`, or set `repeats`.",
            option="repeats",
            column=theirs[0],
        )
    copies = np.maximum(matches if repeats == "all" else matches > 0, int(how == "left"))
    rows, looked_up = _pairs(left, right, sizes, copies)
    wanted = _their_names(columns, table, "columns") or [name for name in table.columns if name not in theirs]
    added = dict(zip(map(ColumnNamer(data), wanted), wanted, strict=True))
    kept = data if rows is None else data.take(rows)
    made = replace(
        kept, frame=kept.frame.assign(**{new: _taken(table[old], looked_up) for new, old in added.items()})
    )
    for note in table.notes:
        data.note(as_notice(note).after("In the lookup table"))
    if renamed := [f'"{old}" to "{new}"' for new, old in added.items() if new != old]:
        data.note(
            f"Both tables have a column of one name, so the lookup table's was renamed: {listing(renamed)}."
        )
    if loose.any():
        data.note(
            f"{count(loose.sum(), 'row')} matched a key that differs in case or leading zeros, such as "
            f"{_examples(data.take(loose), ours)}."
        )
    unmatched = replace(data, frame=data.frame[ours]).take(matches == 0)
    findings = [
        *_unmatched_finding(unmatched, len(data), how),
        f"{count(len(data) - len(unmatched), 'row')} of {len(data):,} found a match on {quoted(ours)}.",
        f"The Data sheet has {count(len(made), 'row')}"
        + (f", with {quoted(added)} added." if added else ", and no column was added."),
    ]
    if (matches > 1).any():
        taken = "got a row for each" if repeats == "all" else "took the first"
        findings.insert(0, f"{count((matches > 1).sum(), 'row')} had several matches, and {taken}.")
    listed = Table(
        "unmatched", "Rows with no match", unmatched.keyed({}, ours), verbatim=True, formats={ROW: PLAIN}
    )
    counts = pd.DataFrame(
        {"outcome": ["Matched", "No match"], "rows": [len(data) - len(unmatched), len(unmatched)]}
    )
    overview = Table(
        "matches", "Matches", counts.assign(share=counts["rows"] / len(data)), formats={"share": PERCENT}
    )
    first = excerpt(
        made.take(made.frame[ours].head(1_000).drop_duplicates().index.to_numpy()[:5]),
        [*ours, *added],
        "The first keys",
    )
    sheets = [data_sheet(made, "Joined data"), *([Sheet("Unmatched", [listed])] if len(unmatched) else [])]
    return Result(
        findings,
        [overview, first],
        sheets,
        main="rows",
        data="rows",
        unshown=[] if len(unmatched) else [listed],
    )


def _their_names(given: list[str] | None, table: Dataset, option: str) -> list[str]:
    known = list(table.frame)
    for name in (typed := split_list(given or [], known)):
        if names.find(name, known) is None:
            message = f'The lookup table has no column "{name}". {names.suggestion(name, known)}'
            raise SheetminerError(message, option=option, column=name)
    return [names.resolve(name, known) for name in typed]


def _keys(
    data: Dataset, table: Dataset, on: list[str] | None, right_on: list[str] | None
) -> tuple[list[str], list[str]]:
    if on is None:
        on = [name for name in data.columns if names.find(name, table.columns)]
        if len(on) != 1 or right_on:
            shared = f"The tables share {quoted(on)}" if on else "The tables share no column"
            raise SheetminerError(f"{shared}. Name the keys in `on`.", option="on")
    theirs = _their_names(right_on or on, table, "right_on")
    if len(theirs) != len(on):
        raise SheetminerError(
            f"`right_on` must name {count(len(on), 'column')}, as `on` does.", option="right_on"
        )
    return on, theirs


def _codes(data: Dataset, table: Dataset, ours: list[str], theirs: list[str]) -> tuple[Ints, Ints, Mask]:
    """As `key_codes`, over all the keys together."""
    (left, right, loose), *more = (key_codes(data[a], table[b]) for a, b in zip(ours, theirs, strict=True))
    for also_left, also_right, also_loose in more:
        size = np.int64(also_right.max()) + 1
        left, right = (
            np.where((a < 0) | (b < 0), -1, a * size + b) for a, b in ((left, also_left), (right, also_right))
        )
        known = pd.Index(pd.unique(right[right >= 0]))
        left, right, loose = known.get_indexer(left), known.get_indexer(right), loose | also_loose
    return left, right, loose & (left >= 0)


def _pairs(left: Ints, right: Ints, sizes: Ints, copies: Ints) -> tuple[Ints | None, Ints]:
    """For each new row, its row in the data (None if all stay as they are) and in the lookup table, or -1."""
    order = np.append(np.argsort(right, kind="stable")[np.count_nonzero(right < 0) :], -1)
    first = np.append(np.cumsum(sizes) - sizes, -1)[left]
    if (copies == 1).all():
        return None, order[first]
    if copies.sum() > _MOST_ROWS:
        raise SheetminerError(
            f"That would make {copies.sum():,} rows, and the limit is {_MOST_ROWS:,}. Add another key to "
            "`on`.",
            option="on",
        )
    rows = np.repeat(np.arange(len(left)), copies)
    return rows, order[first[rows] + np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]]


def _taken(column: pd.Series, rows: Ints) -> pd.Series:
    if kind_of(column) is ColumnKind.FLAG and (rows < 0).any():
        column = column.astype("boolean")
    return pd.Series(column.array.take(rows, allow_fill=True), copy=False)


def _examples(data: Dataset, keys: list[str]) -> str:
    some = data.frame[keys].head(1_000).drop_duplicates()
    return quoted(", ".join(map(label, row)) for row in some.head(3).itertuples(index=False))


def _unmatched_finding(unmatched: Dataset, rows: int, how: str) -> list[str]:
    if not len(unmatched):
        return []
    blank = unmatched.frame.isna().any(axis=1).to_numpy()
    causes = [f"{blank.sum():,} with a blank key"] if blank.any() else []
    if not blank.all():
        causes.append(
            f"{(~blank).sum():,} with a key such as "
            f"{_examples(unmatched.take(~blank), list(unmatched.frame))}"
        )
    fate = "They were left out" if how == "inner" else "Their new columns are blank"
    return [
        f"{count(len(unmatched), 'row')} ({percent(len(unmatched) / rows)}) found no match: "
        f"{', and '.join(causes)}. {fate}, and the Unmatched sheet lists them."
    ]
