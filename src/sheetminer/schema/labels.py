"""What a column's labels mean: yes or no, the event, the control, and their order."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Array, Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import find_class, label, levels
from sheetminer.core.preview import would_use
from sheetminer.core.words import count, listing, quoted
from sheetminer.schema.words import is_eastern, labels_for, name_of, orders, plain

_NUMBERED = re.compile(r"^\(?\d\)?(?:\s*[.:=-]\s*|\s+|(?<=\)))(?=[^\W\d]{2})")
"""The code before a survey's answer, as in "1. Yes" or "(2) No"."""
_END_OF_A_BAND = re.compile(r"(\d+(?:[.,' ]\d{3}\b)*(?:[.,]\d+)?)([km]\b)?")
_MULTIPLES = {"k": 1e3, "m": 1e6}


def _means(value: object, *senses: str) -> bool:
    text = _NUMBERED.sub("", plain(label(value)))
    return any(text in labels_for(sense) for sense in senses)


def means_yes(value: object) -> bool:
    return _means(value, "yes")


def means_no(value: object) -> bool:
    return _means(value, "no")


def means_target(value: object) -> bool:
    return _means(value, "target")


def means_total(value: object) -> bool:
    return _means(value, "total")


def means_pivot_heading(value: object) -> bool:
    return _means(value, "pivot")


def opens_a_note(text: str) -> bool:
    return bool(re.match(rf"(?:{'|'.join(labels_for('note'))})\b", plain(text)))


def continents() -> str:
    """A regular expression that finds one in a label."""
    return "|".join(sorted(labels_for("continent")))


def partition_meant(value: object) -> str | None:
    """Training, validation, test or unused."""
    return next((one for one in ("training", "validation", "test", "unused") if _means(value, one)), None)


def yes_or_no(text: str) -> bool | None:
    """None for anything else, and for a lone letter such as F or X, which has other senses."""
    if len(text) == 1 and text.isascii() and text.casefold() not in "yn01":
        return None
    return True if means_yes(text) else False if means_no(text) else None


@lru_cache(maxsize=256)
def month_number(text: str) -> int | None:
    spelling = plain(text).rstrip(".")
    found = (places[spelling] for subject, places in orders() if subject == "months" and spelling in places)
    return next((at + 1 for at in found), None)


def is_tick(value: object) -> bool:
    """Whether it is one of the marks with which people fill in a matrix."""
    return _means(value, "yes", "no", "unknown")


def is_negated(value: object) -> bool:
    """Whether it is like No offer or Not renewed."""
    text = plain(label(value))
    first, _, rest = text.partition(" ")
    marks = labels_for("without")
    if rest[:1].isalpha() and first in marks:
        return True
    return any(is_eastern(mark) and (text.startswith(mark) or text.endswith(mark)) for mark in marks)


def means_ordinary(value: object) -> bool:
    """Whether it marks a row as having no promotion or the like."""
    return not label(value) or _means(value, "no", "unknown", "ordinary") or is_negated(value)


def means_no_customer(value: object) -> bool:
    return _means(value, "no_customer", "unknown") or plain(label(value)) in ("none", "-")


def _only(flags: Sequence[bool]) -> int | None:
    return flags.index(True) if sum(flags) == 1 else None


def plain_event(classes: Sequence[Any]) -> int | None:
    """The place of the yes, if the classes are a yes and a no, and otherwise None."""
    noes = [means_no(one) or label(one) == "-1" for one in classes]
    yes = _only(list(map(means_yes, classes)))
    return yes if len(classes) == 2 and yes is not None and noes[1 - yes] else None


def choose_event(classes: Sequence[Any], counts: Array, column: str, wanted: object = None) -> int:
    """The class of interest: 1, TRUE or yes, otherwise the rarer, and on a tie the later."""
    if wanted is not None:
        return find_class(wanted, classes, column)
    yes = plain_event(classes)
    event = int(np.flatnonzero(counts == counts.min())[-1]) if yes is None else yes
    would_use(event=label(classes[event]))
    return event


