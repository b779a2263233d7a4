"""Which rows follow one another in time, so that a running total or a level can be told by its course."""

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array
from sheetminer.core.kinds import ColumnKind, kind_of
from sheetminer.schema.meaning import Meaning
from sheetminer.schema.profile import Profile, Steps
from sheetminer.schema.rules import as_a_time

_ROWS_TO_FOLLOW, _FEWEST_IN_A_SERIES, _NEARLY_ALL = 20_000, 4, 0.98


def steps_of(frame: pd.DataFrame) -> Steps | None:
    """Where there is a row for each time, or for each time of each region, store and so on."""
    head = frame.head(_ROWS_TO_FOLLOW)
    found = {name: one for name in head if (one := as_a_time(Profile(head[name], lambda: None)))}
    if not (times := _in_order(head, found)):
        return None
    if own := [one for one in times if pd.Index(one).is_unique]:
        rows = np.argsort(own[0])
        return Steps(rows[:-1], rows[1:])
    if not (
        labels := [name for name in head if name not in found and kind_of(head[name]) is ColumnKind.TEXT]
    ):
        return None
    series = head.groupby(labels, dropna=False).ngroup().to_numpy()
    rows = np.lexsort((times[0], series))
    follows = np.diff(series[rows]) == 0
    is_later = follows & (times[0][rows[1:]] > times[0][rows[:-1]])
    is_panel = series.max() < len(head) / _FEWEST_IN_A_SERIES and is_later.sum() > _NEARLY_ALL * follows.sum()
    return Steps(rows[:-1][is_later], rows[1:][is_later]) if is_panel else None


def _in_order(frame: pd.DataFrame, times: dict[str, Meaning]) -> list[Array]:
    """Each way in which the table gives its times, as values that sort. Years alone are too coarse."""
    whole = [
        pd.Index(one.order).get_indexer(frame[name]) if one.order else frame[name].to_numpy()
        for name, one in times.items()
        if one.kind is not ColumnKind.NUMBER or one.is_coded_day
    ]
    # Of a year and a month or a week, the year has the larger numbers.
    parts = sorted(times, key=lambda name: -frame[name].mean()) if not whole else []
    return [frame.groupby(parts).ngroup().to_numpy()] if len(parts) == 2 else whole
