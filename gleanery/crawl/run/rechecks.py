"""Deciding which saved pages a crawl has to ask for again, from the rows that lead to them."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import astuple
from typing import NamedTuple

import orjson

from gleanery.crawl.cost import DAY_S, least_sample_s
from gleanery.crawl.reading import PageKind, Reading, Role
from gleanery.crawl.request import VIEW_STATE, Request
from gleanery.crawl.run.frontier import Frontier, FrontierEntry
from gleanery.crawl.run.row_trust import RowEvidence, Signal
from gleanery.crawl.store import SnapshotStore
from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.messages import from_column, to_column
from gleanery.page.addresses import url_shape
from gleanery.project.site import Site

MAX_ANCESTORS = 16  # stored parents may form a ring after a site is rearranged

_RECORD, _LIST, _DEAD = "record", "list", "dead"
"""These begin the name of a kind of page. A record's page has no lists below it."""


class _Check(NamedTuple):
    """A row of `page_checks`."""

    parent: str = ""
    kind: str = ""
    is_continuation: bool = False
    signal: int = Signal.NONE
    last_signal: int = Signal.NONE
    is_due: bool = False
    checked_in: int = 0
    dead_note: str = ""
    has_row: bool = False


_NEVER_CHECKED = _Check()


class Rechecks:
    """Every crawl notes rows and visits here. One of what changed asks `may_keep`, and a poll opens changed rows."""

    def __init__(self, store: SnapshotStore, frontier: Frontier, crawl: CrawlSummary, site: Site) -> None:
        self._store, self._frontier, self._execute = store, frontier, store.connection.execute
        self._crawl, self._mode, self._period_s = crawl.number, crawl.mode, site.recheck_days * DAY_S
        self._site = site
        rows = self._execute("select * from page_kinds")
        self._evidence = defaultdict[str, RowEvidence](
            RowEvidence, {kind: RowEvidence(*counts) for kind, *counts in rows}
        )
        self._evidence_before = deepcopy(self._evidence)  # trust is lost at once, but earned only by a whole crawl
        self._record_kinds: set[str] = set()
        self._gap_s = 0.0
        if crawl.mode is CrawlMode.CHANGED:
            last = store.last_recrawl()
            self._gap_s = max(0, (crawl.started_at - last.started_at).total_seconds()) if last else 0
            kinds = self._execute("select distinct kind from page_checks where kind like ?", (f"{_RECORD}%",))
            self._record_kinds = {kind for (kind,) in kinds}
            self._execute(  # the next crawl, after a like gap, would be too late for these
                "update page_checks set is_due = 1 where checked_at < ? and checked_in < ? and not is_continuation",
                (time.time() + self._gap_s - self._period_s, self._crawl),
            )

    def may_keep(self, entry: FrontierEntry, reading: Reading) -> bool:
        """Whether the saved reading may stand for the page."""
        check = self._check(entry.request.key)
        if check.is_due or not check.checked_in or reading.omissions:
            return False
        if check.is_continuation:
            return bool(self._is_under_record(entry) or "part" in reading.extraction) and not check.signal
        is_placed = entry.role == Role.RECORD or (bool(entry.owner) and "tables" in reading.extraction)
        if not (is_placed and reading.shows_data) or _has_expiring_links(reading):
            return False
        return self._is_trusted(check._replace(has_row=check.has_row or "article" in reading.extraction))

    def still_dead(self, entry: FrontierEntry) -> str:
        """Why a record's link was dead, if it need not be tried again. One that should lead to a list always is."""
        check = self._check(entry.request.key)
        is_record = f"{_RECORD} {check.kind.partition(' ')[2]}" in self._record_kinds
        return from_column(check.dead_note) if is_record and not check.is_due and self._is_trusted(check) else ""

    def is_watched_by_rows(self, entry: FrontierEntry, reading: Reading) -> bool:
        """Whether polls can leave the page to its lists. Corrections to an article do not show in its headline."""
        if not self._evidence_before or not self._is_under_record(entry) or "article" in reading.extraction:
            return False
        check = self._check(entry.request.key)
        return self._do_rows_tell(check.kind) and self._evidence[check.kind].missed < 0.5

    def note_visit(self, entry: FrontierEntry, reading: Reading | None, is_changed: bool, dead_note: str = "") -> None:
        """Note an answer, before its links. `reading` is None for a dead page, with a note if it never lived."""
        is_continuation = entry.role == Role.PAGER or (reading is not None and "part" in reading.extraction)
        key = entry.request.key
        check = self._check(key) if self._crawl > 1 or is_continuation else _NEVER_CHECKED
        # A poll reads too few lists to know whether a row had changed.
        if check.checked_in and self._mode is not CrawlMode.POLL and self._is_under_record(entry):
            self._evidence[check.kind].rechecked += not check.signal
            if is_changed:
                self._note_change(check)
                self._doubt_parent(check)
        kind = self._check(check.parent).kind if is_continuation else _kind(entry.request, reading)
        self._execute(
            "insert into page_checks (key, kind, is_continuation, checked_in, checked_at, dead_note) "
            "values (?1, ?2, ?3, ?4, ?5, ?6) on conflict (key) do update set kind = ?2, is_continuation = ?3, "
            "checked_in = ?4, checked_at = ?5, dead_note = ?6, last_signal = signal, signal = 0, is_due = 0",
            (key, kind, is_continuation, self._crawl, time.time(), to_column(dead_note)),
        )

    def note_kept(self, entry: FrontierEntry) -> None:
        self._execute("update page_checks set signal = 0 where key = ? and signal", (entry.request.key,))
        self._frontier.mark_kept(entry.request.key)

    def note_failure(self, entry: FrontierEntry) -> None:
        self._execute("update page_checks set is_due = 1 where key = ?", (entry.request.key,))
        self._doubt_parent(self._check(entry.request.key))

    def note_links(
        self,
        page: FrontierEntry,
        reading: Reading,
        onward: Sequence[FrontierEntry],
        rows: Mapping[str, str],
        is_changed: bool,
    ) -> list[FrontierEntry]:
        """Note a page's links before they are queued. Returns those that a poll must open although it knows them."""
        key = page.request.key
        self._adopt(key, onward)
        check = self._check(key)
        is_fetched = check.checked_in == self._crawl
        own = Signal(check.last_signal if is_fetched else Signal.NONE)
        has_news = "tables" in reading.extraction and self._is_under_record(page) and (own or is_changed)
        children = self._children(key) if has_news or check.kind.startswith(_RECORD) else set()
        if "tables" in reading.extraction and check.kind.startswith(_RECORD) and children:
            self._execute("update page_checks set kind = ? where key = ?", (_LIST + check.kind[len(_RECORD) :], key))
        changed_rows, opened = self._changed_rows(page.head, rows), []
        for entry in onward:
            child, is_same_page = entry.request.key, entry.role in (Role.PAGER, Role.PART)
            if child in changed_rows:
                signal = Signal.OWN
            elif is_same_page and own:
                signal = own
            else:
                signal = Signal.ABOVE if has_news and child in children else Signal.NONE
            is_due = is_same_page and is_fetched and self._mode is CrawlMode.CHANGED
            if (signal or is_due) and self._signal(child, signal, is_due):
                opened.append(entry)
        return opened if self._mode is CrawlMode.POLL else []

    def choose_sample(self) -> bool:
        """Mark each kind's longest unseen pages for this crawl. True if that queued pages which it had kept.

        Call it again when the queue is empty: the share grows with the misses that the sample has found.
        """
        usual_share = max(self._gap_s, least_sample_s(self._site)) / self._period_s
        has_queued = False
        kinds = self._execute(
            "select kind, count(*), sum(sampled_in = ?) from page_checks where kind <> '' and not is_continuation "
            "group by kind",
            (self._crawl,),
        )
        for kind, pages, sampled in kinds.fetchall():
            wanted = math.ceil(pages * min(1, usual_share + self._evidence[kind].extra_share)) - sampled
            chosen = self._execute(
                "update page_checks set is_due = 1, sampled_in = ?1 where key in (select key from page_checks "
                "where kind = ?2 and not is_continuation and checked_in < ?1 and sampled_in < ?1 "
                "order by checked_in, key limit ?3) returning key",
                (self._crawl, kind, max(0, wanted)),
            )
            has_queued |= sum(self._frontier.requeue_kept(key) for (key,) in chosen.fetchall()) > 0
        return has_queued

    def finish(self, is_complete: bool) -> None:
        """Store the evidence. After a complete recrawl, forget the rows and pages that the site no longer has."""
        if self._mode is CrawlMode.POLL:
            return
        for kind, evidence in self._evidence.items():
            evidence.fade()
            self._save(kind)
        if is_complete:
            self._execute("delete from link_rows where crawl < ?", (self._crawl,))
            self._execute("delete from page_checks where key not in (select key from frontier)")

    def _check(self, key: str) -> _Check:
        row = self._execute(
            "select parent, kind, is_continuation, signal, last_signal, is_due, checked_in, dead_note, "
            "exists (select 1 from link_rows where key = ?1) from page_checks where key = ?1",
            (key,),
        ).fetchone()
        return _Check._make(row) if row else _NEVER_CHECKED

    @staticmethod
    def _is_under_record(entry: FrontierEntry) -> bool:
        return entry.role == Role.RECORD or bool(entry.owner)

    def _is_trusted(self, check: _Check) -> bool:
        """A record's own row is believed until it fails. The rows above a list have to prove themselves first."""
        is_presumed = check.has_row and not check.kind.startswith(_LIST)
        if check.signal == Signal.OWN or not (is_presumed or self._do_rows_tell(check.kind)):
            return False
        both = self._evidence_before[check.kind], self._evidence[check.kind]
        return not check.signal or (check.has_row and all(each.does_own_row_tell(is_presumed) for each in both))

    def _do_rows_tell(self, kind: str) -> bool:
        return self._evidence_before[kind].do_rows_tell and self._evidence[kind].do_rows_tell

    def _note_change(self, check: _Check) -> None:
        """A row that announced a change has also spoken for the pages between it and the changed one."""
        for _ in range(MAX_ANCESTORS):
            self._evidence[check.kind].note_change(Signal(check.signal))
            self._save(check.kind)
            above = self._check(check.parent)
            if check.signal != Signal.ABOVE or not above.last_signal or above.checked_in != self._crawl:
                return
            check = above._replace(signal=above.last_signal)

    def _doubt_parent(self, check: _Check) -> None:
        """A kept page is fetched after all if one below it changed or failed: its rows or links may be out of date."""
        if self._mode is CrawlMode.CHANGED and self._frontier.requeue_kept(check.parent):
            self._execute("update page_checks set is_due = 1 where key = ?", (check.parent,))

    def _save(self, kind: str) -> None:
        self._execute(
            "insert or replace into page_kinds values (?, ?, ?, ?, ?)", (kind, *astuple(self._evidence[kind]))
        )

    def _adopt(self, parent: str, onward: Sequence[FrontierEntry]) -> None:
        """A page's parent is the first to link to it in a recrawl."""
        self._store.connection.executemany(
            "insert into page_checks (key, parent) values (?1, ?2) on conflict (key) do update set parent = ?2 "
            "where ?3 and parent <> ?2 and not exists (select 1 from frontier where key = ?1 and crawl = ?4)",
            [(entry.request.key, parent, self._mode is not CrawlMode.POLL, self._crawl) for entry in onward],
        )

    def _children(self, key: str) -> set[str]:
        return {child for (child,) in self._execute("select key from page_checks where parent = ?", (key,))}

    def _changed_rows(self, head: str, rows: Mapping[str, str]) -> set[str]:
        """Store the rows, and return the keys of known pages whose row has changed.

        A row is compared with its own list's, since another list may still hold a value that this one returns to.
        Only a row that is new to its list is compared with those of all lists.
        """
        if not rows:
            return set()
        known, own = defaultdict(set), defaultdict(set)
        for key, fingerprint, its_head in self._execute(
            "select page_checks.key, fingerprint, head from json_each(?) as asked cross join page_checks "
            "on page_checks.key = asked.value left join link_rows on link_rows.key = asked.value "
            "where checked_in or fingerprint is not null",
            (orjson.dumps(list(rows)).decode(),),
        ):
            known[key].add(fingerprint)
            if its_head == head:
                own[key].add(fingerprint)
        changed = {key for key, fingerprints in (known | own).items() if rows[key] not in fingerprints}
        many = self._store.connection.executemany
        many(
            "delete from link_rows where key = ? and head = ? and crawl < ?",
            [(key, head, self._crawl) for key in changed],
        )
        many(
            "insert or replace into link_rows values (?, ?, ?, ?)", [(*row, head, self._crawl) for row in rows.items()]
        )
        return changed

    def _signal(self, key: str, signal: Signal, is_due: bool) -> bool:
        """Leave a signal for a page that this crawl has not fetched yet. True if the page has to be fetched for it."""
        marked = self._execute(
            "update page_checks set signal = max(signal, ?), is_due = is_due or ? where key = ? and checked_in < ?",
            (signal, is_due, key, self._crawl),
        )
        if not marked.rowcount or self._mode is CrawlMode.FULL or (not is_due and self._is_trusted(self._check(key))):
            return False
        self._frontier.requeue_kept(key)
        return True


def _kind(request: Request, reading: Reading | None) -> str:
    """Pages of one kind share an address shape, as in the site model. A shop's or a paper's records are one kind."""
    if reading and reading.kind is PageKind.DETAIL and "tables" not in reading.extraction:
        return _RECORD
    _, path, parameters = url_shape(request.url)
    role = _DEAD if reading is None else _RECORD if reading.kind is PageKind.DETAIL else _LIST
    return f"{role} {request.endpoint or path}?{'&'.join(parameters)}"


def _has_expiring_links(reading: Reading) -> bool:
    """Whether its links need fresh view state or a session. A pager's do not count: it is read with its first page."""
    requests = (link.request for link in reading.links if link.role is not Role.PAGER)
    return any(one.origin or any(VIEW_STATE.match(name) for name, _ in one.form) for one in requests)
