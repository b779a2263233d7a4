"""What a column of discounts takes off a line whose amount is its price times its quantity."""

import numpy as np

from sheetminer.core.arrays import Floats
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import numbers
from sheetminer.core.notices import Code
from sheetminer.core.preview import would_use
from sheetminer.data.dataset import Dataset
from sheetminer.schema.meaning import MEASURES
from sheetminer.schema.naming import mentions

WAYS = {
    "share": "as a share of it",
    "percent": "as a percentage of it",
    "unit": "once for each unit",
    "line": "once for each line",
    "none": "",
}


def discounts(data: Dataset, price: Floats, quantity: Floats, way: str | None) -> Floats | float:
    """Each line's, in money. It asks for the `way` unless the column plainly holds rates."""
    measures = [name for name in data.columns if data.meaning(name).role in MEASURES]
    found = [name for name in data.schema.playing("discount", measures) if data[name].abs().max() > 0]
    if not found or way == "none":
        return 0
    given = np.abs(np.nan_to_num(numbers(data[name := found[0]])))
    if way is None and given.max() == 1 and not (given % 1).any():
        return 0  # It only says whether there was one.
    if way is None and given.max() > 1 and not mentions(name, "average"):
        raise SheetminerError(
            f'Is "{name}" a percentage, or money off each unit or off the whole line? '
            "Say which in `discount`, or none if the price is already net of it.",
            option="discount",
            column=name,
            choices=list(WAYS)[1:],
        )
    would_use(discount=(way := way or ("share" if given.max() <= 1 else "percent")))
    data.note(
        f'"{name}" was taken off each amount, {WAYS[way]}. Set `discount` to none to leave it on.',
        Code.DECIDING_CHOICE,
        name,
    )
    each = {"share": price * quantity, "percent": price * quantity / 100, "unit": quantity, "line": 1}
    return given * each[way]
