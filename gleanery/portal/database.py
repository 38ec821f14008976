"""One open warehouse for all requests, which follows the file when it is replaced."""

import threading
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from gleanery.observations.sql import fetch_dicts
from gleanery.portal.message_columns import MESSAGE_COLUMNS, with_messages
from gleanery.project.folder import Project
from gleanery.warehouse.reading import connect

Row = dict[str, Any]
_T = TypeVar("_T")
_REMEMBERED = 512
_TABLES = """
    with stored as (
        select table_oid, comment, false as is_view from duckdb_tables()
        union all select view_oid, comment, true from duckdb_views() where not internal
    )
    select
        schema_name || '.' || table_name, list([column_name, data_type] order by column_index),
        coalesce(stored.comment, ''), is_view
    from duckdb_columns() join stored using (table_oid)
    where database_name = 'warehouse' and schema_name <> 'staging'
    group by all order by 1"""


def marks(values: Sized) -> str:
    """The SQL placeholders for `in (...)`."""
    return ", ".join("?" * len(values)) or "null"


class NoData(Exception):
    """Nothing has been published yet."""


@dataclass(frozen=True)
class StoredTable:
    """A table or a view, as the file describes it."""

    types: dict[str, str]
    description: str
    is_view: bool
    hidden: tuple[str, ...] = ()
    """Its message columns, which are not among `types`."""


def _stored_table(types: dict[str, str], description: str, is_view: bool) -> StoredTable:
    hidden = tuple(name for name in types if MESSAGE_COLUMNS.get(name) in types)
    return StoredTable({name: kind for name, kind in types.items() if name not in hidden}, description, is_view, hidden)


@dataclass(frozen=True)
class _Opened:
    stamp: object
    connection: DuckDBPyConnection
    tables: dict[str, StoredTable]
    remembered: dict[object, Any] = field(default_factory=dict)


class Warehouse:
    """One request's view of the data. It stays the same even if the file is replaced meanwhile."""

    def __init__(self, opened: _Opened, connection: DuckDBPyConnection) -> None:
        self._opened = opened
        self.connection = connection
        self.tables = opened.tables
        """By `schema.table`."""

    def has(self, *tables: str) -> bool:
        return all(table in self.tables for table in tables)

    def rows(self, query: str, *parameters: object) -> list[Row]:
        return with_messages(fetch_dicts(self.connection, query, *parameters))

    def row(self, query: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(query, *parameters)), None)

    def summary(self, query: str, *parameters: object) -> list[Row]:
        """The rows of a small but expensive query, cached until the next update. Callers must not change them."""
        return self.remember((query, *parameters), lambda: self.rows(query, *parameters))

    def count(self, source: str, *parameters: object) -> int:
        return int(self.summary(f"select count(*) as total from {source}", *parameters)[0]["total"])

    def remember(self, key: object, work: Callable[[], _T]) -> _T:
        remembered = self._opened.remembered
        found: _T | None = remembered.get(key)
        if found is None:
            if len(remembered) >= _REMEMBERED:
                remembered.clear()
            found = remembered[key] = work()
        return found


class Database:
    """The connection that requests share, since opening the file and warming its cache costs more than most pages."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._opened: _Opened | None = None

    @contextmanager
    def reading(self, project: Project) -> Iterator[Warehouse]:
        with self._lock:
            opened = self._current(project)
            cursor = opened.connection.cursor()
        with cursor:
            cursor.execute("use warehouse")
            yield Warehouse(opened, cursor)

    def _current(self, project: Project) -> _Opened:
        try:
            status = project.warehouse_path.stat()
        except FileNotFoundError:
            self._opened = None
            raise NoData from None
        stamp = (status.st_ino, status.st_mtime_ns, project.timezone)
        if self._opened is None or self._opened.stamp != stamp:
            connection = connect(project)
            described = connection.execute(_TABLES).fetchall()
            tables = {name: _stored_table(dict(types), *rest) for name, types, *rest in described}
            self._opened = _Opened(stamp, connection, tables)  # the old one closes with its last reader
        return self._opened
