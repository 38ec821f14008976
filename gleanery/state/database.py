"""The database that a project's processes share.

Its users write SQL that both SQLite and PostgreSQL accept: `?` marks, the types `text`, `bigint` and
`double precision`, `on conflict`, and times as seconds since 1970.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from gleanery.errors import DamagedFile
from gleanery.messages import Message
from gleanery.storage.migrations import migrate
from gleanery.storage.sharing import FORMATS_TABLE, cluster_file
from gleanery.storage.sqlite_file import mark_as_made, open_sqlite, report_if_missing, set_aside_if_damaged, transaction

FILE_NAME = "state.sqlite"
_LOSS = Message("state.loss")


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
        with self._lock, transaction(self._connection):
            yield

    def clock(self, now: float) -> float:
        return now


class State:
    """One connection, which threads may share. A statement outside `transaction` commits by itself."""

    def __init__(self, database: _Database, folder: Path) -> None:
        self.folder = folder
        self.execute, self.change = database.execute, database.change
        self.transaction, self.clock = database.transaction, database.clock

    def create_tables(self, name: str, *statements: str, migrations: Sequence[Sequence[str]] = ()) -> None:
        """Create a package's tables in format 1 and migrate them: each migration is the statements of one format."""

        def stored_format() -> int:
            return int(self.execute("select coalesce(max(version), 0) from formats where name = ?", (name,))[0][0])

        def apply(step: Sequence[str], number: int) -> None:
            for statement in step:
                self.execute(statement)
            self.change("delete from formats where name = ?", (name,))
            self.change("insert into formats values (?, ?)", (name, number))

        source = Message("state.shared", name=name, folder=self.folder)
        migrate(source, [statements, *migrations], stored_format, self.transaction, apply)


@contextmanager
def open_state(data_folder: Path) -> Iterator[State]:
    """In a SQLite file on one machine, and in PostgreSQL in a cluster."""
    if settings := cluster_file(data_folder):
        from gleanery.state.postgres import connection_to

        data_folder.mkdir(exist_ok=True)  # its absence tells others that nothing is stored yet
        yield State(connection_to(settings), data_folder)
        return
    path = data_folder / FILE_NAME
    report_if_missing(path, _LOSS)
    is_open = False
    while True:
        try:
            with open_sqlite(path, [FORMATS_TABLE], Message("state.cure", loss=_LOSS)) as connection:
                is_open = True
                mark_as_made(path)
                yield State(_Sqlite(connection), data_folder)
            return
        except DamagedFile as damage:
            if damage.path != path or not repair_state(data_folder) or is_open:
                raise


def repair_state(data_folder: Path) -> bool:
    """Check all of the SQLite file, and set it aside if it is damaged. True if it was."""
    return set_aside_if_damaged(data_folder / FILE_NAME, _LOSS)
