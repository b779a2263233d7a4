"""Holidays' effects on logs, learnt in layers: all holidays together, then each one, then the days near it.

Every layer corrects those before it, as far as its own past bears it out.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.stats.forecasting.holidays.shrinkage import Belief, group_effects
from sheetminer.stats.forecasting.holidays.week import WEEK, Room, UsualDays, within

REACH = 6
"""The days on each side of a holiday that it may move."""
VARIES = 0.15
"""The SD of an effect from one year to the next, as a share of it."""
_UNLIKE = 0.1
_MONDAY, _FRIDAY, _SATURDAY, _SUNDAY = 0, 4, 5, 6
_AGES_A_YEAR, _BUSIER, _DEEPEST, _LULL_FADES, _CLEAR = 0.3, 0.05, 0.7, 8, 2
_STORMY, _STORMY_SDS = 0.99, 2.6
# Before the past shows better: a holiday's share of the way to a Sunday, and other days' of the holiday.
_OF_A_SUNDAY, _OF_ITS_HOLIDAY, _ON_A_BRIDGE, _LEAST_TAKEN = 0.7, 0.8, 0.25, 0.25


@dataclass(frozen=True)
class Calendar:
    """Every array runs over consecutive days."""

    weekdays: Ints
    legal: Mapping[str, Mask]
    likely: Mapping[str, Mask]
    """Days such as Christmas Eve, which an office is taken to keep until it is seen not to."""
    possible: Mapping[str, Mask]
    """Days that count only if they have stood out."""
    added: Mask
    """Days off that go with a holiday nearby, as one in lieu does."""
    worked: Mask
    """Weekend days that are worked in exchange."""

    @property
    def is_legal(self) -> Mask:
        return np.any([np.zeros_like(self.added), *self.legal.values()], axis=0)


class _Sum:
    """The layers so far."""

    def __init__(self, seen: Floats, sd: Floats, ages: Floats) -> None:
        self.seen, self.sd, self.ages = seen, sd, ages
        self.effects, self.variance = np.zeros((2, len(seen)))

    def add(self, rows: Mask, groups: Ints | Mask | int, belief: Belief, shape: Floats | float = 1) -> None:
        """Gives each group of those rows its own multiple of the shape."""
        rows = rows & (np.abs(shape) > 1e-6)
        groups, shape = (np.broadcast_to(one, len(rows))[rows] for one in (groups, shape))
        variances = (self.sd**2 + (VARIES * self.effects) ** 2) * self.ages
        left = (self.seen - self.effects)[rows]
        found, variance = group_effects(groups, left / shape, variances[rows] / shape**2, belief)
        self.effects[rows] += found * shape
        self.variance[rows] += variance * shape**2


class Layers:
    """`effects` and `variance` are each day's.

    `counted` has the days of each holiday that counts, and `taken` the added days off that the series keeps.
    """

    def __init__(self, logs: Floats, ordinary: UsualDays, calendar: Calendar) -> None:
        seen, days = logs - ordinary.usual, np.arange(len(logs))
        last = days[np.isfinite(seen)][-1]
        ages = 1 + _AGES_A_YEAR * (last - days).clip(0) / 365
        self._calendar, self._room = calendar, _room(seen, ordinary, calendar, last)
        self._noise = float(np.median(ordinary.noise))
        self._is_office = bool(ordinary.week[last, _SATURDAY:].max() < _BUSIER)
        self._working = _Sum(self._room.on_a_working_day(seen), self._room.doubt, ages)
        sd = np.where(self._room.is_plain(seen), ordinary.noise, self._working.sd)
        shared, self.counted, names = self._holidays(sd)
        is_weekend = (calendar.weekdays >= _SATURDAY) & (self._room.gone > _UNLIKE)
        self.is_named, self.is_working = names >= 0, (self._room.left > 0.5) & ~is_weekend
        # From here on, every day goes with its nearest holiday. A new one yields to one that has a past.
        is_known = self.is_named & np.isin(names, names[np.isfinite(seen)])
        is_far = ~is_known.any() | (np.abs(days - _nearest(is_known)) > REACH)
        self._nearest = nearest = _nearest(is_known | (self.is_named & is_far))
        self._names, self._depths = names[nearest], self._working.effects[nearest]
        self._gaps = np.where(self.is_named[nearest], days - nearest, REACH + 1).clip(-REACH - 1, REACH + 1)
        self._places = _both(self._names, self._gaps)
        beside = np.select([self._gaps == 1, self._gaps == -1], [_FRIDAY, _MONDAY], -1)
        is_bridge = (calendar.weekdays == beside) & ~calendar.added & ~self.is_named
        self._days_near(is_bridge | calendar.added)
        self._draw_towards(is_bridge, self._depths.clip(-self._room.rest, self._room.rest), _ON_A_BRIDGE)
        depths = np.where(self.is_named | (np.abs(self._gaps) > REACH), shared, self._depths)
        self._draw_towards(calendar.added & ~calendar.is_legal, depths, _OF_ITS_HOLIDAY)
        bar = np.minimum(_LEAST_TAKEN * np.abs(depths), _CLEAR * self._noise)
        self.taken = calendar.added & (
            (np.abs(self._working.effects) >= bar) | (np.abs(depths) < self._noise)
        )
        on_the_day = self._weekdays(_Sum(seen, ordinary.noise, ages))
        self.effects, self.variance = on_the_day.effects, on_the_day.variance

    def _holidays(self, sd: Floats) -> tuple[float, dict[str, Mask], Ints]:
        """What the legal holidays share, those that count, and the number of each day's holiday or -1."""
        calendar, working, is_off = self._calendar, self._working, self._calendar.is_legal
        others = {name: days & ~is_off for name, days in {**calendar.likely, **calendar.possible}.items()}
        marks = {**calendar.legal, **others}
        names, days = np.nonzero(np.reshape(list(marks.values()), (len(marks), len(is_off))))
        is_legal = names < len(calendar.legal)
        is_possible = names >= len(marks) - len(calendar.possible)
        own = _Sum(working.seen[days], sd[days], working.ages[days])

        rest = float(self._room.rest.mean())
        shared, unlike = _OF_A_SUNDAY * rest * self._room.way, max(rest, _UNLIKE)
        if (is_seen := is_legal & np.isfinite(own.seen)).any():
            together = _Sum(own.seen - shared, own.sd, own.ages)
            together.add(is_legal, 0, Belief(unlike, 1, spread=unlike / 2))
            shared += together.effects[is_legal][0]
            apart = np.quantile(np.abs(own.seen - shared)[is_seen], 0.7) ** 2 - self._noise**2
            unlike = max(np.sqrt(max(apart, 0)), 0.4 * abs(shared), self._noise / 2)
        own.effects[~is_possible] = (
            np.where(is_legal, 1, _OF_ITS_HOLIDAY * self._is_office)[~is_possible] * shared
        )
        own.add(~is_possible, names, Belief(unlike, 1.5))
        # Where storms make some days very odd, it takes more to show that a date is the cause.
        is_plain = ~within(is_off, REACH) & (self._room.left > 0.5)
        plain = working.seen[is_plain & (np.bincount(days, minlength=len(is_off)) == 0)]
        storms = np.nan_to_num(pd.Series(np.abs(plain)).quantile(_STORMY) / _STORMY_SDS) ** 2 - self._noise**2
        own.add(is_possible, names, Belief(0.3 * self._noise, _CLEAR, 0.25, np.sqrt(max(storms, 0))))
        turns = _turns(names, days)
        own.add(np.isin(names, names[turns > 0]), _both(names, turns), Belief(unlike / 2, 1))

        counts = np.unique(names[~is_possible | (own.effects**2 > _CLEAR**2 * own.variance)])
        # A day can be off only once, so of two holidays on it the larger is written last, and stands.
        order = np.argsort(np.abs(own.effects), kind="stable")
        order, named = order[np.isin(names[order], counts)], np.full(len(is_off), -1)
        named[days[order]] = names[order]
        working.effects[days[order]], working.variance[days[order]] = own.effects[order], own.variance[order]
        return shared, {name: on for at, (name, on) in enumerate(marks.items()) if at in counts}, named

    def _days_near(self, is_between: Mask) -> None:
        """A day between a holiday and a day off gets these effects too, but is no evidence of them."""
        working, gaps, away = self._working, self._gaps, np.abs(self._gaps)
        near = (away <= REACH) & ~self._calendar.worked & ~self.is_named
        found = _Sum(np.where(is_between, np.nan, working.seen), working.sd, working.ages)
        # Where a day's figure is the work of the day before, that day falls though its holiday does not.
        is_lost = (self._calendar.is_legal & self.is_working)[self._nearest]
        found.add(near & (away == 1) & is_lost, gaps, Belief(0.1 * self._noise, 3, spread=self._noise))
        found.add(near & (away <= 2), gaps, Belief(0.1, spread=0.15), self._depths.clip(-_DEEPEST, _DEEPEST))
        # One spell of weather moves several days at once, so a lull needs more proof.
        sides, lull = _both(self._names, np.sign(gaps)), np.exp(-away / _LULL_FADES)
        found.add(near, sides, Belief(0.2 * self._noise, 4.5), lull)
        # One odd day may be anything, unless it is right beside the holiday.
        for rows, fluke in ((away == 1, 0.3), (away > 1, 1)):
            found.add(near & rows, self._places, Belief(0.4 * self._noise, _CLEAR, fluke))
        working.effects += found.effects
        working.variance += found.variance

    def _draw_towards(self, rows: Mask, depths: Floats, share: float) -> None:
        """Moves those days a share of the way to their holiday's effect, which their own past corrects."""
        working = self._working
        way = np.where(np.abs(depths) > np.abs(working.effects), depths - working.effects, 0)
        ends = np.sort([working.effects, working.effects + way], axis=0)
        working.effects += share * self._is_office * way * rows
        working.add(rows, 0, Belief(share, spread=0.25), way)
        # The sales that follow one holiday say nothing of the day after another.
        working.effects[:] = working.effects.clip(*ends)
        working.add(rows, self._names, Belief(0.2), way)
        working.add(rows, self._places, Belief(0.4 * self._noise, _CLEAR, fluke=0.3))

    def _weekdays(self, found: _Sum) -> _Sum:
        """Carries the effects to each day's own weekday, and learns what that rule misses."""
        calendar, room, working, away = self._calendar, self._room, self._working, np.abs(self._gaps)
        found.effects[:] = room.on_the_day(working.effects)
        found.variance = working.variance * np.where(
            np.abs(working.effects) > room.rest, 1, room.left.clip(0.3) ** 2
        )
        # A lull in the whole trade lowers its Sundays too, and a lull in work does not.
        spared = (working.effects - found.effects) * (room.gone > 0)
        found.effects += spared * ~room.is_off * ~self.is_named / 2
        found.add(~calendar.worked, room.is_off | self.is_named, Belief(0.3, spread=0.3), spared)
        usual, depths = ~calendar.worked, self._depths.clip(-_DEEPEST, _DEEPEST)
        found.add(
            usual & ~calendar.added & (away <= 2),
            _both(self._gaps, calendar.weekdays),
            Belief(0.07, spread=0.15),
            depths,
        )
        found.add(
            usual & (away <= REACH) & (np.abs(room.gone) > _UNLIKE),
            _both(self._places, calendar.weekdays),
            Belief(0.4 * self._noise, _CLEAR, fluke=0.4),
        )
        back = -room.gone * room.way
        for groups in (0, self._names):  # A holiday may have its own level, whatever its weekday has.
            found.add(self.is_named & (room.gone < 0), groups, Belief(0.3, spread=0.3), back)
        found.effects[calendar.worked] = _OF_ITS_HOLIDAY * back[calendar.worked]
        found.add(calendar.worked, 0, Belief(0.3), back)
        return found


