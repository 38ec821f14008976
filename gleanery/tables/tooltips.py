"""Reading a tile's tooltip."""

import re
from collections.abc import Iterator

from gleanery.page.visible import shown_lines
from gleanery.tables.outline import Node, Outline
from gleanery.text.pairs import pairs_in

# A tile is a cell, a link and a picture or two deep.
_MAX_NODES = 4

_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|li|tr)>|\\[nr]", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ATTRIBUTE = re.compile(r"title|alt|tips?|data-[\w-]*(?:title|content|tip|info)s?")
_LITERAL = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_MEASURE = re.compile(r"\d\s?(?:㎡|平方?米|m[2²]|元|sq)")
_SEPARATOR = re.compile(r"(?<!\d)\s+|\s+(?![㎡平m元s])|[，;；|]")


def tooltip_of(node: Node, outline: Outline) -> list[tuple[str, str]]:
    """The labels and values in a `title` or its like, in the text that a mouse handler shows, or in a hidden child."""
    for inner in outline.nodes[node.index : min(node.after, node.index + _MAX_NODES)]:
        for text in _texts(inner, outline):
            if text and (pairs := pairs_in(_TAG.sub("", _BREAK.sub("\n", text)))):
                return pairs
    return []


def unlabelled_tooltip(node: Node, outline: Outline) -> list[str]:
    """The values of a `title` such as `住宅 89.5㎡`."""
    for inner in outline.nodes[node.index : min(node.after, node.index + _MAX_NODES)]:
        if _MEASURE.search(title := inner.attributes.get("title", "")):
            return values_in(title)
    return []


def values_in(text: str) -> list[str]:
    """Split a text into values. Spaces separate Chinese values, but not English words or a number and its unit."""
    return [part for part in (text.split(", ") if text.isascii() else _SEPARATOR.split(text)) if part]


def _texts(node: Node, outline: Outline) -> Iterator[str]:
    attributes = node.attributes
    yield attributes.get("title", "")
    for name, value in attributes.items():
        if name in ("onmouseover", "onmouseenter", "onmousemove"):
            yield "\n".join(single or double for single, double in _LITERAL.findall(value))
        elif _ATTRIBUTE.fullmatch(name):
            yield value
    if (popup := outline.popups.get(node)) is not None:
        yield re.sub(r"(?<=[:：])\n", "", "\n".join(shown_lines(popup, outline.view)))
