"""What a user does with the ribbon, through the VBA in the built file."""

import datetime as dt
import io
import math
import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.worksheet.table import Table
from pyopenvba.interpreter import VBARuntimeError

import sheetminer as sm
from sheetminer.excel import edition, endpoint, mac, mac_server, places
from sheetminer.excel.endpoint import respond
from sheetminer.excel.ribbon import delivery
from sheetminer.excel.ribbon.source import Source
from sheetminer.registry import FUNCTIONS
from tests.models.test_pmml import LOGISTIC, ROWS, document
from tests.support.reports import assert_same_numbers, words_on

BANK = sm.sample("bank").head(60)[["Age", "Income", "Family", "Online"]]
VIF, PARTITION, BAYES = "explore_vif", "partition_partition", "classify_naive_bayes"


def cancel(dialog):
    dialog.press("Cancel")


def assert_left_tidy(excel, books=1):
    settings = ("StatusBar", "DisplayAlerts", "EnableEvents", "ScreenUpdating", "Cursor")
    assert [excel.setting(name) for name in settings] == [False, True, True, True, -4143]
    assert len(excel.app.workbooks()) == books
    assert not [path for path, _ in excel.rendered if path.exists()]


VIF_SHEETS = ("Summary", "Settings", "Chart Data", "Record")


@pytest.fixture
def excel(open_excel):
    return open_excel({"Data": BANK})


def test_results_are_new_sheets_from_unsaved_edits_and_the_users_sheets_are_untouched(open_excel):
    excel = open_excel({"Data": BANK, "vif summary": [["mine"]]})
    excel.app.sheet("Data").set_value("B2", 999.0)
    before = excel.app.sheet("Data").rows()
    excel.click(VIF, {})
    assert excel.sheet_names == ["Data", "vif summary", *(f"Vif2 {name}" for name in VIF_SHEETS)]
    assert (excel.app.sheet("Data").rows(), excel.app.sheet("vif summary").rows()) == (before, [["mine"]])
    assert_same_numbers(excel, excel.sheet_names[2:], sm.vif(BANK.assign(Income=[999, *BANK["Income"][1:]])))
    assert excel.app.evaluate('ActiveSheet.Name & Worksheets("Vif2 Record").Visible') == "Vif2 Summary0"
    assert excel.statuses[-1] == "Sheetminer: running Variance Inflation (VIF)..."
    assert_left_tidy(excel)


@pytest.mark.parametrize("button", ["Cancel", "Close"])
def test_cancelling_changes_nothing(excel, button):
    excel.click(VIF, lambda dialog: dialog.press(button))
    assert (excel.sheet_names, excel.messages) == (["Data"], [])
    assert_left_tidy(excel)


def test_the_table_is_the_selection_or_else_what_is_round_the_cell(excel):
    for selected, address, columns in [("C9", "A1:D61", 4), ("A1:B30", "A1:B30", 2), ("B:D", "B1:D61", 3)]:
        excel.select("Data", selected)
        excel.click(VIF, cancel)
        assert f"'Data'!{address}" in excel.shown[-1].words
        assert len(excel.shown[-1].fields["inputs"].items) == columns


def test_an_excel_table_is_taken_without_its_totals_row_or_its_neighbours(open_excel):
    def add_table(book):
        book["Data"].add_table(Table(displayName="Sales", ref="A2:B6", totalsRowCount=1))

    rows = [["Title"], ["a", "b", "beside"], [1, 5, 1], [2, 3, 1], [3, 9, 1], [6, 17, 1]]
    excel = open_excel({"Data": rows}, edit=add_table)
    excel.select("Data", "B3")
    excel.click(VIF, cancel)
    assert "'Data'!A2:B5 3 rows and 2 columns" in excel.shown[0].words


def test_title_and_totals_rows_are_left_out(open_excel):
    rows = [
        ["Sales in 2026"],
        ["Shop", "a", "b"],
        ["p", 10, 5],
        ["q", 20, 3],
        ["r", 30, 9],
        ["Total", 60, 17],
    ]
    excel = open_excel({"Data": rows})
    excel.click(VIF, cancel)
    assert excel.shown[0].fields["inputs"].items == ["Shop", "a", "b"]
    assert "3 rows and 3 columns" in excel.shown[0].words


