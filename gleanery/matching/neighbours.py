"""The nearest titles by TF-IDF over character trigrams, without comparing every pair."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gleanery.matching.title_parser import ParsedTitle

Matrix = Any  # SciPy's sparse rows, which have no types
Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]

HASH_BITS = 20
MAX_POSTINGS = 4000
"""A title is looked up by its rarest trigrams, until they have led to this many titles."""
SHORTLIST = 3
"""This many times the wanted number of titles are then compared in full."""
MIN_SHARE = 0.6
"""A title less alike than this share of the nearest one is hardly ever the right one, and is dropped."""
BATCH_ROWS = 1000
BATCH_PAIRS = 20_000


def vectors(products: Sequence[ParsedTitle], offers: Sequence[ParsedTitle]) -> tuple[Matrix, Matrix]:
    """A row of length one for each title."""
    wordings = [*products, *offers]
    rows = sparse.vstack([_trigrams(wordings[part]) for part in batches(len(wordings), BATCH_ROWS)], format="csr")
    counts = np.bincount(rows.indices, minlength=rows.shape[1])
    rows.data = np.log((len(wordings) + 2) / (counts + 1)).astype(np.float32)[rows.indices]
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows[: len(products)], rows[len(products) :]


def nearest(queries: Matrix, known: Matrix, count: int) -> Iterator[list[int]]:
    """For each query, up to `count` rows of `known`, the nearest first."""
    postings = known.T.tocsr()
    sizes = np.diff(postings.indptr)
    for part in batches(queries.shape[0], BATCH_ROWS):
        batch = queries[part]
        rough = _rarest(batch, sizes) @ postings
        spans = zip(rough.indptr[:-1], rough.indptr[1:], strict=True)
        lists = [rough.indices[a:b][_largest(rough.data[a:b], count * SHORTLIST)] for a, b in spans]
        lengths = list(map(len, lists))
        exact = similarities(batch, known, np.repeat(np.arange(len(lists)), lengths), np.concatenate(lists))
        for found, scores in zip(lists, np.split(exact, np.cumsum(lengths)[:-1]), strict=True):
            best = np.lexsort((found, -scores))[:count]
            yield found[best[scores[best] >= MIN_SHARE * scores[best[:1]]]].tolist()


def similarities(left: Matrix, right: Matrix, left_rows: Numbers, right_rows: Numbers) -> Floats:
    """The cosine of each pair of rows."""
    result = np.zeros(len(left_rows), np.float32)
    for part in batches(len(result), BATCH_PAIRS):
        result[part] = left[left_rows[part]].multiply(right[right_rows[part]]).sum(axis=1)
    return result


def batches(count: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def _trigrams(wordings: Sequence[ParsedTitle]) -> Matrix:
    texts = [
        f" {' '.join((*each.words, *each.models[:1], *sorted(each.leading_brands)))} {each.compact} "
        for each in wordings
    ]
    letters = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts)))
    packed = letters[:-2] << np.uint64(42) | letters[1:-1] << np.uint64(21) | letters[2:]
    hashes = (packed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - HASH_BITS)).astype(np.int32)
    is_inside = owners[:-2] == owners[2:]
    places = (owners[2:][is_inside], hashes[is_inside])
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape=(len(texts), 1 << HASH_BITS))


def _rarest(batch: Matrix, sizes: Numbers) -> Matrix:
    rows = np.repeat(np.arange(batch.shape[0]), np.diff(batch.indptr))
    order = np.lexsort((sizes[batch.indices], rows))
    before = np.concatenate(([0], np.cumsum(sizes[batch.indices[order]])))
    pruned = batch.copy()
    pruned.data[order[before[:-1] - before[batch.indptr[rows]] > MAX_POSTINGS]] = 0
    pruned.eliminate_zeros()
    return pruned


def _largest(scores: Floats, count: int) -> Numbers | slice:
    return np.argpartition(scores, -count)[-count:] if len(scores) > count else slice(None)
