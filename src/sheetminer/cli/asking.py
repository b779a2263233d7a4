"""Puts an analysis's question to whoever typed the command."""

import sys

from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import printable
from sheetminer.engine.recipe import arguments, command_line

_MOST_SHOWN = 30


def answer(question: SheetminerError) -> list[str]:
    """The words to add to the command, as chosen at a terminal. Without one, it only prints them."""
    options = [arguments({str(question.option): choice}) for choice in question.choices[:_MOST_SHOWN]]
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        lines = (command_line(words).partition(" ")[2] for words in options)
        print("Add one of these:", *map(printable, lines), sep="\n  ", file=sys.stderr)
        return []
    for number, choice in enumerate(question.choices[:_MOST_SHOWN], 1):
        print(f"  {number}. {printable(choice)}", file=sys.stderr)
    numbered = {str(number): words for number, words in enumerate(options, 1)}
    while True:
        print("Type the number of your answer, or nothing to stop: ", end="", file=sys.stderr, flush=True)
        if not (typed := sys.stdin.readline().strip()) or typed in numbered:
            return numbered.get(typed, [])
