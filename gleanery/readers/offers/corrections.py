"""Values that a pin, a taught example or the site's template gives in place of what was found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gleanery.readers.offers.markup import stock_state
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.vocabulary import IN_STOCK, OUT_OF_STOCK, ShopVocabulary
from gleanery.text.currencies import Locale
from gleanery.text.money import AMOUNT, parse_amount

_TEXT_FIELDS = ("name", "sku", "brand", "model", "image")


def corrected(
    offer: Offer, fields: Mapping[str, Sequence[str]], witness: str, vocabulary: ShopVocabulary, language: str = ""
) -> Offer:
    """`fields` holds texts as the page shows them. One that cannot be read changes nothing."""
    texts = {name: values[0] for name, values in fields.items() if values}
    changes: dict[str, Any] = {name: texts[name] for name in _TEXT_FIELDS if name in texts}
    if sign := vocabulary.sign.search(texts.get("currency") or texts.get("price", "")):
        changes["currency"] = Locale(offer.url or "", language, offer.currency).currency(sign[0], vocabulary.currencies)
    for name in ("price", "list_price"):
        number = AMOUNT.search(texts.get(name, ""))
        if number and (amount := parse_amount(number[0], changes.get("currency", offer.currency), language)):
            changes[name] = amount
    if "price" in changes:
        changes |= {"price_text": texts["price"], "witnesses": (witness,), "is_doubtful": False, "note": ""}
        changes["availability"] = offer.availability or IN_STOCK
        changes["variants"] = offer.variants if any(each.price == changes["price"] for each in offer.variants) else ()
    if stock := _stock(texts.get("availability", ""), vocabulary):
        changes["availability"] = stock
    return replace(offer, is_sku_guessed=offer.is_sku_guessed and "sku" not in changes, **changes)


def _stock(text: str, vocabulary: ShopVocabulary) -> str | None:
    if vocabulary.out_of_stock.search(text) or text == "0":
        return OUT_OF_STOCK
    return IN_STOCK if vocabulary.in_stock.search(text) or text.isdecimal() else stock_state(text)
