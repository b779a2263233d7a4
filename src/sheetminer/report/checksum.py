"""Tells a report that we saved last from one that somebody has worked in."""

import hashlib
import zipfile
from pathlib import Path


def is_untouched_report(path: Path) -> bool:
    """True only for a workbook that we saved last. Any other program drops or outdates the checksum."""
    try:
        with zipfile.ZipFile(path) as package:
            return package.comment == checksum(package)
    except (OSError, zipfile.BadZipFile, NotImplementedError):
        return False


def checksum(package: zipfile.ZipFile) -> bytes:
    listing = [(part.filename, part.CRC, part.file_size) for part in package.infolist()]
    return b"sheetminer " + hashlib.sha256(repr(listing).encode()).hexdigest().encode()
