"""Choosing the doubtful links for the review queue."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gleanery.matching.items import Match, MatchItem, ProductLink, ShopOffer
from gleanery.matching.price_doubts import JudgedPrice, price_key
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


def doubtful_prices(
    offers: Sequence[ShopOffer],
    products: Mapping[str, MatchItem],
    matches: Mapping[str, Match],
    prices: Iterable[JudgedPrice],
) -> list[Proposal]:
    """A jump asks about the price, and any other doubt about the link. All are asked: each holds back a price."""
    by_id, proposals = {offer.item.id: offer for offer in offers}, []
    for judged in (one for one in prices if one.doubt and one.is_current):
        offer = by_id[judged.offer_id]
        if judged.doubt == "jump":
            proposals.append(_price_proposal(offer, judged))
        else:
            link = matches[judged.offer_id].links[0]
            proposal = _proposal(offer, products[link.product_id], link, is_made=False)
            proposals.append(replace(proposal, evidence=[judged.reason, *proposal.evidence]))
    return proposals


def _price_proposal(offer: ShopOffer, judged: JudgedPrice) -> Proposal:
    price = f"{judged.price:,.2f} {offer.item.currency}".rstrip()
    return Proposal(
        kind="price",
        subject={"offer": offer.item.id, "price": price_key(judged.price)},
        question=f"Does “{offer.item.title}” at {offer.site} really cost {price}?",
        evidence=[judged.reason],
        samples=[f"{offer.site} | {offer.item.title} | {price}"],
        url=offer.url,
    )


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