def test_merged_cells_count_as_they_do_in_a_file_and_notes_name_the_sheets_own_rows(open_excel, tmp_path):
    def merge(book):
        for area in ("C4:D4", "B6:B8", "B9:B10"):
            book["Data"].merge_cells(area)

    head = [["Region", "Sales", None], [None, "Q1", "Q2"]]
    body = [["North", 1, 2], [None, 3, 5], [None, 4, 1], ["South", 2, 2], [None, 6, 7], ["Total", 16, 17]]
    excel = open_excel({"Data": [[None]] * 3 + [[None, *row] for row in head + body]}, edit=merge)
    excel.select("Data", "B4:D11")
    excel.click(PARTITION, {})
    (tmp_path / "r.xlsx").write_bytes(excel.rendered[0][1])
    frame = sm.read(tmp_path / "r.xlsx").sort_values("row")
    assert list(frame)[2:] == ["Region", "Sales Q1", "Sales Q2"]
    assert list(frame["Region"]) == ["North"] * 3 + ["South"] * 2
    assert "Row 11" in words_on(excel, excel.sheet_names[1])


def test_the_user_can_change_the_table_and_keeps_the_answers(open_excel):
    excel = open_excel({"Empty": [], "Data": BANK})
    excel.picks = [False, excel.range("Data", "B5")]

    def change(dialog):
        assert "No table was found" in dialog.problem
        dialog["threshold"] = "4"
        dialog.press("Table")

    excel.click(VIF, change, change, {})
    assert_same_numbers(excel, excel.sheet_names[2:], sm.vif(BANK, threshold=4))
    assert "Threshold: 4" in words_on(excel, "Vif Settings")


def test_after_an_error_the_dialog_returns_with_the_answers_on_the_page_at_fault(excel):
    def mend(dialog):
        assert dialog.problem.startswith('Check the "Seed" option.')
        assert [dialog[name] for name in ("seed", "target", "inputs")] == ["x", "Online", ["Age", "Family"]]
        assert dialog.fields["seed"].state["visible"]
        dialog["seed"] = "7"
        dialog.press("OK")

    excel.click(BAYES, {"target": "Online", "inputs": ["Age", "Family"], "seed": "x"}, mend)
    expected = sm.naive_bayes(BANK, target="Online", inputs=["Age", "Family"], seed=7)
    assert_same_numbers(excel, excel.sheet_names[1:], expected)


def test_rare_options_start_out_of_sight_and_the_menu_settles_the_task(excel):
    excel.click("predict_knn", {"target": "Family", "k": "3"})
    assert not {"task", "event"} & set(excel.shown[0].fields)
    assert [excel.shown[0].fields[name].state["visible"] for name in ("k", "seed")] == [True, False]
    assert_same_numbers(excel, excel.sheet_names[1:], sm.knn(BANK, target="Family", k=3, task="predict"))


@pytest.mark.parametrize(
    ("sheet", "cells"),
    [("Partition Summary", "A1"), ("Renamed", "A1"), ("Renamed", "C20"), ("Renamed", "C20:D30")],
)
def test_on_a_partitions_sheets_a_model_uses_that_partition(excel, sheet, cells):
    excel.click(PARTITION, {"stratify": "Online", "validation": "25%", "seed": "3"})
    excel.app.sheet("Partition Data").sheet.vba_set("Name", "Renamed")
    excel.select(sheet, cells)
    before = len(excel.sheet_names)
    excel.click(BAYES, {})  # The target defaults to the column that was stratified.
    parted = sm.partition(BANK, stratify="Online", validation=0.25, seed=3)
    assert_same_numbers(excel, excel.sheet_names[before:], sm.naive_bayes(parted, target="Online"))


