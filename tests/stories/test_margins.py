import numpy as np
from scipy.sparse import csr_array

from gleanery.stories.topics.margins import fit_apart, fit_together


def test_classes_trained_together_get_the_planes_that_scikit_learn_finds():
    random = np.random.default_rng(1)
    truth = (random.random((150, 4)) < [0.05, 0.2, 0.5, 0.9]).astype(np.float32)
    rows = (random.random((150, 80)) < 0.1 + 0.3 * truth.repeat(20, axis=1)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    together, apart = fit_together(csr_array(rows), rows @ rows.T, truth), fit_apart(csr_array(rows), truth)
    assert np.allclose(rows @ together[0] + together[1], rows @ apart[0] + apart[1], atol=0.02)
