"""Findings and notes as values, so that no code need read a sentence, and the one rule that places them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from sheetminer.core.words import counted_rows


class Code(StrEnum):
    RESULT = "result"
    REMARK = "remark"
    READ_AS = "read_as"
    SPELLINGS_MERGED = "spellings_merged"
    COLUMN_CHOSEN = "column_chosen"
    DECIDING_CHOICE = "deciding_choice"
    COLUMNS_LEFT_OUT = "columns_left_out"
    ROWS_LEFT_OUT = "rows_left_out"
    VALUES_CHANGED = "values_changed"
    UNLIKE_TRAINING = "unlike_training"
    UNPROVEN_MODEL = "unproven_model"


_CHANGES = (Code.ROWS_LEFT_OUT, Code.VALUES_CHANGED, Code.DECIDING_CHOICE)


class Notice(str):
    """A sentence that also says what kind it is, and which column and option it concerns."""

    code: Code
    column: str | None
    option: str | None
    parts: Sequence["Notice"] = ()
    """Those that it is made of, where several share one finding."""

    def __new__(
        cls, text: str, code: Code = Code.REMARK, column: str | None = None, option: str | None = None
    ) -> "Notice":
        """By default the option is the one that the text marks with backticks."""
        made = super().__new__(cls, text)
        marked = re.search(r"`(\w+)`", text)
        made.code, made.column, made.option = code, column, option or (marked[1] if marked else None)
        return made

    @property
    def text(self) -> str:
        return str(self)

    def after(self, opening: str) -> "Notice":
        """The same notice of another table, whose name goes first."""
        return Notice(f"{opening}: {self}", self.code, self.column, self.option)


class RowCounts(Notice):
    """How many rows of each column had their values changed. The pieces of a long file add theirs up."""

    opening: str
    rows: Mapping[str, int]

    @classmethod
    def of(cls, opening: str, rows: Mapping[str, int]) -> "RowCounts":
        column = next(iter(rows)) if len(rows) == 1 else None
        made = cls(f"{opening}: {counted_rows(rows)}.", Code.VALUES_CHANGED, column)
        made.opening, made.rows = opening, rows
        return made


def as_notice(sentence: str, code: Code = Code.REMARK, column: str | None = None) -> Notice:
    """One that is a notice already keeps its own code."""
    return sentence if isinstance(sentence, Notice) else Notice(sentence, code, column)


def each_notice(sentences: Iterable[str], code: Code = Code.REMARK) -> list[Notice]:
    """The sentences as notices, with any shared finding taken apart."""
    notices = (as_notice(sentence, code) for sentence in sentences)
    return [part for one in notices for part in one.parts or [one]]


def placed(findings: Sequence[str], notes: Sequence[str]) -> tuple[list[str], list[str]]:
    """The findings and the notes. Whatever dropped a row or changed a figure becomes the last finding."""
    said = set(each_notice(findings))
    others = [one for one in dict.fromkeys(each_notice(notes)) if one not in said]
    if not (changes := [one for one in others if one.code in _CHANGES]):
        return [*findings], [*others]
    # Blanks are filled in last, so what made them goes first.
    changes.sort(key=lambda one: isinstance(one, RowCounts))
    shared = Notice(" ".join(changes), changes[0].code)
    shared.parts = changes
    return [*findings, shared], [one for one in others if one.code not in _CHANGES]
