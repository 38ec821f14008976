"""Average-link clustering, in which clusters from earlier runs may grow but never merge."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A small cluster's cohesion says little, so it is drawn towards that of a usual event, as if by two more articles.
USUAL_COHESION = 0.25
MAX_COHESION = 0.6  # rewrites of one wire report are closer than this, and must not shut other reports out


@dataclass(frozen=True)
class ClusterNode:
    members: list[int]
    size: int
    cohesion: float
    """The mean similarity of its articles with each other."""

    @property
    def pairs(self) -> int:
        return self.size * (self.size - 1) // 2

    @property
    def expected(self) -> float:
        """How similar another report of the same thing would be."""
        return (min(self.cohesion, MAX_COHESION) * (self.size - 1) + 2 * USUAL_COHESION) / (self.size + 1)

    def joined(self, other: "ClusterNode", similarity: float) -> "ClusterNode":
        size = self.size + other.size
        summed = self.cohesion * self.pairs + other.cohesion * other.pairs + similarity * self.size * other.size
        return ClusterNode(self.members + other.members, size, summed / (size * (size - 1) / 2))


def link(
    similarity: NDArray[np.float32], leaves: Sequence[ClusterNode], settled: int, threshold: float, contrast: float
) -> list[list[int]]:
    """Groups of indexes, each in rising order. No group has two of the first `settled`. `similarity` is used up.

    Two clusters merge if their similarity reaches `threshold`, and `contrast` times the similarity within them: that
    keeps two earthquakes apart, though they share more words than the reports of a loosely told event do.
    It follows a chain of nearest neighbours until two are each other's nearest, which takes quadratic time.
    """
    similarity[:settled, :settled] = -np.inf
    np.fill_diagonal(similarity, -np.inf)
    nodes = dict(enumerate(leaves))
    groups: list[list[int]] = []
    chain: list[int] = []
    while nodes:
        chain = chain or [next(reversed(nodes))]
        last = chain[-1]
        nearest = int(similarity[last].argmax())
        if similarity[last, nearest] < threshold:
            groups.append(sorted(nodes.pop(chain.pop()).members))
            similarity[:, last] = -np.inf
        elif nearest in chain or (len(chain) > 1 and similarity[last, chain[-2]] >= similarity[last, nearest]):
            other = chain[-2]
            del chain[-2:]
            one, two, between = nodes[last], nodes[other], float(similarity[last, other])
            if between < contrast * math.sqrt(one.expected * two.expected):
                similarity[last, other] = similarity[other, last] = -np.inf
                continue
            merged = (one.size * similarity[last] + two.size * similarity[other]) / (one.size + two.size)
            similarity[other] = similarity[:, other] = merged
            similarity[:, last] = -np.inf
            nodes[other] = two.joined(nodes.pop(last), between)
        else:
            chain.append(nearest)
    return sorted(groups)
