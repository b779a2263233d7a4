import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import sheetminer as sm
from tests.support.data import dmba, reference

SHAPES = pd.DataFrame(
    {
        "colour": ["red", "red", "blue", "blue"],
        "size": ["small", "small", "large", "large"],
        "y": ["no", "no", "yes", "yes"],
    }
)


def probability(model, **row):
    return sm.score(pd.DataFrame([row]), model=model).tables["scores"]["probability"][0]


def test_all_of_xlminers_census_posteriors():
    inputs = [
        "age",
        "workclass",
        "education-num",
        "marital-status",
        "occupation",
        "relationship",
        "race",
        "sex",
        "native-country",
    ]
    result = sm.naive_bayes(
        reference("census.csv"), target="income", inputs=inputs, categorical=inputs, validation=0
    )
    theirs = pd.read_csv(reference("census_xlminer_naive_bayes.csv"))
    np.testing.assert_allclose(
        result.tables["scores"]["probability"], theirs["p_over_50k"], rtol=0, atol=1e-9
    )
    assert result.tables["confusion_training"].iloc[:, 1:].to_numpy().tolist() == [[3087, 818], [1442, 4653]]


def test_flight_delays_against_r():
    model = sm.naive_bayes(
        dmba("FlightDelays"), target="Flight Status", inputs="CARRIER,DAY_WEEK,ORIGIN,DEST", validation=0
    )
    assert probability(model, CARRIER="DL", DAY_WEEK=7, ORIGIN="DCA", DEST="LGA") == pytest.approx(
        0.1157447064, abs=1e-10
    )


@pytest.mark.parametrize("colour", ["green", None])
def test_an_unseen_level_or_a_blank_is_no_evidence(colour):
    assert probability(sm.naive_bayes(SHAPES, target="y", validation=0), colour=colour, size="large") == 0.75


@pytest.mark.parametrize("priors", ["yes=10%, no=90%", {"yes": 0.1}, 0.1])
def test_given_priors(priors):
    model = sm.naive_bayes(SHAPES, target="y", validation=0, priors=priors)
    assert probability(model, colour=None, size="large") == pytest.approx(0.075 / (0.075 + 0.225))


def test_numbers_are_normal_within_each_class():
    bank = sm.sample("bank", 300)
    model = sm.naive_bayes(bank, target="Personal Loan", inputs=["Income"], validation=0, priors="equal")
    no, yes = (
        norm.pdf(120, group.mean(), group.std()) for _, group in bank.groupby("Personal Loan")["Income"]
    )
    assert probability(model, Income=120) == pytest.approx(yes / (yes + no))


def test_an_updated_model_equals_one_fitted_on_all_the_rows(tmp_path):
    bank = sm.sample("bank", 600).drop(columns="ID")
    bank.loc[500:, "Education"] = "Doctorate"
    bank.loc[400:, "Family"] = (
        np.arange(200) % 15
    )  # Counted by value at first, and a normal curve afterwards.
    bank.loc[550:, ["Online", "Income"]] = None
    first = sm.naive_bayes(bank[:300], target="Personal Loan", validation=0).save(tmp_path / "first.xlsx")
    updated = sm.update(bank[300:], model=first).save(tmp_path / "second.xlsx")
    whole = sm.naive_bayes(bank, target="Personal Loan", validation=0).tables["scores"]
    np.testing.assert_allclose(
        sm.score(bank, model=updated).tables["scores"]["probability"], whole["probability"], rtol=1e-9
    )


def test_an_unseen_number_is_counted_and_oversampled_rows_cannot_update():
    bank = sm.sample("bank", 300)
    model = sm.naive_bayes(bank, target="Personal Loan")
    assert '"Family" (2 rows)' in sm.score(bank.head(2).assign(Family=9), model=model).findings[-1]
    with pytest.raises(sm.SheetminerError, match="oversampled"):
        sm.update(sm.partition(bank, oversample="Personal Loan"), model=model)


def test_the_most_telling_level_is_stated_as_it_was_counted():
    table = pd.DataFrame(
        {
            "stroke": ["yes"] * 60 + ["no"] * 20 + ["yes"] * 2 + ["no"] * 198,
            "died": ["yes"] * 80 + ["no"] * 200,
        }
    )
    said = " ".join(sm.naive_bayes(table, target="died", validation=0).findings)
    assert "stroke = yes: 75% of the training rows with died = yes have it, against 1% of the rest" in said
