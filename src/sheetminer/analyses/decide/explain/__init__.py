import itertools
from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.decide.explain.effects import effect_charts, effects_frame
from sheetminer.analyses.decide.explain.what_if import what_if_sheets
from sheetminer.analyses.shared.scoring.new_rows import summed_up, unlike_training, unproven
from sheetminer.analyses.shared.scoring.reasons import Reasons, shown
from sheetminer.analyses.shared.scoring.scores import encoded_rows
from sheetminer.core.arrays import Floats, Ints
from sheetminer.core.blocks import CHANGE, PERCENT, Chart, Series, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import StoredModel, WholeNumber
from sheetminer.core.result import Result
from sheetminer.core.words import count, listing, number, percent
from sheetminer.data.dataset import ROW, Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group, ResultOf
from sheetminer.models.model import Model
from sheetminer.preprocessing.step import texts
from sheetminer.report.formats import fitting_format

_MOST_EFFECT_CHARTS, _MOST_BARS = 6, 10
_FEWEST_ROWS_TO_CANCEL = 30


@analysis(
    "Explain Predictions", Group.DECIDE, icon="Help", example=Example("bank", model=ResultOf("logistic"))
)
def explain(
    data: Dataset,
    *,
    model: Annotated[
        Model, StoredModel("Model", "The report of any model, an XLMiner workbook or a PMML file.")
    ],
    reasons: Annotated[int, WholeNumber("Reasons", "How many to put in words for each row.", most=20)] = 3,
    case: Annotated[
        int | None,
        WholeNumber("Case", "The number of the row to chart and to try changes on. By default the highest."),
    ] = None,
) -> Result:
    """Say why each row gets its prediction, and how each input moves it.

    A row's contributions add up to its prediction. A What-if sheet follows changes to one row's inputs.
    """
    data = summed_up(data, model)
    x = encoded_rows(data, model)
    predicted, why = model.headline(model.predict(x)), Reasons.of(data, model, x)
    found, at, target = why.found, _case(data, predicted, case), model.target
    sizes = np.abs(found.values).mean(axis=0)
    order = np.argsort(-sizes, kind="stable")
    effects = effects_frame(why, order)
    about = f"the chance that {target.event_text}" if target.classes else target.name
    plain = PERCENT if target.classes else fitting_format(pd.Series(predicted))
    signed, axis = (CHANGE, "0%") if target.classes else (plain, None)
    y_title = "Change in the chance" if target.classes else f"Change in {target.name}"
    parts = {f"from {why.cells.columns[column]}": found.values[:, column] for column in order}
    each_row = Table(
        "explanations",
        "Each row's reasons",
        data.keyed({"prediction": predicted, **why.in_words(reasons), "baseline": found.baseline, **parts}),
        caption=f"The prediction is {about}. It is the baseline, which a usual row gets, plus the columns "
        "after it.",
        verbatim=True,
        formats={"prediction": plain, "baseline": plain} | dict.fromkeys(parts, signed),
    )
    overall = pd.DataFrame({"column": why.cells.columns[order], "size": sizes[order]}).head(_MOST_BARS)
    own = _case_frame(why, at)
    charts = [
        Chart(
            "bar",
            title,
            "Input",
            across,
            [Series("Contribution", frame, *frame.columns[:2])],
            y_format=axis,
            gap=40,
        )
        for title, across, frame in (
            ("What moves the predictions", "Average change, up or down", overall),
            (f"Why row {data.rows[at]} gets {_level(model, predicted[at])}", y_title, own.head(_MOST_BARS)),
        )
    ]
    by_value = effect_charts(effects, _MOST_EFFECT_CHARTS, y_title, axis)
    effects_table = Table(
        "effects",
        "The average contribution of each value",
        effects,
        caption="Among these rows. An effect is what the model makes of a value, and no proof of a cause.",
        formats={"contribution": signed},
    )
    sheets = [Sheet("Reasons", [each_row]), Sheet("Effects", [*by_value, effects_table])]
    notes = [f"The contributions are {found.method}. Inputs that repeat each other share their effect."]
    try:
        sheets += what_if_sheets(data, model, x, at)
    except SheetminerError as error:
        notes.append(f"There is no What-if sheet. {error}")
    cancelling = _cancelling(why, order[:_MOST_BARS])
    # Neither of a pair that cancels out is a reason on its own.
    real = [column for column in order if column not in np.ravel(cancelling)] or list(order)
    strongest = listing(
        f"{why.cells.columns[column]} ({_change(model, sizes[column], short=at > 0)})"
        for at, column in enumerate(real[:3])
    )
    pulls = listing(
        f"{text} {'adds' if size > 0 else 'takes off'} {_change(model, abs(size), short=True)}"
        for text, size in own[own.index.isin(real)].head(3).to_numpy()
        if size
    )
    findings = [
        " ".join(
            [*unproven(model), *unlike_training(x), *(_cancel_warning(why, pair) for pair in cancelling)]
        ),
        f"Over the {count(len(data), 'row')}, {about} is moved most, on average, by {strongest}."
        if sizes.any()
        else f"No input moves {about} in these rows.",
        *_contrast(model, effects[effects["column"] == why.cells.columns[real[0]]]),
        f"Row {data.rows[at]} gets {_level(model, predicted[at])}, where a usual row gets "
        f"{_level(model, found.baseline)}{f': {pulls}' if pulls else ''}.",
    ]
    findings = [line for line in findings if line]
    summary = [*charts, *by_value[:2]]
    return Result(
        findings, summary, sheets, main="explanations", notes=notes, unshown=[_long_table(data, why)]
    )


