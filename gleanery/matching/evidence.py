"""Why a pair scored as it did, in words."""

from gleanery.matching.neighbours import Floats
from gleanery.matching.scoring import NAMES, WEIGHTS
from gleanery.matching.title_parser import ParsedTitle

MIN_WEIGHT = 0.25
"""A sign that moved the odds less is not worth a mention."""

_PHRASES = {
    "same_barcode": "same barcode",
    "same_brand": "same brand",
    "named": "names the model",
    "same_code": "same model code",
    "near_code": "nearly the same model code",
    "described_code": "the model code is in the description",
    "same_capacity": "same capacity",
    "same_amount": "same size or rating",
    "same_colour": "same colour",
    "same_specification": "a specification agrees",
    "accessory": "sells an accessory ({accessory})",
    "only_fits": "only fits this product",
    "missing_accessory": "the product is an accessory",
    "other_brand": "another brand",
    "other_kind": "another kind of product",
    "named_within_longer": "names a longer model",
    "other_named": "names another model",
    "longer_model": "the model's name goes on",
    "extra_variant": "adds a variant, such as Pro",
    "missing_variant": "lacks the product's variant",
    "extra_terms": "sold on other terms",
    "missing_terms": "lacks the product's terms of sale",
    "other_generation": "another number in the model's name",
    "other_model_field": "states another model",
    "brand_only": "the product's title names no model",
    "part_first": "sells a part",
    "cheap_part": "sells a part, at a part's price",
    "other_code": "another model code",
    "missing_code": "lacks the model code",
    "missing_number": "lacks a number of the product's",
    "other_capacity": "another capacity",
    "other_amount": "another size or rating",
    "other_pack": "another pack count",
    "other_weight": "another weight or volume",
    "other_edition": "another edition",
    "other_series": "the model's name is part of another's",
    "new_brand": "an unknown name stands in the brand's place",
    "other_size": "the catalogue lists this model by size",
    "unstated_size": "does not say which size or capacity",
    "other_network": "another network",
    "other_colour": "another colour",
    "other_specification": "a specification differs",
    "far_cheaper": "far below the catalogue's price",
    "far_below_others": "far below the other offers' prices",
}
_TOLD = [(NAMES.index(name), abs(WEIGHTS[name]), phrase) for name, phrase in _PHRASES.items()]
_COSINE, _COVERED = NAMES.index("cosine"), NAMES.index("covered")


def evidence(offer: ParsedTitle, features: Floats) -> tuple[str, ...]:
    """What speaks for the link, what speaks against it, and how alike the titles are."""
    values = features.tolist()
    told = [phrase for column, weight, phrase in _TOLD if values[column] * weight >= MIN_WEIGHT]
    return (
        *(phrase.format(accessory=offer.sold.accessory) if "{" in phrase else phrase for phrase in told),
        f"holds {values[_COVERED]:.0%} of the product's title",
        f"titles {values[_COSINE]:.0%} alike",
    )
