"""What is remembered about a site's articles between crawls, so that a poll reads only the pages that changed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from gleanery.domain.sighting import source_id
from gleanery.messages import Message
from gleanery.observations.log import ObservationLog, latest_rows, log_folder
from gleanery.observations.manifest import read_manifest
from gleanery.observations.sql import open_duckdb, stream
from gleanery.page.fingerprint import text_fingerprint
from gleanery.project.partition import Partition
from gleanery.readers.articles.corrections import is_bettered_by
from gleanery.readers.articles.marks import WITHDRAWN
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.sameness import is_revision, is_same_article
from gleanery.readers.articles.title import title_key
from gleanery.readers.articles.vocabulary import ENTITY
from gleanery.storage.hashing import hex_hash
from gleanery.storage.sqlite_file import open_sqlite, transaction

FILE_NAME = "articles.sqlite"
OPENING_LENGTH = 60
RECENT_TEXTS = 2000  # kept to compare with, since an article's other addresses turn up soon after it
VERSIONS_COMPARED = 5

_TABLES = """
    create table pages (key text primary key, id, rank, title, opening, published_at) without rowid;
    create table meanings (meaning text primary key, id) without rowid;
    create table texts (heading, id, text);
    create index texts_by_heading on texts (heading);
    create table leads (key text primary key, section, published_at) without rowid;
    create table parts (key text primary key, first_key) without rowid;
    create table notes (name text primary key, content) without rowid;
"""
# Format 1 took two notices of one day for one article. Forgetting the later one's page has it identified again.
_TEXT_VERSIONS = """
    delete from pages where rank = 1 and (id, published_at) not in (
        select id, published_at from pages where rank = 0 and published_at is not null
    );
    alter table pages add column text_hash;
    create index pages_by_id on pages (id);
    create index texts_by_id on texts (id);
