from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.tables import data_sheet, joined_up, new_table
from sheetminer.core import names
from sheetminer.core.arrays import Ints
from sheetminer.core.blocks import PLAIN, Block, Chart, Series, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of
from sheetminer.core.notices import as_notice
from sheetminer.core.options import Choice, Sheets, split_list
from sheetminer.core.provenance import Provenance
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, quoted
from sheetminer.data.dataset import ROW, Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.io.several import Part

SOURCE = "source"
_MOST_NOTES, _MOST_CHARTED = 12, 40


@analysis("Stack Tables", Group.SHAPE, icon="Consolidate", several=True, example=Example("orders"))
def stack(
    data: Dataset,
    *,
    sheets: Annotated[
        list[str] | None,
        Sheets(
            "Sheets",
            "The sheets or files to use, with * for any text, as in 2026*. By default those that are alike.",
        ),
    ] = None,
    repeats: Annotated[
        str,
        Choice("Rows in two sources", "Keep them all, or only those of the first source.", ("keep", "first")),
    ] = "keep",
) -> Result:
    """Put a workbook's sheets, several files or a folder one below the other, matching columns by name.

    The column `source` says where each row came from.
    """
    tables, left_out = _chosen(_labelled(data.parts), sheets)
    _pass_notes_on(data, tables)
    columns, lacking = _by_name(tables)
    stacked = {name: joined_up(pieces) for name, pieces in columns.items()}
    labels, sizes = pd.array(list(tables), dtype="str"), [len(table) for table in tables.values()]
    source = np.repeat(np.arange(len(tables)), sizes)
    repeated, first = _in_two_sources(list(stacked.values()), source)
    renamed = names.unused(f"{SOURCE}_", stacked)
    theirs = {renamed if name == SOURCE else name: column for name, column in stacked.items()}
    made = new_table(data, {SOURCE: labels.take(source), **theirs})
    later = repeated[first != source[repeated]]
    findings, extra = [], []
    if len(later):
        pairs = dict.fromkeys(
            f"{labels[a]} and {labels[b]}"
            for a, b in zip(first[first != source[repeated]][:10_000], source[later], strict=False)
        )
        fate = (
            "They were left out."
            if repeats == "first"
            else "If the exports overlap, these count twice: set `repeats` to first."
        )
        findings.append(
            f"{count(len(later), 'row')} {'repeats' if len(later) == 1 else 'repeat'} a row of an earlier "
            f"source ({listing(pairs, most=3, joiner='and also')}). {fate} The Repeats sheet lists them."
        )
        frame = made.take(later).keyed(
            {"also in": labels.take(first[first != source[repeated]])}, list(made.frame)
        )
        extra.append(
            Sheet(
                "Repeats",
                [Table("repeats", "Rows in two sources", frame, verbatim=True, formats={ROW: PLAIN})],
            )
        )
        if repeats == "first":
            made = made.take(np.setdiff1d(np.arange(len(made)), later, assume_unique=True))
    findings += _column_findings(columns, stacked, lacking)
    findings.append(
        f"{count(len(made), 'row')} from {count(len(tables), 'source')} {'is' if len(made) == 1 else 'are'} "
        f"on the Data sheet: {listing(tables)}."
    )
    findings.append(f"Left out: {listing(left_out, most=8)}." if left_out else "No table was left out.")
    overview = pd.DataFrame(
        {SOURCE: labels, "rows": sizes, "columns": [table.shape[1] for table in tables.values()]}
    )
    summary = _summary(overview, lacking)
    return Result(findings, summary, [data_sheet(made, "Stacked data"), *extra], main="rows", data="rows")


def _labelled(parts: Sequence[Part]) -> dict[str, Part]:
    """Each part under its sheet's name, its file's, or both where one is not enough."""
    files, labelled = [part.file for part in parts], dict[str, Part]()
    for part in parts:
        stem = Path(part.file.removesuffix(".gz")).stem
        words = [stem] if len(set(files)) > 1 or not part.sheet else []
        words += [part.sheet] if part.sheet and (files.count(part.file) > 1 or not words) else []
        labelled[names.unused(": ".join(words), labelled)] = part
    return labelled


