"""A price that a page keeps only in a `data-` attribute or a hidden field, for a script to show or a form to post."""

import re
from collections.abc import Iterator

from gleanery.messages import Message
from gleanery.page.parse import Element
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.model import DeclaredOffer
from gleanery.readers.offers.stock import buy_buttons
from gleanery.readers.offers.vocabulary import ShopVocabulary
from gleanery.text.money import declared_amount
from gleanery.text.normal import Unreadable

_MAY_BE_CENTS = re.compile(r"\d{3,}[059]0")
_PRICE_NAME = re.compile(r"(?:(?:goods|product|item|sale|shop|final|current)[-_]?)?price(?:-amount)?", re.IGNORECASE)


def read_attributes(layout: ProductLayout, vocabulary: ShopVocabulary) -> DeclaredOffer | Unreadable | None:
    """The one such price in the buying area. A list's filter has these fields too, but no button or place for it."""
    flow, (_, high) = layout.flow, layout.buying_area
    if layout.heading is None or layout.leads_with_cards or layout.withholds_price(vocabulary):
        return None
    if not layout.own_blanks and not buy_buttons(flow, layout.buying_area, layout.is_own, vocabulary):
        return None
    amounts = {
        amount
        for element, (start, end) in flow.spans.items()
        if start < high and end > layout.anchor
        for value in _values(element)
        if start <= layout.anchor or (layout.is_own(start) and not _leads_away(element))
        if (amount := declared_amount(value))
    }
    if len(amounts) != 1:
        return None
    if _MAY_BE_CENTS.fullmatch(text := str(amount := amounts.pop())):
        return Unreadable(text, Message("reading.maybe_cents", text=text))
    return DeclaredOffer("attribute", price=amount)


def _values(element: Element) -> Iterator[str]:
    for name in map(str, element.keys()):
        if name.startswith("data-") and _PRICE_NAME.fullmatch(name.removeprefix("data-")):
            yield element.get(name, "")
    for field in element.iterchildren("input"):
        if field.get("type", "").lower() == "hidden" and _PRICE_NAME.fullmatch(field.get("name", field.get("id", ""))):
            yield field.get("value", "")


def _leads_away(element: Element) -> bool:
    """A box with a link to a page, outside a form, is another product's."""
    links = (link.get("href", "") for link in element.iterdescendants("a"))
    return element.tag != "form" and any(href and not href.startswith(("#", "javascript:")) for href in links)
