"""A model claims only what the data shows. The simulations are seeded."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import sheetminer as sm
from sheetminer.engine.analysis import load
from sheetminer.models.fitting.training import prepare, train
from sheetminer.models.judging.held_out import judge
from sheetminer.models.options import ModelOptions
from sheetminer.registry import LEARNERS
from tests.support.models import QUICK, figure


def simulated(seed, effect=0.0, rows=300, amounts=False):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 6))).add_prefix("x")
    y = effect * frame["x0"] + random.logistic(size=rows)
    return frame.assign(y=y if amounts else (y > 0).astype(int))


def beats_guess(name, frame, **options):
    learner = LEARNERS[name]()
    return judge(
        train(prepare(load(frame), ModelOptions(target="y", **options), learner), learner)
    ).beats_guess


@pytest.mark.parametrize(
    ("name", "validation"),
    [("logistic", None), ("logistic", 0), ("linear", None), ("knn", 0), ("tree", None)],
)
def test_noise_seldom_beats_guessing_and_an_ordinary_effect_does(name, validation):
    def runs(effect, number):
        frames = (simulated(seed, effect, amounts=name == "linear") for seed in range(number))
        return sum(beats_guess(name, frame, validation=validation) for frame in frames)

    assert runs(0, 20) <= 1
    assert runs(1.5, 5) == 5


@pytest.mark.parametrize("name", LEARNERS)
def test_a_model_that_only_guesses_says_so_first_and_names_no_input(name):
    result = getattr(sm, name)(simulated(0, amounts=name == "linear"), target="y", **QUICK.get(name, {}))
    assert "no better than guessing" in result.findings[0]
    assert not any(f"x{at}" in finding for at in range(6) for finding in result.findings)
    assert not result.tables["importance"]["importance"].any()


def test_a_few_rows_on_a_plain_line_beat_guessing():
    x = np.arange(15.0)
    assert figure(sm.linear(pd.DataFrame({"x": x, "y": 3 * x + x % 2 / 2}), target="y"), "beats_guess")


@pytest.mark.parametrize("name", ["forest", "logistic", "knn"])
def test_a_noise_column_with_many_levels_is_not_the_strongest(name):
    for seed in range(3):
        random = np.random.default_rng(seed)
        member = random.integers(2, size=1_000)
        frame = pd.DataFrame({"Town": [f"t{at}" for at in random.integers(50, size=1_000)], "Member": member})
        result = getattr(sm, name)(
            frame.assign(y=random.random(1_000) < 0.3 + 0.35 * member), target="y", **QUICK.get(name, {})
        )
        assert result.tables["importance"]["column"][0] == "Member"


def test_importance_is_the_rise_in_held_out_error():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(6_000, 2)), columns=["a", "b"])
    result = sm.linear(frame.assign(y=2 * frame["a"] + frame["b"] + random.normal(size=6_000)), target="y")
    # Shuffling an input of variance 1 adds twice its squared coefficient to an error of 1.
    assert result.tables["importance"]["rise"].tolist() == pytest.approx([8, 2], rel=0.15)


def test_near_duplicates_are_judged_together():
    frame = simulated(0, effect=2, rows=600)
    frame["x0 again"] = (frame["x0"] * 2.54).round(1)
    frame["x1 again"] = (frame["x1"] * 2.54).round(2)
    found = sm.logistic(frame, target="y").tables["importance"].set_index("column")
    assert found["importance"][["x0", "x0 again"]].tolist() == pytest.approx([1, 1], abs=0.05)
    assert found["together_with"]["x1"] == "x1 again"


def test_a_wide_table_lists_every_input_and_tests_the_likeliest():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 61))).add_prefix("x")
    found = sm.linear(frame.assign(x60=frame["x60"] + 2 * frame["x55"]), target="x60").tables["importance"]
    assert (found["column"][0], len(found), found["rise"].count()) == ("x55", 60, 40)


def test_auto_names_the_same_drivers_whichever_model_wins():
    bank = sm.sample("bank", 600)
    first, second = (
        sm.auto(bank, target="Personal Loan", models=name).tables["drivers"] for name in ("logistic", "tree")
    )
    pd.testing.assert_frame_equal(first, second)


def test_a_tree_quotes_a_large_leaf_and_shows_each_on_validation_rows():
    frame = simulated(0, effect=2, rows=600)
    result = sm.tree(frame, target="y", prune="full", min_leaf=2)
    rules, held = result.tables["rules"], result.tables["scores"].query("partition == 'validation'")
    assert rules["validation_rows"].sum() == len(held)
    assert (rules["validation_rows"] * rules["validation_actual"]).sum() == pytest.approx(
        held["actual"].sum()
    )
    said = " ".join(result.findings + result.notes)
    assert (rules["rows"][[f"Where {rule} (" in said for rule in rules["rule"]]] >= 30).tolist() == [True]


def test_a_level_with_no_events_gets_a_modest_probability():
    frame = simulated(0, effect=1, rows=400).assign(Plan=np.where(np.arange(400) < 8, "legacy", "plus"))
    result = sm.logistic(frame.assign(y=frame["y"] * (frame["Plan"] == "plus")), target="y", validation=0)
    assert 0.001 < result.tables["scores"]["probability"][:8].min() < 0.2
    assert any("penalty" in finding for finding in result.findings)


@pytest.mark.parametrize("name", ["knn", "naive_bayes", "logistic", "tree"])
def test_probabilities_that_are_worse_than_a_constant_lead_the_findings(name):
    frame = simulated(1, effect=1.2, rows=250)
    frame = frame.assign(
        **{
            f"like {at}": frame["x0"] + frame["x1"].sample(frac=1, random_state=at).to_numpy() / 9
            for at in range(30)
        }
    )
    result = getattr(sm, name)(
        frame, target="y", **{"knn": {"k": 3}, "tree": {"prune": "full"}}.get(name, {})
    )
    held = result.tables["scores"].query("partition == 'validation'")
    assert log_loss(held["actual"], held["probability"]) > np.log(2) + 0.02
    assert "worse than a constant" in result.findings[0]


def test_a_ranking_is_not_advised_where_only_other_classes_are_told_apart():
    random = np.random.default_rng(0)
    x = np.tile(random.normal(size=100), 5)
    # Each x has the rare class in one row of five, so x says nothing of it.
    rows = pd.DataFrame({"x": x, "y": np.where(np.arange(500) < 100, "rare", np.where(x > 0, "high", "low"))})
    model = sm.logistic(rows, target="y", find_groups=False)
    assert "but not y = rare" in model.findings[0]
    assert "unproven_model" in [one.code for one in sm.score(rows, model=model).notices]


def test_the_warning_names_the_column_whose_probabilities_are_worse_than_a_constant(monkeypatch):
    monkeypatch.setattr("sheetminer.models.model.Model.calibrated", lambda self, found: found[:, ::-1])
    findings = sm.logistic(sm.sample("bank", 600), target="Personal Loan").findings
    assert any("Use the column probability" in one and "not calibrated" in one for one in findings)


@pytest.mark.parametrize("seed", range(4))
def test_the_strongest_of_many_inputs_comes_first_under_heavy_noise(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(2_100, 24))).add_prefix("x")
    table["Wage"] = (
        0.45 * table["x0"] + 0.2 * table[["x1", "x2", "x3"]].sum(axis=1) + random.standard_t(4, 2_100)
    )
    assert sm.linear(table, target="Wage").tables["importance"].iloc[0, 0] == "x0"


def test_two_inputs_that_multiply_each_have_their_share_though_a_few_rows_are_huge():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Sales": random.lognormal(4, 1.3, 4_000), "Discount": random.random(4_000) * 0.6})
    table["Noise"] = random.normal(size=4_000)
    table["Profit"] = table["Sales"] * (0.3 - table["Discount"]) + random.normal(0, 3, 4_000)
    shares = sm.forest(table, target="Profit").tables["importance"].set_index("column")["importance"]
    assert min(shares["Sales"], shares["Discount"]) > 0.3 and shares["Noise"] < 0.02


def test_the_inputs_that_are_named_are_the_strongest_in_a_small_table():
    named = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(250, 8))).add_prefix("x")
        table["y"] = 0.6 * table["x0"] + 0.3 * table["x1"] + random.normal(size=250)
        named += re.findall(r"strongest inputs? \w+ (\w+)", " ".join(sm.linear(table, target="y").findings))
    assert len(named) >= 9 and set(named) == {"x0"}


def test_two_inputs_that_cancel_each_other_are_not_the_strongest():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(2_000, 2)), columns=["Enrolled", "Looks"])
    table["Answered"] = table["Enrolled"] + random.normal(0, 0.45, 2_000)
    table["y"] = table["Answered"] - table["Enrolled"] + 0.8 * table["Looks"] + random.normal(size=2_000)
    found = sm.linear(table, target="y").tables["importance"].set_index("column")
    assert found["importance"]["Looks"] == pytest.approx(0.8**2 / (0.8**2 + 0.45**2), abs=0.08)


def test_a_plain_line_beats_guessing_in_a_dozen_stores():
    random = np.random.default_rng(0)
    price = np.repeat(np.linspace(4, 9, 12), 3) + random.normal(0, 0.1, 36)
    table = pd.DataFrame({"Store": np.arange(36) // 3 + 1, "Price": price})
    table["Sales"] = 300 - 20 * price + random.normal(0, 3, 36)
    assert figure(sm.linear(table, target="Sales"), "beats_guess")


def test_a_tree_parts_the_blanks_from_the_median_and_says_where_they_go():
    age = np.r_[np.tile(np.arange(21.0, 62), 20), np.full(200, np.nan)]
    result = sm.tree(
        pd.DataFrame({"Age": age, "Voted": np.where(np.isnan(age), "no", "yes")}),
        target="Voted",
        validation=0,
    )
    assert set(result.tables["rules"]["rule"]) == {"Age ≤ 40.5", "Age > 40.5 and < 41 (or blank)", "Age ≥ 41"}
    new = pd.DataFrame({"Age": [41, np.nan], "Other": 1})
    assert sm.score(new, model=result).tables["scores"]["predicted"].tolist() == ["yes", "no"]


@pytest.mark.parametrize("share", [0.07, 0.15])
def test_an_interval_holds_for_the_rows_whose_main_input_is_blank(share):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(6_000, 2)), columns=["Foot", "Tail"])
    table["Weight"] = 5 * table["Foot"] + table["Tail"] + random.normal(size=6_000)
    table["Foot"] = table["Foot"].mask(random.random(6_000) < share)
    new = table[3_000:].reset_index(drop=True)
    scores = sm.score(new, model=sm.linear(table[:3_000], target="Weight")).tables["scores"]
    held = new["Weight"].between(scores["lower"], scores["upper"]).groupby(new["Foot"].isna()).mean()
    assert held.min() > 0.91
