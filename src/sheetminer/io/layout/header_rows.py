"""Finds the rows that hold a table's column names, below any titles."""

import numpy as np

from sheetminer.core.kinds import ColumnKind
from sheetminer.io.cells import numerals
from sheetminer.io.layout import baskets, headers
from sheetminer.io.layout.preview import HEAD_ROWS, Preview

# What survey tools write under the names: Qualtrics's import keys, and SurveyMonkey's kinds of answer.
_IMPORT_KEY, _ANSWER_KIND = '{"importid":', "open-ended response"
_MOST_EXTRA_ROWS = 3


def first_row(preview: Preview) -> int:
    """The header, or the first row of data when there is none."""
    head = preview.sample[:HEAD_ROWS]
    if len(preview.columns) == 1:
        titled = len(head) > 2 and head[1] > head[0] + 1 and not preview.repeats(head[1], preview.sample)
        long = (
            titled
            and len(preview.texts(head[0])[0].split())
            > max(len(preview.texts(r)[0].split()) for r in head[1:]) + 1
        )
        return head[1] if titled and (long or preview.mismatches(head[1])) else head[0]
    start = next((row for row in head if preview.counts[row] >= preview.min_cells), head[0])
    for row in head[:-1]:
        if row > start and _is_better_header(preview, row, start):
            start = row
    if is_header(preview, start):
        return start
    # The first rows of data may be sparse, and so may the header above them.
    for row in reversed([row for row in head if row < start]):
        named = (
            2 * preview.mismatches(row) >= len(preview.typed) > 0 and len(preview.texts(row)[0].split()) < 3
        )
        named |= row + 1 == start and 2 * preview.counts[row] >= max(4, len(preview.columns))
        if named and not preview.matches(row):
            return row
        if not (preview.matches(row) or preview.repeats(row, preview.sample)):
            break
        start = row
    return start


def _is_better_header(preview: Preview, row: int, start: int) -> bool:
    """Whether `row` is the header, and what looked like the start only a wide note."""
    if preview.counts[row] < preview.counts[start] or preview.cells(row) == preview.cells(start):
        return False
    between = [other for other in preview.sample if start <= other < row]
    data = sum(preview.matches(other) > 0 and preview.counts[other] >= preview.min_cells for other in between)
    apart, wider = not preview.counts[row - 1], preview.counts[row] > preview.counts[start]
    preamble = preview.texts(start)[0].endswith(":")
    if not preview.typed:
        plain = all(kind is ColumnKind.TEXT for kind in preview.kinds(row))
        opens = apart and len(between) < 6 and (preamble or (wider and preview.filled[start, 0]))
        return bool(plain and opens and not preview.repeats(row, preview.sample))
    if preview.mismatches(row) < len(preview.typed) and not (
        wider and preview.mismatches(row) > 1 and not preview.matches(row)
    ):
        return False
    if apart:
        return bool(
            data <= 8
            and (wider or preamble or not data or preview.matches(start) or not preview.mismatches(start))
        )
    return bool((wider and not data) or preamble) and not preview.repeats(row, preview.sample)


def is_header(preview: Preview, row: int) -> bool:
    kinds, below = preview.kinds(row), [other for other in preview.sample if other > row]
    if not below:
        return ColumnKind.TEXT in kinds
    if len(preview.columns) == 1 and not preview.typed and baskets.is_a_basket_in_a_cell(preview, row):
        return False
    if preview.mismatches(row):
        return (
            preview.mismatches(row) >= preview.matches(row)
            or not preview.repeats(row, below)
            or _is_row_of_years(preview, row)
        )
    if preview.matches(row):
        return _is_row_of_years(preview, row)
    return ColumnKind.TEXT in kinds and 2 * preview.repeats(row, below) < preview.counts[row]


