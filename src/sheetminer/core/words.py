"""Numbers and lists as they read in a sentence."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import SupportsFloat


def count(n: SupportsFloat, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,204 rows`."""
    return f"{number(n)} {noun if n == 1 else plural or noun + 's'}"


def as_in_a_cell(value: float, spec: str) -> str:
    """Formatted as a cell rounds, so that a sentence agrees with its table: 15 digits, and halves go up."""
    with localcontext(rounding=ROUND_HALF_UP):
        return format(Decimal(f"{value:.15g}"), spec)


def fixed(value: float, decimals: int) -> str:
    return as_in_a_cell(value, f",.{decimals}f")


def number(value: SupportsFloat, digits: int = 3) -> str:
    """At least `digits` significant digits, and every digit before the point."""
    value = float(value)
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "infinite" if value > 0 else "minus infinite"
    if abs(value) >= 1e15 or 0 < abs(value) < 1e-5:
        return f"{value:.{digits}g}"
    if value == int(value):
        return f"{int(value):,}"
    text = fixed(value, max(0, digits - 1 - math.floor(math.log10(abs(value)))))
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: SupportsFloat) -> str:
    """One decimal, and more where that would leave a share one digit, or make it read as 100%."""
    share = float(share)
    if not math.isfinite(share):
        return number(share)
    for_two_digits = -1 - math.floor(math.log10(abs(share))) if share else 1
    for decimals in range(min(max(1, for_two_digits), 6), 7):
        text = fixed(share * 100, decimals).rstrip("0").rstrip(".")
        if share in (0, 1) or text.lstrip("-") not in ("0", "100"):
            break
    return f"{text}%"


def points(share: float) -> str:
    """A difference between two shares: `1.2 points`."""
    return f"{number(100 * share, 2)} points"


def listing(items: Iterable[object], most: int = 6, joiner: str = "and") -> str:
    """`a, b and c`, or `a, b and 9 more`."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return f"{', '.join(texts[:-1])} {joiner} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def quoted(items: Iterable[object], most: int = 6, joiner: str = "and") -> str:
    return listing((f'"{item}"' for item in items), most, joiner)


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control and direction characters become spaces."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def first_paragraph(text: str) -> str:
    """On one line: a docstring's summary."""
    return " ".join(text.split("\n\n")[0].split())


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {number(chance, 2)}"


def counted_rows(counts: Mapping[str, int]) -> str:
    """`"Age" (3 rows) and "Income" (1 row)`."""
    return listing((f'"{name}" ({count(rows, "row")})' for name, rows in counts.items()), most=50)


def in_labels(text: str, labels: Mapping[str, str]) -> str:
    """The text with each `option` under its label in a dialog, in place of the name that a script uses."""

    def label(found: re.Match[str]) -> str:
        return f'"{labels.get(found[1]) or found[1].replace("_", " ").capitalize()}"'

    return re.sub(r"`(\w+)`", label, text)


def in_range(label: str) -> str:
    """A bin's label as it is said: `under 80`, `80 to under 137` or `137 or more`. Any other is kept."""
    dated = re.search(r"\d{4}-\d\d", label)
    under, more = ("before", "or later") if dated else ("under", "or more")
    return re.sub(r"^≥ (\S+)$", rf"\1 {more}", re.sub(r"(^|^\S+ to )< (?=\S+$)", rf"\1{under} ", label))
