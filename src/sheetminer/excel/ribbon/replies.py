"""The steps that RibbonJob.cls carries out. A reply is lines of text fields, and the first names it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

LINE, FIELD = "\x1e", "\x1f"


def encode(lines: Iterable[Iterable[object]]) -> str:
    return LINE.join(FIELD.join(re.sub("[\0\x1e\x1f]", " ", str(field)) for field in line) for line in lines)


def say(message: str) -> str:
    return encode([["say", message]])


def wait(progress: str) -> str:
    """Shows this in the status bar, and asks how the work is going in a second."""
    return encode([["wait", progress]])


def read(book: str, sheet: str, address: str, how: str) -> str:
    """Asks again with this range as the table. One cell means the table round it, and none the sheet."""
    return encode([["read", book, sheet, address, how]])


def sheets(path: Path, here: bool, mark: str, hidden: Sequence[str] = (), then: Sequence[object] = ()) -> str:
    """Copies the file's sheets into the user's workbook or a new one, marks its record, and deletes it.

    `then` may name a report that they replace, or cells that go beside the table in their stead.
    """
    return encode([["sheets", path, "here" if here else "new", mark, *hidden], then or ["add"]])


def remove(report_id: str) -> str:
    return encode([["remove", report_id]])


def gather(sheets: Sequence[str]) -> str:
    """Asks again with the cells of these sheets, apart from hidden ones."""
    return encode([["gather", *sheets]])
