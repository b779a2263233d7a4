"""The example workbooks are current and sound, and the tour's formulas give what their cells show."""

import re
import zipfile

import openpyxl
import pytest
from openpyxl.utils.datetime import to_excel
from python_calamine import CalamineWorkbook

import sheetminer as sm
from sheetminer import excel
from sheetminer.excel.values import ErrorValue
from sheetminer.registry import FUNCTIONS
from tests.support.office import needs_libreoffice, recalculated
from workbooks.regenerate import EXPORT, FOLDER, WORKBOOKS

TOUR = FOLDER / "function-tour.xlsx"


def shown(path):
    """Each sheet's values, less the record and its id: they hold digits that vary with the processor."""
    book = CalamineWorkbook.from_path(path)
    return {
        name: [
            cell
            for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for cell in row
            if cell != "" and not str(cell).startswith("Sheetminer report")
        ]
        for name in book.sheet_names
        if not name.endswith("Record")
    }


def about(value):
    return pytest.approx(value, rel=1e-4, abs=1e-6) if isinstance(value, float) else value


def cells(book):
    return (cell for sheet in book for row in sheet.iter_rows() for cell in row)


def test_the_folder_holds_just_the_workbooks_that_the_script_writes():
    assert {path.name for path in FOLDER.glob("[!~]*.xlsx")} == {*WORKBOOKS, EXPORT}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_workbook_is_current(name, tmp_path):
    kept, fresh = shown(FOLDER / name), shown(sm.save(WORKBOOKS[name](), tmp_path / name))
    stale = [sheet for sheet in fresh if kept.get(sheet) != list(map(about, fresh[sheet]))]
    assert (list(kept), stale) == (list(fresh), []), "Run python -m workbooks.regenerate"


@pytest.mark.parametrize("name", WORKBOOKS)
def test_no_cell_holds_an_error_and_only_the_tour_needs_the_add_in(name):
    with zipfile.ZipFile(FOLDER / name) as package:
        xml = b"".join(package.read(part) for part in package.namelist() if "worksheets/sheet" in part)
    assert b't="e"' not in xml
    assert b"#REF!" not in xml
    assert bool(re.search(rb"<f>[^<]*SM_", xml)) == (name == TOUR.name)


def sent(book, sheet, argument):
    """What Excel would send for an argument, read from the saved workbook."""
    if argument in ("", "TRUE"):
        return bool(argument) or None
    if "$" not in argument:
        return argument.strip('"') if '"' in argument else float(argument)
    home = book[argument.split("'")[1]] if "!" in argument else sheet
    if home.title == "Logistic Summary":
        return [[cell.value] for cell in book["Logistic Record"]["A"]]
    corners = re.findall(r"\$[A-Z]+\$\d+", argument)
    return [[cell.value for cell in row] for row in home[f"{corners[0]}:{corners[-1]}"]]


def test_the_tour_calls_every_function_and_caches_what_its_formula_gives():
    values, answers = openpyxl.load_workbook(TOUR, data_only=True), {}
    for cell in cells(openpyxl.load_workbook(TOUR)):
        if cell.data_type != "f" or "SM_" not in cell.value:
            continue
        sheet = values[cell.parent.title]
        name, arguments, row, column = re.search(r"(SM_\w+)\((.*?)\)(?:,(\d+),(\d+))?", cell.value).groups()
        key = name, sheet.title, arguments
        if name == "SM_WHY":
            answers[key] = excel.call(name, next(answers[one] for one in answers if one[0] == "SM_AUC"))
        elif key not in answers:
            answers[key] = excel.call(name, *(sent(values, sheet, one) for one in arguments.split(",")))
        answer = answers[key][int(row or 1) - 1][int(column or 1) - 1]
        if cell.value.startswith("=SUMPRODUCT"):
            answer = sum(flag for (flag,) in answers[key])
        assert not isinstance(answer, ErrorValue), answer.why
        cached = sheet[cell.coordinate]
        assert (to_excel(cached.value) if cached.is_date else cached.value) == about(answer), cell.value
    assert {name for name, _, _ in answers} == set(FUNCTIONS)


@needs_libreoffice
def test_the_hand_worked_formulas_give_what_the_functions_give():
    saved, (worked,) = openpyxl.load_workbook(TOUR, data_only=True), recalculated([TOUR])
    checked = set()
    for heading in (cell for cell in cells(saved) if cell.value == "By hand"):
        cell = heading.offset(1)
        while cell.value is not None:
            by_hand = worked[cell.parent.title][cell.coordinate].value
            assert by_hand == pytest.approx(cell.offset(0, 1).value, rel=1e-9)
            assert by_hand == pytest.approx(cell.value, rel=1e-9)
            checked.add(heading.offset(0, 1).value)
            cell = cell.offset(1)
    assert checked == {"SM_VIF", "SM_WOE_VALUE", "SM_IV", "SM_KNN_DISTANCE", "SM_NB_POSTERIOR"}
