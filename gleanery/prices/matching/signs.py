"""The signs that one offer is, or is not, one product."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from gleanery.prices.matching.models import Mention
from gleanery.prices.matching.pieces import Gap
from gleanery.prices.matching.wording import TitleReader, Wording, is_code

LONG_CODE = 6
"""From this length on, letters added to a code mostly tell a colour or a market; to a shorter one, another model."""
FITS_REACH = 16
"""How many characters before a model the word `for` may stand, which leaves room for a brand."""
CHEAP_RATIO = 4
"""No shop sells the same thing for less than a quarter of its usual price."""

_DIGITS = re.compile(r"\d+")


class Signs(NamedTuple):
    """Each is from 0 to 1 unless it says otherwise."""

    same_brand: float
    other_brand: float
    other_kind: float
    named: float
    named_last: float
    named_within_longer: float
    other_named: float
    longer_model: float
    extra_variant: float
    missing_variant: float
    other_terms: float
    same_code: float
    near_code: float
    other_code: float
    missing_code: float
    code_likeness: float
    described_code: float
    missing_number: float
    other_number: float
    same_capacity: float
    other_capacity: float
    same_amount: float
    other_amount: float
    other_network: float
    same_colour: float
    other_colour: float
    same_specification: float
    other_specification: float
    same_barcode: float
    accessory: float
    missing_accessory: float
    part: float
    only_fits: float
    has_prices: float
    price_gap: float
    """The size of the logarithm of the prices' ratio, up to 3."""
    far_cheaper: float
    token_likeness: float
    order_likeness: float


