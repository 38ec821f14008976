"""Prices whose text is not what a visitor would pay: a teaser's hidden digits, or those of an unread font."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gleanery.messages import Message
from gleanery.page.parse import Page
from gleanery.readers.offers.shown_prices import ShownPrice
from gleanery.readers.offers.text_flow import TextFlow, names_of
from gleanery.readers.offers.vocabulary import AmountMeaning
from gleanery.text.glyph_codes import UNREAD_GLYPH

_MASK = r"(?:[?？]+\d|[?？]{2}|[Xx]{2,}(?![A-Za-z])|X\d\d|[*＊]{2,}\d)"
_REST = r"[\d,.?？Xx*＊]{0,9}"
TEASER = re.compile(
    rf"[¥￥$€£] ?[\d,]{{0,7}}{_MASK}{_REST}|[¥￥] ?\d{{1,6}}(?:[*＊]{{2,}}|[?？](?=\s))"
    rf"|\d{{1,6}}(?:{_MASK}|[*＊]{{2,}}|[?？]){_REST}元"
    rf"|[¥￥$€£] ?[\d,.]{{0,12}}{UNREAD_GLYPH}|{UNREAD_GLYPH}[\d,.]{{0,12}} ?万?元"
)
"""¥2?99, $1,XXX or 1**9元, and prices with digits that a web font hides."""

UNREAD_NUMBER = re.compile(rf"[\d,.]{{0,12}}{UNREAD_GLYPH}[\d,.{UNREAD_GLYPH}]*")
_PRIVATE_GLYPH = re.compile(r"[.,]?[\ue000-\uf8ff]")


def with_illegible(page: Page, flow: TextFlow, prices: Sequence[ShownPrice]) -> list[ShownPrice]:
    """The same amounts, of which those that cannot be taken as written are `ILLEGIBLE`."""
    hidden = {offset for teaser in TEASER.finditer(flow.text) for offset in range(*teaser.span())}
    numbers = UNREAD_NUMBER.finditer(flow.text) if UNREAD_GLYPH in flow.text else ()
    unread = {offset for number in numbers for offset in range(*number.span())}

    def fault(price: ShownPrice) -> str:
        if price.start in hidden:
            return Message("reading.digits_hidden")
        if not unread.isdisjoint(range(price.start, price.end)):
            return why_unread(page)
        if (glyph := _PRIVATE_GLYPH.match(flow.text, price.end)) and not _is_icon(flow, glyph.end() - 1):
            return Message("reading.private_glyphs")
        return ""

    return [
        replace(price, meaning=AmountMeaning.ILLEGIBLE, condition=reason) if (reason := fault(price)) else price
        for price in prices
    ]


def why_unread(page: Page) -> str:
    return Message("reading.web_font", faults=page.font_faults)


def _is_icon(flow: TextFlow, offset: int) -> bool:
    return "icon" in names_of(flow.owner(offset)).lower()