def _case(data: Dataset, predicted: Floats, row: int | None) -> int:
    if row is None:
        return int(np.lexsort((data.rows, -predicted))[0])
    if row not in data.rows:
        raise SheetminerError(
            f"There is no row {row}. They run from {data.rows.min()} to {data.rows.max()}.", option="case"
        )
    return int(np.argmax(data.rows == row))


def _case_frame(why: Reasons, at: int) -> pd.DataFrame:
    cases = [f"{name} = {shown(column.iloc[at])}" for name, column in why.cells.items()]
    frame = pd.DataFrame({"reason": cases, "contribution": why.found.values[at]})
    return frame.sort_values("contribution", key=abs, ascending=False, kind="stable")


def _level(model: Model, value: float) -> str:
    return percent(value) if model.target.classes else number(value)


def _change(model: Model, size: float, short: bool = False) -> str:
    """`short` suits a list, once the unit has been said in full."""
    if not model.target.classes:
        return number(size)
    return f"{number(round(100 * size, 1))} {'points' if short else 'percentage points'}"


def _cancelling(why: Reasons, among: Ints) -> list[tuple[int, int]]:
    """The pairs of columns whose contributions mostly undo each other, as those of near-copies can."""
    values = why.found.values if why.found.log_odds is None else why.found.log_odds
    if len(values) < _FEWEST_ROWS_TO_CANCEL:
        return []
    return [
        (a, b)
        for a, b in itertools.combinations(among.tolist(), 2)
        if np.abs(values[:, a] + values[:, b]).mean() < np.abs(values[:, [a, b]]).mean() / 2
    ]


def _cancel_warning(why: Reasons, pair: tuple[int, int]) -> str:
    return (
        f"The effects of {listing(why.cells.columns[list(pair)])} mostly cancel out, so read them together, "
        "or fit the model without one of them."
    )


def _contrast(model: Model, own: pd.DataFrame) -> list[str]:
    low, high = own.loc[own["contribution"].idxmin()], own.loc[own["contribution"].idxmax()]
    if high["contribution"] == low["contribution"]:
        return []
    gap = _change(model, high["contribution"] - low["contribution"])
    return [f"{high['column']} adds {gap} more when it is {high['value']} than when it is {low['value']}."]


def _long_table(data: Dataset, why: Reasons) -> Table:
    """A line for each row and column, the strongest first."""
    found = why.found
    order = np.argsort(-np.abs(found.values), axis=1, kind="stable")
    columns = {
        ROW: data.rows.repeat(order.shape[1]),
        "column": texts(list(why.cells), order.ravel()),
        "contribution": np.take_along_axis(found.values, order, axis=1).ravel(),
    }
    if found.log_odds is not None:
        columns["log_odds"] = np.take_along_axis(found.log_odds, order, axis=1).ravel()
    return Table("reasons", "Contributions", pd.DataFrame(columns, copy=False))
