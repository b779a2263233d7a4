"""Builds Sheetminer-Setup.exe on Linux. It needs micromamba, uv and NSIS.

python addin/installers/build_windows.py [--quick] [--work FOLDER] [OUT]
"""

import argparse
import json
import runpy
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import distributions
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
PYTHON = "3.11"
UV = ["uv"] if shutil.which("uv") else [sys.executable, "-m", "uv"]
UNUSED = [
    *("Lib/ensurepip", "Lib/idlelib", "Lib/lib2to3", "Lib/test", "Lib/tkinter", "Lib/turtledemo"),
    *("DLLs/_test*", "DLLs/_tkinter*", "tcl*.dll", "tk*.dll"),
    *("**/__pycache__", "**/*.lib", "**/*.pdb", "**/*.pxd", "**/*.pyx"),
]
UNUSED_IN_PACKAGES = [
    *("*/**/tests", "bin", "share", "*.chm", "*.dll", "adodbapi", "isapi", "pythonwin"),
    *("pyarrow/include", "pyarrow/src", "pyarrow/*flight*", "pyarrow/*substrait*"),
    "sheetminer-*/direct_url.json",  # It names the folder that this was built in.
]
NOT_OURS_TO_GIVE = ["xlwings/pro", "xlwings/xlwingslib*"]
"""xlwings PRO is under a licence that bars commercial use."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", nargs="?", type=Path, default=PROJECT / "dist/Sheetminer-Setup.exe")
    parser.add_argument("--quick", action="store_true", help="Do not compress: for tests.")
    parser.add_argument("--work", type=Path, help="Keep the downloads and the unpacked files here.")
    given = parser.parse_args()
    if missing := [program for program in ("micromamba", "makensis") if not shutil.which(program)]:
        raise SystemExit(f"Install {' and '.join(missing)} first.")
    with tempfile.TemporaryDirectory() as temporary:
        work = (given.work or Path(temporary)).resolve()
        conda, runtime = work / "conda", work / "runtime"
        add_python(conda, runtime)
        add_packages(work / "wheel", runtime)
        add_licences(conda, runtime)
        shutil.copytree(PROJECT / "workbooks", runtime / "examples", ignore=all_but_workbooks)
        write_launcher(conda, work / "sheetminer.exe")
        pack(work, given.out.resolve(), given.quick)
    print(f"{given.out}: {given.out.stat().st_size / 1e6:.0f} MB")


def add_python(conda: Path, runtime: Path) -> None:
    if not (conda / "python.exe").exists():
        create = ["micromamba", "create", "-qy", "-p", conda, "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, f"python={PYTHON}", "pip"], check=True)
    shutil.rmtree(runtime, ignore_errors=True)
    for folder in ("DLLs", "Lib"):
        shutil.copytree(conda / folder, runtime / folder)
    # Beside python.exe, Windows finds these with no environment to activate.
    for pattern in ("python.exe", "*.dll", "Library/bin/*.dll"):
        for path in conda.glob(pattern):
            shutil.copy(path, runtime)


def add_packages(wheels: Path, runtime: Path) -> None:
    packages = runtime / "Lib/site-packages"
    shutil.rmtree(wheels, ignore_errors=True)
    subprocess.run([*UV, "build", "--quiet", "--wheel", "-o", wheels, PROJECT], check=True)
    (wheel,) = wheels.glob("*.whl")
    platform = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    how = ["--quiet", "--only-binary", ":all:", "--no-compile-bytecode", "--target", packages]
    subprocess.run([*UV, "pip", "install", *platform, *how, f"{wheel}[databases]"], check=True)
    for library in packages.glob("xlwings*.dll"):
        shutil.copy(library, runtime)
    remove(runtime, UNUSED)
    remove(packages, UNUSED_IN_PACKAGES + NOT_OURS_TO_GIVE)


def remove(root: Path, patterns: list[str]) -> None:
    for pattern in patterns:
        for path in sorted(root.glob(pattern), reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def add_licences(conda: Path, runtime: Path) -> None:
    """A folder for each part, with the licence files that it came with."""
    licences = runtime / "licences"
    for record in (conda / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text("utf-8"))
        texts = Path(package["extracted_package_dir"], "info/licenses")
        shipped = any((runtime / Path(file).name).is_file() for file in package["files"])
        if shipped and texts.is_dir():
            shutil.copytree(texts, licences / package["name"])
    (licences / "distlib").mkdir()
    shutil.copy(distlib(conda) / "LICENSE.txt", licences / "distlib")
    for package in distributions(path=[str(runtime / "Lib/site-packages")]):
        files = [Path(file.locate()) for file in package.files or ()]
        texts = [file for file in files if is_licence(file) and file.is_file()]
        if not texts:
            raise SystemExit(f"{package.name} came with no licence file, so it cannot be passed on.")
        (folder := licences / package.name).mkdir(exist_ok=True)
        for number, text in enumerate(texts, 1):
            shutil.copy(text, folder / f"{number} {text.name}")


def is_licence(file: Path) -> bool:
    named = file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")) or "licenses" in file.parts
    return named and file.suffix != ".py" and file.name != "LICENSE_PRO.txt"


def all_but_workbooks(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not name.endswith(".xlsx")]


def distlib(conda: Path) -> Path:
    return next(conda.glob("**/pip/_vendor/distlib"))


def write_launcher(conda: Path, path: Path) -> None:
    """The `sheetminer` command, as pip would make it. A .cmd file would mangle an argument such as 2%."""
    python = rb"#!<launcher_dir>\..\sheetminer-python\python.exe -I" + b"\n"
    with tempfile.TemporaryFile() as script:
        with zipfile.ZipFile(script, "w") as archive:
            archive.write(PROJECT / "src/sheetminer/__main__.py", "__main__.py")
        script.seek(0)
        path.write_bytes((distlib(conda) / "t64.exe").read_bytes() + python + script.read())


def pack(work: Path, out: Path, quick: bool) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    settings = {
        "VERSION": runpy.run_path(str(PROJECT / "src/sheetminer/core/version.py"))["VERSION"],
        "WORK": work,
        "OUT": out,
        "KILOBYTES": sum(path.stat().st_size for path in (work / "runtime").rglob("*")) // 1024,
        "COMPRESS": "no" if quick else "yes",
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["makensis", "-V2", "-WX", *defines, HERE / "windows.nsi"], check=True)


if __name__ == "__main__":
    main()
