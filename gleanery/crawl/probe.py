"""A cheap look at whether a site has changed, so that a poll is launched only when it has."""

import asyncio
import time
from dataclasses import dataclass, replace

from gleanery.crawl.change import is_same_content, snapshot_of
from gleanery.crawl.cost import PROBE_DUE_PAGES, PROBE_INDEX_PAGES, PROBE_LIMIT_S
from gleanery.crawl.engine import POLL_ROBOTS_AGE_S
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import ErrorCause, FetchError, status_note
from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.page_source import PageSource, page_source
from gleanery.crawl.reading import PageKind, Reader, Role
from gleanery.crawl.recipe import recipe_in_force
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.run.frontier import FrontierEntry, watched
from gleanery.crawl.run.snapshot_writer import conditions, is_page, is_same_body, next_visit_at
from gleanery.crawl.run.visitor import GONE
from gleanery.crawl.store import SnapshotStore
from gleanery.crawl.summary import CrawlStatus
from gleanery.messages import Message
from gleanery.project.partition import Partition
from gleanery.state.database import State
from gleanery.state.hosts import SharedHosts

MAX_FAILURES = 3  # in a row: the site is strained, or has put up a wall


@dataclass(frozen=True)
class Probe:
    is_changed: bool = False
    failure: str = ""
    """Why a start page could not be read."""
    requests: int = 0
    due_at: float | None = None
    """When the next page falls due, in seconds since 1970. It is in the past if some are still waiting."""


def probe(store: SnapshotStore, partition: Partition, reader: Reader, state: State) -> Probe:
    """Look at the start and index pages, and at some that are due. The caller holds the partition's lease.

    No snapshot or validator is stored. An unchanged page gets its next visit's time, and a changed one is due at once.
    """
    last = store.last_crawl()
    if last is None or last.status is CrawlStatus.RUNNING:
        return Probe(is_changed=True)
    settings = partition.site.crawl.model_copy(update={"retries": 0})
    scope = CrawlScope(partition.start_urls, partition.site.hosts)
    fetcher = Fetcher(settings, scope, SharedHosts(state), POLL_ROBOTS_AGE_S, variables=partition.variables)
    source = page_source(fetcher, partition.start_urls, recipe_in_force(store, partition).rendered)
    found = asyncio.run(_look(store, partition, reader, source))
    query = "select min(due_at) from frontier where due_at is not null and role <> 'file'"
    return replace(found, due_at=store.connection.execute(query).fetchone()[0])


async def _look(store: SnapshotStore, partition: Partition, reader: Reader, source: PageSource) -> Probe:
    starts = [FrontierEntry(Request(url), Role.START) for url in partition.start_urls]
    others = watched(store.connection, time.time(), PROBE_INDEX_PAGES, PROBE_DUE_PAGES)
    deadline, requests, failures = time.monotonic() + PROBE_LIMIT_S, 0, list[str]()
    try:
        for entry in [*starts, *(entry for entry in others if entry.role != Role.START)]:
            requests += 1
            try:
                due_at = await _next_due_at(store, partition, reader, source, entry)
                failures.clear()
            except FetchError as error:
                due_at = next_visit_at(store.page(entry.request.key), partition.site.poll, time.time())
                failures.append(Message("crawl.unread", url=entry.request.url, cause=error))
            store.connection.execute("update frontier set due_at = ? where key = ?", (due_at, entry.request.key))
            store.commit()
            if due_at == 0:
                return Probe(is_changed=True, requests=requests)
            if len(failures) == requests == len(starts):
                return Probe(failure=failures[0], requests=requests)
            if time.monotonic() > deadline or (len(failures) >= MAX_FAILURES and requests > len(starts)):
                break
    finally:
        await source.close()
    return Probe(requests=requests)


async def _next_due_at(
    store: SnapshotStore, partition: Partition, reader: Reader, source: PageSource, entry: FrontierEntry
) -> float | None:
    """0 if the page has changed, and None if it is still dead."""
    request, saved = entry.request, store.page(entry.request.key)
    response = await source.fetch(request, entry.referer, conditions(request, saved))
    if response.status in GONE and entry.role != Role.START:
        return 0 if saved and saved.is_live else None
    if not is_page(response, saved):
        raise FetchError(ErrorCause.PASSING, status_note(response.status))
    snapshot = snapshot_of(request, response, time.time())
    if not is_same_body(response, snapshot, saved):
        reading, cached = read_safely(reader, snapshot, store.saved_file), store.reading(request.key)
        has_lost_data = reading.kind is PageKind.SHELL and cached and cached.reading.shows_data
        if has_lost_data or reading.kind in (PageKind.BLOCKED, PageKind.UNREADABLE):
            raise FetchError(ErrorCause.PASSING, reading.note or Message("crawl.no_longer_read"))
        if cached is None or not is_same_content(cached.first, reading):
            return 0
    return next_visit_at(saved, partition.site.poll, time.time()) if saved and saved.is_live else 0
