from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.predict import regression
from sheetminer.analyses.shared.modelling.description import Description
from sheetminer.analyses.shared.modelling.model_report import run_model
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import P_VALUE, Sheet, Table
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.base import Training
from sheetminer.models.learners.logistic import Logistic, LogisticFit
from sheetminer.models.learners.regression import PenalisedFit, Terms
from sheetminer.models.options import ModelOptions
from sheetminer.stats.regression.logit import Logit


@analysis(
    "Logistic Regression", Group.CLASSIFY, icon="ChartLines", example=Example("bank", target="Personal Loan")
)
def logistic(data: Dataset, options: ModelOptions, learner: Logistic) -> Result:
    """Predict the odds of a class from a weighted sum of the inputs.

    The report has odds ratios with their intervals, for two classes or many.
    """
    return run_model(data, options, learner)


def describe(learner: Logistic, training: Training, found: LogisticFit | PenalisedFit) -> Description:
    if isinstance(found, PenalisedFit):
        return regression.describe_penalised(learner, training, found)
    target, fit, terms, selection = training.target, found.solution, found.terms, found.selection
    odds_of = target.labels[1] if target.is_binary else "the class"
    caption = (
        f"An odds ratio multiplies the odds of {odds_of} against {target.labels[0]}, for one more unit of "
        f"the term. Its interval is Wald's, at {percent(learner.confidence)}."
    )
    if learner.robust:
        caption += " Standard errors are the sandwich kind."
    table = regression.coefficient_table(found.coefficients(), caption, training)
    outcomes = target.outcomes(training.y) * learner.row_weights(training)[:, None]
    tables = [table, _fit_table(fit, outcomes)]
    if not fit.diverging.any() and (centred := terms.centred(outcomes.sum(axis=1))):
        again = replace(found, solution=Logit.finite(centred.columns, outcomes, robust=learner.robust))
        tables.insert(1, regression.main_effects_table(again, training))
    sheets = [Sheet("Coefficients", tables)]
    notes = [*regression.term_notes(found), *regression.row_notes(training)]
    if selection:
        sheet, note = regression.selection_sheet(
            selection, learner.select, "AIC", {"deviance": np.array(selection.misfits)}
        )
        sheets.insert(1, sheet)
        notes.append(note)
    finding = _separation(training, terms, fit) if fit.diverging.any() else ""
    claim = _clearest_effect(found, training)
    clearest = regression.clearest_terms(table.frame, training)
    return Description(finding, clearest, sheets, notes, claim, main="coefficients")


def _fit_table(fit: Logit, outcomes: Floats) -> Table:
    return Table(
        "fit",
        "Fit on the training rows",
        pd.DataFrame([fit.measures(outcomes)]),
        caption="The p-value tests all the terms together against none. The pseudo R² is McFadden's.",
        formats=dict.fromkeys(["deviance", "null_deviance", "aic"], "#,##0.00") | {"p_value": P_VALUE},
    )


def _separation(training: Training, terms: Terms, fit: Logit) -> str:
    affected = np.flatnonzero(fit.diverging[1:].any(axis=1)).tolist()
    alone = [at for at in affected if _separates(terms.columns[:, at], training)]
    references = [
        name
        for name, places in terms.dummies(training.x).items()
        if _separates(1 - terms.columns[:, places].sum(axis=1), training)
    ]
    singly = [*references, *(terms.names[at] for at in alone)]
    names = listing(singly or [terms.names[at] for at in affected])
    others = " Other terms may do the same together." if 0 < 2 * len(singly) < len(affected) else ""
    return (
        f"Separation: {names} {'' if singly else 'together '}can tell some training rows' class with no "
        f"error. So a mild penalty keeps the estimates of {count(len(affected), 'term')} finite. The table "
        f"marks each, and gives it no p-value.{others}"
    ) + (f" Odds ratios against the reference {listing(references)} are only rough." if references else "")


def _separates(column: Floats, training: Training) -> bool:
    classes = training.target.outcomes(training.y).T == 1
    return any(
        column[own].min() >= column[~own].max() or column[own].max() <= column[~own].min() for own in classes
    )


def _clearest_effect(fit: LogisticFit, training: Training) -> str:
    target, terms, estimates = fit.target, fit.terms, fit.estimates()
    if any(len(product) > 1 for product in terms.products):
        return "With powers or interactions, an input's effect is spread over several odds ratios."
    z = np.nan_to_num([one["z"].abs().to_numpy()[1:] for one in estimates])
    p_values = np.array([one["p_value"].to_numpy()[1:] for one in estimates])
    if doubt := regression.why_none_is_clear(p_values, training):
        return "" if fit.solution.diverging.any() else doubt
    of_class, at = (int(place) for place in np.unravel_index(z.argmax(), z.shape))
    cause, labels = regression.cause_of(terms, at, training), target.labels
    odds = target.event_text if target.is_binary else f"{labels[of_class + 1]} against {labels[0]}"
    return (
        f"The clearest effect: with the rest held equal, {cause} multiplies the odds of {odds} by "
        f"{number(estimates[of_class]['odds_ratio'][at + 1], 4)}."
    )
