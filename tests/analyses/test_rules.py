import numpy as np
import pandas as pd
import pytest

import sheetminer as sm
from tests.support.data import dmba, reference

BASKETS = [["milk", "bread"], ["bread", "eggs", "milk"], ["eggs"], ["tea", "milk", "bread"], ["jam", "bread"]]
COUNTS = {"bread": 4, "milk": 3, "eggs": 2, "jam": 1, "tea": 1}
LINES = pd.DataFrame(
    [(101 + at, item) for at, basket in enumerate(BASKETS) for item in basket], columns=["Order", "Product"]
)
ROWS = pd.DataFrame(
    [basket + [None] * (3 - len(basket)) for basket in BASKETS], columns=["Item 1", "Item 2", "Item 3"]
)
MATRIX = pd.crosstab(LINES["Order"], LINES["Product"]).reset_index(drop=True)
RECEIPTS = [f"R{at}" for at in range(5)]


def keyed(result):
    return result.tables["rules"].set_index(["antecedent", "consequent"])


def item_counts(result):
    return result.tables["items"].set_index("item")["count"].to_dict()


@pytest.mark.parametrize(("confidence", "rules", "single"), [(0.5, 5_829, 5_668), ("90%", 130, 129)])
def test_groceries_agree_with_arules(confidence, rules, single):
    options = {"min_count": 10, "min_confidence": confidence}
    result = sm.rules(reference("groceries.csv"), **options)
    assert (len(result.tables["itemsets"]), len(keyed(result))) == (13_492, rules)
    assert len(keyed(sm.rules(reference("groceries.csv"), max_consequent=1, **options))) == single
    certain = keyed(result).loc["flour, root vegetables, whipped/sour cream", "whole milk"]
    assert certain[["count", "antecedent_count", "conviction"]].tolist() == [17, 17, np.inf]
    drinks = keyed(result).loc["liquor, red/blush wine", "bottled beer"]
    assert drinks[["count", "lift"]].tolist() == pytest.approx([19, 11.23527], abs=1e-5)


def test_the_book_club_agrees_with_the_textbook():
    club = dmba("CharlesBookClub")
    found = keyed(sm.rules(club, inputs=list(club.loc[:, "ChildBks":"Florence"]), min_count=200))
    assert len(found) == 81
    assert found["lift"].iloc[0] == pytest.approx(2.809917, abs=1e-6)


def test_numbering_and_measures_are_not_items():
    cosmetics = dmba("Cosmetics")
    assert set(item_counts(sm.rules(cosmetics))) == {name.strip() for name in cosmetics.columns[1:]}
    items = item_counts(sm.rules(dmba("CharlesBookClub"), min_support=0.3))
    assert "ChildBks" in items
    assert not {"Seq#", "ID#", "M", "R", "F"} & set(items)


@pytest.mark.parametrize(
    "frame",
    [
        ROWS,
        ROWS.assign(Receipt=RECEIPTS, Total=[3.5, 9, 2, 7, 4], Day=pd.Timestamp("2024-05-01")),
        pd.concat([pd.DataFrame({"Customer ID": [7, 7, 8, 9, 9], "Store": list("NNSSN")}), ROWS], axis=1),
        ROWS.set_axis(["first", "second", "third"], axis=1),
        ROWS.replace({"Item 3": {"milk": " MILK "}}),
        pd.DataFrame({"Receipt": RECEIPTS, "Items": [", ".join(basket) for basket in BASKETS]}),
        pd.DataFrame({"Items": [";".join(basket) + ";" for basket in BASKETS]}),
        MATRIX,
        MATRIX.astype(bool),
        MATRIX.apply(lambda column: column.map({1: column.name})),
        (MATRIX * 3).replace(0, np.nan),
        MATRIX.map(["No", "Yes"].__getitem__),
        MATRIX.map([None, "x"].__getitem__),
        MATRIX.reset_index(names="t"),
        MATRIX.assign(Spend=[3.5, 9, 2, 7, 4], Store=list("ABABA"), **{"Customer ID": [7, 7, 8, 9, 9]}),
        LINES,
        LINES[["Product", "Order"]],
        LINES.set_axis(["a", "b"], axis=1).astype(str).assign(a=lambda lines: "A" + lines["a"]),
        LINES.assign(Quantity=2, Price=1.5, Discount=[0] * 10 + [0.1], **{"Line ID": range(11)}),
        pd.concat([LINES, LINES.head(3), pd.DataFrame({"Order": [101]})]).sample(frac=1, random_state=0),
    ],
)
def test_every_layout_gives_the_same_rules(frame):
    result = sm.rules(frame, min_count=3)
    assert item_counts(result) == COUNTS
    measures = keyed(result).loc["bread", "milk"]
    assert measures.tolist() == pytest.approx([4, 3, 3, 0.6, 0.75, 1.25, 0.6 - 0.8 * 0.6, 0.4 / 0.25, False])


