"""A cluster's label and headline, and each article's related articles."""

from collections.abc import Iterable, Set
from typing import NamedTuple

import numpy as np
import orjson

from gleanery.stories import clusters
from gleanery.stories.clusters import EVENT, STORY, Level
from gleanery.stories.store import StoryStore, unpack
from gleanery.stories.vectors import Vector, products

LABEL_WORDS = 5
RELATED = 5
MEMBERS = 100  # besides the newcomers, only a cluster's latest articles are compared


class _Member(NamedTuple):
    number: int
    vector: Vector
    has_title: bool


def describe(store: StoryStore, newcomers: Set[int], events: Iterable[int], stories: Iterable[int]) -> None:
    for level, numbers in ((EVENT, events), (STORY, stories)):
        for number in numbers:
            total = clusters.load(store, level, number).total
            members = _members(store, level, number, newcomers)
            central = max(members, key=lambda member: (member.has_title, _product(member.vector, total)))
            store.execute(
                "update cluster set label = ?, headline = ? where level = ? and number = ?",
                [_label(total), central.number, level.name, number],
            )
            if level is STORY and len(members) > 1:
                _relate(store, members, newcomers)


def _members(store: StoryStore, level: Level, number: int, newcomers: Set[int]) -> list[_Member]:
    query = f"select number from article where {level.name} = ? and number = family order by ordered desc"
    numbers = [each for (each,) in store.execute(query, [number])]
    kept = [each for index, each in enumerate(numbers) if index < MEMBERS or each in newcomers]
    query = "select vector, title <> '' from vector join article using (number) where number = ?"
    rows = ((each, store.execute(query, [each]).fetchone()) for each in reversed(kept))
    return [_Member(each, unpack(vector), has_title) for each, (vector, has_title) in rows]


def _product(vector: Vector, total: Vector) -> float:
    return round(sum(weight * total.get(word, 0.0) for word, weight in vector.items()), 3)


def _label(total: Vector) -> str:
    """The heaviest words, without figures and without words that are part of another."""
    words: list[str] = []
    for word in total:
        if not word[0].isdigit() and not any(word in other or other in word for other in words):
            words.append(word)
        if len(words) == LABEL_WORDS:
            break
    return " ".join(words)


def _relate(store: StoryStore, members: list[_Member], newcomers: Set[int]) -> None:
    """Give each new article its nearest ones in the story, and add it to their related lists where it ranks."""
    cosines = products([member.vector for member in members])
    np.fill_diagonal(cosines, 0)
    for member, row in zip(members, cosines, strict=True):
        nearest = {members[index].number: round(float(row[index]), 3) for index in np.argsort(-row)[:RELATED]}
        if member.number not in newcomers and newcomers.isdisjoint(nearest):
            continue
        (stored,) = store.execute("select related from article where number = ?", [member.number]).fetchone()
        ranked = sorted((dict(orjson.loads(stored)) | nearest).items(), key=lambda pair: -pair[1])
        related = orjson.dumps([pair for pair in ranked[:RELATED] if pair[1] > 0]).decode()
        update = "update article set related = ?, revision = ? where number = ?"
        store.execute(update, [related, store.revision, member.number])
