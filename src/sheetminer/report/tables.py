"""Lays a table's cells on a page."""

from dataclasses import replace

from sheetminer.core.blocks import Table
from sheetminer.report import formats, measure, theme
from sheetminer.report.page import Cell, Page, PlacedTable
from sheetminer.report.theme import Style

_BODY_POINTS = 17.25
_FILTER_BUTTON_POINTS = 12.0  # It sits in the bottom corner, where it would cover a heading.


def _aligned(table: Table, base: Style) -> list[Style]:
    """Text is indented, and so is the last of a run of numbers, which would touch the text or the edge."""
    right = [formats.is_right_aligned(column) for _, column in table.frame.items()]
    # LibreOffice drops the indent of a cell that otherwise looks like its neighbour: hence another ink.
    last = replace(base, across="right", indent=1, colour=f"{int(base.colour, 16) ^ 1:06X}")
    inner, text = replace(base, across="right"), replace(base, across="left", indent=1)
    return [
        (inner if following else last) if own else text
        for own, following in zip(right, [*right[1:], False], strict=False)
    ]


def column_styles(table: Table, base: Style) -> list[Style]:
    styles = zip(table.frame, _aligned(table, base), strict=True)
    return [replace(style, number_format=formats.column_format(table, name)) for name, style in styles]


def place_header(page: Page, placed: PlacedTable, filtered: bool = False) -> None:
    table, row = placed.table, placed.header_row
    styles = _aligned(table, replace(theme.HEADER, down="top") if filtered else theme.HEADER)
    for column, (name, style) in enumerate(zip(table.frame, styles, strict=True), placed.left):
        title = formats.heading(table, name)
        page.put(row, column, Cell(title, style))
        room = measure.room(page.widths[column - 1], style)
        height = measure.row_height(title, room, style) + (_FILTER_BUTTON_POINTS if filtered else 0)
        page.heights[row] = max(page.heights.get(row, 20), height)
    page.tables.append(placed)


def place_body(page: Page, placed: PlacedTable) -> None:
    table, emphasised = placed.table, set(placed.table.emphasis)
    for name, base in zip(table.frame, column_styles(table, theme.BODY), strict=True):
        column = placed.column(name)
        room = measure.room(page.widths[column - 1], base)
        values, missing = table.frame[name], formats.missing_text(table, name)
        mixed = values.dtype == object
        for index, value in enumerate(values.astype(object).where(values.notna(), missing or None)):
            row = placed.header_row + 1 + index
            style = _cell_style(table, index, name, base, index in emphasised)
            if mixed or (index, name) in table.formats or (index, name) in table.entries:
                style = replace(
                    style, number_format=formats.cell_format(table, index, name, base.number_format)
                )
            height = _BODY_POINTS
            if isinstance(value, str) and ("\n" in value or measure.text_width(value, style) > room):
                style = replace(style, wrap=True)
                height = measure.row_height(value, room, style)
            page.heights[row] = max(page.heights.get(row, 0), height)
            formula = table.formulas.get((index, name)) or table.formulas.get(name)
            page.put(row, column, Cell(value, style, formula, table.links.get((index, name)), index))


def style_as_tiles(page: Page, placed: PlacedTable) -> None:
    rows, columns = placed.table.frame.shape
    looks = [theme.TILE_NAME, theme.TILE_FIGURE, *[theme.TILE_NOTE] * (rows - 1)]
    for row, look in enumerate(looks, placed.header_row):
        page.heights[row] = 1.75 * look.size
        for column in range(placed.left, placed.left + columns):
            cell = page.cells[row, column]
            page.cells[row, column] = replace(
                cell, style=replace(look, number_format=cell.style.number_format)
            )


def _cell_style(table: Table, index: int, name: str, style: Style, emphasised: bool) -> Style:
    if emphasised:
        style = replace(style, bold=True, fill=theme.EMPHASIS_FILL)
    if (index, name) in table.entries:
        edges = ("left", "right", "top", "bottom")
        style = replace(
            style, fill=theme.ENTRY_FILL, colour=theme.ENTRY_INK, edges=edges, edge_colour=theme.GREY
        )
    if (index, name) in table.links:
        style = replace(style, underline=True, colour=theme.PALETTE[0])
    return style
