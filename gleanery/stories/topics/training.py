"""Learning a classifier, with its method and cut-offs chosen by cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gleanery.stories.topics.examples import TopicExample
from gleanery.stories.topics.features import FeatureVocabulary, Floats, count_features, feature_weights
from gleanery.stories.topics.margins import fit_apart, fit_together
from gleanery.stories.topics.model import METHODS, ROWS_AT_ONCE, THREADS, Classifier, Scorer, cosines, neighbour_count

FOLDS = 5
SMALL_SET = 200  # examples; a larger set can do without the features that only one of them has
MAX_PAIRED = 6000  # examples, as many as the sections can supply; their pairwise products then take 144 MB
# A few examples that separate perfectly say little about where the line is, so a cut-off stays in this range.
CUT_OFFS = np.linspace(0.2, 0.7, 26, dtype=np.float32)


@dataclass(frozen=True)
class TopicQuality:
    topic: str
    examples: int
    precision: float
    recall: float
    cut_off: float


@dataclass(frozen=True)
class Validation:
    """Figures from examples that were held out in turn."""

    method: str
    accuracy: dict[str, float]
    """For each method, how often the likeliest class was right."""
    topics: list[TopicQuality]


def train(examples: Sequence[TopicExample], method: str | None = None) -> tuple[Classifier, Validation]:
    """Needs two classes or more, each with two examples or more. Without `method`, the one that validates best."""
    classes = sorted({topic for example in examples for topic in example.topics})
    truth = np.array([[topic in example.topics for topic in classes] for example in examples], np.float32)
    vocabulary, frequencies = _counted(examples)
    by_neighbours, by_margin = np.zeros_like(truth), np.zeros_like(truth)
    folds = _folds(truth)
    for fold in np.unique(folds):
        kept, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        vectors = vocabulary.vectors(frequencies, feature_weights(frequencies[kept], truth[kept]))
        scorer = _fit(vectors[kept], truth[kept])
        by_neighbours[held], by_margin[held] = scorer.by_neighbours(vectors[held]), scorer.by_margin(vectors[held])
    scores = {name: share * by_neighbours + (1 - share) * by_margin for name, share in METHODS.items()}
    accuracy = {name: float(truth[np.arange(len(truth)), each.argmax(axis=1)].mean()) for name, each in scores.items()}
    method = method or max(reversed(accuracy), key=accuracy.__getitem__)
    qualities = [_quality(*each) for each in zip(classes, scores[method].T, truth.T, strict=True)]
    weights = feature_weights(frequencies, truth)
    scorer = _fit(vocabulary.vectors(frequencies, weights), truth)
    cut_offs = np.array([quality.cut_off for quality in qualities], np.float32)
    validation = Validation(method, {name: round(value, 4) for name, value in accuracy.items()}, qualities)
    return Classifier(classes, method, cut_offs, vocabulary, weights, scorer), validation


def _counted(examples: Sequence[TopicExample]) -> tuple[FeatureVocabulary, csr_array]:
    counts = [count_features(example.title, example.text) for example in examples]
    articles: Counter[str] = Counter()
    for each in counts:
        articles.update(each.keys())
    least = 1 if len(examples) < SMALL_SET else 2
    # The empty feature keeps the matrices from having no columns.
    vocabulary = FeatureVocabulary.of(["", *(feature for feature, times in articles.items() if times >= least)])
    return vocabulary, vocabulary.frequencies(counts)


def _folds(truth: Floats) -> NDArray[np.int64]:
    """Each example's cross-validation fold, stratified by its rarest topic."""
    rarest = (truth / truth.sum(axis=0)).argmax(axis=1)
    folds = np.zeros(len(truth), np.int64)
    folds[np.argsort(rarest, kind="stable")] = np.arange(len(truth)) % FOLDS
    return folds


def _fit(vectors: csr_array, truth: Floats) -> Scorer:
    examples, count = vectors.T.tocsr(), len(truth)
    if count > MAX_PAIRED:
        crowding = [_crowding(near) for _, near in cosines(vectors, examples)]
        return Scorer(examples, truth, np.concatenate(crowding), *fit_apart(vectors, truth))
    products = np.empty((count, count), np.float32)
    for start, near in cosines(vectors, examples, is_half=True):
        end = start + len(near)
        products[:end, start:end], products[start:end, :end] = near.T, near
    crowding = [_crowding(products[start : start + ROWS_AT_ONCE]) for start in range(0, count, ROWS_AT_ONCE)]
    with THREADS.limit(limits=1):
        return Scorer(examples, truth, np.concatenate(crowding), *fit_together(vectors, products, truth))


def _crowding(near: Floats) -> Floats:
    """Some examples' mean cosine similarity to their nearest others, from their products with all."""
    count = min(2 * neighbour_count(near.shape[1]) + 1, near.shape[1])
    nearest = np.partition(near, -count, axis=1)[:, -count:]
    crowding: Floats = ((nearest.sum(axis=1) - nearest.max(axis=1)) / max(count - 1, 1)).clip(0.02)
    return crowding


def _quality(topic: str, scores: Floats, truth: Floats) -> TopicQuality:
    """A topic's quality at the cut-off with the best F1. Of tied cut-offs, the middle one is taken."""
    given = scores >= CUT_OFFS[:, None]
    right, claimed, wanted = given @ truth, given.sum(axis=1), int(truth.sum())
    f1 = 2 * right / (claimed + wanted)
    tied = np.flatnonzero(f1 == f1.max())
    best = tied[len(tied) // 2]
    figures = right[best] / max(claimed[best], 1), right[best] / wanted, CUT_OFFS[best]
    return TopicQuality(topic, wanted, *(round(float(figure), 3) for figure in figures))
