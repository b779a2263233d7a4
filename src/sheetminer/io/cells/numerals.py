"""Numbers written as text: decimal commas, thousands separators, currencies, percentages, brackets."""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sheetminer.core.arrays import Array, Floats

DECIMAL_MARKS = (".", ",")
_SPACE = "[ \u00a0\u202f\u2009]"
_MINUS = "[-−–]"
_CURRENCY_NAMES = "zł|Kč|kr|Ft|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN"
_CURRENCY = f"(?:(?:US|AU|CA|NZ|HK|[RACS])?[$]|[€£¥￥₹₩₽₺₪₫₴₦฿円元]|{_CURRENCY_NAMES})"
_SAME_SIGN = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "円": "¥"}
_WIDE = "[０-９]"
PLAIN_WHOLE = "^-?(?:0|[1-9][0-9]{0,14})$"
# Leading zeros, more digits than a cell keeps, or a telephone number.
_CODE = r"^(?:0[0-9][0-9 ]*|０[０-９]+|[0-9]{16,}|\+[0-9 ]{8,})$"


def _plain(mark: str) -> str:
    # "12E3" is more often a code than a number: programs write 1.2E4, 12E+3 or 12e3.
    fraction = f"(?:[0-9]+[{mark}][0-9]*|[{mark}][0-9]+)"
    return f"[-+]?(?:{fraction}(?:[eE][-+]?[0-9]{{1,3}})?|[0-9]+(?:(?:e[-+]?|E[-+])[0-9]{{1,3}})?)"


def _formatted(mark: str) -> str:
    other = "," if mark == "." else "."
    groups = "|".join(f"(?:{between}[0-9]{{3}})+" for between in (f"[{other}]", _SPACE, "['’]"))
    indian = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    digits = f"(?:(?:[1-9][0-9]{{0,2}}(?:{groups}){indian}|[0-9]+)(?:[{mark}][0-9]+)?|[{mark}][0-9]+)"
    gap, sign = f"{_SPACE}*", f"(?:{_MINUS}|[+])"
    unit = f"{gap}(?:{_CURRENCY}|%)"
    amount = f"(?:{_CURRENCY}{gap}{digits}|{digits}(?:{unit})?)"
    forms = (
        f"(?:{sign}{gap})?{amount}",
        f"{amount}{_MINUS}",
        rf"\({gap}{amount}{gap}\)",
        rf"\({digits}\){unit}",
        rf"{_CURRENCY}{gap}(?:{sign}{gap}{digits}|\({digits}\)|{_MINUS})",
        f"{_MINUS}{gap}{_CURRENCY}",
    )
    return "|".join(forms)


@cache
def _any_number() -> re.Pattern[str]:
    return re.compile("|".join(form(mark) for form in (_plain, _formatted) for mark in DECIMAL_MARKS))


def looks_like_number(text: str) -> bool:
    narrow = unicodedata.normalize("NFKC", text) if re.search(_WIDE, text) else text
    return len(text) < 400 and _any_number().fullmatch(narrow) is not None


def matching(texts: pa.Array, pattern: str) -> Array:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def parse(texts: pa.Array, mark: str) -> Floats:
    """Each trimmed text as a number with this decimal mark, or NaN."""
    values = np.full(len(texts), np.nan)
    plain = matching(texts, f"^{_plain(mark)}$")
    values[plain] = _floats(texts.filter(plain), mark)
    if not plain.all():
        if (wide := matching(texts, _WIDE)).any():
            return parse(pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts), mark)
        rest = np.flatnonzero(~plain)
        rest = rest[matching(texts.take(rest), f"^(?:{_formatted(mark)})$")]
        formatted = texts.take(rest)
        digits = pc.replace_substring_regex(formatted, f"[^0-9{mark}]+", "").cast(pa.string())
        # Shifting the exponent keeps 7.1% equal to 0.071, which dividing by 100 would not. The 0 in front
        # turns the dash of Excel's accounting format into the zero that it stands for.
        exponents = pc.if_else(pc.match_substring(formatted, "%"), "e-2", "")
        sizes = _floats(pc.binary_join_element_wise("0", digits, exponents, ""), mark)
        values[rest] = np.where(matching(formatted, rf"{_MINUS}|\("), 0.0 - sizes, sizes)
    return values


def _floats(texts: pa.Array, mark: str) -> Floats:
    pointed = texts if mark == "." else pc.replace_substring(texts, ",", ".")
    return pointed.cast(pa.float64()).to_numpy(zero_copy_only=False)


def are_codes(texts: pa.Array) -> bool:
    """Whether some texts, such as 007, would lose digits as numbers, and none is a fraction."""
    coded = matching(texts, _CODE)
    if coded.sum() == 1 and not texts[int(coded.argmax())].as_py().strip("0"):
        # Yahoo Finance writes a volume of none as 000. Among codes it would be as long as the rest.
        lengths = pc.utf8_length(texts).to_numpy()
        coded &= (lengths == lengths[coded]).mean() > 0.5 or matching(texts, "^0$").any()
    return bool(coded.any()) and not matching(texts, "[.,]").any()


def currencies(texts: pa.Array) -> list[str]:
    marked = texts.filter(matching(texts, _CURRENCY))
    found = pc.extract_regex(marked, f"(?P<sign>{_CURRENCY})").field("sign").unique().to_pylist()
    return sorted({_SAME_SIGN.get(sign, sign) for sign in found})
