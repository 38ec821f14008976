"""The database that a project's processes share.

Its users write SQL that both SQLite and PostgreSQL accept: `?` marks, the types `text`, `bigint` and
`double precision`, `on conflict`, and times as seconds since 1970.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gleanery.errors import refuse_newer_format
from gleanery.state.sqlite_file import connect


class State:
    """One connection, which threads may share. A statement outside `transaction` commits by itself."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self._connection = connection
        self._lock = threading.RLock()
        self.execute("create table if not exists formats (name text primary key, version bigint not null)")

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def change(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Run an insert, update or delete, and return how many rows it touched."""
        with self._lock:
            return self._connection.execute(sql, parameters).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and one at a time across processes."""
        with self._lock, self._connection:
            self._connection.execute("begin immediate")
            yield

    def create_tables(self, name: str, version: int, *statements: str) -> None:
        """Run a package's `create` statements, unless they have been run. Tables of a newer version are refused."""
        query = "select version from formats where name = ?"
        if not (found := self.execute(query, (name,))):
            with self.transaction():
                if not (found := self.execute(query, (name,))):
                    for statement in statements:
                        self.execute(statement)
                    self.change("insert into formats values (?, ?)", (name, version))
        if found:
            refuse_newer_format(f"The shared state `{name}` in {self.folder}", found[0][0], version)


@contextmanager
def open_state(data_folder: Path) -> Iterator[State]:
    with closing(connect(data_folder / "state.sqlite")) as connection:
        yield State(connection, data_folder)
