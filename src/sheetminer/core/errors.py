"""The one error that users meet."""

from collections.abc import Iterable


class SheetminerError(Exception):
    """Something the user can mend. The message names the column, cell or option, and what to do.

    `option` is the option to change and `column` the column at fault, where there is one. A question
    also has `choices`: the answers that the option would take.
    """

    def __init__(
        self, message: str, *, option: str | None = None, column: object = None, choices: Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.choices = list(choices)
        self.option, self.column = option, None if column is None else str(column)


NO_MEMORY = "There is not enough memory for this. Close other programs, or use fewer rows."
"""What every front end says of a MemoryError."""
