"""DuckDB helpers: offline, memory-limited connections, quoting, and each attribute's column type."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from gleanery.project.domain import Entity

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Leaves room under 2 GB for Python and for what DuckDB does not count. Larger work spills to disk.
MEMORY_LIMIT = "1GB"
# Each thread holds buffers of its own, so more would need a higher limit.
MAX_THREADS = 4
FETCH_ROWS = 2048
# Observations stored by 0.1.0 lack this column, and read as null in it.
ADDED_COLUMNS = ("is_proven_new", "evidence_signs")

COLUMN_TYPES = {
    "integer": "bigint",
    "floor": "integer",
    "decimal": "decimal(18, 4)",
    "area": "decimal(18, 4)",
    "money": "decimal(18, 2)",
    "date": "date",
    "datetime": "timestamptz",
    "boolean": "boolean",
}

_opening = threading.Lock()


def open_duckdb(spill_folder: Path | None = None) -> "DuckDBPyConnection":
    """An empty database in memory, to attach files to."""
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": MEMORY_LIMIT,
            "threads": min(os.cpu_count() or 1, MAX_THREADS),
            "temp_directory": str(spill_folder or ""),
        }
    )
    connection.execute("set global timezone = 'UTC'; set enable_progress_bar = false")
    return connection


def file_cursor() -> "DuckDBPyConnection":
    """For queries that only read and write files. They share a database, since opening one takes 20 ms."""
    with _opening:
        return _shared_database(os.getpid()).cursor()


@cache
def _shared_database(process_id: int) -> "DuckDBPyConnection":
    return open_duckdb()


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def is_in(expression: str, texts: Iterable[str]) -> str:
    """A condition, which is false if there are no texts."""
    listed = ", ".join(map(literal, sorted(texts)))
    return f"{expression} in ({listed})" if listed else "false"


def file_pattern(path: Path) -> str:
    """A path as a literal for DuckDB's readers, which would take `[`, `*` and `?` in a folder's name for a glob."""
    return literal("".join(f"[{letter}]" if letter in "[*?" else letter for letter in str(path)))


def read_parquet(paths: Iterable[Path], columns: Mapping[str, str], with_filename: bool = False) -> str:
    """A subquery of these columns and types from Parquet files, empty if there are none."""
    if files := ", ".join(map(file_pattern, paths)):
        cast = [f"{identifier(name)}::{kind} as {identifier(name)}" for name, kind in columns.items()]
        origin = f"from read_parquet([{files}], hive_partitioning = false)"
        if added := [f"null::{kind} as {name}" for name, kind in columns.items() if name in ADDED_COLUMNS]:
            stored = f"from read_parquet([{files}], hive_partitioning = false, union_by_name = true)"
            blank = f"select {', '.join(added)} where false"
            origin = f"from (select *{', filename' * with_filename} {stored} union all by name {blank})"
        return f"(select {', '.join(cast + ['filename'] * with_filename)} {origin})"
    nulls = [f"null::{kind} as {identifier(name)}" for name, kind in columns.items()]
    return f"(select {', '.join(nulls + ['null::varchar as filename'] * with_filename)} where false)"


def column_types(entity: Entity) -> dict[str, str]:
    return {name: COLUMN_TYPES.get(attribute.type, "varchar") for name, attribute in entity.attributes.items()}


def typed_facts(entity: Entity) -> str:
    """An expression for an observation's `facts` as a struct. A value that no longer fits its type is null."""
    return f"json_transform(facts, {literal(orjson.dumps(column_types(entity) or {'none': 'boolean'}).decode())})"


def stream(connection: "DuckDBPyConnection", query: str) -> Iterator[tuple[Any, ...]]:
    """A query's rows, a few at a time. The connection is busy until they end."""
    return fetched(connection.execute(query))


def fetched(connection: "DuckDBPyConnection") -> Iterator[tuple[Any, ...]]:
    while rows := connection.fetchmany(FETCH_ROWS):
        yield from rows


def fetch_dicts(connection: "DuckDBPyConnection", query: str, *parameters: object) -> list[dict[str, Any]]:
    names = [column[0] for column in connection.execute(query, parameters).description]
    return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]
