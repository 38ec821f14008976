"""Deciding a finished crawl's status from its fetch log."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import orjson

from gleanery.crawl.change import NO_DATA
from gleanery.crawl.http.robots import FORBIDS
from gleanery.crawl.reading import PageKind
from gleanery.crawl.run.frontier import FILE_ROLE, READ, VisitResult
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.storage.hashing import stream_hash

MAX_EXAMPLES = 3  # reasons of one kind; `gleanery snapshots log` has them all
CLOSED = "it is closed to crawlers"
NO_DATA_ANY_MORE = "No page shows data any more. Check whether the site has moved."
_CHECK_START = "Open it in a browser. Correct the site file if the site has moved, or else run again when it is back."
_OBEYS_ROBOTS = "Gleanery obeys robots.txt. Ask the site for access, or set `paused: true` in its file."
_NOTHING_GONE = "Nothing is marked gone until a crawl is complete. `links.ignore` in the site file leaves a page out."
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
        dead=counts[VisitResult.DEAD],
        failed=counts[VisitResult.FAILED],
        skipped=counts[VisitResult.SKIPPED] + counts[VisitResult.CUT],
        queued=queued,
    )


def conclude(connection: sqlite3.Connection, summary: CrawlSummary, halt: StopCrawl | None) -> CrawlSummary:
    """Give the crawl its status and reasons. If it is complete, retire the pages that it did not reach."""
    log = _Log(connection, summary.number)
    stated, collected, shortfalls = log.totals() if summary.mode is CrawlMode.FULL else (0, 0, [])
    gaps = [*log.failures(), *shortfalls, *log.unturned_pagers()]
    is_empty = summary.mode is CrawlMode.FULL and not log.has_data()
    has_started = bool(log.rows(f"role = 'start' and {_IS_READ}"))
    is_emptied = False
    if halt and (has_started or halt.status is not CrawlStatus.INCOMPLETE):
        is_told = summary.failed == 1 and halt.status is not CrawlStatus.INCOMPLETE  # the page that halted the crawl
        status, reasons = halt.status, [halt.reason, *(() if is_told else log.failures())]
    elif not has_started:
        is_forbidden = bool(log.rows(f"role = 'start' and note = '{FORBIDS}'"))
        status = CrawlStatus.BLOCKED if is_forbidden else CrawlStatus.FAILED
        reasons = [*log.unread_starts(), _OBEYS_ROBOTS if is_forbidden else _CHECK_START]
    elif is_empty and (closed := log.examples(f"note like '{CLOSED}%'", "No data was found, and {} is shut")):
        status, reasons = CrawlStatus.BLOCKED, closed
    elif is_empty and (shells := log.shells()):
        status, reasons = CrawlStatus.INCOMPLETE, shells
    elif is_empty and log.had_data():
        # Whether the records are gone is for the checks and a person to say, so the saved pages stay as they are.
        is_emptied = not gaps
        status, reasons = CrawlStatus.INCOMPLETE if gaps else CrawlStatus.COMPLETE, [*gaps, NO_DATA_ANY_MORE]
    else:
        is_whole = not gaps and summary.mode is CrawlMode.FULL
        status = CrawlStatus.COMPLETE if is_whole else CrawlStatus.INCOMPLETE
        advice = [_NOTHING_GONE] if summary.failed and summary.mode is CrawlMode.FULL else []
        reasons = [*gaps, *advice, *log.unread_starts(), *log.remarks()]
    has_retired = status is CrawlStatus.COMPLETE and not is_emptied and log.retire_unreached()
    is_same = summary.version not in ("", NO_DATA) and not (
        has_retired or summary.dead or summary.duplicate or log.rows("result = 'changed'")
    )
    return replace(
        summary,
        status=status,
        reasons=tuple(dict.fromkeys(reasons)),
        finished_at=datetime.now(UTC),
        stated_records=stated,
        collected_records=collected,
        version=NO_DATA if is_emptied else summary.version if is_same else _version(connection),
    )


def _version(connection: sqlite3.Connection) -> str:
    query = "select key || content_hash from pages where is_live and content_hash not like ? order by key"
    return stream_hash(line for (line,) in connection.execute(query, (f"{NO_DATA}%",)))


def _noted(kind: PageKind) -> str:
    return f"note <> '' and {_IS_READ} and (select kind from readings where readings.key = frontier.key) = '{kind}'"


def _url(request: bytes) -> str:
    return str(orjson.loads(request)[1])


@dataclass(frozen=True)
class _Log:
    connection: sqlite3.Connection
    crawl: int

    def rows(self, condition: str) -> list[tuple[str, str]]:
        """A few addresses, each with a different note."""
        query = f"select min(request), note from frontier where crawl = ? and {condition} group by note limit ?"
        return [(_url(request), note) for request, note in self.connection.execute(query, (self.crawl, MAX_EXAMPLES))]

    def examples(self, condition: str, sentence: str) -> list[str]:
        return [f"{sentence.format(url)}: {note.rstrip('.。')}." for url, note in self.rows(condition)]

    def unread_starts(self) -> list[str]:
        return self.examples(f"role = 'start' and not {_IS_READ}", "{} could not be read")

    def failures(self) -> list[str]:
        query = "select count(*) from frontier where crawl = ? and result = 'failed'"
        (count,) = self.connection.execute(query, (self.crawl,)).fetchone()
        reasons = self.examples("result = 'failed'", "{} could not be read") if count else []
        if count > len(reasons):
            reasons.append(f"{count:,} requests failed in all. `gleanery snapshots log --result failed` lists them.")
        return reasons

    def shells(self) -> list[str]:
        return self.examples(_noted(PageKind.SHELL), "{} is empty until its scripts run")

    def unturned_pagers(self) -> list[str]:
        return self.examples(_noted(PageKind.LIST), "{} was not read to its end")

    def remarks(self) -> list[str]:
        """Hints about settings to change, for a crawl that did all that its settings allow."""
        files = self.examples(f"role = '{FILE_ROLE}' and result = 'skipped'", "The file {} was left out")
        pages = self.examples("role in ('record', 'pager', 'query', 'part') and result = 'skipped'", "{} was left out")
        return [*self.shells(), *pages, *files]

    def has_data(self) -> bool:
        query = "select 1 from frontier join readings using (key) where crawl = ? and kind in (?, ?) "
        found = self.connection.execute(f"{query} and {_IS_READ} limit 1", (self.crawl, PageKind.LIST, PageKind.DETAIL))
        return found.fetchone() is not None

    def had_data(self) -> bool:
        query = "select 1 from readings join pages using (key) where is_live and kind in (?, ?) limit 1"
        return self.connection.execute(query, (PageKind.LIST, PageKind.DETAIL)).fetchone() is not None

    def totals(self) -> tuple[int, int, list[str]]:
        """The records that lists state, those read from these lists, and a reason for each list that fell short."""
        stated_sum, collected_sum, shortfalls = 0, 0, list[str]()
        lists = self.connection.execute(
            "select head, max(stated_total), sum(record_count * (result <> 'duplicate')) from frontier "
            "where crawl = ? and (record_count or stated_total) group by head having max(stated_total)",
            (self.crawl,),
        )
        for head, stated, collected in lists:
            stated_sum, collected_sum = stated_sum + stated, collected_sum + min(collected, stated)
            if collected < stated and len(shortfalls) < MAX_EXAMPLES:
                (request,) = self.connection.execute("select request from frontier where key = ?", (head,)).fetchone()
                advice = "Its pager was not followed to the end, or the site shows fewer than it counts."
                shortfalls.append(f"{_url(request)} states {stated:,} records, but {collected:,} were read. {advice}")
        return stated_sum, collected_sum, shortfalls

    def retire_unreached(self) -> bool:
        self.connection.execute("delete from frontier where crawl < ?", (self.crawl,))
        retired = self.connection.execute(
            "update pages set is_live = 0 where is_live "
            f"and not exists (select 1 from frontier where frontier.key = pages.key and {_IS_READ})"
        )
        return retired.rowcount > 0
