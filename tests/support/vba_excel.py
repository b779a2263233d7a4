"""Runs the VBA inside a built .xlam in pyopenvba's interpreter, against its model of Excel.

Stand-ins here supply what that model lacks: forms, copying several sheets, a few properties, files, and
the DLL. On Windows the DLL can be the real one.
"""

import itertools
import re
import time
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pyopenvba
from pyopenvba._a1 import quote_sheet
from pyopenvba.apps.excel import ExcelApplication, _model
from pyopenvba.interpreter import EMPTY, MISSING, VBAErrorValue, VBAInt, VBAObject, method
from pyopenvba.interpreter._objects import MemberSpec
from pyopenvba.interpreter._preprocess import strip_directives
from pyopenvba.interpreter._values import error

from sheetminer.excel import mac, places
from sheetminer.excel.endpoint import respond
from tests.support.vba_forms import Controls, Dialog, as_class
from tests.support.vba_values import to_python, to_vba

_FILE_FORMATS = {".xls": 56, ".csv": 6}
_HOST_MODULE = """
Public Host As Object
Sub SetHost(given)
Set Host = given
End Sub
Function XLPyDLLActivateAuto(result, config, mode)
XLPyDLLActivateAuto = Host.Activate(config)
If XLPyDLLActivateAuto = 0 Then Set result = Host.Activated() Else result = Host.Activated()
End Function
"""
_REDIRECTED = {
    r"^[ \t]*(Private Declare |Attribute \w+\.).*$": "",
    # The interpreter connects no events, so the control is told whom to call.
    r"WithEvents (\w+) As [\w.]+": r"\1 As Object",
    r"Set (box|combo|several) = field": r'Host.Listen field, Me, "\1_Change"',
    r"\bThisWorkbook\.Name": '"Sheetminer.xlam"',
    r"Application\.CommandBars\.": "Host.",
    r"\bKill ": "Host.KillFile ",
    r"^\s*Unload .*$": "",
    r"LoadLibraryW\(StrPtr\((\w+)\)\)": r"Host.LoadLibrary(\1)",
    r"\b(Environ|AppleScriptTask)\(": r"Host.\1(",
    r"(?s)^Private Sub SaveText.*?End Sub": "Sub SaveText(path, content)\nHost.SaveText path, "
    "content\nEnd Sub",
    r"(?s)^Private Function LoadText.*?End Function": (
        "Function LoadText(path)\nLoadText = Host.LoadText(path)\nEnd Function"
    ),
}


def _add(owner, name, getter, parameters=(), setter=None):
    kind = "method" if parameters else "property"
    owner._vba_members[name.lower()] = MemberSpec(name, kind, getter, setter, parameters=parameters)


def _stored(owner, name, default):
    _add(
        owner, name, lambda o: getattr(o, f"_{name}", default), setter=lambda o, v: setattr(o, f"_{name}", v)
    )


def _copy_sheets(sheets, before=MISSING, after=MISSING):
    """The model copies one sheet at a time, and only the values and styles of its cells.

    Excel places a copy by the visible sheets: asked to follow a hidden one, it follows the last visible one.
    """
    members = list(sheets.vba_items())
    source = members[0].book
    source.application.host.copied(Path(source.path, source.name))
    if after is not MISSING:
        tabs = list(after.book.vba_get("Sheets").vba_items())
        after = [one for one in tabs[: tabs.index(after) + 1] if int(one.vba_get("Visible")) == -1][-1]
    for sheet in members:
        sheet.shapes_, sheet.validations, sheet.part_name = [], [], ""
        for cell in sheet.cells_.values():
            cell.formula, cell.stale = "", False
        sheet.Copy(MISSING, after)
        after = source.application.active_book.active_sheet
        after.arrived = next(_arrivals)
    return EMPTY


def _only_itself_in_a_cell(name):
    """In a function that a cell calls, these give back the range that was asked, with no error."""
    whole = _model.Range._vba_members[name.lower()].getter
    _add(_model.Range, name, lambda cells: cells if Excel.calculating else whole(cells))


def _rename_sheet(sheet, name, alone=_model.Worksheet._vba_members["name"].setter):
    """In Excel the names that refer to a sheet, such as its filter's, follow it."""
    old = quote_sheet(sheet.name) + "!"
    alone(sheet, name)
    for entry in sheet.book.names_.entries:
        new = quote_sheet(sheet.name) + "!"
        entry.name, entry.refers_to = entry.name.replace(old, new), entry.refers_to.replace(old, new)


