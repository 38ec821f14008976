"""The queue of requests, kept in the store so that it survives a kill and takes no memory."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

import orjson

from gleanery.crawl.reading import Reading, Role
from gleanery.crawl.request import Request
from gleanery.crawl.storage.compression import to_json
from gleanery.messages import to_column

FILE_ROLE = "file"
_GUESSES_PER_DEPTH = 2**40
_ENTRY = "request, role, depth, is_exploring, is_suspect, owner, head, referer, is_attachment"
_WAITING = "state in ('queued', 'widened')"


class VisitResult(StrEnum):
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    DUPLICATE = "duplicate"
    DEAD = "dead"
    FAILED = "failed"
    SKIPPED = "skipped"
    CUT = "cut"  # left alone as part of a trap, unless a page with data links to it
    # These two are only counted. The log has the page's saved result, with `is_kept`.
    KEPT = "kept"
    KEPT_DEAD = "kept_dead"


READ = (VisitResult.CHANGED, VisitResult.UNCHANGED, VisitResult.DUPLICATE)


class FrontierEntry(NamedTuple):
    """A request, and the best path by which it has been reached."""

    request: Request
    role: str
    depth: int = 0
    is_exploring: bool = True
    """No page on the way here has shown data."""
    is_suspect: bool = False
    """A page without data links here, and this looks like more of the same."""
    owner: str = ""
    """The key of the nearest record's page. Only pages with one owner can be duplicates."""
    head: str = ""
    """The key of the first page of this page's pager."""
    referer: str = ""
    is_attachment: bool = False
    """The referer took it for a file of data."""

    @classmethod
    def from_row(cls, row: Sequence[object]) -> "FrontierEntry":
        return cls._make((Request.from_stored(orjson.loads(row[0])), *row[1:]))  # type: ignore[arg-type]


class _Known(NamedTuple):
    crawl: int
    state: str
    result: str
    role: str
    depth: int
    is_exploring: bool
    is_suspect: bool


