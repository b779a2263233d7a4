"""The two ends of what Sheetminer supports, as virtual environments.

oldest: the lowest Python and the lowest version of each library that pyproject.toml allows.
newest: the newest Python to be had, and the newest libraries.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
KEPT = PROJECT / ".environments"
ENDS = ("oldest", "newest")
UV = ["uv"] if shutil.which("uv") else [sys.executable, "-m", "uv"]
_SETTINGS = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))
_OLDEST_PYTHON = _SETTINGS["project"]["requires-python"].removeprefix(">=")


def program(environment, name):
    return Path(environment, "Scripts" if os.name == "nt" else "bin", name).absolute()


def create(end, folder, *requirements):
    """Makes the environment afresh, with those arguments of `uv pip install`."""
    _uv("venv", "--clear", *python_of(end), folder)
    limits = []
    if end == "oldest":
        # Resolved apart from the test tools, which name no lowest version and must not raise any of ours.
        limits = ["--constraint", Path(folder, "lowest.txt")]
        how = ["--resolution", "lowest-direct", "--all-extras", "--python", folder]
        _uv("pip", "compile", PROJECT / "pyproject.toml", *how, "--output-file", limits[1])
    _uv("pip", "install", "--python", folder, *limits, *requirements)


def python_of(end):
    """The arguments that give uv that Python: conda-forge's where there is micromamba, or else its own."""
    if not shutil.which("micromamba"):
        return ["--managed-python", "--python", _OLDEST_PYTHON if end == "oldest" else "3"]
    if not (folder := KEPT / f"python-{end}").exists():
        wanted = f"python={_OLDEST_PYTHON}" if end == "oldest" else "python"
        subprocess.run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", wanted], check=True)
    return ["--python", folder]


def _uv(*arguments):
    subprocess.run([*UV, "--quiet", *arguments], check=True, stdout=subprocess.DEVNULL)
