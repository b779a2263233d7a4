import numpy as np
import pandas as pd
import pytest
import statsmodels.api as statsmodels
from sklearn.linear_model import LogisticRegression

import sheetminer as sm
from sheetminer.stats.regression.penalties import penalty_setting
from tests.support.data import dmba

NUMBERS = ["Income", "Family", "Age"]


def terms(result):
    return result.tables["coefficients"].set_index("term")


def test_the_bank_against_r():
    result = sm.logistic(
        dmba("UniversalBank"),
        target="Personal Loan",
        inputs="Income,Family,CCAvg,Education",
        categorical="Education",
        validation=0,
    )
    found = terms(result)
    assert found["estimate"][["Income", "Education=2"]].tolist() == pytest.approx(
        [0.05979075309, 3.91060896526], rel=1e-8
    )
    # R's standard error comes from the step before its last, so it agrees to fewer digits.
    assert found["std_error"]["Income"] == pytest.approx(0.002686673953, rel=1e-4)
    assert found["odds_ratio"]["Income"] == pytest.approx(np.exp(0.05979075309))
    assert result.tables["fit"]["deviance"][0] == pytest.approx(1334.783319, abs=1e-6)
    assert result.tables["metrics"]["auc"][0] == pytest.approx(0.9484165, abs=1e-7)


def test_separation_is_named_and_gets_a_penalised_estimate():
    result = sm.logistic(
        pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1], "y": [0, 1, 0, 1, 1, 1, 1]}), target="y", validation=0
    )
    # A normal prior with an SD of 2.5 is scikit-learn's penalty with a weight of 1 / 2.5².
    peer = LogisticRegression(**penalty_setting(1 / 6.25), tol=1e-10).fit(
        [[0]] * 4 + [[1]] * 3, [0, 1, 0, 1, 1, 1, 1]
    )
    assert terms(result)["estimate"].tolist() == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=1e-5)
    assert np.isnan(terms(result)["p_value"]["x"])
    assert any(finding.startswith("Separation: x ") for finding in result.findings)


def test_a_separated_reference_level_turns_no_odds_ratio_the_wrong_way():
    speed = np.repeat(["a", "b", "c", "d"], [30, 400, 400, 400])
    hurt = np.concatenate(
        [np.arange(size) < events for size, events in ((30, 0), (400, 8), (400, 40), (400, 160))]
    )
    result = sm.logistic(pd.DataFrame({"Speed": speed, "Hurt": hurt}), target="Hurt", validation=0)
    b, c, d = terms(result)["estimate"][["Speed=b", "Speed=c", "Speed=d"]]
    assert b > 0
    assert [c - b, d - b] == pytest.approx(np.log([49 / 9, 49 / 1.5]), abs=0.05)
    assert any("reference Speed=a" in finding for finding in result.findings)


def test_separation_by_a_combination_of_inputs():
    x = np.random.default_rng(0).normal(size=(200, 2))
    result = sm.logistic(
        pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x.sum(axis=1) > 0}), target="y", validation=0
    )
    assert any(finding.startswith("Separation: a and b together") for finding in result.findings)


def test_a_strong_but_finite_effect_is_not_called_separation():
    x = np.r_[np.arange(200.0), 1e4]
    y = (x > 100) ^ np.isin(x, [99, 102])
    peer = statsmodels.Logit(y, statsmodels.add_constant(x)).fit(disp=0)
    assert terms(sm.logistic(pd.DataFrame({"x": x, "y": y}), target="y", validation=0))[
        "estimate"
    ].tolist() == pytest.approx(peer.params)


def test_many_classes_against_statsmodels():
    bank = sm.sample("bank", 500)
    result = sm.logistic(bank, target="Education", inputs=NUMBERS, validation=0)
    peer = statsmodels.MNLogit(bank["Education"], statsmodels.add_constant(bank[NUMBERS])).fit(disp=0)
    np.testing.assert_allclose(
        terms(result)[["estimate", "std_error"]],
        np.column_stack([peer.params.T.stack(), peer.bse.T.stack()]),
        rtol=1e-6,
    )
    np.testing.assert_allclose(result.tables["scores"].filter(like="P("), peer.predict(), rtol=1e-7)