def test_score_offers_the_workbooks_models_and_says_when_there_are_none(excel):
    excel.click("score_score")
    assert "no stored model at hand" in excel.messages[0]
    excel.click(BAYES, {"target": "Online"})
    excel.click("classify_knn", {"k": "3"})  # From the first report: its data and its target.
    excel.click("score_score", cancel)
    assert excel.shown[-1].fields["model"].items[1:] == [
        "Naive bayes Summary: Naive Bayes",
        "Knn Summary: k-Nearest Neighbours",
    ]
    assert excel.shown[-1]["model"].startswith("Knn")


def test_run_again_takes_the_table_as_it_is_now(excel):
    excel.click(VIF, {"inputs": ["Age", "Income"], "header": "yes"})
    for column, value in zip("ABCD", (90.0, 500.0, 1.0, "no"), strict=True):
        excel.app.sheet("Data").set_value(f"{column}62", value)
    excel.click("again_")
    grown = BANK.copy()
    grown.loc[60] = [90, 500, 1, "no"]
    assert_same_numbers(excel, excel.sheet_names[5:], sm.vif(grown, inputs=["Age", "Income"]))
    assert "'Data'!A1:D62 (header: yes)" in words_on(excel, "Vif2 Summary")


def test_run_again_asks_when_the_data_has_gone_or_was_part_of_a_table(excel):
    excel.click("again_")
    assert "Go to any sheet of a Sheetminer report" in excel.messages[0]
    excel.select("Data", "A1:C30")
    excel.click(VIF, {"inputs": ["Age", "Family"]})
    excel.click("again_", cancel)
    assert "'Data'!A1:C30" in excel.shown[-1].words
    assert excel.shown[-1]["inputs"] == ["Age", "Family"]
    excel.app.sheet("Data").sheet.vba_set("Name", "Moved")
    excel.picks = [excel.range("Moved", "A1")]
    excel.click("again_", lambda dialog: dialog.press("Table"), cancel)
    assert "No table was found" in excel.shown[-2].problem
    assert excel.shown[-1]["inputs"] == ["Age", "Family"]


@pytest.mark.parametrize(
    "source",
    [Source("", "It's (a)!A1", "A1:B2", True, {"decimal": ","}), Source("a b.csv", "x", "C3", False)],
)
def test_the_place_of_the_data_is_read_back_whatever_the_sheet_is_called(source):
    assert Source.parse(str(source)) == source


@pytest.mark.parametrize("dates_1904", [False, True])
def test_dates_stay_dates_and_currency_stays_exact(open_excel, dates_1904):
    def as_currency(book):
        book["Data"]["B2"].number_format = '"$"#,##0.00'

    days = [dt.datetime(2026, 3, day, 6) for day in (1, 2, 3)]
    excel = open_excel({"Data": [["When", "Paid"], *([day, 1.23456789] for day in days)]}, edit=as_currency)
    excel.app.workbook._Date1904 = dates_1904
    excel.click(PARTITION, {"by": "When"})
    book = openpyxl.load_workbook(io.BytesIO(excel.rendered[0][1]))
    assert book.epoch.year == (1904 if dates_1904 else 1899)
    assert [row[2:4] for row in book["Partition Data"].values][-3:] == [(day, 1.23456789) for day in days]


@pytest.mark.parametrize("name", ["old.xls", "text.csv", "protected.xlsx"])
def test_a_workbook_that_cannot_take_sheets_gets_a_new_one_that_can_be_run_again(open_excel, name):
    excel = open_excel({"Data": BANK}, name=name)
    if "protected" in name:
        excel.app.workbook.vba_get("Protect", [], {"Structure": True})
    excel.click(VIF, {})
    excel.click("again_", {})
    assert f"'[{name}]Data'!A1:D61" in excel.shown[-1].words
    assert excel.sheet_names == [f"{run} {name}" for run in ("Vif", "Vif2") for name in VIF_SHEETS]
    assert_left_tidy(excel, books=2)


