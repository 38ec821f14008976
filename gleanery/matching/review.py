"""Choosing the doubtful links for the review queue."""

from collections.abc import Mapping, Sequence

from gleanery.matching.items import Match, MatchItem, ProductLink, ShopOffer
from gleanery.project.proposals import Proposal

DOUBTFUL = (0.2, 0.9)
"""Outside these confidences a person would nearly always agree."""
MAX_PROPOSALS = 500
"""Nobody reviews more at one sitting, and each answer settles others; the closest calls come first."""


def doubtful_links(
    offers: Sequence[ShopOffer], products: Mapping[str, MatchItem], matches: Sequence[Match]
) -> list[Proposal]:
    doubtful = [
        (offer, link, bool(match.links))
        for offer, match in zip(offers, matches, strict=True)
        for link in match.links or filter(None, [match.nearest])
        if DOUBTFUL[0] <= link.confidence < DOUBTFUL[1]
    ]
    doubtful.sort(key=lambda case: abs(case[1].confidence - 0.5))
    return [
        _proposal(offer, products[link.product_id], link, is_made) for offer, link, is_made in doubtful[:MAX_PROPOSALS]
    ]


def _proposal(offer: ShopOffer, product: MatchItem, link: ProductLink, is_made: bool) -> Proposal:
    return Proposal(
        kind="match",
        subject={"offer": offer.item.id, "product": product.id},
        question=f"Is “{offer.item.title}” at {offer.site} the product “{product.title}”?",
        choice={"product": product.id},
        confidence=link.confidence,
        evidence=list(link.evidence),
        samples=[_priced("offer", offer.item), _priced(f"product {product.id}", product)],
        url=offer.url,
        is_applied=is_made,
    )


def _priced(role: str, item: MatchItem) -> str:
    return f"{role}: {item.title}" + (f", {item.price:,.2f} {item.currency}".rstrip() if item.price else "")
