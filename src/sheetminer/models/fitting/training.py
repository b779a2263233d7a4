"""The path that every model takes: choose rows and inputs, encode them, fit, and score every row."""

from dataclasses import dataclass, replace

import numpy as np

from sheetminer.core.arrays import Array, Floats, Ints, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label, levels, numbers
from sheetminer.core.notices import Code
from sheetminer.core.preview import end_of_preview, would_leave_out, would_use
from sheetminer.core.words import count, listing, percent, quoted
from sheetminer.data.dataset import WEIGHT, Dataset
from sheetminer.data.groups import Groups
from sheetminer.data.partitions import TEST, TRAINING, UNUSED, VALIDATION
from sheetminer.models.base import Fit, Learner, Training, ignore_many_classes
from sheetminer.models.fitting.holdout import Holdout, real_weights, time_column, weights_of
from sheetminer.models.fitting.out_of_fold import Predicted, out_of_fold
from sheetminer.models.fitting.reliability import made_reliable
from sheetminer.models.model import Model
from sheetminer.models.options import ModelOptions
from sheetminer.models.target import CLASSIFY, Target, choose_task
from sheetminer.preprocessing.cleaning import Imputed
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, NumberInput, fit_inputs
from sheetminer.preprocessing.missing_codes import without_codes, without_codes_in_outcome
from sheetminer.preprocessing.preparation import raw_readings
from sheetminer.preprocessing.step import Step, steps_behind, unpack_steps
from sheetminer.schema.labels import choose_event

MOST_ROWS_DROPPED = 0.10
_STRAY_SHARE, _MOST_STRAYS = 0.01, 5


@dataclass(frozen=True)
class Problem:
    """A table made ready for any learner."""

    data: Dataset
    """The rows that have a target."""
    options: ModelOptions
    parts: Array
    x: Encoded
    y: Array
    training: Training
    steps: list[Step]
    groups: Groups | None
    weights: Floats | None
    """What each row counts for in a measure: the user's weight, times its sampling weight."""
    time: str | None

    @property
    def target(self) -> Target:
        return self.training.target

    @property
    def held_out(self) -> str | None:
        """The partition that a model is judged on, unless every row trains it."""
        return next((part for part in (VALIDATION, TEST) if (self.parts == part).any()), None)

    @property
    def given_weights(self) -> Floats | None:
        return weights_of(self.data, self.options.weights)

    def known(self, mask: Mask) -> Mask:
        """Those of the rows whose class the model knows."""
        return mask & (self.y >= 0) if self.target.classes else mask

    def rows(self, mask: Mask) -> Training:
        """Rows to judge by, with their real weights."""
        codes = self.groups.codes if self.groups else None
        return Training(self.x, self.y, self.target, self.options.seed, self.weights, codes).take(mask)


@dataclass(frozen=True)
class Trained:
    problem: Problem
    learner: Learner
    fit: Fit
    model: Model
    predictions: Floats
    """For every row of the problem."""
    unseen: Predicted | None
    """Training rows, as the model would predict them had it not seen them."""

    def on(self, part: str) -> Predicted:
        """A partition's rows whose class the model knows, with their predictions."""
        mask = self.problem.known(self.problem.parts == part)
        return Predicted(self.problem.rows(mask), self.predictions[mask])


def prepare(data: Dataset, options: ModelOptions, learner: Learner) -> Problem:
    return problem_of(holdout_for(data, options, learner), learner)


def holdout_for(data: Dataset, options: ModelOptions, learner: Learner) -> Holdout:
    data = with_target(data, options.target)
    task = choose_task(data[options.target], options.task, learner.tasks, learner.title)
    if task == CLASSIFY:
        data = _without_stray_classes(data, options)
    else:
        data = with_target(without_codes_in_outcome(data, options.target), options.target)
    return Holdout.of(data, options, task).in_row_order()


def _without_stray_classes(data: Dataset, options: ModelOptions) -> Dataset:
    """A slip in a row or two would make two classes into three, and itself the event."""
    sizes = data[options.target].value_counts()
    strays = sizes.iloc[2:]
    if (
        not 0 < strays.sum() <= min(_STRAY_SHARE * len(data), _MOST_STRAYS)
        or sizes.iloc[1] < 10 * strays.sum()
    ):
        return data
    if options.event in (labels := list(map(label, strays.index))):
        return data
    data.note(
        f'Left out for a stray "{options.target}" of {listing(labels)}: {count(strays.sum(), "row")}.',
        Code.ROWS_LEFT_OUT,
        options.target,
    )
    return data.take(~data[options.target].isin(strays.index).to_numpy())


