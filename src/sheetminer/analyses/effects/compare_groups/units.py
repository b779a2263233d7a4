"""Turns a table's rows into the independent units that a test needs: rows, customers, pairs or counts."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, is_whole, kind_of, label, levels, numbers
from sheetminer.core.notices import Code
from sheetminer.core.words import count, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.schema.labels import event_flags, is_negated
from sheetminer.schema.naming import mentions, names_a_record, names_a_size
from sheetminer.stats.inference.differences import Sample
from sheetminer.stats.scores.metrics import ratio

_MOST_CATEGORIES, _FEWEST_UNITS, _FEWEST_REPEATS = 20, 10, 10
_UNEVEN, _FEWEST_CLUSTERS, _UNLIKE = 1.02, 5, 0.05


@dataclass(frozen=True)
class Units:
    arm: Ints
    values: Floats
    """A column for the amount or the event, or one for each category."""
    counts: Floats
    """How many units each row stands for."""
    rows: Ints
    """A row of the table behind each."""
    measures: list[str]
    """What each column of `values` is the mean of."""
    shares: bool
    """The means are shares, and not amounts."""
    noun: str = "row"
    pair: Ints | None = None
    cluster: Ints | None = None
    """Those of one customer or one day go together. That widens a test, and moves no mean."""

    @property
    def is_binary(self) -> bool:
        return self.shares and self.cluster is None and bool(((self.values == 0) | (self.values == 1)).all())

    def sample(self, arm: int, at: int) -> Sample:
        """One group's values of the measure `at`."""
        own = self.arm == arm
        if self.cluster is None:
            return Sample.of(self.values[own, at], self.counts[own])
        return Sample.of_clusters(self.values[own, at], self.counts[own], self.cluster[own])

    def sizes(self, groups: int) -> Floats:
        """How many of them, or of their clusters, each group has."""
        if self.cluster is None:
            return np.bincount(self.arm, self.counts, groups).astype(float)
        return np.array([len(np.unique(self.cluster[self.arm == arm])) for arm in range(groups)], float)

    def pairs(self, arm: int, at: int) -> tuple[Floats, Floats]:
        """The values in one group and in the control, of those who were measured in both."""
        assert self.pair is not None
        ours, theirs = self.arm == arm, self.arm == 0
        _, after, before = np.intersect1d(self.pair[ours], self.pair[theirs], return_indices=True)
        return self.values[ours, at][after], self.values[theirs, at][before]

    def means(self, arm: int, at: int) -> tuple[float, float]:
        """The means of one group and of the control, over the units that their test compares."""
        if self.pair is None:
            return self.sample(arm, at).mean, self.sample(0, at).mean
        after, before = self.pairs(arm, at)
        return float(after.mean()), float(before.mean())

    def take(self, chosen: Ints) -> "Units":
        pair, cluster = (None if one is None else one[chosen] for one in (self.pair, self.cluster))
        return replace(
            self,
            arm=self.arm[chosen],
            values=self.values[chosen],
            counts=self.counts[chosen],
            rows=self.rows[chosen],
            pair=pair,
            cluster=cluster,
        )


def of_rows(data: Dataset, arm: Ints, value: str, event: str | None, counts: str | None) -> Units:
    column, rows = data[value], np.arange(len(data))
    weights = np.ones(len(data)) if counts is None else _whole_numbers(data, counts, "counts")
    is_number = kind_of(column) is ColumnKind.NUMBER
    if event is not None or (column.nunique() == 2 and (not is_number or set(column) == {0, 1})):
        # Of Bought and Not bought, the rate that anyone would quote is the first's.
        affirmed = [one for one in column.unique() if not is_negated(one)]
        flags, name = event_flags(column, affirmed[0] if event is None and len(affirmed) == 1 else event)
        return Units(arm, flags[:, None], weights, rows, [f"{value} = {label(name)}"], True)
    if is_number or column.nunique() < 2:
        return Units(arm, numbers(column)[:, None], weights, rows, [value], False)
    codes, classes = levels(column)
    if len(classes) > _MOST_CATEGORIES:
        raise SheetminerError(
            f'"{value}" has {len(classes):,} different values, and at most {_MOST_CATEGORIES} categories can '
            "be compared. Name one in `event`.",
            option="event",
            column=value,
        )
    return Units(
        arm, np.eye(len(classes))[codes], weights, rows, [f"{value} = {label(one)}" for one in classes], True
    )


def of_totals(data: Dataset, arm: Ints, value: str, out_of: str) -> Units:
    """Each row says how many of so many had the event."""
    events, totals = _whole_numbers(data, value, "value"), _whole_numbers(data, out_of, "out_of")
    if (events > totals).any():
        raise SheetminerError(
            f'Row {data.rows[(events > totals).argmax()]:,} has more "{value}" than "{out_of}". Check '
            "`out_of`.",
            option="out_of",
            column=out_of,
        )
    flags = np.repeat([1.0, 0.0], len(data))[:, None]
    rows = np.tile(np.arange(len(data)), 2)
    return Units(
        arm[rows], flags, np.r_[events, totals - events], rows, [f"{value} out of {out_of}"], True, "case"
    )


