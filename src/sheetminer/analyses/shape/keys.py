"""Matches the keys of two tables as a person would."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sheetminer.core.arrays import Ints, Mask
from sheetminer.core.kinds import ColumnKind, kind_of, label, to_arrow


def key_codes(left: pd.Series, right: pd.Series) -> tuple[Ints, Ints, Mask]:
    """A code for each row of both columns, equal where the keys match, and the left rows that match loosely.

    A blank, and a left key that matches nothing, get -1. Case, leading zeros and a trailing .0 are passed
    over, unless a column has two keys that differ only so.
    """
    (left_codes, ours), (right_codes, theirs) = pd.factorize(left), pd.factorize(right)
    loose = np.zeros(len(ours), bool)
    if kind_of(left) is kind_of(right) is not ColumnKind.TEXT:
        found, own = theirs.get_indexer(ours), theirs.get_indexer(theirs)
    else:
        ours, theirs = _texts(ours), _texts(theirs)
        found, own = _positions(ours, theirs), _positions(theirs, theirs)
        if (found < 0).any():
            plain_ours, plain_theirs = _plain(ours), _plain(theirs)
            nearly = _positions(plain_ours, plain_theirs)
            doubtful = _shared(ours, plain_ours) | np.append(_shared(theirs, plain_theirs), True)[nearly]
            loose = (found < 0) & ~doubtful
            found = np.where(loose, np.append(own, -1)[nearly], found)
    return (
        np.append(found, -1)[left_codes],
        np.append(own, -1)[right_codes],
        np.append(loose, False)[left_codes],
    )


def _texts(values: pd.Index) -> pa.Array:
    if values.dtype == "str":
        return pc.utf8_trim_whitespace(to_arrow(values.array).cast(pa.large_string()))
    if values.dtype.kind == "i":
        return pa.array(values.to_numpy()).cast(pa.large_string())
    return pa.array(map(label, values), pa.large_string())


def _positions(keys: pa.Array, among: pa.Array) -> Ints:
    return pc.index_in(keys, among).fill_null(-1).cast(pa.int64()).to_numpy()


def _plain(keys: pa.Array) -> pa.Array:
    spaced = pc.replace_substring_regex(pc.utf8_lower(keys), r"[\s\pZ]{2,}|[\t\x{a0}]", " ")
    return pc.replace_substring_regex(spaced, r"^0*(\d+)(\.0*)?$", r"\1")


def _shared(keys: pa.Array, plain: pa.Array) -> Mask:
    """Where another key of the column has the same plain form."""
    group = _positions(plain, plain)
    return np.isin(group, group[_positions(keys, keys) != group])