def test_a_fault_of_ours_is_a_sentence_with_its_traceback_in_the_log(excel, monkeypatch):
    monkeypatch.setattr(delivery, "write_workbook", lambda *_, **__: 1 / 0)
    excel.click(VIF, {}, cancel)
    assert excel.shown[1].problem.startswith("Sheetminer met a fault of its own (ZeroDivisionError).")
    assert "Traceback" in places.log_file().read_text()
    assert_left_tidy(excel)


def test_settings_are_restored_when_the_sheets_cannot_be_brought_in(excel, monkeypatch):
    def spoil(path):
        excel.rendered.append((path, b""))
        raise VBARuntimeError(1004, "Copy method of Sheets class failed")

    monkeypatch.setattr(excel, "copied", spoil)
    excel.click(VIF, {})
    assert excel.messages == ["Copy method of Sheets class failed"]
    assert_left_tidy(excel)


def test_a_dead_python_is_restarted_and_one_that_will_not_start_is_explained(excel):
    def die(dialog):
        excel.python.alive = False
        endpoint.ribbon.cache_clear()
        dialog.press("OK")

    excel.click(VIF, die)
    assert (len(set(excel.commands)), excel.messages, len(excel.sheet_names)) == (2, [], 1 + len(VIF_SHEETS))
    excel.python.alive = excel.python.starts_up = False
    excel.click(VIF)
    assert "could not start Python" in excel.messages[0]
    assert "addin doctor" in excel.messages[0]
    assert_left_tidy(excel)


def test_an_add_in_of_another_edition_says_so(excel, monkeypatch):
    monkeypatch.setattr(edition, "edition", lambda: "9.0.0+new")
    excel.click(VIF)
    assert 'run "sheetminer addin install"' in excel.messages[0]
    assert excel.formula("SM_PARTITION", 3.0).number == 2015
    assert excel.formula("SM_WHY", excel.range("Data", "A1")) == excel.messages[0]


def test_no_workbook_can_shape_the_command_and_its_text_stays_text(open_excel, excel):
    name = "=1+1\"; import os; '$(x)` \x85é数"
    sheets = {
        "O'Neil $(x)": BANK.rename(columns={"Age": name}),
        "xlwings.conf": [["Interpreter_Win", "other"]],
    }
    other = open_excel(sheets, name="Zoé's $1 & more.xlsx")
    other.click(VIF, lambda dialog: (dialog.fields["inputs"].picked.update({0, 1}), dialog.press("OK")))
    excel.click(VIF, {})
    assert other.commands[0].rpartition(" ")[0] == excel.commands[0].rpartition(" ")[0]
    assert " -I " in other.commands[0]
    assert "import os" in words_on(other, "Vif Summary")
    with zipfile.ZipFile(io.BytesIO(other.rendered[0][1])) as package:
        assert b"<f>1+1" not in package.read("xl/worksheets/sheet1.xml")


def test_help_opens_sample_data_and_the_functions_with_no_workbook_open(excel):
    excel.app.workbook.vba_get("Close", [False])
    excel.click(VIF)
    assert excel.messages[0].startswith("Open a workbook first")
    excel.click("functions_")
    assert all(name in words_on(excel, 1) for name in FUNCTIONS)
    excel.click("sample_houses")
    assert excel.app.sheet("Houses (synthetic)").value("A1") == sm.sample("houses").columns[0]
    assert_left_tidy(excel, books=2)


