import numpy as np
import pandas as pd
import pytest
import statsmodels.api as statsmodels
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import sheetminer as sm
from sheetminer.stats.forecasting.arima import Order, arima
from tests.support.data import DMBA

AMTRAK = sm.read(DMBA / "Amtrak.csv.gz")
RIDERS = AMTRAK["Ridership"].to_numpy()


def of(values, **options):
    return sm.forecast(
        pd.DataFrame({"t": range(1, len(values) + 1), "y": values}), time="t", value="y", **options
    )


def ahead(values, **options):
    return of(values, **options).tables["forecast"]["forecast"].tolist()


def test_holt_winters_by_hand():
    assert ahead([10, 20, 10, 28], method="holt_winters", season=2, alpha=0.5, gamma=0.5) == pytest.approx(
        [14, 28]
    )


def test_the_plain_methods_by_hand():
    y = [10, 20, 10, 28]
    assert ahead(y, method="naive", horizon=2) == [28, 28]
    assert ahead(y, method="seasonal_naive", season=2, horizon=3) == [10, 28, 10]
    assert ahead(y, method="moving_average", window=2, horizon=1) == [19]
    assert ahead(y, method="simple", alpha=0.5, horizon=1) == pytest.approx([20.25])
    assert ahead([10, 10, 20], method="double", alpha=0.5, beta=0.5, horizon=2) == pytest.approx([17.5, 20])


@pytest.mark.parametrize("seasonal", ["additive", "multiplicative"])
def test_holt_winters_against_statsmodels(seasonal):
    first, kind = RIDERS[:12].mean(), seasonal[:3]
    start = {"initial_level": first, "initial_trend": (RIDERS[12:24].mean() - first) / 12}
    start["initial_seasonal"] = RIDERS[:12] - first if kind == "add" else RIDERS[:12] / first
    # statsmodels updates a multiplicative season from the new level, so that update is switched off.
    gamma = 0.2 if kind == "add" else 1e-9
    peer = ETSModel(
        pd.Series(RIDERS),
        kind,
        "add",
        seasonal=kind,
        seasonal_periods=12,
        initialization_method="known",
        **start,
    ).smooth([0.4, 0.04, gamma])
    result = of(
        RIDERS,
        method="holt_winters",
        seasonal=seasonal,
        season=12,
        alpha=0.4,
        beta=0.1,
        gamma=gamma,
        horizon=24,
    )
    np.testing.assert_allclose(result.tables["forecast"]["forecast"], peer.forecast(24), rtol=1e-6)
    if kind == "add":
        np.testing.assert_allclose(
            result.tables["forecast"][["lower", "upper"]], peer.get_prediction(159, 182).pred_int(), rtol=1e-6
        )


def test_the_airline_model_against_r():
    found = of(RIDERS, method="arima", order="(0,1,1)(0,1,1)", season=12).tables["parameters"]
    assert found["value"].tolist() == pytest.approx([-0.448, -0.745], abs=5e-4)


@pytest.mark.parametrize(
    "order", [Order(2, 1, 0, 1, 1, 0, 12), Order(1, 0, 1, 1, 0, 0, 12, constant=True), Order(0, 2, 2)]
)
def test_arima_forecasts_against_statsmodels_kalman_filter(order):
    y = RIDERS / 100
    ours = arima(y, 14, order)
    parameters = {name: one.value for name, one in ours.parameters.items()}
    centred = y - (mean := parameters.pop("constant", 0))
    peer = statsmodels.tsa.SARIMAX(
        centred,
        order=(order.p, order.d, order.q),
        seasonal_order=(order.sp, order.sd, order.sq, 12),
        concentrate_scale=True,
        use_exact_diffuse=True,
    )
    expected = peer.filter(list(parameters.values())).get_forecast(14)
    np.testing.assert_allclose(ours.forecast, expected.predicted_mean + mean, rtol=1e-6)
    np.testing.assert_allclose(
        ours.spread / ours.spread[0], expected.se_mean / expected.se_mean[0], rtol=1e-5
    )
    assert peer.loglike(list(parameters.values())) >= peer.fit(disp=False).llf - 1e-3


