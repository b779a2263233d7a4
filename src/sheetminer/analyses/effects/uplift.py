from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.effects.arms import control_first
from sheetminer.analyses.shared.inputs import complete_rows
from sheetminer.analyses.shared.scoring.scores import stored_model_sheet
from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.blocks import FINE_PERCENT, PLAIN, Block, Chart, Series, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import ClassName, Column
from sheetminer.core.preview import end_of_preview
from sheetminer.core.result import Result
from sheetminer.core.words import listing, number, percent, points, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.data.partitions import TRAINING, VALIDATION
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.base import Fit, Learner, Training
from sheetminer.models.fitting.training import Problem, as_model, prepare
from sheetminer.models.input_strength import leaks, strengths
from sheetminer.models.learners.uplift import effect_target, effects, fit_uplift, regression_for
from sheetminer.models.options import ModelOptions
from sheetminer.models.target import Target
from sheetminer.report.formats import fitting_format
from sheetminer.schema.labels import which_label
from sheetminer.stats.inference.differences import Difference, Sample, of_means
from sheetminer.stats.probability import Z_95
from sheetminer.stats.scores.metrics import auc
from sheetminer.stats.scores.ranks import rank_columns_within

_FEWEST_IN_AN_ARM, _MOST_ROWS_CHECKED = 20, 20_000
_CLEAR_Z, _PLAIN_Z = Z_95, 3.1


class UpliftLearner(Learner):
    title = "Uplift model"


@analysis(
    "Uplift",
    Group.TEST,
    icon="ChartTrendline",
    example=Example("trial", target="Bought", treatment="Offer", exclude=["Spend"]),
)
def uplift(
    data: Dataset,
    *,
    treatment: Annotated[
        str, Column("Treatment", "The column that says who was treated, such as by an offer.")
    ],
    control: Annotated[
        str | None, ClassName("Control", "Its value for those who were not.", ("treatment",))
    ] = None,
    options: ModelOptions,
) -> Result:
    """From an experiment, find who responds because of the treatment, and not who would have anyway.

    The stored model gives each row's uplift to Score and Campaign. All but the control count as treated.
    """
    for name in ("weights", "cutoff"):
        if getattr(options, name) is not None:
            raise SheetminerError(f"An uplift model takes no `{name}`. Leave it out.", option=name)
    if treatment in (options.target, *(options.inputs or ())):
        raise SheetminerError(
            f'"{treatment}" is the treatment, so it cannot be the target or an input.',
            option="treatment",
            column=treatment,
        )
    data = replace(complete_rows(data, {"treatment": treatment}), excluded=[*data.excluded, treatment])
    problem = prepare(data, options, UpliftLearner())
    stake = "That decides whether the effect is a gain or a loss, and who is worth treating."
    arms, labels = control_first(problem.data, treatment, "treatment", control, stake)
    if problem.target.guessed and problem.target.is_binary:
        raise which_label(options.target, problem.target.labels, "event", "is the one that you want", stake)
    end_of_preview()
    treated, offered = arms > 0, f"{treatment} = {listing(labels[1:], joiner='or')}"
    learning, held = problem.parts == TRAINING, problem.parts == VALIDATION
    _refuse_unsuitable(problem, treated, learning, held)
    predictor = fit_uplift(problem.training, treated[learning])
    model = replace(as_model(problem, UpliftLearner(), Fit(predictor)), target=effect_target(problem.target))
    scores = model.predict(problem.x)[:, 0]
    rows = Training(problem.x, problem.y, problem.target, options.seed).take(held)
    show, style = (
        (points, FINE_PERCENT) if problem.target.classes else (number, fitting_format(pd.Series(scores)))
    )
    deciles, outcome = _deciles(scores[held], rows.y, treated[held]), problem.target
    subject = f"the chance that {outcome.name} is {outcome.labels[1]}" if outcome.classes else outcome.name
    overall = _effect(problem.y, treated)
    noisy = effects(rows, treated[held], (predictor.treated, predictor.control), float(treated.mean()))
    top = _ranked_first(scores[held])
    # Where the inputs only restate the treatment, the first rows have no control to be set against.
    is_mixed = all(
        min((part & treated[held]).sum(), (part & ~treated[held]).sum()) > 1 for part in (top, ~top)
    )
    ranks = is_mixed and _ranks_by_effect(scores[held], noisy)
    model = replace(model, performance={"beats_guess": float(ranks)})
    if outcome.classes:  # A tenth of a few rows can have an interval that no gap between rates could fill.
        deciles[["lower", "upper"]] = deciles[["lower", "upper"]].clip(-1, 1)
    findings = [
        *(leaked := _leaks(problem)),
        *_not_at_random(problem, treated, learning, held),
        f"Against {treatment} = {labels[0]}, {offered} changes {subject} by {show(overall.estimate)} on "
        f"average, likely between {show(overall.lower).removesuffix(' points')} and {show(overall.upper)}.",
        *([] if leaked else _who_responds(scores[held], ranks, rows.y, treated[held], show, offered)),
    ]
    table = Table(
        "deciles",
        "The real uplift in each tenth of the validation rows",
        deciles,
        caption="Those with the highest predicted uplift come first. Uplift is treated less control, with "
        "its 95% interval.",
        formats=dict.fromkeys(("predicted", "uplift", "lower", "upper"), style),
    )
    limits = [
        Series("95% interval", table, "decile", end, "dashed", legend=end == "lower")
        for end in ("lower", "upper")
    ]
    bars = Chart(
        "column",
        "Real uplift by decile",
        "Decile, highest predicted first",
        "Uplift",
        [Series("Uplift", table, "decile", "uplift"), *limits],
        y_format="0%" if outcome.classes else None,
    )
    columns = {
        "partition": pd.array(problem.parts, dtype="str"),
        "treated": treated,
        "actual": problem.data[outcome.name],
        "uplift": scores,
        **rank_columns_within(scores, pd.factorize(problem.parts)[0]),
    }
    listed = Table(
        "scores",
        "Scores",
        problem.data.keyed(columns),
        verbatim=True,
        formats={"row": PLAIN, "uplift": style},
    )
    summary: list[Block] = [bars, _qini_chart(scores[held], rows.y, treated[held], outcome), table]
    sheets = [Sheet("Scores", [listed]), stored_model_sheet(model)]
    return Result(findings, summary, sheets, main="deciles", notes=model.value_notes(problem.x), model=model)


