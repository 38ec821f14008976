"""Why a page's heading and price were chosen, for `extract offer --explain`."""

from gleanery.prices.offers.viewing import View
from gleanery.prices.offers.vocabulary import Meaning, Vocabulary
from gleanery.prices.offers.vote import declared_candidates, shown_candidates
from gleanery.weights import Finding

MAX_PRICES = 8

_SET_ASIDE = {Meaning.LIST: "struck out, or called a list price", Meaning.OTHER: "a fee, a rebate or the like"}


def explain_offer(view: View, vocabulary: Vocabulary) -> list[Finding]:
    """The best headings and prices with their terms, the chosen ones first, then the amounts that were set aside."""
    layout, chosen = view.layout, view.verdict
    headings = [layout.heading, *layout.heading.runners_up] if layout.heading else []
    findings = [Finding("heading", each.text, each is layout.heading, each.score) for each in headings]
    shown = shown_candidates(layout, view.testimonies, vocabulary)
    prices = [*shown, *declared_candidates(view.testimonies)]
    prices.sort(key=lambda each: (each != chosen, -each.points))
    findings += [Finding("price", str(each.amount), each == chosen, each.score) for each in prices[:MAX_PRICES]]
    scored = {each.shown for each in shown}
    aside = [price for price in layout.own_prices if price not in scored][:MAX_PRICES]
    return findings + [Finding("price", str(price.amount), False, rule=_SET_ASIDE[price.meaning]) for price in aside]
