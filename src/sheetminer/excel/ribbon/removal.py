"""What a user would lose with a report's sheets. ReportSheets.cls describes those, and deletes them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sheetminer.core.area import address
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import count, listing, quoted
from sheetminer.excel.values import grid

_SHEET = re.compile(r"'((?:[^']|'')+)'!|([^\W\d][\w.]*)!")
_SEALED = "Fingerprints "
_MOST_NAMED = 16


def fingerprint(cells: Any) -> str:
    return hashlib.sha256(repr(grid(cells).tolist()).encode(errors="replace")).hexdigest()[:12]


def seal(own: Sequence[Any]) -> str:
    """Text from which `question` can tell whether a sheet has changed since, whatever it is then called."""
    return _SEALED + " ".join(_of_sheet(*contents) for _, _, contents in filter(None, own) if contents)


def question(
    doing: str, seals: str, own: Sequence[Any], others: Sequence[Any], defined: Sequence[Any]
) -> str:
    own, others = list(filter(None, own)), list(filter(None, others))
    if doing == "remove" and not any(shows for _, shows, _ in others):
        raise SheetminerError("This report is all that the workbook shows. Add a sheet first, or close it.")
    shown = [name for name, _, contents in own if contents]
    hidden = f", and {count(len(own) - len(shown), 'hidden sheet')}" if len(own) > len(shown) else ""
    lines = [f"{doing.capitalize()} this report? That deletes {quoted(shown, most=_MOST_NAMED)}{hidden}."]
    prints = [(name, _of_sheet(*contents)) for name, _, contents in own if contents]
    # Either of two that are alike may have been renamed, so neither is called the original.
    times = Counter(one for _, one in prints)
    if alike := [name for name, one in prints if times[one] > 1]:
        lines.append(
            f"Your own copies of its sheets go too. They are among {quoted(alike, most=_MOST_NAMED)}."
        )
    if not seals.startswith(_SEALED):
        lines.append(
            "There is no record of what its sheets first held, so check them for changes of your own."
        )
    elif edited := [name for name, one in prints if one not in seals]:
        lines.append(f"You have changed {quoted(edited)}. Those changes will be lost.")
    if users := list(_referring({name.casefold() for name, *_ in own}, others, defined)):
        lines.append(f"These refer to its sheets, and will show #REF!: {listing(users, most=4)}.")
    lines.append("This cannot be undone.")
    if doing == "replace":
        lines[-1] += " With No, the new report opens as a new workbook."
    return "\n\n".join(lines)


def _of_sheet(top: float, left: float, shapes: float, formulas: Any) -> str:
    """Formatting moves a sheet's used range, and renaming a sheet rewrites formulas. Neither is an edit."""
    cells = grid(formulas)
    rows, columns = np.nonzero((cells != "") & (cells != None))  # noqa: E711
    texts = [_SHEET.sub("", one) if one[:1] == "=" else one for one in map(str, cells[rows, columns])]
    digest = hashlib.sha256("\0".join([str(int(shapes)), *texts]).encode(errors="replace"))
    digest.update(np.r_[rows + int(top), columns + int(left)].astype("<i8").tobytes())
    return digest.hexdigest()[:12]


def _referring(sheets: set[str], others: Sequence[Any], defined: Sequence[Any]) -> Iterator[str]:
    def refers(formula: Any) -> bool:
        found = _SHEET.findall(formula) if isinstance(formula, str) and formula[:1] == "=" else ()
        return any((inner.replace("''", "'") or bare).casefold() in sheets for inner, bare in found)

    for name, _, contents in others:
        if contents:
            top, left, _, formulas = contents
            for (row, column), formula in np.ndenumerate(grid(formulas)):
                if refers(formula):
                    yield f"{name}!{address(int(top) + row, int(left) + column)}"
    # A name with a sheet before it, such as a print area, goes with that sheet.
    for name, target in filter(None, defined):
        if refers(target) and not refers(f"={name}"):
            yield f'the name "{name}"'
