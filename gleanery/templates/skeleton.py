"""A page split into its markup and its texts, at the speed of a serializer rather than of a walk in Python."""

import re
from html import unescape
from typing import NamedTuple

from lxml import etree

from gleanery.page.parse import Page
from gleanery.page.visible import BLOCKS
from gleanery.text.normal import collapse

_TEXT = re.compile(r">(\s*+[^<]++)")
# What differs from page to page without being shown: view state, scripts, and where forms and links lead.
_UNREAD = re.compile(
    r'<(?:input [^>]*type="hidden"[^>]*|script(?: [^>]*)?(?<!/)>[^<]*</script|form [^>]*action="[^"]*")'
)
_ADDRESS = re.compile(r'href="[^"#<>]++"(?=[^<>]*+>)')
_ACTION = re.compile(r' action="[^"]*"')
_BREAK = re.compile(rf"</?(?:{'|'.join(BLOCKS)})\b|>\s")

Markup = tuple[str, ...]


class Skeleton(NamedTuple):
    markup: Markup
    """What comes before each text and after the last. Pages with equal markup have the same elements."""
    texts: list[str]


def skeleton_of(page: Page) -> Skeleton:
    source = _UNREAD.sub(_unread, etree.tostring(page.root, encoding="unicode"))
    pieces = _TEXT.split(_ADDRESS.sub("href", source))
    return Skeleton(tuple(pieces[::2]), pieces[1::2])


def shown(skeleton: Skeleton, start: int, end: int) -> str:
    """Some neighbouring texts, as a browser would show them on one line."""
    text = skeleton.texts[start]
    for number in range(start + 1, end):
        text += " " * bool(_BREAK.search(skeleton.markup[number])) + skeleton.texts[number]
    return collapse(unescape(text) if "&" in text else text)


def _unread(found: re.Match[str]) -> str:
    return _ACTION.sub("", found[0]) if found[0].startswith("<form") else f"{found[0][:6]} unread"
