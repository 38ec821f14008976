"""A user's overrides for a site's pages: pinned selectors and taught fields."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from lxml import etree

from gleanery.crawl.reading import Role
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.page.cents import text_with_cents
from gleanery.page.parse import Element, Page
from gleanery.page.visible import View
from gleanery.project.folder import Project, site_paths
from gleanery.project.partition import Partition
from gleanery.project.pins import Pin, compile_selector
from gleanery.project.terms import plain_term
from gleanery.project.yaml_file import read_yaml, suggest
from gleanery.storage.hashing import hex_hash
from gleanery.tables.model import WebTable
from gleanery.templates.pinned_tables import ReadTables, clickables, read_pinned
from gleanery.templates.taught import TaughtFields
from gleanery.templates.taught_columns import plain_label, write_column
from gleanery.text.normal import collapse, label_key

_LABELLED = re.compile(r"([^:：]{1,20})[:：]\s*(.+)", re.DOTALL)
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "img": "src"}

AnyPin = TypeVar("AnyPin", bound=Pin)


class Overrides:
    def __init__(self, project: Project, partition: Partition) -> None:
        self._pins = partition.site.pins
        self._taught = TaughtFields(project.root, partition)
        self._labels = _labels_by_attribute(project, partition)
        self._is_prose = project.domain_of(partition).reader == "articles"  # whose reader knows its own labels
        _check_field_names(project, partition, sorted(self._labels))

    @property
    def version(self) -> str:
        return hex_hash(f"{self._pins.model_dump_json()} {self._taught.version}", 12, "sha256")

    @property
    def is_empty(self) -> bool:
        return not (self._pins.tables or self._pins.fields or self._pins.links or self._taught.has_lessons)

    def fields(self, page: Page) -> dict[str, list[str]]:
        """Each field's values on a page. A pinned selector that matches anything beats a taught field."""
        found = self._taught.read(page)
        for name, pin in self._pins.fields.items():
            if values := [text for item in _select(pin, page) if (text := _text_of(item, page.view))]:
                found[name] = list(dict.fromkeys(values))
        return found if self._is_prose else {name: list(map(self.unlabelled, texts)) for name, texts in found.items()}

    def is_label(self, text: str) -> bool:
        return any(plain_label(text) in labels for labels in self._labels.values())

    def unlabelled(self, text: str) -> str:
        """The text without a label of the domain before it, as in `开发商：岚泽置业`. A label with a unit stays."""
        parts = _LABELLED.fullmatch(text)
        return parts[2] if parts and self.is_label(parts[1]) and not parts[1].endswith((")", "）")) else text

    def links(self, page: Page) -> list[tuple[Element, Role]]:
        """The pinned elements, or the clickable ones inside them."""
        return [
            (clickable, Role(pin.role))
            for pin, elements in _matching(self._pins.links, page)
            for element in elements
            for clickable in clickables(element) or [element]
        ]

    def tables(self, page: Page, read: ReadTables) -> list[WebTable]:
        """The page's tables, with the taught columns and the page's fields written in."""
        tables = self.found_tables(page, read)
        for name, column in self._taught.columns:
            for table in tables:
                write_column(table, name, column, self._labels.get(name, ()))
        for name, values in self.fields(page).items():
            self._write(name, "、".join(values), tables)
        return tables

    def found_tables(self, page: Page, read: ReadTables) -> list[WebTable]:
        """The pinned tables, or what `read` finds on a page that has none."""
        tables: list[WebTable] = []
        pinned = [read_pinned(pin, elements, page, read) for pin, elements in _matching(self._pins.tables, page)]
        for batch in pinned or [read(page)]:
            start = len(tables)
            tables += [each if each.parent is None else replace(each, parent=each.parent + start) for each in batch]
        return tables

    def _write(self, name: str, value: str, tables: list[WebTable]) -> None:
        """Put a value in place of the one that the page labels so, or else in a new column of its main detail table."""
        details = [table for table in tables if table.kind == "detail" and table.parent is None]
        cells = [
            (table, column, label)
            for table in details
            for column, label in enumerate(table.labels or ())
            if plain_label(label) in self._labels.get(name, ())
        ]
        for table, column, label in cells:
            table.rows[0][column] = value
            table.taught.append(label)
        if cells:
            return
        if not details:
            tables.append(WebTable("detail", None, [], [[]], "pinned"))
        main = max(details, key=lambda table: len(table.rows[0]), default=tables[-1])
        main.labels = [*(main.labels or ()), name]
        main.rows[0].append(value)
        main.taught.append(name)
        main.sections += [""] * bool(main.sections)


def _labels_by_attribute(project: Project, partition: Partition) -> dict[str, set[str]]:
    labels: dict[str, set[str]] = {}
    for entity in project.domain_of(partition).entities.values():
        for name, attribute in entity.attributes.items():
            own = (label for label, meaning in partition.site.labels.items() if meaning.rpartition(".")[2] == name)
            labels.setdefault(name, set()).update(map(label_key, (*attribute.labels, *own)))
    return labels


def _check_field_names(project: Project, partition: Partition, known: list[str]) -> None:
    for name in partition.site.pins.fields:
        if name not in known:
            cause = Message(
                "lessons.pin_unknown", name=name, domain=plain_term(partition.site.domain), hint=suggest(name, known)
            )
            path = next((path for path in site_paths(project.root) if path.stem == partition.site.name), None)
            raise read_yaml(path).error(["pins", "fields", name], cause) if path else InputError("pins", cause)


def _select(pin: Pin, page: Page) -> list[Element | str]:
    if not pin.applies_to(page.url):
        return []
    try:
        found = compile_selector(pin.select)(page.root)
    except etree.XPathError as error:  # such as a wrong number of arguments, which shows only when a node gets there
        raise InputError("pins", Message("lessons.pin_invalid", selector=pin.select, error=error)) from None
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, Element | str)]


def _matching(pins: Iterable[AnyPin], page: Page) -> list[tuple[AnyPin, list[Element]]]:
    found = ((pin, [item for item in _select(pin, page) if not isinstance(item, str)]) for pin in pins)
    return [(pin, elements) for pin, elements in found if elements]


def _text_of(item: Element | str, view: View) -> str:
    if isinstance(item, str):
        return collapse(item)
    attribute = _VALUE_ATTRIBUTES.get(str(item.tag))
    return collapse(item.get(attribute, "")) if attribute else text_with_cents(item, view)
