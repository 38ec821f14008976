"""Parsing a title: its brand, model codes, amounts, variant words, and whether it sells an accessory."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile
from sys import intern

from gleanery.matching.accessories import Accessories, SoldItem
from gleanery.matching.brands import Brands
from gleanery.matching.codes import is_code
from gleanery.matching.items import MatchItem
from gleanery.matching.tokenizer import Gap, Tokenizer, any_of
from gleanery.matching.vocabulary import MatchingVocabulary
from gleanery.text.normal import fold, label_key

BRAND_REACH = 4
"""A brand among this many first pieces is the seller's claim; a later one may be that of a part."""
MAX_DESCRIPTION_LENGTH = 600
MAX_MODELS = 12

_EDITION = re.compile(r"(?<![\u3400-\u9fff])[\u3400-\u9fff]{2,5}版")
_BETWEEN_MODELS = re.compile(r"[;；,，、|]| / ")
_NOT_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class ParsedTitle:
    item: MatchItem
    plain: str
    pieces: tuple[str, ...]
    gaps: bytes
    compact: str
    """The pieces without gaps, in which C6-00 and c600 are the same."""
    words: tuple[str, ...]
    """Each run of pieces without a gap, once."""
    codes: tuple[str, ...]
    """The words, hyphenated words and models that look like a maker's code."""
    models: tuple[str, ...]
    """The model column's names, compact."""
    brands: frozenset[str]
    leading_brands: frozenset[str]
    amounts: Mapping[str, tuple[float, ...]]
    specifications: Mapping[str, str]
    kinds: frozenset[str]
    colours: frozenset[str]
    variants: frozenset[str]
    """The variant words in the name, which ends at the first amount."""
    sold: SoldItem
    description: str
    """Compact."""


