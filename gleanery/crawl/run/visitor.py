"""Fetching one frontier entry, saving the page and recording the result."""

import time
from collections.abc import Callable
from dataclasses import replace

from gleanery.crawl.canonical import canonical_url
from gleanery.crawl.change import snapshot_of
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import ErrorCause, FetchError, Response, status_note
from gleanery.crawl.navigation.error_pages import SHELL_ADVICE
from gleanery.crawl.page_source import PageSource
from gleanery.crawl.reading import MAINTENANCE, NO_GRID, PageKind, Reading, Role, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import READER_ERROR, read_safely
from gleanery.crawl.rows import row_fingerprints
from gleanery.crawl.run.final_status import CLOSED, StopCrawl
from gleanery.crawl.run.frontier import Frontier, FrontierEntry, VisitResult
from gleanery.crawl.run.link_filter import entries_to_follow
from gleanery.crawl.run.reader_pool import ReaderPool
from gleanery.crawl.run.rechecks import Rechecks
from gleanery.crawl.run.snapshot_writer import FetchedPage, SnapshotWriter, conditions, is_page, next_visit_at
from gleanery.crawl.run.stale_shapes import StaleShapes
from gleanery.crawl.run.traps import TrapDetector, is_fruitful
from gleanery.crawl.site_judge import NOTICE, Ruling, SiteJudge
from gleanery.crawl.store import SavedPage, SnapshotStore
from gleanery.crawl.summary import CrawlMode, CrawlStatus
from gleanery.messages import Message, has_key
from gleanery.project.partition import Partition

OnReading = Callable[[Snapshot, Reading], None]

GONE = (404, 410)
REFUSALS = (401, 403, 412, 451)  # 412 is how the challenge pages of some government firewalls come
TROUBLES_BEFORE_CHECK = 3  # after so many bad pages in a row, the start page tells whether it is them or the site
MAX_REFUSALS = 20  # in a row: the start page is open, but what lies behind it is not
MAX_FAMILY_DEPTH = 4
_MENU_ROLES = (Role.EXPLORE, Role.SECTION)
_SENT_HOME, _SOFT_ERROR = Message("crawl.sent_home"), Message("crawl.soft_error")

_CUSTOMARY_FILES = ("/robots.txt", "/sitemap.xml")  # asked for without a link, so their absence is no dead link


