"""Differences between an offer and a product that forbid a link, whatever its score, or leave it open."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gleanery.matching.codes import is_full_code
from gleanery.matching.facts import SIZE_UNITS, amounts_of
from gleanery.matching.items import MatchLabel
from gleanery.matching.pairs import Pairs
from gleanery.matching.title_parser import ParsedTitle

CONCLUSIVE_CODE = 0.7
"""A shared maker's code this distinctive settles the model: then `compact` describes it, and is no edition."""
MIN_OVERRULED = 5
"""Once people have accepted this many links across brands, the catalogue's brands are publishers or distributors."""


def forbidden(pairs: Pairs, answers: Mapping[str, MatchLabel]) -> NDArray[np.bool_]:
    """For each pair, whether the offer states another brand, capacity, edition, pack count or weight."""

    def has(name: str) -> NDArray[np.bool_]:
        return pairs.sign(name) > 0

    is_other_brand = has("other_brand") | has("new_brand")
    for row in np.flatnonzero(is_other_brand):
        is_other_brand[row] = not _may_be_one_maker(pairs.offers[pairs.offer[row]], pairs.products[pairs.product[row]])
    if _accepted(pairs, has("other_brand"), answers) >= MIN_OVERRULED:
        is_other_brand[:] = False
    # In an English title the word after a code often describes it: CS-325 mini system.
    is_english = np.array([offer.plain.isascii() for offer in pairs.offers])[pairs.offer]
    is_other_edition = has("other_edition") | (has("extra_variant") & ~(is_english & has("same_code")))
    is_other_model = is_other_brand | is_other_edition | has("other_series")
    is_other_size = has("other_capacity") | has("other_pack")
    # English shops sell one code under sister brands. Chinese makers share codes that only describe, like XQG100.
    has_full_code = np.array([any(map(is_full_code, product.codes)) for product in pairs.products])[pairs.product]
    is_open = ~(is_english & has_full_code & (pairs.sign("same_code") >= CONCLUSIVE_CODE))
    result: NDArray[np.bool_] = is_other_size | ((is_other_model | has("other_weight")) & is_open)
    return result & ~has("same_barcode")


def leaves_out_size(offer: ParsedTitle, product: ParsedTitle) -> bool:
    """Whether the catalogue gives a capacity, weight, volume or pack count that the offer does not."""
    if any(is_full_code(code) and code in offer.compact for code in product.codes):
        return False  # a maker's full code stands for one size
    offered, listed = amounts_of(offer, product)
    lacks_storage = "gb" in listed and max(listed["gb"]) not in offered.get("gb", ())
    return lacks_storage or any(unit in listed and unit not in offered for unit in SIZE_UNITS)


def doubtful(pairs: Pairs) -> NDArray[np.bool_]:
    """For each pair, whether it has a difference that `forbidden` may excuse, and that a person should see."""
    differs = sum(pairs.sign(name) for name in ("other_brand", "new_brand", "other_weight"))
    may_differ = pairs.sign("extra_variant") + pairs.sign("other_amount")
    result: NDArray[np.bool_] = differs + may_differ * (pairs.sign("same_code") < CONCLUSIVE_CODE) > 0
    return result


def _accepted(pairs: Pairs, chosen: NDArray[np.bool_], answers: Mapping[str, MatchLabel]) -> int:
    return sum(
        pairs.product_ids[pairs.product[row]] in (answer.products or ())
        for row in np.flatnonzero(chosen)
        if (answer := answers.get(pairs.offers[pairs.offer[row]].item.id))
    )


def _may_be_one_maker(offer: ParsedTitle, product: ParsedTitle) -> bool:
    """Two divisions of a firm begin alike. A title without brand or model, like a book's, has several publishers."""
    is_work = product.plain.isascii() and not product.models and product.brands.isdisjoint(product.pieces)
    return is_work or any(len(own) > 3 and own[:4] == other[:4] for own in product.brands for other in offer.brands)
