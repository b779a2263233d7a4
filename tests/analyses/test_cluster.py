import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score

import sheetminer as sm
from tests.support.data import dmba


def standardised(frame):
    numbers = frame.select_dtypes("number")
    return (numbers - numbers.mean()) / numbers.std()


def test_wine_has_the_three_clusters_that_r_finds():
    wine = dmba("Wine")
    result = sm.cluster(wine, max_k=6)
    labels = result.tables["rows"]["cluster"]
    assert result.tables["clusters"]["rows"].tolist() == [65, 62, 51]
    assert result.tables["k_search"]["silhouette"][1] == pytest.approx(
        silhouette_score(standardised(wine), labels)
    )
    assert result.tables["centres"]["Proline"].tolist() == pytest.approx(
        wine["Proline"].groupby(labels).mean().tolist()
    )
    assert "high Proline" in result.tables["clusters"]["profile"][1]


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
def test_hierarchical_clusters_agree_with_scikit_learn(linkage):
    utilities = dmba("Utilities")
    result = sm.cluster(utilities, method="hierarchical", linkage=linkage, k=5)
    expected = AgglomerativeClustering(5, linkage=linkage).fit_predict(standardised(utilities))
    assert adjusted_rand_score(expected, result.tables["rows"]["cluster"]) == 1
    branches = result.tables["branches"].set_index("members")["cluster"]
    assert branches[utilities["Company"].str.strip()].tolist() == result.tables["rows"]["cluster"].tolist()


def test_tied_distances_still_give_k_clusters():
    result = sm.cluster(
        pd.DataFrame({"x": range(8)}), method="hierarchical", linkage="single", k=3, scale=False
    )
    assert len(result.tables["clusters"]) == 3


def test_the_order_of_rows_changes_no_cluster():
    bank = sm.sample("bank").head(300)
    first, second = (
        sm.cluster(rows, k=5).tables["rows"].set_index("ID")["cluster"] for rows in (bank, bank[::-1])
    )
    assert first.equals(second[::-1])


def test_noise_is_said_to_have_no_natural_clusters():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6))).add_prefix("x")
    assert "no natural clusters" in sm.cluster(noise, max_k=4).findings[0]


def test_too_many_rows_or_clusters_are_refused():
    with pytest.raises(sm.SheetminerError, match="at most 10,000"):
        sm.cluster(pd.DataFrame({"x": np.arange(10_001.0)}), method="hierarchical")
    with pytest.raises(sm.SheetminerError, match="only 2 different rows"):
        sm.cluster(pd.DataFrame({"x": [1, 1, 2, 2]}), k=3)


def shoppers():
    draw = np.random.default_rng(0)
    points = np.r_[
        draw.normal((20, 3), (4, 1), (150, 2)),
        draw.normal((60, 9), (4, 1), (150, 2)),
        [[5000, 200], [5200, 190]],
    ]
    return pd.DataFrame(points, columns=["Spend", "Visits"]).assign(Member=["no"] * 150 + ["yes"] * 152)


def test_outliers_are_named_and_make_no_cluster():
    result = sm.cluster(shoppers(), max_k=4)
    clusters = result.tables["clusters"]
    assert sorted(clusters["rows"]) == [150, 152]
    assert result.tables["outliers"]["row"].tolist() == [301, 302]
    assert {name.split()[0] for name in clusters["segment"]} == {"High", "Low"}
    assert clusters["stability"].min() > 0.95
    assert sorted(result.tables["profile"].iloc[0][["Cluster 1", "Cluster 2"]]) == [0, 1]
    assert sm.cluster(shoppers(), k=2, keep_outliers=True).tables["clusters"]["rows"].tolist() == [300, 2]


@pytest.mark.parametrize(
    ("name", "options", "column"),
    [
        ("cluster", {"k": 2}, "cluster"),
        ("pca", {}, None),
        ("transform", {}, "Spend (z)"),
        ("clean", {"missing": "fill"}, "Spend"),
    ],
)
def test_score_applies_a_report_with_no_model(tmp_path, name, options, column):
    rows = shoppers()[:300]
    rows.loc[0, "Spend"] = None
    report = getattr(sm, name)(rows, **options)
    column = column or next(one for one in report.tables["rows"] if one.endswith("1"))
    for model in (report, report.save(tmp_path / "report.xlsx")):
        scores = sm.score(rows[::50], model=model).tables["scores"]
        assert scores[column].tolist() == pytest.approx(
            report.tables["rows"][column][::50].tolist(), nan_ok=True
        )


def test_a_profile_gives_the_plain_mean_of_all_the_rows_that_it_counts():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.repeat([0.0, 100], 200), "y": 0.0}) + random.normal(0, 1, (400, 2))
    table.loc[399, "x"] = 20_100
    result = sm.cluster(table, k=2)
    assert f"{table['x'].mean():.3g} overall" in result.tables["clusters"]["profile"][0]
