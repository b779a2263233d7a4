"""Whether a range's first row holds names. A formula is given ranges both ways, so neither is assumed."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from sheetminer.core.arrays import Array
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, label
from sheetminer.core.words import listing
from sheetminer.excel.values import is_blank
from sheetminer.io.layout.preview import folded_text, kind_of_cell
from sheetminer.schema.labels import are_of_one_set, is_tick
from sheetminer.schema.naming import is_in_known_words, reads_as_a_heading

_FIRST_LOOK, _FEW_LABELS = 200, 5
_RARE, _VERY_RARE = 0.1, 0.02


@dataclass(frozen=True)
class _Column:
    first: Any
    rest: Array

    @cached_property
    def kind(self) -> ColumnKind | None:
        return kind_of_cell(self.first)

    @cached_property
    def sample(self) -> list[Any]:
        cells = self.rest if self.rest.dtype == float else self.rest[self.rest != None]  # noqa: E711
        return [cell for cell in cells[:_FIRST_LOOK].tolist() if kind_of_cell(cell)]

    @cached_property
    def kind_below(self) -> ColumnKind | None:
        if self.rest.dtype == float and len(self.rest):
            return ColumnKind.NUMBER
        kinds = Counter(map(kind_of_cell, self.sample))
        return max(kinds, key=kinds.__getitem__, default=None)

    @cached_property
    def labels(self) -> Counter[str]:
        found: Counter[str] = Counter()
        cells = [] if self.rest.dtype == float else self.rest.tolist()
        for cell, times in Counter(cell for cell in cells if isinstance(cell, str)).items():
            found[folded_text(cell)] += times
        return found

    @property
    def is_of_another_kind(self) -> bool:
        """Proof of a name: words or a date above numbers, or words above dates."""
        if self.kind is ColumnKind.DATE:
            return self.kind_below is ColumnKind.NUMBER
        is_other = self.kind is ColumnKind.TEXT and self.kind_below not in (ColumnKind.TEXT, None)
        return is_other and folded_text(self.first) not in self.labels

    @property
    def is_a_test(self) -> bool:
        """A test such as A1:A99>50 turns its header into TRUE too, so that cell shows nothing."""
        return self.kind is self.kind_below is ColumnKind.FLAG

    @property
    def may_be_a_name(self) -> bool:
        return isinstance(self.first, str) and not is_blank(self.first)

    @property
    def is_a_value(self) -> bool:
        if not self.may_be_a_name or folded_text(self.first) in self.labels:
            return True
        is_alike = self.kind is self.kind_below and self.kind is not ColumnKind.TEXT
        return is_alike or (bool(self.labels) and are_of_one_set([self.first, *self.labels]))

    @property
    def _has_a_headings_word(self) -> bool:
        """County is a heading above Kent County, and Orange County is not."""
        *before, last = folded_text(self.first).split() or [""]
        sharing = sum(last in folded_text(cell).split() for cell in self.sample)
        if sharing > _RARE * len(self.sample) and sharing > 1:
            return not before or (reads_as_a_heading(self.first) and is_in_known_words(self.first))
        return reads_as_a_heading(self.first)

    @property
    def stands_apart(self) -> bool:
        """Whether its word is a heading's, or it is not written or chosen as the labels below it are."""
        if self.kind is not ColumnKind.TEXT:
            return False
        forms = {_form(label(cell)) for cell in self.sample}
        are_codes = len(self.labels) > _FEW_LABELS and all(
            label(cell) == label(cell).upper() for cell in self.sample
        )
        return (
            self._has_a_headings_word
            or (are_codes and self.first != self.first.upper())
            or (len(self.sample) > 1 and len(forms) == 1 and _form(self.first) not in forms)
            or (len(self.labels) > 1 and are_of_one_set(list(self.labels)))
        )

    @property
    def sorts_first(self) -> bool:
        """Whether the labels come in groups and it sorts before them, as an earlier group's last would."""
        first, *texts = map(folded_text, (self.first, *self.sample))
        return bool(texts) and first < texts[0] and len(list(groupby(texts))) == len(set(texts))

    @property
    def is_plainly_new(self) -> bool:
        """Whether a label that never comes again would be a surprise, given its word and those below."""
        is_likely = self.stands_apart or is_in_known_words(self.first, shortest=3)
        is_rare = self.chance_of_a_new_label <= (_RARE if is_likely else _VERY_RARE)
        return is_rare and (is_likely or not self.sorts_first)

    @property
    def chance_of_a_new_label(self) -> float:
        """By the share of the labels below that occur once, which is Good and Turing's estimate."""
        return (sum(times == 1 for times in self.labels.values()) + 1) / (self.labels.total() + 1)


