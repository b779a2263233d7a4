"""Decides how each column of a table is to be read: as numbers, dates, true/false or text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sheetminer.core import names
from sheetminer.core.arrays import Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import NO_LABELS, ColumnKind
from sheetminer.core.notices import Code, Notice
from sheetminer.core.readings import Reading
from sheetminer.core.words import listing
from sheetminer.io.cells import numerals, strays
from sheetminer.io.cells.date_spellings import ZONED
from sheetminer.io.cells.dates import DateStyle, DateTexts, choose_style
from sheetminer.io.cells.raw_column import RawColumn
from sheetminer.io.cells.sorting import DATETIME
from sheetminer.io.options import ReadOptions

_MANY_LABELS = 50
# In a key such as 0015g00000aBcDe, or a short link, case is part of the value.
_KEY = r"^[A-Za-z0-9_-]*(?:[0-9][A-Za-z0-9_-]{4}|[A-Za-z0-9_-]{4}[0-9])[A-Za-z0-9_-]*$|://"


@dataclass(frozen=True)
class ColumnFormat:
    """A column's kind, and how its text is read. It reads any later rows of that column alike."""

    kind: ColumnKind
    decimal: str = "."
    dates: DateStyle = field(default_factory=DateStyle)
    spellings: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    trim: bool = True
    gaps: Sequence[str] = ()
    """Texts that stand for a missing value in this column, besides the usual marks."""
    findings: Sequence[str] = ()
    assumed: bool = False
    """Its decimal mark, or its order of day and month, is only the likelier one."""


VERBATIM = ColumnFormat(ColumnKind.TEXT, trim=False)


class FormatDetector:
    """Finds each column's format. In a doubt the options decide, and then the table's other columns."""

    def __init__(self, columns: Sequence[RawColumn], options: ReadOptions, delimiter: str = "") -> None:
        self._columns, self._options, self._delimiter = columns, options, delimiter

    @cached_property
    def _table_mark(self) -> str | None:
        shown = {column.marks[0] for column in self._columns if len(column.marks) == 1}
        return shown.pop() if len(shown) == 1 else None

    @cached_property
    def _table_order(self) -> bool | None:
        orders = [column.date_texts.orders() for column in self._columns if column.date_texts]
        shown = {order[0] for order in orders if len(order) == 1}
        return shown.pop() if len(shown) == 1 else None

    @cached_property
    def _table_writes_na(self) -> bool:
        return any(column.mostly_numbers and column.cells.among(["NA"]).any() for column in self._columns)

    @cached_property
    def _asked(self) -> dict[str | None, str]:
        """The kind that `kinds` gives each column. `io.kinds` refuses its faults, once the table is whole."""
        known = [column.name for column in self._columns]
        entries = (entry.rpartition("=") for entry in (self._options.kinds or "").split(";"))
        return {names.find(name.strip(), known): kind.strip() for name, _, kind in entries if name}

    def detect(self, column: RawColumn, items: bool = False) -> ColumnFormat:
        """Among `items` of baskets, a word beside codes is one more item."""
        asked, trained = self._asked.get(column.name), self._options.trained(column.name)
        if asked == ColumnKind.TEXT:
            return _as_text(column)
        if trained and (form := self._as_trained(column, trained)):
            return form
        form = self._as_it_stands(column)
        if form.kind is not ColumnKind.TEXT:
            return form
        strays_of = strays.all_but_numbers if asked == ColumnKind.NUMBER else strays.words_for_missing
        if not items and (gaps := strays_of(column)):
            without = self._as_it_stands(column.with_gaps(gaps))
            if without.kind is not ColumnKind.TEXT:
                return replace(without, gaps=gaps)
        if column.cells.among(["NA"]).any() and strays.na_is_missing(column.cells, self._table_writes_na):
            return replace(form, gaps=["NA"])
        return form

    def _as_trained(self, column: RawColumn, trained: Reading) -> ColumnFormat | None:
        """The format that training's reading settles, if any. A few new rows may not show it."""
        if not len(column.cells.texts):
            return None
        if trained.kind is None:
            form = self._as_it_stands(column)
            return replace(form, trim=False) if form.kind is ColumnKind.TEXT else form
        if trained.kind == ColumnKind.TEXT:
            return ColumnFormat(ColumnKind.TEXT, gaps=trained.gaps)
        gaps = [gap for gap in trained.gaps if column.cells.among([gap]).any()]
        column = column.with_gaps(gaps)
        if not len(column.cells.words) and column.holds_only(ColumnKind(trained.kind)):
            return ColumnFormat(ColumnKind(trained.kind), gaps=gaps)
        form = self._as_it_stands(column)
        return replace(form, gaps=gaps) if form.kind == trained.kind else None

    def _trained(self, column: RawColumn) -> Reading:
        return self._options.trained(column.name) or Reading(None)

    @cached_property
    def _marks_changed(self) -> bool:
        """Whether some column shows that this table has another decimal mark than training had."""
        return any(
            len(one.marks) == 1 and self._trained(one).decimal not in (None, *one.marks)
            for one in self._columns
        )

    @cached_property
    def _order_changed(self) -> bool:
        orders = (
            (one.date_texts.orders(), self._trained(one).dayfirst) for one in self._columns if one.date_texts
        )
        return any(len(shown) == 1 and trained not in (None, *shown) for shown, trained in orders)

    def _as_it_stands(self, column: RawColumn) -> ColumnFormat:
        cells = column.cells
        if not len(cells.words):
            if len(cells.native) > 1 or (len(cells.texts) and not cells.native):
                return _as_text(column)
            return ColumnFormat(next(iter(cells.native), ColumnKind.NUMBER))
        if column.is_flag:
            return ColumnFormat(ColumnKind.FLAG)
        if column.marks:
            return self._as_numbers(column)
        if column.date_texts:
            return self._as_dates(column, column.date_texts)
        why = strays.why_not_numbers(column) if column.numeric else ""
        if why and strays.holds_amounts(column):
            return replace(_as_text(column, why), findings=[why])
        return _as_text(column, why)

    def _as_numbers(self, column: RawColumn) -> ColumnFormat:
        words = column.cells.words
        trained = self._trained(column)
        if numerals.are_codes(words) and ColumnKind.NUMBER not in (
            trained.kind,
            self._asked.get(column.name),
        ):
            return _as_text(column)
        if len(signs := numerals.currencies(words)) > 1:
            return _as_text(column, f'"{column.name}" mixes {listing(signs)}, so it was kept as text.')
        strays.refuse_mixed_percentages(column)
        if len(column.marks) == 1 or not (marked := numerals.matching(words, "[.,]")).any():
            return ColumnFormat(ColumnKind.NUMBER, column.marks[0])
        example = words[int(marked.argmax())].as_py()
        usual = self._default_mark(example, signs, bool(marked.all()))
        as_trained = trained.decimal if trained.decimal and not self._marks_changed else None
        settled = self._options.decimal or as_trained or self._table_mark
        mark = settled or usual
        if mark is None:
            raise SheetminerError(
                f'In "{column.name}", {example}{column.cell_with(example)} could have a decimal mark or a '
                'thousands separator. Set the `decimal` option to "." or "," when reading the file, or store '
                "these cells as numbers.",
                option="decimal",
                column=column.name,
            )
        obvious = self._options.decimal or (mark == "." and "," not in example)
        meaning = "a decimal mark" if mark in example else "a thousands separator"
        note = f'In "{column.name}", {example} was read as having {meaning}. Set `decimal` to change that.'
        return ColumnFormat(ColumnKind.NUMBER, mark, notes=[] if obvious else [note], assumed=not settled)

    def _default_mark(self, example: str, signs: list[str], all_marked: bool) -> str | None:
        """The likely decimal mark, or None, where each mark has three digits after it, as in 1,234."""
        if signs:
            return "." if signs[0] in ("$", "£", "¥", "₹") and self._delimiter != ";" else None
        if self._delimiter == ";":
            return None
        # 950 beside 1,234 shows thousands: with three fixed decimals it would be 950,000.
        return "." if "." in example or self._delimiter == "," or not all_marked else None

    def _as_dates(self, column: RawColumn, written: DateTexts) -> ColumnFormat:
        real = column.cells.native.get(ColumnKind.DATE, np.array([], DATETIME))
        hint = self._table_order if written.order_matters else None
        real, trained, option = real[~np.isnat(real)], self._trained(column), self._options.dayfirst
        in_doubt = len(written.orders()) > 1
        if option is None and trained.dayfirst is not None and in_doubt and not self._order_changed:
            option = trained.dayfirst
        choice = choose_style(column.name, written, real, option, hint)
        if choice.style is None:
            return _as_text(column, f'"{column.name}" was kept as text. {choice.remark}')
        notes = [choice.remark] if choice.remark else []
        if numerals.matching(written.texts, ZONED).any():
            notes.append(zone_note(column.name))
        style = replace(choice.style, pivot=max(choice.style.pivot, trained.pivot))
        assumed = in_doubt and option is None and hint is None
        return ColumnFormat(ColumnKind.DATE, dates=style, notes=notes, assumed=assumed)


