"""Candidate pairs of offer and product, with their features."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from gleanery.matching.features import OfferComparison, PairFeatures
from gleanery.matching.items import MatchItem
from gleanery.matching.models import ModelMention, Models
from gleanery.matching.neighbours import Floats, Matrix, Numbers, nearest, similarities, vectors
from gleanery.matching.title_parser import ParsedTitle, TitleReader
from gleanery.matching.vocabulary import MatchingVocabulary

NEAREST = 10
"""Candidates by TF-IDF for each offer, besides those that the tries find."""


@dataclass(frozen=True)
class Pairs:
    """Candidate pairs as arrays, one row for each. An offer's pairs are adjacent."""

    offers: list[ParsedTitle]
    products: list[ParsedTitle]
    """A product with several names is here once for each."""
    offer: Numbers
    product: Numbers
    signs: Floats
    cosine: Floats
    missing: Matrix
    """How far each word of the product is missing from the offer."""
    extra: Matrix
    """The offer's words that the product lacks."""
    offer_words: Matrix
    product_words: Matrix
    is_character: Floats
    """For each word, whether it is one Chinese character."""
    offer_vectors: Matrix
    bundles: dict[int, list[list[int]]]
    """For an offer of several things, the products that each may be."""

    def sign(self, name: str) -> Floats:
        return self.signs[:, PairFeatures._fields.index(name)]

    @cached_property
    def bounds(self) -> Numbers:
        """Where each offer's pairs begin, and where the last one's end."""
        return np.searchsorted(self.offer, np.arange(len(self.offers) + 1))

    @cached_property
    def product_ids(self) -> list[str]:
        return [product.item.id for product in self.products]

    @cached_property
    def catalog_row(self) -> Numbers:
        """Each pair's product, as a number that all its names share."""
        return np.unique(self.product_ids, return_inverse=True)[1][self.product]


class _Rows:
    """A sparse matrix, built row by row."""

    def __init__(self) -> None:
        self._columns, self._values, self._ends = array("i"), array("f"), array("i", [0])

    def add(self, columns: list[int], values: Iterable[float] | None = None) -> None:
        self._columns.extend(columns)
        self._values.extend([1.0] * len(columns) if values is None else values)
        self._ends.append(len(self._columns))

    def matrix(self, width: int) -> Matrix:
        parts = tuple(map(np.asarray, (self._values, self._columns, self._ends)))
        return sparse.csr_array(parts, shape=(len(self._ends) - 1, width))


def pair_up(catalog: Sequence[MatchItem], offered: Sequence[MatchItem], vocabulary: MatchingVocabulary) -> Pairs:
    reader = TitleReader(vocabulary, catalog)
    catalog, offered = _with_currencies(catalog, offered)
    products = [wording for item in catalog for wording in _names_of(reader, item)]
    reader.learn_series(products)
    offers = [reader.read(item) for item in offered]
    models = Models(reader, products)
    product_vectors, offer_vectors = vectors(products, offers)
    columns = {
        word: at for at, word in enumerate(dict.fromkeys(w for each in (*products, *offers) for w in each.words))
    }
    offer_numbers, product_numbers, signs = array("i"), array("i"), array("f")
    missing, extra, bundles = _Rows(), _Rows(), {}
    for at, (offer, near) in enumerate(zip(offers, nearest(offer_vectors, product_vectors, NEAREST), strict=True)):
        mentions, stated = models.mentions(offer), models.stated(offer)
        longest = [mention for mention in mentions if mention.is_longest]
        if things := _bundled(reader, offer, longest):
            bundles[at] = things
        comparison = OfferComparison(reader, offer, mentions, stated)
        named = [number for mention in reversed(longest) for number in mention.products]
        for number in {products[number].item.id: number for number in reversed([*named, *stated, *near])}.values():
            product = products[number]
            offer_numbers.append(at)
            product_numbers.append(number)
            signs.extend(comparison.signs(number, product, models.dividing_units.get(number, ())))
            lacks = {columns[word]: lack for word in product.words if (lack := 1 - comparison.search.credit(word))}
            missing.add(list(lacks), lacks.values())
            extra.add([columns[word] for word in _extra_words(offer, product)])
    left, right = np.asarray(offer_numbers, np.intp), np.asarray(product_numbers, np.intp)
    return Pairs(
        offers=offers,
        products=products,
        offer=left,
        product=right,
        signs=np.asarray(signs).reshape(-1, len(PairFeatures._fields)),
        cosine=similarities(offer_vectors, product_vectors, left, right),
        missing=missing.matrix(len(columns)),
        extra=extra.matrix(len(columns)),
        offer_words=_words(offers, columns),
        product_words=_words(products, columns),
        is_character=np.array([len(word) == 1 and not word.isascii() for word in columns], np.float32),
        offer_vectors=offer_vectors,
        bundles=bundles,
    )


def _with_currencies(
    catalog: Sequence[MatchItem], offers: Sequence[MatchItem]
) -> tuple[list[MatchItem], list[MatchItem]]:
    """A price without a currency is taken to be in the one that most prices have."""
    counts = Counter(item.currency for item in (*offers, *catalog) if item.currency)
    usual = max(counts, key=counts.__getitem__, default="")

    def filled(item: MatchItem) -> MatchItem:
        return replace(item, currency=usual) if usual and item.price and not item.currency else item

    return list(map(filled, catalog)), list(map(filled, offers))


def _names_of(reader: TitleReader, product: MatchItem) -> list[ParsedTitle]:
    """A product's parsed names. `Alpha K9 / Alpha K10` gives two, because both parts begin with the same word."""
    if " / " in product.title:
        names = [reader.read(product, part) for part in product.title.split(" / ")]
        if all(name.pieces for name in names) and len({name.pieces[0] for name in names}) == 1:
            return names
    return [reader.read(product)]


def _extra_words(offer: ParsedTitle, product: ParsedTitle) -> list[str]:
    held = {*product.words, *product.pieces, *product.brands, *product.models}
    return [word for word in offer.words if word not in held and (len(word) < 3 or word not in product.compact)]


def _bundled(reader: TitleReader, offer: ParsedTitle, mentions: Sequence[ModelMention]) -> list[list[int]]:
    things: list[list[int]] = []
    for mention in mentions:
        if not any(set(mention.products) & set(thing) for thing in things):
            things.append(mention.products)
    if len(things) < 2:
        return []
    is_joined = " + " in offer.plain or (reader.joiner.search(offer.plain) and reader.bundle.search(offer.plain))
    return things if is_joined else []


def _words(wordings: Sequence[ParsedTitle], columns: dict[str, int]) -> Matrix:
    rows = _Rows()
    for wording in wordings:
        rows.add([columns[word] for word in wording.words])
    return rows.matrix(len(columns))
