"""Each column gets one role, from its name in any of nine languages or from its values."""

import numpy as np
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.schema.labels import opens_a_note
from sheetminer.schema.table import Schema

ROWS = 400
RANDOM = np.random.default_rng(0)
MEASURED, REPEATED = RANDOM.gamma(3, 40, ROWS).round(2), RANDOM.integers(1_000, 1_060, ROWS)
BANK = sm.sample("bank", ROWS).drop(columns="ID")


def meaning(name, values, **others):
    frame = pd.DataFrame({name: values, "a": 1, "b": 2, **others})
    return Schema(frame).meaning(frame[name])


@pytest.mark.parametrize(
    ("role", "values", "names"),
    [
        (
            "amount",
            MEASURED,
            "Net sales, UnitsSold, Sales per day, Open orders, TotalPrice, Gesamtpreis, Umsatz",
        ),
        (
            "amount",
            MEASURED,
            "Montant HT, Importe, Valor Final, Quantità, Omzet, 売上金額, 销售额, Number of orders",
        ),
        (
            "level",
            MEASURED,
            "Sales price, Temp (°C), Margin %, Avg_Order, Close, Cost per click, Inventory, MRR",
        ),
        (
            "level",
            MEASURED,
            "Lagerbestand, Preis, Prix unitaire, Precio, Valor Unitário, Voorraad, 単価, 库存",
        ),
        ("number", MEASURED, "Value, y, Pages, Separated, Valid, Grid"),
        (
            "customer",
            REPEATED,
            "Customer, CustomerID, Kundennummer, N° client, ID Cliente, Klantnr, 顧客番号, 客户编号",
        ),
        (
            "order",
            REPEATED,
            "Order Ref, InvoiceNo, Bestellnummer, Numéro de commande, Código Venda, 注文番号, 订单号",
        ),
        ("item", REPEATED, "SKU, Product Code, Artikelnummer, Codice prodotto, 商品コード"),
        ("category", REPEATED, "ZIP Code, PLZ, Store ID, Code postal, CODAGENTE, codempresa"),
        ("number", REPEATED % 3, "Member, Customer, RefBks, Codeine"),
        ("category", REPEATED % 2, "Member, Customer, RefBks"),
        ("category", REPEATED % 3 + 1, "race, Payment type, classtype, Tipo de cliente, Geschlecht"),
    ],
)
def test_a_name_gives_the_role(role, values, names):
    assert {name: meaning(name, values).role for name in names.split(", ")} == dict.fromkeys(
        names.split(", "), role
    )


@pytest.mark.parametrize(
    ("values", "is_id"),
    [
        (np.arange(ROWS) + 7_000, True),
        (RANDOM.permutation(np.r_[np.arange(ROWS - 1) * 2, 0]), True),
        (RANDOM.choice(9_000_000, ROWS, replace=False) + 1_000_000, True),
        (RANDOM.lognormal(12, 0.5, ROWS).round(), False),
        (RANDOM.normal(500_000, 80_000, ROWS).round(), False),
    ],
    ids=["counted", "one repeat", "drawn", "skewed amounts", "normal amounts"],
)
def test_a_whole_number_of_its_own_is_an_id_under_any_heading(values, is_id):
    assert meaning("Zq", values).identifies == is_id


@pytest.mark.parametrize("name", ["Order Ref", "Kundennummer", "Policy", "Zq"])
def test_an_id_gets_no_coefficient_and_no_sum(name):
    table = BANK.assign(**{name: RANDOM.permutation(ROWS) + 50_000})
    assert name not in set(sm.logistic(table, target="Personal Loan").tables["coefficients"]["term"])
    assert sm.summarise(table, values=name).tables["rows"][f"{name} count"].tolist() == [ROWS]


@pytest.mark.parametrize("name", ["Subscribers", "MRR", "Employees", "Lagerbestand", "Preis", "Zq"])
def test_a_level_is_averaged_by_month_or_asked_about(name):
    days = pd.date_range("2022-01-01", "2024-12-31")
    table = pd.DataFrame({"Date": days, name: 500 + RANDOM.normal(0, 5, len(days)).round()})
    if name == "Zq":
        with pytest.raises(sm.SheetminerError, match="can be added up") as question:
            sm.forecast(table, value=name, frequency="month")
        assert (question.value.option, question.value.choices[:2]) == ("aggregate", ["sum", "mean"])
    found = sm.forecast(table, value=name, frequency="month", roles="Zq=level" if name == "Zq" else None)
    assert found.tables["forecast"]["forecast"][0] == pytest.approx(500, abs=5)