class Comparison:
    """One offer, ready to be compared with its candidates."""

    def __init__(self, reader: TitleReader, offer: Wording, mentions: Sequence[Mention], stated: Sequence[int]) -> None:
        self._reader, self._offer, self._mentions, self._stated = reader, offer, mentions, stated
        self._words = frozenset(offer.words)
        self._text = " ".join(offer.words)
        self._piece_at = {0: 0}
        offset = 0
        for number, piece in enumerate(offer.pieces, 1):
            offset += len(piece)
            self._piece_at[offset] = number
        self._codes = [*offer.codes, *filter(is_code, offer.models)]
        self._numbers = {piece for piece in offer.pieces if piece[-1].isdigit()}
        self._colours = reader.colours & self._words
        self._whole = [mention for mention in mentions if mention.is_longest and not self._suffix(mention.end)]
        self._fits = reader.fits.search(offer.plain)
        self._spans: dict[str, tuple[int, int] | None] = {}
        self._credits: dict[str, float] = {}

    def credit(self, word: str) -> float:
        """How surely the offer holds one of a product's words."""
        if word in self._words:
            return 1.0
        if word not in self._credits:
            self._credits[word] = self._credit(word)
        return self._credits[word]

    def signs(self, number: int, product: Wording) -> Signs:
        offer, text = self._offer, " ".join(product.words)
        is_same_brand = not offer.brands.isdisjoint(product.brands)
        return Signs(
            is_same_brand,
            not is_same_brand and bool(offer.leading_brands and product.brands),
            bool(offer.kinds and product.kinds) and offer.kinds.isdisjoint(product.kinds),
            *self._name_signs(number, product),
            *self._code_signs(product),
            *self._number_signs(product),
            *_amount_signs(offer, product),
            *_agreement(self._colours, self._reader.colours.intersection(product.words)),
            *_specification_signs(offer, product),
            *self._accessory_signs(product),
            *_price_signs(offer, product),
            fuzz.token_set_ratio(self._text, text) / 100,
            Indel.normalized_similarity(offer.compact[: len(product.compact) + 4], product.compact),
        )

    def _span(self, word: str) -> tuple[int, int] | None:
        """The first pieces that spell a word. A number does not count as the end of a longer word."""
        if word not in self._spans:
            compact, span = self._offer.compact, None
            at = compact.find(word)
            while at >= 0 and not span:
                start, end = self._piece_at.get(at), self._piece_at.get(at + len(word))
                if start is not None and end is not None:
                    span = (start, end)
                at = compact.find(word, at + 1)
            self._spans[word] = span
        return self._spans[word]

    def _credit(self, word: str) -> float:
        offer = self._offer
        if span := self._span(word):
            return 1.0 if len(word) > 2 or offer.gaps[span[0]] else 0.8
        if word in offer.brands or word in offer.models:
            return 1.0
        if len(word) < 4:
            return 0.0
        if word in offer.compact or word in offer.description:
            return 0.8
        if is_code(word):
            return 0.7 * any(_is_near(word, code) for code in self._codes)
        return 0.7 * bool(process.extractOne(word, offer.words, scorer=fuzz.ratio, score_cutoff=80))

    def _suffix(self, end: int) -> str:
        """What goes on without a gap where a name ends."""
        offer = self._offer
        return offer.pieces[end] if end < len(offer.pieces) and offer.gaps[end] == Gap.NONE else ""

    def _name_signs(self, number: int, product: Wording) -> tuple[float, ...]:
        pieces, variants = self._offer.pieces, self._reader.cutter.variants
        own = [mention for mention in self._mentions if number in mention.products]
        is_named = number in self._stated or any(mention in self._whole for mention in own)
        spans = [(word, span) for word in product.words if word not in product.brands and (span := self._span(word))]
        ends = [own[-1].end] if own else [end for word, (_, end) in spans if word.isascii()]
        following = {pieces[end] for end in ends if end < len(pieces)}
        is_longer = any(
            len(word) < LONG_CODE
            and not word.isalpha()
            and (suffix := self._suffix(end))
            and word + suffix not in product.compact
            for word, (_, end) in spans
            if word not in self._words
        )
        wanted = variants.intersection(product.pieces)
        return (
            is_named,
            is_named and bool(self._whole) and number in self._whole[-1].products,
            not is_named and any(not mention.is_longest for mention in own),
            not is_named and bool(self._whole or self._stated),
            is_longer,
            not (following & variants) <= wanted,
            0.0 if own else max((self._lack(word, product) for word in wanted), default=0.0),
            self._reader.terms & self._words != self._reader.terms.intersection(product.words),
        )

    def _lack(self, variant: str, product: Wording) -> float:
        """A variant word counts in full only after a piece of the product's: 骁龙888 Plus makes no phone a Plus."""
        span = self._span(variant)
        return 1.0 if not span else 0.0 if self._offer.pieces[span[0] - 1] in product.pieces else 0.4

    def _code_signs(self, product: Wording) -> tuple[float, ...]:
        codes = [*product.codes, *filter(is_code, product.models)]
        same = [code for code in codes if self._span(code) or code in self._offer.models]
        same += [code for code in self._codes if len(code) > 4 and code in product.compact and code not in same]
        best = max(map(_telling, same), default=0.0)
        own = [code for code in codes if code not in same and not any(code in other for other in same)]
        theirs = [code for code in self._codes if code not in product.compact and code not in same]
        pairs = [(first, second) for first in own for second in theirs]
        near = max((_telling(min(pair, key=len)) for pair in pairs if _is_near(*pair)), default=0.0)
        likeness = max((Indel.normalized_similarity(*pair) for pair in pairs), default=0.0)
        described = [code for code in self._codes if code in product.description]
        described += [code for code in codes if code in self._offer.description]
        lacking = max((_telling(code) for code in own if code in product.codes), default=0.0)
        return (
            best,
            max(0.0, near - best),
            0.0 if near or likeness < 0.4 else max(map(_telling, own)) * (1 - best / 2) * (1 - best),
            0.0 if near else max(0.0, lacking - best),
            likeness,
            max(0.0, max(map(_telling, described), default=0.0) - best),
        )

    def _number_signs(self, product: Wording) -> tuple[float, float]:
        numbers = [word for word in product.words if len(word) < LONG_CODE and word[-1].isdigit()]
        is_missing = any(self.credit(word) < 0.5 for word in numbers)
        return is_missing, is_missing and not self._numbers.issubset(product.pieces)

    def _accessory_signs(self, product: Wording) -> tuple[float, ...]:
        offer = self._offer
        is_accessory = bool(product.accessory or product.part)
        word = offer.accessory.replace(" ", "")
        return (
            0.0 if not word or is_accessory or word in product.compact else 0.3 if word in product.description else 1.0,
            bool(product.accessory) and not offer.accessory and self.credit(product.accessory.replace(" ", "")) < 0.5,
            bool(offer.part) and not is_accessory and offer.part not in product.plain,
            not is_accessory and self._only_fits(product),
        )

    def _only_fits(self, product: Wording) -> bool:
        """Whether the offer says `for` before it first names the product's model."""
        if not self._fits or self._reader.fits.search(product.plain):
            return False
        places = [
            at
            for word in product.words
            if word not in product.brands and len(word) > 1 and (at := self._offer.plain.find(word)) >= 0
        ]
        return bool(places) and 0 <= min(places) - self._fits.end() <= FITS_REACH