def zone_note(name: str) -> str:
    return f'The times in "{name}" were taken as the clock showed them, without their time zone.'


def _as_text(column: RawColumn, why: str = "") -> ColumnFormat:
    labelled = ~column.cells.among(NO_LABELS)
    spellings = _respellings(column.cells.texts.filter(labelled), column.cells.counts[labelled])
    notes = [why] if why else []
    if spellings:
        merged = listing((f'"{rare[:40]}" as "{common[:40]}"' for rare, common in spellings.items()), most=4)
        notes.append(
            Notice(
                f'In "{column.name}", labels that differ only in case or spacing count as one: {merged}.',
                Code.SPELLINGS_MERGED,
                column.name,
            )
        )
    return ColumnFormat(ColumnKind.TEXT, spellings=spellings, notes=notes)


def _respellings(texts: pa.Array, counts: Ints) -> dict[str, str]:
    """From each rarer spelling to the commonest, among texts that differ only in case or spacing."""
    if len(texts) < 2 or len(texts) > max(_MANY_LABELS, 0.9 * counts.sum()):
        return {}
    spaced = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFC"), "[\\s\u00a0\u202f]+", " ")
    folded = pc.if_else(numerals.matching(texts, _KEY), spaced, pc.utf8_lower(spaced))
    groups = folded.dictionary_encode().indices.to_numpy()
    shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
    spellings = zip(texts.take(shared).to_pylist(), counts[shared], groups[shared], strict=True)
    chosen: dict[int, str] = {}
    # A tie goes to Yes before YES or yes, whatever the order of the rows.
    ranked = sorted(spellings, key=lambda item: (-item[1], item[0].isupper(), "  " in item[0], item[0]))
    return {text: chosen[group] for text, _, group in ranked if chosen.setdefault(group, text) != text}