def test_items_may_be_numbers():
    codes = {item: 500 + 7 * at for at, item in enumerate(COUNTS)}
    expected = {str(codes[item]): n for item, n in COUNTS.items()}
    assert item_counts(sm.rules(ROWS.map(codes.get))) == expected
    assert (
        item_counts(sm.rules(LINES.assign(Product=LINES["Product"].map(codes)).set_axis(["a", "b"], axis=1)))
        == expected
    )


def test_two_columns_are_not_always_pairs():
    assert item_counts(sm.rules(pd.DataFrame({"a": [1, 1, 0, 1], "b": [1, 1, 1, 1]}))) == {"a": 3, "b": 4}
    short = pd.DataFrame({"a": ["tea", "tea", "jam"], "b": ["jam", None, "egg"]})
    assert item_counts(sm.rules(short)) == {"tea": 2, "jam": 2, "egg": 1}


@pytest.mark.parametrize("header", ["", "Item 1,Item 2,Item 3\n"])
def test_a_ragged_file_with_or_without_a_header(header, tmp_path):
    (path := tmp_path / "baskets.csv").write_text(header + "\n".join(map(",".join, BASKETS)))
    assert item_counts(sm.rules(path)) == COUNTS


@pytest.mark.parametrize(
    ("both", "of", "confidence"), [(3, 4, 0.75), (4, 5, 0.8), (9, 10, 0.9), (7, 100, 0.07), (5, 6, 5 / 6)]
)
def test_a_rule_exactly_on_the_thresholds_is_kept(both, of, confidence):
    frame = pd.DataFrame({"a": np.arange(100) < of, "b": np.arange(100) < both})
    assert ("a", "b") in keyed(sm.rules(frame, min_support=both / 100, min_confidence=confidence)).index
    assert ("a", "b") not in keyed(sm.rules(frame, min_count=both, min_confidence=confidence + 1e-6)).index
    assert keyed(sm.rules(frame, min_support=both / 100 + 1e-6)).empty


def test_an_empty_basket_counts_and_a_blank_is_no_item():
    result = sm.rules(
        pd.DataFrame([["a", None, "b"], ["b", "a", "a"], [None] * 3, ["c", " ", None]], columns=ROWS.columns)
    )
    assert item_counts(result) == {"a": 2, "b": 2, "c": 1}
    assert keyed(result).loc["a", "b"]["support"] == 0.5


@pytest.mark.parametrize("above", ["", "# Exported: 2025-01-13\n# Source: the till\n"])
@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("paid", ["", "cash"])
def test_gaps_titles_and_remarks_among_numbered_baskets_change_nothing(above, gap, paid, tmp_path):
    lines = [
        ",".join([str(101 + at), *one, *[""] * (3 - len(one)), paid]) for at, one in enumerate(BASKETS * 4)
    ]
    header = "Receipt No,Item 1,Item 2,Item 3" + ",Paid by" * bool(paid)
    (path := tmp_path / "baskets.csv").write_text("\n".join([above + header, lines[0] + gap, *lines[1:]]))
    result = sm.rules(path)
    assert item_counts(result) == {item: 4 * times for item, times in COUNTS.items()}
    assert keyed(result).loc["milk", "bread"]["support"] == 3 / 5


def test_a_third_answer_among_ticks_is_a_no_or_is_named():
    ticks = MATRIX.replace({0: "No", 1: "Yes"})
    assert item_counts(sm.rules(ticks.replace("No", "No service"))) == COUNTS
    ticks.loc[0, "jam"] = "maybe"
    with pytest.raises(sm.SheetminerError, match=r'"jam" must hold .* "maybe"'):
        sm.rules(ticks)


def test_two_long_identical_baskets_are_refused():
    frame = pd.DataFrame([[f"item {at}" for at in range(30)]] * 2)
    with pytest.raises(sm.SheetminerError, match="`max_length`"):
        sm.rules(frame, min_support=0.5)
    assert len(keyed(sm.rules(frame, min_support=0.5, max_length=2))) == 30 * 29


def test_no_rules_comes_with_the_highest_that_was_found(tmp_path):
    nothing = sm.rules(ROWS, min_support=0.9)
    assert nothing.tables["rules"].empty
    assert "highest support found is 80%" in nothing.findings[1]
    assert "`min_count` of 3" in nothing.findings[2]
    nothing.save(tmp_path / "empty.xlsx")
    unsure = sm.rules(MATRIX, inputs="bread,eggs", min_confidence=0.6)
    assert "highest found is 50%" in unsure.findings[1]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (LINES.assign(Order=LINES["Order"].mask(LINES["Order"].duplicated())), {}, "fill it down"),
        (LINES.assign(Customer=LINES["Order"] // 2), {}, "Name those two in `inputs`"),
        (
            ROWS.set_axis(["jam", "tea", "ham"], axis=1).replace({"jam": {"jam": "oil"}}),
            {},
            "`header` to false",
        ),
        (ROWS, {"layout": "matrix", "inputs": "Item 1"}, "must hold numbers"),
        (ROWS, {"layout": "pairs", "inputs": "Item 1"}, "two columns"),
        (ROWS, {"min_count": 2, "min_support": 0.1}, "not both"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(sm.SheetminerError, match=message):
        sm.rules(frame, **options)