def _chosen(parts: dict[str, Part], wanted: list[str] | None) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The tables to stack, and the others, each with the reason."""
    named = (
        [label for label, part in parts.items() if part.named] if wanted is None else _matching(parts, wanted)
    )
    for label in parts if wanted is None else named:
        if isinstance(error := parts[label].table, SheetminerError):
            advice = "To go on without it, name the others in `sheets`."
            raise SheetminerError(f'In "{label}": {error} {advice}', option=error.option, column=error.column)
    tables = {
        label: part.table
        for label, part in parts.items()
        if isinstance(part.table, pd.DataFrame) and len(part.table)
    }
    if not (candidates := [label for label in named or tables if label in tables]):
        raise SheetminerError("None of the tables has any rows of data.", option="sheets")
    headings = {label: frozenset(map(names.folded, table)) for label, table in tables.items()}

    def alike(label: str) -> list[str]:
        own = headings[label]
        return [other for other, theirs in headings.items() if 2 * len(own & theirs) >= len(own | theirs)]

    distinct = {headings[label]: label for label in reversed(candidates)}.values()
    usual = max(
        distinct, key=lambda label: (len(alike(label)), sum(len(tables[one]) for one in alike(label)))
    )
    if strangers := [label for label in named if label in tables and not headings[label] & headings[usual]]:
        raise SheetminerError(
            f'"{strangers[0]}" and "{usual}" have no column in common, so they cannot be stacked.',
            option="sheets",
        )
    family = alike(usual)
    used = {
        label: tables[label] for label in tables if label in named or (wanted is None and label in family)
    }
    reasons = {label: "not named in `sheets`" if label in family else "other columns" for label in tables}
    return used, [f'"{label}" ({reasons.get(label, "no rows")})' for label in parts if label not in used]


def _matching(parts: dict[str, Part], wanted: list[str]) -> list[str]:
    found = []
    for pattern in split_list(wanted, parts):
        key = names.folded(pattern).replace("[", "[[]")
        matches = [
            label
            for label, part in parts.items()
            if any(fnmatchcase(names.folded(one), key) for one in (label, part.sheet, part.file))
        ]
        if not matches:
            raise SheetminerError(
                f'There is no sheet "{pattern}". {names.suggestion(pattern, parts)}', option="sheets"
            )
        found += matches
    return found


def _pass_notes_on(data: Dataset, tables: dict[str, pd.DataFrame]) -> None:
    sources: dict[str, list[str]] = {}
    for label, table in tables.items():
        for note in Provenance.of(table).notes:
            sources.setdefault(note, []).append(label)
    for note, labels in list(sources.items())[:_MOST_NOTES]:
        data.note(as_notice(note).after(f"In {listing(labels, most=3)}"))
    if len(sources) > _MOST_NOTES:
        data.note(
            f"There are {len(sources) - _MOST_NOTES:,} more such notes. Describe a source to see its own."
        )


def _by_name(tables: dict[str, pd.DataFrame]) -> tuple[dict[str, list[pd.Series]], dict[str, list[str]]]:
    """Each column's piece from every table, under its first spelling, and the tables that lack it."""
    found: dict[str, dict[str, pd.Series]] = {}
    for label, table in tables.items():
        earlier = [name for name in found if name not in table]
        for name, column in table.items():
            if not (name == ROW and Provenance.of(table).ours):
                known = (
                    name
                    if name in found
                    else names.find(name, [one for one in earlier if label not in found[one]])
                )
                found.setdefault(known or name, {})[label] = column
    pieces = {
        name: [
            own[label] if label in own else pd.Series(np.nan, table.index) for label, table in tables.items()
        ]
        for name, own in found.items()
    }
    return pieces, {
        name: [one for one in tables if one not in own]
        for name, own in found.items()
        if len(own) < len(tables)
    }


def _in_two_sources(columns: list[pd.Series], source: Ints) -> tuple[Ints, Ints]:
    """The rows that equal a row of another source, and for each the first source that has it."""
    rows, group = np.arange(len(source)), np.zeros(len(source), np.int64)
    first = source
    # Each column leaves fewer rows to compare, and dates and numbers are the quickest to rule most out.
    for column in sorted(
        columns, key=lambda one: (kind_of(one) is not ColumnKind.DATE, kind_of(one) is ColumnKind.TEXT)
    ):
        codes, values = pd.factorize(
            column if len(rows) == len(source) else column.iloc[rows], use_na_sentinel=False
        )
        group, groups = pd.factorize(group * len(values) + codes) if group.any() else (codes, values)
        earliest, latest = np.empty((2, len(groups)), np.int64)
        earliest[group[::-1]], latest[group] = source[rows][::-1], source[rows]
        shared = (earliest != latest)[group]
        rows, group = rows[shared], group[shared]
        first = earliest[group]
        if not len(rows):
            break
    return rows, first


def _column_findings(
    pieces: dict[str, list[pd.Series]], stacked: dict[str, pd.Series], lacking: dict[str, list[str]]
) -> list[str]:
    findings = []
    if lacking:
        where = listing(
            (f'"{name}" (not in {listing(labels, most=3)})' for name, labels in lacking.items()), most=4
        )
        findings.append(f"Some sources lack a column, which is blank in their rows: {where}.")
    texts = (name for name, column in stacked.items() if kind_of(column) is ColumnKind.TEXT)
    if mixed := [
        name
        for name in texts
        if any(kind_of(one) is not ColumnKind.TEXT and one.count() for one in pieces[name])
    ]:
        findings.append(f"The sources hold different kinds of value in {quoted(mixed)}, so all are now text.")
    return findings


def _summary(overview: pd.DataFrame, lacking: dict[str, list[str]]) -> list[Block]:
    table = Table("sources", "Sources", overview)
    blocks: list[Block] = [table]
    if 1 < len(overview) <= _MOST_CHARTED:
        bars = [Series("Rows", table, SOURCE, "rows")]
        blocks.insert(0, Chart("column", "Rows from each source", "Source", "Rows", bars, size="full"))
    if lacking:
        frame = pd.DataFrame(
            {"column": list(lacking), "lacking_in": [listing(labels) for labels in lacking.values()]}
        )
        blocks.append(Table("columns", "Columns that only some sources have", frame))
    return blocks
