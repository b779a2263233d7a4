from collections.abc import Callable
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.effects.arms import control_first
from sheetminer.analyses.effects.compare_groups import checks
from sheetminer.analyses.effects.compare_groups import units as find
from sheetminer.analyses.effects.compare_groups.counted import refuse_a_table_of_counts
from sheetminer.analyses.effects.compare_groups.report import group_blocks, interval_chart, segment_table
from sheetminer.analyses.effects.compare_groups.units import Units
from sheetminer.analyses.shared.inputs import complete_rows
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import FINE_PERCENT, P_VALUE, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import ClassName, Column, Text
from sheetminer.core.preview import end_of_preview, would_use
from sheetminer.core.result import Result
from sheetminer.core.words import count, number, p_value, percent, points
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.preprocessing.missing_codes import without_codes_in_outcome
from sheetminer.report.formats import fitting_format
from sheetminer.stats.inference import differences
from sheetminer.stats.inference.differences import Difference, Sample

_ALPHA = 0.05
_DETECTABLE = 2.8
"""A true difference of this many standard errors is found four times in five."""


@analysis(
    "Compare Groups",
    Group.TEST,
    icon="ReviewCompareTwoVersions",
    example=Example("trial", by="Offer", value="Bought"),
)
def compare_groups(
    data: Dataset,
    *,
    by: Annotated[str, Column("Groups", "The column that says which group each row is in, such as A or B.")],
    value: Annotated[str, Column("Outcome", "What to compare: a yes or no, an amount or a category.")],
    control: Annotated[
        str | None, ClassName("Control", "The group that the others are set against.", ("by",))
    ] = None,
    event: Annotated[
        str | None,
        ClassName("Event", "The outcome to count. By default 1, TRUE or yes.", ("value",), advanced=True),
    ] = None,
    paired: Annotated[
        str | None,
        Column("Paired by", "Names who was measured in every group, as before and after.", advanced=True),
    ] = None,
    group: Annotated[
        str | None,
        Column(
            "Same customer",
            "Names who each row is about. Their rows count as one. By default it is found.",
            advanced=True,
        ),
    ] = None,
    out_of: Annotated[
        str | None,
        Column(
            "Out of", "If the outcome counts events: out of how many. The outcome itself means its average."
        ),
    ] = None,
    counts: Annotated[
        str | None,
        Column("Counts", "For a table of counts: how many cases each row stands for.", advanced=True),
    ] = None,
    shares: Annotated[
        str | None, Text("Planned shares", "As in A=90%, B=10%. By default equal.", advanced=True)
    ] = None,
) -> Result:
    """Say how much groups differ, and whether chance could explain it, as in an A/B test.

    It picks the test that suits the outcome, and allows for several comparisons and for repeated customers.
    """
    is_settled, out_of = bool(out_of or counts), None if out_of == value else out_of
    roles = [name for name in (by, value, paired, group, out_of, counts) if name]
    if len(set(roles)) < len(roles) or (paired and group) or (out_of and counts):
        raise SheetminerError(
            "Give each column one role, and set only one of `paired` and `group`, and of `out_of` and "
            "`counts`.",
            option="by",
        )
    data = complete_rows(without_codes_in_outcome(data, value), {"by": by, "value": value})
    arm, labels = control_first(data, by, "by", control)
    if not is_settled and len(data) == len(labels):
        out_of = find.totals_column(data, by, value)
    elif not is_settled:
        refuse_a_table_of_counts(data, by, value)
    if not (is_settled or out_of) and event is None:
        find.refuse_uneven_totals(data, arm, by, value)
    units = (
        find.of_totals(data, arm, value, out_of) if out_of else find.of_rows(data, arm, value, event, counts)
    )
    sizes = _sizes(units, labels, by)
    who = paired or group or (None if out_of or counts else find.repeating_unit(data, arm, roles))
    would_use(out_of=out_of, group=None if paired else who)
    end_of_preview()
    if who:
        units = find.by_unit(units, data, who, "paired" if paired else "group")
        sizes = _sizes(units, labels, by)
    elif out_of:
        units = find.with_rows_as_clusters(units, data)

    frame, tests = _differences(units, labels)
    show = points if units.shares else number
    best = int((frame["difference"].abs() / [one.std_error for one in tests]).fillna(0).round(9).argmax())
    findings = _findings(frame.iloc[best], tests[best], units, labels, by, len(frame))
    findings += _overall(units, labels, frame)
    # Where whole rows differ, they and not their cases are what was allotted.
    if units.pair is None and not (out_of and units.cluster is not None):
        findings[:0] = checks.split_warning(
            sizes, labels, shares, f'"{out_of}"' if out_of else f"the {units.noun}s"
        )
    style = FINE_PERCENT if units.shares else fitting_format(frame["difference"])
    sheets = []
    if units.pair is None and len(units.measures) == 1:
        other = labels.index(frame["group"][best])
        found = checks.segments(data, units, other, [*roles, out_of or "", who or ""])
        findings[:0] = _reversal(
            found, frame.iloc[best], labels[0], units.counts[np.isin(units.arm, (0, other))].sum(), show
        )
        sheets += (
            [Sheet("Segments", [segment_table(found, frame["group"][best], labels[0], style)])]
            if len(found)
            else []
        )
    allowed = f" Both allow for making {len(frame)} comparisons (Bonferroni)." if len(frame) > 1 else ""
    table = Table(
        "differences",
        f"Each group less {labels[0]}",
        frame,
        caption=f"Lower and upper bound the 95% interval. A p-value under 0.05 is hard to put down to "
        f"chance.{allowed}",
        formats=dict.fromkeys(("difference", "lower", "upper"), style) | {"p_value": P_VALUE},
    )
    return Result(
        findings,
        [table, *group_blocks(units, labels, by), interval_chart(frame, labels[0], style)],
        sheets,
        main="differences",
    )


