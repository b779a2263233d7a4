"""Worksheet functions that judge a column of scores: lift, AUC and the confusion matrix."""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, are_probabilities, kind_of, label, levels, numbers
from sheetminer.core.options import Event, Number
from sheetminer.core.words import number, quoted
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import as_dataset, events, rows_in_use
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import OneColumn, cells, worksheet_function
from sheetminer.models.target import MAX_CLASSES
from sheetminer.preprocessing.levels import level_codes
from sheetminer.preprocessing.missing_codes import without_codes
from sheetminer.schema.labels import means_no, plain_event, which_label
from sheetminer.stats.scores.metrics import Ranking, auc

Actual = Annotated[pd.Series, OneColumn("Actual", "The column of what really happened.")]
Score = Annotated[pd.Series, OneColumn("Score", "The column of scores to judge. Higher means likelier.")]
_EXAMPLE = Example("campaign", actual=cells("Responded"), score=cells("Score"))


@worksheet_function(_EXAMPLE, "Lift is undefined, because the outcome adds up to zero.")
def sm_lift(actual: Actual, score: Score, event: Event = None) -> pd.DataFrame:
    """The lift of each decile, highest scores first, with a heading row.

    Rows with equal scores share their outcome evenly, so a decile may hold a fraction of a row.
    """
    actual, scores = _complete(actual, score)
    amounts = event is None and kind_of(actual) is ColumnKind.NUMBER and actual.nunique() > 2
    outcome = numbers(actual) if amounts else _scored_event(actual, scores, event)[0]
    return pd.DataFrame(Ranking.of(outcome, scores).deciles())


@worksheet_function(_EXAMPLE)
def sm_auc(actual: Actual, score: Score, event: Event = None) -> float:
    """The area under the ROC curve: the chance that an event outscores a non-event."""
    actual, scores = _complete(actual, score)
    return auc(_scored_event(actual, scores, event)[0] == 1, scores)


@worksheet_function(_EXAMPLE)
def sm_confusion(
    actual: Actual,
    score: Annotated[pd.Series, OneColumn("Score", "The column of scores, or of predicted classes.")],
    cutoff: Annotated[
        float | None, Number("Cutoff", "A row is classed as the event from this score up. By default 0.5.")
    ] = None,
    event: Event = None,
) -> list[list[Any]]:
    """The confusion matrix with its labels: actual classes in rows, and the event first."""
    if cutoff is None and _are_classes(score, actual):
        return _from_classes(actual, score, event)
    actual, scores = _complete(actual, score)
    if cutoff is None and not are_probabilities(scores):
        raise SheetminerError(
            "The scores are not probabilities, so 0.5 will not do. Give a `cutoff`.", option="cutoff"
        )
    flags, value = _scored_event(actual, scores, event)
    if cutoff is None and means_no(value) and np.isin(scores, (0, 1)).all():
        raise SheetminerError(
            f'A TRUE or a 1 in `score` could predict "{label(value)}", which is the event, or its opposite. '
            "For the event, set `cutoff` to 0.5. For its opposite, leave `event` out.",
            option="cutoff",
        )
    others = actual[flags == 0].unique()
    first, second = label(value), label(others[0]) if len(others) == 1 else f"not {label(value)}"
    cutoff = 0.5 if cutoff is None else cutoff
    tell(f'A row is classed as "{first}" from a score of {number(cutoff, 6)} up.')
    counts = Ranking.of(flags, scores).confusion(cutoff)
    return [
        ["", f"Predicted {first}", f"Predicted {second}"],
        [f"Actual {first}", counts.tp, counts.fn],
        [f"Actual {second}", counts.fp, counts.tn],
    ]


def _are_classes(score: pd.Series, actual: pd.Series) -> bool:
    if kind_of(score) is ColumnKind.TEXT:
        if (level_codes(score.dropna(), list(map(label, actual.dropna().unique()))) >= 0).any():
            return True
        raise SheetminerError(
            f"`score` holds {quoted(levels(score)[1], most=3)}, but `actual` holds "
            f"{quoted(levels(actual)[1], most=3)}. Give scores, or the same labels in both.",
            option="score",
        )
    return bool(score.dropna().isin(actual).all())


def _from_classes(actual: pd.Series, predicted: pd.Series, event: str | None) -> list[list[Any]]:
    both = _with_both(actual, predicted)
    actual, predicted = actual[both], predicted[both]
    classes = levels(actual)[1]
    if len(classes) > MAX_CLASSES or predicted.nunique() > MAX_CLASSES:
        raise SheetminerError(f"A confusion matrix has at most {MAX_CLASSES} classes.", option="actual")
    if event is not None or len(classes) == 2:
        classes.insert(0, classes.pop(classes.index(events(actual, event)[1])))
    known = list(map(label, classes))
    known += map(label, levels(predicted[level_codes(predicted, known) < 0])[1])
    counts = np.zeros((len(known), len(known)))
    np.add.at(counts, (level_codes(actual, known), level_codes(predicted, known)), 1)
    tell("`score` was taken as the predicted classes.")
    rows = ([f"Actual {one}", *row] for one, row in zip(known, counts.tolist(), strict=True))
    return [["", *(f"Predicted {one}" for one in known)], *rows]


def _scored_event(actual: pd.Series, scores: Floats, event: str | None) -> tuple[Floats, Any]:
    """The rarer class is a fair guess only if it is also the one that scores higher."""
    flags, value = events(actual, event)
    if event is None and plain_event(classes := levels(actual)[1]) is None and auc(flags == 1, scores) < 0.5:
        stake = "The other would turn the answer round."
        raise which_label(str(actual.name), list(map(label, classes)), "event", "is the score for", stake)
    return flags, value


def _with_both(actual: pd.Series, score: pd.Series) -> Mask:
    both = rows_in_use((actual.notna() & score.notna()).to_numpy(), "no `actual` or no `score`")
    if not both.any():
        raise SheetminerError("No row has both an `actual` and a `score`.")
    return both


def _complete(actual: pd.Series, score: pd.Series) -> tuple[pd.Series, Floats]:
    data = without_codes(as_dataset(actual, score), [str(actual.name), str(score.name)])
    actual, score = (column for _, column in data.frame.items())
    both = _with_both(actual, score)
    return actual[both], numbers(score)[both]
