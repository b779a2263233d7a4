"""The analyses that led from raw data to a table or a report, as plain data that can be replayed."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from sheetminer.core.stored import built, expect


@dataclass(frozen=True)
class Link:
    """One analysis and its options."""

    analysis: str
    options: dict[str, Any]
    unrecorded: list[str] = field(default_factory=list)
    """The options that held a stored model or a second table. A replay must be given them again."""
    table: str = "rows"
    """Which of its tables goes on to the next link."""
    shape: str = ""
    """That table's size and column names as they were made, to tell whether it was changed afterwards."""
    made: list[str] = field(default_factory=list)
    """A few of the columns that it added."""
    gap: Literal["", "changed", "format 1"] = ""
    """Why a replay cannot remake the table that the next link took."""
    sheets: dict[str, str] = field(default_factory=dict)
    """For an unrecorded option that was a sheet of the raw data's own workbook, that sheet's name."""
    branches: dict[str, list["Link"]] = field(default_factory=dict)
    """For an unrecorded option that was made from the same raw data, the links that made it."""

    @classmethod
    def of(cls, plain: Any) -> "Link":
        listed = expect(expect(plain, dict).get("branches", {}), dict[str, list[Any]])
        branches = {name: list(map(cls.of, links)) for name, links in listed.items()}
        return built(cls, {**plain, "branches": branches})


@dataclass(frozen=True)
class Chain:
    source: str = ""
    """Where the raw data lay: a file's name, sheet and range, with no folder."""
    file: str = ""
    reading: dict[str, Any] = field(default_factory=dict)
    """The reading options that were given for it."""
    links: list[Link] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """The roles of the raw columns whose numbers were found to be ids or codes."""

    @classmethod
    def of(cls, plain: Any) -> "Chain":
        """The reverse of `asdict`. Anything else raises Misfit."""
        links = expect(expect(plain, dict).get("links", []), list)
        return built(cls, {**plain, "links": list(map(Link.of, links))})

    @classmethod
    def unrecorded(cls, source: str = "", analysis: str = "", options: Mapping[str, Any] = {}) -> "Chain":
        """For a report or a table that was stored with no chain: its last analysis, and a gap."""
        return cls(source, links=[Link(analysis, dict(options), gap="format 1")])

    @property
    def is_recorded(self) -> bool:
        return not self.links or self.links[-1].gap in ("", "changed")

    @property
    def roles(self) -> str:
        """What the user has said that its columns mean, at any step."""
        return str(self.reading.get("roles") or "")

    def with_roles(self, roles: str) -> "Chain":
        """Of two roles for one column, the later holds."""
        entries = (entry.rpartition("=") for entry in f"{self.roles};{roles}".split(";"))
        merged = {name.strip(): role.strip() for name, _, role in entries if name}
        text = "; ".join(f"{name}={role}" for name, role in merged.items())
        return replace(self, reading={**self.reading, "roles": text}) if text else self

    def can_remake(self, other: "Chain") -> bool:
        """Whether the other chain starts from the same raw data, and has no gap."""
        # A table in memory has no name, and is known only by a first link that both chains share.
        known = bool(self.source or (self.links and self.links[:1] == other.links[:1]))
        whole = not any(link.gap for link in other.links)
        return known and whole and (self.source, self.file) == (other.source, other.file)

    def with_last(self, **changes: Any) -> "Chain":
        return replace(self, links=[*self.links[:-1], replace(self.links[-1], **changes)])

    def leading_to(self, table: str, frame: pd.DataFrame) -> "Chain":
        """The chain of one of its last link's tables."""
        return self.with_last(table=table, shape=shape_of(frame))

    def checked_against(self, frame: pd.DataFrame) -> "Chain":
        """With a gap at the end, if rows or columns have been added to its table, removed or renamed."""
        intact = not self.links or self.links[-1].gap or self.links[-1].shape == shape_of(frame)
        return self if intact else self.with_last(gap="changed")


def shape_of(frame: pd.DataFrame) -> str:
    names = sorted(" ".join(str(name).split()) for name in frame)
    return f"{len(frame)}:{zlib.crc32(ascii(names).encode()):x}"
