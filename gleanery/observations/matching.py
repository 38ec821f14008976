"""Giving each record of a crawl the id that it was stored under, though its key or its parent's has changed.

A sighting's id is a hash of today's key. The log alone says what a stored id stands for, by its last values, so a match
lasts as long as the log. A record without children that is stored just as it was seen costs one comparison. The rest
wait on disk, and are matched one parent at a time.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

import orjson

from gleanery.observations.content import Content
from gleanery.observations.doubts import merge_proposal
from gleanery.observations.log import ObservationLog
from gleanery.observations.offspring import OffspringFinder
from gleanery.observations.parquet import to_json
from gleanery.observations.revise import LastRevision, Pair, last_revisions, paired
from gleanery.observations.siblings import Sibling, SiblingMatcher
from gleanery.observations.sql import literal
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.storage.hashing import hex_hash

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Top-level records that no key has matched are compared in memory. Above this many, only their ids are.
MAX_UNMATCHED = 50_000


def depth_sql(domain: Domain) -> str:
    """An expression for the number of a row's ancestors, by which parents are matched before their children."""
    cases = "".join(f" when {literal(name)} then {len(domain.ancestors(name))}" for name in domain.entities)
    return f"case entity{cases} else 0 end" if cases else "length('')"


@dataclass
class RecordMatcher:
    """`spool` holds the crawl's sightings, and takes the records that wait to be matched."""

    connection: "DuckDBPyConnection"
    log: ObservationLog
    domain: Domain
    spool: sqlite3.Connection
    moved: dict[str, str] = field(default_factory=dict)
    """The stored id of each record with children whose key gives another."""
    doubts: list[Proposal] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._depths = defaultdict(int, {name: len(self.domain.ancestors(name)) for name in self.domain.entities})
        self._parents = {entity.parent for entity in self.domain.entities.values()}
        self._offspring = OffspringFinder(self.connection, self.log, self.domain, self.spool)

    def pairs(self, seen: Iterable[Content]) -> Iterator[Pair]:
        """Each record under its lasting id, with its last revision. `seen` is sorted by `depth_sql` and id."""
        stored = last_revisions(self.connection, self.log, order=f"{depth_sql(self.domain)}, id")
        self.spool.execute("create table waiting (entity, family, record)")
        depth = 0
        for new, old in paired(iter(seen), stored, lambda one: (self._depths[one.entity], one.id)):
            content = new or (old.content if old else None)
            assert content is not None
            if self._depths[content.entity] != depth:
                yield from self._match_waiting()
                depth = self._depths[content.entity]
            if content.entity not in self.domain.entities or self._is_unchanged(new, old):
                yield new, old
                continue
            is_id_free = old is None
            if new and new.parent_id in self.moved:
                new, is_id_free = new._replace(parent_id=self.moved[new.parent_id]), False
            if new and old and (new.parent_id is None) != (old.content.parent_id is None):
                yield new, old  # it gained or lost its parent, so no family holds both
                continue
            if new:
                self._wait(new, is_id_free=is_id_free)
            if old:
                self._wait(old.content, old)
        yield from self._match_waiting()

    def publish_moved(self) -> None:
        """Make the table `moved_id`, for other files of this crawl that name records by their sightings' ids."""
        rows = """select unnest(from_json(?, '[["varchar"]]')) as ids"""
        query = f"create temp table moved_id as select ids[1] as sighting_id, ids[2] as id from ({rows})"
        self.connection.execute(query, [to_json(list(self.moved.items())).decode()])

    def _is_unchanged(self, new: Content | None, old: LastRevision | None) -> bool:
        """Records with children are always matched: twins may differ only in where their links lead."""
        if new is None or old is None or new.entity in self._parents:
            return False
        return new == old.content and new.parent_id not in self.moved

    def _wait(self, content: Content, old: LastRevision | None = None, is_id_free: bool = False) -> None:
        """Top-level records without children may be millions, so they are grouped by key instead of by parent."""
        family = content.parent_id or ""
        if not family and content.entity not in self._parents:
            family = "key " + Sibling(self.domain.entities[content.entity], content).name
        row = (content.entity, family, _packed(content, old, is_id_free))
        self.spool.execute("insert into waiting values (?, ?, ?)", row)

    def _match_waiting(self) -> Iterator[Pair]:
        self.spool.execute("create table if not exists unmatched (entity, id, record)")
        rows = self.spool.execute("select entity, family, record from waiting order by entity, family, rowid")
        for (entity, family), records in groupby(rows, itemgetter(0, 1)):
            yield from self._match_family(entity, map(itemgetter(2), records), is_final=not family.startswith("key "))
        [(count,)] = self.spool.execute("select count(*) from unmatched")
        family = "''" if count <= MAX_UNMATCHED else "id"
        rows = self.spool.execute(
            f"select entity, {family} as family, record from unmatched order by entity, family, rowid"
        )
        for (entity, _), records in groupby(rows, itemgetter(0, 1)):
            yield from self._match_family(entity, map(itemgetter(2), records), is_final=True)
        self.spool.execute("delete from waiting")
        self.spool.execute("delete from unmatched")

    def _match_family(self, name: str, records: Iterable[bytes], is_final: bool) -> Iterator[Pair]:
        entity = self.domain.entities[name]
        matcher, free = SiblingMatcher(entity, [], []), set()
        for content, stored, is_id_free in map(_unpacked, records):
            sibling = Sibling(entity, content, stored)
            if name in self._parents:
                sibling.find_offspring = partial(self._offspring.of, name, content.id, is_stored=stored is not None)
            (matcher.old if stored else matcher.new).append(sibling)
            if is_id_free:
                free.add(sibling)
        if name not in self._parents:
            matcher.match_unchanged()
        matcher.match_keys()
        if is_final:
            matcher.match_evidence()
            matcher.match_ids()
        for new, old in matcher.pairs:
            yield self._under(old.content.id, new.content), old.stored
        if not is_final:
            yield from self._put_off(matcher, free)
            return
        ids = {new: new.content.id if new in free else self._unused_id(new.content) for new in matcher.new}
        yield from ((self._under(record_id, new.content), None) for new, record_id in ids.items())
        yield from ((None, old.stored) for old in matcher.old)
        left = set(matcher.old)
        doubts = (doubt for doubt in matcher.doubts if doubt.new in ids and doubt.old in left)
        self.doubts += (merge_proposal(self.log.manifest.site, doubt, ids[doubt.new]) for doubt in doubts)

    def _put_off(self, matcher: SiblingMatcher, free: set[Sibling]) -> Iterator[Pair]:
        """Keep what its key did not match, to be compared with the records of other keys."""
        for one in (*matcher.new, *matcher.old):
            if one.is_gone:
                yield None, one.stored
            else:
                row = (one.content.entity, one.content.id, _packed(one.content, one.stored, one in free))
                self.spool.execute("insert into unmatched values (?, ?, ?)", row)

    def _unused_id(self, content: Content) -> str:
        """For a newcomer whose key gives an id that another record has, or may get."""
        return hex_hash(f"{content.id} {content.parent_id} {self.log.manifest.revision}", len(content.id))

    def _under(self, record_id: str, content: Content) -> Content:
        if record_id == content.id:
            return content
        if content.entity in self._parents:
            self.moved[content.id] = record_id
        return content._replace(id=record_id)


def _packed(content: Content, old: LastRevision | None, is_id_free: bool) -> bytes:
    return orjson.dumps((tuple(content), old and old[1:], is_id_free))


def _unpacked(record: bytes) -> tuple[Content, LastRevision | None, bool]:
    fields, revision, is_id_free = orjson.loads(record)
    content = Content._make(fields)
    return content, LastRevision(content, *revision) if revision else None, is_id_free
