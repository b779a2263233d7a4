"""The report that every model gives, around what its learner says of itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.evaluation.amounts import evaluate_amounts
from sheetminer.analyses.shared.evaluation.classes import evaluate_many_classes
from sheetminer.analyses.shared.evaluation.reliability import calibration_sheet, coverage_sheet
from sheetminer.analyses.shared.evaluation.scored_rows import Evaluation, ScoredRows
from sheetminer.analyses.shared.evaluation.two_classes import IS_EVENT, WEIGHT, evaluate_two_classes
from sheetminer.analyses.shared.modelling import cautions
from sheetminer.analyses.shared.modelling.description import Description
from sheetminer.analyses.shared.modelling.importance import (
    importance_sheet,
    strongest_chart,
    strongest_finding,
)
from sheetminer.analyses.shared.scoring.scores import scores_table, stored_model_sheet
from sheetminer.core.arrays import Array, Floats
from sheetminer.core.blocks import Chart, Sheet, Table
from sheetminer.core.kinds import describe_event
from sheetminer.core.parameters import labels_of, options_of
from sheetminer.core.result import Result, Run
from sheetminer.core.words import quoted
from sheetminer.data.dataset import Dataset
from sheetminer.data.partitions import TRAINING
from sheetminer.models.base import Learner
from sheetminer.models.fitting.training import Trained, prepare, train
from sheetminer.models.fitting.tuning import measures
from sheetminer.models.input_strength import leaks, strengths
from sheetminer.models.judging.held_out import Judgement, importance_of, judge
from sheetminer.models.model import Model
from sheetminer.models.options import Costs, ModelOptions
from sheetminer.models.target import Target
from sheetminer.registry import DESCRIPTIONS
from sheetminer.stats.scores.drift import Distribution
from sheetminer.stats.scores.metrics import mean
from sheetminer.stats.scores.ranks import rank_columns_within

_MOST_FINDINGS = 5


def run_model(data: Dataset, options: ModelOptions, learner: Learner) -> Result:
    return model_report(train(prepare(data, options, learner), learner))


def description_of(trained: Trained) -> Description:
    """The findings and sheets that the learner's own analysis makes of its fit."""
    problem, held = trained.problem, trained.problem.held_out
    training = replace(problem.training, judged=trained.on(held).rows if held else None)
    return DESCRIPTIONS[trained.learner.name](trained.learner, training, trained.fit)


def model_report(
    trained: Trained, description: Description | None = None, judgement: Judgement | None = None
) -> Result:
    problem, description = trained.problem, description or description_of(trained)
    judgement, judged = judgement or judge(trained), scored_rows(trained)
    evaluation = evaluate(trained, judgement)
    alone, own_inputs = strengths(problem.training), description.leaks is not None
    relied_on = [] if own_inputs else importance_of(trained)
    leaking = list(description.leaks or ()) if own_inputs else leak_warning(trained, alone)
    drivers = strongest_finding(relied_on, problem.target.name) if judgement.beats_guess else []
    findings, spare = _findings(trained, judgement, description, evaluation, leaking, drivers)
    model = _stored(trained, judged, evaluation, judgement.ranks_rows)
    notes = [
        *spare,
        *description.notes,
        *cautions.time_notes(trained, judgement),
        *trained.model.value_notes(problem.x),
    ]
    if model.correction is not None:
        notes.append(
            "The training rows are oversampled, so the scores were corrected to the original rates. Tables "
            "that describe the model itself count the oversampled rows."
        )
    if problem.options.weights:
        notes.append(f'Each row counts by its "{problem.options.weights}", in the fit and in every measure.')
    where = f"the {problem.held_out} rows" if problem.held_out else "a held-out fold of the training rows"
    scores = _scores(trained, judged)
    sheets = [
        *description.sheets,
        *([importance_sheet(relied_on, judgement.beats_guess, where)] if relied_on else []),
        *evaluation.sheets,
        *_reliability(trained, judgement, scores.frame),
        Sheet("Scores", [scores]),
        stored_model_sheet(model, alone),
    ]
    summary = list(evaluation.summary)
    if drivers:
        # It says more than a second chart of the same scores, which the Lift sheet has anyway.
        second = [block for block in summary if isinstance(block, Chart)][1:]
        summary = [*(block for block in summary if block not in second), strongest_chart(relied_on)]
    summary += description.summary
    return Result(
        findings,
        summary,
        sheets,
        main=description.main,
        notes=notes,
        model=model,
        unshown=description.unshown,
        run=Run(labels=labels_of(options_of(type(trained.learner)))),
    )


def leading_warnings(trained: Trained, judgement: Judgement, leaking: Sequence[str] = ()) -> list[str]:
    """What must be said first, as one finding."""
    parts = [
        *cautions.guessing_warning(trained, judgement),
        *leaking,
        *(cautions.time_finding(judgement) if judgement.falls_later else []),
        *cautions.straddling_warning(trained),
        *cautions.probability_warning(trained, judgement),
    ]
    return [" ".join(parts)] if parts else []


