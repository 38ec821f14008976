"""A partition's snapshots, readings and crawls, in one SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson
from zstandard import ZstdError

from gleanery import messages
from gleanery.crawl.reading import Extraction, PageKind, Reading, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.storage.compression import Compressor, to_json
from gleanery.crawl.storage.page_facts import PageFacts
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.errors import DamagedFile
from gleanery.messages import Message, from_column, technical, to_column
from gleanery.project.partition import Partition
from gleanery.storage.sqlite_file import open_sqlite
from gleanery.text.credentials import masked

MIGRATIONS = tuple(
    Path(__file__).parent / "storage" / f"{name}.sql"
    for name in ("schema", "coverage", "site_model", "recipe", "paging_headers", "rechecks", "attachments")
)
FILE_NAME = "snapshots.sqlite"
CACHED_FILES = 32  # a site's few stylesheets and scripts, which every page asks for


class SavedPage(NamedTuple):
    """A row of `pages`."""

    key: str
    version_id: int
    body_hash: str
    content_hash: str
    url: str
    etag: str
    last_modified: str
    first_seen_at: float
    fetched_at: float
    changed_at: float
    changes: int
    is_live: bool


class SavedReading(NamedTuple):
    reader_version: str
    files_hash: str
    reading: Reading
    first: Reading
    """What the page gave by itself. It is `reading`, unless the site model had the page read again."""


def instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class SnapshotStore:
    """A partition's snapshot store. Writes gather in one transaction until `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.packer = Compressor(connection)
        self.facts = PageFacts(connection)
        self._file = lru_cache(CACHED_FILES)(lambda key, body_hash: self.snapshot(key))

    def commit(self) -> None:
        self.connection.commit()

    def rollback(self) -> None:
        self.connection.rollback()
        self.packer = Compressor(self.connection)  # a dictionary may have gone with the transaction

    def page(self, key: str) -> SavedPage | None:
        row = self.connection.execute("select * from pages where key = ?", (key,)).fetchone()
        return None if row is None else SavedPage._make(row)

    def has_pages(self) -> bool:
        return self.connection.execute("select 1 from pages limit 1").fetchone() is not None

    def put_page(self, page: SavedPage) -> None:
        self.connection.execute("insert or replace into pages values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", page)

    def snapshot(self, key: str) -> Snapshot | None:
        """The page's latest version, or None if it was never saved or its body is pruned."""
        page = self.page(key)
        return None if page is None else self.version(page.version_id, page.fetched_at)

    def version(self, version_id: int, fetched_at: float | None = None) -> Snapshot | None:
        row = self.connection.execute(
            "select key, request, url, status, content_type, dictionary, body, body_hash, fetched_at, headers "
            "from versions where id = ? and body is not null",
            (version_id,),
        ).fetchone()
        if row is None:
            return None
        key, request, url, status, content_type, dictionary, packed, body_hash, changed_at, headers = row
        request = Request.from_stored(orjson.loads(self.packer.unpack_body("", request)))
        body, times = self.packer.unpack_body(dictionary, packed), (fetched_at or changed_at, changed_at)
        seen_at, since = map(instant, times)
        headers = orjson.loads(headers or "{}")
        return Snapshot(key, request, url, status, content_type, body, body_hash, seen_at, since, headers)

    def has_body(self, page: SavedPage) -> bool:
        query = "select typeof(body) = 'blob' from versions where id = ?"
        return bool(self.connection.execute(query, (page.version_id,)).fetchone()[0])

    def put_version(
        self, snapshot: Snapshot, changed_at: float, redirects: Sequence[str], family: str, replaces: int | None
    ) -> int:
        """Save a body and return its version's id. `family` names pages that are likely to share a template."""
        request = self.packer.pack_body(to_json(snapshot.request.to_stored()), "")[1]
        response = (snapshot.url, to_json(redirects), snapshot.status, snapshot.content_type, snapshot.body_hash)
        row = (replaces, snapshot.key, changed_at, *response, request)
        cursor = self.connection.execute(
            "insert or replace into versions values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *row,
                *self.packer.pack_body(snapshot.body, family),
                to_json(snapshot.headers) if snapshot.headers else None,
            ),
        )
        return cursor.lastrowid or 0

    def saved_file(self, request: Request) -> Snapshot | None:
        """What a reader is handed as its `files`."""
        page = self.page(request.key)
        return self._file(page.key, page.body_hash) if page else None

    def files_hash(self, files: Sequence[Request]) -> str:
        """Changes when one of the files does."""
        return ",".join(page.body_hash[:8] if (page := self.page(file.key)) else "" for file in files)

    def reading(self, key: str) -> SavedReading | None:
        row = self.connection.execute(
            "select reader_version, files_hash, reading, first_reading, omissions "
            "from readings left join page_facts using (key) where key = ?",
            (key,),
        ).fetchone()
        if row is None:
            return None
        reading = self.packer.unpack_reading(row[2])
        if row[4]:
            reading = replace(reading, omissions=stored_omissions(row[4]))
        return SavedReading(row[0], row[1], reading, self.packer.unpack_reading(row[3]) if row[3] else reading)

    def feed_extractions(self) -> Iterator[Extraction]:
        """What was read from the lists that are not HTML pages, and so are unknown to the site model."""
        query = "select key from readings where kind = ? and key not in (select key from page_facts) order by key"
        for (key,) in self.connection.execute(query, (PageKind.LIST,)).fetchall():
            if saved := self.reading(key):
                yield saved.reading.extraction

    def put_reading(self, key: str, reader_version: str, reading: Reading) -> None:
        row = (key, reader_version, self.files_hash(reading.files), reading.kind, self.packer.pack_reading(reading))
        omissions = "\n".join(map(to_column, reading.omissions))
        self.connection.execute("insert or replace into readings values (?, ?, ?, ?, ?, ?)", (*row, omissions))
        self.facts.put(key, reading)

    def put_second_reading(self, key: str, hints: str, reading: Reading | None) -> bool:
        """Replace the first reading by one made with `hints`, or with None restore it. False if nothing changed."""
        saved = self.reading(key)
        if saved is None:
            return False
        first = self.packer.pack_reading(saved.first) if reading else None
        self.connection.execute("update page_facts set hints = ?, first_reading = ? where key = ?", (hints, first, key))
        if reading is None and saved.reading is saved.first:
            return False
        reading = reading or saved.first
        row = (self.files_hash(reading.files), reading.kind, self.packer.pack_reading(reading), key)
        self.connection.execute("update readings set files_hash = ?, kind = ?, reading = ? where key = ?", row)
        return True

    def last_crawl(self) -> CrawlSummary | None:
        return next(iter(self.crawls(1)), None)

    def crawls(self, limit: int = 100) -> list[CrawlSummary]:
        """The latest crawls, newest first."""
        rows = self.connection.execute("select summary from crawls order by number desc limit ?", (limit,))
        return [_summary(stored) for (stored,) in rows]

    def last_recrawl(self, mode: CrawlMode | None = None) -> CrawlSummary | None:
        """The latest crawl that got through to the site, of this mode or else of any but a poll."""
        row = self.connection.execute(
            "select summary from crawls where json_extract(cast(summary as text), '$.mode') in (?, ?) "
            "and json_extract(cast(summary as text), '$.status') in (?, ?) order by number desc limit 1",
            (mode or CrawlMode.FULL, mode or CrawlMode.CHANGED, CrawlStatus.COMPLETE, CrawlStatus.INCOMPLETE),
        ).fetchone()
        return _summary(row[0]) if row else None

    def put_crawl(self, summary: CrawlSummary) -> None:
        self.connection.execute(
            "insert or replace into crawls values (?, ?)", (summary.number, messages.to_json(summary))
        )


