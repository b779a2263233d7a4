"""Judges predictions of a number."""

from typing import Any

import pandas as pd

from sheetminer.analyses.shared.evaluation.gains import gains_finding, lift_sheet, reference_line
from sheetminer.analyses.shared.evaluation.scored_rows import Evaluation, ScoredRows, of_partition
from sheetminer.core.blocks import DECIMAL, PERCENT, Chart, Series
from sheetminer.core.words import number, percent
from sheetminer.data.partitions import LATER, TRAINING
from sheetminer.stats.scores.metrics import mean, prediction_errors

_FEWEST_ROWS_FOR_AN_OUTLIER = 50
ERROR_FORMATS = {"mape": PERCENT, "r2": DECIMAL}


def evaluate_amounts(judged: ScoredRows, later_guess: float | None = None) -> Evaluation:
    """`later_guess` is the mean of the rows before the later ones."""
    trained_on, _, weights = judged.of(TRAINING if TRAINING in judged.masks else judged.main)
    guesses = {LATER: later_guess} if later_guess is not None else {}
    records: dict[str, dict[str, Any]] = {}
    for part in judged.masks:
        actual, predicted, own = judged.of(part)
        baseline = mean((actual - guesses.get(part, mean(trained_on, weights))) ** 2, own) ** 0.5
        records[part] = {**prediction_errors(actual, predicted, own), "baseline_rmse": baseline}
    frame = pd.DataFrame(records.values())
    caption = "An error is the actual value less the predicted one."
    if frame["mape"].hasnans:
        caption += " MAPE is undefined where an actual value is zero."
    if frame["r2"].hasnans:
        caption += " R² is undefined where the actual values are all equal."
    metrics = judged.metrics(records, caption, ERROR_FORMATS, {"baseline_rmse": "RMSE of guessing the mean"})
    main = records[judged.main]
    explained = f" They explain {percent(main['r2'])} of the variation (R²)." if main["r2"] > 0 else ""
    verdict = (
        f"On {judged.where}, predictions of {judged.target} are off by {number(main['mae'])} on average. "
        f"Their RMSE is {number(main['rmse'])}, against {number(main['baseline_rmse'])} from guessing the "
        f"mean.{explained}"
    )
    actual, predicted, own = judged.of(judged.main)
    squared = (actual - predicted) ** 2 * (1 if own is None else own)
    if len(squared) >= _FEWEST_ROWS_FOR_AN_OUTLIER and squared.max() > squared.sum() / 3:
        verdict += (
            f" One row, with {number(actual[squared.argmax()])} where {number(predicted[squared.argmax()])} "
            f"was predicted, makes {percent(squared.max() / squared.sum())} of the squared error: check it "
            "for a typing slip."
        )
    lift, (_, deciles) = lift_sheet(judged, of_events=False)
    findings = [verdict, *gains_finding(judged, of_events=False)]
    return Evaluation(metrics, findings, [metrics, _actual_against_predicted(judged), deciles], [lift])


def _actual_against_predicted(judged: ScoredRows) -> Chart:
    mask = judged.main_rows
    points = pd.DataFrame({"Predicted": judged.score[mask], "Actual": judged.outcome[mask]})
    ends = [points["Predicted"].min(), points["Predicted"].max()]
    rows = Series("Rows", points, "Predicted", "Actual", "points")
    perfect = reference_line("A perfect prediction", ends, ends)
    title = of_partition("Actual against predicted", judged.main)
    return Chart("scatter", title, "Predicted", f"Actual {judged.target}", [rows, perfect])
