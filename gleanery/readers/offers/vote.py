"""Choosing the price among what the page shows and what its metadata declares.

The points are set by argument rather than fitted. An amount right under the heading gets 3, and 4 in an element that
is called a price. Metadata alone gets less than that, since it goes stale and leaves out tax, and more than an
amount that has nothing but its position.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from gleanery.readers.offers.layout import BUTTON_REACH, ProductLayout
from gleanery.readers.offers.model import DeclaredOffer
from gleanery.readers.offers.shown_prices import ShownPrice
from gleanery.readers.offers.vocabulary import PAID_MEANINGS, AmountMeaning, ShopVocabulary
from gleanery.weights import Score, weigh

MIN_POINTS = 2.4
SURE_POINTS = 3.5
SHOWN_WEIGHTS = {
    "below_heading": 3.0,  # halved at HALF_BELOW
    "above_heading": 2.2,  # halved at HALF_ABOVE
    "above_own_button": 2.2,  # in place of a weaker `below_heading`; halved at BUTTON_REACH
    "inside_heading": 0.5,  # "10元话费" is part of a name
    "page_has_no_heading": 1.0,
    "sale_label": 2.2,
    "price_label": 1.2,
    "conditional_label": 0.6,
    "element_called_price": 1.0,
    "no_currency_sign": -0.4,
    "in_sentence": -1.5,
    "alone_on_line": 0.5,
    "only_labelled_amount": 1.0,
    "near_buy_button": 0.6,
    "among_other_products": -2.5,
    "metadata_agrees": 2.0,
}
DECLARED_WEIGHTS = {
    "json-ld": 3.7,
    "microdata": 3.6,
    "rdfa": 3.6,
    "open-graph": 3.4,
    "script": 3.0,
    "attribute": 3.0,
    "other_metadata_agrees": 0.2,
}
HALF_BELOW, HALF_ABOVE = 500, 100  # characters between the heading and an amount
NEIGHBOUR_REACH = 60  # characters between a price and the one that it replaces
SENTENCE_BYTES = 45  # fifteen Chinese characters or some eight English words: more than any label
DEEPEST_CUT = Decimal("0.25")  # of the price beside it; a smaller amount is likelier a fee or an instalment

_ONE_WORD = re.compile(r"\s*[A-Za-zÀ-я]{2,14}[.:]? ?")
_FALLBACKS = (AmountMeaning.FALLBACK, AmountMeaning.RESTRICTED)


@dataclass(frozen=True)
class PriceChoice:
    amount: Decimal
    score: Score
    witnesses: tuple[str, ...]
    shown: ShownPrice | None = None

    @property
    def points(self) -> float:
        return self.score.total

    @property
    def is_sure(self) -> bool:
        return self.points >= SURE_POINTS or self.shown is None


def choose_price(
    layout: ProductLayout, declared_offers: Sequence[DeclaredOffer], vocabulary: ShopVocabulary
) -> PriceChoice | None:
    """The price that a buyer pays now, or None where nothing speaks clearly enough for one."""
    shown = [each for each in shown_candidates(layout, declared_offers, vocabulary) if each.points >= MIN_POINTS]
    shown = [each for each in shown if not any(_is_general_beside(other, each) for other in shown)]
    firm = [each for each in shown if len(each.witnesses) > 1 or not _is_fallback(each) or _is_unrivalled(each, shown)]
    refuted = _refuted_amounts(layout, shown)
    declared = [each for each in declared_candidates(declared_offers) if each.amount not in refuted]
    best = max([*firm, *declared] or shown, key=lambda verdict: verdict.points, default=None)
    if best is None or _is_stand_in(layout, best, vocabulary):
        return None
    cheaper = (each for each in firm if _replaces(layout, each, best))
    chosen = min(cheaper, key=lambda verdict: verdict.amount, default=best)
    rival = unexplained_price(layout)
    return None if rival and rival.amount <= chosen.amount and not _is_shown_again(chosen, rival) else chosen


def unexplained_price(layout: ProductLayout) -> ShownPrice | None:
    """The lowest amount in the buying area that undercuts the plain price under an unknown label."""
    low, high = layout.buying_area
    found = (each for each in layout.own_prices if each.meaning is AmountMeaning.UNEXPLAINED)
    return min((each for each in found if low <= each.start < high), key=lambda each: each.amount, default=None)


def _is_shown_again(chosen: PriceChoice, rival: ShownPrice) -> bool:
    """Whether the page shows the same amount again, as a price for anyone."""
    return chosen.shown is not None and chosen.amount == rival.amount


def set_aside_price(layout: ProductLayout) -> ShownPrice | None:
    """An amount in the buying area that would be the price: the first illegible one, or else one with a condition."""
    low, high = layout.buying_area
    aside = (price for price in layout.own_prices if price.condition and low <= price.start < high)
    return min(aside, key=lambda price: price.meaning is not AmountMeaning.ILLEGIBLE, default=None)


def _refuted_amounts(layout: ProductLayout, shown: Sequence[PriceChoice]) -> set[Decimal]:
    """What metadata may declare, though the page shows that it is not the price: it is former, limited or in cents."""
    unpaid = {AmountMeaning.CONDITIONAL, *((AmountMeaning.LIST, AmountMeaning.RESTRICTED) if shown else ())}
    amounts = {price.amount for price in layout.own_prices if price.meaning in unpaid}
    amounts |= {100 * price.amount for price in layout.own_prices if price.meaning in PAID_MEANINGS and price.sign}
    return amounts - {each.amount for each in shown}


def _is_general_beside(general: PriceChoice, limited: PriceChoice) -> bool:
    """Whether a price for anyone stands beside a restricted one. Metadata often declares the restricted one."""
    first, second = general.shown, limited.shown
    if not first or not second or second.meaning is not AmountMeaning.RESTRICTED or first.meaning is second.meaning:
        return False
    return abs(first.start - second.start) < 2 * NEIGHBOUR_REACH and second.amount < first.amount < 2 * second.amount


def _is_unrivalled(ordinary: PriceChoice, shown: Sequence[PriceChoice]) -> bool:
    """Whether every amount that could replace an ordinary price is far too small for that."""
    rivals = [each for each in shown if not _is_fallback(each)]
    is_ordinary = ordinary.shown is not None and ordinary.shown.meaning is AmountMeaning.FALLBACK
    unlabelled = (each.amount for each in rivals if each.shown and each.shown.meaning is AmountMeaning.UNLABELLED)
    return is_ordinary and 0 < len(rivals) == sum(amount < ordinary.amount * DEEPEST_CUT for amount in unlabelled)


def shown_candidates(
    layout: ProductLayout, declared_offers: Sequence[DeclaredOffer], vocabulary: ShopVocabulary
) -> list[PriceChoice]:
    """Each visible amount that a buyer might pay, with its score."""
    return [
        PriceChoice(price.amount, _score(layout, price, bool(backers), vocabulary), ("page", *backers), price)
        for price in layout.own_prices
        if price.meaning in PAID_MEANINGS
        for backers in [tuple(each.witness for each in declared_offers if _backs(each, price.amount))]
    ]


def declared_candidates(declared_offers: Sequence[DeclaredOffer]) -> list[PriceChoice]:
    """The price that each kind of metadata declares, with its score."""
    return [
        PriceChoice(each.price, weigh(DECLARED_WEIGHTS, **{each.witness: 1}, other_metadata_agrees=len(same) - 1), same)
        for each in declared_offers
        if each.price
        for same in [tuple(other.witness for other in declared_offers if other.price == each.price)]
    ]


def list_price(layout: ProductLayout, verdict: PriceChoice) -> Decimal | None:
    """The struck-out price nearest to the chosen one."""
    place = verdict.shown.start if verdict.shown else layout.anchor
    higher = (
        price for price in layout.own_prices if price.meaning is AmountMeaning.LIST and price.amount > verdict.amount
    )
    nearest = min(higher, key=lambda price: abs(price.start - place), default=None)
    return nearest.amount if nearest and abs(nearest.start - place) < 2 * NEIGHBOUR_REACH else None


def is_in_sentence(layout: ProductLayout, price: ShownPrice) -> bool:
    start, end = layout.flow.spans[layout.flow.owner(price.end - 1)]
    is_long = end - start > SENTENCE_BYTES or len(layout.flow.text[start:end].strip().encode()) > SENTENCE_BYTES
    return is_long and _bytes_beside(layout, price) > SENTENCE_BYTES


def _backs(declared_offer: DeclaredOffer, shown: Decimal) -> bool:
    declared = [declared_offer.price, *(variant.price for variant in declared_offer.variants)]
    return any(amount and abs(amount - shown) < Decimal("0.01") for amount in declared)


def _is_fallback(verdict: PriceChoice) -> bool:
    return verdict.shown is not None and verdict.shown.meaning in _FALLBACKS


def _is_stand_in(layout: ProductLayout, verdict: PriceChoice, vocabulary: ShopVocabulary) -> bool:
    """Whether a weak amount won only because the price itself is withheld, unreadable or taken for another's."""
    if verdict.shown is None or len(verdict.witnesses) > 1:
        return False
    start, place = layout.buying_area[0], verdict.shown.start
    if verdict.points >= SURE_POINTS and not _is_fallback(verdict):
        return False
    is_unread = any(start <= offset < place + NEIGHBOUR_REACH for offset in layout.own_blanks)
    is_after_others = not verdict.is_sure and any(start <= card.start < place for card in layout.cards)
    is_unread = is_unread or bool((aside := set_aside_price(layout)) and aside.meaning is AmountMeaning.ILLEGIBLE)
    return is_unread or is_after_others or bool(vocabulary.no_price.search(layout.flow.text, start, place))


