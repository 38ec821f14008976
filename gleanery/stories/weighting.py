"""Stored articles' vectors, from their terms and from how common each word is by now."""

from collections.abc import Sequence

import orjson

from gleanery.stories.store import StoryStore, pack, unpack
from gleanery.stories.terms import Terms
from gleanery.stories.vectors import Vector, article_vectors


def weigh_articles(store: StoryStore, numbers: Sequence[int]) -> list[tuple[Vector, Vector]]:
    """Store each recent article's vector, and return it with the vector of its names."""
    terms = [_terms(store, number) for number in numbers]
    wanted = orjson.dumps(list(set().union(*terms))).decode()
    query = "select word, articles from word where word in (select value from json_each(?))"
    frequencies, articles = dict(store.execute(query, [wanted])), store.setting("grouped")
    vectors = [article_vectors(each, frequencies, articles) for each in terms]
    rows = zip(numbers, (pack(words) for words, _ in vectors), strict=True)
    store.executemany("replace into vector values (?, ?)", rows)
    return vectors


def _terms(store: StoryStore, number: int) -> Terms:
    (packed,) = store.execute("select terms from recent where number = ?", [number]).fetchone()
    words, *columns = unpack(packed)
    return dict(zip(words, zip(*columns, strict=True), strict=True))
