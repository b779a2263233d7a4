"""Looks names and labels up in words.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

Senses = frozenset[str]
"""All that one word can stand for. Empty for a word that is not known."""
_COMPOUNDING = ("de", "nl", "ja", "zh")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_ROMANCE = frozenset(("fr", "es", "pt", "it"))
_ASIDES = ("aside", "digits", "total", "gross", "unit", "currency", "sold", "year", "month", "week", "day")
_WITH_PLURALS = (
    "amount", "level", "reading", "measure", "stock", "money", "price", "quantity", "profit", "count", "pay",
    "refund",
)  # fmt: skip
_LINKS = ("", "s", "n", "en", "es", "e")
"""What German and Dutch put between the parts of a compound."""
_SHORTEST_HEAD, _SHORTEST_CODE, _LONGEST_PHRASE, _LONGEST_NAME = 5, 4, 4, 80
_GLUED_CODE = re.compile("cod(?!ing|ifi|eine)[a-z]{4,}")
"""As databases write them in Spanish, Portuguese and Italian: CODCLIENTE."""
_EASTERN = "\u3005\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_EASTERN}]+|[^\W\d_{_EASTERN}]+|\d+|[#%°]")
_STATED_RATE = re.compile(r"(?<![\d.,])\d{1,2}(?:[.,]\d+)?%")
_CAMEL = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


def plain(text: str) -> str:
    """Without case or Western accents, and with single spaces in place of dashes and underscores."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    return " ".join(re.sub(r"(?<=\w)[-_.]", " ", unicodedata.normalize("NFC", bare)).split())


def is_eastern(text: str) -> bool:
    """Whether it starts in a script that has no spaces between its words."""
    return bool(re.match(f"[{_EASTERN}]", text))


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


def _entries(text: str) -> list[str]:
    return plain(text).split(", ")


@cache
def labels_for(sense: str) -> frozenset[str]:
    return frozenset(entry for text in _file()["labels"][sense].values() for entry in _entries(text))


@cache
def summary_pattern(kind: str) -> str:
    """The regular expression for the whole label of a sum, a mean, a count or some other summary."""
    before, words, after = ("|".join(_file()["summaries"][part]) for part in ("before", kind, "after"))
    return f"{before}(?:{words}){after}"


@cache
def orders() -> list[tuple[str, dict[str, int]]]:
    """Each known order in each language: what it is of, and each spelling's place."""
    return [
        (subject, {one: at for at, level in enumerate(_entries(text)) for one in level.split("|")})
        for subject, languages in _file()["orders"].items()
        for text in languages.values()
    ]


@dataclass(frozen=True)
class _Lexicon:
    words: dict[str, Senses]
    heads: frozenset[str]
    """Those that may end a compound whose start is unknown."""


@cache
def _lexicon() -> _Lexicon:
    senses, spoken = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    heads = set[str]()
    for sense, languages in _file()["names"].items():
        shortest = _SHORTEST_CODE if sense == "id" else _SHORTEST_HEAD
        for language, text in languages.items():
            text = f"{text}, {text.translate(_UMLAUTS)}" if language == "de" else text
            for word in (" ".join(_TOKEN.findall(entry)) for entry in _entries(text)):
                for form in (word, f"{word}s") if language == "en" and sense in _WITH_PLURALS else (word,):
                    senses[form].add(sense)
                    spoken[form].add(language)
                if language in _COMPOUNDING and (is_eastern(word) or len(word) >= shortest):
                    heads.add(word)
    heads |= labels_for("ending")
    for word, languages_of_it in spoken.items():
        if languages_of_it <= _ROMANCE or languages_of_it == {"en"}:
            senses[word].add("romance" if languages_of_it <= _ROMANCE else "english")
    return _Lexicon({word: frozenset(found) for word, found in senses.items()}, frozenset(heads))


