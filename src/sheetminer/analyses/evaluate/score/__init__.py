from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np

from sheetminer.analyses.evaluate.score.decisions import decision_columns, decision_summary
from sheetminer.analyses.evaluate.score.prepared_rows import prepared_rows
from sheetminer.analyses.evaluate.score.renamed import asking_which, under_trained_names
from sheetminer.analyses.shared.profile import histogram_chart, histogram_frame
from sheetminer.analyses.shared.scoring.live_scores import live_sheets
from sheetminer.analyses.shared.scoring.new_rows import EventRate, summed_up, unlike_training, unproven
from sheetminer.analyses.shared.scoring.scores import encoded_rows, scores_table
from sheetminer.core.blocks import Block, Sheet
from sheetminer.core.errors import SheetminerError
from sheetminer.core.notices import Code, Notice
from sheetminer.core.options import Flag, Number, PerColumn, Share, StoredModel, WholeNumber
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group, ResultOf
from sheetminer.models.learners.scorecard import PointsTable
from sheetminer.models.model import Model
from sheetminer.preprocessing.preparation import Preparation
from sheetminer.stats.scores.ranks import rank_columns

_TOP_ROWS, _MOST_COLUMNS_SHOWN = 10, 10


@analysis(
    "Score New Rows",
    Group.SCORE,
    icon="CalculateNow",
    row_by_row=True,
    example=Example("bank", model=ResultOf("logistic")),
)
def score(
    data: Dataset,
    *,
    model: Annotated[
        Model | Preparation,
        StoredModel(
            "Model",
            "The report of a model, or of Cluster, PCA, Clean or Transform. Or an XLMiner workbook, or a "
            "PMML file.",
            or_steps=True,
        ),
    ],
    formulas: Annotated[
        bool, Flag("As formulas", "Write the scores as ordinary Excel formulas, which work with no add-in.")
    ] = False,
    keep: Annotated[
        bool | None,
        Flag(
            "Keep the columns",
            "Show the data's columns beside the scores. By default only when none identifies the rows.",
        ),
    ] = None,
    cutoff: Annotated[
        float | None,
        Share(
            "Cutoff",
            "A row is classed as the event from this probability up. By default the one in the model's "
            "report.",
            advanced=True,
        ),
    ] = None,
    reasons: Annotated[
        int | None,
        WholeNumber("Reasons", "How many of its strongest reasons to give for each row.", least=0, most=20),
    ] = None,
    approve_from: Annotated[
        float | None,
        Number(
            "Approve from",
            "For a scorecard: the fewest points to approve. Others get reasons for the decline.",
        ),
    ] = None,
    event_rate: EventRate = None,
    renamed: Annotated[
        dict[str, str] | None,
        PerColumn(
            "Renamed columns", "The model's name for a column, as in Annual income=Income.", advanced=True
        ),
    ] = None,
) -> Result:
    """Apply a stored model, or a cluster, PCA, clean or transform report, to new rows.

    Columns are matched by name, whatever their order, case or spaces. A CSV or Parquet file of any
    length is scored a piece at a time when the output is .csv or .parquet too.
    """
    renamed, needed = renamed or {}, model.raw_columns
    data = under_trained_names(data, renamed, needed, model.readings)
    if isinstance(model, Preparation):
        _refuse(
            "is for a model's report",
            {"formulas": formulas or None, "cutoff": cutoff, "event_rate": event_rate}
            | {"reasons": reasons or None, "approve_from": approve_from},
        )
        with asking_which(data, renamed, needed, ""):
            return prepared_rows(data, model, keep)
    if formulas:
        _refuse("does not go with `formulas`", {"reasons": reasons or None, "approve_from": approve_from})
    if not isinstance(model.predictor, PointsTable):
        _refuse("is for a scorecard", {"approve_from": approve_from})
    elif approve_from is not None:
        _refuse("does not go with `approve_from`", {"cutoff": cutoff})
        # The same line as a probability, so that no declined row is predicted to be good.
        cutoff = float(model.predictor.probability_at(np.array([approve_from - 1e-9]))[0])
    data, model = summed_up(data, model), model.at_rate(event_rate)
    cutoff = model.cutoff if cutoff is None else cutoff
    keep = not data.identifiers if keep is None else keep
    with asking_which(data, renamed, needed, model.target.name):
        x = encoded_rows(data, model)
    predictions = model.predict(x)
    kept = list(data.frame) if keep and not formulas else None
    columns = model.score_columns(x, predictions, cutoff) | rank_columns(model.headline(predictions))
    columns |= decision_columns(data, model, x, reasons, approve_from)
    table = scores_table(data.keyed(columns, kept), model, cutoff)
    sheets = live_sheets(data, model, x, table.frame, cutoff) if formulas else [Sheet("Scores", [table])]
    headline, target = model.headline(predictions), model.target
    findings = [
        f"{count(len(data), 'row')} scored for {target.name}. The model is {model.title.lower()}"
        + ("." if model.is_imported else f", fitted on {count(model.training_rows, 'row')}.")
    ]
    if target.classes:
        expected = model.chances(predictions).sum()
        which = "calibrated " * target.is_binary
        tally = np.bincount(target.decide(predictions, cutoff), minlength=len(target.classes))
        classes = listing(
            f"{name} for {count(rows, 'row')} ({percent(rows / len(data))})"
            for name, rows in zip(target.labels, tally, strict=True)
        )
        findings += [
            (f"At a cutoff of {number(cutoff, 6)}, it" if target.is_binary else "It")
            + f" predicts {classes}.",
            f"Adding up the {which}probabilities, expect about {round(expected):,} of the rows to have "
            f"{target.event_text}.",
        ]
    else:
        findings.append(
            f"Predictions run from {number(headline.min())} to {number(headline.max())}, and average "
            f"{number(headline.mean())}."
        )
        if model.intervals and model.intervals.never_negative and (below := int((headline < 0).sum())):
            impossible = (
                f"No {target.name} was below zero in training, yet the prediction is below zero for "
                f"{count(below, 'row')}. Check the inputs there, or use a forest."
            )
            findings.append(Notice(impossible, Code.UNLIKE_TRAINING))
    top = table.frame.iloc[np.argsort(-headline, kind="stable")[:_TOP_ROWS]].reset_index(drop=True)
    if top.shape[1] > _MOST_COLUMNS_SHOWN:
        top = top.drop(columns=top.columns[_MOST_COLUMNS_SHOWN // 2 : top.columns.get_loc("predicted")])
    highest = replace(table, name="", title="The highest scores", frame=top)
    title = "Probability" if target.classes else "Prediction"
    histogram = histogram_chart(title, histogram_frame(np.sort(headline)), "half")
    summary: list[Block] = [highest, histogram]
    if approve_from is not None:
        decided, summary = decision_summary(table.frame, model, approve_from)
        findings = [*decided, findings[0]]
    findings = [*unproven(model), *findings, *unlike_training(x)]
    ranked_by = None if formulas else "probability" if target.classes else "predicted"
    return Result(findings, summary, sheets, main="scores", ranked_by=ranked_by)


def _refuse(why: str, options: Mapping[str, object]) -> None:
    for option, value in options.items():
        if value is not None:
            raise SheetminerError(f"`{option}` {why}. Leave it out.", option=option)
