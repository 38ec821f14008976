"""Dagster's single-file event log, on connections that stay open.

Dagster's own class builds an engine and compiles its SQL anew for each statement, and syncs the disk after it. A batch
of a hundred sites logs a thousand events, which would then cost more than its crawls.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import sqlalchemy
from dagster._core.event_api import EventHandlerFn
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import AssetKeyTable

BUSY_TIMEOUT_S = 60


class EventLog(ConsolidatedSqliteEventLogStorage):
    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(self.get_db_path(), BUSY_TIMEOUT_S, check_same_thread=False)  # type: ignore[no-untyped-call]
            connection.execute("pragma synchronous = normal")  # a power cut may lose the last events, but breaks none
            return connection

        return sqlalchemy.create_engine("sqlite://", creator=connect, poolclass=sqlalchemy.QueuePool, max_overflow=-1)

    @cached_property
    def _columns(self) -> dict[str, set[str]]:
        """Of each table. Dagster asks for them at every event, and they change only when it is migrated."""
        tables = sqlalchemy.inspect(self._engine).get_multi_columns()
        return {table: {column["name"] for column in columns} for (_, table), columns in tables.items()}

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        """The UI's live logs poll, because the file itself now changes only at checkpoints."""
        return SqlPollingEventWatcher(self)

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def has_table(self, table_name: str) -> bool:
        return table_name in self._columns

    def _has_asset_key_col_on_connection(self, conn: sqlalchemy.Connection, column_name: str) -> bool:
        return column_name in self._columns[AssetKeyTable.name]

    def watch(self, run_id: str, cursor: str | None, callback: EventHandlerFn) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: EventHandlerFn) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
