import gzip

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import sheetminer as sm
from tests.support.data import DMBA, dmba


def validation(result, measure):
    return result.tables["metrics"].set_index("partition").loc["validation", measure]


def scikit_learn_on_later_taxis(path):
    """Its default boosting, from the earliest 60% of the bookings, on the later ones of new customers."""
    table = pd.read_csv(path)
    booked, leaves = (
        pd.to_datetime(table[name], format="mixed") for name in ("booking_created", "from_date")
    )
    x = table.select_dtypes("number").drop(columns=["row#", "user_id", "Car_Cancellation"])
    x["notice"] = (leaves - booked).dt.total_seconds()
    for name, times in (("booked", booked), ("leaves", leaves)):
        x = x.assign(
            **{f"{name} {part}": getattr(times.dt, part) for part in ("day_of_year", "day_of_week", "hour")}
        )
    y, early = table["Car_Cancellation"], booked <= booked.quantile(0.6)
    late = ~early & ~table["user_id"].isin(table["user_id"][early])
    known = x.columns[x[early].nunique() > 1]
    model = HistGradientBoostingClassifier(random_state=0).fit(x.loc[early, known], y[early])
    return roc_auc_score(y[late], model.predict_proba(x.loc[late, known])[:, 1])


@pytest.fixture(scope="module")
def taxis(tmp_path_factory):
    raw = tmp_path_factory.mktemp("taxis") / "taxi.csv"
    raw.write_bytes(gzip.decompress((DMBA / "Taxi-cancellation-case.csv.gz").read_bytes()))
    return raw, sm.auto(raw, target="Car_Cancellation")


@pytest.mark.thorough
def test_the_raw_taxi_file_is_predicted_well_and_the_fall_over_time_is_told(taxis):
    raw, result = taxis
    assert validation(result, "auc") >= 0.85
    assert result.tables["time_check"]["auc"][1] == pytest.approx(scikit_learn_on_later_taxis(raw), abs=0.05)
    assert "earliest 60%" in result.findings[0]
    assert "falls from" in result.findings[0]
    scores = sm.score(raw, model=result).tables["scores"]
    np.testing.assert_allclose(
        scores["probability"], result.tables["scores"]["probability"], rtol=0, atol=1e-12
    )


@pytest.mark.thorough
@pytest.mark.xfail(
    strict=False, reason="The first driver changes with the seed and with scikit-learn's version"
)
def test_the_taxis_first_driver_is_how_far_ahead_they_were_booked(taxis):
    assert taxis[1].tables["drivers"]["column"][0] == "booking_created to from_date (days)"


@pytest.mark.parametrize("kind", ["classes", "amounts"])
def test_nothing_predicts_noise(kind):
    noise = np.random.default_rng(0).normal(size=400)
    bank = sm.sample("bank").head(400).assign(y=noise > 0.5 if kind == "classes" else noise)
    result = sm.auto(bank, target="y", folds=3)
    assert result.findings[0].startswith("Nothing predicts y")
    assert "drivers" not in result.tables


def test_a_leak_is_left_out_and_named_first():
    bank = sm.sample("bank").head(600)
    bank["Loan Date"] = pd.Series(pd.date_range("2024-01-01", periods=600)).where(bank["Personal Loan"] == 1)
    bank["Fee"] = bank["Personal Loan"] * 25
    result = sm.auto(bank, target="Personal Loan", models="logistic")
    assert "leak" in result.findings[0]
    assert '"Fee"' in result.findings[0]
    assert not {"Fee", "Loan Date"} & set(result.model.raw_columns)
    assert "time_check" not in result.tables


def test_inputs_that_matter_only_together_are_kept():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 3)), columns=list("abc"))
    result = sm.auto(frame.assign(y=frame["a"] ^ frame["b"]), target="y", models="boost", folds=2)
    assert validation(result, "auc") > 0.99


def test_amounts_and_many_classes_get_their_own_measures(tmp_path):
    houses = sm.auto(sm.sample("houses"), target="Price", models="linear")
    assert "from guessing the mean" in houses.findings[1]
    wine = sm.auto(dmba("Wine"), target="Type", models="discriminant")
    assert "from guessing the commonest" in wine.findings[2]
    sm.save([houses, wine], tmp_path / "both.xlsx")


def test_twins_that_do_not_matter_are_not_named_and_rates_undo_oversampling():
    bank = sm.sample("bank")
    for table in (bank, sm.partition(bank, oversample="Personal Loan")):
        top = sm.auto(table, target="Personal Loan", models="logistic").tables["drivers"].iloc[0]
        assert top["column"] == "Income"
        assert float(top["pattern"].partition("%")[0]) < 75  # Oversampled, the rate is about 90%.


def test_a_tiny_table_is_said_to_be_too_small_to_tell():
    assert "too few rows" in sm.auto(dmba("RidingMowers"), target="Ownership", models="logistic").findings[0]


def test_a_small_tables_strongest_input_comes_first_whichever_rows_are_held_out():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.integers(0, 2, (700, 6)), columns=list("abcdef"))
    chance = 1 / (1 + np.exp(0.8 - 1.0 * x["c"] - 0.5 * x["a"]))
    rows = x.assign(y=(random.random(700) < chance).astype(int))
    for seed in range(3):
        found = sm.auto(rows, target="y", models="logistic", seed=seed, find_groups=False)
        assert found.tables["drivers"]["column"][0] == "c"
