"""Why a page's heading and price were chosen, for `extract offer --explain`."""

from gleanery.readers.offers.price_view import PriceView
from gleanery.readers.offers.vocabulary import AmountMeaning, ShopVocabulary
from gleanery.readers.offers.vote import declared_candidates, shown_candidates
from gleanery.weights import Finding

MAX_PRICES = 8

_SET_ASIDE = {
    AmountMeaning.LIST: "struck out, or called a list price",
    AmountMeaning.OTHER: "a fee, a rebate or the like",
    AmountMeaning.CONDITIONAL: "not for every buyer, or not now",
    AmountMeaning.UNEXPLAINED: "its label is unknown, so it may or may not be for every buyer",
    AmountMeaning.ILLEGIBLE: "its digits cannot be taken as written",
}


def explain_offer(view: PriceView, vocabulary: ShopVocabulary) -> list[Finding]:
    """The best headings and prices with their terms, the chosen ones first, then the amounts that were set aside."""
    layout, chosen = view.layout, view.verdict
    headings = [layout.heading, *layout.heading.runners_up] if layout.heading else []
    findings = [Finding("heading", each.text, each is layout.heading, each.score) for each in headings]
    shown = shown_candidates(layout, view.declared_offers, vocabulary)
    prices = [*shown, *declared_candidates(view.declared_offers)]
    prices.sort(key=lambda each: (each != chosen, -each.points))
    findings += [Finding("price", str(each.amount), each == chosen, each.score) for each in prices[:MAX_PRICES]]
    scored = {each.shown for each in shown}
    aside = [price for price in layout.own_prices if price not in scored][:MAX_PRICES]
    return findings + [Finding("price", str(price.amount), False, rule=_SET_ASIDE[price.meaning]) for price in aside]
