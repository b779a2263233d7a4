"""What a file is, judged by its first bytes rather than its name, and why it cannot be read."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Literal
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile

from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import quoted

MAX_SHEET_CELLS = 30_000_000
MAX_FLAT_CELLS = 200_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_TEXT_BYTES = 600_000_000

_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet")
TABLE_SUFFIXES = (*_BINARY_SUFFIXES, ".csv", ".tsv", ".txt", ".gz", ".zip")
GET_DATA = "bring the table into Excel with Data > Get Data, and save that workbook"
_ZIP = b"PK\x03\x04"
_ZIP_METHODS, _PATCHED_OR_SEALED = (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA), 0x60
_OTHER_FORMATS = {
    (b"%pdf",): "a PDF document",
    (b"\x89png", b"\xff\xd8\xff", b"gif8"): "a picture",
    (b"<!doctype", b"<html", b"<table", b"<?xml", b"<meta", b"mime-version"): "a web page or XML",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON",
}


def path_of(name: str | PathLike[str]) -> Path:
    """A path as a user gives it, or an error if the system refuses that name.

    Only ~ alone is the home folder, since Excel marks an open file with a twin called ~$book.xlsx.
    """
    path = Path(name)
    path = path.expanduser() if path.parts[:1] == ("~",) else path
    with read_errors(path):
        path.exists()
    return path


def file_and_sheet(source: str | PathLike[str]) -> tuple[Path, str]:
    """The two parts of `book.xlsx!Sheet`, or a file and no sheet.

    `book.xlsx#Sheet`, as in a hyperlink, is the same. No one way of quoting a ! suits every shell.
    """
    whole, (file, _, sheet) = path_of(source), str(source).rpartition("!")
    if linked := re.fullmatch(r"(?is)(.+?\.(?:xls[xmb]?|ods))#(.+)", str(source)):
        file, sheet = linked.groups()
    return (path_of(file), sheet.strip("'")) if file and not whole.exists() else (whole, "")


def format_of(path: Path, databases: bool = False) -> Literal["workbook", "parquet", "text", "database"]:
    if not path.is_file():
        raise SheetminerError(
            f'"{path}" is a folder, not a file.' if path.is_dir() else f'There is no file "{path}".'
        )
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        raise SheetminerError(f'"{path.name}" is empty.')
    if start.startswith(_ZIP):
        return "text" if _zipped_text(path) else "workbook"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if start[4:].startswith((b"Standard Jet DB", b"Standard ACE DB")):
        raise SheetminerError(f'"{path.name}" is an Access database. To use one of its tables, {GET_DATA}.')
    if start.startswith(b"SQLite format 3\0"):
        if databases:
            return "database"
        raise SheetminerError(
            f'"{path.name}" is a database, so give a SELECT statement in `query`.', option="query"
        )
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    for openings, thing in _OTHER_FORMATS.items():
        if start.removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith(openings):
            raise SheetminerError(f'"{path.name}" is really {thing}. Save its table as .xlsx or .csv first.')
    if path.suffix.lower() in _BINARY_SUFFIXES and not any(mark in start for mark in (b"\n", b"\r", b"\t")):
        raise damaged(path)
    return "text"


def open_zip(file: Path | IO[bytes]) -> ZipFile:
    """An archive that Python can unpack.

    It says NotImplementedError of any other, which further up could not be told from a fault of ours.
    """
    try:
        archive = ZipFile(file)
    except NotImplementedError:
        raise BadZipFile from None
    for part in archive.infolist():
        locked = part.flag_bits & 1
        if not locked and (part.compress_type not in _ZIP_METHODS or part.flag_bits & _PATCHED_OR_SEALED):
            archive.close()
            raise BadZipFile
    return archive


def _zipped_text(path: Path) -> str | None:
    """The name of the one text file in a zip, or None for a workbook, which is a zip too."""
    with open_zip(path) as archive:
        parts = [
            p
            for p in archive.infolist()
            if not p.is_dir() and not re.search(r"(^|/)(__MACOSX|\.)", p.filename)
        ]
    names = [part.filename for part in parts]
    if any(name.lower().endswith((".xml", ".rels")) for name in names):
        return None
    if any(part.flag_bits & 1 for part in parts):
        raise SheetminerError(f'"{path.name}" is protected by a password. Unzip it first.')
    tables = [name for name in names if name.lower().endswith((".csv", ".tsv"))] or names
    if len(tables) != 1 or tables[0].lower().endswith((*_BINARY_SUFFIXES, ".zip", ".gz")):
        raise SheetminerError(
            f'"{path.name}" is a zip of {quoted(names) or "nothing"}. Unzip it, and choose the file to read.'
        )
    return tables[0]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A text file's bytes, unpacked if need be."""
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(0)
        if start == _ZIP and (name := _zipped_text(path)):
            with open_zip(file) as archive, archive.open(name) as part:
                yield part
        elif start.startswith(b"\x1f\x8b"):
            with gzip.open(file) as unpacked:
                yield unpacked
        else:
            yield file


def damaged(path: Path) -> SheetminerError:
    return SheetminerError(
        f'"{path.name}" is damaged, cut short or not the kind of file that its name says. Save or fetch '
        "it again."
    )


@contextmanager
def read_errors(path: Path) -> Iterator[None]:
    """Turns the ways in which reading a file can fail into sentences."""
    try:
        yield
    except MemoryError:
        raise SheetminerError(f'There is not enough memory to read "{path.name}".') from None
    except PermissionError:
        raise SheetminerError(
            f'"{path.name}" cannot be opened: another program has locked it, or it is private.'
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile):
        raise damaged(path) from None
    except OSError as error:
        if not error.strerror:
            raise damaged(path) from None
        raise SheetminerError(f'"{path.name}" cannot be read: {error.strerror}.') from None
