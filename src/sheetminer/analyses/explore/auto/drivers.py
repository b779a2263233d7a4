"""What predicts the target. It comes from one fixed kind of model, so it is the same whichever model wins."""

import numpy as np
import pandas as pd

from sheetminer.analyses.explore.auto.inputs import PreparedInputs
from sheetminer.analyses.shared.modelling.description import with_dates
from sheetminer.analyses.shared.modelling.importance import LEAST_CLARITY_NAMED, importance_frame
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import PERCENT, Table
from sheetminer.core.words import in_range, number, percent, quoted
from sheetminer.models.fitting.training import train
from sheetminer.models.judging.held_out import importance_on_all_rows
from sheetminer.models.learners.forest import Forest
from sheetminer.models.target import Target
from sheetminer.stats.binning.woe import WoeBins

_NO_PATTERN = "No pattern on its own"
_MOST_DRIVERS, _LEAST_WEIGHT = 8, 0.005
_FEWEST_ROWS_TO_QUOTE = 20
_JUDGE = Forest(trees=40)


def drivers_table(prepared: PreparedInputs) -> Table:
    problem, funnel = prepared.problem, prepared.funnel
    trained, training, target = train(problem, _JUDGE), problem.training, problem.target
    found = importance_on_all_rows(trained)
    # Of near-duplicates, the one that is strongest alone speaks for all.
    speakers = [max(one.columns, key=lambda name: round(funnel.records[name]["net_iv"], 10)) for one in found]
    weights = importance_frame(found).set_index("column")["importance"][speakers]
    clarity = np.array([one.clarity for one in found])
    is_clear = clarity >= min(LEAST_CLARITY_NAMED, np.nanmax(clarity))
    top = weights[(weights > _LEAST_WEIGHT) & is_clear].head(_MOST_DRIVERS)
    outcome = target.outcomes(training.y)[:, target.event]
    stands_for = np.ones(len(outcome)) if training.real_weights is None else training.real_weights
    bins = funnel.bins | {name: with_dates(funnel.bins[name]) for name in trained.model.trends}
    patterns = [
        _pattern(bins[name], prepared.training[name], outcome, stands_for, bool(target.classes))
        for name in top.index
    ]
    what = "share of events" if target.classes else f"average {target.name}"
    return Table(
        "drivers",
        f"What predicts {target.name}",
        pd.DataFrame({"column": top.index, "weight": top.to_numpy(), "pattern": patterns}),
        caption="Weight is how far the input moves a random forest, as far as unseen rows bear that "
        f"out, as a share for all inputs. The Importance sheet asks that of the winning model. The "
        f"pattern is the highest and lowest {what} in the training rows.",
        formats={"weight": PERCENT},
        headings={"column": "Input"},
    )


def _pattern(bins: WoeBins, column: pd.Series, outcome: Floats, stands_for: Floats, rates: bool) -> str:
    parts = pd.DataFrame({"rows": 1, "weight": stands_for, "total": outcome * stands_for})
    groups = parts.groupby(bins.index(column)).sum()
    sizeable = groups[groups["rows"] >= _FEWEST_ROWS_TO_QUOTE]
    groups = sizeable if len(sizeable) > 1 else groups
    means = groups["total"] / groups["weight"]
    if means.nunique() < 2:
        return _NO_PATTERN
    high, low = (
        f"{percent(means[at]) if rates else number(means[at])} where it is {in_range(bins.labels[at])}"
        for at in (means.idxmax(), means.idxmin())
    )
    return f"{high}, against {low}"


def drivers_finding(target: Target, found: pd.DataFrame) -> str:
    if found.empty:
        return f"No one input stands out: the model finds {target.name} in many of them together."
    sentence = f"{target.name} is best predicted by {quoted(found['column'].head(3))}."
    if found["pattern"][0] == _NO_PATTERN:
        return sentence
    pattern = found["pattern"][0].replace("where it is", f'where "{found["column"][0]}" is', 1)
    event = target.event_text if target.classes else ""
    return (
        f"{sentence} In the training rows {f'the rate of {event} is' if event else 'it averages'} {pattern}."
    )
