"""The worksheet functions for models, impurity and time series."""

import numpy as np
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.engine import stored_models
from sheetminer.excel import call
from sheetminer.excel.values import COM_ERROR_BASE, ErrorValue
from sheetminer.excel.worksheet.cache import clear_caches
from sheetminer.report.plan import plan
from tests.support.data import DMBA, dmba


def sent(frame, *columns):
    frame = frame[list(columns or frame)]
    cells = (
        frame.astype(dict.fromkeys(frame.select_dtypes("integer"), float))
        .astype(object)
        .where(frame.notna(), None)
    )
    return [
        list(frame),
        *(
            [cell.to_pydatetime() if isinstance(cell, pd.Timestamp) else cell for cell in row]
            for row in cells.to_numpy()
        ),
    ]


def table(answer):
    return pd.DataFrame(answer[1:], columns=answer[0]).set_index(answer[0][0])


def record(result):
    return [[cell.value] for cell in plan(result)[-1].cells.values()]


def test_regression_coefficients_match_r():
    cars, bank = dmba("ToyotaCorolla"), dmba("UniversalBank")
    found = table(
        call(
            "SM_REGRESS",
            sent(cars, "Age_08_04", "KM", "HP", "Weight", "Fuel_Type"),
            sent(cars, "Price"),
            True,
        )
    )
    assert found.loc["Age_08_04", ["estimate", "std_error"]].tolist() == pytest.approx(
        [-123.3312870, 5.531637445]
    )
    bank["Education"] = "level " + bank["Education"].astype(str)
    found = table(
        call("SM_LOGIT", sent(bank, "Income", "Family", "CCAvg", "Education"), sent(bank, "Personal Loan"))
    )
    assert found["estimate"]["Income"] == pytest.approx(0.05979075309)


def test_incomplete_rows_are_handled_as_in_the_report():
    houses = sm.sample("houses", 100).assign(Age=lambda frame: frame["Age"].mask(frame.index < 4))
    report = sm.linear(houses, target="Price", inputs="Area,Age", validation=0).tables["coefficients"]
    assert (
        table(call("SM_REGRESS", sent(houses, "Area", "Age"), sent(houses, "Price")))["estimate"].tolist()
        == report["estimate"].tolist()
    )


def test_entropy_gini_and_gain_by_arithmetic():
    churn = [[value] for value in np.repeat(["yes", "no", "yes", "no"], [10, 30, 20, 40]).tolist()]
    split = [["a"]] * 40 + [["b"]] * 60
    assert call("SM_ENTROPY", churn) == [[pytest.approx(0.8812909, abs=1e-7)]]
    assert call("SM_GINI", churn) == [[pytest.approx(0.42)]]
    assert call("SM_INFO_GAIN", split, churn) == [[pytest.approx(0.0058021, abs=1e-7)]]
    assert call("SM_INFO_GAIN", [["a"], ["b"]] * 50, churn)[0][0] == pytest.approx(0, abs=1e-15)


def test_a_table_of_counts_gives_quinlans_gain_for_outlook():
    found = call("SM_IMPURITY", [[2, 3], [4, None], [3, 2]])
    assert [row[1] for row in found[1:]] == [5, 4, 5, 14, 14, 14]
    assert [row[2] for row in found[1:]] == pytest.approx([0.971, 0, 0.971, 0.940, 0.694, 0.247], abs=1e-3)
    assert call("SM_IMPURITY", [[30, 70]], "gini")[1][2] == pytest.approx(0.42)


@pytest.mark.parametrize("prepared", [False, True])
def test_a_stored_model_scores_raw_rows_with_or_without_their_header(prepared):
    bank = sm.sample("bank", 200)[["Education", "Age", "Income", "Personal Loan"]]
    source = sm.transform(bank, target="Personal Loan") if prepared else bank
    model = sm.logistic(
        source, target="Personal Loan", **{} if prepared else {"inputs": "Income,Age,Education"}
    )
    expected = sm.score(bank.head(4), model=model).tables["scores"]
    rows = sent(bank.head(4))
    assert call("SM_PREDICT", record(model), [row[::-1] for row in rows]) == [
        [value] for value in expected["predicted"]
    ]
    bare = [row[:3] for row in rows[1:]]
    bare[1][1], bare[2][2] = COM_ERROR_BASE + 2042, "lots"
    first, second, third, fourth = (row[0] for row in call("SM_PREDICT", record(model), bare, 1.0))
    assert [first, fourth] == pytest.approx(expected["probability"][[0, 3]].tolist())
    assert isinstance(second, ErrorValue)
    assert isinstance(third, ErrorValue)


