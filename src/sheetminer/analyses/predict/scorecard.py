from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.predict.lending import breaks_sheet, strategy_sheet
from sheetminer.analyses.shared.modelling.description import Description, with_dates
from sheetminer.analyses.shared.modelling.model_report import description_of, model_report, scored_rows
from sheetminer.analyses.shared.tables import by_column
from sheetminer.core.blocks import DECIMAL, P_VALUE, PERCENT, Sheet, Table
from sheetminer.core.notices import Code, Notice
from sheetminer.core.result import Result
from sheetminer.core.words import listing, number, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.base import Training
from sheetminer.models.fitting.training import prepare, train
from sheetminer.models.learners.logistic import odds_table
from sheetminer.models.learners.regression import INTERCEPT
from sheetminer.models.learners.scorecard import Scorecard, ScorecardFit, reason_code
from sheetminer.models.options import ModelOptions
from sheetminer.preprocessing.encoding import TrendInput
from sheetminer.schema.labels import which_label
from sheetminer.stats.missing_codes import sentinel_notes

_MOST_BAD = 0.55  # A balanced sample has about half.


@analysis("Scorecard", Group.CLASSIFY, icon="Calculator", example=Example("bank", target="Personal Loan"))
def scorecard(data: Dataset, options: ModelOptions, learner: Scorecard) -> Result:
    """Build a table of points that anyone can add up to judge the odds of an event.

    Inputs are binned, coded by weight of evidence and weighed by logistic regression. More points
    mean that the event, such as a default, is less likely.
    """
    problem = prepare(data, options, learner)
    # A yes that most rows have is more likely a loan that was approved or repaid than a bad one.
    if options.event is None and not problem.target.guessed and problem.target.shares[-1] > _MOST_BAD:
        stake = "The card turns away those who are likely to have it."
        raise which_label(options.target, problem.target.labels, "event", "is the bad outcome", stake)
    trained = train(problem, learner)
    judged, description = scored_rows(trained), description_of(trained)
    power = {part: (part, one.ks(), 2 * one.auc() - 1) for part, one in judged.rankings.items()}
    table = Table(
        "power",
        "How well the points separate the classes",
        pd.DataFrame(power.values(), columns=["partition", "ks", "gini"]),
        caption="KS is the widest gap between the classes' cumulative shares, and Gini is 2 × AUC − 1. "
        "Both need both classes.",
        formats={"ks": DECIMAL, "gini": DECIMAL},
    )
    part, ks, gini = power[judged.main]
    assert isinstance(trained.fit, ScorecardFit)
    strategy, advice = strategy_sheet(trained.fit.predictor, judged, problem.x, problem.target.event_text)
    points, *others = description.sheets
    sheets = [strategy, points, breaks_sheet(learner, trained.problem.x, trained.fit.predictor), *others]
    finding = (
        f"KS is {number(ks)} and Gini {number(gini)} on the {part} rows, where 0 is guessing and 1 is "
        f"perfect. {description.finding}"
    )
    described = replace(
        description, finding=finding, claim=advice, summary=[table], sheets=sheets, leads=True
    )
    return model_report(trained, described)


def describe(learner: Scorecard, training: Training, found: ScorecardFit) -> Description:
    card, fit, used = found.predictor, found.solution, found.used
    scale = (
        f"{number(learner.points)} points means odds of {number(learner.odds)} to 1 against "
        f"{training.target.event_text}, and every {number(learner.pdo)} more double those odds."
    )
    names = [one.name for one in training.x.inputs]
    frames = {
        one.name: (with_dates(bins) if isinstance(one, TrendInput) else bins)
        .table()[["bin", "rows", "event_rate", "woe"]]
        .assign(points=card.points(at, bins.woe), reason_code=reason_code(card.used.index(at)))
        for at, (one, bins) in enumerate(zip(training.x.inputs, card.bins, strict=True))
        if at in card.used
    }
    neutral = number(card.points(card.used[0], np.zeros(1))[0], 4)
    table = Table(
        "points",
        "Points",
        by_column(frames),
        caption=f"Add up one line of each column. Anything that is not listed earns {neutral}. {scale} Rows "
        "and event rates are those of training. An applicant's reasons are the columns in which they fall "
        "furthest short of the best points.",
        formats={"event_rate": PERCENT, "woe": DECIMAL, "points": "0.0"},
    )
    ivs = [np.nan, *(one.iv for one in card.bins)]
    estimates = pd.DataFrame({"term": [INTERCEPT, *names], "iv": ivs, "estimate": card.weights})
    tests = odds_table(fit, 0, 0.95)[["std_error", "p_value"]].set_axis(np.r_[0, used + 1])
    model = Table(
        "coefficients",
        "The logistic model on each input's WoE",
        estimates.join(tests).assign(
            left_off_for=[found.dropped.get(at, "") for at in range(-1, len(names))]
        ),
        caption="A negative estimate is the expected sign. There is no test for an input that was left off, "
        "or that separates the classes. P-values look better than they are, because the bins "
        "were fitted to the target.",
        formats={"iv": DECIMAL, "p_value": P_VALUE},
        missing="–",
    )
    notes = sentinel_notes({name: bins.sentinels for name, bins in zip(names, card.bins, strict=True)})
    for why in dict.fromkeys(found.dropped.values()):
        left_out = (names[at] for at, own in sorted(found.dropped.items()) if own == why)
        notes.append(
            Notice(
                f"Left off the card, for having {why}: {quoted(left_out, most=30)}.", Code.COLUMNS_LEFT_OUT
            )
        )
    if reversed_ := [name for name, weight in zip(names, card.weights[1:], strict=True) if weight > 0]:
        notes.append(
            f"The points of {listing(reversed_)} run against their own event rates, because they overlap "
            "with other inputs. Consider leaving them out."
        )
    if fit.diverging.any():
        notes.append(
            "The bins separate the classes, so a slight ridge penalty was used to keep the points finite."
        )
    sheets = [
        Sheet("Points", [table]),
        Sheet("Coefficients", [model]),
    ]
    return Description(scale, sheets=sheets, notes=notes, main="points")
