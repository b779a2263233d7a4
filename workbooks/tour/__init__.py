"""The tour of the worksheet functions: each in a live formula, with its answer cached."""

from dataclasses import replace

import pandas as pd

import sheetminer as sm
from sheetminer.core.blocks import Sheet, Table
from sheetminer.core.formulas import Formula, Ref
from sheetminer.core.result import Result, Run
from sheetminer.registry import FUNCTIONS
from sheetminer.report.plan import plan
from workbooks.tour import by_hand
from workbooks.tour.by_hand import LOAN
from workbooks.tour.calls import Call, Range, block

_ROWS, _COLUMNS = 5, 7
_FINDINGS = [
    "Every worksheet function is here in a live formula on synthetic data. Click a cell to read its formula.",
    "The sheets VIF, WoE, Distance and Bayes work the same numbers out by hand, in ordinary Excel formulas.",
    "The SM_ cells need the add-in, on Windows. Without it they show their saved answers until the workbook "
    "is recalculated, as when you enable editing, and then #NAME?. The hand-worked cells need nothing.",
    "INDEX picks each cell out of a longer answer. In Excel 2021 or Microsoft 365, leave INDEX out and the "
    "whole answer spills from one cell.",
]


def function_tour() -> list[Result]:
    columns = ["Age", "Experience", "Income", "Family", "Education", "Deposit Account", LOAN]
    bank = _data("Bank", sm.sample("bank")[columns].head(300))
    campaign = _data("Campaign", sm.sample("campaign").head(200))
    baskets = _data("Baskets", sm.sample("baskets").head(200).dropna(axis=1, how="all"))
    visitors = _data("Visitors", sm.sample("visitors").head(48))
    costs = _data("Costs", sm.sample("costs"))
    by_education = pd.crosstab(bank.frame["Education"], bank.frame[LOAN]).set_axis(["No", "Yes"], axis=1)
    counts = _data("Counts", by_education.reset_index())
    model = sm.logistic(bank.frame, target=LOAN, inputs=["Income", "Family"])
    topics = {
        "Explore": _exploring(bank),
        "Screen": _screening(bank, counts),
        "Model": _modelling(bank, model),
        "Judge": _judging(campaign, bank),
        "Why": _explaining(campaign),
        "More": _others(baskets, visitors, costs),
    }
    sheets = [
        *(work(bank) for work in (by_hand.vif, by_hand.woe, by_hand.distance, by_hand.posterior)),
        *(Sheet(topic, tables) for topic, tables in topics.items()),
        *(Sheet(table.name, [table]) for table in (bank, counts, campaign, baskets, visitors, costs)),
    ]
    run = Run(title="A tour of the worksheet functions", source="synthetic sample data")
    contents = _contents([table for tables in topics.values() for table in tables])
    return [Result(_FINDINGS, [contents], sheets, main=contents.name, run=run), model]


def _data(name: str, frame: pd.DataFrame) -> Table:
    return Table(name, f"{name}: synthetic sample data", frame, verbatim=True)


def _shown(call: Call, about: str, *headings: str, form: str = "") -> Table:
    """`form` tells a function's further form from its first."""
    function = FUNCTIONS[call.name]
    table = call.table(list(headings), _ROWS, _COLUMNS)
    cut = len(call.answer) - (not headings) > _ROWS or len(call.answer[0]) > _COLUMNS
    caption = f"{function.summary} Here: {about}." + " The full answer is longer." * cut
    return replace(table, name=call.name + form, title=function.signature, caption=caption)


def _contents(tables: list[Table]) -> Table:
    tables = [table for table in tables if table.name in FUNCTIONS]
    rows = [(table.name, FUNCTIONS[table.name].summary) for table in tables]
    links = {(at, "function"): Ref(table.name, table.frame.columns[0], 0) for at, table in enumerate(tables)}
    return Table(
        "functions", "The functions", pd.DataFrame(rows, columns=["function", "answer"]), links=links
    )


def _exploring(bank: Table) -> list[Table]:
    x, about = block(bank, "Age", "Income"), "Age, Experience and Income"
    flags = Call("SM_OUTLIER", block(bank, "Income"))
    kept = Call("SM_PARTITION", x, 0.4, None, None, None, block(bank, LOAN), "place")
    return [
        _shown(Call("SM_DESCRIBE", x), about),
        _shown(Call("SM_CORREL", x), about),
        replace(
            _shown(flags, "how many of the incomes it flags", "outliers"),
            frame=pd.DataFrame({"outliers": [sum(flag for (flag,) in flags.answer)]}),
            formulas={"outliers": Formula("SUMPRODUCT(--{0})", flags.formula)},
        ),
        _shown(Call("SM_PCA", x, 2), f"two components of {about}", "first", "second"),
        _shown(Call("SM_PARTITION", 5, 0.4), "five rows, with 40% held out", "partition"),
        _shown(
            kept,
            f"stratified by {LOAN}, with labels that stay when rows are added",
            "partition",
            form=" kept",
        ),
    ]