def with_rows_as_clusters(units: Units, data: Dataset) -> Units:
    """For counts out of totals: where rows differ by more than chance, their cases go together."""
    from scipy.special import chdtrc

    events, totals = (
        np.bincount(units.rows, units.counts * units.values[:, 0]),
        np.bincount(units.rows, units.counts),
    )
    arm, used = units.arm[: len(totals)], totals > 0
    rates = (np.bincount(arm, events) / np.bincount(arm, totals))[arm]
    spread = ratio((events - totals * rates) ** 2, totals * rates * (1 - rates))
    rows = np.bincount(arm, used)
    if rows.min() < _FEWEST_CLUSTERS or chdtrc(rows.sum() - len(rows), np.nansum(spread)) > _UNLIKE:
        return units
    data.note(
        "The rate differs from row to row by more than chance, so the test goes by the spread of the rows.",
        Code.DECIDING_CHOICE,
    )
    return replace(units, cluster=units.rows, noun="row").take(np.flatnonzero(units.counts))


def _may_be_totals(data: Dataset, by: str, value: str) -> list[str]:
    """The columns of which `value` could count a part."""
    wholes = [name for name in data.columns if name not in (by, value) and is_whole(data[name])]
    return [name for name in wholes if is_whole(data[value]) and (data[name] >= data[value]).all()]


def refuse_uneven_totals(data: Dataset, arm: Ints, by: str, value: str) -> None:
    """Asks what a count is out of, where a group may have more of it only because its rows are larger."""
    meaning = data.meaning(value)
    if not (meaning.adds_up or meaning.may_not_add_up) or mentions(value, "money"):
        return
    sizes = [name for name in _may_be_totals(data, by, value) if names_a_size(name)]
    means = [data[name].groupby(arm).mean() for name in sizes]
    if data[value].min() >= 0 and any(one.max() > _UNEVEN * one.min() for one in means):
        raise SheetminerError(
            f'The groups differ in {quoted(sizes)}. Is "{value}" a count out of that? A rate allows for the '
            f'difference, and an average per row does not. Name the column in `out_of`, or name "{value}" '
            "itself to compare its average.",
            option="out_of",
            choices=[*sizes, value],
        )


def totals_column(data: Dataset, by: str, value: str) -> str:
    """In a table with one row for each group, the column that `value` is a count out of."""
    fitting = _may_be_totals(data, by, value)
    # Such a column may as well count those who did not, which would give other rates.
    totals = [name for name in fitting if names_a_size(name) is not False]
    if len(totals) != 1 or not names_a_size(totals[0]):
        raise SheetminerError(
            f'Each group has one row. If "{value}" counts those who responded, what is it out of? That '
            "decides each group's rate. Name the column with each group's size in `out_of`.",
            option="out_of",
            choices=fitting,
        )
    data.note(
        f'"{value}" was taken as a count out of "{totals[0]}". Set `out_of` to change that.',
        Code.COLUMN_CHOSEN,
        totals[0],
    )
    return totals[0]


def _whole_numbers(data: Dataset, name: str, option: str) -> Floats:
    values = numbers(data[name])
    if not ((values >= 0) & (values % 1 == 0)).all():
        raise SheetminerError(
            f'"{name}" must hold a count in every row. Check `{option}`.', option=option, column=name
        )
    return values


def repeating_unit(data: Dataset, arm: Ints, besides: list[str]) -> str | None:
    """A column that names who each row is about, where many have several rows."""
    found = {}
    for name in (one for one in data.columns if one not in besides and not data[one].hasnans):
        named = data.meaning(name).is_code or names_a_record(name)
        if named or kind_of(data[name]) is ColumnKind.TEXT:
            codes, values = pd.factorize(data[name])
            cells = len(pd.unique(codes * (arm.max() + 1) + arm))
            # Chance would spread a region or a product over the groups; whoever was assigned stays in one.
            nested = cells == len(values) and len(data) - cells >= _FEWEST_REPEATS
            if len(values) >= _FEWEST_UNITS and (
                nested or (named and cells == len(data) == len(values) * (arm.max() + 1))
            ):
                found[name] = len(values)
    return min(found, key=found.__getitem__) if found else None


def by_unit(units: Units, data: Dataset, column: str, option: str) -> Units:
    """The rows in clusters, one for each unit. Units that are in several groups are pairs of means."""
    units = units.take(np.flatnonzero(units.counts))
    who = levels(data[column])[0][units.rows]
    if (who < 0).any():
        raise SheetminerError(
            f'"{column}" is blank in {count((who < 0).sum(), "row")}. Fill it in, or filter those rows out.',
            option=option,
            column=column,
        )
    keys, first, place = np.unique(
        who * (units.arm.max() + 1) + units.arm, return_index=True, return_inverse=True
    )
    shared = np.bincount(who[first])[who[first]] > 1
    paired = option == "paired" or shared.mean() > 0.5
    stray = (shared != paired) & shared.any()
    if stray.any():
        why = "having nothing to be paired with" if paired else "being in more than one group"
        data.note(
            f'Left out for {why}: {count(len(set(who[first][stray])), "value")} of "{column}".',
            Code.ROWS_LEFT_OUT,
            column,
        )
    if repeats := len(keys) < len(who):
        how = "were averaged, and count as one" if paired else "count as one in the test"
        said = (
            f"The rows of each {quoted([column])} {how}: {len(who):,} rows make {count(len(keys), 'case')}."
        )
        data.note(said, Code.VALUES_CHANGED if paired else Code.DECIDING_CHOICE, column)
    if not paired:
        clustered = replace(units, noun="case", cluster=place if repeats or units.counts.max() > 1 else None)
        return clustered.take(np.flatnonzero(~stray[place]))
    sizes = np.bincount(place, units.counts)
    means = np.column_stack([np.bincount(place, one * units.counts) / sizes for one in units.values.T])
    pairs = replace(units.take(first), values=means, counts=np.ones(len(keys)), noun="case", pair=who[first])
    return pairs.take(np.flatnonzero(~stray))
