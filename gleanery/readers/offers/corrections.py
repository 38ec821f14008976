"""Values that a pin, a taught example or the site's template gives in place of what was found."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gleanery.readers.offers.markup import stock_state
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.vocabulary import IN_STOCK, OUT_OF_STOCK, ShopVocabulary
from gleanery.text.currencies import Locale
from gleanery.text.money import AMOUNT, parse_amount

_CODE = re.compile(r"(?=.*[A-Za-z-]|\d{5})(?=.*\d)[\w/-]{3,40}", re.ASCII)
_TEXT_FIELDS = ("name", "sku", "brand", "model", "image", "category", "seller")
OFFER_FIELDS = (*_TEXT_FIELDS, "price", "list_price", "currency", "availability")
"""Those that `corrected` takes."""


def corrected(
    offer: Offer, fields: Mapping[str, Sequence[str]], witness: str, vocabulary: ShopVocabulary, language: str = ""
) -> Offer:
    """`fields` holds texts as the page shows them. One that cannot be read changes nothing."""
    texts = {name: values[0] for name, values in fields.items() if values}
    changes: dict[str, Any] = {name: texts[name] for name in _TEXT_FIELDS if name in texts}
    if sign := vocabulary.sign.search(texts.get("currency") or texts.get("price", "")):
        changes["currency"] = Locale(offer.url or "", language, offer.currency).currency(sign[0], vocabulary.currencies)
    for name in ("price", "list_price"):
        number = _amount_text(texts.get(name, ""), vocabulary)
        if number and (amount := parse_amount(number, changes.get("currency", offer.currency), language)):
            changes[name] = amount
    if "price" in changes:
        changes |= {"price_text": texts["price"], "witnesses": (witness,), "is_doubtful": False, "note": ""}
        changes["availability"] = offer.availability or IN_STOCK
        changes["variants"] = offer.variants if any(each.price == changes["price"] for each in offer.variants) else ()
        changes["option_prices"] = offer.option_prices if changes["price"] == offer.price else {}
    if stock := _stock(texts.get("availability", ""), vocabulary):
        changes["availability"] = stock
    return replace(offer, is_sku_guessed=offer.is_sku_guessed and "sku" not in changes, **changes)


def is_one_price(texts: Sequence[str], vocabulary: ShopVocabulary) -> bool:
    """Whether a pinned or taught price can make its page a product's. Several, or a card's whole text, are a list's."""
    return len(texts) == 1 and (len(AMOUNT.findall(texts[0])) == 1 or bool(vocabulary.sign.match(texts[0])))


def sure_fields(offer: Offer) -> dict[str, str]:
    """The texts from which the site model can learn the fields' places."""
    texts = {
        "price": "" if offer.is_doubtful else offer.price_text,
        "sku": "" if offer.is_sku_guessed else offer.sku,
        "availability": offer.stock_text,
    }
    return {name: text for name, text in texts.items() if text}


def doubts(offer: Offer) -> tuple[str, ...]:
    """The fields for which the page wants what stands in the same place as on the shop's other pages."""
    is_unpriced = offer.price is None and offer.availability != OUT_OF_STOCK
    wanted = {"price": offer.is_doubtful or is_unpriced, "sku": not offer.sku, "availability": offer.is_stock_assumed}
    return tuple(name for name, is_wanted in wanted.items() if is_wanted)


def with_learned_fields(offer: Offer, fields: Mapping[str, Sequence[str]], vocabulary: ShopVocabulary) -> Offer:
    """Settle the offer's doubts by what stands in the learned places."""
    texts = {name: fields[name][0] for name in doubts(offer) if fields.get(name)}
    if "price" in texts:
        told = corrected(offer, {"price": [texts["price"]]}, "template", vocabulary)
        offer = told if told.price in offer.amounts else offer  # never one that the page calls a list price or a fee
    if _CODE.fullmatch(texts.get("sku", "")):
        offer = replace(offer, sku=texts["sku"], is_sku_guessed=True)
    if vocabulary.out_of_stock.search(texts.get("availability", "")):
        offer = replace(offer, availability=OUT_OF_STOCK)
    return offer


def _amount_text(text: str, vocabulary: ShopVocabulary) -> str:
    """The first number with a currency beside it, as in `2件 ¥99`, or else the first number."""
    numbers = list(AMOUNT.finditer(text))
    if len(numbers) > 1:
        signs = list(vocabulary.sign.finditer(text))
        signed = [
            number
            for number in numbers
            if any(
                not text[min(number.end(), sign.end()) : max(number.start(), sign.start())].strip() for sign in signs
            )
        ]
        numbers = signed or numbers
    return numbers[0][0] if numbers else ""


def _stock(text: str, vocabulary: ShopVocabulary) -> str | None:
    if vocabulary.out_of_stock.search(text) or text == "0":
        return OUT_OF_STOCK
    return IN_STOCK if vocabulary.in_stock.search(text) or text.isdecimal() else stock_state(text)
