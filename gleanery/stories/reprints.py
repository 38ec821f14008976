"""Grouping reprints into families. An index of phrases finds the few articles that are worth comparing."""

from collections import Counter

from gleanery.stories.reprint_sketch import MIN_PHRASES, Sketch, likeness
from gleanery.stories.store import StoryStore

INDEXED_PHRASES = 16  # a copy cut to a third shares none of them once in 650 times
ARTICLES_PER_PHRASE = 20  # of a stock phrase's articles, only the latest are looked at
CANDIDATES = 8
DAY_S = 86_400
OWN_STAFF = ("本", "原创", "原創")  # 本报, 本站 and 本网 name the site itself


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
    """Point every copy at the original: of those within a day of the earliest, the first that credits nobody else.

    One that shows only a day counts from that day's end, and one without a date from when it was first seen.
    """
    query = """
        with copy as (select *, ordered + is_day_only * (?2 - 1) as latest from article where family = ?1)
        select id from copy
        order by is_gone, ordered > (select min(latest) from copy where not is_gone) + ?2,
            credits_another, latest, number
        limit 1"""
    (original,) = store.execute(query, [family, DAY_S]).fetchone()
    store.execute(
        "update article set original = ?1, revision = ?2 where family = ?3 and original is not ?1",
        [original, store.revision, family],
    )


def credits_another(source: str, own_names: list[str]) -> bool:
    """Whether a source is not the site's own. Names that begin alike, as 云岚日报 and 云岚网 do, are one house."""
    source = source.casefold()
    if not source or source.startswith(OWN_STAFF):
        return False
    names = [name.casefold() for name in own_names if name]
    return not any(name in source or source in name or _house(name) == _house(source) for name in names)


def _house(name: str) -> str:
    return name.removeprefix("the ").partition(" ")[0] if name.isascii() else name[:2]


def _keys(sketch: Sketch) -> list[int]:
    keys: list[int] = sketch.phrases[:INDEXED_PHRASES].tolist()
    return keys if len(keys) >= MIN_PHRASES else []
