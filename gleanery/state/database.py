"""The database that a project's processes share.

Its users write SQL that both SQLite and PostgreSQL accept: `?` marks, the types `text`, `bigint` and
`double precision`, `on conflict`, and times as seconds since 1970.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from gleanery.errors import refuse_newer_format
from gleanery.state.sharing import FORMATS_TABLE, cluster_file
from gleanery.state.sqlite_file import connect, explained


class _Database(Protocol):
    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Run a statement, and return its rows."""

    def change(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Run an insert, update or delete, and return how many rows it touched."""

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, and one at a time across processes."""

    def clock(self, now: float) -> float:
        """The time on the clock that all processes share, given this machine's time."""


class _Sqlite:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.RLock()

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def change(self, sql: str, parameters: Sequence[object] = ()) -> int:
        with self._lock:
            return self._connection.execute(sql, parameters).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._connection:
            self._connection.execute("begin immediate")
            yield

    def clock(self, now: float) -> float:
        return now


class State:
    """One connection, which threads may share. A statement outside `transaction` commits by itself."""

    def __init__(self, database: _Database, folder: Path) -> None:
        self.folder = folder
        self.execute, self.change = database.execute, database.change
        self.transaction, self.clock = database.transaction, database.clock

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
    """In a SQLite file on one machine, and in PostgreSQL in a cluster."""
    if settings := cluster_file(data_folder):
        from gleanery.state.postgres import connection_to

        data_folder.mkdir(exist_ok=True)  # its absence tells others that nothing is stored yet
        yield State(connection_to(settings), data_folder)
    else:
        path = data_folder / "state.sqlite"
        with explained(path, "Move it away: the records stay, but polling times and past alerts are lost."):
            connection = connect(path)
            connection.execute(FORMATS_TABLE)
        with closing(connection):
            yield State(_Sqlite(connection), data_folder)
