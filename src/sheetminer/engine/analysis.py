"""The decorator that makes a typed function an analysis."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sheetminer.core.chain import Chain, Link
from sheetminer.core.manifest import Manifest
from sheetminer.core.notices import as_notice, placed
from sheetminer.core.options import EXCLUDE, INPUTS, SecondTable, StoredModel
from sheetminer.core.parameters import Option, arguments_for, labels_of, options_of, parse_options
from sheetminer.core.provenance import Provenance
from sheetminer.core.result import Result, Run
from sheetminer.data.dataset import PARTITION, ROW, WEIGHT, Dataset
from sheetminer.engine.declaration import Declaration, Example, Group
from sheetminer.engine.loading import Data, load, open_value, readings_for, take_reading
from sheetminer.engine.recipe import in_words, recipe
from sheetminer.io.files import path_of
from sheetminer.io.options import READ_OPTIONS
from sheetminer.io.workbooks.reports import manifests
from sheetminer.io.workbooks.xlminer import is_pmml

_READER_FINDINGS = 3


class Analysis:
    """Called as the Python API: loads the data, checks the options, runs, and records the run."""

    def __init__(self, compute: Callable[..., Result], declaration: Declaration) -> None:
        self.compute, self.declaration = compute, declaration
        functools.update_wrapper(self, compute, updated=())
        self.__signature__ = inspect.Signature(
            [inspect.Parameter("data", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
            + [
                inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
                for option in (*declaration.options, *READ_OPTIONS)
            ]
        )

    def __call__(self, data: Data, **given: Any) -> Result:
        model_files: list[Path] = []
        models = {
            one.name: open_value(one.kind, one.parse(given.get(one.name), ()), model_files)
            for one in self.declaration.options
            if isinstance(one.kind, StoredModel) and given.get(one.name) is not None
        }
        dataset = load(data, self.declaration.several, readings_for(models.values()), **take_reading(given))
        # What the user said of the columns when a model was fitted holds for its new rows too.
        trained = {name: _chain_of(given[name]) for name in models}
        if roles := ";".join(chain.roles for chain in trained.values() if chain.roles):
            dataset = dataset.knowing(f"{roles};{dataset.origin.chain.roles}")
        options, path = self.declaration.options, dataset.origin.path
        values = parse_options(options, given, list(dataset.frame))
        files = [
            Provenance.of(one.table).path for one in dataset.parts if isinstance(one.table, pd.DataFrame)
        ]
        protected = [Path(file) for file in (path, *files) if file] + model_files
        opened = {
            one.name: open_value(one.kind, values[one.name], protected, path)
            for one in options
            if one.name not in models
        } | models
        dataset = with_named_columns(dataset, values)
        result = self.compute(dataset, **arguments_for(self.compute, opened))
        behind = {name: one for name, one in trained.items() if not isinstance(values[name], list)}
        tables = {name: one for name, one in opened.items() if isinstance(one, Dataset)}
        chain = _extended(dataset, self._link(values, dataset, result), values | behind | tables)
        for name, frame in result.tables.items():
            onward = chain.leading_to(name, frame)
            replace(Provenance.of(frame), path=dataset.origin.path, chain=onward).attach(frame)
        name, title, source = self.declaration.name, self.declaration.title, dataset.origin.source
        chosen, labels = (
            chain.links[-1].options,
            {**result.run.labels, **labels_of([*READ_OPTIONS, *options])},
        )
        run = Run(name, title, source, chosen, chain, in_words(chain), recipe(chain), protected, labels)
        warnings = _from_the_reader(dataset, list(tables.values()))
        findings, notes = placed(
            [*warnings[:_READER_FINDINGS], *result.findings], [*result.notes, *warnings, *dataset.notes]
        )
        return replace(result, findings=findings, notes=notes, run=run, schema=dataset.schema.as_table())

    def _link(self, values: Mapping[str, Any], data: Dataset, result: Result) -> Link:
        given = {one.name: one.kind for one in self.declaration.options if values[one.name] is not None}
        recorded = {name: values[name] for name, kind in given.items() if kind.recorded}
        columns = result.tables[result.data] if result.data else ()
        return Link(
            self.declaration.name,
            json.loads(json.dumps(recorded, default=str)),
            [name for name, kind in given.items() if isinstance(kind, SecondTable | StoredModel)],
            made=[name for name in columns if name not in (ROW, PARTITION, WEIGHT, *data.frame)][:3],
        )


def with_named_columns(data: Dataset, values: Mapping[str, Any]) -> Dataset:
    """The table, knowing which columns the user chose to predict, to predict from and to leave out."""
    named = (values.get("target"), values.get("actual"), *(values.get("inputs") or ()))
    return replace(data, excluded=values.get("exclude") or (), named=list(filter(None, named)))


def _from_the_reader(data: Dataset, second_tables: list[Dataset]) -> list[str]:
    """What the reader has to say first about any of the tables that an analysis was given."""
    parts = [Provenance.of(one.table) for one in data.parts if isinstance(one.table, pd.DataFrame)]
    others = [*parts, *(table.origin for table in second_tables)]
    named = (
        as_notice(text).after(one.source) if one.source else text for one in others for text in one.findings
    )
    return [*data.origin.findings, *named]


def _extended(data: Dataset, link: Link, values: Mapping[str, Any]) -> Chain:
    """The data's chain and the link, which notes how a replay can find its second tables and models."""
    own, sheets, branches = data.origin.chain, {}, {}
    if not own.links:
        found = {name: data.meaning(name) for name in data.columns if name not in data.named}
        labels = {name: one.role.value for name, one in found.items() if one.is_label_by_number}
        own = replace(own, source=data.origin.source, labels=labels)
    for name in link.unrecorded:
        other = _chain_of(values[name])
        if not other.links:
            if other.file and other.file == own.file and other.reading.keys() == {"sheet"}:
                sheets[name] = other.reading["sheet"]
        # A model that was fitted straight on a file is usually meant to be kept, not fitted again.
        elif (isinstance(values[name], Dataset) or len(other.links) > 1) and own.can_remake(other):
            branches[name] = other.links
    return replace(own, links=[*own.links, replace(link, sheets=sheets, branches=branches)])


