"""The macOS script, run by this system's bash. Stand-ins take the place of the download, uv and macOS."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from sheetminer.excel import places

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(sys.platform == "win32", reason="needs bash")]

PROJECT = Path(__file__).parents[2]
PRETEND = (
    "import sys; from sheetminer.excel import doctor, places; from sheetminer.cli import main; "
    "places.system = lambda: 'darwin'; doctor._failure = lambda *_: ''; sys.exit(main(sys.argv[1:]))"
)
PROGRAMS = {
    "curl": """echo 'mkdir -p "$UV_UNMANAGED_INSTALL"; cp "$STAND_INS/uv" "$UV_UNMANAGED_INSTALL"'""",
    "sw_vers": 'echo "${MACOS:-12.7.6}"',
    "pgrep": '[ -n "$EXCEL_IS_OPEN" ]',
    "uv": """[ "$1" != "$FAILING" ] || exit 1
        [ "$1" != pip ] || [[ ${@: -1} == *.whl"[databases]" ]] || exit 1
        [ "$1" != venv ] || { mkdir "${@: -1}/bin"; cp "$STAND_INS/python" "${@: -1}/bin"; }""",
    "python": f"""[ "$2" != -c ] || exit 0
        [ "$FAILING" != addin ] || [[ $0 == */current/* ]] || exit 1
        exec "{sys.executable}" -c "{PRETEND}" "${{@:4}}" """,
}


def test_it_installs_survives_failures_upgrades_and_uninstalls(tmp_path, monkeypatch):
    (home := tmp_path / "Zoé O'Neil $(x)").mkdir()
    (programs := tmp_path / "programs").mkdir()
    for name, text in PROGRAMS.items():
        (programs / name).write_text(f"#!/bin/bash\n{text}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(places, "system", lambda: "darwin")
    shown, kept = home / "Applications/Sheetminer", home / "Library/Application Support/Sheetminer/runtime"

    def run(script=PROJECT / "addin/installers/Install Sheetminer.command", **settings):
        ours = {"PATH": f"{programs}:{os.environ['PATH']}", "STAND_INS": str(programs), **settings}
        done = subprocess.run([script], env=os.environ | ours, input="", capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    status, said = run(MACOS="11.7.10")
    assert (status, "needs macOS 12 or later" in said, list(home.iterdir())) == (2, True, [])
    assert run()[0] == 0
    assert places.add_in_file().exists()
    assert "ok     Version" in run(shown / "Sheetminer Doctor.command")[1]
    assert "COMMAND" in run(home / ".local/bin/sheetminer")[1]
    (first,) = kept.glob("version.*")
    (shown / "Examples/house-prices.xlsx").write_text("saved over")

    assert run(EXCEL_IS_OPEN="yes") == (4, "Excel is open. Save your work, quit Excel, and press Return.\n")
    assert [run(FAILING=step)[0] for step in ("pip", "addin")] == [2, 2]
    assert (list(kept.glob("version.*")), (kept / "current").resolve()) == ([first], first)

    assert run()[0] == 0
    assert list(kept.glob("version.*")) == [(kept / "current").resolve()] != [first]
    assert (shown / "Examples/loan-acceptance.xlsx").exists()

    assert run(shown / "Uninstall Sheetminer.command")[0] == 0
    left = [path for path in home.rglob("*") if path.is_symlink() or path.is_file()]
    assert [(path.name, path.read_text()) for path in left] == [("house-prices.xlsx", "saved over")]