class TitleReader:
    """Parses titles, using the vocabulary and the brands and editions found in the catalogue."""

    def __init__(self, vocabulary: MatchingVocabulary, products: Sequence[MatchItem]) -> None:
        self.brands = Brands(vocabulary, products)
        editions = {word for product in products for word in _EDITION.findall(product.title)} - {*vocabulary.ignored}
        latin_brands = (name for name in map(label_key, vocabulary.brands) if name.isascii())
        self.cutter = Tokenizer(vocabulary, editions, latin_brands)
        self.terms = frozenset(map(fold, vocabulary.terms))
        self._colours = frozenset(map(fold, vocabulary.colours))
        self.fits = re.compile(any_of(vocabulary.fits))
        self.comparisons = tuple(map(label_key, vocabulary.comparisons))
        self.bundle = re.compile(any_of(vocabulary.bundles))
        self.joiner = re.compile(any_of(vocabulary.joiners))
        self._kinds = {fold(word): kind for kind, words in vocabulary.kinds.items() for word in words}
        self._kind = re.compile(any_of(self._kinds))
        sale_words = (*vocabulary.conditions.values(), *vocabulary.offer_kinds.values(), vocabulary.fits)
        self.sale_word = re.compile(any_of(word for words in sale_words for word in words))
        self.unnamed = re.compile(any_of([*self._kinds, *vocabulary.ignored, *vocabulary.colours]))
        self._accessories = Accessories(vocabulary)
        self._labels = {
            label_key(label): name for name, labels in vocabulary.specifications.items() for label in (name, *labels)
        }
        self._measured = frozenset(vocabulary.specifications)
        for label in {label_key(label) for product in products for label in product.specifications}:
            self._labels.setdefault(label, label)
        self._shared = lru_cache(maxsize=None)(lambda names: names)  # few different sets serve all the titles
        self._brands_of = lru_cache(maxsize=None)(self.brands.of_cell)
        self.series: frozenset[str] = frozenset()
        """The words that the catalogue numbers, such as Note. `learn_series` sets them."""

    def learn_series(self, products: Sequence[ParsedTitle]) -> None:
        self.series = frozenset(
            word
            for product in products
            for word, number in pairwise(product.pieces)
            if word.isalpha() and number.isdigit() and len(number) < 3 and word not in product.brands
        )

    def read(self, item: MatchItem, title: str | None = None) -> ParsedTitle:
        plain = self.cutter.plain(item.title if title is None else title)
        pieces, gaps, amounts = self.cutter.cut(plain)
        pieces, gaps, places = self.brands.rewrite(pieces, gaps)
        words = _runs(pieces, gaps, Gap.HYPHEN)
        compounds = _runs(pieces, gaps, Gap.SPACE) if Gap.HYPHEN in gaps else ()
        stated = self._brands_of(item.brand) | self.brands.of_lines(pieces)
        specifications = self._specifications(item)
        models = self._models(item.model)
        category = fold(item.category)
        colours = {*words, *specifications.get("colour", "").split()} & self._colours
        name = takewhile(lambda piece: piece not in amounts, pieces)
        return ParsedTitle(
            item=item,
            plain=plain,
            pieces=tuple(pieces),
            gaps=bytes(gaps),
            compact="".join(pieces),
            words=words,
            codes=tuple(
                word for word in dict.fromkeys((*words, *compounds, *models)) if is_code(word) and word not in amounts
            ),
            models=models,
            brands=self._shared(frozenset((*stated, *places.values()))),
            leading_brands=self._shared(frozenset((*stated, *(b for at, b in places.items() if at < BRAND_REACH)))),
            amounts=self._amounts(amounts.values(), specifications),
            specifications=specifications,
            kinds=self._shared(frozenset(self._kinds[word] for word in self._kind.findall(f"{plain} {category}"))),
            colours=self._shared(frozenset(colours)),
            variants=self._shared(self.cutter.variants.intersection(name)),
            sold=self._shared(self._accessories.sold(f"{plain} | {category}")),
            description=_NOT_WORD.sub("", fold(item.description[:MAX_DESCRIPTION_LENGTH])),
        )

    def names(self, product: ParsedTitle) -> list[str]:
        """What offers may call a product: its title without brand, kind, colour and amounts, and its models."""
        pieces, gaps, amounts = self.cutter.cut(self.unnamed.sub(" ", product.plain))
        pieces, _, places = self.brands.rewrite(pieces, gaps)
        core = "".join(piece for at, piece in enumerate(pieces) if at not in places and piece not in amounts)
        brands = [places[max(places)]] if places else sorted(product.brands)
        cores = [name for name in dict.fromkeys((core, *product.models)) if name]
        standing_alone = [name for name in cores if self._is_telling(name)]
        return [*standing_alone, *(brand + name for name in cores if name == core or len(name) < 4 for brand in brands)]

    def _is_telling(self, name: str) -> bool:
        """Whether a name identifies a model without its brand just before it. 50, GT and Pro do not."""
        return name not in self.cutter.variants and len(name) >= (4 if name.isdigit() else 3 if name.isalpha() else 2)

    def _models(self, cell: str) -> tuple[str, ...]:
        names = _BETWEEN_MODELS.split(cell)[:MAX_MODELS] if cell else ()
        return tuple(filter(None, ("".join(self.cutter.cut(self.cutter.plain(name))[0]) for name in names)))

    def _specifications(self, item: MatchItem) -> dict[str, str]:
        labelled = ((self._labels.get(label_key(label)), value) for label, value in item.specifications.items())
        return {name: self.cutter.plain(value).strip() for name, value in labelled if name and value}

    def _amounts(
        self, titled: Iterable[tuple[str, float]], specifications: Mapping[str, str]
    ) -> dict[str, tuple[float, ...]]:
        """Amounts by unit. The title overrides the specifications, which describe only one of a page's variants."""
        values = (value for name, value in specifications.items() if name in self._measured)
        specified = [amount for value in values for amount in self.cutter.cut(value)[2].values()]
        return _by_unit(specified) | _by_unit(titled)


def _runs(pieces: Sequence[str], gaps: Sequence[Gap], wide: Gap) -> tuple[str, ...]:
    joined = "".join(f" {piece}" if gap >= wide else piece for piece, gap in zip(pieces, gaps, strict=True))
    return tuple(dict.fromkeys(map(intern, joined.split())))


def _by_unit(amounts: Iterable[tuple[str, float]]) -> dict[str, tuple[float, ...]]:
    found: dict[str, tuple[float, ...]] = {}
    for unit, number in amounts:
        found[unit] = (*found.get(unit, ()), number)
    return found