def problem_of(holdout: Holdout, learner: Learner) -> Problem:
    data, options, task, parts, groups = (
        holdout.data,
        holdout.options,
        holdout.task,
        holdout.parts,
        holdout.groups,
    )
    learning = parts == TRAINING
    learnt = data.take(learning)
    columns = _input_columns(learnt, options, holdout.group_label)
    if not learner.bins_codes:
        raw, data = data, without_codes(data, columns, options.categorical or ())
        learnt = learnt if data is raw else data.take(learning)
    steps = unpack_steps(data.origin.steps)
    if learner.prefers_complete_rows:
        parts = _without_incomplete_rows(data, columns, parts)
        learnt, learning = learnt.take(parts[learning] == TRAINING), parts == TRAINING
    event = _event(data, options, learning) if task == CLASSIFY else None
    target = Target.fit(learnt[options.target], task, event)
    target = replace(target, guessed=options.event is None and target.has_no_plain_event)
    _refuse_unused_options(options, target)
    categories = [*(options.categorical or ()), *data.categories(columns)]
    inputs = fit_inputs(learnt.frame[columns], categories)
    if learner.sets_blanks_apart:
        inputs = [one.with_blanks_apart() if isinstance(one, NumberInput) else one for one in inputs]
    x = Encoded.of(inputs, data.frame)
    y, weights = target.encode(data[options.target]), weights_of(data, options.weights)
    _note_encoding(data, x, y if target.classes else None, options)
    codes = groups.codes if groups else None
    everything = Training(x, y, target, options.seed, weights, codes, event_named=options.event is not None)
    everything = replace(
        everything,
        inputs_named=options.inputs is not None,
        costs=(options.costs.cost_fp, options.costs.cost_fn),
        choose_by=options.choose_by,
    )
    training = everything if learning.all() else everything.take(learning)
    if WEIGHT in data.frame and options.validation is None and options.weights != WEIGHT:
        training = replace(training, correction=_correction(data, learning, training))
        weights = real_weights(data, options.weights)
    if options.tune == "validation":
        training = replace(training, validation=_validation_rows(everything, parts))
    behind = steps_behind(columns, steps)[0]
    time = time_column(data, options)
    would_use(task=task, time=time)
    return Problem(data, options, parts, x, y, training, behind, groups, weights, time)


def as_model(problem: Problem, learner: Learner, fit: Fit) -> Model:
    """The model as it was fitted, with no calibration, interval or chosen cutoff."""
    used = {one.column for one in problem.x.inputs}
    return Model(
        learner.title,
        problem.target,
        problem.steps,
        list(problem.x.inputs),
        fit.predictor,
        [name for name in problem.data.frame if name in used],
        0.5 if problem.options.cutoff is None else problem.options.cutoff,
        len(problem.training.y),
        None if learner.sets_priors else problem.training.correction,
        readings=raw_readings(problem.data, [*sorted(used), problem.target.name], problem.steps),
    )


def train(problem: Problem, learner: Learner) -> Trained:
    end_of_preview()
    with ignore_many_classes():
        return scored(problem, learner, learner.fit(problem.training))


def scored(problem: Problem, learner: Learner, fit: Fit) -> Trained:
    model, learning = as_model(problem, learner, fit), problem.parts == TRAINING
    unseen = out_of_fold(learner, problem.training, fit)
    model = made_reliable(model, learner, problem.training, problem.options, unseen)
    unseen = unseen and replace(unseen, predictions=model.finish(unseen.predictions))
    if fit.fitted is None:
        return Trained(problem, learner, fit, model, model.predict(problem.x), unseen)
    predictions = np.empty((len(learning), fit.fitted.shape[1]))
    predictions[learning] = model.finish(fit.fitted)
    if not learning.all():
        predictions[~learning] = model.predict(problem.x.take(~learning))
    return Trained(problem, learner, fit, model, predictions, unseen)


def with_target(data: Dataset, target: str) -> Dataset:
    steps = unpack_steps(data.origin.steps)
    if imputed := [name for name in steps_behind([target], steps)[1] if Imputed(name) in steps]:
        raise SheetminerError(
            f'"{imputed[0]}" was filled or capped by clean, and such values are not real outcomes. '
            "Clean the raw table again, naming that column as its `target`.",
            option="target",
            column=imputed[0],
        )
    blank = data[target].isna().to_numpy()
    if blank.all():
        raise SheetminerError(
            f'"{target}" is blank in every row, so there is nothing to learn from.', column=target
        )
    if not blank.any():
        return data
    data.note(f'Left out for having no "{target}": {count(blank.sum(), "row")}.', Code.ROWS_LEFT_OUT, target)
    return data.take(~blank)


def related_columns(data: Dataset, target: str | None) -> list[str]:
    """The columns that earlier steps made from the target or from its source, which would give it away."""
    steps = unpack_steps(data.origin.steps)
    sources = set(steps_behind([target] if target else [], steps)[1])
    sources |= {name for step in steps for name in step.outcomes}
    return [name for name in data.columns if name != target and sources & set(steps_behind([name], steps)[1])]


