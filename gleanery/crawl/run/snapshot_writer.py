"""Reading a response and saving it as a snapshot, skipping the work for pages that have not changed."""

import asyncio
import re
import time
from dataclasses import dataclass

from gleanery.crawl.change import content_hash, snapshot_of
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import ErrorCause, FetchError, Response, status_note
from gleanery.crawl.http.request_builder import validators
from gleanery.crawl.reading import Reading, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import MAX_FILES, read_safely
from gleanery.crawl.revisit import revisit_interval_s
from gleanery.crawl.run.frontier import FILE_ROLE, Frontier, FrontierEntry, VisitResult
from gleanery.crawl.run.reader_pool import ReaderPool
from gleanery.crawl.store import SavedPage, SavedReading, SnapshotStore
from gleanery.project.site import PollSettings

NOT_MODIFIED = 304
MAX_FILE_ROUNDS = 5  # a stylesheet, up to three levels of imports, and the image or font that the last names

_STYLESHEET = re.compile(r"(?:css|style)[^/]*$(?<!\.js)(?<!\.png)(?<!\.gif)(?<!\.jpg)", re.IGNORECASE)
_FONT = re.compile(r"\.(?:woff2?|[ot]tf)(?:\?|$)", re.IGNORECASE)  # a reader reports the values that one costs


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """A response and its reading, before they are saved."""

    response: Response
    snapshot: Snapshot
    reading: Reading
    saved: SavedPage | None
    cached: SavedReading | None
    is_same_body: bool


def conditions(request: Request, saved: SavedPage | None) -> dict[str, str]:
    return validators(saved.etag, saved.last_modified) if saved and saved.is_live and request.method == "GET" else {}


def is_page(response: Response, saved: SavedPage | None) -> bool:
    return response.status < 300 or (response.status == NOT_MODIFIED and saved is not None)


def is_same_body(response: Response, snapshot: Snapshot, saved: SavedPage | None) -> bool:
    if saved is None:
        return False
    return response.status == NOT_MODIFIED or (snapshot.body_hash, snapshot.url) == (saved.body_hash, saved.url)


def next_visit_at(page: SavedPage | None, poll: PollSettings, now: float) -> float:
    """A page that could never be read is tried as seldom as one that has not changed for a day."""
    changes, watched_s = (page.changes, now - page.first_seen_at) if page else (0, 86_400)
    return now + revisit_interval_s(changes, watched_s, poll.min_s, poll.max_s)


