"""The SQLite file in which topics, reprints and stories are kept from one run to the next."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from gleanery.errors import refuse_newer_format
from gleanery.state.sqlite_file import connect

FORMAT = 1


def store_path(data: Path) -> Path:
    return data / "news" / "stories.sqlite"


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.execute, self.executemany = connection.execute, connection.executemany
        self.revision: int = self.setting("revision", 0)
        """Rows carry the revision that last changed them."""

    def setting(self, name: str, default: Any = None) -> Any:
        row = self.execute("select value from setting where name = ?", [name]).fetchone()
        return orjson.loads(row[0]) if row else default

    def remember(self, name: str, value: object) -> None:
        self.execute("replace into setting values (?, ?)", [name, orjson.dumps(value)])

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, and a new revision if any article changed in it."""
        self.execute("begin immediate")
        self.revision = self.setting("revision", 0) + 1
        try:
            yield
            if self.execute("select 1 from article where revision = ?", [self.revision]).fetchone():
                self.remember("revision", self.revision)
            self.execute("commit")
        except BaseException:
            self._connection.rollback()
            raise
        finally:
            self.revision = self.setting("revision", 0)


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """The store at a path, or else one in memory."""
    with closing(connect(path) if path else sqlite3.connect(":memory:", isolation_level=None)) as connection:
        (found,) = connection.execute("pragma user_version").fetchone()
        refuse_newer_format(path or "", found, FORMAT)
        if not found:
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            epoch = "insert or ignore into setting values ('epoch', json_quote(hex(randomblob(4))))"
            connection.executescript(f"begin immediate; {schema}; {epoch}; pragma user_version = {FORMAT}; commit")
        yield Store(connection)


def pack(content: object) -> bytes:
    return zlib.compress(orjson.dumps(content), 1)


def unpack(packed: bytes) -> Any:
    return orjson.loads(zlib.decompress(packed))
