import numpy as np
import openpyxl
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.core.manifest import Manifest
from tests.support.office import find, needs_libreoffice, recalculated


def applicants(seed=0, rows=3000):
    draw = np.random.default_rng(seed)
    debt, late = draw.normal(size=rows), draw.poisson(0.5, rows)
    job = draw.choice(list("abcdef"), rows, p=[0.4, 0.3, 0.2, 0.06, 0.03, 0.01])
    other = draw.normal(size=rows)
    risk = -2 + debt + 0.5 * np.sin(4 * debt) + 0.5 * late + 0.8 * (job == "b") - 0.5 * other
    return pd.DataFrame(
        {
            "Debt": debt,
            "Late": late,
            "Job": job,
            "Echo": debt + 0.5 * other,  # Risky on its own, and protective beside Debt.
            "Noise": draw.normal(size=rows),
            "Bad": (draw.random(rows) < 1 / (1 + np.exp(-risk))) * 1,
        }
    )


@pytest.fixture(scope="module")
def card():
    return sm.scorecard(applicants(), target="Bad")


def test_the_default_card_has_sound_bins_and_inputs(card):
    points = card.tables["points"]
    assert set(points["column"]) == {"Debt", "Late", "Job"}
    assert points["rows"].min() >= 0.05 * 1800
    assert points["event_rate"].between(0, 1, "neither").all()
    for name in ("Debt", "Late"):
        assert points[points["column"] == name]["points"].is_monotonic_decreasing
    scored = sm.score(applicants().drop(columns=["Echo", "Noise"]), model=card).tables["scores"]
    np.testing.assert_allclose(scored["points"], card.tables["scores"]["points"])


def test_named_inputs_and_breaks_are_used_as_given():
    result = sm.scorecard(applicants(), target="Bad", breaks="Noise=-3,0; Job=a|b|c")
    points = result.tables["points"].groupby("column")["bin"].agg(list)
    assert points["Noise"] == ["< -3", "-3 to < 0", "≥ 0"]
    assert points["Job"] == ["a, b and c", "d", "e", "f"]
    named = sm.scorecard(applicants(), target="Bad", inputs="Debt,Echo").tables["points"]
    assert set(named["column"]) == {"Debt", "Echo"}


def test_the_strategy_counts_those_at_or_above_each_cutoff(card):
    held = card.tables["scores"].query("partition == 'validation'")
    for points, approval, bad in card.tables["strategy"][["points", "approval_rate", "bad_rate"]].to_numpy():
        approved = held["points"] >= points
        assert (approval, bad) == pytest.approx((approved.mean(), held["actual"][approved].mean()))


def edited(card, folder):
    book = openpyxl.load_workbook(card.save(folder / "card.xlsx"))
    find(book["Breaks"], "Debt").offset(0, 2).value = "-1, 0.5"
    book.save(folder / "card.xlsx")
    return folder / "card.xlsx"


def test_breaks_typed_in_the_report_are_used_when_it_runs_again(card, tmp_path):
    points = sm.rerun(edited(card, tmp_path), applicants()).tables["points"]
    assert points[points["column"] == "Debt"]["bin"].tolist() == ["< -1", "-1 to < 0.5", "≥ 0.5"]


@pytest.mark.thorough
@needs_libreoffice
def test_the_record_follows_the_typed_breaks_for_the_ribbon(card, tmp_path):
    (book,) = recalculated([edited(card, tmp_path)])
    record = Manifest.from_cells([row[0] for row in book["Record"].iter_rows(values_only=True)])
    assert record.chain.links[-1].options["breaks"] == "Debt=-1, 0.5"


def test_a_flag_that_rules_the_event_out_stays_on_the_card():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"Sent": random.random(1_000) < 0.3, "x": random.normal(size=1_000)}).astype(float)
    rows["Spam"] = (random.random(1_000) < 0.15 + 0.1 * (rows["x"] > 0)) * (1 - rows["Sent"])
    points = sm.scorecard(rows, target="Spam").tables["points"].query("column == 'Sent'")["points"]
    assert points.iloc[1] > points.iloc[0] + 20
