"""A label that is picked or typed into a report stays that label, though Excel reads 3-5 as a date."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.service.live import with_entries
from tests.support.office import find, needs_libreoffice, recalculated, type_into

EFFECTS = {
    "Years": {"0-2": 0, "3-5": 10, "6+": 20},
    "Branch": {"001": 0, "003": 100, "3": 200},
    "Member": {False: 0, True: 1_000},
    "Intake": {pd.Timestamp("2026-01-01"): 0, pd.Timestamp("2026-07-01"): 10_000},
}
PICKED = {"Years": "3-5", "Branch": "003", "Member": "TRUE", "Intake": "2026-07-01"}
CASES = pd.MultiIndex.from_product(map(list, EFFECTS.values()), names=list(EFFECTS)).to_frame(index=False)
CASES["Spend"] = sum(CASES[name].map(effects) for name, effects in EFFECTS.items())
MODEL = sm.linear(
    pd.concat([CASES] * 2, ignore_index=True),
    target="Spend",
    categorical="Intake",
    validation=0,
    find_groups=False,
)
EXPLAINED = sm.explain(CASES[:1], model=MODEL)


def test_the_app_follows_the_picked_labels():
    cells = {
        ("what_if", at, "value"): PICKED[name] for at, name in EXPLAINED.tables["what_if"]["input"].items()
    }
    assert with_entries(EXPLAINED, cells).tables["what_if_prediction"]["now"][0] == pytest.approx(11_110)


@needs_libreoffice
def test_a_workbook_follows_picked_and_typed_labels(tmp_path):
    def edit(book):
        for name, text in PICKED.items():
            if "What-if" in book:
                type_into(find(book["What-if"], name).offset(0, 1), text)
            else:
                type_into(find(book["Scores"], name).offset(1, 0), text)

    scored = sm.score(CASES, model=MODEL, formulas=True)
    what_if, scores = recalculated(
        [EXPLAINED.save(tmp_path / "a.xlsx"), scored.save(tmp_path / "b.xlsx")], edit
    )
    assert find(what_if["What-if"], "Now").offset(1, 0).value == pytest.approx(11_110)
    assert find(scores["Scores"], "predicted").offset(1, 0).value == pytest.approx(11_110)


@needs_libreoffice
def test_a_pasted_label_that_is_not_on_the_list_gives_no_prediction(tmp_path):
    def edit(book):
        find(book["What-if"], "Years").offset(0, 1).value = 45_721

    (book,) = recalculated([EXPLAINED.save(tmp_path / "a.xlsx")], edit)
    assert find(book["What-if"], "Now").offset(1, 0).value == "#N/A"


def test_every_drop_down_cell_has_the_text_format(tmp_path):
    months = pd.date_range("2024-01-01", periods=24, freq="MS")
    items = pd.DataFrame(
        {"Month": months.repeat(2), "Item": ["003", "3-5"] * 24, "Sold": np.arange(48) % 7 + 9}
    )
    reports = [EXPLAINED, sm.sales(sm.sample("retail", 600)), sm.forecast(items, value="Sold", by="Item")]
    for at, report in enumerate(reports):
        book = openpyxl.load_workbook(report.save(tmp_path / f"{at}.xlsx"))
        lists = [
            sheet[str(rule.sqref)]
            for sheet in book
            for rule in sheet.data_validations.dataValidation
            if rule.type == "list"
        ]
        assert {cell.number_format for cell in lists} == {"@"}
