"""One open warehouse for all requests, which follows the file when it is replaced."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from gleanery.observations.sql import fetch_dicts
from gleanery.project.folder import Project
from gleanery.warehouse.reading import connect

Row = dict[str, Any]
_T = TypeVar("_T")
_REMEMBERED = 512


class NoData(Exception):
    """Nothing has been published yet."""


@dataclass(frozen=True)
class _Opened:
    stamp: object
    connection: DuckDBPyConnection
    columns: dict[str, list[str]]
    remembered: dict[object, Any] = field(default_factory=dict)


class Warehouse:
    """One request's view of the data. It stays the same even if the file is replaced meanwhile."""

    def __init__(self, opened: _Opened, connection: DuckDBPyConnection) -> None:
        self._opened = opened
        self.connection = connection
        self.columns = opened.columns
        """The columns of each `schema.table`."""

    def has(self, *tables: str) -> bool:
        return all(table in self.columns for table in tables)

    def rows(self, query: str, *parameters: object) -> list[Row]:
        return fetch_dicts(self.connection, query, *parameters)

    def row(self, query: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(query, *parameters)), None)

    def summary(self, query: str, *parameters: object) -> list[Row]:
        """A few rows that are dear to work out, kept until the next update. Callers must not change them."""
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
    """Opening the file and warming its cache costs more than most pages do, so requests share the connection."""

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
        stamp = (status.st_ino, status.st_mtime_ns, {site.timezone for site in project.sites.values()})
        if self._opened is None or self._opened.stamp != stamp:
            connection = connect(project)
            columns = connection.execute("""
                select schema_name || '.' || table_name, list(column_name order by column_index)
                from duckdb_columns() where database_name = 'warehouse' group by all""").fetchall()
            self._opened = _Opened(stamp, connection, dict(columns))  # the old one closes with its last reader
        return self._opened
