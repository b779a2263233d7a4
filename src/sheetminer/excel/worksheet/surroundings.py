"""What the sheet shows of a range: whether it starts on a header, and whether it ends in a summary.

A column of labels often cannot show that alone: "dead" may head a column of dead and alive.
"""

import math
import re
from collections import Counter
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from sheetminer.core.arrays import Array
from sheetminer.excel.values import grid
from sheetminer.io.layout.footers import is_note
from sheetminer.io.layout.totals.words import Word, words_in
from sheetminer.schema.naming import reads_as_a_heading

_NUMBER, _YEAR = re.compile(r"-?[\d.]+(?:E[-+]?\d+)?"), re.compile(r"(?:19|20)\d\d")
_SUMMARY = re.compile(
    r"=(COUNTA?|MAX|MIN|MEDIAN|MODE[.A-Z]*|AVERAGE|STDEV[.A-Z]*|VAR[.A-Z]*)\(\$?([A-Z]+)\$?\d+:\$?\2\$?\d+\)"
)
_FEWEST_NUMBERS, _BY_CHANCE = 2, 0.002
_FEWEST_YEARS, _FEWEST_COUNTED = 2, 5


def starts_on_a_header(sent: Any) -> bool | None:
    """None where they do not show. `sent` is what Surroundings in BookReader.cls gives.

    That is each cell's formula, in which a number is text too, as reading a value may set off a calculation.
    """
    if not sent:
        return None
    top, left, width, formulas, _ = sent
    top, left, right, cells = int(top), int(left), int(left + width), grid(formulas).astype(str)
    is_filled = (cells[top:] != "").any(axis=0)
    beside = [
        at
        for side in (range(left - 1, -1, -1), range(right, cells.shape[1]))
        for at in takewhile(is_filled.__getitem__, side)
    ]
    own, table = cells[:, left:right], cells[:, [*range(left, right), *beside]]
    is_first = not (top and all(table[0]))
    first, *later = table[top:, [bool(_NUMBER.fullmatch(cell)) for cell in table[top]]]
    if is_first and _numbers_the_columns(first) and not any(map(_numbers_the_columns, later)):
        return True
    if _is_header(table[top:], cells[top:, beside]):
        # Under a full row, new labels may be a second header or a group of one.
        is_second = not is_first and not any(map(_is_over_numbers, table[top:].T))
        return None if is_second or _is_header(table[top + 1 :], cells[top + 1 :, beside]) else True
    if not (top and all(own[top - 1])) or any(map(_is_over_numbers, table[top:].T)):
        return None
    has_numbers = any(_is_number(first) and above for above, first in cells[top - 1 : top + 1, beside].T)
    is_named = all(map(reads_as_a_heading, own[top - 1])) and not any(map(reads_as_a_heading, own[top]))
    return False if has_numbers or is_named or _is_header(table[top - 1 :], table[top - 1 :]) else None


def rows_above_the_header(sent: Any) -> int:
    """How many of a range's first rows are blank or a title, where the table around shows its header next."""
    if not sent:
        return 0
    top, left, width, formulas, foot = sent
    rows = grid(formulas).astype(str)[int(top) :]
    typed = (rows != "") & ~np.char.startswith(rows, "=")
    lead = int((typed.sum(axis=1) > 1).argmax())
    is_whole = typed[lead, int(left) : int(left + width)].all()
    return (
        lead if lead and is_whole and starts_on_a_header((0, left, width, rows[lead:].tolist(), foot)) else 0
    )


def headings_above(sent: Any) -> tuple[str, ...]:
    """The row right above the range, if there is one."""
    if not sent or not sent[0]:
        return ()
    return tuple(grid(sent[3]).astype(str)[0, int(sent[1]) : int(sent[1] + sent[2])].tolist())


def summary_at_the_end(sent: Any) -> str | None:
    """Words for a row near the range's end that sums up others, by its formula or its label to the left."""
    left, own = _foot(sent)
    if subtotal := next((one for one in own.flat if one.startswith("=SUBTOTAL(") and "$" not in one), None):
        return str(subtotal)  # One that is fixed at its top only numbers the rows that a filter shows.
    for column in own.T:
        found = [one for one in map(_SUMMARY.fullmatch, column) if one]
        # A moving average has the same function in every row.
        if found and len({one[1] for one in found}) == len(found) < len(column) / 2:
            return found[0][0]
    text = _last_label(left[(own != "").any(axis=1)])
    return text and f'a row that is labelled "{text}"'


def is_within_its_table(sent: Any) -> bool | None:
    """Whether a table goes on to the range's last row, so that blanks there are missing values.

    None if there are no columns to its left to show that.
    """
    left, _ = _foot(sent)
    if not left.size:
        return None
    last = list(filter(None, left[-1]))
    is_a_note = len(last) == 1 and is_note(last[0])
    return bool((left != "").all(axis=0).any() and not is_a_note and not _last_label(left))


def _foot(sent: Any) -> list[Array]:
    """The last rows: the cells to the left of the range, and its own."""
    width, rows = sent[-1] if sent else (0, [[""]])
    return np.hsplit(grid(rows).astype(str), [-int(width)])


def _last_label(rows: Array) -> str | None:
    """One such as Total or Median, alone in the last row. Max may be a name, and Average a grade."""
    if len(rows) < 2 or len(texts := list(filter(None, rows[-1]))) != 1:
        return None
    column = rows[:, list(rows[-1]).index(texts[0])].tolist()
    words, alone = words_in(pa.array(column[-2:]))
    stands_out = words[-1] != Word.OTHER or alone.all() or (rows[0] != "").sum() != 1
    return texts[0] if alone[-1] and stands_out and column.count(texts[0]) == 1 else None


def _is_header(table: Array, judges: Array) -> bool:
    """Whether the first row has words above numbers, or the `judges` have labels that never come again."""
    if len(table) < 2 or not any(table[1]) or any(map(_is_number, table[0])):
        return False
    return any(map(_is_over_numbers, table.T)) or math.prod(map(_chance_if_data, judges.T)) < _BY_CHANCE


def _numbers_the_columns(numbers: Array) -> bool:
    """Whether they are years, or count up in ones, as the headings of a wide table do."""
    if len(numbers) >= _FEWEST_YEARS and all(map(_YEAR.fullmatch, numbers)):
        return len(set(numbers)) == len(numbers)
    whole = sorted(int(one) for one in numbers if one.isdigit())
    return len(whole) == len(numbers) >= _FEWEST_COUNTED and whole == [
        whole[0] + at for at in range(len(whole))
    ]


def _is_number(cell: str) -> bool:
    """A year does not count, as it may be a heading."""
    return bool(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell))


def _is_word(cell: str) -> bool:
    return bool(cell) and not (cell.startswith(("=", "#")) or _NUMBER.fullmatch(cell))


def _is_over_numbers(column: Array) -> bool:
    """A few settings that are typed beside a table are no column of it."""
    below = list(filter(None, column[1:]))
    return (
        _is_word(column[0])
        and len(below) >= max(_FEWEST_NUMBERS, (len(column) - 1) / 2)
        and all(map(_NUMBER.fullmatch, below))
    )


def _chance_if_data(column: Array) -> float:
    """That of so new a first label, by the share of the others that occur once. 1 if it is not new."""
    labels = Counter(filter(_is_word, column[1:]))
    if not _is_word(column[0]) or column[0] in labels:
        return 1
    return (sum(times == 1 for times in labels.values()) + 1) / (labels.total() + 1)
