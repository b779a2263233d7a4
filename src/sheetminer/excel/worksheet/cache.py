"""Small bounded caches, so that a formula that is filled down reads and fits its data once."""

import copy
import functools
import hashlib
import io
import pickle
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from sheetminer.core.errors import SheetminerError
from sheetminer.excel.worksheet import account

T = TypeVar("T")
ENTRIES = 16
_caches: list["Cache"] = []


class Cache:
    """Keeps what was used most recently, with its account. A refusal is kept too, as it may be as slow."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        _caches.append(self)

    def get(self, key: Hashable, make: Callable[[], T], pinned: object = None) -> T:
        """`pinned` is kept alive beside the entry, for a key that holds the ids of objects."""
        if key not in self._entries:
            with account.opened() as told:
                try:
                    self._entries[key] = make(), None, told, pinned
                except SheetminerError as error:  # The copy has no traceback, whose frames hold the data.
                    self._entries[key] = None, copy.copy(error), told, pinned
            if len(self._entries) > ENTRIES:
                self._entries.popitem(last=False)
        self._entries.move_to_end(key)
        value, refusal, told, _ = self._entries[key]
        account.tell(*told)
        if refusal is not None:
            raise copy.copy(refusal)
        return value


def clear_caches() -> None:
    for cache in _caches:
        cache._entries.clear()


def digest(sent: Any) -> bytes:
    """A key for the content of an argument. The pickle is only hashed, never loaded."""
    content = io.BytesIO()
    pickler = pickle.Pickler(content, pickle.HIGHEST_PROTOCOL)
    pickler.fast = True  # Otherwise equal texts would differ by whether they are one object.
    pickler.dump(sent)
    return hashlib.sha256(content.getbuffer()).digest()


def cached(fit: Callable[..., T]) -> Callable[..., T]:
    """Caches a function of a worksheet function's own arguments, given by position.

    Ranges with the same content arrive as the same objects, so their identity is key enough.
    """
    cache = Cache()

    @functools.wraps(fit)
    def recall(*arguments: Any) -> T:
        key = tuple((one,) if isinstance(one, str | int | float | tuple) else id(one) for one in arguments)
        return cache.get(key, lambda: fit(*arguments), pinned=arguments)

    return recall
