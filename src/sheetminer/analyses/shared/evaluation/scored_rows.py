"""Scores beside what really happened, by partition: the input to every evaluation sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats, Mask
from sheetminer.core.blocks import TRUE_OR_FALSE, Block, Sheet, Table
from sheetminer.core.words import count
from sheetminer.data.partitions import LATER, TEST, TRAINING, VALIDATION
from sheetminer.stats.scores.metrics import Ranking

ALL_ROWS = "all"


@dataclass(frozen=True)
class ScoredRows:
    target: str
    parts: Array
    outcome: Floats
    """1 for an event and 0 otherwise, or the actual number."""
    score: Floats
    weights: Floats | None = None
    beats_guess: Mapping[str, bool] | None = None
    """By partition, for a model."""
    sign: int = 1
    """-1 where the user's lower scores are the likelier ones. `score` is theirs times this."""

    @property
    def top(self) -> str:
        return "highest" if self.sign > 0 else "lowest"

    @cached_property
    def masks(self) -> dict[str, Mask]:
        """The rows of each partition that has any."""
        parts = pd.Categorical(self.parts)
        return {
            part: parts == part for part in (ALL_ROWS, TRAINING, VALIDATION, TEST, LATER) if part in parts
        }

    def of(self, part: str) -> tuple[Floats, Floats, Floats | None]:
        """A partition's outcomes, scores and weights."""
        mask = self.masks[part]
        return self.outcome[mask], self.score[mask], None if self.weights is None else self.weights[mask]

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {part: Ranking.of(*self.of(part)) for part in self.masks}

    def with_later(self, outcome: Floats, score: Floats, weights: Floats | None) -> "ScoredRows":
        """With further rows, which were scored by a refit to earlier ones."""
        if self.weights is not None:
            weights = np.r_[self.weights, np.ones(len(score)) if weights is None else weights]
        parts = np.r_[self.parts, np.full(len(score), LATER, object)]
        outcome, score = np.r_[self.outcome, outcome], np.r_[self.score, score]
        return replace(self, parts=parts, outcome=outcome, score=score, weights=weights)

    def metrics(
        self,
        figures: Mapping[str, Mapping[str, Any]],
        caption: str,
        formats: Mapping[str, str],
        headings: Mapping[str, str],
    ) -> Table:
        """The table of each partition's figures."""
        records = [
            {"partition": part, "rows": int(mask.sum()), **figures[part]} for part, mask in self.masks.items()
        ]
        frame = pd.DataFrame(records)
        if self.beats_guess is not None:
            frame["beats_guess"] = [self.beats_guess[part] for part in self.masks]
        # For classes it is a test of the scores' order, which the accuracy at one cutoff need not show.
        headings = {
            **headings,
            "beats_guess": "Beats chance" if "auc" in frame else "Beats guessing",
        }
        formats = {**formats, "beats_guess": TRUE_OR_FALSE}
        return Table(
            "metrics",
            "Performance",
            frame,
            caption=caption + self.remarks,
            formats=formats,
            headings=headings,
        )

    @property
    def remarks(self) -> str:
        """What a table of every partition must add to its caption."""
        weighted = "" if self.weights is None else " Each row counts by its weight."
        later = (
            " The later line is of the same kind of model, trained on earlier rows."
            if LATER in self.masks
            else ""
        )
        return weighted + later

    @property
    def main(self) -> str:
        """The partition that the findings speak of."""
        return next(part for part in (VALIDATION, TEST, TRAINING, ALL_ROWS) if part in self.masks)

    @property
    def main_rows(self) -> Mask:
        return self.masks[self.main]

    def main_first(self) -> list[str]:
        return sorted(self.masks, key=lambda part: part != self.main)

    @property
    def where(self) -> str:
        """The main partition's rows, as a sentence names them."""
        noun = "row" if self.main == ALL_ROWS else f"{self.main} row"
        rows = f"the {count(self.masks[self.main].sum(), noun)}"
        return f"{rows} that it was fitted on, which flatters it" if self.main == TRAINING else rows


@dataclass(frozen=True)
class Evaluation:
    metrics: Table
    findings: list[str]
    summary: Sequence[Block]
    sheets: Sequence[Sheet]


def of_partition(title: str, part: str) -> str:
    return title if part == ALL_ROWS else f"{title}: {part}"
