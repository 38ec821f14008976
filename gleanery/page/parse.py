"""Bytes to a tree."""

from dataclasses import dataclass
from typing import TypeAlias

import chardetng_py
from lxml import etree

from gleanery.text.normal import Unreadable

Element: TypeAlias = etree._Element


@dataclass(frozen=True)
class Page:
    """A parsed page. Its readers share the tree, so they never change it."""

    url: str
    root: Element
    source: str
    charset: str


def parse_page(body: bytes, url: str = "", content_type: str = "") -> Page | Unreadable:
    """Decode and parse a page as a browser would, or say why it is not one."""
    try:
        source, charset = body.decode("utf-8-sig"), "utf-8"
    except UnicodeDecodeError:
        charset = chardetng_py.detect(body)
        source = body.decode(charset, "replace")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(source.encode(), parser) if source.strip() else None
    return Unreadable(url, "the page is empty") if root is None else Page(url, root, source, charset)
