import openpyxl
import pytest

from sheetminer.cli import main
from sheetminer.excel import installing, places
from sheetminer.excel.building.package import build
from sheetminer.excel.installing import this_interpreter
from tests.support.vba_excel import Excel


@pytest.fixture(scope="session")
def xlam(tmp_path_factory):
    path = tmp_path_factory.mktemp("add-in") / "Sheetminer.xlam"
    path.write_bytes(build(this_interpreter()))
    return path


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps logs and installations out of the real home folder."""
    folder = tmp_path / "home"
    (folder / "Library/Containers/com.microsoft.Excel/Data").mkdir(parents=True)
    for variable in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(folder))
    return folder


@pytest.fixture
def open_excel(xlam, tmp_path):
    """Excel with the add-in and one workbook, whose sheets are DataFrames or lists of rows."""

    def start(sheets, name="book.xlsx", edit=None, **how):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            if not isinstance(rows, list):
                rows = [list(rows), *rows.astype(object).where(rows.notna(), None).to_numpy().tolist()]
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
                cell.data_type = "s"
        if edit:
            edit(book)
        book.save(tmp_path / "saved.xlsx")
        excel = Excel(xlam, **how)
        excel.app.open_workbook(tmp_path / "saved.xlsx").name = name
        return excel

    return start


@pytest.fixture
def addin(capsys):
    def run(*arguments):
        return main(["addin", *map(str, arguments)]), "".join(capsys.readouterr())

    return run


@pytest.fixture
def pretend(monkeypatch, xlam):
    monkeypatch.setattr(installing, "build", lambda interpreter: xlam.read_bytes())
    return lambda system: monkeypatch.setattr(places, "system", lambda: system)
