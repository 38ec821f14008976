"""Grouping reprints into families. An index of phrases finds the few articles that are worth comparing."""

from collections import Counter

from gleanery.stories.reprint_sketch import MIN_PHRASES, Sketch, likeness
from gleanery.stories.store import StoryStore

INDEXED_PHRASES = 16  # a copy cut to a third shares none of them once in 650 times
ARTICLES_PER_PHRASE = 20  # of a stock phrase's articles, only the latest are looked at
CANDIDATES = 8


def find_family(store: StoryStore, number: int, sketch: Sketch) -> int:
    """The family of the article's closest copy, or else its own number."""
    hits: Counter[int] = Counter()
    query = "select number from phrase where hash = ? order by number desc limit ?"
    for key in _keys(sketch):
        hits.update(other for (other,) in store.execute(query, [key, ARTICLES_PER_PHRASE]))
    best, family = 0.0, number
    for other, _ in hits.most_common(CANDIDATES):
        row = store.execute("select family, sketch from article join content using (number) where number = ?", [other])
        other_family, stored = row.fetchone()
        if (score := likeness(sketch, Sketch.from_bytes(stored))) > best:
            best, family = score, other_family
    return family


def index_phrases(store: StoryStore, number: int, sketch: Sketch) -> None:
    store.executemany("insert or ignore into phrase values (?, ?)", [(key, number) for key in _keys(sketch)])


def settle_original(store: StoryStore, family: int) -> None:
    """Point every copy at the earliest. One without a date counts from when it was first seen."""
    query = "select id from article where family = ? order by is_gone, ordered, number limit 1"
    (original,) = store.execute(query, [family]).fetchone()
    store.execute(
        "update article set original = ?1, revision = ?2 where family = ?3 and original is not ?1",
        [original, store.revision, family],
    )


def _keys(sketch: Sketch) -> list[int]:
    keys: list[int] = sketch.phrases[:INDEXED_PHRASES].tolist()
    return keys if len(keys) >= MIN_PHRASES else []
