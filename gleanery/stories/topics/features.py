"""Articles as rows of selected, weighted features: their words and their single characters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from gleanery.text.segments import segment

MAX_CHARACTERS = 10_000
TITLE_TIMES = 2
MAX_FEATURES = 50_000
# Chosen by cross-validation on the training part of benchmarks/corpora/topics.py.
CHARACTER_WEIGHT = 0.4  # characters carry over to words that no example has
SMOOTHING = 0.15

Floats = NDArray[np.float32]
Counts = dict[str, int]
_CHARACTER = " "  # marks a character, to tell it from a word of one character


def count_features(title: str, text: str) -> Counts:
    words = segment(title[:MAX_CHARACTERS]) * TITLE_TIMES + segment(text[:MAX_CHARACTERS])
    characters = Counter("".join(filterfalse(str.isascii, words)))
    return {**Counter(words), **dict(zip(map(_CHARACTER.__add__, characters), characters.values(), strict=True))}


@dataclass(frozen=True)
class FeatureVocabulary:
    columns: dict[str, int]
    """Words come first, then characters."""
    words: int

    @classmethod
    def of(cls, features: Sequence[str]) -> "FeatureVocabulary":
        ordered = sorted(features, key=lambda feature: feature.startswith(_CHARACTER))
        words = sum(not feature.startswith(_CHARACTER) for feature in ordered)
        return cls({feature: column for column, feature in enumerate(ordered)}, words)

    def frequencies(self, articles: Iterable[Counts]) -> csr_array:
        """One row for each article, with 1 + log(count) for each known feature."""
        rows = list(articles)
        indices = np.fromiter(map(self.columns.get, chain.from_iterable(rows), repeat(-1)), np.int32)
        counts = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.float32)
        known = np.flatnonzero(indices >= 0)
        starts = np.searchsorted(known, np.cumsum([0, *map(len, rows)])).astype(np.int32)
        return csr_array((1 + np.log(counts[known]), indices[known], starts), shape=(len(rows), len(self.columns)))

    def vectors(self, frequencies: csr_array, weights: Floats) -> csr_array:
        """Rows of unit length, in which words and characters each have a fixed share."""
        weighted = frequencies.copy()
        weighted.data *= weights[weighted.indices]
        weighted.eliminate_zeros()
        parts = [_unit(weighted[:, : self.words]), _unit(weighted[:, self.words :]) * np.float32(CHARACTER_WEIGHT)]
        return _unit(hstack(parts, format="csr"))


def feature_weights(frequencies: csr_array, truth: Floats) -> Floats:
    """IDF, raised for features that keep to few classes. Those that are not selected get 0."""
    present = frequencies.copy()
    present.data[:] = 1
    articles = present.sum(axis=0)
    # As if the classes were equally large, or the largest would seem to own every common word.
    sizes = truth.sum(axis=0).clip(1)
    shares = present.T @ (truth * (sizes.mean() / sizes)) + SMOOTHING
    shares /= shares.sum(axis=1, keepdims=True)
    purity = (1 + (shares * np.log(shares)).sum(axis=1) / np.log(truth.shape[1])).clip(1e-3)
    weights: Floats = ((1 + np.log((1 + len(truth)) / (1 + articles))) * np.sqrt(purity)).astype(np.float32)
    weights[articles == 0] = 0
    weights[np.argsort(-purity * articles, kind="stable")[MAX_FEATURES:]] = 0
    return weights


def _unit(rows: csr_array) -> csr_array:
    squares = rows.copy()
    squares.data **= 2
    lengths = np.sqrt(squares.sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows
