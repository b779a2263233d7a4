"""What moves a series, and series that are not steady. The right values are those that built the data."""

import re

import holidays
import numpy as np
import pandas as pd
import pytest
from dateutil.easter import EASTER_ORTHODOX, easter

import sheetminer as sm
from sheetminer.analyses.shared.times import TimeOptions
from sheetminer.analyses.timeseries.forecast.public_holidays import public_holidays
from sheetminer.analyses.timeseries.panel import Roles, timeline
from sheetminer.data.dataset import Dataset
from sheetminer.stats.forecasting.drivers import Drivers, Effects
from sheetminer.stats.forecasting.intermittent import closed_places, idle_run, intermittent
from sheetminer.stats.forecasting.shocks import find_shocks

DAYS = pd.date_range("2023-01-01", "2026-12-31")
MONTHS = pd.date_range("2021-01-01", periods=60, freq="MS")
WAVE = 200 + 40 * np.sin(np.arange(72) * np.pi / 6)


def noise(size, sd=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, sd, size)


def timeline_of(times, values):
    data = Dataset.of(pd.DataFrame({"Date": times, "Sales": values}))
    return timeline(data, TimeOptions(time="Date"), Roles("Sales"))


def run(times, values, columns=None, **options):
    result = sm.forecast(
        pd.DataFrame({"Date": times, "Sales": values, **(columns or {})}), value="Sales", **options
    )
    return result, result.tables["forecast"].set_index("time")["forecast"]


@pytest.mark.parametrize(
    ("yes", "no", "method"), [(1, 0, "auto"), ("Yes", "No", "moving_average"), ("Xmas", None, "regression")]
)
def test_a_rare_input_is_always_used(yes, no, method):
    christmas = (DAYS.month == 12) & (DAYS.day == 25)
    sales = np.where(DAYS < "2026-12-16", 100 - 95 * christmas + noise(len(DAYS), 2), np.nan)
    result, ahead = run(
        DAYS, sales, {"Holiday": np.where(christmas, yes, no)}, inputs="Holiday", method=method
    )
    assert ahead["2026-12-24":"2026-12-26"].tolist() == pytest.approx([100, 5, 100], abs=4)
    assert result.tables["effects"]["effect"][0] == pytest.approx(-95, abs=4)
    assert "lowers Sales by 9" in result.findings[1]


def test_a_price_is_not_credited_with_a_wandering_level():
    random, inside = np.random.default_rng(1), 0
    for _ in range(40):
        price, level = random.normal(size=(2, 61)).cumsum(axis=1)
        found = Effects.of((level - 2 * price)[:60], 1, 1, Drivers({"price": price})).estimates["price"]
        inside += abs(found.value + 2) < 1.96 * found.error
    assert inside >= 35


def test_an_effect_that_grows_with_the_level_is_forecast_so():
    promoted, level = np.arange(62) % 5 == 0, 100 * 1.04 ** np.arange(62)
    sales = np.r_[(level * (1 + 0.5 * promoted))[:60] * np.exp(noise(60, 0.01)), np.nan, np.nan]
    result, ahead = run(range(62), sales, {"Promo": promoted}, inputs="Promo", season=1)
    assert ahead.tolist() == pytest.approx([1.5 * level[60], level[61]], rel=0.04)
    assert result.tables["effects"]["effect"][0] == pytest.approx(0.5 * level[:60:5].mean(), rel=0.05)


def test_an_input_that_never_varied_is_named():
    result, _ = run(range(32), [*WAVE[:30], None, None], {"Promo": [0] * 30 + [1, 0]}, inputs="Promo")
    assert 'cannot use "Promo"' in " ".join(result.findings)


def test_a_moving_feast_moves_and_a_closed_holiday_is_zero():
    days = pd.date_range("2022-01-01", "2026-02-28")
    feasts = pd.DatetimeIndex([easter(year) for year in range(2022, 2026)])
    sales = 100 + 60 * days.isin(feasts - pd.Timedelta(days=2)) + noise(len(days), 3)
    opened = ~days.isin(feasts + pd.Timedelta(days=1))
    ahead = run(days[opened], sales[opened], holidays="de", horizon=60)[1]
    assert ahead[["2026-04-03", "2026-04-06", "2026-04-17", "2026-04-18"]].tolist() == pytest.approx(
        [160, 0, 100, 100], abs=5
    )
    with pytest.raises(sm.SheetminerError, match="no holidays for") as refusal:
        run(days, sales, holidays="Narnia")
    assert refusal.value.option == "holidays"


def test_a_holiday_keeps_its_effect_when_its_coming_date_is_only_estimated(monkeypatch):
    feasts = pd.to_datetime(["2023-04-21", "2024-04-10", "2025-03-30", "2026-03-20", "2027-03-09"])

    def as_the_library_names_them(*_, **__):
        known = holidays.HolidayBase()
        known.country = "AE"
        for day in feasts:
            known[day] = "Eid al-Fitr" + (" (estimated)" if day.year > 2026 else "")
            known[f"{day.year}-05-01"] = "Labor Day"
        return known

    monkeypatch.setattr(holidays, "country_holidays", as_the_library_names_them)
    result, ahead = run(DAYS, 100 + 80 * DAYS.isin(feasts) + noise(len(DAYS), 3), holidays="AE", horizon=90)
    assert ahead[["2027-03-09", "2027-03-16"]].tolist() == pytest.approx([180, 100], abs=6)
    assert set(result.tables["effects"]["input"]) == {"Eid al-Fitr", "Labor Day"}


@pytest.mark.parametrize(
    ("country", "feasts"),
    [
        ("NZ", ["2020-06-01", "2021-06-07", "2022-06-06", "2023-06-05"]),
        ("NL", ["2010-04-30", "2012-04-30", "2013-04-30", "2015-04-27"]),
    ],
)
def test_a_holiday_keeps_its_effect_when_a_king_follows_a_queen(country, feasts):
    feasts = pd.to_datetime(feasts)
    days = pd.date_range(f"{feasts[0].year}-01-01", f"{feasts[-2].year}-12-31")
    busy = days.isin(feasts) | (days == "2011-04-30")
    _, ahead = run(days, 80 + 80 * busy + noise(len(days), 3), holidays=country, horizon=500)
    assert ahead[feasts[-1]] == pytest.approx(160, abs=15)


def test_a_holiday_whose_two_sightings_disagree_has_no_clear_effect():
    days = pd.date_range("2024-06-01", "2026-05-31")
    values = 100 + noise(len(days), 3) - 20 * (days == "2024-07-04") + 65 * (days == "2025-07-04")
    effects = run(days, values, holidays="US", horizon=60)[0].tables["effects"].set_index("input")
    # The standard error of the mean of −20 and 65.
    assert effects.loc["Independence Day", "std_error"] == pytest.approx(42.5, rel=0.15)


def test_the_chart_of_many_series_shows_nothing_on_a_day_that_was_closed():
    days = DAYS[~((DAYS.month == 12) & (DAYS.day == 25))]
    table = pd.concat(
        pd.DataFrame({"Date": days, "Shop": shop, "Sales": 100 + noise(len(days), 3, seed)})
        for seed, shop in enumerate("AB")
    )
    past = sm.forecast(table, value="Sales", by="Shop", holidays="US").tables["chosen_past"]
    assert past.set_index("time")["actual"]["2026-12-25"] == 0


