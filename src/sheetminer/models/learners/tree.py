"""A classification or regression tree, pruned by cost-complexity."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.core.options import Choice
from sheetminer.core.progress import track
from sheetminer.models.base import Fit, Learner, Predictor, Training
from sheetminer.models.fitting import tuning
from sheetminer.models.learners.tree_formulas import tree_formulas
from sheetminer.models.options import Count
from sheetminer.preprocessing.encoding import Encoded
from sheetminer.preprocessing.formulas import Calculation, FormulaSheet
from sheetminer.stats.trees.cart import BinnedInputs, GrownTree, TreeGrower, pruning_alphas
from sheetminer.stats.trees.nodes import Nodes

_ROWS_PER_DEFAULT_LEAF = 1_000
_FEWEST_ROWS_TO_PRUNE = 20
_MOST_SIZES_TRIED = 60
_QUICK_FOLDS = 2


@dataclass(frozen=True)
class DecisionTree(Predictor):
    nodes: Nodes

    unseen = "were scored as the average of the training rows that reached that question"
    has_few_scores = True

    def predict(self, x: Encoded) -> Floats:
        return self.nodes.values[self.nodes.reached(x.filled(), x.is_category)]

    def consulted(self, x: Encoded) -> Mask:
        nodes = self.nodes
        asked = nodes.column[:, None] == np.arange(len(x.inputs))
        for node, parent in enumerate(nodes.parents().tolist()):
            asked[node] |= asked[parent]
        return asked[nodes.reached(x.filled(), x.is_category)]

    def formulas(self, sheet: FormulaSheet) -> list[Calculation]:
        return tree_formulas(self.nodes, sheet)


@dataclass(frozen=True)
class Pruning:
    """A column for each size of tree, from the bare root to the full one."""

    leaves: Ints
    training_losses: Floats
    losses: Floats
    """A row per fold. Empty when there are too few rows to judge by."""
    training_errors: Floats
    held_out_errors: Floats
    """The error rate or the RMSE, whatever the loss is."""

    @property
    def errors(self) -> Floats:
        """The standard error of each tree's gap to the best one, which cancels the folds' difficulty."""
        gaps = self.losses - self.losses[:, [tuning.first_best(self.losses.mean(axis=0))]]
        return gaps.std(axis=0, ddof=min(1, len(gaps) - 1)) / np.sqrt(len(gaps))

    def place(self, which: str) -> int:
        if which == "full" or not len(self.losses):
            return len(self.leaves) - 1
        means = self.losses.mean(axis=0)
        least = tuning.first_best(means)
        return least if which == "min_error" else int(np.argmax(means <= means[least] + self.errors + 1e-12))


@dataclass(frozen=True)
class TreeFit(Fit):
    grown: GrownTree
    """The tree that was kept, with each node's rows and impurity."""
    pruning: Pruning
    min_leaf: int