def _score(layout: ProductLayout, price: ShownPrice, is_backed: bool, vocabulary: ShopVocabulary) -> Score:
    in_sentence = is_in_sentence(layout, price)
    return weigh(
        SHOWN_WEIGHTS,
        **_position(layout, price),
        sale_label=price.meaning is AmountMeaning.SALE,
        price_label=price.meaning is AmountMeaning.PRICE,
        conditional_label=price.meaning in _FALLBACKS,
        element_called_price=price.is_marked,
        no_currency_sign=not price.sign,
        in_sentence=in_sentence,
        alone_on_line=not in_sentence and _bytes_beside(layout, price) < 4,
        only_labelled_amount=not in_sentence and _is_only_labelled(layout, price),
        near_buy_button=0 <= (layout.button or 0) - price.end < BUTTON_REACH
        or bool(vocabulary.buy.search(layout.flow.text, price.end, price.end + BUTTON_REACH)),
        among_other_products=price.start > layout.others_start,
        metadata_agrees=is_backed,
    )


def _position(layout: ProductLayout, price: ShownPrice) -> dict[str, float]:
    heading = layout.heading
    if heading is None:
        return {"page_has_no_heading": 1}
    if price.start >= heading.end:
        places = {"below_heading": 1 / (1 + (price.start - heading.end) / HALF_BELOW)}
        if layout.button is not None and layout.button >= price.end and places["below_heading"] < 1 / 2:
            places["above_own_button"] = 1 / (1 + (layout.button - price.end) / BUTTON_REACH)
        return dict([max(places.items(), key=lambda place: SHOWN_WEIGHTS[place[0]] * place[1])])
    if price.end <= heading.start:
        return {"above_heading": 1 / (1 + (heading.start - price.end) / HALF_ABOVE)}
    return {"inside_heading": 1}


