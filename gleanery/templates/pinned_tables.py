"""Reading the elements that a site file pins as a table."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from gleanery.page.parse import Element, Page
from gleanery.page.visible import View, shown_text
from gleanery.project.pins import TablePin
from gleanery.tables.model import Anchor, WebTable

_CLICKABLE = etree.XPath("descendant-or-self::*[@href or @onclick or @data-href or @data-url or self::iframe]")

ReadTables = Callable[[Page], list[WebTable]]


def clickables(element: Element) -> list[Element]:
    return _CLICKABLE(element)  # type: ignore[return-value]


def read_pinned(pin: TablePin, elements: list[Element], page: Page, read: ReadTables) -> list[WebTable]:
    """Read a pinned table: directly if the pin gives row selector and labels, else through the table reader."""
    are_rows = all(element.tag in ("tr", "li") for element in elements) or (
        len(elements) > 1 and all(element.tag != "table" for element in elements)
    )
    tables = [] if are_rows and pin.labels else _read_alone(elements, page, read)
    if not tables:
        tables = [
            _plain_list(elements if are_rows else [row for each in elements for row in _rows_in(each)], pin, page.view)
        ]
    for table in tables:
        if table.parent is None:
            table.name = pin.name or table.name
            if pin.labels and table.kind != "grid":
                width = len(table.rows[0]) if table.rows else len(pin.labels)
                table.labels = [*pin.labels, *[""] * width][:width]
    return tables


def _read_alone(elements: list[Element], page: Page, read: ReadTables) -> list[WebTable]:
    """Read copies of the elements on an otherwise empty page, where nothing can pass for a menu or a wrapper."""
    root = etree.Element("html")
    holder = etree.SubElement(root, "body")
    holder = etree.SubElement(holder, "table" if elements[0].tag in ("tr", "tbody", "thead") else "div")
    originals: dict[Element | None, Element] = {}
    chosen = set(elements)
    for element in elements:
        if chosen.isdisjoint(element.iterancestors()):
            copy = deepcopy(element)
            copy.tail = None
            copy.attrib.clear()
            holder.append(copy)
            originals.update(zip(copy.iter(), element.iter(), strict=True))
    for inner, original in originals.items():  # a rule may depend on ancestors that were left behind
        is_inside = original not in chosen and original.tag not in ("tr", "td", "th")
        if inner is not None and is_inside and page.view.hiding(original):
            inner.set("hidden", "")
    root.extend(deepcopy(style) for style in page.root.iter("style", "link"))
    return [
        replace(
            table,
            anchors=[a._replace(element=originals[a.element]) for a in table.anchors if a.element in originals],
            element=originals.get(table.element, elements[0]),
        )
        for table in read(replace(page, root=root, source=etree.tostring(root, encoding="unicode")))
    ]


def _rows_in(element: Element) -> list[Element]:
    return list(element.iter("tr") if element.tag in ("table", "tbody") else element)


def _plain_list(rows: list[Element], pin: TablePin, view: View) -> WebTable:
    """A record for each row, and a cell for each of its children."""
    cells = [list(row) or [row] for row in rows if row.find("th") is None or row.find("td") is not None]
    width = max(map(len, cells), default=0)
    texts = [[*(shown_text(cell, view) for cell in row), *[""] * (width - len(row))] for row in cells]
    anchors = [
        Anchor(number, column, element)
        for number, row in enumerate(cells)
        for column, cell in enumerate(row)
        for element in clickables(cell)
    ]
    return WebTable(
        "list", None, None, texts, pin.select, anchors=anchors, element=rows[0].getparent() if rows else None
    )
