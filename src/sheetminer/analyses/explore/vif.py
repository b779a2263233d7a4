from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.inflation import THRESHOLD, Design, design
from sheetminer.analyses.shared.inputs import screening_inputs
from sheetminer.core.blocks import DECIMAL, Block, Chart, Series, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.options import Choice, Column, Inputs, Number
from sheetminer.core.result import Result
from sheetminer.core.words import count, number, percent, quoted
from sheetminer.data.dataset import Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group
from sheetminer.models.options import Categorical
from sheetminer.preprocessing.missing_codes import without_codes

EXACT, HIGH, MODERATE, LOW, CONSTANT = "exact dependence", "high", "moderate", "low", "constant"
VIF_FORMAT = "#,##0.00"
_MOST_CHARTED = 20
_MOST_PAIRS = 10
_CLOSE_CORRELATION = 0.7
_LONGEST_EQUATION_IN_A_FINDING = 160


@analysis(
    "Variance Inflation (VIF)",
    Group.EXPLORE,
    icon="TracePrecedents",
    example=Example("bank", inputs=["Age", "Experience", "Income", "Card Spending", "Education", "Mortgage"]),
)
def vif(
    data: Dataset,
    *,
    inputs: Inputs = None,
    target: Annotated[
        str | None,
        Column("Target", "The column that you mean to predict. It is only kept out of the inputs."),
    ] = None,
    threshold: Annotated[float, Number("Threshold", "A VIF above this is too high.", above=1)] = THRESHOLD,
    categorical: Categorical = None,
    missing: Annotated[
        str,
        Choice(
            "Rows with blanks",
            "By default they are dropped. Filling them with the median lowers a VIF.",
            ("auto", "drop", "fill"),
            advanced=True,
        ),
    ] = "auto",
) -> Result:
    """Find the inputs that repeat each other, and the order in which to drop them.

    A column's variance inflation factor (VIF) is 1 when it is unrelated to the others, and grows as they
    explain more of it. A regression cannot tell apart the effects of columns with a high VIF.
    """
    data = without_codes(data, inputs, [target, *(categorical or ())])
    frame, categories = screening_inputs(data, inputs, categorical, [target])
    if frame.shape[1] < 2:
        raise SheetminerError(
            f"VIF compares columns, and {quoted(frame)} is the only input. Choose two or more.",
            option="inputs",
        )
    found = design(frame, categories, missing)
    table = _vif_table(found, threshold)
    if (table.frame["verdict"] == CONSTANT).all():
        raise SheetminerError("Every input is constant, so there is nothing to compare.", option="inputs")
    dependences, pairs = _dependences(found), _pairs(found)
    drops, highest_left = _drops(found, threshold)
    findings = _findings(found, table.frame, dependences.frame, pairs.frame, threshold)
    if len(drops.frame):
        order = quoted(drops.frame["column"], joiner="and then")
        findings.insert(
            3,
            f"Dropping {order} brings every VIF within {number(threshold)}: the highest left is "
            f"{number(highest_left)}.",
        )
    extras = [drops, dependences, pairs]
    summary: list[Block] = [table, *_chart(table.frame, threshold), *(t for t in extras if len(t.frame))]
    return Result(
        findings, summary, main="vif", notes=found.notes, unshown=[t for t in extras if t.frame.empty]
    )


def _findings(
    found: Design, table: pd.DataFrame, dependences: pd.DataFrame, pairs: pd.DataFrame, threshold: float
) -> list[str]:
    exact = table[np.isinf(table["adjusted_vif"])]
    finite = table[np.isfinite(table["adjusted_vif"])]
    above = [*exact["column"], *table["column"][table["verdict"] == HIGH]]
    scope = f"the {count(len(table), 'input')} over {count(found.rows, 'row')}"
    findings = [
        f"Of {scope}, {len(above):,} {'has' if len(above) == 1 else 'have'} a VIF above {number(threshold)}: "
        f"{quoted(above)}."
        if above
        else f"No VIF is above {number(threshold)} among {scope}, so no column needs dropping for repeating "
        "the others."
    ]
    if len(exact):
        short = [text for text in dependences["equation"] if len(text) <= _LONGEST_EQUATION_IN_A_FINDING]
        shown = f": {'; '.join(short[:2])}" if short else ", as the table of exact dependences shows"
        findings.append(
            f"The VIFs of {quoted(exact['column'])} are infinite, because they give each other "
            f"exactly{shown}."
        )
    if len(finite):
        top = finite.iloc[0]
        kind = ("finite " if len(exact) else "") + ("adjusted " if top["df"] > 1 else "")
        findings.append(
            f"The highest {kind}VIF is "
            f'{number(top["adjusted_vif"])}, for "{top["column"]}": the other inputs explain '
            f"{percent(top['r2'])} of its variation, which multiplies the standard error of its "
            f"coefficient by {number(top['se_inflation'])}."
        )
    if len(pairs) and not len(exact):
        first, second, correlation = pairs.iloc[0]
        findings.append(
            f'The closest pair is "{first}" and "{second}", with a correlation of {number(correlation)}.'
        )
    if constant := list(table["column"][table["verdict"] == CONSTANT]):
        findings.append(f"Constant in these rows, and so without a VIF: {quoted(constant)}.")
    return findings


