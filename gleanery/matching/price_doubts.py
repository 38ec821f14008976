"""Prices that may not be lowest or fire a watch until they are confirmed, and why."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Literal

from gleanery.matching.items import Match, MatchItem, ShopOffer
from gleanery.matching.past_prices import PastPrice
from gleanery.messages import Message, clauses

JUMP_RATIO = 3
"""Sales seldom go beyond two thirds off."""
OUTVOTED_RATIO = 2
"""Half is enough where two kinds of evidence speak against a price."""
SLIP_RATIO = 9
"""A digit or decimal point that the shop mistyped is on its list too, so only a person confirms such a move."""
ODD_SHARE = 0.8
"""Under this share of the other offers' price, an unusual word in the title may be what makes it cheap."""
MIN_SURE = 0.6
MIN_SHOP_SAMPLE = 5
_CATALOG, _OTHER_SHOPS, _SAME_SHOP = "offer_doubts.catalog_price", "offer_doubts.other_shops", "offer_doubts.same_shop"

DoubtKind = Literal["jump", "far_below", "size_unstated", "unusual_words"]


@dataclass(frozen=True, slots=True)
class JudgedPrice:
    """One of the prices that an offer has had."""

    offer_id: str
    price: float
    is_current: bool
    usual_price: float
    """The offer's last price that was no jump."""
    doubt: DoubtKind | None = None
    reason: str = ""


def price_key(price: float) -> str:
    return f"{price:.2f}"


def before_fall(item: MatchItem, history: Sequence[PastPrice]) -> MatchItem:
    """The offer at the price from which it fell steeply, so that the matcher does not take it for an accessory."""
    highest = max((past.price for past in history if past.currency == item.currency), default=0.0)
    return replace(item, price=highest) if item.price and item.price * JUMP_RATIO < highest else item


def judge_prices(
    offers: Sequence[ShopOffer],
    matches: Mapping[str, Match],
    products: Mapping[str, MatchItem],
    histories: Mapping[str, Sequence[PastPrice]],
    confirmed: Collection[tuple[str, str]],
) -> Iterator[JudgedPrice]:
    """Every price of every offer, once. `confirmed` holds the offer ids and `price_key`s that a person accepted."""
    market = _Market(offers, matches, products)
    for offer in offers:
        offer_id, history = offer.item.id, histories.get(offer.item.id, ())
        references = market.references(offer)
        judged: dict[float, JudgedPrice] = {}
        usual, highest = None, 0.0
        for past in history:
            is_accepted = (offer_id, price_key(past.price)) in confirmed
            if usual is None or usual.currency != past.currency:
                usual, highest = past, 0.0
            is_comparable = past.currency == offer.item.currency
            found = None if is_accepted else _jump(past, usual.price, references if is_comparable else {})
            if found is None:
                usual, highest = past, max(highest, past.price)
                found = market.doubt(offer, past.price, highest) if is_comparable and not is_accepted else None
            is_current = past is history[-1] and past.price == offer.item.price and not offer.is_gone
            judged[past.price] = JudgedPrice(offer_id, past.price, is_current, usual.price, *found or (None, ""))
        yield from judged.values()


def _jump(past: PastPrice, usual: float, references: Mapping[str, float]) -> tuple[DoubtKind, str] | None:
    limit = OUTVOTED_RATIO if references else JUMP_RATIO
    if (moved := _ratio(past.price, usual)) <= limit or (past.is_listed and moved < SLIP_RATIO):
        return None
    if any(_ratio(past.price, price) <= OUTVOTED_RATIO**0.5 for price in references.values()):
        return None
    return "jump", _beside(Message("offer_doubts.jump", price=usual), references)


def _ratio(first: float, second: float) -> float:
    return max(first, second) / min(first, second)


def _beside(doubt: Message, references: Mapping[str, float]) -> str:
    return clauses([doubt, *(Message(source, price=float(price)) for source, price in references.items())])


