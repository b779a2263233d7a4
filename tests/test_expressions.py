"""Formulas over column names give what a spreadsheet gives."""

import datetime as dt

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sheetminer as sm
from sheetminer.expressions.evaluate import as_column, evaluate
from sheetminer.expressions.parser import FUNCTIONS, parse
from sheetminer.expressions.values import ERRORS
from tests.support.office import convert, needs_libreoffice

TABLE = pd.DataFrame(
    {
        "a": [2.675, -7.5, 0, None, 1234.5, 3, 0.3],
        "b": [2, 3, 0, 4, None, -2, 1],
        "t": pd.array(["Red fox", "é  Été x", None, "12", "a*b?c", "RED FOX", "o'neil-smith"], "str"),
        "d": pd.to_datetime(
            [
                "2024-01-31 13:45",
                "2024-02-29",
                "2025-12-29",
                "2021-01-03",
                "1999-12-31 23:59",
                "2026-05-31",
                "2023-03-01",
            ],
            format="ISO8601",
        ),
    }
)
FORMULAS = """
-[b]^2 | 2^[b]^2 | 1+[a]*[b]% | [a]/[b] | [a]-[b]-1 | 2*-[b] | [a]&[b] | 1+2&[b]*3 | [b]>2=TRUE | [t]*2
([a]+1)*2 | [a]=0.1+0.2 | [a]=0 | [a]="" | [t]="" | [t]="red FOX" | [t]<>"12" | [t]>"p" | [a]<=[b] | [a]>=3
[a]<1 | [b]^0.5 | IF([b]>0,[a]/[b],0) | IF([b],TRUE) | IFERROR([a]/[b],-1) | IFS([b]>2,"high",[b]>0,"low")
IF([b]>2,NA(),1) | SWITCH([b]+0,2,"two",3,"three","other") | CHOOSE([b]+0,"x","y","z") | AND([a]>0,[b]>0)
AND([a],[b]) | OR([a],[b]) | XOR([a]>0,[b]>0) | NOT([b]) | TRUE() | FALSE() | ISBLANK([a]) | ISNUMBER([a])
ISTEXT([t]) | ISERROR([a]/[b]) | ABS([a]) | SIGN([a]) | SQRT([a]) | EXP([b]) | LN([a]) | LOG([a])
LOG([a],2) | LOG10([a]) | POWER([a]+9,[b]) | MOD([a],[b]) | MOD([a],0.1) | INT([a]) | TRUNC([a])
ROUND([a],2) | ROUND([a],[b]) | ROUND([a],0) | ROUNDUP([a],1) | ROUNDDOWN([a],-1) | CEILING([a],0.5)
FLOOR([a],2) | SUM([a],[b],[t],1) | AVERAGE([a],[b]) | COUNT([a],[b],[t]) | MIN([a],[b]) | MAX([a],[b],-1)
LEN([t]) | LEN([a]) | LEFT([t]) | LEFT([t],[b]) | RIGHT([t],[b]) | MID([t],2,3) | UPPER([t]) | LOWER([t])
PROPER([t]) | TRIM([t]) | CONCAT([t],"-",[a]) | CONCATENATE([b],[t]) | EXACT([t],"Red fox")
SUBSTITUTE([t],"x","yz") | SUBSTITUTE([t]&[t],"e","_",2) | FIND("x",[t]) | FIND("*",[t])
SEARCH("r?d",[t]) | SEARCH("X",[t],2) | SEARCH("~?",[t]) | VALUE([t]&"0") | TEXT([a],"0.00")
TEXT([a],"#,##0") | TEXT([b],"000") | TEXT([a],"0%") | TEXT([d],"yyyy-mm") | TEXT([d],"ddd dd mmm yy")
DATE(2024,[b],31) | YEAR([d]) | MONTH([d]) | DAY([d]) | HOUR([d]) | MINUTE([d]) | WEEKDAY([d])
WEEKDAY([d],2) | WEEKDAY([d],3) | ISOWEEKNUM([d]) | [d]+[b] | EDATE([d],[b]) | EOMONTH([d],[b])
DAYS(DATE(2027,1,1),INT([d])) | DATEDIF([d],DATE(2026,2,28),"m") | TODAY()-TODAY()
DATEDIF([d],DATE(2027,1,30),"Y") | DATEVALUE("2026-03-31") | [d]>=DATE(2024,2,29) | DATE(2027,1,1)-[d]
"""
FORMULAS = [one.strip() for one in FORMULAS.replace("\n", "|").split("|") if one.strip()]


def worked(formula, table=TABLE):
    column, errors = as_column(evaluate(parse(formula, list(table)), table), len(table))
    cells = pd.Series(column).astype(object)
    return [
        ERRORS[error] or (None if pd.isna(cell) else cell) for cell, error in zip(cells, errors, strict=True)
    ]


def test_the_comparison_covers_every_function():
    assert {name for name in FUNCTIONS if not any(f"{name}(" in formula for formula in FORMULAS)} == set()


def comparable(cell):
    """LibreOffice names some errors differently, and does not always show a date or a truth value as one."""
    if isinstance(cell, dt.datetime):
        cell = (cell - dt.datetime(1899, 12, 30)) / dt.timedelta(1)
    if isinstance(cell, str):
        return "error" if cell.startswith("#") else cell or None
    return None if cell is None else pytest.approx(float(cell), rel=1e-12, abs=1e-9)


