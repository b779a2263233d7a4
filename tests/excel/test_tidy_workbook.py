"""Replacing and removing reports, scores beside their rows, and what is picked from lists."""

import numpy as np
import pandas as pd
import pytest
from pyopenvba.interpreter._values import error
from sklearn.metrics import roc_auc_score

import sheetminer as sm
from sheetminer.excel import mac, mac_server, places
from sheetminer.excel.endpoint import respond
from sheetminer.excel.ribbon import delivery
from tests.excel.test_ribbon import BANK, BAYES, VIF, assert_left_tidy, cancel

YES, NO = 6, 7
LINE = pd.DataFrame({"Size": np.arange(30.0) % 7, "Age": np.arange(30.0) % 4})
LINE["Price"] = 10.5 + 2 * LINE["Size"] - LINE["Age"]
NEW = pd.DataFrame({"Size": [1.0, 5.0, 3.0], "Age": [2.0, 0.0, 1.0]})


@pytest.fixture
def excel(open_excel):
    excel = open_excel({"Data": BANK, "Mine": [["note"]]})
    excel.click(VIF, {})
    return excel


@pytest.fixture
def modelled(open_excel):
    def start(new):
        excel = open_excel({"Data": LINE, "New": new})
        excel.click("predict_linear", {"target": "Price"})
        excel.select("New", "A2")
        return excel

    return start


def answering(excel, answer, button, *turns):
    """The question that was asked."""
    excel.app.answer_dialogs(answer)
    excel.click(button, *turns)
    return excel.messages[-1]


def test_remove_asks_first_and_takes_only_that_reports_sheets(excel):
    first = excel.sheet_names
    excel.select("Data", "A1")
    excel.click(VIF, {"threshold": "5"})
    both = excel.sheet_names
    question = answering(excel, NO, "remove_")
    assert excel.sheet_names == both
    assert "changed" not in question
    assert "refer" not in question
    answering(excel, YES, "remove_")
    assert excel.sheet_names == first
    assert_left_tidy(excel)


def test_the_question_tells_of_edits_and_of_cells_that_refer_to_the_report(excel):
    excel.app.sheet("VIF Settings").set_value("H30", "my note")
    excel.app.sheet("VIF Summary").sheet.vba_set("Name", "Bob's VIF")
    excel.range("Mine", "C4").vba_set("Formula", "=1+'Bob''s VIF'!B9")
    question = answering(excel, NO, "remove_")
    assert 'You have changed "Vif Settings". ' in question
    assert "will show #REF!: Mine!C4." in question
    assert "Bob's VIF" in question


def test_on_a_mac_too_an_edit_is_seen_and_scores_go_beside_their_rows(open_excel, monkeypatch):
    monkeypatch.setattr(places.sys, "platform", "darwin")
    monkeypatch.setattr(mac, "exchange", lambda session, request: mac_server.reply_to(request, respond))
    excel = open_excel({"Data": LINE, "New": NEW}, on_mac=True)
    excel.click("predict_linear", {"target": "Price"})
    excel.app.sheet("Linear Settings").set_value("H30", "my note")
    assert 'You have changed "Linear Settings". ' in answering(excel, NO, "remove_")
    excel.select("New", "A2")
    excel.click("score_score", {"beside": True})
    assert excel.app.sheet("New").value("C2") == pytest.approx(10.5)


def test_remove_does_nothing_on_the_users_own_sheet(excel):
    before = excel.sheet_names
    excel.select("Data", "A1")
    assert "Go to any sheet" in answering(excel, YES, "remove_")
    assert excel.sheet_names == before


@pytest.mark.parametrize("by_dialog", [False, True])
def test_a_report_is_replaced_under_its_own_names(excel, by_dialog):
    before = excel.sheet_names
    for row in range(2, 30):
        excel.app.sheet("Data").set_value(f"B{row}", excel.app.sheet("Data").value(f"A{row}") * 9.0)
    old = excel.app.sheet("VIF Summary").rows()
    if by_dialog:
        excel.select("Data", "A1")
    question = answering(excel, YES, *((VIF, {delivery.REPLACING: True}) if by_dialog else ("replace_",)))
    assert question.startswith("Replace this report?")
    assert excel.sheet_names == before
    assert excel.app.sheet("VIF Summary").rows() != old
    assert "changed" not in answering(excel, NO, "remove_")
    assert_left_tidy(excel)