def stored_omissions(column: str) -> tuple[str, ...]:
    return tuple(map(from_column, column.split("\n"))) if column else ()


def _summary(stored: bytes) -> CrawlSummary:
    fields = messages.from_json(stored)
    fields |= {name: datetime.fromisoformat(fields[name]) for name in ("started_at", "finished_at") if fields[name]}
    fields |= {"mode": CrawlMode(fields["mode"]), "status": CrawlStatus(fields["status"])}
    sentences = {name: tuple(map(masked, fields.get(name, ()))) for name in ("reasons", "short_lists")}
    return CrawlSummary(**fields | sentences)


@contextmanager
def open_store(partition: Partition) -> Iterator[SnapshotStore]:
    """The partition's store, created if need be. What is not committed when the block fails is rolled back."""
    path = partition.folder / FILE_NAME
    cure = Message("crawl.store_cure")
    with open_sqlite(path, MIGRATIONS, cure) as connection:
        # Keys are hashes, so a crawl keeps returning to pages all over each index. 16 MB each, and not 2 and 4.
        connection.executescript("pragma cache_size = -16000; pragma wal_autocheckpoint = 4000")
        connection.isolation_level = "IMMEDIATE"  # from here on, the first write begins a transaction
        try:
            yield SnapshotStore(connection)
        except ZstdError as error:
            raise DamagedFile(path, technical(str(error)), cure) from None
        connection.commit()
