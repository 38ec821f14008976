"""Each offer's products, with a confidence and the evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from gleanery.matching.contradictions import doubtful, forbidden, leaves_out_size
from gleanery.matching.evidence import signs_of
from gleanery.matching.items import Match, MatchItem, MatchLabel, OfferKind, ProductLink, told
from gleanery.matching.neighbours import Floats
from gleanery.matching.offer_kinds import OfferKinds
from gleanery.matching.pairs import Pairs, pair_up
from gleanery.matching.scoring import ScoredPairs, chances, score
from gleanery.matching.vocabulary import MatchingVocabulary
from gleanery.messages import Message

MIN_CONFIDENCE = 0.4
"""About where a further link stops adding to F1. Review sees every link this doubtful."""
MIN_LEAD = 1.25
"""The best product must be this many times likelier than the next: an offer that fits two capacities gets neither."""
MAX_BUNDLE_CONFIDENCE = 0.85
"""Few titles are bundles, so a person should see each."""
FORBIDDEN = np.float32(0.01)
"""The confidence left to a pair that contradicts itself: enough to name it as the nearest, too little for review."""
MAX_CONTRADICTED_CONFIDENCE = 0.55
"""A shared maker's code or a book's title can excuse another brand or weight, but the price then waits for review."""
DECIDED = "decided"


def match_offers(
    catalog: Sequence[MatchItem],
    offers: Sequence[MatchItem],
    vocabulary: MatchingVocabulary,
    answers: Mapping[str, MatchLabel] = MappingProxyType({}),
) -> list[Match]:
    """A match for each offer, in order. `answers` are labels by offer id: they are kept, and train the matcher."""
    pairs = pair_up(catalog, offers, vocabulary) if catalog and offers else None
    if pairs is None or not len(pairs.offer):
        matches = [Match(offer.id) for offer in offers]
    else:
        scored = score(pairs)
        if answers:
            from gleanery.matching.learning import learn

            shares = learn(pairs, scored, answers)
        else:
            shares = chances(scored.odds, pairs.offer)
        shares = np.where(forbidden(pairs, answers), np.minimum(shares, FORBIDDEN), shares)
        matches = list(_matches(pairs, scored, shares, answers))
    matches = [_decided(match, answers.get(match.offer_id)) for match in matches]
    return list(_described(pairs, matches, OfferKinds(vocabulary), answers)) if pairs else matches


def _described(
    pairs: Pairs, matches: Sequence[Match], kinds: OfferKinds, answers: Mapping[str, MatchLabel]
) -> Iterator[Match]:
    """The matches with each offer's condition and kind, and with how its title departs from its product's."""
    products = {product.item.id: product for product in pairs.products}
    for offer, match in zip(pairs.offers, matches, strict=True):
        product = products.get(match.links[0].product_id) if match.links else None
        sold = kinds.of(offer, product)
        if match.is_bundle:
            sold = OfferKind(sold.condition, "bundle", Message("offer_doubts.several_products"))
        if (answer := answers.get(match.offer_id)) and (answer.condition or answer.kind):
            sold = OfferKind(answer.condition or sold.condition, answer.kind or sold.kind, told(DECIDED))
        if product is None:
            yield replace(match, sold=sold)
        else:
            is_open = leaves_out_size(offer, product)
            yield replace(match, sold=sold, leaves_out_size=is_open, added_words=kinds.added_words(offer, product))


def _matches(pairs: Pairs, scored: ScoredPairs, shares: Floats, answers: Mapping[str, MatchLabel]) -> Iterator[Match]:
    def link(row: int, confidence: float) -> ProductLink:
        signs = signs_of(pairs.offers[pairs.offer[row]], scored.features[row])
        return ProductLink(pairs.product_ids[pairs.product[row]], round(float(confidence), 3), signs)

    is_doubtful = doubtful(pairs)
    for number, offer in enumerate(pairs.offers):
        offer_id, rows = offer.item.id, list(range(pairs.bounds[number], pairs.bounds[number + 1]))
        things = pairs.bundles.get(number, [])
        is_bundle = len(_bundle(pairs, scored, rows, things)) > 1  # and stays one when a part is rejected
        if answer := answers.get(offer_id):
            rows = [row for row in rows if pairs.product_ids[pairs.product[row]] not in answer.rejected]
        if not rows:
            yield Match(offer_id)
        elif is_bundle and (parts := _bundle(pairs, scored, rows, things)):
            yield Match(offer_id, tuple(link(*part) for part in parts), is_bundle=True)
        else:
            best = max(rows, key=shares.__getitem__)
            twins = [row for row in rows if shares[row] == shares[best] and _is_twin(pairs, row, best)]
            is_guess = pairs.sign("unstated_size")[best] and not pairs.sign("has_prices")[best]
            confidence = min(shares[best] * len(twins), MIN_CONFIDENCE if is_guess else 1.0)
            runner_up = max((shares[row] for row in rows if row not in twins), default=0.0)
            is_linked = round(float(confidence), 3) > max(MIN_CONFIDENCE, MIN_LEAD * runner_up)
            if is_doubtful[best]:
                confidence = min(confidence, MAX_CONTRADICTED_CONFIDENCE)
            links = tuple(link(row, confidence) for row in twins)
            yield Match(offer_id, links) if is_linked else Match(offer_id, nearest=links[0])


def _is_twin(pairs: Pairs, row: int, other: int) -> bool:
    """Whether the catalogue lists one product twice."""
    first, second = (pairs.products[pairs.product[each]] for each in (row, other))
    return (first.compact, first.models, first.specifications) == (second.compact, second.models, second.specifications)


def _bundle(pairs: Pairs, scored: ScoredPairs, rows: list[int], things: list[list[int]]) -> list[tuple[int, float]]:
    """Match the parts of a bundle. Each part's candidates compete only with each other."""
    parts = []
    for products in things:
        if rivals := [row for row in rows if pairs.product[row] in products]:
            shares = chances(scored.odds[rivals], pairs.offer[rivals] * 0)
            if shares.max() > 0.5:
                parts.append((rivals[shares.argmax()], min(MAX_BUNDLE_CONFIDENCE, shares.max())))
    return parts


def _decided(match: Match, answer: MatchLabel | None) -> Match:
    if answer is None or answer.products is None:
        return match
    decided = tuple(ProductLink(product_id, 1.0, (DECIDED,), is_decided=True) for product_id in sorted(answer.products))
    settled = answer.products | answer.replaced
    if match.is_bundle and settled & {link.product_id for link in match.links}:  # its other parts stay
        return replace(match, links=(*decided, *(one for one in match.links if one.product_id not in settled)))
    return Match(match.offer_id, decided, is_bundle=len(decided) > 1)
