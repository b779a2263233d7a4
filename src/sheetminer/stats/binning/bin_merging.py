"""Merges bins until each is large enough to trust, and the risk runs one way along a number."""

import math
from dataclasses import replace

import numpy as np

from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.words import listing
from sheetminer.stats.binning.woe import MIN_SHARE, WoeBins, range_labels


def merged(bins: WoeBins, monotone: bool) -> WoeBins:
    """With no bin under MIN_SHARE of the rows or without both classes, apart from blanks and sentinels.

    Such a bin joins the one whose event rate is nearest: for a number, one of its two neighbours. The last
    two stay apart if they differ by more than chance, or a flag that rules the event out would say nothing.
    """
    least = math.ceil(round(MIN_SHARE * (bins.events + bins.non_events).sum(), 6))
    low = sum(value < 0 for value in bins.sentinels)
    while (end := len(bins.labels) - bins.has_blank - len(bins.sentinels) + low) - low > 1:
        events, rows = bins.events[low:end], (bins.events + bins.non_events)[low:end]
        rates, is_number = events / np.maximum(rows, 1e-300), bins.cuts is not None
        weak = (rows < least) | (events == 0) | (events == rows)
        if len(rows) == 2 and bins.iv > bins.chance:
            break
        if weak.any():
            at = int(np.where(weak, rows, np.inf).argmin())
            apart = np.abs(np.arange(len(rows)) - at)
            allowed = apart == 1 if is_number else apart > 0
            other = int(np.where(allowed, np.abs(rates - rates[at]), np.inf).argmin())
        elif monotone and is_number and (steps := _steps(rates, rows)).min() < 0:
            at = int(steps.argmin())
            other = at + 1
        else:
            break
        bins = _joined(bins, low + min(at, other), low + max(at, other), slice(low, end - 1))
    return bins


def _steps(rates: Floats, rows: Ints) -> Floats:
    """From each bin's rate to the next, with the overall direction as positive."""
    trend = (rows * (rates - np.average(rates, weights=rows))) @ np.arange(len(rates))
    return np.diff(rates) * (1 if trend >= 0 else -1)


def _joined(bins: WoeBins, kept: int, gone: int, ordinary: slice) -> WoeBins:
    """`ordinary` are the bins that hold neither blanks nor a sentinel, afterwards."""
    events, non_events = bins.events.copy(), bins.non_events.copy()
    events[kept] += events[gone]
    non_events[kept] += non_events[gone]
    labels = [*bins.labels[:gone], *bins.labels[gone + 1 :]]
    bins = replace(bins, events=np.delete(events, gone), non_events=np.delete(non_events, gone))
    if bins.cuts is not None:
        cuts = np.delete(bins.cuts, kept)
        labels[ordinary] = range_labels(cuts[ordinary.start : ordinary.stop - 1])
        return replace(bins, cuts=cuts, labels=labels)
    levels = {name: kept if at == gone else at - (at > gone) for name, at in bins.levels.items()}
    labels[kept] = listing((name for name, at in levels.items() if at == kept), most=30)
    return replace(bins, levels=levels, labels=labels)
