"""Numbers such as −999 that stand for "unknown" and measure nothing."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from sheetminer.core.arrays import Floats
from sheetminer.core.kinds import label
from sheetminer.core.words import listing

_SPELLING = re.compile(r"-[1789]|-?9+[6-9](\.9+)?|-?8{3,}|-?7{3,}")
_MOST_AT_AN_END = 4
_FEWEST_OTHERS = 3


def find_sentinels(values: Floats, counts: Floats) -> list[float]:
    """Those of the sorted distinct values that are spelt like a code, recur, and lie apart at either end."""

    def run(order: Floats) -> int:
        spelt = [bool(_SPELLING.fullmatch(label(value))) for value in order[:_MOST_AT_AN_END].tolist()]
        return [*spelt, False].index(False)

    def are_apart(low: int, high: int) -> bool:
        rest = values[low : len(values) - high]
        if len(rest) < _FEWEST_OTHERS:
            return False
        if high and (values[-high] - rest[-1] < np.ptp(rest) / 2 or counts[-high:].sum() < 2):
            return False
        if not low:
            return True
        # Below amounts that are never negative a code needs no gap, unless it could be the end of their tail.
        negative = (
            rest[0] >= 0 and len(rest) > 10 and (values[low - 1] <= -7 or counts[low - 1] > 2 * counts[low])
        )
        return bool(
            counts[:low].sum() > 1 and (negative or rest[0] - values[low - 1] >= max(np.ptp(rest) / 2, 2))
        )

    ends = [(low, high) for low in range(run(values) + 1) for high in range(run(values[::-1]) + 1)]
    low, high = max((end for end in ends if are_apart(*end)), key=sum, default=(0, 0))
    return [*values[:low].tolist(), *values[len(values) - high :].tolist()]


def beyond(cuts: Floats, sentinels: list[float]) -> list[float]:
    """The sentinels, or none if cuts that the user gave already reach one, as those then stand."""
    is_reached = any((cuts < value + 1).any() if value < 0 else (cuts >= value).any() for value in sentinels)
    return [] if is_reached else sentinels


def fenced(cuts: Floats, sentinels: Sequence[float]) -> Floats:
    """The cuts of the other values, and those that give each sentinel a bin. Low ones are negative."""
    return np.unique([*cuts, *(value + 0.5 if value < 0 else value for value in sentinels)])


def with_sentinel_labels(labels: Sequence[str], sentinels: Sequence[float]) -> list[str]:
    """The labels of the other values' bins, between those of the sentinels."""
    named = [f"{label(value)} (code)" for value in sentinels]
    low = sum(value < 0 for value in sentinels)
    return [*named[:low], *labels, *named[low:]]


def sentinel_notes(by_column: Mapping[str, Sequence[float]]) -> list[str]:
    where = [f'{listing(map(label, found))} in "{name}"' for name, found in by_column.items() if found]
    return (
        [f"Taken as a code and not an amount, and given a bin of its own: {'; '.join(where)}."]
        if where
        else []
    )
