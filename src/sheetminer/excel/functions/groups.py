"""The worksheet function that compares groups."""

from typing import Annotated

import pandas as pd

from sheetminer.analyses.effects.compare_groups import compare_groups
from sheetminer.core.options import Text
from sheetminer.engine.declaration import Example
from sheetminer.excel.functions.data import tell_of_changes
from sheetminer.excel.worksheet.account import tell
from sheetminer.excel.worksheet.declare import OneColumn, cells, worksheet_function


@worksheet_function(
    Example("trial", by=cells("Offer"), value=cells("Bought")), "The outcome never varies within a group."
)
def sm_compare_groups(
    by: Annotated[pd.Series, OneColumn("Groups", "One column that says which group each row is in.")],
    value: Annotated[pd.Series, OneColumn("Outcome", "A yes or no, an amount or a category for each row.")],
    control: Annotated[str | None, Text("Control", "The group that the others are set against.")] = None,
    event: Annotated[str | None, Text("Event", "The outcome to count. By default 1, TRUE or yes.")] = None,
) -> pd.DataFrame:
    """Each group's difference from the control, with its 95% interval and p-value, under a heading row.

    With several groups, both allow for the number of comparisons.
    Each row counts as a different person. For repeated or paired rows, press Compare Groups.
    """
    rows = pd.concat([by, value], axis=1)
    found = compare_groups(rows, by=str(by.name), value=str(value.name), control=control, event=event)
    tell(*found.findings[:2])  # The first may only be a warning.
    tell_of_changes(found)
    differences = found.tables["differences"]
    differences.insert(1, "control", found.tables["groups"]["group"][0])
    return differences
