"""What one title says: its brand, model codes, amounts, variant words, and whether it sells an accessory."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from sys import intern

from gleanery.prices.matching.brands import Brands
from gleanery.prices.matching.items import Item
from gleanery.prices.matching.pieces import Cutter, Gap, any_of
from gleanery.prices.matching.vocabulary import Vocabulary
from gleanery.text.normal import fold, label_key

GIFT_REACH = {True: 24, False: 7}
"""How many characters before an accessory a word such as `with` may stand, in Latin text and in Chinese."""
BRAND_REACH = 4
"""A brand among this many first pieces is the seller's claim; a later one may be that of a part."""
MAX_DESCRIPTION_LENGTH = 600
MAX_MODELS = 12

_EDITION = re.compile(r"(?<![\u3400-\u9fff])[\u3400-\u9fff]{2,5}版")
_BETWEEN_MODELS = re.compile(r"[;；,，、|]| / ")
_HAS_DIGIT = re.compile(r"\d").search
_NOT_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Wording:
    item: Item
    plain: str
    pieces: tuple[str, ...]
    gaps: bytes
    compact: str
    """The pieces without gaps, in which C6-00 and c600 are the same."""
    words: tuple[str, ...]
    """Each run of pieces without a gap, once."""
    codes: tuple[str, ...]
    """The words and hyphenated words that look like a maker's code."""
    models: tuple[str, ...]
    """The model column's names, compact."""
    brands: frozenset[str]
    leading_brands: frozenset[str]
    amounts: Mapping[str, tuple[float, ...]]
    specifications: Mapping[str, str]
    kinds: frozenset[str]
    accessory: str
    part: str
    description: str
    """Compact."""


