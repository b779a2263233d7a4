"""The rows under a table that are not data: notes and other tables."""

import re

import numpy as np

from sheetminer.core.arrays import Ints
from sheetminer.core.kinds import ColumnKind
from sheetminer.io.layout.preview import HEAD_ROWS, Preview
from sheetminer.schema.labels import opens_a_note

_NOTE = re.compile(r"[*†#©`]|[-=_]{3}|.*: |.*:$|\(?\d+ (?:rows|records)")
_MAX_GAPS = 100


def is_note(text: str) -> bool:
    return bool(_NOTE.match(text)) or opens_a_note(text)


def end_of_data(preview: Preview, first: int, header: int | None) -> int:
    """The row after the last that belongs to the table."""
    used = preview.used[preview.used >= first]
    for place in (np.flatnonzero(np.diff(used) > 1) + 1)[:_MAX_GAPS].tolist():
        if _starts_another_table(preview, used[place : place + 3], header):
            used = used[:place]
            break
    if len(used) < 2:
        return int(used[-1]) + 1 if len(used) else first
    tail = used[1:][-HEAD_ROWS:]
    preview.load(tail)
    gaps = {int(row) for row in tail if not preview.counts[row - 1]}
    run: list[int] = []
    for row in reversed(tail.tolist()):
        if not _could_be_note(preview, row, apart=any(gap <= row for gap in gaps)):
            break
        run.insert(0, row)
    body = used[: len(used) - len(run)]
    unbroken = body[-1] - body[0] + 1 == len(body) and len(preview.columns) > 1
    # A record may have only its name filled in, so a row is a note only on some further sign.
    first_column_full = bool(preview.filled[body, 0].all())
    for place, row in enumerate(run):
        scattered = first_column_full and sum(not preview.filled[other, 0] for other in run[place:]) > 1
        prose = is_note(preview.texts(row)[0]) and not any(
            is_note(preview.texts(other)[0]) for other in body[-3:].tolist()
        )
        stray = preview.mismatches(row) and (
            row in gaps or len(preview.columns) > 2 or len(preview.texts(row)[0].split()) > 3
        )
        if (row in gaps and unbroken) or scattered or prose or stray:
            return int(used[len(body) + place - 1]) + 1
    return int(used[-1]) + 1


def _starts_another_table(preview: Preview, rows: Ints, header: int | None) -> bool:
    for row in rows[:-1].tolist():
        if preview.counts[row] > 1:
            repeated = header is not None and preview.cells(row) == preview.cells(header)
            headings = preview.mismatches(row) >= min(2, len(preview.typed)) > 0 and not preview.matches(row)
            return headings and not repeated and not preview.repeats(row, preview.sample)
    return False


def _could_be_note(preview: Preview, row: int, apart: bool) -> bool:
    first = next(
        kind for cell, kind in zip(preview.cells(row), preview.kinds(row), strict=True) if cell is not None
    )
    if first is not ColumnKind.TEXT or preview.repeats(row, preview.sample) == preview.counts[row]:
        return False
    if apart and preview.counts[row] <= 2 and preview.texts(row)[0].endswith(":"):
        return True
    sparse = preview.counts[row] <= max(1, len(preview.columns) // 3)
    return not preview.matches(row) and bool(sparse or (apart and preview.mismatches(row)))
