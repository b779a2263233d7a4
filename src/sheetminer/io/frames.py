"""Builds the typed DataFrame, from a grid's table or from another DataFrame."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sheetminer.core.arrays import Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import to_arrow
from sheetminer.core.notices import Code, Notice
from sheetminer.core.provenance import Provenance
from sheetminer.core.readings import Reading, pack_readings, unpack_readings
from sheetminer.core.words import count
from sheetminer.io.cells.columns import typed_columns
from sheetminer.io.cells.inference import ColumnFormat, zone_note
from sheetminer.io.cells.raw_column import RawColumn
from sheetminer.io.cells.sorting import LONGEST_WHOLE, written
from sheetminer.io.grid import Grid, Raw
from sheetminer.io.layout.finder import TableLayout
from sheetminer.io.layout.headers import unique_names
from sheetminer.io.layout.records import Records
from sheetminer.io.options import ReadOptions

_TEXT_CHECKSUMS = "sheetminer text"


def build_frame(columns: Mapping[str, Any], origin: Provenance) -> pd.DataFrame:
    """Typed columns as a DataFrame. Each one's dtype is its kind from here on.

    Only `str` is in doubt, since it may also be text that nobody has read, or that was edited in pandas.
    So the frame carries a checksum of each text column, which stays text while it is unchanged.
    """
    frame = origin.attach(pd.DataFrame(columns, copy=False))
    frame.attrs[_TEXT_CHECKSUMS] = " ".join(_checksum(c) for c in columns.values() if c.dtype == "str")
    return frame


def _checksum(column: Any) -> str:
    texts = to_arrow(column)
    return ":".join([str(len(texts)), *(f"{zlib.crc32(part or b''):x}" for part in texts.buffers()[1:])])


_FIRST_LOOK = 1_000


def typed_frame(
    frame: pd.DataFrame,
    origin: Provenance,
    options: ReadOptions,
    given: Mapping[str, ColumnFormat] | None = None,
) -> pd.DataFrame:
    """A typed copy. Columns that the reader has typed keep their kind, unless a format is `given`."""
    notes, findings = list(origin.notes), list(origin.findings)
    columns = named_columns(frame, notes)
    settled = set(str(frame.attrs.get(_TEXT_CHECKSUMS, "")).split())

    def is_typed(column: pd.Series) -> bool:
        if column.dtype == "str" and isinstance(column.dtype, pd.StringDtype):
            return origin.ours or (bool(settled) and _checksum(column) in settled)
        if column.dtype == np.int64:
            return not len(column) or -LONGEST_WHOLE < column.min() <= column.max() < LONGEST_WHOLE
        return bool(column.dtype == bool)

    unread = [name for name, column in columns.items() if name in (given or ()) or not is_typed(column)]
    raw = {name: raw_cells(name, columns[name], notes) for name in unread}
    earlier, now = unpack_readings(origin.readings), dict[str, Reading]()
    typed = typed_columns(raw, options, notes, given=given, findings=findings, readings=now)
    # A column that is already typed no longer shows how it was written.
    fresh = {
        name: one
        for name, one in now.items()
        if name not in earlier
        or (not origin.ours and (one.kind != earlier[name].kind or isinstance(raw[name], pa.Array)))
    }
    origin = replace(origin, readings=pack_readings(earlier | fresh))
    # Our caller may write to the result, so what was not rebuilt is copied, or shared as a Series.
    owned = {name: np.require(v, None, "O") if isinstance(v, np.ndarray) else v for name, v in typed.items()}
    kept = {name: owned.get(name, column.reset_index(drop=True)) for name, column in columns.items()}
    header = origin.header and not isinstance(frame.columns, pd.RangeIndex)
    return build_frame(kept, replace(origin, notes=notes, findings=findings, header=header))


def named_columns(frame: pd.DataFrame, notes: list[str]) -> dict[str, pd.Series]:
    """Each column under a unique text name, after any level of the index that says more than a position."""
    plain = frame.copy(deep=False)
    plain.attrs = {}
    given = [None] * frame.shape[1] if isinstance(frame.columns, pd.RangeIndex) else list(frame.columns)
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    levels = [
        level
        for level in levels
        if (level.dtype.kind not in "iu" and len(level) if level.name is None else level.name not in given)
    ]
    titles = [_title("index" if level.name is None else level.name) for level in levels]
    columns = [pd.Series(level) for level in levels] + [column for _, column in plain.items()]
    return dict(zip(unique_names(titles + [_title(name) for name in given], notes), columns, strict=True))


def _title(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    # pandas calls a blank heading "Unnamed: 3".
    texts = (written(part) for part in parts if part is not None and part is not pd.NA and part == part)
    return " ".join(text for text in texts if not text.startswith("Unnamed: "))


def raw_cells(name: str, column: pd.Series, notes: list[str]) -> Raw:
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = raw_cells(name, pd.Series(column.cat.categories), notes)
        codes = column.cat.codes.to_numpy()
        if isinstance(values, pa.Array):
            return values.take(pa.array(codes, mask=codes < 0))
        fillable = values if values.dtype.kind in "fM" else values.astype(object)
        return pd.api.extensions.take(fillable, codes, allow_fill=True)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.StringDtype) or kind == "U":
        return to_arrow(column)
    # A database gives its times as objects, in the zone of the server.
    if column.dtype == object and (
        zone := getattr(next(iter(column.head(_FIRST_LOOK).dropna()), None), "tzinfo", None)
    ):
        notes.append(f'The times in "{name}" were taken as the clock showed them in {zone}.')
    if kind == "M" and getattr(getattr(column.dtype, "pyarrow_dtype", column.dtype), "tz", None):
        notes.append(zone_note(name))
        column = column.dt.tz_localize(None)
    if kind == "f":
        if column.dtype.itemsize == 4:  # As it would be written: 0.1, not 0.10000000149.
            return to_arrow(column).cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return column.to_numpy(float, na_value=np.nan)
    if isinstance(column.dtype, np.dtype) and kind in "iubM":
        return column.to_numpy()
    return column.astype(object).to_numpy()


def typed_table(
    grid: Grid,
    found: TableLayout,
    options: ReadOptions,
    origin: Provenance,
    delimiter: str = "",
    *,
    as_it_stands: bool = False,
) -> pd.DataFrame:
    """A table taken `as_it_stands` keeps its blanks, and its totals unless the options say otherwise."""
    notes, findings = [*origin.notes, *found.notes], list(origin.findings)
    if grid.fields is not None and found.header is not None and not found.items:
        check_fields(grid, found.rows, int(grid.fields[found.header]), notes)
    records = Records(
        grid, dict(zip(found.names, found.columns.tolist(), strict=True)), found.rows, notes, findings
    )
    if not found.items and (options.skip_totals or (options.skip_totals is None and not as_it_stands)):
        records.drop_totals(doubtful_too=bool(options.skip_totals))
    if not (found.items or as_it_stands):
        records.fill_down()
    records.apply_filter(options)
    raw: Mapping[str, Raw | RawColumn] = records.cells() if found.items else records.columns()
    if not (found.items or as_it_stands):
        records.check_percentages(raw)
    readings = dict[str, Reading]()
    columns = typed_columns(
        raw, options, notes, delimiter=delimiter, together=found.items, findings=findings, readings=readings
    )
    origin = replace(origin, readings=pack_readings(readings))
    return build_frame(
        columns, replace(origin, notes=notes, findings=findings, header=found.header is not None)
    )


def check_fields(grid: Grid, rows: Ints, expected: int, notes: list[str]) -> None:
    """Refuses a line with more fields than the header, and notes those with fewer."""
    if (long := grid.filled[rows, expected:].any(axis=1)).any():
        raise SheetminerError(
            f"Line {grid.row_names(rows[long])[0]:,} has more fields than the {expected:,} in the header. "
            "Put quotes around any value that holds the separator, or set `delimiter`. If the first line is "
            "not a header, set `header` to false.",
            option="delimiter",
        )
    if grid.fields is None:
        return
    if (short := np.flatnonzero((grid.fields[rows] < expected) & grid.filled[rows].any(axis=1))).size:
        notes.append(
            Notice(
                f"{count(len(short), 'line')} ended early, first line {grid.row_names(rows[short])[0]:,}. "
                "The fields left off count as missing.",
                Code.VALUES_CHANGED,
            )
        )
