"""The index's SQLite file, which any number of threads and processes may write."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from gleanery.messages import Message
from gleanery.search.tokens import index_text
from gleanery.storage.sharing import is_shared
from gleanery.storage.sqlite_file import open_sqlite, transaction

MIGRATIONS = (Path(__file__).with_name("schema.sql"),)
BATCH = 500  # articles of usual length then hold the write lock for a fraction of a second
MAX_TITLE_LENGTH = 500
MAPPED_BYTES = 2**31

# Entries are numbered in bands. A query ranks the matches with the highest numbers: the latest articles, and the
# records of highest standing.
BAND_SIZE = 2**24
FIRST_ARTICLE_BAND = 1000
FIRST_ARTICLE = FIRST_ARTICLE_BAND * BAND_SIZE


@dataclass(frozen=True, slots=True, kw_only=True)
class IndexEntry:
    id: str
    scope: str
    """Begins with the domain's name and a slash."""
    kind: str
    band: int
    title: str
    body: str
    sites: Sequence[str]
    cities: Sequence[str]
    dated_at: datetime | None
    details: Mapping[str, object] = field(default_factory=dict)
    """What a hit shows and no query reads."""
    digest: int = 0
    fetched_at: datetime | None = None
    """Set for an article that comes straight from the crawl, which never replaces a known one."""