def _chain_of(value: Any) -> Chain:
    """The chain of a second table, or of the report that holds a model."""
    if isinstance(value, Chain):
        return value
    if isinstance(value, Dataset):
        return value.origin.chain
    if isinstance(value, str | PathLike):
        path = path_of(value)
        records = manifests(path) if path.exists() and not is_pmml(path) else []
        value = max(records, key=lambda record: (bool(record.model), record.applies_steps), default=None)
    chain = (
        value.run.chain if isinstance(value, Result) else value.chain if isinstance(value, Manifest) else None
    )
    return chain or Chain()


def analysis(
    title: str,
    *groups: Group,
    icon: str,
    example: Example,
    large: bool = False,
    row_by_row: bool = False,
    several: bool = False,
) -> Callable[[Callable[..., Result]], Analysis]:
    """Declares `def name(data: Dataset, ...) -> Result`.

    Each further parameter is an option, annotated with its Kind, or a dataclass of Options. The
    docstring's first paragraph is the command's summary and the button's tip.
    """

    def declare(compute: Callable[..., Result]) -> Analysis:
        name, doc, options = (
            compute.__name__,
            inspect.getdoc(compute) or "",
            _with_exclude(options_of(compute)),
        )
        return Analysis(
            compute, Declaration(name, title, doc, groups, icon, large, row_by_row, several, example, options)
        )

    return declare


def _with_exclude(options: tuple[Option, ...]) -> tuple[Option, ...]:
    at = next((at for at, option in enumerate(options, 1) if option.kind is INPUTS), None)
    return (*options[:at], Option("exclude", EXCLUDE, None), *options[at:]) if at else options
