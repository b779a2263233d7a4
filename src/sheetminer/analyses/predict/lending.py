"""A scorecard's sheets for a risk manager: where to cut, and where to move a break."""

import math

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.evaluation.scored_rows import ScoredRows, of_partition
from sheetminer.core.blocks import COUNT, PERCENT, PLAIN, Chart, Entry, Series, Sheet, Table
from sheetminer.core.kinds import label
from sheetminer.core.manifest import BREAKS_HEADING, BREAKS_TABLE
from sheetminer.core.words import number, percent
from sheetminer.models.learners.scorecard import PointsTable, Scorecard
from sheetminer.preprocessing.encoding import Encoded
from sheetminer.stats.binning.woe import WoeBins
from sheetminer.stats.scores.metrics import Ranking, ratio

_MOST_CUTOFFS, _QUOTED_APPROVAL = 30, 0.8


def strategy_sheet(card: PointsTable, judged: ScoredRows, x: Encoded, bad: str) -> tuple[Sheet, str]:
    """The sheet, and one of its lines as a sentence."""
    is_bad, _, weights = judged.of(judged.main)
    ranking = Ranking.of(is_bad, card.total(x.take(judged.main_rows)).round(9), weights)
    low, high = ranking.scores[-1], ranking.scores[0]
    span = (high - low) / _MOST_CUTOFFS or 1.0
    unit = 10.0 ** math.floor(math.log10(span))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= span)
    cutoffs = (np.arange(math.floor(low / step), math.floor(high / step) + 1) * step).round(9)
    found = ranking.confusion(cutoffs)
    approved = found.tp + found.fp
    frame = pd.DataFrame(
        {
            "points": cutoffs,
            "approval_rate": approved / ranking.rows[-1],
            "bad_rate": ratio(found.tp, approved),
            "approved": approved,
            "bads_avoided": ratio(found.fn, ranking.gains[-1]),
            "goods_lost": ratio(found.tn, ranking.others[-1]),
            "risk_at_cutoff": card.probability_at(cutoffs),
        }
    )
    rates = ["approval_rate", "bad_rate", "bads_avoided", "goods_lost"]
    quoted = int((frame["approval_rate"] - _QUOTED_APPROVAL).abs().argmin())
    table = Table(
        "strategy",
        of_partition("Approval rate and bad rate by cutoff", judged.main),
        frame,
        caption="An applicant with at least these points is approved. The bad rate is the event's rate among "
        "those approved. Risk at cutoff is the chance that the last one in goes bad: lend down to where that "
        "still pays. Give your cutoff to Score, as Approve from, for decisions and their reasons.",
        formats=dict.fromkeys([*rates, "risk_at_cutoff"], PERCENT) | {"points": PLAIN, "approved": COUNT},
    )

    def chart(title: str, across: str, x_title: str, *columns: str) -> Chart:
        lines = [Series(name.replace("_", " ").capitalize(), table, across, name) for name in columns]
        x_format, x_range = (
            ("0", (cutoffs[0], cutoffs[0] + step * len(cutoffs))) if across == "points" else ("0%", (0, 1))
        )
        y_title = "Share" if len(lines) > 1 else lines[0].name
        return Chart(
            "scatter", title, x_title, y_title, lines, x_format=x_format, y_format="0%", x_range=x_range
        )

    charts = [
        chart("Bad rate against approval rate", "approval_rate", "Approval rate", "bad_rate"),
        chart("What each cutoff does", "points", "Cutoff in points", "approval_rate", "bads_avoided"),
    ]
    line = frame.iloc[quoted]
    advice = (
        f"Approving from {number(line['points'], 6)} points would take {percent(line['approval_rate'])} of "
        f"them, with a bad rate of {percent(line['bad_rate'])} against {percent(frame['bad_rate'][0])} for "
        f"all. Bad means {bad}."
    )
    return Sheet("Strategy", [*charts, table]), advice if quoted else ""


def breaks_sheet(learner: Scorecard, x: Encoded, card: PointsTable) -> Sheet:
    given = learner.breaks or {}
    records = [
        (one.name, _as_typed(bins), given.get(one.name, ""))
        for one, bins in zip(x.inputs, card.bins, strict=True)
        if one.name == one.column
    ]
    table = Table(
        BREAKS_TABLE,
        "Breaks",
        pd.DataFrame(records, columns=["column", "in_use", "yours"]),
        caption="Type your own in a yellow cell, and use Run Again. Cuts are rising numbers with commas "
        "between them; levels that share a bin are joined with |. An empty cell leaves them to be found.",
        headings={"yours": BREAKS_HEADING},
        entries={(row, "yours"): Entry(for_rerun=True) for row in range(len(records))},
    )
    return Sheet("Breaks", [table])


def _as_typed(bins: WoeBins) -> str:
    if bins.cuts is not None:
        return ", ".join(map(label, bins.cuts.tolist()))
    groups: dict[int, list[str]] = {}
    for level, at in bins.levels.items():
        groups.setdefault(at, []).append(level)
    return ", ".join("|".join(levels) for _, levels in sorted(groups.items()))[:1000]
