"""New rows in which a column has another name than it had in training."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.readings import Readings, pack_readings, unpack_readings
from sheetminer.data.dataset import Dataset
from sheetminer.engine.as_trained import conformed
from sheetminer.schema.naming import names_a_score


def under_trained_names(
    data: Dataset, renamed: Mapping[str, str], needed: list[str], trained: Readings
) -> Dataset:
    """The table with those columns called, and read, as the model's were."""
    if not renamed:
        return data
    try:
        called = {own: names.resolve(theirs, needed) for own, theirs in renamed.items()}
    except SheetminerError as error:
        raise SheetminerError(f"`renamed` must name the model's columns. {error}", option="renamed") from None
    frame = data.frame.rename(columns=called)
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise SheetminerError(f'With `renamed`, two columns would be "{twice}".', option="renamed")
    readings = {called.get(name, name): one for name, one in unpack_readings(data.origin.readings).items()}
    origin = replace(data.origin, readings=pack_readings(readings))
    settled = data.settled and [called.get(name, name) for name in data.settled]
    return conformed(Dataset(frame, data.rows, origin, data.notes, settled=settled), trained)


@contextmanager
def asking_which(data: Dataset, renamed: Mapping[str, str], needed: list[str], target: str) -> Iterator[None]:
    """Turns the want of a column into a question, where the table has others that the model does not know."""
    try:
        yield
    except SheetminerError as error:
        spare = [name for name in data.columns if not names.find(name, [*needed, target])]
        if error.column not in needed or names.find(error.column, list(data.frame)) or not spare:
            raise
        # What cannot be a model's input comes last.
        spare.sort(key=lambda name: names_a_score(name) or data.meaning(name).identifies)
        earlier = "".join(f"{own}={theirs}; " for own, theirs in renamed.items())
        unheaded = (
            "" if data.origin.header else " These rows have no header row. If theirs is above, include it."
        )
        raise SheetminerError(
            f'{error}{unheaded} If "{error.column}" now has another name, say which in `renamed`.',
            option="renamed",
            column=error.column,
            choices=[f"{earlier}{name}={error.column}" for name in spare],
        ) from None
