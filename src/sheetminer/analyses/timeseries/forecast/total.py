"""The total of many forecasts, with an interval of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast.projection import Projection, Request, project
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.arrays import Floats
from sheetminer.stats.forecasting.backtest import FEWEST_VALUES
from sheetminer.stats.forecasting.methods import Settings


@dataclass(frozen=True)
class Total:
    line: Timeline
    y: Floats
    found: Projection

    @staticmethod
    def past(lines: Sequence[Timeline], value: str, adds: bool) -> Timeline:
        """The sum of the series, or their mean if they cannot be added up."""
        longest = max(lines, key=len)
        y = _combined([line.values[value].to_numpy() for line in lines], len(longest), adds)
        return replace(longest, values=pd.DataFrame({value: y}), warnings=[], absent=np.zeros(len(y), bool))

    @classmethod
    def of(
        cls, lines: Sequence[Timeline], parts: Sequence[Projection], request: Request, adds: bool
    ) -> "Total":
        line, share = cls.past(lines, request.value, adds), 1 if adds else 1 / len(lines)
        pasts = [one.past(own, request.value) for own, one in zip(lines, parts, strict=True)]
        y, figures = _combined(pasts, len(line), adds), share * np.array([one.figures for one in parts])
        forecast, reaches = figures[:, :, 0].sum(axis=0), np.abs(figures[:, :, 1:] - figures[:, :, :1])
        # The parts' errors add up in full at most, and like independent ones at least. Where the total lies
        # between those is told by how well it can be forecast by itself.
        reach = reaches.sum(axis=0)
        if len(line) >= FEWEST_VALUES:
            alone = project(line, replace(request, settings=Settings(), inputs=(), flags=())).figures
            reach = np.abs(alone[:, 1:] - alone[:, :1]).clip(np.linalg.norm(reaches, axis=0), reach)
        # A period with no fit adds what really happened, unless no series has one.
        known = [
            np.where(np.isnan(one.fitted), past, one.fitted) for past, one in zip(pasts, parts, strict=True)
        ]
        has_fit = _combined([np.isfinite(one.fitted).astype(float) for one in parts], len(line), False) >= 0.5
        fitted = np.where(has_fit, _combined(known, len(line), adds), np.nan)
        bounded = np.column_stack([forecast, forecast - reach[:, 0], forecast + reach[:, 1]])
        return cls(line, y, Projection(bounded, fitted, "total"))


def _combined(series: Sequence[Floats], size: int, adds: bool) -> Floats:
    """The sum or the mean of series that end together."""
    sums, counts = np.zeros((2, size))
    for values in series:
        sums[-len(values) :] += values
        counts[-len(values) :] += 1
    return sums if adds else sums / counts