class _Market:
    """What each product costs in the catalogue and in each shop, counting only sure links to the new product."""

    def __init__(
        self, offers: Sequence[ShopOffer], matches: Mapping[str, Match], products: Mapping[str, MatchItem]
    ) -> None:
        self._matches, self._products = matches, products
        currencies = [offer.item.currency for offer in offers if offer.item.currency]
        self._usual_currency = max(sorted(set(currencies)), key=currencies.count, default="")
        self._peers: dict[tuple[str, str], list[tuple[ShopOffer, float]]] = defaultdict(list)
        for offer in offers:
            match = self._match(offer)
            if match and match.links[0].confidence >= MIN_SURE and offer.item.price and not offer.is_gone:
                self._peers[match.links[0].product_id, offer.item.currency].append((offer, offer.item.price))
        shares = [
            (offer.site, price / others, set(_units(matches[offer.item.id].added_words)))
            for peers in self._peers.values()
            for offer, price in peers
            if self._states_size(offer) and (others := self._other_shops(offer))
        ]
        self._ordinary = {word for _, share, words in shares if share >= ODD_SHARE**0.5 for word in words}
        levels = defaultdict(list)
        for site, share, words in shares:
            if words <= self._ordinary:
                levels[site].append(share)
        self._levels = {site: median(ratios) for site, ratios in levels.items() if len(ratios) >= MIN_SHOP_SAMPLE}

    def references(self, offer: ShopOffer) -> dict[str, float]:
        """The catalogue's price and the other shops', under the keys of the messages that quote them."""
        if not (match := self._match(offer)):
            return {}
        product = self._products[match.links[0].product_id]
        listed = product.price if (product.currency or self._usual_currency) == offer.item.currency else None
        found = {_CATALOG: listed, _OTHER_SHOPS: self._other_shops(offer)}
        return {source: price for source, price in found.items() if price}

    def doubt(self, offer: ShopOffer, price: float, highest: float) -> tuple[DoubtKind, str] | None:
        """A sign that the offer is not its product. `highest` is the most that it has cost."""
        if not (match := self._match(offer)) or match.links[0].is_decided:
            return None
        references, peers = self.references(offer), self._peers_of(offer)
        own = max((each for peer, each in peers if peer.site == offer.site), default=0)
        if own > price and own >= ODD_SHARE * min(references.values(), default=0):  # one trap must not excuse another
            references[_SAME_SHOP] = own
        if not references:
            return None
        limit = OUTVOTED_RATIO if len(references) > 1 else JUMP_RATIO
        if highest * limit < min(references.values()):
            return "far_below", _beside(Message("offer_doubts.far_below"), references)
        stating = [(peer, each) for peer, each in peers if self._states_size(peer)]
        sure = [each for peer, each in stating if peer.site != offer.site] or [each for _, each in stating]
        if match.leaves_out_size and price < min(sure, default=references.get(_CATALOG, 0)):
            return "size_unstated", Message("offer_doubts.size_unstated")
        # A shop that is cheap throughout is no more suspect for one offer, unless it undercuts everyone by far.
        level = min(1.0, max(ODD_SHARE, self._levels.get(offer.site, 1.0)))
        unusual = [word for word in match.added_words if not self._ordinary.issuperset(_units([word]))]
        usual = references.get(_OTHER_SHOPS) or min(references.values())
        if unusual and highest < ODD_SHARE * level * usual:
            return "unusual_words", _beside(
                Message("offer_doubts.unusual_words", words=" ".join(unusual[:5])), references
            )
        return None

    def _match(self, offer: ShopOffer) -> Match | None:
        match = self._matches.get(offer.item.id)
        return match if match and match.links and match.sold.is_new_product else None

    def _states_size(self, offer: ShopOffer) -> bool:
        match = self._matches[offer.item.id]
        return not match.leaves_out_size or match.links[0].is_decided

    def _peers_of(self, offer: ShopOffer) -> list[tuple[ShopOffer, float]]:
        key = self._matches[offer.item.id].links[0].product_id, offer.item.currency
        return [(peer, price) for peer, price in self._peers.get(key, ()) if peer is not offer]

    def _other_shops(self, offer: ShopOffer) -> float | None:
        """The median of each other shop's dearest offer, since linked accessories may outnumber the product."""
        dearest: dict[str, float] = {}
        for peer, price in self._peers_of(offer):
            if peer.site != offer.site:
                dearest[peer.site] = max(price, dearest.get(peer.site, 0))
        return median(dearest.values()) if dearest else None


def _units(words: Iterable[str]) -> Iterator[str]:
    """Latin words whole, and Chinese runs as pairs of characters, since shops join their words freely."""
    for word in words:
        yield from [word] if word.isascii() else map("".join, pairwise(word))
