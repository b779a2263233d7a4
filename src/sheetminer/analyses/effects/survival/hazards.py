"""The Cox part of the report: hazard ratios, the check of their assumption, and the stored model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.analyses.effects.survival.spells import SpellOptions, Spells
from sheetminer.core import names
from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.blocks import P_VALUE, Table
from sheetminer.core.kinds import label
from sheetminer.core.notices import Code
from sheetminer.core.words import listing, number, percent
from sheetminer.models.learners.hazard import LeavingChance
from sheetminer.models.model import Model
from sheetminer.models.target import Target
from sheetminer.preprocessing.dates import DaysSince
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, NumberInput, Term, fit_inputs
from sheetminer.preprocessing.preparation import raw_readings
from sheetminer.preprocessing.step import Step, steps_behind, unpack_steps
from sheetminer.stats.probability import Z_95
from sheetminer.stats.regression.survival import Cox

_DIVERGED = 50
"""A standard error of this many SDs of its term means that the estimate ran off to infinity."""


@dataclass(frozen=True)
class Regression:
    x: Encoded
    terms: list[Term]
    """Those that were fitted. The rest never vary, or repeat others."""
    used: Mask
    cox: Cox
    risk: Floats

    @classmethod
    def of(cls, spells: Spells, columns: list[str], learning: Mask) -> "Regression":
        data = spells.data
        x = Encoded.of(fit_inputs(data.frame.loc[learning, columns], data.categories(columns)), data.frame)
        matrix, terms = x.matrix(reference=True, marks=True), x.terms(reference=True, marks=True)
        known = matrix if learning.all() else matrix[learning]
        used = _independent(known)
        if not used.all():
            data.note(
                "Left out of the regression for repeating others: "
                f"{listing(one.name for one, kept in zip(terms, used, strict=True) if not kept)}.",
                Code.COLUMNS_LEFT_OUT,
            )
        rows = known[:, used], spells.times[learning], spells.ended[learning]
        cox = Cox.of(*rows)
        if (np.sqrt(np.diag(cox.covariance)) * rows[0].std(axis=0) > _DIVERGED).any() or (
            np.abs(cox.coefficients) * rows[0].std(axis=0) > 10
        ).any():
            data.note(
                "Some term tells for certain who leaves first, so the estimates were shrunk a little to "
                "keep them finite."
            )
            cox = Cox.of(*rows, ridge=1)
        data.notes.extend(x.value_notes(LeavingChance.blanks, LeavingChance.unseen))
        return cls(
            x,
            [one for one, kept in zip(terms, used, strict=True) if kept],
            used,
            cox,
            matrix[:, used] @ cox.coefficients,
        )

    def table(self) -> Table:
        from scipy.special import ndtr

        estimate, error = self.cox.coefficients, np.sqrt(np.diag(self.cox.covariance))
        ratios = {
            name: np.exp(np.clip(estimate + z * error, -700, 700))
            for name, z in (("hazard_ratio", 0), ("lower", -Z_95), ("upper", Z_95))
        }
        frame = pd.DataFrame(
            {
                "term": pd.array([one.name for one in self.terms], "str"),
                "estimate": estimate,
                "std_error": error,
                **ratios,
            }
        )
        return Table(
            "coefficients",
            "Cox regression",
            frame.assign(
                p_value=2 * ndtr(-np.abs(estimate) / np.where(error > 0, error, np.inf)),
                steady_p_value=2 * ndtr(-np.abs(self.cox.drift)),
            ),
            caption="A hazard ratio multiplies the rate of leaving, for one more unit of the term. The "
            "regression takes it to be the same at all times; a small last p-value says that it is not.",
            formats=dict.fromkeys(("p_value", "steady_p_value"), P_VALUE),
            headings={"steady_p_value": "Steady over time, p-value"},
        )

    def findings(self, frame: pd.DataFrame) -> list[str]:
        if frame.empty:
            return []
        clear = frame[frame["p_value"] < 0.05 / len(frame)]
        if clear.empty:
            return ["No input clearly changes the rate of leaving, given how many were tried."]
        strongest = (clear["estimate"] / clear["std_error"]).abs().round(9).nlargest(2).index
        findings = [
            "With the rest held equal, "
            f"{', and '.join(self._effect(at, frame['hazard_ratio'][at]) for at in strongest)}."
        ]
        if len(drifting := frame["term"][frame["steady_p_value"] < 0.05 / len(frame)]):
            findings[0] += (
                f" For {listing(drifting, most=3)}, the effect changes over time, so the ratio is only an "
                "average."
            )
        return findings

    def _effect(self, at: int, ratio: float) -> str:
        term = self.terms[at]
        owner = self.x.inputs[term.owner]
        pace = (
            f"{number(ratio)} times as fast"
            if ratio >= 2
            else f"{percent(abs(ratio - 1))} {'faster' if ratio > 1 else 'more slowly'}"
        )
        if isinstance(owner, CategoryInput):
            than = "as" if ratio >= 2 else "than"
            level = term.name.removeprefix(f"{owner.name}=")
            return f"those whose {owner.name} is {level} leave {pace} {than} those with {owner.levels[0]}"
        if not term.marks_blank and set(np.unique(self.x.values[:, term.owner])) == {0, 1}:
            return f"those whose {term.name} is 1 leave {pace}"
        return (
            f"those whose {term.name} leave {pace}"
            if term.marks_blank
            else f"people leave {pace} for each extra unit of {term.name}"
        )

    def model(self, spells: Spells, options: SpellOptions, horizon: float, rows: int) -> Model:
        data, steps = spells.data, list[Step](unpack_steps(spells.data.origin.steps))
        stayed = options.duration or names.unused("Days stayed", data.frame)
        if options.start:
            steps.append(DaysSince(options.start, stayed, label(spells.as_of)))
        inputs = [*self.x.inputs, NumberInput.fit(pd.Series(spells.times, name=stayed))]
        weights, cox = np.zeros(len(self.used)), self.cox
        weights[self.used] = cox.coefficients
        times, hazard = np.r_[0, cox.times[cox.times > 0]], np.r_[0, cox.hazard[cox.times > 0]]
        # Those who stay longer than any who left are given the rate of the later half of those who did.
        middle = len(times) // 2 - 1 if len(times) > 1 else 0
        late = (hazard[-1] - hazard[middle]) / (spells.times.max() - times[middle])
        predictor = LeavingChance(
            weights, float(cox.centre @ cox.coefficients), times, hazard, float(late), horizon
        )
        share, columns = spells.ended.mean(), list(dict.fromkeys(one.column for one in inputs))
        target = Target(
            f"leaving within {number(horizon)} {spells.unit}", ["no", "yes"], 1, np.array([1 - share, share])
        )
        steps = steps_behind(columns, steps)[0]
        readings = raw_readings(data, columns, steps)
        return Model(
            "Survival model", target, steps, inputs, predictor, columns, 0.5, rows, readings=readings
        )


def _independent(matrix: Floats) -> Mask:
    """The columns that vary, and are no combination of those before them."""
    used = np.ptp(matrix, axis=0) > 0
    if used.any():
        rest = np.atleast_2d(np.corrcoef(matrix[:, used], rowvar=False))
        for at, column in enumerate(np.flatnonzero(used)):
            if rest[at, at] > 1e-9:
                rest -= np.outer(rest[at], rest[at]) / rest[at, at]
            else:
                used[column] = False
    return used