class Frontier:
    """Depth first: the newest links are taken first, and guesses last of all, nearest first.

    A request that an earlier crawl made is queued again only if it is in `revisits`; None means all.
    """

    def __init__(self, connection: sqlite3.Connection, crawl: int, revisits: Collection[str] | None) -> None:
        self._connection, self._crawl, self._revisits = connection, crawl, revisits
        execute = connection.execute
        execute("update frontier set state = 'queued' where state = 'taken' and crawl = ?", (crawl,))
        execute(f"update frontier set state = 'done' where {_WAITING} and +crawl < ?", (crawl,))
        self._clock = max(0, execute(f"select max(priority) from frontier where {_WAITING}").fetchone()[0] or 0)

    def add(self, entries: Sequence[FrontierEntry], is_forced: bool = False) -> list[FrontierEntry]:
        """Queue the entries, to be taken in their order, and return those that no crawl has met before."""
        if not entries:
            return []
        rows = self._connection.execute(
            "select frontier.key, crawl, state, result, role, depth, is_exploring, is_suspect "
            "from json_each(?) as asked join frontier on frontier.key = asked.value",
            (orjson.dumps([entry.request.key for entry in entries]).decode(),),
        )
        known = {key: _Known(*rest) for key, *rest in rows}
        new = [entry for entry in entries if entry.request.key not in known]
        queued = []
        for entry in entries:
            before = known.get(entry.request.key)
            if before is None:
                queued.append(entry)
            elif before.crawl < self._crawl:
                if is_forced or self._revisits is None or entry.request.key in self._revisits:
                    queued.append(entry)
            elif better := self._improve(entry, before):
                queued.append(better)
        self._connection.executemany(
            f"insert or replace into frontier (key, crawl, state, priority, {_ENTRY}) "
            "values (?, ?, 'queued', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [self._row(entry) for entry in reversed(queued)],
        )
        return new

    def _improve(self, entry: FrontierEntry, before: _Known) -> FrontierEntry | None:
        """Note a better path to a page of this crawl. Returns the entry if it has to be queued anew."""
        depth, is_exploring = min(entry.depth, before.depth), entry.is_exploring or before.is_exploring
        was_doubted = before.is_suspect or before.role == Role.EXPLORE
        is_surer = was_doubted and not entry.is_suspect and (entry.role != Role.EXPLORE or before.is_suspect)
        if is_surer and (before.state == "queued" or before.result == VisitResult.CUT):
            return entry._replace(depth=depth, is_exploring=is_exploring)
        if (depth, is_exploring) != (before.depth, before.is_exploring):
            self._connection.execute(
                "update frontier set depth = ?, is_exploring = ?, state = ? where key = ?",
                (depth, is_exploring, "widened" if before.result in READ else before.state, entry.request.key),
            )
        return None

    def _row(self, entry: FrontierEntry) -> tuple[object, ...]:
        self._clock += 1
        priority = self._clock - (entry.depth * _GUESSES_PER_DEPTH if entry.role == Role.EXPLORE else 0)
        return entry.request.key, self._crawl, priority, to_json(entry.request.to_stored()), *entry[1:]

    def add_revisits(self) -> None:
        """Queue the pages to revisit that no link has led to."""
        self._connection.executemany(
            "update frontier set crawl = ?1, state = 'queued', priority = ?2, result = '', fingerprint = '', "
            "is_kept = 0 where key = ?3 and crawl < ?1",
            [(self._crawl, -rank, key) for rank, key in enumerate(self._revisits or ())],
        )

    def take(self, may_query: bool) -> tuple[FrontierEntry, bool] | None:
        """The next entry, and whether it still has to be fetched: a widened one only has its links followed again."""
        row = self._connection.execute(
            f"select rowid, state, {_ENTRY} from frontier where {_WAITING} order by priority desc limit 1"
        ).fetchone()
        if row is None or (row[3] in (Role.QUERY, Role.FILTER) and not may_query):
            return None
        is_queued = row[1] == "queued"
        state = "taken" if is_queued else "done"
        self._connection.execute("update frontier set state = ? where rowid = ?", (state, row[0]))
        return FrontierEntry.from_row(row[2:]), is_queued

    def entry(self, key: str) -> FrontierEntry | None:
        row = self._connection.execute(f"select {_ENTRY} from frontier where key = ?", (key,)).fetchone()
        return FrontierEntry.from_row(row) if row else None

    def has_met(self, keys: Collection[str]) -> bool:
        """Whether this crawl has queued every one of the requests."""
        (count,) = self._connection.execute(
            "select count(*) from json_each(?) as asked cross join frontier on frontier.key = asked.value "
            "where +crawl = ?",
            (orjson.dumps(list(keys)).decode(), self._crawl),
        ).fetchone()
        return bool(count == len(keys))

    def requeue_cut(self, note: str) -> None:
        self._connection.execute(
            "update frontier set state = 'queued', result = '', note = '' where crawl = ? and result = ? and note = ?",
            (self._crawl, VisitResult.CUT, to_column(note)),
        )

    def mark_kept(self, key: str) -> None:
        self._connection.execute("update frontier set is_kept = 1 where key = ?", (key,))

    def requeue_kept(self, key: str) -> bool:
        """Queue a page again that this crawl has kept without asking for it. False if it has not."""
        requeued = self._connection.execute(
            "update frontier set state = 'queued', result = '', fingerprint = '', is_kept = 0 "
            "where key = ? and +crawl = ? and is_kept",
            (key, self._crawl),
        )
        return requeued.rowcount > 0

    def keep_files(self) -> None:
        """Count the files that this crawl did not ask for as reached: the pages that it kept may need them."""
        self._connection.execute(
            "update frontier set crawl = ?1, result = ?2, is_kept = 1 where role = ?3 and crawl < ?1 "
            "and result in (?2, ?4)",
            (self._crawl, VisitResult.UNCHANGED, FILE_ROLE, VisitResult.CHANGED),
        )

    def renewed(self, entry: FrontierEntry) -> FrontierEntry:
        """The entry as it is now, since a better path may have been found during the fetch."""
        query = "select depth, is_exploring from frontier where key = ?"
        depth, is_exploring = self._connection.execute(query, (entry.request.key,)).fetchone()
        is_same = depth == entry.depth and is_exploring == entry.is_exploring
        return entry if is_same else entry._replace(depth=depth, is_exploring=is_exploring)

    def reopen(self, key: str) -> tuple[FrontierEntry, VisitResult] | None:
        """A page that this crawl has read, with its result. Its content is forgotten, to be described again."""
        query = f"select result, {_ENTRY} from frontier where key = ? and crawl = ?"
        row = self._connection.execute(query, (key, self._crawl)).fetchone()
        if row is None or row[0] not in READ:
            return None
        self._connection.execute(
            "update frontier set fingerprint = '', record_count = 0, stated_total = null where key = ?", (key,)
        )
        return FrontierEntry.from_row(row[1:]), VisitResult(row[0])

    def finish(self, entry: FrontierEntry, result: VisitResult, note: str = "", due_at: float | None = None) -> None:
        self._connection.execute(
            "update frontier set state = 'done', result = ?, note = ?, due_at = ? where key = ?",
            (result, to_column(note), due_at, entry.request.key),
        )

    def describe(self, entry: FrontierEntry, reading: Reading, is_index: bool) -> None:
        facts = (entry.owner, entry.head, reading.fingerprint, reading.record_count, reading.stated_total, is_index)
        self._connection.execute(
            "update frontier set owner = ?, head = ?, fingerprint = ?, record_count = ?, stated_total = ?, "
            "is_index = ? where key = ?",
            (*facts, entry.request.key),
        )

    def original_head(self, entry: FrontierEntry, fingerprint: str) -> str | None:
        """If this crawl has read the same content under the same owner, the head of that page's pager.

        A later page of a list is compared only with its own list, since two lists may happen to share a page.
        """
        row = self._connection.execute(
            "select head from frontier indexed by frontier_fingerprints "
            "where fingerprint = ? and fingerprint <> '' and owner = ? and crawl = ? "
            "and (? or head = ?) limit 1",
            (fingerprint, entry.owner, self._crawl, entry.role != Role.PAGER, entry.head),
        ).fetchone()
        return row[0] if row else None

    def is_first_polled(self, key: str) -> bool:
        """Whether a poll fetches this because it is new, rather than due."""
        return self._revisits is not None and key not in self._revisits

    def wants_file(self, key: str, now: float) -> bool:
        """A file is fetched once in a full crawl, and by a poll only when it is new or due."""
        row = self._connection.execute("select crawl, due_at, role from frontier where key = ?", (key,)).fetchone()
        if row is None:
            return True
        crawl, due_at, role = row
        return bool(crawl < self._crawl and (self._revisits is None or (role == FILE_ROLE and (due_at or 0) <= now)))

    def finish_file(self, entry: FrontierEntry, result: VisitResult, note: str, due_at: float) -> None:
        self._connection.execute(
            f"insert or replace into frontier (key, crawl, priority, {_ENTRY}, state, result, note, due_at) "
            "values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'done', ?, ?, ?)",
            (*self._row(entry), result, to_column(note), due_at),
        )

    def make_waiting_due(self, now: float) -> None:
        """Mark the pages that a stopped crawl did not reach as due, so that polls fetch them."""
        self._connection.execute(
            "update frontier set due_at = ? where crawl = ? and state in ('queued', 'taken')", (now, self._crawl)
        )

    def count_waiting(self) -> int:
        return int(self._connection.execute(f"select count(*) from frontier where {_WAITING}").fetchone()[0])

    def count_results(self) -> Counter[str]:
        """Page counts by result. Unfinished pages count under the empty string."""
        query = (
            "select case when not is_kept or result in ('', 'failed') then result when result = 'dead' "
            "then 'kept_dead' else 'kept' end, count(*) from frontier where crawl = ? and role <> ? group by 1"
        )
        return Counter(dict(self._connection.execute(query, (self._crawl, FILE_ROLE))))


def watched(connection: sqlite3.Connection, now: float, max_index: int, max_due: int) -> list[FrontierEntry]:
    """The pages that polling checks: start pages, index pages and due pages, the most overdue first."""
    select = f"select {_ENTRY} from frontier where due_at is not null and"
    index = connection.execute(f"{select} is_index order by role <> 'start', due_at limit ?", (max_index,)).fetchall()
    due = connection.execute(f"{select} due_at <= ? and role <> ? order by due_at limit ?", (now, FILE_ROLE, max_due))
    return list({entry.request.key: entry for entry in map(FrontierEntry.from_row, [*index, *due])}.values())
