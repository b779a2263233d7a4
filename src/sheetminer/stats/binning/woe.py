"""A column's bins against a two-class target: fitting them, naming them, and coding new values."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import BLANK, ColumnKind, find_class, kind_of, label, levels, numbers
from sheetminer.core.names import folded
from sheetminer.core.stored import Stored
from sheetminer.core.words import listing
from sheetminer.stats.binning.cut_search import ValueCounts, best_edges, searched_df
from sheetminer.stats.binning.information_value import Evidence
from sheetminer.stats.missing_codes import beyond, fenced, find_sentinels, with_sentinel_labels
from sheetminer.stats.scores.metrics import ratio

UNSEEN = -1
MIN_SHARE = 0.05
DEFAULT_MOST_BINS = 10
MOST_BINS = 50
FEW_VALUES = 10
_EXPECTED_OF_RARER_CLASS = 5


@dataclass(frozen=True, eq=False)
class WoeBins(Stored):
    labels: list[str]
    events: Ints
    non_events: Ints
    has_blank: bool
    """The last bin holds the blanks."""
    df: float
    """The freedom that the bins had to fit the target, which is more when their cuts were searched for."""
    cuts: Floats | None = None
    """For a numeric column. A value that equals a cut belongs to the bin above it."""
    levels: dict[str, int] = field(default_factory=dict)
    """For a category: the bin of each level."""
    pooled: int = 0
    """How many rare levels share a bin."""
    sentinels: list[float] = field(default_factory=list)
    """Codes such as −999, which have the bins at either end."""

    @property
    def evidence(self) -> Evidence:
        return Evidence.of(self.events, self.non_events)

    @property
    def woe(self) -> Floats:
        return self.evidence.woe

    @property
    def iv(self) -> float:
        return self.evidence.iv

    @property
    def chance(self) -> float:
        return self.evidence.chance(self.df)

    def index(self, column: pd.Series) -> Ints:
        """Each value's bin, or UNSEEN for a level or a blank that the fitted rows did not have."""
        blank = len(self.labels) - 1 if self.has_blank else UNSEEN
        if self.cuts is not None:
            values = numbers(column)
            return np.where(np.isnan(values), blank, np.searchsorted(self.cuts, values, side="right"))
        codes, found = pd.factorize(column)
        # Case and spacing matter only where they tell levels apart.
        loose = {folded(level): place for level, place in self.levels.items()}
        texts = map(label, found.tolist())
        places = [self.levels[t] if t in self.levels else loose.get(folded(t), UNSEEN) for t in texts]
        return np.array([*places, blank])[codes]

    def code(self, column: pd.Series) -> Floats:
        """Each value's WoE. What is unseen gets 0, the average of the fitted rows."""
        return np.append(self.woe, 0.0)[self.index(column)]

    def evidence_in(self, column: pd.Series, is_event: Mask) -> Evidence:
        """How other rows fall in these bins, with one more bin for what is unseen."""
        size = len(self.labels) + 1
        return Evidence.of(*_counts(self.index(column) % size, is_event, size))

    def weighted(self, column: pd.Series, is_event: Mask, weights: Floats) -> "WoeBins":
        """The same bins, with each of the fitted rows counted by its weight."""
        both: Array = np.bincount(2 * self.index(column) + is_event, weights, 2 * len(self.labels))
        return replace(self, events=both[1::2].copy(), non_events=both[::2].copy())

    def table(self) -> pd.DataFrame:
        evidence, rows = self.evidence, self.events + self.non_events
        flags = {"no rows": rows == 0, "no events": self.events == 0, "only events": self.non_events == 0}
        return pd.DataFrame(
            {
                "bin": self.labels,
                "rows": rows,
                "share": rows / rows.sum(),
                "events": self.events,
                "non_events": self.non_events,
                "event_rate": ratio(self.events, rows),
                "woe": evidence.woe,
                "iv": evidence.contributions,
                "flag": np.select(list(flags.values()), list(flags), ""),
            }
        )


