"""A page's offer, together with what the list that led to it says."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from gleanery.crawl.reading import Role, Visit
from gleanery.readers.offers.model import Offer
from gleanery.text.normal import label_key

MIN_SHARED_HEADINGS = 3  # pages with one heading that lists call by unrelated names: it is the shop's, not theirs


@dataclass(frozen=True)
class SeenOffer:
    offer: Offer
    snapshot: str
    url: str
    fetched_at: datetime
    listed_as: str = ""
    """The text of the card's link to the page."""


def seen_on(visit: Visit) -> SeenOffer | None:
    """A page with too few signs of a product is one if a card names it, or any link does and it has variants."""
    has_variants = "variants" in visit.reading.extraction.get("candidate", ())
    listed_as = visit.link.text if visit.link.role is Role.RECORD or has_variants else ""
    extraction = visit.reading.extraction
    if not (stored := extraction.get("offer") or extraction.get("candidate")):
        return None
    seen = SeenOffer(Offer.from_stored(stored), visit.key, visit.url, visit.fetched_at, listed_as)
    return seen if "offer" in extraction or (listed_as and not _is_named_otherwise(seen)) else None


def with_own_names(pages: list[SeenOffer]) -> list[SeenOffer]:
    strays = Counter(
        name for name, _ in {(each.offer.name, each.listed_as) for each in pages if _is_named_otherwise(each)}
    )
    return [
        replace(each, offer=replace(each.offer, name=each.listed_as))
        if each.listed_as and strays[each.offer.name] >= MIN_SHARED_HEADINGS
        else each
        for each in pages
    ]


def _is_named_otherwise(seen: SeenOffer) -> bool:
    name, listed = label_key(seen.offer.name or ""), label_key(seen.listed_as)
    return name not in listed and listed not in name
