"""What is remembered about a site's articles between crawls, so that a poll reads only the pages that changed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from gleanery.domain.sighting import source_id
from gleanery.observations.log import ObservationLog, latest_rows, log_folder
from gleanery.observations.manifest import read_manifest
from gleanery.observations.sql import open_duckdb, stream
from gleanery.page.fingerprint import is_same_text, text_fingerprint
from gleanery.project.partition import Partition
from gleanery.readers.articles.corrections import is_bettered_by
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.title import title_key
from gleanery.readers.articles.vocabulary import ENTITY
from gleanery.storage.sqlite_file import open_sqlite, transaction

FILE_NAME = "articles.sqlite"
OPENING_LENGTH = 60  # tells apart two notices of one day under one title
RECENT_TEXTS = 2000  # kept to compare with, since an article's other addresses turn up soon after it

_TABLES = """
    create table pages (key text primary key, id, rank, title, opening, published_at) without rowid;
    create table meanings (meaning text primary key, id) without rowid;
    create table texts (heading, id, text);
    create index texts_by_heading on texts (heading);
    create table leads (key text primary key, section, published_at) without rowid;
    create table parts (key text primary key, first_key) without rowid;
    create table notes (name text primary key, content) without rowid;
"""
MIGRATIONS = (_TABLES,)


class ArticleIdentity(NamedTuple):
    id: str
    rank: int
    """0 for the page on which the article was first met, 1 for its other addresses."""


class ArticleLedger:
    def __init__(self, connection: sqlite3.Connection, partition: Partition) -> None:
        self._execute, self._partition = connection.execute, partition

    def identify(self, key: str, article: Article) -> ArticleIdentity:
        """An id comes from the title, day and opening words. It stays with the page while either text does."""
        title, opening = title_key(article.title), title_key(article.text[: 4 * OPENING_LENGTH])[:OPENING_LENGTH]
        day = "" if article.is_time_relative else article.published_at[:10]
        meaning = source_id(self._partition, ENTITY, None, (title, day, opening))
        known = self._execute(
            "select id, rank, title, opening, published_at from pages where key = ?", (key,)
        ).fetchone()
        published_at = article.published_at
        if known and (known[2] in (title, None) or (opening and opening == known[3])):
            identity = ArticleIdentity(*known[:2])
            published_at = (article.is_time_relative and known[4]) or published_at
        else:
            same = self._execute("select id from meanings where meaning = ?", (meaning,)).fetchone()
            identity = (
                ArticleIdentity(same[0], 1) if same else self._among_namesakes(f"{title} {day}", article.text, meaning)
            )
        if known != (row := (*identity, title, opening, published_at)):
            self._execute("insert or replace into pages values (?, ?, ?, ?, ?, ?)", (key, *row))
            self._execute("insert or ignore into meanings values (?, ?)", (meaning, identity.id))
        return identity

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

    def _among_namesakes(self, heading: str, text: str, new_id: str) -> ArticleIdentity:
        """Find the article of which this is a print or mobile version: another opening, but nearly the same text."""
        for known_id, known in self._execute("select id, text from texts where heading = ?", (heading,)).fetchall():
            if text and text_fingerprint(text) == text_fingerprint(known) and is_same_text(text, known):
                return ArticleIdentity(known_id, 1)
        self._execute("insert into texts values (?, ?, ?)", (heading, new_id, text))
        self._execute("delete from texts where rowid <= last_insert_rowid() - ?", (RECENT_TEXTS,))
        return ArticleIdentity(new_id, 0)

    def _one(self, query: str, key: str) -> Any:
        return self._execute(query, (key,)).fetchone()


@contextmanager
def open_ledger(partition: Partition) -> Iterator[ArticleLedger]:
    """Open a partition's ledger. The `with` block is one transaction."""
    cure = "`gleanery run --offline` makes it again."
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
