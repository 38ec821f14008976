"""The brand trie: every name of a brand, from the vocabulary and the catalogue, leads to one name."""

import re
from collections import Counter
from collections.abc import Sequence

from gleanery.matching.items import MatchItem
from gleanery.matching.tokenizer import Gap, any_of
from gleanery.matching.trie import Trie
from gleanery.matching.vocabulary import MatchingVocabulary
from gleanery.text.missing import is_missing
from gleanery.text.normal import fold, label_key

MIN_TITLES = 4
"""Where the catalogue has no brand, a word that opens this many titles, and hardly stands elsewhere, is one."""

_BETWEEN_NAMES = re.compile(r"[()/;,|]|(?<=[a-z]) ?(?=[\u3400-\u9fff]{2})|(?<=[\u3400-\u9fff]{2}) ?(?=[a-z]{2})")
_WORD = re.compile(r"[a-z\d]+|[\u3400-\u9fff]+")


class Brands:
    def __init__(self, vocabulary: MatchingVocabulary, products: Sequence[MatchItem]) -> None:
        self._company = re.compile(rf"(?<=\w)(?:[\s,.]*(?:{any_of(vocabulary.companies)})\.?)+\s*$")
        self._main: dict[str, str] = {}
        for brand, others in vocabulary.brands.items():
            self._add([brand, *others])
        for cell in dict.fromkeys(product.brand for product in products):
            self._add(self._names_in(cell))
        for word in _opening_words([product.title for product in products if not product.brand]):
            self._add([word])
        self._lines = {
            label_key(line): self._main.get(label_key(brand), label_key(brand))
            for brand, lines in vocabulary.lines.items()
            for line in lines
        }
        self.names = sorted(set(self._main.values()))
        numbers = {name: number for number, name in enumerate(self.names)}
        self._trie = Trie()
        for name, main in self._main.items():
            self._trie.add(name, numbers[main])

    def of_cell(self, cell: str) -> set[str]:
        """The brands that a cell such as `诺基亚（Nokia）` names."""
        keys = list(map(label_key, self._names_in(cell))) if cell else []
        return {self._main[key] for key in keys if key in self._main} or set(keys[:1])

    def of_lines(self, pieces: Sequence[str]) -> set[str]:
        return {self._lines[piece] for piece in pieces if piece in self._lines}

    def rewrite(self, pieces: list[str], gaps: list[Gap]) -> tuple[list[str], list[Gap], dict[int, str]]:
        """The pieces with each brand as one piece under its main name, and where the brands stand."""
        kept: list[str] = []
        kept_gaps: list[Gap] = []
        places: dict[int, str] = {}
        start = 0
        while start < len(pieces):
            end, brand = start + 1, ""
            if gaps[start]:
                for after, numbers in self._trie.scan(pieces, start):
                    if after == len(pieces) or gaps[after] or len(pieces[start]) > 3:
                        end, brand = after, self.names[numbers[0]]
            follows_brand = places.get(len(kept) - 1)
            if not brand or brand != follows_brand:  # 华为（HUAWEI） is one mention
                if brand:
                    places[len(kept)] = brand
                kept.append(brand or pieces[start])
                kept_gaps.append(Gap.SPACE if brand or follows_brand else gaps[start])
            start = end
        return kept, kept_gaps, places

    def _names_in(self, cell: str) -> list[str]:
        names = (self._company.sub("", name) for name in _BETWEEN_NAMES.split(fold(cell[:80])))
        return [name for name in names if not is_missing(name)]

    def _add(self, names: Sequence[str]) -> None:
        keys = [key for key in map(label_key, names) if len(key) > 1 and not key.isdigit()]
        known = (self._main[key] for key in keys if key in self._main)
        main = next(known, None) or min(keys, key=lambda key: not key.isascii(), default="")
        for key in keys:
            self._main.setdefault(key, main)


def _opening_words(titles: Sequence[str]) -> list[str]:
    titles_words = [words for title in titles if (words := _WORD.findall(fold(title)))]
    opening = Counter(words[0] for words in titles_words)
    later = Counter(word for words in titles_words for word in words[2:])
    return [word for word, count in opening.items() if count >= MIN_TITLES + 4 * later[word] and word.isalpha()]
