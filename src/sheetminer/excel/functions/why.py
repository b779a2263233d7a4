"""The worksheet function that explains another one's cell."""

from typing import Annotated

from python_calamine import CellError

from sheetminer.engine.declaration import Example
from sheetminer.excel.values import ErrorValue, grid
from sheetminer.excel.worksheet.account import in_own_words
from sheetminer.excel.worksheet.declare import CellItself, worksheet_function
from sheetminer.excel.worksheet.spill import Explained
from sheetminer.registry import FUNCTIONS

_AGAIN = "If the cell holds a Sheetminer function, press Ctrl+Alt+F9 to calculate it again."


@worksheet_function(Example("bank", cell=1))
def sm_why(
    cell: Annotated[Explained, CellItself("Cell", "A cell that holds a Sheetminer function, or its spill.")],
) -> str:
    """Says how a Sheetminer function came to its answer, or why it gave an error value.

    It tells of the header, the event, the rows that were used or left out, and the categories.
    """
    if isinstance(shown := cell[0][0], ErrorValue) and shown.why:
        return shown.why
    if isinstance(value := grid(shown)[0, 0], CellError):
        return f"No reason is on record for this {value.value}. {_AGAIN}"
    accounts = {
        name: " ".join(in_own_words(one, FUNCTIONS[name].own_words) for one in dict.fromkeys(told))
        for name, told in cell.accounts.items()
        if told
    }
    if len(accounts) > 1:
        return " ".join(f"{name}: {text}" for name, text in accounts.items())
    return next(
        iter(accounts.values()), f"That cell holds no error, and nothing is on record for it. {_AGAIN}"
    )
