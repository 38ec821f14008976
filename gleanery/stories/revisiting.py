"""Grouping a story's recent articles into events again, now that more are known.

The first reports of two like events join up, because nothing shows yet how close the reports of one are. Articles move
only between the events of their own story, so no story changes its id or its articles.
"""

from collections import Counter
from collections.abc import Sequence

from gleanery.stories import clusters
from gleanery.stories.clusters import EVENT, ArticleCluster
from gleanery.stories.store import StoryStore
from gleanery.stories.weighting import weigh_articles

MAX_ARTICLES = 150  # of one story in one run, which keeps it to a tenth of a second
MAX_EVENTS = 50  # those that grew last


def revisit_events(store: StoryStore, story: int) -> set[int]:
    """Returns the events that were made again. Each takes the id of the old one with which it shares most articles."""
    members = _recent_members(store, story)
    if len(members) < 2:
        return set()
    numbers, old_events, times = zip(*members, strict=True)
    articles = [
        ArticleCluster(*pair, 1, at, at) for pair, at in zip(weigh_articles(store, numbers), times, strict=True)
    ]
    groups = clusters.group_afresh(EVENT, articles)
    inherited = _inherited_ids(groups, old_events)
    events = set()
    for place, group in enumerate(groups):
        event = inherited.get(place) or clusters.last_number(store, EVENT) + 1
        events.add(event)
        clusters.save(store, EVENT, event, clusters.merged([articles[index] for index in group]))
        store.execute("update cluster set story = ? where level = 'event' and number = ?", [story, event])
        store.executemany(
            "update article set event = ?, revision = ? where family = ?",
            [(event, store.revision, numbers[index]) for index in group if old_events[index] != event],
        )
    for event in set(old_events) - events:  # its row stays, so that its id is never given again
        clusters.save(store, EVENT, event, ArticleCluster({}, {}, 0, None, None))
    return events


def _recent_members(store: StoryStore, story: int) -> list[tuple[int, int, float | None]]:
    """The number, event and time of each article in the story's latest events. Only whole events are taken."""
    latest = """select event from article where story = ? and number = family
        group by event order by max(number) desc limit ?"""
    query = """select number, event, published, number in (select number from recent) from article
        where event = ? and number = family limit ?"""
    members: list[tuple[int, int, float | None]] = []
    for (event,) in store.execute(latest, [story, MAX_EVENTS]).fetchall():
        rows = store.execute(query, [event, MAX_ARTICLES + 1]).fetchall()
        if len(members) + len(rows) <= MAX_ARTICLES and all(row[-1] for row in rows):
            members += [row[:-1] for row in rows]
    return sorted(members)


def _inherited_ids(groups: Sequence[Sequence[int]], old_events: Sequence[int]) -> dict[int, int]:
    shared = Counter((place, old_events[index]) for place, group in enumerate(groups) for index in group)
    inherited: dict[int, int] = {}
    for place, event in sorted(shared, key=lambda pair: (-shared[pair], pair[1])):
        if place not in inherited and event not in inherited.values():
            inherited[place] = event
    return inherited
