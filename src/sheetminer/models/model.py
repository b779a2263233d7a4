"""A stored model: fitted steps, an encoding, then a predictor. It always scores raw rows."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Ints
from sheetminer.core.errors import SheetminerError
from sheetminer.core.readings import Reading
from sheetminer.core.stored import Misfit, Stored, on_trial
from sheetminer.models.base import Predictor, corrected
from sheetminer.models.calibration import Calibration
from sheetminer.models.intervals import ErrorBands
from sheetminer.models.target import Target
from sheetminer.preprocessing.dates import trends_among
from sheetminer.preprocessing.encoding import Encoded, Input, NumberInput, TrendInput
from sheetminer.preprocessing.step import Step, prepared, steps_behind
from sheetminer.stats.probability import Z_95, odds
from sheetminer.stats.scores.drift import Distribution

_SIGNIFICANT_DIGITS = 13
_BLOCK_ROWS = 50_000
_AS_IF_EXACT = 1e9


@dataclass(frozen=True)
class Model(Stored):
    title: str
    target: Target
    steps: list[Step]
    inputs: list[Input]
    predictor: Predictor
    columns: list[str]
    """Those of the inputs, in the order of the training table."""
    cutoff: float
    training_rows: int
    """0 for a model from another program, whose inputs' tallies say nothing either."""
    correction: Floats | None = None
    """After oversampling: the number of real rows that a training row of each class stands for."""
    scores: Distribution | None = None
    """Of the rows that it was judged on, to measure drift against."""
    performance: dict[str, float] | None = None
    """Its measures on those rows, and `beats_guess` as 1 or 0."""
    population: list[Ints] | None = None
    """Each input's tally on those rows, where oversampling made the training rows unlike the real ones."""
    calibration: Calibration | None = None
    intervals: ErrorBands | None = None
    """In place of any interval of the predictor's own."""
    readings: dict[str, Reading] = field(default_factory=dict)
    """How its raw columns and its target were read."""
    event_rate: float | None = None
    """The event's share of the population that its calibrated probabilities are for."""
    calibration_rows: float | None = None
    allows_for_blanks: bool = False
    """Its interval widens where a number is blank. A model that was stored without this scores as it did."""

    @property
    def is_imported(self) -> bool:
        return not self.training_rows

    @property
    def raw_columns(self) -> list[str]:
        return steps_behind(self.columns, self.steps)[1]

    @property
    def trends(self) -> list[str]:
        """The names of the inputs that are dates as numbers of days."""
        made = trends_among(self.steps)
        return [one.name for one in self.inputs if isinstance(one, TrendInput) or one.column in made]

    def passes_through_a_step(self, column: str) -> bool:
        return any(column in step.needs for step in self.steps)

    def trimmed(self) -> "Model":
        """Without the inputs that it ignores, so that new rows need not have them."""
        if (found := self.predictor.trimmed()) is None:
            return self
        predictor, kept = found
        inputs = [self.inputs[at] for at in kept]
        columns = [name for name in self.columns if any(one.column == name for one in inputs)]
        population = self.population and [self.population[at] for at in kept]
        steps = steps_behind(columns, self.steps)[0]
        return replace(
            self, predictor=predictor, inputs=inputs, columns=columns, steps=steps, population=population
        )

    def check(self) -> None:
        """Refuses a model whose parts do not fit together, by scoring a row of zeros."""
        with on_trial():
            if {one.column for one in self.inputs} != set(self.columns) or not self.raw_columns:
                raise Misfit
            x = Encoded(self.inputs, np.zeros((1, len(self.inputs))))
            with np.errstate(all="ignore"):
                predictions = self.predict(x)
                if predictions.shape != (1, max(1, len(self.target.classes))):
                    raise Misfit
                self.score_columns(x, predictions)

    def encode(self, frame: pd.DataFrame, notes: list[str] | None = None) -> Encoded:
        notes = [] if notes is None else notes
        x = Encoded.of(self.inputs, prepared(frame, self.columns, self.steps, notes))
        notes += self.value_notes(x)
        return x

    def value_notes(self, x: Encoded) -> list[str]:
        one = self.predictor
        return [*x.value_notes(one.blanks, one.unseen, one.consulted(x)), *one.skipped(x)]

    def predict(self, x: Encoded) -> Floats:
        """Class probabilities, or one column of numbers."""
        blocks = [
            x.take(slice(start, start + _BLOCK_ROWS)) for start in range(0, max(1, len(x)), _BLOCK_ROWS)
        ]
        return self.finish(np.concatenate([self.predictor.predict(block) for block in blocks]))

    def finish(self, raw: Floats) -> Floats:
        found = corrected(raw, self.correction)
        if self.calibration and self.calibration.replaces:
            found = self.calibration.apply(without_noise(found))
        return without_noise(found)

    def calibrated(self, predictions: Floats) -> Floats:
        """Class probabilities that can be added up and priced. A model with no calibration keeps its own."""
        if self.calibration is None or self.calibration.replaces:
            return predictions
        return without_noise(self.calibration.apply(predictions))

    @property
    def usual_rate(self) -> float:
        if self.event_rate is not None:
            return self.event_rate
        return float(self.headline(corrected(self.target.shares[None], self.correction))[0])

    @property
    def level_rows(self) -> float:
        """How many rows its overall level rests on, which limits how exact a total of predictions is."""
        return self.calibration_rows or self.training_rows or _AS_IF_EXACT

    def with_event(self, event: int) -> "Model":
        """With the chances of another class. Its scores are as before, so it is for `chances` only."""
        if event == self.target.event:
            return self
        rate = None if self.event_rate is None else 1 - self.event_rate
        return replace(self, target=replace(self.target, event=event), event_rate=rate)

    def at_rate(self, event_rate: float | None) -> "Model":
        """Recalibrated for a population in which the event has that rate. The rows keep their order."""
        if event_rate is None:
            return self
        if not self.target.is_binary:
            raise SheetminerError(
                "`event_rate` is for a model of two classes. Leave it out.", option="event_rate"
            )
        if np.isnan(self.usual_rate):
            raise SheetminerError(
                "The PMML does not say what the event's rate was in training, so its chances cannot be moved "
                "to another. Leave out `event_rate`.",
                option="event_rate",
            )
        own = self.calibration or Calibration(np.zeros(2), 1.0, 1e-15, replaces=False)
        shift = np.eye(2)[self.target.event] * np.log(odds(event_rate) / odds(self.usual_rate))
        return replace(
            self, calibration=replace(own, intercepts=own.intercepts + shift), event_rate=event_rate
        )

    def chances(self, predictions: Floats) -> Floats:
        """Each row's chance of the event, or what a contact adds to it, fit to be added up and priced."""
        if not self.target.classes and not self.predictor.changes_chance:
            raise SheetminerError(
                f'This model predicts the number "{self.target.name}", and not the chance of an event. Use a '
                "model of who responds.",
                option="model",
            )
        return self.headline(self.calibrated(predictions))

    def headline(self, predictions: Floats) -> Floats:
        """The one number that ranks rows: the event's probability, or the prediction."""
        return predictions[:, self.target.event]

    def score_columns(self, x: Encoded, predictions: Floats, cutoff: float | None = None) -> dict[str, Array]:
        target, more = self.target, self.predictor.more_scores(x)
        if not target.classes:
            if self.intervals:
                more = more | dict(
                    zip(("lower", "upper"), self.intervals.around(predictions[:, 0]), strict=True)
                )
            if "lower" in more and self.allows_for_blanks and np.isnan(x.values).any():
                more = more | self._widened_for_blanks(x, predictions[:, 0], more["lower"], more["upper"])
            return {"predicted": self.headline(predictions), **more}
        decided = target.decide(predictions, self.cutoff if cutoff is None else cutoff)
        columns = {"predicted": target.values(decided), "probability": self.headline(predictions)}
        if target.is_binary:
            columns["calibrated"] = self.headline(self.calibrated(predictions))
        else:
            columns |= {f"P({name})": predictions[:, at] for at, name in enumerate(target.labels)}
        return columns | more

    def _widened_for_blanks(
        self, x: Encoded, predicted: Floats, lower: Floats, upper: Floats
    ) -> dict[str, Array]:
        """The ends, allowing for how far each blank number could have moved its row's prediction."""
        falls, rises = np.zeros((2, len(x)))
        for at in np.flatnonzero(np.isnan(x.values).any(axis=0)):
            one, rows = self.inputs[at], np.flatnonzero(np.isnan(x.values[:, at]))
            assert isinstance(one, NumberInput)
            tried, moves = x.take(rows), [np.zeros(len(rows))]
            for side in (-Z_95, Z_95):
                tried.values[:, at] = one.mean + side * one.sd
                moves.append(self.predict(tried)[:, 0] - predicted[rows])
            falls[rows] += np.min(moves, axis=0) ** 2
            rises[rows] += np.max(moves, axis=0) ** 2
        widest = predicted - np.hypot(predicted - lower, np.sqrt(falls))
        least = np.minimum(lower, 0) if self.intervals and self.intervals.never_negative else -np.inf
        return {
            "lower": np.where(falls > 0, np.maximum(widest, least), lower),
            "upper": np.where(rises > 0, predicted + np.hypot(upper - predicted, np.sqrt(rises)), upper),
        }


def without_noise(values: Floats) -> Floats:
    """The values to 13 digits, so that rounding error neither breaks a tie nor crosses the cutoff."""
    size = np.abs(values)
    ordinary = (size > 1e-9) & (size < 1e12)
    scale = 10.0 ** (_SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.where(ordinary, size, 1))))
    return np.where(ordinary, np.round(np.where(ordinary, values, 0) * scale) / scale, values)
