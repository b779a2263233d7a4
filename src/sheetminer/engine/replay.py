"""Replays a report's chain of analyses on other data, fitting every link afresh."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sheetminer.core import names
from sheetminer.core.area import Area
from sheetminer.core.blocks import Paragraphs, Sheet
from sheetminer.core.chain import Link
from sheetminer.core.errors import SheetminerError
from sheetminer.core.notices import placed
from sheetminer.core.options import StoredModel
from sheetminer.core.parameters import Option, refuse_unknown
from sheetminer.core.result import Result
from sheetminer.core.words import in_labels
from sheetminer.data.dataset import Dataset
from sheetminer.engine.changes import changeable, changed, role_key, roles, takes_several
from sheetminer.engine.loading import Data, load, take_reading
from sheetminer.engine.recipe import title_of
from sheetminer.io.database import is_address
from sheetminer.io.files import path_of
from sheetminer.io.options import READ_OPTIONS
from sheetminer.io.workbooks.reports import manifests, sheets_in
from sheetminer.registry import ANALYSES

_GAPS = {
    "changed": "had rows or columns added, removed or renamed afterwards",
    "format 1": "comes from a Sheetminer that did not record the steps before it",
}


def rerun(report: str | PathLike[str] | Result, data: Data, **changes: Any) -> Result | Any:
    """A report made again from new raw data, by every analysis that led to it. Several reports give a list.

    `changes` are options to set anew. A stored model or a second table must be among them.
    """
    path = None if isinstance(report, Result) else path_of(report)
    records = manifests(path) if path else []
    chains = [report.run.chain] if isinstance(report, Result) else [one.chain for one in records]
    if not (known := [chain for chain in chains if chain]):
        name = f'"{path.name}"' if path else "That"
        raise SheetminerError(f"{name} is not a Sheetminer report, so there is nothing to repeat.")
    reading = take_reading(changes)
    refuse_unknown((option for chain in known for option in changeable(chain.links)), changes)
    results, replays = [], dict[str, Replay]()
    for at, chain in enumerate(known):
        several = takes_several(chain.links)
        if (key := repr((chain.reading, several))) not in replays:
            loaded = _read_as_recorded(data, several, chain.reading, reading)
            # Those that were recorded may name columns that a later step makes, so they are not checked.
            loaded = loaded.knowing(f"{chain.roles};{loaded.origin.chain.roles}")
            replays[key] = Replay(_with_labels(loaded, chain.labels), [path.resolve()] if path else [])
        if path and not chain.is_recorded:
            from sheetminer.engine.format_1 import refuse_lost_steps

            refuse_lost_steps(path, records[at], records, replays[key].data)
        results.append(replays[key].result(changed(chain.links, changes)))
    return results if len(results) > 1 else results[0]


def _with_labels(data: Dataset, labels: Mapping[str, str]) -> Dataset:
    """Numbers that were ids or codes stay so, though other rows may not show it."""
    free = (name for name in labels if name in data.frame and name not in data.schema.given)
    lost = [name for name in free if data.meaning(name).is_measure and not data.meaning(name).identifies]
    return data.knowing(";".join(f"{name}={labels[name]}" for name in lost)) if lost else data


def why_not_replayed(link: Link) -> str:
    return f"The table that {title_of(link)} made {_GAPS[link.gap]}, so the steps cannot start from raw data."


class Replay:
    """Runs chains on one table. A beginning that several chains share is run once."""

    def __init__(
        self, data: Dataset, protected: Sequence[Path] = (), sheets: Mapping[str, Any] | None = None
    ) -> None:
        """`sheets` are the tables beside the data, where those do not lie in a file."""
        self.data, self._protected, self._sheets = data, protected, sheets
        self._results: dict[str, Result] = {}
        self._roles: dict[str, Option] = {}

    def result(self, links: Sequence[Link]) -> Result:
        """The last link's Result, with what the earlier ones found on a sheet of its own."""
        self._roles, used = roles(links), list[Result]()
        self._run(links, len(links), used)
        *earlier, last = dict.fromkeys(used)
        files = [*self._protected, *(file for one in used for file in one.run.protected)]
        found = [
            Paragraphs(
                one.run.title, [in_labels(text, one.run.labels) for text in (*one.findings, *one.notes)]
            )
            for one in earlier
        ]
        findings, notes = placed(
            list(dict.fromkeys([*self.data.origin.findings, *last.findings])), [*last.notes, *self.data.notes]
        )
        return replace(
            last,
            findings=findings,
            sheets=[*last.sheets, Sheet("Earlier Steps", found)] if found else last.sheets,
            notes=notes,
            run=replace(last.run, protected=files),
        )

    def last_input(self, links: Sequence[Link]) -> Dataset:
        """The table that the last link would take."""
        self._roles = roles(links)
        return load(self._run(links, len(links) - 1, []), len(links) == 1 and takes_several(links))

    def _run(self, links: Sequence[Link], stop: int, used: list[Result]) -> Data:
        """The table that comes out of `links[:stop]`. Each Result on the way is added to `used`."""
        start = self._done_already(links[:-1])
        self._check(links[start:-1])
        # A prepared table that was given in place of the several that it came from.
        table: Data = self.data.parts[0].table if start and self.data.parts else self.data
        key = ""
        for link in links[start:stop]:
            given = {
                name: id(value) if name in link.unrecorded else value for name, value in link.options.items()
            }
            key += repr((link.analysis, given, link.sheets, link.branches.keys()))
            others = {
                name: self._second(link, name, used)
                for name in link.unrecorded
                if link.options.get(name) is None
            }
            if key not in self._results or link.branches:
                self._results[key] = ANALYSES[link.analysis](table, **link.options | others)
            used.append(self._results[key])
            table, key = used[-1].tables.get(link.table), key + link.table
        return table

    def _second(self, link: Link, name: str, used: list[Result]) -> Any:
        """A model or a second table that was not given again: made afresh, or found by its sheet's name."""
        option = self._roles.get(role_key(link, name))
        role, label = (option.name, option.kind.label) if option else (name, name)
        if branch := link.branches.get(name):
            try:
                table = self._run(branch, len(branch), used)
            except SheetminerError as error:
                advice = f"That stopped the {name} from being made again. Mend it, or give one in `{role}`."
                raise SheetminerError(f"{error} {advice}", **vars(error)) from None
            return used[-1] if option and isinstance(option.kind, StoredModel) else table
        sheet, path = link.sheets.get(name, ""), self.data.origin.path
        if self._sheets is not None and (found := names.find(sheet, self._sheets)):
            return self._sheets[found]
        if sheet and Path(path).is_file() and names.find(sheet, sheets_in(Path(path))[0]):
            return load(path, sheet=sheet)
        why = f'was the sheet "{sheet}", which is not there' if sheet else "cannot be kept in a report"
        raise SheetminerError(
            f"The {label[0].lower()}{label[1:]} {why}. Give it again in the `{role}` option.", option=role
        )

    def _done_already(self, earlier: Sequence[Link]) -> int:
        """How many of the links the data has been through, when it is itself a prepared table."""
        done = self.data.origin.chain.links
        for size in range(min(len(done), len(earlier)), 0, -1):
            pairs = list(zip(done[-size:], earlier[:size], strict=True))
            # A table that went through every step may have done so with new options.
            if all(
                a.analysis == b.analysis and (size == len(earlier) or a.options == b.options)
                for a, b in pairs
            ):
                return size
        return 0

    def _check(self, links: Sequence[Link]) -> None:
        done = [(link.analysis, link.options) for link in self.data.origin.chain.links]
        for link in links:
            if link.gap:
                raise SheetminerError(
                    f"{why_not_replayed(link)} Give that table itself, or run each step again."
                )
            if (link.analysis, link.options) in done or (
                link.made and set(link.made) <= set(self.data.frame)
            ):
                raise SheetminerError(
                    f"This table has already been through {title_of(link)}, which the report would repeat. "
                    "Give the raw data."
                )


