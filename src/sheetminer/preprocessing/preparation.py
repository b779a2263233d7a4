"""Fitted steps with no model after them, and how the raw columns behind any steps were read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sheetminer.core.kinds import kind_of
from sheetminer.core.readings import Reading, Readings, unpack_readings
from sheetminer.data.dataset import Dataset
from sheetminer.preprocessing.step import Step, steps_behind


@dataclass(frozen=True)
class Preparation:
    """What a cluster, PCA, clean or transform report does to a row."""

    title: str
    analysis: str
    steps: list[Step]
    readings: Readings

    @property
    def raw_columns(self) -> list[str]:
        return steps_behind([name for step in self.steps for name in step.makes], self.steps)[1]


def raw_readings(data: Dataset, columns: Collection[str], steps: Sequence[Step]) -> dict[str, Reading]:
    """The readings of the columns, and of those that the steps start from, but of none that a step made."""
    made = {name for step in steps for name in step.makes if name not in step.needs}
    raw = [name for name in (*columns, *(name for step in steps for name in step.needs)) if name not in made]
    known = {name: Reading(kind_of(data[name]).value) for name in raw if name in data.frame}
    recorded = unpack_readings(data.origin.readings)
    return known | {name: recorded[name] for name in raw if name in recorded}
