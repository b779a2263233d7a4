"""The worksheet function for association rules."""

from typing import Annotated

import pandas as pd

from sheetminer.analyses.associate.rules import rules
from sheetminer.core.options import Share
from sheetminer.data.dataset import Dataset
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import tell_of_changes
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import WholeTable, cells, worksheet_function


@worksheet_function(
    Example("baskets", baskets=cells(), min_support=0.05),
    "Conviction is undefined when the consequent is in every basket.",
)
def sm_rules(
    baskets: Annotated[
        pd.DataFrame,
        WholeTable(
            "Baskets", "A basket along each row, a 0/1 column for each item, or pairs of order and item."
        ),
    ],
    min_support: Annotated[
        float | None,
        Share("Support", "The least share of baskets that hold a rule. By default 10%.", above=0),
    ] = None,
    min_confidence: Annotated[
        float | None, Share("Confidence", "The least confidence of a rule. By default 50%.")
    ] = None,
) -> pd.DataFrame:
    """The association rules, highest lift first, with a heading row.

    When no rule meets the thresholds, only the heading row appears.
    """
    found = rules(Dataset.of(baskets), min_support=min_support, min_confidence=min_confidence)
    tell(found.findings[0])
    tell_of_changes(found)
    return found.tables["rules"]
