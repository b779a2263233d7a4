"""Tells ragged baskets of items from a table, and finds their header if they have one."""

import re
from collections import Counter, defaultdict

import numpy as np

from sheetminer.core.kinds import ColumnKind
from sheetminer.io.layout.preview import Preview, folded_text
from sheetminer.schema.naming import heads_a_basket

_HEAD_ROWS = 6


def holds_baskets(preview: Preview) -> bool:
    """Whether rows have many lengths, are packed to the left, and have items in several columns."""
    rows = preview.sample
    counts = preview.counts[rows]
    packed = preview.filled[rows].cumprod(axis=1).sum(axis=1) == counts
    if packed.mean() < 0.9 or counts.min() == counts.max():
        return False
    body = rows[_HEAD_ROWS:] if len(rows) > 3 * _HEAD_ROWS else rows[1:]
    kinds = {kind for row in body for kind in preview.kinds(row)[1:]} - {None}
    # Where some items are codes, a column has both words and numbers.
    worded = Counter(
        at for row in body for at, kind in enumerate(preview.kinds(row)) if kind is ColumnKind.TEXT
    )
    typed = {at for at in preview.typed if worded[at] < 0.2 * preview.filled[body, at].sum()}
    mixed = len(kinds) > 1 and len(typed - {0}) not in (0, len(preview.columns) - 1)
    if mixed or not kinds <= {ColumnKind.TEXT, ColumnKind.NUMBER}:
        return False
    places = defaultdict(set)
    for row in rows:
        for at in np.flatnonzero(preview.filled[row]).tolist():
            places[folded_text(preview.cells(row)[at])].add(at)
    short = [row for row in rows if preview.counts[row] < counts.max()]
    in_many_columns = sum(any(len(places[item]) > 1 for item in preview.texts(row)) for row in short)
    for at in range(1, min(len(preview.columns), 10)):
        held = [folded_text(cell) for row in rows if (cell := preview.cells(row)[at]) is not None]
        settled = sum(len(places[item]) == 1 for item in held)
        if len(held) > max(10, 2 * len(set(held))) and settled > 0.8 * len(held):
            return False  # Categories that keep to one column belong to a table.
    distinct = np.mean([len(set(preview.texts(row))) == preview.counts[row] for row in rows])
    # Among thousands of products, no item need recur in the first hundred baskets.
    uneven = len(set(counts[1:].tolist())) > 3 and len(short) > 0.7 * len(rows) > 10 and len(kinds) == 1
    # A classroom's few baskets have little room to recur in.
    is_short = len(rows) <= 3 * _HEAD_ROWS and kinds == {ColumnKind.TEXT} and packed.all()
    uneven |= is_short and len(set(counts.tolist())) > (2 if in_many_columns else 3)
    return bool(distinct >= 0.6 and (in_many_columns >= 0.2 * len(rows) or uneven))


def is_a_basket_in_a_cell(preview: Preview, row: int) -> bool:
    """In a single column of lists such as "bread, milk", whether this row is one of them, and no heading."""
    own, *below = (
        {item.strip() for item in re.split("[,;|]", "".join(preview.texts(one)))}
        for one in (row, *(other for other in preview.sample if other > row))
    )
    are_lists = 4 * sum(len(items) > 1 for items in below) >= len(below) > 0
    return are_lists and (len(own) > 2 or any(own & items for items in below))


def basket_start(preview: Preview, header: bool | None) -> tuple[int, bool]:
    """The first row that belongs to the table, and whether it is a header."""
    rows = preview.sample
    if header is False:
        return rows[0], False
    seen = Counter(item for row in rows for item in set(preview.texts(row)))
    for place, row in enumerate(rows[:_HEAD_ROWS]):
        items = preview.texts(row)
        if any(seen[item] > 1 for item in items):
            break
        named = 2 * sum(map(heads_a_basket, items)) >= len(items)
        numbered = len(items) > 1 and len({re.sub(r"\d+$", "", item) for item in items[1:]} - {""}) == 1
        numbered &= all(item[-1:].isdigit() for item in items[1:]) and items[-1].endswith(
            (str(len(items)), str(len(items) - 1))
        )
        spans = len(items) == preview.counts.max() and len(seen) < 0.7 * seen.total()
        over_codes = preview.mismatches(row) == len(items)
        follows = rows[place + 1] if place + 1 < len(rows) else row
        wide = next((one for one in rows[place + 1 : _HEAD_ROWS] if preview.counts[one] > 1), follows)
        titled = len(items) == 1 and (follows > row + 1 or any(map(heads_a_basket, preview.texts(wide))))
        if not titled and (named or numbered or spans or over_codes):
            return row, True
    title = len(rows) > 1 and preview.counts[rows[0]] == 1 and rows[1] > rows[0] + 1
    words = preview.texts(rows[0])[0]
    return rows[1 if title and seen[words] == 1 and len(words.split()) > 2 else 0], bool(header)


def item_columns(preview: Preview, first: int) -> list[int]:
    """All the columns, less a first one that only numbers the baskets."""
    rows = [preview.texts(row) for row in preview.sample if row >= first]
    leading = [items[0] for items in rows]
    apart = len(set(leading)) == len(leading) and not set(leading) & {i for items in rows for i in items[1:]}
    return list(range(apart, len(preview.columns)))
