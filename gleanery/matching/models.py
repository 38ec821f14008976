"""The model trie: where a title names the catalogue's models."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gleanery.matching.title_parser import ParsedTitle, TitleReader
from gleanery.matching.tokenizer import Gap
from gleanery.matching.trie import Trie

MAX_NAME_LENGTH = 32
"""A longer title is no model's name, and only TF-IDF finds it."""
MIN_UNBRANDED_LENGTH = {False: 4, True: 8}
"""Shorter names mean nothing without their brand: X5, and of those that are only letters, Smart."""
MAX_NAMESAKES = 60
"""A name that more products share says too little to make them all candidates."""


class ModelMention(NamedTuple):
    start: int
    end: int
    """In pieces."""
    products: list[int]
    is_longest: bool
    """No longer name covers it."""


class Models:
    def __init__(self, reader: TitleReader, products: Sequence[ParsedTitle]) -> None:
        self._products = products
        self._trie = Trie()
        families: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for number, product in enumerate(products):
            names = reader.names(product)
            families[product.brands, *names[:1]].append(number)
            for name in names:
                if len(name) <= MAX_NAME_LENGTH:
                    self._trie.add(name, number)
        self.dividing_units = {
            number: units
            for family in families.values()
            if (units := _dividing_units([products[number] for number in family]))
            for number in family
        }
        """For a product whose model the catalogue lists in several sizes or capacities, their units."""

    def mentions(self, offer: ParsedTitle) -> list[ModelMention]:
        """The models in a title, in its order, each with those of its products that have one of the title's brands."""
        found = [
            (start, end, products)
            for start, gap in enumerate(offer.gaps)
            if gap != Gap.NONE
            for end, numbers in self._trie.scan(offer.pieces, start)
            if (products := self._of_brand(offer, numbers, "".join(offer.pieces[start:end])))
        ]
        return [
            ModelMention(
                start, end, products, not any(a <= start and end <= b and b - a > end - start for a, b, _ in found)
            )
            for start, end, products in found
        ]

    def stated(self, offer: ParsedTitle) -> list[int]:
        """The products that the offer's own model field names."""
        hits = ((model, numbers) for model in offer.models for _, numbers in self._trie.scan((model,), 0))
        return [number for model, numbers in hits for number in self._of_brand(offer, numbers, model)]

    def _of_brand(self, offer: ParsedTitle, numbers: list[int], name: str) -> list[int]:
        is_telling = len(name) >= MIN_UNBRANDED_LENGTH[name.isalpha()]
        fitting = [
            number
            for number in numbers
            if not (brands := self._products[number].brands).isdisjoint(offer.brands)
            or (is_telling and not (brands and offer.leading_brands))
        ]
        return fitting if len(fitting) <= MAX_NAMESAKES else []


def _dividing_units(family: Sequence[ParsedTitle]) -> list[str]:
    amounts = {amount for product in family for amount in product.amounts.items() if amount[0] != "network"}
    return [unit for unit, count in Counter(unit for unit, _ in amounts).items() if count > 1]
