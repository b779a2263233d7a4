from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.predict import regression
from sheetminer.analyses.shared.evaluation.gains import reference_line
from sheetminer.analyses.shared.modelling.description import Description
from sheetminer.analyses.shared.modelling.model_report import run_model
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import COUNT, P_VALUE, Chart, Series, Sheet, Table
from sheetminer.core.result import Result
from sheetminer.core.words import listing, number, percent
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.base import Training
from sheetminer.models.learners.linear import Linear, LinearFit
from sheetminer.models.learners.regression import PenalisedFit
from sheetminer.models.options import ModelOptions
from sheetminer.stats.regression.least_squares import LeastSquares
from sheetminer.stats.scores.metrics import ratio


@analysis(
    "Linear Regression", Group.PREDICT, icon="ChartTrendline", example=Example("houses", target="Price")
)
def linear(data: Dataset, options: ModelOptions, learner: Linear) -> Result:
    """Predict a number as a weighted sum of the inputs.

    The report has the coefficients with their tests, checks on the residuals, and prediction intervals.
    """
    return run_model(data, options, learner)


def describe(learner: Linear, training: Training, found: LinearFit | PenalisedFit) -> Description:
    if isinstance(found, PenalisedFit):
        return regression.describe_penalised(learner, training, found)
    fit, y, scores, selection = found.solution, found.y, found.predictor, found.selection
    caption = (
        f"Lower and upper bound a {percent(learner.confidence)} interval. A standardised coefficient is in "
        "SDs of the target per SD of the term; the intercept has none, and no VIF."
    )
    if learner.robust:
        caption += " Standard errors are HC3, undefined where one row alone decides a term."
    if fit.is_exact:
        caption += " The fit is exact, so there is no noise to test against."
    table = regression.coefficient_table(found.coefficients(), caption, training)
    summary, spread_notes = _fit_table(learner, training, fit)
    residuals = Sheet("Residuals", _residual_charts(y, fit, learner.row_weights(training)))
    tables, weights = [table, summary, _anova(fit)], learner.row_weights(training)
    if fit.intercept and (centred := found.terms.centred(weights)):
        again = replace(found, solution=LeastSquares.of(centred.columns, y, weights, True))
        tables.insert(1, regression.main_effects_table(again, training))
    sheets = [Sheet("Coefficients", tables)]
    notes = [*regression.term_notes(found), *spread_notes, *regression.row_notes(training)]
    if selection:
        rss, spare = np.array(selection.misfits), len(y) - np.array(selection.sizes) - fit.intercept
        measures = {"rss": rss, "adjusted_r2": 1 - rss / spare / (fit.total / (len(y) - fit.intercept))}
        sheet, note = regression.selection_sheet(selection, learner.select, "Cp", measures)
        sheets.append(sheet)
        notes.append(note)
    sheets.append(residuals)
    if learner.log_target:
        notes.append(
            f"The coefficients are for the log of {training.target.name}. Predictions are turned back and "
            f"multiplied by {number(scores.smearing, 4)} (Duan's smearing), so that they are means."
        )
    if scores.spread:
        notes.append(
            f"In the scores, lower and upper bound a {percent(learner.confidence)} prediction interval."
        )
    finding = f"Adjusted R² on the training rows is {number(fit.adjusted_r2)}."
    claim = _clearest_effect(learner, training, found)
    clearest = regression.clearest_terms(table.frame, training)
    return Description(finding, clearest, sheets, notes, claim, main="coefficients")


