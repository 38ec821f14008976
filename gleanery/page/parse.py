"""Bytes to a tree."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from lxml import etree

from gleanery.messages import Message
from gleanery.page.charset import decode
from gleanery.page.repair import build_tree, is_too_deep
from gleanery.page.visible import LinkedSheets, View
from gleanery.text.normal import Unreadable

Element: TypeAlias = etree._Element

# A table of 50,000 rows is about 10 MB, and its tree takes some fifteen times that in memory.
MAX_PAGE_BYTES = 32_000_000
# Compressed bytes hold about one control character in ten; text holds none, or a stray one.
_MAX_CONTROL_SHARE = 0.02
_SNIFFED_CHARACTERS = 2_048
# A template that lacks its footer leaves a wrapper or two open; a cut leaves more, or stops in a text.
_SLOPPY_DIVS = 2

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"Rar!")
_PAGE_END = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
_PAGE_START = re.compile(r"<(?:html|body)[\s>]", re.IGNORECASE)
_CONTAINER = re.compile(r"<(/?)(table|ul|dl|div)[\s>]", re.IGNORECASE)
_OPEN_TAG_AT_END = re.compile(r"</?[a-zA-Z][^<>]*\Z|</?\Z")


@dataclass(frozen=True)
class Page:
    """A parsed page. Its readers share the tree, so they never change it."""

    url: str
    root: Element
    source: str
    charset: str
    linked_sheets: LinkedSheets = field(default_factory=dict, compare=False)
    """Filled in by `with_stylesheets`."""
    is_redrawn: bool = False
    """The tree has the digits that web fonts draw, so it differs from `source`. `with_fonts` sets it, and the rest."""
    font_files: Mapping[str, bytes | None] = field(default_factory=dict, compare=False)
    """The fonts that were asked for, by address."""
    font_faults: tuple[str, ...] = ()
    """Why the text has `UNREAD_GLYPH`s."""
    apply_fonts: Callable[["Page"], "Page"] = field(default=lambda page: page, compare=False, repr=False)
    """Does the same for a new tree, such as the one that the page's scripts write."""

    @cached_property
    def view(self) -> View:
        return View(self.root, self.linked_sheets)

    @cached_property
    def lowered(self) -> bytes:
        """The source in UTF-8 with ASCII in lower case. `in` finds a word in it many times quicker than a pattern."""
        return self.source.encode(errors="replace").lower()


def parse_page(body: bytes, url: str = "", content_type: str = "") -> Page | Unreadable:
    """Decode and parse a page as a browser would, or say why it is not one."""
    if len(body) > MAX_PAGE_BYTES:
        return Unreadable(url, Message("markup.too_large", limit=MAX_PAGE_BYTES))
    source, charset = ("", "") if body.startswith(_SIGNATURES) else decode(body, content_type)
    if not charset or _is_binary(source):
        return Unreadable(url, Message("markup.binary"))
    if _is_cut(source):
        return Unreadable(url, Message("markup.cut_off"))
    root = build_tree(source)
    if root is None:
        return Unreadable(url, Message("markup.empty"))
    if is_too_deep():
        return Unreadable(url, Message("markup.too_deep"))
    return Page(url, root, source, charset)


def _is_binary(source: str) -> bool:
    start = source[:_SNIFFED_CHARACTERS]
    return len(_CONTROL.findall(start)) > max(1, _MAX_CONTROL_SHARE * len(start))


def _is_cut(source: str) -> bool:
    """Many whole pages lack `</html>`, so a page is cut only if it also stops inside a tag or amid its content."""
    if _PAGE_END.search(source, max(0, len(source) - 256)) or _PAGE_END.search(source):
        return False
    end = source[-4_096:].rstrip()
    if _OPEN_TAG_AT_END.search(end) and "<" in source[:_SNIFFED_CHARACTERS].lstrip()[:1]:
        return True
    unclosed = dict.fromkeys(("table", "ul", "dl", "div"), 0)
    for slash, tag in _CONTAINER.findall(source):
        unclosed[tag.lower()] += -1 if slash else 1
    if end.lower().endswith(("</table>", "</div>", "</script>", "</form>")) and unclosed["table"] <= 0:
        return False
    if (
        end.endswith(">")
        and unclosed["div"] <= _SLOPPY_DIVS
        and max(unclosed["table"], unclosed["ul"], unclosed["dl"]) <= 0
    ):
        return False
    # Whoever closes cells and items also closes what holds them.
    is_tidy = re.search(r"</(?:td|li|dd|p|div)>", source, re.IGNORECASE) is not None
    return is_tidy and max(unclosed.values()) > 0 and _PAGE_START.search(source) is not None
