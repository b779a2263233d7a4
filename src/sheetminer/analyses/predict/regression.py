"""The tables that linear and logistic regression share."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.inflation import THRESHOLD
from sheetminer.analyses.shared.modelling.description import Description
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import P_VALUE, Block, Chart, Series, Sheet, Table
from sheetminer.core.words import count, listing, number
from sheetminer.models.base import Training
from sheetminer.models.fitting import tuning
from sheetminer.models.learners.regression import (
    INTERCEPT,
    PenalisedFit,
    Regression,
    RegressionFit,
    Selection,
    Terms,
    by_class,
)
from sheetminer.preprocessing.encoding import CategoryInput, TrendInput

_LONGEST_EQUATION = 100
_MOST_ON_THE_SUMMARY = 6
_SUMMARY_COLUMNS = ("class", "term", "estimate", "p_value", "lower", "upper", "odds_ratio")


def coefficient_table(frame: pd.DataFrame, caption: str, training: Training) -> Table:
    if "remark" in frame and not frame["remark"].any():
        frame = frame.drop(columns="remark")
    references = [
        f"{one.name}={one.levels[0]}" for one in training.x.inputs if isinstance(one, CategoryInput)
    ]
    if references:
        caption += f" Each level is compared with its reference: {listing(references, most=12)}."
    sized = {
        (row, name): _format_of(value)
        for name in ("estimate", "std_error", "lower", "upper", "odds_ratio", "odds_lower", "odds_upper")
        if name in frame
        for row, value in enumerate(frame[name])
    }
    return Table(
        "coefficients",
        "Coefficients",
        frame,
        caption=caption,
        formats={"p_value": P_VALUE, "t": "0.00", "z": "0.00", "standardised": "0.000", "vif": "0.00"}
        | sized,
        headings={"odds_lower": "Odds ratio: lower", "odds_upper": "Odds ratio: upper"},
    )


def clearest_terms(frame: pd.DataFrame, training: Training) -> list[Table]:
    """For the first sheet: the coefficients that stand farthest from zero, in standard errors."""
    slopes = frame[frame["term"] != INTERCEPT]
    order = slopes["t" if "t" in frame else "z"].abs().round(9).dropna().nlargest(_MOST_ON_THE_SUMMARY).index
    shown = slopes.loc[order, frame.columns.intersection(_SUMMARY_COLUMNS)].reset_index(drop=True)
    table = replace(
        coefficient_table(shown, "", training),
        name="",
        title="The clearest coefficients",
        caption="Each holds the other inputs equal. The Coefficients sheet has them all, and says how to "
        "read them.",
    )
    return [table] if len(shown) else []


def main_effects_table(centred: RegressionFit, training: Training) -> Table:
    """From the same model, fitted with `Terms.centred`."""
    frame = centred.coefficients().drop(columns=["standardised", "vif"], errors="ignore")
    caption = (
        "The same model, with each number in an interaction measured from its training mean. A main effect "
        "is then the effect where the other number is average, and not where it is zero."
    )
    table = coefficient_table(frame[frame["term"] != INTERCEPT].reset_index(drop=True), caption, training)
    return replace(table, name="main_effects", title="Effects at the means")


def _format_of(value: float) -> str:
    """A number format of about four digits, since coefficients differ in size by many orders."""
    size = abs(value)
    if size >= 1e10 or 0 < size < 1e-4:
        return "0.000E+00"
    return "#,##0" if size >= 1000 else "0.00" if size >= 10 else "0.0000" if size >= 0.01 else "0.000000"


def row_notes(training: Training) -> list[str]:
    """What weights and groups mean for the tests."""
    notes = []
    if training.weights is not None and training.target.classes:
        notes.append(
            "For the tests, each row stood for as many rows as its weight, "
            f"{number(training.weights.sum())} in all. If they are survey weights, set `robust`, or the "
            "p-values will be far too small."
        )
    elif training.weights is not None:
        notes.append("For the tests, a row of greater weight is taken to be more precise.")
    if training.groups is not None:
        notes.append(
            "The coefficients' p-values take every row as separate evidence. The rows of one group are "
            "not, so the p-values are too small."
        )
    return notes


def why_none_is_clear(p_values: Floats, training: Training) -> str:
    """Empty if the least p-value is under 5%, after allowing for how many there are and for any groups."""
    from scipy.special import ndtr, ndtri

    least = np.nan_to_num(p_values, nan=1).min(initial=1)
    if not (p_values.size and least * p_values.size < 0.05):
        return "No one term's effect is clear, given how many were tested."
    groups = len(training.y if training.groups is None else np.unique(training.groups))
    if 2 * ndtr(ndtri(least / 2) / np.sqrt(len(training.y) / groups)) * p_values.size < 0.05:
        return ""
    return f"The training rows are of {count(groups, 'group')}, so the p-values may overstate what is clear."


def term_notes(fit: RegressionFit) -> list[str]:
    """Notes on terms that are aliased or overlap strongly."""
    everything, aliases, terms = fit.all_terms, fit.aliases, fit.terms
    notes = []
    if aliases:
        notes.append(
            f"Other terms already give {listing(everything.names[at] for at in aliases)} exactly, so no "
            f"separate effect can be found: {listing(map(_brief, aliases.values()), most=3)}."
        )
    each = zip(terms.products, terms.names, terms.groups, terms.vifs, strict=True)
    if overlapping := [
        name for product, name, group, vif in each if vif > THRESHOLD and len(product) == 1 and name == group
    ]:
        notes.append(
            f"These inputs overlap strongly with others (VIF above {THRESHOLD:g}), so their coefficients "
            f"are unstable, though the predictions are not harmed: {listing(overlapping)}."
        )
    return notes


def _brief(equation: str) -> str:
    start = equation[:_LONGEST_EQUATION]
    return equation if start == equation else f"{start.rpartition(' + ')[0] or start} ..."


def cause_of(terms: Terms, at: int, training: Training) -> str:
    """What a coefficient is the effect of."""
    name = terms.names[at]
    if any(isinstance(one, TrendInput) and one.name == name for one in training.x.inputs):
        return "each day that passes"
    if name != terms.groups[at]:
        base = [level for level, places in terms.dummies(training.x).items() if at in places]
        return f"{name} in place of {base[0]}" if base else name
    return f"{name} = 1" if np.isin(terms.columns[:, at], (0, 1)).all() else f"one more unit of {name}"


def selection_sheet(
    selection: Selection, method: str, criterion: str, more: Mapping[str, Floats]
) -> tuple[Sheet, str]:
    names = [[selection.groups[at] for at in sorted(subset)] for subset in selection.path]
    frame = pd.DataFrame({"size": map(len, names), "terms": selection.sizes, **more})
    frame[criterion.lower()] = selection.criteria
    frame["inputs"] = [", ".join(chosen) or "(none)" for chosen in names]
    what = f"The best subset of each size. The lowest {criterion} is kept."
    if method != "best":
        what = f"Each step, until no single move lowers {criterion}."
        moves = (
            f"{'Add' if now > before else 'Drop'} {selection.groups[min(now ^ before)]}"
            for before, now in pairwise(selection.path)
        )
        frame.insert(len(frame.columns) - 1, "move", ["Start", *moves])
    taken = len(frame) if method == "best" else selection.chosen + 1
    table = Table(
        "subsets",
        "Choice of inputs",
        frame[:taken],
        caption=f"{what} A category enters or leaves as a whole.",
        formats={"cp": "#,##0.000", "aic": "#,##0.00", "adjusted_r2": "0.0000"},
        headings={"size": "Inputs used", "rss": "RSS"},
        emphasis=[selection.chosen],
    )
    rest = frame[taken:].reset_index(drop=True)
    further = replace(
        table,
        name="further_steps",
        title="The steps that were not taken",
        frame=rest,
        caption="",
        emphasis=(),
    )
    line = Series(criterion, frame if len(rest) else table, "size", criterion.lower(), "line+points")
    chart = Chart("line", f"{criterion} of each subset", "Inputs used", criterion, [line])
    dropped = [name for name in selection.groups if name not in names[selection.chosen]]
    note = (
        f"Selection by {criterion} dropped {listing(dropped, most=12) or 'nothing'}. P-values after a "
        "selection look better than they are."
    )
    return Sheet("Selection", [table, *([further] if len(rest) else []), chart]), note


def describe_penalised(learner: Regression, training: Training, fit: PenalisedFit) -> Description:
    target, strength, terms, scores = training.target, fit.strengths[fit.chosen], fit.terms, fit.predictor
    blank = pd.DataFrame({"term": [INTERCEPT, *terms.names]}).reindex(
        columns=["term", "estimate", "std_error", "p_value"]
    )
    frames = [blank.assign(estimate=column) for column in scores.weights.T]
    caption = (
        "In the data's own units. Standard errors and p-values are undefined, because a penalty biases the "
        "estimates on purpose."
    )
    blocks: list[Block] = [coefficient_table(by_class(frames, target), caption, training)]
    how = "as given"
    if fit.losses is not None:
        how, measure = f"chosen {tuning.how_chosen(training)}", tuning.criterion(training)
        tried = pd.DataFrame({"strength": fit.strengths, "score": tuning.as_criterion(training, fit.losses)})
        search = Table(
            "penalty_search",
            "Choice of the penalty",
            tried,
            formats={"strength": "0.00000"},
            headings={"score": measure[0].upper() + measure[1:]},
            emphasis=[fit.chosen],
        )
        line = Series(measure, search, "strength", "score", "line+points")
        title = f"The penalty's effect on {measure}"
        blocks += [search, Chart("line", title, "Strength", measure, [line], x_format="0.0000")]
    kept = int(scores.weights[1:].any(axis=1).sum())
    finding = (
        f"A {learner.penalty} penalty of {number(strength)}, {how}, leaves {kept} of "
        f"{count(len(terms.names), 'term')} in the model."
    )
    sheets = [Sheet("Coefficients", blocks)]
    notes = ["The penalty was applied to standardised terms, and not to the intercept."]
    return Description(finding, sheets=sheets, notes=notes, main="coefficients")