@pytest.mark.parametrize("country", ["AE", "PK", "EG", "NG", "IN", "MY-14", "KR", "TH", "CN", "ES", "US"])
def test_no_name_of_a_holiday_changes_with_the_year(country):
    names = list(
        run(DAYS, 100 + noise(len(DAYS)), holidays=country, horizon=1_000)[0].tables["effects"]["input"]
    )
    remarks = r"\((estimated|observed|in lieu|substituted)|^Alternative|^Monday following"
    assert names and [name for name in names if re.search(remarks, name)] == []


@pytest.mark.parametrize(
    ("start", "weekend", "shut_in_lieu"),
    [("2024", None, True), ("2024", 150, False), ("2021", 150, True), ("2021", 60, False)],
    ids=["an office", "a shop", "a shop seen to shut", "an office seen to open"],
)
def test_a_day_in_lieu_is_the_holiday_where_the_series_keeps_it(start, weekend, shut_in_lieu):
    days = pd.date_range(start, "2026-06-26")
    shut = [pd.Timestamp(year, *date) for year in range(2021, 2027) for date in ((7, 4), (12, 25))]
    shut += pd.to_datetime(["2021-07-05", "2021-12-24", "2022-12-26"]).tolist() if shut_in_lieu else []
    sales = (np.where(days.day_of_week < 5, 100, weekend or 0) + noise(len(days), 3)) * ~days.isin(shut)
    rows = (days.day_of_week < 5) | bool(weekend)
    ahead = run(days[rows], sales[rows], holidays="US", horizon=14)[1]
    # 4 July 2026 is a Saturday.
    assert ahead["2026-07-03"] == pytest.approx(0 if shut_in_lieu else 100, abs=10)


@pytest.mark.parametrize(
    ("country", "kept", "ordinary"),
    [
        ("GB", ["2026-04-06", "2026-08-31"], ["2026-08-03", "2026-03-17"]),
        ("uk", ["2026-04-06", "2026-08-31"], ["2026-08-03"]),
        ("GB-SCT", ["2026-08-03"], ["2026-04-06", "2026-08-31"]),
        ("CA", ["2026-10-12", "2026-05-18"], ["2026-06-24"]),
        ("AU", ["2026-01-26", "2026-06-08"], ["2026-11-03"]),
        ("DE", ["2026-06-04", "2026-11-01"], ["2026-10-31"]),
        ("ES", ["2026-04-02"], ["2026-09-11"]),
    ],
)
def test_a_country_has_the_holidays_that_most_of_its_people_keep(country, kept, ordinary):
    past = DAYS[DAYS < "2026"]
    table = run(past, 100 + noise(len(past)), holidays=country, horizon=365)[0].tables["forecast"]
    days = set(table["time"][table["holiday"] != ""].dt.strftime("%Y-%m-%d"))
    assert days & {*kept, *ordinary} == set(kept)


def test_a_holiday_on_a_quiet_weekend_does_not_lose_a_weekdays_trade():
    days = pd.date_range("2022-01-01", "2026-06-26")
    off = (days.day_of_week > 4) | days.isin(pd.to_datetime(list(holidays.US(years=range(2022, 2027)))))
    ahead = run(days, np.where(off, 30, 100) + noise(len(days), 4), holidays="US", horizon=14)[1]
    assert ahead["2026-07-02":"2026-07-05"].tolist() == pytest.approx([100, 30, 30, 30], abs=6)


@pytest.mark.parametrize(("weekend", "holiday"), [(130, 140), (85, 40)], ids=["bakery", "city centre"])
def test_a_holiday_at_the_weekend_has_its_own_level(weekend, holiday):
    days = pd.date_range("2022-01-01", "2026-06-26")
    off = days.isin(pd.to_datetime(list(holidays.US(years=range(2022, 2027), observed=False))))
    sales = np.select([off, days.day_of_week > 4], [holiday, weekend], 100) + noise(len(days), 4)
    ahead = run(days, sales, holidays="US", horizon=14)[1]
    assert ahead["2026-07-03":"2026-07-05"].tolist() == pytest.approx([100, holiday, weekend], abs=6)


def test_christmas_stays_on_its_sunday_where_the_law_moves_it():
    days = pd.date_range("2012-01-01", "2016-12-20")
    sales = np.where((days.month == 12) & (days.day == 25), 40, 100) + noise(len(days), 4)
    ahead = run(days, sales, holidays="AU-VIC", horizon=8)[1]
    assert ahead["2016-12-24":"2016-12-26"].tolist() == pytest.approx([100, 40, 100], abs=6)


def test_a_sunday_holiday_is_not_the_eve_of_its_day_in_lieu():
    days = pd.date_range("2012-01-01", "2016-12-20")
    off = days.isin(pd.to_datetime(list(holidays.US(years=range(2012, 2017)))))
    quiet = (days.day_of_week > 4) | ((days.month == 12) & (days.day == 24))
    sales = np.where(off | quiet, 60, 100) + noise(len(days), 2)
    ahead = run(days, sales, holidays="US", horizon=8)[1]
    assert ahead["2016-12-24":"2016-12-27"].tolist() == pytest.approx([60, 60, 60, 100], abs=6)


def test_a_rush_of_several_days_around_a_holiday_comes_again():
    feasts = pd.DatetimeIndex([easter(year) for year in range(2023, 2027)])
    rush = DAYS.isin(feasts + pd.Timedelta(days=3))
    past = DAYS < "2026-03-25"
    _, ahead = run(DAYS[past], (100 + 40 * rush + noise(len(DAYS)))[past], holidays="DE", horizon=20)
    assert ahead["2026-04-07":"2026-04-09"].tolist() == pytest.approx([100, 140, 100], abs=4)


@pytest.mark.parametrize("holidays", ["DE", None])
def test_the_last_day_of_a_forecast_is_an_eve_though_its_holiday_lies_beyond(holidays):
    past, december = DAYS < "2026-12-20", DAYS.day * (DAYS.month == 12)
    sales = 100 - 30 * (december == 24) - 60 * (december == 25) + noise(len(DAYS))
    _, ahead = run(DAYS[past], sales[past], holidays=holidays, horizon=5)
    assert ahead["2026-12-23":].tolist() == pytest.approx([100, 70], abs=4)


def test_a_region_takes_the_day_in_lieu_that_its_government_gives():
    past = DAYS[DAYS < "2026-01-01"]
    found = public_holidays("CA-ON", timeline_of(past, noise(len(past))), 7, print)
    # 1 July 2023 was a Saturday.
    assert found["Canada Day (observed)"].astype(str).tolist() == ["2023-07-03"]


@pytest.mark.parametrize("loss", [0, 15])
def test_a_customary_holiday_counts_where_the_series_keeps_it(loss):
    carnival = [easter(year) - pd.Timedelta(days=before) for year in range(2023, 2027) for before in (47, 48)]
    sales, past = 100 - loss * DAYS.isin(pd.DatetimeIndex(carnival)) + noise(len(DAYS)), DAYS < "2026-02-10"
    result, ahead = run(DAYS[past], sales[past], holidays="BR", horizon=10)
    assert ahead["2026-02-16":"2026-02-18"].tolist() == pytest.approx([100 - loss, 100 - loss, 100], abs=2)
    assert ("Carnival" in result.tables["effects"]["input"].tolist()) == bool(loss)


@pytest.mark.parametrize("loss", [0, 30])
def test_holy_week_is_named_where_the_series_keeps_it_though_the_law_does_not(loss):
    holy = [easter(year) - pd.Timedelta(days=before) for year in range(2023, 2027) for before in (2, 3)]
    sales, past = 100 - loss * DAYS.isin(pd.DatetimeIndex(holy)) + noise(len(DAYS)), DAYS < "2026-04-02"
    table = run(DAYS[past], sales[past], holidays="MX", horizon=5)[0].tables["forecast"]
    named = ["Maundy Thursday", "Good Friday"] if loss else ["", ""]
    assert table["holiday"].tolist() == [*named, "", "Easter Sunday", ""]
    assert table["forecast"].tolist() == pytest.approx([100 - loss, 100 - loss, 100, 100, 100], abs=3)


