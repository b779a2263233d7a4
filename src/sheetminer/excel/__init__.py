"""The Excel add-in: worksheet functions, ribbon requests, and building and installing the .xlam."""

from typing import Any


def call(name: str, *arguments: Any) -> list[list[Any]]:
    """A worksheet function's answer as rows, given a scalar or a list of rows for each argument.

    Numbers come back as floats. A failure is an `ErrorValue`: an int that is Excel's error code, with
    the reason in its `why`. `call("SM_WHY", answer)` explains any answer.
    """
    from sheetminer.excel.worksheet.dispatch import answer

    return answer(name, arguments)
