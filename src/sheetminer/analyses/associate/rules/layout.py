"""Tells how a table lays out its baskets, and which of its columns hold them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_numeric, is_whole, kind_of, label, numbers
from sheetminer.core.notices import Code
from sheetminer.core.preview import end_of_preview, would_leave_out, would_use
from sheetminer.core.words import quoted
from sheetminer.data.dataset import Dataset
from sheetminer.schema.labels import is_negated, is_tick, means_yes
from sheetminer.schema.meaning import Role
from sheetminer.schema.naming import heads_a_basket, mentions, names_a_code

BASKETS, MATRIX, PAIRS = LAYOUTS = ("baskets", "matrix", "pairs")
_NO_HEADING = "column"
_SAMPLE_ROWS, _MOST_ANSWERS = 2_000, 10
_ROWS_TO_TRUST_UNIQUENESS, _REPEATS_OF_ANSWERS, _TIMES_EACH_ANSWER = 50, 0.25, 5
_AS_SLOTS_DO = 0.5
"""A department and a category may have a name or two in common."""


def choose(data: Dataset, inputs: Sequence[str] | None, layout: str | None) -> tuple[str, list[str]]:
    """The layout and its columns. For pairs those are the order and then the item."""
    if inputs is not None:
        end_of_preview()
        columns = list(inputs)
        layout = layout or _detect(data, columns)
        if layout == PAIRS and len(columns) != 2:
            raise SheetminerError(
                "For pairs, `inputs` takes two columns: the order, and then the item.", option="inputs"
            )
        return layout, _order_first(data, columns) if layout == PAIRS else columns
    everything = [name for name in data.columns if data[name].notna().any()]
    columns = [name for name in everything if not _labels_rows(data, name, everything)]
    layout = layout or _detect(data, columns)
    if layout == PAIRS:
        columns = _order_first(data, everything) if len(everything) == 2 else _order_and_item(data, columns)
    else:
        columns = _item_columns(data, columns, layout)
    if not columns:
        raise SheetminerError("No column holds items. Name the columns that do in `inputs`.", option="inputs")
    if others := [name for name in everything if name not in columns]:
        data.note(
            f"Not read as items: {quoted(others, most=12)}. Choose the columns with `inputs`.",
            Code.COLUMNS_LEFT_OUT,
        )
    would_use(inputs=columns, layout=layout)
    would_leave_out(dict.fromkeys(others, "not read as items"))
    end_of_preview()
    return layout, columns


def is_tally(column: pd.Series) -> bool:
    """Numbers, or marks for yes and no: what a matrix holds."""
    if kind_of(column) is not ColumnKind.TEXT:
        return is_numeric(column)
    values = column.dropna().unique()
    # No internet service is a no.
    return all(map(is_tick, values)) or (
        any(map(means_yes, values)) and all(is_tick(one) or is_negated(one) for one in values)
    )


def _is_meant_as_a_tally(column: pd.Series) -> bool:
    """Also if a few other answers spoil it, so that those are named, and are not taken for items."""
    if kind_of(column) is not ColumnKind.TEXT:
        return is_numeric(column)
    shares = column.value_counts(normalize=True)[:_MOST_ANSWERS]
    return is_tally(column) or shares[list(filter(is_tick, shares.index))].sum() > 0.5


def stored_numbers(column: pd.Series) -> Array:
    """Its numbers, not turned into floats where that would only cost time."""
    return column.to_numpy() if column.dtype in (bool, np.int64) else numbers(column)


def is_no_item(values: Array) -> bool:
    """Whether the values are all above 0 without being all ones, or number the rows from 0."""
    if values[:_SAMPLE_ROWS].tolist().count(0) > 1:
        return False
    numbering = len(values) > 3 and values.max() == len(values) - 1 and len(np.unique(values)) == len(values)
    return bool(numbering or (values.min() > 0 and values.max() != 1))


def as_text(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column)
    labels = pd.array([label(value) for value in values], dtype="str")
    return pd.Series(labels.take(codes, allow_fill=True), column.index, name=column.name)


def shared_answers(columns: Sequence[pd.Series]) -> list[str]:
    """Labels such as "other" that several questions have. None if the columns are a basket's places."""
    stems = {_stem(str(one.name)) for one in columns}
    if len(columns) < 2 or _NO_HEADING in stems or any(map(heads_a_basket, stems)):
        return []
    cells = pd.concat([one.head(_SAMPLE_ROWS) for one in columns])
    places = pd.concat([one.drop_duplicates() for one in columns]).value_counts()
    shared = places.index[places > 1]
    # Any item may stand in any place, but seldom in two of one basket.
    repeats = pd.MultiIndex.from_arrays([cells.index, cells]).duplicated().mean()
    is_long = len(cells) > _TIMES_EACH_ANSWER * len(places)
    is_own = is_long and len(stems) == len(columns) and cells.isin(shared).mean() < _AS_SLOTS_DO
    return sorted(shared) if is_own or repeats > _REPEATS_OF_ANSWERS else []


