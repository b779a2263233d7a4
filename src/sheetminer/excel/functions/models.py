"""Worksheet functions that fit a model to all their rows, by the path that reports take, or use one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.evaluate.score.decisions import decision_columns
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import find_class
from sheetminer.core.notices import Code, Notice, each_notice
from sheetminer.core.options import SEED, Event, Flag, Number, StoredModel, Text, WholeNumber
from sheetminer.core.words import count, listing, number, quoted
from sheetminer.engine.declaration import Example, ResultOf
from sheetminer.excel.functions.data import as_dataset, as_inputs, never_met, tell_of_event
from sheetminer.excel.values import ErrorValue
from sheetminer.excel.worksheet.account import current, tell
from sheetminer.excel.worksheet.cache import cached
from sheetminer.excel.worksheet.declare import New, NewRows, PerRow, X, Y, cells, worksheet_function
from sheetminer.models.base import Fit, Learner, Training
from sheetminer.models.fitting.training import as_model, prepare, with_target
from sheetminer.models.learners.naive_bayes import BayesTables, Counts, Measured, NaiveBayes
from sheetminer.models.model import Model
from sheetminer.models.options import ModelOptions
from sheetminer.models.target import Target, choose_task
from sheetminer.preprocessing.encoding import Encoded, Input, NumberInput, fit_inputs
from sheetminer.preprocessing.missing_codes import without_codes
from sheetminer.preprocessing.step import prepared, unpack_steps

Stored = Annotated[
    Model, StoredModel("Model", "Any cell on any sheet of a model's report, or a range of PMML.")
]
RawRows = Annotated[
    pd.DataFrame,
    NewRows(
        "New rows",
        "Raw rows with their header, or without it in the order that the Stored Model sheet lists.",
    ),
]
AllClasses = Annotated[
    bool,
    Flag(
        "All classes",
        "TRUE gives every class's probability. It has a heading row, unless typed beside the first data row.",
    ),
]
_MEASURE = " For measurements, fit with `measured` set to TRUE."
_COINCIDENCE = 30
_INPUTS = ("Income", "Family", "Education")


def fit_all_rows(
    x: pd.DataFrame, y: pd.Series, learner: Learner, event: str | None = None, task: str | None = None
) -> tuple[Model, Fit, Training]:
    if copies := [name for name in x if x[name].equals(y) and len(y) > _COINCIDENCE]:
        raise SheetminerError(
            f'"{copies[0]}" is `y` itself. Take it out of `x`.', option="x", column=copies[0]
        )
    options = ModelOptions(
        target=str(y.name), inputs=list(x), event=event, task=task, validation=0, find_groups=False
    )
    # A report's other notes speak of partitions and of scores, which a formula has not.
    problem = prepare(replace(as_inputs(x, y), notes=[]), options, learner)
    tell(*(one for one in each_notice(problem.data.notes) if _is_news(one, str(y.name))))
    if problem.target.is_binary:
        tell_of_event(y, problem.target.classes[1], event)
    left = len(x) - len(problem.training.y)
    left_out = f", and {left:,} were left out, for a blank or as told here" if left else ""
    tell(f"The model was fitted on {count(len(problem.training.y), 'row')}{left_out}.")
    _tell_of_dates(problem.training.x.inputs)
    fit = learner.fit(replace(problem.training, quick=True))
    return as_model(problem, learner, fit), fit, problem.training


def _is_news(notice: Notice, target: str) -> bool:
    return notice.code is Code.VALUES_CHANGED or (
        notice.code is Code.ROWS_LEFT_OUT and notice.column == target
    )


def _tell_of_dates(inputs: Sequence[Input]) -> None:
    if parts := [one.name for one in inputs if one.name != one.column]:
        tell(f"A date was used by its parts, as the button uses it: {quoted(parts, most=8)}.")


def encoded(model: Model, new: pd.DataFrame) -> tuple[Encoded, list[ErrorValue | None]]:
    """The rows as the model takes them, and an error for each that holds a value which it cannot use."""
    frame = prepared(new, model.columns, model.steps, current())
    x = Encoded.of(model.inputs, frame)
    failures: list[ErrorValue | None] = [None] * len(new)
    blank = pd.isna(frame.to_numpy())[:, [frame.columns.get_loc(one.column) for one in model.inputs]]
    for row, at in np.argwhere(model.predictor.unusable(x, blank))[::-1].tolist():
        one, name = model.inputs[at], model.inputs[at].column
        is_counted = isinstance(one, NumberInput) and not (blank[row, at] or one.are_codes(x.values[row, at]))
        advice = f" Its few values were counted, as categories are.{_MEASURE}" * is_counted
        failures[row] = never_met(name, frame[name].iloc[row], advice)
    return x, failures


def predicted(model: Model, new: pd.DataFrame, event: object = None, all_classes: bool = False) -> PerRow:
    """The class or the value for each row, or else the probability of the `event` or of all classes."""
    (x, failures), target = encoded(model, new), model.target
    if not target.classes and (all_classes or event is not None):
        option = "all_classes" if all_classes else "event"
        raise SheetminerError(
            f"This model predicts a number, which has no probability. Leave out `{option}`.", option=option
        )
    found = model.predict(x)
    if all_classes:
        order = sorted(range(len(target.classes)), key=lambda at: target.classes[at])
        tell(f"The columns are the probabilities of {quoted([target.labels[at] for at in order], most=20)}.")
        return PerRow(found[:, order], [f"P({target.labels[at]})" for at in order], True, failures)
    if event is None:
        return PerRow(model.score_columns(x, found)["predicted"], ["predicted"], failures=failures)
    at = find_class(event, target.classes, target.name)
    return PerRow(found[:, at], [f"P({target.labels[at]})"], failures=failures)


@worksheet_function(Example("bank", new=cells(*_INPUTS, rows=3), x=cells(*_INPUTS), y=cells("Personal Loan")))
def sm_nb_posterior(
    new: New,
    x: X,
    y: Y,
    event: Event = None,
    alpha: Annotated[float, Number("Smoothing", "Added to every count. By default 1.", least=0)] = 1,
    *,
    all_classes: AllClasses = False,
    measured: Measured = False,
) -> PerRow:
    """The naive Bayes probability of the event, for each new row.

    A blank is no evidence either way. A value that training never met gives #N/A.
    """
    model = _fit_naive_bayes(x, y, event, alpha, all_classes, measured)
    return predicted(model, new, model.target.classes[model.target.event], all_classes)


@cached
def _fit_naive_bayes(
    x: pd.DataFrame, y: pd.Series, event: str | None, alpha: float, all_classes: bool, measured: bool
) -> Model:
    """By the steps of `fit_all_rows` that it needs. It has no use for a partition or a median."""
    learner, name = NaiveBayes(alpha=alpha, measured=measured), str(y.name)
    data = without_codes(with_target(as_inputs(x, y), name), list(x))
    known, outcome = data.frame[list(x)], data[name]
    target = Target.fit(outcome, choose_task(outcome, None, learner.tasks, learner.title), event)
    if not (all_classes or target.is_binary or event is not None):
        raise SheetminerError(
            f"`y` has more than two classes ({listing(target.labels)}). Name one as the `event`, or set "
            "`all_classes` to TRUE.",
            option="event",
        )
    if not all_classes:
        tell_of_event(outcome, target.classes[target.event], event)
    tell(f"The model was fitted on {count(len(known), 'row')}.")
    if partial := int(known.isna().any(axis=1).sum()):
        tell(f"Of those, {partial:,} have a blank or an error, and count for their other columns.")
    inputs = fit_inputs(known, data.categories(known), measure=False)
    _tell_of_dates(inputs)
    fit = learner.fit(Training(Encoded.of(inputs, known), target.encode(outcome), target, SEED))
    assert isinstance(fit.predictor, BayesTables)
    factors = zip(inputs, fit.predictor.factors, strict=True)
    if few := [one.name for one, own in factors if isinstance(one, NumberInput) and isinstance(own, Counts)]:
        tell(f"Numbers whose few values were counted, as categories are: {quoted(few, most=20)}.{_MEASURE}")
    steps = unpack_steps(data.origin.steps)
    return Model(learner.title, target, steps, inputs, fit.predictor, list(x), 0.5, len(known))


@worksheet_function(Example("bank", model=ResultOf("logistic"), new=cells(rows=3)))
def sm_predict(
    model: Stored,
    new: RawRows,
    event: Annotated[
        str | None, Text("Class", "Give this class's probability, in place of the predicted class.")
    ] = None,
    all_classes: AllClasses = False,
) -> PerRow:
    """A stored model's prediction for each new row.

    The model's own preparation steps are applied first, as when you press Score. A blank or a level that
    training never met gives #N/A, where Score would stand in for it and say so.
    """
    _tell_of(model)
    if model.target.is_binary and event is None and not all_classes:
        no, yes = model.target.labels
        tell(f'A row is "{yes}" from a probability of {number(model.cutoff)} up, and otherwise "{no}".')
    return predicted(model, new, event, all_classes)


def _tell_of(model: Model) -> None:
    tell(
        f'The model ({model.title}) predicts "{model.target.name}" from {quoted(model.raw_columns, most=20)}.'
    )
    if not model.is_imported:
        tell(f"It was fitted on {count(model.training_rows, 'row')}.")


@worksheet_function(Example("bank", model=ResultOf("logistic"), new=cells(rows=3)))
def sm_reasons(
    model: Stored,
    new: RawRows,
    reasons: Annotated[
        int, WholeNumber("Reasons", "How many to give for each row. By default 3.", most=20)
    ] = 3,
) -> PerRow:
    """The strongest reasons for a stored model's prediction, side by side for each new row.

    They are those that Score gives. A scorecard's are its reason codes.
    """
    _tell_of(model)
    x, failures = encoded(model, new)
    columns = decision_columns(as_dataset(new), model, x, reasons, approve_from=None)
    return PerRow(pd.DataFrame(columns).fillna("").to_numpy(object), list(columns), failures=failures)