def article_band(seconds: float) -> int:
    return FIRST_ARTICLE_BAND + max(0, int(seconds // 3600))


def record_band(position: int) -> int:
    """By an entity's position in its domain file, where the larger things come first."""
    return max(0, FIRST_ARTICLE_BAND - 1 - position)


def listed(names: Iterable[str]) -> str:
    return "".join(f"\n{name}" for name in names) + "\n"


def index_path(data: Path) -> Path:
    return data / "search" / "index.sqlite"


class SearchIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.execute = connection.execute

    def progress(self, name: str, default: Any = None) -> Any:
        row = self.execute("select value from progress where name = ?", [name]).fetchone()
        return orjson.loads(row[0]) if row else default

    def remember(self, name: str, value: object) -> None:
        self.execute("replace into progress values (?, ?)", [name, orjson.dumps(value)])

    def digests(self, scope: str) -> dict[str, int]:
        return dict(self.execute("select id, digest from source where scope = ?", [scope]))

    def unconfirmed(self, scope: str, before: datetime) -> list[str]:
        query = "select id from source where scope = ? and fetched <= ?"
        return [entry_id for (entry_id,) in self.execute(query, [scope, before.timestamp()])]

    def put(self, entries: Iterable[IndexEntry]) -> int:
        """Add or replace entries, and count them. Tokens are made between transactions, while others can write."""
        count, rest = 0, iter(entries)
        while batch := {(entry.id, entry.scope): entry for entry in islice(rest, BATCH)}:
            prepared = [(entry, None if self._is_indexed(entry) else _words(entry)) for entry in batch.values()]
            with self._writing() as changes:
                count += sum(self._put(entry, words, changes) for entry, words in prepared)
        return count

    def remove(self, scope: str, ids: Iterable[str]) -> int:
        count, rest = 0, iter(ids)
        while batch := list(islice(rest, BATCH)):
            with self._writing() as changes:
                for known in filter(None, (self._known(entry_id, scope) for entry_id in batch)):
                    changes.append(_deletion(*known))
                    self._delete_rows(known[0])
                    count += 1
        return count

    def place(self, placements: Iterable[tuple[str, Sequence[str], str | None]]) -> int:
        """Give articles, by id, their topics and the id of the article that they copy."""
        count, rest = 0, iter(placements)
        update = "update entry set topics = ?, original = ? where number in (select number from source where id = ?)"
        while batch := [(listed(topics), original, own) for own, topics, original in islice(rest, BATCH)]:
            with self._writing():
                count += self.connection.executemany(update, batch).rowcount
        return count

    def clear(self) -> None:
        with self._writing():
            for table in ("progress", "entry", "source", "content"):
                self.execute(f"delete from {table}")
            for table in ("article_words", "name_words"):
                self.execute(f"insert into {table} ({table}) values ('delete-all')")

    @contextmanager
    def _writing(self) -> Iterator[list["_Change"]]:
        """One transaction. Changes to the words go last and in order, as FTS5 flushes whenever a number falls."""
        changes: list[_Change] = []
        with transaction(self.connection):
            yield changes
            for number, is_added, title, body in sorted(changes):
                table = "article_words" if number >= FIRST_ARTICLE else "name_words"
                insert = f"insert into {table} ({table}, rowid, title, body) values (?, ?, ?, ?)"
                self.execute(insert, [None if is_added else "delete", number, title, body])

    def _known(self, entry_id: str, scope: str) -> tuple[int, str, str] | None:
        query = "select number, title, body from source join content using (number) where id = ? and scope = ?"
        row: tuple[int, str, str] | None = self.execute(query, [entry_id, scope]).fetchone()
        return row

    def _is_indexed(self, entry: IndexEntry) -> bool:
        known = self._known(entry.id, entry.scope)
        return known is not None and known[1:] == _texts(entry)

    def _put(self, entry: IndexEntry, words: tuple[str, str] | None, changes: list["_Change"]) -> bool:
        known, texts = self._known(entry.id, entry.scope), _texts(entry)
        if known and entry.fetched_at:
            return False
        number = known[0] if known and known[0] // BAND_SIZE == entry.band else self._free_number(entry.band)
        placement = ("", None)
        if known:
            placement = self.execute("select topics, original from entry where number = ?", known[:1]).fetchone()
            self._delete_rows(known[0])
        if known != (number, *texts):
            changes += [_deletion(*known)] if known else []
            changes.append((number, True, *(words or _words(entry))))
        dated, fetched = (at.timestamp() if at else None for at in (entry.dated_at, entry.fetched_at))
        row = [number, entry.kind, listed(entry.sites), listed(entry.cities), len(texts[0]), dated, *placement]
        columns = "number, kind, sites, cities, title_length, dated, topics, original"
        self.execute(f"insert into entry ({columns}) values (?,?,?,?,?,?,?,?)", row)
        self.execute("insert into source values (?,?,?,?,?)", [number, entry.id, entry.scope, entry.digest, fetched])
        self.execute("insert into content values (?,?,?,?)", [number, *texts, orjson.dumps(entry.details, default=str)])
        return True

    def _free_number(self, band: int) -> int:
        first = band * BAND_SIZE
        (last,) = self.execute("select max(number) from entry where number < ?", [first + BAND_SIZE]).fetchone()
        return max(first, int(last or 0) + 1)

    def _delete_rows(self, number: int) -> None:
        for table in ("entry", "source", "content"):
            self.execute(f"delete from {table} where number = ?", [number])


_Change = tuple[int, bool, str, str]
"""An entry's number, whether its words are added or deleted, and those of its title and body."""


def _texts(entry: IndexEntry) -> tuple[str, str]:
    return entry.title[:MAX_TITLE_LENGTH], entry.body


def _words(entry: IndexEntry) -> tuple[str, str]:
    return _tokens(entry.band * BAND_SIZE, *_texts(entry))


def _deletion(number: int, title: str, body: str) -> _Change:
    """The FTS5 deletion of an entry. FTS5 keeps no copy of the tokens, and must be given them again."""
    return (number, False, *_tokens(number, title, body))


def _tokens(number: int, title: str, body: str) -> tuple[str, str]:
    return index_text(title, is_name=number < FIRST_ARTICLE), index_text(body)


@contextmanager
def open_index(data: Path) -> Iterator[SearchIndex]:
    path = index_path(data)
    with open_sqlite(path, MIGRATIONS, Message("searching.rebuild")) as connection:
        if not is_shared(path):  # other machines' writes need not show in a mapping
            connection.execute(f"pragma mmap_size = {MAPPED_BYTES}")
        yield SearchIndex(connection)
