"""What a shop's lists add to its products' pages: the prices that those leave out, and offers that have no page."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from gleanery.crawl.reading import Role, Visit
from gleanery.messages import Message
from gleanery.readers.offers.model import NO_PLACE_FOR_PRICE, Offer
from gleanery.readers.offers.shop.seen_offer import SeenOffer
from gleanery.text.normal import fold_key


@dataclass
class Listings:
    cards: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The stored offer of the first card that leads to each page."""
    rows: list[SeenOffer] = field(default_factory=list)

    def add(self, visit: Visit) -> None:
        extraction = visit.reading.extraction
        for key, stored in extraction.get("cards", {}).items():
            self.cards.setdefault(key, stored)
        if visit.link.role is not Role.RECORD or "offer" not in extraction:  # a card leads to one product
            offers = map(Offer.from_stored, extraction.get("rows", ()))
            self.rows += (SeenOffer(offer, visit.key, visit.url, visit.fetched_at) for offer in offers)

    def completed(self, pages: list[SeenOffer]) -> list[SeenOffer]:
        """Rows count only where they outnumber the pages: in other shops they are fees, extras and banners."""
        pages = list(map(self._with_card, pages))
        if len(_names(self.rows)) <= len(_names(pages)):
            return pages
        lists = {row.snapshot for row in self.rows}
        pages = [page for page in pages if page.snapshot not in lists]
        named = _names(pages)
        return [*pages, *(row for row in self.rows if fold_key(row.offer.name or "") not in named)]

    def _with_card(self, page: SeenOffer) -> SeenOffer:
        stored = self.cards.get(page.snapshot)
        return replace(page, offer=_checked_against(page.offer, Offer.from_stored(stored))) if stored else page


def _checked_against(offer: Offer, card: Offer) -> Offer:
    """A sure price stands. A card supplies a missing one, and settles or refutes a doubtful one."""
    offer = replace(offer, listed_price=card.price)
    if offer.price == card.price:
        return replace(offer, is_doubtful=False)
    if offer.note == NO_PLACE_FOR_PRICE or (offer.is_doubtful and card.price in offer.amounts and not offer.variants):
        return offer.with_price_of(card)
    if offer.is_doubtful and not offer.variants:
        note = Message("reading.list_disagrees", page=offer.price, listed=card.price)
        return replace(offer, price=None, list_price=None, witnesses=(), note=note)
    return offer


def _names(pages: Iterable[SeenOffer]) -> set[str]:
    return {fold_key(page.offer.name or "") for page in pages}
