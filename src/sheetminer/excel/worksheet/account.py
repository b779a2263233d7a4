"""What was decided while a formula was worked out. A cell has no room for it, so SM_WHY tells it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_account: ContextVar[list[str] | None] = ContextVar("account", default=None)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`\"])")
_OPTION = re.compile(r"`(\w+)`")


@contextmanager
def opened() -> Iterator[list[str]]:
    """A new account, which takes whatever is told until the block ends."""
    told: list[str] = []
    token = _account.set(told)
    try:
        yield told
    finally:
        _account.reset(token)


def current() -> list[str]:
    """The list to which sentences are added. An analysis can take it for its notes."""
    return [] if (told := _account.get()) is None else told


def tell(*sentences: str) -> None:
    current().extend(sentences)


def in_own_words(text: str, arguments: Mapping[str, str]) -> str:
    """The text with each option under the name that `arguments` gives it.

    Advice about any other option is dropped, as a formula cannot follow it. The cause comes first, and stays.
    """
    cause, *rest = _SENTENCE_END.split(text)
    kept = [cause, *(one for one in rest if set(_OPTION.findall(one)) <= arguments.keys())]
    return _OPTION.sub(
        lambda found: f"`{arguments[found[1]]}`" if found[1] in arguments else found[1],
        " ".join(kept).replace("` option", "` argument"),
    )