def _sizes(units: Units, labels: list[str], by: str) -> Floats:
    sizes = units.sizes(len(labels))
    if sizes.min() < 2:
        raise SheetminerError(
            f'The group "{labels[sizes.argmin()]}" has {count(sizes.min(), units.noun)}, and a comparison '
            "needs at least two.",
            option="by",
            column=by,
        )
    return sizes


def _differences(units: Units, labels: list[str]) -> tuple[pd.DataFrame, list[Difference]]:
    made = (len(labels) - 1) * len(units.measures)
    records, tests = [], []
    for arm, name in enumerate(labels[1:], 1):
        for at, measure in enumerate(units.measures):
            tests.append(test := _test(units, arm, at, _ALPHA / made))
            records.append(
                (name, measure, test.estimate, test.lower, test.upper, np.minimum(test.p_value * made, 1))
            )
    return pd.DataFrame(
        records, columns=["group", "outcome", "difference", "lower", "upper", "p_value"]
    ), tests


def _test(units: Units, arm: int, at: int, alpha: float) -> Difference:
    if units.pair is None:
        test = differences.of_rates if units.is_binary else differences.of_means
        return test(units.sample(arm, at), units.sample(0, at), alpha)
    after, before = units.pairs(arm, at)
    if len(changes := after - before) < 2:
        raise SheetminerError(
            "Fewer than two cases were measured in both groups. Check `paired`.", option="paired"
        )
    return (
        differences.of_paired_rates(changes, alpha)
        if units.is_binary
        else differences.of_pairs(Sample.of(changes), alpha)
    )


def _findings(
    row: pd.Series, test: Difference, units: Units, labels: list[str], by: str, made: int
) -> list[str]:
    show = points if units.shares else number
    at = units.measures.index(row["outcome"])
    ours, theirs = units.means(labels.index(row["group"]), at)
    subject, level = (
        (f"The rate of {row['outcome']}", percent)
        if units.shares
        else (f"The average {row['outcome']}", number)
    )
    way = "higher" if test.estimate >= 0 else "lower"
    lead = f"{subject} is {show(abs(test.estimate))} {way} where {by} is {row['group']} than where it is "
    lead += f"{labels[0]}: {level(ours)} against {level(theirs)}."
    if np.isnan(test.p_value):
        return [lead, "The outcome never varies within a group, so there is nothing to measure chance by."]
    lower = show(test.lower).removesuffix(" points")
    lead += f" The true difference is likely between {lower} and {show(test.upper)}."
    how = f"{p_value(row['p_value'])}, by {test.test}" + (
        f", allowing for {made} comparisons" if made > 1 else ""
    )
    if row["p_value"] < _ALPHA:
        return [lead, f"That is a clear difference: chance alone would rarely give it ({how})."]
    verdict = f"There is no clear difference: chance could explain that ({how})."
    if np.isnan(test.std_error):
        return [lead, verdict]
    size, noun = (
        (units.sizes(len(labels)).sum(), units.noun) if units.pair is None else (len(set(units.pair)), "pair")
    )
    from scipy.special import ndtri

    reach = (_DETECTABLE + ndtri(1 - _ALPHA / 2 / made) - ndtri(1 - _ALPHA / 2)) * test.std_error
    return [
        lead,
        verdict,
        f"With {count(size, noun)}, the test would usually have found a difference of {show(reach)}. To find "
        f"one of {show(reach / 2)} it would need about {4 * size:,.0f}.",
    ]


def _overall(units: Units, labels: list[str], frame: pd.DataFrame) -> list[str]:
    """One test of all the groups or categories together, where there are several comparisons."""
    if len(frame) == 1 or units.pair is not None or (len(units.measures) > 1 and not units.is_binary):
        return []
    if units.is_binary:
        cells = units.values if len(units.measures) > 1 else np.column_stack([units.values, 1 - units.values])
        chance, test = differences.among_counts(
            np.array([units.counts[units.arm == arm] @ cells[units.arm == arm] for arm in range(len(labels))])
        )
    else:
        chance, test = (
            differences.among_means([units.sample(arm, 0) for arm in range(len(labels))]),
            "Welch's analysis of variance",
        )
    if np.isnan(chance):
        return []
    clear = int((frame["p_value"] < _ALPHA).sum())
    return [
        f"Taken together, the groups {'differ' if chance < _ALPHA else 'do not clearly differ'} "
        f"({p_value(chance)}, by "
        f"{test}). Of the {len(frame)} comparisons with {labels[0]}, {clear} can be told from chance."
    ]


def _reversal(
    found: pd.DataFrame, row: pd.Series, control: str, cases: float, show: Callable[[float], str]
) -> list[str]:
    if not row["p_value"] < _ALPHA or not (against := checks.reversal(found, row["difference"], cases)):
        return []
    column, segment, size = against
    gap = f"{row['group']} is {show(abs(size))} {'higher' if size > 0 else 'lower'} than {control}"
    if segment is None:
        return [
            f'The overall result misleads: within every "{column}" it runs the other way, and on average '
            f'{gap}. The groups differ in their mix of "{column}".'
        ]
    return [
        f"One segment reverses the overall result: where {column} = {segment}, {gap}, which is more than "
        "chance."
    ]
