"""Merging one crawl's sightings of a record into its content, with the source of each value."""

import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from gleanery.domain.sighting import Sighting
from gleanery.messages import to_column
from gleanery.observations.parquet import to_json
from gleanery.text.credentials import masked, masked_value

# A longer original text is not stored a second time when it is the value itself, as an article's body is.
MAX_REPEATED_TEXT = 200


class Content(NamedTuple):
    """The last five fields are JSON, so that observations outlive any change to the domain file."""

    id: str
    entity: str
    parent_id: str | None
    facts: str
    """{attribute: value}"""
    origins: str
    """{attribute: [label, original text, position in `pages`]}"""
    pages: str
    """[[url, snapshot, rank]], the best first"""
    rejected: str | None
    """[[attribute, label, text, reason as `to_column` gives it, position in `pages`]]"""
    unmapped: str | None
    """[[label, text, position in `pages`]]"""


@dataclass(slots=True)
class _Part:
    """The values that one page gives for a record."""

    rank: int
    url: str
    snapshot: str
    parent_id: str | None
    facts: dict[str, Any]
    rejected: list[Any]
    unmapped: list[Any]


@contextmanager
def spooled(sightings: Iterable[Sighting], scratch: Path) -> Iterator[sqlite3.Connection]:
    """A database with the sightings in its table `seen`. They wait on disk, so memory does not follow a site's size."""
    with closing(sqlite3.connect(scratch / "sightings.sqlite")) as spool:
        spool.executescript("pragma journal_mode = off; pragma synchronous = off; pragma cache_size = -32000")
        spool.execute(f"create table seen ({', '.join(Content._fields)})")
        spool.executemany(f"insert into seen values ({', '.join('?' * len(Content._fields))})", map(_alone, sightings))
        yield spool


def merge_sightings(spool: sqlite3.Connection, order: str = "id") -> Iterator[Content]:
    """One content per id."""
    for _, rows in groupby(spool.execute(f"select * from seen order by {order}, rowid"), itemgetter(0)):
        first, *others = map(Content._make, rows)
        parts = [part for content in (first, *others) for part in _parts(content)] if others else None
        yield _merge(first.id, first.entity, parts) if parts else first


def with_unread_pages(new: Content, old: Content, only: Container[str] | None = None) -> Content:
    """The new content, plus the last known values from the record's pages that were not read again.

    `only` limits these to some pages' keys.
    """
    parts = _parts(new)
    read = {part.snapshot for part in parts}
    unread = [part for part in _parts(old) if part.snapshot not in read and (only is None or part.snapshot in only)]
    return _merge(new.id, new.entity, parts + unread) if unread else new


def original_texts(content: Content) -> dict[str, str]:
    facts = orjson.loads(content.facts)
    return {name: text or facts[name] for name, (_, text, _) in orjson.loads(content.origins).items()}


def _alone(seen: Sighting) -> Content:
    """Fast path of `_merge` for a single sighting, which is all that most records have."""
    facts, origins = {}, {}
    for name, (value, label, text) in seen.facts.items():
        if type(value) is str and (shown := masked_value(value)) != value:
            value, text = shown, masked(text)
        facts[name] = value
        origins[name] = (label, None if len(text) > MAX_REPEATED_TEXT and text == value else text, 0)
    return Content(
        seen.id,
        seen.entity,
        seen.parent_id,
        to_json(facts).decode(),
        to_json(origins).decode(),
        to_json([(masked(seen.url), seen.snapshot, seen.rank)]).decode(),
        _with_pages({(*item[:3], to_column(item.reason)): 0 for item in seen.rejected}) if seen.rejected else None,
        _with_pages(dict.fromkeys(seen.unmapped, 0)) if seen.unmapped else None,
    )


def _merge(record_id: str, entity: str, parts: list[_Part]) -> Content:
    parts.sort(key=lambda part: part.rank)
    parent_id = None
    facts: dict[str, object] = {}
    origins = {}
    pages: dict[tuple[str, str, int], int] = {}
    rejected: dict[tuple[str, ...], int] = {}
    unmapped: dict[tuple[str, ...], int] = {}
    for part in parts:
        page = pages.setdefault((part.url, part.snapshot, part.rank), len(pages))
        parent_id = parent_id or part.parent_id
        for name, (value, label, text) in part.facts.items():
            if name not in facts:
                facts[name] = value
                origins[name] = (label, text, page)
        for item in part.rejected:
            rejected.setdefault(tuple(item), page)
        for item in part.unmapped:
            unmapped.setdefault(tuple(item), page)
    packed = (to_json(facts).decode(), to_json(origins).decode(), to_json(list(pages)).decode())
    return Content(record_id, entity, parent_id, *packed, _with_pages(rejected), _with_pages(unmapped))


def _with_pages(items: dict[tuple[str, ...], int]) -> str | None:
    return to_json([(*map(masked_value, item), page) for item, page in items.items()]).decode() if items else None


def _parts(content: Content) -> list[_Part]:
    pages = orjson.loads(content.pages)
    parts = [_Part(rank, url, snapshot, content.parent_id, {}, [], []) for url, snapshot, rank in pages]
    facts = orjson.loads(content.facts)
    for name, (label, text, page) in orjson.loads(content.origins).items():
        parts[page].facts[name] = (facts[name], label, text)
    for *item, page in orjson.loads(content.rejected or "[]"):
        parts[page].rejected.append(item)
    for *item, page in orjson.loads(content.unmapped or "[]"):
        parts[page].unmapped.append(item)
    return parts
