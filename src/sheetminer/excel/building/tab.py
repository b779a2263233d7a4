"""The ribbon's tab, from the declarations."""

from xml.etree.ElementTree import Element, SubElement, tostring

from sheetminer.engine.declaration import Declaration, Group
from sheetminer.registry import SAMPLES
from sheetminer.service.tools import Tool, menus

CALLBACK = "SheetminerClick"
_NAMESPACE = "http://schemas.microsoft.com/office/2009/07/customui"
_MENU_ICONS = {
    Group.SHAPE: "Consolidate",
    Group.EXPLORE: "ChartTypeColumnInsertGallery",
    Group.PREPARE: "Filter",
    Group.CLASSIFY: "OrganizationChartInsert",
    Group.PREDICT: "ChartTrendline",
    Group.TIME_SERIES: "ChartTypeLineInsertGallery",
}


def ribbon_xml() -> bytes:
    root = Element("customUI", xmlns=_NAMESPACE)
    tabs = SubElement(SubElement(root, "ribbon"), "tabs")
    tab = SubElement(tabs, "tab", id="sheetminer", label="Sheetminer", keytip="SM")
    for group, tools in menus().items():
        _add_group(tab, group, [tool.declaration for tool in tools])
    _add_help(SubElement(tab, "group", id="group_help", label="Help"))
    return tostring(root, "utf-8", xml_declaration=True)


def _add_group(tab: Element, group: Group, members: list[Declaration]) -> None:
    key = group.name.lower()
    element = SubElement(tab, "group", id=f"group_{key}", label=group.value)
    small = [member for member in members if not member.large]
    for member in members:
        if member.large:
            _add_analysis(element, member, group).set("size", "large")
    parent = element
    if len(small) > 1:  # A menu is half as wide as a stack of buttons, and the tab must fit a laptop.
        tip = ", ".join(member.title for member in small) + "."
        icon = _MENU_ICONS.get(group, small[0].icon)
        parent = _control(element, "menu", f"menu_{key}", group.value, icon, tip)
        parent.set("size", "large")
    for member in small:
        button = _add_analysis(parent, member, group)
        if parent is element:
            button.set("size", "large")
    if group is Group.SCORE:
        tip = "Repeat the report that you are looking at, with its settings, on its data as it is now."
        _button(element, "again", "", "Run Again", "Refresh", tip)
        tip = "Run Again, with the new report in place of the one that you are looking at. It asks first."
        _button(element, "replace", "", "Update Report", "RefreshAll", tip)
        tip = "Delete all the sheets of the report that you are looking at. It asks first."
        _button(element, "remove", "", "Remove Report", "SheetDelete", tip)
        stop = _button(element, "stop", "", "Stop", "CancelRequest", "Stop the analysis that is running.")
        stop.set("getEnabled", "SheetminerShown")


def _add_analysis(parent: Element, declaration: Declaration, group: Group) -> Element:
    tool = str(Tool.under(declaration, group))
    button = _button(parent, "dialog", tool, declaration.title, declaration.icon, declaration.summary)
    button.set("id", f"{group.name.lower()}_{declaration.name}")
    return button


def _add_help(group: Element) -> None:
    tip = "Open a table of synthetic data to try things on."
    menu = _control(group, "menu", "menu_samples", "Sample Data", "TableInsert", tip)
    for name in SAMPLES:
        title = name.replace("_", " ").capitalize()
        _button(
            menu, "sample", name, title, "TableInsert", f"Open the synthetic {title} table in a new workbook."
        )
    tip = "List the SM_ worksheet functions and their arguments, in a new workbook."
    _button(group, "functions", "", "Functions", "FunctionWizard", tip)


def _button(parent: Element, action: str, tool: str, title: str, icon: str, tip: str) -> Element:
    button = _control(parent, "button", f"{action}_{tool}", title, icon, tip)
    button.attrib |= {"onAction": CALLBACK, "tag": f"{action}|{tool}|{title}"}
    return button


def _control(parent: Element, kind: str, key: str, title: str, icon: str, tip: str) -> Element:
    shown = title.replace("&", "&&")  # One & would mark a keyboard shortcut.
    return SubElement(parent, kind, id=key, label=shown, imageMso=icon, screentip=shown, supertip=tip[:1024])
