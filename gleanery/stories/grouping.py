"""Giving an event and a story to each article that has none yet."""

from collections import defaultdict
from collections.abc import Sequence

import orjson

from gleanery.stories import clusters
from gleanery.stories.cluster_labels import describe
from gleanery.stories.clusters import EVENT, STORY, ArticleCluster
from gleanery.stories.intake import pop_terms
from gleanery.stories.store import StoryStore, pack
from gleanery.stories.vectors import Vector, article_vectors

BATCH = 1200  # articles that are clustered together; with their candidates, at most 200 MB of similarities


def group_new(store: StoryStore) -> None:
    """Articles are taken in order of time. Only the first of a family is clustered; its copies follow it."""
    query = "select number, published from waiting cross join article using (number) order by ordered, number"
    waiting = store.execute(query).fetchall()
    articles = store.setting("grouped", 0) + len(waiting)
    store.remember("grouped", articles)
    for start in range(0, len(waiting), BATCH):
        numbers, times = zip(*waiting[start : start + BATCH], strict=True)
        vectors = _vectors(store, numbers, articles)
        _group(store, numbers, [ArticleCluster(*pair, 1, at, at) for pair, at in zip(vectors, times, strict=True)])
    store.execute(
        """update article set (event, story) = (
            select event, story from article as head where head.number = article.family
        ) where event is null"""
    )


def _vectors(store: StoryStore, numbers: Sequence[int], articles: int) -> list[tuple[Vector, Vector]]:
    terms = [pop_terms(store, number) for number in numbers]
    wanted = orjson.dumps(list(set().union(*terms))).decode()
    query = "select word, articles from word where word in (select value from json_each(?))"
    frequencies = dict(store.execute(query, [wanted]))
    vectors = [article_vectors(each, frequencies, articles) for each in terms]
    store.executemany(
        "insert into vector values (?, ?)", zip(numbers, (pack(words) for words, _ in vectors), strict=True)
    )
    return vectors


def _group(store: StoryStore, numbers: Sequence[int], articles: Sequence[ArticleCluster]) -> None:
    events = clusters.place(store, EVENT, articles)
    additions: dict[int, list[ArticleCluster]] = defaultdict(list)
    for event, article in zip(events, articles, strict=True):
        additions[event].append(article)
    query = "select story from cluster where level = 'event' and number = ?"
    stories = {event: store.execute(query, [event]).fetchone()[0] for event in additions}
    for event, story in stories.items():
        if story:
            clusters.save(store, STORY, story, clusters.merged([clusters.load(store, STORY, story), *additions[event]]))
    if founded := [event for event, story in stories.items() if not story]:
        placed = clusters.place(store, STORY, [clusters.merged(additions[event]) for event in founded])
        stories.update(zip(founded, placed, strict=True))
    update = "update cluster set story = ? where level = 'event' and number = ?"
    store.executemany(update, [(stories[event], event) for event in founded])
    store.executemany(
        "update article set event = ?, story = ? where number = ?",
        [(event, stories[event], number) for event, number in zip(events, numbers, strict=True)],
    )
    describe(store, set(numbers), set(events), set(stories.values()))
