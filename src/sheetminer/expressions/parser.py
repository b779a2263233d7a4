"""Reads a formula into steps in postfix order, with Excel's precedence. openpyxl splits it into tokens."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from sheetminer.core import names
from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import count
from sheetminer.expressions.arithmetic import NUMERIC, OPERATORS
from sheetminer.expressions.dates import DATES
from sheetminer.expressions.functions import COMPARISONS, LOGICAL, Function
from sheetminer.expressions.text import JOIN, TEXTUAL
from sheetminer.expressions.values import Values

MOST_CHARACTERS, MOST_LEVELS = 4_000, 64
FUNCTIONS = LOGICAL | NUMERIC | TEXTUAL | DATES
_INFIX = COMPARISONS | OPERATORS | {"&": JOIN}
NAMES = {function: name for name, function in (FUNCTIONS | _INFIX).items()}
_PRECEDENCE = dict.fromkeys(COMPARISONS, 1) | {"&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
_SIGN = 6
"""A leading minus binds tighter than ^, so -2^2 is 4."""
_NEWER = ("IFS", "SWITCH", "XOR", "CONCAT", "ISOWEEKNUM", "DAYS")
_COLUMN = re.compile(r"(?s)[\w.]*\[(?:@?\[(?P<inner>.+)\]|@?(?P<name>.+))\]")
_PIECES = re.compile(r""""[^"]*"|\[(?:[^\[\]]|\[[^\[\]]*\])*\]|'(?P<text>(?:[^']|'')*+)'(?!!)""")

Step: TypeAlias = Values | str | tuple[Function, int]
"""A constant, a column, or a function of so many earlier values."""


@dataclass(frozen=True)
class Expression:
    steps: list[Step]
    template: str
    """As a workbook spells it, with `{0}` for each of `arguments`."""
    arguments: list[str | Values]
    """Its columns and its texts."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(step for step in self.steps if isinstance(step, str)))


def parse(
    formula: str, columns: Collection[str], functions: Mapping[str, Function] = FUNCTIONS
) -> Expression:
    """The formula, with or without its `=`. Its column names are matched as options' are."""
    from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

    if len(formula) > MOST_CHARACTERS:
        raise SheetminerError(f"A formula may have at most {MOST_CHARACTERS:,} characters. Split it in two.")
    if re.search("[\ud800-\udfff]", formula):
        raise SheetminerError("The formula has a damaged character. Type it again.")
    text = formula if '"' in formula else re.sub("[“”]", '"', formula)
    text = _PIECES.sub(_in_double_quotes, text)
    try:
        tokens = Tokenizer("=" + re.sub(r"^\s*=?\s*", "", text)).items
    except (TokenizerError, IndexError):
        raise SheetminerError("The formula's brackets or quotation marks do not pair up.") from None
    tokens = [token for token in tokens if token.type != "WHITE-SPACE" and token.value.strip()]
    if {",", ";"} <= {token.value for token in tokens}:
        raise SheetminerError(
            "Write decimals with a point, and put only commas or only semicolons between arguments."
        )
    parser = _Parser(tokens, columns, functions)
    parser.expression(0, 0)
    if parser.tokens:
        raise _unexpected(parser.tokens[-1])
    return Expression(parser.steps, "".join(parser.template), parser.arguments)


def _in_double_quotes(piece: re.Match[str]) -> str:
    """Text may be in single quotes too, since no one way of typing a double one suits every shell."""
    if piece["text"] is None:
        return piece[0]
    return '"{}"'.format(piece["text"].replace("''", "'").replace('"', '""'))