@dataclass(frozen=True)
class Tree(Learner):
    title = "Decision tree"
    sets_blanks_apart = True
    search_space = {
        "criterion": ("gini", "entropy"),
        "min_leaf": (None, 5, 20, 50),
        "prune": ("best", "min_error"),
    }

    prune: Annotated[
        str,
        Choice(
            "Tree to keep",
            "best is the smallest tree within one standard error of the min_error one; full is not pruned.",
            ("best", "min_error", "full"),
        ),
    ] = "best"
    criterion: Annotated[
        str,
        Choice(
            "Impurity",
            "How mixed classes are measured. Numbers use squared error.",
            ("gini", "entropy"),
            advanced=True,
        ),
    ] = "gini"
    min_leaf: Annotated[
        int | None,
        Count(
            "Fewest rows in a leaf",
            "By default 5, fewer in a small table, and one in 1,000 rows of a large one.",
            advanced=True,
        ),
    ] = None
    max_depth: Annotated[
        int,
        Count("Most levels", "The most questions on the way to a leaf.", most=100, advanced=True),
    ] = 30

    def fit(self, training: Training) -> Fit:
        x, target, rows = training.x, training.target, len(training.y)
        # A number is standardised, so that one tolerance serves every scale.
        centre, spread = training.scale
        min_leaf = self.min_leaf or max(1, min(5, rows // 40), rows // _ROWS_PER_DEFAULT_LEAF)
        y = training.y if target.classes else (training.y - centre) / spread
        inputs, entropy = BinnedInputs.of(x.filled(), x.is_category), self.criterion == "entropy"
        grower = TreeGrower(
            inputs, y, len(target.classes), entropy, min_leaf, self.max_depth, training.relative_weights
        )

        def grow(among: Ints) -> GrownTree:
            grown = grower.grow(among)
            return replace(grown, nodes=replace(grown.nodes, values=grown.nodes.values * spread + centre))

        full = grow(np.arange(rows))
        levels = pruning_alphas(full)
        alphas = _candidate_alphas(levels)
        # The validation rows, too, are judged in parts, which is what gives their loss a standard error.
        held_out = training.validation or training
        folds = tuning.folds_of(held_out, _QUICK_FOLDS if training.quick else tuning.FOLDS)
        enough = training.validation is not None or rows >= _FEWEST_ROWS_TO_PRUNE
        trees = {
            fold: full if training.validation else grow(np.flatnonzero(folds != fold))
            for fold in track(np.unique(folds[folds >= 0]) if enough else (), "Pruning the tree")
        }
        loss = partial(tuning.loss, training)
        held = [_losses(grown, held_out.take(folds == fold), alphas, loss) for fold, grown in trees.items()]
        (own, own_errors), parts = (
            _losses(full, training, alphas, loss),
            np.reshape(held, (-1, 2, len(alphas))),
        )
        errors = parts[:, 1].T @ [(folds == fold).sum() / (folds >= 0).sum() for fold in trees]
        leaves = np.array([(levels > alpha).sum() + 1 for alpha in alphas])
        pruning = Pruning(leaves, own, parts[:, 0], own_errors, errors)
        alpha, unseen = alphas[[pruning.place(self.prune)]], None
        if trees and not training.validation:
            unseen = np.full((rows, full.nodes.values.shape[1]), np.nan)
            for fold, grown in trees.items():
                unseen[folds == fold] = next(_predictions(grown, x.take(folds == fold), alpha))
        nodes, kept = full.nodes.pruned(levels > alpha)
        pruned = GrownTree(nodes, full.rows[kept], full.impurity[kept])
        return TreeFit(DecisionTree(nodes), pruned, pruning, min_leaf, out_of_fold=unseen)


def _candidate_alphas(levels: Floats) -> Floats:
    """A cost-complexity alpha inside the span of each pruned tree, from the bare root to the full one."""
    steps = np.unique(levels[levels > 0])[::-1]
    steps = steps[np.diff(steps, prepend=np.inf) < -1e-9 * steps]
    alphas = np.r_[np.inf, np.sqrt(steps[:-1] * steps[1:]), [0.0] if len(steps) else []]
    if len(alphas) <= _MOST_SIZES_TRIED:
        return alphas
    return alphas[np.unique(np.geomspace(1, len(alphas), _MOST_SIZES_TRIED).round().astype(int)) - 1]


def _predictions(grown: GrownTree, x: Encoded, alphas: Floats) -> Iterator[Floats]:
    """The predictions at each alpha: those of the highest node on a row's path that no longer splits."""
    nodes, levels = grown.nodes, pruning_alphas(grown)
    leaves, parents = nodes.reached(x.filled(), x.is_category), nodes.parents()
    for alpha in alphas:
        resting = np.where(levels[parents] > alpha, np.arange(len(levels)), parents)
        while ((higher := resting[resting]) != resting).any():
            resting = higher
        yield nodes.values[resting[leaves]]


def _losses(
    grown: GrownTree, rows: Training, alphas: Floats, loss: Callable[[Training, Floats], float]
) -> Floats:
    """A row of losses and a row of errors, with a column for each alpha."""
    if rows.target.classes:  # One row stands for all of its class in its leaf, since they fare alike.
        keys = grown.nodes.reached(rows.x.filled(), rows.x.is_category) * len(rows.target.classes) + rows.y
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        rows = replace(rows.take(firsts), weights=np.bincount(which, rows.weights) * 1.0)
    guesses = _predictions(grown, rows.x, alphas)
    return np.array([(loss(rows, guess), tuning.error(rows, guess)) for guess in guesses]).T
