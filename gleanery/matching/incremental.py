"""Matching only the offers that are new or reworded, and keeping the other offers' links."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gleanery.matching.items import Match, MatchItem, MatchLabel, OfferKind, ProductLink
from gleanery.matching.vocabulary import MatchingVocabulary
from gleanery.observations.parquet import to_json
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.storage.hashing import stream_hash

CONTEXT_OFFERS = 500
"""This many matched offers are read beside the new ones, to show how titles are worded. Their links do not change."""


def update_matches(
    path: Path,
    inputs: str,
    catalog: Sequence[MatchItem],
    offers: Sequence[MatchItem],
    vocabulary: MatchingVocabulary,
    answers: Mapping[str, MatchLabel],
) -> list[Match]:
    """A match for each offer, in order. Those stored at `path` hold while `inputs`, a hash of all else, is the same."""
    if not catalog:
        return [Match(offer.id) for offer in offers]
    stored = read_derived(path) or {}
    last = stored["matches"] if stored.get("inputs") == inputs else {}
    wordings = {offer.id: _wording(offer) for offer in offers}
    matches = {key: _restored(last[wording]) for key, wording in wordings.items() if wording in last}
    if fresh := [offer for offer in offers if offer.id not in matches]:
        from gleanery.matching.matcher import match_offers

        known = [offer for offer in offers if offer.id in matches]
        sample = {offer.id for offer in known[:: len(known) // CONTEXT_OFFERS + 1]}
        context = [offer for offer in known if offer.id in sample or offer.id in answers]
        found = match_offers(catalog, [*fresh, *context], vocabulary, answers)
        matches |= {match.offer_id: match for match in found[: len(fresh)]}
        write_stored(path, {"inputs": inputs, "matches": {wordings[key]: match for key, match in matches.items()}})
    return [matches[offer.id] for offer in offers]


def _wording(offer: MatchItem) -> str:
    said = offer.id, offer.title, offer.brand, offer.model, offer.category, offer.condition, offer.specifications
    return stream_hash([to_json([*said, offer.price is None])], 24)


def _restored(stored: dict[str, Any]) -> Match:
    def link(fields: dict[str, Any]) -> ProductLink:
        return replace(ProductLink(**fields), signs=tuple(fields["signs"]))

    nested: dict[str, Any] = {
        "links": tuple(map(link, stored["links"])),
        "nearest": stored["nearest"] and link(stored["nearest"]),
        "sold": OfferKind(**stored["sold"]),
        "added_words": tuple(stored["added_words"]),
    }
    return Match(**stored | nested)
