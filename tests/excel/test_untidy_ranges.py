"""Worksheet functions on ranges as people have them. The right values are arithmetic or a library's."""

import datetime as dt
import itertools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as statsmodels
from pyopenvba.interpreter import EMPTY, VBAArray, VBAErrorValue
from pytest import approx
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier

import sheetminer as sm
from sheetminer.excel import call
from sheetminer.excel.values import COM_ERROR_BASE, NA, VALUE
from sheetminer.excel.worksheet.declare import Cells, NewRows, OneColumn
from sheetminer.excel.worksheet.examples import example_cells
from sheetminer.excel.worksheet.on_sheet import calculate
from sheetminer.excel.worksheet.surroundings import summary_at_the_end
from sheetminer.registry import FUNCTIONS

NOT_AVAILABLE = COM_ERROR_BASE + NA


def down(*cells):
    return [[cell] for cell in cells]


def beside(*columns):
    return [list(row) for row in zip(*columns, strict=True)]


def offsets(below):
    return None if below is None else (below, 2.0)


def explained(*arguments):
    return call("SM_WHY", call(*arguments))[0][0]


def same(one, other):
    return np.shape(one) == np.shape(other) and all(
        a == (approx(b, abs=1e-9) if type(b) is float else b)
        for first, second in zip(one, other, strict=True)
        for a, b in zip(first, second, strict=True)
    )


NEARLY = [1.1, 2, 2.9, 4.2, 5, 6.1, 6.9, 8]
VIF = 1 / (1 - np.corrcoef(range(8), NEARLY)[0, 1] ** 2)
AGES = [20, 25, 30, 35, 70, 75, 80, 85]
CASES = {
    "few values are still a measurement": (
        ("SM_NB_POSTERIOR", down(78, 22), down(*AGES), down(0, 0, 0, 0, 1, 1, 1, 1)),
        down(1.0, 0.0),
    ),
    "a level that the range lacks": (("SM_KNN_DISTANCE", [[40, "S"]], [[40, "N"]]), [[2**0.5]]),
    "blanks are not filled": (
        ("SM_VIF", beside(range(1, 11), [*NEARLY, None, None])),
        [["Column 1", float(VIF)], ["Column 2", float(VIF)]],
    ),
    "Ja is yes": (("SM_AUC", down(*["Ja"] * 3, "Nein", "Nein"), down(0.9, 0.8, 0.7, 0.2, 0.1)), [[1]]),
    "a score for the commoner class": (("SM_AUC", down(*"AAABB"), down(0.9, 0.8, 0.7, 0.2, 0.1)), [[VALUE]]),
    "Yes is no header": (("SM_GINI", down("Yes", "No", "No", "No")), [[0.375]]),
    "years": (("SM_CORREL", [[2010, 2015], [1, 3], [2, 1], [3, 4], [4, 2]]), [[VALUE]]),
    "a test of a header": (
        ("SM_INFO_GAIN", down(True, False, True, False, True), down("Buy", "no", "no", "yes", "yes")),
        [[0.0]],
    ),
    "an id": (("SM_REGRESS", [[f"A{n}", n % 7] for n in range(30)], down(*range(30))), [[VALUE]]),
    "an error is no neighbour": (
        ("SM_KNN_NEIGHBORS", [[5, 5]], [[1, 1], [NOT_AVAILABLE, 5], [9, 9], [5, 6]], 1, False),
        [[4, 1]],
    ),
    "an error is no count": (("SM_IMPURITY", [[2, 3], [NOT_AVAILABLE, 1]]), [[VALUE]]),
    "an error is no start": (("SM_RAKE", [[2, 3], [NOT_AVAILABLE, 1]], [[5, 5]], [[4, 6]]), [[VALUE]]),
    "a row of values": (("SM_OUTLIER", [[1, 2, 3, 2, 1, 2, 3, 100]], "iqr"), [[False] * 7 + [True]]),
    "few values twice over": (
        ("SM_NB_POSTERIOR", down(78, 22), down(*AGES * 2), down(*[0, 0, 0, 0, 1, 1, 1, 1] * 2)),
        down(1.0, 0.0),
    ),
    "a word alone": (("SM_KNN_DISTANCE", [[5, 5]], [[1, "tbd"]]), [[VALUE]]),
    "a row of totals": (("SM_IMPURITY", [[2, 3], [4, 0], [3, 2], [9, 5]]), [[VALUE]]),
    "a column of totals": (("SM_IMPURITY", [[2, 3, 5], [4, 0, 4], [3, 2, 5]]), [[VALUE]]),
    "a cut with no braces": (("SM_WOE", down(*range(60)), down(*[0, 1] * 30), None, 45), [[VALUE]]),
    "five names": (("SM_PARTITION", down("Ann", "Bob", "Cy", "Di", "Ed"), 0), down(*["training"] * 5)),
}


def as_constant(cells):
    """An array constant, as VBA gets it."""
    if not isinstance(cells, list):
        return EMPTY if cells is None else float(cells) if type(cells) is int else cells
    items = [row[at] for at in range(len(cells[0])) for row in cells]
    return VBAArray(
        [(1, len(cells)), (1, len(cells[0]))],
        items=[VBAErrorValue(NA) if one == NOT_AVAILABLE else as_constant(one) for one in items],
    )


@pytest.mark.parametrize("case", CASES)
def test_the_right_answer_comes_from_python_and_through_the_wrapper(case, open_excel):
    (name, *arguments), right = CASES[case]
    assert same(call(name, *arguments), right)
    shown = open_excel({"Data": []}).formula(name, *map(as_constant, arguments))
    assert same([[VALUE]] if shown == VBAErrorValue(VALUE) else np.atleast_2d(np.array(shown, object)), right)


