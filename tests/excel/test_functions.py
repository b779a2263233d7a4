"""Worksheet functions: their answers through the dispatcher, and their VBA wrappers."""

import datetime as dt
import math
import subprocess
import sys
from typing import Annotated

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl.utils import get_column_letter
from pyopenvba.interpreter import VBAArray, VBAErrorValue

import sheetminer as sm
from sheetminer.core.options import StoredModel
from sheetminer.engine.declaration import Example
from sheetminer.excel import call
from sheetminer.excel.functions import models
from sheetminer.excel.values import COM_ERROR_BASE, NA, VALUE, ErrorValue, float_matrix
from sheetminer.excel.worksheet import cache
from sheetminer.excel.worksheet.declare import worksheet_function
from sheetminer.excel.worksheet.examples import example_cells
from sheetminer.registry import FUNCTIONS
from tests.support.data import dmba

DIV0 = COM_ERROR_BASE + 2007
ODD_CELLS = [None, True, DIV0, "7", "gggg", dt.datetime(2026, 1, 1)]
X = [["a", "b"], [10, 20], [10, 22], [12, 20], [12, 22]]
COLOURS = [["red", "small"]] * 2 + [["blue", "large"]] * 2
LIKED = [["no"], ["no"], ["yes"], ["yes"]]


def rows(frame, *columns):
    return [list(columns), *frame[list(columns)].astype(object).to_numpy().tolist()]


def column(answer, at=0):
    return [row[at] for row in answer]


def why(answer):
    ((error,),) = answer
    assert isinstance(error, ErrorValue), error
    return call("SM_WHY", answer)[0][0]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_wrapper_gives_the_dispatchers_answer_to_the_example(name, open_excel):
    function = FUNCTIONS[name]
    sent = example_cells(function)
    excel = open_excel({f"In{at}": one for at, one in enumerate(sent) if isinstance(one, list)} or {"In": []})
    arguments, read = list(sent), list(sent)
    for at, one in enumerate(sent):
        if isinstance(one, list):
            address = f"A1:{get_column_letter(len(one[0]))}{len(one)}"
            arguments[at] = excel.range(f"In{at}", address)
            if not isinstance(function.arguments[at].kind, StoredModel):
                read[at] = excel.app.sheet(f"In{at}").value(address)
    expected = call(name, *read)
    assert not isinstance(expected[0][0], ErrorValue), expected
    shown = [
        [VBAErrorValue(int(cell)) if isinstance(cell, ErrorValue) else cell for cell in row]
        for row in expected
    ]
    assert excel.formula(name, *arguments) == (shown if np.size(expected) > 1 else shown[0][0])
    assert function.summary.endswith(".")
    assert len(function.summary) <= 255
    assert all(len(one.kind.help) <= 255 for one in function.arguments)


def test_vif_matches_r_and_names_what_is_infinite_or_undefined():
    answer = call("SM_VIF", rows(dmba("UniversalBank"), "Age", "Experience", "Income", "CCAvg", "Mortgage"))
    assert column(answer, 1) == pytest.approx(
        [87.45412293, 87.39657074, 1.788110461, 1.722309564, 1.045735213]
    )
    a, b, d = [1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 6, 8], [1, 0, 0, 1, 1, 0]
    answer = call("SM_VIF", [[p, q, p + q, r, 7] for p, q, r in zip(a, b, d, strict=True)])
    assert column(answer, 1) == ["infinite"] * 3 + [pytest.approx(1.024615), NA]
    assert "constant" in answer[4][1].why


def test_woe_and_iv_match_r():
    bank = dmba("UniversalBank")
    x, y = rows(bank, "Education"), rows(bank, "Personal Loan")
    expected = pytest.approx([0.8273206736, -0.3390623819, -0.3984532712])
    heading, *table = call("SM_WOE", x, y)
    assert column(table, heading.index("woe")) == expected
    assert column(call("SM_WOE_VALUE", [[1], [2], [3]], x, y)) == expected
    assert call("SM_IV", x, y) == [["Education", pytest.approx(0.299222095)]]
    assert len(call("SM_WOE", rows(bank, "Age"), y, None, [[30, 45.5, 60]])) == 1 + 4


