"""Telling a title that sells an accessory from one that only gives it away with the product."""

import re
from typing import NamedTuple

from gleanery.matching.tokenizer import any_of
from gleanery.matching.vocabulary import MatchingVocabulary
from gleanery.text.normal import fold

_JOINER = re.compile(r"\s*(?:[+&,、/]|and|和|及)\s*(?:\w+ )?|[\u3400-\u9fff+、/]{0,4}")


class SoldItem(NamedTuple):
    accessory: str
    """The first word for a thing that only serves another product, such as a case."""
    part: str
    """The first word for a thing that may as well be built in, such as a battery."""


class Accessories:
    def __init__(self, vocabulary: MatchingVocabulary) -> None:
        self._own_parts = frozenset(map(fold, vocabulary.own_parts))
        self._accessories = frozenset(map(fold, vocabulary.accessories))
        self._thing = re.compile(any_of([*self._accessories, *vocabulary.parts, *self._own_parts]))
        # A few characters or two words may stand between: 送原装钢化膜, with a leather case. 无 also begins 无线.
        self._gift = re.compile(rf"(?:{any_of(vocabulary.gifts)})(?: ?\w{{0,5}}|(?: [a-z\d-]+){{1,2}}[ -]?)$|无$")

    def sold(self, plain: str) -> SoldItem:
        accessory = part = ""
        start, is_gift = 0, False
        for found in self._thing.finditer(plain):
            word, before, start = found[0], plain[start : found.start()], found.end()
            is_gift = bool(self._gift.search(before[-40:]) or (is_gift and _JOINER.fullmatch(before)))
            if is_gift or word in self._own_parts:
                continue
            if word in self._accessories:
                accessory = accessory or word
            else:
                part = part or word
        return SoldItem(accessory, part)
