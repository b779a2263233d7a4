"""Finds the baskets in a table, in any of three layouts, for `rules` and its worksheet function."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sheetminer.analyses.associate.rules import layout as layouts
from sheetminer.core.arrays import Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_numeric, kind_of, label
from sheetminer.core.notices import Code
from sheetminer.core.words import count, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.schema.labels import is_tick, means_yes
from sheetminer.schema.meaning import Role
from sheetminer.stats.purchases.itemsets import Baskets

_SEPARATORS = (";", "|", "\n", ",")
_MOST_LINES_WITHOUT_ORDER = 0.1


def find_baskets(
    data: Dataset,
    inputs: Sequence[str] | None = None,
    layout: str | None = None,
    separator: str | None = None,
    match_case: bool = False,
) -> Baskets:
    """The table's baskets. Every choice that is made on the way becomes one of the data's notes."""
    layout, columns = layouts.choose(data, inputs, layout)
    if layout == layouts.MATRIX:
        baskets = _from_matrix(data, columns, named=inputs is not None)
    else:
        if layout == layouts.PAIRS:
            size, basket, cells = _from_pairs(data, *columns)
        else:
            # Where each basket has its number or date, a row with nothing at all is only a gap.
            filled = data.frame.notna().any(axis=1).to_numpy()
            if not filled.all() and data.frame.drop(columns=columns)[filled].notna().all().any():
                data = data.take(filled)
            size, (basket, cells) = len(data), _from_rows(data, columns)
            data.note(
                "Each row was read as one basket, with items in its cells. The `layout` option changes that."
            )
        if not separator and layout == layouts.BASKETS and len(columns) == 1:
            separator = _separator_in(cells)
        baskets = _itemised(data, size, basket, cells, separator, match_case)
    if not len(baskets.item):
        raise SheetminerError("No basket holds an item. Check `inputs` and `layout`.", option="inputs")
    if baskets.repeats:
        data.note(f"An item counts once in its basket, so {count(baskets.repeats, 'repeat')} went uncounted.")
    if empty := baskets.size - 1 - int(np.count_nonzero(np.diff(baskets.basket))):
        data.note(f"The total behind support includes {count(empty, 'empty basket')}.")
    return baskets


def _from_matrix(data: Dataset, columns: list[str], named: bool) -> Baskets:
    bought, measures = {}, []
    for name in sorted(columns, key=str.casefold):
        column = data[name]
        if not layouts.is_tally(column):
            raise SheetminerError(
                f'In a matrix, "{name}" must hold numbers or yes and no, but it holds '
                f"{quoted((label(one) for one in column.dropna().unique() if not is_tick(one)), most=3)}. "
                "Mend that, take the column out of `inputs`, or change `layout`.",
                option="inputs",
                column=name,
            )
        if is_numeric(column):
            values = layouts.stored_numbers(column)
            if not named and layouts.is_no_item(values):
                measures.append(name)
                continue
            bought[name] = np.flatnonzero(values > 0)
        else:
            bought[name] = np.flatnonzero(column.isin(list(filter(means_yes, column.unique()))))
    if not bought:
        raise SheetminerError(
            f"No column says what was bought: {quoted(measures)} hold measures or numbering. If the numbers "
            "are item codes, set `layout` to baskets or pairs; if they are quantities, name them in "
            "`inputs`.",
            option="layout",
        )
    if measures:
        data.note(
            f"Not items, because they number the rows or are above 0 in all of them: {quoted(measures)}. "
            "Name a column in `inputs` to use it.",
            Code.COLUMNS_LEFT_OUT,
        )
    data.note(
        "Each column was read as an item, which is bought where it is above 0 or yes. The `layout` option "
        "changes that."
    )
    item = np.repeat(np.arange(len(bought)), [len(rows) for rows in bought.values()])
    return Baskets.of(len(data), list(bought), np.concatenate(list(bought.values())), item)


def _from_pairs(data: Dataset, order: str, item: str) -> tuple[int, Ints, pd.Series]:
    basket, orders = pd.factorize(data[order])
    filled = data[item].notna().to_numpy()
    lost = int((filled & (basket < 0)).sum())
    if lost > _MOST_LINES_WITHOUT_ORDER * filled.sum():
        raise SheetminerError(
            f'"{order}" is blank on {count(lost, "line")} with an item. If each order is written on its '
            "first line only, fill it down; otherwise delete those lines, or change `layout`.",
            option="layout",
            column=order,
        )
    if lost:
        data.note(f'Left out for having no "{order}": {count(lost, "line")}.', Code.ROWS_LEFT_OUT, order)
    data.note(
        f'Rows with the same "{order}" were read as one basket of "{item}". `inputs` and `layout` '
        "change that.",
        # A customer's basket is all that they ever bought, which gives far higher supports than a visit's.
        Code.DECIDING_CHOICE if data.meaning(order).role is Role.CUSTOMER else Code.COLUMN_CHOSEN,
        order,
    )
    kept = filled & (basket >= 0)
    return len(orders), basket[kept], data[item][kept]


def _from_rows(data: Dataset, columns: list[str]) -> tuple[Ints, pd.Series]:
    filled = [data[name].dropna() for name in columns]
    texts = [c if kind_of(c) is ColumnKind.TEXT else layouts.as_text(c) for c in filled]
    cells = pd.concat([text.astype("str") for text in texts])
    if data.origin.header:
        headings = set(cells[cells.isin(columns)].unique())
        # A column may hold its own heading, as a tick.
        ticked = [name for name, text in zip(columns, texts, strict=True) if (text == name).any()]
        if taken := [name for name in columns if name in headings and name not in ticked]:
            raise SheetminerError(
                f'The first row was taken as headings, but "{taken[0]}" is also an item. If that row is a '
                "basket, set `header` to false when reading; otherwise leave that column out of `inputs`.",
                option="header",
                column=taken[0],
            )
        if shared := layouts.shared_answers(texts):
            data.note(f"Each column is a question, so these answers are named with theirs: {quoted(shared)}.")
            cells = pd.concat([text.mask(text.isin(shared), f"{text.name}=" + text) for text in texts])
    return cells.index.to_numpy(), cells


def _separator_in(cells: pd.Series) -> str | None:
    return next((mark for mark in _SEPARATORS if cells.str.contains(mark, regex=False).any()), None)


def _itemised(
    data: Dataset, size: int, basket: Ints, cells: pd.Series, separator: str | None, match_case: bool
) -> Baskets:
    """Baskets from cells of items. It works on the distinct cells, which are far fewer."""
    codes, distinct = pd.factorize(cells)
    texts = [label(cell) for cell in distinct.tolist()]
    if separator and separator.casefold() != "none":
        shown = "line break" if separator == "\n" else f'"{separator}"'
        data.note(f"Cells were split into items at each {shown}. Set `separator` to none to keep them whole.")
        parts = pd.Series(texts, dtype="str").str.split(re.escape(separator), regex=True).explode()
        lines = pd.DataFrame({"basket": basket}, index=codes).join(parts.rename("item"))
        basket, (codes, distinct) = lines["basket"].to_numpy(), pd.factorize(lines["item"])
        texts = distinct.tolist()
    texts = [" ".join(text.split()) for text in texts]
    keys = texts if match_case else [text.casefold() for text in texts]
    uses = np.bincount(codes, minlength=len(texts))
    spellings: dict[str, list[str]] = {}
    for _, text, key in sorted(zip((-uses).tolist(), texts, keys, strict=True)):
        spellings.setdefault(key, []).append(text)
    spellings.pop("", None)
    if merged := [found[0] for found in spellings.values() if len(set(found)) > 1]:
        data.note(
            f"Spellings that differ only in capitals are one item: {quoted(sorted(merged))}. "
            "Set `match_case` to keep them apart.",
            Code.SPELLINGS_MERGED,
        )
    place = {key: at for at, key in enumerate(sorted(spellings))}
    item = np.array([place.get(key, -1) for key in keys], dtype=np.int64)[codes]
    return Baskets.of(size, [spellings[key][0] for key in place], basket[item >= 0], item[item >= 0])
