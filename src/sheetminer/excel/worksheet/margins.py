"""The title above a table and the notes and means below it, which come along with whole columns."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, label
from sheetminer.excel.values import is_blank
from sheetminer.excel.worksheet.headers import header_error
from sheetminer.io.layout.footers import is_note
from sheetminer.io.layout.preview import kind_of_cell
from sheetminer.io.layout.totals.arithmetic import step_of
from sheetminer.schema.labels import opens_a_note

MOST_ROWS = 8
_MORE_WORDS_IN_A_NOTE, _FEWEST_FOR_A_MEAN = 2, 5
_ONE_IN = 1_000


def title_rows(
    head: Sequence[Sequence[Any]], is_header_at: Callable[[int], bool], stated: bool | None
) -> int:
    """How many of a range's first rows are a title and the blank rows below it."""
    if stated is False:
        return 0
    rows = list(map(_filled, head))
    above = list(takewhile(_has_no_number, rows[:-1]))
    lone = len(list(takewhile(lambda row: len(row) <= 1, above)))
    after_gaps = [at for at in range(1, len(above) + 1) if rows[at] and not rows[at - 1]]
    is_wide = len(head[0]) > 1
    if is_wide and after_gaps and after_gaps[0] <= lone:
        return max(at for at in after_gaps if at <= lone)
    # These may as well be a header, or data with blanks, so a header must follow.
    at = after_gaps[0] if after_gaps else lone * is_wide
    try:
        return at if at and is_header_at(at) else 0
    except SheetminerError:
        if stated or at > lone:
            return 0
        raise title_error(rows[0][0]) from None


def title_error(first: Any) -> SheetminerError:
    return header_error(f'If "{label(first)}" is a title, start the range below it.')


def note_rows(tail: Sequence[Sequence[Any]]) -> int:
    """How many of a range's last rows are a note, such as "Source: census", and the blank rows above it."""
    rows = list(map(_filled, tail))
    last = rows[-1][0]
    below = len(list(takewhile(lambda row: len(row) == 1 and _is_text(row[0]), reversed(rows))))
    gap = len(list(takewhile(lambda row: not row, reversed(rows[: len(rows) - below]))))
    if below and gap and (body := rows[: -below - gap]):
        note, texts = rows[-below][0], [cell for row in body for cell in row[:1] if _is_text(cell)]
        longest = max((len(text.split()) for text in texts), default=0)
        is_unlike = all(len(row) > 1 for row in body) or len(note.split()) >= longest + _MORE_WORDS_IN_A_NOTE
        if note not in texts and (is_unlike or (is_note(note) and not any(map(is_note, texts)))):
            return below + gap
    is_source = below and ":" in last and opens_a_note(last)
    return int(bool(is_source and len(rows) > 1 and not any(":" in str(row[:1]) for row in rows[:-1])))


def statistic_rows(values: Floats, apart: Mask) -> Ints:
    """The last rows of a column that hold exactly its mean or its SD. Those `apart` follow a blank row."""
    start = max(_FEWEST_FOR_A_MEAN, len(values) - MOST_ROWS)
    foot, known = values[start:], values[np.isfinite(values)]
    if not len(foot) or len(known) <= _FEWEST_FOR_A_MEAN:
        return np.zeros(0, int)
    # Of the rows above each place in the foot at which the data might end.
    centred = values - (centre := known[0])
    size, total, squares = (
        np.nansum(part[:start]) + np.nancumsum(np.r_[0, part[start:-1]])
        for part in (np.isfinite(values), centred, centred**2)
    )
    with np.errstate(all="ignore"):
        variation = squares - total**2 / size
        figures = np.array([centre + total / size, *(np.sqrt(variation / (size - one)) for one in (0, 1))])
    matches = np.isclose(foot[:, None], figures[:, None], rtol=1e-11, atol=0).any(axis=0)
    # One that the data has too, or might have, may match by chance.
    return np.array(
        [
            row
            for row in start + np.flatnonzero(np.tril(matches & (size >= _FEWEST_FOR_A_MEAN)).any(axis=1))
            if values[row] not in values[:row]
            and (apart[start : row + 1].any() or _is_no_coincidence(values, row))
        ],
        int,
    )


def _is_no_coincidence(values: Floats, row: int) -> bool:
    """Whether it has more decimals than the data, or ends data too finely spread to hit its own mean."""
    above = values[:row][np.isfinite(values[:row])]
    step = step_of(above)
    is_finer = abs(values[row] / step - round(values[row] / step)) > 1e-3
    return bool(is_finer or (row == len(values) - 1 and len(above) * above.std() > _ONE_IN * step))


def ranked_rows(columns: Sequence[Floats], apart: Mask) -> Ints:
    """The rows after a last blank one that hold the median, the least or the most of every column above.

    Those are values that the data has too, so it takes two columns to show it.
    """
    start = int(np.flatnonzero(apart).max(initial=0))
    if start < max(_FEWEST_FOR_A_MEAN, len(apart) - MOST_ROWS) or len(columns) < 2:
        return np.zeros(0, int)
    above, foot = np.split(np.column_stack(columns), [start])
    figures = pd.DataFrame(above).quantile([0, 0.5, 1]).to_numpy()
    matches = np.isclose(foot[:, None], figures, rtol=1e-11, atol=0) & (figures[0] < figures[2])
    # A row of data may well be all zeros and ones, which are the ends of their columns.
    telling = matches & (pd.DataFrame(above).nunique().to_numpy() > _FEWEST_FOR_A_MEAN)
    is_whole = (matches | np.isnan(foot)[:, None]).all(axis=2)
    return start + np.flatnonzero((is_whole & (telling.sum(axis=2) > 1)).any(axis=1))


def _filled(row: Sequence[Any]) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_text(cell: Any) -> bool:
    return kind_of_cell(cell) is ColumnKind.TEXT


def _has_no_number(filled: Sequence[Any]) -> bool:
    return all(kind_of_cell(cell) in (ColumnKind.TEXT, ColumnKind.DATE) for cell in filled)