_add(_model.Worksheet, "Name", lambda sheet: sheet.name, setter=_rename_sheet)
_arrivals = itertools.count(1)
_only_itself_in_a_cell("CurrentArray")
_only_itself_in_a_cell("CurrentRegion")

_add(_model.Range, "AutoFit", lambda cells: EMPTY)
_add(_model.Sheets, "Copy", _copy_sheets, ("Before", "After"))
_add(
    _model.Workbook, "FileFormat", lambda book: VBAInt(_FILE_FORMATS.get(Path(book.name).suffix, 51), "Long")
)
_add(
    _model.Workbooks,
    "Open",
    lambda books, path, *_: books.Open(path),
    ("Filename", "UpdateLinks", "ReadOnly"),
)
_add(_model.Application, "InputBox", lambda app, *_: app.host.picks.pop(0), ("a", "b", "c", "Type"))
_add(
    _model.Application,
    "OnTime",
    lambda app, when, macro: app.host.timers.append(macro.removeprefix("'Sheetminer.xlam'!")) or EMPTY,
    ("EarliestTime", "Procedure"),
)
for _name in ("Excel8CompatibilityMode", "MultiUserEditing", "Date1904"):
    _stored(_model.Workbook, _name, False)
for _name, _default in {"Cursor": -4143, "EnableCancelKey": 1, "ReferenceStyle": 1}.items():
    _stored(_model.Application, _name, VBAInt(_default, "Long"))
_stored(_model.Application, "Caller", VBAErrorValue(2023))


class InProcess:
    """Stands for the DLL and the Python that it starts. By default that does the ribbon's work itself."""

    def __init__(self, answer=respond):
        self.answer = answer
        self.alive, self.starts_up, self.refuses = True, True, None

    def load(self, library):
        return True

    def start(self, command):
        self.alive = self.starts_up
        return self if self.alive else "Python process exited before it was possible to create the object."

    def call(self, name, arguments):
        if not self.alive:
            raise ConnectionError
        assert name == "Answer"
        if self.refuses and arguments[1] != "ping":
            raise error(*self.refuses)  # As when COM cannot carry the values, though Python is well.
        return to_vba(self.answer(*map(to_python, arguments)))


class _Server(VBAObject):
    def __init__(self, link, excel):
        self.link, self.excel = link, excel

    def vba_get(self, name, args=(), named=None):
        self.excel.statuses.append(self.excel.setting("StatusBar"))
        try:
            return self.link.call(name, args)
        except ConnectionError:
            raise error(462, "The remote server machine does not exist or is unavailable") from None


class _RibbonControl(VBAObject):
    def __init__(self, attributes):
        self.vba_type_name, self.attributes = "IRibbonControl", attributes

    def vba_get(self, name, args=(), named=None):
        return self.attributes[name.lower()]


def buttons(xlam):
    with zipfile.ZipFile(xlam) as package:
        ribbon = ElementTree.fromstring(package.read("customUI/customUI.xml"))
    return {one.get("id"): one.attrib for one in ribbon.iter() if one.get("onAction")}