"""
MIGRATIONS = (_TABLES, _TEXT_VERSIONS)


class ArticleIdentity(NamedTuple):
    id: str
    rank: int
    """0 for the page on which the article was first met, 1 for its other addresses."""


class _Page(NamedTuple):
    """What an address last showed. A ledger that was made again knows only the id, rank and time."""

    id: str
    rank: int
    title: str | None
    opening: str | None
    published_at: str | None
    text_hash: str | None


class ArticleLedger:
    def __init__(self, connection: sqlite3.Connection, partition: Partition) -> None:
        self._execute, self._partition = connection.execute, partition

    def identify(self, key: str, article: Article) -> ArticleIdentity:
        """An address keeps its id. A new address gets that of the same article, or one from title, day and opening."""
        title, opening = title_key(article.title), title_key(article.text[: 4 * OPENING_LENGTH])[:OPENING_LENGTH]
        day = "" if article.is_time_relative else article.published_at[:10]
        heading, meaning = f"{title} {day}", source_id(self._partition, ENTITY, None, (title, day, opening))
        stored = self._one(f"select {', '.join(_Page._fields)} from pages where key = ?", key)
        known, published_at = _Page(*stored) if stored else None, article.published_at
        if known and not self._is_reused(known, title, opening, article):
            identity = ArticleIdentity(known.id, known.rank)
            published_at = (article.is_time_relative and known.published_at) or published_at or known.published_at or ""
        elif same := self._same_article(heading, meaning, article):
            identity = ArticleIdentity(same, 1)
        else:
            is_taken = self._one("select 1 from pages where id = ?", meaning)
            fuller = (title, article.published_at, article.text)
            identity = ArticleIdentity(source_id(self._partition, ENTITY, None, fuller) if is_taken else meaning, 0)
        if known != (page := _Page(*identity, title, opening, published_at, hex_hash(article.text, 16))):
            self._execute("insert or replace into pages values (?, ?, ?, ?, ?, ?, ?)", (key, *page))
            self._execute("insert or ignore into meanings values (?, ?)", (meaning, identity.id))
            self._execute("insert into texts values (?, ?, ?)", (heading, identity.id, article.text))
            self._execute("delete from texts where rowid <= last_insert_rowid() - ?", (RECENT_TEXTS,))
        return identity

    def other_addresses(self, key: str) -> list[str]:
        """The keys of the other pages that show this page's article."""
        query = "select key from pages where id = (select id from pages where key = ?1) and key <> ?1"
        return [other for (other,) in self._execute(query, (key,))]

    def completed(self, key: str, article: Article) -> Article:
        """Fill an article's blanks from its index page or feed, and keep the first reading of "an hour ago"."""
        section, stated = self._one("select section, published_at from leads where key = ?", key) or ("", "")
        first = self._one("select published_at from pages where key = ?", key) if article.is_time_relative else None
        if stated and is_bettered_by(article, stated):
            article = replace(article, published_at=stated, published_text=stated)
        elif first and first[0]:
            article = replace(article, published_at=first[0])
        return replace(article, section=article.section or section)

    def note_lead(self, key: str, section: str, published_at: str) -> bool:
        """Record a link's section and date, keeping the first of each. Returns whether anything was new."""
        old = self._one("select section, published_at from leads where key = ?", key) or ("", "")
        new = (old[0] or section, old[1] or published_at)
        if new != old:
            self._execute("insert or replace into leads values (?, ?, ?)", (key, *new))
        return new != old

    def note_part(self, key: str, first_key: str) -> None:
        self._execute("insert or replace into parts values (?, ?)", (key, first_key))

    def first_page(self, key: str) -> str:
        """The key of the first page of this page's article."""
        return str((self._one("select first_key from parts where key = ?", key) or (key,))[0])

    def note(self, name: str) -> Any:
        row = self._one("select content from notes where name = ?", name)
        return orjson.loads(row[0]) if row else None

    def put_note(self, name: str, content: object) -> None:
        self._execute("insert or replace into notes values (?, ?)", (name, orjson.dumps(content)))

    def _is_reused(self, known: _Page, title: str, opening: str, article: Article) -> bool:
        """Whether an address such as /today now shows another article: its headline, time and text are all new."""
        if known.title in (title, None) or (opening and opening == known.opening) or WITHDRAWN in article.marks:
            return False
        if article.published_precision == "time" and article.published_at == known.published_at:
            return False
        if texts := self._texts(known.id):
            return not any(is_revision(text, article.text) for text in texts)
        return article.published_at[:10] != (known.published_at or "")[:10]

    def _same_article(self, heading: str, meaning: str, article: Article) -> str | None:
        """The id of the article of which this is a print or mobile version, or which has moved here."""
        query = "select id, 1 from meanings where meaning = ? union all select id, 0 from texts where heading = ?"
        for known_id, is_opened_alike in dict.fromkeys(self._execute(query, (meaning, heading)).fetchall()):
            if self._has_other_time(known_id, article):
                continue
            if not (texts := self._texts(known_id)):  # an old article's is no longer kept, and its opening must do
                return str(known_id)
            for text in texts:
                is_alike = is_opened_alike or text_fingerprint(text) == text_fingerprint(article.text)
                if is_alike and is_same_article(text, article.text):
                    return str(known_id)
        return None

    def _has_other_time(self, article_id: str, article: Article) -> bool:
        if article.published_precision != "time":
            return False
        query = "select published_at from pages where id = ? and published_at not like '%T00:00:00%'"
        times = [datetime.fromisoformat(at) for (at,) in self._execute(query, (article_id,)) if at]
        own = datetime.fromisoformat(article.published_at)
        return bool(times) and all(abs(at.timestamp() - own.timestamp()) >= 60 for at in times)

    def _texts(self, article_id: str) -> list[str]:
        query = "select distinct text from texts where id = ? order by rowid desc limit ?"
        return [text for (text,) in self._execute(query, (article_id, VERSIONS_COMPARED))]

    def _one(self, query: str, key: str) -> Any:
        return self._execute(query, (key,)).fetchone()


@contextmanager
def open_ledger(partition: Partition) -> Iterator[ArticleLedger]:
    """Open a partition's ledger. The `with` block is one transaction."""
    cure = Message("reading.ledger_cure")
    with open_sqlite(partition.folder / FILE_NAME, MIGRATIONS, cure) as connection, transaction(connection):
        if not connection.execute("select 1 from pages limit 1").fetchone():
            connection.executemany(
                "insert or ignore into pages (key, id, rank, published_at) values (?, ?, ?, ?)", _published(partition)
            )
        yield ArticleLedger(connection, partition)


def _published(partition: Partition) -> Iterator[tuple[str, str, int, str | None]]:
    """Each page of the promoted articles, so that a new ledger gives it the id and time that it had."""
    if not (manifest := read_manifest(folder := log_folder(partition))) or not manifest.files:
        return
    rows = latest_rows(ObservationLog(folder, manifest).paths)
    with open_duckdb() as connection:
        query = f"select id, pages, facts ->> 'published_at' from {rows} order by valid_from desc"
        for article_id, pages, published_at in stream(connection, query):
            yield from ((key, article_id, rank, published_at) for _, key, rank in orjson.loads(pages))
