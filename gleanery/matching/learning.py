"""Improving match probabilities from labels: a few adjust the built-in weights, and many also train trees."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from gleanery.matching.items import MatchLabel
from gleanery.matching.neighbours import Floats, Numbers, batches, nearest, similarities
from gleanery.matching.pairs import Pairs
from gleanery.matching.scoring import ScoredPairs, chances, largest

WEIGHT_DOUBT = 1.0
"""The standard deviation that a stated weight is given, so that one odd answer moves it only a little."""
MIN_EXAMPLES = 100
"""Trees need this many right and this many wrong pairs."""
TREE_SHARE = 0.6
"""The trees' part in the result. The rest keeps the weights' knowledge of cases that no answer shows."""
PLAUSIBLE = 0.0005
"""A pair with a smaller chance by the weights is not shown to the trees, which spares most of the work."""
FOLDS = 4
ANSWERED_NEIGHBOURS = 4
BATCH_PAIRS = 100_000

Flags = NDArray[np.bool_]


def learn(pairs: Pairs, scored: ScoredPairs, answers: Mapping[str, MatchLabel]) -> Floats:
    """Each pair's match probability, learned from the labels."""
    rows, is_right = _examples(pairs, answers)
    if not len(rows):
        return chances(scored.odds, pairs.offer)
    with threadpool_limits(1):  # on small tables more threads only wait for each other
        odds = scored.odds + scored.features @ _corrections(pairs, scored, rows, is_right)
        linear = chances(odds, pairs.offer)
        is_plausible = linear > PLAUSIBLE
        rows, is_right = rows[is_plausible[rows]], is_right[is_plausible[rows]]
        if min(is_right.sum(), (~is_right).sum()) < MIN_EXAMPLES:
            return linear
        shown = np.flatnonzero(is_plausible)
        taught = np.searchsorted(shown, rows)
        own_odds = special.logit(np.clip(linear, 1e-6, 1 - 1e-6))[shown]
        table = np.column_stack(
            [
                scored.features[shown],
                own_odds,
                _word_odds(pairs, shown, taught, is_right, own_odds),
                *(column[shown] for column in (*_standing(pairs, odds, linear), *_like_answered(pairs, answers))),
            ]
        ).astype(np.float32)
        trees = HistGradientBoostingClassifier(
            learning_rate=0.04, max_iter=160, max_leaf_nodes=16, l2_regularization=5, max_features=0.3, max_bins=63,
            early_stopping=False, random_state=0,
        ).fit(table[taught], is_right)  # fmt: skip
        tree_odds = np.concatenate([trees.decision_function(table[part]) for part in batches(len(table), BATCH_PAIRS)])
    linear[shown] = special.expit(TREE_SHARE * tree_odds + (1 - TREE_SHARE) * own_odds)
    return (linear / np.maximum(1, np.bincount(pairs.offer, linear))[pairs.offer]).astype(np.float32)


def _examples(pairs: Pairs, answers: Mapping[str, MatchLabel]) -> tuple[Numbers, Flags]:
    """The labelled pairs. A rejection says nothing of the offer's other candidates."""
    rows, is_right = [], []
    for number, offer in enumerate(pairs.offers):
        if answer := answers.get(offer.item.id):
            for row in range(pairs.bounds[number], pairs.bounds[number + 1]):
                product_id = pairs.product_ids[pairs.product[row]]
                if answer.products is not None or product_id in answer.rejected:
                    rows.append(row)
                    is_right.append(product_id in (answer.products or ()))
    return np.array(rows, np.intp), np.array(is_right, np.bool_)


def _corrections(pairs: Pairs, scored: ScoredPairs, rows: Numbers, is_right: Flags) -> Floats:
    """Fit changes to the weights, modelling each offer as a choice of one of its candidates or none."""
    features, odds = scored.features[rows].astype(np.float64), scored.odds[rows]
    offers = np.unique(pairs.offer[rows], return_inverse=True)[1]
    wanted = is_right / np.maximum(1, np.bincount(offers, is_right))[offers]

    def loss(change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        changed = np.minimum(odds + features @ change, 50)
        totals = 1 + np.bincount(offers, np.exp(changed))
        value = np.log(totals).sum() - wanted @ changed + change @ change / (2 * WEIGHT_DOUBT**2)
        return value, (np.exp(changed) / totals[offers] - wanted) @ features + change / WEIGHT_DOUBT**2

    best: Floats = optimize.minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return best.astype(np.float32)


def _standing(pairs: Pairs, odds: Floats, linear: Floats) -> list[Floats]:
    """A pair's rank features: among its offer's candidates, and among its product's offers."""
    claims = np.bincount(pairs.catalog_row, linear).astype(np.float32)[pairs.catalog_row]
    return [
        odds,
        largest(odds, pairs.offer) - odds,
        largest(odds, pairs.catalog_row) - odds,
        largest(pairs.cosine, pairs.catalog_row) - pairs.cosine,
        claims - linear,
        pairs.offer_words.sum(axis=1)[pairs.offer],
        pairs.product_words.sum(axis=1)[pairs.product],
    ]


def _word_odds(pairs: Pairs, shown: Numbers, taught: Numbers, is_right: Flags, own_odds: Floats) -> Floats:
    """Odds from the words in which titles differ. Each example is scored by a model trained without its offer."""
    shared = pairs.product_words[pairs.product[shown]] - pairs.missing[shown]
    words = sparse.hstack([pairs.missing[shown], pairs.extra[shown], shared / 2], format="csr")
    words = words[:, np.flatnonzero(words[taught].sum(axis=0) > 1)]
    table = sparse.hstack([words, own_odds[:, None]], format="csr")

    def weights(chosen: Flags) -> Floats:
        if len(set(is_right[chosen])) < 2:
            return np.zeros(words.shape[1], np.float32)
        model = LogisticRegression(C=0.7, solver="liblinear", random_state=0)
        found: Floats = model.fit(table[taught[chosen]], is_right[chosen]).coef_[0, :-1]
        return found

    result: Floats = words @ weights(np.ones(len(taught), np.bool_))
    folds = pairs.offer[shown[taught]] % FOLDS
    for fold in range(FOLDS):
        result[taught[folds == fold]] = words[taught[folds == fold]] @ weights(folds != fold)
    return result


def _like_answered(pairs: Pairs, answers: Mapping[str, MatchLabel]) -> list[Floats]:
    """Similarity to the nearest other offer labelled as this product, and to the nearest labelled as not."""
    known = {
        number: answer.products
        for number, offer in enumerate(pairs.offers)
        if (answer := answers.get(offer.item.id)) and answer.products is not None
    }
    agreeing, opposed = np.zeros((2, len(pairs.offer)), np.float32)
    if not known:
        return [agreeing, opposed]
    numbers, vectors = list(known), pairs.offer_vectors
    near = nearest(vectors, vectors[numbers], ANSWERED_NEIGHBOURS)
    couples = [(offer, numbers[at]) for offer, found in enumerate(near) for at in found if numbers[at] != offer]
    left, right = np.array(couples, np.intp).reshape(-1, 2).T
    bounds, ids = pairs.bounds.tolist(), [pairs.product_ids[product] for product in pairs.product.tolist()]
    for (offer, other), likeness in zip(couples, similarities(vectors, vectors, left, right).tolist(), strict=True):
        for row in range(bounds[offer], bounds[offer + 1]):
            column = agreeing if ids[row] in known[other] else opposed
            column[row] = column[row] or likeness  # the nearest comes first
    return [agreeing, opposed]
