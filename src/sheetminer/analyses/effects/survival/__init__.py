from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.effects.arms import compared_groups
from sheetminer.analyses.effects.survival import curves as report
from sheetminer.analyses.effects.survival.hazards import Regression
from sheetminer.analyses.effects.survival.spells import SpellOptions, Spells, spells_of, with_found_columns
from sheetminer.analyses.shared.scoring.scores import stored_model_sheet
from sheetminer.core.blocks import PLAIN, PROBABILITY, Block, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of
from sheetminer.core.notices import Code
from sheetminer.core.options import SEED, Column, Inputs, Number, Seed, Share
from sheetminer.core.preview import end_of_preview, would_leave_out
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, p_value, percent
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.fitting.training import related_columns
from sheetminer.stats.regression.survival import Curve, concordance, log_rank
from sheetminer.stats.splitting import random_split

_LEAK = 0.95


@analysis(
    "Survival",
    Group.TEST,
    icon="ChartTypeLineInsertGallery",
    example=Example("subscribers", start="Joined", end="Left", by="Plan"),
)
def survival(
    data: Dataset,
    *,
    options: SpellOptions,
    by: Annotated[str | None, Column("Groups", "Draw a curve for each of this column's values.")] = None,
    inputs: Inputs = None,
    horizon: Annotated[
        float | None,
        Number(
            "Horizon",
            "How far ahead the chance of leaving looks. By default 90 days, or a quarter of the usual "
            "duration.",
            above=0,
        ),
    ] = None,
    validation: Annotated[
        float,
        Share(
            "Validation share", "The share of rows held out to judge the regression.", below=1, advanced=True
        ),
    ] = 0,
    seed: Seed = SEED,
) -> Result:
    """Find how long people stay, what shortens that, and who is likely to leave next.

    Those who are still here count for as long as they have been seen. The stored model gives the chance of
    leaving within the horizon, given the time already stayed.
    """
    options = with_found_columns(data, options)
    roles = [*options.columns, *filter(None, [by])]
    if twice := [name for name in roles if roles.count(name) > 1]:
        raise SheetminerError(f'"{twice[0]}" has two roles. Give each column one.', column=twice[0])
    spells = spells_of(data, options)
    data, times, ended = spells.data, spells.times, spells.ended
    inputs = _inputs(data, inputs, options.columns)
    end_of_preview()
    everyone = Curve.of(times, ended)
    curves, findings = {"All": everyone}, [_lifetime(everyone, spells)]
    if by:
        curves, compared = _by_group(spells, by)
        findings.append(compared)
    learning = np.ones(len(data), bool)
    learning[np.argsort(data.rows, kind="stable")] = random_split(len(data), validation, 0, seed, None) == 0
    if not ended[learning].any():
        raise SheetminerError(
            "Nobody in the training rows has left. Lower `validation`.", option="validation"
        )
    regression = Regression.of(spells, inputs, learning)
    coefficients = regression.table()
    findings += regression.findings(coefficients.frame)
    judged = ~learning if validation else learning
    if len(coefficients.frame) and not np.isnan(
        order := concordance(regression.risk[judged], times[judged], ended[judged])
    ):
        rows = "validation rows" if validation else "rows that it was fitted on"
        data.note(
            f"Of two {rows}, the regression tells who leaves first {percent(order)} of the time; a guess "
            "does 50%."
        )
        if order > _LEAK:
            findings.insert(
                0,
                "Check for a leak: the inputs tell almost exactly who leaves first. Name any that is known "
                "only afterwards in `exclude`.",
            )
    horizon = horizon or (90 if options.start else float(f"{np.median(times[times > 0]) / 4:.1g}"))
    model = regression.model(spells, options, horizon, int(learning.sum()))
    sheets = [Sheet("Curve", [report.curve_table(curves, by)])]
    sheets += [Sheet("Retention", [cohorts])] if (cohorts := report.retention(spells)) else []
    if not ended.all():
        current = data.take(~ended)
        chance = model.predict(model.encode(current.frame))[:, 1]
        frame = current.keyed({"stayed": times[~ended], "probability": chance}).sort_values(
            "probability", ascending=False, kind="stable", ignore_index=True
        )
        caption = f"Each one's chance of {model.target.name}, highest first."
        sheets.append(
            Sheet(
                "Scores",
                [
                    Table(
                        "scores",
                        "Those still here",
                        frame,
                        caption=caption,
                        verbatim=True,
                        formats={"row": PLAIN, "probability": PROBABILITY},
                    )
                ],
            )
        )
        findings.append(
            f"Of the {len(current):,} still here, expect about {chance.sum():,.0f} to leave in the next "
            f"{number(horizon)} {spells.unit}. The Scores sheet ranks them."
        )
        if (beyond := (times[~ended] + horizon > times.max()).mean()) > 0.5:
            findings[-1] += (
                f" That is rough: {percent(beyond)} of them will by then have stayed longer than anyone so "
                "far, and are taken to leave at the latest pace seen."
            )
    if spells.leaving:
        findings[0] += f" {spells.leaving} means having left."
    summary: list[Block] = [
        report.curve_chart(curves, options.duration or "Days since the start"),
        report.lifetimes(curves, report.round_marks(float(times.max()))),
    ]
    shown = [coefficients] if len(coefficients.frame) else []
    sheets[:0] = [Sheet("Coefficients", shown)] if shown else []
    return Result(
        findings,
        summary,
        [*sheets, stored_model_sheet(model)],
        main="lifetimes",
        model=model,
        unshown=[] if shown else [coefficients],
    )