def _leaks(problem: Problem) -> list[str]:
    rows = problem.training.sample(_MOST_ROWS_CHECKED)
    if found := leaks(rows, strengths(rows), ()):
        return [
            f"Check for a leak: {quoted(found, joiner='or')} gives the target away. If it is known only "
            "afterwards, name it in `exclude`, or these figures mean nothing."
        ]
    return []


def _refuse_unsuitable(problem: Problem, treated: Mask, learning: Mask, held: Mask) -> None:
    if len(problem.target.classes) > 2 or problem.training.correction is not None:
        raise SheetminerError(
            "Uplift needs a target of two classes or an amount, in rows that are not oversampled.",
            option="target",
        )
    for rows in (learning & treated, learning & ~treated, held & treated, held & ~treated):
        if rows.sum() < _FEWEST_IN_AN_ARM or not np.ptp(problem.y[rows]):
            raise SheetminerError(
                f"The treated and the control group each need {_FEWEST_IN_AN_ARM} training and "
                f"{_FEWEST_IN_AN_ARM} validation rows whose outcome varies. Use more rows, or change "
                "`validation`.",
                option="validation",
            )


def _effect(y: Floats, treated: Mask) -> Difference:
    arms = [Sample.of(y[arm].astype(float)) for arm in (treated, ~treated)]
    if min(arm.size for arm in arms) < 2:
        return Difference(np.nan, np.nan, np.nan, np.nan, np.nan, "")
    return of_means(arms[0], arms[1])


