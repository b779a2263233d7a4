"""Where a label decides the answer, an unmistakable word settles it, and anything less is asked."""

import io
import sys

import numpy as np
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.cli import main

RANDOM = np.random.default_rng(0)
TREATED = np.arange(1_200) % 2 == 0
BOUGHT = RANDOM.random(1_200) < 0.2 + 0.2 * TREATED
GAIN = 100 * (BOUGHT[TREATED].mean() - BOUGHT[~TREATED].mean())
RETAIL = sm.sample("retail", 2_500)


def trial(control, offer, no="no", yes="yes"):
    arms, bought = np.where(TREATED, offer, control), np.where(BOUGHT, yes, no)
    return pd.DataFrame({"Age": np.arange(1_200) % 47, "Arm": arms, "Bought": bought})


def asked(analysis, *data, **options):
    with pytest.raises(sm.SheetminerError) as caught:
        analysis(*data, **options)
    return caught.value.option, sorted(caught.value.choices)


@pytest.mark.parametrize(
    "labels",
    [
        ("No offer", "Discount"),
        ("No E-Mail", "Mens E-Mail"),
        ("nein", "ja", "nein", "ja"),
        ("Kontrollgruppe", "Brief"),
        ("Sans remise", "Remise", "non", "oui"),
        ("クーポンなし", "クーポン", "いいえ", "はい"),
        ("对照组", "实验组", "否", "是"),
    ],
    ids=ascii,
)
def test_an_unmistakable_control_gives_the_right_sign_and_is_named(labels):
    findings = " ".join(
        sm.uplift(trial(*labels), target="Bought", treatment="Arm", find_groups=False).findings
    )
    assert f"Against Arm = {labels[0]}, Arm = {labels[1]} changes" in findings
    assert f"by {GAIN:.2g} points" in findings


@pytest.mark.parametrize("labels", [("Blue", "Green"), ("A", "B"), ("F", "M"), ("No call", "No letter")])
def test_any_other_control_is_asked_for(labels):
    assert asked(sm.uplift, trial(*labels), target="Bought", treatment="Arm") == ("control", list(labels))


def test_no_money_is_spent_on_a_guess_at_the_response(tmp_path):
    renewed = np.where(RANDOM.random(600) < np.linspace(0.4, 1, 600), "Renewed", "Not renewed")
    table, terms = (
        pd.DataFrame({"Usage": np.linspace(0, 1, 600), "Status": renewed}),
        {"value": 10, "cost": 7},
    )
    model = sm.logistic(table, target="Status").save(tmp_path / "model.xlsx")
    assert asked(sm.campaign, table, model=model, **terms) == ("event", ["Not renewed", "Renewed"])
    named = sm.logistic(table, target="Status", event="Renewed")
    for more in ({}, {"event_rate": 0.6}):
        right = sm.campaign(table, model=named, **terms, **more).tables["list"]
        found = sm.campaign(table, model=model, event="Renewed", **terms, **more).tables["list"]
        assert found["row"].tolist() == right["row"].tolist() == list(range(600, 600 - len(right), -1))
        assert found["probability"].tolist() == pytest.approx(right["probability"].tolist())


def test_a_denominator_is_asked_for_unless_one_column_is_plainly_it():
    table = pd.DataFrame(
        {"Variant": [*"AB"], "Unique visitors": 1_000, "Page views": [3_000, 6_000], "Orders": [100, 150]}
    )
    options = {"by": "Variant", "value": "Orders"}
    assert asked(sm.compare_groups, table, **options) == ("out_of", ["Page views", "Unique visitors"])
    assert asked(
        sm.compare_groups,
        table.set_axis(["Variant", "x", "y", "Orders"], axis=1).drop(columns="y"),
        **options,
    )[1] == ["x"]
    plain = table.drop(columns="Page views").assign(**{"No order": [900, 850]})
    assert sm.compare_groups(plain, **options).tables["differences"]["difference"][0] == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("column", "left", "here"),
    [("Active", "no", "yes"), ("Aktiv", "nein", "ja"), ("Churned", 1, 0), ("Status", "Cancelled", "Active")],
)
def test_who_has_left_is_read_from_the_name_as_well_as_the_label(column, left, here):
    table = pd.DataFrame({"Days": np.arange(1, 102), column: [left] * 90 + [here] * 11})
    result = sm.survival(table, duration="Days", target=column)
    assert result.tables["lifetimes"]["median"][0] == 51
    assert f"{column} = {left} means having left" in result.findings[0]


