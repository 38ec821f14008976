"""Adding articles to events, or events to stories. Both levels work alike, each with its own settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gleanery.stories.linkage import ClusterNode, link
from gleanery.stories.store import StoryStore, pack, unpack
from gleanery.stories.vectors import Vector, products, summed

DAY_S = 86_400
KEYWORDS = 16  # a cluster is found again by this many of its heaviest words
CLUSTERS_PER_KEYWORD = 25  # those that grew last
CANDIDATES = 3


@dataclass(frozen=True)
class Level:
    name: str
    threshold: float
    """The mean cosine between two clusters' articles at which they become one."""
    contrast: float
    """They must also reach this share of the cosine within them."""
    far_weight: float
    """What is left of the cosine between clusters that are twice `fading_days` apart."""
    fading_days: float
    stranger_weight: float
    """What is left of it if they share no name. It is whole once their names have the cosine `shared_names`."""
    shared_names: float


# Chosen on benchmarks/corpora/stories.py.
EVENT = Level("event", 0.15, contrast=0.68, far_weight=0.3, fading_days=1.7, stranger_weight=0.4, shared_names=0.3)
STORY = Level("story", 0.05, contrast=0, far_weight=0.8, fading_days=90, stranger_weight=0.2, shared_names=0.08)


@dataclass(frozen=True)
class ArticleCluster:
    total: Vector
    """The sum of its articles' vectors."""
    names: Vector
    size: int
    first_s: float | None
    last_s: float | None


def place(store: StoryStore, level: Level, newcomers: Sequence[ArticleCluster]) -> list[int]:
    """Assign each newcomer to an existing or a new cluster, and return the clusters' numbers."""
    known = _candidates(store, level, newcomers)
    clusters = [*(load(store, level, number) for number in known), *newcomers]
    similarity, leaves = _compare(level, clusters)
    numbers = [0] * len(clusters)
    latest = last_number(store, level)
    for group in link(similarity, leaves, len(known), level.threshold, level.contrast):
        if group[-1] >= len(known):
            number = known[group[0]] if group[0] < len(known) else (latest := latest + 1)
            save(store, level, number, merged([clusters[index] for index in group]))
            for index in group:
                numbers[index] = number
    return numbers[len(known) :]


def group_afresh(level: Level, clusters: Sequence[ArticleCluster]) -> list[list[int]]:
    """Groups of indexes, whatever is stored."""
    return link(*_compare(level, clusters), 0, level.threshold, level.contrast)


def last_number(store: StoryStore, level: Level) -> int:
    return int(store.execute("select ifnull(max(number), 0) from cluster where level = ?", [level.name]).fetchone()[0])


def merged(clusters: Sequence[ArticleCluster]) -> ArticleCluster:
    if len(clusters) == 1:
        return clusters[0]
    times = [at for cluster in clusters for at in (cluster.first_s, cluster.last_s) if at is not None]
    total, names = summed(each.total for each in clusters), summed(each.names for each in clusters)
    return ArticleCluster(
        total, names, sum(each.size for each in clusters), min(times, default=None), max(times, default=None)
    )


def load(store: StoryStore, level: Level, number: int) -> ArticleCluster:
    query = "select total, size, first, last from cluster where level = ? and number = ?"
    total, *rest = store.execute(query, [level.name, number]).fetchone()
    return ArticleCluster(*unpack(total), *rest)


def save(store: StoryStore, level: Level, number: int, cluster: ArticleCluster) -> None:
    key = [level.name, number]
    if old := store.execute("select revision, total from cluster where level = ? and number = ?", key).fetchone():
        store.executemany(
            "delete from keyword where level = ? and number = ? and revision = ? and word = ?",
            [(*key, old[0], word) for word in islice(unpack(old[1])[0], KEYWORDS)],
        )
    store.execute(
        """insert into cluster (level, number, size, first, last, revision, total) values (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        on conflict do update set size = ?3, first = ?4, last = ?5, revision = ?6, total = ?7""",
        [*key, cluster.size, cluster.first_s, cluster.last_s, store.revision, pack([cluster.total, cluster.names])],
    )
    store.executemany(
        "insert into keyword (level, number, revision, word, weight) values (?, ?, ?, ?, ?)",
        [(*key, store.revision, word, weight / cluster.size) for word, weight in _keywords(cluster, KEYWORDS)],
    )


def _keywords(cluster: ArticleCluster, count: int) -> list[tuple[str, float]]:
    return list(islice(cluster.total.items(), count))


def _candidates(store: StoryStore, level: Level, newcomers: Sequence[ArticleCluster]) -> list[int]:
    """The stored clusters that share most keywords with a newcomer."""

    @cache
    def holders(word: str) -> list[tuple[int, float]]:
        query = "select number, weight from keyword where level = ? and word = ? order by revision desc, number desc"
        return store.execute(f"{query} limit ?", [level.name, word, CLUSTERS_PER_KEYWORD]).fetchall()

    found: set[int] = set()
    for newcomer in newcomers:
        scores: dict[int, float] = defaultdict(float)
        for word, weight in _keywords(newcomer, 2 * KEYWORDS):
            for number, other_weight in holders(word):
                scores[number] += weight * other_weight
        found.update(nlargest(CANDIDATES, scores, key=scores.__getitem__))
    return sorted(found)


def _compare(level: Level, clusters: Sequence[ArticleCluster]) -> tuple[NDArray[np.float32], list[ClusterNode]]:
    """Pairwise similarity: mean cosine, lowered by distance in time and by differing names, where both have them."""
    similarity, names = products([each.total for each in clusters]), products([each.names for each in clusters])
    leaves = [
        ClusterNode([index], each.size, max(float(square) - each.size, 0) / (each.size * (each.size - 1) or 1))
        for index, (each, square) in enumerate(zip(clusters, similarity.diagonal(), strict=True))
    ]
    sizes = np.array([each.size for each in clusters], np.float32)
    days = np.array([(each.first_s, each.last_s) for each in clusters], float).mean(axis=1) / DAY_S
    is_nameless = names.diagonal() == 0
    for index, row in enumerate(similarity):
        pairs = sizes * sizes[index]
        nearness = np.fmin(np.exp(-(((days - days[index]) / level.fading_days) ** 2)), 1)  # 1 for an undated one
        kinship = np.where(is_nameless | is_nameless[index], 1, (names[index] / pairs / level.shared_names).clip(0, 1))
        row *= _raised(level.far_weight, nearness) * _raised(level.stranger_weight, kinship) / pairs
    return similarity, leaves


def _raised(floor: float, shares: NDArray[np.floating]) -> NDArray[np.floating]:
    return floor + (1 - floor) * shares
