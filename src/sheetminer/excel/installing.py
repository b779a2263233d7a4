"""Puts the add-in where Excel finds it, and takes it away again."""

import ctypes
import sys
import tempfile
from pathlib import Path

from sheetminer.core.errors import SheetminerError
from sheetminer.excel import places
from sheetminer.excel.advice import INSTEAD
from sheetminer.excel.building.package import build
from sheetminer.excel.building.source import Interpreter, applescript

NO_EXCEL = (
    "The add-in needs Excel for Windows or macOS. Here the command line does the same work and writes the "
    'same report workbooks: see "sheetminer --help", or try "sheetminer app".'
)
STORE_PYTHON = "This Python is from the Microsoft Store, and Windows hides what it saves from Excel."
ANOTHER_PYTHON = "Use Sheetminer-Setup.exe, which brings its own Python, or one that is not from the Store."
SHOW_EXCEL = (
    "macOS kept Sheetminer out of Office's own folder. Once, in Excel, choose Tools > Excel Add-ins, press "
    "Browse, and pick this file."
)


def has_excel() -> bool:
    return places.system() in ("win32", "darwin")


def this_interpreter() -> Interpreter:
    # Not resolved: the link in a virtual environment is what selects that environment.
    return Interpreter(_ansi_path(sys.executable), sys.prefix)


def write_add_in(path: Path) -> None:
    _write(path, build(this_interpreter()))


def install() -> list[Path]:
    """The files written, the add-in first."""
    if not has_excel():
        raise SheetminerError(NO_EXCEL)
    path = places.add_in_file()
    if places.system() == "darwin":
        path = path if _is_open_to_us(path.parent) else places.spare_add_in_file()
        write_add_in(path)
        _write(places.applescript_file(), applescript(this_interpreter()).encode("ascii"))
        # Excel may have been shown the spare one, and would then load both.
        _remove([other for other in places.installed_add_ins() if other != path])
        return [path, places.applescript_file()]
    write_add_in(path)
    if places.is_redirected(path):
        _remove([path])
        raise SheetminerError(f"{STORE_PYTHON} {ANOTHER_PYTHON} {INSTEAD}")
    return [path]


def uninstall() -> list[Path]:
    present = places.installed_add_ins() if has_excel() else []
    if places.system() == "darwin" and places.is_within_reach(places.applescript_file()):
        present.append(places.applescript_file())
    _remove(present)
    return present


def _remove(paths: list[Path]) -> None:
    from sheetminer.report.save import patiently

    for path in paths:
        try:
            patiently(path.unlink)
        except OSError as error:
            raise _file_error(f'"{path}" could not be removed: {error.strerror}') from None


def _is_open_to_us(folder: Path) -> bool:
    """From macOS 14 on, the system asks before another program enters Office's folder, or simply refuses."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except PermissionError:
        return False
    return True


def _write(path: Path, content: bytes) -> None:
    from sheetminer.report.save import replacing

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as out:
            out.write(content)
    except OSError as error:
        raise _file_error(f'The folder "{path.parent}" could not be made: {error.strerror}') from None
    except SheetminerError as error:
        # The usual advice for a report, to choose another name, does not apply.
        raise _file_error(str(error).rpartition(". ")[0] or str(error)) from None


def _file_error(cause: str) -> SheetminerError:
    return SheetminerError(f"{cause}. Close Excel if it is open, and try again. {INSTEAD}")


def _ansi_path(path: str) -> str:
    """The path, or its short form if it has letters outside the ANSI code page that the DLL takes."""
    if sys.platform == "win32" and not _is_ansi(path):
        short = ctypes.create_unicode_buffer(32_768)
        ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short))
        if not (short.value and _is_ansi(short.value)):
            raise SheetminerError(
                f'Excel cannot start "{path}", because of the letters in that path. Install Sheetminer again '
                f"in a plain folder such as C:\\Sheetminer (with uv, set UV_TOOL_DIR). {INSTEAD}"
            )
        return short.value
    return path


def _is_ansi(text: str) -> bool:
    return text.encode("mbcs", "replace").decode("mbcs") == text
