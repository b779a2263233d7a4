"""The title above a table and the notes below it, which come along with whole columns."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind
from sheetminer.excel.values import is_blank
from sheetminer.excel.worksheet.headers import header_error
from sheetminer.io.layout.footers import is_note
from sheetminer.io.layout.preview import kind_of_cell

MOST_ROWS = 8


def title_rows(
    head: Sequence[Sequence[Any]], is_header_at: Callable[[int], bool], stated: bool | None
) -> int:
    """How many of a range's first rows are a title and the blank rows below it."""
    filled = list(takewhile(_is_lone_text, map(_filled, head[:-1])))
    after_gaps = [at + 1 for at, row in enumerate(filled) if not row and _filled(head[at + 1])]
    if len(head[0]) > 1:
        if after_gaps:
            return after_gaps[-1]
        places = [len(filled)] if filled else []
    else:
        # In one column these may as well be a header and a blank value, so a second header must follow.
        places = after_gaps[:1]
    try:
        return next((at for at in places if stated is not False and is_header_at(at)), 0)
    except SheetminerError:
        if stated:
            return 0
        raise header_error(f'If "{filled[0][0]}" is a title, start the range below it.') from None


def note_rows(tail: Sequence[Sequence[Any]]) -> int:
    """How many of a range's last rows are a note, such as "Source: census", and the blank rows above it."""
    filled = list(map(_filled, tail))
    below = list(takewhile(lambda row: row and _is_lone_text(row), reversed(filled)))
    gap = len(list(takewhile(lambda row: not row, reversed(filled[: len(filled) - len(below)]))))
    body = [cell for row in filled[: len(filled) - len(below) - gap] for cell in row[:1]]
    if not (below and gap and body and is_note(below[-1][0])):
        return 0
    return 0 if any(isinstance(cell, str) and is_note(cell) for cell in body) else len(below) + gap


def _filled(row: Sequence[Any]) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_lone_text(filled: Sequence[Any]) -> bool:
    return len(filled) <= 1 and all(kind_of_cell(cell) is ColumnKind.TEXT for cell in filled)
