"""What a model loses on rows that it has not seen, when one input is shuffled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.core.progress import track
from sheetminer.models.base import Training
from sheetminer.models.input_strength import strengths
from sheetminer.models.model import Model
from sheetminer.preprocessing.encoding import Encoded
from sheetminer.stats.scores.metrics import mean, standard_error

MOST_SETS = 40
_ALIKE, _CANCELLING = 0.95, 0.7
_FEWEST_ROWS, _MOST_ROWS, _MOST_SHUFFLES = 300, 5_000, 10
_FEWEST_PREDICTIONS, _ROWS_TESTED_WHOLE = 4_000, 1_000
_CELLS_AT_ONCE = 1_000_000
_EXTREME = 0.01
# The share of a model's moves that unseen rows bear out: what is usual, its SD, and the most that counts.
_USUALLY_BORNE_OUT, _BORNE_OUT_VARIES, _MOST_BORNE_OUT = 0.8, 0.35, 1.5


@dataclass(frozen=True)
class Importance:
    columns: list[str]
    """Near-duplicates, or inputs that cancel each other, which are shuffled together."""
    rise: float
    """In the mean squared error, as a share of it. NaN for an input that was not tested."""
    error: float
    """The standard error of that."""
    moved: float
    """The mean squared change in the predictions, likewise. A model that is right has that rise."""

    @property
    def effect(self) -> float:
        """How far it moves the predictions, as far as the rise bears that out.

        The rise alone would order the inputs by the luck of a few hundred outcomes.
        """
        if not self.moved > 0:
            return 0.0
        trust = 1 / (1 + (self.error / self.moved / _BORNE_OUT_VARIES) ** 2)
        borne_out = trust * self.rise / self.moved + (1 - trust) * _USUALLY_BORNE_OUT
        return self.moved * float(np.clip(borne_out, 0, _MOST_BORNE_OUT))

    @property
    def clarity(self) -> float:
        return self.rise / max(self.error, 1e-12)


def importances(model: Model, rows: Training, training: Training) -> list[Importance]:
    """Strongest first. `training` shows which inputs are near-duplicates, and sets the effort."""
    sets, random = _alike(training.sample(_MOST_ROWS // 5).x), np.random.default_rng(rows.seed)
    sets, untested = _most_promising(sets, training)
    predictions = max(len(training.y), min(_FEWEST_PREDICTIONS, 4 * len(training.y)))
    if model.predictor.holds_training_rows:  # Each prediction compares a row with all of them.
        predictions = min(predictions, _FEWEST_PREDICTIONS)
    # On a part of a few hundred rows, a strong input's error can outweigh its rise.
    whole = 0 if model.predictor.holds_training_rows else min(len(rows.y), _ROWS_TESTED_WHOLE)
    size = int(np.clip(predictions // len(sets), max(_FEWEST_ROWS, whole), _MOST_ROWS))
    donors, rows = rows.x.values, _telling_sample(rows, size, random)
    shuffles = int(np.clip(size // len(rows.y), 1, _MOST_SHUFFLES))
    model = replace(model, predictor=model.predictor.lighter())
    # Each row takes its values from another, the same for every input, so that inputs are compared fairly.
    others = donors[np.concatenate([random.permutation(len(donors))[: len(rows.y)] for _ in range(shuffles)])]
    repeated = rows.take(np.tile(np.arange(len(rows.y)), shuffles))
    ends = (0, 1) if rows.target.classes else np.quantile(training.y, [_EXTREME, 1 - _EXTREME])
    # A few huge rows would otherwise be all that counts. A target that is mostly one value has only those.
    low, high = ends if ends[0] < ends[1] else (-np.inf, np.inf)
    outcomes = repeated.target.outcomes(repeated.y).clip(low, high)
    before = np.tile(_predicted(model, rows), (shuffles, 1))
    errors = ((before.clip(low, high) - outcomes) ** 2).sum(axis=1)
    level, found = mean(errors, repeated.weights) or 1.0, []
    shuffled = list(_shuffled(model, repeated, others, sets, before))
    if len(joined := _cancelling(sets, [(after - before).ravel() for after in shuffled])) < len(sets):
        sets, shuffled = joined, list(_shuffled(model, repeated, others, joined, before))
    for inputs, after in zip(sets, shuffled, strict=True):
        rises = ((after.clip(low, high) - outcomes) ** 2).sum(axis=1) - errors
        rises = rises.reshape(shuffles, -1).mean(axis=0) / level
        moves = ((after.clip(low, high) - before.clip(low, high)) ** 2).sum(axis=1) / level
        columns = list(dict.fromkeys(rows.x.inputs[at].column for at in inputs))
        error = standard_error(rises, rows.weights, rows.groups)
        found.append(Importance(columns, mean(rises, rows.weights), error, mean(moves, repeated.weights)))
    return _ranked(found) + [Importance([name], np.nan, np.nan, np.nan) for name in untested]


def pooled(folds: Sequence[Sequence[Importance]]) -> list[Importance]:
    """The mean of what was found on several folds of about one size, strongest first."""
    sets = defaultdict(list)
    for one in chain(*folds):
        sets[tuple(one.columns)].append((one.rise, one.error, one.moved))
    # Two inputs may cancel in one fold alone, so each column goes with its commonest set.
    owners = {name: columns for columns in sorted(sets, key=lambda one: len(sets[one])) for name in columns}
    found = [
        Importance(
            [name for name in columns if owners[name] == columns],
            rises.mean(),
            float(np.linalg.norm(errors)) / len(errors),
            moves.mean(),
        )
        for columns, figures in sets.items()
        if any(owners[name] == columns for name in columns)
        for rises, errors, moves in [np.array(figures).T]
    ]
    return _ranked([one for one in found if not np.isnan(one.rise)]) + [
        one for one in found if np.isnan(one.rise)
    ]


def _ranked(found: list[Importance]) -> list[Importance]:
    return sorted(found, key=lambda one: (-round(one.effect, 10), -round(one.rise, 10)))


def _most_promising(sets: list[Ints], training: Training) -> tuple[list[Ints], list[str]]:
    """The sets to shuffle, which in a wide table are those that predict best alone, and the other columns."""
    if len(sets) <= MOST_SETS:
        return sets, []
    inputs, alone = training.x.inputs, strengths(training.sample(_MOST_ROWS))
    ranked = sorted(sets, key=lambda one: -max(alone[inputs[at].name] for at in one))
    return ranked[:MOST_SETS], list(
        dict.fromkeys(inputs[at].column for one in ranked[MOST_SETS:] for at in one)
    )


def _predicted(model: Model, rows: Training) -> Floats:
    return model.calibrated(model.predict(rows.x))


def _shuffled(
    model: Model, rows: Training, others: Floats, sets: list[Ints], before: Floats
) -> Iterator[Floats]:
    """Each row's predictions with each set of inputs replaced. Only the rows that change are predicted."""
    own, step = rows.x.values, max(1, _CELLS_AT_ONCE // (len(rows.y) * len(rows.x.terms())))
    differs = (own != others) & ~(np.isnan(own) & np.isnan(others))
    for start in track(range(0, len(sets), step), "Shuffling the inputs"):
        batch = sets[start : start + step]
        changed = [np.flatnonzero(differs[:, inputs].any(axis=1)) for inputs in batch]
        stacked, ends = rows.take(np.concatenate(changed)), np.cumsum([len(at) for at in changed])
        for inputs, at, end in zip(batch, changed, ends, strict=True):
            stacked.x.values[end - len(at) : end, inputs] = others[np.ix_(at, inputs)]
        found = _predicted(model, stacked) if ends[-1] else before[:0]
        for at, part in zip(changed, np.split(found, ends[:-1]), strict=True):
            after = before.copy()
            after[at] = part
            yield after


def _telling_sample(rows: Training, size: int, random: np.random.Generator) -> Training:
    """About that many rows. A rare class gets more than its share, and weights put that right."""
    if len(rows.y) <= size:
        return rows
    classes = rows.y if rows.target.classes else np.zeros(len(rows.y), int)
    roots = np.sqrt(np.bincount(classes))
    chances = np.minimum(1, size / roots.sum() / roots[classes])
    chosen = random.random(len(chances)) < chances
    weights = (1 if rows.weights is None else rows.weights) / chances
    return replace(rows, weights=weights).take(chosen)


def _alike(x: Encoded) -> list[Ints]:
    """The inputs in sets: the parts of one date, and columns that say nearly the same thing."""
    values, named = x.filled(), x.is_category
    ranks = pd.DataFrame(values).rank().to_numpy()
    centred = ranks - ranks.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=0).clip(1e-300)
    owners = pd.factorize(np.array([one.column for one in x.inputs], object))[0]
    linked = (np.abs(unit.T @ unit) >= _ALIKE) | (owners[:, None] == owners)
    # The order of a category's levels means nothing, so it is matched level for level.
    codes = [pd.factorize(column)[0] for column in values.T]
    sizes = np.array([one.max() + 1 for one in codes])
    for at in np.flatnonzero(named & (sizes > 2) & (sizes < len(values) / 2)):
        for other in np.flatnonzero((sizes == sizes[at]) & ~linked[at]):
            linked[at, other] = linked[other, at] = _same_levels(codes[at], codes[other], sizes[at])
    return _connected(linked)


def _cancelling(sets: list[Ints], moves: list[Floats]) -> list[Ints]:
    """The sets, with those joined whose moves mostly undo each other. Apart, each would seem strong."""
    products = np.array(moves) @ np.transpose(moves)
    own = np.diag(products)
    # Together they move less than even the weaker does alone.
    is_less = own + own[:, None] + 2 * products < np.minimum(own, own[:, None])
    linked = (is_less & (products < -_CANCELLING * np.sqrt(np.outer(own, own)))) | np.eye(
        len(sets), dtype=bool
    )
    return [np.concatenate([sets[at] for at in members]) for members in _connected(linked)]


def _connected(linked: Mask) -> list[Ints]:
    sets = np.arange(len(linked))
    while ((lowest := np.where(linked, sets, len(sets)).min(axis=1)) != sets).any():
        sets = lowest
    return [np.flatnonzero(sets == first) for first in np.unique(sets)]


def _same_levels(first: Ints, second: Ints, size: int) -> bool:
    counts = np.bincount(first * size + second, minlength=size**2).reshape(size, size)
    strays, most = len(first) - counts.max(axis=1).sum(), len(first) - counts.sum(axis=0).max()
    return bool(strays <= (1 - _ALIKE) * most)