def _input_columns(training: Dataset, options: ModelOptions, group: str | None) -> list[str]:
    besides = [options.target, options.partition, options.weights]
    if options.inputs is None:
        if group:
            training.note(
                f'Left out of the inputs, for naming the groups: "{group}".', Code.COLUMNS_LEFT_OUT, group
            )
            besides.append(group)
        if derived := related_columns(training, options.target):
            training.note(
                f"Left out of the inputs, for sharing their source with the target: {quoted(derived)}.",
                Code.COLUMNS_LEFT_OUT,
            )
        besides = [*besides, *derived]
        would_leave_out(dict.fromkeys(derived, "it shares its source with the target"))
    columns = training.inputs(options.inputs, besides)
    named = [name for name in options.categorical or () if name not in (*columns, *besides)]
    if named and options.inputs is not None:
        raise SheetminerError(
            f"`categorical` names {quoted(named)}, which `inputs` does not. Add it there.",
            option="inputs",
            column=named[0],
        )
    return columns + named


def _without_incomplete_rows(data: Dataset, columns: list[str], parts: Array) -> Array:
    learning = parts == TRAINING
    incomplete = learning & data.frame[columns].isna().any(axis=1).to_numpy()
    if not incomplete.any():
        return parts
    share = incomplete.sum() / learning.sum()
    opening = f"Training rows with a blank input: {incomplete.sum():,} ({percent(share)})."
    if share > MOST_ROWS_DROPPED:
        data.note(
            f"{opening} That is too many to leave out, so each input with blanks has a term for them.",
            Code.VALUES_CHANGED,
        )
        return parts
    data.note(
        f"{opening} They were left out of the fit and marked unused, but are scored like any other row.",
        Code.ROWS_LEFT_OUT,
    )
    return np.where(incomplete, UNUSED, parts)


def _event(data: Dataset, options: ModelOptions, learning: Array) -> object:
    """The event class. Rarity is judged on the whole table, unchanged by the draw or by oversampling."""
    if options.event is not None:
        return options.event
    codes, classes = levels(data[options.target])
    trained = np.unique(codes[learning])
    known = [classes[at] for at in trained]
    return known[choose_event(known, np.bincount(codes)[trained], options.target)]


def _refuse_unused_options(options: ModelOptions, target: Target) -> None:
    if options.event is not None and not target.classes:
        raise SheetminerError(
            f'"{target.name}" is predicted as a number, so it has no `event`. Leave that out, or set `task` '
            "to classify.",
            column=target.name,
            option="event",
        )
    if not target.is_binary and options.choose_by == "cost":
        raise SheetminerError(
            f'`choose_by` can be cost only for a target of two classes, which "{target.name}" is not.',
            option="choose_by",
            column=target.name,
        )
    if not target.is_binary and (options.cutoff not in (None, 0.5) or options.costs != ModelOptions.costs):
        raise SheetminerError(
            f'`cutoff` and the costs need a target of two classes, which "{target.name}" is not. Leave '
            "them out.",
            option="cutoff",
            column=target.name,
        )


def _validation_rows(everything: Training, parts: Array) -> Training:
    known = everything.y >= 0 if everything.target.classes else True
    if not (judging := (parts == VALIDATION) & known).any():
        raise SheetminerError('`tune` is "validation", but there are no validation rows.', option="tune")
    return everything.take(judging)


def _note_encoding(data: Dataset, x: Encoded, classes: Ints | None, options: ModelOptions) -> None:
    categories = [one for one in x.inputs if isinstance(one, CategoryInput)]
    named = options.categorical or ()
    data.note_codes(one.column for one in categories if one.column not in named)
    if parts := [one.name for one in x.inputs if one.name != one.column]:
        data.note(f"Dates were used through their parts: {quoted(parts, most=9)}.")
    if blank := [one.name for one in categories if one.blank_code is not None]:
        data.note(f"Categories with blanks in the training rows: {quoted(blank, most=10)}.")
    if classes is not None and (classes < 0).any():
        absent = map(label, data[options.target][classes < 0].unique())
        data.note(
            f"No training row has the class {quoted(absent, joiner='or')}, so the model never predicts it."
        )


def _correction(data: Dataset, learning: Array, training: Training) -> Floats | None:
    y, weights = training.y, numbers(data[WEIGHT])[learning]
    if not (weights > 0).all():
        raise SheetminerError(f'"{WEIGHT}" must be above zero in every training row.', column=WEIGHT)
    if not np.ptp(weights):
        return None
    if training.target.classes:
        by_class = np.bincount(y, weights) / np.bincount(y)
        if np.allclose(by_class[y], weights):
            return by_class
    raise SheetminerError(
        f'The training rows were oversampled on a column other than "{training.target.name}", which would '
        "bias this model. Set `validation` to draw an ordinary partition.",
        option="validation",
        column=training.target.name,
    )