def test_weights_and_sandwich_errors_against_statsmodels():
    bank = sm.sample("bank", 500).assign(w=lambda frame: 1 + frame["ID"] % 3)
    x, family = statsmodels.add_constant(bank[NUMBERS]), statsmodels.families.Binomial()
    peers = {
        "weights": statsmodels.GLM(bank["Personal Loan"], x, family, freq_weights=bank["w"]).fit(tol=1e-13),
        "robust": statsmodels.GLM(bank["Personal Loan"], x, family).fit(cov_type="HC0", tol=1e-13),
    }
    for option, value in (("weights", "w"), ("robust", True)):
        found = terms(
            sm.logistic(bank, target="Personal Loan", inputs=NUMBERS, validation=0, **{option: value})
        )
        np.testing.assert_allclose(
            found[["estimate", "std_error"]],
            np.column_stack([peers[option].params, peers[option].bse]),
            rtol=1e-5,
        )


@pytest.mark.parametrize("method", ["best", "forward", "backward", "stepwise"])
def test_selection_finds_the_lowest_aic(method):
    bank = sm.sample("bank", 600)
    subsets = [[name for at, name in enumerate(NUMBERS) if mask >> at & 1] for mask in range(1, 8)]
    lowest = min(
        statsmodels.Logit(bank["Personal Loan"], statsmodels.add_constant(bank[kept])).fit(disp=0).aic
        for kept in subsets
    )
    assert sm.logistic(bank, target="Personal Loan", inputs=NUMBERS, validation=0, select=method).tables[
        "fit"
    ]["aic"][0] == pytest.approx(lowest)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_penalties_against_statsmodels(penalty):
    bank = sm.sample("bank", 500)
    x = statsmodels.add_constant((bank[NUMBERS] - bank[NUMBERS].mean()) / bank[NUMBERS].std(ddof=0))
    peer = statsmodels.GLM(bank["Personal Loan"], x, statsmodels.families.Binomial()).fit_regularized(
        alpha=np.array([0, 0.01, 0.01, 0.01]),
        L1_wt=1.0 if penalty == "lasso" else 1e-9,
        cnvrg_tol=1e-10,
        maxiter=500,
    )
    result = sm.logistic(
        bank, target="Personal Loan", inputs=NUMBERS, validation=0, penalty=penalty, strength=0.01
    )
    np.testing.assert_allclose(result.tables["scores"]["probability"], peer.predict(x), atol=2e-3)


def test_a_scorecards_points_equal_a_table_worked_by_hand():
    # Odds against the event are 100 in a, 50 in b and 25 in c: one doubling apart.
    frame = pd.DataFrame(
        {
            "g": np.repeat(list("aabbcc"), [200, 2, 100, 2, 50, 2]),
            "bad": np.repeat([0, 1] * 3, [200, 2, 100, 2, 50, 2]),
        }
    )
    points = sm.scorecard(frame, target="bad", validation=0).tables["points"]
    assert points.set_index("bin")["points"].to_dict() == pytest.approx({"a": 620, "b": 600, "c": 580})


@pytest.mark.parametrize("oversampled", [False, True])
def test_adding_pdo_points_doubles_the_odds(oversampled):
    bank = sm.partition(sm.sample("bank"), oversample="Personal Loan") if oversampled else sm.sample("bank")
    result = sm.scorecard(bank, target="Personal Loan", points=500, odds=20, pdo=30)
    scores = result.tables["scores"]
    np.testing.assert_allclose(
        (1 - scores["probability"]) / scores["probability"],
        20 * 2 ** ((scores["points"] - 500) / 30),
        rtol=1e-9,
    )
    assert scores[scores["partition"] == "validation"]["probability"].mean() == pytest.approx(0.084, abs=0.04)
    np.testing.assert_allclose(result.tables["power"]["gini"], 2 * result.tables["metrics"]["auc"] - 1)


def test_near_copies_whose_weights_cancel_are_not_the_strongest_inputs():
    importance = (
        sm.logistic(sm.sample("bank"), target="Personal Loan")
        .tables["importance"]
        .set_index("column")["importance"]
    )
    assert importance.index[0] == "Income"
    assert importance[["Age", "Experience"]].sum() < 0.1


def test_an_unnamed_row_counter_is_no_input(tmp_path):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=100), "y": [1] * 50 + [0] * 50})
    frame.to_csv(path := tmp_path / "counted.csv")
    assert sm.logistic(path, target="y").model.columns == ["x"]
