from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.explore import quality
from sheetminer.analyses.shared.profile import distribution_charts, profile, profile_table, values_table
from sheetminer.analyses.shared.strata import strata
from sheetminer.core.blocks import Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Column, Columns
from sheetminer.core.preview import end_of_preview, would_use
from sheetminer.core.progress import track
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.preprocessing.missing_codes import without_codes

_MOST_GROUPS = 200
_MOST_CHARTS = 90
_SKEWED = 1
_KIND_NOUNS = {"number": "numbers", "text": "text", "date": "dates", "true/false": "TRUE or FALSE"}


@analysis("Describe", Group.EXPLORE, icon="AutoSum", large=True, example=Example("bank", by="Education"))
def describe(
    data: Dataset,
    *,
    inputs: Annotated[list[str] | None, Columns("Inputs", "The columns to describe. By default all.")] = None,
    by: Annotated[str | None, Column("By group", "Also describe each of this column's groups.")] = None,
) -> Result:
    """Summarise every column, chart how it is spread, and check the data's quality.

    The checks find duplicate rows, blanks, constants, identifiers, outliers, stray text among numbers,
    labels that differ only by case or spaces, and lopsided classes.
    """
    names = inputs or data.columns or list(data.frame)
    would_use(inputs=names)
    end_of_preview()
    data = without_codes(data, names)
    columns = profile_table(
        "columns", "Columns", [profile(data[name]) for name in track(names, "Describing")]
    )
    checks = quality.quality_table(data, names)
    measures = [
        name for name in names if name not in (*data.identifiers, by) and not data.meaning(name).is_code
    ]
    figures = columns.frame.set_index("column").loc[measures]
    findings = [_size_finding(len(data), columns.frame), _quality_finding(checks.frame), *_skew(figures)]
    sheets = [quality.quality_sheet(checks)]
    if len(names) > _MOST_CHARTS:
        data.note(f"The first {_MOST_CHARTS} columns have a chart. Name others in `inputs` to see theirs.")
    if charts := distribution_charts(data.frame[names[:_MOST_CHARTS]], data.schema):
        sheets.append(Sheet("Distributions", [*values_table(data.frame[names], data.schema), *charts]))
    if by:
        groups = _groups(data, [name for name in names if name != by] or names, by)
        findings += _contrast(groups.frame, figures, by)
        sheets.insert(0, Sheet("By Group", [groups]))
    return Result(findings, [columns], sheets, main="groups" if by else "columns")


def _size_finding(rows: int, columns: pd.DataFrame) -> str:
    kinds = [f"{size:,} of {_KIND_NOUNS[kind]}" for kind, size in columns["kind"].value_counts().items()]
    blank = columns["missing"].sum() / rows / len(columns)
    worst = columns.loc[columns["missing"].idxmax()]
    return f"{count(rows, 'row')} and {count(len(columns), 'column')}: {listing(kinds)}. " + (
        f'{percent(blank)} of the cells are blank, most of all in "{worst["column"]}" '
        f"({percent(worst['missing_share'])})."
        if blank
        else "No cell is blank."
    )


def _quality_finding(found: pd.DataFrame) -> str:
    idle = (quality.CONSTANT, quality.IDENTIFIER)
    faults = quality.quality_finding(
        found, [one for one in quality.PROBLEMS if one not in (quality.BLANKS, *idle)]
    )
    useless = [f'"{one.column}" ({one.problem})' for one in found.itertuples() if one.problem in idle]
    return (
        f"Worth a look on the Quality sheet: {faults}."
        if faults
        else "No duplicate rows, outliers, stray text, near-identical labels or lopsided classes were found."
    ) + (f" Of no use to a model: {listing(useless)}." if useless else "")


def _skew(figures: pd.DataFrame) -> list[str]:
    skewed = figures[(figures["skew"].abs() > _SKEWED) & (figures["distinct"] > 2)]
    skewed = skewed[(skewed["mean"] - skewed["median"]) * skewed["skew"] > 0]
    if skewed.empty:
        return []
    top = skewed.loc[skewed["skew"].abs().idxmax()]
    return [
        f'A long tail pulls the mean of {quoted(skewed.index)} away from the typical row: "{top.name}" '
        f"averages {number(top['mean'])}, but its median is {number(top['median'])}."
    ]


def _groups(data: Dataset, names: list[str], by: str) -> Table:
    codes, groups = strata(data, by)
    if len(groups) > _MOST_GROUPS:
        raise SheetminerError(
            f'"{by}" has {len(groups):,} groups, and the limit is {_MOST_GROUPS}. Pool its rare levels.',
            column=by,
            option="by",
        )
    members = [np.flatnonzero(codes == at) for at in range(len(groups))]
    records = [
        {"column": name, "group": group} | profile(data[name].take(rows))
        for name in track(names, "Describing the groups")
        for group, rows in zip(groups, members, strict=True)
    ]
    return profile_table("groups", f"Columns by {by}", records, headings={"group": by})


def _contrast(groups: pd.DataFrame, overall: pd.DataFrame, by: str) -> list[str]:
    """The column whose variation the groups explain best."""
    overall = overall[overall["sd"] > 0]
    groups = groups[groups["column"].isin(overall.index) & (groups["count"] > 0)]
    whole = overall.loc[groups["column"]].set_index(groups.index)
    between = groups["count"] * ((groups["mean"] - whole["mean"]) / whole["sd"]) ** 2 / (whole["count"] - 1)
    explained = between.groupby(groups["column"]).sum()
    if not (explained > 1e-12).any():
        return []
    best = groups[groups["column"] == explained.idxmax()]
    high, low = best.loc[best["mean"].idxmax()], best.loc[best["mean"].idxmin()]
    return [
        f'The groups of "{by}" differ most in "{high["column"]}": its mean runs from {number(low["mean"])} '
        f"({low['group']}) to {number(high['mean'])} ({high['group']}). The groups account for "
        f"{percent(explained.max())} of its variation."
    ]
