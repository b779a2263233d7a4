"""Fitted things as plain data: compressed JSON and raw arrays, never a pickle."""

import base64
import binascii
import dataclasses
import functools
import json
import types
import zlib
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from sheetminer.core.errors import SheetminerError
from sheetminer.registry import STORED

MAX_UNPACKED_BYTES = 1 << 30
DAMAGED = "The stored model is damaged. Run the analysis again to make a new one."
_DTYPES = ("<f8", "<f4", "<i8", "<i4", "<i2", "|i1", "|u1", "|b1")
T = TypeVar("T")
_hints: Any = functools.cache(get_type_hints)


class Stored:
    """The base of a frozen dataclass that can be kept in a report. The registry gives its tag.

    Fields hold None, bool, int, float, str, lists, dicts with text keys, numeric arrays and other
    Stored values. The tag and the field names are the stored format, so they outlive a release; a
    field that is added later needs a default.
    """


def pack(value: object) -> str:
    arrays = bytearray()

    def plain(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, np.ndarray):
            assert item.dtype.str in _DTYPES, item.dtype
            start = len(arrays)
            arrays.extend(item.tobytes())
            return {"$array": [item.dtype.str, item.shape, start]}
        if isinstance(item, Stored) and dataclasses.is_dataclass(item):
            return {"$tag": STORED.name_of(type(item))} | {
                f.name: plain(getattr(item, f.name)) for f in dataclasses.fields(item)
            }
        if isinstance(item, dict):
            return {"$dict": [[key, plain(entry)] for key, entry in item.items()]}
        return [plain(entry) for entry in item] if isinstance(item, list | tuple) else item

    head = json.dumps(plain(value), separators=(",", ":")).encode()
    return base64.b64encode(zlib.compress(head + b"\n" + arrays, 1)).decode()


def unpack(text: str, expected: type[T]) -> T:
    """The value that `pack` was given. Only classes in the registry can be built."""
    try:
        stream = zlib.decompressobj()
        head, _, arrays = stream.decompress(base64.b64decode(text), MAX_UNPACKED_BYTES).partition(b"\n")
        value = json.loads(head, object_hook=lambda item: _build(item, arrays))
        if not stream.eof or not fits(value, expected):
            raise ValueError
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, zlib.error, binascii.Error):
        raise SheetminerError(DAMAGED) from None
    return value


def _build(item: dict[str, Any], arrays: bytes) -> Any:
    if "$dict" in item:
        return dict(item["$dict"])
    if "$array" in item:
        dtype, shape, start = item["$array"]
        if dtype not in _DTYPES or min(shape, default=0) < 0:
            raise ValueError
        return np.frombuffer(arrays, dtype, int(np.prod(shape)), start).reshape(shape).copy()
    tag = item.pop("$tag")
    if tag not in STORED or not item.keys() <= (hints := _hints(STORED[tag])).keys():
        raise SheetminerError(
            f'The stored model has a part ("{tag}") from a newer Sheetminer. Upgrade Sheetminer to use it.'
        )
    if not all(fits(value, hints[name]) for name, value in item.items()):
        raise ValueError
    return STORED[tag](**item)


def checked(record: T) -> T:
    """The dataclass itself, or a TypeError if a field that was read from a file is not of its type."""
    if not all(fits(getattr(record, name), hint) for name, hint in _hints(type(record)).items()):
        raise TypeError
    return record


def fits(value: object, hint: Any) -> bool:
    """Whether the value is of the annotated type, down to the items of lists and dicts."""
    origin, arguments = get_origin(hint), get_args(hint)
    if meant := getattr(origin or hint, "__value__", None):  # An alias, as NDArray is from NumPy 2.5.
        return fits(value, meant)
    if origin in (Union, types.UnionType):
        return any(fits(value, option) for option in arguments)
    if origin is Literal:
        return value in arguments
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(fits(item, arguments[-1]) for item in items)  # type: ignore[attr-defined]
    return hint is Any or isinstance(value, (int, float) if hint is float else origin or hint)