def _screening(bank: Table, counts: Table) -> list[Table]:
    income, y = block(bank, "Income"), block(bank, LOAN)
    return [
        _shown(Call("SM_VIF", block(bank, "Age", "Income")), "three inputs", "column", "VIF"),
        _shown(
            Call("SM_VIF", block(bank, "Age", "Income"), None, True), "as plain numbers", "VIF", form=" plain"
        ),
        _shown(Call("SM_IV", block(bank, "Income", "Education"), y), f"against {LOAN}", "column", "IV"),
        _shown(Call("SM_WOE", income, y), f"Income against {LOAN}"),
        _shown(Call("SM_WOE_VALUE", 120, income, y), "an Income of 120", "WoE"),
        _shown(Call("SM_COMPARE_GROUPS", y, income), f"Income, by {LOAN}"),
        _shown(Call("SM_ENTROPY", y), LOAN, "entropy"),
        _shown(Call("SM_GINI", y), LOAN, "gini"),
        _shown(Call("SM_INFO_GAIN", block(bank, "Education"), y), f"{LOAN} split by Education", "gain"),
        _shown(Call("SM_IMPURITY", block(counts, "No", "Yes")), "the same split, from its counts"),
    ]


def _modelling(bank: Table, model: Result) -> list[Table]:
    x, y = block(bank, "Income", "Family"), block(bank, LOAN)
    new = block(bank, "Income", "Family", top=0, bottom=2)
    point, others = block(bank, "Age", "Income", top=0, bottom=0), block(bank, "Age", "Income")
    first, three = "the first customer's Age, Experience and Income", "the first three customers"
    line = block(bank, "Age"), block(bank, "Experience")
    record = [[cell.value] for cell in plan(model)[-1].cells.values()]
    report = Range(Formula("'Logistic Summary'!$A$1"), record)
    return [
        _shown(Call("SM_KNN_DISTANCE", point, others), f"from {first}", "distance"),
        _shown(Call("SM_KNN_NEIGHBORS", point, others, 3), f"nearest to {first}", "row", "distance"),
        _shown(Call("SM_KNN_PREDICT", new, x, y, 5), f"{LOAN} for {three}", "predicted"),
        _shown(Call("SM_NB_POSTERIOR", new, x, y), f"{LOAN} for {three}", "probability"),
        _shown(Call("SM_NB_POSTERIOR", new, x, y, None, None, None, True), "every class", form=" classes"),
        _shown(Call("SM_REGRESS", *line), "Experience on Age"),
        _shown(Call("SM_REGRESS", *line, None, None, "fit"), "its fit", "measure", "value", form=" fit"),
        _shown(Call("SM_LOGIT", x, y), f"{LOAN} on Income and Family"),
        _shown(Call("SM_LOGIT", x, y, None, None, "fit"), "its fit", "measure", "value", form=" fit"),
        _shown(
            Call("SM_PREDICT", report, new, 1), f"{three}, by this workbook's Logistic report", "probability"
        ),
        _shown(Call("SM_REASONS", report, new, 2), f"{three}, by the same report", "first", "second"),
    ]


def _judging(campaign: Table, bank: Table) -> list[Table]:
    classes = block(bank, LOAN), block(bank, "Deposit Account")
    ranges, about = (block(campaign, "Responded"), block(campaign, "Score")), "the campaign's scores"
    return [
        _shown(Call("SM_AUC", *ranges), about, "AUC"),
        _shown(Call("SM_CONFUSION", *ranges, 0.3), f"{about}, at a cutoff of 0.3"),
        _shown(Call("SM_CONFUSION", *classes), "Deposit Account as the predicted class", form=" classes"),
        _shown(Call("SM_LIFT", *ranges), about),
    ]


def _explaining(campaign: Table) -> list[Table]:
    auc = Call("SM_AUC", block(campaign, "Responded"), block(campaign, "Score"))
    cell = Range(Formula("{0}", Ref("SM_AUC", "AUC", 0)), auc.answer)
    return [_shown(Call("SM_WHY", cell), "the AUC on the Judge sheet", "explanation")]


def _others(baskets: Table, visitors: Table, costs: Table) -> list[Table]:
    values, items = block(visitors, "Visitors"), block(baskets, "Item 1", baskets.frame.columns[-1])
    ranges = list(costs.frame)[1:-1]
    grid = block(costs, ranges[0], ranges[-1], top=0, bottom=-2)
    by_row = block(costs, "Target", top=0, bottom=-2)
    by_column = block(costs, ranges[0], ranges[-1], top=len(costs.frame) - 1)
    forecast = Call("SM_FORECAST", values, 3, block(visitors, "Date"), "holt_winters")
    return [
        _shown(Call("SM_RULES", items, 0.05), "the baskets, at 5% support"),
        _shown(Call("SM_ACF", values), "monthly visitors"),
        replace(_shown(forecast, "three months of visitors, by Holt-Winters"), formats={"time": "mmm yyyy"}),
        _shown(Call("SM_RAKE", grid, by_row, by_column), "the costs, raked to their targets", *ranges),
    ]
