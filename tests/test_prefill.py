"""A form opens holding what a run would use."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.core.parameters import arguments_for, parse_options
from sheetminer.core.preview import preview_of
from sheetminer.engine.declaration import ResultOf
from sheetminer.engine.loading import load
from sheetminer.registry import ANALYSES
from sheetminer.service.forms import Workspace, form
from sheetminer.service.prefill import can_prefill, changed, prefilled, receipt
from sheetminer.service.tools import Tool
from tests.schema.test_contract import figures, run, table_for
from tests.schema.test_questions import trial

TOOLS = [name for name in ANALYSES if can_prefill(Tool.named(name))]
BANK = sm.sample("bank", 300)
AT_HAND = Workspace({"A model": SimpleNamespace(analysis="logistic", options={}, model=True)})


def fields_of(name, table, **given):
    tool, data = Tool.named(name), load(table)
    fields = prefilled(form(tool.options, data.frame, AT_HAND), tool, data, given)
    return {one.option.name: one for one in fields}


def opened(example):
    results = {name: one for name, one in example.options.items() if isinstance(one, ResultOf)}
    return {name: run(one.analysis, "nothing").model for name, one in results.items()}


def shown(fields):
    return {name: one.value for name, one in fields.items() if one.is_prefilled and one.value is not None}


@pytest.mark.parametrize("name", TOOLS)
def test_a_preview_stops_before_the_work_and_an_empty_form_opens(name):
    analysis, results = ANALYSES[name], []
    data = load(table_for(example := analysis.declaration.example))
    values = parse_options(analysis.declaration.options, example.options, list(data.frame)) | opened(example)
    preview_of(lambda: results.append(analysis.compute(data, **arguments_for(analysis.compute, values))))
    assert not results
    assert not any(one.question for one in fields_of(name, data).values())


# These two report on what they drop from the usual inputs, and a named input is never dropped.
@pytest.mark.thorough
@pytest.mark.parametrize("name", [name for name in TOOLS if name not in ("scorecard", "select")])
def test_naming_what_a_form_shows_gives_the_answer_of_the_defaults(name):
    table = table_for(example := ANALYSES[name].declaration.example)
    given = example.options | opened(example)
    options, expected = given | shown(fields_of(name, table, **given)), ANALYSES[name](table, **given)
    np.testing.assert_allclose(figures(ANALYSES[name](table, **options)), figures(expected), 1e-6, 1e-9)


def test_a_model_shows_its_event_and_why_each_other_column_is_no_input():
    table = sm.partition(BANK.assign(Country="NZ", Left=["stay", "stay", "go"] * 100)).tables["rows"]
    fields = fields_of("tree:classify", table, target="Left", exclude=["Age"])
    assert (fields["event"].value, list(fields["event"].items)[1:]) == ("go", ["stay", "go"])
    assert fields["inputs"].value == [name for name in BANK if name not in ("ID", "Age")]
    assert fields["inputs"].reasons == {
        "partition": "it divides the rows",
        "ID": "an identifier",
        "Age": "you left it out",
        "Country": "constant",
        "Left": "used as Target",
    }


def test_before_a_target_is_chosen_the_inputs_and_the_date_show_but_no_event():
    assert shown(fields_of("logistic:classify", BANK)) == {"inputs": list(BANK)[1:]}
    days = pd.DataFrame({"Tag": pd.date_range("2026-01-01", periods=40), "Umsatz": np.arange(40.0) % 7})
    assert shown(fields_of("forecast", days)) == {"time": "Tag"}


def test_order_lines_show_their_date_amount_and_customer():
    lines = sm.sample("retail", 2_000).rename(columns={"Date": "Datum", "Amount": "Betrag"})
    expected = {"date": "Datum", "amount": "Betrag", "customer": "Customer", "order": "Order No"}
    assert shown(fields_of("sales", lines)).items() >= expected.items()


def test_a_control_is_shown_if_a_word_settles_it_and_is_otherwise_asked_for_before_the_run():
    assert fields_of("uplift", trial("No offer", "Discount"), treatment="Arm")["control"].value == "No offer"
    asked = fields_of("uplift", trial("Blue", "Green"), treatment="Arm")["control"]
    assert (asked.value, list(asked.items)[1:]) == (None, ["Blue", "Green"])
    assert "gain or a loss" in asked.question


def test_only_what_the_user_changed_is_sent_and_a_queried_value_is_confirmed_by_running_again():
    fields = fields_of("logistic:classify", BANK, target="Online")
    values = shown(fields) | {"inputs": fields["inputs"].value[::-1]}
    receipts = " ".join(receipt(one, None) for one in fields.values())
    assert changed(values, receipts) == {"inputs": None, "event": None}
    assert changed({"inputs": ["Age"], "event": "0"}, receipts) == {"inputs": ["Age"], "event": "0"}
    assert receipt(fields["event"], sm.SheetminerError("Is it?", option="event")) == ""


@pytest.mark.parametrize("target", list(BANK))
def test_any_column_may_be_tried_as_the_target(target):
    assert fields_of("tree:predict", BANK, target=target)["inputs"].reasons[target] == "used as Target"


@pytest.mark.parametrize("table", [{"a": [1]}, {"a": [np.nan] * 9, "b": range(9)}, {"a": list("abcabc")}])
def test_every_form_opens_on_a_table_that_no_analysis_can_use(table):
    for name in TOOLS:
        assert fields_of(name, pd.DataFrame(table)).keys() == {one.name for one in Tool.named(name).options}


def test_a_new_target_leaves_the_users_own_inputs():
    inputs = fields_of("logistic:classify", BANK, target="Online", inputs=["Age", "Online"])["inputs"]
    assert (inputs.value, inputs.replaces_answer, receipt(inputs, None)) == (["Age"], True, "")


def test_a_forecast_by_month_shows_how_it_would_combine_the_days():
    days = pd.DataFrame({"Date": pd.date_range("2025-01-01", periods=200), "Sales": np.arange(200) % 9})
    table = days.assign(Price=days["Sales"])
    for value, how in (("Sales", "sum"), ("Price", "mean")):
        assert fields_of("forecast", table, value=value, frequency="month")["aggregate"].value == how


def test_a_campaign_lists_its_models_classes_and_asks_which_is_worth_the_money():
    table = BANK.assign(
        Status=np.where(BANK["Personal Loan"].isin([1, "yes", "Yes"]), "Gold", "Silver")
    ).drop(columns="Personal Loan")
    asked = fields_of("campaign", table, model=sm.logistic(table, target="Status"))["event"]
    assert (asked.value, sorted(list(asked.items)[1:])) == (None, ["Gold", "Silver"]) and asked.question
    assert fields_of("campaign", BANK, model=sm.logistic(BANK, target="Online"))["event"].value == "yes"


def test_the_labels_of_a_column_that_was_found_are_listed():
    rows = pd.DataFrame({"Tenure": np.arange(40.0) % 9 + 1, "Churned": ["Yes", "No"] * 20})
    event = fields_of("survival", rows)["event"]
    assert (event.value, {*event.items.values()}) == ("Yes", {None, "Yes", "No"})


def test_a_label_is_kept_though_its_column_was_found_and_not_named():
    table = pd.DataFrame({"Tenure": np.arange(60.0) % 17 + 1, "Churned": ["yes", "no", "no"] * 20})
    fields = fields_of("survival", table, event="no")
    assert fields["target"].value == "Churned" and not fields["event"].is_prefilled