def _detect(data: Dataset, columns: list[str]) -> str:
    if _are_item_codes(data, columns):
        return BASKETS
    if len(columns) == 2 and _are_pairs(data, *_order_first(data, columns)):
        return PAIRS
    tallies = [name for name in columns if _is_meant_as_a_tally(data[name])]
    ticks = [name for name in tallies if _is_ticks(data[name])]
    words = [name for name in columns if kind_of(data[name]) is ColumnKind.TEXT and name not in tallies]
    if len(columns) > 2 and len(ticks) < len(columns) / 2 and _repeating_orders(data, columns):
        slots = len(words) > 1 and _share_values(data, words[-1], words, _AS_SLOTS_DO)
        if not slots and (words or any(_names_items(data, name) for name in columns)):
            return PAIRS
    if len(words) > 1 and _share_values(data, words[0], words) and len(ticks) < 2:
        return BASKETS
    return MATRIX if len(tallies) > len(words) and (len(tallies) > 1 or not words) else BASKETS


def _is_ticks(tally: pd.Series) -> bool:
    if kind_of(tally) is not ColumnKind.NUMBER:
        return True
    values = stored_numbers(tally)
    return bool(((values == 0) | (values == 1) | (values != values)).all())


def _are_item_codes(data: Dataset, columns: list[str]) -> bool:
    """Whether the columns are item codes under Item 1, Item 2 or no header, packed to the left."""
    if len(columns) < 2 or len({_stem(name) for name in columns} - {_NO_HEADING}) > 1:
        return False
    if not all(kind_of(data[name]) is ColumnKind.NUMBER for name in columns):
        return False
    cells = data.frame[columns].head(_SAMPLE_ROWS).to_numpy(dtype=float, na_value=np.nan)
    blank, ordered = np.isnan(cells), np.sort(cells, axis=1)
    packed = not (blank[:, :-1] & ~blank[:, 1:]).any() and (blank.any() or len(columns) > 2)
    # Quantities repeat within a row, and codes seldom do.
    seldom_repeat = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1).mean() < 0.1
    return packed and seldom_repeat and np.nanmax(cells, initial=0) > 1


def _stem(name: str) -> str:
    return re.sub(r"[\W_]*\d+$", "", name).casefold()


def _are_pairs(data: Dataset, order: str, item: str) -> bool:
    orders, items = data[order], data[item]
    if orders.is_unique or (data.origin.header and _stem(order) == _stem(item)):
        return False
    if not data.origin.header and items.hasnans and not is_numeric(orders):
        return False  # A basket of one item.
    if is_tally(orders) and is_tally(items):
        if _is_ticks(orders) or _is_ticks(items):
            return False
        return _names_orders(data, order) or bool((orders.dropna() > 0).all() and items.notna().all())
    return _names_orders(data, order) or is_numeric(orders) or not _share_values(data, order, [order, item])


def _share_values(data: Dataset, name: str, among: list[str], least: float = 0) -> bool:
    """Whether a column shares values with the others, as columns of items do: in over that share of rows."""
    own = as_text(data[name].dropna().head(_SAMPLE_ROWS))
    others = (as_text(data[other].dropna().head(_SAMPLE_ROWS)).unique() for other in among if other != name)
    return any(own.isin(values).mean() > least for values in others)


def _names_orders(data: Dataset, name: str) -> bool:
    coded = data.meaning(name).is_category and names_a_code(name) and not _names_items(data, name)
    return (coded or data.schema.plays("basket", name)) and not (
        is_tally(data[name]) and _is_ticks(data[name])
    )


def _names_items(data: Dataset, name: str) -> bool:
    return data.meaning(name).role is Role.ITEM or (mentions(name, "item") and name not in data.schema.given)


def _repeating_orders(data: Dataset, columns: list[str]) -> list[str]:
    return [name for name in columns if _names_orders(data, name) and not data[name].is_unique]


