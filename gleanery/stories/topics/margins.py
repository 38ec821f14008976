"""Linear support vector machines with squared hinge loss, one for each class against the rest."""

import numpy as np
from scipy.sparse import csr_array

from gleanery.stories.topics.features import Floats

REGULARISATION = 1.5  # chosen by cross-validation; 0.5 does nearly as well
TOLERANCE = 0.01  # training ends after a pass in which no example's margin was further off than this
MAX_PASSES = 200
BLOCK = 64


def fit_together(vectors: csr_array, products: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """The coefficients, with a column for each class, and the intercepts, from the examples' pairwise dot products.

    This is dual coordinate descent, as in `fit_apart`, but one visit to an example serves all classes.
    """
    random, signs, ridge = np.random.default_rng(0), 2 * truth - 1, 1 / (2 * REGULARISATION)
    curvature = products.diagonal()[:, None] + 1 + ridge  # the intercept is a feature that every example has
    weights = np.zeros_like(truth)  # of each example in each plane: 0, or else of the example's sign
    for _ in range(MAX_PASSES):
        before = weights.copy()
        for block in np.array_split(random.permutation(len(truth)), len(truth) // BLOCK + 1):
            near, own = products[block], weights[block]
            wanted = (signs[block] - near @ weights - weights.sum(axis=0) - ridge * own) / curvature[block]
            influence, steps = (near[:, block] + 1) / curvature[block], np.zeros_like(own)
            lowest, highest = np.where(truth[block], -own, -np.inf), np.where(truth[block], np.inf, -own)
            for step, want, pull, low, high in zip(steps, wanted, influence, lowest, highest, strict=True):
                np.minimum(np.maximum(want - pull.dot(steps), low), high, out=step)
            weights[block] += steps
        if np.abs((weights - before) * curvature).max() < TOLERANCE:
            break
    return vectors.T @ weights, weights.sum(axis=0)


def fit_apart(vectors: csr_array, truth: Floats) -> tuple[Floats, Floats]:
    """The same planes, one class after another: slower, but without a table of all pairs of examples."""
    from sklearn.svm import LinearSVC

    coefficients = np.zeros((vectors.shape[1], truth.shape[1]), np.float32)
    intercepts = np.where(truth.all(axis=0), 1, -1).astype(np.float32)
    rows = vectors.astype(np.float64)
    for index, column in enumerate(truth.T):
        if 0 < column.sum() < len(column):
            model = LinearSVC(C=REGULARISATION, tol=TOLERANCE, random_state=0).fit(rows, column)
            coefficients[:, index], intercepts[index] = model.coef_[0], model.intercept_[0]
    return coefficients, intercepts
