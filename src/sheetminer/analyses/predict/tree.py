from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sheetminer.analyses.predict.tree_nodes import node_table, totals_through
from sheetminer.analyses.shared.modelling.description import Description
from sheetminer.analyses.shared.modelling.model_report import run_model
from sheetminer.core.arrays import Ints, Mask
from sheetminer.core.blocks import DECIMAL, PERCENT, Box, Chart, Diagram, Series, Sheet, Table
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.base import Training
from sheetminer.models.fitting import tuning
from sheetminer.models.learners.tree import Pruning, Tree, TreeFit
from sheetminer.models.options import ModelOptions
from sheetminer.preprocessing.encoding import HAIR, CategoryInput, Input, NumberInput, TrendInput, day_label
from sheetminer.stats.scores.metrics import ratio
from sheetminer.stats.trees.cart import GrownTree
from sheetminer.stats.trees.nodes import LEAF, Nodes

_MOST_LEAVES_DRAWN = 12
_FEWEST_ROWS_TO_QUOTE = 30
_NAMES = {"best": "best-pruned", "min_error": "minimum-error", "full": "full"}


@analysis(
    "Decision Tree",
    Group.CLASSIFY,
    Group.PREDICT,
    icon="OrganizationChartInsert",
    example=Example("bank", target="Personal Loan"),
)
def tree(data: Dataset, options: ModelOptions, learner: Tree) -> Result:
    """Predict a class or a number by a short series of questions.

    The tree is pruned for you, drawn on a sheet, and listed as rules in words.
    """
    return run_model(data, options, learner)


@dataclass(frozen=True)
class _Condition:
    """What the questions so far say about one input: a range, or the levels still possible."""

    above: float = -np.inf
    up_to: float = np.inf
    levels: Mask | None = None

    def words(self, one: Input, most: int) -> str:
        if isinstance(one, CategoryInput) and self.levels is not None:
            names = np.array(one.levels)
            inside, outside = names[self.levels], names[~self.levels]
            if len(outside) and len(inside) > max(3, 2 * len(outside)):
                return f"is not {listing(outside, most, 'or')}"
            return f"is {listing(inside, most, 'or')}"
        assert isinstance(one, NumberInput)

        def bound(end: float, sign: str, strict: str) -> str:
            # A cut between the blanks and the median itself has the median on its upper side.
            is_beside_blanks = one.had_blanks and 0 < end - one.median < HAIR * one.sd
            end = one.median + HAIR * one.sd if is_beside_blanks else end
            if one.had_blanks:  # A cut halfway to the blanks is halfway to the median, to a reader.
                end = round(end, int(-np.log10(HAIR * one.sd)) - 1)
            shown = day_label(end) if isinstance(one, TrendInput) else number(end, 10)
            return f"{strict if is_beside_blanks else sign} {shown}"

        ends = ((self.above, ">", "≥"), (self.up_to, "≤", "<"))
        text = " and ".join(bound(*end) for end in ends if np.isfinite(end[0]))
        return f"{text} (or blank)" if one.had_blanks and self.above < one.median <= self.up_to else text


def _subject(one: Input) -> str:
    return one.column if isinstance(one, TrendInput) else one.name


def _conditions(nodes: Nodes, training: Training) -> list[dict[int, _Condition]]:
    found: list[dict[int, _Condition]] = [{} for _ in nodes.column]
    for node in np.flatnonzero(nodes.column != LEAF).tolist():
        at, cut = int(nodes.column[node]), float(nodes.threshold[node])
        known, one = found[node].get(at, _Condition()), training.x.inputs[at]
        if isinstance(one, CategoryInput) and nodes.sets is not None:
            goes_left = nodes.sets[int(cut), : len(one.levels)]
            possible = True if known.levels is None else known.levels
            left, right = _Condition(levels=goes_left & possible), _Condition(levels=~goes_left & possible)
        else:
            left, right = _Condition(known.above, cut), _Condition(cut, known.up_to)
        found[nodes.left[node]] = found[node] | {at: left}
        found[nodes.right[node]] = found[node] | {at: right}
    return found


