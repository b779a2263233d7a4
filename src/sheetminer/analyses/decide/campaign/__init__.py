from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from sheetminer.analyses.decide.campaign.plan import (
    CONTACTS,
    COST,
    VALUE,
    Plan,
    plan_table,
    profit_chart,
    profit_table,
    terms_table,
)
from sheetminer.analyses.shared.scoring.new_rows import EventRate, summed_up, unlike_training, unproven
from sheetminer.analyses.shared.scoring.scores import encoded_rows
from sheetminer.core import names
from sheetminer.core.arrays import Floats
from sheetminer.core.blocks import MONEY, PERCENT, PLAIN, Sheet, Table
from sheetminer.core.errors import SheetminerError
from sheetminer.core.formulas import Formula, Ref
from sheetminer.core.kinds import find_class, numbers
from sheetminer.core.options import ClassName, Number, StoredModel, Text
from sheetminer.core.preview import end_of_preview, would_use
from sheetminer.core.result import Result
from sheetminer.core.words import count, number, percent
from sheetminer.data.dataset import ROW, Dataset
from sheetminer.engine.analysis import analysis
from sheetminer.engine.declaration import Example, Group, ResultOf
from sheetminer.models.model import Model
from sheetminer.schema.labels import which_label


@dataclass(frozen=True)
class AmountOrColumn(Text):
    def parse(self, value: Any, columns: Collection[str]) -> Any:
        if isinstance(value, str) and (column := names.find(value, columns)):
            return column
        try:
            return Number(self.label, self.help, above=0).parse(value, columns)
        except SheetminerError:
            raise SheetminerError(
                f'It must be a number above 0 or a column, not "{value}". '
                f"{names.suggestion(str(value), columns)}".strip()
            ) from None


@analysis(
    "Plan a Campaign",
    Group.DECIDE,
    icon="MailMergeRecipientsEditList",
    example=Example("bank", model=ResultOf("logistic"), value=120, cost=8, budget=2000),
)
def campaign(
    data: Dataset,
    *,
    model: Annotated[Model, StoredModel("Model", "The report of a model of who responds.")],
    value: Annotated[
        float | str,
        AmountOrColumn("Value of a response", "What a response earns: a number, or the name of a column."),
    ],
    cost: Annotated[float, Number("Cost of a contact", "What it costs to contact one person.", least=0)],
    budget: Annotated[
        float | None, Number("Budget", "The most to spend. By default there is no limit.", least=0)
    ] = None,
    event: Annotated[
        str | None,
        ClassName(
            "Response",
            "The class that is worth the money. It is known if it is a yes, or was named.",
            ("model",),
        ),
    ] = None,
    event_rate: EventRate = None,
) -> Result:
    """Choose whom to contact, and see the responses and profit to expect.

    A person is on the list when their chance of responding, times its value, is more than the cost, and the
    budget reaches them. The value, cost and budget are cells in the report.
    """
    model = _with_response(model, event)
    would_use(event=model.target.labels[model.target.event] if model.target.classes else None)
    end_of_preview()
    data, usual, model = summed_up(data, model), model, model.at_rate(event_rate)
    x = encoded_rows(data, model)
    chances, column = model.chances(model.predict(x)), value if isinstance(value, str) else None
    worths, unvalued = _worths(data, column)
    order = np.lexsort((data.rows, -chances * worths))
    data, each = data.take(order), 1.0 if isinstance(value, str) else value
    level_rows = model.level_rows
    if model.predictor.changes_chance:
        # An uplift is the gap between two rates, so it is known far less well than a rate of its size.
        level_rows *= float(np.mean(np.abs(chances) * (1 - np.abs(chances)).clip(0)))
    plan = Plan(chances[order], worths[order], each, cost, budget, level_rows)
    everyone, choices, profit = _everyone(data, plan, column), plan_table(plan), profit_table(plan)
    chosen = replace(
        everyone,
        name="list",
        title="Whom to contact",
        frame=everyone.frame.drop(columns="contact").head(plan.contacts),
        caption="Best first, at the value, cost and budget that the report was run with.",
        formulas={},
    )
    basis = _basis(model)
    if event_rate is not None:
        basis += (
            f" They were moved from a {percent(usual.usual_rate)} rate of {model.target.event_text} to "
            f"{percent(event_rate)}."
        )
    warnings = " ".join([*unproven(model), *unlike_training(x), *unvalued])
    findings = [warnings, _decision(plan), _alternatives(plan), basis]
    return Result(
        [line for line in findings if line],
        [terms_table(plan, column), choices, profit_chart(plan, profit, choices)],
        [
            Sheet("List", [chosen]),
            Sheet("Everyone", [everyone]),
            Sheet("Profit", [profit]),
            Sheet("Workings", [Table("workings", "Running totals", plan.workings)], hidden=True),
        ],
        main="list",
        notes=_hindsight(data, model, plan),
    )


