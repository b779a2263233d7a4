import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sheetminer as sm
from sheetminer.core.blocks import Diagram
from sheetminer.stats.trees.cart import BinnedInputs, TreeGrower, pruning_alphas
from tests.support.data import reference


def noisy(rows=400):
    random = np.random.default_rng(2)
    x = random.normal(size=(rows, 3)).astype(np.float32).astype(float)
    return x, x[:, 0] * x[:, 1] + x[:, 2] + random.normal(size=rows)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_a_full_tree_predicts_what_scikit_learns_does(criterion):
    x, y = noisy()
    frame, settings = (
        pd.DataFrame(x, columns=list("abc")),
        {"min_leaf": 15, "max_depth": 4, "prune": "full", "validation": 0},
    )
    if criterion == "squared_error":
        ours = sm.tree(frame.assign(y=y), target="y", **settings).tables["scores"]["predicted"]
        theirs = DecisionTreeRegressor(min_samples_leaf=15, max_depth=4).fit(x, y).predict(x)
    else:
        ours = sm.tree(frame.assign(y=y > 0), target="y", criterion=criterion, **settings).tables["scores"][
            "probability"
        ]
        # Two cuts tie in one node. scikit-learn draws one, and with this seed it is the one that we take.
        peer = DecisionTreeClassifier(criterion=criterion, min_samples_leaf=15, max_depth=4, random_state=1)
        theirs = peer.fit(x, y > 0).predict_proba(x)[:, 1]
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_the_pruning_path_is_scikit_learns():
    x, y = noisy()
    levels = pruning_alphas(
        TreeGrower(BinnedInputs.of(x, np.zeros(3, bool)), y, 0, False, 8, 30).grow(np.arange(len(y)))
    )
    theirs = DecisionTreeRegressor(min_samples_leaf=8).cost_complexity_pruning_path(x, y).ccp_alphas
    np.testing.assert_allclose(np.unique(levels), np.unique(theirs), atol=1e-12)


def test_numbers_that_float32_cannot_tell_apart():
    frame = pd.DataFrame({"x": [20240104, 20240105], "y": [0, 1]})
    result = sm.tree(frame, target="y", validation=0)
    assert result.tables["scores"]["predicted"].tolist() == [0, 1]
    assert result.tables["rules"]["rule"].tolist() == ["x ≤ 20,240,104.5", "x > 20,240,104.5"]
    for model in (sm.forest, sm.boost):
        assert model(pd.concat([frame] * 20), target="y", validation=0).tables["metrics"]["accuracy"][0] == 1


def test_a_category_is_split_into_the_best_two_sets():
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"g": random.choice(list("abcdef"), 300), "y": random.normal(size=300)})
    subsets = (
        frame["g"].isin(chosen) for size in (1, 2, 3) for chosen in itertools.combinations("abcdef", size)
    )
    least = min(((frame["y"] - frame["y"].groupby(left).transform("mean")) ** 2).mean() for left in subsets)
    result = sm.tree(frame, target="y", max_depth=1, prune="full", validation=0)
    assert result.tables["metrics"]["rmse"][0] == pytest.approx(least**0.5)
    assert sm.score(pd.DataFrame({"g": ["z"]}), model=result).tables["scores"]["predicted"][
        0
    ] == pytest.approx(frame["y"].mean())


def test_each_rule_picks_out_exactly_its_leafs_rows():
    houses = sm.sample("houses", 300)
    rules = sm.tree(houses, target="Price", inputs="Area,Age", validation=0).tables["rules"]
    assert len(rules) > 3
    for rule, rows, predicted in rules[["rule", "rows", "predicted"]].itertuples(index=False):
        chosen, column = houses, None
        for *name, sign, value in map(str.split, rule.split(" and ")):
            column = name[0] if name else column
            chosen = chosen[(chosen[column] > float(value)) == (sign == ">")]
        assert (len(chosen), chosen["Price"].mean()) == (rows, pytest.approx(predicted))


def test_the_three_trees_are_nested_and_drawn_with_lower_values_to_the_left():
    results = [
        sm.tree(sm.sample("houses"), target="Price", inputs="Area", prune=kept)
        for kept in ("best", "min_error", "full")
    ]
    best, least, full = (len(result.tables["rules"]) for result in results)
    assert 1 < best <= least < full
    (diagram,) = (
        block for sheet in results[0].sheets for block in sheet.blocks if isinstance(block, Diagram)
    )
    left, right = sorted((box for box in diagram.boxes if box.parent == 0), key=lambda box: box.slot)
    assert (left.edge[0], right.edge[0]) == ("≤", ">")


def test_a_rare_event_does_not_prune_to_a_bare_root():
    random = np.random.default_rng(0)
    x = random.random(4000)
    frame = pd.DataFrame({"x": x, "y": random.random(4000) < np.where(x > 0.8, 0.2, 0.01)})
    assert sm.tree(frame, target="y").tables["metrics"]["auc"][1] > 0.75


def test_census_beats_xlminer():
    # The countries are numbered in that file. As 30 categories they cost a single tree about 0.7 points.
    result = sm.tree(reference("census.csv"), target="income", roles="native-country=number")
    assert result.tables["metrics"]["accuracy"][1] >= 0.83


def test_only_rows_that_reach_a_question_are_said_to_have_had_an_unseen_level():
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice(["a", "b"], 400) for name in ("Plan", "Desk", "Idle")})
    table["y"] = np.where(table["Plan"] == "a", 0, np.where(table["Desk"] == "a", 100, 110))
    new = pd.DataFrame({"Plan": ["a", "a", "b"], "Desk": "new", "Idle": "new"})
    scored = sm.score(new, model=sm.tree(table, target="y", task="predict"))
    (said,) = (one.text for one in scored.notices if "not seen in training" in one.text)
    assert said.endswith('"Desk" (1 row).')
