"""Average-link clustering, in which clusters from earlier runs may grow but never merge."""

import numpy as np
from numpy.typing import NDArray


def link(similarity: NDArray[np.float32], sizes: list[int], settled: int, threshold: float) -> list[list[int]]:
    """Groups of indexes, each in rising order. No group has two of the first `settled`. `similarity` is used up.

    It follows a chain of nearest neighbours until two are each other's nearest, which takes quadratic time.
    """
    similarity[:settled, :settled] = -np.inf
    np.fill_diagonal(similarity, -np.inf)
    members = {index: [index] for index in range(len(sizes))}
    sizes = list(sizes)
    groups: list[list[int]] = []
    chain: list[int] = []
    while members:
        chain = chain or [next(reversed(members))]
        last = chain[-1]
        nearest = int(similarity[last].argmax())
        if similarity[last, nearest] < threshold:
            groups.append(sorted(members.pop(chain.pop())))
            similarity[:, last] = -np.inf
        elif nearest in chain or (len(chain) > 1 and similarity[last, chain[-2]] >= similarity[last, nearest]):
            other = chain[-2]
            del chain[-2:]
            total = sizes[last] + sizes[other]
            merged = (sizes[last] * similarity[last] + sizes[other] * similarity[other]) / total
            similarity[other] = similarity[:, other] = merged
            similarity[:, last] = -np.inf
            sizes[other] = total
            members[other] += members.pop(last)
        else:
            chain.append(nearest)
    return sorted(groups)
