"""What a pager that a script will draw declares in its attributes: its counts, and the address of any page."""

import re
from typing import Any, NamedTuple

from lxml import etree

from gleanery.page.parse import Page

_PAGER_ATTRIBUTES = etree.XPath(
    "(//@class[contains(., 'pag') or contains(., 'Pag') or contains(., 'fenye')]"
    " | //@id[contains(., 'pag') or contains(., 'Pag')])"
    "/parent::*[ancestor::body]/@*[name() != 'class' and name() != 'href' and name() != 'style']"
)
_HIDDEN_FIELDS = etree.XPath("//input[@type='hidden'][string-length(@value) < 10]")
_PAIR = re.compile(r"""(\w+)["']?\s*:\s*["']?(\d{1,9})\b""")
_SLOT = re.compile(r"\{\{?\s*(?:page(?:_?n(?:o|um|umber))?|pn?|n)\s*\}\}?", re.IGNORECASE)
_MEANING = re.compile(
    r"(?:data|hid|hdn?)?(?:(?P<pages>totalpages?|pagecount|pagetotal|(?:max|last)page|pages)"
    r"|(?P<page>cur+(?:ent)?page|current|curr)"
    r"|(?P<records>total(?:count|num|records?|rows?|items|results)|(?:records?|rows?|items?)(?:count|total))"
    r"|(?P<count>total|count))"
)


class Declared(NamedTuple):
    numbers: dict[str, set[int]]
    """By meaning: `page`, `pages`, `records`, or `count` for a number that may count anything."""
    addresses: list[str]
    """Such as `/list/pg{page}`."""

    def address_of(self, number: int) -> str | None:
        return _SLOT.sub(str(number), self.addresses[0]) if self.addresses else None


def declared(page: Page) -> Declared:
    found = Declared({}, [])
    if not (b"total" in page.lowered or b"count" in page.lowered or _SLOT.search(page.source)):
        return found
    attributes: Any = _PAGER_ATTRIBUTES(page.root)
    hidden: Any = _HIDDEN_FIELDS(page.root)
    pairs = [(field.get("name") or field.get("id", ""), field.get("value") or "") for field in hidden]
    for value in attributes:
        pairs += [(value.attrname, value), *_PAIR.findall(value)]
        if _SLOT.search(value) and re.search(r"[/?.]", value) and " " not in _SLOT.sub("", value):
            found.addresses.append(str(value))
    for name, value in pairs:
        if value.isdecimal() and len(value) < 10 and (meaning := _MEANING.fullmatch(re.sub(r"[-_]", "", name.lower()))):
            found.numbers.setdefault(meaning.lastgroup or "", set()).add(int(value))
    return found
