"""What can overturn a comparison: a split that is not as planned, and a segment that reverses it."""

import numpy as np
import pandas as pd

from sheetminer.analyses.effects.compare_groups.units import Units
from sheetminer.analyses.shared.named_values import named_values
from sheetminer.core import names
from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of, label, levels
from sheetminer.core.options import Number
from sheetminer.core.words import listing, percent
from sheetminer.data.dataset import Dataset

_MOST_LEVELS, _FEWEST_IN_A_CELL = 12, 20
_SPLIT_CHANCE = 0.001
_NEARLY_ALL = 0.9
_SHARE = Number("Share", "", above=0)


def split_warning(sizes: Floats, labels: list[str], planned: str | None, of: str) -> list[str]:
    """Groups of very different sizes were not meant to be equal, unless `planned` says so."""
    from scipy.special import chdtrc

    shares = np.ones(len(sizes)) if planned is None else _planned(planned, labels)
    expected = sizes.sum() * shares / shares.sum()
    if chdtrc(len(sizes) - 1, ((sizes - expected) ** 2 / expected).sum()) > _SPLIT_CHANCE or (
        planned is None and sizes.max() > 1.5 * sizes.min()
    ):
        return []
    found = listing(
        f"{name} has {percent(size / sizes.sum())}" for name, size in zip(labels, sizes, strict=True)
    )
    opening = (
        "The split is not as planned"
        if planned
        else "If the groups were meant to be equal, the split has gone wrong"
    )
    return [
        f"{opening}: {found} of {of}, which chance would not give. Find out who went missing before "
        "trusting the result."
    ]


def _planned(text: str, labels: list[str]) -> Floats:
    given = {names.find(name, labels): share for name, share in named_values(text, None, _SHARE, "shares")}
    if given.keys() != set(labels):
        example = ", ".join(f"{name}={percent(1 / len(labels))}" for name in labels)
        raise SheetminerError(f"Give `shares` for every group, as in {example}.", option="shares")
    return np.array([given[name] for name in labels])


def segments(data: Dataset, units: Units, arm: int, besides: list[str]) -> pd.DataFrame:
    """One group less the control within each level of the other columns, with its standard error."""
    both = units.take(np.flatnonzero((units.arm == 0) | (units.arm == arm)))
    records = []
    for name in (
        one for one in data.columns if one not in besides and kind_of(data[one]) is not ColumnKind.DATE
    ):
        if (
            data[name].head(1_000).nunique() > _MOST_LEVELS
            or not 2 <= len((found := levels(data[name]))[1]) <= _MOST_LEVELS
        ):
            continue
        for code, level in enumerate(found[1]):
            own = both.take(np.flatnonzero(found[0][both.rows] == code))
            ours, theirs = own.sample(arm, 0), own.sample(0, 0)
            if min(ours.size, theirs.size) >= _FEWEST_IN_A_CELL:
                error = np.sqrt(ours.variance / ours.size + theirs.variance / theirs.size)
                records.append((name, label(level), own.counts.sum(), ours.mean - theirs.mean, error))
    return pd.DataFrame(records, columns=["column", "segment", "size", "difference", "std_error"])


def reversal(found: pd.DataFrame, overall: float, cases: float) -> tuple[str, str | None, float] | None:
    """A column in all of whose segments the difference runs the other way, or one clear such segment.

    Segments speak for their column only if they hold nearly all of the two groups' `cases`.
    """
    from scipy.special import ndtri

    against = found["difference"] * overall < 0
    for name, own in found.groupby("column", sort=False):
        if len(own) > 1 and against[own.index].all() and own["size"].sum() >= _NEARLY_ALL * cases:
            return str(name), None, float(np.average(own["difference"], weights=own["size"]))
    z = (found["difference"].abs() / found["std_error"])[against & (found["std_error"] > 0)]
    if len(z) and z.max() > ndtri(1 - 0.025 / len(found)):
        return tuple(found.loc[z.idxmax(), ["column", "segment", "difference"]])
    return None