@pytest.mark.parametrize("place", ["DK", "HR"])
@pytest.mark.parametrize(("weekend", "is_kept"), [(70, True), (130, False)], ids=["office", "shop"])
def test_christmas_eve_is_kept_by_an_office_that_has_met_it_only_at_weekends(place, weekend, is_kept):
    days = pd.date_range("2016-01-01", "2018-12-20")
    sales = np.select([days.day_of_week > 4, off_in(place, days)], [weekend, 70], 100) + noise(len(days))
    table = run(days, sales, holidays=place, horizon=4)[0].tables["forecast"]
    assert table["holiday"][3] == "Christmas Eve"
    assert (table["forecast"][3] < 85) == is_kept


def test_a_customary_day_is_judged_by_the_working_days_on_which_it_fell():
    days = pd.date_range("2016-01-01", "2019-06-01")
    quiet = (days.day_of_week > 4) | off_in("DK", days) | (days.strftime("%m-%d") == "06-05")
    ahead = run(days, np.where(quiet, 70, 100) + noise(len(days)), holidays="DK", horizon=5)[1]
    assert ahead["2019-06-05"] == pytest.approx(70, abs=4)


def test_the_eves_count_in_a_noisy_series_that_has_grown():
    days = pd.date_range("2014-07-01", "2018-12-19")
    is_eve = days.strftime("%m-%d").isin(["12-24", "12-31"])
    sales = np.linspace(2_000, 12_000, len(days)) * np.where(is_eve, 0.6, np.exp(noise(len(days), 0.25)))
    named = run(days, sales, holidays="ES-MD", horizon=12)[0].tables["forecast"]["holiday"]
    assert named[[4, 11]].tolist() == ["Christmas Eve", "New Year's Eve"]


def test_the_two_days_of_one_holiday_each_have_their_own_level():
    days = pd.date_range("2014-01-02", "2018-12-27")
    sales = np.where(days.strftime("%m-%d") == "01-01", 5, 100) * (1 + noise(len(days), 0.05))
    ahead = run(days, sales, holidays="RS", horizon=7)[1]
    assert ahead["2019-01-01":"2019-01-02"].tolist() == pytest.approx([5, 100], abs=12)


def test_a_deep_holiday_is_not_drawn_to_the_mild_ones_on_a_slightly_busier_weekday():
    days = pd.date_range("2013-07-01", "2017-12-20")
    shares = np.where(days.strftime("%m-%d") == "12-25", 0.7, np.where(days.day_of_week == 0, 1.1, 1))
    ahead = run(days, 150 * shares * (1 + noise(len(days), 0.04)), holidays="US", horizon=5)[1]
    assert ahead["2017-12-25"] < 125


def test_a_holiday_that_all_but_closes_keeps_its_level_on_a_quiet_saturday():
    days = pd.date_range("2018-01-01", "2021-12-20")
    sales = np.select([days.strftime("%m-%d") == "12-25", days.day_of_week > 4], [70, 250], 600)
    ahead = run(days, sales * (1 + noise(len(days), 0.03)), holidays="FR", horizon=5)[1]
    assert ahead["2021-12-25"] == pytest.approx(70, rel=0.25)


def test_a_holiday_stays_below_the_working_days_after_a_wild_last_value():
    days = pd.date_range("2021-01-01", "2025-11-25")
    sales = np.where(off_in("PT", days), 50, 70) * np.exp(np.cumsum(noise(len(days), 0.03)) / 3)
    sales[-1] /= 10
    ahead = run(days, sales, holidays="PT", horizon=21)[1]
    assert ahead["2025-12-08"] < 0.85 * ahead["2025-12-15"]


def test_a_holiday_of_a_regions_catholic_towns_counts_where_the_series_keeps_it():
    days = pd.date_range("2021-01-01", "2025-08-10")
    sales = np.where(days.strftime("%m-%d") == "08-15", 60, 100) + noise(len(days), 3)
    table = run(days, sales, holidays="DE-BY", horizon=5)[0].tables["forecast"]
    assert table["holiday"][4] == "Assumption Day"


def test_a_mild_customary_holiday_counts_once_many_years_agree():
    days = pd.date_range("1977-01-01", "1990-05-15")
    mondays = (days.day_of_week == 0) & (days.month == 5) & (days.day >= 18) & (days.day <= 24)
    result, _ = run(days, 300 - 24 * mondays + noise(len(days), 15), holidays="CA-QC", horizon=7)
    assert result.tables["forecast"]["holiday"].tolist()[5] == "Victoria Day"


def test_a_holiday_follows_a_level_that_has_just_fallen():
    days = pd.date_range("2025-01-01", "2026-03-31")
    level = np.where(days < "2026-03-22", 1_000, 850) * np.where(off_in("SK", days), 0.9, 1)
    ahead = run(days, level * (1 + noise(len(days), 0.01)), holidays="SK", horizon=7)[1]
    assert ahead["2026-04-03"] / ahead["2026-04-02"] == pytest.approx(0.9, abs=0.03)


def test_a_deep_holiday_is_neither_a_shock_nor_softened_by_its_days_in_lieu():
    days = pd.date_range("2020-03-01", "2023-12-17")
    usual = np.select([days.day_of_week == 5, days.day_of_week == 6], [65, 50], 100)
    christmas, in_lieu = (
        (days.month == 12) & (days.day == 25),
        days.isin(pd.DatetimeIndex(["2021-12-24", "2022-12-26"])),
    )
    result, ahead = run(
        days, np.select([christmas, in_lieu], [25, 60], usual) + noise(len(days)), holidays="US", horizon=9
    )
    assert ahead["2023-12-25":].tolist() == pytest.approx([25, 100], abs=5)
    assert not any("shock" in one for one in result.notices)


def test_a_deep_holiday_that_was_seen_once_is_not_pulled_to_the_mild_ones():
    days = pd.date_range("2025-03-01", "2026-11-15")
    loss = np.where(days == "2025-11-27", 300, 40 * off_in("US", days))
    misses = []
    for seed in range(4):
        sales = 1_000 - loss + noise(len(days), 100, seed) * (loss < 300)
        misses.append(run(days, sales, holidays="US", horizon=14)[1]["2026-11-26"] - 700)
    assert abs(np.mean(misses)) < 60


def test_two_storms_on_one_date_are_not_a_holiday_where_storms_are_common():
    days = pd.date_range("2025-01-01", "2026-12-31")
    stormy = np.isin(days.day_of_year + days.year * 5, 10_125 + np.arange(3, 370, 23))
    sales = 1_000 + noise(len(days), 30) - 250 * stormy - 700 * ((days.month == 1) & (days.day == 11))
    assert run(days, sales, horizon=14)[1]["2027-01-11"] == pytest.approx(1_000, abs=60)


def test_a_holiday_that_is_all_but_closed_stays_so_though_the_series_has_grown():
    days = pd.date_range("2023-03-01", "2026-12-20")
    sales = np.where(days.day_of_year == 1, 20, np.linspace(600, 1_400, len(days)) + noise(len(days), 30))
    assert run(days, sales, holidays="US", horizon=14)[1]["2027-01-01"] == pytest.approx(20, abs=10)


