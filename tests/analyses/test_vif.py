import numpy as np
import pandas as pd
import pytest

import sheetminer as sm
from tests.support.data import dmba, reference

BANK = ["Age", "Experience", "Income", "CCAvg", "Mortgage"]


def vifs(result):
    return result.tables["vif"].set_index("column")


def test_universal_bank_agrees_with_r():
    result = sm.vif(dmba("UniversalBank"), inputs=BANK)
    expected = np.array([87.45412293, 87.39657074, 1.788110461, 1.722309564, 1.045735213])
    table = vifs(result).loc[BANK]
    np.testing.assert_allclose(table["vif"], expected, rtol=1e-9)
    np.testing.assert_allclose(table["tolerance"], 1 / expected)
    np.testing.assert_allclose(table["se_inflation"], expected**0.5)
    assert result.tables["drop_order"]["column"].tolist() == ["Age"]


def test_generalised_vif_agrees_with_r_and_is_judged_on_its_root():
    inputs = ["Age_08_04", "KM", "HP", "Weight", "Fuel_Type"]
    result = sm.vif(dmba("ToyotaCorolla"), inputs=inputs, threshold=2.5)
    table = vifs(result)
    expected = [1.886574102, 1.968252493, 2.057702884, 2.783914520, 3.858919967]
    np.testing.assert_allclose(table.loc[inputs, "vif"], expected, rtol=1e-9)
    assert table.loc["Fuel_Type", "adjusted_vif"] == pytest.approx(3.858919967**0.5)
    assert table.index.tolist() == ["Weight", "HP", "KM", "Fuel_Type", "Age_08_04"]
    assert table.index[table["verdict"] == "high"].tolist() == ["Weight"]


def test_the_intercept_is_implied():
    assert vifs(sm.vif(pd.DataFrame({"a": [10, 10, 12, 12], "b": [20, 22, 20, 22]})))["vif"].tolist() == [
        1,
        1,
    ]


def test_an_exact_dependence_is_named_and_spares_the_other_columns(tmp_path):
    frame = pd.DataFrame({"a": range(1, 7), "b": [2, 1, 4, 3, 6, 8]}).eval("c = a + b")
    frame = frame.assign(d=[1, 0, 0, 1, 1, 0], e=5)
    result = sm.vif(frame, inputs=list(frame))
    assert vifs(result)["vif"].tolist() == pytest.approx(
        [np.inf] * 3 + [1.024615, np.nan], abs=1e-6, nan_ok=True
    )
    assert vifs(result).loc["e", "verdict"] == "constant"
    assert "c = a + b" in result.findings[1]
    assert result.tables["drop_order"]["column"].tolist() == ["c"]
    assert '"e" (constant)' in sm.vif(frame).notes[0]
    result.save(tmp_path / "vif.xlsx")


def test_the_alias_in_swiss():
    swiss = pd.read_csv(reference("swiss.csv")).eval("z = Agriculture + Education")
    equations = sm.vif(swiss, target="Fertility").tables["dependences"]["equation"]
    assert equations.tolist() == ["z = Agriculture + Education"]


def test_a_category_within_another_is_an_exact_dependence():
    frame = pd.DataFrame({"Town": list("abcd") * 3, "Region": list("NNSS") * 3, "x": np.arange(12) ** 2})
    result = sm.vif(frame)
    assert result.tables["dependences"]["equation"].tolist() == ["Region=S = Town=c + Town=d"]
    assert result.tables["drop_order"]["column"].tolist() == ["Region"]


@pytest.mark.parametrize(
    ("blanks", "missing", "dropped"),
    [(20, None, True), (120, None, True), (21, "drop", True), (5, "fill", False)],
)
def test_incomplete_rows_are_left_out_however_many(blanks, missing, dropped):
    frame = dmba("UniversalBank")[BANK].head(200).astype(float)
    frame.loc[: blanks - 1, "Age"] = np.nan
    mended = frame.dropna() if dropped else frame.fillna(frame.median())
    result = sm.vif(frame, missing=missing)
    np.testing.assert_allclose(vifs(result).loc[BANK, "vif"], np.linalg.inv(mended.corr()).diagonal())
    assert f"Rows with a blank: {blanks} " in result.findings[-1]


def test_dates_and_codes_are_categories():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"Day": pd.date_range("2024-01-01", periods=366), "Store Code": random.integers(1, 5, 366)}
    )
    assert vifs(sm.vif(frame))["df"].to_dict() == {
        "Day trend": 1,
        "Day month": 11,
        "Day weekday": 6,
        "Store Code": 3,
    }


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"x": range(30_000), "Zip": np.arange(30_000) // 10}), '"Zip" has 3,000 levels'),
        (pd.DataFrame(np.eye(4), columns=list("abcd")), "more rows than columns"),
        (pd.DataFrame({"x": [1, 2, 4]}), "only input"),
    ],
)
def test_refusals(frame, message):
    with pytest.raises(sm.SheetminerError, match=message):
        sm.vif(frame)