def test_knn_matches_the_textbook():
    mowers = dmba("RidingMowers")
    x, y = rows(mowers, "Income", "Lot_Size"), rows(mowers, "Ownership")
    assert column(call("SM_KNN_NEIGHBORS", [[60, 20]], x, 5)) == [4, 9, 14, 1, 3]
    assert call("SM_KNN_PREDICT", [[60, 20]], x, y, 5) == [["Owner"]]
    distances = [math.dist((60, 20), row) for row in x[1:]]
    assert column(call("SM_KNN_DISTANCE", [[60, 20]], x)) == pytest.approx(distances)
    assert column(call("SM_KNN_DISTANCE", [[10, 20]], X, False, "manhattan")) == [0, 2, 2, 4]
    assert column(call("SM_KNN_DISTANCE", [[10], [20]], X, True)) == pytest.approx(
        [0, 3**0.5, 3**0.5, 6**0.5]
    )
    assert column(call("SM_KNN_NEIGHBORS", [[10, 20]], X, 2)) == [1, 2, 3]


def test_the_naive_bayes_posterior_matches_arithmetic_and_the_report():
    assert call("SM_NB_POSTERIOR", [[None, "large"]], COLOURS, LIKED) == [[0.75]]
    assert '"green" in "Column 1"' in why(call("SM_NB_POSTERIOR", [["green", "large"]], COLOURS, LIKED))
    assert call("SM_NB_POSTERIOR", [[None, "large"]], COLOURS, LIKED, "no") == [[0.25]]
    bank, inputs = sm.sample("bank").head(300), ("Income", "Education")
    report = sm.naive_bayes(bank, target="Personal Loan", inputs=inputs, validation=0).tables["scores"]
    answer = call("SM_NB_POSTERIOR", rows(bank, *inputs), rows(bank, *inputs), rows(bank, "Personal Loan"))
    assert column(answer) == report.sort_values("row")["probability"].tolist()


def test_the_naive_bayes_posterior_treats_untidy_data_as_the_report_does():
    bank = sm.sample("bank").head(200)[["Income", "Family", "Education", "Personal Loan"]]
    bank = bank.mask(np.random.default_rng(0).random(bank.shape) < 0.1).assign(
        **{"Store ID": np.arange(200) % 15}
    )
    inputs, known = ("Income", "Family", "Education", "Store ID"), bank.dropna(subset="Personal Loan")
    report = sm.naive_bayes(bank, target="Personal Loan", inputs=inputs, validation=0, find_groups=False)
    x, y = rows(bank, *inputs), rows(bank, "Personal Loan")
    answer = call("SM_NB_POSTERIOR", rows(known, *inputs), x, y)
    assert column(answer) == report.tables["scores"].sort_values("row")["probability"].tolist()
    nothing = rows(bank.assign(Income=np.nan), "Income", "Family")
    assert "blank in every training row" in why(call("SM_NB_POSTERIOR", [[1, 2]], nothing, y, None, 1, True))


def test_scores_are_judged_as_the_textbook_does():
    owners = dmba("ownerExample")
    actual, score = rows(owners, "Class"), rows(owners, "Probability")
    assert [row[1:] for row in call("SM_CONFUSION", actual, score, 0.25, "owner")[1:]] == [[11, 1], [4, 8]]
    assert call("SM_AUC", [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]) == [[0.75]]
    heading, *deciles = call("SM_LIFT", [1, 1] + [0] * 8, [0.5] * 10)
    assert column(deciles, heading.index("lift")) == pytest.approx([1] * 10)
    assert "`cutoff`" in why(call("SM_CONFUSION", [0, 1], [300, 700]))


def test_partition_and_rules_are_those_of_the_buttons():
    bank = sm.sample("bank").head(50)
    labels = sm.partition(bank, test=0.2).tables["rows"].sort_values("row")["partition"].tolist()
    assert column(call("SM_PARTITION", 50, None, 0.2)) == labels
    assert column(call("SM_PARTITION", rows(bank, "Age", "Online"), None, "20%")) == labels
    heading, *found = call("SM_RULES", [["tea", "milk"]] + [[1, 1]] * 3 + [[1, 0]], 0.5, 0.75)
    assert sorted(column(found, heading.index("confidence"))) == [0.75, 1]


def test_a_header_is_found_or_stated_and_doubt_is_an_error():
    one = pytest.approx(1)
    assert call("SM_VIF", [[None, None], *X, [None, ""]]) == [["a", one], ["b", one]]
    assert call("SM_VIF", X[1:]) == [["Column 1", one], ["Column 2", one]]
    years = [[2024, 2025], *X[1:]]
    assert "years (2024 and 2025)" in why(call("SM_VIF", years))
    assert call("SM_VIF", years, True) == [["2024", one], ["2025", one]]
    assert "`headers`" in why(call("SM_VIF", [[None, "b"], *X[1:]]))
    assert "`x` has 5 rows and `y` has 4 rows" in why(call("SM_IV", X, LIKED))


