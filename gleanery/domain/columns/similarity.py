"""Similarity of a column to each attribute's known columns: by label, by words, and by numbers."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gleanery.domain.columns.vectors import Bag, CosineIndex, character_grams, words_of
from gleanery.text.missing import is_missing
from gleanery.text.normal import fold, label_key
from gleanery.text.words import read_yes_no

MAX_VALUES = 30
MAX_VALUE_LENGTH = 300
TELLING_CHARACTERS = 8
TELLING_MEASURES = 10
"""With fewer distinct measurements than this, a like distribution is more and more a matter of chance."""

_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?) ?([^\W\d]{1,6}|[^\w\s])?")


@dataclass(frozen=True)
class ColumnSample:
    label: str
    values: Sequence[str] = ()


@dataclass(frozen=True)
class Similarity:
    attribute: str
    nearest_label: str
    is_synonym: bool
    label: float
    vocabulary: float
    """The label against all of the attribute's labels together, where the words that they share stand out."""
    words: float
    numbers: float
    spread: float
    """How alike the measurements are distributed, where both columns hold varied ones of one unit."""
    variety: float
    """How much the values can tell: near 0 for a column of `1` or of `yes`, which is like many others."""
    clash: float
    """How far the values are of another type: numbers, yes and no, or words."""


class KnownLabels:
    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._index = CosineIndex(list(map(_label_bag, labels)))

    def likenesses(self, label: str) -> list[float]:
        return self._index.cosines(_label_bag(label))

    def nearest(self, label: str) -> tuple[str, float]:
        return max(zip(self._labels, self.likenesses(label), strict=True), key=lambda pair: pair[1], default=("", 0))


class KnownColumns:
    def __init__(self, known: Mapping[str, Sequence[ColumnSample]]) -> None:
        self._columns: list[ColumnSample] = []
        self._places: dict[str, range] = {}
        for name, columns in known.items():
            start = len(self._columns)
            self._columns += [*columns, ColumnSample(re.sub(r"_\d+$", "", name).replace("_", " "))]
            self._places[name] = range(start, len(self._columns))
        labels = [_label_bag(column.label) for column in self._columns]
        values = [_shown(column) for column in self._columns]
        self._keys = [label_key(column.label) for column in self._columns]
        self._types = list(map(_type_shares, values))
        self._measures = list(map(_measures, values))
        self._labels = KnownLabels([column.label for column in self._columns])
        self._vocabularies = CosineIndex([_pooled([labels[i] for i in places]) for places in self._places.values()])
        self._words = CosineIndex(list(map(_word_bag, values)))
        self._numbers = CosineIndex(list(map(_number_bag, values)))

    def compare(self, column: ColumnSample) -> list[Similarity]:
        values, key, bag = _shown(column), label_key(column.label), _label_bag(column.label)
        labels, vocabularies = self._labels.likenesses(column.label), self._vocabularies.cosines(bag)
        words, numbers = self._words.cosines(_word_bag(values)), self._numbers.cosines(_number_bag(values))
        types, measures = _type_shares(values), _measures(values)
        variety = min(sum(len(value) for value in set(values) if not _is_answer(value)) / TELLING_CHARACTERS, 1)
        return [
            Similarity(
                name,
                self._columns[max(places, key=labels.__getitem__)].label,
                bool(key) and any(self._keys[i] == key for i in places),
                max(labels[i] for i in places),
                vocabulary,
                max(words[i] for i in places),
                max(numbers[i] for i in places),
                max(_same_spread(measures, self._measures[i]) for i in places),
                variety,
                min((_distance(types, self._types[i]) for i in places if types and self._types[i]), default=0),
            )
            for (name, places), vocabulary in zip(self._places.items(), vocabularies, strict=True)
        ]


def _shown(column: ColumnSample) -> list[str]:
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
    """The values' words as features, without yes and no, which make all boolean columns look alike."""
    return _damped([character_grams(words_of(value)) for value in values if not _is_answer(value)])


def _number_bag(values: Sequence[str]) -> Bag:
    """The values' numbers as features: each itself, its magnitude, and the unit after it."""
    bags = []
    for value in values:
        bag: Counter[str] = Counter()
        for digits, unit in _NUMBER.findall(value):
            number = float(digits[:30].replace(",", "."))
            size = round(2 * math.log2(number)) if number else -99
            bag.update([f"={number}", f"~{size}", f"~{size + 1}", f"{size // 3} {unit}", f"unit {unit}"])
        bags.append(bag)
    return _damped(bags)


def _measures(values: Sequence[str]) -> tuple[str, list[float]]:
    """The commonest unit among the values that start with a number, and its numbers in order."""
    found = [(float(match[1][:30].replace(",", ".")), match[2] or "") for v in values if (match := _NUMBER.match(v))]
    unit = max(dict.fromkeys(unit for _, unit in found), key=[unit for _, unit in found].count, default="")
    return unit, sorted(number for number, other in found if other == unit)


def _same_spread(one: tuple[str, list[float]], other: tuple[str, list[float]]) -> float:
    """Similarity of two distributions, by the mean ratio of their quantiles: 1 if equal, 0.5 if a fifth apart."""
    (unit, left), (other_unit, right) = one, other
    if unit != other_unit or not left or not right:
        return 0
    pairs = [(left[len(left) * step // 10], right[len(right) * step // 10]) for step in range(1, 10)]
    gap = sum(abs(a - b) / max(a, b, 1e-9) for a, b in pairs) / len(pairs)
    return min(len(set(left)) / TELLING_MEASURES, len(set(right)) / TELLING_MEASURES, 1) * math.pow(0.5, gap * 5)


def _type_shares(values: Sequence[str]) -> dict[str, float]:
    types = Counter("answer" if _is_answer(v) else "number" if re.search(r"\d", v) else "words" for v in values)
    return {name: count / len(values) for name, count in types.items()}


def _distance(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return 1 - sum(min(share, other.get(name, 0)) for name, share in one.items())