@pytest.mark.parametrize("nobody", ["Walk-in Customer", "Cash Sale", "0", "Gast", "Front desk"])
def test_sales_to_nobody_make_no_customer(nobody):
    column = next(name for name in RETAIL if name.startswith("Customer"))
    walk_in = RETAIL.index % 5 == 0
    table, right = (RETAIL.assign(**{column: RETAIL[column].mask(walk_in, mark)}) for mark in (nobody, None))
    options = {}
    if nobody == "Front desk":
        assert asked(sm.rfm, table) == ("no_customer", [nobody, "none"])
        options = {"no_customer": nobody}
    pd.testing.assert_frame_equal(
        sm.rfm(table, **options).tables["segments"], sm.rfm(right).tables["segments"]
    )


def test_full_price_is_no_promotion():
    table = RETAIL.assign(Promotion=np.where(RETAIL["Date"].dt.day < 8, "Promo", "Full price"))
    right = table.assign(Promotion=table["Promotion"] == "Promo")
    pd.testing.assert_frame_equal(sm.clv(table).tables["promotions"], sm.clv(right).tables["promotions"])


def test_a_command_asks_at_a_terminal_and_otherwise_prints_what_to_add(tmp_path, monkeypatch, capsys):
    trial("Old blue", "Green").to_csv(data := tmp_path / "trial.csv", index=False)
    command = [
        "uplift",
        str(data),
        "--target",
        "Bought",
        "--treatment",
        "Arm",
        "-o",
        str(tmp_path / "out.xlsx"),
    ]
    assert main(command) == 2
    assert capsys.readouterr().err.endswith('Add one of these:\n  --control Green\n  --control "Old blue"\n')
    monkeypatch.setattr(sys, "stdin", io.StringIO("9\n2\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert main(command) == 0
    assert "Against Arm = Old blue, Arm = Green" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("case", ["a total", "a running total", "a total by region"])
def test_a_stock_is_not_added_up_over_a_month_for_the_sake_of_its_name(case):
    days, daily = pd.date_range("2025-01-01", "2025-12-31"), np.random.default_rng(0).integers(50, 150, 365)
    name, values = ("Total sales", daily.cumsum()) if "running" in case else ("Total in hospital", daily)
    table = pd.DataFrame({"Date": days, name: values})
    if "region" in case:
        table = pd.concat([table.assign(Region=one) for one in "NS"])
    with pytest.raises(sm.SheetminerError, match="can be added up") as question:
        sm.forecast(table, value=name, frequency="month")
    assert "mean" in question.value.choices


def test_an_amount_that_does_not_grow_with_the_quantity_is_queried():
    random = np.random.default_rng(0)
    dish, units = random.integers(0, 12, 300), random.integers(1, 4, 300)
    days = pd.date_range("2026-01-01", periods=300)
    lines = pd.DataFrame({"Date": days, "Dish": [f"d{one}" for one in dish], "Count": units})
    with pytest.raises(sm.SheetminerError, match="price of one unit") as refusal:
        sm.sales(lines.assign(Amount=5 + dish))
    assert refusal.value.option == "amount"
    for result in (
        sm.sales(lines.assign(Amount=5 + dish), price="Amount"),
        sm.sales(lines.assign(Amount=(5 + dish) * units, Stamp=days + pd.Timedelta(hours=9))),
    ):
        assert result.tables["months"]["sales"].sum() == ((5 + dish) * units).sum()


def test_a_finding_says_when_a_basket_is_all_that_a_customer_ever_bought():
    result = sm.rules(sm.sample("retail", 2_000)[["Customer", "Category"]].dropna())
    assert 'same "Customer"' in result.findings[-1]


def test_an_orders_total_on_each_line_is_queried_though_a_few_differ_and_orders_have_no_number():
    moments = pd.date_range("2026-01-01 09:00", periods=100, freq="7h")
    lines = pd.DataFrame({"Date": moments, "Amount": 10 + np.arange(100) % 17}).loc[np.arange(100).repeat(3)]
    lines.iloc[0, 1] = 1
    with pytest.raises(sm.SheetminerError, match="total of the whole order") as refusal:
        sm.sales(lines)
    assert refusal.value.option == "amount"


def test_the_last_of_a_month_is_taken_for_each_region_and_not_for_any_one_of_them():
    days = pd.date_range("2025-01-01", "2025-12-31")
    table = pd.concat(
        pd.DataFrame({"Date": days, "Region": name, "Cases": size}) for name, size in (("N", 10), ("W", 30))
    )
    found = sm.forecast(table, value="Cases", frequency="month", aggregate="last", horizon=1)
    assert found.tables["forecast"]["forecast"].tolist() == pytest.approx([10, 30])


def test_o_beside_n_is_oui_and_beside_another_letter_is_asked_about():
    ticks = pd.DataFrame({"Lecture": list("OONO") * 10, "Musique": list("OONN") * 10})
    assert sm.rules(ticks).tables["items"]["item"].tolist() == ["Lecture", "Musique"]
    spells = pd.DataFrame({"Days": range(1, 41), "State": list("OC") * 20})
    with pytest.raises(sm.SheetminerError, match="means having left"):
        sm.survival(spells, duration="Days", target="State")


def test_a_column_with_a_level_for_every_few_rows_is_no_input_even_in_a_small_table():
    table = pd.DataFrame({"id": np.arange(76) // 2, "x": np.arange(76.0) % 5, "y": np.arange(76.0) % 11})
    assert sm.linear(table, target="y", find_groups=False).model.columns == ["x"]


STORES = pd.DataFrame(
    {
        "Date": pd.to_datetime(["2026-01-01", "2026-01-02"] * 2),
        "Store": [*"AABB"],
        "Sales": [10, 30, 50, 70],
        "Price": [2.0, 4.0, 6.0, 10.0],
        "Stock": [100, 200, 300, 500],
    }
)


@pytest.mark.parametrize(
    ("value", "by", "heading", "right"),
    [
        ("Sales", "Store", "sum", [40, 120]),
        ("Price", "Store", "mean", [3, 8]),
        ("Stock", "Store", "mean", [150, 400]),
        ("Stock", "Date", "sum", [400, 700]),
    ],
)
def test_amounts_add_up_and_prices_do_not_and_a_stock_does_at_one_time(value, by, heading, right):
    result = sm.summarise(STORES, by=[by], values=[value], period="day")
    assert result.tables[result.main][f"{value} {heading}"].tolist() == right
    if by == "Store":
        charted = sm.chart(STORES, kind="bar", inputs=[by], value=value)
        assert sorted(charted.tables[charted.main].iloc[:, 1]) == right


def test_a_level_in_doubt_is_asked_about_before_it_is_summarised():
    days = pd.date_range("2026-01-01", periods=90)
    table = pd.DataFrame({"Date": days, "Total sales": np.arange(100, 190).cumsum()})
    assert asked(sm.summarise, table, by=["Date"], values=["Total sales"], period="month") == (
        "functions",
        ["max", "mean", "sum"],
    )


def test_daily_counts_are_not_compared_as_they_are_where_the_groups_differ_in_size():
    visitors = np.repeat([1_000, 2_000], 14) + np.arange(28)
    table = pd.DataFrame({"Page": [*"A" * 14, *"B" * 14], "Visitors": visitors})
    table["Orders"] = np.repeat([100, 150], 14) + np.arange(28) % 2
    options = {"by": "Page", "value": "Orders", "control": "A"}
    assert asked(sm.compare_groups, table, **options) == ("out_of", ["Orders", "Visitors"])
    found = {
        one: sm.compare_groups(table, out_of=one, **options).tables["differences"]["difference"][0]
        for one in ("Orders", "Visitors")
    }
    assert found == pytest.approx({"Orders": 50, "Visitors": 150.5 / 2020.5 - 100.5 / 1006.5})


def test_survival_finds_its_columns_by_name_and_otherwise_asks():
    table = pd.DataFrame({"Tenure": np.arange(1, 102), "Age": 30 + np.arange(101) % 7})
    table["Churned"], table["Married"] = np.arange(101) < 90, np.arange(101) % 2
    assert sm.survival(table).tables["lifetimes"]["median"][0] == 51
    assert asked(sm.survival, table.rename(columns={"Tenure": "t"})) == ("duration", ["Age", "t"])
    assert asked(sm.survival, table.rename(columns={"Churned": "c"})) == ("target", ["Married", "c"])


@pytest.mark.parametrize(("no", "yes", "other"), [("N", "O", "Nb"), (0, 1, "Total"), (0, 1, "Age")])
def test_a_count_beside_ticks_is_no_item(no, yes, other):
    ticks = RANDOM.random((60, 3)) < 0.5
    table = pd.DataFrame(np.where(ticks, yes, no), columns=["Cinéma", "Lecture", "Sport"])
    found = sm.rules(table.assign(**{other: ticks.sum(axis=1)})).tables["items"]["item"]
    assert sorted(found) == ["Cinéma", "Lecture", "Sport"]


def test_the_order_and_the_item_are_asked_for_as_a_pair():
    lines = pd.DataFrame({"Order No": np.arange(60) // 3, "x": [*"abcd"] * 15, "y": [*"uvw"] * 20})
    assert asked(sm.rules, lines) == ("inputs", ["Order No, x", "Order No, y"])
    assert sorted(sm.rules(lines, inputs="Order No, x").tables["items"]["item"]) == [*"abcd"]


@pytest.mark.parametrize("marks", [[0.5, 0.6, 0.7, 0.9], [5, 4.5, 5, 5], [100, 100, 12.5, 100]])
def test_shares_and_marks_are_averaged_under_any_name(marks):
    table = pd.DataFrame({"Group": [*"AAAB"], "Qz": marks})
    assert sm.summarise(table, by="Group", values="Qz").tables["rows"]["Qz mean"].tolist() == pytest.approx(
        [sum(marks[:3]) / 3, marks[3]]
    )


def test_a_number_of_unknown_meaning_is_ranked_by_its_mean_too_and_a_group_of_blanks_is_not_ranked():
    result = sm.summarise(
        pd.DataFrame({"Group": [*"AAABC"], "Qz": [3, 4, 3, 7, None]}), by="Group", values="Qz"
    )
    assert result.tables["rows"]["Qz sum"].tolist() == [10, 7, 0]
    assert "highest (10) for Group = A. It is lowest (7)" in result.findings[0]
    assert "mean of Qz is highest (7) for Group = B" in result.findings[0]


def test_an_amount_that_was_read_as_text_is_not_counted_in_place_of_its_sum(tmp_path):
    (file := tmp_path / "t.csv").write_text(
        "Volume,Price,Usage\n1200,71円,3 kg\n000,9円,5 kg\n34000,10円,4 kg\n", "utf-8"
    )
    found = sm.summarise(file, values=["Volume", "Price"]).tables["rows"]
    assert found[["Volume sum", "Price mean"]].iloc[0].tolist() == [35_200, 30]
    with pytest.raises(sm.SheetminerError, match="3 kg"):
        sm.summarise(file, values="Usage")


def test_rows_of_one_date_are_not_added_up_on_the_look_of_their_values():
    months = pd.date_range("2024-01-01", periods=24, freq="MS").repeat(5)
    table = pd.DataFrame({"Date": months, "Line": [*"abcde"] * 24, "Qz": RANDOM.integers(0, 60, 120)})
    assert asked(sm.forecast, table, value="Qz")[0] == "aggregate"


def test_another_version_of_the_amount_is_asked_about_and_other_money_is_named():
    lines = RETAIL[["Date", "Amount"]]
    paid = lines.assign(**{"Amount paid": lines["Amount"].where(lines.index % 3 > 0, 0)})
    assert asked(sm.sales, paid) == ("amount", ["Amount", "Amount paid"])
    taxed = sm.sales(lines.assign(**{"Tax amount": lines["Amount"] / 5}))
    assert [one.column for one in taxed.notices if one.code == "deciding_choice"] == ["Amount"]


def test_a_table_with_no_dates_is_not_offered_any_column_as_its_date():
    donors = pd.DataFrame(
        {"Qz": np.arange(60) % 9, "Gifts": np.arange(60) % 4 + 1, "Total": np.arange(60) * 1.5}
    )
    assert asked(sm.sales, donors) == ("date", [])
    assert asked(sm.rfm, donors)[0] == "recency"


@pytest.mark.parametrize("is_real", [False, True])
def test_a_list_from_a_model_that_did_not_beat_guessing_opens_with_that(is_real, tmp_path):
    x = np.linspace(0, 1, 400)
    table = pd.DataFrame({"x": x, "Bought": np.random.default_rng(0).random(400) < (x if is_real else 0.3)})
    model = sm.logistic(table, target="Bought").save(tmp_path / "model.xlsx")
    for result in (sm.score(table, model=model), sm.campaign(table, model=model, value=9, cost=3)):
        assert ("could not be shown" in result.findings[0]) != is_real


def test_an_invoice_is_an_amount_where_its_numbers_are_spread_like_one():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"Fatura": random.lognormal(6.4, 0.4, 500).round(), "x": random.normal(size=500)})
    assert sm.summarise(rows, values="Fatura").tables["rows"].iloc[0, -1] == rows["Fatura"].sum()
    numbered = rows.assign(Fatura=random.integers(1_000, 1_300, 500))
    assert sm.describe(numbered).schema["role"][0] == "order"


def test_a_daily_count_under_the_name_of_a_place_is_added_up():
    days = pd.date_range("2026-01-01", periods=90)
    rows = pd.DataFrame({"Tag": days, "Wolbecker Straße": np.random.default_rng(0).integers(0, 30, 90)})
    found = sm.summarise(rows, values="Wolbecker Straße").tables["rows"]
    assert found.iloc[0, -1] == rows["Wolbecker Straße"].sum()


def test_one_stray_class_is_set_aside_and_is_not_the_event():
    bank = sm.sample("bank", 1_000)[["Income", "Personal Loan"]]
    bank["Personal Loan"] += 1
    stray = pd.concat([bank, bank[:1].assign(**{"Personal Loan": 0})], ignore_index=True)
    found, right = (sm.logistic(one, target="Personal Loan") for one in (stray, bank))
    assert found.tables["coefficients"].equals(right.tables["coefficients"])
    assert "rows_left_out" in [one.code for one in found.notices]


def test_a_scorecard_asks_which_class_is_bad_where_most_rows_have_the_yes():
    bank = sm.sample("bank", 400)
    approved = bank[["Income"]].assign(Approved=np.where(bank["Personal Loan"], "No", "Yes"))
    with pytest.raises(sm.SheetminerError) as question:
        sm.scorecard(approved, target="Approved")
    assert (question.value.option, question.value.choices) == ("event", ["No", "Yes"])


def test_a_price_beside_a_quantity_is_not_offered_as_the_amount():
    lines = pd.DataFrame(
        {"Date": pd.date_range("2026-01-01", periods=60), "List price": 5.0, "Qty": [1, 3] * 30}
    )
    with pytest.raises(sm.SheetminerError) as question:
        sm.sales(lines)
    assert (question.value.option, question.value.choices) == ("price", ["List price"])


def test_those_still_here_are_counted_up_to_the_last_day_that_is_known_to_have_passed():
    joined = pd.date_range("2025-01-01", periods=40)
    rows = pd.DataFrame(
        {"Joined": joined, "Left": (joined + pd.Timedelta(days=9)).where(joined.day % 2 == 0)}
    )
    rows = rows.assign(**{"Last login": pd.Timestamp("2025-06-01"), "Renewal": pd.Timestamp("2026-01-01")})
    found, right = (sm.survival(rows, start="Joined", end="Left", as_of=day) for day in (None, "2025-06-01"))
    assert found.tables["curve"].equals(right.tables["curve"])


def test_a_second_version_of_the_amount_is_asked_about_whatever_its_name_but_a_unit_price_is_not():
    random = np.random.default_rng(0)
    units, price = random.choice([1, 1, 2, 3], 200), random.uniform(5, 50, 200).round(2)
    lines = pd.DataFrame({"Date": pd.date_range("2026-01-01", periods=200), "Price": price})
    lines["Total Price"] = units * price
    sm.sales(lines)
    lines["Price after discount"] = lines["Total Price"] * random.choice([1, 1, 0.9], 200)
    with pytest.raises(sm.SheetminerError) as question:
        sm.sales(lines)
    assert question.value.choices == ["Total Price", "Price after discount"]


def test_a_flag_called_cens_is_asked_about():
    rows = pd.DataFrame({"Months": np.arange(40.0) % 9 + 1, "cens": [0, 1] * 20})
    with pytest.raises(sm.SheetminerError) as question:
        sm.survival(rows, duration="Months")
    assert (question.value.option, question.value.choices) == ("event", ["0", "1"])


def test_in_a_row_for_each_year_the_name_of_a_person_heads_a_count():
    rows = pd.DataFrame({"年度": range(2010, 2022), "学生会員": 2_000 + np.arange(12) ** 2 * 7})
    found = sm.summarise(rows, by="年度", values="学生会員").tables["rows"]
    assert found.iloc[:, -1].tolist() == rows["学生会員"].tolist()


@pytest.mark.parametrize(
    ("name", "heading"), [("Tax 5%", "sum"), ("Tax %", "mean"), ("Loan Amount Term", "mean")]
)
def test_a_rate_in_a_name_is_told_from_the_name_of_a_rate(name, heading):
    rows = pd.DataFrame({"Branch": ["A", "B"] * 10, name: np.arange(20.0) * 12})
    assert list(sm.summarise(rows, by="Branch", values=name).tables["rows"])[-1] == f"{name} {heading}"


def test_an_amount_with_an_unknown_word_in_its_name_has_its_mean_beside_its_sum():
    rows = pd.DataFrame({"Site": ["A", "A", "A", "B"], "Sales quux": [10, 20, 30, 40]})
    assert (
        "mean of Sales quux is highest (40)" in sm.summarise(rows, by="Site", values="Sales quux").findings[0]
    )


def test_baskets_are_orders_where_a_table_also_has_customers():
    lines = pd.DataFrame({"Invoice No": np.arange(60) // 2, "Customer ID": np.arange(60) // 10})
    found = sm.rules(lines.assign(Product=["tea", "milk", "jam", "bread"] * 15)).tables["rules"]
    assert set(found["support"]) == {0.5}


def test_the_rate_of_a_label_is_compared_and_not_that_of_its_denial():
    rows = pd.DataFrame({"Arm": ["A", "B"] * 20, "Choice": ["buy"] * 30 + ["not buy"] * 10})
    assert sm.compare_groups(rows, by="Arm", value="Choice").tables["groups"]["mean"].tolist() == [0.75, 0.75]


def test_a_transaction_code_with_a_few_values_is_no_order():
    lines = sm.sample("retail", 2_000)[["Date", "Customer", "Amount"]]
    coded = lines.assign(**{"Transaction code": ["AB", "CM"] * 1_000})
    assert sm.rfm(coded).findings == sm.rfm(lines).findings


def test_years_under_an_unknown_name_go_with_their_months():
    rows = pd.DataFrame(
        {"vano": np.repeat(range(2020, 2024), 12), "Month": [*range(1, 13)] * 4, "Sales": 5.0}
    )
    assert sm.forecast(rows, value="Sales").tables["forecast"]["time"][0] == pd.Timestamp("2024-01-01")


def test_a_table_of_counts_is_asked_about():
    rows = pd.DataFrame(
        {"Headline": [*"AABB"], "Click": ["Click", "No-click"] * 2, "Rate": [14, 986, 8, 992]}
    )
    with pytest.raises(sm.SheetminerError) as question:
        sm.compare_groups(rows, by="Headline", value="Click")
    assert (question.value.option, question.value.choices) == ("counts", ["Rate"])


def test_order_lines_stay_order_lines_beside_two_groupings_that_share_a_name():
    kinds = np.array(["bread", "milk", "meat", "jam"] * 30)
    lines = pd.DataFrame({"basket_id": np.arange(120) // 2 + 500, "product_id": np.arange(120) % 20 + 900})
    lines = lines.assign(department=np.where(kinds == "meat", "meat", "grocery"), product_category=kinds)
    with pytest.raises(sm.SheetminerError) as question:
        sm.rules(lines)
    assert set(question.value.choices) == {"basket_id, product_category", "basket_id, product_id"}
    assert "60 baskets" in " ".join(sm.rules(lines, roles="product_category=item").findings)


def test_beside_the_standard_offer_one_with_no_limit_may_be_the_treatment():
    table = sm.sample("trial", 600)
    table["Offer"] = np.resize(["No limit", "Standard"], len(table))
    with pytest.raises(sm.SheetminerError) as asked:
        sm.uplift(table, target="Bought", treatment="Offer")
    assert sorted(asked.value.choices) == ["No limit", "Standard"]


def lines_with(**discount):
    days = pd.date_range("2026-01-01", periods=4)
    return pd.DataFrame(
        {"Date": days, "Customer": [*"abcd"], "Quantity": [1, 2, 3, 4], "Unit Price": 10.0, **discount}
    )


@pytest.mark.parametrize(
    ("column", "values", "way", "total"),
    [
        ("Discount", [0, 0.1, 0, 0.25], None, 100 - 2 - 10),
        ("Rabatt %", [0, 10, 0, 25], None, 100 - 2 - 10),
        ("Discount", [0, 2, 0, 3], "unit", 100 - 4 - 12),
        ("Discount", [0, 2, 0, 3], "line", 100 - 2 - 3),
        ("Discount", [0, 2, 0, 3], "none", 100),
        ("Discount", [0, 1, 0, 1], None, 100),
    ],
)
def test_a_discount_comes_off_a_price_times_a_quantity(column, values, way, total):
    found = sm.rfm(lines_with(**{column: values}), discount=way)
    assert found.tables[found.main]["monetary"].sum() == pytest.approx(total)


def test_a_discount_that_may_be_money_or_a_percentage_is_asked_about():
    with pytest.raises(sm.SheetminerError) as asked:
        sm.sales(lines_with(Discount=[0, 2, 0, 3]))
    assert (asked.value.option, list(asked.value.choices)) == (
        "discount",
        ["percent", "unit", "line", "none"],
    )


@pytest.mark.parametrize("rows", [12, 10], ids=["every cell", "zeros left out"])
def test_a_table_of_counts_is_known_with_further_labels(rows):
    table = pd.MultiIndex.from_product([["a", "b"], ["yes", "no"], [*"xyz"]], names=["Arm", "Won", "Age"])
    table = table.to_frame(index=False).assign(Freq=np.arange(12) * 7 % 31 + 5).head(rows)
    with pytest.raises(sm.SheetminerError) as asked:
        sm.compare_groups(table, by="Arm", value="Won")
    assert (asked.value.option, list(asked.value.choices)) == ("counts", ["Freq"])


def test_a_running_total_of_each_country_is_not_added_up_unasked():
    random = np.random.default_rng(0)
    table = pd.concat(
        pd.DataFrame(
            {"Land": land, "Date": pd.date_range("2026-01-01", periods=30), "Cases": random.poisson(rate, 30)}
        )
        for land, rate in zip("abc", (0.2, 1, 40), strict=True)
    )
    assert (
        sm.summarise(table, by="Land", values="Cases").tables["rows"]["Cases sum"].sum()
        == table["Cases"].sum()
    )
    with pytest.raises(sm.SheetminerError, match="running total"):
        sm.summarise(
            table.assign(Cases=table.groupby("Land")["Cases"].cumsum())[::-1], by="Land", values="Cases"
        )


def test_dates_that_are_written_as_numbers_are_grouped_by_period():
    days = pd.date_range("2025-01-01", "2026-12-31")
    table = pd.DataFrame({"Zq": days.strftime("%Y%m%d").astype(int), "Sales": 1, "Shop": "a"})
    assert sm.summarise(table, by="Zq", period="year").tables["rows"]["rows"].tolist() == [365, 365]


def test_the_item_of_an_order_line_is_never_what_its_whole_order_shares():
    orders = np.repeat(np.arange(100, 160), 2)
    table = pd.DataFrame(
        {
            "InvoiceId": orders,
            "TrackId": np.resize([7, 8, 7, 9], 120),
            "Country": np.where(orders % 3, "DE", "FR"),
        }
    )
    rules = sm.rules(table).tables["rules"]
    assert set(rules["support"]) == {0.5}
    with pytest.raises(sm.SheetminerError) as asked:
        sm.rules(
            pd.DataFrame({"id": [f"A-{one}" for one in orders], "name": [*"pqr"] * 40, "size": [*"SL"] * 60})
        )
    assert list(asked.value.choices) == ["id, name", "id, size"]


def test_an_id_that_was_known_by_its_values_is_still_one_when_run_again():
    bank = sm.sample("bank", 1_000).drop(columns="ID").assign(Zq=np.random.default_rng(0).permutation(1_000))
    again = sm.rerun(
        sm.logistic(bank, target="Personal Loan"), bank.head(400).assign(Zq=lambda t: t["Zq"] ** 2)
    )
    assert "Zq" not in again.model.columns


def test_uplift_claims_no_difference_between_rows_that_it_cannot_measure():
    random = np.random.default_rng(0)
    card = random.choice(["None", "Joke", "Ad"], 600)
    table = pd.DataFrame({"Card": card, "Joke": card == "Joke", "Ad": card == "Ad"})
    table["Tip"] = random.random(600) < np.where(card == "Joke", 0.6, 0.2)
    assert "undefined" not in " ".join(sm.uplift(table, target="Tip", treatment="Card").findings)


@pytest.mark.parametrize("name", ["Total Sales", "Zq"])
@pytest.mark.parametrize("times", ["2026-03", "2026-W05", "20260331", "a year and a month"])
def test_a_running_total_is_known_however_its_times_are_written(name, times):
    months = pd.date_range("2022-01-01", periods=48, freq="MS")
    written = {
        "2026-03": {"When": months.strftime("%Y-%m")},
        "2026-W05": {"When": months.strftime("%G-W%V")},
        "20260331": {"When": months.strftime("%Y%m%d").astype(int)},
        "a year and a month": {"Year": months.year, "Month": months.month},
    }
    totals = np.random.default_rng(0).gamma(3, 40, 48).cumsum().round(2)
    with pytest.raises(sm.SheetminerError, match="running total"):
        sm.summarise(
            pd.DataFrame({**written[times], name: totals}).sample(frac=1, random_state=0), values=name
        )


def test_months_that_are_written_as_text_are_grouped_by_year():
    table = pd.DataFrame(
        {"Month": pd.date_range("2024", periods=24, freq="MS").strftime("%Y-%m"), "Sales": [5, 3] * 12}
    )
    assert sm.summarise(table, by="Month", values="Sales", period="year").tables["rows"][
        "Sales sum"
    ].tolist() == [48, 48]


def test_counts_under_n_are_added_up_though_no_two_are_alike():
    counts = np.random.default_rng(0).choice(500_000, 400, replace=False)
    table = pd.DataFrame({"Line": "A", "Zone": "B", "n": counts})
    assert sm.summarise(table, by="Line", values="n").tables["rows"]["n sum"][0] == counts.sum()


def test_a_table_of_counts_is_known_with_a_number_among_its_labels():
    table = pd.MultiIndex.from_product([["a", "b"], ["yes", "no"], [10, 15, 20]], names=["Arm", "Won", "Age"])
    with pytest.raises(sm.SheetminerError, match="table of counts"):
        sm.compare_groups(table.to_frame(index=False).assign(Freq=np.arange(12) ** 2), by="Arm", value="Won")


def test_a_level_that_has_stopped_is_not_averaged_in_as_zero():
    months = pd.date_range("2020-01-01", periods=60, freq="MS")
    table = pd.concat(
        pd.DataFrame({"Date": months[:size], "Market": market, "Zq": 20 + np.sin(np.arange(size)) / 10})
        for market, size in (("US", 60), ("EU", 30))
    )
    total = sm.forecast(table, value="Zq", by="Market").tables["total"]
    assert total["forecast"][0] == pytest.approx(20, abs=0.5)


def test_rows_called_total_that_sum_nothing_stay_though_their_codes_add_up():
    random = np.random.default_rng(0)
    table = pd.MultiIndex.from_product(
        [pd.date_range("2026", periods=12, freq="MS"), ["Total", "Peak day"], [1, 2, 5]],
        names=["Date", "Figure", "Line"],
    ).to_frame(index=False)
    table["Riders"] = random.integers(1_000, 9_000, len(table))
    assert sm.summarise(table, by="Figure").tables["rows"]["rows"].tolist() == [36, 36]
