"""Saves results to a file: whole or not at all, and never over someone's work."""

import errno
import os
import secrets
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO

from sheetminer.core.errors import SheetminerError
from sheetminer.core.result import Result
from sheetminer.report.checksum import is_untouched_report
from sheetminer.report.flat import write_csv, write_parquet

FLAT_WRITERS = {".csv": write_csv, ".parquet": write_parquet}
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1, 1, 1)


class _NameTakenError(SheetminerError):
    pass


def save(results: Result | Sequence[Result], path: str | PathLike[str], *, overwrite: bool = False) -> Path:
    """Write one or more results to a workbook, or one result's main table to .csv or .parquet.

    A file that is already there is replaced only if it is a report that nobody has saved since we
    did, or if `overwrite` is set. The input and the model are never replaced.
    """
    listed = [results] if isinstance(results, Result) else list(results)
    target = Path(path)
    if not listed or not all(isinstance(result, Result) for result in listed):
        raise SheetminerError("`save` takes the result of an analysis, or a list of them.")
    is_new = not (overwrite or os.path.lexists(target))
    check_target(target, [file for result in listed for file in result.run.protected], overwrite)
    return _write(listed, target, is_new)


def save_as_new(results: Sequence[Result], names: Iterable[Path]) -> Path:
    """Saves under the first of `names` that is free, even if another command takes one meanwhile."""
    for name in names:
        if not os.path.lexists(name):
            with suppress(_NameTakenError):
                return _write(results, name, is_new=True)
    raise SheetminerError("Every name for the output is taken. Choose another.")


def _write(listed: Sequence[Result], target: Path, is_new: bool) -> Path:
    flat = FLAT_WRITERS.get(target.suffix.lower())
    if flat and len(listed) > 1:
        raise SheetminerError(f"A {target.suffix} file holds one table. Save several results as .xlsx.")
    with replacing(target, is_new) as out:
        if flat:
            flat([listed[0].tables[listed[0].main]], out)
        else:
            from sheetminer.report.workbook import write_workbook  # With openpyxl, which is slow to import.

            write_workbook(listed, out)
    return target


def check_target(target: Path, protected: Iterable[Path], overwrite: bool) -> None:
    if target.suffix.lower() not in (".xlsx", *FLAT_WRITERS):
        raise SheetminerError(f'Name the output .xlsx, .csv or .parquet, not "{target.name}".')
    with _save_errors(target):
        if not target.exists():
            return
        if any(file.exists() and target.samefile(file) for file in protected):
            raise SheetminerError(
                f'"{target}" is an input of this analysis. Choose another name for the output.'
            )
        if target.is_dir():
            raise SheetminerError(f'"{target}" is a folder. Choose another name for the output.')
        _refuse_read_only(target)
        # Excel for Mac does not lock an open file, and would later save its old copy over the new report.
        if target.with_name(f"~${target.name}").exists():
            raise SheetminerError(
                f'"{target}" is open in Excel. Close it, or choose another name for the output.'
            )
    if not overwrite and not is_untouched_report(target):
        raise SheetminerError(
            f'"{target}" exists, and may hold work that Sheetminer did not save. '
            "Choose another name, or use the `overwrite` option to replace it.",
            option="overwrite",
        )


def _refuse_read_only(target: Path) -> None:
    if not target.stat().st_mode & stat.S_IWUSR:
        raise SheetminerError(f'"{target}" is marked read-only. Remove that mark, or choose another name.')


@contextmanager
def replacing(target: Path, is_new: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the target's place only once it is complete. One that `is_new` replaces nothing."""
    real = target.resolve()
    draft = real.with_name(f".sheetminer-{secrets.token_hex(4)}.tmp")
    with _save_errors(target):
        out, claimed = draft.open("xb"), False
        try:
            with out:
                if real.exists():
                    _refuse_read_only(target)  # Windows would not even delete a draft with that mark.
                    draft.chmod(real.stat().st_mode)  # A private report stays private.
                yield out
                out.flush()
                os.fsync(out.fileno())
            if is_new:
                real.touch(exist_ok=False)  # Of two that try at once, only one can.
                claimed = True
            patiently(partial(draft.replace, real))
        finally:
            if draft.exists():
                for unfinished in (draft, real) if claimed else (draft,):
                    with suppress(OSError):  # It must not hide why the saving failed.
                        patiently(unfinished.unlink)


def patiently(change: Callable[[], object]) -> None:
    """Renames or deletes a file, which an antivirus program or Windows' indexer may hold for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


@contextmanager
def _save_errors(target: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise _NameTakenError(
            f'"{target}" was saved by something else just now. Choose another name for the output.'
        ) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause = "the disk is full. Free some space, or save it somewhere else"
        elif isinstance(error, FileNotFoundError | NotADirectoryError):
            cause = "its folder does not exist. Create the folder, or choose another"
        elif isinstance(error, PermissionError) and error.filename2:
            cause = "it is open in Excel or another program. Close it, or choose another name"
        elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
            cause = "its folder is read-only. Save it somewhere else"
        else:
            cause = (error.strerror or str(error)).lower()
        raise SheetminerError(f'"{target}" could not be saved: {cause}.') from None