def has_header(cells: Sequence[tuple[Any, Array]], shown: bool | None = None) -> bool:
    """From each column's first cell and the rest, and what the sheet has `shown`. If in doubt, it asks."""
    columns = [_Column(first, rest) for first, rest in cells]
    telling = [one for one in columns if not one.is_a_test]
    # The sheet is seen without its formulas' values, so those may still disprove it.
    if shown and not any(isinstance(one.first, float) and one.first % 1 for one in telling):
        return True
    if shown is False and not any(one.is_of_another_kind for one in telling):
        return False
    if years := _years_above_other_numbers(columns):
        if any(one.is_of_another_kind or (not one.is_a_value and one.stands_apart) for one in telling):
            return True
        raise header_error(f"The first row holds years ({years}), which may be names or data.")
    if proofs := [one for one in telling if one.is_of_another_kind]:
        # R and pandas leave the corner blank, above the names of the rows.
        named = telling[1:] if len(proofs) > 1 and is_blank(telling[0].first) else telling
        if all(one.may_be_a_name or one.is_of_another_kind for one in named):
            return True
        raise header_error(
            f'"{label(proofs[0].first)}" stands above its column like a name, but not all of its row does. '
            "Start the range at the header row."
        )
    new = [one for one in telling if not one.is_a_value]
    chance = math.prod(one.chance_of_a_new_label for one in new)
    if len(new) < len(telling) or not telling:
        # A column called Churn may hold Churn and Stay.
        if chance <= _RARE**2 and all(one.may_be_a_name for one in telling):
            raise header_error(f'"{new[0].first}" could be a name, but the cell beside it could be a value.')
        if odd := next((one for one in new if one.is_plainly_new), None):
            raise header_error(
                f'"{odd.first}" looks like a name, but the cell beside it does not. Check that the ranges '
                "start on the same row."
            )
        return False
    # In a short column a label often occurs only once, so the word must help.
    is_known = any(is_in_known_words(one.first, shortest=3) for one in telling)
    is_new = chance <= (_RARE if is_known else _VERY_RARE) and (is_known or not telling[0].sorts_first)
    # Above a column that never varies, a lone case is likelier than a header.
    if (is_new and any(len(one.labels) > 1 for one in telling)) or any(one.stands_apart for one in telling):
        return True
    if chance == 1:  # Each row has its own label, as in a list of people.
        return len(telling[0].rest) > 0 and all(is_in_known_words(one.first) for one in telling)
    raise header_error(f'"{telling[0].first}" could be a name or a value.')


def is_a_second_header(first: Any, rest: Array) -> bool:
    """Whether the cell below a header is plainly a name too: above numbers, or labels that repeat."""
    column = _Column(first, rest)
    if column.is_a_value or column.is_of_another_kind:
        return column.is_of_another_kind and not is_tick(first)
    return column.is_plainly_new


def header_error(problem: str) -> SheetminerError:
    remedy = "Set the `headers` argument to TRUE if the first row holds names, or to FALSE if it is data."
    return SheetminerError(f"{problem} {remedy}", option="headers")


def _form(text: str) -> tuple[bool, ...]:
    return text[:1].isupper(), any(map(str.isdigit, text))


def _is_year(cell: Any) -> bool:
    return isinstance(cell, float) and 1900 <= cell <= 2100 and cell.is_integer()


def _years_above_other_numbers(columns: Sequence[_Column]) -> str:
    numbered = [one for one in columns if isinstance(one.first, float)]
    if not numbered or not all(_is_year(one.first) and one.sample for one in numbered):
        return ""
    if any(2 * sum(map(_is_year, one.sample)) > len(one.sample) for one in numbered):
        return ""
    below = [cell for cell in numbered[0].sample if isinstance(cell, float)]
    is_among_them = len(below) > 1 and abs(numbered[0].first - np.median(below)) <= 2 * np.ptp(below)
    return "" if len(numbered) == 1 and is_among_them else listing(label(one.first) for one in numbered)