def test_a_holiday_in_a_slump_of_weeks_keeps_its_effect_and_is_no_shock():
    days = pd.date_range("2023-01-02", "2026-06-28")
    slump = np.where((days >= "2025-06-16") & (days < "2025-07-21"), 0.5, 1)
    sales = slump * np.where((days.month == 7) & (days.day == 4), 300, 1_000) + noise(len(days), 10)
    effects = run(days, sales, holidays="US", horizon=14)[0].tables["effects"].set_index("input")
    assert effects["effect"]["Independence Day"] == pytest.approx(-700, abs=60)


def test_a_holiday_that_was_optional_before_it_was_law_is_matched_with_those_years():
    days = pd.date_range("2023-01-01", "2026-03-20")
    sales = 1_000 + 400 * off_in("HK", days) + noise(len(days), 20)
    assert run(days, sales, holidays="HK", horizon=400)[1]["2027-03-29"] == pytest.approx(1_000, abs=100)


def test_a_holiday_that_was_abolished_before_the_days_that_are_learnt_from_has_no_effect_listed():
    days = pd.date_range("2002-01-01", "2016-08-31")
    effects = run(days, 1_000 + noise(len(days), 20), holidays="KR", horizon=14)[0].tables["effects"]
    assert "Christmas Day" in set(effects["input"]) and "Tree Planting Day" not in set(effects["input"])


def off_in(country, days):
    listed = holidays.country_holidays(country, years=range(days[0].year, days[-1].year + 2))
    return days.isin(pd.to_datetime(list(listed)))


def test_two_holidays_that_shared_their_date_each_keep_the_whole_effect_when_they_part():
    days = pd.date_range("2016-01-01", "2018-03-31")
    sales = np.where(off_in("TW", days) | (days.day_of_week > 4), 80, 100) + noise(len(days))
    result, ahead = run(days, sales, holidays="TW", horizon=5)
    assert ahead["2018-04-03":].tolist() == pytest.approx([100, 80, 80], abs=3)
    assert result.tables["forecast"]["holiday"][2:].tolist() == ["", "Children's Day", "Tomb-Sweeping Day"]


def test_a_holiday_keeps_a_sunday_that_its_country_does_not_list():
    days = pd.date_range("2010-01-01", "2016-12-15")
    sales = np.where(days.strftime("%m-%d").isin(["12-25", "01-01"]), 50, 100) + noise(len(days))
    ahead = run(days, sales, holidays="ES", horizon=18)[1]
    assert ahead[["2016-12-18", "2016-12-25", "2017-01-01"]].tolist() == pytest.approx([100, 50, 50], abs=4)


def test_a_saturday_that_is_worked_is_no_ordinary_saturday():
    days = pd.date_range("2016-01-01", "2018-12-15")
    worked = days.isin(pd.to_datetime(list(holidays.TW(years=range(2016, 2019)).weekend_workdays)))
    sales = np.where((off_in("TW", days) | (days.day_of_week > 4)) & ~worked, 60, 100) + noise(len(days))
    ahead = run(days, sales, holidays="TW", horizon=14)[1]
    assert ahead[["2018-12-22", "2018-12-29"]].tolist() == pytest.approx([100, 60], abs=5)


@pytest.mark.parametrize(("share", "early"), [(0, 0), (0, 1), (0.3, 0)])
def test_a_series_that_ends_on_its_holidays_goes_on_at_its_usual_level(share, early):
    days = pd.date_range("2021-01-01", easter(2026) + pd.Timedelta(days=1))
    off = [easter(year) + pd.Timedelta(days=gap) for year in range(2021, 2027) for gap in (-2, 0, 1)]
    level = np.where(days.year < 2025, 500, 1_000) * np.where(days.isin(pd.DatetimeIndex(off)), share, 1)
    level[-5 : -5 + early] = 0
    sales = level * (1 + noise(len(days), 0.02))
    assert run(days, sales, holidays="DE", horizon=14)[1].mean() == pytest.approx(1_000, rel=0.05)


@pytest.mark.parametrize(("place", "is_orthodox"), [("GR", True), ("RU", True), ("DE", False), ("US", False)])
def test_easter_sunday_is_the_one_that_the_country_keeps(place, is_orthodox):
    found = public_holidays(place, timeline_of(DAYS, np.ones(len(DAYS))), 1, print)
    right = [easter(year, EASTER_ORTHODOX) if is_orthodox else easter(year) for year in range(2023, 2029)]
    assert found["Easter Sunday"].tolist() == right
    assert "Easter Sunday" not in public_holidays("RO", timeline_of(DAYS, np.ones(len(DAYS))), 1, print)


def test_a_holiday_seen_only_on_a_sunday_goes_with_the_others_on_a_monday():
    days = pd.date_range("2024-01-20", "2025-04-25")
    is_off = days.isin(pd.DatetimeIndex(list(holidays.JP(years=[2024, 2025])))) | (days.day_of_week > 4)
    sales = np.where(is_off, 700, 1_000) * (1 + noise(len(days), 0.03))
    assert run(days, sales, holidays="JP", horizon=14)[1]["2025-05-05"] == pytest.approx(700, rel=0.12)


def test_one_odd_day_near_a_holiday_does_not_come_again():
    days = pd.date_range("2024-06-01", "2025-09-28")
    sales = np.where(days == "2024-10-01", 500, 1_000) * (1 + noise(len(days), 0.02))
    assert run(days, sales, holidays="DE", horizon=7)[1]["2025-10-01"] == pytest.approx(1_000, rel=0.05)


def test_a_holiday_that_is_called_optional_on_a_sunday_is_still_that_holiday():
    found = public_holidays("IN-KA", timeline_of(DAYS, np.ones(len(DAYS))), 1, print)
    assert np.datetime64("2026-02-15") in found["Maha Shivaratri"]


def test_a_new_holiday_or_an_eve_takes_no_working_days_loss_from_a_sunday():
    days = pd.date_range("2012-01-01", "2017-12-23")
    quiet = off_in("US", days) | (days.day_of_week > 4) | (days.strftime("%m-%d") == "12-24")
    ahead = run(days, np.where(quiet, 40, 100) + noise(len(days), 2), holidays="US", horizon=3)[1]
    assert ahead.tolist() == pytest.approx([40, 40, 100], abs=6)
    days = pd.date_range("2016-01-01", "2019-11-30")
    sales = np.where(off_in("PH", days) | (days.day_of_week > 4), 40, 100) + noise(len(days), 2)
    assert run(days, sales, holidays="PH", horizon=8)[1]["2019-12-08"] == pytest.approx(40, abs=6)


def test_a_holiday_that_is_moved_off_a_working_sunday_is_not_counted_there():
    found = public_holidays("EG", timeline_of(DAYS, np.ones(len(DAYS))), 200, print)
    days = {str(day) for dates in found.values() for day in dates}
    assert days & {"2027-04-25", "2027-04-29"} == {"2027-04-29"}


def test_a_lull_of_a_week_before_a_holiday_comes_again():
    days = pd.date_range("2019-01-01", "2026-03-25")
    lull = pd.DatetimeIndex(
        [easter(year) - pd.Timedelta(days=gap) for year in range(2019, 2027) for gap in (4, 5, 6)]
    )
    result, ahead = run(days, 100 - 15 * days.isin(lull) + noise(len(days), 4), holidays="MX", horizon=7)
    assert not any("shock" in one for one in result.findings)
    assert ahead["2026-03-29":].tolist() == pytest.approx([100, 85, 85, 85], abs=6)


