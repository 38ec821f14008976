"""What a person has said about a site's pages: pinned selectors and taught fields."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import replace
from hashlib import sha256
from typing import TypeVar

from lxml import etree

from gleanery.crawl.reading import Role
from gleanery.errors import InputError
from gleanery.page.parse import Element, Page
from gleanery.page.visible import shown_text
from gleanery.project.folder import Project, site_paths
from gleanery.project.partition import Partition
from gleanery.project.pins import Pin, TablePin, compile_selector
from gleanery.project.yaml_file import read_yaml, suggest
from gleanery.tables.model import Anchor, WebTable
from gleanery.templates.taught import TaughtFields
from gleanery.text.normal import collapse

PINNED = "pinned"
"""The `pattern` of the detail table that holds a page's pinned and taught fields, labelled with attributes' names."""

_CLICKABLE = etree.XPath("descendant-or-self::*[@href or @onclick or @data-href or @data-url or self::iframe]")
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "img": "src"}

ReadTables = Callable[[Page], list[WebTable]]
AnyPin = TypeVar("AnyPin", bound=Pin)


class Overrides:
    def __init__(self, project: Project, partition: Partition) -> None:
        self._pins = partition.site.pins
        self._taught = TaughtFields(project.root, partition)
        _check_field_names(project, partition)

    @property
    def version(self) -> str:
        return sha256(f"{self._pins.model_dump_json()} {self._taught.version}".encode()).hexdigest()[:12]

    def fields(self, page: Page) -> dict[str, list[str]]:
        """Each field's values as the page shows them. A pin beats a lesson, where it selects anything."""
        found = self._taught.read(page)
        for name, pin in self._pins.fields.items():
            if values := [text for item in _select(pin, page) if (text := _text_of(item))]:
                found[name] = list(dict.fromkeys(values))
        return found

    def links(self, page: Page) -> list[tuple[Element, Role]]:
        """The pinned elements, or the clickable ones inside them."""
        return [
            (clickable, Role(pin.role))
            for pin, elements in _matching(self._pins.links, page)
            for element in elements
            for clickable in _clickables(element) or [element]
        ]

    def tables(self, page: Page, read: ReadTables) -> list[WebTable]:
        """The pinned tables, or what `read` finds on a page that has none, after a table of the page's fields."""
        fields = self.fields(page)
        first = [WebTable("detail", None, list(fields), [["、".join(v) for v in fields.values()]], PINNED)]
        tables = first if fields else []
        pinned = [_read_pinned(pin, elements, page, read) for pin, elements in _matching(self._pins.tables, page)]
        if not tables and not pinned:
            return read(page)
        for batch in pinned or [read(page)]:
            start = len(tables)
            tables += [each if each.parent is None else replace(each, parent=each.parent + start) for each in batch]
        return tables


def _check_field_names(project: Project, partition: Partition) -> None:
    entities = project.domain_of(partition).entities.values()
    known = sorted({name for entity in entities for name in entity.attributes})
    for name in partition.site.pins.fields:
        if name not in known:
            cause = f"`{name}` is not an attribute of {partition.site.domain}. {suggest(name, known)}"
            path = next((path for path in site_paths(project.root) if path.stem == partition.site.name), None)
            raise read_yaml(path).error(["pins", "fields", name], cause) if path else InputError("pins", cause)


def _select(pin: Pin, page: Page) -> list[Element | str]:
    if not pin.applies_to(page.url):
        return []
    try:
        found = compile_selector(pin.select)(page.root)
    except etree.XPathError as error:  # such as a wrong number of arguments, which shows only when a node gets there
        raise InputError("pins", f"{pin.select!r} is not valid XPath ({error}).") from None
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, Element | str)]


def _matching(pins: Iterable[AnyPin], page: Page) -> list[tuple[AnyPin, list[Element]]]:
    found = ((pin, [item for item in _select(pin, page) if not isinstance(item, str)]) for pin in pins)
    return [(pin, elements) for pin, elements in found if elements]


def _clickables(element: Element) -> list[Element]:
    return _CLICKABLE(element)  # type: ignore[return-value]


def _text_of(item: Element | str) -> str:
    if isinstance(item, str):
        return collapse(item)
    attribute = _VALUE_ATTRIBUTES.get(str(item.tag))
    return collapse(item.get(attribute, "")) if attribute else shown_text(item)


def _read_pinned(pin: TablePin, elements: list[Element], page: Page, read: ReadTables) -> list[WebTable]:
    """With labels, a selector of rows says all there is to know. Otherwise the table reader works out the rest."""
    are_rows = all(element.tag in ("tr", "li") for element in elements) or (
        len(elements) > 1 and all(element.tag != "table" for element in elements)
    )
    tables = [] if are_rows and pin.labels else _read_alone(elements, page, read)
    if not tables:
        tables = [_plain_list(elements if are_rows else [row for each in elements for row in _rows_in(each)], pin)]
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
    root.extend(deepcopy(style) for style in page.root.iter("style"))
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


def _plain_list(rows: list[Element], pin: TablePin) -> WebTable:
    """A record for each row, and a cell for each of its children."""
    cells = [list(row) or [row] for row in rows if row.find("th") is None or row.find("td") is not None]
    width = max(map(len, cells), default=0)
    texts = [[*map(shown_text, row), *[""] * (width - len(row))] for row in cells]
    anchors = [
        Anchor(number, column, element)
        for number, row in enumerate(cells)
        for column, cell in enumerate(row)
        for element in _clickables(cell)
    ]
    return WebTable(
        "list", None, None, texts, pin.select, anchors=anchors, element=rows[0].getparent() if rows else None
    )
