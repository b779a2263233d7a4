"""Worksheet functions for entropy, Gini impurity and the gain from a split."""

from typing import Annotated

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import levels, numbers
from sheetminer.core.options import Choice
from sheetminer.core.words import count
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import rows_in_use, with_outcome
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import Cells, OneColumn, Y, cells, worksheet_function
from sheetminer.stats.inference.contingency import cross_counts
from sheetminer.stats.scores.metrics import ratio
from sheetminer.stats.trees.cart import impurity

Classes = Annotated[
    pd.Series, OneColumn("Classes", "One column that holds each row's class. Blanks are left out.")
]
Measure = Annotated[str, Choice("Measure", "entropy (the default) or gini.", ("entropy", "gini"))]
_MOST_CELLS = 10_000_000
_EXAMPLE = Example("bank", y=cells("Education"))


@worksheet_function(_EXAMPLE)
def sm_entropy(y: Classes) -> float:
    """The entropy of a column's classes, in bits: 0 when all rows are alike."""
    return _mean_impurity(_counts(y), entropy=True)


@worksheet_function(_EXAMPLE)
def sm_gini(y: Classes) -> float:
    """The Gini impurity of a column's classes: the chance that two rows drawn at random differ."""
    return _mean_impurity(_counts(y), entropy=False)


@worksheet_function(Example("bank", x=cells("Education"), y=cells("Personal Loan")))
def sm_info_gain(
    x: Annotated[
        pd.Series,
        OneColumn("Split", "The group that each row goes to. For a number, write a test such as A2:A99>50."),
    ],
    y: Y,
    measure: Measure = "entropy",
) -> float:
    """How much a split lowers the impurity of the classes.

    Each distinct value of x is a group, and its blanks and errors together are one more.
    """
    groups, y = with_outcome(x.to_frame(), y)
    tell(f"Each value of `x` is a group, which makes {groups.iloc[:, 0].nunique(dropna=False):,}.")
    if blanks := int(groups.iloc[:, 0].isna().sum()):
        tell(f"One of them holds the {count(blanks, 'row')} whose `x` is a blank or an error.")
    return _before_after_gain(_counts(y, groups.iloc[:, 0]), measure == "entropy")[2]


@worksheet_function(Example("bank", counts=cells("Family", "Age", rows=3)), "That group has no cases.")
def sm_impurity(
    counts: Annotated[
        pd.DataFrame,
        Cells(
            "Counts",
            "Only the counts, with no labels or totals: a row for each group, a column for each class.",
            blank_is_zero=True,
        ),
    ],
    measure: Measure = "entropy",
) -> pd.DataFrame:
    """From a table of counts: each group's impurity, that before and after the split, and the gain.

    A blank count is 0.
    """
    table, entropy = np.nan_to_num([numbers(counts[name]) for name in counts]), measure == "entropy"
    if (table < 0).any() or not table.any():
        raise SheetminerError("`counts` must be 0 or more, and not all 0.", option="counts")
    for way, lines in (("row", table.T), ("column", table)):
        if len(lines) > 2 and np.allclose(lines[-1], lines[:-1].sum(axis=0)):
            raise SheetminerError(
                f"The last {way} of `counts` is the total of the others. Leave it out or, if it is no total, "
                "put it first.",
                option="counts",
            )
    cases = table.sum(axis=0)
    groups = [f"Group {at}" for at in range(1, len(cases) + 1)]
    return pd.DataFrame(
        {
            "part": [*groups, "Before the split", "After the split", "Gain"],
            "cases": [*cases, *[cases.sum()] * 3],
            measure: [*ratio(impurity(table, entropy), cases), *_before_after_gain(table, entropy)],
        }
    )


def _before_after_gain(counts: Floats, entropy: bool) -> tuple[float, float, float]:
    before, after = (_mean_impurity(one, entropy) for one in (counts.sum(axis=1, keepdims=True), counts))
    return before, after, max(0.0, before - after)


def _counts(y: pd.Series, groups: pd.Series | None = None) -> Floats:
    """The counts of classes by groups."""
    classes, known = levels(y[rows_in_use(y.notna().to_numpy(), "no `y`")])
    if not known:
        raise SheetminerError("`y` is blank in every row.", option="y")
    group = np.zeros(len(classes), int) if groups is None else levels(groups)[0] + 1
    if len(known) * int(group.max()) > _MOST_CELLS:
        raise SheetminerError(
            "`x` and `y` both have very many distinct values. Group them first.", option="x"
        )
    return cross_counts(classes, group).astype(float)


def _mean_impurity(counts: Floats, entropy: bool) -> float:
    return float(impurity(counts, entropy).sum() / counts.sum())
