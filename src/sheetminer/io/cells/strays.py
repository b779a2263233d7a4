"""The few cells that are unlike the rest of their column: "tbd" among amounts, or 7 among percentages."""

import numpy as np
import pyarrow.compute as pc

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import NO_LABELS, ColumnKind, label
from sheetminer.core.words import count
from sheetminer.io.cells import numerals
from sheetminer.io.cells.raw_column import RawColumn
from sheetminer.io.cells.sorting import Cells
from sheetminer.schema.labels import continents, plain_event
from sheetminer.schema.naming import may_name_codes

_SHARE_AMONG_AMOUNTS, _SHARE_AMONG_GRADES = 0.25, 0.05
_MANY_VALUES = 20


def holds_amounts(column: RawColumn) -> bool:
    """Whether its numbers are measures rather than codes, or a few grades such as 1 to 5."""
    if may_name_codes(column.name) or numerals.are_codes(column.cells.words):
        return False
    values = np.append(column.likeliest_numbers, column.cells.native.get(ColumnKind.NUMBER, []))
    distinct = np.unique(values[np.isfinite(values)])
    return bool(np.modf(distinct)[0].any() or len(distinct) > min(_MANY_VALUES, 0.6 * column.cells.size))


def words_for_missing(column: RawColumn) -> list[str]:
    """The texts with no digit in a column of numbers or dates, if they are few.

    A text with digits, such as "12 kg" or "C536379", has a value, and so has a word among codes.
    """
    cells = column.cells
    if not (column.numeric or column.mostly_dates) or may_name_codes(column.name):
        return []
    worded = ~numerals.matching(cells.texts, r"\pN") & ~cells.is_missing
    rows = int(cells.counts[worded].sum())
    native = sum(np.count_nonzero(~np.isnan(values)) for values in cells.native.values())
    # A sample of a long file has a tally of only some of its texts.
    present = cells.size if cells.tally is not None else int(cells.counts[~cells.is_missing].sum()) + native
    if not rows or present - rows < 2:
        return []
    share = _SHARE_AMONG_AMOUNTS if column.mostly_dates or holds_amounts(column) else _SHARE_AMONG_GRADES
    return sorted(cells.texts.filter(worded).to_pylist()) if rows <= max(1, share * present) else []


def all_but_numbers(column: RawColumn) -> list[str]:
    """Every text that is no number, however many they are."""
    return sorted(column.cells.words.filter(np.isnan(column.likeliest_numbers)).to_pylist())


def why_not_numbers(column: RawColumn) -> str:
    """A sentence that names the few cells that keep a column from being numbers, or "" if they are many."""
    cells, odd = column.cells, np.isnan(column.likeliest_numbers)
    rows = int(cells.counts[~cells.is_missing][odd].sum())
    if not 0 < rows <= max(1, (cells.size - cells.counts[cells.is_missing].sum()) / 4):
        return ""
    with_digits = odd & numerals.matching(cells.words, r"\pN")
    example = cells.words[int((with_digits if with_digits.any() else odd).argmax())].as_py()
    return (
        f'"{column.name}" is mostly numbers, but was kept as text because of {count(rows, "cell")}, such as '
        f'"{example[:40]}"{column.cell_with(example)}. Mend or clear them to use it as numbers.'
    )


def refuse_mixed_percentages(column: RawColumn) -> None:
    """Raises on a 7 beside 12% and 9%, which would count as 700%."""
    words = column.cells.words
    signed = pc.match_substring(words, "%").to_numpy(zero_copy_only=False)
    if not signed.any():
        return
    sizes = np.abs(column.likeliest_numbers)
    native = np.abs(column.cells.native.get(ColumnKind.NUMBER, np.array([])))
    bare, largest = np.append(sizes[~signed], native), sizes[signed].max()
    bare = bare[(bare >= 1) & (bare > largest)]
    # Far larger numbers are other things, as in a list of a firm's key figures.
    if not len(bare) or bare.max() > max(100, 200 * largest):
        return
    example = words[int(signed.argmax())].as_py()
    where = column.cell_at(np.abs(column.amounts) == bare[0])
    raise SheetminerError(
        f'"{column.name}" holds {label(bare[0])}{where} beside percentages such as '
        f"{example}{column.cell_with(example)}, so it would count as {label(round(bare[0] * 100, 6))}%. "
        "Write them all with a % sign, or all without.",
        column=column.name,
    )


def refuse_unscaled_percentages(column: RawColumn) -> None:
    """Raises on a 7 beside 0.12 and 0.09, in a column that the sheet formats as percentages."""
    sizes = np.abs(column.amounts)
    shares, large = sizes[sizes <= 1], sizes > 1
    if not 0 < 2 * large.sum() <= len(shares) or not 0 < 5 * shares.max() <= sizes[large].min():
        return
    if sizes[large].max() <= min(100, 300 * float(shares.max())):
        value = column.amounts[large][0]
        raise SheetminerError(
            f'"{column.name}" holds {label(value)}{column.cell_at(large)} among percentages, so it would '
            f"count as {label(round(value * 100, 6))}%. Type it as {label(value)}%, or set `range` if it is "
            "right.",
            column=column.name,
        )


def na_is_missing(cells: Cells, among_numbers_too: bool) -> bool:
    """Whether "NA" is R's missing value. Beside other codes or regions it is North America, or Namibia."""
    others = cells.texts.filter(~cells.among({"NA", *NO_LABELS}))
    words = set(pc.utf8_lower(others[:10]).to_pylist())
    if plain_event(list(words)) is not None:
        return True
    if len(others) and numerals.matching(others, f"^[A-Z&]{{2,5}}$|(?i:{continents()})").mean() >= 1 / 3:
        return False
    rare = cells.size >= _MANY_VALUES and cells.counts[cells.among(["NA"])].sum() <= cells.size / 4
    return among_numbers_too or (len(words) == 2 and bool(rare))
