import numpy as np
import pandas as pd

from sheetminer.analyses.shared.modelling.description import Description
from sheetminer.analyses.shared.modelling.model_report import run_model
from sheetminer.core.blocks import PROBABILITY, Sheet, Table
from sheetminer.core.kinds import label
from sheetminer.core.result import Result
from sheetminer.core.words import number, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.base import Fit, Training
from sheetminer.models.learners.naive_bayes import (
    MOST_DISCRETE_VALUES,
    BayesTables,
    Counts,
    Moments,
    NaiveBayes,
)
from sheetminer.models.options import ModelOptions
from sheetminer.models.target import Target
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, Input
from sheetminer.stats.scores.metrics import ratio

_FEWEST_ROWS_TO_QUOTE = 10


@analysis("Naive Bayes", Group.CLASSIFY, icon="PercentStyle", example=Example("bank", target="Personal Loan"))
def naive_bayes(data: Dataset, options: ModelOptions, learner: NaiveBayes) -> Result:
    """Classify by multiplying together the evidence from each input.

    The report has the priors, the conditional probabilities and one row worked through.
    """
    return run_model(data, options, learner)


def describe(learner: NaiveBayes, training: Training, fit: Fit) -> Description:
    assert isinstance(fit.predictor, BayesTables)
    advice = " List one in `categorical` to count its values instead."
    return describe_tables(fit.predictor, training.target, training.x, advice)


def describe_tables(tables: BayesTables, target: Target, x: Encoded, advice: str = "") -> Description:
    source = "The classes' shares of the training rows." if tables.given_priors is None else "As given."
    priors = Table(
        "priors",
        "Prior probabilities",
        pd.DataFrame(
            {"class": target.labels, "rows": tables.class_rows.round().astype(int), "prior": tables.priors}
        ),
        caption=source,
        formats={"prior": PROBABILITY},
    )
    blocks, notes, normals = [priors], [], _normals(tables, target, x)
    if len(normals.frame):
        blocks.append(normals)
        notes.append(
            f"Numbers with more than {MOST_DISCRETE_VALUES} values, or whose values seldom repeat, are taken "
            f"to be normal within each class: {quoted(normals.frame['column'].unique())}.{advice}"
        )
    sheets = [
        Sheet("Bayes Model", [*blocks, _example_row(tables, target, x)]),
        Sheet("Conditionals", [_conditionals(tables, target, x)]),
    ]
    return Description("", sheets=sheets, notes=notes, claim=_most_telling(tables, target, x))


def _value_label(one: Input, value: float) -> str:
    if isinstance(one, CategoryInput):
        return one.levels[int(value)] if value >= 0 else "(unseen)"
    return label(value)


def _conditionals(tables: BayesTables, target: Target, x: Encoded) -> Table:
    columns = [f"P(level | {name})" for name in target.labels]
    counts = [f"rows of {name}" for name in target.labels]
    records = [
        (one.name, _value_label(one, value), *shares, *rows.round().astype(int))
        for one, factor in zip(x.inputs, tables.factors, strict=True)
        if isinstance(factor, Counts)
        for value, shares, rows in zip(
            factor.values, factor.probabilities(tables.alpha), factor.counts, strict=True
        )
    ]
    return Table(
        "conditionals",
        "Conditional probabilities",
        pd.DataFrame(records, columns=["column", "level", *columns, *counts]),
        caption=f"(rows + α) ÷ (the class's rows + α × levels), with α = {number(tables.alpha)}. Blanks are "
        "not counted.",
        formats=dict.fromkeys(columns, PROBABILITY),
        headings={name: name[0].upper() + name[1:] for name in (*columns, *counts)},
    )


def _normals(tables: BayesTables, target: Target, x: Encoded) -> Table:
    records = [
        (one.name, *row)
        for one, factor in zip(x.inputs, tables.factors, strict=True)
        if isinstance(factor, Moments)
        for row in zip(target.labels, *factor.normals(), strict=True)
    ]
    frame = pd.DataFrame(records, columns=["column", "class", "mean", "sd"])
    return Table(
        "normals", "Numeric inputs", frame, caption="The normal curve of each input within each class."
    )


def _example_row(tables: BayesTables, target: Target, x: Encoded) -> Table:
    row = x.take(slice(0, 1))
    logs = [
        factor.log_factors(values, tables.alpha)[0]
        for factor, values in zip(tables.factors, row.values.T, strict=True)
    ]
    factors = np.exp([np.log(tables.priors), *logs])
    numbers = np.vstack([factors, factors.prod(axis=0), tables.predict(row)])
    values = [_value_label(one, value) for one, value in zip(x.inputs, row.values[0], strict=True)]
    columns = [f"{target.name} = {name}" for name in target.labels]
    steps = {
        "factor": ["Prior", *(one.name for one in x.inputs), "Product of the above", "Posterior"],
        "value": ["", *values, "", ""],
    }
    return Table(
        "",
        "One training row, factor by factor",
        pd.DataFrame(steps | dict(zip(columns, numbers.T, strict=True))),
        caption="Multiply down each column, then divide each product by their sum. A number's factor is its "
        "normal density, and a blank's is 1.",
        formats=dict.fromkeys(columns, "0.00000")
        | {(len(numbers) - 2, name): "0.000E+00" for name in columns},
        headings=dict(zip(columns, columns, strict=True)),
        emphasis=[len(numbers) - 1],
    )


def _most_telling(tables: BayesTables, target: Target, x: Encoded) -> str:
    others = np.where(np.arange(len(target.classes)) == target.event, 0, tables.class_rows)
    clues = []
    for one, factor in zip(x.inputs, tables.factors, strict=True):
        if isinstance(factor, Counts):
            shares = factor.probabilities(tables.alpha)
            times = ratio(shares[:, target.event], shares @ others / others.sum())
            common = np.flatnonzero((factor.counts.sum(axis=1) >= _FEWEST_ROWS_TO_QUOTE) & (times > 1.05))
            counted = factor.probabilities(0)
            pairs = np.c_[counted[:, target.event], counted @ others / others.sum()]
            clues += [
                (times[at], f"{one.name} = {_value_label(one, factor.values[at])}", pairs[at].tolist())
                for at in common
            ]
    if not clues:
        return "Each input counts as separate evidence, which overstates the case when inputs overlap."
    _, clue, (among_events, among_others) = max(clues)
    return (
        f"The most telling level is {clue}: {percent(among_events)} of the training rows with "
        f"{target.event_text} have it, against {percent(among_others)} of the rest."
    )
