"""Articles and clusters as weighted words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gleanery.stories.terms import Terms

Vector = dict[str, float]
"""The heaviest word first."""

# Chosen on benchmarks/corpora/stories.py.
NAME_WEIGHT = 1.4
LEAD_WEIGHT = 0.8  # added for a word of the headline, and less the later a word first comes
LEAD_WORDS = 60
LONE_WEIGHT = 0.6  # a word that no other article has yet is as often a slip as a new name
# In a small collection about few stories, their names are in most articles, yet they are rare in news at large.
UNSEEN_ARTICLES = 1000
ARTICLE_WORDS = 80
ARTICLE_NAMES = 20
CLUSTER_WORDS = 500


def article_vectors(terms: Terms, frequencies: Mapping[str, int], articles: int) -> tuple[Vector, Vector]:
    """TF-IDF of unit length, in which names and the opening count more; and the same of its names alone."""
    weights = {
        word: (1 + math.log(times))
        * math.log(1 + (articles + (UNSEEN_ARTICLES if is_name else 1)) / (frequency := frequencies.get(word, 1)))
        * (1 + LEAD_WEIGHT * math.exp(-first / LEAD_WORDS))
        * (NAME_WEIGHT if is_name else 1)
        * (LONE_WEIGHT if frequency == 1 else 1)
        for word, (times, first, is_name) in terms.items()
    }
    names = {word: weights[word] for word, (_, _, is_name) in terms.items() if is_name}
    return _unit(_heaviest(weights, ARTICLE_WORDS)), _unit(_heaviest(names, ARTICLE_NAMES))


def summed(vectors: Iterable[Vector]) -> Vector:
    total: Vector = {}
    for vector in vectors:
        for word, weight in vector.items():
            total[word] = total.get(word, 0.0) + weight
    return {word: round(weight, 4) for word, weight in _heaviest(total, CLUSTER_WORDS).items()}


def products(vectors: Sequence[Vector]) -> NDArray[np.float32]:
    """The dot product of each pair."""
    columns: dict[str, int] = {}
    indices = [columns.setdefault(word, len(columns)) for vector in vectors for word in vector]
    weights = [weight for vector in vectors for weight in vector.values()]
    starts = np.cumsum([0, *map(len, vectors)])
    matrix = csr_array((weights, indices, starts), shape=(len(vectors), len(columns) + 1), dtype=np.float32)
    dense: NDArray[np.float32] = (matrix @ matrix.T).toarray()
    return dense


def _unit(weights: Vector) -> Vector:
    length = math.hypot(*weights.values())
    return {word: round(weight / length, 4) for word, weight in weights.items()}


def _heaviest(weights: Vector, count: int) -> Vector:
    return dict(sorted(weights.items(), key=itemgetter(1), reverse=True)[:count])
