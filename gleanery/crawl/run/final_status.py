"""Deciding a finished crawl's status from its fetch log."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from gleanery.crawl.change import NO_DATA
from gleanery.crawl.coverage.accounts import list_accounts, request_url, with_site_total
from gleanery.crawl.coverage.services import failed_services
from gleanery.crawl.coverage.unproven import find_unproven, save_unproven
from gleanery.crawl.http.robots import FORBIDS
from gleanery.crawl.reading import PageKind, Role
from gleanery.crawl.run.frontier import FILE_ROLE, READ, VisitResult
from gleanery.crawl.run.stale_shapes import UNREAD_LISTS, UNREAD_VIEWS
from gleanery.crawl.store import SnapshotStore, stored_omissions
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.messages import Message, clauses, column_has_key, from_column
from gleanery.storage.hashing import stream_hash

MAX_EXAMPLES = 3  # reasons of one kind; `gleanery snapshots log` has them all
MAX_SHORT_LISTS = 50  # named in a crawl's summary, which is stored for every poll
CLOSED = "crawl.closed"  # the key of the note on a page that refuses crawlers
NO_DATA_ANY_MORE = Message("crawl.no_data_any_more")
_LEADS_NOWHERE = (
    "role in ('start', 'record', 'pager') "
    "and json_extract(cast(request as text), '$[1]') not in (select referer from frontier where role = 'part')"
)
_IS_READ = f"result in {tuple(map(str, READ))}"


@dataclass(eq=False)
class StopCrawl(Exception):
    """Ends a crawl early."""

    status: CrawlStatus
    reason: str


def with_counts(summary: CrawlSummary, counts: Counter[str], queued: int) -> CrawlSummary:
    return replace(
        summary,
        fetched=sum(counts[result] for result in READ),
        changed=counts[VisitResult.CHANGED],
        unchanged=counts[VisitResult.UNCHANGED],
        duplicate=counts[VisitResult.DUPLICATE],
        kept=counts[VisitResult.KEPT],
        dead=counts[VisitResult.DEAD] + counts[VisitResult.KEPT_DEAD],
        failed=counts[VisitResult.FAILED],
        skipped=counts[VisitResult.SKIPPED] + counts[VisitResult.CUT],
        queued=queued,
        requests=count_requests(counts),
    )


def count_requests(counts: Counter[str]) -> int:
    return sum(counts[result] for result in (*READ, VisitResult.DEAD, VisitResult.FAILED))


def conclude(
    store: SnapshotStore, summary: CrawlSummary, halt: StopCrawl | None, unlisted: Sequence[str] = ()
) -> CrawlSummary:
    """Give the crawl its status and reasons. If it is complete, retire the pages that it did not reach.

    `unlisted` says which sitemaps hold records that the crawl missed.
    """
    connection, is_poll = store.connection, summary.mode is CrawlMode.POLL
    log = _Log(connection, summary.number)
    summary, shortfalls = _as_last_recrawl(store, summary, log) if is_poll else _with_accounts(store, summary, log)
    summary = replace(summary, short_lists=(*summary.short_lists, *unlisted))
    gaps = [*log.failures(), *shortfalls, *unlisted, *log.unturned_pagers(), *_unread_shells(store, log)]
    gaps += [] if is_poll else failed_services(connection, summary.number)
    is_empty = not is_poll and not log.has_data()
    has_started = bool(log.rows(f"role = 'start' and {_IS_READ}"))
    is_emptied = has_accounts = False
    if halt and (has_started or halt.status is not CrawlStatus.INCOMPLETE):
        is_told = summary.failed == 1 and halt.status is not CrawlStatus.INCOMPLETE  # the page that halted the crawl
        status, reasons = halt.status, [halt.reason, *(() if is_told else log.failures())]
    elif not has_started:
        is_forbidden = bool(log.rows(f"role = 'start' and {column_has_key('note', FORBIDS.key)}"))
        status = CrawlStatus.BLOCKED if is_forbidden else CrawlStatus.FAILED
        reasons = [
            *log.unread_starts(),
            Message("crawl.obeys_robots") if is_forbidden else Message("crawl.check_start"),
        ]
    elif is_empty and (closed := log.examples(column_has_key("note", CLOSED), "crawl.shut")):
        status, reasons = CrawlStatus.BLOCKED, closed
    elif is_empty and (shells := log.shells()):
        status, reasons = CrawlStatus.INCOMPLETE, shells
    elif is_empty and log.had_data():
        # Whether the records are gone is for the checks and a person to say, so the saved pages stay as they are.
        is_emptied = not gaps
        status, reasons = CrawlStatus.INCOMPLETE if gaps else CrawlStatus.COMPLETE, [*gaps, NO_DATA_ANY_MORE]
    else:
        status, has_accounts = CrawlStatus.INCOMPLETE if gaps else CrawlStatus.COMPLETE, not is_poll
        advice = [Message("crawl.records_stay")] if summary.failed and not is_poll else []
        reasons = [*gaps, *advice, *log.unread_starts(), *log.remarks()]
    has_retired = status is CrawlStatus.COMPLETE and not (is_emptied or is_poll) and log.retire_unreached()
    is_same = summary.version not in ("", NO_DATA) and not (
        has_retired or summary.dead or summary.duplicate or log.rows("result = 'changed'")
    )
    return replace(
        summary,
        status=status,
        reasons=tuple(dict.fromkeys(reasons)),
        finished_at=datetime.now(UTC),
        has_accounts=has_accounts,
        version=NO_DATA if is_emptied else summary.version if is_same else _version(connection),
    )


def _unread_shells(store: SnapshotStore, log: "_Log") -> list[str]:
    """Nothing is missing for a shell whose whole article is in a feed."""
    if not log.shells(_LEADS_NOWHERE):
        return []
    keys = ", ".join(f"'{key}'" for feed in store.feed_extractions() for key in feed.get("whole_entries", ()))
    return log.shells(f"{_LEADS_NOWHERE} and key not in ({keys})")


def _with_accounts(store: SnapshotStore, summary: CrawlSummary, log: "_Log") -> tuple[CrawlSummary, list[str]]:
    """Judge each list and store what follows. Gives the summary with its totals, and the reasons to show."""
    connection, short, totals = store.connection, [], []
    for account in with_site_total(connection, summary.number, list(list_accounts(store, summary.number))):
        if account.stated:
            totals.append((account.head, account.stated, min(account.collected, account.stated)))
        if account.shortfall:
            short.append(account)
    connection.execute("delete from stated_lists")
    connection.executemany("insert or replace into stated_lists values (?, ?, ?)", totals)
    save_unproven(connection, find_unproven(store, summary.number, short))
    named = [*(account.shortfall for account in short), *log.omissions(), *log.passed_over(UNREAD_LISTS)]
    stated, collected = sum(row[1] for row in totals), sum(row[2] for row in totals)
    summary = replace(
        summary, stated_records=stated, collected_records=collected, short_lists=tuple(named[:MAX_SHORT_LISTS])
    )
    more = [Message("crawl.short_in_all", count=len(named))] if len(named) > MAX_EXAMPLES else []
    return summary, [*named[:MAX_EXAMPLES], *more]


def _as_last_recrawl(store: SnapshotStore, poll: CrawlSummary, log: "_Log") -> tuple[CrawlSummary, list[str]]:
    """A poll sees too little to judge lists, so the site is as whole as its last recrawl found it."""
    omissions = log.omissions()[:MAX_EXAMPLES]
    if (last := store.last_recrawl()) is None:
        return poll, [Message("crawl.never_whole"), *omissions]
    poll = replace(
        poll, stated_records=last.stated_records, collected_records=last.collected_records, short_lists=last.short_lists
    )
    standing = (Message("crawl.last_incomplete"), *last.reasons) if last.status is CrawlStatus.INCOMPLETE else ()
    return poll, [*standing, *omissions]


def _version(connection: sqlite3.Connection) -> str:
    query = "select key || content_hash from pages where is_live and content_hash not like ? order by key"
    return stream_hash(line for (line,) in connection.execute(query, (f"{NO_DATA}%",)))


def _noted(kind: PageKind) -> str:
    return f"note <> '' and {_IS_READ} and (select kind from readings where readings.key = frontier.key) = '{kind}'"


@dataclass(frozen=True)
class _Log:
    connection: sqlite3.Connection
    crawl: int

    def rows(self, condition: str) -> list[tuple[str, str]]:
        """A few addresses, each with a different note."""
        query = f"select min(request), note from frontier where crawl = ? and {condition} group by note limit ?"
        return [
            (request_url(request), from_column(note))
            for request, note in self.connection.execute(query, (self.crawl, MAX_EXAMPLES))
        ]

    def examples(self, condition: str, key: str) -> list[str]:
        return [Message(key, url=url, cause=note) for url, note in self.rows(condition)]

    def unread_starts(self) -> list[str]:
        return self.examples(f"role = 'start' and not {_IS_READ}", "crawl.unread")

    def failures(self) -> list[str]:
        query = "select count(*) from frontier where crawl = ? and result = 'failed'"
        (count,) = self.connection.execute(query, (self.crawl,)).fetchone()
        reasons = self.examples("result = 'failed'", "crawl.unread") if count else []
        if count > len(reasons):
            reasons.append(Message("crawl.failed_in_all", count=count))
        return reasons

    def shells(self, condition: str = "true") -> list[str]:
        return self.examples(f"{_noted(PageKind.SHELL)} and {condition}", "crawl.shell")

    def unturned_pagers(self) -> list[str]:
        return self.examples(_noted(PageKind.LIST), "crawl.not_to_end")

    def remarks(self) -> list[str]:
        """Hints about settings to change, for a crawl that did all that its settings allow."""
        files = self.examples(f"role = '{FILE_ROLE}' and result = 'skipped'", "crawl.file_left_out")
        pages = self.examples("role in ('record', 'pager', 'query', 'part') and result = 'skipped'", "crawl.left_out")
        return [*self.shells(), *pages, *files, *self.passed_over(UNREAD_VIEWS)]

    def passed_over(self, key: str) -> list[str]:
        """A sentence for each shape of address that was only sampled."""
        rows = self.connection.execute(
            f"select note, count(*) from frontier where crawl = ? and result = ? and {column_has_key('note', key)} "
            "group by 1 limit ?",
            (self.crawl, VisitResult.CUT, MAX_EXAMPLES),
        )
        return [Message("crawl.passed_over", cause=from_column(note), count=count) for note, count in rows]

    def has_data(self) -> bool:
        query = "select 1 from frontier join readings using (key) where crawl = ? and kind in (?, ?) "
        found = self.connection.execute(f"{query} and {_IS_READ} limit 1", (self.crawl, PageKind.LIST, PageKind.DETAIL))
        return found.fetchone() is not None

    def had_data(self) -> bool:
        query = "select 1 from readings join pages using (key) where is_live and kind in (?, ?) limit 1"
        return self.connection.execute(query, (PageKind.LIST, PageKind.DETAIL)).fetchone() is not None

    def omissions(self) -> list[str]:
        """A sentence for each page that was read in part, and for each file of the data that could not be read."""
        unreadable = PageKind.UNREADABLE
        rows = self.connection.execute(
            "select request, omissions, note from frontier join readings using (key) "
            f"where crawl = ? and {_IS_READ} and iif(kind = ?, role <> ?, true) "
            "and (omissions <> '' or (kind = ? and role not in (?, ?))) limit ?",
            (self.crawl, unreadable, Role.EXPLORE, unreadable, Role.SECTION, FILE_ROLE, MAX_SHORT_LISTS),
        )
        return [
            Message(
                "crawl.not_whole",
                url=request_url(request),
                cause=clauses(stored_omissions(omissions)) or from_column(note),
            )
            for request, omissions, note in rows
        ]

    def retire_unreached(self) -> bool:
        """The log keeps its unproven pages, so that the next crawl still knows what lay behind a dead one."""
        query = "delete from frontier where crawl < ? and key not in (select key from unproven_pages)"
        self.connection.execute(query, (self.crawl,))
        retired = self.connection.execute(
            "update pages set is_live = 0 where is_live "
            f"and not exists (select 1 from frontier where frontier.key = pages.key and {_IS_READ})"
        )
        return retired.rowcount > 0
