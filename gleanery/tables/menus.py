"""Telling a menu's entries from a list's cards, when the markup does not call it a menu."""

import re
from collections.abc import Sequence

from gleanery.tables.card_fields import Field
from gleanery.tables.outline import Node, Outline
from gleanery.tables.repeats import TITLES
from gleanery.text.labels import width

# Entries of menus are at most about seven Chinese characters or three English words wide.
MENU_WIDTH = 18
_COUNT = re.compile(r"[(（\[]\d+[)）\]]")


def is_menu_entry(fields: Sequence[Field], outline: Outline) -> bool:
    """Whether a card is a menu entry: short links, perhaps with a title or a count, and no value."""
    plain = [field.text for field in fields if not outline.is_link[field.start]]
    if _is_title_with_facts(fields, outline):
        return False
    if any(width(field.text) > MENU_WIDTH for field in fields):
        return len(fields) > 5 and len(plain) < 2 and not any(_is_value(field.text) for field in fields)
    has_value = any(map(_is_value, plain or (field.text for field in fields)))
    return len(plain) * 3 < len(fields) > 3 or (not has_value and len(plain) < 2)


def _is_title_with_facts(fields: Sequence[Field], outline: Outline) -> bool:
    """Whether a linked title comes with lines that lead nowhere else. Those of a menu are further links."""
    if len(fields) < 2 or not outline.is_link[fields[0].start]:
        return False
    title = outline.owners[fields[0].start].block()
    below = [field for field in fields if field.start >= title.end]
    if not below:
        return False
    plain = [field.text for field in below if not outline.is_link[field.start]]
    if plain:
        return len(plain) == len(below) or title.tag in TITLES
    link, *others = (_link_of(field, outline) for field in (fields[0], *below))
    if link is others[-1]:  # the whole card is one link
        return title.tag in TITLES or link.element.find(".//img") is not None
    address = link.attributes.get("href", "#")
    is_repeated = any(other.attributes.get("href") == address for other in others)
    return is_repeated and not address.startswith(("#", "javascript")) and any(_is_value(f.text) for f in below)


def _link_of(field: Field, outline: Outline) -> Node:
    owner = outline.owners[field.start]
    return next((node for node in owner.lineage() if node.tag == "a"), owner)


def _is_value(text: str) -> bool:
    return any(map(str.isdigit, text)) and not _COUNT.fullmatch(text)
