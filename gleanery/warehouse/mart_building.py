"""Running a mart's SQL and its tests, and saying where in its file a mistake is."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

import duckdb
import orjson

from gleanery.errors import InputError
from gleanery.messages import Message, technical
from gleanery.observations.parquet import to_json
from gleanery.observations.sql import fetch_dicts, is_in
from gleanery.outcome import Check
from gleanery.warehouse.models import ROOT, SqlTest
from gleanery.warehouse.plan import Mart
from gleanery.warehouse.rendering import city_rows, table_name
from gleanery.warehouse.tables import comment_statements

OFFENDING_ROWS = 10
_ERROR_LINE = re.compile(r"^LINE (\d+):", re.MULTILINE)


def build_mart(connection: duckdb.DuckDBPyConnection, mart: Mart) -> tuple[list[Check], str]:
    """Replace the mart, and return its tests' results. If it cannot be built, leave it out and return why."""
    model = mart.model
    kind, table = "view" if model.is_view else "table", table_name(model.name)
    drop = f"drop {kind} if exists {table}"
    connection.execute(drop)
    if model.error:
        return [], model.error
    try:
        statements = connection.extract_statements(mart.sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            return [], str(InputError(model.path, Message("warehouse.one_select")))
        connection.execute(f"create {kind} {table} as {mart.sql}\n")
        connection.execute(f"begin; {comment_statements(model.name, model.description, model.comments, kind)}; commit")
    except _mistakes(model.path) as error:
        with suppress(duckdb.TransactionException):
            connection.rollback()
        connection.execute(drop)
        if isinstance(error, duckdb.CatalogException) and (absent := _absent(connection, model.refs)):
            return [], str(InputError(model.path, Message("warehouse.reads_unbuilt", tables=absent)))
        return [], _located(error, model.path, model.template, mart.sql)
    return _test_mart(connection, mart), ""


def update_cities(
    connection: duckdb.DuckDBPyConnection, mart: Mart, cities: Collection[str], all_cities: Collection[str]
) -> tuple[list[Check], str]:
    """As `build_mart`, but only these cities' rows are replaced.

    A project's mart is built whole if its `city` holds anything else, such as a display name or a total's blank.
    """
    if cities:
        sql, table = mart.sql, table_name(mart.model.name)
        for name in mart.city_tables:
            sql = sql.replace(table_name(name), city_rows(name, cities))
        strays = f"""
            from (select city from {table} union all select city from ({sql}\n))
            where ({is_in("city", {*cities, *all_cities})}) is not true limit 1"""
        try:
            if not mart.model.path.is_relative_to(ROOT) and connection.execute(strays).fetchall():
                return build_mart(connection, mart)
            connection.execute(f"delete from {table} where {is_in('city', cities)}")
            connection.execute(f"insert into {table} from ({sql}\n) where {is_in('city', cities)}")
        except _mistakes(mart.model.path):
            return build_mart(connection, mart)  # which says where the mistake is
    return _test_mart(connection, mart), ""


def _absent(connection: duckdb.DuckDBPyConnection, tables: Sequence[str]) -> list[str]:
    query = "select table_schema || '.' || table_name from information_schema.tables where table_catalog = 'warehouse'"
    present = {name for (name,) in connection.execute(query).fetchall()}
    return [name for name in tables if name not in present]


def _test_mart(connection: duckdb.DuckDBPyConnection, mart: Mart) -> list[Check]:
    return [run_test(connection, test, [mart.tests[test.name]]) for test in mart.model.tests]


def run_test(connection: duckdb.DuckDBPyConnection, test: SqlTest, queries: Sequence[str]) -> Check:
    rows = []
    for query in queries:
        try:
            rows += fetch_dicts(connection, f"from ({query}\n) limit {OFFENDING_ROWS}")
        except _mistakes(test.path) as error:
            cause = _located(error, test.path, test.template, query)
            return Check(test.name, False, Message("warehouse.test_broken", cause=cause))
    description = Message("warehouse.test_failed", promise=technical(test.description)) if rows else test.description
    return Check(test.name, not rows, description, rows=orjson.loads(to_json(rows[:OFFENDING_ROWS])))


def _mistakes(path: Path) -> tuple[type[duckdb.Error], ...]:
    """What a model can get wrong. In a built-in one, any other error means a damaged file or a full disk."""
    return (duckdb.ProgrammingError, duckdb.DataError) if path.is_relative_to(ROOT) else (duckdb.Error,)


def _located(error: duckdb.Error, path: Path, template: str, sql: str) -> str:
    """The error with its file, and the template's line that is most like the line of SQL that DuckDB points at."""
    line, rendered, written = None, sql.split("\n"), template.split("\n")
    if (found := _ERROR_LINE.search(str(error))) and (at := int(found[1]) - 1) < len(rendered):
        likeness = [SequenceMatcher(None, rendered[at], text).ratio() for text in written]
        line = 1 + max(range(len(written)), key=lambda number: (likeness[number], -abs(number - at)))
    return str(InputError(path, technical(" ".join(str(error).partition("\n\n")[0].split())), line))
