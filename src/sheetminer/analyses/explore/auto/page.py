"""The first sheet of `auto`, for a manager: what predicts the target, how well, and what to distrust."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.explore import quality
from sheetminer.analyses.explore.auto.inputs import PreparedInputs
from sheetminer.analyses.shared import funnel as fates
from sheetminer.analyses.shared.evaluation.gains import gains_chart, gains_finding
from sheetminer.analyses.shared.modelling.cautions import (
    Headline,
    probability_warning,
    rows_to_judge_by,
    too_few_to_tell,
)
from sheetminer.analyses.shared.modelling.leaderboard import Comparison
from sheetminer.analyses.shared.modelling.model_report import scored_rows
from sheetminer.core.blocks import DECIMAL, PERCENT, Chart, Series, Table
from sheetminer.core.words import count, number, percent, quoted
from sheetminer.data.partitions import TRAINING
from sheetminer.models.fitting import tuning
from sheetminer.models.judging.held_out import Judgement

_FEW_TO_JUDGE_BY = 50


def accuracy_finding(comparison: Comparison) -> str:
    trained = comparison.winner
    judged, target = scored_rows(trained), comparison.problem.target
    board = comparison.result.tables["leaderboard"].set_index("model")
    ours, baseline = board.loc[comparison.winner.learner.name], board.loc["baseline"]
    if target.is_binary:
        result = f"has an AUC of {number(ours['auc'])}, where 0.5 is guessing and 1 is perfect"
    elif target.classes:
        result = (
            f"is right for {percent(ours['accuracy'])}, against {percent(baseline['accuracy'])} from "
            "guessing the commonest"
        )
    else:
        result = (
            f"is off by {number(ours['mae'])} on average, against {number(baseline['mae'])} from guessing "
            f"the mean (R² {number(round(ours['r2'], 3))})"
        )
    tried = len(comparison.leaderboard.candidates)
    best = f"the {f'best of {tried} models' if tried > 1 else 'model'} ({trained.model.title.lower()})"
    return " ".join([f"On {judged.where}, {best} {result}.", *gains_finding(judged, bool(target.classes))])


def no_signal_findings(comparison: Comparison, leaks: bool) -> list[str]:
    trained, judgement, name = comparison.winner, comparison.judgement, comparison.problem.target.name
    verdict = (
        "beyond doubt: so far as can be shown the best model does no better than guessing, but there are "
        "too few rows to tell a real pattern from luck"
        if too_few_to_tell(judgement)
        else "in this table: the best model does no better than guessing, beyond what luck could give"
    )
    opening = f"{'Leaks aside, nothing' if leaks else 'Nothing'} predicts {name} {verdict}."
    advice = "Do not act on its scores: other columns, or more rows, are needed."
    if found := judgement.found:
        guess = np.tile(comparison.problem.training.average(), (len(found.rows.y), 1))
        ours, guessing = Headline.of(found), Headline.of(replace(found, predictions=guess))
        advice = (
            f"On rows that it has not seen, its {ours.name} is {ours}, against {guessing} from guessing. "
            f"{advice}"
        )
    return [" ".join([opening, *probability_warning(trained, judgement)]), advice]


def time_table(judgement: Judgement) -> list[Table]:
    if not (judgement.later and judgement.found):
        return []
    target = judgement.found.rows.target
    shown = ["auc"] if target.is_binary else ["accuracy"] if target.classes else ["r2", "rmse"]
    records = [
        {"judged_on": name, "rows": len(one.rows.y)}
        | tuning.measures(target, one.rows.y, one.predictions, 0.5, one.rows.weights)
        for name, one in (
            ("Rows from the same period", judgement.found),
            ("Later rows", judgement.later.found),
        )
    ]
    caption = (
        "For the second line the same kind of model was trained on the rows up to "
        f'{judgement.later.last} by "{judgement.later.time}", as it would be in use.'
    )
    formats = {"auc": DECIMAL, "accuracy": PERCENT, "r2": DECIMAL}
    frame = pd.DataFrame(records)[["judged_on", "rows", *shown]]
    return [Table("time_check", "Does it last?", frame, caption=caption, formats=formats)]


def leak_finding(prepared: PreparedInputs) -> list[str]:
    if not (leaks := prepared.funnel.having(fates.SUSPECT)):
        return []
    return [
        f"Left out as a likely leak: {quoted(leaks)}, which alone gives {prepared.problem.target.name} away "
        "almost perfectly. If it really is known beforehand, use Compare Models."
    ]


def doubts(comparison: Comparison, has_drivers: bool, checks: pd.DataFrame) -> list[str]:
    trained = comparison.winner
    judged, target = scored_rows(trained), comparison.problem.target
    lines = []
    if has_drivers:
        lines.append(
            f"The model is only of use if all of its inputs can be known before {target.name} is. That an "
            "input predicts it does not show that changing the input would change it."
        )
    if judged.main == TRAINING:
        lines.append("No rows were held out, so every figure here is too kind.")
    elif (fewest := rows_to_judge_by(comparison.judgement.found)) < _FEW_TO_JUDGE_BY:
        kind = " of the rarer outcome" if target.is_binary else ""
        lines.append(f"The figures rest on only {count(fewest, 'held-out row')}{kind}, so they are rough.")
    if target.is_binary and (rate := float(comparison.problem.training.average()[1])) < 0.2:
        lines.append(
            f"Accuracy says little here: never predicting {target.event_text} is right "
            f"{percent(1 - rate)} of the time. Rank rows by their score, or choose a cutoff on the Cutoffs "
            "sheet."
        )
    if (checks["problem"] == quality.DUPLICATES).any() and comparison.problem.groups is None:
        lines.append(
            "Some rows are the same as others, and were taken to be separate cases. If they are copies, they "
            "flatter the model."
        )
    grave = (quality.DUPLICATES, quality.STRAY, quality.SPELLING, quality.READING, quality.BLANKS)
    if faults := quality.quality_finding(checks, grave):
        lines.append(f"The data has {faults}. See the Quality sheet.")
    return lines


def charts(comparison: Comparison, found: Table) -> list[Chart]:
    judged, target = scored_rows(comparison.winner), comparison.problem.target
    bars = [Series("Weight", found, "column", "weight")]
    weights = Chart("bar", "The strongest inputs", "Input", "Weight", bars, y_format="0%")
    outcome = "events" if target.classes else f"total {target.name}"
    gains = gains_chart({"Model": judged.rankings[judged.main]}, outcome)
    return [weights, gains] if len(found.frame) else [gains]
