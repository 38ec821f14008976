"""What class names and ids say about the parts of a page that are not its content."""

import re
from functools import lru_cache
from itertools import dropwhile, islice
from typing import cast

from lxml import etree

from gleanery.page.parse import Element

_TAGS = frozenset({"nav", "footer"})
NOISE_ROLES = frozenset({"navigation", "menu", "menubar", "contentinfo", "search"})
# A banner may hold an article's headline, so only `is_noise` counts these.
_FRAME_ROLES = frozenset({"banner", "tablist"})
NOISE_WORDS = frozenset({
    "nav", "navs", "navbar", "navigation", "topnav", "mainnav", "subnav", "sitenav", "menu", "menus", "submenu",
    "topmenu", "mainmenu", "topbar", "toolbar", "footer", "foot", "copyright", "breadcrumb", "breadcrumbs", "crumb",
    "crumbs", "pager", "pagination", "paginator", "pagebar", "pagenav", "paging", "ad", "ads", "adv", "advert",
    "adverts", "advertisement", "adsbygoogle", "outbrain", "taboola", "friendlink", "friendlinks",
    "flink", "share", "sharebar", "fenxiang", "banquan", "login", "daohang",
})  # fmt: skip
"""Names of what is there for every visitor: menus, footers, advertisements and pagers."""
ASIDE_WORDS = frozenset({
    "sidebar", "aside", "rail", "sponsor", "sponsored", "promo", "promotion", "shares", "social", "related", "relate",
    "relative", "relation", "recommend", "recommended", "recommendation", "recommendations", "recirc", "recirculation",
    "trending", "popular", "rank", "ranking", "teaser", "tuijian", "xiangguan", "newsletter", "subscribe",
    "subscription", "cookie", "cookies", "consent", "modal", "popup", "qrcode", "qr", "ewm", "erweima", "disclaimer",
    "shengming", "xgyd", "xgxw", "advertising", "sharing", "signup",
})  # fmt: skip
"""Names of what stands beside the main content. It is no part of an article, but may hold a table of records."""
# `has-nav` and `no-ads` describe a wrapper of the whole page.
_QUALIFIERS = frozenset({"has", "with", "no", "without", "not", "is"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Generated names, such as `css-1ad7x` or a record's GUID, spell words by chance; `md:nav` is a style.
_GENERATED = re.compile(r"\d[a-zA-Z]+\d|\d[a-f]|[0-9a-f]{8}|[\[:]")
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
    if element.tag in _TAGS or (role := element.get("role")) in NOISE_ROLES or role in _FRAME_ROLES:
        return True
    return element.tag not in ("html", "body") and _names_noise(f"{element.get('class', '')} {element.get('id', '')}")


@lru_cache(maxsize=16_384)
def name_words(name: str) -> frozenset[str]:
    """The lower-case words of one class name or id; none if it is generated, or says what the element has or lacks."""
    words = frozenset(word.lower() for word in _WORD.findall(name))
    return frozenset() if words & _QUALIFIERS or _GENERATED.search(name) else words


@lru_cache(maxsize=8_192)
def _names_noise(names: str) -> bool:
    return any(name_words(name) & NOISE_WORDS for name in names.split())


def holds_data(element: Element) -> bool:
    """Whether something that is named like noise is not.

    It may be a value (`<span id="shareArea">`), one of many records (`<li class="ad">`), a card's own footer, or an
    unclosed menu with the page inside it.
    """
    if _is_footer(element):
        around = dropwhile(_is_footer, element.iterancestors())  # a footer's links are often named after it
        if any(map(_is_record, islice(around, 3))):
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