def _telling(code: str) -> float:
    """How unlikely two products are to share a code by chance."""
    return min(1.0, (len(code) - 2 - 1.5 * code.isdigit()) / 5)


def _is_near(first: str, second: str) -> bool:
    """One code holds the other, or they differ only in their last letters."""
    if len(first) > len(second):
        first, second = second, first
    if first in second:
        return _DIGITS.findall(first)[-1] in _DIGITS.findall(second)
    stem = first.rstrip("abcdefghijklmnopqrstuvwxyz")
    return len(stem) >= LONG_CODE and stem in second and _DIGITS.findall(first) == _DIGITS.findall(second)


def _agreement(first: frozenset[str], second: frozenset[str]) -> tuple[bool, bool]:
    is_shared = not first.isdisjoint(second)
    return is_shared, bool(first and second) and not is_shared


def _amount_signs(offer: Wording, product: Wording) -> tuple[float, ...]:
    verdicts = {
        unit: _is_same_capacity(theirs, own) if unit == "gb" else not set(own).isdisjoint(theirs)
        for unit, own in product.amounts.items()
        if (theirs := offer.amounts.get(unit))
    }
    capacity, is_other_network = verdicts.pop("gb", None), verdicts.get("network") is False
    others = [is_same for unit, is_same in verdicts.items() if is_same or unit != "network"]
    return capacity is True, capacity is False, any(others), not all(others), is_other_network


def _is_same_capacity(offered: tuple[float, ...], listed: tuple[float, ...]) -> bool:
    """A side that gives only the storage, or only the memory, agrees with one that gives both."""
    return set(listed) <= set(offered) or set(offered) <= set(listed)


def _specification_signs(offer: Wording, product: Wording) -> tuple[float, ...]:
    if not (offer.specifications and product.specifications):
        return 0, 0, 0
    verdicts = {
        name: _is_same_value(own, theirs)
        for name, own in product.specifications.items()
        if (theirs := offer.specifications.get(name)) and own.replace(" ", "") not in offer.compact
    }
    return any(verdicts.values()), not all(verdicts.values()), verdicts.get("barcode", False)


def _is_same_value(first: str, second: str) -> bool:
    if (numbers := _DIGITS.findall(first)) and (others := _DIGITS.findall(second)):
        return numbers[0].lstrip("0") == others[0].lstrip("0")
    return first in second or second in first


def _price_signs(offer: Wording, product: Wording) -> tuple[float, ...]:
    asked, usual = offer.item, product.item
    if not (asked.price and usual.price) or (usual.currency and asked.currency != usual.currency and asked.currency):
        return 0, 0, 0
    return 1, min(3.0, abs(math.log(asked.price / usual.price))), asked.price * CHEAP_RATIO < usual.price