def test_regression_on_trend_season_and_a_planned_column():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"t": pd.date_range("2020-01-01", periods=23, freq="QS"), "price": random.normal(10, 1, 23)}
    )
    x = np.column_stack([np.ones(23), np.arange(23), np.eye(4)[np.arange(23) % 4, 1:], frame["price"]])
    frame["y"] = pd.Series(x @ [200, 2, 9, -4, 6, -8] + random.normal(size=23)).mask(frame.index >= 20)
    expected = statsmodels.OLS(frame["y"][:20], x[:20]).fit().predict(x[20:])
    for method in ("regression", "auto"):
        np.testing.assert_allclose(
            sm.forecast(frame, time="t", value="y", method=method, inputs="price").tables["forecast"][
                "forecast"
            ],
            expected,
        )
    with pytest.raises(sm.SheetminerError, match="add a row for each"):
        sm.forecast(frame, time="t", value="y", inputs="price", horizon=4)


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (pd.date_range("2025-09-30", periods=4, freq="ME"), ["2026-01-31", "2026-02-28"]),
        (pd.bdate_range("2026-01-05", periods=10), ["2026-01-19", "2026-01-20"]),
        (pd.date_range("2026-01-07", periods=4, freq="7D"), ["2026-02-04", "2026-02-11"]),
    ],
)
def test_future_times_keep_the_frequency(times, following):
    result = sm.forecast(pd.DataFrame({"t": times, "y": 1.0}), time="t", value="y", method="naive", horizon=2)
    assert result.tables["forecast"]["time"].tolist() == pd.to_datetime(following).tolist()


def test_a_setting_of_another_method_is_refused():
    with pytest.raises(sm.SheetminerError, match="`alpha` is a setting of"):
        of(RIDERS, alpha=0.3)


def test_amtraks_last_three_years():
    def mape(**options):
        found = sm.forecast(AMTRAK[:123], time="Month", value="Ridership", horizon=36, **options).tables[
            "forecast"
        ]
        return 100 * np.abs(found["forecast"] / RIDERS[123:] - 1).mean()

    assert mape(method="seasonal_naive") == pytest.approx(4.25, abs=0.005)
    assert mape() <= 3.3


OTHERS = [
    *(
        ("AustralianWines", "Month", wine, 12)
        for wine in ("Fortified", "Red", "Rose", "sparkling", "Sweet white", "Dry white")
    ),
    *(("Sept11Travel", "Month", mode, 12) for mode in ("Air RPM (000s)", "Rail PM", "VMT (billions)")),
    ("SouvenirSales", "Date", "Sales", 12),
    ("ShampooSales", "Month", "Shampoo Sales", 6),
    ("SP500", "Date", "Close", 12),
    ("BareggTunnel", "Day", "Number of vehicles", 14),
    ("ApplianceShipments", "Quarter", "Shipments", 4),
    ("DepartmentStoreSales", "Quarter", "Sales", 4),
    ("ToysRUsRevenues", "QuarterYear", "Revenue(in million $)", 4),
]


def test_other_real_series_beat_seasonal_naive_with_honest_intervals():
    ratios, covered = [], []
    for name, time, value, horizon in OTHERS:
        frame = sm.read(DMBA / f"{name}.csv.gz")
        actual = frame[value][-horizon:].reset_index(drop=True).dropna()
        ours, naive = (
            sm.forecast(frame[:-horizon], time=time, value=value, horizon=horizon, method=method)
            .tables["forecast"]
            .loc[actual.index]
            for method in ("auto", "seasonal_naive")
        )
        ratios.append((ours["forecast"] - actual).abs().mean() / (naive["forecast"] - actual).abs().mean())
        covered += actual.between(ours["lower"], ours["upper"]).tolist()
    assert np.mean(ratios) < 1
    assert np.mean(covered) >= 0.85


def test_closed_hours_and_weekends_are_not_gaps():
    days, day = pd.bdate_range("2026-01-05", periods=15), [5.0, 9, 30, 12]
    times = [date + pd.Timedelta(hours=hour) for date in days for hour in (9, 10, 11, 12)]
    result = sm.forecast(pd.DataFrame({"t": times, "y": day * 15}), value="y")
    found = result.tables["forecast"]
    assert found["time"].tolist() == list(pd.date_range("2026-01-26 09:00", periods=4, freq="h"))
    assert found["forecast"].tolist() == pytest.approx(day)
    assert "gap" not in " ".join(result.findings)


def test_without_a_time_the_rows_are_in_order_and_the_season_is_found():
    gas = sm.read(DMBA / "NaturalGasSales.csv.gz")
    with pytest.raises(sm.SheetminerError, match="leave out `time`"):
        sm.forecast(gas, time="Quarter", value="Gas Sales")
    winter, *others = sm.forecast(gas, value="Gas Sales").tables["forecast"]["forecast"]
    assert len(others) == 3
    assert winter > max(others)


def test_a_time_that_is_not_named_is_never_passed_over():
    newest_first = pd.DataFrame({"Year": [2026, 2025, 2024, 2023], "y": [4, 3, 2, 1]})
    assert sm.forecast(newest_first, value="y", method="naive").tables["forecast"]["forecast"][0] == 4
    with pytest.raises(sm.SheetminerError, match="dayfirst"):
        sm.forecast(
            newest_first.assign(Year=["05/02/2026", "03/02/2026", "02/02/2026", "01/01/2026"]), value="y"
        )


