"""The features of a pair of offer and product."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from gleanery.matching import facts
from gleanery.matching.codes import LONG_CODE, nearness, telling
from gleanery.matching.models import ModelMention
from gleanery.matching.title_parser import ParsedTitle, TitleReader
from gleanery.matching.title_search import TitleSearch
from gleanery.matching.tokenizer import Gap

FITS_REACH = 16
"""How many characters before a model the word `for` may stand, which leaves room for a brand."""
SIMILAR_PRICE_GAP = 0.4
"""Within a factor of 1.5. A case does not cost what its phone does, so there an accessory's word means little."""
OPTION_START = 0.5
"""A model named after this share of a title is the option that the buyer chose; otherwise the first one counts."""
RIVAL_CODE_LIKENESS = 0.4
"""A code less alike than this is more likely the shop's own number than another model's."""

_EDITION = re.compile(r"(?:[45]g)?([\u3400-\u9fff]{2,4}版)")
_HAN_NAME = re.compile(r"[\u3400-\u9fff]{2,4}")


class PairFeatures(NamedTuple):
    """A pair's features, each from 0 to 1 except `price_gap`. `evidence.py` describes most of them in words."""

    same_brand: float
    other_brand: float
    other_kind: float
    named: float
    chosen: float
    named_within_longer: float
    other_named: float
    brand_only: float
    longer_model: float
    extra_variant: float
    missing_variant: float
    extra_terms: float
    missing_terms: float
    same_code: float
    near_code: float
    other_code: float
    missing_code: float
    code_likeness: float
    described_code: float
    other_model_field: float
    missing_number: float
    other_number: float
    other_generation: float
    same_capacity: float
    other_capacity: float
    same_amount: float
    other_amount: float
    other_network: float
    other_size: float
    unstated_size: float
    same_colour: float
    other_colour: float
    same_specification: float
    other_specification: float
    same_barcode: float
    accessory: float
    missing_accessory: float
    part: float
    part_first: float
    only_fits: float
    has_prices: float
    price_gap: float
    far_cheaper: float
    token_likeness: float
    order_likeness: float
    other_pack: float
    other_weight: float
    other_edition: float
    new_brand: float
    other_series: float