def test_with_no_the_earlier_report_stays_and_the_new_one_opens_apart(excel):
    book = excel.app.workbooks()[0]
    before = [one.name for one in book.vba_get("Sheets").vba_items()]
    answering(excel, NO, "replace_")
    assert [one.name for one in book.vba_get("Sheets").vba_items()] == before
    assert_left_tidy(excel, books=2)


def test_scores_go_beside_their_rows_and_no_sheet_is_added(modelled):
    excel = modelled(NEW)
    before = excel.sheet_names
    excel.click("score_score", {"beside": True})
    heading, *rows = excel.app.sheet("New").rows()
    assert heading[:3] == ["Size", "Age", "predicted (scored)"]
    assert [row[2] for row in rows] == pytest.approx([10.5, 20.5, 15.5])
    assert excel.sheet_names == before
    assert "3 rows scored" in excel.messages[-1]
    assert_left_tidy(excel)


def test_scores_beside_the_rows_are_no_inputs_and_can_be_added_again(modelled):
    excel = modelled(NEW)
    excel.select("Data", "A2")
    excel.click("score_score", {"beside": True})
    answering(excel, NO, "score_score", {"beside": True})
    assert {"predicted (scored)", "predicted (scored 2)"} <= set(excel.app.sheet("Data").rows()[0])
    excel.click("predict_tree", cancel)
    assert excel.shown[-1]["inputs"] == ["Size", "Age"]


@pytest.mark.parametrize("earlier", [1, 9], ids=["narrower", "wider"])
def test_scores_replace_the_earlier_ones_once_the_user_agrees(modelled, earlier):
    stale = {f"old {at} (scored)": 0 for at in range(earlier)}
    excel, fresh = modelled(NEW.assign(**stale)), modelled(NEW)
    fresh.click("score_score", {"beside": True})
    answering(excel, YES, "score_score", {"beside": True})
    assert 'Replace the earlier scores, in "old 0 (scored)"' in excel.messages[-2]
    found, right = (
        [[cell for cell in row if cell is not None] for row in one.app.sheet("New").rows()]
        for one in (excel, fresh)
    )
    assert found == right and [row[2] for row in found[1:]] == pytest.approx([10.5, 20.5, 15.5])


def test_update_report_takes_in_a_row_that_was_added(open_excel):
    sizes = range(400)
    excel = open_excel({"Data": [["Size", "Price"], *([size % 50, size % 50 + size % 7] for size in sizes)]})
    excel.select("Data", "A1")
    excel.click("predict_linear", {"target": "Price"})
    before = excel.sheet_names
    for cell in ("A402", "B402"):
        excel.app.sheet("Data").set_value(cell, 12_345.0)
    answering(excel, YES, "replace_")
    assert excel.sheet_names == before
    assert any(12_345 in row for row in excel.app.sheet("Linear Scores").rows())


def test_a_replacement_that_fails_leaves_the_earlier_report_as_it_was(excel, monkeypatch):
    def refuse(path):
        raise error(1004, "Copy failed")

    before = excel.sheet_names
    monkeypatch.setattr(excel, "copied", refuse)
    assert "Copy failed" in answering(excel, YES, "replace_")
    assert excel.sheet_names == before


def test_scores_never_overwrite_a_cell(modelled):
    excel = modelled([["Size", "Age", None, None], [1, 2, None, "mine"], [5, 0, None, None]])
    before = excel.app.sheet("New").rows()
    excel.click("score_score", {"beside": True})
    assert excel.app.sheet("New").rows() == before
    assert "not empty" in excel.messages[-1]
    assert "Score Scores" in excel.sheet_names