@given(
    st.lists(
        st.lists(st.floats(allow_nan=False) | st.sampled_from(ODD_CELLS), min_size=1, max_size=3), max_size=4
    )
)
@example([[1.0, 2.0], [3.0, "abcd"]])
@example([[1.5, -2.0], [3.0, 1e300]])
def test_the_quick_reader_takes_rectangles_of_floats_and_nothing_else(cells):
    plain = len(set(map(len, cells))) == 1 and all(type(cell) is float for row in cells for cell in row)
    found = float_matrix(cells)
    assert (None if found is None else found.tolist()) == (cells if plain else None)


def test_a_bad_cell_in_one_new_row_affects_that_row_only():
    x, y = [[1, 1], [2, 1], [8, 9], [9, 9], [9, 8]], [[0], [0], [1], [1], [1]]
    new = [[1, 1], [DIV0, 1], ["many", 1], [None, None], [None, 9], ["9", "n/a"], [True, 1], [9, 9]]
    answer = column(call("SM_KNN_PREDICT", new, x, y, 1))
    assert answer == [0, 2007, VALUE, "", NA, NA, VALUE, 1]
    assert answer[2].why == '"Column 1" in `new` must be a number, not "many".'
    assert column(call("SM_KNN_DISTANCE", [[1, 1]], [[1, 1], [None, 1], [DIV0, 1], [4, 5]])) == [0, NA, NA, 5]


def test_a_few_whole_numbers_need_a_task():
    given = (1.4, [1, 2, 9], [1, 2, 6], 2, True, False)
    assert "`task`" in why(call("SM_KNN_PREDICT", *given))
    assert call("SM_KNN_PREDICT", *given, "predict") == [[1.5]]


def test_a_stored_model_is_any_cell_of_its_report(open_excel, monkeypatch):
    @worksheet_function(Example("bank"))
    def sm_title(model: Annotated[object, StoredModel("Model", "A report.")]):
        return model.title

    excel = open_excel({"Data": sm.sample("bank").head(40)})
    excel.click("classify_naive_bayes", {"target": "Online"})
    excel.app.add_module(
        'Function Titled(cell)\nTitled = Formulas.Answer("SM_VIF", "m", Array(cell))\nEnd Function'
    )
    monkeypatch.setattr("sheetminer.excel.worksheet.dispatch.FUNCTIONS", {"SM_VIF": sm_title})
    assert excel.formula("Titled", excel.range("Naive bayes Scores", "C9")) == "Naive Bayes"
    assert excel.formula("Titled", excel.range("Data", "C9")) == VBAErrorValue(VALUE)


def test_new_rows_follow_their_header_when_they_have_one():
    x, y = [["Colour", "Size"], *COLOURS], [["Liked"], *LIKED]
    assert call("SM_NB_POSTERIOR", [["size", "Id", "Colour"], ["large", 1, None]], x, y) == [[0.75]]
    assert 'no "Size"' in why(call("SM_NB_POSTERIOR", [["Colour", "Shape"], ["red", "round"]], x, y))
    assert "`new` has 3 columns" in why(call("SM_NB_POSTERIOR", [["a", "b", "c"]], x, y))


def test_dates_are_inputs_as_they_are_in_a_report():
    days = [[dt.datetime(2026, 1, 5) + dt.timedelta(days)] for days in (0, 7, 1, 8)]
    new = [[dt.datetime(2026, 1, 20, tzinfo=dt.UTC)], ["soon"]]
    # A Tuesday gives odds of 3. Day 15 is 10.5 and 11.5 from the classes' means, whose variance is 24.5.
    odds = 3 * math.exp((11.5**2 - 10.5**2) / (2 * 24.5))
    assert column(call("SM_NB_POSTERIOR", new, days, LIKED)) == [pytest.approx(odds / (1 + odds)), VALUE]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("SM_VIFF", X), 'Did you mean "SM_VIF"'),
        (("SM_VIF", COM_ERROR_BASE + 2023), "`x` is #REF!"),
        (("SM_VIF", None), "The range is empty"),
        (("SM_VIF", X, True, True, 1), "too many arguments"),
        (("SM_VIF", [["a", 1], ["b", 2], ["a", 4], ["Total", 7]]), 'labelled "Total"'),
        (("SM_VIF", X[:1], True), "no data"),
        (("SM_KNN_NEIGHBORS", [[1, 2]], X, 9), "only 4 rows"),
        (("SM_KNN_NEIGHBORS", [[1, 2]], X, 1.5), "whole number"),
        (("SM_KNN_NEIGHBORS", [[1, 2]], X, [[1, 2]]), "one value"),
        (("SM_KNN_DISTANCE", [[1, 2], [3, 4]], X), "must be one row"),
        (("SM_NB_POSTERIOR", 1, [1, 2, 3], ["a", "b", "c"]), "more than two classes"),
        (("SM_PARTITION", 1e12), "whole number from 1"),
    ],
)
def test_a_failure_is_an_error_value_with_a_reason(arguments, reason):
    assert reason in why(call(*arguments))


