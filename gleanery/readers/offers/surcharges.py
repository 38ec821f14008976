"""What a product costs with each option that adds to its price, as in 256GB [加 ¥300] or Large (+$18)."""

import re
from decimal import Decimal

from lxml import etree

from gleanery.page.parse import Element
from gleanery.page.visible import shown_text
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.variants import MAX_CHOICES, choice_group
from gleanery.text.money import parse_amount

_EXCLUSIVE_CHOICES = etree.XPath("//label//input[@type='radio'] | //option")
_SURCHARGE = re.compile(r"[\[(（] ?([+加]|[-减])? ?[¥￥$€£] ?(\d[\d.,]*)元? ?[\])）]$")


def option_prices(root: Element, layout: ProductLayout, price: Decimal) -> dict[str, Decimal]:
    """The whole price with each of a set of radio buttons or options. Two priced sets multiply, and give none."""
    sets: dict[str, dict[str, Decimal]] = {}
    found: list[Element] = _EXCLUSIVE_CHOICES(root)  # type: ignore[assignment]
    for choice in found[:MAX_CHOICES]:
        text = shown_text(choice if choice.tag == "option" else next(choice.iterancestors("label")), layout.flow.view)
        if not text or choice.get("value") == "" or choice_group(choice, layout) is None:
            continue
        extra = _SURCHARGE.search(text)
        amount = extra and parse_amount(extra[2], None, layout.locale.language)
        if extra and amount and not extra[1]:  # the option's whole price, which makes it a variant
            return {}
        change = -amount if extra and amount and extra[1] in "-减" else amount or 0
        control = next(choice.iterancestors("select"), choice)
        sets.setdefault(control.get("name", ""), {})[_SURCHARGE.sub("", text).strip()] = price + change
    priced = [options for options in sets.values() if set(options.values()) != {price}]
    return priced[0] if len(priced) == 1 else {}