def _inputs(data: Dataset, named: list[str] | None, roles: list[str]) -> list[str]:
    if named is not None:
        return data.inputs(named, roles)
    # Another date, or a column made from the spell, would give the answer away.
    besides = [*roles, *(name for role in roles for name in related_columns(data, role))]
    besides += [name for name in data.columns if kind_of(data[name]) is ColumnKind.DATE]
    would_leave_out({name: "it could give the answer away" for name in besides if name not in roles})
    usable = any(
        name not in (*besides, *data.excluded) and not data.why_not_an_input(name) for name in data.columns
    )
    return data.inputs(None, besides) if usable else []


def _lifetime(curve: Curve, spells: Spells) -> str:
    seen = f"Of {count(len(spells.times), 'row')}, {spells.ended.sum():,} have ended."
    if np.isnan(median := curve.median()):
        longest = f"{number(curve.time[-1])} {spells.unit}, the longest time seen"
        return f"Most stay: {percent(curve.survival[-1])} are still here after {longest}. {seen}"
    ends = [curve.median(curve.lower), curve.median(curve.upper)]
    likely = "" if pd.isna(ends).any() else f", likely between {number(ends[0])} and {number(ends[1])}"
    return f"Half leave within {number(median)} {spells.unit}{likely}. {seen}"


def _by_group(spells: Spells, by: str) -> tuple[dict[str, Curve], str]:
    from scipy.special import chdtrc

    codes, labels = compared_groups(spells.data, by, "by")
    if (known := codes >= 0).sum() < len(codes):
        spells.data.note(
            f'In no group\'s curve, for having no "{by}": {count((~known).sum(), "row")}.',
            Code.ROWS_LEFT_OUT,
            by,
        )
    curves = {
        name: Curve.of(spells.times[codes == at], spells.ended[codes == at]) for at, name in enumerate(labels)
    }
    chi_square, df = (
        log_rank(spells.times[known], spells.ended[known], codes[known])
        if spells.ended[known].any()
        else (0, 0)
    )
    chance = chdtrc(df, chi_square) if df else 1.0
    test = f"log-rank chi-square {number(chi_square, 4)}, {p_value(chance)}"
    if chance >= 0.05:
        return curves, f'The groups of "{by}" do not clearly differ ({test}).'
    medians = pd.Series({name: curve.median() for name, curve in curves.items()}).sort_values(kind="stable")
    words = (
        f"not yet reached for {name}" if np.isnan(median) else f"{number(median)} for {name}"
        for name, median in medians.items()
    )
    return (
        curves,
        f'"{by}" matters: the median lifetime, in {spells.unit}, is {listing(words, most=5)} ({test}).',
    )