def _deciles(scores: Floats, y: Floats, treated: Mask) -> pd.DataFrame:
    # Equal scores stay together, so that the order of the rows does not matter.
    tenth = (pd.Series(-scores).rank(method="min").to_numpy() - 1) * 10 // len(scores) + 1
    records = []
    for decile in np.unique(tenth):
        found = _effect(y[rows := tenth == decile], treated[rows])
        records.append(
            (int(decile), rows.sum(), scores[rows].mean(), found.estimate, found.lower, found.upper)
        )
    return pd.DataFrame(records, columns=["decile", "rows", "predicted", "uplift", "lower", "upper"])


def _qini_chart(scores: Floats, y: Floats, treated: Mask, target: Target) -> Chart:
    marks = [(0.0, 0.0, 0.0, 0.0)]
    for least in np.unique(np.quantile(scores, np.linspace(0, 0.95, 20)))[::-1]:
        found = _effect(y[top := scores >= least], treated[top])
        marks.append(
            (top.mean(), *(one * treated[top].sum() for one in (found.estimate, found.lower, found.upper)))
        )
    curve = pd.DataFrame(marks, columns=["share", "gain", "lower", "upper"])
    series = [
        Series("By uplift", curve, "share", "gain"),
        *(
            Series("95% interval", curve, "share", end, colour=5, weight=1, legend=end == "lower")
            for end in ("lower", "upper")
        ),
        Series("At random", curve.iloc[[0, -1]], "share", "gain", "dashed"),
    ]
    gain = "Extra events" if target.classes else f"Extra {target.name}"
    return Chart(
        "scatter",
        "Qini curve",
        "Share treated, highest uplift first",
        gain,
        series,
        x_format="0%",
        x_range=(0, 1),
    )


def _ranks_by_effect(scores: Floats, noisy: Floats) -> bool:
    together = Sample.of((scores - scores.mean()) * (noisy - noisy.mean()))
    return bool(together.mean > _CLEAR_Z * np.sqrt(together.variance / together.size))


def _ranked_first(scores: Floats) -> Mask:
    """About three in ten. Most rows may tie at the lowest score, and they are then the rest."""
    return (scores >= np.quantile(scores, 0.7)) & (scores > scores.min())


def _who_responds(
    scores: Floats, ranks: bool, y: Floats, treated: Mask, show: Callable[[float], str], offered: str
) -> list[str]:
    if not ranks:
        return [
            "As far as this data shows, the effect is the same for everyone: on rows that the model had not "
            "seen, "
            "those it ranked first gained no more than the rest. Do not choose whom to treat by these scores."
        ]
    top = _ranked_first(scores)
    best, rest = _effect(y[top], treated[top]), _effect(y[~top], treated[~top])
    findings = [
        f"The effect differs from one row to another. Among the {percent(top.mean())} of validation rows "
        "that the model "
        f"ranks first it is {show(best.estimate)}, against {show(rest.estimate)} among the rest."
    ]
    if (low := scores < 0).any() and (harm := _effect(y[low], treated[low])).upper < 0:
        findings.append(
            f"{offered} puts some off: among the {percent(low.mean())} whose predicted uplift is below "
            f"zero, the real change was {show(harm.estimate)}. Leave them alone."
        )
    return findings


def _not_at_random(problem: Problem, treated: Mask, learning: Mask, held: Mask) -> list[str]:
    target = Target("treated", [0, 1], 1, np.array([0.5, 0.5]))
    rows = replace(problem.training, y=treated[learning].astype(int), target=target).sample(
        _MOST_ROWS_CHECKED
    )
    area = auc(treated[held], regression_for(rows).fit(rows).predictor.predict(problem.x.take(held))[:, 1])
    sizes = np.bincount(treated[held])
    if area < 0.55 or area - 0.5 < _PLAIN_Z * np.sqrt((sizes.sum() + 1) / (12 * sizes.prod())):
        return []
    return [
        f"The inputs tell who was treated (AUC {number(area)}). Either the groups were not drawn at random, "
        "and these figures include how they already differed, or an input was measured afterwards. Name any "
        "such input in `exclude`."
    ]