def _findings(
    trained: Trained,
    judgement: Judgement,
    description: Description,
    evaluation: Evaluation,
    leaking: list[str],
    drivers: list[str],
) -> tuple[list[str], list[str]]:
    """The findings, the worst news first, and those that there is no room for."""
    own = " ".join(filter(None, [description.finding, description.claim if judgement.beats_guess else ""]))
    verdict, *more = evaluation.findings
    lasting = [] if judgement.falls_later else cautions.time_finding(judgement)
    warnings, opening = leading_warnings(trained, judgement, leaking), event_finding(trained)
    # Advice on whom to flag is of no use from a model that only guesses.
    more = more if judgement.beats_guess else []
    middle = [" ".join([verdict, *lasting]), *more]
    middle = [own, *middle] if description.leads else [*middle, own]
    findings = [line for line in (*warnings, *opening, *middle, *drivers) if line]
    spare = [line for line in (*opening, own, *more) if line][: max(0, len(findings) - _MOST_FINDINGS)]
    if opening and opening[0] in spare:
        # The event must be told, and is short enough to share a finding.
        findings = [f"{opening[0]} {line}" if line == middle[0] else line for line in findings]
    return [line for line in findings if line not in spare], [line for line in spare if line not in opening]


def _stored(trained: Trained, judged: ScoredRows, evaluation: Evaluation, ranks_rows: bool) -> Model:
    """The model, with what monitoring will compare new rows against."""
    problem, population = trained.problem, None
    figures = evaluation.metrics.frame.iloc[list(judged.masks).index(judged.main), 1:-1]
    if problem.training.correction is not None:
        x = problem.x.take(judged.main_rows)
        population = [one.tally(values) for one, values in zip(x.inputs, x.values.T, strict=True)]
    scores = judged.score[judged.main_rows]
    if not problem.held_out and trained.unseen:
        # The figures of the rows that it was fitted on would make any new rows look like a decline.
        rows, predictions = trained.unseen.rows, trained.unseen.predictions
        unflattered = measures(problem.target, rows.y, predictions, trained.model.cutoff, rows.real_weights)
        figures = {**figures, **unflattered, "rows": len(rows.y)}
        if not trained.model.predictor.has_few_scores:
            scores = trained.model.headline(predictions)
    return replace(
        trained.model,
        scores=Distribution.of(scores),
        performance={name: float(value) for name, value in figures.items()}
        | {"beats_guess": float(ranks_rows)},
        population=population,
    ).trimmed()


def _reliability(trained: Trained, judgement: Judgement, scores: pd.DataFrame) -> list[Sheet]:
    problem, part = trained.problem, trained.problem.held_out or TRAINING
    if problem.target.is_binary:
        found = judgement.found or trained.on(TRAINING)
        return [calibration_sheet(trained.model, found, problem.held_out or "training, by folds")]
    if "lower" not in scores:
        return []
    lower, upper = scores[["lower", "upper"]].to_numpy()[problem.parts == part].T
    return [coverage_sheet(trained.on(part), lower, upper, trained.learner.coverage, part)]


def scored_rows(trained: Trained) -> ScoredRows:
    problem, target = trained.problem, trained.problem.target
    score = trained.model.headline(trained.predictions)
    return ScoredRows(target.name, problem.parts, _outcome(target, problem.y), score, problem.weights)


def _outcome(target: Target, y: Array) -> Floats:
    return (y == target.event).astype(float) if target.classes else y


def evaluate(trained: Trained, judgement: Judgement) -> Evaluation:
    model, options, target = trained.model, trained.problem.options, trained.problem.target
    judged, later = replace(scored_rows(trained), beats_guess=judgement.beats), judgement.later
    y, predictions = trained.problem.y, trained.predictions
    if later:
        rows, guesses = later.found.rows, later.found.predictions
        judged = judged.with_later(_outcome(target, rows.y), model.headline(guesses), rows.weights)
        y, predictions = np.r_[y, rows.y], np.r_[predictions, guesses]
    if target.is_binary:
        (other, event), chosen = target.labels, options.cutoff is None and options.costs != Costs()
        return evaluate_two_classes(
            judged, (event, other), "probability", model.cutoff, options.costs, chosen
        )
    if target.classes:
        return evaluate_many_classes(judged, y, target.decide(predictions), target.labels, target.event)
    return evaluate_amounts(judged, float(later.guess[0]) if later else None)


def event_finding(trained: Trained) -> list[str]:
    problem, target = trained.problem, trained.problem.target
    if not target.classes:
        return []
    share = mean(problem.y == target.event, problem.given_weights)
    event = describe_event(target.name, target.classes[target.event], share)
    return [event if target.is_binary else f"{target.name} has {len(target.classes)} classes. {event}"]


def leak_warning(trained: Trained, alone: dict[str, float]) -> list[str]:
    found = leaks(trained.problem.training, alone, trained.model.trends)
    if not found:
        return []
    return [
        f"Check for a leak: {quoted(found, joiner='or')} gives the target away. "
        f"{next(iter(found.values()))} If that is known only afterwards, list it in `exclude`, or the model "
        "will fail on new rows."
    ]


def _scores(trained: Trained, judged: ScoredRows) -> Table:
    problem, model = trained.problem, trained.model
    columns = {
        "partition": pd.array(problem.parts, dtype="str"),
        "actual": problem.data[model.target.name],
        **model.score_columns(problem.x, trained.predictions),
    }
    if model.target.is_binary:
        columns[IS_EVENT] = judged.outcome.astype(int)
    elif not model.target.classes:
        columns["error"] = judged.outcome - judged.score
    if problem.weights is not None:
        columns[WEIGHT] = problem.weights
    columns |= rank_columns_within(judged.score, pd.factorize(problem.parts)[0])
    return scores_table(problem.data.keyed(columns), model, model.cutoff)
