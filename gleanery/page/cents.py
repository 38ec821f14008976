"""The text of an amount whose cents are raised or set apart, as in `$2,665<sup>90</sup>`."""

import re

from lxml import etree

from gleanery.page.parse import Element
from gleanery.page.visible import View, shown_text

MAX_LETTERS = 200  # a longer text is no price
_CENTS_CLASS = re.compile(r"cents|fraction|decimal", re.IGNORECASE)
_MAY_HAVE_CENTS = re.compile(r"\d ?\d\d(?!\d)")
_WHOLE_NUMBER = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*$")
_TEXT_BEFORE = etree.XPath("normalize-space(preceding::text()[normalize-space()][1])")


def is_set_as_cents(element: Element, view: View) -> bool:
    return element.tag == "small" or view.is_raised(element) or bool(_CENTS_CLASS.search(element.get("class", "")))


def decimal_mark(whole: str) -> str:
    return "," if "." in whole else "."


def text_with_cents(element: Element, view: View) -> str:
    """`shown_text`, with the decimal mark that such cents leave out."""
    text = shown_text(element, view)
    if len(text) > MAX_LETTERS or not _MAY_HAVE_CENTS.search(text):
        return text
    for inner in element.iterdescendants("*"):
        cents = (inner.text or "").strip()
        if re.fullmatch(r"\d\d", cents) and is_set_as_cents(inner, view) and (before := _TEXT_BEFORE(inner)):
            found = re.search(rf"({re.escape(str(before))}) ?(?={cents}(?!\d))", text)
            if found and (whole := _WHOLE_NUMBER.search(text[: found.end(1)])):
                text = text[: found.end(1)] + decimal_mark(whole[0]) + text[found.end() :]
    return text
