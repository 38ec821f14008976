"""Match probabilities without labels: built-in feature weights, adjusted by statistics of the surest links."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery.matching.facts import CHEAP_RATIO
from gleanery.matching.features import SIMILAR_PRICE_GAP, PairFeatures
from gleanery.matching.neighbours import Floats, Numbers
from gleanery.matching.pairs import Pairs

# What each sign adds to the log-odds of a link. They were set by judgement and adjusted after reading mistakes, not
# fitted: about 1 is a hint, 3 outweighs a likeness of titles, and 8 outweighs everything.
WEIGHTS = {
    "constant": -3.5,
    "cosine": 4.0,
    "behind_nearest": -4.0,
    "covered": 4.0,
    "missing_rarest": -1.0,
    "explained": 1.0,
    "extra_rarest": -0.5,
    "token_likeness": 0.5,
    "same_brand": 0.3,
    "other_brand": -3.0,
    "other_kind": -2.0,
    "named": 1.5,
    "chosen": 1.0,
    "named_within_longer": -2.0,
    "other_named": -1.0,
    "longer_model": -3.0,
    "extra_variant": -5.0,
    "missing_variant": -3.0,
    "extra_terms": -3.0,
    "missing_terms": -1.5,
    "unnamed": -3.0,
    "brand_only": -5.0,
    "other_generation": -2.0,
    "other_model_field": -3.0,
    "part_first": -5.0,
    "cheap_part": -6.0,
    "same_code": 3.0,
    "near_code": 2.5,
    "other_code": -2.0,
    "missing_code": -0.5,
    "described_code": 2.0,
    "missing_number": -1.0,
    "other_number": -1.5,
    "same_capacity": 0.5,
    "other_capacity": -7.0,
    "same_amount": 0.5,
    "other_amount": -1.0,
    "other_size": -6.0,
    "other_pack": -1.0,
    "other_weight": -0.25,
    "other_edition": -5.0,
    "other_series": -5.0,
    "new_brand": -3.0,
    "unstated_size": -0.5,
    "other_network": -2.0,
    "same_colour": 0.5,
    "other_colour": -1.5,
    "same_specification": 0.5,
    "other_specification": -2.5,
    "same_barcode": 8.0,
    "accessory": -12.0,
    "missing_accessory": -1.0,
    "only_fits": -8.0,
    "has_prices": 0.5,
    "price_gap": -1.5,
    "far_cheaper": -3.0,
    "far_below_others": -12.0,
    "outdone": -0.6,
}
DERIVED = (
    *("constant", "cosine", "behind_nearest", "covered", "missing_rarest", "explained", "extra_rarest"),
    *("far_below_others", "cheap_part", "unnamed", "outdone"),
)
NAMES = (*PairFeatures._fields, *DERIVED)
STATED = np.array([WEIGHTS.get(name, 0.0) for name in NAMES], np.float32)

SURE = 0.8
"""Links above this chance serve as examples of how offers and products are worded."""
WORD_DOUBT = 3.0
"""A word's weight moves halfway to what sure links show once it has stood in this many."""
CHARACTER_WEIGHT = 0.6
"""A Chinese word has about two characters, which are weighed one by one."""
MOSTLY = 0.6
"""Where fewer sure links than this name their model, as with long descriptive titles, not naming it says nothing."""
USUAL_SHARE = 0.6
"""The share of offers with a product that the weights assume."""


@dataclass(frozen=True)
class ScoredPairs:
    features: Floats
    """A row for each pair and a column for each of `NAMES`."""
    odds: Floats
    """The logarithm of each pair's odds against the offer having no product."""


def score(pairs: Pairs) -> ScoredPairs:
    features = np.zeros((len(pairs.offer), len(NAMES)), np.float32)
    features[:, : len(PairFeatures._fields)] = pairs.signs

    def put(**columns: NDArray[np.generic] | float) -> Floats:
        for name, column in columns.items():
            features[:, NAMES.index(name)] = column
        return features @ STATED

    behind = largest(pairs.cosine, pairs.offer) - pairs.cosine
    odds = put(constant=1, cosine=pairs.cosine, behind_nearest=behind, **_coverage(pairs, np.empty(0, np.intp)))
    odds = put(**_coverage(pairs, np.flatnonzero(chances(odds, pairs.offer) > SURE)))
    sure = np.flatnonzero(chances(odds, pairs.offer) > SURE)
    is_usual_price = (pairs.sign("has_prices") > 0) & (pairs.sign("price_gap") < SIMILAR_PRICE_GAP)
    brands = np.unique([min(product.brands, default="") for product in pairs.products], return_inverse=True)[1]
    odds = put(
        unnamed=_unnamed(pairs, sure),
        far_below_others=_is_far_below(pairs, sure, pairs.catalog_row) & ~is_usual_price,
        cheap_part=pairs.sign("part") * _is_far_below(pairs, sure, brands[pairs.product]),
    )
    odds = put(outdone=_outdone(pairs, odds, sure))
    return ScoredPairs(features, odds + _shift(pairs, odds))