@pytest.mark.parametrize(
    ("name", "spread"),
    [("Zq", 150), ("Number of Patients", 5), ("重症者数", 5)],
    ids=["noisy", "count", "ja"],
)
def test_days_are_not_added_up_unasked_unless_they_are_known_to_add_up(name, spread):
    days = pd.date_range("2022-01-01", "2024-12-31")
    table = pd.DataFrame(
        {"Date": days, name: np.random.default_rng(1).normal(500, spread, len(days)).round()}
    )
    with pytest.raises(sm.SheetminerError, match="Each month has several rows"):
        sm.forecast(table, value=name, frequency="month")
    found = sm.forecast(table, value=name, frequency="month", aggregate="mean")
    assert found.tables["forecast"]["forecast"][0] == pytest.approx(500, abs=25)


def test_a_count_with_fractions_is_averaged_over_regions():
    months = pd.date_range("2020-01-01", periods=36, freq="MS")
    table = pd.MultiIndex.from_product([months, list("ABC")], names=["Month", "Region"]).to_frame(index=False)
    table["Number of trains"] = table["Region"].map({"A": 2.5, "B": 9.5, "C": 30.0})
    found = sm.forecast(table, value="Number of trains")
    assert found.findings[0].startswith("Average Number of trains is forecast at 14")


@pytest.mark.parametrize("name", ["Warengruppe", "Product Group", "Category", "Wettercode"])
def test_the_number_of_a_group_is_a_label(name):
    assert meaning(name, REPEATED % 6).role == "category"


def test_baskets_are_found_among_order_lines_whose_items_are_numbers():
    lines = pd.DataFrame(
        {"orderID": np.arange(120) // 2, "productID": np.arange(120) % 6, "price": MEASURED[:120]}
    )
    found = sm.rules(lines.assign(Country=["Peru", "Peru", "Chad", "Chad"] * 30))
    assert found.findings[0].startswith("There are 60 baskets and 6 items")


def test_a_missing_value_code_is_one_to_every_analysis_and_to_the_stored_model(tmp_path):
    unknown = np.arange(ROWS) % 10 == 0
    coded, blank = (BANK.assign(Income=BANK["Income"].mask(unknown, mark)) for mark in (-999, np.nan))
    model, right = (sm.logistic(table, target="Personal Loan") for table in (coded, blank))
    pd.testing.assert_frame_equal(model.tables["coefficients"], right.tables["coefficients"])
    scores = sm.score(coded, model=model.save(tmp_path / "model.xlsx")).tables["scores"]
    assert scores["probability"].equals(sm.score(blank, model=right).tables["scores"]["probability"])
    means = [
        sm.describe(coded, inputs="Income", roles=roles).tables["columns"]["mean"][0]
        for roles in (None, "Income=level")
    ]
    assert means == pytest.approx([blank["Income"].mean(), coded["Income"].mean()])
    assert "-999 (code)" in sm.woe(coded, target="Personal Loan").tables["bins"]["bin"].tolist()


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (sm.correlate, {}),
        (sm.vif, {}),
        (sm.pca, {}),
        (sm.cluster, {"k": 3}),
        (sm.auto, {"target": "Personal Loan", "models": "logistic"}),
    ],
)
def test_a_missing_value_code_gives_what_a_blank_does(analysis, options, tmp_path):
    unknown = np.arange(ROWS) % 10 == 0
    coded, blank = (BANK.assign(Income=BANK["Income"].mask(unknown, mark)) for mark in (-999, np.nan))
    found, right = (analysis(table, **options) for table in (coded, blank))
    pd.testing.assert_frame_equal(found.tables[found.main], right.tables[right.main])
    assert ("values_changed", "Income", "roles") in [
        (one.code, one.column, one.option) for one in found.notices
    ]
    if analysis not in (sm.correlate, sm.vif):
        scored = sm.score(coded, model=found.save(tmp_path / "report.xlsx"), keep=False)
        expected = sm.score(blank, model=right, keep=False)
        last = expected.tables[expected.main].columns[-2:]
        pd.testing.assert_frame_equal(scored.tables[scored.main][last], expected.tables[expected.main][last])


