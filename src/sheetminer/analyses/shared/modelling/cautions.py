"""The bad news about a model, which leads its findings."""

from dataclasses import dataclass

import numpy as np

from sheetminer.core.words import count, number, percent
from sheetminer.data.groups import Sign
from sheetminer.data.partitions import LATER, TRAINING
from sheetminer.models.fitting import tuning
from sheetminer.models.fitting.out_of_fold import Predicted
from sheetminer.models.fitting.training import Trained
from sheetminer.models.judging.held_out import Judgement
from sheetminer.models.judging.out_of_time import LATER_SHARE, Later
from sheetminer.models.judging.significance import evidence
from sheetminer.stats.scores.metrics import log_loss

_TOO_FEW_TO_TELL, _PLAINLY_RANKED = 20, 4
_NOTABLE_SHARE_SEEN = 0.05


@dataclass(frozen=True)
class Headline:
    """The one figure by which a model is judged."""

    measure: str
    value: float

    @classmethod
    def of(cls, found: Predicted) -> "Headline":
        rows = found.rows
        measure = rows.target.measure
        return cls(
            measure, tuning.measures(rows.target, rows.y, found.predictions, 0.5, rows.weights)[measure]
        )

    @property
    def name(self) -> str:
        return self.measure if self.measure == "accuracy" else self.measure.upper()

    def __str__(self) -> str:
        return percent(self.value) if self.measure == "accuracy" else number(self.value)


def rows_to_judge_by(found: Predicted | None) -> int:
    """The rows or groups, or those of the rarer outcome among them."""
    if found is None:
        return 0
    rows = found.rows
    units = np.arange(len(rows.y)) if rows.groups is None else rows.groups
    sides = [units[rows.y == own] for own in (0, 1)] if rows.target.is_binary else [units]
    return min(len(np.unique(side)) for side in sides)


def too_few_to_tell(judgement: Judgement) -> bool:
    return rows_to_judge_by(judgement.found) < _TOO_FEW_TO_TELL


def guessing_warning(trained: Trained, judgement: Judgement) -> list[str]:
    if judgement.ranks_rows:
        return []
    name = trained.problem.target.name
    if judgement.beats_guess:
        return [
            f"This model tells some classes apart, but not {trained.problem.target.event_text}, by whose "
            "chance it ranks rows. Do not act on that ranking, or name another class as the `event`."
        ]
    if (found := judgement.found) and not found.rows.target.classes and evidence(found) > _PLAINLY_RANKED:
        return [
            f"This model does no better than guessing {name}. It puts rows in roughly the right order, but "
            "some predictions are far off. Look for extreme values in the inputs, or try another model."
        ]
    if too_few_to_tell(judgement):
        return [
            "So far as can be shown, this model does no better than guessing: there are too few rows to "
            f"tell a real pattern in {name} from luck."
        ]
    return [
        f"This model does no better than guessing {name}: on rows that it has not seen, any gain is within "
        "luck. Do not act on its scores. Other columns, or more rows, are needed."
    ]


def probability_warning(trained: Trained, judgement: Judgement) -> list[str]:
    """For probabilities that, taken at their word, are worse than giving every row the training rate."""
    model, found, part = trained.model, judgement.found, trained.problem.held_out
    if not (model.target.classes and found and part):
        return []
    rows, guess = found.rows, np.tile(trained.problem.training.average(), (len(found.rows.y), 1))
    own, mended, constant = (
        log_loss(rows.y, one, rows.weights)
        for one in (found.predictions, model.calibrated(found.predictions), guess)
    )
    if max(own, mended) <= constant or number(max(own, mended)) == number(constant):
        return []
    figures = f"log loss {number(max(own, mended))} on the {part} rows, against {number(constant)}"
    worse = f"do worse than a constant guess of the average rate ({figures})"
    if not judgement.ranks_rows:
        return [f"Its probabilities {worse}."]
    if own <= constant:
        return [
            f"Use the column probability as each row's chance, and not calibrated, whose figures {worse}."
        ]
    if mended > constant:
        return [f"Rank rows by this model, but do not take its probabilities at their word: they {worse}."]
    return [
        "Use the column calibrated as each row's chance. Taken at their word, the plain probabilities "
        f"{worse}."
    ]


def straddling_warning(trained: Trained) -> list[str]:
    """For a given partition that has a group on both sides."""
    problem, groups = trained.problem, trained.problem.groups
    if not (groups and problem.held_out and groups.sign >= Sign.NAME):
        return []
    held = problem.parts == problem.held_out
    seen = groups.straddling(problem.parts == TRAINING) & held
    if seen.sum() <= (0 if groups.sign is Sign.GIVEN else _NOTABLE_SHARE_SEEN * held.sum()):
        return []
    shared = f'share their "{groups.column}" with' if groups.column else "are copies of"
    return [
        f"The figures may flatter the model: {seen.sum():,} of the "
        f"{count(held.sum(), f'{problem.held_out} row')} {shared} training rows. Set `validation` to draw a "
        "partition that keeps them together."
    ]


def time_finding(judgement: Judgement) -> list[str]:
    """How the model does on later rows. It is a warning when `judgement.falls_later`."""
    later, usual = judgement.later, judgement.found
    if not (later and usual and judgement.beats_guess):
        return []
    then, now = Headline.of(usual), Headline.of(later.found)
    if judgement.falls_later:
        moves = "rises" if now.measure == "rmse" else "falls"
        narrow = " Its intervals will be too narrow." if now.measure == "rmse" else ""
        worthless = "" if judgement.beats[LATER] else ", which is no better than guessing"
        return [
            f"Expect less in future: {_trial(later)}, its {now.name} {moves} from {then} to "
            f"{now}{worthless}. Plan on the later figure, and refit often.{narrow}"
        ]
    holds = judgement.beats[LATER] and not later.is_worse_than(usual, clearly=False)
    verdict = "It holds up over time" if holds else "Whether it holds up over time is unclear"
    return [f"{verdict}: {_trial(later)}, its {now.name} is {now}, against {then}."]


def _trial(later: Later) -> str:
    return (
        f'trained on the earliest {percent(1 - LATER_SHARE)} of the rows by "{later.time}" (up to '
        f"{later.last}) and judged on later ones"
    )


def time_notes(trained: Trained, judgement: Judgement) -> list[str]:
    why = judgement.why_not_later
    return [f'The model could not be checked on later rows by "{trained.problem.time}". {why}'] if why else []
