from dataclasses import dataclass, replace
from typing import Annotated

import pandas as pd

from sheetminer.analyses.explore.auto import drivers, page
from sheetminer.analyses.explore.auto.inputs import PreparedInputs, prepare_inputs
from sheetminer.analyses.explore.correlations import heat_map, pairs_table
from sheetminer.analyses.explore.quality import quality_sheet, quality_table
from sheetminer.analyses.shared.funnel import KEPT, SUSPECT
from sheetminer.analyses.shared.modelling import cautions
from sheetminer.analyses.shared.modelling.leaderboard import compare_models
from sheetminer.analyses.shared.modelling.model_report import event_finding, leading_warnings
from sheetminer.analyses.shared.profile import distribution_charts, profile, profile_table
from sheetminer.core.blocks import Block, Paragraphs, Sheet, Table
from sheetminer.core.kinds import numbers
from sheetminer.core.options import Choices
from sheetminer.core.progress import track
from sheetminer.core.result import Result
from sheetminer.core.words import listing
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.judging.comparison import BlendFlag, CompareOptions
from sheetminer.models.options import ModelOptions
from sheetminer.registry import LEARNERS
from sheetminer.stats.inference.correlation import correlations

_MOST_ROWS = {"neural": 5_000, "svm": 1_500}
"""Smooth models help a blend, and are tried while they are quick."""
_MOST_CHARTS = 30
_MOST_CORRELATED = 12
_ON_SELECTION = Paragraphs(
    "How the inputs were chosen",
    [
        "Each input went through the tests of Select Inputs, but only leaks and constants had to go: a "
        "tree can use an input that is sparse, weak alone or much like another. The reason gives any test "
        "that it failed."
    ],
)


@dataclass(frozen=True)
class AutoModelOptions(CompareOptions):
    models: Annotated[
        list[str] | None,
        Choices(
            "Models",
            "The models to compare. By default a regression, a tree, a forest, boosted trees and, on a "
            "small table, a network and an SVM.",
            tuple(LEARNERS),
            advanced=True,
        ),
    ] = None
    blend: BlendFlag = True


@analysis(
    "Analyse for Me",
    Group.EXPLORE,
    icon="AutoFormatWizard",
    large=True,
    example=Example("bank", target="Personal Loan", models=["logistic", "tree"]),
)
def auto(data: Dataset, options: ModelOptions, contest: AutoModelOptions) -> Result:
    """Do a whole first analysis: say what predicts the target, how well, and what to distrust.

    It checks the data, derives inputs from dates, leaves out leaks, compares models against a baseline, and
    stores the winner, ready to score raw rows. Where there are dates, it also tries the winner on later rows.
    """
    prepared = prepare_inputs(data, options)
    if contest.models is None:
        usual = ["logistic" if prepared.funnel.target.classes else "linear", "tree", "forest", "boost"]
        usual += [name for name, most in _MOST_ROWS.items() if len(prepared.problem.training.y) <= most]
        contest = replace(contest, models=usual)
        data.note(f"The models tried were {listing(usual)}, and any blend of them. Name others in `models`.")
    comparison = compare_models(prepared.problem, contest)
    report, winner, judgement = comparison.result, comparison.winner, comparison.judgement
    checks, leaks = quality_table(data, data.columns), page.leak_finding(prepared)
    summary: list[Block] = []
    if judgement.beats_guess:
        found = drivers.drivers_table(prepared)
        lasting = [] if judgement.falls_later else cautions.time_finding(judgement)
        findings = [
            *leading_warnings(winner, judgement),
            *leaks,
            *event_finding(winner),
            drivers.drivers_finding(comparison.problem.target, found.frame),
            " ".join([page.accuracy_finding(comparison), *lasting]),
        ]
        doubts = page.doubts(comparison, not found.frame.empty, checks.frame)
        summary += [Paragraphs("What to distrust", doubts)] if doubts else []
        summary += [*page.charts(comparison, found), found]
    else:
        findings = [*page.no_signal_findings(comparison, bool(leaks)), *leaks, *event_finding(winner)]
    summary += page.time_table(judgement)
    verdict = Paragraphs("The comparison", report.findings)
    sheets = [
        *_exploration(data, prepared, checks),
        Sheet("Selection", [_ON_SELECTION, prepared.funnel.table()]),
        Sheet("Models", [verdict, *report.summary]),
        *report.sheets,
    ]
    notes = [*prepared.funnel.notes, *report.notes]
    return replace(report, findings=findings, summary=summary, sheets=sheets, notes=notes)


def _exploration(data: Dataset, prepared: PreparedInputs, checks: Table) -> list[Sheet]:
    target, strongest = prepared.problem.target.name, prepared.funnel.having(SUSPECT, KEPT)
    columns = profile_table("columns", "Columns", [profile(data[name]) for name in data.columns])
    charted = list(dict.fromkeys([target, *prepared.dates, *strongest]))[:_MOST_CHARTS]
    distributions = distribution_charts(prepared.problem.data.frame[charted], data.schema)
    sheets = [quality_sheet(checks), Sheet("Distributions", [columns, *distributions])]
    measures = [name for name in (target, *strongest) if prepared.problem.data.meaning(name).is_measure][
        :_MOST_CORRELATED
    ]
    if len(measures) > 1:
        found = correlations(
            pd.DataFrame({name: numbers(prepared.problem.data[name]) for name in measures}),
            "pearson",
            track=track,
        )
        pairs = pairs_table(measures, found).top(10, "The strongest pairs")
        sheets.append(Sheet("Correlations", [heat_map(measures, found, "pearson"), pairs]))
    return sheets
