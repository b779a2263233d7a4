"""Whether a column's rows are added up or averaged, where the user has not said."""

from collections.abc import Sequence
from typing import Any

from sheetminer.core.errors import SheetminerError
from sheetminer.data.dataset import Dataset
from sheetminer.schema.meaning import Role


def is_averaged(data: Dataset, name: str, groups: Any, option: str, choices: Sequence[str]) -> bool:
    """True for a price or a rate, and for a stock over several times. A level in doubt is asked about.

    `groups` is what `groupby` takes. The answer is one of the `choices`, in `option`.
    """
    if (meaning := data.meaning(name)).role is not Role.LEVEL:
        return False
    grouped = data.frame.groupby(groups, dropna=False)
    if meaning.in_doubt and grouped.ngroups < len(data):
        raise SheetminerError(
            f'Should "{name}" be added up or averaged? {meaning.why} Say which in `{option}`.',
            option=option,
            column=name,
            choices=choices,
        )
    if not meaning.is_stock:
        return not meaning.in_doubt
    # Where each row is another account, a date says when it was opened, and not when it was counted.
    if any(not data.meaning(one).in_doubt for one in data.identifiers):
        return False
    return any(
        grouped[one].nunique().max() > 1 for one in data.columns if data.meaning(one).role is Role.TIME
    )
