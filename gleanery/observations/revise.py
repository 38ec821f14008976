"""Classifying each record after a crawl: new, changed, corrected, gone, or unchanged."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from gleanery.observations.arrivals import Arrivals
from gleanery.observations.content import Content, original_texts, with_unread_pages
from gleanery.observations.log import UNSEEN_COLUMNS, ObservationLog, latest_rows
from gleanery.observations.parquet import RowWriter
from gleanery.observations.proof import Proof
from gleanery.observations.sql import read_parquet, stream

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class LastRevision(NamedTuple):
    """A record's last revision."""

    content: Content
    revision: int
    first_seen_at: str
    valid_from: str
    is_gone: bool
    is_correction: bool
    unseen_since: str | None
    """When it was last seen, if the promoted crawl did not show it."""


Pair: TypeAlias = tuple[Content | None, LastRevision | None]
"""A record as a crawl saw it and as it is stored."""


@dataclass(frozen=True)
class Reviser:
    """Writes the rows that bring a log up to one crawl."""

    rows: RowWriter
    unseen: RowWriter
    stamp: dict[str, object]
    """The columns that all of these rows share."""
    seen_at: str
    previous_seen_at: str | None
    can_prove_gone: bool
    proof: Proof
    is_same_pages: bool
    """The site has not changed since the promoted crawl, so any difference is of our own making."""
    is_new_extractor: bool
    lasting: frozenset[str]
    arrivals: Arrivals = field(default_factory=Arrivals)
    counts: Counter[str] = field(default_factory=Counter)

    def revise(self, pairs: Iterable[Pair]) -> None:
        """Compare a crawl's records with the stored ones."""
        missed = []
        for new, old in pairs:
            if new is not None:
                self.proof.note(new)
            if old is None or old.is_gone:
                if new is not None:
                    self._arrive(new, old)
            elif new is not None:
                self._compare(new, old)
            elif old.content.entity in self.lasting:
                self._keep(old)
            elif self.is_same_pages and self.is_new_extractor and old.unseen_since is None:  # it was misread
                self._write(old.content, old, old.valid_from, True, is_gone=True)
                self.counts["corrected"] += 1
            else:
                missed.append(old)  # its parent's count may be yet to come
        self.proof.settle(old.content for old in missed)
        for old in missed:
            if old.content.id in self.proof.kept_ids or not self.can_prove_gone:
                self._keep(old)
            else:
                self._write(old.content, old, self.seen_at, False, is_gone=True)
                self.counts["gone"] += 1

    def _arrive(self, new: Content, old: LastRevision | None) -> None:
        was_retracted = old is not None and old.is_correction and self.is_new_extractor
        self._write(new, old, old.valid_from if old and was_retracted else self.seen_at, self.is_same_pages)
        self.counts["new"] += 1
        self._count(new)

    def _keep(self, old: LastRevision) -> None:
        self.unseen.add({"id": old.content.id, "last_seen_at": old.unseen_since or self.previous_seen_at})
        self._count(old.content)

    def _compare(self, new: Content, old: LastRevision) -> None:
        if new != old.content and (self.proof.unproven or not self.can_prove_gone):
            new = with_unread_pages(new, old.content, self.proof.unproven if self.can_prove_gone else None)
        self._count(new)
        if new == old.content:
            return
        if (new.facts, new.parent_id) == (old.content.facts, old.content.parent_id):
            self._write(new, old, old.valid_from, True)  # only a URL, a label or a wording moved
        elif self.is_same_pages or (self.is_new_extractor and _reads_the_same(new, old.content)):
            self._write(new, old, old.valid_from, True)
            self.counts["corrected"] += 1
        else:
            self._write(new, old, self.seen_at, False)
            self.counts["changed"] += 1

    def _write(
        self, content: Content, old: LastRevision | None, valid_from: str, is_correction: bool, is_gone: bool = False
    ) -> None:
        row = self.stamp.copy()
        row.update(zip(Content._fields, content, strict=True))
        row["first_seen_at"] = old.first_seen_at if old else self.seen_at
        row["supersedes"] = old and old.revision
        row["valid_from"], row["is_correction"], row["is_gone"] = valid_from, is_correction, is_gone
        row["is_proven_new"] = old is None and not is_correction and self.arrivals.is_proven_new(content)
        self.rows.add(row)

    def _count(self, content: Content) -> None:
        self.counts[f"{content.entity} records"] += 1
        if content.rejected:
            self.counts["with rejected values"] += 1
        if content.unmapped:
            self.counts["with unmapped values"] += 1


def _reads_the_same(new: Content, old: Content) -> bool:
    """Whether the page has the same words for every attribute that both extractors read."""
    before = original_texts(old)
    return all(before.get(name, text) == text for name, text in original_texts(new).items())


def paired(
    seen: Iterator[Content], stored: Iterator[LastRevision], order: Callable[[Content], Any] = attrgetter("id")
) -> Iterator[Pair]:
    """The records with equal ids. Both sides must be sorted by `order`."""
    old = next(stored, None)
    for new in seen:
        while old is not None and old.content.id != new.id and order(old.content) < order(new):
            yield None, old
            old = next(stored, None)
        if old is not None and old.content.id == new.id:
            yield new, old
            old = next(stored, None)
        else:
            yield new, None
    while old is not None:
        yield None, old
        old = next(stored, None)


def last_revisions(
    connection: "DuckDBPyConnection", log: ObservationLog, where: str = "true", order: str = "id"
) -> Iterator[LastRevision]:
    """A log's records, gone ones included. The connection is busy until they end."""
    width = len(Content._fields)
    query = f"""
        select {", ".join(Content._fields)}, revision, first_seen_at::varchar, valid_from::varchar,
            is_gone, is_correction, last_seen_at::varchar
        from {latest_rows(log.paths)} left join {read_parquet(log.unseen_paths, UNSEEN_COLUMNS)} using (id)
        where {where} order by {order}"""
    for row in stream(connection, query) if log.paths else ():
        yield LastRevision(Content(*row[:width]), *row[width:])
