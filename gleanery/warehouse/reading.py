"""Reading the warehouse without holding up its replacement."""

import tempfile
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from gleanery.errors import GleaneryError, InputError
from gleanery.messages import Message, technical
from gleanery.observations.sql import fetched, literal, open_duckdb
from gleanery.project.folder import Project
from gleanery.project.names import OneOrMore, several
from gleanery.project.yaml_file import suggest
from gleanery.warehouse.rendering import table_name

CHANGE_LOG = "staging.change_log"
"""The API's own bookkeeping, which a rebuild cannot make again. It is not listed."""
TABLE_LIST = f"""
    select schema_name || '.' || table_name as "table", comment as description
    from (
        select database_name, schema_name, table_name, comment from duckdb_tables()
        union all select database_name, schema_name, view_name, comment from duckdb_views() where not internal
    )
    where database_name = 'warehouse' and "table" <> '{CHANGE_LOG}'
    order by schema_name in ('quality', 'staging'), 1"""

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def connect(project: Project, output: Path | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only view of the warehouse as it is now. Queries reach no extension, and no file except `output`.

    Times are in the sites' time zone if they share one, and otherwise in UTC.
    """
    path = project.warehouse_path
    if not path.exists():
        raise GleaneryError(Message("warehouse.absent", root=project.root))
    # Connecting to the path itself would give the file that this process opened first, even after it was replaced.
    connection = open_duckdb(Path(tempfile.gettempdir()) / f"gleanery-{uuid.uuid4().hex}")
    try:
        connection.execute(f"attach {literal(path)} as warehouse (read_only, type duckdb); use warehouse")
    except duckdb.Error as error:
        connection.close()
        is_held = "lock on file" in str(error) or "another process" in str(error)
        key = "warehouse.held" if is_held else "warehouse.unopened"
        raise GleaneryError(Message(key, path=path, detail=technical(str(error)))) from None
    connection.execute(f"""
        set global timezone = {literal(project.timezone)};
        set allowed_paths = [{literal(output) if output else ""}];
        set enable_external_access = false;
        set lock_configuration = true""")
    return connection


@contextmanager
def query_errors() -> Iterator[None]:
    """Report what DuckDB finds wrong with a typed query as the user's mistake."""
    try:
        yield
    except duckdb.Error as error:
        raise InputError("query", str(error)) from None


def check_query(connection: duckdb.DuckDBPyConnection, query: str) -> str:
    """A typed query without its closing semicolon, if it is one statement that only reads."""
    try:
        encoded = query.encode()
    except UnicodeEncodeError:
        raise InputError("query", "is not valid UTF-8. Set the terminal's encoding to UTF-8.") from None
    with query_errors():
        statements = connection.extract_statements(query)
    if len(statements) != 1 or statements[0].type not in _READING:
        raise InputError("query", "give one statement that only reads, such as `select` or `describe`.")
    ends = [offset for offset, _ in duckdb.tokenize(query) if encoded[offset : offset + 1] == b";"]
    return encoded[: ends[0]].decode() if ends else query


def run_query(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[object] | Mapping[str, object] = ()
) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The names of a typed query's columns, and its rows as they come."""

    def rows() -> Iterator[tuple[Any, ...]]:
        with query_errors():
            yield from fetched(connection)

    with query_errors():
        connection.execute(check_query(connection, query), parameters)
    return [column[0] for column in connection.description], rows()


def table_names(connection: duckdb.DuckDBPyConnection) -> list[str]:
    return [name for name, _ in connection.execute(TABLE_LIST).fetchall()]


def full_table_name(connection: duckdb.DuckDBPyConnection, table: str) -> str:
    """The `schema.table` that a typed name stands for."""
    names = table_names(connection)
    found = [name for name in names if table.strip().lower() in (name, name.partition(".")[2])]
    if len(found) != 1:
        raise InputError("table", f"there is no table `{table}`. {suggest(table, found or names)}")
    return found[0]


def table_query(
    connection: duckdb.DuckDBPyConnection, table: str, city: OneOrMore = None, where: str | None = None
) -> str:
    """A query for some rows of a typed `schema.table` or query. The schema can be left out where it is clear."""
    if len(table.split()) > 1:
        source = f"({check_query(connection, table)}\n)"
    else:
        source = table_name(full_table_name(connection, table))
    conditions = [f"({where}\n)"] if where else []
    if wanted := several(city):
        cities = [name for (name,) in connection.execute("select distinct city from quality.partition").fetchall()]
        for name in wanted:
            if name not in cities:
                raise InputError("city", f"there is no city `{name}`. {suggest(name, sorted(cities))}")
        conditions.append(f"city in ({', '.join(map(literal, wanted))})")
    return f"select * from {source} where {' and '.join(conditions)}" if conditions else f"select * from {source}"
