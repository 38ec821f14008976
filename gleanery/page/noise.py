"""The parts of a page that are there for every visitor and hold no data."""

import re
from functools import lru_cache
from typing import cast

from lxml import etree

from gleanery.page.parse import Element

_TAGS = frozenset({"nav", "footer"})
_ROLES = frozenset({"navigation", "menu", "menubar", "contentinfo", "banner", "search", "tablist"})
_WORDS = frozenset({
    "nav", "navs", "navbar", "navigation", "topnav", "mainnav", "subnav", "sitenav", "menu", "menus", "submenu",
    "topmenu", "mainmenu", "topbar", "toolbar", "footer", "foot", "copyright", "breadcrumb", "breadcrumbs", "crumb",
    "crumbs", "pager", "pagination", "paginator", "pagebar", "pagenav", "paging", "ad", "ads", "adv", "advert",
    "adverts", "advertisement", "adsbygoogle", "friendlink", "friendlinks", "flink", "share", "login", "daohang",
})  # fmt: skip
# `has-nav` and `no-ads` describe a wrapper of the whole page.
_QUALIFIERS = frozenset({"has", "with", "no", "without", "not", "is"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Generated names, such as `css-1ad7x` or a record's GUID, spell words by chance.
_GENERATED = re.compile(r"\d[a-zA-Z]+\d|\d[a-f]|[0-9a-f]{8}")
# A footer's address and licence numbers come to about 200 characters outside links.
_MAX_PLAIN_CHARACTERS = 400
_PLAIN_TEXTS = etree.XPath(
    "descendant::text()[not(parent::a or parent::script or parent::style or parent::option or ../parent::a)]",
    smart_strings=False,
)
_HAS_VALUE_TABLE = etree.XPath("boolean(descendant::tr[preceding-sibling::tr[1]]/td[2][not(*)][normalize-space()])")


def is_noise(element: Element) -> bool:
    """Whether the element calls itself a menu, footer, advertisement or pager.

    An unclosed menu swallows the rest of its page, so ask `holds_data` before dropping it.
    """
    if element.tag in _TAGS or element.get("role") in _ROLES:
        return True
    return element.tag not in ("html", "body") and _names_noise(f"{element.get('class', '')} {element.get('id', '')}")


@lru_cache(maxsize=8_192)
def _names_noise(names: str) -> bool:
    for name in names.split():
        words = {word.lower() for word in _WORD.findall(name)}
        if words & _WORDS and not words & _QUALIFIERS and not _GENERATED.search(name):
            return True
    return False


def holds_data(element: Element) -> bool:
    """Whether something named like noise has a table of values in it, or more plain text than a menu or footer."""
    if len(element) == 0:
        return False
    return bool(_HAS_VALUE_TABLE(element)) or _plain_size(element) > _MAX_PLAIN_CHARACTERS


def _plain_size(element: Element) -> int:
    texts = cast("list[str]", _PLAIN_TEXTS(element))
    return len("".join("".join(texts).split()))