@needs_libreoffice
def test_libreoffice_agrees(tmp_path):
    book = openpyxl.Workbook()
    for at, row in enumerate(TABLE.astype(object).where(TABLE.notna(), None).to_numpy().tolist(), 1):
        cells = {name: f"{letter}{at}" for name, letter in zip(TABLE, "ABCD", strict=True)}
        for expression in (parse(formula, list(TABLE)) for formula in FORMULAS):
            given = (
                cells[one] if isinstance(one, str) else f'"{one.text[0]}"' for one in expression.arguments
            )
            row.append("=" + expression.template.format(*given))
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    (path,) = convert([tmp_path / "in.xlsx"], "xlsx", tmp_path / "out")
    theirs = list(openpyxl.load_workbook(path, data_only=True).active.iter_cols(min_col=5, values_only=True))
    differences = [
        (formula, at, ours, cell)
        for formula, column in zip(FORMULAS, theirs, strict=True)
        for at, (ours, cell) in enumerate(zip(worked(formula), column, strict=True))
        if getattr(comparable(ours), "expected", comparable(ours)) != comparable(cell)
    ]
    assert differences == []


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=-2^2", 4),
        ("2^3^2", 64),
        (" = IF( [@b] > 1 ; “many” ; \n “few” )", "many"),
        ("Sales[@[b]]*10%", 0.2),
        ("round([A],2)", 2.68),
        ("[b]/0", "#DIV/0!"),
        ("[t]+1", "#VALUE!"),
        ("SQRT(-1)", "#NUM!"),
        ("IFS(FALSE,1)", "#N/A"),
        ('"a""b"', 'a"b'),
        ("""IF([t]='red fox','o''neil & "co"',"it's")""", 'o\'neil & "co"'),
        ("""IF([t]<>'red fox','',"'a'")""", "'a'"),
        ("EOMONTH([d],1)", pd.Timestamp("2024-02-29")),
        ("YEAR(0)&MONTH(0)&DAY(0)", "190010"),
    ],
)
def test_values_from_arithmetic(formula, expected):
    assert worked(formula, TABLE.head(1)) == [expected]


def test_odd_column_names():
    table = pd.DataFrame({"Weight [kg]": [2], "Order #": [3], "Unit Price": [5], "it's": [7]})
    assert worked("[Weight '[kg']]*[Weight [kg]]*[Order '#]*[@[Unit Price]]*[it's]", table) == [420]
    assert worked("[it's]&'[kg]'&[it's]", table) == ["7[kg]7"]


def test_a_word_for_missing_leaves_a_column_of_numbers():
    assert worked('IF([b]>0,6/[b],"n/a")') == [3, 2, None, 1.5, None, None, 6]


LONGEST = f'SUBSTITUTE("{"x" * 180}","x","{"x" * 180}")'


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("", "ends too soon"),
        ("[a]+", "ends too soon"),
        ("IF([a]>0,1", "ends too soon"),
        ("[a])", "do not pair up"),
        ("[a]*0,5", "decimals with a point"),
        ("IF([a]>0,5;1;0)", "decimals with a point"),
        ("[x]", 'no column "x"'),
        ("A1+1", "square brackets"),
        ("ROUND([a],1,2)", "1 to 2 arguments"),
        ('WEBSERVICE("a")', "cannot use WEBSERVICE"),
        ('__import__("os")', "cannot use"),
        ("[book.xlsx]Sheet1!A1", "square brackets"),
        ("[a]/SUM([a])", "one row at a time"),
        ('[d]>="2026-01-01"', r"DATE\(2026,3,31\)"),
        ("[t]=12", "in quotes"),
        ('[a]="3"', "no quotes"),
        ("(" * 70 + "1" + ")" * 70, "at most 64 deep"),
        ("1+" * 2_000 + "1", "at most 4,000 characters"),
        (f'SUBSTITUTE({LONGEST},"x",{LONGEST})', "characters of text"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(formula, words):
    with pytest.raises(sm.SheetminerError, match=words):
        worked(formula)


LEAVES = st.sampled_from(
    ["[a]", "[b]", "[t]", "[d]", "0", "-1.5", "1e99", '""', '"x"', '"0.0"', "TRUE", "NA()"]
)


def calls(inner):
    functions = st.sampled_from(sorted(FUNCTIONS)).flatmap(
        lambda name: st.lists(
            inner, min_size=FUNCTIONS[name].arity[0], max_size=min(4, FUNCTIONS[name].arity[1])
        ).map(lambda arguments: f"{name}({','.join(arguments)})")
    )
    return functions | st.tuples(inner, st.sampled_from([*"+-*/^&=<", "<>"]), inner).map("".join)


@settings(max_examples=400)
@given(st.recursive(LEAVES, calls, max_leaves=6) | st.text('[]at"(),;+-^%&=<1. {}#!:', max_size=12))
def test_any_formula_is_refused_or_gives_a_row_what_it_would_get_alone(formula):
    try:
        together = as_column(evaluate(parse(formula, list(TABLE)), TABLE), 7)[1]
        alone = as_column(evaluate(parse(formula, list(TABLE)), TABLE[3:4]), 1)[1]
    except sm.SheetminerError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert together[3] == alone[0]


def test_text_that_is_too_long_for_a_cell_stops_growing():
    rows, long = pd.DataFrame({"t": ["a" * 2000, "b"]}), f'"{"a" * 1000}"'
    grown = f'LEN(SUBSTITUTE(SUBSTITUTE([t],"a",{long}),"a",{long})&"c")'
    found = sm.calculate(rows, name="made", formula=grown).tables["rows"]["made"]
    assert found.fillna(-1).tolist() == [-1, 2]
    for formula, why in (
        ("FIND([t],[t])", "at most 1,000 characters"),
        ('[t]&"\ud800"', "damaged character"),
    ):
        with pytest.raises(sm.SheetminerError, match=why):
            sm.calculate(rows, name="made", formula=formula)