@pytest.mark.parametrize("months", ["January February March April", "Jan Feb Mär Apr", "1月 2月 10月 11月"])
def test_months_stand_in_the_calendars_order(months):
    months = months.split()
    table = pd.DataFrame({"Month": sorted(months) * 2, "Shop": [*"aaaabbbb"], "Sales": 1})
    assert sm.summarise(table, by="Month").tables["rows"]["Month"].tolist() == months
    assert list(sm.summarise(table, by="Shop", across="Month").tables["rows"])[2:] == months


def test_order_lines_are_understood_in_portuguese_and_beside_a_name_that_only_contains_date():
    days = pd.date_range("2026-01-01", periods=60)
    lines = {
        "Código Venda": range(60),
        "Data": days,
        "Quantidade": 2,
        "Valor Unitário": 15,
        "Valor Final": 30,
    }
    by_month = {"Year": 2026, "Month": [1, 2] * 30, "Amount": 30, "Updated by": "Ana"}
    for table in (lines, by_month):
        assert "1,800" in sm.sales(pd.DataFrame(table)).findings[0]


def test_roles_overrule_and_follow_the_table_through_files_steps_and_reruns(tmp_path):
    BANK.assign(**{"Area Code": REPEATED % 5}).to_csv(data := tmp_path / "bank.csv", index=False)
    parted = sm.partition(data, roles={"area code": "number", "Family": "category", "Age": "id"})
    model = sm.logistic(parted.save(tmp_path / "parted.xlsx"), target="Personal Loan")
    for result in (model, sm.rerun(model.save(tmp_path / "model.xlsx"), data)):
        terms = set(result.tables["coefficients"]["term"])
        assert terms & {"Area Code", "Family", "Age"} == {"Area Code"}
        assert any(term.startswith("Family") for term in terms)
        assert result.schema.set_index("column").loc["Age"].tolist() == [
            "number",
            "id",
            "It is given in `roles`.",
        ]


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ("Age=years", "takes id, customer"),
        ("Education=amount", "does not hold numbers"),
        ("Agee=id", '"Age"'),
    ],
)
def test_a_role_that_cannot_be_is_refused(roles, words, tmp_path):
    BANK.to_csv(file := tmp_path / "bank.csv", index=False)
    for use, data in ((sm.describe, BANK), (sm.read, file), (sm.stack, [file, BANK])):
        with pytest.raises(sm.SheetminerError, match=words) as refusal:
            use(data, roles=roles)
        assert refusal.value.option == "roles"


def test_school_is_a_group_if_it_says_which_one_and_an_input_if_it_counts_years():
    random = np.random.default_rng(0)
    years = np.where(random.random(900) < 0.35, 12, random.integers(0, 19, 900))
    table = pd.DataFrame({"x": random.normal(size=900), "y": random.normal(size=900) + years})
    assert sm.linear(table.assign(school=years), target="y").model.columns == ["x", "school"]
    assert sm.linear(table.assign(school=np.arange(900) % 19), target="y").model.columns == ["x"]


@pytest.mark.parametrize("form", ["2024-{:02}", "{}/2024", "2024-W{:02}"])
def test_periods_that_are_written_as_text_are_times(form):
    table = pd.DataFrame({"k": [form.format(at) for at in range(1, 13)], "v": 1.5})
    assert sm.describe(table).schema["role"][0] == "time"


def test_the_roles_that_a_model_was_given_hold_for_its_new_rows(tmp_path):
    bank = sm.sample("bank", 300).drop(columns="ID").assign(Zq=np.arange(300) % 40)
    sm.logistic(bank, target="Personal Loan", roles="Zq=id").save(tmp_path / "m.xlsx")
    assert sm.score(bank, model=tmp_path / "m.xlsx").schema.set_index("column")["role"]["Zq"] == "id"


def test_numbered_regions_are_categories_and_an_area_is_not():
    table = pd.DataFrame({"Region": np.arange(60) % 9 + 1, "Area": np.arange(60) % 9 + 70})
    assert sm.describe(table).schema["role"].tolist() == ["category", "level"]