def test_autocorrelations_and_forecasts():
    amtrak = sm.read(DMBA / "Amtrak.csv.gz")
    assert table(call("SM_ACF", sent(amtrak, "Ridership")))["acf"][[1, 12]].tolist() == pytest.approx(
        [0.5598475552, 0.7530309287]
    )
    report = sm.forecast(amtrak, time="Month", value="Ridership", method="holt_winters", horizon=3).tables[
        "forecast"
    ]
    found = table(call("SM_FORECAST", sent(amtrak, "Ridership"), 3.0, sent(amtrak, "Month"), "holt_winters"))
    assert found.index.tolist() == [38_078, 38_108, 38_139]  # Excel's numbers for April to June 2004.
    np.testing.assert_allclose(found, report[["forecast", "lower", "upper"]])
    assert table(call("SM_FORECAST", [[1.0], [5.0], [2.0], [6.0]], 2.0, None, "seasonal_naive", 2.0))[
        "forecast"
    ].tolist() == [2, 6]
    assert "gap" in call("SM_FORECAST", [[1.0], [5.0], [None], [6.0], [7.0]])[0][0].why


def test_answers_stay_level_with_a_range_that_starts_with_a_blank():
    blank, *distances = (row[0] for row in call("SM_KNN_DISTANCE", 0.0, [[None], [3.0], [4.0]]))
    assert (isinstance(blank, ErrorValue), distances) == (True, [3, 4])


def test_predict_reads_text_as_training_did():
    days = pd.date_range("2026-01-01", periods=60)
    frame = pd.DataFrame(
        {"Day": days.strftime("%d/%m/%Y"), "Kg": ["1,5", "2,5", "4,0"] * 20, "Kind": ["1.10", "x"] * 30}
    )
    frame["y"] = days.day_of_year + np.tile([15, 25, 40], 20) + np.tile([100, 0], 30)
    model = sm.linear(frame, target="y", validation=0)
    assert call("SM_PREDICT", record(model), [["01/02/2026", "1,250", 1.1]]) == [
        [pytest.approx(32 + 12.5 + 100)]
    ]


@pytest.mark.parametrize("mark", ["n/a", "None", "*", "--"])
def test_a_mark_for_a_missing_number_is_a_blank_in_new_rows_too(mark):
    x, y = [[1.0], [2.0], [4.0], [9.0], [20.0]], [["a"], ["a"], ["b"], ["a"], ["a"]]
    assert "has a blank" in call("SM_KNN_PREDICT", [[mark]], x, y, 1.0)[0][0].why


def test_reasons_name_the_input_that_moves_a_prediction_most():
    rows = pd.DataFrame({"big": np.arange(40) % 8, "small": np.arange(40) % 5})
    rows["y"] = 10.5 * rows["big"] - rows["small"] + np.arange(40) % 3 / 100
    model = record(sm.linear(rows, target="y", validation=0))
    assert call("SM_REASONS", model, [["big", "small"], [7, 4], [0, 0]]) == [
        ["big = 7 (raises)", "small = 4 (lowers)"],
        ["big = 0 (lowers)", "small = 0 (raises)"],
    ]


def test_two_groups_are_compared_by_welchs_test():
    from scipy.stats import ttest_ind

    old, new = [3.1, 4.5, 2.2, 5.9, 4.4], [6.3, 7.7, 5.1, 9.6]
    groups, values = [["old"]] * 5 + [["new"]] * 4, [[one] for one in old + new]
    group, control, _, *figures = call("SM_COMPARE_GROUPS", groups, values, "old")[1]
    test = ttest_ind(new, old, equal_var=False)
    assert (group, control) == ("new", "old")
    assert figures == pytest.approx([np.mean(new) - np.mean(old), *test.confidence_interval(), test.pvalue])


@pytest.mark.parametrize(
    "analysis", ["logistic", "forest", pytest.param("boost", marks=pytest.mark.thorough)]
)
def test_a_formula_filled_down_unpacks_its_model_once_and_answers_as_a_spill_does(analysis, monkeypatch):
    bank = sm.sample("bank").head(150)[["Income", "Family", "Education", "Personal Loan"]]
    trees = {"trees": 5} if analysis == "forest" else {}
    model = record(getattr(sm, analysis)(bank, target="Personal Loan", **trees))
    new = sent(bank.head(12).assign(Income=lambda one: one["Income"].mask(one.index == 3)), *list(bank)[:3])[
        1:
    ]
    opened, open_cells = [], stored_models.model_in_cells
    monkeypatch.setattr(stored_models, "model_in_cells", lambda cells: opened.append(1) or open_cells(cells))
    clear_caches()
    chances = [call("SM_PREDICT", model, [row], 1.0)[0][0] for row in new]
    assert chances == pytest.approx([row[0] for row in call("SM_PREDICT", model, new, 1.0)], rel=1e-11)
    assert [call("SM_REASONS", model, [row])[0] for row in new] == call("SM_REASONS", model, new)
    assert opened == [1]