def _read_as_recorded(
    data: Data, several: bool, recorded: Mapping[str, Any], given: Mapping[str, Any]
) -> Dataset:
    """A file is read as the report's own was, as far as that can be done without losing rows."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    if not isinstance(first, str | PathLike):
        return load(data, several, **given)
    kept = {
        one.name: recorded[one.name]
        for one in READ_OPTIONS
        if one.name in recorded.keys() - {*given, "roles"}
    }
    if "query" in kept and not (
        is_address(first) or Path(first).suffix.lower() in (".db", ".sqlite", ".sqlite3")
    ):
        del kept["query"]
    if "sheet" in kept and not is_address(first) and path_of(first).is_file():
        sheets, is_report = sheets_in(path_of(first))
        if not names.find(kept["sheet"], sheets) and (len(sheets) < 2 or is_report):
            kept = {} if is_report else kept | {"sheet": None}
    dataset = load(data, several, **kept | dict(given))
    if ":" in str(kept.get("range")):
        area = Area.parse(str(kept["range"]))
        longer = kept | dict(given) | {"range": str(area._replace(bottom=area.bottom + 1))}
        if _rows(load(data, several, **longer)) > _rows(dataset):
            raise SheetminerError(
                f"The report was made from the cells {kept['range']}, and this table goes on below them. "
                "Set `range` to the cells to use now.",
                option="range",
            )
    return dataset


def _rows(data: Dataset) -> int:
    return len(data) + sum(len(part.table) for part in data.parts if isinstance(part.table, pd.DataFrame))
