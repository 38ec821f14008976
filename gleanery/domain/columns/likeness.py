"""How much a column is like the columns that each attribute has had: by label, by words, and by numbers."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gleanery.domain.columns.vectors import Bag, Index, character_grams, words_of
from gleanery.text.missing import is_missing
from gleanery.text.normal import fold, label_key
from gleanery.text.words import read_yes_no

MAX_VALUES = 30
MAX_VALUE_LENGTH = 300

_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?) ?([^\W\d]{1,6}|[^\w\s])?")


@dataclass(frozen=True)
class Column:
    label: str
    values: Sequence[str] = ()
    source: str = ""


@dataclass(frozen=True)
class Likeness:
    attribute: str
    nearest_label: str
    is_synonym: bool
    label: float
    vocabulary: float
    """The label against all of the attribute's labels together, where the words that they share stand out."""
    words: float
    numbers: float
    clash: float
    """How far the values are of another type: numbers, yes and no, or words."""


class KnownColumns:
    def __init__(self, known: Mapping[str, Sequence[Column]]) -> None:
        self._columns: list[Column] = []
        self._places: dict[str, range] = {}
        for name, columns in known.items():
            start = len(self._columns)
            self._columns += [*columns, Column(re.sub(r"_\d+$", "", name).replace("_", " "))]
            self._places[name] = range(start, len(self._columns))
        labels = [_label_bag(column.label) for column in self._columns]
        values = [_shown(column) for column in self._columns]
        self._keys = [label_key(column.label) for column in self._columns]
        self._types = list(map(_type_shares, values))
        self._labels = Index(labels)
        self._vocabularies = Index([_pooled([labels[i] for i in places]) for places in self._places.values()])
        self._words = Index(list(map(_word_bag, values)))
        self._numbers = Index(list(map(_number_bag, values)))

    def compare(self, column: Column) -> list[Likeness]:
        values, key, bag = _shown(column), label_key(column.label), _label_bag(column.label)
        labels, vocabularies = self._labels.cosines(bag), self._vocabularies.cosines(bag)
        words, numbers = self._words.cosines(_word_bag(values)), self._numbers.cosines(_number_bag(values))
        types = _type_shares(values)
        return [
            Likeness(
                name,
                self._columns[max(places, key=labels.__getitem__)].label,
                bool(key) and any(self._keys[i] == key for i in places),
                max(labels[i] for i in places),
                vocabulary,
                max(words[i] for i in places),
                max(numbers[i] for i in places),
                min((_distance(types, self._types[i]) for i in places if types and self._types[i]), default=0),
            )
            for (name, places), vocabulary in zip(self._places.items(), vocabularies, strict=True)
        ]


def _shown(column: Column) -> list[str]:
    values = (value[:MAX_VALUE_LENGTH] for value in column.values[:MAX_VALUES])
    return [fold(value) for value in values if not is_missing(value) or read_yes_no(value) is not None]


def _label_bag(label: str) -> Bag:
    return character_grams(words_of(label[:MAX_VALUE_LENGTH]))


def _pooled(bags: Sequence[Bag]) -> Bag:
    return Counter(feature for bag in bags for feature in bag)


def _damped(bags: Sequence[Bag]) -> Bag:
    return {feature: math.sqrt(count) for feature, count in _pooled(bags).items()}


def _is_answer(value: str) -> bool:
    return not value.isdigit() and read_yes_no(value) is not None


def _word_bag(values: Sequence[str]) -> Bag:
    """Yes and no are left out: every such column is like every other."""
    return _damped([character_grams(words_of(value)) for value in values if not _is_answer(value)])


def _number_bag(values: Sequence[str]) -> Bag:
    """Each number as itself, by its size, and by the unit after it."""
    bags = []
    for value in values:
        bag: Counter[str] = Counter()
        for digits, unit in _NUMBER.findall(value):
            number = float(digits[:30].replace(",", "."))
            size = round(2 * math.log2(number)) if number else -99
            bag.update([f"={number}", f"~{size}", f"~{size + 1}", f"{size // 3} {unit}", f"unit {unit}"])
        bags.append(bag)
    return _damped(bags)


def _type_shares(values: Sequence[str]) -> dict[str, float]:
    types = Counter("answer" if _is_answer(v) else "number" if re.search(r"\d", v) else "words" for v in values)
    return {name: count / len(values) for name, count in types.items()}


def _distance(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return 1 - sum(min(share, other.get(name, 0)) for name, share in one.items())
