"""A body's sketch, a small sample that identifies its reprints, and the test of whether two bodies are copies."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from gleanery.stories.terms import ArticleTerms

PHRASE_WORDS = 3
MAX_PHRASES = 256  # estimates an overlap to within about 0.03
MIN_PHRASES = 10  # shorter bodies, such as 点击观看视频, are alike without being copies

# Chosen on seeded edits (benchmarks/corpora/reprints.py): a copy cut to half keeps a cosine of about 0.75.
MIN_COSINE = 0.5
MIN_OVERLAP = 0.78
# Below this ratio of lengths the two must begin alike, since a digest that quotes a brief is not its copy.
SIMILAR_LENGTH = 0.5
OPENING_PHRASES = 32
# One changed figure in ten is a correction. More, and it is another day's report in the same words.
MAX_CHANGED_FIGURES = 0.1

Hashes = NDArray[np.uint32]
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Sketch:
    length: int
    words: Hashes
    counts: Hashes
    phrases: Hashes
    """The smallest hashes of its runs of words, in rising order: a sample that two texts draw alike."""
    opening: Hashes
    places: Hashes
    """For each figure, the words on either side."""
    figures: Hashes

    def to_bytes(self) -> bytes:
        parts = [self.words, self.counts, self.phrases, self.opening, self.places, self.figures]
        return np.concatenate([[self.length, *map(len, parts[:-1])], *parts]).astype("<u4").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Sketch":
        numbers = np.frombuffer(stored, "<u4")
        return cls(int(numbers[0]), *np.split(numbers[6:], np.cumsum(numbers[1:6], dtype=int)))


def sketch_of(wording: ArticleTerms) -> Sketch:
    body = wording.body
    codes = list(map(crc32, map(str.encode, body)))
    counts = Counter([code for code, word in zip(codes, body, strict=True) if len(word) > 1])
    framed = np.array([0, *codes, 0], np.uint32)
    phrases = np.zeros(max(len(codes) - PHRASE_WORDS + 1, 0), np.uint32)
    for offset in range(PHRASE_WORDS):
        phrases = _mixed(phrases, framed[1 + offset :][: len(phrases)])
    at = np.array([index for index, word in enumerate(body) if not word.isalpha() and _DIGIT.search(word)], int)
    figures = framed[at + 1]
    framed[at + 1] = 0  # a figure beside another is no help in finding its place
    return Sketch(
        len(body),
        np.array(list(counts), np.uint32),
        np.array(list(counts.values()), np.uint32),
        np.unique(phrases)[:MAX_PHRASES],
        phrases[:OPENING_PHRASES],
        _mixed(_mixed(np.zeros_like(figures), framed[at]), framed[at + 2]),
        figures,
    )


def likeness(one: Sketch, other: Sketch) -> float:
    """The share of the shorter body that the longer repeats, or 0 if neither is a copy of the other."""
    shorter, longer = sorted((one.length, other.length))
    if min(len(one.phrases), len(other.phrases)) < MIN_PHRASES:
        return 0.0
    if shorter < SIMILAR_LENGTH * longer and set(one.opening.tolist()).isdisjoint(other.opening.tolist()):
        return 0.0
    overlap = _overlap(one.phrases, other.phrases)
    if overlap < MIN_OVERLAP or _cosine(one, other) < MIN_COSINE:
        return 0.0
    changed = min(_changed_figures(one, other), _changed_figures(other, one))
    return overlap if changed <= MAX_CHANGED_FIGURES else 0.0


def _mixed(hashes: Hashes, codes: Hashes) -> Hashes:
    spread = (hashes ^ codes) * np.uint32(0x9E3779B1)
    folded: Hashes = spread ^ (spread >> np.uint32(15))
    return folded


def _overlap(one: Hashes, other: Hashes) -> float:
    """The share of phrase hashes that two samples have in common, within the range that both cover."""
    if ends := [sample[-1] for sample in (one, other) if len(sample) == MAX_PHRASES]:
        one, other = one[one <= min(ends)], other[other <= min(ends)]
    return len(set(one.tolist()) & set(other.tolist())) / max(min(len(one), len(other)), MIN_PHRASES)


def _cosine(one: Sketch, other: Sketch) -> float:
    first, second = (
        dict(zip(each.words.tolist(), np.sqrt(each.counts).tolist(), strict=True)) for each in (one, other)
    )
    shared = sum(first[word] * second[word] for word in first.keys() & second.keys())
    return float(shared / (math.hypot(*first.values()) * math.hypot(*second.values()) or 1))


def _changed_figures(one: Sketch, other: Sketch) -> float:
    """The share of numbers that differ, among those that stand at the same place in both articles."""
    known = set(zip(other.places.tolist(), other.figures.tolist(), strict=True))
    places = set(other.places.tolist())
    pairs = zip(one.places.tolist(), one.figures.tolist(), strict=True)
    changed = [pair not in known for pair in pairs if pair[0] in places]
    return sum(changed) / max(len(changed), 1)
