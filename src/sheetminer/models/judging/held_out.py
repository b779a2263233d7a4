"""What the held-out rows say of a model. It is the same for every learner, and changes no model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sheetminer.core.errors import SheetminerError
from sheetminer.data.partitions import LATER, TEST, TRAINING, VALIDATION
from sheetminer.models.base import Training, ignore_many_classes
from sheetminer.models.fitting.out_of_fold import Predicted, refits
from sheetminer.models.fitting.training import Trained
from sheetminer.models.judging.importance import Importance, importances, pooled
from sheetminer.models.judging.out_of_time import Later, Refit, judged_later
from sheetminer.models.judging.significance import beats_guess, evidence, misses_the_event

_ROWS_ENOUGH = 5_000


@dataclass(frozen=True)
class Judgement:
    found: Predicted | None
    """The rows that it rests on: the held-out ones, or without any, training rows by folds."""
    beats: dict[str, bool]
    """For each partition, whether the model beats guessing. Training rows are judged by folds."""
    beats_guess: bool
    later: Later | None
    why_not_later: str
    """Why the rows have a time, and yet none could be judged as later."""

    @cached_property
    def ranks_rows(self) -> bool:
        return self.beats_guess and not (self.found and misses_the_event(self.found))

    @property
    def falls_later(self) -> bool:
        return bool(self.later and self.found and self.beats_guess and self.later.is_worse_than(self.found))


def judge(trained: Trained, refit: Refit | None = None) -> Judgement:
    problem, guess = trained.problem, trained.problem.training.average()
    unseen = trained.unseen and replace(
        trained.unseen, rows=replace(trained.unseen.rows, weights=trained.unseen.rows.real_weights)
    )
    within = evidence(unseen) if unseen else 0.0
    held = {part: trained.on(part) for part in (VALIDATION, TEST) if (problem.parts == part).any()}
    beats = {TRAINING: bool(unseen and beats_guess(unseen, guess, by_folds=True))}
    beats |= {part: beats_guess(found, guess, within) for part, found in held.items()}
    later, why = None, ""
    try:
        later = judged_later(trained, refit)
    except SheetminerError as error:
        why = str(error)
    if later:
        beats[LATER] = beats_guess(later.found, later.guess)
    found = next(iter(held.values()), unseen)
    return Judgement(
        found if found and len(found.rows.y) else None, beats, beats[problem.held_out or TRAINING], later, why
    )


def importance_of(trained: Trained) -> list[Importance]:
    """On the held-out rows, or without any, on a fold that a refit has not seen. Empty with neither."""
    problem, training = trained.problem, trained.problem.training
    if problem.held_out:
        rows = trained.on(problem.held_out).rows
        return importances(trained.model, rows, training) if len(rows.y) else []
    with ignore_many_classes():
        return next(_by_folds(trained, training), [])


def importance_on_all_rows(trained: Trained) -> list[Importance]:
    """By refits, so that every row but the test rows has a say. Few held-out rows give a noisy order."""
    problem = trained.problem
    known = problem.known((problem.parts == TRAINING) | (problem.parts == VALIDATION))
    is_small = known.sum() < _ROWS_ENOUGH and problem.training.correction is None
    with ignore_many_classes():
        folds = list(_by_folds(trained, problem.rows(known))) if is_small else []
    return pooled(folds) if folds else importance_of(trained)


def _by_folds(trained: Trained, training: Training) -> Iterator[list[Importance]]:
    for predictor, held in refits(trained.learner, training, trained.fit):
        rows, model = training.take(held), replace(trained.model, predictor=predictor)
        yield importances(model, replace(rows, weights=rows.real_weights), training)