def test_on_a_mac_every_kind_of_cell_arrives_exactly_and_nothing_reaches_the_shell(open_excel, monkeypatch):
    monkeypatch.setattr(places.sys, "platform", "darwin")
    monkeypatch.setattr(mac, "exchange", lambda session, request: mac_server.reply_to(request, respond))
    day = dt.datetime(2026, 3, 1, 6, 30, 15)
    rows = [["x", "Zoé | 数😀", "When", "Flag"], [1, "a\nb", day, True], [-2.5e-7, None, day, False]]
    excel = open_excel({"Data": rows}, on_mac=True)
    excel.app.sheet("Data").set_value("A2", 0.1 + 0.2)
    excel.app.sheet("Data").set_value("B2", "a\nb")  # On Windows, openpyxl saved it with a carriage return.
    excel.click(PARTITION, {"validation": "0"})
    rows[1][0] = 0.1 + 0.2
    assert [row[2:6] for row in excel.app.sheet("Partition Data").rows()[-3:]] == rows
    ((script, handler, session),) = set(excel.commands)
    assert (script, handler, session.isdecimal()) == ("Sheetminer.applescript", "AnswerRequest", True)
    assert not list(places.mac_sandbox().iterdir())
    assert excel.formula("SM_WHY", excel.range("Data", "A1")).startswith(
        "Worksheet functions need Excel for W"
    )
    excel.python.starts_up = False
    excel.click(PARTITION)
    assert "addin doctor" in excel.messages[0]
    assert not list(places.mac_sandbox().iterdir())


def test_formulas_filters_and_times_count_as_they_do_in_a_file(open_excel, tmp_path):
    def dress(book):
        for cell in book["Data"]["C"][1:]:
            cell.number_format = "h:mm"
        book["Data"]["B4"] = "=SUM(B2:B3)"

    rows = [["Name", "Sales", "Start"], ["a", 1, 0.375], ["b", 2, 0.5], ["both", 3, 0.5]]
    excel = open_excel({"Data": [*rows, ["c", 7, 0.75], ["d", 9, 0.25]]}, edit=dress)
    excel.range("Data", "A1:C6").vba_get("AutoFilter", [1, "<>d"])
    excel.select("Data", "A1")
    excel.click(PARTITION, {"skip_filtered": "yes"})
    assert "includes 1 row that a filter hides" in excel.shown[0].words
    (tmp_path / "r.xlsx").write_bytes(excel.rendered[0][1])
    frame = sm.read(tmp_path / "r.xlsx").sort_values("row")
    assert dict(zip(frame["Name"], frame["Start"], strict=True)) == {
        "a": "09:00:00",
        "b": "12:00:00",
        "c": "18:00:00",
    }


def test_score_takes_a_cluster_report_and_monitor_does_not(excel):
    excel.click("explore_cluster", {"k": "2"})
    excel.click("score_monitor")
    assert "no stored model at hand" in excel.messages[0]
    excel.click("score_score", {})
    assert any(name.endswith("Scores") for name in excel.sheet_names)


def test_score_reads_cells_as_training_did(open_excel):
    rows = [["Version", "y"], *[["1.1", 1.0], ["1.10", 5.0], ["beta", 9.0]] * 10]
    excel = open_excel({"Old": rows, "New": [["ID", "Version"], [1.0, "1.10"], [2.0, "1.1"]]})
    excel.click("predict_linear", {"target": "y", "validation": "0"})
    excel.select("New", "A1")
    before = len(excel.sheet_names)
    excel.click("score_score", {})
    new = pd.DataFrame({"ID": [1, 2], "Version": ["1.10", "1.1"]})
    expected = sm.score(
        new, model=sm.linear(pd.DataFrame(rows[1:], columns=rows[0]), target="y", validation=0)
    )
    assert expected.tables["scores"]["predicted"].tolist() == pytest.approx([5, 1])
    assert_same_numbers(excel, excel.sheet_names[before:], expected)


def test_score_offers_a_model_that_xlminer_left_in_the_workbook(open_excel):
    lines = [[line] for line in document(LOGISTIC).replace("><", ">\n<").splitlines()]
    settings = [["Success Class", 0.0], ["Success Probability", 0.15]]
    excel = open_excel({"New": ROWS, "LogReg_Output": settings, "LogReg_Stored": lines})
    excel.select("New", "A1")
    excel.click("score_score", {})
    assert excel.shown[-1]["model"] == "XLMiner: LogReg_Stored"
    scores = next(name for name in excel.sheet_names if name.endswith("Scores"))
    found = [cell for row in excel.app.sheet(scores).rows() for cell in row if isinstance(cell, float)]
    assert all(pytest.approx(1 / (1 + math.exp(odds))) in found for odds in (1.5, 2))
