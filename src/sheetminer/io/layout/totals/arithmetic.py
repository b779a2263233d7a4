"""Whether a row's numbers are the sums, means or counts of the rows above it or below it.

A match is weighed by its surprise: the digits in which it agrees, so that 3 stands for a chance of one in
a thousand. 10 + 20 = 30 has little, and a long column that adds up to the cent has much.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from sheetminer.core.arrays import Array, Floats, Ints

_MOST_DIGITS = 6
ROUNDING = 2e-3
"""A total of rounded numbers may be out by this share of itself."""
_OTHER_COLUMN = 0.7
"""What a number that fits nothing takes from its row's surprise. A total may hold a rate beside its sums."""
_DEEPEST = 4
FOOT_ROWS = 6


@dataclass(frozen=True)
class Matches:
    """Each array has a value for every row that was asked about."""

    sums: Array
    means: Array
    overall_means: Array
    counts: Array
    copies: Array
    """It repeats the one row of its group."""
    surprise: Floats
    """That of its best sum or mean, or 0."""
    overall: Floats
    """The same, of those that cover the whole table."""

    def __or__(self, other: "Matches") -> "Matches":
        return Matches(*(np.maximum(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


def step_of(values: Floats) -> float:
    """The largest number of which a column's values are multiples: 5 for 10, 25 and 30."""
    sample = np.abs(values[:2000])
    sample = sample[sample > 0]
    scaled = sample * 1e6
    if (
        not len(sample)
        or scaled.max() > 1e18
        or (np.abs(scaled - np.rint(scaled)) > 1e-3 + scaled * 1e-15).any()
    ):
        return float(sample.max(initial=1e-100)) * 10.0**-_MOST_DIGITS
    return max(float(np.gcd.reduce(np.rint(scaled).astype(np.int64))), 1) / 1e6


def sum_surprise(stated: Floats, total: Floats, terms: Array, step: Floats | float) -> Floats:
    """The surprise of each stated number that is the total of two or more terms, and 0 for the others."""
    gap, size = np.abs(stated - total), np.abs(total)
    last_place = 10.0 ** np.minimum(np.floor(np.log10(step) + 1e-9), 0)
    slack = np.minimum(ROUNDING * size, last_place * np.sqrt(terms))
    exact = gap <= 1e-9 * size
    digits = np.log10(np.maximum(size / np.where(exact, step, np.maximum(step, 2 * slack)), 1.5))
    surprise = np.minimum(digits + np.log10(np.maximum(terms - 1, 1)), _MOST_DIGITS)
    return np.where((exact | (gap <= slack)) & (terms > 1) & (size > step / 2), surprise, 0)


def _mean_surprise(stated: Floats, mean: Floats, spread: Floats, step: Floats) -> Floats:
    place = np.full(stated.shape, 1e-9)
    for decimals in range(6, -1, -1):
        place[np.round(stated, decimals) == stated] = 10.0**-decimals
    gap = np.abs(stated - mean)
    exact = gap <= 1e-9 * np.abs(mean)
    rounded = (gap <= 0.501 * place) & ((place <= 0.01) | (gap <= ROUNDING * np.abs(mean)))
    between = np.abs(stated / step - np.rint(stated / step)) > 1e-3  # No ordinary row has such a value.
    digits = np.log10(1 + spread / np.where(exact, step, np.maximum(step, place))) + between
    return np.where((exact | rounded) & (spread > 0), np.minimum(digits, _MOST_DIGITS), 0)


def _latest(marks: Array) -> Ints:
    """For each row, the last marked row at or before it, or -1."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), -1))


class Ledger:
    """A table's numbers, with the totals of any run of the rows that are `counted` as data."""

    def __init__(self, values: Floats, steps: Floats, counted: Array) -> None:
        self._values, self._steps, self._counted = values, steps, counted
        self._rows = np.r_[0, np.cumsum(counted)]

    def _totals(self, starts: Ints, ends: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """For each run of rows and each column: the sum, its cells, those that are not 0, and their SD.

        Running totals are taken only where a run starts or ends, which in a long table is at few places.
        """
        size = len(self._counted)
        places, at = np.unique(np.r_[0, starts.ravel(), ends.ravel(), size], return_inverse=True)
        first, last = at[1:-1].reshape(2, *starts.shape)

        def within(part: Array) -> Floats:
            running = np.r_[0, np.cumsum(np.add.reduceat(part, places[:-1], dtype=float))]
            return running[last] - running[first]

        found = []
        for column in self._values.T:
            present = ~np.isnan(column) & self._counted
            data = np.where(present, column, 0)
            centre = data.sum() / max(np.count_nonzero(present), 1)
            squares = np.where(present, column - centre, 0) ** 2
            total, cells = within(data), within(present)
            divisor = np.maximum(cells, 1)
            variation = within(squares) - cells * (total / divisor - centre) ** 2
            spread = np.sqrt(np.where(variation > 1e-12 * squares.sum(), variation, 0) / divisor)
            found.append((total, cells, within(data != 0), spread))
        total, cells, terms, spread = np.stack(found, axis=-1)
        return total, cells, terms, spread

    def matches(self, rows: Ints, shapes: Ints, groups: Sequence[Ints]) -> Matches:
        """`rows` against each run of rows that ends just above or starts just below them."""
        size = len(self._counted)
        above = _starts(self._counted, rows, shapes, groups)
        flipped = _starts(self._counted[::-1], size - 1 - rows, shapes[::-1], [g[::-1] for g in groups])
        starts = np.concatenate([above, np.broadcast_to(rows + 1, flipped.shape)])
        ends = np.concatenate([np.broadcast_to(rows, above.shape), size - flipped])
        total, cells, terms, spread = self._totals(starts, ends)
        length, stated = self._rows[ends] - self._rows[starts], self._values[rows]
        mean = total / np.maximum(cells, 1)
        as_sum = sum_surprise(stated, total, terms, self._steps)
        as_mean = _mean_surprise(stated, mean, spread, self._steps)
        given = ~np.isnan(stated)
        equal = np.isclose(stated, total, rtol=1e-9, atol=self._steps * 1e-3)
        fits = equal | (as_sum > 0) | (as_mean > 0) | np.isclose(stated, mean, rtol=1e-9, atol=0)
        against = _OTHER_COLUMN * (given & ~fits).sum(axis=2)
        by_sum, by_mean = as_sum.sum(axis=2) - against, as_mean.sum(axis=2) - against
        # Ordinary values lie near the mean, so matching it says less, and nothing among three rows.
        surprise = np.maximum(np.maximum(by_sum, np.where(length > 2, by_mean / 2, 0)), 0)
        whole = length >= self._rows[-1] - self._counted[rows]
        # A sum may have its average, its count and the like below it.
        nearly_whole = (starts == 0) & (length >= max(self._rows[-1] - FOOT_ROWS, FOOT_ROWS))
        return Matches(
            sums=((by_sum > 0) | (as_sum >= 1.5).any(axis=2)).any(axis=0),
            means=(by_mean > 0).any(axis=0),
            overall_means=((by_mean > 0) & whole).any(axis=0),
            counts=((length > 1) & ((stated == cells) | ~given).all(axis=2)).any(axis=0),
            copies=((length > 0) & (terms <= 1).all(axis=2) & (equal | ~given).all(axis=2)).any(axis=0),
            surprise=surprise.max(axis=0),
            overall=np.select([whole, nearly_whole], [surprise, np.maximum(by_sum, 0)]).max(axis=0),
        )


def _starts(counted: Array, rows: Ints, shapes: Ints, groups: Sequence[Ints]) -> Ints:
    """Where the rows that each of `rows` sums up could start: a row of the result for each possibility.

    That is at the top, after the last row of its own shape, where a label changes, or after an earlier run of
    totals. An outer group ends in a longer run than the groups within it.
    """
    latest = _latest(counted)
    last_data = np.where(rows > 0, latest[rows - 1], 0).clip(0)
    run = np.arange(len(counted)) - latest
    starts = [_latest(run >= depth)[last_data] + 1 for depth in range(1, _DEEPEST + 1)]
    starts += [_latest(np.diff(group, prepend=-1) != 0)[last_data].clip(0) for group in groups]
    order = np.argsort(shapes, kind="stable")
    alike = np.zeros(len(counted), np.int64)
    alike[order[1:]] = np.where(np.diff(shapes[order]) == 0, order[:-1] + 1, 0)
    return np.minimum([np.zeros_like(rows), alike[rows], *starts], rows)