class TitleReader:
    """Reads titles with the vocabulary and with what the catalogue itself teaches: its brands and editions."""

    def __init__(self, vocabulary: Vocabulary, products: Sequence[Item]) -> None:
        self.brands = Brands(vocabulary, products)
        editions = {word for product in products for word in _EDITION.findall(product.title)} - {*vocabulary.ignored}
        latin_brands = (name for name in map(label_key, vocabulary.brands) if name.isascii())
        self.cutter = Cutter(vocabulary, editions, latin_brands)
        self.terms = frozenset(map(fold, vocabulary.terms))
        self.colours = frozenset(map(fold, vocabulary.colours))
        self.fits = re.compile(any_of(vocabulary.fits))
        self.bundle = re.compile(any_of(vocabulary.bundles))
        self._kinds = {fold(word): kind for kind, words in vocabulary.kinds.items() for word in words}
        self._kind = re.compile(any_of(self._kinds))
        self._unnamed = re.compile(any_of([*self._kinds, *vocabulary.ignored, *vocabulary.colours]))
        self._own_parts = frozenset(map(fold, vocabulary.own_parts))
        self._accessories = frozenset(map(fold, vocabulary.accessories))
        self._thing = re.compile(any_of([*self._accessories, *vocabulary.parts, *self._own_parts]))
        self._gift = re.compile(any_of(vocabulary.gifts))
        self._labels = {
            label_key(label): name for name, labels in vocabulary.specifications.items() for label in (name, *labels)
        }
        self._shared = lru_cache(maxsize=None)(lambda names: names)  # few different sets serve all the titles
        self._brands_of = lru_cache(maxsize=None)(self.brands.of_cell)

    def read(self, item: Item, title: str | None = None) -> Wording:
        plain = self.cutter.plain(item.title if title is None else title)
        pieces, gaps, amounts = self.cutter.cut(plain)
        pieces, gaps, places = self.brands.rewrite(pieces, gaps)
        words = _runs(pieces, gaps, Gap.HYPHEN)
        compounds = _runs(pieces, gaps, Gap.SPACE) if Gap.HYPHEN in gaps else ()
        stated = self._brands_of(item.brand) | self.brands.of_lines(pieces)
        specifications = self._specifications(item)
        accessory, part = self._accessory(plain)
        return Wording(
            item=item,
            plain=plain,
            pieces=tuple(pieces),
            gaps=bytes(gaps),
            compact="".join(pieces),
            words=words,
            codes=tuple(word for word in dict.fromkeys((*words, *compounds)) if is_code(word) and word not in amounts),
            models=self._models(item.model),
            brands=self._shared(frozenset((*stated, *places.values()))),
            leading_brands=self._shared(frozenset((*stated, *(b for at, b in places.items() if at < BRAND_REACH)))),
            amounts=self._amounts(amounts.values(), specifications),
            specifications=specifications,
            kinds=self._shared(frozenset(self._kinds[word] for word in self._kind.findall(f"{plain} {item.category}"))),
            accessory=accessory or self._accessory(fold(item.category))[0],
            part=part,
            description=_NOT_WORD.sub("", fold(item.description[:MAX_DESCRIPTION_LENGTH])),
        )

    def names(self, product: Wording) -> list[str]:
        """What offers may call a product: its title without brand, kind, colour and amounts, and its models."""
        pieces, gaps, amounts = self.cutter.cut(self._unnamed.sub(" ", product.plain))
        pieces, _, places = self.brands.rewrite(pieces, gaps)
        core = "".join(piece for at, piece in enumerate(pieces) if at not in places and piece not in amounts)
        brands = [places[max(places)]] if places else sorted(product.brands)
        cores = [name for name in dict.fromkeys((core, *product.models)) if name]
        standing_alone = [name for name in cores if len(name) > 1 and not (name.isdigit() and len(name) < 4)]
        return [*standing_alone, *(brand + name for name in cores if name == core or len(name) < 4 for brand in brands)]

    def _models(self, cell: str) -> tuple[str, ...]:
        names = _BETWEEN_MODELS.split(cell)[:MAX_MODELS] if cell else ()
        return tuple(filter(None, ("".join(self.cutter.cut(self.cutter.plain(name))[0]) for name in names)))

    def _specifications(self, item: Item) -> dict[str, str]:
        labelled = ((self._labels.get(label_key(label)), value) for label, value in item.specifications.items())
        return {name: self.cutter.plain(value).strip() for name, value in labelled if name and value}

    def _amounts(
        self, titled: Iterable[tuple[str, float]], specifications: Mapping[str, str]
    ) -> dict[str, tuple[float, ...]]:
        """The title wins over the specifications, which on a page with variants describe only one of them."""
        specified = [amount for value in specifications.values() for amount in self.cutter.cut(value)[2].values()]
        return _by_unit(specified) | _by_unit(titled)

    def _accessory(self, plain: str) -> tuple[str, str]:
        """The first accessory and the first part that the title sells rather than gives."""
        accessory = part = ""
        for found in self._thing.finditer(plain):
            word = found[0]
            reach = max(0, found.start() - GIFT_REACH[word.isascii()])
            if word in self._own_parts or self._gift.search(plain, reach, found.start()):
                continue
            if word in self._accessories:
                accessory = accessory or word
            else:
                part = part or word
        return accessory, part


def is_code(word: str) -> bool:
    return len(word) > 3 and word.isascii() and _HAS_DIGIT(word) is not None and (len(word) > 4 or not _is_year(word))


def _is_year(word: str) -> bool:
    return word.isdigit() and 1990 < int(word) < 2040


def _runs(pieces: Sequence[str], gaps: Sequence[Gap], wide: Gap) -> tuple[str, ...]:
    joined = "".join(f" {piece}" if gap >= wide else piece for piece, gap in zip(pieces, gaps, strict=True))
    return tuple(dict.fromkeys(map(intern, joined.split())))


def _by_unit(amounts: Iterable[tuple[str, float]]) -> dict[str, tuple[float, ...]]:
    found: dict[str, tuple[float, ...]] = {}
    for unit, number in amounts:
        found[unit] = (*found.get(unit, ()), number)
    return found