def describe(learner: Tree, training: Training, fit: TreeFit) -> Description:
    grown, pruning, kept = fit.grown, fit.pruning, learner.prune
    nodes = grown.nodes
    conditions, splits = _conditions(nodes, training), np.flatnonzero(nodes.column != LEAF)
    grown = replace(grown, rows=totals_through(nodes, training, np.ones(len(training.y))))
    rules = _rules(training, grown, conditions)
    sheets = [Sheet("Tree", [_diagram(training, grown, conditions)]), Sheet("Rules", [rules])]
    asked = nodes.column[nodes.parents()]
    edges = [
        f"{_subject(one := training.x.inputs[at])} {known[at].words(one, 200)}" if known else "every row"
        for at, known in zip(asked.tolist(), conditions, strict=True)
    ]
    sheets.append(Sheet("Nodes", [node_table(nodes, training, learner.criterion == "entropy", edges)]))
    notes = [f"A leaf holds at least {count(fit.min_leaf, 'training row')}."]
    if len(pruning.losses):
        sheets.append(_prune_log(training, pruning, kept))
        notes.append(
            "The tree was not pruned. The Prune Log shows how smaller trees would do."
            if kept == "full"
            else f"The tree's size was judged {tuning.how_chosen(training)}."
        )
    elif kept != "full":
        kept = "full"
        notes.append("There are too few rows to judge a smaller tree by, so the full tree was kept.")
    finding = f"The {_NAMES[kept]} tree has {count(len(rules.frame), 'leaf', 'leaves')}."
    if not len(splits):
        return Description(
            f"{finding} No question predicts better than the average.", sheets=sheets, notes=notes
        )
    return Description(finding, sheets=sheets, notes=notes, claim=_top_rule(training, rules.frame))


def _leaves_of(nodes: Nodes, rows: Training) -> Ints:
    return nodes.reached(rows.x.filled(), rows.x.is_category)


def _top_rule(training: Training, rules: pd.DataFrame) -> str:
    target = training.target
    measure = rules["probability" if target.classes else "predicted"]
    # Not the purest leaf, which is often tiny, but the one that stands out most for its size.
    standing = (measure - np.average(measure, weights=rules["rows"])) * np.sqrt(rules["rows"])
    trusted = rules["rows"] >= _FEWEST_ROWS_TO_QUOTE
    if "validation_rows" in rules:
        trusted &= rules["validation_rows"] >= _FEWEST_ROWS_TO_QUOTE / 2
    if not trusted.any():
        return "None of them has enough rows to be quoted as a rule."
    best = rules.loc[(standing if (standing[trusted] > 0).any() else standing.abs())[trusted].idxmax()]
    shown = percent if target.classes else number
    outcome = (
        f"{shown(best[measure.name])} have {target.event_text}"
        if target.classes
        else f"{target.name} averages {shown(best[measure.name])}"
    )
    check = ""
    if "validation_rows" in rules:
        check = (
            f". Among the {count(best['validation_rows'], 'held-out row')} there, the figure is "
            f"{shown(best['validation_actual'])}"
        )
    return f"Where {best['rule']} ({count(best['rows'], 'training row')}), {outcome}{check}."


def _left_to_right(nodes: Nodes, splitting: Mask) -> list[int]:
    order, pending = [], [0]
    while pending:
        order.append(node := pending.pop())
        pending += [int(nodes.right[node]), int(nodes.left[node])] if splitting[node] else []
    return order


def _rules(training: Training, grown: GrownTree, conditions: list[dict[int, _Condition]]) -> Table:
    nodes, target, inputs = grown.nodes, training.target, training.x.inputs
    leaves = [node for node in _left_to_right(nodes, nodes.column != LEAF) if nodes.column[node] == LEAF]
    words = [
        " and ".join(
            f"{_subject(inputs[at])} {known.words(inputs[at], 200)}" for at, known in conditions[leaf].items()
        )
        for leaf in leaves
    ]
    frame = pd.DataFrame(
        {
            "leaf": np.arange(1, len(leaves) + 1),
            "rule": [rule or "every row" for rule in words],
            "rows": grown.rows[leaves].astype(int),
        }
    )
    values = nodes.values[leaves]
    frame["predicted"] = target.values(target.decide(values)) if target.classes else values[:, 0]
    caption = "Each leaf, from left to right, with its training rows."
    if target.classes:
        frame["probability"] = values[:, target.event]
        caption += f" Probability is the share of them with {target.event_text}."
        if target.is_binary:
            caption += " Predicted is at a cutoff of 0.5."
    formats = dict.fromkeys(["probability", "validation_actual"], PERCENT) if target.classes else {}
    if held := training.judged:
        reached, size = _leaves_of(nodes, held), len(nodes.column)
        outcome = held.target.outcomes(held.y)[:, target.event] if len(held.y) else np.empty(0)
        frame["validation_rows"] = np.bincount(reached, minlength=size)[leaves]
        totals = (np.bincount(reached, held.counts * part, size)[leaves] for part in (outcome, 1))
        frame["validation_actual"] = ratio(*totals)
        caption += (
            " The last two columns are the held-out rows that reach the leaf, and what happened in them."
        )
    headings = {
        "validation_rows": "Held-out rows",
        "validation_actual": "Held-out share" if target.classes else "Held-out mean",
    }
    return Table(
        "rules", "The tree as rules", frame, caption=caption, formats=formats, headings=headings, missing="–"
    )


