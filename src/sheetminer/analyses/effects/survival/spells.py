"""How long each row stayed, and whether that has ended, from durations or from dates."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.inputs import complete_rows
from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, label, levels, numbers
from sheetminer.core.notices import Code
from sheetminer.core.options import ClassName, Column, Date
from sheetminer.core.parameters import Options
from sheetminer.core.preview import would_use
from sheetminer.core.words import count
from sheetminer.data.dataset import Dataset
from sheetminer.io.cells.dates import as_dates
from sheetminer.schema.labels import event_flags, means_leaving, plain_event, which_label
from sheetminer.schema.naming import mentions, names_an_ending, unit_of_time

_MOST_CAUSES = 10


@dataclass(frozen=True)
class SpellOptions(Options):
    start: Annotated[str | None, Column("Start", "The day on which each joined.")] = None
    end: Annotated[str | None, Column("End", "The day on which each left. A blank means still here.")] = None
    duration: Annotated[str | None, Column("Duration", "Or, without dates: how long each has stayed.")] = None
    target: Annotated[str | None, Column("Ended", "With a duration: whether each has left.")] = None
    event: Annotated[
        str | None, ClassName("Event", "Its value for having left. By default 1, TRUE or yes.")
    ] = None
    as_of: Annotated[
        datetime | None,
        Date("As of", "With dates: the day of the export. By default the last in it.", advanced=True),
    ] = None

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.start, self.end, self.duration, self.target) if name]


@dataclass(frozen=True)
class Spells:
    data: Dataset
    """The rows whose spell is known."""
    times: Floats
    ended: Mask
    unit: str
    """What follows a length of time in a sentence."""
    starts: pd.Series | None = None
    as_of: pd.Timestamp | None = None
    leaving: str = ""
    """What marks a row as having left, where a column does."""


def with_found_columns(data: Dataset, options: SpellOptions) -> SpellOptions:
    """With the duration and the column that says whether it has ended, unless dates were given."""
    if options.start or options.end or (options.duration and options.target):
        return options
    free = [name for name in data.columns if name not in (*options.columns, *data.identifiers)]
    flags = [name for name in free if data[name].nunique() == 2]
    # An outcome may have several causes.
    flags += [name for name in free if names_an_ending(name) and 2 < data[name].nunique() <= _MOST_CAUSES]
    lengths = [name for name in free if name not in flags and data.meaning(name).is_measure]
    has_dates = sum(data.meaning(name).kind is ColumnKind.DATE for name in free) > 1
    if (has_dates and not options.columns) or not (
        (options.duration or lengths) and (options.target or flags)
    ):
        return options
    named = [name for name in flags if names_an_ending(name)]
    named = [name for name in named if mentions(name, "leaving")] or named
    duration = options.duration or _one_of(
        data, "duration", "how long each has stayed", data.schema.playing("duration", lengths), lengths
    )
    target = options.target or _one_of(data, "target", "whether each has left", named, flags)
    return replace(options, duration=duration, target=target)


def _one_of(data: Dataset, option: str, says: str, named: list[str], possible: list[str]) -> str:
    if len(named) != 1:
        raise SheetminerError(
            f"Which column says {says}? Name it in `{option}`, or else name two dates in `start` and `end`.",
            option=option,
            choices=possible,
        )
    would_use(**{option: named[0]})
    data.note(
        f'"{named[0]}" was taken to say {says}. Set `{option}` to change that.', Code.COLUMN_CHOSEN, named[0]
    )
    return named[0]


def spells_of(data: Dataset, options: SpellOptions) -> Spells:
    start, end, duration, target = options.start, options.end, options.duration, options.target
    if start and end and not (duration or target):
        spells = _from_dates(data, start, end, options.as_of)
    elif duration and target and not (start or end):
        spells = _from_durations(data, duration, target, options.event)
    else:
        raise SheetminerError("Set `start` and `end`, or else `duration` and `target`.", option="start")
    if not spells.ended.any() or not spells.times.any():
        cause = "No time passed for anyone" if spells.ended.any() else "Nobody has left"
        raise SheetminerError(
            f"{cause}, so there is no lifetime to measure.",
            option="end" if end else "target",
            column=end or target,
        )
    return spells


def _known(data: Dataset, known: Mask, what: str) -> Dataset:
    if not known.any():
        raise SheetminerError(f"No row has {what}.")
    if not known.all():
        data.note(f"Left out for lacking {what}: {count((~known).sum(), 'row')}.", Code.ROWS_LEFT_OUT)
    return data.take(known)


def _from_durations(data: Dataset, duration: str, target: str, event: str | None) -> Spells:
    data = complete_rows(data, {"duration": duration, "target": target})
    times, values = numbers(data[duration]), list(map(label, levels(data[target])[1]))
    if (times < 0).any():
        raise SheetminerError(
            f'"{duration}" is below zero in row {data.rows[times.argmin()]:,}. Mend that cell.',
            option="duration",
            column=duration,
        )
    unit = unit_of_time(duration) or f'units of "{duration}"'
    if len(values) == 1:
        left = means_leaving(values[0], target) if event is None else event.casefold() == values[0].casefold()
        return Spells(data, times, np.full(len(data), bool(left)), unit)
    flags, name = event_flags(data[target], _leaving(values, target) if event is None else event)
    would_use(event=label(name))
    return Spells(data, times, flags == 1, unit, leaving=f"{target} = {label(name)}")


def _leaving(values: list[str], target: str) -> str:
    """The value that means having left. The rarer would be a guess that can turn every curve over."""
    meanings = [means_leaving(one, target) for one in values]
    # O may be oui or open, and 1 beside 2 is no yes.
    is_cryptic = any(len(one) == 1 and one.isascii() for one in values) and plain_event(values) is None
    if len(values) == 2 and meanings[0] != meanings[1] and not is_cryptic:
        return values[meanings.index(True) if True in meanings else meanings.index(None)]
    stake = "A wrong choice would turn the curves over."
    raise which_label(target, values, "event", "means having left", stake)


def _from_dates(data: Dataset, start: str, end: str, given: datetime | None) -> Spells:
    data = complete_rows(data, {"start": start})
    starts = as_dates(data[start]).dt.normalize()
    ends = as_dates(data[end]).dt.normalize() if data[end].count() else starts.mask(starts.notna())
    if (wrong := (ends < starts).to_numpy()).any():
        raise SheetminerError(
            f'"{end}" is before "{start}" in {count(wrong.sum(), "row")}, first in row '
            f"{data.rows[wrong.argmax()]:,}. Mend those dates.",
            option="end",
            column=end,
        )
    # A last login has happened by the day of the export, where a renewal may be still to come.
    past = [
        one for one in data.columns if data.meaning(one).kind is ColumnKind.DATE and mentions(one, "last")
    ]
    latest = pd.Series({start: starts.max(), end: ends.max()} | {one: data[one].max() for one in past})
    as_of = pd.Timestamp(given or latest.max()).normalize()
    if given is None:
        if as_of > starts.max() + (starts.max() - starts.min()) and (
            (ends.isna().any() and (ends == as_of).mean() > 0.05) or as_of.year > 2100
        ):
            raise SheetminerError(
                f'"{end}" holds {label(as_of)}, long after the last start. If that stands for still here, '
                "set `as_of` to the day of the export.",
                option="as_of",
                column=end,
            )
        data.note(
            f'Those with no end are counted up to {label(as_of)}, the last day in "{latest.idxmax()}". '
            "`as_of` changes that."
        )
    begun = (starts <= as_of).to_numpy()
    data, starts, ends = (
        _known(data, begun, "a start by `as_of`"),
        starts[begun].reset_index(drop=True),
        ends[begun].reset_index(drop=True),
    )
    ended = (ends <= as_of).to_numpy()
    return Spells(
        data, (ends.where(ended, as_of) - starts).dt.days.to_numpy(float), ended, "days", starts, as_of
    )
