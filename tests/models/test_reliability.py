"""Numbers that can be acted on: calibrated probabilities, intervals and cutoffs."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import sheetminer as sm
from sheetminer.engine.analysis import load
from sheetminer.excel.ribbon.book import Book
from sheetminer.models.calibration import Calibration
from sheetminer.models.fitting.training import prepare
from sheetminer.models.options import ModelOptions
from sheetminer.registry import LEARNERS
from sheetminer.stats.regression.penalties import penalty_setting
from tests.support.models import QUICK
from tests.support.office import needs_libreoffice, recalculated


def buyers(rows, seed=0, rarity=1.0):
    """Four noisy readings of one cause, which naive Bayes counts four times over."""
    random = np.random.default_rng(seed)
    cause = random.normal(size=rows)
    frame = pd.DataFrame(cause[:, None] + random.normal(size=(rows, 4)) / 3).add_prefix("x")
    return frame.assign(y=(random.logistic(size=rows) < 1.2 * cause - rarity).astype(int))


@pytest.mark.parametrize("name", ["forest", "boost", "neural", "knn", "naive_bayes", "tree"])
def test_calibrated_probabilities_come_true(name):
    options = {"forest": {"min_leaf": 1, "share_of_inputs": 1}, "boost": {"rounds": 8}, "knn": {"k": 7}}.get(
        name, {}
    )
    result, new = getattr(sm, name)(buyers(1_500), target="y", validation=0, **options), buyers(6_000, seed=1)
    scores = sm.score(new, model=result).tables["scores"]
    log_odds = np.log(scores[["calibrated"]] / (1 - scores[["calibrated"]]))
    assert LogisticRegression(**penalty_setting(0)).fit(log_odds, new["y"]).coef_[0, 0] == pytest.approx(
        1, abs=0.25
    )
    assert scores["calibrated"].mean() == pytest.approx(new["y"].mean(), abs=0.03)
    assert scores["calibrated"].equals(scores["probability"]) == (name in ("forest", "boost", "neural"))
    table = result.tables["calibration"]
    assert np.average((table["predicted"] - table["actual"]).abs(), weights=table["rows"]) < 0.08


def test_a_calibration_undoes_a_known_distortion():
    random = np.random.default_rng(0)
    log_odds = random.normal(size=20_000)
    y = (random.logistic(size=20_000) < log_odds).astype(int)
    stated = 1 / (1 + np.exp(-(2 * log_odds + 1)))
    found = Calibration.fit(y, np.column_stack([1 - stated, stated]), None, replaces=False)
    assert (found.slope, np.diff(found.intercepts)[0]) == pytest.approx((0.5, -0.5), abs=0.04)
    assert found.source_of(0.5) == pytest.approx(1 / (1 + np.exp(-1)), abs=0.02)


@pytest.mark.parametrize(("name", "tolerance"), [("linear", 1e-9), ("logistic", 0.01)])
def test_a_regression_leaves_each_row_out_without_a_refit(name, tolerance):
    frame, learner = buyers(80)[["x0", "y"]], LEARNERS[name]()
    fit = learner.fit(prepare(load(frame), ModelOptions(target="y", validation=0), learner).training)
    peer, method = (
        (LinearRegression(), "predict")
        if name == "linear"
        else (LogisticRegression(**penalty_setting(0)), "predict_proba")
    )
    theirs = cross_val_predict(peer, frame[["x0"]].to_numpy(), frame["y"], cv=LeaveOneOut(), method=method)
    np.testing.assert_allclose(fit.out_of_fold, theirs.reshape(80, -1), atol=tolerance)


def prices(rows, seed=0):
    random = np.random.default_rng(seed)
    size = random.uniform(1, 10, rows)
    return pd.DataFrame({"Size": size, "Price": 50 * size * random.lognormal(0, 0.1, rows)})


@pytest.mark.parametrize("name", [name for name in LEARNERS if "predict" in LEARNERS[name].tasks])
def test_intervals_hold_in_each_fifth_where_the_spread_grows(name):
    options, new = {"forest": {"trees": 30}}.get(name, {}), prices(5_000, seed=1)
    scores = sm.score(new, model=getattr(sm, name)(prices(1_500), target="Price", **options)).tables["scores"]
    fifths = pd.qcut(scores["predicted"].rank(method="first"), 5, labels=False)
    assert (
        new["Price"]
        .between(scores["lower"], scores["upper"])
        .groupby(fifths)
        .mean()
        .between(0.9, 0.995)
        .all()
    )
    widths = (scores["upper"] - scores["lower"]).groupby(fifths).mean()
    assert widths[0] < widths[4] / 2


def test_the_textbook_interval_is_one_option_away():
    scores = sm.linear(prices(300), target="Price", even_spread=True).tables["scores"]
    widths = scores["upper"] - scores["lower"]
    assert widths.max() < 1.02 * widths.min()


@pytest.mark.parametrize("name", ["logistic", "naive_bayes", "forest"])
def test_costs_choose_the_cutoff(name):
    result = getattr(sm, name)(buyers(1_500, rarity=2), target="y", cost_fn=9, **QUICK.get(name, {}))
    new = buyers(6_000, seed=1, rarity=2)
    scores = sm.score(new, model=result).tables["scores"]

    def cost(flagged):
        return np.where(new["y"], 9 * ~flagged, flagged).sum()

    assert result.tables["cutoff"]["value"][0] == result.model.cutoff
    least = min(
        cost(scores["probability"] >= at) for at in scores["probability"].quantile(np.arange(50) / 50)
    )
    assert cost(scores["predicted"] == 1) < 1.05 * least < 0.9 * cost(scores["probability"] >= 0.5)
    assert getattr(sm, name)(buyers(200), target="y", cost_fn=9, cutoff=0.5).model.cutoff == 0.5


def test_a_model_that_flags_nobody_offers_a_cutoff_that_does():
    result = sm.logistic(buyers(3_000, rarity=4.6), target="y", inputs="x0")
    said = next(finding for finding in result.findings if "nobody is flagged" in finding)
    offer = float(said.partition("A cutoff of ")[2].split()[0])
    assert 0 < (result.tables["scores"]["probability"] >= offer).mean() < 0.1


def test_no_cutoff_of_a_probability_is_above_one():
    frame = pd.DataFrame({"y": [0, 0, 0, 1, 0, 0], "p": [1, 1, 0.9, 0.6, 0.2, 0.1]})
    result = sm.lift(frame, actual="y", score="p")
    assert "flagging nobody is cheapest" in result.findings[-1]
    assert result.tables["cutoffs"]["cutoff"].max() == 1


def with_cutoff(path, cutoff):
    book = openpyxl.load_workbook(path)
    next(row for row in book["Performance"].iter_rows() if row[0].value == "Cutoff")[1].value = cutoff
    book.save(path)
    return path


def test_score_uses_the_cutoff_that_was_typed_in_the_report(tmp_path):
    frame = buyers(100)
    path = sm.logistic(frame, target="y").save(tmp_path / "model.xlsx")
    scores = sm.score(frame, model=with_cutoff(path, 0.2)).tables["scores"]
    assert scores["predicted"].tolist() == (scores["probability"] >= 0.2).tolist()
    assert sm.score(frame, model=path, cutoff=1).tables["scores"]["predicted"].sum() == 0
    with pytest.raises(sm.SheetminerError, match="from 0 to 1"):
        sm.score(frame, model=with_cutoff(path, "high"))


@needs_libreoffice
def test_the_record_that_the_ribbon_sends_follows_the_cutoff_cell(tmp_path):
    frame = buyers(100)
    (book,) = recalculated([with_cutoff(sm.logistic(frame, target="y").save(tmp_path / "model.xlsx"), 0)])
    cells = {sheet.title: [row[:1] for row in sheet.iter_rows(values_only=True)] for sheet in book}
    sheets = [(name, rows[1][0], rows if name == "Record" else None, "") for name, rows in cells.items()]
    (record,) = Book(sheets=sheets).workspace.reports.values()
    assert sm.score(frame, model=record).tables["scores"]["predicted"].all()


def test_a_prediction_below_zero_of_what_never_was_has_an_interval_that_reaches_above_it():
    x = np.linspace(1, 10, 1_000)
    table = pd.DataFrame({"x": x, "y": x * np.random.default_rng(0).uniform(0.5, 1.5, 1_000)})
    result = sm.score(pd.DataFrame({"x": [-50, 5]}), model=sm.linear(table, target="y"))
    assert result.tables["scores"]["predicted"][0] < -40 and result.tables["scores"]["upper"][0] > 0
    assert any("below zero" in finding and "1 row" in finding for finding in result.findings)


@pytest.mark.parametrize("idle", [False, True], ids=["only categories", "and an idle number"])
def test_an_interval_holds_the_commonest_kind_of_row(idle):
    def stays(rows, random):
        table = pd.DataFrame({"Ward": random.choice([*"xyz"], rows, p=[0.75, 0.18, 0.07])})
        table = table.assign(Desk=random.normal(size=rows)) if idle else table
        return table.assign(Days=random.gamma(2, table["Ward"].map({"x": 4, "y": 7, "z": 13})))

    for seed in range(8):
        old, new = (stays(rows, np.random.default_rng([seed, rows])) for rows in (1_500, 3_000))
        scores = sm.score(new, model=sm.linear(old, target="Days")).tables["scores"]
        assert new["Days"].between(scores["lower"], scores["upper"])[new["Ward"] == "x"].mean() > 0.91
