"""What every analysis that applies a model does with the rows that it is given."""

from typing import Annotated

import numpy as np

from sheetminer.core import names
from sheetminer.core.notices import Code, Notice
from sheetminer.core.options import Share
from sheetminer.core.words import quoted
from sheetminer.data.dataset import Dataset
from sheetminer.models.model import Model
from sheetminer.preprocessing.customer_summary import CustomerSummary
from sheetminer.preprocessing.encoding import Encoded, NumberInput
from sheetminer.preprocessing.step import unpack_steps

_FAR_SDS = 6
_MANY = 0.2

EVENT_RATE_LABEL = "Real event rate"
EventRate = Annotated[
    float | None,
    Share(
        EVENT_RATE_LABEL,
        "The event's rate in the whole population, if the rows that the model was built on had another.",
        above=0,
        below=1,
        advanced=True,
    ),
]


def summed_up(data: Dataset, model: Model) -> Dataset:
    """Order lines as a row for each customer, if that is what the model was fitted on."""
    summary = next((step for step in model.steps if isinstance(step, CustomerSummary)), None)
    has_customers = any(step.sums_rows for step in unpack_steps(data.origin.steps)) or all(
        names.find(name, list(data.frame)) for name in model.raw_columns
    )
    if summary is None or has_customers:
        return data
    from sheetminer.analyses.shared.orders.customer_table import todays_customers

    return todays_customers(data, summary)


def unproven(model: Model) -> list[str]:
    """Its own report's warning, which whoever gets a list made with it may never have seen."""
    if (model.performance or {}).get("beats_guess", True):
        return []
    text = (
        "When it was built, this model could not be shown to rank rows better than guessing. Choosing "
        "rows by it may be no better than choosing at random."
    )
    return [Notice(text, Code.UNPROVEN_MODEL)]


def unlike_training(x: Encoded) -> list[str]:
    """Warnings on inputs such as prices in cents for a model fitted on dollars, or codes for names."""
    far, unknown = [], []
    for one, values in zip(x.inputs, x.values.T, strict=True):
        then, now = (counts / counts.sum() for counts in (one.tally(), one.tally(values)))
        if isinstance(one, NumberInput) and (np.abs(values - one.mean) > _FAR_SDS * one.sd).mean() > _MANY:
            far.append(one.name)
        # Blanks are the last bin of a number, and unseen levels the first of a category.
        lost = -1 if isinstance(one, NumberInput) else 0
        if now[lost] - then[lost] > _MANY:
            unknown.append(one.name)
    warnings = (
        "Check the units of {}: many values lie far outside the training data, where scores are guesses.",
        "Check {}: many values are blank or were never seen in training, so the model cannot use them.",
    )
    return [
        Notice(text.format(quoted(found)), Code.UNLIKE_TRAINING, found[0])
        for text, found in zip(warnings, (far, unknown), strict=True)
        if found
    ]
