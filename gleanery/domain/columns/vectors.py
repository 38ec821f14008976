"""Texts as weighted feature vectors, compared by cosine similarity."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from gleanery.text.normal import fold, has_han

Bag = Mapping[str, float]

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+|\d+(?:\.\d+)?")


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def character_grams(words: Iterable[str]) -> Counter[str]:
    """Runs of three letters, or of one and two Chinese characters, which need no word boundaries."""
    grams: Counter[str] = Counter()
    for word in words:
        if has_han(word):
            grams.update(word)
            grams.update(word[start : start + 2] for start in range(len(word) - 1))
        else:
            padded = f" {word} "
            grams.update(padded[start : start + 3] for start in range(len(word)))
    return grams


class CosineIndex:
    """Indexed feature vectors to compare others with. Rarer features weigh more."""

    def __init__(self, bags: Sequence[Bag]) -> None:
        holders = Counter(feature for bag in bags for feature in bag)
        self._size = len(bags)
        self._rarity = {feature: 1 + math.log((1 + len(bags)) / (1 + count)) for feature, count in holders.items()}
        self._unseen_rarity = 1 + math.log(1 + len(bags))
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, bag in enumerate(bags):
            for feature, weight in self._vector(bag).items():
                self._postings[feature].append((position, weight))

    def cosines(self, bag: Bag) -> list[float]:
        """The cosine similarity, from 0 to 1, of a vector to each indexed one."""
        cosines = [0.0] * self._size
        for feature, weight in self._vector(bag).items():
            for position, other in self._postings.get(feature, ()):
                cosines[position] += weight * other
        return cosines

    def _vector(self, bag: Bag) -> dict[str, float]:
        weights = {feature: count * self._rarity.get(feature, self._unseen_rarity) for feature, count in bag.items()}
        length = math.hypot(*weights.values())
        return {feature: weight / length for feature, weight in weights.items()}
