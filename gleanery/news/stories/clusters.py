"""Adding articles to events, or events to stories. Both levels work alike, each with its own settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gleanery.news.stories.linkage import link
from gleanery.news.stories.store import Store, pack, unpack
from gleanery.news.stories.vectors import Vector, products, summed

DAY_S = 86_400
KEYWORDS = 16  # a cluster is found again by this many of its heaviest words
CLUSTERS_PER_KEYWORD = 25  # those that grew last
CANDIDATES = 3


@dataclass(frozen=True)
class Level:
    name: str
    threshold: float
    """The mean cosine between two clusters' articles at which they become one."""
    near_weight: float
    """Multiplies the cosine of clusters from the same time. It fades to `far_weight` over `fading_days`."""
    far_weight: float
    fading_days: float


# Chosen on two thirds of the stories of benchmarks/corpora/stories.py.
EVENT = Level("event", 0.14, 1.2, 0.5, 7)
STORY = Level("story", 0.06, 1.1, 0.8, 60)


@dataclass(frozen=True)
class Cluster:
    total: Vector
    """The sum of its articles' vectors."""
    size: int
    first_s: float | None
    last_s: float | None


def place(store: Store, level: Level, newcomers: Sequence[Cluster]) -> list[int]:
    """The number of the cluster that each joins or founds."""
    known = _candidates(store, level, newcomers)
    clusters = [*(load(store, level, number) for number in known), *newcomers]
    sizes = [cluster.size for cluster in clusters]
    numbers = [0] * len(clusters)
    (latest,) = store.execute("select ifnull(max(number), 0) from cluster where level = ?", [level.name]).fetchone()
    for group in link(_similarity(level, clusters), sizes, len(known), level.threshold):
        if group[-1] >= len(known):
            number = known[group[0]] if group[0] < len(known) else (latest := latest + 1)
            save(store, level, number, merged([clusters[index] for index in group]))
            for index in group:
                numbers[index] = number
    return numbers[len(known) :]


def merged(clusters: Sequence[Cluster]) -> Cluster:
    if len(clusters) == 1:
        return clusters[0]
    times = [at for cluster in clusters for at in (cluster.first_s, cluster.last_s) if at is not None]
    total = summed(cluster.total for cluster in clusters)
    return Cluster(total, sum(each.size for each in clusters), min(times, default=None), max(times, default=None))


def load(store: Store, level: Level, number: int) -> Cluster:
    query = "select total, size, first, last from cluster where level = ? and number = ?"
    total, *rest = store.execute(query, [level.name, number]).fetchone()
    return Cluster(unpack(total), *rest)


def save(store: Store, level: Level, number: int, cluster: Cluster) -> None:
    key = [level.name, number]
    if old := store.execute("select revision, total from cluster where level = ? and number = ?", key).fetchone():
        store.executemany(
            "delete from keyword where level = ? and number = ? and revision = ? and word = ?",
            [(*key, old[0], word) for word in islice(unpack(old[1]), KEYWORDS)],
        )
    store.execute(
        """insert into cluster (level, number, size, first, last, revision, total) values (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        on conflict do update set size = ?3, first = ?4, last = ?5, revision = ?6, total = ?7""",
        [*key, cluster.size, cluster.first_s, cluster.last_s, store.revision, pack(cluster.total)],
    )
    store.executemany(
        "insert into keyword (level, number, revision, word, weight) values (?, ?, ?, ?, ?)",
        [(*key, store.revision, word, weight / cluster.size) for word, weight in _keywords(cluster, KEYWORDS)],
    )


def _keywords(cluster: Cluster, count: int) -> list[tuple[str, float]]:
    return list(islice(cluster.total.items(), count))


def _candidates(store: Store, level: Level, newcomers: Sequence[Cluster]) -> list[int]:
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


def _similarity(level: Level, clusters: Sequence[Cluster]) -> NDArray[np.float32]:
    """Mean cosines, weighted by distance in time where both have a date."""
    similarity = products([cluster.total for cluster in clusters])
    sizes = np.array([cluster.size for cluster in clusters], np.float32)
    days = np.array([(cluster.first_s, cluster.last_s) for cluster in clusters], float).mean(axis=1) / DAY_S
    for row, size, day in zip(similarity, sizes, days, strict=True):
        nearness = np.exp(-np.abs(days - day) / level.fading_days)
        weights = level.far_weight + (level.near_weight - level.far_weight) * nearness
        row *= np.where(np.isnan(weights), 1, weights) / (sizes * size)
    return similarity