def _bytes_beside(layout: ProductLayout, price: ShownPrice) -> int:
    start, end = layout.flow.line_at(price.end - 1)
    return len((layout.flow.text[start : price.start] + layout.flow.text[price.end : end]).strip().encode())


def _is_only_labelled(layout: ProductLayout, price: ShownPrice) -> bool:
    """A long description may stand between a name and the one amount that the page calls a price."""
    rivals = (each for each in layout.own_prices if each.meaning in PAID_MEANINGS and each.amount != price.amount)
    return price.meaning in (AmountMeaning.SALE, AmountMeaning.PRICE) and not layout.own_blanks and not any(rivals)


def _replaces(layout: ProductLayout, verdict: PriceChoice, best: PriceChoice) -> bool:
    """Of two prices side by side the lower is paid: a stylesheet that we do not have strikes out the other."""
    low, high = verdict.shown, best.shown
    if low is None or high is None or not high.amount * DEEPEST_CUT < low.amount < high.amount or low.sign != high.sign:
        return False
    gap = max(low.start - high.end, high.start - low.end)
    if low.meaning is AmountMeaning.SALE:
        return gap < 2 * NEIGHBOUR_REACH and verdict.points > SURE_POINTS
    if high.meaning in _FALLBACKS:
        return gap < NEIGHBOUR_REACH and low.meaning not in _FALLBACKS
    is_paired = gap <= 3 or (2 * low.amount > high.amount and _is_then_and_now(layout, high, low))
    return is_paired and len(best.witnesses) == 1 and low.meaning is high.meaning is AmountMeaning.UNLABELLED


def _is_then_and_now(layout: ProductLayout, first: ShownPrice, second: ShownPrice) -> bool:
    """Two amounts in a row with one word before each, as "was" and "now" stand in any language."""
    text = layout.flow.text
    before, between = text[layout.flow.line_at(first.start)[0] : first.start], text[first.end : second.start]
    return all(_ONE_WORD.fullmatch(each) for each in (before, between)) and before.strip() != between.strip()
