"""Divides rows into training (0), validation (1), test (2) and unused (3), or into folds."""

import hashlib
import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import percent

TRAINING, VALIDATION, TEST, UNUSED = range(4)
_BLOCK = 10


def holdout_shares(validation: float | None, test: float | None) -> tuple[float, float]:
    """The validation and test shares. By default 40% is held out, at least 20% of the rows to validate."""
    test = test or 0.0
    validation = max(0.4 - test, 0.2) if validation is None else validation
    if validation + test >= 1 - 1e-12:
        raise SheetminerError(
            f"`validation` ({percent(validation)}) and `test` ({percent(test)}) leave no rows for training.",
            option="validation",
        )
    return validation, test


def _rounded(value: float) -> int:
    return math.floor(value + 0.5 + 1e-9)


def holdout_counts(rows: int, validation: float, test: float) -> tuple[int, int]:
    """The nearest whole counts that leave a row for training."""
    tested = min(_rounded(rows * test), rows - 1)
    return min(_rounded(rows * validation), rows - 1 - tested), tested


def apportion(total: int, sizes: Ints, caps: Ints) -> Ints:
    """Whole counts in proportion to `sizes`, by largest remainder, that sum to `total` if `caps` allow."""
    quotas = sizes * (total / np.maximum(1, sizes.sum()))
    counts = np.minimum(np.floor(quotas + 1e-9).astype(int), caps)
    while (short := total - counts.sum()) > 0 and (counts < caps).any():
        with_room = np.flatnonzero(counts < caps)
        counts[with_room[np.argsort((counts - quotas)[with_room].round(9), kind="stable")[:short]]] += 1
    return counts


def shuffled_ranks(strata: Ints, seed: int) -> Ints:
    """Each row's place in a random order of its own stratum."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sizes = np.bincount(strata)
    ranks = np.empty(len(strata), int)
    ranks[order] = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def sample_rows(rows: int, most: int, seed: int) -> Ints:
    """The positions of at most so many rows, drawn at random, in order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])


def _stratum_codes(rows: int, strata: Array | None) -> Ints:
    """Numbered by first appearance, so that a draw does not depend on how the classes are spelt."""
    return np.zeros(rows, int) if strata is None else pd.factorize(strata, use_na_sentinel=False)[0]


def _whole_groups(groups: Ints, strata: Array | None) -> tuple[Ints, Ints]:
    """Each row's group, numbered by first appearance, and each group's stratum: the rarest that it has."""
    groups, codes = pd.factorize(groups)[0], _stratum_codes(len(groups), strata)
    rarest_last = np.argsort(-np.bincount(codes)[codes], kind="stable")
    of_group = np.zeros(groups.max() + 1, int)
    of_group[groups[rarest_last]] = codes[rarest_last]
    return groups, of_group


def grouped_split(
    groups: Ints, validation: float, test: float, seed: int, strata: Array | None = None
) -> Ints:
    """Each row's partition, with every group on one side. Every stratum keeps a group in training."""
    groups, of_group = _whole_groups(groups, strata)
    sizes, ranks = np.bincount(groups), shuffled_ranks(of_group, seed)
    order, totals = np.lexsort((ranks, of_group)), np.bincount(of_group, sizes)
    middles = np.empty(len(sizes))
    middles[order] = sizes[order].cumsum() - sizes[order] / 2
    places = (middles - (totals.cumsum() - totals)[of_group]) / totals[of_group]
    parts = _by_share(places, validation, test)
    return np.where(ranks == np.bincount(of_group)[of_group] - 1, TRAINING, parts)[groups]


def random_split(
    rows: int,
    validation: float,
    test: float,
    seed: int,
    strata: Array | None = None,
    groups: Ints | None = None,
) -> Ints:
    """Each row's partition, in exact counts but for groups. Every stratum keeps a row in training."""
    if groups is not None:
        return grouped_split(groups, validation, test, seed, strata)
    validated, tested = holdout_counts(rows, validation, test)
    if not validated + tested:
        return np.full(rows, TRAINING)
    codes = _stratum_codes(rows, strata)
    sizes = np.bincount(codes)
    held = apportion(validated + tested, sizes, sizes - 1)
    in_test = apportion(_rounded(held.sum() * tested / max(1, validated + tested)), held, held)
    ranks = shuffled_ranks(codes, seed)
    return np.where(ranks < in_test[codes], TEST, np.where(ranks < held[codes], VALIDATION, TRAINING))


def split_by_place(rows: int, validation: float, test: float, seed: Sequence[int]) -> Ints:
    """Each row's partition, which later rows do not change. Every ten rows are divided in proportion."""
    draws = np.random.default_rng(seed).random((-(-rows // _BLOCK), _BLOCK + 1))
    places = (draws[:, 1:].argsort(axis=1) + draws[:, :1]) / _BLOCK
    return _by_share(places.ravel()[:rows], validation, test)


def split_by_id(ids: Iterable[str], validation: float, test: float, seed: int) -> Ints:
    """Each row's partition, which depends on its id alone."""
    digests = b"".join(hashlib.blake2b(f"{seed} {one}".encode(), digest_size=4).digest() for one in ids)
    return _by_share(np.frombuffer(digests, "<u4") / 2**32, validation, test)


def _by_share(places: Floats, validation: float, test: float) -> Ints:
    return np.where(places < test, TEST, np.where(places < test + validation, VALIDATION, TRAINING))


def oversampled_split(
    is_event: Mask, validation: float, test: float, seed: int, groups: Ints | None = None
) -> Ints:
    """Each row's partition: training is half events, and held-out rows keep the original rate."""
    if groups is not None:
        parts = grouped_split(groups, validation, test, seed, is_event)
        spare = np.random.default_rng(seed).permutation(np.flatnonzero((parts == TRAINING) & ~is_event))
        parts[spare[((parts == TRAINING) & is_event).sum() :]] = UNUSED
        return parts
    events, others = int(is_event.sum()), int((~is_event).sum())
    held = np.array(holdout_counts(events, validation, test))
    trained = events - held.sum()
    others_held = np.array([_rounded(count * others / events) for count in held])
    bounds = np.cumsum([[trained, *others_held], [trained, *held]], axis=1)
    ranks = shuffled_ranks(is_event.astype(int), seed)
    return (ranks[:, None] >= bounds[is_event.astype(int)]).sum(axis=1)


def ordered_split(times: Floats, validation: float, test: float, groups: Ints | None = None) -> Ints:
    """Each row's partition, the earliest training. Equal times stay together, and blanks are unused.

    A group goes whole, by its first time.
    """
    if groups is not None:
        times = pd.Series(times).groupby(groups).transform("min").to_numpy()
    dated = np.sort(times[~np.isnan(times)])
    validated, tested = holdout_counts(len(dated), validation, test)
    last_trained, last_validated = dated[len(dated) - validated - tested - 1], dated[len(dated) - tested - 1]
    return np.where(np.isnan(times), UNUSED, (times > last_trained).astype(int) + (times > last_validated))


def fold_numbers(
    rows: int, folds: int, seed: int, strata: Array | None = None, groups: Ints | None = None
) -> Ints:
    """Folds of near-equal size, each with its share of every stratum. A group lies in one fold."""
    if groups is not None:
        groups, of_group = _whole_groups(groups, strata)
        return fold_numbers(len(of_group), folds, seed, of_group)[groups]
    codes = _stratum_codes(rows, strata)
    sizes = np.bincount(codes)
    return (shuffled_ranks(codes, seed) + (np.cumsum(sizes) - sizes)[codes]) % folds
