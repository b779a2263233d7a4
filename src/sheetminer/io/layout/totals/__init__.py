"""Tells the rows that sum up others from the rows of data.

A row comes under suspicion by its layout or its label (`signs`), and is judged by its numbers (`arithmetic`).
The two add up to a score, in digits of surprise. Totals that are found leave the sums, which lets the totals
of those totals be found in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints
from sheetminer.io.cells.raw_column import RawColumn
from sheetminer.io.layout.totals.arithmetic import FOOT_ROWS, ROUNDING, Ledger, Matches, step_of, sum_surprise
from sheetminer.io.layout.totals.outline import Group, find_outline
from sheetminer.io.layout.totals.signs import Signs
from sheetminer.io.layout.totals.words import Word

_SURE, _DOUBTFUL = 3.5, 2.0
_MISS = 1.5
"""What a score loses for a row of the same shape that sums nothing, or for the choice of a part to sum."""
_GROUP = 0.3
"""And for each group of an outline, which may end anywhere."""
_MOST_MEASURES = 8
_TRIAL_ROWS = 100
_ROUNDS = 6


@dataclass(frozen=True)
class Totals:
    sure: Array
    """Which rows are totals."""
    doubtful: Array
    """Which may be totals or data."""
    headed: list[Group] = field(default_factory=list)
    """The groups of a compact layout, whose names only their totals hold."""


def find_totals(
    columns: Sequence[RawColumn], filled: Array, proven: Array | None = None, apart: Array | None = None
) -> Totals:
    """`proven` rows have a formula that sums their column. Rows that are `apart` follow a blank one."""
    nothing = np.zeros(len(filled), bool)
    proven, apart = nothing if proven is None else proven, nothing if apart is None else apart
    if len(filled) < 2 or not any(column.mostly_numbers for column in columns):
        return Totals(proven, nothing)
    signs = Signs(columns, filled)
    if not signs.measures:
        return Totals(proven, nothing)
    places = signs.measures[:1] + signs.measures[1:][1 - _MOST_MEASURES :]
    search = _Search(signs, [columns[at] for at in places], proven, apart)
    search.settle()
    has_subtotals = (np.diff(np.flatnonzero(~search.sure)) > 1).any()
    if not has_subtotals and search.find_outline():
        search.settle()
    if search.sure.all():  # Totals of nothing: some of them must be the data.
        return Totals(nothing, search.sure)
    return Totals(search.sure, search.doubtful & ~search.sure, search.headed)


def _among(values: Array, keys: Ints, how: str) -> Array:
    """For each row, the sum, mean, max or size of `values` over the rows that have its key."""
    return pd.Series(values, dtype=float).groupby(keys).transform(how).to_numpy()


class _Search:
    def __init__(self, signs: Signs, measures: list[RawColumn], proven: Array, apart: Array) -> None:
        self.signs, self.measures, self.apart = signs, measures, apart
        self.sure, self.doubtful = proven.copy(), np.zeros(len(proven), bool)
        self.headed: list[Group] = []
        self.size = len(proven)
        self._outline_doubts: list[int] = []

    def settle(self) -> None:
        signs, suspects = self.signs, self._suspects()
        if not len(suspects):
            return
        values = np.array([column.amounts for column in self.measures]).T
        ordinary = ~signs.signed & ~self.sure
        steps = np.array([step_of(c[ordinary] if ordinary.sum() > 1 else c) for c in values.T])
        groups = [*signs.groups, np.cumsum(self.apart)]
        without_signed = Ledger(values, steps, ordinary)
        for _ in range(_ROUNDS):
            ledgers = without_signed, Ledger(values, steps, ~self.sure)

            def matches(rows: Ints, ledgers: tuple[Ledger, Ledger] = ledgers) -> Matches:
                first, second = (ledger.matches(rows, signs.shape, groups) for ledger in ledgers)
                return first | second

            # Blanks are common in real data, so a shape's first rows are tried before all of them are.
            shapes = signs.shape[suspects]
            trial = pd.Series(shapes).groupby(shapes).cumcount().to_numpy() < _TRIAL_ROWS
            trial |= suspects >= self.size - FOOT_ROWS
            rows, found = suspects[trial], matches(suspects[trial])
            promising = shapes[trial][_among(found.sums | found.means, shapes[trial], "mean") > 0.2]
            if (more := ~trial & np.isin(shapes, promising)).any():
                rows = suspects[trial | more]
                found = matches(rows)
            before = int(self.sure.sum())
            self._judge(rows, found, values)
            if self.sure.sum() == before:
                break

    def _suspects(self) -> Ints:
        """The rows with a sign, and those at either end that nothing marks as a record."""
        signs = self.signs
        suspects = signs.signed.copy()
        ends = {0, *range(max(self.size - FOOT_ROWS, 0), self.size)}
        ends = {row for row in ends if signs.has_number[row] and not signs.is_plainly_a_record(row)}
        if ends and (suspects.any() or self.sure.any() or any(_adds_up(c.amounts) for c in self.measures)):
            suspects[list(ends)] = True
        return np.flatnonzero(suspects & ~signs.is_target)

    def _judge(self, rows: Ints, found: Matches, values: Floats) -> None:
        signs = self.signs
        echoes, worded = signs.echoes[rows], signs.worded[rows]
        # The foot is the run of suspects that ends the table.
        foot = (self.size - rows == len(rows) - np.arange(len(rows))) & (rows >= self.size - FOOT_ROWS)
        follows = self.sure[rows - 1] & (rows > 0)
        by_score = self._by_score(rows, found, echoes, foot, follows)
        by_word = self._by_word(rows, found, values, echoes, foot, follows) if worded.any() else by_score
        sure, doubtful = (np.where(worded, *pair) for pair in zip(by_word, by_score, strict=True))
        # A row with a date of its own is a record, whatever it is called, unless its numbers say otherwise.
        dated = worded & signs.own_date[rows] & (found.surprise < _DOUBTFUL) & ~(signs.odd[rows] & foot)
        sure, doubtful = sure & ~dated, doubtful & ~dated
        self.sure[rows[sure]] = True
        self.doubtful[:] = False
        self.doubtful[[*rows[doubtful], *self._outline_doubts]] = True

    def _by_word(
        self, rows: Ints, found: Matches, values: Floats, echoes: Array, foot: Array, follows: Array
    ) -> tuple[Array, Array]:
        """Total is also a company, Average a grade and Max a name, so numbers or layout must agree."""
        signs = self.signs
        word, label, alone, odd = signs.word[rows], signs.label[rows], signs.alone[rows], signs.odd[rows]
        summing, once = word == Word.SUM, _among(label, label, "size") == 1
        fits = np.select(
            [summing, word == Word.MEAN, word == Word.COUNT], [found.sums, found.means, found.counts], False
        )
        kin = _among(self.sure[rows], signs.shape[rows], "max") > 0
        fits |= found.copies & (word <= Word.MEAN) & (echoes | (kin & (alone | odd | once)))
        share = _among(fits | (found.copies & (_among(fits, label, "max") > 0)), label, "mean")
        # Among small numbers, one row of a company called Total may fit by chance.
        surprise = _among(found.surprise, label, "sum")
        share = share * (odd | ~alone | (share == 1) | (surprise >= _SURE))
        # So may one of many comments such as "not bad at all", whose rows have all their other labels.
        phrase = ~odd & ~alone & ~echoes & (len(signs.labels) > 1)
        alike = np.where(phrase, word, Word.NONE)
        unproven = phrase & (surprise < _SURE + np.log10(_among(alike, alike, "size")))
        share = share * (~unproven | (_among(fits, alike, "mean") >= 0.5))
        sure = (share >= 0.8) | (fits & (summing | odd) & (share >= 0.5))
        sure &= ~unproven | (_among(found.surprise, alike, "sum") >= _SURE)
        always_odd = _among(odd, label, "mean") == 1
        # A company called Total may come last and lack a label too, but is not as large as the rest together.
        data = np.nan_to_num(values[~self.sure & ~signs.worded])
        stated, total = values[rows], data.sum(axis=0)
        complete = (stated >= 0.95 * total).any(axis=1)
        sure |= always_odd & (echoes | kin | (alone & foot & (fits | (summing & complete))))
        sure |= (echoes & (kin | follows)) | (foot & once & (follows | (alone & self.apart[rows])))
        doubtful = (summing & (share >= 0.5)) | (always_odd & (foot | (alone & summing)))
        if not len(data):
            return sure, doubtful
        statistic = foot & alone & once & ~summing
        others = values[~self.sure & ~signs.worded]
        statistic[statistic] = [_is_statistic(row, others) for row in stated[statistic]]
        sure |= statistic & ((word == Word.MEAN) | (statistic.sum() > 1))
        doubtful |= statistic & (rows == self.size - 1)
        # A total of more rows than are shown is still the largest number in each column.
        largest = summing & alone & once & ~(stated <= data.max(axis=0)).any(axis=1)
        sure |= largest & complete & foot & (len(data) > 1)
        doubtful |= largest & (foot | (complete & (rows == 0))) & (len(data) > 1)
        # "Total" may be one more category, as beside "Men" and "Women", with its rows anywhere.
        for one in np.unique(label[summing & alone & ~once])[:_TRIAL_ROWS]:
            together = np.nansum(values[signs.label == one], axis=0)
            agrees = (
                np.isclose(together, total, rtol=1e-6, atol=0) & (np.ptp(data, axis=0) > 0) & (total != 0)
            )
            # As many rows as the rest have only repeat their years or their codes.
            if agrees.any() and (signs.label == one).sum() < len(data):
                self.sure[signs.label == one] = True
        return sure, doubtful

    def _by_score(
        self, rows: Ints, found: Matches, echoes: Array, foot: Array, follows: Array
    ) -> tuple[Array, Array]:
        """Rows of one shape are judged together: two subtotals are better evidence than either alone."""
        signs = self.signs
        lacking, novel, shape = signs.lacking[rows], signs.novel[rows], signs.shape[rows]
        # A pivot table leaves the outer labels off its data rows, and the innermost off its totals.
        innermost = signs.absent[rows, -1] if signs.keys else lacking
        layout = (
            (lacking & (innermost | novel)).astype(float)
            + innermost
            + novel
            + echoes
            + (foot & self.apart[rows])
        )
        layout[signs.own_date[rows]] = -1
        matched, whole = found.surprise > 0, found.overall > 0
        known = self.sure[rows]
        missed = ~(matched | found.means | found.copies | found.counts | known)
        score = (
            _among(found.surprise + _SURE * known, shape, "sum")
            + _among(np.where(matched, layout, 0), shape, "max")
            - _MISS * (_among(missed, shape, "sum") + (_among(whole, shape, "max") == 0))
        )
        together = np.where((lacking | echoes) & ~missed, score, 0)
        crowd = np.where(lacking | echoes, np.log10(np.bincount(signs.shape)[shape]), 0)
        at_an_end = np.where(whole, found.overall + layout - 2 * crowd, 0)
        anywhere = np.where(lacking, found.surprise - crowd - 2, 0)
        best = np.maximum.reduce([together, at_an_end, anywhere])
        # What follows a total at the foot, such as its average or the tax on it, is no record either.
        trailing = foot & follows
        sure = (best >= _SURE) | (trailing & ((lacking & novel) | found.overall_means))
        unexplained = (
            lacking & missed & (score >= _SURE) & (echoes | (novel & ~signs.absent[rows].all(axis=1)))
        )
        return sure, (best >= _DOUBTFUL) | unexplained | (trailing & found.counts)

    def find_outline(self) -> bool:
        """Looks for totals that nothing but arithmetic marks, and returns whether there are some."""
        signs, rows = self.signs, np.flatnonzero(~self.sure)
        if len(rows) < 4 or any(column.mostly_dates for column in signs.labels):
            return False
        outlines = (
            find_outline(c.amounts[rows]) for c in dict.fromkeys([self.measures[-1], *self.measures[:2]])
        )
        outline = next(filter(None, outlines), None)
        if outline is None:
            return False
        grand = outline.grand is not None
        named = signs.is_pivot or (grand and signs.word[rows[outline.grand]] == Word.SUM)
        # Where every value comes twice, a row that equals the one before it shows nothing.
        score = outline.surprise - _GROUP * len(outline.totals) + _MISS * grand - (not signs.labels)
        score = max(score, _SURE) if named and outline.surprise else score
        # A journal's entries add up in the same way, but its rows have more labels than a name.
        if score >= _SURE and (named or len(signs.labels) < 2):
            self.sure[rows[outline.totals]] = True
            if signs.has_one_label:
                ends = np.append(rows, self.size)
                self.headed = [
                    g._replace(head=int(ends[g.head]), end=int(ends[g.end])) for g in outline.headed
                ]
            return True
        if score >= _DOUBTFUL + (not grand):
            self._outline_doubts = rows[outline.totals].tolist()
            self.doubtful[self._outline_doubts] = True
        return False


def _is_statistic(stated: Floats, data: Floats) -> bool:
    """Whether each stated number is its column's mean, median, extreme, count or deviation, rounded."""
    known = pd.DataFrame(data).agg(["mean", "median", "min", "max", "count", "std"]).to_numpy()
    rounded = np.array([np.round(known, decimals) for decimals in (0, 1, 2)])
    fits = np.isclose(known, stated, rtol=1e-3).any(axis=0) | np.isclose(rounded, stated).any(axis=(0, 1))
    return len(data) > 2 and bool((fits | np.isnan(stated)).all())


def _adds_up(values: Floats) -> bool:
    """A quick test of whether a row at either end could be the sum, or the mean, of the others."""
    values = np.where(np.isnan(values), 0, values)
    foot, total = values[-FOOT_ROWS:], values.sum()
    stated, others = np.append(foot, values[0]), total - np.append(np.cumsum(foot[::-1])[::-1], values[0])
    near = (np.abs(stated - others) <= ROUNDING * np.abs(others)).any()
    summed = near and sum_surprise(stated, others, np.full(len(stated), len(values)), step_of(values)).any()
    return bool(summed or abs(values[-1] - total / len(values)) <= 0.005)
