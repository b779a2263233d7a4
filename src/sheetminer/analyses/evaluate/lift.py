from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.analyses.evaluate.profit import profit_sheet
from sheetminer.analyses.shared.evaluation.amounts import evaluate_amounts
from sheetminer.analyses.shared.evaluation.scored_rows import ALL_ROWS, Evaluation, ScoredRows
from sheetminer.analyses.shared.evaluation.two_classes import IS_EVENT, WEIGHT, evaluate_two_classes
from sheetminer.analyses.shared.inputs import complete_rows
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import (
    ColumnKind,
    are_probabilities,
    describe_event,
    kind_of,
    label,
    numbers,
)
from sheetminer.core.options import Choice, Column, Event, Number
from sheetminer.core.preview import end_of_preview
from sheetminer.core.result import Result
from sheetminer.core.words import number
from sheetminer.data.dataset import Dataset
from sheetminer.data.partitions import UNUSED, Letters
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.fitting.holdout import real_weights
from sheetminer.models.options import Costs, PartitionColumn, Weights
from sheetminer.preprocessing.missing_codes import without_codes_in_outcome
from sheetminer.schema.labels import event_flags
from sheetminer.stats.scores.metrics import auc, mean
from sheetminer.stats.scores.ranks import rank_columns_within

_WRONG_WAY = 0.45


@analysis(
    "Lift Chart",
    Group.SCORE,
    icon="ChartTypeLineInsertGallery",
    large=True,
    example=Example("campaign", actual="Responded", score="Score", value=60, cost=5),
)
def lift(
    data: Dataset,
    *,
    actual: Annotated[str, Column("Actual", "What really happened: a class or an amount.")],
    score: Annotated[str, Column("Score", "The probability, score or prediction to judge.")],
    event: Event = None,
    likelier: Annotated[
        str | None,
        Choice(
            "Likelier scores",
            "Which scores make the event likelier: lower, for credit points. By default higher, unless "
            "scores that are no probabilities clearly run the other way.",
            ("higher", "lower"),
        ),
    ] = None,
    cutoff: Annotated[
        float | None,
        Number(
            "Cutoff",
            "A row is classed as the event from this score up, or down where lower is likelier. By default "
            "0.5 for probabilities, or else the median.",
        ),
    ] = None,
    value: Annotated[
        float | None,
        Number(
            "Value of an event",
            "With `cost`, this draws net profit. For amounts it is what each unit earns, by default 1.",
            least=0,
        ),
    ] = None,
    cost: Annotated[
        float | None, Number("Cost of a contact", "What acting on one row costs, for net profit.", least=0)
    ] = None,
    costs: Costs,
    partition: PartitionColumn = None,
    letters: Letters = None,
    weights: Weights = None,
) -> Result:
    """Judge any column of scores against what really happened, with lift, gains and ROC charts.

    For classes, the cutoff and the costs are cells in the report, and the confusion matrix follows them.
    """
    if actual == score:
        raise SheetminerError(
            "`actual` and `score` are the same column. Choose the column of scores as `score`.",
            option="score",
            column=score,
        )
    data = without_codes_in_outcome(without_codes_in_outcome(data, actual), score)
    data = complete_rows(data, {"actual": actual, "score": score})
    scores, parts = numbers(data[score]), data.partition(partition, letters)
    columns: dict[str, Any] = {"actual": data[actual], "score": scores}
    if parts is None or (parts == UNUSED).all():
        parts = np.full(len(data), ALL_ROWS, dtype=object)
    else:
        columns = {"partition": pd.array(parts, dtype="str")} | columns
    counts = real_weights(data, weights)
    if counts is not None:
        columns[WEIGHT] = counts
    if event is None and kind_of(data[actual]) is ColumnKind.NUMBER and data[actual].nunique() > 2:
        if cutoff is not None or costs != Costs() or likelier == "lower":
            raise SheetminerError(
                f'`cutoff`, `likelier` and the costs need classes, and "{actual}" holds amounts. Name a '
                "class with `event`.",
                option="event",
                column=actual,
            )
        end_of_preview()
        data.note(f'"{actual}" was taken as an amount. If it holds classes, name one with `event`.')
        judged = ScoredRows(actual, parts, numbers(data[actual]), scores, counts)
        evaluation = evaluate_amounts(judged)
        sign, opening = 1, list[str]()
    else:
        flags, chosen = event_flags(data[actual], event)
        end_of_preview()
        others = data[actual][flags == 0].unique()
        classes = label(chosen), label(others[0]) if len(others) == 1 else f"not {label(chosen)}"
        columns[IS_EVENT] = flags.astype(int)
        sign, direction = _direction(score, flags, scores, counts, likelier)
        judged = ScoredRows(actual, parts, flags, sign * scores, counts, sign=sign)
        evaluation = evaluate_two_classes(
            judged, classes, "score", sign * _cutoff(data, scores, cutoff), costs
        )
        opening = [*direction, describe_event(actual, chosen, mean(flags, counts))]
    columns |= rank_columns_within(sign * scores, pd.factorize(parts)[0])
    table = Table("scores", "Scores", data.keyed(columns), verbatim=True)
    evaluation = _with_profit(evaluation, judged, value, cost, of_events=IS_EVENT in columns)
    sheets = [*evaluation.sheets, Sheet("Scores", [table])]
    return Result([*opening, *evaluation.findings], evaluation.summary, sheets, main="deciles")


def _with_profit(
    evaluation: Evaluation, judged: ScoredRows, value: float | None, cost: float | None, of_events: bool
) -> Evaluation:
    if value is None and cost is None:
        return evaluation
    if cost is None or (value is None and of_events):
        missing = "cost" if cost is None else "value"
        raise SheetminerError(f"Net profit needs `{missing}` too.", option=missing)
    sheet, finding = profit_sheet(judged, 1 if value is None else value, cost, of_events)
    return replace(
        evaluation,
        findings=[finding, *evaluation.findings],
        summary=[sheet.blocks[0], *evaluation.summary],
        sheets=[sheet, *evaluation.sheets],
    )


def _direction(
    name: str, flags: Floats, scores: Floats, weights: Floats | None, likelier: str | None
) -> tuple[int, list[str]]:
    """1 if higher scores are to count as likelier or else -1, and what the reader must be told of that."""
    sign, events, others = -1 if likelier == "lower" else 1, flags.sum(), (1 - flags).sum()
    area = auc(flags == 1, sign * scores, weights)
    if not area < _WRONG_WAY:
        return sign, []
    is_clear = 0.5 - area > 2 * np.sqrt((events + others + 1) / (12 * events * others))
    if likelier is None and is_clear and not are_probabilities(scores):
        return -1, [
            f'"{name}" runs the wrong way for a likelihood: events score lower, as with credit points. So '
            "lower scores were taken as likelier. Set `likelier` to higher to judge it as it stands."
        ]
    return sign, [
        f'"{name}" runs the wrong way: events score {"lower" if sign > 0 else "higher"}. Check `likelier`, '
        "or it may be the score of the other class; see `event`."
    ]


def _cutoff(data: Dataset, scores: Floats, given: float | None) -> float:
    if given is not None:
        return given
    if are_probabilities(scores):
        return 0.5
    median = float(np.median(scores))
    data.note(f"The scores are not probabilities, so the `cutoff` is their median, {number(median, 6)}.")
    return median
