"""The parts of a page that are there for every visitor and hold no data."""

import re
from functools import lru_cache
from itertools import islice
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
_MAX_FOOTER_CHARACTERS = 400
# A menu has a few titles that are not links, and one of its entries at most a count.
_MAX_MENU_CHARACTERS = 120
_MAX_ENTRY_CHARACTERS = 12
_DATE = re.compile(r"\d\d[-/.年]\d\d?[-/.月]\d")
_PLAIN_TEXTS = etree.XPath(
    "descendant::text()[not(parent::a or parent::script or parent::style or parent::option or ../parent::a)]",
    smart_strings=False,
)
_HAS_VALUE_TABLE = etree.XPath("boolean(descendant::tr[2]/td[position() > 1][not(.//a)][normalize-space()])")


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
    """Whether something that is named like noise is not.

    It may be a value (`<span id="shareArea">`), one of many records (`<li class="ad">`), a card's own footer, or an
    unclosed menu with the page inside it.
    """
    if _is_footer(element):
        if any(map(_is_record, islice(element.iterancestors(), 3))):
            return True
    elif next(element.iter("a", "select", "input", "iframe"), None) is None:
        return True
    if _HAS_VALUE_TABLE(element):
        return True
    texts = cast("list[str]", _PLAIN_TEXTS(element))
    if len(texts) > 2 and not _is_footer(element) and len(_DATE.findall(" ".join(texts))) > 2:
        return True  # no menu dates its entries
    size = len("".join("".join(texts).split()))
    most = _MAX_FOOTER_CHARACTERS if _is_footer(element) else _MAX_MENU_CHARACTERS
    return size > most or (size > _MAX_ENTRY_CHARACTERS and _has_twin(element))


def _is_footer(element: Element) -> bool:
    names = f"{element.tag} {element.get('class')} {element.get('id')}".lower()
    return element.tag != "span" and ("foot" in names or "copyright" in names)


def _is_record(element: Element) -> bool:
    return element.tag in ("li", "article", "tr") or _has_twin(element)


def _has_twin(element: Element) -> bool:
    name = element.get("class")
    neighbours = (element.getprevious(), element.getnext())
    return bool(name) and any(other is not None and other.get("class") == name for other in neighbours)
