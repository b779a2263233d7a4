"""The built VBA against the real xlwings DLL, COM and a second Python process. `.ci/wine` runs this."""

import contextlib
import datetime as dt
import os
import sys

import numpy as np
import pandas as pd
import pytest
from pyopenvba.interpreter import VBAErrorValue

import sheetminer as sm
from sheetminer.cli import main
from sheetminer.excel import places, policies
from tests.support.reports import assert_same_numbers, words_on

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows or Wine")

CELLS = [
    ["a", "b", "Colour", "Size", "Liked", None, "blue", "large"],
    [10, 20, "red", "small", "no"],
    [10, 22, "red", "small", "no"],
    [12, 20, "blue", "large", "yes"],
    [12, 22, "blue", "large", "yes"],
]


@pytest.fixture
def real_excel(open_excel):
    from tests.support.com import RealDll

    return lambda sheets: open_excel(sheets, python=RealDll())


def test_the_four_core_functions_and_their_errors(real_excel):
    excel = real_excel({"Data": CELLS, "WoE": [["p", 0]] * 3 + [["p", 1], ["q", 0]] + [["q", 1]] * 3})

    def cells(address, sheet="Data"):
        return excel.range(sheet, address)

    assert excel.formula("SM_VIF", cells("A:B")) == [["a", pytest.approx(1)], ["b", pytest.approx(1)]]
    heading, *bins = excel.formula("SM_WOE", cells("A:A", "WoE"), cells("B:B", "WoE"))
    assert [row[heading.index("woe")] for row in bins] == pytest.approx([1.0986123, -1.0986123])
    assert excel.formula("SM_KNN_DISTANCE", cells("A2:B2"), cells("A1:B5")) == [[0], [2], [2], [8**0.5]]
    assert excel.formula("SM_NB_POSTERIOR", cells("G1:H1"), cells("C1:D5"), cells("E1:E5")) == pytest.approx(
        0.9
    )
    assert excel.formula("SM_IV", cells("A:A", "WoE"), cells("B:B", "WoE")) == [
        ["Column 1", pytest.approx(1.0986123)]
    ]
    excel.app.sheet("Data").set_value("G2", "=1/0")
    answer = excel.formula("SM_NB_POSTERIOR", cells("G1:H2"), cells("C1:D5"), cells("E1:E5"))
    assert answer == [[pytest.approx(0.9)], [VBAErrorValue(2007)]]
    excel.app.sheet("Data").set_value("J1", "=#VALUE!")
    assert excel.formula("SM_VIF", cells("A:A"), at=cells("J1")) == VBAErrorValue(2015)
    assert "only one" in excel.formula("SM_WHY", cells("J1"))
    assert len(excel.commands) == 1


def test_a_ribbon_click_then_another_after_python_has_died(real_excel):
    bank = sm.sample("bank").head(80)[["Age", "Income", "Online"]].rename(columns={"Age": "Âge 数😀"})
    bank["Joined"] = [dt.datetime(2026, 1, 1, 6) + dt.timedelta(9 * row) for row in range(80)]
    excel = real_excel({"Données": bank})
    excel.click("partition_partition", {"by": "Joined"})
    parted = sm.partition(bank, by="Joined")
    assert excel.messages == []
    assert_same_numbers(excel, excel.sheet_names[1:], parted)
    assert parted.findings[1] in words_on(excel, "Partition Summary")
    end_the_server(excel.commands[0].rpartition(" ")[2])
    before = len(excel.sheet_names)
    excel.click("classify_naive_bayes", {"target": "Online", "inputs": ["Âge 数😀", "Joined"]})
    assert (len(excel.commands), excel.messages) == (2, [])
    expected = sm.naive_bayes(parted, target="Online", inputs=["Âge 数😀", "Joined"])
    assert_same_numbers(excel, excel.sheet_names[before:], expected)
    excel.app.sheet("Naive bayes Settings").set_value("H30", "my note")
    excel.app.answer_dialogs(7)  # No.
    excel.click("remove_")
    assert 'You have changed "Naive bayes Settings". ' in excel.messages[-1]
    assert excel.formula("SM_KNN_DISTANCE", 0.0, 1.0) == 1
    dated = excel.formula(
        "SM_NB_POSTERIOR", *(excel.range("Données", cells) for cells in ("D2", "D:D", "C:C"))
    )
    assert 0 < dated < 1


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_a_long_analysis_uses_several_cores_leaves_excel_free_stops_and_finishes(real_excel, monkeypatch):
    import psutil

    def helpers():
        found = []
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [child] if "loky.backend.popen" in " ".join(child.cmdline()) else []
        return found

    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    # Enough cells to be worth sharing.
    table = pd.DataFrame(np.random.default_rng(0).random((420, 50)).round(3)).add_prefix("x")
    table["Online"] = ["yes", "no"] * 210
    excel = real_excel({"Data": table})
    excel.show_tab()
    excel.press("classify_compare", {"target": "Online", "validation": "0"})
    excel.idle(until=lambda: len(helpers()) >= 2)
    assert "press Stop" in excel.setting("StatusBar")
    assert excel.formula("SM_KNN_DISTANCE", 0.0, 1.0) == 1
    running = helpers()
    excel.click("stop_")
    assert (excel.setting("StatusBar"), excel.sheet_names, excel.messages) == (False, ["Data"], [])
    assert not psutil.wait_procs(running, timeout=30)[1]
    models = ["logistic", "tree"]
    excel.click("classify_compare", {"target": "Online", "validation": "0", "models": models})
    assert (excel.messages, len(helpers()) >= 2) == ([], True)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    on_one_core = sm.compare(table, target="Online", validation=0, models=models)
    assert_same_numbers(excel, excel.sheet_names[1:], on_one_core)
    end_the_server(excel.commands[0].rpartition(" ")[2])


def end_the_server(token):
    """Only the process that this test's add-in started, known by the token in its command line."""
    import psutil

    ours = [child for child in psutil.Process().children(recursive=True) if token in child.cmdline()]
    assert ours
    for process in reversed(ours):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(ours, timeout=30)


def test_install_doctor_and_uninstall(capsys, monkeypatch):
    monkeypatch.setattr(policies, "has_desktop_excel", lambda: True)
    assert main(["addin", "install"]) == 0, capsys.readouterr()
    assert places.add_in_file().parent.name == "XLSTART"
    assert main(["addin", "uninstall"]) == 0
    assert main(["addin", "doctor"]) == 1