class SnapshotWriter:
    def __init__(
        self, store: SnapshotStore, frontier: Frontier, fetcher: Fetcher, readers: ReaderPool, poll: PollSettings
    ) -> None:
        self._store, self._frontier, self._fetcher, self._poll = store, frontier, fetcher, poll
        self._readers, self._version = readers, readers.reader.version
        self._files_lock = asyncio.Lock()

    async def read(self, entry: FrontierEntry, response: Response, saved: SavedPage | None) -> FetchedPage:
        """Read a response. An unchanged body reuses its reading, unless the reader or a needed file has changed."""
        store, request = self._store, entry.request
        snapshot = snapshot_of(request, response, time.time())
        is_same = is_same_body(response, snapshot, saved)
        cached = store.reading(request.key) if saved else None
        if cached:
            await self._fetch_files(cached.reading.files, response.url)
            if is_same and self.is_current(cached):
                return FetchedPage(response, snapshot, cached.reading, saved, cached, is_same)
        if response.status == NOT_MODIFIED:
            snapshot = store.snapshot(request.key) or snapshot
        reading = await self._readers.read(snapshot, (entry.role, entry.depth))
        for _ in range(MAX_FILE_ROUNDS):
            if not reading.files:
                break
            files_hash = store.files_hash(reading.files)
            await self._fetch_files(reading.files, response.url)
            if store.files_hash(reading.files) == files_hash:
                break
            reading = read_safely(self._readers.reader, snapshot, store.saved_file)
        return FetchedPage(response, snapshot, reading, saved, cached, is_same)

    def is_current(self, cached: SavedReading) -> bool:
        """Whether a saved reading was made by this reader, with the files as they are now."""
        return cached.reader_version == self._version and cached.files_hash == self._store.files_hash(
            cached.reading.files
        )

    def save(self, seen: FetchedPage, family: str) -> tuple[SavedPage, bool]:
        """The saved page, and whether it is new or changed."""
        saved, cached, reading = seen.saved, seen.cached, seen.reading
        if saved and cached and reading is cached.reading:
            return self._save(seen.response, seen.snapshot, saved, saved.content_hash, False, family)
        self._store.put_reading(seen.snapshot.key, self._version, reading)
        content = content_hash(seen.snapshot.body, reading)
        if saved is None or cached is None:
            is_changed = True
        elif seen.is_same_body and cached.reader_version != self._version:
            is_changed = False
        else:
            is_changed = content != (cached.first.fingerprint or saved.content_hash)
        return self._save(seen.response, seen.snapshot, saved, content, is_changed, family)

    def retire(self, saved: SavedPage | None) -> None:
        if saved and saved.is_live:
            self._store.put_page(saved._replace(is_live=False))

    def _save(
        self,
        response: Response,
        snapshot: Snapshot,
        saved: SavedPage | None,
        content: str,
        is_changed: bool,
        family: str,
    ) -> tuple[SavedPage, bool]:
        """A change adds a version. A body that differs only in view state or clocks replaces its version's."""
        now, store = time.time(), self._store
        page = saved or SavedPage(snapshot.key, 0, "", "", "", "", "", now, now, now, -1, True)
        is_changed = is_changed or not page.is_live
        page = page._replace(fetched_at=now, content_hash=content, is_live=True)
        if is_changed:
            page = page._replace(changed_at=now, changes=page.changes + 1)
        if response.status == NOT_MODIFIED:
            snapshot = (is_changed and store.snapshot(page.key)) or snapshot
        else:
            headers = {} if snapshot.headers else response.headers  # a validator does not cover the paging headers
            page = page._replace(etag=headers.get("etag", ""), last_modified=headers.get("last-modified", ""))
        if is_changed or not is_same_body(response, snapshot, saved) or not store.has_body(page):
            replaces = None if is_changed else page.version_id
            version_id = store.put_version(snapshot, page.changed_at, response.redirects, family, replaces)
            page = page._replace(version_id=version_id, body_hash=snapshot.body_hash, url=snapshot.url)
        store.put_page(page)
        return page, is_changed

    async def _fetch_files(self, files: tuple[Request, ...], referer: str) -> None:
        for request in files[:MAX_FILES]:
            if self._frontier.wants_file(request.key, time.time()):
                async with self._files_lock:  # most pages of a site wait for the same file
                    if self._frontier.wants_file(request.key, time.time()):
                        result, note = await self._fetch_file(request, referer)
                        if result is VisitResult.FAILED and (
                            _STYLESHEET.search(request.url) or _FONT.search(request.url)
                        ):
                            result = (
                                VisitResult.SKIPPED
                            )  # every page can be read without it, so the crawl is still whole
                        due_at = next_visit_at(self._store.page(request.key), self._poll, time.time())
                        self._frontier.finish_file(
                            FrontierEntry(request, FILE_ROLE, referer=referer), result, note, due_at
                        )

    async def _fetch_file(self, request: Request, referer: str) -> tuple[VisitResult, str]:
        saved = self._store.page(request.key)
        try:
            response = await self._fetcher.fetch(request, referer, conditions(request, saved))
        except FetchError as error:
            return VisitResult.SKIPPED if error.cause in (
                ErrorCause.OUTSIDE,
                ErrorCause.FORBIDDEN,
            ) else VisitResult.FAILED, str(error)
        if not is_page(response, saved):
            return (
                VisitResult.DEAD if response.status < 500 else VisitResult.FAILED,
                status_note(response.status),
            )
        snapshot = snapshot_of(request, response, time.time())
        is_same = is_same_body(response, snapshot, saved)
        content = saved.content_hash if saved and is_same else snapshot.body_hash
        _, is_changed = self._save(response, snapshot, saved, content, not is_same, family="")
        return VisitResult.CHANGED if is_changed else VisitResult.UNCHANGED, ""
