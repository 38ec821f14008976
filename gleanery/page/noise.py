"""The parts of a page that are there for every visitor and hold no data."""

import re
from functools import lru_cache

from gleanery.page.parse import Element

_TAGS = frozenset({"nav", "footer"})
_ROLES = frozenset({"navigation", "menu", "menubar", "contentinfo", "banner", "search", "tablist"})
_WORDS = frozenset(
    "nav navs navbar navigation topnav mainnav subnav sitenav menu menus submenu topmenu mainmenu topbar toolbar "
    "footer foot copyright breadcrumb breadcrumbs crumb crumbs pager pagination paginator pagebar pagenav paging "
    "ad ads adv advert adverts advertisement adsbygoogle friendlink friendlinks flink share login daohang".split()
)
# `has-nav` and `no-ads` describe a wrapper of the whole page.
_QUALIFIERS = frozenset({"has", "with", "no", "without", "not", "is"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def is_noise(element: Element) -> bool:
    """Whether the element calls itself a menu, footer, advertisement or pager.

    An unclosed menu swallows the rest of its page, so a reader should still keep what is plainly data.
    """
    if element.tag in _TAGS or element.get("role") in _ROLES:
        return True
    return element.tag not in ("html", "body") and _names_noise(f"{element.get('class', '')} {element.get('id', '')}")


@lru_cache(maxsize=8_192)
def _names_noise(names: str) -> bool:
    for name in names.split():
        words = {word.lower() for word in _WORD.findall(name)}
        if words & _WORDS and not words & _QUALIFIERS:
            return True
    return False