def chances(odds: Floats, offer: Numbers) -> Floats:
    """Turn odds into probabilities. An offer's candidates compete with each other and with "no product"."""
    ratios = np.exp(np.clip(odds, -40, 40).astype(np.float64))
    shares: Floats = (ratios / (1 + np.bincount(offer, ratios))[offer]).astype(np.float32)
    return shares


def largest(values: Floats, groups: Numbers) -> Floats:
    """For each value, the largest in its group."""
    tops = np.full(groups.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(tops, groups, values)
    return tops[groups]


def _coverage(pairs: Pairs, sure: Numbers) -> dict[str, Floats]:
    """How much of each title the other holds. Words that sure links often lack, such as `boxed`, weigh little."""
    listed, offered = pairs.product_words.sum(axis=0), pairs.offer_words.sum(axis=0)
    count = len(pairs.products) + 20  # as if a small catalogue had some other products too
    rarity = np.log((count + 1) / (listed + 1)) / np.log(count) * (1 - (1 - CHARACTER_WEIGHT) * pairs.is_character)
    lacked = pairs.missing[sure].sum(axis=0) / (pairs.product_words[pairs.product[sure]].sum(axis=0) + WORD_DOUBT)
    added = pairs.extra[sure].sum(axis=0) / (pairs.offer_words[pairs.offer[sure]].sum(axis=0) + WORD_DOUBT)
    needed = (rarity * (1 - lacked) ** 2).astype(np.float32)
    telling = (rarity * (1 - added) ** 2 * np.where(listed > 0, 1, 0.5) * (offered > 0)).astype(np.float32)
    return {
        "covered": 1 - (pairs.missing @ needed) / ((pairs.product_words @ needed)[pairs.product] + 1e-6),
        "missing_rarest": pairs.missing.multiply(needed).max(axis=1).toarray(),
        "explained": 1 - (pairs.extra @ telling) / ((pairs.offer_words @ telling)[pairs.offer] + 1e-6),
        "extra_rarest": pairs.extra.multiply(telling).max(axis=1).toarray(),
    }


def _is_far_below(pairs: Pairs, sure: Numbers, group: Numbers) -> NDArray[np.bool_]:
    """Whether the offer costs a fraction of the median of the sure links in its pair's group and currency."""
    prices = np.array([offer.item.price or np.nan for offer in pairs.offers])[pairs.offer]
    currencies = np.unique([offer.item.currency for offer in pairs.offers], return_inverse=True)[1]
    groups = np.unique(group * (currencies.max() + 1) + currencies[pairs.offer], return_inverse=True)[1]
    priced = sure[~np.isnan(prices[sure])]
    ordered = priced[np.lexsort((prices[priced], groups[priced]))]
    present, starts, counts = np.unique(groups[ordered], return_index=True, return_counts=True)
    usual = np.zeros(groups.max() + 1)
    usual[present] = prices[ordered[starts + counts // 2]]
    is_below: NDArray[np.bool_] = prices * CHEAP_RATIO < usual[groups]
    return is_below


def _unnamed(pairs: Pairs, sure: Numbers) -> Floats:
    """A penalty for not naming the model, in so far as nearly all sure links do name theirs."""
    named = pairs.sign("named")
    share = named[sure].sum() / (len(sure) + 10)
    lack: Floats = 1 - np.maximum(named, pairs.sign("same_code"))
    return lack * np.float32(max(0.0, share - MOSTLY) / (1 - MOSTLY))


def _outdone(pairs: Pairs, odds: Floats, sure: Numbers) -> Floats:
    """A penalty when another offer fits the product better, in so far as products have one offer each."""
    counts = np.bincount(pairs.catalog_row[sure])
    exclusive = (counts == 1).sum() / (counts.sum() + 30)
    behind: Floats = np.minimum(largest(odds, pairs.catalog_row) - odds, 6) * np.float32(exclusive)
    return behind


def _shift(pairs: Pairs, odds: Floats) -> np.float32:
    """A prior from the share of offers that have a product, which tips the doubtful ones."""
    shift = 0.0
    for _ in range(3):
        share = (chances(odds + np.float32(shift), pairs.offer).sum() + 50 * USUAL_SHARE) / (len(pairs.offers) + 50)
        shift = 0.8 * float(np.log(share / (1 - share) * (1 - USUAL_SHARE) / USUAL_SHARE))
    return np.float32(shift)
