"""Describes clusters: their centres, what sets each apart, a map, and the tree behind them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sheetminer.analyses.explore.cluster.distances import row_keys, row_names
from sheetminer.analyses.explore.cluster.profiles import NOTABLE_SDS, segment_names
from sheetminer.analyses.shared.plots import Point, axis_names, scatter, strokes
from sheetminer.core import names
from sheetminer.core.arrays import Floats, Ints, Mask
from sheetminer.core.blocks import PERCENT, Chart, Sheet, Table
from sheetminer.core.kinds import label, numbers
from sheetminer.core.words import listing, number
from sheetminer.data.dataset import Dataset
from sheetminer.preprocessing.spatial import NearestCentre
from sheetminer.stats.points.clustering import Hierarchy
from sheetminer.stats.points.components import principal_components

_EXTREME_SDS = 1.5
_MOST_TRAITS = 3
_MOST_BRANCHES = 30


def cluster_tables(
    data: Dataset, step: NearestCentre, labels: Ints, learning: Mask, stability: Floats
) -> tuple[Table, Table, Table]:
    every = pd.DataFrame({name: numbers(data[name]) for name in step.needs})
    values = every[learning]
    centres, overall = values.groupby(labels[learning]).mean(), values.mean()
    apart = (centres - overall) / values.std()
    sizes = np.bincount(labels)
    # A profile stands beside the count of all its cluster's rows, so it gives their plain means.
    plain, whole = every.groupby(labels).mean(), every.mean()
    agreed = apart.where((plain - whole) * apart > 0, 0)
    profiles = [_profile(plain.loc[at], whole, agreed.loc[at]) for at in centres.index]
    clusters = pd.DataFrame(
        {
            "cluster": step.labels,
            "segment": segment_names(apart),
            "rows": sizes,
            "share": sizes / sizes.sum(),
            "stability": stability,
            "profile": profiles,
        }
    )
    key, verbatim = names.unused("cluster", step.needs), {name: name for name in step.needs}
    undefined = " Undefined where a cluster has only blanks." if centres.isna().any(axis=None) else ""
    return (
        Table(
            "clusters",
            "Clusters",
            clusters,
            caption="Stability is how much of a cluster comes back when the rows are resampled: from 0.75 "
            "it is stable, and under 0.6 it is not.",
            formats={"share": PERCENT, "stability": "0.00"},
        ),
        Table(
            "centres",
            "Centres",
            pd.DataFrame({key: step.labels, **centres}),
            caption="The mean of each input in its own units, over the rows that were learned "
            f"from.{undefined}",
            headings=verbatim,
        ),
        Table(
            "contrasts",
            "Centres against the overall mean",
            pd.DataFrame({key: step.labels, **apart}),
            caption="In standard deviations, so that inputs can be compared.",
            formats=dict.fromkeys(step.needs, "0.00"),
            headings=verbatim,
            heat=step.needs,
        ),
    )


def _profile(centre: pd.Series, overall: pd.Series, apart: pd.Series) -> str:
    notable = apart.abs().round(9).nlargest(_MOST_TRAITS)
    traits = [
        f"{'very ' if size >= _EXTREME_SDS else ''}{'high' if apart[name] > 0 else 'low'} {name} "
        f"({number(centre[name])} against {number(overall[name])} overall)"
        for name, size in notable[notable >= NOTABLE_SDS].items()
    ]
    return listing(traits) or "near the average in every input"


def cluster_map(
    data: Dataset, step: NearestCentre, labels: Ints, learned: Floats, shown: Mask
) -> list[Chart]:
    """A scatter of the clusters on their two inputs, or else on the first two principal components."""
    if len(step.needs) == 2:
        plane = pd.DataFrame({name: numbers(data[name]) for name in step.needs})
    elif len(loadings := principal_components(learned)[1]) > 1:
        scores = step.space.points(data.frame) @ loadings[:2].T
        plane = pd.DataFrame(scores, columns=["Component 1", "Component 2"])
    else:
        return []
    plane = plane[shown].reset_index(drop=True)
    drawn = scatter(plane, plane.columns[0], plane.columns[1], (labels[shown], step.labels))
    return [drawn] if drawn.series else []


def branches_sheet(learned: Dataset, tree: Hierarchy, labels: Ints) -> Sheet:
    """The dendrogram and its branches. `learned` and `labels` are in the order of the tree's points."""
    size = min(tree.points, max(_MOST_BRANCHES, int(labels.max()) + 1))
    branch = tree.branch_of_each(size)
    members = [np.flatnonzero(branch == at) for at in range(size)]
    called = row_keys(learned)
    clusters = [int(labels[rows[0]]) for rows in members]
    frame = pd.DataFrame({"branch": range(1, size + 1), "cluster": [f"Cluster {at + 1}" for at in clusters]})
    frame["rows"] = np.bincount(branch)
    frame["members"] = [listing(map(label, called[rows[np.argsort(learned.rows[rows])]])) for rows in members]
    caption = "From left to right. The lower two branches join, the more alike they are."
    caption += f" Only the last {size - 1} merges are drawn." if size < tree.points else ""
    heading = learned.identifiers[0] if learned.identifiers else "Row numbers"
    table = Table("branches", "Branches", frame, caption=caption, headings={"members": heading})
    own = row_names(learned)
    leaves = [own[rows[0]] if len(rows) == 1 else f"Branch {at}" for at, rows in enumerate(members, 1)]
    drawn = _dendrogram(tree, tree.branches(size), clusters)
    return Sheet("Dendrogram", [replace(drawn, series=[*drawn.series, *axis_names(leaves, 0)]), table])


def _dendrogram(tree: Hierarchy, leaves: Sequence[int], cluster_of_leaf: Sequence[int]) -> Chart:
    """The merges above the leaves, in the colour of their cluster until they join two."""
    lines: dict[int | None, list[list[Point]]] = {}

    def draw(node: int) -> tuple[float, float, int | None]:
        if node in leaves:
            return leaves.index(node) + 1, 0, cluster_of_leaf[leaves.index(node)]
        (left, low, one), (right, high, other) = map(draw, tree.children(node))
        height, cluster = tree.height(node), one if one == other else None
        lines.setdefault(one, []).append([(left, low), (left, height)])
        lines.setdefault(other, []).append([(right, high), (right, height)])
        lines.setdefault(cluster, []).append([(left, height), (right, height)])
        return (left + right) / 2, height, cluster

    draw(tree.branches(1)[0])
    series = [strokes(f"Cluster {at + 1}", lines[at], colour=at) for at in sorted(set(cluster_of_leaf))]
    series.append(strokes("Between clusters", lines[None], colour="grey", weight=1.25))
    titles = "Dendrogram", "Branch, as listed below", "Distance when merged"
    return Chart("scatter", *titles, series, x_range=(0, len(leaves) + 1), y_range=(0, None), size="full")
