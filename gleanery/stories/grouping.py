"""Giving an event and a story to each article that has none yet."""

from collections import defaultdict
from collections.abc import Sequence

from gleanery.stories import clusters
from gleanery.stories.cluster_labels import describe
from gleanery.stories.clusters import EVENT, STORY, ArticleCluster
from gleanery.stories.revisiting import revisit_events
from gleanery.stories.store import StoryStore
from gleanery.stories.weighting import weigh_articles

BATCH = 1200  # articles that are clustered together; with their candidates, at most 200 MB of similarities
RECENT = 10_000  # the latest articles keep their terms, so that their events can be revisited


def group_new(store: StoryStore) -> None:
    """Articles are taken in order of time. Only the first of a family is clustered; its copies follow it."""
    query = "select number, published from waiting cross join article using (number) order by ordered, number"
    waiting = store.execute(query).fetchall()
    store.remember("grouped", store.setting("grouped", 0) + len(waiting))
    last_known_story = clusters.last_number(store, STORY)
    stories: set[int] = set()
    store.execute("insert into recent select number, terms from waiting")
    store.execute("delete from waiting")
    for start in range(0, len(waiting), BATCH):
        numbers, times = zip(*waiting[start : start + BATCH], strict=True)
        vectors = weigh_articles(store, numbers)
        articles = [ArticleCluster(*pair, 1, at, at) for pair, at in zip(vectors, times, strict=True)]
        stories |= _group(store, numbers, articles)
    store.execute("delete from recent where number <= (select max(number) from recent) - ?", [RECENT])
    for story in sorted(stories):
        if story <= last_known_story:
            describe(store, set(), revisit_events(store, story), ())
    store.execute(
        """update article set (event, story) = (
            select event, story from article as head where head.number = article.family
        ) where event is null"""
    )


def _group(store: StoryStore, numbers: Sequence[int], articles: Sequence[ArticleCluster]) -> set[int]:
    """Returns the stories that the articles joined or founded."""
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
    return set(stories.values())
