import itertools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as statsmodels
from sklearn.linear_model import Lasso, Ridge

import sheetminer as sm
from tests.support.data import dmba, reference

FIVE = ["Age_08_04", "KM", "HP", "Weight", "Fuel_Type"]
NINE = ["Age_08_04", "KM", "HP", "Met_Color", "Automatic", "CC", "Doors", "Quarterly_Tax", "Weight"]
NUMBERS = ["Area", "Age", "Lot"]


def terms(result):
    return result.tables["coefficients"].set_index("term")


def toyota(**options):
    return sm.linear(dmba("ToyotaCorolla"), target="Price", validation=0, **options)


def test_toyota_against_r():
    result = toyota(inputs=FIVE)
    age, fit = terms(result).loc["Age_08_04"], result.tables["fit"].iloc[0]
    assert age[["estimate", "std_error", "standardised"]].tolist() == pytest.approx(
        [-123.3312870, 2.617736408, -0.6324739179], rel=1e-9
    )
    assert terms(result)["estimate"]["Fuel_Type=Diesel"] == pytest.approx(604.9379169, rel=1e-9)
    assert fit["adjusted_r2"] == pytest.approx(0.8629217431, rel=1e-9)
    assert fit["breusch_pagan"] == pytest.approx(430.89242, rel=1e-7)
    assert terms(toyota(inputs=FIVE, robust=True))["std_error"]["Age_08_04"] == pytest.approx(
        5.531637445, rel=1e-9
    )


def test_best_subsets_against_r():
    result = toyota(inputs=NINE, select="best")
    cp = [986.582, 605.719, 158.311, 17.533, 10.143, 6.739, 6.311, 8.078, 10]
    assert result.tables["subsets"]["cp"].tolist() == pytest.approx(cp, abs=5e-4)
    assert len(terms(result)) == 8


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
def test_step_by_step_selection_reaches_the_same_subset(method):
    assert toyota(inputs=NINE, select=method).tables["subsets"]["cp"].iloc[-1] == pytest.approx(
        6.311, abs=5e-4
    )


def test_branch_and_bound_finds_what_trying_everything_finds():
    random = np.random.default_rng(5)
    x = random.normal(size=(40, 7)) @ random.normal(size=(7, 7))
    y = x[:, 1] - x[:, 4] + 3 * random.normal(size=40)
    found = sm.linear(
        pd.DataFrame(x, columns=list("abcdefg")).assign(y=y), target="y", validation=0, select="best"
    )
    best = [
        min(
            statsmodels.OLS(y, statsmodels.add_constant(x[:, list(kept)])).fit().ssr
            for kept in itertools.combinations(range(7), size)
        )
        for size in range(1, 8)
    ]
    assert found.tables["subsets"]["rss"].tolist() == pytest.approx(best)


def test_too_many_inputs_for_every_subset_are_refused():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 26))).add_prefix("x")
    with pytest.raises(sm.SheetminerError, match="stepwise"):
        sm.linear(frame, target="x0", select="best")


def test_an_aliased_term_keeps_its_row_and_its_equation():
    swiss = pd.read_csv(reference("swiss.csv"))
    found = terms(
        sm.linear(swiss.assign(z=swiss["Agriculture"] + swiss["Education"]), target="Fertility", validation=0)
    )
    assert np.isnan(found["estimate"]["z"])
    assert found["remark"]["z"] == "Aliased: z = Agriculture + Education"
    assert found["estimate"]["Education"] == pytest.approx(-0.8709400629, rel=1e-9)


def test_both_dummies_of_two_equal_groups():
    frame = pd.DataFrame({"a": [1, 1, 1, 0, 0, 0], "b": [0, 0, 0, 1, 1, 1], "y": [9, 10, 11] * 2})
    found = terms(sm.linear(frame, target="y", validation=0))
    assert found.loc["a", ["estimate", "p_value"]].tolist() == pytest.approx([0, 1], abs=1e-12)
    assert "Aliased" in found["remark"]["b"]


@pytest.mark.parametrize(
    "name", ["Norris", "Pontius", "NoInt1", "Filip", "Longley", *(f"Wampler{n}" for n in range(1, 6))]
)
def test_nists_certified_coefficients(name):
    text = reference(f"nist/{name}.dat").read_text()
    certified = [float(value) for value in re.findall(r"(?m)^\s+B\d+\s+(\S+)", text)]
    frame = pd.DataFrame(np.loadtxt(text.splitlines()[60:])).add_prefix("v")
    options = (
        {"intercept": False}
        if name == "NoInt1"
        else {}
        if name == "Longley"
        else {"powers": {"v1": len(certified) - 1}}
    )
    found = terms(sm.linear(frame, target="v0", validation=0, **options))["estimate"]
    assert found.tolist() == pytest.approx(certified, rel=1e-5 if name == "Wampler5" else 1e-7)