def test_a_flag_called_valid_is_an_input_and_no_partition():
    table = pd.DataFrame({"Valid": np.arange(200) % 2, "x": np.arange(200.0) % 7, "y": np.arange(200.0) % 11})
    assert sm.linear(table, target="y", find_groups=False).model.columns == ["Valid", "x"]


def test_a_note_is_known_by_its_first_word_whatever_follows_it():
    texts = ["source:ons", "notes", "end of report", "notebooks"]
    assert list(map(opens_a_note, texts)) == [True, True, True, False]


def test_a_sum_of_pay_or_of_any_unknown_number_comes_with_the_means():
    staff = pd.DataFrame({"Grade": ["Clerk"] * 9 + ["Chief"], "Salary": [30.5] * 9 + [90.5], "Vida": 60.5})
    found = sm.summarise(staff, by="Grade", values=["Salary", "Vida"])
    assert found.tables["rows"]["Salary sum"].tolist() == [90.5, 274.5]
    assert "mean of Salary is highest (90.5) for Grade = Chief" in found.findings[0]
    assert '"Salary" and "Vida"' in found.findings[0]


def test_a_column_of_refunds_is_named_even_where_the_amount_was_given():
    lines = pd.DataFrame({"Date": pd.date_range("2025-01-01", periods=40), "Amount": 10.5, "Refunds": 2.5})
    assert any('"Refunds" adds up to 100,' in one for one in sm.sales(lines, amount="Amount").findings)


@pytest.mark.parametrize(
    "labels",
    [
        ["1-10", "10-50", "50-100", "100-250"],
        ["<18", "18 to 24", "25 to 34", "35+", "Prefer not to say"],
        ["Under $5,000", "$5,000 - $9,999", "$10,000 - $99,999", "$100,000 or more"],
        ["500-1k", "1k-20k", "20k-1M"],
        ["bis 999 €", "1.000 - 2.499 €", "2.500 - 10.000 €"],
        ["0,5-1,5", "1,5-10", "10-12"],
        ["S", "M", "L"],
        ["Never", "Sometimes", "Often", "Always"],
        ["Disagree", "Neutral", "Agree", "Strongly agree"],
    ],
)
def test_bands_and_scales_are_summarised_in_their_own_order(labels):
    rows = sm.summarise(pd.DataFrame({"Qz": labels[::-1] * 3}), by="Qz").tables["rows"]
    assert rows["Qz"].tolist() == labels


@pytest.mark.parametrize("labels", [["1-2", "0-3", "2-2"], ["A1", "B2", "C3"], ["1-2-3", "4-5", "6-7"]])
def test_scores_and_codes_are_no_bands(labels):
    assert sm.describe(pd.DataFrame({"Qz": labels * 3})).schema["role"][0] == "category"


def test_the_first_sheet_has_the_mean_of_what_may_not_add_up():
    staff = pd.DataFrame({"Size": ["Large", "Small", "Small"], "Salary": [90.5, 30.5, 20.5]})
    shown = sm.summarise(staff, by="Size", values="Salary").summary[-1].frame
    assert shown.to_numpy().tolist() == [["Small", 51, 25.5], ["Large", 90.5, 90.5]]


def test_a_chart_and_a_total_of_forecasts_give_the_mean_of_a_number_of_unknown_meaning_too():
    days = pd.DataFrame({"Kind": ["Weekday"] * 5 + ["Weekend"] * 2, "Qz": [60.5] * 5 + [70.5] * 2})
    assert (
        "(Mean Qz) is 70.5, where Kind = Weekend"
        in sm.chart(days, kind="bar", inputs="Kind", value="Qz").findings[0]
    )
    years = pd.DataFrame({"Year": [*range(2000, 2012)] * 2, "Land": np.repeat(["A", "B"], 12)})
    found = sm.forecast(years.assign(Qz=np.repeat([2.5, 4.5], 12)), value="Qz", by="Land")
    assert "their average, 3.5," in found.findings[0]


@pytest.mark.parametrize("name", ["population", "población", "hightemp", "arr_delay"])
def test_what_does_not_add_up_over_the_years_is_averaged(name):
    table = pd.DataFrame({"Year": [2000, 2001, 2002] * 2, "Land": [*"AAABBB"], name: [10, 20, 60, 5, 5, 8]})
    assert sm.summarise(table, by="Land", values=name).tables["rows"][f"{name} mean"].tolist() == [30, 6]


