"""Repairs to a page's tables that need both its markup and the domain."""

import re
from collections import defaultdict
from collections.abc import Sequence

from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.links import link_text
from gleanery.page.visible import View, shown_text
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable
from gleanery.text.labels import width
from gleanery.text.normal import label_key

MIN_PARAGRAPH_WIDTH = 60  # a full sentence; captions and bylines are shorter

_ID_AFTER_NAME = re.compile(r"\s+[#(]?\d+\)?")
_PROSE_LABELS = frozenset({"description", "描述", "简介", "介绍"})


def drop_ids_after_names(domain: Domain, table: WebTable, match: TableMatch) -> None:
    """Database front ends show a foreign key as a linked name and its id in an element of its own. Keep the name."""
    names: dict[int, dict[int, str]] = defaultdict(dict)
    for anchor in table.anchors:
        column = match.columns[anchor.column] if anchor.column < len(match.columns) else None
        attribute = column and column.entity and domain.entities[column.entity].attributes[column.attribute or ""]
        is_set_apart = anchor.element.getnext() is not None and not (anchor.element.tail or "").strip()
        if attribute and attribute.type in ("text", "identifier") and is_set_apart:
            names[anchor.column].setdefault(anchor.row, link_text(anchor.element))
    for index, linked in names.items():
        cells = {row: table.rows[row][index] for row in linked}
        if all(name and _ID_AFTER_NAME.fullmatch(cells[row].removeprefix(name)) for row, name in linked.items()):
            for row, name in linked.items():
                table.rows[row][index] = name


def prose_label(domain: Domain) -> str | None:
    """The label of the domain's attribute for a record's running text, if it has one."""
    attributes = (pair for entity in domain.entities.values() for pair in entity.attributes.items())
    labels = (label for name, one in attributes if one.type == "text" for label in (*one.labels, name))
    return next((label for label in labels if label_key(label) in _PROSE_LABELS), None)


def add_prose(tables: Sequence[WebTable], label: str, view: View) -> None:
    """Add the unlabelled paragraphs beside a page's first detail table to it, under `label`."""
    details = [table for table in tables if table.kind == "detail" and table.labels and table.parent is None]
    labelled = (one for table in details for one in table.labels or ())
    if not details or (holder := details[0].element) is None or label_key(label) in map(label_key, labelled):
        return
    values = [text for table in tables for row in table.rows for text in row if 2 * width(text) > MIN_PARAGRAPH_WIDTH]
    for block in (holder, holder.getparent()):
        texts = [] if block is None else [shown_text(one, view) for one in block.findall("p") if not view.hiding(one)]
        prose = [
            text for text in texts if width(text) >= MIN_PARAGRAPH_WIDTH and not any(one in text for one in values)
        ]
        if prose:
            table = details[0]
            table.labels = [*(table.labels or ()), label]
            table.rows[0].append(" ".join(prose))
            table.sections += [""] * bool(table.sections)
            return
