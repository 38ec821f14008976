"""Going through a site's saved pages in the order of its links, without the network."""

import sqlite3
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import NamedTuple, TypeAlias

from gleanery.crawl.reading import Link, PageKind, Reader, Reading, Role, Visit
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.store import SavedPage, SnapshotStore, instant
from gleanery.project.partition import Partition

READINGS_PER_COMMIT = 200

Steps: TypeAlias = Iterator["Visit | Steps"]


def walk(store: SnapshotStore, partition: Partition, reader: Reader, with_repeats: bool = True) -> Iterator[Visit]:
    """Every live page that the start URLs lead to, depth first, without dead pages and duplicates.

    A page that the last crawl did not revisit is met in its last saved version. The order depends on the saved pages
    alone, never on the order in which they were fetched. Leave out the repeats where they are not needed: each costs
    the unpacking of a reading.
    """
    # An unnamed database spills to a temporary file, so memory does not follow the site's size.
    with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
        stack = [_Walk(store, reader, scratch, with_repeats).from_start(partition)]
        while stack:
            step = next(stack[-1], None)
            if step is None:
                stack.pop()
            elif isinstance(step, Visit):
                yield step
            else:
                stack.append(step)
    store.commit()


class _Place(NamedTuple):
    depth: int
    owner: str
    """The nearest record above. Only pages with one owner can be duplicates."""
    is_exploring: bool


class _Walk:
    """A depth-first walk. A page claims all its links first, so a deep page's menu cannot adopt a page above it."""

    def __init__(self, store: SnapshotStore, reader: Reader, scratch: sqlite3.Connection, with_repeats: bool) -> None:
        self._store, self._reader, self._version, self._scratch = store, reader, reader.version, scratch
        self._ancestors: set[str] = set()
        self._renewed, self._with_repeats = 0, with_repeats
        scratch.execute("create table claims (name text primary key) without rowid")

    def from_start(self, partition: Partition) -> Steps:
        links = [Link(Request(url), Role.START) for url in partition.start_urls]
        return self._follow(self._claim_all(links), _Place(0, "", is_exploring=True))

    def _claim(self, name: str) -> bool:
        return self._scratch.execute("insert or ignore into claims values (?)", (name,)).rowcount > 0

    def _claim_all(self, links: list[Link]) -> list[tuple[Link, SavedPage, bool]]:
        """The links that lead to saved pages, each with whether it is the one to walk that page's links."""
        claimed, rows = [], set()
        for link in links:
            key = link.request.key
            is_record = link.role in (Role.RECORD, Role.START)
            if key in self._ancestors or not (is_record or self._claim(key)):
                continue
            if (page := self._store.page(key)) is None or not page.is_live:
                continue
            if not is_record:
                claimed.append((link, page, True))
            elif (row := (key, link.table, link.row)) not in rows:
                rows.add(row)
                self._claim(key)
                claimed.append((link, page, self._claim(f"record {key}")))  # a row's claim beats a menu's
        return claimed

    def _follow(self, claimed: list[tuple[Link, SavedPage, bool]], place: _Place) -> Steps:
        for link, page, is_first in claimed:
            if not is_first:
                if self._with_repeats and (reading := self._reading(page)):
                    yield _visit(page, link, place.depth, reading, is_repeat=True)
            elif link.role in (Role.RECORD, Role.START) or not self._is_claimed_by_record(page):
                yield self._through_pager(link, page, place)

    def _is_claimed_by_record(self, page: SavedPage) -> bool:
        return bool(self._scratch.execute("select 1 from claims where name = ?", (f"record {page.key}",)).fetchone())

    def _through_pager(self, link: Link, first: SavedPage, place: _Place) -> Steps:
        pages, owner = deque([first]), place.owner
        self._ancestors.add(first.key)
        while pages:
            page = pages.popleft()
            if (reading := self._reading(page)) is None:
                continue
            if page is first and link.role is Role.RECORD and (link.row is not None or reading.kind != PageKind.DETAIL):
                owner = page.key
            is_exploring = place.is_exploring and not reading.shows_data
            links = [onward for onward in reading.links if is_exploring or onward.role is not Role.EXPLORE]
            is_duplicate = bool(reading.fingerprint) and not self._claim(f"{owner} {reading.fingerprint}")
            if is_duplicate:  # the crawl may have met the two in the other order, and gone on from this one
                links = [onward for onward in links if onward.role is not Role.RECORD]
            else:
                yield _visit(page, link, place.depth, reading)
            if claimed := self._claim_all(links):
                pages.extend(saved for onward, saved, _ in claimed if onward.role is Role.PAGER)
                below = [entry for entry in claimed if entry[0].role is not Role.PAGER]
                yield self._follow(below, _Place(place.depth + (not is_duplicate), owner, is_exploring))
            if not (pages or is_duplicate) and any(map(self._is_new_next_page, links)):
                pages.extend(self._pages_as_crawled(first))
        self._ancestors.discard(first.key)

    def _is_new_next_page(self, link: Link) -> bool:
        query = "select 1 from frontier where key = ?"
        return link.role is Role.PAGER and not self._store.connection.execute(query, (link.request.key,)).fetchone()

    def _pages_as_crawled(self, first: SavedPage) -> list[SavedPage]:
        """A list's saved later pages, for when a newer reader would ask for them by other requests."""
        pages = map(self._store.page, self._later_pages.get(first.key, ()))
        return [page for page in pages if page and page.is_live and self._claim(page.key)]

    @cached_property
    def _later_pages(self) -> dict[str, list[str]]:
        """By a list's first page, the pages that its pager led to. A complete crawl deletes those it did not reach."""
        query = "select head, key from frontier where role = ? order by crawl, priority"
        found = defaultdict(list)
        for head, key in self._store.connection.execute(query, (Role.PAGER,)):
            found[head].append(key)
        return found

    def _reading(self, page: SavedPage) -> Reading | None:
        saved = self._store.reading(page.key)
        reading = saved.reading if saved else None
        if (saved is None or saved.reader_version != self._version) and (snapshot := self._store.snapshot(page.key)):
            reading = read_safely(self._reader, snapshot, self._store.saved_file)
            self._store.put_reading(page.key, self._version, reading)
            self._renewed += 1
            if self._renewed % READINGS_PER_COMMIT == 0:
                self._store.commit()
        return None if reading is None or reading.kind is PageKind.DEAD else reading


def _visit(page: SavedPage, link: Link, depth: int, reading: Reading, is_repeat: bool = False) -> Visit:
    times = instant(page.fetched_at), instant(page.changed_at)
    return Visit(page.key, page.url, link, depth, reading, page.body_hash, *times, is_repeat)
