"""Worksheet functions for the coefficients and the fit of a regression."""

from typing import Annotated, Any

import pandas as pd

from sheetminer.core.options import Choice, Event, Flag
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.models import fit_all_rows
from sheetminer.excel.worksheet.declare import X, Y, cells, worksheet_function
from sheetminer.models.learners.linear import Linear, LinearFit
from sheetminer.models.learners.logistic import Logistic, LogisticFit

_NO_ESTIMATE = (
    "Other terms give this one exactly, or it separates the classes and has no test, or the fit is exact."
)
Show = Annotated[
    str,
    Choice(
        "Show", "coefficients (the default), or fit for the rows used and the fit.", ("coefficients", "fit")
    ),
]


@worksheet_function(Example("houses", x=cells("Area", "Age", "Garage"), y=cells("Price")), _NO_ESTIMATE)
def sm_regress(
    x: X,
    y: Y,
    robust: Annotated[
        bool, Flag("Robust errors", "TRUE for HC3 standard errors, which allow an uneven spread.")
    ] = False,
    *,
    show: Show = "coefficients",
) -> pd.DataFrame | list[tuple[str, Any]]:
    """The coefficients of a linear regression, with their tests and 95% intervals, or its R².

    Text columns become dummies, and blanks are handled as in the Linear Regression report.
    """
    _, fit, _ = fit_all_rows(x, y, Linear(robust=robust))
    assert isinstance(fit, LinearFit)
    if show == "fit":
        return list(fit.solution.measures().items())
    return fit.coefficients().drop(columns=["remark", "standardised", "vif"])


@worksheet_function(Example("bank", x=cells("Income", "Family"), y=cells("Personal Loan")), _NO_ESTIMATE)
def sm_logit(
    x: X, y: Y, event: Event = None, *, show: Show = "coefficients"
) -> pd.DataFrame | list[tuple[str, Any]]:
    """The coefficients of a logistic regression, with their tests and odds ratios, or its deviance.

    Text columns become dummies, and blanks are handled as in the Logistic Regression report.
    """
    _, fit, training = fit_all_rows(x, y, Logistic(), event)
    assert isinstance(fit, LogisticFit)
    if show == "fit":
        return list(fit.solution.measures(training.target.outcomes(training.y)).items())
    return fit.coefficients().drop(columns="remark")
