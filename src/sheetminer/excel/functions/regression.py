"""Worksheet functions for the coefficients and the fit of a regression."""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import label
from sheetminer.core.options import Choice, Event, Flag
from sheetminer.core.words import listing, number, quoted
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.models import fit_all_rows
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import X, Y, cells, worksheet_function
from sheetminer.models.base import Training
from sheetminer.models.learners.linear import Linear, LinearFit
from sheetminer.models.learners.logistic import Logistic, LogisticFit
from sheetminer.preprocessing.encoding import NumberInput

_ALIASED = "Other terms give this one exactly"
Show = Annotated[
    str,
    Choice(
        "Show", "coefficients (the default), or fit for the rows used and the fit.", ("coefficients", "fit")
    ),
]


def _refuse_nested_numbers(training: Training, aliased: list[str]) -> None:
    """Where each store has one discount, the discount's coefficient would only compare two stores."""
    x = pd.DataFrame(training.x.values, columns=[one.name for one in training.x.inputs])
    numbers = x.columns[~training.x.is_category].difference(aliased)
    for name in x.columns[training.x.is_category]:
        if not any(term.startswith(f"{name}=") for term in aliased):
            continue
        fixed = numbers[(x.groupby(name)[numbers].nunique() <= 1).all() & (x[numbers].nunique() > 1)]
        if len(fixed):
            raise SheetminerError(
                f'Each "{name}" has just one "{fixed[0]}", so their effects cannot be told apart. Take one '
                "of them out of `x`.",
                option="x",
                column=name,
            )


def _filled(training: Training) -> dict[str, int]:
    """A line for the fit, since what the blanks' own terms explain is part of it."""
    rows = int(np.isnan(training.x.values).any(axis=1).sum())
    return {"rows_with_a_term_for_a_blank": rows} if rows else {}


def _tell_of_terms(training: Training, terms: pd.DataFrame) -> None:
    for one, values in zip(training.x.inputs, training.x.values.T, strict=True):
        is_estimated = terms["estimate"][terms["term"] == f"{one.name} is blank"].notna().all()
        if isinstance(one, NumberInput) and np.isnan(values).any() and is_estimated:
            tell(f'The term for a blank "{one.column}" compares it with the median, {number(one.median)}.')
    if aliased := terms["term"][terms["estimate"].isna()].unique().tolist():
        _refuse_nested_numbers(training, aliased)
        tell(f"No estimate, as other terms give them exactly and so carry their effect: {quoted(aliased)}.")


@worksheet_function(
    Example("houses", x=cells("Area", "Age", "Garage"), y=cells("Price")), f"{_ALIASED}, or the fit is exact."
)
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
    _, fit, training = fit_all_rows(x, y, Linear(robust=robust))
    assert isinstance(fit, LinearFit)
    terms = fit.coefficients()
    _tell_of_terms(training, terms)
    if show == "fit":
        return list((fit.solution.measures() | _filled(training)).items())
    return terms.drop(columns=["remark", "standardised", "vif"])


@worksheet_function(
    Example("bank", x=cells("Income", "Family"), y=cells("Personal Loan")),
    f"{_ALIASED} or, if it has an estimate, it separates the classes and has no test.",
)
def sm_logit(
    x: X, y: Y, event: Event = None, *, show: Show = "coefficients"
) -> pd.DataFrame | list[tuple[str, Any]]:
    """The coefficients of a logistic regression, with their tests and odds ratios, or its deviance.

    Text columns become dummies, and blanks are handled as in the Logistic Regression report.
    """
    _, fit, training = fit_all_rows(x, y, Logistic(), event)
    assert isinstance(fit, LogisticFit)
    terms = fit.coefficients()
    _tell_of_terms(training, terms)
    if not training.target.is_binary:
        if event is not None:
            raise SheetminerError(
                f'With more than two classes each has its own terms, so leave `event` out. To set "{event}" '
                "against all the rest, write `y` as a test of that.",
                option="event",
            )
        tell(f'Each class is measured against "{label(training.target.classes[0])}".')
    separating = [fit.terms.names[at] for at in np.flatnonzero(fit.solution.diverging[1:].any(axis=1))]
    if separating:
        tell(
            f"The classes are separated by {listing(separating)}, so no plain estimate exists. A mild "
            "penalty keeps those estimates finite, and they have no test. The deviance is that of this fit."
        )
    if show == "fit":
        measures = fit.solution.measures(training.target.outcomes(training.y)) | _filled(training)
        return list(
            (measures | ({"penalised_for_separation": len(separating)} if separating else {})).items()
        )
    return terms.drop(columns="remark")