def test_a_year_before_its_month_is_a_date(tmp_path):
    (file := tmp_path / "t.csv").write_text("Month,Sales\n2002 Jan,1\n2002 Feb,2\n2003 Jan,4\n")
    assert sm.summarise(file, by="Month", values="Sales", period="year").tables["rows"][
        "Sales sum"
    ].tolist() == [3, 4]


@pytest.mark.parametrize("labels", [["Q42010", "Q12011", "Q22011"], ["9/2025", "10/2025", "1/2026"]])
def test_periods_that_are_text_are_summarised_in_order_of_time(labels):
    result = sm.summarise(pd.DataFrame({"Qz": labels[::-1] * 2}), by="Qz")
    assert result.tables["rows"]["Qz"].tolist() == labels


@pytest.mark.parametrize(
    ("adds_up", "names"),
    [
        (
            True,
            "Staff Cost, Social Media Spend, Debt Payment, Education Budget, Apr Sales, Fördermittel",
        ),
        (
            True,
            "New Subscribers, Followers Gained, Number of Ratings, Anzahl Bewertungen, Gastos de personal",
        ),
        (False, "Sales Growth, Share of Revenue, Review Score, Tasa de ventas, Precio venta, Consumo medio"),
        (
            False,
            "Stock Value, New Balance, Cumulative Sales, Sales YTD, Staff Turnover, Max Temp",
        ),
        (False, "Price (in lakhs), 平均売上"),
        (
            None,
            "Growth Capex, Price Adjustment, Quality Issues, Ventas por tienda, Call Duration",
        ),
    ],
)
def test_the_head_of_a_name_says_whether_it_adds_up(adds_up, names):
    values = np.random.default_rng(0).lognormal(5, 1, ROWS).round(0 if adds_up else 2)
    found = {name: meaning(name, values).adds_up for name in names.split(", ")}
    assert found == dict.fromkeys(found, adds_up)


@pytest.mark.parametrize("name", ["Age 0-14", "Shares", "Stars"])
def test_a_reading_whose_values_are_like_counts_is_not_averaged_unasked(name):
    random = np.random.default_rng(0)
    assert meaning(name, random.lognormal(7, 1, ROWS).round()).adds_up is None
    assert meaning(name, random.integers(1, 90, ROWS)).adds_up is False


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(170, 9, ROWS).round(),
        RANDOM.normal(5.8, 0.8, ROWS).round(1),
        RANDOM.integers(1, 8, ROWS),
    ],
    ids=["heights", "lengths", "marks"],
)
def test_measurements_under_an_unknown_name_are_not_added_up_unasked(values):
    table = pd.DataFrame({"Zq": values, "Team": np.resize(["a", "b"], ROWS)})
    with pytest.raises(sm.SheetminerError) as asked:
        sm.summarise(table, by="Team", values="Zq")
    assert "mean" in asked.value.choices


def test_amounts_under_an_unknown_name_are_added_up_as_in_a_pivot_table():
    table = pd.DataFrame({"Zq": MEASURED, "Team": np.resize(["a", "b"], ROWS)})
    sums = sm.summarise(table, by="Team", values="Zq").tables["rows"]["Zq sum"]
    assert sums.tolist() == pytest.approx([MEASURED[::2].sum(), MEASURED[1::2].sum()])


@pytest.mark.parametrize(
    "name", ["Vendor No", "Part No", "Materialnummer", "Plant", "Cost Center", "Kostenstelle"]
)
def test_numbers_of_one_length_that_come_again_are_codes_under_a_name_that_allows_it(name):
    assert meaning(name, REPEATED).is_code


@pytest.mark.parametrize("name", ["num_item", "n_store", "sales_num", "Passenger Number"])
def test_counts_that_pile_up_from_zero_are_no_codes(name):
    assert meaning(name, np.random.default_rng(0).geometric(0.05, ROWS) - 1).is_measure


def test_long_numbers_of_one_length_are_ids_unless_they_are_a_series():
    parcels = np.sort(RANDOM.choice(9_000, ROWS, replace=False) ** 2 + 526_000_000)
    assert meaning("Zq", parcels).role == "id"
    assert meaning("Zq", RANDOM.permutation(parcels), Date=pd.date_range("2020", periods=ROWS)).role != "id"
