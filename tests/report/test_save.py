import errno
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.report import save

RESULT = sm.partition(sm.sample("bank", 20))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_our_own_report_is_replaced_but_an_edited_one_is_not(tmp_path):
    path = RESULT.save(tmp_path / "r.xlsx")
    RESULT.save(path)
    book = openpyxl.load_workbook(path)
    book["Summary"]["Z1"] = "my note"
    book.save(path)
    edited = path.read_bytes()
    with pytest.raises(sm.SheetminerError, match="overwrite"):
        RESULT.save(path)
    assert path.read_bytes() == edited
    RESULT.save(path, overwrite=True)
    with zipfile.ZipFile(path, "a") as package:
        package.writestr("added.txt", "An editor that keeps the archive's comment.")
    with pytest.raises(sm.SheetminerError, match="overwrite"):
        RESULT.save(path)


def test_the_input_and_the_model_are_never_replaced(tmp_path):
    data = RESULT.save(tmp_path / "data.xlsx")
    model = sm.naive_bayes(data, target="Online").save(tmp_path / "model.xlsx")
    os.link(data, tmp_path / "same.xlsx")
    chained = sm.partition(sm.partition(sm.read(data)))
    scored = sm.score(sm.sample("bank", 5), model=model)
    for result, path in (
        (chained, data),
        (chained, tmp_path / "same.xlsx"),
        (scored, model),
        (sm.rerun(model, data), model),
    ):
        with pytest.raises(sm.SheetminerError, match="is an input"):
            result.save(path, overwrite=True)


@pytest.mark.parametrize(
    ("step", "error", "words"),
    [
        ("open", PermissionError(errno.EACCES, "Permission denied"), "folder is read-only"),
        ("open", OSError(errno.EROFS, "Read-only file system"), "folder is read-only"),
        ("replace", PermissionError(errno.EACCES, "Access is denied", "a", None, "b"), "open in Excel"),
    ],
)
def test_a_refusal_by_the_system_is_one_sentence(tmp_path, monkeypatch, step, error, words):
    def refuse(*_):
        raise error

    monkeypatch.setattr(Path, step, refuse)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(sm.SheetminerError, match=words):
        RESULT.save(tmp_path / "r.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def like_windows(monkeypatch):
    """A file is neither moved nor deleted while it is read-only, or until a scanner lets go of it."""
    slept = []

    def strict(change):
        def changed(*paths, **how):
            marked = any(path.exists() and not path.stat().st_mode & 0o200 for path in paths)
            if marked or sum(slept) < 2:
                raise PermissionError(errno.EACCES, "Access is denied", "a", None, "b")
            return change(*paths, **how)

        return changed

    monkeypatch.setattr(time, "sleep", slept.append)
    for name in ("replace", "unlink"):
        monkeypatch.setattr(Path, name, strict(getattr(Path, name)))


def test_a_report_is_saved_once_a_scanner_lets_go_of_it(tmp_path, like_windows):
    path = RESULT.save(tmp_path / "r.xlsx")
    assert (list(tmp_path.iterdir()), len(sm.read(path))) == ([path], 20)


def test_a_read_only_file_is_named_and_kept_and_nothing_is_left_beside_it(tmp_path, like_windows):
    (path := tmp_path / "r.csv").write_text("mine")
    path.chmod(0o444)
    with pytest.raises(sm.SheetminerError, match=r'r\.csv" is marked read-only'):
        RESULT.save(path, overwrite=True)
    with pytest.raises(sm.SheetminerError, match="is marked read-only"), save.replacing(path):
        pass
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "mine")


def test_other_places_that_cannot_be_saved_to(tmp_path):
    path = RESULT.save(tmp_path / "r.xlsx")
    (tmp_path / "~$r.xlsx").touch()
    for target, words in (
        (path, "open in Excel"),
        (tmp_path / "no" / "r.xlsx", "folder does not exist"),
        (tmp_path / "r.xls", r"\.xlsx"),
    ):
        with pytest.raises(sm.SheetminerError, match=words):
            RESULT.save(target)


def run_command(folder, prelude):
    sm.sample("bank").to_parquet(folder / "in.parquet")
    before = RESULT.save(folder / "r.xlsx").read_bytes()
    script = f"import os, resource, signal, sys\n{prelude}\nfrom sheetminer.cli import main\nsys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, "partition", "in.parquet", "-o", "r.xlsx"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert (folder / "r.xlsx").read_bytes() == before
    return done, sorted(path.name for path in folder.iterdir())


def signalled_while_writing(number):
    return (
        "from sheetminer.report import cells\ncells.as_bytes = lambda _: os.kill(os.getpid(), "
        f"{number}) or b''"
    )


@posix_only
def test_a_full_disk_leaves_the_previous_report(tmp_path):
    done, files = run_command(tmp_path, "resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))")
    assert (done.returncode, files) == (2, ["in.parquet", "r.xlsx"])
    assert done.stderr.count("\n") == 1
    assert "the disk is full" in done.stderr


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_the_previous_report_and_nothing_else(tmp_path, number):
    prelude = "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    done, files = run_command(tmp_path, prelude + signalled_while_writing(int(number)))
    assert (done.returncode, done.stderr, files) == (130, "Stopped.\n", ["in.parquet", "r.xlsx"])


@posix_only
def test_a_kill_leaves_the_previous_report(tmp_path):
    assert run_command(tmp_path, signalled_while_writing(9))[0].returncode == -9


@posix_only
def test_a_private_report_stays_private(tmp_path):
    (path := RESULT.save(tmp_path / "r.xlsx")).chmod(0o600)
    assert RESULT.save(path).stat().st_mode & 0o777 == 0o600


def test_a_csv_hands_excel_no_formula(tmp_path):
    texts = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "-", "-5.5", "plain"]
    frame = pd.DataFrame({"=head": texts, "n": [-1.0, None, 3, 4, 5, 6, 7]})
    lines = sm.partition(frame, validation=0).save(tmp_path / "r.csv").read_text("utf-8-sig").splitlines()
    assert [line.split(",")[2] for line in lines] == [
        "'=head",
        "'=1+1",
        "'+cmd",
        "'-2+3",
        "'@SUM(A1)",
        "-",
        "-5.5",
        "plain",
    ]
    assert [line.split(",")[3] for line in lines[1:4]] == ["-1", "", "3"]


def test_parquet_holds_the_main_table_and_no_path(tmp_path):
    source = RESULT.save(tmp_path / "in.xlsx")
    result = sm.partition(source)
    saved = pd.read_parquet(save.save(result, tmp_path / "r.parquet"))
    pd.testing.assert_frame_equal(saved, result.tables["rows"])
    assert tmp_path.name not in str(saved.attrs)