def fit_bins(
    column: pd.Series,
    is_event: Mask,
    *,
    categorical: bool = False,
    most: int | None = None,
    cuts: Sequence[float] | None = None,
    groups: Sequence[Sequence[str]] = (),
    monotone: bool = False,
    min_share: float = MIN_SHARE,
) -> WoeBins:
    """Bins for a column, from rows that all have a target. Anything but numbers is a category.

    Numbers take the given `cuts`, or else the best cuts for at most `most` bins. A category has a bin for
    each level, except for the levels that `groups` join and for rare ones. Blanks have a further bin, and
    so has each sentinel unless given cuts reach it.
    """
    if is_event.all() or not is_event.any():
        raise SheetminerError("Weight of evidence needs both events and non-events among the rows it uses.")
    least_rows = math.ceil(round(min_share * len(column), 6))
    if categorical or kind_of(column) is not ColumnKind.NUMBER or column.isna().all():
        return _category_bins(column, is_event, groups, least_rows)
    tally = ValueCounts.of(numbers(column), is_event)
    whole = Evidence.of(*_counts(np.zeros(len(column), int), is_event, 1))
    sentinels = find_sentinels(tally.values, np.diff(tally.rows).astype(float))
    sentinels = sentinels if cuts is None else beyond(np.asarray(cuts, float), sentinels)
    everything = tally
    if sentinels:
        values = numbers(column)
        tally = ValueCounts.of(np.where(np.isin(values, sentinels), np.nan, values), is_event)
    edges: Ints = np.arange(len(tally.values) + 1)
    if cuts is not None:
        points = np.unique(np.array(cuts, dtype=float))
        edges = np.r_[0, np.searchsorted(tally.values, points), len(tally.values)]
        names, df = range_labels(points), float(len(points))
    elif len(tally.values) <= min(FEW_VALUES, most or FEW_VALUES) and not (
        monotone and _is_non_monotone(tally, whole)
    ):
        points = tally.values[:-1] / 2 + tally.values[1:] / 2
        points = np.where(points > tally.values[:-1], points, tally.values[1:])
        names, df = [label(value) for value in tally.values], float(len(points))
    else:
        limit, penalised = most or DEFAULT_MOST_BINS, most is None
        edges = best_edges(
            tally, whole, most=limit, least_rows=least_rows, monotone=monotone, penalised=penalised
        )
        points = np.array([tally.cut_before(at) for at in edges[1:-1]], dtype=float)
        names, df = range_labels(points), searched_df(len(edges) - 1, len(tally.values))
    if sentinels:
        tally, points = everything, fenced(points, sentinels)
        edges = np.r_[0, np.searchsorted(tally.values, points), len(tally.values)]
        names, df = with_sentinel_labels(names, sentinels), df + len(sentinels)
    rows, events = np.diff(tally.rows[edges]), np.diff(tally.events[edges])
    blanks = len(column) - int(rows.sum())
    if blanks:
        rows, events = np.r_[rows, blanks], np.r_[events, whole.total_events - events.sum()]
        names, df = [*names, BLANK], df + 1
    return WoeBins(names, events, rows - events, bool(blanks), df, points, sentinels=sentinels)


def _counts(bins: Ints, is_event: Mask, size: int) -> tuple[Ints, Ints]:
    both = np.bincount(2 * bins + is_event, minlength=2 * size)
    return both[1::2].copy(), both[::2].copy()


def _is_non_monotone(tally: ValueCounts, whole: Evidence) -> bool:
    events = np.diff(tally.events)
    steps = np.diff(replace(whole, events=events, non_events=np.diff(tally.rows) - events).woe)
    return bool((steps > 0).any() and (steps < 0).any())


def range_labels(cuts: Floats) -> list[str]:
    shown = [label(cut) for cut in cuts.tolist()]
    if not shown:
        return ["any number"]
    return [f"< {shown[0]}", *(f"{a} to < {b}" for a, b in itertools.pairwise(shown)), f"≥ {shown[-1]}"]


def _category_bins(
    column: pd.Series, is_event: Mask, groups: Sequence[Sequence[str]], least_rows: int
) -> WoeBins:
    codes, values = levels(column)
    names = [label(value) for value in values]
    members = [sorted({find_class(level, values, str(column.name)) for level in group}) for group in groups]
    grouped = set(itertools.chain(*members))
    if len(grouped) < sum(map(len, members)):
        raise SheetminerError(
            f'A level of "{column.name}" is in two of the bins that were given.',
            column=column.name,
            option="bins",
        )
    free = np.setdiff1d(np.arange(len(names)), list(grouped))
    by_code = Evidence.of(*_counts(codes % (len(names) + 1), is_event, len(names) + 1))
    rare = _rare_levels(by_code, free, least_rows) if len(names) > FEW_VALUES else []
    members = sorted(members + [[at] for at in set(range(len(names))) - grouped - set(rare)])
    labels = [listing(names[at] for at in group) for group in members]
    if rare:
        members, labels = [*members, rare], [*labels, f"({len(rare):,} rare levels)"]
    by_level = {names[at]: place for place, group in enumerate(members) for at in group}
    has_blank = bool((codes < 0).any())
    labels += [BLANK] if has_blank else []
    bins = np.array([*(by_level[name] for name in names), len(members)])[codes]
    events, non_events = _counts(bins, is_event, len(labels))
    return WoeBins(labels, events, non_events, has_blank, len(labels) - 1, levels=by_level, pooled=len(rare))


def _rare_levels(by_level: Evidence, among: Ints, least_rows: int) -> list[int]:
    """The levels to pool: those under `least_rows`, unless they differ by more than chance would make them.

    Where they do differ, only those too small to expect a handful of the rarer class are pooled.
    """
    sizes = by_level.events + by_level.non_events
    rarer_share = min(by_level.total_events, by_level.total_non_events) / sizes.sum()
    small = among[sizes[among] < least_rows]
    tiny = sizes[small] < round(_EXPECTED_OF_RARER_CLASS / rarer_share)
    sides = by_level.events, by_level.non_events
    apart = Evidence.of(*(np.r_[side[small[~tiny]], side[small[tiny]].sum()] for side in sides))
    differ = apart.iv > 0 and apart.iv > apart.chance(int((~tiny).sum() + tiny.any()) - 1)
    rare = small[tiny] if differ else small
    return rare.tolist() if len(rare) > 1 else []