class Visitor:
    """Nothing is awaited between saving a page and queueing its links, so no commit can fall between them."""

    def __init__(
        self,
        store: SnapshotStore,
        partition: Partition,
        readers: ReaderPool,
        frontier: Frontier,
        rechecks: Rechecks,
        fetcher: Fetcher,
        source: PageSource,
        mode: CrawlMode,
        on_reading: OnReading | None,
        judge: SiteJudge | None,
    ) -> None:
        self._judge, self._rechecks = judge, rechecks
        self._store, self._reader, self._frontier, self._source = store, readers.reader, frontier, source
        self._site, self._scope, self._mode, self._on_reading = partition.site, fetcher.scope, mode, on_reading
        self._writer = SnapshotWriter(store, frontier, fetcher, readers, partition.site.poll)
        self._traps, self._stale_shapes = TrapDetector(), StaleShapes(frontier)
        self._homes = {canonical_url(str(url)) for url in (*partition.start_urls, *fetcher.scope.starts)}
        self._has_one_start = len(partition.start_urls) == 1
        self._open_start: Request | None = None
        self._troubles = self._refusals = 0
        self._halt: StopCrawl | None = None

    async def visit(self, entry: FrontierEntry) -> VisitResult:
        if reason := self._traps.why_cut(entry):
            return self._finish(entry, VisitResult.CUT, reason)
        request, saved = entry.request, self._store.page(entry.request.key)
        # A page that an earlier crawl read may be the only one to list some record, which would seem gone.
        if not (saved and saved.is_live) and (reason := self._stale_shapes.why_cut(entry)):
            return self._finish(entry, VisitResult.CUT, reason)
        try:
            response = await self._source.fetch(request, entry.referer, conditions(request, saved))
        except FetchError as error:
            return self._note_error(entry, saved, error)
        if self._is_sent_home(entry, response):  # for a page that was there, the cause may be a lapsed session
            record = self._fail if saved and saved.is_live else self._note_dead
            return record(entry, saved, _SENT_HOME)
        if is_page(response, saved):
            return self._note_page(entry, await self._writer.read(entry, response, saved))
        note = status_note(response.status)
        if response.status in GONE:
            return self._note_dead(entry, saved, note)
        return self._note_refusal(entry, saved, note) if response.status in REFUSALS else self._fail(entry, saved, note)

    def keep(self, entry: FrontierEntry) -> VisitResult | None:
        """Let what is saved stand for the page and follow its links, if its rows allow that. None if they do not."""
        if dead_note := self._rechecks.still_dead(entry):
            if entry.is_attachment:
                return None
            self._rechecks.note_kept(entry)
            self._finish(entry, VisitResult.DEAD, dead_note)
            return VisitResult.KEPT_DEAD
        page = self._store.page(entry.request.key)
        cached = self._store.reading(page.key) if page and page.is_live else None
        if not (page and cached and self._writer.is_current(cached) and self._rechecks.may_keep(entry, cached.reading)):
            return None
        self._rechecks.note_kept(entry)
        self._go_on(entry, page._replace(fetched_at=time.time()), cached.reading, False, cached.first)
        return VisitResult.KEPT

    def follow_again(self, entry: FrontierEntry) -> None:
        page, cached = self._store.page(entry.request.key), self._store.reading(entry.request.key)
        if page and cached:
            self._frontier.add(self._onward(entry, page, cached.reading, is_fruitful(cached.reading)))

    def apply(self, ruling: Ruling) -> None:
        """Record a page of this crawl again, as the site model has judged it, and queue the links that this adds."""
        page, cached = self._store.page(ruling.key), self._store.reading(ruling.key)
        if page and cached and (reopened := self._frontier.reopen(ruling.key)):
            entry, result = reopened
            if ruling.notice:
                due_at = next_visit_at(page, self._site.poll, time.time())
                self._finish(entry, VisitResult.FAILED, ruling.notice, due_at)
            else:
                self._go_on(entry, page, cached.reading, result is VisitResult.CHANGED)

    async def rejoin(self, start: Request) -> None:
        """Fetch the start page again, to get back the cookies that a resumed crawl has lost."""
        self._open_start = start
        await self._why_shut(start)

    async def check_site(self) -> None:
        """Raise `StopCrawl` if the site is down or is blocking us."""
        if self._halt:
            raise self._halt
        if self._troubles >= TROUBLES_BEFORE_CHECK and self._open_start:
            self._troubles = 0
            if halt := await self._why_shut(self._open_start):
                raise halt

    async def _why_shut(self, start: Request) -> StopCrawl | None:
        try:
            response = await self._source.fetch(start)
        except FetchError as error:
            return _outage(str(error))
        if response.status in REFUSALS:
            return _block(start.url, status_note(response.status))
        if response.status >= 300:
            return _outage(status_note(response.status))
        reading = read_safely(self._reader, snapshot_of(start, response, time.time()), self._store.saved_file)
        return _block(start.url, reading.note) if reading.kind is PageKind.BLOCKED else None

    def _is_sent_home(self, entry: FrontierEntry, response: Response) -> bool:
        """Whether the request was redirected to the start page, as many sites do for dead links."""
        if not response.redirects or entry.role != Role.RECORD or entry.request.method != "GET":
            return False
        end = canonical_url(response.url)
        return end in self._homes and end != canonical_url(entry.request.url)

    def _note_unread_file(self, entry: FrontierEntry, saved: SavedPage | None, note: str) -> VisitResult:
        """Record an attachment that gave none of the data that its link promised. The site itself is answering."""
        self._troubles = 0
        return self._finish(entry, VisitResult.FAILED, note, next_visit_at(saved, self._site.poll, time.time()))

    def _finish(self, entry: FrontierEntry, result: VisitResult, note: str, due_at: float | None = None) -> VisitResult:
        self._frontier.finish(entry, result, note, due_at)
        if result is VisitResult.FAILED:
            self._rechecks.note_failure(entry)
        return result

    def _note_error(self, entry: FrontierEntry, saved: SavedPage | None, error: FetchError) -> VisitResult:
        if error.cause in (ErrorCause.OUTSIDE, ErrorCause.FORBIDDEN):
            # A known page that is now forbidden or redirects off the site, perhaps to a login, still has its records.
            is_guess = error.cause is ErrorCause.FORBIDDEN and entry.role == Role.EXPLORE
            if (saved and saved.is_live and not is_guess) or entry.is_attachment:
                return self._fail(entry, saved, str(error))
            return self._finish(entry, VisitResult.SKIPPED, str(error))
        if error.cause is ErrorCause.HELD:
            self._halt = StopCrawl(CrawlStatus.INCOMPLETE, Message("crawl.held", cause=error))
        return self._fail(entry, saved, str(error))

    def _fail(
        self, entry: FrontierEntry, saved: SavedPage | None, note: str, spared: tuple[Role, ...] = ()
    ) -> VisitResult:
        """Record a failed page. A guessed link that never gave data does not make the crawl incomplete."""
        self._troubles += 1
        if entry.role in (Role.EXPLORE, *spared) and not (saved and saved.is_live):
            return self._finish(entry, VisitResult.SKIPPED, note)
        return self._finish(entry, VisitResult.FAILED, note, next_visit_at(saved, self._site.poll, time.time()))

    def _note_refusal(
        self, entry: FrontierEntry, saved: SavedPage | None, note: str, is_wall: bool = False
    ) -> VisitResult:
        """Record a refusal. A login wall in front of the data ends the crawl; one behind a menu does not."""
        if entry.is_attachment:  # often for members only, unlike the pages
            return self._fail(entry, saved, Message(CLOSED, cause=note))
        if entry.role == Role.PART and (origin := self._frontier.entry(Request(entry.referer).key)):
            entry = entry._replace(role=origin.role) if origin.role in _MENU_ROLES else entry  # a menu's redirect
        is_menu = entry.role in _MENU_ROLES and not (saved and saved.is_live)
        self._refusals += not is_menu
        if entry.role == Role.START or (is_wall and not is_menu) or self._refusals >= MAX_REFUSALS:
            self._halt = _block(entry.request.url, note)
        return self._fail(entry, saved, Message(CLOSED, cause=note), spared=(Role.SECTION,))

    def _note_dead(self, entry: FrontierEntry, saved: SavedPage | None, note: str) -> VisitResult:
        """Record a dead link. Polling retries it once, as a list may link to a page just before it exists."""
        if entry.is_attachment:
            return self._note_unread_file(entry, saved, note)
        self._troubles = 0
        if saved is None and entry.role == Role.SECTION and entry.request.url.endswith(_CUSTOMARY_FILES):
            return self._finish(entry, VisitResult.SKIPPED, note)
        self._writer.retire(saved)
        self._rechecks.note_visit(entry, None, bool(saved and saved.is_live), "" if saved else note)
        is_early = saved is None and self._frontier.is_first_polled(entry.request.key)
        return self._finish(entry, VisitResult.DEAD, note, time.time() + self._site.poll.min_s if is_early else None)

    def _note_page(self, entry: FrontierEntry, seen: FetchedPage) -> VisitResult:
        reading, saved = seen.reading, seen.saved
        if reading.kind is PageKind.SHELL:
            reading = replace(reading, note=self._advice_on_shell(seen))
        had_data = saved and saved.is_live and seen.cached and seen.cached.reading.shows_data
        if reading.kind is PageKind.BLOCKED and has_key(reading.note, MAINTENANCE.key):
            if entry.role == Role.START or had_data:  # any other page may speak for itself alone
                self._halt = _block(entry.request.url, reading.note)
            return self._fail(entry, saved, reading.note)
        if reading.kind is PageKind.BLOCKED:
            return self._note_refusal(entry, saved, reading.note or Message("crawl.wall"), is_wall=True)
        if (reading.kind is PageKind.DEAD or has_key(reading.note, NO_GRID.key)) and entry.is_attachment:
            return self._note_unread_file(entry, saved, reading.note or _SOFT_ERROR)
        if reading.kind in (PageKind.UNREADABLE, PageKind.SHELL) and had_data:  # keep the last good version
            return self._fail(entry, saved, reading.note or Message("crawl.no_longer_read"))
        if had_data and (notice := self._notice(entry, reading)):
            return self._fail(entry, saved, notice)
        self._troubles = self._refusals = 0
        page, is_changed = self._writer.save(seen, f"{reading.kind} {min(entry.depth, MAX_FAMILY_DEPTH)}")
        if reading.kind is PageKind.DEAD:
            note = reading.note or _SOFT_ERROR
            self._rechecks.note_visit(entry, None, bool(had_data), "" if page.changes else note)
            return self._finish(entry, VisitResult.DEAD, note)
        if has_key(reading.note, READER_ERROR):
            return self._finish(entry, VisitResult.FAILED, reading.note)
        if entry.role == Role.START:
            self._open_start = entry.request
        self._rechecks.note_visit(entry, reading, is_changed)
        first = seen.cached.first if seen.cached and seen.reading is seen.cached.reading else reading
        result = self._go_on(self._frontier.renewed(entry), page, reading, is_changed, first)
        if result is VisitResult.CHANGED and self._on_reading:
            self._on_reading(seen.snapshot, reading)
        return result

    def _notice(self, entry: FrontierEntry, reading: Reading) -> str:
        """Why a page that had data is taken for an error notice, if it is.

        A site that has closed looks the same. So a recrawl believes the only start page when it shows a notice for
        the second time, and the publishing gate then asks a person whether the records are gone.
        """
        notice = self._judge.notice(entry.request.key, entry.role, reading) if self._judge else ""
        if not (notice and entry.role == Role.START and self._has_one_start):
            return notice
        last = next((each for each in self._store.crawls(2) if each.status is not CrawlStatus.RUNNING), None)
        is_repeated = last and last.status is CrawlStatus.FAILED and has_key(last.reasons, NOTICE.key)
        return "" if is_repeated and self._mode is not CrawlMode.POLL else Message("crawl.emptied", notice=notice)

    def _go_on(
        self, entry: FrontierEntry, page: SavedPage, reading: Reading, is_changed: bool, first: Reading | None = None
    ) -> VisitResult:
        """Follow a page's links. A repeated page ends its pager; other duplicates join the original's pager.

        Rows are compared by the `first` reading, which does not change with what the site model knows.
        """
        if entry.role == Role.RECORD and reading.kind is not PageKind.DETAIL:
            entry = entry._replace(owner=page.key)
        original = self._frontier.original_head(entry, reading.fingerprint) if reading.fingerprint else None
        entry = entry._replace(head=original) if original else entry
        has_fruit = original is None and is_fruitful(reading)
        self._traps.note(entry, has_fruit)
        is_list = reading.kind is PageKind.LIST and entry.role != Role.PAGER and not entry.owner and not original
        is_index = is_list or entry.role == Role.START or (entry.role == Role.PART and entry.depth == 0)
        self._frontier.describe(entry, reading, is_index)
        onward = [] if original and entry.role == Role.PAGER else self._onward(entry, page, reading, has_fruit)
        self._stale_shapes.note(entry, reading, onward, is_duplicate=original is not None)
        if onward:
            rows = row_fingerprints(first) if first else {}
            opened = self._rechecks.note_links(entry, reading, onward, rows, is_changed)
            self._queue(onward, is_changed)
            self._frontier.add(opened, is_forced=True)
        result = VisitResult.DUPLICATE if original else VisitResult.CHANGED if is_changed else VisitResult.UNCHANGED
        is_polled = is_index or (
            has_fruit and not reading.is_settled and not self._rechecks.is_watched_by_rows(entry, reading)
        )
        due_at = next_visit_at(page, self._site.poll, page.fetched_at) if is_polled else None
        return self._finish(entry, result, reading.note, due_at)

    def _advice_on_shell(self, seen: FetchedPage) -> str:
        if not self._site.crawl.browser:
            return seen.reading.note or SHELL_ADVICE
        if hosts := seen.response.unloaded_hosts:
            return Message("crawl.scripts_need", hosts=hosts)
        return Message("crawl.scripts_blank")

    def _onward(self, entry: FrontierEntry, page: SavedPage, reading: Reading, has_fruit: bool) -> list[FrontierEntry]:
        return entries_to_follow(entry, page.url, reading, has_fruit, self._scope, self._site.crawl.max_depth)

    def _queue(self, entries: list[FrontierEntry], is_changed: bool) -> None:
        """Queue links. A poll follows a changed list's pager only if most of its records are new."""
        new = self._frontier.add(entries)
        if self._mode is CrawlMode.POLL and is_changed:
            records, new_records = (sum(entry.role == Role.RECORD for entry in group) for group in (entries, new))
            if 2 * new_records >= records:
                self._frontier.add([entry for entry in entries if entry.role == Role.PAGER], is_forced=True)


def _block(url: str, note: str) -> StopCrawl:
    if has_key(note, MAINTENANCE.key):
        return StopCrawl(CrawlStatus.FAILED, Message("crawl.stopped_at", url=url, cause=note))
    return StopCrawl(CrawlStatus.BLOCKED, Message("crawl.blocked", url=url, cause=note))


def _outage(note: str) -> StopCrawl:
    return StopCrawl(CrawlStatus.INCOMPLETE, Message("crawl.outage", cause=note))