class OfferComparison:
    """One offer, ready to be compared with its candidates."""

    def __init__(
        self, reader: TitleReader, offer: ParsedTitle, mentions: Sequence[ModelMention], stated: Sequence[int]
    ) -> None:
        self._reader, self._offer, self._mentions, self._stated = reader, offer, mentions, stated
        self._variants = reader.cutter.variants
        self.search = TitleSearch(offer)
        self._text = " ".join(offer.words)
        self._terms = reader.terms.intersection(offer.words)
        self._numbers = {piece for piece in offer.pieces if piece[-1].isdigit()}
        self._couples = set(pairwise(offer.pieces))
        self._numbered = {first for first, second in self._couples if second.isdigit()}
        self._whole = [each for each in mentions if each.is_longest and not self._goes_on(each.end)]
        options = [each for each in self._whole if each.start > OPTION_START * len(offer.pieces)]
        self._chosen = [number for each in options[-1:] or self._whole[:1] for number in each.products]
        self._unspaced = offer.plain.replace(" ", "")
        fits = reader.fits.search(offer.plain)
        self._fits_at = len(offer.plain[: fits.end()].replace(" ", "")) if fits else 0

    def signs(self, number: int, product: ParsedTitle, dividing_units: Sequence[str]) -> PairFeatures:
        offer = self._offer
        is_same_brand = not offer.brands.isdisjoint(product.brands)
        own = [mention for mention in self._mentions if number in mention.products]
        is_named = number in self._stated or any(mention in self._whole for mention in own)
        terms = self._reader.terms.intersection(product.words)
        codes = self._code_signs(product, is_named)
        prices = facts.price_signs(offer, product)
        return PairFeatures(
            is_same_brand,
            not is_same_brand and bool(offer.leading_brands and product.brands),
            bool(offer.kinds and product.kinds) and offer.kinds.isdisjoint(product.kinds),
            is_named,
            number in self._chosen,
            bool(own) and not any(mention.is_longest for mention in own),
            not is_named and bool(self._whole or self._stated),
            not is_named and all(word in product.brands or word in self._variants for word in product.words),
            *self._variant_signs(product, own),
            not self._terms <= terms,
            not terms <= self._terms,
            *codes,
            *self._number_signs(product, is_named, same_code=codes[0]),
            *facts.amount_signs(offer, product, dividing_units),
            *facts.colour_signs(offer, product),
            *facts.specification_signs(offer, product),
            *self._accessory_signs(product, 0.2 if prices[0] and prices[1] < SIMILAR_PRICE_GAP else 1.0),
            *prices,
            fuzz.token_set_ratio(self._text, " ".join(product.words)) / 100,
            Indel.normalized_similarity(offer.compact[: len(product.compact) + 4], product.compact),
            *facts.size_signs(offer, product),
            self._adds_edition(product, own),
            bool(own) and not is_same_brand and self._has_new_brand(product, own[0]),
            bool(own) and all(self._is_within_other_name(product, mention) for mention in own),
        )

    def _is_within_other_name(self, product: ParsedTitle, mention: ModelMention) -> bool:
        """Whether the model's name is only part of another: 11 Pro in Note 11 Pro, Neo in Neo5, or a sub-brand's Z5."""
        if self._offer.plain.isascii():  # English titles put sizes and versions there: View 5.7 inch, Studio 6
            return False
        pieces = self._offer.pieces
        first, last = pieces[mention.start], pieces[mention.end - 1]
        before = pieces[mention.start - 1] if mention.start else ""
        after = pieces[mention.end] if mention.end < len(pieces) else ""
        series = self._reader.series
        is_numbered = after.isdigit() and len(after) < 3 and not self._counts_something(mention.end)
        if last in series and last.isascii() and len(last) > 1 and is_numbered:
            return after not in product.pieces
        if before in product.pieces or before in product.brands or first in product.brands:
            return False
        is_sub_brand = before in self._offer.brands and bool(product.brands)
        return is_sub_brand or (first.isdigit() and before in series)

    def _counts_something(self, at: int) -> bool:
        """Whether a number belongs to the Chinese word after it, as in 12期免息, and not to the name before it."""
        offer = self._offer
        following = "".join(offer.pieces[at : at + 2])
        return offer.gaps[at] != Gap.NONE and not following.isascii() and f" {following}" in offer.plain

    def _adds_edition(self, product: ParsedTitle, own: Sequence[ModelMention]) -> bool:
        """Whether an edition that the vocabulary need not know, such as 竞技版, follows the model's name."""
        if "版" not in self._offer.plain:
            return False
        numbered = (word for word in product.words if word.isascii() and word[0].isalpha() and not word.isalpha())
        ends = [each.end for each in own] or [span[1] for word in numbered if (span := self.search.span(word))]
        found = ends and _EDITION.match("".join(self._offer.pieces[ends[-1] :][:6]))
        if not found or found[1] in product.compact or self._reader.sale_word.search(found[1]):
            return False
        return found[1] in self._offer.plain and not self._reader.unnamed.search(found[1])

    def _has_new_brand(self, product: ParsedTitle, mention: ModelMention) -> bool:
        """Whether one unknown Chinese name opens the title, in the place of the product's Chinese brand."""
        if self._offer.brands or not _HAN_NAME.match(product.item.brand or product.plain) or not product.brands:
            return False
        head = self._reader.unnamed.sub("", "".join(self._offer.pieces[: mention.start]))
        is_name = _HAN_NAME.fullmatch(head) and self._offer.plain.lstrip().startswith(head)
        return bool(is_name) and head not in product.plain and not self._reader.sale_word.search(head)

    def _goes_on(self, end: int) -> bool:
        """Whether a name that ends here is only the start of another, or one that the offer compares itself with."""
        after = self._offer.pieces[end : end + 4]
        is_compared = "".join(after).startswith(self._reader.comparisons)
        return bool(self.search.suffix(end)) or is_compared or not self._variants.isdisjoint(after[:1])

    def _variant_signs(self, product: ParsedTitle, own: Sequence[ModelMention]) -> tuple[float, bool, float]:
        pieces, search = self._offer.pieces, self.search
        found = [
            (word, span[1]) for word in product.words if word not in product.brands and (span := search.span(word))
        ]
        ends = [own[-1].end] if own else [end for word, end in found if word.isascii()]
        following = {pieces[end] for end in ends if end < len(pieces)}
        longer = [
            0.5 if sum(map(str.isdigit, word)) > 2 else 1.0  # A310F is an A310 more often than K9s is a K9
            for word, end in found
            if (suffix := search.suffix(end)) and word not in self._offer.words and word + suffix not in product.compact
            if (bool(own) and end == own[-1].end if word.isalpha() else len(word) < LONG_CODE)
        ]
        if (
            own
            and pieces[own[-1].end - 1].isalpha()
            and any(len(piece) == 1 and piece.isdigit() for piece in following)
        ):
            longer.append(0.7)
        lacks = () if own else (self._lack(word, product) for word in product.variants)
        added = (following & self._variants).difference(product.pieces)
        is_extra = any(len(word) < 4 or word not in product.compact for word in added)  # CMKMINI holds its Mini
        return max(longer, default=0.0), is_extra, max(lacks, default=0.0)

    def _lack(self, variant: str, product: ParsedTitle) -> float:
        """How far the offer lacks a variant word: 0 if it follows a piece of the product's name, 1 if it is absent.

        Elsewhere it counts in part, since 骁龙888 Plus does not make a phone a Plus.
        """
        span = self.search.span(variant)
        return 1.0 if not span else 0.0 if self._offer.pieces[span[0] - 1] in product.pieces else 0.4

    def _code_signs(
        self, product: ParsedTitle, is_named: bool
    ) -> tuple[float, float, float, float, float, float, float]:
        offer = self._offer
        if not (offer.codes or product.codes):
            return 0, 0, 0, 0, 0, 0, 0
        same = [code for code in product.codes if code in offer.models or self.search.span(code)]
        same += [code for code in offer.codes if len(code) > 4 and code in product.compact and code not in same]
        best = max(map(telling, same), default=0.0)
        own = [code for code in product.codes if not any(code in other for other in same)]
        pairs = [
            (code, theirs)
            for theirs in offer.codes
            if theirs not in product.compact and theirs not in same
            for code in own
        ]
        near = max((nearness(*pair) * telling(min(pair, key=len)) for pair in pairs), default=0.0)
        likeness = max((Indel.normalized_similarity(*pair) for pair in pairs), default=0.0)
        described = [code for code in offer.codes if code in product.description]
        described += [code for code in product.codes if code in offer.description]
        lacking = max((telling(code) for code in own if code in product.compact), default=0.0)
        is_rival = not (near or is_named) and likeness >= RIVAL_CODE_LIKENESS
        return (
            best,
            max(0.0, near - best),
            max(map(telling, own)) * (1 - best / 2) * (1 - best) if is_rival else 0.0,
            0.0 if near else max(0.0, lacking - best),
            likeness,
            max(0.0, max(map(telling, described), default=0.0) - best),
            bool(offer.models and product.models) and not (near or is_named or same),
        )

    def _number_signs(self, product: ParsedTitle, is_named: bool, same_code: float) -> tuple[float, float, float]:
        """Features for the product's numbers that the offer lacks.

        Beside a shared model code they weigh less, being more often a socket or a year than a model.
        """
        missing = [
            word
            for word in product.words
            if len(word) < LONG_CODE and word[-1].isdigit() and self.search.credit(word) < 0.5
        ]
        is_other_generation = not is_named and any(
            couple[0] in self._numbered and couple[1].isdigit() and couple not in self._couples
            for couple in pairwise(product.pieces)
        )
        weight = bool(missing) * (1 - same_code)
        return weight, weight * (not self._numbers.issubset(product.pieces)), is_other_generation * (1 - same_code / 2)

    def _accessory_signs(self, product: ParsedTitle, weight: float) -> tuple[float, float, float, float, float]:
        accessory, part = self._offer.sold
        if product.sold.accessory:
            return 0, not accessory and self.search.credit(product.sold.accessory.replace(" ", "")) < 0.5, 0, 0, 0
        if not (accessory or part or self._fits_at):
            return 0, 0, 0, 0, 0
        word = accessory.replace(" ", "")
        degree = 0.0 if word in product.compact else 0.3 if word in product.description else 1.0
        is_part = not (product.sold.part or part in product.plain or part.replace(" ", "") in product.description)
        places = (self._unspaced.find(word) for word in product.words if word not in product.brands and len(word) > 1)
        named_at = min((at for at in places if at >= 0), default=-1)
        only_fits = self._fits_at and 0 <= named_at - self._fits_at <= FITS_REACH
        return (
            weight * degree,
            0,
            is_part,
            weight * (is_part and self._unspaced.find(part.replace(" ", "")) < named_at),
            weight
            * bool(only_fits and not self._reader.fits.search(product.plain))
            * (0.5 if product.sold.part else 1),
        )