def _drops(found: Design, threshold: float) -> tuple[Table, float]:
    steps, left = found.collinearity.removals(threshold)
    frame = pd.DataFrame(
        [(found.inputs[step.term], at, step.vif, step.highest_left) for at, step in enumerate(steps, 1)],
        columns=["column", "step", "vif", "highest_left"],
    )
    table = Table(
        "drop_order",
        f"The order in which to drop columns to get within {number(threshold)}",
        frame,
        caption="The column with the highest VIF goes (the later one on a tie), and the VIFs are worked out "
        "again. Categories are judged by their adjusted VIF. Of two columns that repeat each other, you "
        "may prefer to keep the one that is easier to explain.",
        formats={"vif": VIF_FORMAT, "highest_left": VIF_FORMAT},
        headings={"vif": "VIF when dropped", "highest_left": "Highest VIF left"},
    )
    return table, float(np.nanmax(left.adjusted))


def _dependences(found: Design) -> Table:
    exact = [one for one in found.collinearity.dependences if len(one.on)]
    records = [(one.equation(found.columns), found.columns[one.column]) for one in exact]
    frame = pd.DataFrame(records, columns=["equation", "column"])
    caption = (
        "Each equation holds in every row used. A name such as Region=North is 1 in those rows, and "
        "otherwise 0."
    )
    return Table("dependences", "Exact dependences", frame, caption=caption)


def _pairs(found: Design) -> Table:
    terms, correlation = found.collinearity.terms, found.collinearity.correlation
    sizes = np.abs(correlation).round(10)
    a, b = np.nonzero((terms[:, None] < terms) & (sizes >= _CLOSE_CORRELATION))
    closest = np.argsort(-sizes[a, b], kind="stable")[:_MOST_PAIRS]
    a, b, names = a[closest], b[closest], np.array(found.columns)
    frame = pd.DataFrame({"column": names[a], "with": names[b], "correlation": correlation[a, b]})
    caption = f"Up to {_MOST_PAIRS} pairs whose correlation is at least {_CLOSE_CORRELATION} either way."
    return Table("pairs", "The closest pairs", frame, caption=caption, formats={"correlation": DECIMAL})


def _chart(table: pd.DataFrame, threshold: float) -> list[Chart]:
    shown = table[np.isfinite(table["adjusted_vif"])].head(_MOST_CHARTED)
    if len(shown) < 2:
        return []
    shown = shown.assign(threshold=threshold)
    title = "VIF of each input" if len(shown) == len(table) else f"The {len(shown)} highest finite VIFs"
    series = [
        Series("VIF", shown, "column", "adjusted_vif"),
        Series(f"Threshold ({number(threshold)})", shown, "column", "threshold", "dashed", colour=1),
    ]
    measure = "VIF, adjusted for categories" if (shown["df"] > 1).any() else "VIF"
    return [Chart("column", title, "Input", measure, series, size="full")]


def _vif_table(found: Design, threshold: float) -> Table:
    """A row for each term, the most inflated first."""
    inflation = found.collinearity.inflation()
    adjusted = inflation.adjusted
    verdicts = {CONSTANT: np.isnan(adjusted), EXACT: np.isinf(adjusted)}
    verdicts |= {HIGH: inflation.above(threshold), MODERATE: inflation.above(threshold / 2)}
    frame = pd.DataFrame(
        {
            "column": found.inputs,
            "vif": inflation.vif,
            "df": inflation.df,
            "adjusted_vif": adjusted,
            "tolerance": 1 / adjusted,
            "r2": 1 - 1 / adjusted,
            "se_inflation": np.sqrt(adjusted),
            "verdict": np.select(list(verdicts.values()), list(verdicts), LOW),
        }
    )
    frame = frame.take(np.argsort(-inflation.log_vif.round(10) / np.maximum(inflation.df, 1), kind="stable"))
    caption = (
        "R² is the share of a column's variation that the other columns explain. Tolerance is 1 − R², and "
        "VIF is 1 ÷ tolerance. SE inflation is how many times wider that makes the standard error of its "
        f"coefficient. High means above {number(threshold)}, and moderate above {number(threshold / 2)}."
    )
    if (inflation.df > 1).any():
        caption += (
            " A category has the generalised VIF of its df dummies. Its df-th root, the adjusted VIF, is on "
            "the same scale as a number's VIF, and the other figures follow from that."
        )
    if np.isnan(adjusted).any():
        caption += " A constant column has no variation to explain, so its VIF is undefined."
    return Table(
        "vif",
        "Variance inflation factors",
        frame.reset_index(drop=True),
        caption=caption,
        formats=dict.fromkeys(("vif", "adjusted_vif", "se_inflation"), VIF_FORMAT)
        | dict.fromkeys(("tolerance", "r2"), "0.0000"),
        headings={"se_inflation": "SE inflation"},
        emphasis=range(int(inflation.above(threshold).sum())),
    )
