"""A trained classifier. Using one does not need scikit-learn."""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import orjson
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from gleanery.stories.topics.features import Counts, FeatureVocabulary, Floats

METHODS = {"knn": 1.0, "linear": 0.0, "blend": 0.3}
"""Each method's share of the neighbours' vote; the rest is the linear model's."""
ROWS_AT_ONCE = 500
DENSE_SHARE = 0.08  # of the examples; for a feature that so many have, a dense product is the quicker
MAX_DENSE_FEATURES = 2_000

THREADS = ThreadpoolController()
"""Dense products are limited to one thread, since more would spend their time waiting for each other."""


@dataclass(frozen=True)
class Scorer:
    """Both ways to score a vector for each class, from 0 to 1."""

    examples: csr_array
    """One column for each example."""
    truth: Floats
    crowding: Floats
    """How near each example is to its own neighbours. One that is near to everything says less."""
    coefficients: Floats
    intercepts: Floats

    def by_neighbours(self, vectors: csr_array) -> Floats:
        """A class's share of the similarity summed over the k nearest examples."""
        k = neighbour_count(len(self.truth))
        votes = np.zeros((vectors.shape[0], self.truth.shape[1]), np.float32)
        for start, near in cosines(vectors, self.examples):
            near /= np.sqrt(self.crowding)
            near[near < np.partition(near, -k, axis=1)[:, [-k]]] = 0
            np.square(near, out=near)
            with THREADS.limit(limits=1):
                votes[start : start + ROWS_AT_ONCE] = near @ self.truth / near.sum(axis=1, keepdims=True).clip(1e-9)
        return votes

    def by_margin(self, vectors: csr_array) -> Floats:
        scores: Floats = 1 / (1 + np.exp(-3 * (vectors @ self.coefficients + self.intercepts)))
        return scores


def cosines(vectors: csr_array, examples: csr_array, is_half: bool = False) -> Iterator[tuple[int, Floats]]:
    """For each block of vectors, its first row's number and its products with the examples, which are columns.

    A sparse product's time goes into the few features that many articles have, so those are multiplied densely.
    `is_half` is for the examples with themselves: a block's products then end with the column of its last row.
    """
    holders = np.diff(examples.indptr)
    common = np.argsort(-holders, kind="stable")[:MAX_DENSE_FEATURES]
    common = common[holders[common] > DENSE_SHARE * examples.shape[1]]
    rare = np.setdiff1d(np.arange(len(holders)), common, assume_unique=True)
    dense, sparse = examples[common].toarray(), examples[rare]
    for start in range(0, vectors.shape[0], ROWS_AT_ONCE):
        block = vectors[start : start + ROWS_AT_ONCE]
        end = start + ROWS_AT_ONCE if is_half else None
        with THREADS.limit(limits=1):
            products = block[:, common].toarray() @ dense[:, :end]
        yield start, products + (block[:, rare] @ (sparse[:, :end] if is_half else sparse)).toarray()


def neighbour_count(examples: int) -> int:
    return max(1, round(math.sqrt(examples) * 0.75))


@dataclass(frozen=True)
class TopicPrediction:
    best: str
    """The likeliest class, however unlikely."""
    topics: dict[str, float]
    """The score of each class that reached its cut-off, the highest first."""


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    method: str
    cut_offs: Floats
    vocabulary: FeatureVocabulary
    weights: Floats
    scorer: Scorer

    def classify(self, articles: Iterable[Counts]) -> list[TopicPrediction]:
        return self._classify(self.vocabulary.vectors(self.vocabulary.frequencies(articles), self.weights))

    def classify_examples(self) -> list[TopicPrediction]:
        """As `classify` would for the examples that it learned from, without reading their texts again."""
        return self._classify(self.scorer.examples.T.tocsr())

    def _classify(self, vectors: csr_array) -> list[TopicPrediction]:
        share = METHODS[self.method]
        scores = (1 - share) * self.scorer.by_margin(vectors)
        if share:
            scores += share * self.scorer.by_neighbours(vectors)
        return [self._verdict(row, known > 0) for row, known in zip(scores, np.diff(vectors.indptr), strict=True)]

    def _verdict(self, scores: Floats, has_known_words: bool) -> TopicPrediction:
        ranked = np.argsort(-scores, kind="stable")
        reached = ranked[(scores >= self.cut_offs)[ranked]].tolist() if has_known_words else []
        return TopicPrediction(
            self.classes[ranked[0]], {self.classes[each]: round(float(scores[each]), 3) for each in reached}
        )

    def to_bytes(self) -> bytes:
        scorer, examples = self.scorer, self.scorer.examples
        names = orjson.dumps([self.classes, self.method, list(self.vocabulary.columns), self.vocabulary.words])
        arrays: list[ArrayLike] = [np.frombuffer(names, np.uint8), self.cut_offs, self.weights]
        arrays += [examples.data, examples.indices, examples.indptr]
        arrays += [scorer.truth, scorer.crowding, scorer.coefficients, scorer.intercepts]
        np.savez(stored := io.BytesIO(), *arrays)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Classifier":
        names, cut_offs, weights, data, indices, starts, truth, *rest = np.load(io.BytesIO(stored)).values()
        classes, method, features, words = orjson.loads(names.tobytes())
        vocabulary = FeatureVocabulary(dict(zip(features, range(len(features)), strict=True)), words)
        examples = csr_array((data, indices, starts), shape=(len(features), len(truth)))
        return cls(classes, method, cut_offs, vocabulary, weights, Scorer(examples, truth, *rest))