def test_a_part_finished_month_is_forecast_from_all_of_its_inputs():
    days = pd.date_range("2022-01-01", "2024-03-20")
    spend = pd.Series(np.random.default_rng(0).normal(10, 3, len(days)), days)
    frame = pd.DataFrame(
        {"t": days, "spend": spend, "y": (10 * spend).where(days <= "2024-01-20")}
    ).reset_index(drop=True)
    found = sm.forecast(
        frame, value="y", inputs="spend", frequency="month", aggregate="sum", method="regression"
    ).tables["forecast"]
    assert found["forecast"].tolist() == pytest.approx(
        (10 * spend["2024-01":"2024-02"]).resample("MS").sum().tolist()
    )


def test_a_short_regressions_interval_against_statsmodels():
    y = [10, 13, 12, 16, 15, 19]
    expected = (
        statsmodels.OLS(y, statsmodels.add_constant(range(6))).fit().get_prediction([1, 6]).conf_int(obs=True)
    )
    np.testing.assert_allclose(
        of(y, method="regression", horizon=1).tables["forecast"][["lower", "upper"]], expected
    )


def test_holidays_do_not_switch_off_the_weekly_pattern():
    days = pd.bdate_range("2024-01-01", periods=100).delete([20, 47, 71])
    frame = pd.DataFrame({"t": days, "y": np.where(days.day_of_week == 4, 200, 100)})
    assert sm.forecast(frame, value="y").tables["forecast"]["forecast"].tolist() == pytest.approx(
        [100] * 4 + [200], abs=1
    )


def test_stores_that_have_yet_to_report_do_not_make_a_slump():
    frame = pd.DataFrame(
        {"t": pd.date_range("2024-01-01", periods=12, freq="MS").repeat(3)[:-2], "Sales": 100}
    )
    result = sm.forecast(frame, value="Sales", method="naive", horizon=1)
    assert result.tables["forecast"].iloc[0, :2].tolist() == [pd.Timestamp("2024-12-01"), 300]
    planned = frame.assign(Sales=frame["Sales"].mask(frame.index == 33), spend=frame.index % 5)
    with pytest.raises(sm.SheetminerError, match="cannot be compared"):
        sm.forecast(planned, value="Sales", inputs="spend", method="regression")


def test_a_regression_on_another_series_has_statsmodels_standard_errors():
    other = np.random.default_rng(0).normal(size=40).cumsum()
    frame = pd.DataFrame({"t": range(40), "other": other, "y": 3 * other + RIDERS[:40] / 100})
    result = sm.forecast(frame, value="y", inputs="other", method="regression", season=1)
    peer = statsmodels.OLS(frame["y"], np.c_[np.ones(40), 1 + frame["t"], other]).fit()
    np.testing.assert_allclose(
        result.tables["parameters"][["value", "std_error", "p_value"]],
        np.c_[peer.params, peer.bse, peer.pvalues],
    )
    assert "forecast from its own past" in " ".join(result.findings)


def test_arima_with_an_input_against_statsmodels():
    x = np.random.default_rng(0).normal(size=83)
    y = np.r_[RIDERS[:80] / 100 + 2 * x[:80], [np.nan] * 3]
    found = sm.forecast(
        pd.DataFrame({"x": x, "y": y}), value="y", inputs="x", method="arima", order="1,1,1"
    ).tables
    peer = statsmodels.tsa.SARIMAX(y[:80], x[:80], order=(1, 1, 1), use_exact_diffuse=True)
    peer = peer.fit(disp=False, cov_type="approx")
    np.testing.assert_allclose(found["parameters"]["value"], peer.params[[1, 2, 0]], rtol=2e-3)
    np.testing.assert_allclose(found["parameters"]["std_error"], peer.bse[[1, 2, 0]], rtol=0.05)
    np.testing.assert_allclose(found["forecast"]["forecast"], peer.forecast(3, exog=x[80:]), rtol=1e-3)


def test_validation_is_the_forecast_that_would_have_been_made():
    options = {"time": "Month", "value": "Ridership"}
    made = sm.forecast(AMTRAK[:123], horizon=36, **options).tables["forecast"]["forecast"]
    marked = AMTRAK.assign(Set=["training"] * 123 + ["validation"] * 36)
    for result in (sm.forecast(AMTRAK, validation=36, **options), sm.forecast(marked, **options)):
        np.testing.assert_allclose(result.tables["validation"]["forecast"], made)
        metrics = result.tables["metrics"].set_index("partition")
        assert metrics["rmse"]["validation"] == pytest.approx(np.sqrt(((RIDERS[123:] - made) ** 2).mean()))
        assert list(metrics.index) == ["training", "validation"]
        assert result.tables["forecast"]["time"][0] == pd.Timestamp("2004-04-01")


def test_a_random_partition_is_not_taken_for_the_last_periods():
    result = sm.forecast(sm.partition(AMTRAK), time="Month", value="Ridership", method="naive")
    assert "metrics" not in result.tables
    assert "was not used" in " ".join(result.notes)
