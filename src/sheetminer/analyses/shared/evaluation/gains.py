"""The lift sheet: gains, decile and ROC charts, and the table of deciles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.evaluation.scored_rows import ScoredRows, of_partition
from sheetminer.core.blocks import COUNT, PERCENT, Chart, Series, Sheet, Table
from sheetminer.core.kinds import are_probabilities
from sheetminer.core.words import percent
from sheetminer.stats.scores.metrics import Ranking

_CURVE_POINTS = 200


def reference_line(name: str, x: Sequence[float], y: Sequence[float]) -> Series:
    return Series(name, pd.DataFrame({"x": x, "y": y}), "x", "y", "dashed")


def _curve(name: str, x: np.ndarray, y: np.ndarray, titles: tuple[str, str]) -> Series:
    """A series with points spaced along the curve's length, so that a steep start keeps its shape."""
    travelled = np.r_[0, np.nan_to_num(np.abs(np.diff(x)) + np.abs(np.diff(y))).cumsum()]
    after = np.searchsorted(travelled, np.linspace(0, travelled[-1], _CURVE_POINTS)).clip(0, len(x) - 1)
    kept = np.unique(np.r_[(after - 1).clip(0), after, len(x) - 1])
    across, up = (f"{name}: {title}" for title in titles)
    return Series(name, pd.DataFrame({across: x[kept], up: y[kept]}), across, up)


def _against_chance(title: str, x_title: str, y_title: str, curves: list[Series]) -> Chart:
    """A chart of curves whose axes are both shares, with the diagonal that chance would give."""
    series = [*curves, reference_line("At random", [0, 1], [0, 1])]
    return Chart("scatter", title, x_title, y_title, series, x_format="0%", y_format="0%", x_range=(0, 1))


def gains_chart(rankings: Mapping[str, Ranking], of_what: str = "events", top: str = "highest") -> Chart:
    """The cumulative gains as shares of the total, or in its own units if it is not above zero."""
    shares = all(ranking.gains[-1] > 0 for ranking in rankings.values())
    curves = [
        _curve(name, one.rows / one.rows[-1], one.gains / (one.gains[-1] if shares else 1), ("rows", "gain"))
        for name, one in rankings.items()
    ]
    x_title = f"Share of rows, {top} scores first"
    chart = _against_chance("Cumulative gains", x_title, f"Share of {of_what}", curves)
    return chart if shares else replace(chart, y_title=f"Running {of_what}", series=curves, y_format=None)


def roc_chart(rankings: Mapping[str, Ranking]) -> Chart:
    curves = [_curve(name, *one.roc(), ("false alarms", "sensitivity")) for name, one in rankings.items()]
    titles = "Non-events flagged (1 − specificity)", "Events caught (sensitivity)"
    return replace(_against_chance("ROC curve", *titles, curves), y_range=(0, 1))


def lift_sheet(judged: ScoredRows, of_events: bool) -> tuple[Sheet, list[Chart]]:
    """The sheet, and its two main charts for a summary."""
    tables = [_deciles(judged, part, of_events) for part in judged.main_first()]
    rankings = {part.capitalize(): judged.rankings[part] for part in judged.main_first()}
    gains = gains_chart(rankings, "events" if of_events else f"total {judged.target}", judged.top)
    lifted = bool(tables[0].frame["lift"].notna().all())
    deciles = Chart(
        "column",
        of_partition("Decile lift", judged.main),
        f"Decile, {judged.top} scores first",
        "Times the average" if lifted else "Mean",
        [Series("Lift", tables[0], "decile", "lift" if lifted else "rate")],
        gap=30,
    )
    charts = [gains, roc_chart(rankings), replace(deciles, size="full")] if of_events else [gains, deciles]
    return Sheet("Lift", [*charts, *tables]), [gains, deciles]


def _deciles(judged: ScoredRows, part: str, of_events: bool) -> Table:
    frame = pd.DataFrame(judged.rankings[part].deciles())
    first, last, mean = (judged.sign * one for one in judged.rankings[part].decile_scores())
    frame = frame.assign(lowest_score=np.minimum(first, last), highest_score=np.maximum(first, last))
    frame["mean_score"] = mean
    caption = "Rows with equal scores share their outcome evenly, so a decile may hold a fraction of a row."
    if judged.weights is not None:
        caption += " Each row counts by its weight."
    if frame["lift"].isna().all():
        reason = "there are no events" if of_events else "the total is not above zero"
        caption += f" Lift is undefined, because {reason}."
    formats = {"lift": "0.00", "cumulative_lift": "0.00", "cumulative_share": PERCENT}
    if of_events:
        for name in ("rows", "events"):
            formats[name] = "#,##0.0" if (frame[name].round(6) % 1).any() else COUNT
        formats["rate"] = PERCENT
    headings = {"rate": "Event rate"} if of_events else {"events": "Total", "rate": "Mean"}
    if of_events and are_probabilities(judged.score):
        formats |= dict.fromkeys(["lowest_score", "highest_score", "mean_score"], PERCENT)
        headings["mean_score"] = "Mean probability"
    return Table(
        "deciles" if part == judged.main else f"deciles_{part}",
        of_partition("Deciles", part),
        frame,
        caption=caption,
        formats=formats,
        headings=headings,
    )


def gains_finding(judged: ScoredRows, of_events: bool) -> list[str]:
    ranking = judged.rankings[judged.main]
    if ranking.gains[-1] <= 0 or (judged.outcome < 0).any():
        return []
    share = ranking.gain_at(0.2) / ranking.gains[-1]
    of_what = "the events" if of_events else f"the total {judged.target}"
    return [
        f"The {'top' if judged.sign > 0 else 'bottom'} 20% of rows by score hold {percent(share)} of "
        f"{of_what}: {share / 0.2:.1f} times their share."
    ]