class Excel(VBAObject):
    calculating, unknown_icons, run_script = False, (), staticmethod(mac.main)

    def __init__(self, xlam, on_mac=False, python=None):
        self.app, self.python, self.buttons = ExcelApplication(), python or InProcess(), buttons(xlam)
        self.model = self.app.application
        self.model.host, self.timers = self, []
        self.commands, self.statuses, self.picks, self.shown, self.rendered, self._turns = (
            [],
            [],
            [],
            [],
            [],
            [],
        )
        self.app.add_module(_HOST_MODULE, name="HostModule")
        with pyopenvba.ExcelFile(xlam) as book:
            (form,) = book.forms()
            self._designed = [(one.name, one.kind.split(".")[1]) for one in form.walk()]
            # One by one: loading the whole file would silently drop a module that does not parse.
            for module in book.vba_project().modules:
                source = strip_directives(module.source, constants={"Mac": on_mac, "Win64": not on_mac})
                for pattern, replacement in _REDIRECTED.items():
                    source = re.sub(pattern, replacement, source, flags=re.MULTILINE)
                if module.name == form.name:
                    source = as_class(source, [name for name, _ in self._designed])
                if module.name not in ("ThisWorkbook", "Sheet2"):
                    kind = "standard" if module.kind.name == "standard" else "class"
                    self.app.add_module(source, name=module.name, kind=kind)
        self.app.run("SetHost", self)

    # What a user does and sees.

    def click(self, button, *turns):
        """A turn for each dialog that should appear: a dict of answers to OK, or a function of the Dialog."""
        self.press(button, *turns)
        self.idle()
        assert not self._turns, f"A dialog did not appear. Messages: {self.messages}"

    def press(self, button, *turns):
        """As `click`, but it returns when the macro does."""
        self._turns = list(turns)
        self.app.run(self.buttons[button]["onAction"], _RibbonControl(self.buttons[button]))

    def show_tab(self):
        for button in self.buttons.values():
            if "getEnabled" in button:
                self.app.run(button["getEnabled"], _RibbonControl(button), EMPTY)
        self.idle()

    def idle(self, until=lambda: False):
        """Runs the macros that are waiting for their time."""
        deadline = time.monotonic() + 240
        while self.timers and not until():
            assert time.monotonic() < deadline, self.setting("StatusBar")
            time.sleep(0.1)
            self.app.run(self.timers.pop(0))

    def range(self, sheet, address):
        return self.app.sheet(sheet).sheet.vba_get("Range", [address])

    def select(self, sheet, address):
        self.app.sheet(sheet).sheet.vba_get("Activate")
        self.range(sheet, address).vba_get("Select")

    def formula(self, name, *arguments, at=None):
        """Calls a function's wrapper, as the cell `at` would."""
        self.model._Caller = at or VBAErrorValue(2023)
        Excel.calculating = True
        try:
            return self.app.run(name, *(MISSING if one is None else one for one in arguments))
        finally:
            Excel.calculating = False

    def setting(self, name):
        return self.model.vba_get(name)

    @property
    def messages(self):
        return [text for _, text, _, _ in self.app.dialogs]

    @property
    def sheet_names(self):
        """In the order of their arrival, which hidden sheets make unlike that of the tabs."""
        return [
            one.name for one in sorted(self.app.sheets(), key=lambda one: getattr(one.sheet, "arrived", 0))
        ]

    def copied(self, path):
        self.rendered.append((path, path.read_bytes()))

    # What the VBA calls.

    @method
    def NewControls(self):
        return Controls(self._designed)

    @method
    def GetImageMso(self, name, width, height):
        if name in self.unknown_icons:
            raise error(5)
        return EMPTY

    @method
    def Listen(self, control, watcher, handler):
        control.on_change = lambda: watcher.vba_get(handler)
        return EMPTY

    @method
    def ShowForm(self, form, controls, described, placed):
        self.shown.append(dialog := Dialog(form, controls, described, placed))
        assert self._turns, f"An unexpected dialog appeared: {dialog.problem or dialog.title}"
        turn = self._turns.pop(0)
        if callable(turn):
            turn(dialog)
            return EMPTY
        for name, answer in turn.items():
            dialog[name] = answer
        dialog.press("OK")
        return EMPTY

    @method
    def LoadLibrary(self, library):
        return VBAInt(int(self.python.load(library)), "Long")

    @method
    def Activate(self, command):
        self.commands.append(command)
        self._started = self.python.start(command)
        return VBAInt(int(isinstance(self._started, str)), "Long")

    @method
    def Activated(self):
        return self._started if isinstance(self._started, str) else _Server(self._started, self)

    @method
    def KillFile(self, path):
        if not Path(path).exists():
            raise error(53)
        Path(path).unlink()
        return EMPTY

    @method
    def Environ(self, name):
        return {"HOME": str(places.mac_sandbox())}[name]

    @method
    def SaveText(self, path, content):
        Path(path).write_bytes(content.encode("utf-16-le"))
        return EMPTY

    @method
    def LoadText(self, path):
        if not (content := Path(path).read_bytes()):
            raise error(9)  # VBA cannot make an array of no bytes.
        return content.decode("utf-16-le")

    @method
    def AppleScriptTask(self, script, handler, argument):
        self.commands.append((script, handler, argument))
        if not self.python.starts_up:
            return "python: No such file or directory"
        try:
            self.run_script(str(int(argument)))
        except SystemExit as failure:
            return str(failure)
        return ""