def test_one_cut_in_braces_gives_two_bins_and_a_cell_still_gives_a_count(open_excel):
    ages = range(20, 80)
    excel = open_excel({"Data": beside(ages, [age // 10 % 2 for age in ages]), "Bins": [[3]]})
    x, y = excel.range("Data", "A:A"), excel.range("Data", "B:B")
    assert [row[:2] for row in excel.formula("SM_WOE", x, y, None, as_constant([[45]]))[1:]] == [
        ["< 45", 25],
        ["≥ 45", 35],
    ]
    assert excel.formula("SM_WOE", x, y, None, excel.range("Bins", "A1")) == excel.formula(
        "SM_WOE", x, y, None, 3.0
    )


@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        (["Class", "b", "b", "b"], 3),
        (["Play", "yes", "no", "no"], 3),
        (["Quux", "a", "b", "b"], 3),
        (["Quux", *"ABABABABAB"], None),
        (["Quux", *"AB" * 25], 50),
        (["Quux", "A1", "A2", "A3"], 3),
        (["Jan", "Feb", "Mar"], 3),
        (["YES", "no", "yes"], 3),
        (["Name", "Ann", "Bob"], 2),
        (["n/a", 1, 2], 3),
        ([dt.datetime(2026, 1, 1), 1, 2], 2),
        ([1999, 1500, 2600, 1800], 4),
        ([2019, 2020, 2020], 3),
        ([2019, 3, 4], None),
        (["A", "B", "B", "B"], None),
        (["Cat", "Dog", "Dog", "Dog"], None),
        (["Fraud", *["OK"] * 21], None),
        (["Salesperson", "Bob", "Cy", "Di"], 3),
        (["green", "red", "red", "blue", "blue"], None),
    ],
)
def test_a_first_row_is_a_header_or_data_or_a_question(cells, rows):
    told = explained("SM_PARTITION", down(*cells))
    assert (f"gives {rows} rows" if rows else "Set the `headers`") in told


def ranges_of(name):
    """The example's arguments, and the places of those that are ranges of data."""
    function = FUNCTIONS[name]
    sent = example_cells(function)
    places = [at for at, one in enumerate(function.arguments) if isinstance(one.kind, Cells)]
    return sent, [at for at in places if isinstance(sent[at], list)]


def changed(name, change):
    sent, places = ranges_of(name)
    return call(name, *(change(one) if at in places else one for at, one in enumerate(sent)))


def figures(answer):
    return [[cell if type(cell) is not str else "" for cell in row] for row in answer]


def kinds_of(name):
    return [one.kind for one in FUNCTIONS[name].arguments]


WITH_RANGES = [name for name in FUNCTIONS if ranges_of(name)[1]]
WITH_NEW_ROWS = [name for name in FUNCTIONS if any(isinstance(one, NewRows) for one in kinds_of(name))]
OF_LISTS = [
    name
    for name in WITH_RANGES
    if all(isinstance(kinds_of(name)[at], OneColumn) for at in ranges_of(name)[1])
]


@pytest.mark.parametrize("name", WITH_RANGES)
def test_a_whole_column_or_a_range_with_no_header_gives_the_same_figures(name):
    plain = changed(name, list)

    def blank(cells):
        return [[None] * len(cells[0])]

    assert same(changed(name, lambda cells: blank(cells) + cells + 3 * blank(cells)), plain)
    sent, places = ranges_of(name)
    places += [at for at, one in enumerate(kinds_of(name)) if isinstance(one, NewRows)]
    bare = call(name, *(one[1:] if at in places else one for at, one in enumerate(sent)))
    assert same(figures(bare), figures(plain))


@pytest.mark.parametrize("name", OF_LISTS)
def test_a_list_may_run_across(name):
    assert same(changed(name, lambda cells: [[row[0] for row in cells]]), changed(name, list))


@pytest.mark.parametrize("hole", [None, NOT_AVAILABLE])
@pytest.mark.parametrize("name", WITH_RANGES)
def test_a_row_of_blanks_or_errors_is_as_if_absent_or_is_refused(name, hole):
    found = changed(name, lambda cells: [*cells[:2], [hole] * len(cells[0]), *cells[2:]])
    plain = changed(name, list)
    refusing = {"SM_ACF", "SM_RAKE", *["SM_IMPURITY"] * bool(hole)}
    if name in refusing:
        assert found == [[VALUE]]
    elif name in ("SM_KNN_DISTANCE", "SM_OUTLIER", "SM_PCA"):
        assert set(found.pop(1)) == {False if name == "SM_OUTLIER" else NA}
        assert same(found, plain)
    elif name == "SM_KNN_NEIGHBORS":
        assert same([[row - (row > 1), distance] for row, distance in found], plain)
    elif name == "SM_DESCRIBE":
        assert [row[found[0].index("mean")] for row in found] == [
            row[plain[0].index("mean")] for row in plain
        ]
    else:
        assert same(found[-3:], plain[-3:]) if name == "SM_IMPURITY" else same(found, plain)


@pytest.mark.parametrize(
    "name", [name for name in WITH_NEW_ROWS if not name.startswith("SM_KNN_") or "PRE" in name]
)
def test_a_row_has_the_same_answer_alone_as_in_a_spill_and_last_blank_rows_stay_blank(name):
    sent = example_cells(FUNCTIONS[name])
    at = next(at for at, one in enumerate(kinds_of(name)) if isinstance(one, NewRows))
    header, *rows = sent[at]

    def of(*new):
        return call(name, *sent[:at], [header, *new], *sent[at + 1 :])

    spill = of(*rows, *[[None] * len(header)] * 2)
    assert same([of(row)[0] for row in rows], spill[:-2])
    assert {cell for row in spill[-2:] for cell in row} == {""}


@pytest.mark.parametrize("name", WITH_RANGES)
@pytest.mark.parametrize("spoil", ["word", "constant", "blank", "code", "short"])
def test_an_account_or_a_reason_names_only_the_functions_own_arguments(name, spoil):
    def spoilt(cells):
        first = {"word": "12 kg", "constant": cells[1][0], "blank": None, "code": -999.0}.get(spoil)
        step = {"word": 40, "constant": 1}.get(spoil, 4)
        body = [[first, *row[1:]] if at % step == 0 else row for at, row in enumerate(cells[1:])]
        return cells[:3] if spoil == "short" else [cells[0], *body]

    told = call("SM_WHY", changed(name, spoilt))[0][0]
    assert set(re.findall(r"`(\w+)`", told)) <= {one.name for one in FUNCTIONS[name].arguments}
    assert not re.search("fault of its own|nothing is on record", told)


def test_why_tells_of_the_header_the_event_the_rows_and_the_categories():
    rows = sm.sample("bank").head(100)
    x = [["Income", "Education"], *beside(rows["Income"], rows["Education"])]
    y = down("Result", None, *np.where(np.arange(99) % 4 == 0, "Bad", "Good").tolist())
    for _ in range(2):  # The second comes from the cache.
        told = explained("SM_LOGIT", x, y)
        for fact in [
            'header ("Income"',
            'event is "Bad", which is the rarer',
            "fitted on 99 rows",
            'Categories: "Education"',
        ]:
            assert fact in told


def test_why_may_be_put_round_the_call_itself():
    caller = ["$C$1=SM_WHY(SM_GINI(A:A))", False]
    ((gini,),) = calculate("SM_GINI", [down("Class", "a", "b")], caller, "")
    assert 'header ("Class")' in calculate("SM_WHY", [[gini, "", 0, 0]], caller, "")[0][0]


def test_a_code_for_a_missing_value_is_a_blank_as_it_is_to_the_button():
    rows = sm.sample("bank").head(200)[["Age", "Experience", "Income"]].astype(float)
    coded = [list(rows), *rows.assign(Income=rows["Income"].mask(rows.index < 9, -999)).to_numpy().tolist()]
    assert [row[0] for row in call("SM_VIF", coded, None, True)] == approx(
        np.linalg.inv(rows[9:].corr()).diagonal()
    )
    assert call("SM_CORREL", coded)[1][3] == approx(rows[9:].corr().iloc[0, 2])


@pytest.mark.parametrize(
    ("formula", "below", "top"),
    [
        ("=SM_OUTLIER(A:A)", 0.0, ["", "x outlier", False]),
        ("=SM_OUTLIER('a (b'!A:A,\")\")", 1.0, ["x outlier", False, False]),
        ("=SM_OUTLIER(A:A)", 2.0, [False] * 3),
        ("=SM_OUTLIER(Data!A:A)", None, [False] * 3),
        ("=SUM(--SM_OUTLIER(A:A))", 0.0, [False] * 3),
        ("=SM_OUTLIER(A:A)*(B1>0)", 0.0, [False] * 3),
    ],
)
def test_a_spill_beside_the_header_starts_with_a_heading(formula, below, top):
    found = calculate(
        "SM_OUTLIER", [down(None, "x", 1.0, 2.0, 3.0)], [f"$C$1{formula}", False, offsets(below)], ""
    )
    assert [row[0] for row in found[:3]] == top


def test_the_wrapper_says_how_far_a_formula_lies_below_its_range(open_excel, monkeypatch):
    # The model cannot hold a formula of ours in a cell.
    monkeypatch.setattr("sheetminer.excel.worksheet.on_sheet._stands_alone", lambda formula: True)
    excel = open_excel({"Data": down("x", 1, 4), "Other": []})

    def distances(sheet, row):
        return excel.formula(
            "SM_KNN_DISTANCE", 0.0, excel.range("Data", "A:A"), at=excel.range(sheet, f"C{row}")
        )

    assert distances("Data", 1) == down("distance", 1, 4)
    assert distances("Data", 2) == distances("Other", 1) == down(1, 4)


def test_the_fit_of_a_regression_is_that_of_statsmodels():
    rows = sm.sample("bank").head(200)
    x, design = (
        rows[["Age", "Income"]].to_numpy(float).tolist(),
        statsmodels.add_constant(rows[["Age", "Income"]]),
    )
    fit = dict(call("SM_REGRESS", x, down(*rows["Card Spending"]), None, None, "fit"))
    right = statsmodels.OLS(rows["Card Spending"], design).fit()
    assert [fit["rows"], fit["r2"], fit["adjusted_r2"]] == approx([200, right.rsquared, right.rsquared_adj])
    fit = dict(call("SM_LOGIT", x, down(*rows["Personal Loan"]), None, None, "fit"))
    right = statsmodels.Logit(rows["Personal Loan"], design).fit(disp=False)
    assert [fit["deviance"], fit["aic"], fit["pseudo_r2"]] == approx(
        [-2 * right.llf, right.aic, right.prsquared]
    )


def test_the_probabilities_of_all_classes_are_those_of_scikit_learn():
    random = np.random.default_rng(0)
    codes, points, y = (
        random.integers(0, 3, (60, 2)),
        random.normal(size=(60, 2)),
        random.choice(list("abc"), 60),
    )
    heading, *found = call(
        "SM_NB_POSTERIOR", codes[:4].tolist(), codes.tolist(), down(*y.tolist()), *[None] * 3, True
    )
    assert heading == ["P(a)", "P(b)", "P(c)"]
    np.testing.assert_allclose(found, CategoricalNB().fit(codes, y).predict_proba(codes[:4]))
    given = (points[:4] + 0.1).tolist(), points.tolist(), down(*y.tolist()), 5, False, None, None, True
    right = KNeighborsClassifier(5).fit(points, y).predict_proba(points[:4] + 0.1)
    np.testing.assert_allclose(call("SM_KNN_PREDICT", *given)[1:], right)


def test_a_confusion_matrix_of_predicted_classes():
    actual, predicted = down("a", "a", "b", "c", "c", None), down("a", "B", "b", "c", "d", "a")
    assert call("SM_CONFUSION", actual, predicted, None, None, False) == [
        ["", "Predicted a", "Predicted b", "Predicted c", "Predicted d"],
        ["Actual a", 1, 1, 0, 0],
        ["Actual b", 0, 1, 0, 0],
        ["Actual c", 0, 0, 1, 1],
        ["Actual d", 0, 0, 0, 0],
    ]
    assert call("SM_CONFUSION", [1, 1, 1, 0], [1, 1, 0, 0], None, 0)[1:] == [
        ["Actual 0", 1, 0],
        ["Actual 1", 1, 2],
    ]


@pytest.mark.parametrize("header", [[], [["Items", None, None]], [["Item 1", "Item 2", "Item 3"]]])
@pytest.mark.parametrize(
    "items", [("bread", "eggs", "tea", "milk"), (101, 102, 103, 104), ("bread", 7, "tea", "milk")]
)
def test_rules_on_ragged_baskets(header, items):
    bread, eggs, tea, milk = items
    baskets = [
        [bread, None, None],
        *[[tea, milk, None], [milk, eggs, tea], [tea, None, None], [eggs, None, None]] * 3,
    ]
    heading, *found = call("SM_RULES", header + baskets, 0.4, 0.9)
    assert [(row[0], row[1], row[heading.index("support")]) for row in found] == [
        (str(milk), str(tea), approx(6 / 13))
    ]


@pytest.mark.parametrize("first", [["Region", 2022, 2023], [None, "x", "y"]])
def test_years_beside_a_heading_and_a_blank_corner_are_a_header(first):
    assert "gives 2 rows" in explained("SM_DESCRIBE", [first, ["N", 12, 13], ["S", 15, 11]])


def test_the_first_of_a_column_of_whole_baskets_is_no_header():
    baskets = down(
        "Bread, Milk", "Bread, Tea, Beer", "Milk, Tea, Beer", "Bread, Milk, Tea, Beer", "Bread, Milk, Tea"
    )
    for cells in (baskets, [["Items"], *baskets]):
        heading, (first, then, *figures) = call("SM_RULES", cells, 0.6, 0.8)
        assert (first, then, figures[heading.index("lift") - 2]) == ("Beer", "Tea", approx(1.25))


def test_a_partition_by_an_amount_is_the_buttons():
    houses = sm.sample("houses", 100)
    right = sm.partition(houses, stratify="Price").tables["rows"].sort_values("row")["partition"]
    prices = down("Price", *houses["Price"].tolist())
    assert call("SM_PARTITION", prices, None, None, None, None, prices) == down(*right)


def test_a_separated_fit_says_so():
    given = "SM_LOGIT", down(*range(12)), down(*[0] * 6, *[1] * 6)
    assert "separated by Column 1" in explained(*given)
    assert dict(call(*given, None, None, "fit"))["penalised_for_separation"] == 1


@pytest.mark.parametrize(
    "baskets",
    [
        "tea; bread milk; bread diapers beer eggs; milk diapers beer cola; bread milk diapers beer",
        "burgers meatballs eggs; chutney; beer diapers; turkey avocado; water milk bar rice tea; yogurt",
        "bread milk; bread butter; bread milk; tea; beer diapers; beer diapers",
    ],
)
def test_a_classrooms_few_baskets_all_count(baskets):
    rows = [one.split() for one in baskets.split(";")]
    width = max(map(len, rows))
    heading, *found = call("SM_RULES", [row + [None] * (width - len(row)) for row in rows], 0.1)
    rule = next(row for row in found if row[:2] == ["beer", "diapers"])
    assert rule[heading.index("support")] == approx(sum("beer" in row for row in rows) / len(rows))


def test_a_header_that_is_also_a_label_is_asked_about():
    x, y = down("Plan", *"ab" * 100), down("Churn", *["Churn", "Stay", "Stay", "Stay"] * 50)
    assert "Set the `headers`" in explained("SM_IV", x, y)


@pytest.mark.parametrize("column", [["Row", *range(1, 41)], ["Car", *(f"car {n % 30}" for n in range(40))]])
def test_row_numbers_and_names_that_seldom_repeat_are_no_inputs(column):
    x, y = beside(column, ["x", *(n % 7 for n in range(40))]), down("y", *(n % 5 + 0.5 for n in range(40)))
    assert f'"{column[0]}" is an identifier' in explained("SM_REGRESS", x, y)


def test_few_values_can_be_called_a_measurement():
    x, y = down(*[1, 2, 3, 3, 4, 5] * 5), down(*[0, 0, 0, 1, 1, 1] * 5)
    assert "`measured`" in explained("SM_NB_POSTERIOR", 3.5, x, y)
    odds = np.exp((1.5**2 - 0.5**2) / (2 * 10 / 14))  # The means are 2 and 4, and each variance is 10/14.
    assert call("SM_NB_POSTERIOR", 3.5, x, y, *[None] * 4, True) == [[approx(odds / (1 + odds))]]


def test_a_partition_can_be_stratified_and_keep_its_labels():
    classes, ids = ["rare" if n % 10 == 3 else "usual" for n in range(200)], [f"C{n}" for n in range(200)]

    def labels(rows, strata, keep):
        found = call("SM_PARTITION", down(*rows), 0.3, None, None, False, strata and down(*strata), keep)
        return pd.Series([row[0] for row in found], rows)

    for keep in (None, "place"):
        held = (labels(ids, classes, keep) == "validation").groupby(classes).sum()
        assert held.to_dict() == {"rare": 6, "usual": 54}
    assert labels(ids[:137], classes[:137], "place").equals(labels(ids, classes, "place")[:137])
    by_id = labels(ids, None, "id")
    assert labels(ids[::-3], None, "id").equals(by_id[::-3])
    assert 40 < (by_id == "validation").sum() < 80


DIET = ["meat", "plants", "plants", "both"] * 6
SLEEPS = ["Yes", "No", "No", "Yes", "No", "Yes"] * 4
HOURS = [float(at * 7 % 11) for at in range(24)]
TITLES = {"gap": ["Mammals", None], "two lines": ["Mammals", "Survey of 2007", None], "tight": ["Mammals"]}
NOTES = [(), (None, "Source: a field survey", "Second edition"), (None, "Counted by hand"), ("Source: us",)]


def on_a_page(table, title, note=()):
    """With each line of the title and the note in the first column."""
    above, below = ([[line, *[None] * (len(table[0]) - 1)] for line in lines] for lines in (title, note))
    return [*above, *table, *below]


@pytest.mark.parametrize("note", NOTES)
@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize(
    ("name", "widths"),
    [
        ("SM_INFO_GAIN", [1, 1]),
        ("SM_DESCRIBE", [3]),
        ("SM_REGRESS", [2, 1]),
        ("SM_PARTITION", [3]),
        ("SM_RULES", [2]),
    ],
)
def test_a_title_and_a_note_change_nothing(name, widths, title, note):
    table = [["vore", "naps", "hours"], *beside(DIET, SLEEPS, HOURS)]

    def answer(rows):
        ends = np.cumsum([0, *widths])
        return call(name, *([row[start:end] for row in rows] for start, end in itertools.pairwise(ends)))

    assert not isinstance(answer(table)[0][0], int)
    assert same(answer(on_a_page(table, TITLES[title], note)), answer(table))


def test_in_one_column_a_title_is_told_from_a_header_above_a_blank():
    right = [[approx(1 - (1 + 4 + 1) / 16)]]
    assert call("SM_GINI", down("Mammals", None, "diet", *DIET)) == right
    assert call("SM_GINI", down("Mammals", None, "diet", *DIET), True) == right
    assert call("SM_GINI", down("diet", None, *DIET)) == right
    assert "is a title" in explained("SM_GINI", down("Mammals", None, "vore", *DIET[:4]))


def test_a_title_with_a_date_beside_it_or_with_no_gap_is_not_taken_for_the_header():
    dated = [["Mammals", dt.datetime(2020, 1, 1)], [None, None], ["vore", "hours"], *beside(DIET, HOURS)]
    assert [row[:3] for row in call("SM_DESCRIBE", dated)[1:]] == [
        ["vore", "text", 24],
        ["hours", "number", 24],
    ]
    assert "is a title" in explained("SM_GINI", down("Mammals", "Diet", *DIET * 5))


@pytest.mark.parametrize("gap", [[], [None]])
def test_a_mean_below_its_column_is_refused(gap):
    assert "sums up" in explained("SM_DESCRIBE", down("hours", *HOURS, *gap, float(np.mean(HOURS))))
    assert call("SM_DESCRIBE", down(1.0, 5.0, 3.0, 2.0, 4.0, *gap, 3.0))[1][2] == 6


@pytest.mark.parametrize("gap", [[], [None]])
@pytest.mark.parametrize(
    "foot", ["sum mean", "mean sum", "sum count", "sum max", "min max mean", "std", "count min max std"]
)
def test_several_summary_rows_with_no_labels_are_refused(foot, gap):
    marks = pd.Series(np.random.default_rng(0).integers(30, 80, 203), dtype=float)
    assert "sums up" in explained("SM_DESCRIBE", down("read", *marks, *gap, *marks.agg(foot.split())))


def test_no_ordinary_column_is_taken_to_end_in_a_summary():
    random = np.random.default_rng(0)
    for size in random.integers(8, 60, 150):
        values = random.choice([random.integers(1, 6, size), random.gamma(1, 50, size).round(1)]).tolist()
        assert call("SM_DESCRIBE", down("x", *map(float, values)))[1][2] == size


def test_in_a_short_column_only_a_known_word_is_taken_for_a_header():
    races = ["white", "white", "asian", "asian"] * 6
    assert "`headers`" in explained("SM_GINI", down("hispanic", *races))
    assert call("SM_GINI", down("race", *races)) == call("SM_GINI", down("hispanic", *races), True) == [[0.5]]
    assert call("SM_GINI", down("Outlook", *["Sunny", "Rain"] * 7)) == [[0.5]]


def test_a_label_that_sorts_before_a_sorted_column_is_asked_about():
    towns = sorted(["Oslo", "Paris", "Rome"] * 40)
    assert "`headers`" in explained("SM_GINI", down("Lisbon", *towns))
    assert (
        call("SM_GINI", down("City", *towns)) == call("SM_GINI", down("Venue", *towns)) == [[approx(2 / 3)]]
    )


def test_a_title_right_above_the_header_of_numbers_is_asked_about():
    assert "is a title" in explained("SM_PARTITION", down("Jobs of 1971", "income", *HOURS))


def test_any_header_right_below_a_title_is_asked_about():
    assert "is a title" in explained("SM_GINI", down("Athletes", "sex", *"fm" * 10))
    assert "is a title" in explained("SM_GINI", down("Athletes", "vore", *DIET * 5))


def test_a_word_above_codes_in_capitals_is_a_header():
    assert len(call("SM_PARTITION", down("Abr", "AL", "AK", "AZ", "AR", "CA", "CO"))) == 6
    assert len(call("SM_PARTITION", down("aerodromo", "****", *(f"S{at:03}" for at in range(150))))) == 151


def test_rows_of_nothing_but_errors_do_not_stop_principal_components():
    table = [["a", "b"], *beside(HOURS, HOURS[::-1])]
    assert same(call("SM_PCA", [*table, *[[NOT_AVAILABLE] * 2] * 9])[:3], call("SM_PCA", table)[:3])


def test_ranges_that_are_one_row_out_of_step_are_refused():
    ages = down(*HOURS * 5, 3.0)
    assert "same row" in explained("SM_LOGIT", ages, down("Outcome", *["Alive", "Dead"] * 60))


def test_a_word_that_the_names_share_heads_them_only_when_it_stands_alone():
    names = [f"{one} College" for one in ("Bard", "Coe", "Drew", "Elms", "Knox")]
    assert len(call("SM_PARTITION", down("College", *names))) == 5
    assert len(call("SM_PARTITION", down(*(one.replace("College", "County") for one in names)))) == 5


def test_spending_under_a_word_for_people_is_a_number_and_many_codes_are_refused():
    random = np.random.default_rng(0)
    spent, fees = (random.lognormal(7, 0.5, 700) // 5 * 5).tolist(), random.normal(size=700).tolist()
    y = down("Cost", *random.normal(size=700).tolist())
    assert len(call("SM_REGRESS", [["Personal", "Fees"], *beside(spent, fees)], y)) == 4
    assert "holds codes" in explained("SM_REGRESS", [["Zip code", "Fees"], *beside(spent[:350] * 2, fees)], y)


def test_a_code_keeps_its_own_bin_beside_a_given_cut():
    ages = [*map(float, range(30, 60)), *[-999.0] * 10] * 3
    table = call("SM_WOE", down(*ages), down(*[0.0, 1.0, 0.0] * 40), None, [[45.0]])
    assert [row[:2] for row in table[1:]] == [["-999 (code)", 30], ["< 45", 45], ["≥ 45", 45]]


def test_a_code_for_a_missing_value_is_a_blank_in_an_outcome_and_to_knn():
    sizes, groups = [at * 3.5 + 10 for at in range(60)], down(*["old", "new"] * 30)
    x = down(*(at * 7 % 23 + 0.25 * at for at in range(60)))
    coded, blank = (down(*sizes[:20], hole, hole, *sizes[22:]) for hole in (-999.0, None))
    assert same(call("SM_REGRESS", x, coded), call("SM_REGRESS", x, blank))
    assert same(
        call("SM_COMPARE_GROUPS", groups, coded, "old"), call("SM_COMPARE_GROUPS", groups, blank, "old")
    )
    found = call("SM_KNN_PREDICT", down(115.0, -999.0), coded, x, 3.0)
    assert found == [*call("SM_KNN_PREDICT", 115.0, blank, x, 3.0), [NA]]


def test_a_closing_total_is_no_class_and_an_event_is_not_passed_over():
    assert "sums up" in explained("SM_GINI", down("Diet", *DIET, "Total"))
    assert "leave `event` out" in explained("SM_LOGIT", down("Hours", *HOURS), down("Diet", *DIET), "meat")
    x = [["Hours", "Diet"], *beside(HOURS, DIET)]
    assert "No row has the point's" in explained("SM_KNN_NEIGHBORS", [[3.0, "maet"]], x, 2.0)
    assert "No row has" not in explained("SM_KNN_NEIGHBORS", [[3.0, "meat"]], x, 2.0)


def test_one_row_is_not_scaled():
    assert "no spread" in explained("SM_KNN_DISTANCE", [[385.0, 920.0]], [[376.0, 930.0]], True)


def test_the_vif_button_takes_a_count_beside_one_column_as_the_function_does(tmp_path):
    second = [1.1, 2, 2.9, 4.2, 5, 6.1, 6.9, 8, "", ""]
    (path := tmp_path / "two.csv").write_text("\n".join(f"{at},{one}" for at, one in enumerate(second, 1)))
    assert sm.vif(path).tables["vif"]["vif"].tolist() == approx([579.78] * 2, abs=0.01)


def test_true_is_not_taken_to_predict_no_unasked():
    actual, predicted = down("yes", "no", "no", "no"), down(True, True, True, False)
    assert "could predict" in explained("SM_CONFUSION", actual, predicted, None, "no")
    assert call("SM_CONFUSION", actual, predicted)[1:] == [["Actual yes", 1, 0], ["Actual no", 2, 1]]


def test_an_error_among_ticks_is_no_unbought_item():
    ticks = [["tea", "milk"], *[[1.0, 1.0], [0.0, 1.0]] * 5, [NOT_AVAILABLE, 1.0]]
    assert "holds #N/A" in explained("SM_RULES", ticks)


def test_the_term_for_blanks_says_what_it_compares_them_with():
    x = down("Children", 1.0, 2.0, None, 4.0, None, 2.0, 0.0)
    assert "with the median, 2." in explained("SM_REGRESS", x, down("Pay", *HOURS[:7]))


def test_new_rows_under_a_title_are_matched_by_their_names():
    x, y = [["a", "b"], *beside(HOURS, HOURS[::-1])], down("naps", *SLEEPS)
    plain = call("SM_KNN_PREDICT", [[1.0, 9.0], [8.0, 2.0]], x, y)
    assert (
        call("SM_KNN_PREDICT", on_a_page([["b", "a"], [9.0, 1.0], [2.0, 8.0]], TITLES["gap"]), x, y) == plain
    )


def test_a_first_basket_of_one_item_is_no_title():
    baskets = [["milk", None], ["bread", "jam"], ["milk", "tea"], ["milk", "tea"]]
    assert "4 rows of data" in explained("SM_RULES", baskets)


def test_a_rating_that_never_comes_again_is_no_header():
    assert call("SM_GINI", down("Bad", *["Better"] * 8, *["Good"] * 3)) == [[approx(1 - 74 / 144)]]


def test_long_serial_numbers_with_no_header_are_not_fitted():
    serials = [float(11 * 10**10 + 10**11 * (at % 3) + at**3) for at in range(60)]
    x = beside(serials, [float(at % 5) for at in range(60)])
    assert "identifier" in explained("SM_REGRESS", x, down(*(at % 7 + 0.5 for at in range(60))))


@pytest.mark.parametrize("statistic", [np.median, np.min, np.max])
def test_a_row_of_medians_or_extremes_below_a_gap_is_refused_though_it_has_no_label(statistic):
    rows = [[float(at * 7 % 23), float(at * at % 19)] for at in range(21)]
    table = [["a", "b"], *rows, [None, None]]
    assert "sums up other rows" in explained("SM_CORREL", [*table, statistic(rows, axis=0).tolist()])
    assert "sums up" not in explained("SM_CORREL", [*table, [3.0, 18.0]])


def test_a_spacer_column_is_named():
    x = [["Hours", None, "Naps"], *([hours, None, naps] for hours, naps in zip(HOURS, SLEEPS, strict=True))]
    assert "Column 2 of `x` is empty" in explained("SM_VIF", x)


@pytest.mark.parametrize(("yes", "no"), [("1. Yes", "2. No"), ("(1) Ja", "(0) Nein"), ("1 = Oui", "2 = Non")])
def test_a_surveys_numbered_yes_is_the_event(yes, no):
    assert call("SM_AUC", down(yes, yes, yes, no, no), down(0.9, 0.8, 0.7, 0.2, 0.1)) == [[1]]


def test_a_number_with_a_fraction_is_a_cut_and_no_count_of_bins():
    table = call("SM_WOE", down(*AGES), down(0, 1, 0, 0, 1, 0, 1, 1), None, 37.5)
    assert [row[:2] for row in table[1:3]] == [["< 37.5", 4], ["≥ 37.5", 4]]


CRASHES = pd.DataFrame(
    {
        "county": ["Alameda", *(["Kern", "Butte", "Yolo"] * 33)],
        "dead": ["dead", "alive", "alive", "alive"] * 25,
        "": [f"Driver {chr(65 + at % 26)}{chr(97 + at // 26)}" for at in range(100)],
        "belt": ["yes", "no"] * 50,
        "road": ["wet", "dry", "dry", "icy"] * 25,
    }
)


@pytest.mark.parametrize("top", [1, 2])
@pytest.mark.parametrize("more", [{}, {"speed": np.arange(100.0)}], ids=["labels", "with numbers"])
def test_the_table_around_a_column_shows_whether_it_starts_on_the_header(open_excel, top, more):
    excel = open_excel({"Data": CRASHES.assign(**more)})
    county, dead, driver = (excel.range("Data", f"{one}{top}:{one}101") for one in "ABC")
    assert excel.formula("SM_GINI", county) == approx(1 - 0.01**2 - 3 * 0.33**2)
    assert excel.formula("SM_GINI", dead) == approx(1 - 0.25**2 - 0.75**2)
    assert excel.formula("SM_GINI", driver) == approx(0.99)


def test_a_range_in_the_middle_of_a_table_is_data_and_one_under_a_title_is_not(open_excel):
    rows = [["Crashes", None], ["county", "speed"], *beside(CRASHES["county"][::-1], map(float, range(100)))]
    excel = open_excel({"Data": [*rows, *rows[2:-1]]})
    assert excel.formula("SM_GINI", excel.range("Data", "A102:A201")) == approx(1 - 0.01**2 - 3 * 0.33**2)
    assert excel.formula("SM_GINI", excel.range("Data", "A2:A102")) == approx(1 - 0.01**2 - 3 * 0.33**2)


def test_the_ribbon_takes_the_header_of_the_table_around_a_selection(open_excel):
    table = pd.DataFrame({"dead": CRASHES["dead"], "belt": ["belt", "none"] * 50, "speed": np.arange(100.0)})
    excel = open_excel({"Data": table})
    excel.select("Data", "A1:B101")
    excel.click("shape_summarise", {"by": ["dead"]})
    rows = excel.app.sheet("Summarise Summary").rows()
    assert ["dead", 25] in [[cell for cell in row if cell is not None] for row in rows]


def test_settings_that_are_typed_beside_a_column_do_not_give_it_a_header(open_excel):
    notes = ["k", 3.0, 5.0, *[None] * 97]
    excel = open_excel({"Data": beside(CRASHES["dead"], notes)})
    assert excel.formula("SM_GINI", excel.range("Data", "A1:A100")) == approx(1 - 0.25**2 - 0.75**2)


DATES = [dt.datetime(2024, 1, 1) + dt.timedelta(days) for days in range(60)]


def test_dates_are_as_far_apart_as_their_days_and_are_called_dates():
    assert call("SM_KNN_DISTANCE", [[DATES[0]]], down(*DATES)) == down(*map(float, range(60)))
    assert [row[0] for row in call("SM_KNN_NEIGHBORS", [[DATES[14]]], down(*DATES), 3)] == [15, 14, 16]
    assert "it holds dates" in explained("SM_CORREL", beside(DATES, map(float, range(60))))
    y = down(*[1.5, 2.25, 4.5] * 20)
    assert "used by its parts" in explained("SM_KNN_PREDICT", [[DATES[0]]], down(*DATES), y, 3)


def test_a_column_whose_levels_are_all_too_rare_has_no_information_value_of_zero():
    states = [f"S{at // 7}" for at in range(336)]
    ((_, found),) = call("SM_IV", down(*states), down(*(float(at // 7 % 2) for at in range(336))))
    assert found == NA and "too few rows" in found.why


def test_a_spill_along_a_row_starts_with_a_heading_below_its_header():
    row = ["Sales", 1.0, 2.0, 3.0, 2.0, 1.0, 2.0, 3.0, 100.0, 2.0]
    (found,) = calculate("SM_OUTLIER", [[row], "iqr"], ["$A$2=SM_OUTLIER(A1:J1)", False, (1.0, 0.0)], "")
    assert len(found) == len(row) and found.index(True) == row.index(100)


@pytest.mark.parametrize("levels", [["yes", "no", "NA"], ["low", "high", "n/a"], ["EU", "US", "NA"]])
def test_a_new_value_is_read_as_the_same_cell_of_x_is(levels):
    x, y = down("Kind", *levels * 40), down("y", *([1.0, 0.0, 0.0, 0.0, 1.0] * 24))
    found = call("SM_WOE_VALUE", x, x, y)
    assert len(found) == 120 and all(type(row[0]) is float for row in found)


def test_an_empty_row_gets_no_partition_and_moves_no_other():
    rows = beside(map(float, range(60)), [float(at % 7) for at in range(60)])
    plain = call("SM_PARTITION", rows)
    assert call("SM_PARTITION", [*rows[:9], [None, None], *rows[9:]]) == [*plain[:9], [""], *plain[9:]]


@pytest.mark.parametrize(("below", "rows"), [(0.0, 8), (None, 9), (-1.0, 9)])
def test_all_classes_beside_the_first_row_of_data_has_no_heading_to_push_it_down(below, rows):
    given = [down(*map(float, AGES))] * 2 + [down(*"aaaabbbb"), None, None, False, True]
    found = calculate("SM_NB_POSTERIOR", given, ["$D$2=SM_NB_POSTERIOR(A2:A9)", False, offsets(below)], "")
    assert len(found) == rows and found[-8] == approx([1, 0], abs=1e-6)


def test_y_among_the_inputs_is_named():
    y = [at * at % 17 + 0.5 for at in range(40)]
    assert "is `y` itself" in explained("SM_REGRESS", beside(map(float, range(40)), y), down(*y))


@pytest.mark.parametrize("headings", [range(1952, 2008, 5), range(12)], ids=["years", "counted"])
def test_a_wide_tables_numbers_are_its_headings(open_excel, headings):
    values = np.random.default_rng(0).integers(5, 3_000, (40, 12)).astype(float)
    rows = [["Land", *map(float, headings)], *([f"L{at}", *row] for at, row in enumerate(values.tolist()))]
    excel = open_excel({"Data": rows})
    for top in (1, 2):
        found = excel.formula("SM_VIF", excel.range("Data", f"K{top}:L41"))
        assert found[0][-1] == approx(1 / (1 - np.corrcoef(values[:, 9], values[:, 10])[0, 1] ** 2))


def test_a_class_of_two_rows_is_a_neighbour_and_a_logit_says_that_it_was_left_out():
    x, y = down(*map(float, range(402))), down("I", "I", *["R", "D", "D", "R"] * 100)
    assert call("SM_KNN_PREDICT", [[0.0]], x, y, 1) == [["I"]]
    assert 'stray "Column 2" of I: 2 rows' in explained("SM_LOGIT", x, y)


def test_all_classes_of_one_row_can_be_filled_down():
    given = [[[20.0]], down(*map(float, AGES)), down(*"aaaabbbb"), None, None, False, True]
    assert len(calculate("SM_NB_POSTERIOR", given, ["$D$2=SM_NB_POSTERIOR(A2)", False, (0.0, 3.0)], "")) == 1


def test_a_row_that_is_filled_down_goes_by_the_headings_above_it(open_excel):
    train = pd.DataFrame({"Age": [1.0, 2, 9, 10], "Height": [9.0, 10, 1, 2], "Kind": [*"aabb"]})
    new = [
        ["Horses", None, None],
        ["Height", "Age", "Id"],
        *([9.0, 1.0, 7.0] for _ in range(30)),
        [None, 1.0, 7.0],
    ]
    excel = open_excel({"Train": train, "New": [*new, [9.0, 1.0, 7.0]]})
    x, y = excel.range("Train", "A1:B5"), excel.range("Train", "C1:C5")
    for row in ("A3:B3", "A30:B30", "A34:B34", "A3:C3"):
        assert excel.formula("SM_KNN_PREDICT", excel.range("New", row), x, y, 1) == "a"
    assert excel.formula("SM_KNN_PREDICT", excel.range("Train", "A4:B4"), x, y, 1) == "b"
    assert isinstance(excel.formula("SM_KNN_PREDICT", excel.range("Train", "B4:C4"), x, y, 1), VBAErrorValue)


def test_a_mean_that_is_a_whole_number_is_still_no_row_of_data():
    prices = [500.0 * (at * at % 97 + 2) for at in range(50)]
    assert "sums up other rows" in explained("SM_DESCRIBE", down("Price", *prices, np.mean(prices).item()))


def test_partitions_by_id_can_be_filled_down():
    def labels(*ids):
        return call("SM_PARTITION", down(*ids), None, None, None, False, None, "id")

    ids = [132.0, 97.0, 768_805_383.0, 5.0, 6.0]
    assert [labels(one)[0] for one in ids] == labels(*ids)


@pytest.mark.parametrize("name", ["MAX", "COUNT", "MEDIAN"])
def test_a_formula_that_sums_up_its_column_is_no_row_of_data(open_excel, name):
    rows = [["a", "b"], *([float(at * 7 % 23), float(at * at % 19)] for at in range(40))]
    excel = open_excel({"Data": [*rows, [f"={name}(A2:A41)", f"={name}($B$2:$B$41)"]]})
    assert isinstance(excel.formula("SM_CORREL", excel.range("Data", "A:B")), VBAErrorValue)
    assert not isinstance(excel.formula("SM_CORREL", excel.range("Data", "A1:B41")), VBAErrorValue)


@pytest.mark.parametrize("labels", [["Count"], ["Min", "Max"], ["Median"], ["Summe"]])
def test_a_pasted_figure_is_known_by_its_label_outside_the_range(open_excel, labels):
    rows = [["Name", "Team", "Pay"], *([f"P{at}", "ab"[at % 2], float(at * 7 % 23)] for at in range(40))]
    excel = open_excel({"Data": [*rows, *([one, None, 22.0] for one in labels)]})
    assert isinstance(excel.formula("SM_OUTLIER", excel.range("Data", "C:C")), VBAErrorValue)
    assert not isinstance(excel.formula("SM_OUTLIER", excel.range("Data", "C1:C41")), VBAErrorValue)


def test_a_last_person_called_max_is_data(open_excel):
    rows = [["Name", "Pay"], *([f"P{at}", float(at * 7 % 23)] for at in range(40)), ["Max", 5.0]]
    excel = open_excel({"Data": rows})
    assert not isinstance(excel.formula("SM_OUTLIER", excel.range("Data", "B:B")), VBAErrorValue)


def test_blanks_at_the_foot_of_a_tables_column_are_counted(open_excel):
    pay = [float(at * 7 % 23) if at < 37 and at % 4 else None for at in range(40)]
    rows = [
        ["Name", "Bonus", "Pay", "Left"],
        *([f"P{at}", one, one, at % 3 == 0] for at, one in enumerate(pay)),
    ]
    excel = open_excel({"Data": rows})

    def on(cells):
        return excel.range("Data", cells)

    for cells, blanks in (("C:C", 13), ("C1:C41", 13), ("C1:C37", 9)):
        found = dict(zip(*excel.formula("SM_DESCRIBE", on(cells)), strict=True))
        assert (found["count"], found["missing"]) == (27, blanks)
    assert [len(excel.formula(name, on("C2:C41"))) for name in ("SM_PARTITION", "SM_OUTLIER")] == [40, 40]
    spill = excel.formula("SM_WOE_VALUE", on("C2:C41"), on("C:C"), on("D:D"))
    assert spill[-1] == spill[0] == [excel.formula("SM_WOE_VALUE", on("C41"), on("C:C"), on("D:D"))]
    assert excel.formula("SM_WOE_VALUE", on("C45"), on("C:C"), on("D:D")) == ""


def test_the_describe_button_counts_those_blanks_too(open_excel):
    excel = open_excel(
        {"Data": [["Name", "Pay"], *([f"P{at}", at * 1.5 if at < 30 else None] for at in range(40))]}
    )
    excel.select("Data", "B1:B41")
    excel.click("explore_describe", {})
    assert "40 rows" in str(excel.app.sheet("Describe Summary").rows())


def test_one_value_cannot_be_judged_an_outlier():
    assert call("SM_OUTLIER", [[29_760.0]]) == [[VALUE]]


def test_a_code_for_a_missing_value_is_no_score_and_no_evidence():
    scores, events = [1 + at / 10 for at in range(20)], [at % 2 if at < 10 else 1 for at in range(20)]
    actual, coded = [*events, 1, 1, 1], [*scores, -999, -999, -999]
    # Of the 15 × 5 pairs, the ten late events win 50, and the five early ones 1 + 2 + 3 + 4 + 5.
    assert call("SM_AUC", down(*actual), down(*coded)) == [[approx(65 / 75)]]
    table = pd.DataFrame({"Died": actual, "Level": coded})
    assert sm.lift(table, actual="Died", score="Level").tables["metrics"]["auc"][0] == approx(65 / 75)
    assert call("SM_NB_POSTERIOR", [[-999.0]], down(*scores), down(*events)) == [[NA]]


def test_a_moving_average_is_data():
    moving = down(*(f"=AVERAGE(A{at}:A{at + 2})" for at in range(2, 32)))
    assert summary_at_the_end([(1, moving)]) is None
    assert summary_at_the_end([(1, [*moving[:1], *down(*"12345")][::-1])]) == "=AVERAGE(A2:A4)"


def test_subtotals_among_labels_are_refused_though_their_sums_are_not_in_the_range():
    labels = down("Model", *["Accord"] * 6, "Accord Total", *["Maxima"] * 6, "Maxima Total")
    assert 'labelled "Accord Total"' in explained("SM_GINI", labels)


def test_a_header_that_comes_again_between_pasted_blocks_is_no_row(open_excel):
    block = [["Sex", "Age"], *(["FM"[at % 4 == 0], float(at)] for at in range(40))]
    excel = open_excel({"Data": block * 2})
    assert excel.formula("SM_GINI", excel.range("Data", "A:A")) == approx(2 * 0.25 * 0.75)


def test_a_heading_above_the_range_still_says_that_its_numbers_are_codes(open_excel):
    rows = [[float(at % 4 + 1), float([5, 1, 9, 2][at % 4] + at % 3)] for at in range(60)]
    excel = open_excel({"Data": [["Region", "Spend"], *rows]})
    with_it, without = (
        excel.formula("SM_REGRESS", excel.range("Data", f"A{top}:A61"), excel.range("Data", f"B{top}:B61"))
        for top in (1, 2)
    )
    assert [row[1] for row in without[1:]] == [row[1] for row in with_it[1:]] == approx([6, -4, 4, -3])


def test_in_a_column_of_ticks_a_blank_is_a_no_to_naive_bayes():
    x = [["Kids", "Head"], *[["x", "x"]] * 6, *[[None, None]] * 4, *[["x", "x"]] * 2]
    y = down("Claimed", *[1] * 6, *[0] * 4, 0, 1)
    # Seven claims, all with both ticks, and five others, one of them with both.
    ticked, plain = (7 * a**2 / (7 * a**2 + 5 * b**2) for a, b in ((8 / 9, 2 / 7), (1 / 9, 5 / 7)))
    assert call("SM_NB_POSTERIOR", [[None, None], ["x", "x"]], x, y) == [[approx(plain)], [approx(ticked)]]


def test_the_averages_of_groups_are_no_rows_of_data(open_excel):
    rows = [["Rank", "Mark"]]
    for rank in ("Captain", "Lieutenant"):
        top = len(rows) + 1
        rows += [[rank, float(at * 7 % 23)] for at in range(40)]
        rows.append([f"{rank} Average", f"=SUBTOTAL(1,B{top}:B{top + 39})"])
    excel = open_excel({"Data": rows})
    assert isinstance(excel.formula("SM_DESCRIBE", excel.range("Data", "B:B")), VBAErrorValue)
    assert isinstance(excel.formula("SM_GINI", excel.range("Data", "A:A")), VBAErrorValue)


def test_the_same_answer_to_two_questions_is_two_items():
    rows = [["Country", "Work"], *[["other", "paid"]] * 4, *[["home", "other"]] * 4, *[["home", "paid"]] * 4]
    rules = {(row[0], row[1]) for row in call("SM_RULES", rows, None, 1)[1:]}
    assert rules == {("Country=other", "paid"), ("Work=other", "home")}


def test_a_term_with_no_estimate_is_explained():
    x = [["a", "b", "sum"], *([at % 5, at % 7, at % 5 + at % 7] for at in range(30))]
    assert 'carry their effect: "sum"' in explained(
        "SM_REGRESS", x, down("y", *(at * at % 11 for at in range(30)))
    )


def test_a_reading_that_happens_to_be_the_mean_of_those_above_is_data():
    readings = [6.5, 7.22, 6.61, 7.11, 6.72, 7.0] * 8
    assert call("SM_DESCRIBE", down("pH", *readings, 6.86, 6.7, 7.1, 6.9))[1][2] == 52


def test_an_empty_column_has_no_information_value():
    assert call("SM_IV", down(*[None] * 6), down(0, 1, 0, 1, 1, 0)) == [[VALUE]]


def test_a_number_that_each_store_has_just_one_of_gets_no_coefficient():
    x = [["Discount", "Shop"], *([0.05 * (at % 6 // 2), f"S{at % 6}"] for at in range(36))]
    why = explained("SM_REGRESS", x, down("Sales", *(at * at % 37 for at in range(36))))
    assert 'Each "Shop" has just one "Discount"' in why


def test_a_fit_counts_the_rows_whose_blanks_have_a_term():
    x, y = (
        down("x", *(at if at % 3 else None for at in range(1, 32))),
        down("y", *(at * at % 37 for at in range(31))),
    )
    assert dict(call("SM_REGRESS", x, y, None, None, "fit"))["rows_with_a_term_for_a_blank"] == 10


@pytest.mark.parametrize(
    "above", [[["Census"], []], [["Census"]], [[], []]], ids=["title and gap", "title", "gap"]
)
def test_the_table_around_a_whole_column_shows_a_header_below_its_first_row(open_excel, above):
    rows = [
        ["Count", "Share", "city"],
        *([float(at), at / 7, "state" if at % 4 else "city"] for at in range(40)),
    ]
    excel = open_excel({"Data": [*([*row, None, None, None][:3] for row in above), *rows]})
    assert excel.formula("SM_GINI", excel.range("Data", "C:C")) == approx(2 * 0.25 * 0.75)
