"""Takes a number such as −999 for a blank, here and whenever a stored model meets new rows."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from sheetminer.core.kinds import label
from sheetminer.core.notices import Code
from sheetminer.core.stored import pack
from sheetminer.core.words import count, listing
from sheetminer.data.dataset import Dataset
from sheetminer.preprocessing.cleaning import UNBOUNDED, BlankInvalid
from sheetminer.preprocessing.step import unpack_steps


def without_codes(
    data: Dataset, inputs: Iterable[str] | None, besides: Collection[str | None] = ()
) -> Dataset:
    """The table with a blank for each code in the inputs, or in any column. It remembers those steps."""
    blanked, steps = {}, []
    for name in data.columns if inputs is None else inputs:
        codes = () if name in (*besides, *data.excluded) else data.meaning(name).codes
        if codes and (coded := data[name].isin(codes)).any():
            blanked[name] = data[name].mask(coded)
            steps.append(BlankInvalid(name, name, max(codes) + 0.5, UNBOUNDED))
            data.note(
                f'In "{name}", {listing(map(label, codes))} was taken as a code for a missing value, in '
                f'{count(coded.sum(), "row")}. If it is a value, set `roles` to "{name}=number".',
                Code.VALUES_CHANGED,
                name,
            )
    if not steps:
        return data
    origin = replace(data.origin, steps=pack([*unpack_steps(data.origin.steps), *steps]))
    return replace(data, frame=data.frame.assign(**blanked), origin=origin)


def without_codes_in_outcome(data: Dataset, name: str) -> Dataset:
    """The same for an outcome, which is no step of a model, since new rows need not have it."""
    return replace(without_codes(data, [name]), origin=data.origin) if data.meaning(name).codes else data