def test_a_yearly_wave_comes_again_though_the_weather_wanders():
    from scipy.signal import lfilter

    wave, past = 100 + 20 * np.cos(2 * np.pi * DAYS.day_of_year / 365.25), DAYS < "2025-10-01"
    weather = lfilter([1], [1, -1.3, 0.4], noise(len(DAYS), 1.5))
    _, ahead = run(DAYS[past], (wave + weather)[past], horizon=90)
    assert ahead.iloc[-1] == pytest.approx(120, abs=8)


def test_a_feast_that_moves_is_not_learnt_as_a_date():
    days = pd.date_range("2022-01-01", "2025-11-20")
    feasts = pd.to_datetime(["2022-11-24", "2023-11-23", "2024-11-28"])
    sales = np.where(days.isin(feasts) | days.isin(feasts + pd.Timedelta(days=1)), 40, 100)
    assert run(days, sales + noise(len(days), 4), horizon=7)[1]["2025-11-24"] == pytest.approx(100, abs=6)


def test_a_region_is_asked_for_where_it_is_not_known_what_most_people_keep():
    with pytest.raises(sm.SheetminerError, match=r"Easter Monday.*CH-ZH") as question:
        run(DAYS, noise(len(DAYS)), holidays="CH")
    assert question.value.option == "holidays"


def test_easter_moves_between_months():
    months = pd.date_range("2012-01-01", "2023-12-01", freq="MS")
    feasts = months.month == [easter(year).month for year in months.year]
    ahead = run(months, 100 + 30 * feasts + noise(len(months)), holidays="US")[1]
    assert ahead["2024-03":"2024-04"].tolist() == pytest.approx([130, 100], abs=4)


def test_days_follow_the_week_the_year_and_a_date_that_is_always_odd():
    truth = 50 - 20 * np.cos(2 * np.pi * DAYS.day_of_year / 365.25) + 10 * (DAYS.day_of_week == 5)
    truth = truth.to_numpy() + 80 * ((DAYS.month == 2) & (DAYS.day == 14))
    result, ahead = run(DAYS[:-365], truth[:-365] + noise(len(DAYS) - 365, 2), horizon=365)
    np.testing.assert_allclose(ahead, truth[-365:], atol=4)
    assert "one-off" not in " ".join(result.findings)


def test_hours_follow_the_day_and_the_week():
    hours = pd.date_range("2026-01-05", periods=7 * 168, freq="h")
    truth = 20 + 30 * np.exp(-(((hours.hour - np.where(hours.day_of_week < 5, 9, 15)) / 3) ** 2)).to_numpy()
    ahead = run(hours[:-168], truth[:-168] + noise(6 * 168), horizon=168)[1]
    np.testing.assert_allclose(ahead, truth[-168:], atol=2.5)


@pytest.mark.parametrize("is_a_row", [False, True])
@pytest.mark.parametrize("opened", [("2024-07-01", "2024-07-22"), ("2023-01-01", "2025-03-01")])
def test_sundays_stay_closed_though_some_were_open(opened, is_a_row):
    days = pd.date_range("2023-01-02", "2025-10-31")
    is_open = (days.day_of_week < 6) | ((days >= opened[0]) & (days < opened[1]))
    sales, kept = (100 + noise(len(days), 3)) * is_open, is_open | is_a_row
    ahead = run(days[kept], sales[kept], horizon=3)[1]
    assert ahead.tolist() == pytest.approx([100, 0, 100], abs=4)


def test_a_business_that_closes_on_its_holidays_closes_on_one_that_it_met_only_on_a_sunday():
    days = pd.date_range("2022-02-01", "2023-12-20")
    days = days[(days.day_of_week < 6) & ~off_in("DE", days)].delete(slice(3, 25))
    ahead = run(days, 100 + noise(len(days), 3), holidays="DE-BE", horizon=10)[1]
    assert ahead[["2023-12-23", "2023-12-25", "2024-01-01"]].tolist() == pytest.approx([100, 0, 0], abs=4)


@pytest.mark.parametrize("is_a_row", [False, True])
@pytest.mark.parametrize(("cut", "sundays"), [("2025-11-18", [0, 100, 100]), ("2025-12-16", [100, 100, 0])])
def test_sundays_that_open_only_in_december_open_then(cut, sundays, is_a_row):
    days = pd.date_range("2022-01-03", cut)
    is_open = (days.day_of_week < 6) | (days.month == 12)
    sales, kept = (100 + noise(len(days), 3)) * is_open, is_open | is_a_row
    ahead = run(days[kept], sales[kept], horizon=21)[1]
    assert ahead[ahead.index.day_of_week == 6].tolist() == pytest.approx(sundays, abs=6)


def test_a_stock_with_a_few_weekend_rows_is_not_zero_at_the_weekend():
    days = pd.date_range("2022-01-03", "2025-10-31")
    days = days[(days.day_of_week < 5) | days.is_month_end]
    table = pd.DataFrame({"Date": days, "Notes": 200 + np.cumsum(0.1 + noise(len(days), 0.4))})
    ahead = sm.forecast(table, value="Notes", horizon=3).tables["forecast"]["forecast"]
    assert ahead.tolist() == pytest.approx([table["Notes"].iloc[-1]] * 3, rel=0.02)


def test_a_holiday_stays_closed_though_it_was_open_in_the_first_year():
    days = pd.date_range("2022-01-01", "2025-04-27")
    days = days[~days.isin(pd.to_datetime(["2023-05-01", "2024-05-01"]))]
    ahead = run(days, 100 + noise(len(days), 3), holidays="FR", horizon=5)[1]
    assert ahead["2025-04-30":].tolist() == pytest.approx([100, 0, 100], abs=4)


def test_a_series_that_has_collapsed_is_not_lifted_by_the_noise_of_its_past():
    boom = 8e6 * np.exp(noise(16, 0.6))
    sales = np.r_[boom, 4e6 * 0.6 ** np.arange(16)]
    assert run(MONTHS[:32], sales, horizon=3)[1].max() < 3 * sales[-1]


def test_a_slow_mover_is_forecast_at_its_rate():
    units = np.zeros(48)
    units[[0, 4, 9, 15, 19, 27, 34, 47]] = 60
    found = run(MONTHS[:48], units)[0].tables["forecast"]
    assert found["forecast"].tolist() == pytest.approx([10] * 12, abs=2)
    assert set(found["lower"]) == {0}
    assert found["upper"].between(55, 95).all()


def test_slow_movers_intervals_hold_and_chance_closes_or_stops_none():
    random, held, alarms = np.random.default_rng(0), [], 0
    for _ in range(150):
        y = random.poisson(4, 48) * (random.random(48) < random.uniform(0.1, 0.7)) * 1.0
        lower, upper = intermittent(y[:36], np.ones(48)).bounds(0.95)
        held.append(((lower <= y[36:]) & (y[36:] <= upper)).mean())
        alarms += closed_places(y[:36] == 0, np.arange(36) % 12).any() or idle_run(y[:36], 3) > 0
    assert 0.94 < np.mean(held) < 0.99
    assert alarms <= 3


@pytest.mark.parametrize("times", [MONTHS, DAYS[:-61]], ids=["months", "days"])
@pytest.mark.parametrize("zeros", [True, False], ids=["zeros", "no rows"])
def test_a_season_that_is_always_closed_is_zero(times, zeros):
    opened = (times.month >= 4) & (times.month <= 10)
    kept = np.full(len(times), zeros) | opened
    horizon = 12 if times is MONTHS else 240
    ahead = run(times[kept], (opened * (500 + noise(len(times), 10)))[kept], horizon=horizon)[1]
    np.testing.assert_allclose(
        ahead, np.where((ahead.index.month >= 4) & (ahead.index.month <= 10), 500, 0), rtol=0.04
    )