@dataclass(frozen=True)
class Name:
    """A column's name, as what each of its words stands for."""

    words: tuple[Senses, ...]
    head_word: Senses = frozenset()

    @property
    def head(self) -> "Name":
        """The word that the others qualify: the cost in Staff cost, Cost of staff and Coste personal."""
        return Name((self.head_word,))

    def has(self, *senses: str) -> bool:
        return any(not word.isdisjoint(senses) for word in self.words)

    def starts_with(self, *senses: str) -> bool:
        return Name(self.words[:1]).has(*senses)

    def ends_with(self, *senses: str) -> bool:
        return Name(self.words[-1:]).has(*senses)

    def without(self, *senses: str) -> "Name":
        return Name(tuple(word for word in self.words if word.isdisjoint(senses)), self.head_word)

    def after(self, sense: str) -> tuple[Senses, ...]:
        """The words that follow one with that sense, unless that one opens the name."""
        return next((self.words[at + 1 :] for at, one in enumerate(self.words) if at and sense in one), ())

    def fits(self, *patterns: str) -> bool:
        """Whether it is made of a pattern's parts and nothing else, in any order, as languages differ.

        In "order|sale date ?time", a bar parts alternatives and a question mark makes a part optional.
        """
        return any(
            all(self.has(*part) for part in needed) and not self.without(*allowed).words
            for needed, allowed in map(_parts, patterns)
        )


@cache
def _parts(pattern: str) -> tuple[list[list[str]], list[str]]:
    needed = [part.split("|") for part in pattern.split() if not part.startswith("?")]
    return needed, re.findall(r"\w+", pattern)


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    # Tax 5% is a tax, where Tax % is a rate.
    text = plain(_CAMEL.sub(" ", _STATED_RATE.sub(" ", text[:_LONGEST_NAME])))
    words = _words(text)
    kept = (word - {"digits"} for word in words if not _is_filler(word))
    return Name(tuple(kept), _head(_words(re.sub(r"(?<=\w)\s*[(\[].*", "", text))))


def _words(text: str) -> list[Senses]:
    words = list(_senses(_TOKEN.findall(text)))
    # In Media spend, the first word is not the Spanish for a mean.
    is_english = any("english" in word and word.isdisjoint((*_ASIDES, "id", "link")) for word in words)
    return [frozenset() if is_english and {"romance", "average"} <= word else word for word in words]


def _is_filler(word: Senses) -> bool:
    return "filler" in word and word <= {"filler", "link", "romance", "english"}


def _head(words: Sequence[Senses]) -> Senses:
    """The last word before any "of". French, Spanish, Portuguese and Italian have it first."""
    end = next((at for at, word in enumerate(words) if at and word & {"link", "per_period"}), len(words))
    phrase = [word for word in words[:end] if not _is_filler(word)]
    phrase = [word for word in phrase if word.isdisjoint(_ASIDES)] or phrase or [frozenset()]
    return phrase[0 if "romance" in phrase[0] and not any("english" in word for word in phrase) else -1]


def _senses(tokens: Sequence[str]) -> Iterator[Senses]:
    known, at = _lexicon().words, 0
    while at < len(tokens):
        sizes = range(min(_LONGEST_PHRASE, len(tokens) - at), 0, -1)
        if size := next((size for size in sizes if " ".join(tokens[at : at + size]) in known), 0):
            yield known[" ".join(tokens[at : at + size])]
        else:
            yield from _compound(tokens[at])
        at += size or 1


def _compound(token: str) -> list[Senses]:
    """The known words that it is made of, or else an unknown one and any known one that ends it."""
    if (whole := _split(token)) is not None:
        return whole
    if token.isdigit():
        return [frozenset({"digits"})]
    if _GLUED_CODE.fullmatch(token):
        return [_lexicon().words["cod"], frozenset()]
    heads = (token[at:] for at in range(1, len(token)) if token[at:] in _lexicon().heads)
    return [frozenset(), *(_lexicon().words[head] for head in [next(heads, "")] if head)]


@lru_cache(maxsize=4096)
def _split(token: str) -> list[Senses] | None:
    known = _lexicon().words
    # Short words would be found in anything, as "an" and "id" are in "anid", so only a few may end one.
    shortest = 1 if is_eastern(token) else 4
    if token in known:
        return [known[token]] if len(token) >= shortest or known[token] & {"id", "number"} else None
    for cut in range(len(token) - 1, shortest - 1, -1):
        for link in _LINKS if token[:cut] in known else ():
            rest = token[cut + len(link) :]
            if token.startswith(link, cut) and len(rest) >= min(2, shortest) and (more := _split(rest)):
                return [known[token[:cut]], *more]
    return None
