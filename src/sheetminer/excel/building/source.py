"""The add-in's code: the written modules with this installation filled in, and the SM_ wrappers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath

from sheetminer.core.manifest import MARKER
from sheetminer.core.options import StoredModel
from sheetminer.excel.advice import INSTEAD
from sheetminer.excel.edition import edition
from sheetminer.excel.places import APPLESCRIPT, vba_folder
from sheetminer.excel.worksheet.declare import CellItself, NewRows, WorksheetFunction
from sheetminer.registry import FUNCTIONS

FUNCTION_CATEGORY = 20
"""The first after Excel's own 19."""
_WAYS: dict[type, str] = {CellItself: "c", StoredModel: "m", NewRows: "n"}
_RESERVED = re.compile(
    "as|by|case|date|end|event|in|input|is|len|like|loop|new|next|on|open|option|print|scale|select|set|"
    "single|step|stop|string|to|type"
)


@dataclass(frozen=True)
class Interpreter:
    executable: str
    dll_folder: str


def modules(interpreter: Interpreter, xlwings_version: str) -> dict[str, str]:
    """Each module's source, by its file name."""
    values = {
        "COMMAND": vba_text(python_command(interpreter)),
        "DLL_FOLDER": vba_text(f"{PureWindowsPath(interpreter.dll_folder)}\\"),
        "EDITION": edition(),
        "INSTEAD": INSTEAD.replace('"', '""'),
        "MARKER": MARKER,
        "XLWINGS": xlwings_version,
    }
    paths = [path for path in sorted(vba_folder().iterdir()) if path.suffix in (".bas", ".cls", ".frm")]
    written = {
        path.name: re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], path.read_text("ascii"))
        for path in paths
    }
    wrappers = "\n\n".join(["Option Explicit", *map(_wrapper, FUNCTIONS.values())])
    return written | {"SheetminerFunctions.bas": wrappers}


def python_command(interpreter: Interpreter) -> str:
    """The command that starts Python. `-I` guards the import path, and the DLL fills in $(CLSID)."""
    return f'"{interpreter.executable}" -I -m sheetminer.excel.windows $(CLSID)'


def applescript(interpreter: Interpreter) -> str:
    python = _ascii_expression(interpreter.executable, r'"\\', lambda code: f"(character id {code})")
    return (vba_folder() / APPLESCRIPT).read_text("ascii").replace("@PYTHON@", python)


def vba_text(text: str) -> str:
    units = memoryview(text.encode("utf-16-le")).cast("H")
    return _ascii_expression("".join(map(chr, units)), '"', lambda code: f"ChrW({code})")


def _ascii_expression(text: str, special: str, spell: Callable[[int], str]) -> str:
    """Plain runs in quotes and other characters by number, so that no code page or escape can matter."""
    pieces = re.findall(rf"((?:(?![{special}])[ -~])+)|(.)", text, re.DOTALL)
    return " & ".join(f'"{run}"' if run else spell(ord(other)) for run, other in pieces)


def _wrapper(function: WorksheetFunction) -> str:
    name, arguments = function.name, function.arguments
    names = [f"{one.name}_" if _RESERVED.fullmatch(one.name) else one.name for one in arguments]
    declared = [
        f"{'' if one.required else 'Optional '}{spelt} As Variant"
        for one, spelt in zip(arguments, names, strict=True)
    ]
    ways = "".join(_WAYS.get(type(one.kind), "v") for one in arguments)
    description = function.summary.encode("ascii", "replace").decode().replace('"', "'")[:255]
    return "\n".join(
        [
            f"Public Function {name}({', '.join(declared)}) As Variant",
            f'Attribute {name}.VB_Description = "{description}"',
            f'Attribute {name}.VB_ProcData.VB_Invoke_Func = " \\n{FUNCTION_CATEGORY}"',
            f'    {name} = Formulas.Answer("{name}", "{ways}", Array({", ".join(names)}))',
            "End Function",
        ]
    )