class _Parser:
    def __init__(
        self, tokens: list[Any], columns: Collection[str], functions: Mapping[str, Function]
    ) -> None:
        self.tokens, self.columns, self.functions = tokens[::-1], columns, functions
        self.steps: list[Step] = []
        self.template: list[str] = []
        self.arguments: list[str | Values] = []

    def take(self, *kinds: str) -> Any:
        """The next token if it is of one of these types, and otherwise None."""
        return self.tokens.pop() if self.tokens and self.tokens[-1].type in kinds else None

    def expression(self, tightest: int, level: int) -> None:
        """Reads up to the first operator that binds no tighter than `tightest`."""
        if level > MOST_LEVELS:
            raise SheetminerError(f"A formula may be nested at most {MOST_LEVELS} deep. Split it in two.")
        self.operand(level)
        while self.take("OPERATOR-POSTFIX"):
            self.template.append("%")
            self.steps.append((OPERATORS["%"], 1))
        while self.tokens and self.tokens[-1].type == "OPERATOR-INFIX":
            if _PRECEDENCE.get(sign := self.tokens[-1].value, 0) <= tightest:
                return
            self.template.append(self.tokens.pop().value)
            self.expression(_PRECEDENCE[sign], level)
            self.steps.append((_INFIX[sign], 2))

    def operand(self, level: int) -> None:
        if token := self.take("OPERATOR-PREFIX"):
            self.template.append(token.value)
            self.expression(_SIGN, level + 1)
            self.steps += [(OPERATORS["negate"], 1)] if token.value == "-" else []
        elif token := self.take("OPERAND"):
            self.value(token.value.strip(), token.subtype)
        elif self.tokens and self.tokens[-1].subtype == "OPEN" and (token := self.take("FUNC", "PAREN")):
            self.call(token.value[:-1].strip().upper().removeprefix("_XLFN."), level + 1)
        else:
            raise _unexpected(self.tokens[-1] if self.tokens else None)

    def value(self, text: str, kind: str) -> None:
        step: str | Values
        if kind == "TEXT":
            step = Values.constant(text[1:-1].replace('""', '"'))
        elif found := _COLUMN.fullmatch(text):
            name = found["inner"] or found["name"]
            # Excel puts an apostrophe before a name's brackets, # and apostrophes.
            step = names.find(name, self.columns) or names.resolve(
                re.sub(r"'([\[\]#'@])", r"\1", name), self.columns
            )
        elif text.upper() in ("TRUE", "FALSE") or (
            re.fullmatch(r"(?ai)(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?", text) and len(text) < 200
        ):
            self.steps.append(Values.constant(float(text) if kind == "NUMBER" else text.upper() == "TRUE"))
            self.template.append(text.upper())
            return
        else:
            raise SheetminerError(
                f'The formula has "{text}". Put a column\'s name in square brackets, as in [Sales], and '
                "text in quotes. A cell's address cannot be used."
            )
        self.steps.append(step)
        self.template.append(f"{{{len(self.arguments)}}}")
        self.arguments.append(step)

    def call(self, name: str, level: int) -> None:
        """A function and its arguments or, with no name, what is in a pair of brackets."""
        if name and name not in self.functions:
            raise SheetminerError(f"A formula cannot use {name}. {names.suggestion(name, self.functions)}")
        self.template.append(f"_xlfn.{name}(" if name in _NEWER else f"{name}(")
        given = 0
        while not (self.tokens and self.tokens[-1].subtype == "CLOSE"):
            if given and not (name and self.take("SEP")):
                raise _unexpected(self.tokens[-1] if self.tokens else None)
            self.template += [","] if given else []
            self.expression(0, level)
            given += 1
        self.tokens.pop()
        self.template.append(")")
        fewest, most = self.functions[name].arity if name else (1, 1)
        if not fewest <= given <= most:
            wanted = count(fewest, "argument") if fewest == most else f"{fewest} to {most} arguments"
            raise SheetminerError(f"{name or 'A pair of brackets'} takes {wanted}, not {given}.")
        self.steps += [(self.functions[name], given)] if name else []


def _unexpected(token: Any) -> SheetminerError:
    if token is None:
        return SheetminerError("The formula ends too soon. Check its last operator and its brackets.")
    advice = (
        "Write decimals with a point." if token.value == "," else "Check the operators and commas before it."
    )
    return SheetminerError(f'The formula has "{token.value}" where it cannot stand. {advice}')