def _diagram(training: Training, grown: GrownTree, conditions: list[dict[int, _Condition]]) -> Diagram:
    nodes, target = grown.nodes, training.target
    # Parents hold more rows than their children, so the busiest splits always form a tree.
    splits = np.flatnonzero(nodes.column != LEAF)
    drawn = np.zeros(len(nodes.column), bool)
    drawn[splits[np.argsort(-grown.rows[splits], kind="stable")[: _MOST_LEAVES_DRAWN - 1]]] = True
    order, parents, depths = _left_to_right(nodes, drawn), nodes.parents(), nodes.depths()
    slots = {node: float(slot) for slot, node in enumerate(node for node in order if not drawn[node])}
    for node in np.flatnonzero(drawn)[::-1].tolist():
        slots[node] = (slots[nodes.left[node]] + slots[nodes.right[node]]) / 2
    means = nodes.values[:, 0]
    classes = target.decide(nodes.values) if target.classes else (means > means[0]).astype(int)
    boxes = []
    for node in order:
        shown = classes[node] if len(target.classes) > 2 else target.event
        value = nodes.values[node, shown]
        outcome = (
            f"{percent(value)} are {target.labels[shown]}" if target.classes else f"mean {number(value)}"
        )
        if drawn[node]:
            heading = f"{_subject(training.x.inputs[nodes.column[node]])}?"
        elif nodes.column[node] == LEAF:
            heading = f"Predict {target.labels[classes[node]] if target.classes else number(value)}"
        else:
            heading = "Splits further"
        text = f"{heading}\n{count(grown.rows[node], 'row')}\n{outcome}"
        asked = int(nodes.column[parents[node]])
        edge = conditions[node][asked].words(training.x.inputs[asked], 4) if node else ""
        tone = int(classes[node]) if nodes.column[node] == LEAF else None
        parent = order.index(parents[node]) if node else None
        boxes.append(Box(text, int(depths[node]), slots[node], parent, edge, tone))
    caption = "Lower values go to the left. Counts are training rows, and shaded boxes are leaves."
    if len(splits) > drawn.sum():
        caption += " Only the busiest splits are drawn; the Rules sheet has every leaf."
    return Diagram(caption, boxes)


def _prune_log(training: Training, pruning: Pruning, kept: str) -> Sheet:
    target, measure = training.target, tuning.criterion(training)
    own, held = pruning.training_losses, pruning.losses.mean(axis=0)
    named = [
        listing(title for key, title in _NAMES.items() if pruning.place(key) == at)
        for at in range(len(pruning.leaves))
    ]
    frame = pd.DataFrame(
        {
            "leaves": pruning.leaves,
            "training": tuning.as_criterion(training, own),
            "held_out": tuning.as_criterion(training, held),
            "std_error": pruning.errors,
            "tree": named,
        }
    )
    if measure in ("AUC", "mean cost"):
        frame.insert(4, "training_error", pruning.training_errors)
        frame.insert(5, "held_out_error", pruning.held_out_errors)
    formats = dict.fromkeys(["training", "held_out", "std_error"], DECIMAL)
    table = Table(
        "prune_log",
        "Prune log",
        frame,
        caption=f"Each pruned tree's {measure}. Held-out figures were measured "
        f"{tuning.how_chosen(training)}. The standard error is that of the gap to the minimum-error tree.",
        formats=formats | dict.fromkeys(["training_error", "held_out_error"], PERCENT)
        if target.classes
        else {},
        headings={
            "training": f"Training {measure}",
            "held_out": f"Held-out {measure}",
            "held_out_error": "Held-out error",
        },
        emphasis=[pruning.place(kept)],
    )
    series = [
        Series("Held out", table, "leaves", "held_out"),
        Series("Training", table, "leaves", "training"),
        Series("Kept", frame.iloc[[pruning.place(kept)]], "leaves", "held_out", "points", colour=3),
    ]
    chart = Chart("scatter", f"The tree's size and its {measure}", "Leaves", measure, series, size="full")
    return Sheet("Prune Log", [chart, table])