def test_weights_interactions_and_intervals_against_statsmodels():
    houses = sm.sample("houses", 200).assign(w=lambda frame: 100 / frame["Area"])
    result = sm.linear(
        houses,
        target="Price",
        inputs=["Area", "Age"],
        interactions="Area,Age",
        powers="Age=2",
        weights="w",
        validation=0,
    )
    x = np.column_stack(
        [np.ones(200), houses["Area"], houses["Age"], houses["Age"] ** 2, houses["Area"] * houses["Age"]]
    )
    peer = statsmodels.WLS(houses["Price"], x, houses["w"]).fit()
    found = terms(result)
    assert found.index.tolist() == ["(Intercept)", "Area", "Age", "Age^2", "Area × Age"]
    np.testing.assert_allclose(
        found[["estimate", "std_error", "p_value", "lower", "upper"]],
        np.column_stack([peer.params, peer.bse, peer.pvalues, peer.conf_int()]),
        rtol=1e-7,
    )
    assert result.tables["anova"]["f"][0] == pytest.approx(peer.fvalue)
    np.testing.assert_allclose(
        result.tables["scores"][["lower", "upper"]],
        peer.get_prediction(x, weights=houses["w"].mean()).conf_int(obs=True),
        rtol=1e-9,
    )


def test_a_log_target_predicts_means_in_the_datas_own_units():
    houses = sm.sample("houses", 200)
    peer = statsmodels.OLS(np.log(houses["Price"]), statsmodels.add_constant(houses[NUMBERS])).fit()
    scores = sm.linear(houses, target="Price", inputs=NUMBERS, log_target=True, validation=0).tables["scores"]
    np.testing.assert_allclose(scores["predicted"], np.exp(peer.fittedvalues) * np.exp(peer.resid).mean())


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_penalties_against_scikit_learn(penalty):
    houses = sm.sample("houses", 200)
    x, y = (houses[NUMBERS] - houses[NUMBERS].mean()) / houses[NUMBERS].std(ddof=0), houses["Price"]
    peer = Ridge(0.1 * 200) if penalty == "ridge" else Lasso(0.1 * y.std(ddof=0), tol=1e-10)
    result = sm.linear(houses, target="Price", inputs=NUMBERS, penalty=penalty, strength=0.1, validation=0)
    np.testing.assert_allclose(result.tables["scores"]["predicted"], peer.fit(x, y).predict(x), rtol=1e-5)
    searched = sm.linear(houses, target="Price", penalty=penalty).tables["penalty_search"]
    assert searched["score"].min() < searched["score"].iloc[0]


def test_a_few_incomplete_rows_are_left_out_and_many_are_filled():
    houses = sm.sample("houses", 200)

    def fitted(blanks):
        return sm.linear(
            houses.assign(Lot=houses["Lot"].mask(houses.index < blanks)),
            target="Price",
            inputs=NUMBERS,
            validation=0,
        )

    few, many = fitted(20), fitted(21)
    np.testing.assert_allclose(
        terms(few)["estimate"],
        statsmodels.OLS(houses["Price"][20:], statsmodels.add_constant(houses[NUMBERS][20:])).fit().params,
    )
    assert few.tables["scores"]["predicted"].notna().sum() == 200
    assert many.tables["fit"]["rows"][0] == 200
    assert "Lot is blank" in terms(many).index


def test_an_unseen_level_scores_as_the_training_average():
    frame = pd.DataFrame({"g": list("aaab"), "y": [1.0, 2, 3, 10]})
    assert sm.score(pd.DataFrame({"g": ["c"]}), model=sm.linear(frame, target="y", validation=0)).tables[
        "scores"
    ]["predicted"][0] == pytest.approx(4)


@pytest.mark.parametrize("lowest", [0.0, 1.0])
def test_logs_are_advised_only_for_a_target_above_zero(lowest):
    x = np.arange(400.0)
    table = pd.DataFrame({"x": x / 7, "y": lowest + x * np.random.default_rng(0).uniform(0, 2, 400)})
    result = sm.linear(table, target="y", validation=0)
    (advice,) = (one for one in (*result.findings, *result.notes) if "Breusch" in one)
    assert ("log_target" in advice) == (lowest > 0)