def _worths(data: Dataset, column: str | None) -> tuple[Floats, list[str]]:
    """Each person's value, or 1 for all, and a warning on any that are blank."""
    if column is None:
        return np.ones(len(data)), []
    if column not in data.frame:
        raise SheetminerError(
            f'The lines were summed up by customer, which leaves no "{column}". Give `value` as a number, or '
            "run Customers first and choose one of its columns.",
            option="value",
            column=column,
        )
    blank = np.isnan(worths := numbers(data[column]))
    if blank.all():
        raise SheetminerError(f'"{column}" holds no amounts.', option="value", column=column)
    warning = f'Left off the list for having no "{column}": {_people(int(blank.sum()))}.'
    return np.where(blank, 0, worths), [warning] if blank.any() else []


def _people(size: int) -> str:
    return count(size, "person", "people")


def _amount(value: float) -> str:
    return number(round(value) if abs(value) >= 10 else round(value, 2))


def _everyone(data: Dataset, plan: Plan, column: str | None) -> Table:
    ranks = np.arange(1, len(data) + 1)
    ours = {
        "rank": ranks,
        "contact": pd.array(np.where(ranks <= plan.contacts, "yes", "no"), dtype="str"),
        "probability": plan.chances,
        **({"value": plan.worths} if column else {}),
        "expected_profit": plan.chances * plan.worths * plan.value - plan.cost,
    }
    # A list is sent on, so it keeps the names and addresses. They follow the figures.
    frame = data.keyed(ours, data.columns)
    front = list(
        dict.fromkeys(["rank", ROW, *(name for name in data.identifiers if name not in ours), *ours])
    )
    rank, chance, worth = (Ref("everyone", name, "this") for name in ("rank", "probability", "value"))
    return Table(
        "everyone",
        "Everyone, best first",
        frame[[*front, *(name for name in frame if name not in front)]],
        caption="This sheet follows the yellow cells on the first sheet. Filter contact to yes for the list.",
        verbatim=True,
        formats={"probability": PERCENT, "expected_profit": MONEY, "rank": PLAIN},
        formulas={
            "contact": Formula('IF({0}<={1},"yes","no")', rank, CONTACTS),
            "expected_profit": Formula("{0}*{1}*{2}-{3}", chance, worth if column else 1, VALUE, COST),
        },
    )


def _decision(plan: Plan) -> str:
    if not plan.profitable:
        best = plan.chances[0] * plan.worths[0] * plan.value
        return (
            f"Contact nobody. Even the best prospect should bring only {number(best)}, and a contact costs "
            f"{number(plan.cost)}."
        )
    if not plan.contacts:
        return f"Contact nobody: the budget does not pay for one contact at {number(plan.cost)}."
    found = {name: _amount(value) for name, value in plan.figures(plan.contacts).items()}
    return (
        f"Contact {plan.contacts:,} of the {_people(len(plan.chances))}, at a cost of {found['spend']}. "
        "Expect about "
        f"{found['responses']} responses ({found['fewest']} to {found['most']}), and a profit of "
        f"{found['profit']} ({found['lower']} to {found['upper']})."
    )


def _alternatives(plan: Plan) -> str:
    everyone = plan.figures(len(plan.chances))
    text = (
        f"Contacting everyone would cost {_amount(everyone['spend'])}, and "
        f"{'make' if everyone['profit'] >= 0 else 'lose'} {_amount(abs(everyone['profit']))}."
    )
    if plan.contacts == plan.profitable:
        return text if plan.budget is None else f"{text} The budget covers everyone who is worth contacting."
    best, now = plan.figures(plan.profitable), plan.figures(plan.contacts)
    return (
        f"The budget is the limit: spending {_amount(best['spend'])} would reach all {plan.profitable:,} who "
        f"are worth contacting, and add {_amount(best['profit'] - now['profit'])} to the profit. {text}"
    )


def _with_response(model: Model, event: str | None) -> Model:
    """The model with the class that is worth money as its event. A guess at that is not good enough."""
    target = model.target
    if event is None and target.guessed:
        stake = "That decides who is on the list."
        raise which_label(target.name, target.labels, "event", "counts as a response", stake)
    if event is None:
        return model
    if not target.classes:
        raise SheetminerError("This model has no classes, so leave out `event`.", option="event")
    try:
        return model.with_event(find_class(event, target.classes, target.name))
    except SheetminerError as error:
        raise SheetminerError(str(error), option="event", choices=target.labels) from None


def _basis(model: Model) -> str:
    target = model.target
    if model.predictor.changes_chance:
        return f"Only responses that the contact causes are counted: the probability here is {target.name}."
    return (
        f"A response means {target.event_text}. The chances come from {model.title.lower()}"
        + ("" if model.is_imported else f", fitted on {count(model.training_rows, 'row')}")
        + ", and count every response as won by the contact."
        + (" The ranges allow for luck, but for no error in the model." if model.is_imported else "")
    )


def _hindsight(data: Dataset, model: Model, plan: Plan) -> list[str]:
    """What the list really brought, where the table already says who responded."""
    column = names.find(model.target.name, list(data.frame))
    if (
        not (column and plan.contacts and model.target.classes)
        or (y := model.target.encode(data[column])).min() < 0
    ):
        return []
    responded = y[: plan.contacts] == model.target.event
    profit = plan.worths[: plan.contacts] @ responded * plan.value - plan.contacts * plan.cost
    return [
        f'The table already has "{column}". By that, the list holds {count(responded.sum(), "response")} and '
        f"makes {_amount(profit)}, which flatters it if the model was fitted on these rows."
    ]