def test_a_formula_filled_down_fits_once_and_sees_a_change(monkeypatch):
    cache.clear_caches()
    fits, fit = [], models.NaiveBayes.fit
    monkeypatch.setattr(models.NaiveBayes, "fit", lambda *passed: fits.append(1) or fit(*passed))
    for row in range(50):
        assert call("SM_NB_POSTERIOR", [[" " * row, "large"]], [list(r) for r in COLOURS], LIKED) == [[0.75]]
    assert len(fits) == 1
    assert call("SM_NB_POSTERIOR", [[None, "large"]], COLOURS, LIKED[::-1]) == [[0.25]]
    for alpha in range(1, 40):
        call("SM_NB_POSTERIOR", [["red", "large"]], COLOURS, LIKED, None, alpha)
    assert max(len(one._entries) for one in cache._caches) == cache.ENTRIES


def test_wrappers_take_whole_columns_constants_and_spills(open_excel):
    excel = open_excel({"Data": X})
    point = VBAArray([(1, 2)], items=[10.0, 20.0])
    expected = [[0], [2], [2], [8**0.5]]
    assert excel.formula("SM_KNN_DISTANCE", point, excel.range("Data", "A:B")) == expected
    excel.range("Data", "D1").vba_set("Formula2", "=A2:B5+0")
    spill = excel.range("Data", "D1").vba_get("SpillingToRange")
    assert excel.formula("SM_KNN_DISTANCE", point, spill) == expected


def test_why_explains_a_cell_and_each_row_of_a_spill(open_excel):
    excel = open_excel({"Data": [*X, [None, 1]]})
    first = excel.range("Data", "D1")
    first.vba_set("Formula2", "={0;2;2;3;#N/A}")  # The model cannot call a function from a cell.
    answer = excel.formula(
        "SM_KNN_DISTANCE", excel.range("Data", "A2:B2"), excel.range("Data", "A:B"), at=first
    )
    assert answer[4] == [VBAErrorValue(NA)]
    assert "blank or an error" in excel.formula("SM_WHY", excel.range("Data", "D5"))
    assert "5 rows of data" in excel.formula("SM_WHY", excel.range("Data", "D4"))
    assert "holds no error" in excel.formula("SM_WHY", excel.range("Data", "A2"))
    cell = excel.range("Data", "F1")
    cell.vba_set("Formula", "=#VALUE!")
    assert "No reason is on record" in excel.formula("SM_WHY", cell)
    assert excel.formula("SM_VIF", excel.range("Data", "A1:A5,B1:B5"), at=cell) == VBAErrorValue(VALUE)
    assert "one block of cells" in excel.formula("SM_WHY", cell)


def test_formulas_do_not_each_wait_for_a_python_that_will_not_start(open_excel):
    excel = open_excel({"Data": X})
    excel.python.starts_up = False
    assert [excel.formula("SM_PARTITION", 2.0) for _ in range(3)] == [VBAErrorValue(VALUE)] * 3
    assert "could not start Python" in excel.formula("SM_WHY", excel.range("Data", "A1"))
    assert len(excel.commands) == 1


def test_a_first_call_loads_no_library_that_it_does_not_use():
    code = (
        "import sys; from sheetminer.excel.windows import ComServer; from sheetminer.excel.edition import "
        "edition;"
        f"print(ComServer().Answer(edition(), 'formula', ('SM_VIF', [{X}], ('', False), ''))[0][0]);"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    first, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert first == "a"
    assert not {"xlwings", "sklearn", "statsmodels", "mlxtend", "matplotlib", "openpyxl", "pyopenvba"} & set(
        loaded
    )