def test_scores_do_not_go_beside_rows_that_were_sorted_meanwhile(modelled, monkeypatch):
    excel, run = modelled(NEW), delivery.run
    monkeypatch.setattr(
        delivery, "run", lambda asked: (excel.app.sheet("New").set_value("A2", 5.0), run(asked))[1]
    )
    excel.click("score_score", {"beside": True})
    assert len(excel.app.sheet("New").rows()[0]) == 2
    assert "has changed" in excel.messages[-1]


def test_scores_are_refused_where_they_would_not_line_up(modelled):
    excel = modelled([["Size", "Age"], [1, 2], [5, 0], [3, 1], ["Total", 3]])
    excel.click("score_score", {"beside": True}, cancel)
    assert "would not line up" in excel.shown[-1].problem


def test_score_asks_which_column_is_which(modelled):
    excel = modelled(NEW.set_axis(["Area", "Years"], axis=1))
    excel.click(
        "score_score", {}, {"renamed": "Area=Size"}, {"renamed": "Area=Size; Years=Age", "beside": True}
    )
    assert [row[2] for row in excel.app.sheet("New").rows()[1:]] == pytest.approx([10.5, 20.5, 15.5])


def test_a_renamed_column_is_read_as_it_was_in_training(tmp_path):
    rows = pd.DataFrame({"Code": ["1.10", "1.2", "A"] * 10, "y": [1.5, 2.5, 3.5] * 10})
    (tmp_path / "new.csv").write_text("Kind\n1.10\n1.2\n")
    model = sm.linear(rows, target="y", validation=0)
    with pytest.raises(sm.SheetminerError) as question:
        sm.score(tmp_path / "new.csv", model=model)
    assert question.value.choices == ["Kind=Code"]
    scores = sm.score(tmp_path / "new.csv", model=model, renamed="Kind=Code").tables["scores"]
    assert scores["predicted"].tolist() == pytest.approx([1.5, 2.5])


@pytest.mark.parametrize("sheet", ["Summary", "Conditionals", "Scores"])
def test_lift_takes_the_scores_of_the_report_that_it_is_pressed_in(open_excel, monkeypatch, sheet):
    excel, results, run = open_excel({"Data": BANK}), [], delivery.run
    monkeypatch.setattr(delivery, "run", lambda asked: results.append(run(asked)) or results[-1])
    excel.click(BAYES, {"target": "Online", "event": "no"})
    excel.select(f"Naive bayes {sheet}", "B8")
    excel.click("score_lift", {})
    held = results[0].tables["scores"].query("partition == 'validation'")
    found = results[1].tables["metrics"].set_index("partition")["auc"]["validation"]
    assert found == pytest.approx(roc_auc_score(held["actual"] == "no", held["probability"]))


def test_sheets_and_keys_are_picked_from_lists(open_excel):
    prices = pd.DataFrame({"Years": [0.0, 1.0, 2.0], "Band": ["new", "used", "old"]})
    excel = open_excel({"Jan": NEW, "Feb": NEW, "Mar": NEW, "Bands": prices})

    def pick_sheets(dialog):
        assert dialog.fields["sheets"].items == ["Jan", "Feb", "Mar", "Bands"]
        dialog["sheets"] = ["Jan", "Mar"]
        dialog.press("OK")

    def pick_keys(dialog):
        dialog["table"] = "Bands"
        assert dialog.fields["right_on"].items == ["Years", "Band"]
        dialog["on"], dialog["right_on"] = ["Age"], "Years"
        dialog.press("OK")

    excel.click("shape_stack", pick_sheets)
    assert {"Jan", "Feb", "Mar"} & set(np.ravel(excel.app.sheet("Stack Data").rows())) == {"Jan", "Mar"}
    excel.select("Jan", "A1")
    excel.click("shape_join", pick_keys)
    assert [list(filter(None, row))[-1] for row in excel.app.sheet("Join Data").rows()[-3:]] == [
        "old",
        "new",
        "used",
    ]