def _room(seen: Floats, ordinary: UsualDays, calendar: Calendar, last: int) -> Room:
    is_off = calendar.is_legal | calendar.added
    way = 1 if np.nansum(seen[is_off]) + ordinary.week[last, _SUNDAY] > _BUSIER else -1
    week = way * ordinary.week
    # A Monday may be quiet too, but not for being a day of rest.
    week[:, :_FRIDAY] = week[:, :_FRIDAY].clip(max=0)
    gone = week[np.arange(len(seen)), calendar.weekdays]
    # One that is always on a Sunday, as Mother's Day is, is measured against Sundays.
    for days in calendar.possible.values():
        gone[days & ~is_off & (len(np.unique(calendar.weekdays[days])) == 1)] = 0
    return Room(way, gone, week.max(axis=1), is_off, ordinary.noise)


def _both(first: Ints, second: Ints) -> Ints:
    """A number for each pair, of which the second is within a few weeks of zero."""
    return first * 20 * WEEK + second


def _turns(names: Ints, days: Ints) -> Ints:
    """Each one's place in a holiday that runs for several days, from 0."""
    at = np.arange(len(days))
    is_first = (np.diff(days, prepend=-9) != 1) | (np.diff(names, prepend=-1) != 0)
    return at - np.maximum.accumulate(at * is_first)


def _nearest(marks: Mask) -> Ints:
    """For each day, the nearest of those that are marked. With none marked, the day itself."""
    days, marked = np.arange(len(marks)), np.flatnonzero(marks)
    return marked[np.searchsorted((marked[:-1] + marked[1:]) / 2, days)] if len(marked) else days
