"""Digits of a price that styles write, or put in another order."""

import re
from functools import lru_cache
from itertools import islice

from gleanery.page.css import Stylesheet
from gleanery.page.parse import Element, Page

MAX_DIGITS = 16

_ORDER = re.compile(r"order(?<![\w-]order): ?(-?\d{1,3})")
# An escape may be any of those, unless it is in the range of icon fonts.
_PRICE_CONTENT = re.compile(r"""content\s*:\s*['"](?!\\(?:e\w|f[0-8])\w\w)[\d.,¥￥$€£\\]""", re.IGNORECASE)
_PART_OF_PRICE = re.compile(r"[\d.,¥￥$€£]+")


def generated_digits(page: Page) -> dict[Element, str]:
    """The whole text of the elements to which a stylesheet adds digits or a currency sign."""
    texts: dict[Element, str] = {}
    if not any(map(_may_write_price, page.view.sheets)):
        return texts
    for element in page.root.iter("span", "i", "em", "b", "font", "p", "div"):
        if len(element) == 0 and element.keys():
            added = (page.view.generated_text(element, side) for side in ("before", "after"))
            before, after = (text if _PART_OF_PRICE.fullmatch(text) else "" for text in added)
            if (before or after) and not page.view.hiding(element):
                texts[element] = before + (element.text or "") + after
    return texts


@lru_cache(maxsize=64)
def _may_write_price(sheet: Stylesheet) -> bool:
    return any(_PRICE_CONTENT.search(rule.block) for rule in sheet.rules)


def reordered_digits(page: Page) -> dict[Element, str]:
    """The numbers whose digits stand shuffled in the markup, and are put right by a flex box's `order`."""
    if not _ORDER.search(page.source):
        return {}
    numbers = {}
    for box in page.root.iter("span", "div", "p", "b", "strong", "em"):
        places = [(_ORDER.search(f" {child.get('style')}"), child.text or "") for child in islice(box, MAX_DIGITS)]
        if 1 < len(places) < MAX_DIGITS and all(place and len(text) == 1 for place, text in places):
            digits = sorted((int(place[1]), text) for place, text in places if place)
            numbers[box] = (box.text or "") + "".join(text for _, text in digits) + (box[-1].tail or "")
    return numbers
