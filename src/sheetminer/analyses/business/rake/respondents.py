"""A weight for each respondent of a survey, so that the sample matches the population."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.business.rake.cells import Cells, labelled, margin_name, margins_of
from sheetminer.analyses.shared.profile import histogram_chart, histogram_frame
from sheetminer.analyses.shared.tables import data_sheet
from sheetminer.core import names
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import COUNT, DECIMAL, PERCENT, Chart, Series, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import BLANK, is_numeric, label, numbers
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent
from sheetminer.data.dataset import Dataset
from sheetminer.stats import raking

_MOST_LABELS = 200
_ROUNDING = 0.011
_EXTREME = 5
_CHARTED = 20


def weighting_columns(
    data: Dataset,
    by: list[str] | None,
    value: str | None,
    weights: str | None,
    given: list[tuple[str, float]],
) -> list[str]:
    """The columns to weight by, or none if the rows are not respondents but cells to scale."""
    if value and weights:
        raise SheetminerError("Set `value` or `weights`, not both.", option="weights")
    if value:
        return []
    wanted = {names.folded(name) for name, _ in given}
    columns = by or [name for name in data.columns if name != weights and _has_totals(data, name, wanted)]
    if weights and not columns:
        raise SheetminerError(
            "Set `totals` to the population's, as in Female=51%, Male=49%.", option="totals"
        )
    others = [name for name in data.columns if name not in (*columns, *data.identifiers)]
    amounts = [name for name in others if is_numeric(data[name])]
    if weights or not columns:
        return columns
    # Cells differ in their labels, whether or not those have totals. Respondents are often alike.
    labels = [*columns, *(name for name in others if data.meaning(name).is_category and len(amounts) == 1)]
    alike = data.frame[labels].duplicated().any()
    return (
        columns
        if (alike or not amounts) and not (len(amounts) == 1 and data.meaning(amounts[0]).adds_up)
        else []
    )


def _has_totals(data: Dataset, column: str, wanted: set[str]) -> bool:
    """Whether totals name the column, or most of its labels."""
    if any(name.startswith(names.folded(f"{column}:")) for name in wanted):
        return True
    labels = data[column].dropna().unique()
    if not data.meaning(column).is_category or not 0 < len(labels) <= _MOST_LABELS:
        return False
    return bool(np.mean([names.folded(label(one)) in wanted for one in labels]) >= 0.5)


def weighted(data: Dataset, by: list[str], weights: str | None, given: list[tuple[str, float]]) -> Result:
    start = numbers(data[weights]) if weights else np.ones(len(data))
    if not (start > 0).all():
        raise SheetminerError(
            f'Every weight in "{weights}" must be above zero.', option="weights", column=weights
        )
    margins = _margins(data, by, start, given)
    found = raking.rake(start, margins)[0]
    effect, relative = raking.design_effect(found), found / found.mean()
    name = names.unused("weight", data.frame)
    caption = f"The weights add up to {number(round(found.sum(), 6))}."
    rows = data_sheet(
        replace(data, frame=data.frame.assign(**{name: found})),
        "Respondents and their weights",
        caption=caption,
    )
    figures = {
        "respondents": len(found),
        "design_effect": effect,
        "effective_sample": len(found) / effect,
        "smallest_weight": found.min(),
        "largest_weight": found.max(),
    }
    design = Table(
        "design",
        "What the weighting costs",
        pd.DataFrame([figures]),
        caption="The design effect is Kish's: how many times the weights multiply an estimate's variance.",
        formats={"design_effect": DECIMAL, "effective_sample": COUNT},
    )
    shares = _shares(margins, start, found)
    gaps = shares.frame["sample_share"] - shares.frame["target_share"]
    worst = shares.frame.loc[gaps.round(9).idxmin()]
    findings = [
        f"Each of the {count(len(found), 'row')} was taken as a respondent, and weighted to match the "
        f"population on {listing(margins)}. To scale a column of amounts instead, set `value`.",
        f"The design effect is {number(effect)}: they are worth {number(round(len(found) / effect))} "
        f"unweighted respondents, and margins of error are {percent(round(np.sqrt(effect) - 1, 4))} wider.",
    ]
    if gaps.min() < -1e-9:
        findings.append(
            f'The sample is shortest of "{worst["label"]}" in "{worst["by"]}": '
            f"{percent(worst['sample_share'])} against {percent(worst['target_share'])}."
        )
    if heavy := int((relative > _EXTREME).sum()):
        findings.append(
            f"Weights reach {number(relative.max())} times the mean, and are over {_EXTREME} times it for "
            f"{count(heavy, 'respondent')}, whose answers will sway the results. Merge the smallest groups."
        )
    shown = shares.frame.head(_CHARTED)
    bars = [Series(side.title(), shown, "label", f"{side}_share") for side in ("sample", "target")]
    charts = [
        Chart(
            "column", "The sample against the population", "Label", "Share", bars, y_format="0%", size="full"
        ),
        histogram_chart("Weight", histogram_frame(np.sort(found)), "full"),
    ]
    return Result(findings, [design, charts[0], shares, charts[1]], [rows], main="rows", data="rows")


def _margins(
    data: Dataset, by: list[str], start: Floats, given: list[tuple[str, float]]
) -> dict[str, raking.Margin]:
    """The targets on one scale: the population's, or the sample's if they are shares."""
    ways = {f'"{name}"': labelled(data[name]) for name in by}
    # A blank has no place in the population. It stands at zero until the other totals are known.
    blanks = {way: {labels.index(BLANK): 0.0} if BLANK in labels else {} for way, (_, labels) in ways.items()}
    margins = margins_of(Cells(start, ways, data.frame[by], [], blanks), given)
    sums = {way: float(margin.totals.sum()) for way, margin in margins.items()}
    if lacking := [way for way in ways if not sums.get(way)]:
        raise SheetminerError(
            f"There are no totals for {listing(lacking, joiner='or')}. Set `totals`.", option="totals"
        )
    counts = [total for total in sums.values() if min(abs(total - 1), abs(total / 100 - 1)) > _ROUNDING]
    if counts and (max(counts) > min(counts) * (1 + _ROUNDING) or min(counts) < 2):
        found = listing(f"{number(total, 6)} for {way}" for way, total in sums.items())
        raise SheetminerError(
            f"The totals add up to {found}. Make each add up to the same population, or to 100%.",
            option="totals",
        )
    size, scaled = counts[0] if counts else start.sum(), {}
    for way, margin in margins.items():
        shares = margin.totals / sums[way]
        for at in blanks[way]:
            if not shares[at]:
                unknown = margin.sums(start)[at] / start.sum()
                shares = np.where(np.arange(len(shares)) == at, unknown, shares * (1 - unknown))
                data.note(f"Respondents with no {way} keep their share of the sample, {percent(unknown)}.")
        scaled[way] = raking.Margin(margin.codes, margin.labels, shares * size)
    return scaled


def _shares(margins: dict[str, raking.Margin], start: Floats, weights: Floats) -> Table:
    frames = [
        pd.DataFrame(
            {
                "by": margin_name(way),
                "label": margin.labels,
                "respondents": np.bincount(margin.codes),
                "sample_share": margin.sums(start) / start.sum(),
                "target_share": margin.totals / margin.totals.sum(),
                "weighted": margin.sums(weights),
                "mean_weight": margin.sums(weights) / np.bincount(margin.codes),
            }
        ).sort_values("label")
        for way, margin in margins.items()
    ]
    formats = dict.fromkeys(("sample_share", "target_share"), PERCENT)
    return Table(
        "totals", "The sample and its targets", pd.concat(frames, ignore_index=True), formats=formats
    )
