"""Checks each thing that the add-in needs, and says how to mend what is wrong."""

import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import pyopenvba  # type: ignore[import-untyped]

from sheetminer.excel import places, policies
from sheetminer.excel.advice import INSTALL, REINSTALL
from sheetminer.excel.building.package import xlwings_version
from sheetminer.excel.building.source import Interpreter, applescript, python_command, vba_text
from sheetminer.excel.edition import edition
from sheetminer.excel.installing import ANOTHER_PYTHON, SHOW_EXCEL, STORE_PYTHON, this_interpreter

_PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class Check:
    subject: str
    passed: bool
    finding: str
    remedy: str


def examine() -> Iterator[Check]:
    interpreter = this_interpreter()
    yield (python := _interpreter(interpreter))
    if places.system() == "win32":
        yield (dlls := _dlls(interpreter))
        if python.passed and dlls.passed:
            yield _connection(interpreter)
        yield _excel()
        yield _policies()
    else:
        yield _applescript(interpreter)
    yield add_in_check()
    for path in places.installed_add_ins():
        yield _version(path, interpreter)


def add_in_check() -> Check:
    path = next(iter(places.installed_add_ins()), None)
    if path is None:
        finding = f"{places.add_in_file()} is missing. If it was there, ask your antivirus program."
        return Check("Add-in", False, finding, INSTALL)
    if places.is_redirected(path):
        return Check("Add-in", False, STORE_PYTHON, ANOTHER_PYTHON)
    return Check("Add-in", True, f"{path}. {SHOW_EXCEL}" if path != places.add_in_file() else str(path), "")


def _failure(interpreter: Interpreter, *arguments: str) -> str:
    """Why Python fails as Excel starts it: isolated, which hides PYTHONPATH and `pip install --user`."""
    command = [interpreter.executable, "-I", *arguments]
    try:
        subprocess.run(command, input=b"", capture_output=True, check=True, timeout=_PATIENCE_SECONDS)
    except subprocess.CalledProcessError as error:
        return (error.stderr.decode(errors="replace").splitlines() or ["it failed"])[-1]
    except subprocess.TimeoutExpired:
        return f"it gave no answer in {_PATIENCE_SECONDS} seconds"
    except OSError as error:
        return str(error)
    return ""


def _interpreter(interpreter: Interpreter) -> Check:
    link = "pythoncom" if sys.platform == "win32" else "sheetminer.excel.mac_server"
    code = f"import sheetminer.excel.ribbon.steps, {link}"
    failure = _failure(interpreter, "-c", code)
    finding = interpreter.executable + (f" cannot load Sheetminer: {failure}" if failure else "")
    return Check("Python", not failure, finding, REINSTALL)


def _connection(interpreter: Interpreter) -> Check:
    failure = _failure(interpreter, "-m", "sheetminer.excel.probe")
    finding = f"A call through the DLL and COM {f'failed: {failure}' if failure else 'was answered.'}"
    return Check("Connection", not failure, finding, f"Ask your antivirus program about it. {REINSTALL}")


def _dlls(interpreter: Interpreter) -> Check:
    wanted = [Path(interpreter.dll_folder, f"xlwings{bits}-{xlwings_version()}.dll") for bits in (64, 32)]
    missing = [path for path in wanted if not path.is_file()]
    return Check(
        "xlwings DLL", not missing, f"{missing[0]} is missing." if missing else str(wanted[0]), REINSTALL
    )


def _excel() -> Check:
    found = policies.has_desktop_excel()
    finding = "It is installed." if found else "Desktop Excel was not found."
    return Check("Excel", found, finding, "Install it. Excel on the web cannot load this add-in.")


def _policies() -> Check:
    found = " ".join(policies.obstacles())
    remedy = "Ask your administrator for an exemption. If you have one already, ignore this."
    return Check("Policies", not found, found or "None was found that stops the add-in.", remedy)


def _applescript(interpreter: Interpreter) -> Check:
    path = places.applescript_file()
    if not path.is_file():
        return Check("AppleScript", False, f"{path} is missing.", INSTALL)
    passed = path.read_bytes() == applescript(interpreter).encode("ascii")
    finding = str(path) if passed else f"{path} belongs to another installation."
    return Check("AppleScript", passed, finding, INSTALL)


def _version(path: Path, interpreter: Interpreter) -> Check:
    try:
        with pyopenvba.ExcelFile(path) as book:
            link = book.get_module("PythonLink")
    except (BadZipFile, zlib.error, KeyError, pyopenvba.PyOpenVBAError):
        return Check("Version", False, "The add-in's file is damaged.", INSTALL)
    built = "".join(re.findall(r'Const EDITION As String = "(.*)"', link))
    if built != edition():
        return Check("Version", False, f"The add-in is {built}, and Sheetminer is {edition()}.", INSTALL)
    if vba_text(python_command(interpreter)) not in link or f"-{xlwings_version()}.dll" not in link:
        return Check("Version", False, "The add-in was built for another Python or xlwings.", INSTALL)
    return Check("Version", True, built, INSTALL)