def _is_row_of_years(preview: Preview, row: int) -> bool:
    """Whether the row has years side by side, as in Region, 2024, 2025."""
    cells = [headers.titles([preview.cells(row)[at]])[0] for at in preview.typed]
    years = [int(text) for text in cells if len(text) == 4 and text.isdecimal() and 1900 <= int(text) <= 2100]
    numbers = sum(map(numerals.looks_like_number, cells))
    if len(years) == len(cells) == 1:
        # One year heads a column whose values are nothing like it, beside names that are not among theirs.
        below = [other for other in preview.sample if other > row]
        values = [headers.titles(preview.cells(other))[min(preview.typed)] for other in below]
        unlike = len(below) > 9 and not any(len(value) == 4 and value.isdecimal() for value in values)
        return (
            unlike and not preview.repeats(row, below) and all(preview.repeats(r, below) for r in below[:9])
        )
    steps = set(np.diff(years).tolist())
    return len(years) == numbers > 1 and len(steps) == 1 and abs(steps.pop()) in (1, 5, 10)


def whole_header(preview: Preview, row: int, titles: list[str]) -> tuple[int, int, list[str]]:
    """The header's first row, the first row of data, and the names."""

    def spans(at: int) -> list[range]:
        grid = preview.grid
        merges = [area for area in grid.merges if area.top == grid.top + at]
        edges = [np.searchsorted(preview.columns + grid.left, (area.left, area.right)) for area in merges]
        return [range(left, right) for left, right in edges]

    lower = row + 1
    if lower < preview.used[-1] and any(text.startswith(_IMPORT_KEY) for text in preview.texts(lower)):
        return row, lower, titles
    if (
        lower < preview.used[-1]
        and preview.counts[lower] > 1
        and not "".join(preview.texts(lower)).strip("-=")
    ):
        return row, lower + 1, titles  # A rule under the names, as database tools print.
    if (
        lower < preview.used[-1]
        and preview.counts[lower]
        and (not preview.matches(lower) or _is_row_of_years(preview, lower))
    ):
        under = ["" if text == "-" else text for text in headers.titles(preview.cells(lower))]
        headings = (
            preview.mismatches(lower) > 0
            or _is_row_of_years(preview, lower)
            or any(len(span) > 1 for span in spans(row))
        )
        if headings and not preview.repeats(lower, preview.sample[preview.sample.index(lower) :]):
            names = headers.joined(titles, under, spans(row))
            units = preview.mismatches(lower) > 1 or (
                preview.mismatches(lower) == sum(map(bool, preview.kinds(lower))) > 0
                and under[0][:1] in ("", "(", "[")
            )
            # A name with "tbd" all along its row is a record, and not a row of units.
            words = {under[at] for at in preview.typed}
            units &= not (under[0] and 0 not in preview.typed and len(words) == 1 and min(words).isalpha())
            if names or (units and len(preview.columns) > 1):
                return (
                    row,
                    lower + 1,
                    names or [f"{a} {b}".strip() for a, b in zip(titles, under, strict=True)],
                )
    if row and (names := headers.joined(headers.titles(preview.cells(row - 1)), titles, spans(row - 1))):
        return row - 1, lower, names
    return row, lower, titles


def after_extra_rows(preview: Preview, first: int) -> int:
    """The first row of data, past any further rows of questions or keys such as a survey's export has."""
    rows = [row for row in preview.sample if row >= first][: _MOST_EXTRA_ROWS + 1]
    for row in rows[:-1]:
        if preview.matches(row):
            break
        texts = preview.texts(row)
        worded = preview.mismatches(row) == len(preview.typed) > 0 and not preview.repeats(
            row, preview.sample[1:]
        )
        asks = any(text.endswith("?") and " " in text for text in texts)
        sentences = len(preview.typed) > 1 and len(set(texts)) == len(texts)
        if any(text.startswith((_IMPORT_KEY, _ANSWER_KIND)) for text in texts) or (
            worded and (asks or sentences)
        ):
            first = row + 1
    return first