@pytest.mark.parametrize(("size", "at"), [(60, [51]), (60, [50, 51, 52]), (27, [19])])
def test_a_shock_is_named_and_not_repeated(size, at):
    sales = WAVE[:size] + noise(size, 3)
    sales[at] = 20
    result, ahead = run(MONTHS[:size], sales)
    np.testing.assert_allclose(ahead, WAVE[size : size + 12], rtol=0.06)
    assert f"{MONTHS[at[0]]:%b %Y} (20 against" in result.findings[1]


@pytest.mark.parametrize("slump", [[0.5, 0.1, 0.2, 0.4, 0.6, 0.75], [0.3] * 9])
def test_a_slump_of_months_is_set_aside_whole(slump):
    for seed in range(5):
        y = WAVE[:48] + noise(48, 6, seed)
        y[28 : 28 + len(slump)] *= slump
        np.testing.assert_allclose(find_shocks(y, 12, Drivers()).cleaned, WAVE[:48], rtol=0.15)


def test_a_closure_of_weeks_is_a_shock_and_a_yearly_one_is_not():
    truth = 200 + 40 * np.sin(DAYS.day_of_year.to_numpy() / 58.1) + 30 * (DAYS.day_of_week > 4)
    truth = truth * np.where(DAYS.month == 8, 0.5, 1)
    sales = (truth + noise(len(DAYS), 5)) * np.where((DAYS >= "2025-03-20") & (DAYS < "2025-05-01"), 0.1, 1)
    result, ahead = run(DAYS[:-365], sales[:-365], horizon=365)
    misses = (ahead - truth[-365:]).groupby(ahead.index.month).mean()
    assert misses.abs().max() < 12
    assert "one-off shock, and not repeated: 2025-0" in result.findings[1]


def test_noise_a_new_level_and_a_yearly_peak_are_no_shocks():
    shapes = [WAVE[:48], WAVE[:48] + 90 * (np.arange(48) > 40), 100 + 200 * (np.arange(26) % 12 == 11)]
    shapes.append(100 + 200 * (np.arange(20) == 11))
    found = [
        find_shocks(shape + noise(len(shape), 5, seed), 12, Drivers()).found.any()
        for shape in shapes
        for seed in range(20)
    ]
    assert sum(found) <= 1


def test_a_wild_latest_value_is_pointed_out():
    assert "The latest value, 20," in run(MONTHS, [*(WAVE[:59] + noise(59, 3)), 20])[0].findings[1]


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (pd.date_range("2024-01-01", "2025-12-15", freq="SMS"), ["2026-01-01", "2026-01-15", "2026-02-01"]),
        (pd.date_range("2025-01-15", "2026-01-31", freq="SME"), ["2026-02-15", "2026-02-28", "2026-03-15"]),
        (
            pd.date_range("2024-01-15", "2025-12-31", freq="SME").map(pd.offsets.BDay().rollback),
            ["2026-01-15", "2026-01-31", "2026-02-15"],
        ),
        (
            pd.bdate_range("2026-01-05", periods=29, freq="C", weekmask="Mon Wed Fri"),
            ["2026-03-13", "2026-03-16", "2026-03-18"],
        ),
        (pd.date_range("2026-01-02", periods=20, freq="14D"), ["2026-10-09", "2026-10-23", "2026-11-06"]),
        (pd.date_range("2026-01-01", periods=20, freq="2D"), ["2026-02-10", "2026-02-12", "2026-02-14"]),
    ],
)
def test_uneven_rhythms_go_on_as_they_were(times, following):
    assert run(times, 1_000, horizon=3)[1].to_dict() == dict.fromkeys(pd.to_datetime(following), 1_000)


def test_a_blank_price_does_not_make_the_price_zero_on_days_with_no_sales():
    days = DAYS[:120]
    price = 10 + noise(120).round(1)
    sales = pd.DataFrame({"Date": days, "Price": price, "Sales": 100 - 5 * price})
    sales.loc[50, "Price"] = np.nan
    roles, options = Roles("Sales", ["Price"]), TimeOptions(time="Date", frequency="day")
    line = timeline(Dataset.of(sales.drop(index=[10, 30, 33, 78]).reset_index(drop=True)), options, roles)
    assert line.values["Sales"][10] == 0
    assert line.values["Price"][10] == pytest.approx((price[9] + price[11]) / 2)
    assert line.values["Price"].min() > 5


def test_each_holidays_day_in_lieu_is_judged_by_its_own_past():
    days = pd.date_range("2010-01-01", "2026-06-28")
    known = holidays.US(years=range(2010, 2027))
    shut = [day for day, name in known.items() if "observed" not in name or "Christmas" in name]
    sales = np.where(days.isin(pd.DatetimeIndex(shut)), 40, 100) + noise(len(days), 2)
    ahead = sm.forecast(
        pd.DataFrame({"Date": days, "Sales": sales}), value="Sales", holidays="US", horizon=550
    )
    found = ahead.tables["forecast"].set_index("time").loc[["2026-07-03", "2027-12-24"]]
    assert found["forecast"].tolist() == pytest.approx([100, 40], abs=8)
    assert found["holiday"].str.contains("(observed)", regex=False).all()


def test_a_holiday_is_held_within_its_past_where_its_old_loss_exceeds_a_whole_day():
    days = pd.date_range("2014-01-01", "2025-12-20")
    usual = (
        np.where(days.year < 2025, 1_000, 400) + np.array([0, 80, 160, 240, 320, 400, 480])[days.day_of_week]
    )
    sales = np.where((days.month == 12) & (days.day == 25), 0.25, 1) * usual + noise(len(days), 10)
    sales[100] = 0  # Effects are then amounts, and not shares.
    assert run(days, sales, holidays="US", horizon=7)[1]["2025-12-25"] == pytest.approx(160, abs=40)


def test_a_holiday_that_all_but_closes_loses_no_more_than_a_usual_day():
    days = pd.date_range("2021-01-01", "2026-12-10")
    year = 0.5 * np.sin(np.arange(len(days)) / 58.1)
    sales = np.where(days.day_of_week < 5, 1_000, 200) * np.exp(year + noise(len(days), 0.03))
    sales[(days.month == 12) & (days.day == 25)] = [1, 1, 1, 300, 300]
    effects = run(days, sales, holidays="US", horizon=20)[0].tables["effects"].set_index("input")
    assert -1_050 < effects["effect"]["Christmas Day"] < -700


