"""A typed table as an analysis receives it, with our own bookkeeping columns told apart."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_numeric, is_whole, kind_of, numbers
from sheetminer.core.notices import Code, as_notice
from sheetminer.core.preview import would_leave_out, would_use
from sheetminer.core.provenance import Provenance
from sheetminer.core.words import listing, quoted
from sheetminer.data.partitions import looks_like_partition, read_partition
from sheetminer.io.several import Part
from sheetminer.schema.meaning import Meaning, Role
from sheetminer.schema.naming import names_a_score
from sheetminer.schema.table import Schema

ROW, PARTITION, WEIGHT = "row", "partition", "sampling_weight"
_ROWS_PER_LEVEL, _SMALL_TABLE_ROWS, _MOST_LEVELS_IN_A_SMALL_TABLE = 10, 100, 20


@dataclass(frozen=True, eq=False)
class Dataset:
    frame: pd.DataFrame
    """Every column but `row`, with a default index."""
    rows: Ints
    """The 1-based position of each record in the user's original table."""
    origin: Provenance
    notes: list[str] = field(default_factory=list)
    """Automatic choices made along the way. They all reach the Result."""
    excluded: Sequence[str] = ()
    """The columns that the user wants kept out of the inputs."""
    named: Sequence[str] = ()
    """The user's target and inputs. A column of numbers among them is no partition, whatever its name."""
    settled: list[str] | None = None
    """The identifiers, where an earlier piece of the file has decided them."""
    parts: Sequence[Part] = ()
    """For an analysis of several tables, all of them. `frame` is then empty."""
    schema: Schema = None  # type: ignore[assignment]
    """Made with the table, and kept by any part of it, so that a column means the same in all of them."""

    def __post_init__(self) -> None:
        if self.schema is None:
            object.__setattr__(self, "schema", Schema(self.frame, self.origin.chain.roles))

    @classmethod
    def of(cls, typed: pd.DataFrame) -> "Dataset":
        origin = Provenance.of(typed)
        origin = replace(origin, chain=origin.chain.checked_against(typed))
        frame = typed.copy(deep=False)
        frame.attrs = {}
        rows = np.arange(1, len(frame) + 1)
        if ROW in frame and frame.shape[1] > 1 and _holds_positions(frame[ROW], repeats=origin.ours):
            rows = frame.pop(ROW).to_numpy(dtype=np.int64)
        return cls(frame, rows, origin, list(origin.notes))

    def continued(self, typed: pd.DataFrame, before: int) -> "Dataset":
        """A later piece of the same file, after `before` rows.

        Its columns keep the roles that they had here.
        """
        numbered = ROW in typed and ROW not in self.frame
        rows = numbers(typed[ROW]) if numbered else np.arange(before + 1, before + len(typed) + 1)
        if (rows % 1 != 0).any():
            raise SheetminerError(
                f'"{ROW}" stops holding row numbers part way down the file. Save the scores as .xlsx.'
            )
        return Dataset(typed[list(self.frame)], rows.astype(np.int64), self.origin, settled=self.identifiers)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: str) -> pd.Series:
        return self.frame[column]

    def take(self, chosen: Array) -> "Dataset":
        """The rows at some positions, or where a mask is true."""
        if chosen.dtype == bool and chosen.all():
            return self
        return replace(self, frame=self.frame.iloc[chosen].reset_index(drop=True), rows=self.rows[chosen])

    def note(self, sentence: str, code: Code = Code.REMARK, column: str | None = None) -> None:
        if sentence not in self.notes:
            self.notes.append(as_notice(sentence, code, column))

    @cached_property
    def partition_column(self) -> str | None:
        free = (name for name in self.frame if name not in self.named or not is_numeric(self[name]))
        candidates = sorted(free, key=lambda name: name != PARTITION)
        return next((name for name in candidates if looks_like_partition(self[name])), None)

    def partition(self, column: str | None = None, letters: str | None = None) -> Array | None:
        """Each row's partition, or None when the table has no partition column."""
        column = column or self.partition_column
        return None if column is None else read_partition(self[column], letters)

    @property
    def columns(self) -> list[str]:
        """The user's columns: all but the partition and the sampling weight."""
        return [name for name in self.frame if name not in (self.partition_column, WEIGHT)]

    @cached_property
    def identifiers(self) -> list[str]:
        if self.settled is not None:
            return self.settled
        return [name for name in self.columns if self.meaning(name).identifies]

    def meaning(self, column: str) -> Meaning:
        return self.schema.meaning(self.frame[column])

    def knowing(self, roles: str) -> "Dataset":
        """With further roles for its columns."""
        origin = replace(self.origin, chain=self.origin.chain.with_roles(roles))
        return replace(self, origin=origin, schema=Schema(self.frame, origin.chain.roles))

    def categories(self, among: Iterable[str]) -> list[str]:
        return [name for name in among if self.meaning(name).is_category]

    def note_codes(self, inputs: Iterable[str]) -> None:
        if codes := [name for name in inputs if self.meaning(name).is_code and name not in self.schema.given]:
            self.note(
                f"Treated as categories, being codes by name: {quoted(codes)}. To use one as a number, set "
                f'`roles` to "{codes[0]}=number".'
            )

    def why_not_an_input(self, name: str) -> str | None:
        column, meaning = self[name], self.meaning(name)
        if (present := column.dropna()).empty:
            return "all blank"
        # A column that is "x" or blank does vary.
        marks = meaning.kind is not ColumnKind.NUMBER and len(present) < len(column)
        if not marks and bool((present == present.iloc[0]).all()):
            return "constant"
        if names_a_score(name):
            return "a model's score"
        if meaning.identifies:
            return "an identifier"
        if (given := self.schema.given.get(name)) in (Role.TEXT, Role.CATEGORY, Role.ORDERED):
            return "text" if given is Role.TEXT else None
        if meaning.is_category:
            distinct = present.nunique()
            is_textbook = len(column) < _SMALL_TABLE_ROWS and distinct <= _MOST_LEVELS_IN_A_SMALL_TABLE
            if len(column) / distinct < _ROWS_PER_LEVEL and not is_textbook:
                return f"{distinct:,} levels, with under {_ROWS_PER_LEVEL} rows each"
        return None

    def inputs(self, named: Sequence[str] | None, besides: Collection[str | None] = ()) -> list[str]:
        """The named columns, or else all that can be inputs. `besides` are in use as something else."""
        if named is not None:
            if clash := [name for name in named if name in besides]:
                raise SheetminerError(
                    f'"{clash[0]}" has another role here. Take it out of `inputs`.', option="inputs"
                )
            if not (kept := [name for name in named if name not in self.excluded]):
                raise SheetminerError(
                    "`exclude` leaves none of the `inputs`. Take a column out of it.", option="exclude"
                )
            return kept
        besides = [*besides, *self.excluded]
        reasons = {name: self.why_not_an_input(name) for name in self.columns if name not in besides}
        unfit = {name: why for name, why in reasons.items() if why}
        left_out = listing((f'"{name}" ({why})' for name, why in unfit.items()), most=12)
        chosen = [name for name in reasons if name not in unfit]
        would_use(inputs=chosen)
        would_leave_out(unfit)
        if not chosen:
            raise SheetminerError("No column can serve as an input" + (f": {left_out}." if left_out else "."))
        if left_out:
            self.note(
                f"Left out of the inputs: {left_out}. Name a column in `inputs` to use it.",
                Code.COLUMNS_LEFT_OUT,
            )
        return chosen

    def keyed(self, columns: Mapping[str, Any], carry: Sequence[str] | None = None) -> pd.DataFrame:
        """A row-level table: `row`, the identifiers (or the columns to `carry`), then `columns`."""
        ours = {ROW: self.rows, **columns}
        kept = self.frame[list(self.identifiers if carry is None else carry)]
        return pd.DataFrame({ROW: self.rows, **_out_of_the_way(kept, ours), **ours}, copy=False)

    def with_partition(self, parts: Array) -> "Dataset":
        """The user's columns behind a new partition column."""
        ours = {PARTITION: pd.array(parts, dtype="str")}
        theirs = _out_of_the_way(self.frame[self.columns], ours)
        return replace(self, frame=pd.DataFrame({**ours, **theirs}, copy=False))


def _holds_positions(column: pd.Series, repeats: bool) -> bool:
    positions = kind_of(column) == "number" and bool(column.between(1, 2**53).all()) and is_whole(column)
    return positions and (repeats or column.is_unique)


def _out_of_the_way(theirs: pd.DataFrame, ours: Collection[str]) -> dict[str, pd.Series]:
    """A user's column that has one of our names gains an underscore, which name matching ignores."""
    columns = {}
    for name in theirs:
        free = name
        while free in ours or (free != name and free in theirs):
            free += "_"
        columns[free] = theirs[name]
    return columns
