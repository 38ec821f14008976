"""Highlighting the place in a saved page that a value was read from."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from lxml import etree

from gleanery.page.parse import Element

MARK_STYLE = (
    "a{color:#1a5fb4}[data-marked]{outline:2px dashed #d9480f!important;outline-offset:1px}"
    "[data-marked=value]{outline-style:solid!important;box-shadow:inset 0 0 0 99em #ffd43b66!important}"
    "#marked{scroll-margin:30vh}"
)
_UNSEEN = frozenset({"script", "style", "title", "head", "select", "noscript", "template", "meta"})
_TOLD_IN = ("title", "alt")
_MAX_CANDIDATES = 2_000
_QUOTED_LETTERS = 120
_QUOTE_STYLE = "white-space:pre-wrap;overflow-wrap:anywhere;padding:12px;background:#f0efe9;color:#000"
_NOT_TEXT = re.compile(r"[\s\x00-\x1f\ufffe\uffff]+")
_AMOUNT = re.compile(r"\D{0,4}(\d[\d,.]{2,20}?)(?:\.0+)?\D{0,4}")


def mark_value(root: Element, text: str, near: Sequence[str]) -> None:
    """Mark the element that shows `text`. A list repeats its values, so `near` has the texts that name the record."""
    shown = _shown_texts(root)
    homes = [found for other in near if (found := _holders(shown, other))]
    spellings = _spellings(text)
    candidates = next((found for spelling in spellings if (found := _holders(shown, spelling))), [])
    around = [{ancestor for home in found for ancestor in (home, *home.iterancestors())} for found in homes]

    def distance(element: Element) -> tuple[int, int]:
        line = [element, *element.iterancestors()]
        shared = (next(one for one in line if one in ancestors) for ancestors in around)
        return sum(len(shown[one]) for one in shared), len(shown[element])

    if candidates:
        chosen = min(candidates, key=distance)
        chosen.set("data-marked", "value")
    elif (quoted := _quote_script(root, spellings)) is not None:
        chosen = quoted
    elif homes:
        chosen = homes[0][0]  # the value is a picture or a colour
    else:
        return
    if homes and len(homes[0]) == 1 and homes[0][0].get("data-marked") is None:
        homes[0][0].set("data-marked", "record")
    anchor = etree.Element("span", id="marked")
    chosen.addprevious(anchor) if chosen.tag == "img" else chosen.insert(0, anchor)


def _spellings(text: str) -> list[str]:
    """A page may show an amount's sign or its cents apart, and a script leaves out its commas."""
    if amount := _AMOUNT.fullmatch(text):
        return [text, amount[1], amount[1].replace(".", ""), amount[1].replace(",", "")]
    return [text] if text else []


def _quote_script(root: Element, spellings: list[str]) -> Element | None:
    """Put the part of a script that holds the value on top of the page, and return the value's element."""
    scripts = [_NOT_TEXT.sub(" ", script.text) for script in root.iter("script") if script.text]
    for spelling in spellings:
        for script in scripts:
            if found := re.search(rf"(?<!\d){re.escape(spelling)}(?!\d)", script):
                quote = etree.Element("pre", style=_QUOTE_STYLE)
                quote.text = "<script> …" + script[: found.start()][-_QUOTED_LETTERS:]
                value = etree.SubElement(quote, "b", {"data-marked": "value"})
                value.text, value.tail = found[0], script[found.end() :][:_QUOTED_LETTERS] + "…"
                root.insert(0, quote)
                return value
    return None


def _shown_texts(root: Element) -> dict[Element, str]:
    """Each element's text and tooltips, with those of its descendants."""
    shown = {root: ""}
    for element in root.iter(etree.Element):
        if element.tag not in _UNSEEN and element.getparent() in shown:
            shown[element] = ""
    for element in reversed(shown):
        inner = (shown.get(child, "") + _squeezed(child.tail or "") for child in element)
        told = (_squeezed(element.get(name, "")) for name in _TOLD_IN)
        shown[element] = "".join((_squeezed(element.text or ""), *inner, *told))
    return shown


def _holders(shown: dict[Element, str], text: str) -> list[Element]:
    """The innermost elements that hold the text, but not as part of a longer number."""
    if not (wanted := _squeezed(text)):
        return []
    found = [
        element
        for element, whole in shown.items()
        if wanted in whole and not any(wanted in shown.get(child, "") for child in element)
    ]
    return ([one for one in found if _stands_alone(wanted, shown[one])] or found)[:_MAX_CANDIDATES]


def _stands_alone(wanted: str, whole: str) -> bool:
    pieces = whole.split(wanted)
    return any(not left[-1:].isdigit() and not right[:1].isdigit() for left, right in pairwise(pieces))


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())