def _labels_rows(data: Dataset, name: str, columns: list[str]) -> bool:
    """Whether a column is an identifier, and not merely unique first items in a short table."""
    column = data[name]
    if len(columns) == 1 or column.hasnans:
        return False
    if kind_of(column) is ColumnKind.TEXT:
        has_digits = column.str.contains(r"\d").all()
        if not data.meaning(name).identifies or (_names_items(data, name) and not has_digits):
            return False
        coded = name == columns[0] and (len(data) >= _ROWS_TO_TRUST_UNIQUENESS or has_digits)
        named = _names_orders(data, name) or names_a_code(name) or mentions(name, "name")
        return bool(coded or named) and not _share_values(data, name, columns)
    numbered = name == columns[0] and len(data) > 3 and is_whole(column) and (column.diff()[1:] == 1).all()
    return bool(numbered) or data.meaning(name).identifies or (_names_orders(data, name) and column.is_unique)


def _order_first(data: Dataset, pair: list[str]) -> list[str]:
    swapped = (
        data.schema.plays("basket", pair[1])
        and _names_orders(data, pair[1])
        and not _names_orders(data, pair[0])
    )
    return pair[::-1] if swapped else pair


def _order_and_item(data: Dataset, columns: list[str]) -> list[str]:
    if len(columns) == 2:
        return _order_first(data, columns)
    orders = _repeating_orders(data, columns)
    # A customer's lines make a basket only where the table has no orders.
    orders = [name for name in orders if data.meaning(name).role is Role.ORDER] or orders
    rest = [name for name in columns if name not in orders and data.meaning(name).is_category]
    if len(orders) == 1:  # What is the same all through an order, as its country is, is no item.
        lines = data.frame.head(_SAMPLE_ROWS).groupby(orders[0])
        rest = [name for name in rest if (lines[name].nunique() > 1).any()] or rest
    words = [name for name in rest if kind_of(data[name]) is ColumnKind.TEXT]
    numbered = [name for name in rest if data.meaning(name).role is Role.ITEM]
    named = [name for name in words if _names_items(data, name)]
    # A Product Category may be what is wanted, or the far finer Product ID beside it.
    finer = [
        name for name in numbered if all(data[name].nunique() > 2 * data[one].nunique() for one in named)
    ]
    items = [name for name in words if name in numbered] or [*named, *finer] or numbered or rest
    if len(orders) != 1 or len(items) != 1:
        raise SheetminerError(
            "The table seems to have a row for each item of an order, but which columns hold the order and "
            f"the item is not clear. Name those two in `inputs`, from {quoted(columns, most=12)}, or set "
            "`layout`.",
            option="inputs",
            choices=[f"{order}, {item}" for order in orders for item in items],
        )
    return [*orders, *items]


def _without_measures(data: Dataset, tallies: list[str]) -> list[str]:
    """Among yes and no, a count is about the basket. Among 0s and 1s it is a quantity, unless so named."""
    marks = [name for name in tallies if data.meaning(name).role is Role.CATEGORY]
    if 2 * len(marks) <= len(tallies):
        return tallies
    may_be_quantities = any(kind_of(data[name]) is ColumnKind.NUMBER for name in marks)
    return [
        name
        for name in tallies
        if _is_ticks(data[name]) or (may_be_quantities and data.meaning(name).role is Role.NUMBER)
    ]


def _item_columns(data: Dataset, columns: list[str], layout: str) -> list[str]:
    columns = [
        name
        for name in columns
        if kind_of(data[name]) is not ColumnKind.DATE and (len(columns) == 1 or not _names_orders(data, name))
    ]
    if layout == MATRIX:
        return _without_measures(data, [name for name in columns if _is_meant_as_a_tally(data[name])])
    words = [name for name in columns if kind_of(data[name]) is ColumnKind.TEXT]
    # Beside Item 1, Item 2 and so on, a column such as Store is about the basket, not in it.
    stem, slots = Counter(map(_stem, columns)).most_common(1)[0] if columns else ("", 0)
    if slots > 1 and data.origin.header:
        first = next(at for at, name in enumerate(columns) if _stem(name) == stem)
        later = [name for name in columns[first:] if _stem(name) not in (stem, _NO_HEADING)]
        others = columns[:first] + (later if heads_a_basket(stem) else [])
        about = [name for name in others if not _share_values(data, name, columns)]
        columns = [name for name in columns if name not in about or _names_items(data, name)]
    # Among named items, a number in every row is a total or a count. A stray number is an item's code.
    return [name for name in columns if name in words or not words or data[name].hasnans]
