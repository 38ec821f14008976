"""Prices whose text is not what a visitor would pay: a teaser's hidden digits, and digits in a font of their own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gleanery.page.parse import Page
from gleanery.readers.offers.shown_prices import ShownPrice
from gleanery.readers.offers.text_flow import TextFlow, names_of
from gleanery.readers.offers.vocabulary import PAID_MEANINGS, AmountMeaning

_MASK = r"(?:[?？]+\d|[?？]{2}|[Xx]{2,}(?![A-Za-z])|X\d\d|[*＊]{2,}\d)"
_REST = r"[\d,.?？Xx*＊]{0,9}"
TEASER = re.compile(
    rf"[¥￥$€£] ?[\d,]{{0,7}}{_MASK}{_REST}|[¥￥] ?\d{{1,6}}(?:[*＊]{{2,}}|[?？](?=\s))"
    rf"|\d{{1,6}}(?:{_MASK}|[*＊]{{2,}}|[?？]){_REST}元"
)
"""¥2?99, $1,XXX or 1**9元."""

_PRIVATE_GLYPH = re.compile(r"[.,]?[\ue000-\uf8ff]")
_FONT_FACE = re.compile(r"@font-face\s*\{([^}]*)")
_FAMILY = re.compile(r"font-family\s*:\s*([^;]+)")


def with_illegible(page: Page, flow: TextFlow, prices: Sequence[ShownPrice]) -> list[ShownPrice]:
    """The same amounts, of which those that cannot be taken as written are `ILLEGIBLE`."""
    hidden = {offset for teaser in TEASER.finditer(flow.text) for offset in range(*teaser.span())}
    fonts = _embedded_fonts(page)

    def fault(price: ShownPrice) -> str:
        if price.start in hidden:
            return "some of its digits are hidden"
        if (glyph := _PRIVATE_GLYPH.match(flow.text, price.end)) and not _is_icon(flow, glyph.end() - 1):
            return "some of its digits are glyphs of a font of its own"
        if fonts and price.meaning in PAID_MEANINGS:
            owner = flow.owner(price.end - 1)
            if _first_family(flow.view.inherited(owner, "font-family")) in fonts:
                return "it is set in a font of its own, which may swap its digits"
        return ""

    return [
        replace(price, meaning=AmountMeaning.ILLEGIBLE, condition=reason) if (reason := fault(price)) else price
        for price in prices
    ]


def _is_icon(flow: TextFlow, offset: int) -> bool:
    return "icon" in names_of(flow.owner(offset)).lower()


def _embedded_fonts(page: Page) -> set[str]:
    """The fonts that the page carries as `data:`, except the one for all of its text."""
    faces = (face for face in _FONT_FACE.findall(page.source) if "data:" in face)
    fonts = {_first_family(family[1]) for face in faces if (family := _FAMILY.search(face))}
    texts = (each for each in (page.root.find("body"), page.root.find(".//h1")) if fonts and each is not None)
    return fonts - {_first_family(page.view.inherited(each, "font-family")) for each in texts}


def _first_family(families: str) -> str:
    return families.partition(",")[0].strip(" '\"").lower()