def event_flags(column: pd.Series, wanted: object = None) -> tuple[Floats, Any]:
    """1 for the event, 0 for the rest and NaN for a blank, with the event's own value."""
    codes, classes = levels(column)
    if len(classes) < 2:
        held = f'only "{label(classes[0])}"' if classes else "only blanks"
        raise SheetminerError(
            f'"{column.name}" holds {held}, and at least two classes are needed.', column=column.name
        )
    if len(classes) > 2 and wanted is None:
        raise SheetminerError(
            f'"{column.name}" has {count(len(classes), "class", "classes")} '
            f"({listing(map(label, classes))}). Name the one of interest with the `event` option.",
            option="event",
            column=column.name,
            choices=map(label, classes),
        )
    event = choose_event(classes, np.bincount(codes[codes >= 0]), str(column.name), wanted)
    return np.where(codes < 0, np.nan, codes == event), classes[event]


def which_label(column: str, labels: Sequence[str], option: str, asked: str, stake: str) -> SheetminerError:
    """The question to ask when no word settles what one of the labels means."""
    return SheetminerError(
        f'Which value of "{column}" {asked}: {quoted(labels, joiner="or")}? {stake} Say which in `{option}`.',
        option=option,
        column=column,
        choices=labels,
    )


def plain_control(labels: Sequence[str]) -> int | None:
    """The place of the one group that is unmistakably the control, if there is one."""
    named = [_means(one, "control") for one in labels]
    untreated = [means_no(one) or is_negated(one) for one in labels]
    # Beside Standard, No limit may be what is on trial.
    if not any(named) and any(
        _means(one, "ordinary") and not flag for flag, one in zip(untreated, labels, strict=True)
    ):
        return None
    if not any(named) and len(labels) > 2:
        # Among several, a lone N or F is more likely North or Friday.
        untreated = [
            flag and not (len(one) == 1 and one.isalpha())
            for flag, one in zip(untreated, labels, strict=True)
        ]
    elif not any(named) and any(len(one) == 1 and one.isalpha() for one in labels):
        return None if (yes := plain_event(labels)) is None else 1 - yes
    return _only(named if any(named) else untreated)


def means_leaving(value: object, column: str) -> bool | None:
    """Whether a row with that value has left, or None if its words do not say.

    Yes means that it has, unless the column is called Active or the like. Status is coded both ways.
    """
    if means_yes(value) or means_no(value):
        if name_of(column).has("either_way") and _names_leaving(column) is None:
            return None
        return means_yes(value) == (_names_leaving(column) is not False)
    return _names_leaving(label(value))


def _names_leaving(text: str) -> bool | None:
    name = name_of(text)
    if name.has("staying") == name.has("leaving"):
        return None
    return name.has("leaving") != name.without("staying", "leaving").has("not")


def are_of_one_set(labels: Sequence[str]) -> bool:
    """Whether they are all answers such as yes and no, or all months, weekdays or sizes."""
    return all(map(is_tick, labels)) or known_order(labels) is not None


def band_order(labels: Sequence[str]) -> list[str] | None:
    """Labels such as <30, 30-44 and 45+ from the lowest up, less any with no number. None if they are not."""
    ends = {
        one: [
            float(re.sub(r"[.,' ](?=\d{3}\b)", "", digits).replace(",", ".")) * _MULTIPLES.get(unit, 1)
            for digits, unit in _END_OF_A_BAND.findall(one.casefold())
        ]
        for one in labels
    }
    found = sorted((one for one in labels if ends[one]), key=lambda one: (ends[one][0], len(ends[one])))
    sizes, run = [len(ends[one]) for one in found], [end for one in found for end in ends[one]]
    are_bands = (
        sizes.count(2) >= max(2, len(labels) / 3) and max(sizes) == 2 and len(found) >= len(labels) - 2
    )
    return found if are_bands and run == sorted(run) else None


def known_order(labels: Sequence[str]) -> tuple[str, list[str]] | None:
    """What they are, such as months, and the labels in their order. None if they have no known one."""
    texts = [plain(one) for one in labels]
    for subject, places in orders():
        if len(texts) > 1 and all(text in places for text in texts):
            return subject, sorted(labels, key=lambda one: places[plain(one)])
    return None
