"""LibreOffice as an independent reader and calculator of our workbooks."""

import datetime as dt
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl
import pytest


def needs(present, what):
    """Skips a test when a program is missing, except in CI, where the test then fails."""
    return pytest.mark.skipif(not present and not os.environ.get("CI"), reason=f"{what} is not installed")


needs_libreoffice = needs(shutil.which("soffice"), "LibreOffice")


def convert(paths, kind, folder):
    with tempfile.TemporaryDirectory() as profile:
        command = ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        subprocess.run(
            [*command, "--convert-to", kind, "--outdir", folder, *paths], check=True, capture_output=True
        )
    return [Path(folder) / f"{Path(path).stem}.{kind}" for path in paths]


def recalculated(paths, edit=None):
    """The workbooks, as values, after `edit(workbook)` and a full recalculation.

    Saving with openpyxl drops every cached value, so LibreOffice has to work each one out.
    """
    with tempfile.TemporaryDirectory() as folder:
        stripped = [Path(folder) / f"{number}.xlsx" for number in range(len(paths))]
        for path, copy in zip(paths, stripped, strict=True):
            book = openpyxl.load_workbook(path)
            if edit:
                edit(book)
            book.save(copy)
        return [
            openpyxl.load_workbook(path, data_only=True)
            for path in convert(stripped, "xlsx", f"{folder}/out")
        ]


def type_into(cell, text):
    """Enters the text as Excel does, which makes a date or a number of it in any format but Text."""
    if cell.number_format == "@":
        cell.value = text
    elif found := re.fullmatch(r"(\d{4}-)?(\d\d?)-(\d\d?)", text):
        cell.value = dt.datetime(int((found[1] or "2027")[:4]), int(found[2]), int(found[3]))
    else:
        cell.value = (
            float(text) if re.fullmatch(r"[\d.]+", text) else {"TRUE": True, "FALSE": False}.get(text, text)
        )


def find(sheet, text):
    """The first cell that holds exactly `text`."""
    return next(cell for row in sheet.iter_rows() for cell in row if cell.value == text)
