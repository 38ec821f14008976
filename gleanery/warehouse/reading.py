"""Reading the warehouse without holding up its replacement."""

import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

import duckdb

from gleanery.errors import GleaneryError, InputError
from gleanery.observations.sql import literal, open_duckdb
from gleanery.project.folder import Project
from gleanery.project.yaml_file import suggest
from gleanery.warehouse.rendering import table_name

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def connect(project: Project, output: Path | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only view of the warehouse as it is now. Queries reach no extension, and no file except `output`.

    Times are in the sites' time zone if they share one, and otherwise in UTC.
    """
    path = project.warehouse_path
    if not path.exists():
        raise GleaneryError(f"There is no warehouse in {project.root} yet. Make it with `gleanery run`.")
    zones = {site.timezone for site in project.sites.values()}
    # Connecting to the path itself would give the file that this process opened first, even after it was replaced.
    connection = open_duckdb(Path(tempfile.gettempdir()) / f"gleanery-{uuid.uuid4().hex}")
    try:
        connection.execute(f"attach {literal(path)} as warehouse (read_only, type duckdb); use warehouse")
    except duckdb.Error as error:
        connection.close()
        raise GleaneryError(f"{path} cannot be opened; `gleanery run --offline` rebuilds it. {error}") from None
    connection.execute(f"""
        set global timezone = {literal(zones.pop() if len(zones) == 1 else "UTC")};
        set allowed_paths = [{literal(output) if output else ""}];
        set enable_external_access = false;
        set lock_configuration = true""")
    return connection


def run_query(connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[object] = ()) -> list[str]:
    """Start a query that a person typed, and return its columns' names."""
    try:
        statements = connection.extract_statements(query)
        if len(statements) != 1 or statements[0].type not in _READING:
            raise InputError("query", "give one statement that only reads, such as `select` or `describe`.")
        return [column[0] for column in connection.execute(query, parameters).description]
    except duckdb.Error as error:
        raise InputError("query", str(error)) from None


def table_names(connection: duckdb.DuckDBPyConnection) -> list[str]:
    query = "select table_schema || '.' || table_name from information_schema.tables where table_catalog = 'warehouse'"
    return sorted(name for (name,) in connection.execute(query).fetchall())


def find_table(connection: duckdb.DuckDBPyConnection, name: str) -> str:
    """The quoted form of a typed `schema.table`. The schema may be left out where only one has such a table."""
    names = table_names(connection)
    found = [known for known in names if name.lower() in (known, known.partition(".")[2])]
    if len(found) != 1:
        raise InputError("table", f"there is no table `{name}`. {suggest(name, found or names)}")
    return table_name(found[0])
