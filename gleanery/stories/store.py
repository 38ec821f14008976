"""The SQLite file in which topics, reprints and stories are kept from one run to the next."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from gleanery.messages import Message, from_json, to_json
from gleanery.storage.sqlite_file import mark_as_made, open_sqlite, report_if_missing, transaction

LOSS = Message("topics.store_loss")
MIGRATIONS = (
    Path(__file__).with_name("schema.sql"),
    """alter table article add column is_day_only integer not null default 0;
    alter table article add column credits_another integer not null default 0;""",
    "create table recent (number integer primary key, terms blob not null);",
)


def store_path(data: Path) -> Path:
    return data / "news" / "stories.sqlite"


class StoryStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.execute, self.executemany = connection.execute, connection.executemany
        self.revision: int = self.setting("revision", 0)
        """Rows carry the revision that last changed them."""

    def setting(self, name: str, default: Any = None) -> Any:
        row = self.execute("select value from setting where name = ?", [name]).fetchone()
        return from_json(row[0]) if row else default

    def remember(self, name: str, value: object) -> None:
        self.execute("replace into setting values (?, ?)", [name, to_json(value)])

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, and a new revision if any article changed in it."""
        try:
            with transaction(self._connection):
                self.revision = self.setting("revision", 0) + 1
                yield
                if self.execute("select 1 from article where revision = ?", [self.revision]).fetchone():
                    self.remember("revision", self.revision)
        finally:
            self.revision = self.setting("revision", 0)


@contextmanager
def open_store(path: Path | None) -> Iterator[StoryStore]:
    """The store at a path, or else one in memory."""
    cure = Message("topics.store_cure")
    if path:
        report_if_missing(path, LOSS)
    with open_sqlite(path, MIGRATIONS, cure) as connection:
        if path:
            mark_as_made(path)
        yield StoryStore(connection)


def pack(content: object) -> bytes:
    return zlib.compress(orjson.dumps(content), 1)


def unpack(packed: bytes) -> Any:
    return orjson.loads(zlib.decompress(packed))
