"""Running one crawl of a partition, from its start URLs or from where the last one was killed."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from gleanery.crawl.clock_check import with_clock_lead
from gleanery.crawl.cost import with_page_figures
from gleanery.crawl.coverage.sitemaps import sitemap_shortfalls
from gleanery.crawl.http.direct import Resolver, resolve_name
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.page_source import page_source
from gleanery.crawl.reading import Reader, Role
from gleanery.crawl.recipe import recipe_in_force
from gleanery.crawl.request import Request
from gleanery.crawl.run.capped_lists import split_capped_lists
from gleanery.crawl.run.final_status import StopCrawl, conclude, count_requests, with_counts
from gleanery.crawl.run.frontier import Frontier, FrontierEntry, watched
from gleanery.crawl.run.reader_pool import ReaderPool
from gleanery.crawl.run.rechecks import Rechecks
from gleanery.crawl.run.session_pagers import SessionKeeper
from gleanery.crawl.run.visitor import OnReading, Visitor
from gleanery.crawl.site_judge import SiteJudge
from gleanery.crawl.store import SnapshotStore
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.messages import Message
from gleanery.project.partition import Partition
from gleanery.state.database import State
from gleanery.state.hosts import SharedHosts

OnProgress = Callable[[CrawlSummary], None]

MAX_REPEATED_PAGES = 50  # after a kill: those not committed and those under way
MAX_MODELS = 4  # learned in one crawl. Pages found after the last are still fetched, and judged by it
TICK_S = 1.0
POLL_ROBOTS_AGE_S = 3600  # the RFC allows a day
POLL_INDEX_PAGES, POLL_DUE_PAGES = 30, 200  # a poll at the default pace ends within four minutes


def crawl(
    store: SnapshotStore,
    partition: Partition,
    reader: Reader,
    state: State,
    mode: CrawlMode = CrawlMode.FULL,
    on_progress: OnProgress | None = None,
    on_reading: OnReading | None = None,
    resolve: Resolver = resolve_name,
    judge: SiteJudge | None = None,
    make_reader: Callable[[], Reader] | None = None,
) -> CrawlSummary:
    """Run a crawl; the caller holds the lease. Any exception, even from a callback, leaves the crawl resumable.

    A site that was never read is crawled in full. An unfinished crawl is resumed if it does all that `mode` asks.
    With `make_reader`, a large site is read on the spare cores too.
    """
    summary = _begin(store.last_crawl(), mode if store.has_pages() else CrawlMode.FULL)
    robots_age_s = POLL_ROBOTS_AGE_S if summary.mode is CrawlMode.POLL else 0
    scope = CrawlScope(partition.start_urls, partition.site.hosts)
    fetcher = Fetcher(partition.site.crawl, scope, SharedHosts(state), robots_age_s, resolve, partition.variables)
    readers = ReaderPool(store, partition, reader, make_reader)
    try:
        return asyncio.run(_Crawl(store, partition, readers, fetcher, summary, on_progress, on_reading, judge).run())
    except BaseException:
        store.rollback()
        raise
    finally:
        readers.close()


def _begin(last: CrawlSummary | None, mode: CrawlMode) -> CrawlSummary:
    if last is None:
        return CrawlSummary(1, mode, CrawlStatus.RUNNING, datetime.now(UTC))
    if last.status is CrawlStatus.RUNNING and (last.mode in (CrawlMode.FULL, mode) or mode is CrawlMode.POLL):
        return last
    version = "" if last.status is CrawlStatus.RUNNING else last.version
    return CrawlSummary(last.number + 1, mode, CrawlStatus.RUNNING, datetime.now(UTC), version=version)


class _Crawl:
    def __init__(
        self,
        store: SnapshotStore,
        partition: Partition,
        readers: ReaderPool,
        fetcher: Fetcher,
        summary: CrawlSummary,
        on_progress: OnProgress | None,
        on_reading: OnReading | None,
        judge: SiteJudge | None,
    ) -> None:
        self._judge, self._reader, self._links = judge, readers.reader, partition.site.links
        self._unlisted: list[str] = []
        self._store, self._summary, self._on_progress = store, summary, on_progress
        self._starts = list({request.key: request for request in map(Request, partition.start_urls)}.values())
        self._max_pages = partition.site.crawl.max_pages
        revisits = None
        if summary.mode is CrawlMode.POLL:
            entries = watched(store.connection, time.time(), POLL_INDEX_PAGES, POLL_DUE_PAGES)
            revisits = dict.fromkeys(entry.request.key for entry in entries)
        source = page_source(fetcher, partition.start_urls, recipe_in_force(store, partition).rendered)
        self._fetcher, self._source = fetcher, SessionKeeper(source, store)
        self._frontier = Frontier(store.connection, summary.number, revisits)
        self._rechecks = Rechecks(store, self._frontier, summary, partition.site)
        self._is_poll, self._poll = summary.mode is CrawlMode.POLL, partition.site.poll
        self._visitor = Visitor(
            store,
            partition,
            readers,
            self._frontier,
            self._rechecks,
            fetcher,
            self._source,
            summary.mode,
            on_reading,
            judge,
        )
        self._workers = min(fetcher.concurrency, MAX_REPEATED_PAGES - 2)
        self._pages_per_commit = MAX_REPEATED_PAGES - 1 - self._workers
        self._counts = self._frontier.count_results()
        self._began = time.monotonic() - summary.seconds
        self._under_way = self._lists_under_way = self._uncommitted = 0
        self._is_broken = self._has_queried = False
        self._has_news = asyncio.Event()

    async def run(self) -> CrawlSummary:
        self._frontier.add([FrontierEntry(start, Role.START, head=start.key) for start in self._starts], is_forced=True)
        tasks = [asyncio.create_task(self._tick()), asyncio.create_task(self._drain())]
        halt = None
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        except StopCrawl as raised:
            halt = raised
            self._frontier.make_waiting_due(time.time())
        finally:
            await _cancel(tasks)
            await self._source.close()
        counts = self._frontier.count_results()
        if counts[""] and not halt:
            halt = StopCrawl(CrawlStatus.INCOMPLETE, Message("crawl.budget", pages=self._max_pages))
        if self._summary.mode is CrawlMode.CHANGED:
            self._frontier.keep_files()
        summary = conclude(self._store, with_counts(self._so_far(), counts, counts[""]), halt, self._unlisted)
        self._rechecks.finish(is_complete=summary.status is CrawlStatus.COMPLETE)
        summary = summary if self._is_poll else with_page_figures(self._store, summary, self._poll)
        earlier = (crawl for crawl in self._store.crawls(5) if crawl.clock_lead_s is not None)
        summary = with_clock_lead(summary, self._fetcher.clock_lead_s, next(earlier, None))
        self._store.put_crawl(summary)
        self._store.commit()
        return summary

    async def _drain(self) -> None:
        if self._asked():
            await self._visitor.rejoin(self._starts[0])
        is_sampling = self._summary.mode is CrawlMode.CHANGED
        if is_sampling:
            self._rechecks.choose_sample()
        await self._fetch_queued()
        while is_sampling and not self._frontier.count_waiting() and self._rechecks.choose_sample():
            await self._fetch_queued()
        if self._is_poll:
            self._frontier.add_revisits()  # after the links, which bring new pages and fresh view state
            await self._run_workers()
        if self._judge:
            await self._settle(self._judge)
        if not self._is_poll and not self._frontier.count_waiting():
            number = self._summary.number
            self._unlisted = await sitemap_shortfalls(self._store, self._fetcher, self._reader, self._links, number)

    async def _settle(self, judge: SiteJudge) -> None:
        """Judge the pages as a whole and fetch what that brings to light, until nothing changes.

        A poll keeps the model of the last full crawl, so that it costs only what it fetched.
        """
        for _ in range(MAX_MODELS):
            if not self._is_poll:
                judge.learn()
            asked = self._asked()
            while True:
                for ruling in judge.judge():
                    self._visitor.apply(ruling)
                self._counts = self._frontier.count_results()
                before = self._asked()
                await self._fetch_queued()
                if self._asked() == before:
                    break
            if self._asked() == asked or self._is_poll:
                return

    async def _fetch_queued(self) -> None:
        await self._run_workers()
        while not self._is_poll and split_capped_lists(
            self._store, self._frontier, self._summary.number, self._fetcher.scope
        ):
            await self._run_workers()

    async def _run_workers(self) -> None:
        workers = [asyncio.create_task(self._work()) for _ in range(self._workers)]
        try:
            await asyncio.gather(*workers)
        finally:
            await _cancel(workers)

    async def _work(self) -> None:
        try:
            while await self._step():
                pass
        except Exception:
            self._is_broken = True  # a page may be half recorded, so the other workers must not commit
            raise

    async def _step(self) -> bool:
        is_spent = self._max_pages is not None and self._asked() + self._under_way >= self._max_pages
        # A server may keep the last query in the session, so one query is paged to its end before the next is sent.
        # The session may begin with the first query.
        may_query = not self._lists_under_way or (self._has_queried and not self._fetcher.has_session)
        taken = None if is_spent or self._is_broken else self._frontier.take(may_query)
        if taken is None:
            if not self._under_way:
                return False
            self._has_news.clear()
            await self._has_news.wait()
            return True
        entry, is_queued = taken
        if not is_queued:
            self._visitor.follow_again(entry)
            return True
        if self._summary.mode is CrawlMode.CHANGED and (kept := self._visitor.keep(entry)):
            self._counts[kept] += 1
            self._has_news.set()
            await asyncio.sleep(0)  # or a long run of kept pages would starve the requests under way
            return True
        is_list = entry.role in (Role.QUERY, Role.FILTER, Role.PAGER)
        self._under_way += 1
        self._lists_under_way += is_list
        result = await self._visitor.visit(entry)
        self._counts[result] += 1
        self._under_way -= 1
        self._lists_under_way -= is_list
        self._has_queried |= is_list
        self._has_news.set()
        self._uncommitted += 1
        if self._uncommitted >= self._pages_per_commit:
            self._commit()
        await self._visitor.check_site()
        return True

    def _asked(self) -> int:
        return count_requests(self._counts)

    async def _tick(self) -> None:
        while True:
            summary = with_counts(self._so_far(), self._counts, self._frontier.count_waiting() + self._under_way)
            self._store.put_crawl(summary)
            self._commit()
            if self._on_progress:
                self._on_progress(summary)
            await asyncio.sleep(TICK_S)

    def _so_far(self) -> CrawlSummary:
        return replace(self._summary, seconds=round(time.monotonic() - self._began, 3))

    def _commit(self) -> None:
        if not self._is_broken:
            self._store.commit()
            self._uncommitted = 0


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