def test_a_date_that_a_moving_holiday_passes_is_no_holiday_of_its_own():
    days = pd.date_range("2019-07-01", "2024-03-08")
    second_monday = (days.month == 3) & (days.day_of_week == 0) & ((days.day - 1) // 7 == 1)
    sales = np.where((days.day_of_week < 5) & ~second_monday, 1_000, 150) * np.exp(noise(len(days), 0.06))
    sales[days.isin(pd.to_datetime(["2020-03-14", "2021-03-13", "2021-03-14", "2022-03-13"]))] = 110
    assert run(days, sales)[1]["2024-03-13":"2024-03-14"].tolist() == pytest.approx([1_000] * 2, rel=0.05)


def test_a_day_in_lieu_that_is_plainly_low_is_kept_though_its_holiday_is_far_deeper():
    days = pd.date_range("2019-07-01", "2022-12-09")
    sales = np.where((days.month == 12) & (days.day == 25), 10, 1_000) + noise(len(days), 10)
    sales[days == "2021-12-27"] = 750
    assert run(days, sales, holidays="AU-ACT", horizon=28)[1]["2022-12-27"] == pytest.approx(750, abs=80)


def test_a_customary_day_is_known_by_each_of_its_names():
    days = pd.date_range("2021-01-01", "2025-12-25")
    found = public_holidays("IN", timeline_of(days, noise(len(days))), 30, print)
    listed = holidays.country_holidays("IN", years=2025, categories="optional", language="en_US")
    names = listed.get_list("2025-01-14")
    assert sum(np.datetime64("2025-01-14") in dates for dates in found.values()) >= len(names) > 0


def test_a_holiday_is_not_credited_with_the_promotions_that_it_had():
    days = pd.date_range("2023-01-01", "2026-07-06")
    fourth = days.strftime("%m-%d") == "07-04"
    promoted = ((np.arange(len(days)) % 11 == 0) | fourth) & (days < "2026-07-01")
    sales = np.where(days < "2026-07-01", 100 + 50 * promoted - 30 * fourth + noise(len(days), 2), np.nan)
    result, ahead = run(days, sales, {"Promo": promoted}, inputs="Promo", holidays="US")
    assert ahead["2026-07-04"] == pytest.approx(70, abs=5)
    assert result.tables["effects"].set_index("input")["effect"]["Promo"] == pytest.approx(50, abs=2)


def test_a_day_off_that_lengthens_a_holiday_goes_with_its_place_in_that_holiday():
    days = pd.date_range("2012-01-01", "2016-09-25")
    october = days.day * (days.month == 10)
    shares = np.select([october == 7, (october > 0) & (october < 7), off_in("CN", days)], [1, 3, 2], 1)
    ahead = run(days, 100 * shares * (1 + noise(len(days), 0.04)), holidays="CN", horizon=12)[1]
    assert ahead["2016-10-05":].tolist() == pytest.approx([300, 300, 100], rel=0.15)


def test_an_eve_that_is_quiet_for_a_saturday_is_no_shock():
    days = pd.date_range("2012-01-01", "2016-12-29")
    sales = np.where((days.day_of_week == 5) & (days.strftime("%m-%d") != "12-24"), 160, 100)
    result, _ = run(days, sales + noise(len(days), 3), holidays="GB-ENG")
    assert not any("shock" in one for one in result.notices)


def test_a_bridge_day_follows_the_earlier_ones():
    days = pd.date_range("2015-01-01", "2025-04-28")
    off = off_in("FR", days)
    bridge = (np.roll(off, 1) & (days.day_of_week == 4)) | (np.roll(off, -1) & (days.day_of_week == 0))
    sales = np.select([off | (days.day_of_week > 4), bridge], [50, 75], 100) + noise(len(days), 2)
    ahead = run(days, sales, holidays="FR", horizon=4)[1]
    assert ahead.tolist() == pytest.approx([100, 100, 50, 75], abs=5)


@pytest.mark.parametrize("level", [100, 0], ids=["positive", "about zero"])
def test_hours_lose_their_holidays_share(level):
    hours = pd.date_range("2024-11-01", "2025-12-22 23:00", freq="h")
    christmas = hours.strftime("%m-%d") == "12-25"
    sales = level + 10 * np.sin(hours.hour * np.pi / 12) - 40 * christmas + noise(len(hours))
    ahead = run(hours, sales, holidays="US", horizon=96)[1]
    assert ahead.resample("D").mean()[2:].tolist() == pytest.approx([level - 40, level], abs=5)


def test_noise_gives_few_holidays_a_clear_effect_and_moves_no_day_far():
    days, clear, misses = pd.date_range("2022-01-01", "2025-11-20"), [], []
    for seed in range(8):
        result, ahead = run(days, 100 + noise(len(days), 5, seed), holidays="US", horizon=45)
        clear += (result.tables["effects"]["p_value"] < 0.05).tolist()
        misses.append((ahead - 100).abs().max())
    assert np.mean(clear) < 0.08 and np.median(misses) < 5


def test_a_steady_amount_with_a_strong_trend_is_still_closed_on_its_holiday():
    days = pd.date_range("2022-01-01", "2025-12-22")
    sales, opened = (
        np.linspace(1_000, 2_000, len(days)) + noise(len(days), 3),
        days.strftime("%m-%d") != "12-25",
    )
    assert run(days[opened], sales[opened], horizon=3)[1].tolist() == pytest.approx([2_000, 2_000, 0], abs=30)


def test_a_holidays_effect_is_on_the_scale_of_its_latest_years_though_the_first_had_nothing():
    days = pd.date_range("2015-01-01", "2025-06-30")
    level = np.select([days.year < 2016, days.year < 2022], [np.arange(len(days)) % 9 == 0, 200], 50)
    sales = level * np.where(days.strftime("%m-%d") == "07-04", 3, 1) * (1 + noise(len(days), 0.05))
    effects = run(days, sales, holidays="US")[0].tables["effects"].set_index("input")
    assert effects.loc["Independence Day", ["effect", "share"]].tolist() == pytest.approx([100, 2], rel=0.15)


def test_a_holiday_that_is_always_on_a_closed_sunday_has_no_effect():
    days = pd.date_range("2022-01-03", "2025-04-12")
    sales = (100 + noise(len(days), 3)) * ~((days.day_of_week == 6) | off_in("DE", days))
    effects = run(days, sales, holidays="DE-BE", horizon=14)[0].tables["effects"].set_index("input")["effect"]
    assert "Easter Sunday" not in effects and effects["Easter Monday"] == pytest.approx(-100, abs=8)


def test_a_storm_on_a_customary_day_does_not_make_it_a_holiday_where_storms_are_common():
    days = pd.date_range("2025-03-01", "2027-01-28")
    stormy = (np.arange(len(days)) % 37 == 0) | (days == "2026-02-02")  # That is Groundhog Day.
    sales = np.where(stormy, 30, 100) * (1 + noise(len(days), 0.04))
    assert run(days, sales, holidays="US")[1]["2027-02-02"] == pytest.approx(100, abs=8)


def test_holidays_that_agree_are_clear_though_each_was_seen_once_in_a_noisy_series():
    days = pd.date_range("2025-01-10", "2026-01-05")
    sales = np.where(off_in("JP", days), 170, 100) * np.exp(noise(len(days), 0.3))
    assert "days that move Sales most" in " ".join(run(days, sales, holidays="JP")[0].findings)


@pytest.mark.parametrize("wild", [0, -25, 1e6])
def test_one_wild_value_years_ago_leaves_the_holidays_as_they_are(wild):
    days = pd.date_range("2020-03-01", "2024-12-20")
    sales = np.where(days.strftime("%m-%d") == "12-25", 0.2, 1) * np.linspace(20, 100, len(days))
    sales *= 1 + noise(len(days), 0.02)
    sales[[200, 290]] = wild
    assert run(days, sales, holidays="US")[1]["2024-12-25"] == pytest.approx(20, abs=5)


def test_a_holiday_that_was_open_last_year_and_closed_before_may_be_either():
    days = pd.date_range("2016-06-01", "2019-12-20")
    quiet = off_in("DE", days) & (days != "2018-12-26")
    table = run(days, np.where(quiet, 10, 100) + noise(len(days)), holidays="DE-BE")[0].tables["forecast"]
    assert table["lower"][5] < 10 and table["upper"][5] > 70 and table["upper"][4] < 30


def test_one_day_of_refunds_leaves_sundays_and_holidays_closed():
    days = pd.date_range("2022-01-03", "2025-12-20")
    days = days[(days.day_of_week < 6) & (days.strftime("%m-%d") != "12-25")]
    sales = np.where(days == "2023-03-07", -40, 100 + noise(len(days), 3))
    assert run(days, sales, holidays="US", horizon=6)[1]["2025-12-25"] == 0


@pytest.mark.parametrize("size", [3, 5, 12])
def test_a_few_days_of_one_value_go_on_as_they_were_though_holidays_are_named(size):
    assert run(pd.date_range("2025-12-01", periods=size), 5, holidays="US", horizon=1)[1].iloc[
        0
    ] == pytest.approx(5)


def test_an_eve_that_is_missing_as_every_months_last_day_is_was_not_closed():
    days = pd.date_range("2019-01-01", "2025-12-21")
    days = days[~days.is_month_end | (days.year < 2021)]
    ahead = run(days, 100 + noise(len(days), 3), holidays="DE-NW", horizon=10)[1]
    assert ahead["2025-12-31"] == pytest.approx(100, abs=10)


@pytest.mark.parametrize("winters", [range(2012, 2016), range(2012, 2026)], ids=["long ago", "still"])
def test_a_flood_last_june_is_no_rule_though_the_winters_were_closed(winters):
    days = pd.date_range("2012-03-01", "2025-05-28")
    shut = (days.year.isin(winters) & (days.month == 1)) | ((days >= "2024-06-03") & (days < "2024-06-08"))
    ahead = run(days[~shut], 100 + noise((~shut).sum(), 3), horizon=12)[1]
    assert ahead.min() > 85


def test_a_rush_off_season_is_measured_on_the_off_seasons_level():
    days = pd.date_range("2018-01-01", "2025-12-20")
    summer = 20 + 2_000 * np.sin(np.pi * days.day_of_year.to_numpy() / 366) ** 6
    rush = np.where((days.strftime("%m%d") >= "1226") | (days.day_of_year == 1), 10, 1)
    table = run(days, summer * rush * np.exp(noise(len(days), 0.25)), holidays="FR", horizon=11)[0].tables[
        "forecast"
    ]
    assert table["forecast"][5:].between(100, 400).all() and table["upper"].max() < 2_000


def test_a_figure_that_is_a_day_late_falls_on_the_day_after_every_holiday():
    days = pd.date_range("2020-03-01", "2022-08-11")
    worked = np.where(off_in("IT", days) | (days.day_of_week == 6), 30, 100)
    _, ahead = run(days, np.roll(worked, 1) * (1 + noise(len(days), 0.04)), holidays="IT", horizon=6)
    assert ahead["2022-08-15":].tolist() == pytest.approx([30, 30, 100], abs=15)


def test_a_date_through_which_two_holidays_moved_is_not_closed():
    days = pd.bdate_range("2016-02-01", "2021-01-26")
    days = days[~off_in("KR", days) & ~days.isin(pd.to_datetime(["2018-01-27", "2019-01-27"]))]
    days = days.delete(slice(600, 612))
    assert run(days, 100 + noise(len(days), 3), holidays="KR", horizon=2)[1].tolist() == pytest.approx(
        [100, 100], abs=8
    )


@pytest.mark.parametrize("place", ["AR", "CL", "BR", "DE", "GB"])
def test_the_eves_are_named_though_a_country_lists_them_for_its_banks(place):
    days = pd.date_range("2021-03-01", "2021-12-22")
    named = run(days, 100 + noise(len(days)), holidays=place, horizon=9)[0].tables["forecast"]["holiday"]
    assert "Christmas Eve" in named[1] and "New Year's Eve" in named[8]


def test_a_holiday_with_no_row_had_nothing_in_the_past_that_is_shown():
    days = pd.date_range("2022-06-01", "2025-04-22")
    days = days[~off_in("DE", days)]
    past = run(days, 100 + noise(len(days)), holidays="DE-BE")[0].tables["fitted"].set_index("time")
    assert past["actual"]["2025-04-18"] == 0


def test_the_finding_counts_the_older_shocks_that_the_note_counts():
    sales = 100 + noise(len(DAYS))
    sales[[100, 333, 1_400]] = 300
    assert "So are 2 days from over a year ago." in run(DAYS, sales)[0].findings[1]


def test_a_closed_holidays_day_in_lieu_has_no_upper_end_far_above_an_ordinary_day():
    days = pd.date_range("2021-02-01", "2022-04-27")
    sales = np.where(off_in("MY", days), 0.5, 100) * np.exp(noise(len(days), 0.3))
    table = run(days, sales, holidays="MY-10", horizon=14)[0].tables["forecast"]
    assert table["upper"].max() < 1.5 * table["upper"][table["holiday"] == ""].max()


def test_seasons_that_grow_with_a_fast_growing_series_keep_their_shape():
    months = np.arange(96)
    true = 1_000 * 1.03**months * np.resize([0.4, 0.6, 1, 0.8, 0.8, 0.8, 0.9, 1, 1, 1.1, 1.8, 4], 96)
    _, ahead = run(pd.date_range("2019-01-01", periods=84, freq="MS"), true[:84] * np.exp(noise(84, 0.08)))
    assert ahead.iloc[0] == pytest.approx(true[84], rel=0.2)


def test_a_coming_holidays_stated_share_is_the_one_in_its_forecast():
    drops = 80 * (DAYS == "2025-12-25") + 20 * DAYS.isin(pd.to_datetime(["2023-12-25", "2024-12-25"]))
    result, ahead = run(DAYS[:-20], (100 - drops + noise(len(DAYS), 2))[:-20], holidays="US", horizon=20)
    share = result.tables["effects"].set_index("input").loc["Christmas Day", "share"]
    amount = result.tables["effects"].set_index("input").loc["Christmas Day", "effect"]
    assert [100 * (1 + share), 100 + amount] == pytest.approx([ahead["2026-12-25"]] * 2, abs=3)


def test_one_odd_last_week_does_not_set_a_far_holidays_size():
    days = DAYS[DAYS <= "2026-11-29"]
    easters = days.isin(pd.to_datetime([easter(year) for year in range(2023, 2027)]))
    values = 100 * np.where(easters, 1.5, 1) * np.where(days == "2026-11-29", 0.3, 1) + noise(len(days), 3)
    _, ahead = run(days, values, holidays="AU-NSW", horizon=130)
    assert ahead["2027-03-28"] / ahead["2027-03-14"] == pytest.approx(1.5, abs=0.2)


def test_holidays_that_do_nothing_are_seldom_named():
    named = [
        "move Sales most"
        in " ".join(run(DAYS[:800], 80 + noise(800, 9, seed), holidays="PR", horizon=7)[0].findings)
        for seed in range(10)
    ]
    assert sum(named) <= 1


def test_each_holidays_effect_says_what_size_of_day_it_is_on():
    values = np.where(DAYS < "2026-08-01", 1_000, 100) * np.where(
        DAYS.strftime("%m%d").isin(["0704", "1225"]), 0.5, 1
    )
    result, _ = run(DAYS[:-20], (values + noise(len(DAYS)))[:-20], holidays="US", horizon=20)
    ordinary = result.tables["effects"].set_index("input")["ordinary"]
    assert ordinary[["Independence Day", "Christmas Day"]].tolist() == pytest.approx([1_000, 100], rel=0.15)


def test_a_series_that_has_never_stopped_is_not_forecast_to_on_a_holiday():
    days = pd.date_range("2021-05-01", "2022-09-20")
    week = np.select([days.day_of_week == 6, days.day_of_week == 5], [0.1, 0.4], 1)
    values = (
        1_000
        * np.where(off_in("DE", days), 0.3 * np.minimum(week, 0.3), week)
        * np.exp(noise(len(days), 0.05))
    )
    assert run(days, values, holidays="DE", horizon=20)[1]["2022-10-03"] > values.min() / 3