def _fit_table(learner: Linear, training: Training, fit: LeastSquares) -> tuple[Table, list[str]]:
    from scipy.special import chdtrc

    statistic, df = fit.breusch_pagan()
    statistic = statistic if df and fit.intercept and not fit.is_exact else np.nan
    uneven = float(chdtrc(df, statistic))
    caption = (
        "A small Breusch-Pagan p-value means that the errors' spread is uneven. The test needs an "
        "intercept, a term and some error."
    )
    if not fit.intercept:
        caption += " With no intercept, R² is measured from zero, not from the mean."
    table = Table(
        "fit",
        "Fit on the training rows",
        pd.DataFrame([fit.measures() | {"breusch_pagan": statistic, "breusch_pagan_p": uneven}]),
        caption=caption,
        formats={"r2": "0.0000", "adjusted_r2": "0.0000", "breusch_pagan_p": P_VALUE},
        headings={"breusch_pagan": "Breusch-Pagan", "breusch_pagan_p": "Its p-value"},
    )
    if not uneven < 0.05 or learner.robust:
        return table, []
    is_open = {
        "`log_target`": not learner.log_target and training.y.min() > 0,
        "`weights`": training.weights is None,
        "`robust`": True,
    }
    remedies = listing((name for name in is_open if is_open[name]), joiner="or")
    return table, [
        f"The errors' spread is uneven (Breusch-Pagan {number(statistic)}), which makes the coefficients' "
        f"p-values and intervals unreliable. Try the {remedies} option."
    ]


def _anova(fit: LeastSquares) -> Table:
    from scipy.special import fdtrc

    df = np.array([len(fit.coefficients) - fit.intercept, fit.df, len(fit.residuals) - fit.intercept])
    squares = np.array([max(0, fit.total - fit.rss), fit.rss, fit.total])
    means = ratio(squares, df)
    f = np.nan if fit.is_exact else ratio(means[0], means[1])
    frame = pd.DataFrame(
        {
            "source": ["Regression", "Residual", "Total"],
            "df": df,
            "sum_of_squares": squares,
            "mean_square": means,
            "f": [f, np.nan, np.nan],
            "p_value": [fdtrc(df[0], df[1], f), np.nan, np.nan],
        }
    )
    caption, formats = "F tests the regression against the residual.", {"df": COUNT, "p_value": P_VALUE}
    return Table("anova", "Analysis of variance", frame, caption=caption, formats=formats, missing="–")


def _residual_charts(y: Floats, fit: LeastSquares, weights: Floats) -> list[Chart]:
    from scipy.special import ndtri

    points = pd.DataFrame({"Fitted": y - fit.residuals / np.sqrt(weights), "Residual": fit.residuals})
    ends = [points["Fitted"].min(), points["Fitted"].max()]
    spread = [
        Series("Training rows", points, "Fitted", "Residual", "points"),
        reference_line("A good fit is an even band round this", ends, [0.0, 0.0]),
    ]
    normal = ndtri((np.arange(len(y)) + 0.5) / len(y))
    ordered = pd.DataFrame(
        {"Normal": normal, "Observed": np.sort(fit.residuals) / (fit.residuals.std() or 1)}
    )
    shape = [
        Series("Training rows", ordered, "Normal", "Observed", "points"),
        reference_line("Normal errors follow this", normal[[0, -1]], normal[[0, -1]]),
    ]
    return [
        Chart("scatter", "Residuals against fitted values", "Fitted value", "Residual", spread),
        Chart(
            "scatter", "Normal plot of the residuals", "Expected if normal, in SDs", "Residual, in SDs", shape
        ),
    ]


def _clearest_effect(learner: Linear, training: Training, found: LinearFit) -> str:
    terms, fit = found.terms, found.solution
    slopes = found.estimates()[0].iloc[int(fit.intercept) :]
    if fit.is_exact or any(len(product) > 1 for product in terms.products):
        return ""
    if doubt := regression.why_none_is_clear(slopes["p_value"].to_numpy(), training):
        return doubt
    at = int(np.nanargmax(slopes["t"].abs().to_numpy()))
    cause, effect = regression.cause_of(terms, at, training), slopes["estimate"].iloc[at]
    size = percent(abs(np.expm1(min(effect, 700)))) if learner.log_target else number(abs(effect))
    return (
        f"The clearest effect: with the rest held equal, {training.target.name} is {size} "
        f"{'higher' if effect > 0 else 'lower'} with {cause}."
    )
