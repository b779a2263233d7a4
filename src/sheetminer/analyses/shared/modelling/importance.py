"""The sheet and the finding on which inputs a model relies on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd

from sheetminer.core.blocks import PERCENT, Chart, Series, Sheet, Table
from sheetminer.core.words import listing
from sheetminer.models.judging.importance import MOST_SETS, Importance

_MOST_CHARTED = 15
_LEAST_SHARE_NAMED, LEAST_CLARITY_NAMED = 0.02, 1.64
_MOST_ON_THE_SUMMARY = 8


def importance_frame(found: Sequence[Importance], beats_guess: bool = True) -> pd.DataFrame:
    """A row for each column. Near-duplicates each show the figures of their whole set."""
    sizes = np.array([one.effect for one in found])
    shares = sizes / (sizes.sum() or 1) if beats_guess else np.zeros(len(found))
    records = [
        (
            name,
            share,
            one.rise,
            one.error if one.error < np.inf else np.nan,
            listing(other for other in one.columns if other != name),
        )
        for one, share in zip(found, shares, strict=True)
        for name in one.columns
    ]
    return pd.DataFrame(records, columns=["column", "importance", "rise", "std_error", "together_with"])


def importance_sheet(found: Sequence[Importance], beats_guess: bool, where: str) -> Sheet:
    frame = importance_frame(found, beats_guess)
    caption = (
        f"How much the squared error on {where} rises when the input is shuffled. Importance is how far it "
        "moves the predictions, as far as those rows bear that out, as a share of all. A rise within two "
        "standard errors of zero may be chance. An amount's highest and lowest 1% are first drawn in."
    )
    if not beats_guess:
        caption += " It is zero throughout, because the model does not beat guessing."
    if frame["rise"].hasnans:
        caption += f" Only the {MOST_SETS} inputs that predict best alone were tested."
    if frame["together_with"].any():
        caption += (
            " Inputs that are alike, or cancel each other, are shuffled together, and share their figures."
        )
    else:
        frame = frame.drop(columns="together_with")
    table = Table(
        "importance",
        "Importance of each input",
        frame,
        caption=caption,
        formats=dict.fromkeys(["importance", "rise", "std_error"], PERCENT),
        headings={"rise": "Rise in error"},
        missing="–",
    )
    shown = table if len(frame) <= _MOST_CHARTED else frame.head(_MOST_CHARTED)
    chart = replace(_chart(shown, "Importance"), size="full")
    return Sheet("Importance", [chart, table] if frame["importance"].any() else [table])


def strongest_chart(found: Sequence[Importance]) -> Chart:
    """For the first sheet, beside another chart."""
    frame = importance_frame(found)
    return _chart(frame[frame["importance"] > 0].head(_MOST_ON_THE_SUMMARY), "What the model relies on")


def _chart(shown: Table | pd.DataFrame, title: str) -> Chart:
    bars = [Series("Importance", shown, "column", "importance")]
    return Chart("bar", title, "Input", "Share of the total", bars, y_format="0%", gap=40)


def strongest(found: Sequence[Importance]) -> list[str]:
    """Up to three inputs that clearly matter. None is named if a stronger one is in doubt."""
    least = _LEAST_SHARE_NAMED * sum(one.effect for one in found)
    top = takewhile(lambda one: one.effect > least and one.clarity > LEAST_CLARITY_NAMED, found[:3])
    return [
        f"{first} (with {listing(rest, most=3)})" if rest else first
        for first, *rest in (one.columns for one in top)
    ]


def strongest_finding(found: Sequence[Importance], target: str) -> list[str]:
    if not (top := strongest(found)):
        return []
    subject, it = ("inputs are", "each") if len(top) > 1 else ("input is", "it")
    return [
        f"The strongest {subject} {listing(top)}. Check that {it} is known before {target} is, and if not, "
        "name it in `exclude`."
    ]
