"""The change log: which rows each publication added, changed or removed, found by comparing it with the one before.

Its times are those of publishing, not of crawling, so a row that is corrected or promoted late is logged when readers
first see it. The log lies in the warehouse, and so always describes the rows beside it. It holds no row of the first
publication, only that publication's time, under a blank feed.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from gleanery.observations.sql import literal, open_duckdb
from gleanery.warehouse.change_feeds import ChangeFeed, change_feeds, entity_names
from gleanery.warehouse.plan import BuildPlan
from gleanery.warehouse.reading import CHANGE_LOG
from gleanery.warehouse.tables import EVENT, SOURCE_RECORD

_CREATE = f"create table {CHANGE_LOG} (feed varchar, id varchar, changed_at timestamptz)"
# Every crawl moves `last_seen_at`, which is no change.
_DIGEST = "hash(*columns(lambda name: name <> 'last_seen_at'))"


def log_rebuild(draft: Path, published: Path, plan: BuildPlan) -> None:
    """Give a newly built `draft` the log of `published`, and log how the two differ."""
    try:
        with open_duckdb(draft.parent / "spill") as connection:
            connection.execute(f"attach {literal(draft)} as warehouse; use warehouse")
            _attach_published(connection, published)
            former = f"select distinct domain || '.' || entity from published.{SOURCE_RECORD.name}"
            entities = [name for (name,) in connection.execute(former).fetchall()]  # a whole domain may have gone
            latest = f"select feed, id, max(changed_at) from published.{CHANGE_LOG} group by all order by 3"
            connection.execute(f"begin; {_CREATE}; insert into {CHANGE_LOG} {latest}")
            _log(connection, [*entity_names(plan.domains.values()), *entities], lambda feed: "true")
            connection.execute("commit; checkpoint warehouse")
    except duckdb.Error:
        with open_duckdb() as connection:  # there is no earlier log, or it cannot be read
            connection.execute(f"attach {literal(draft)} as warehouse; use warehouse; {_CREATE}")
            connection.execute(f"insert into {CHANGE_LOG} values ('', '', ?)", [datetime.now(UTC)])
            connection.execute("checkpoint warehouse")


def log_update(
    connection: duckdb.DuckDBPyConnection,
    published: Path,
    plan: BuildPlan,
    changed_tables: Collection[str],
    rewritten: Mapping[str, Sequence[str]],
) -> None:
    """Log how the updated copy differs from `published`. `rewritten` has conditions for the rows that staging wrote."""

    def may_differ(feed: ChangeFeed) -> str:
        if feed.is_entity:
            return " or ".join(rewritten.get(feed.name, ()))
        if any(name in changed_tables for name in feed.tables if name != EVENT.name):
            return "true"
        return " or ".join(rewritten.get(EVENT.name, ())) if EVENT.name in feed.tables else ""

    _attach_published(connection, published)
    _log(connection, entity_names(plan.domains.values()), may_differ)


def _attach_published(connection: duckdb.DuckDBPyConnection, published: Path) -> None:
    connection.execute(f"attach {literal(published)} as published (read_only, type duckdb)")


def _log(connection: duckdb.DuckDBPyConnection, entities: list[str], may_differ: Callable[[ChangeFeed], str]) -> None:
    """`may_differ` gives a condition that all of a feed's changed rows meet, or a blank if none can have changed."""
    connection.execute("create temp table changed (feed varchar, id varchar)")
    old, new = (_feeds_in(connection, database, entities) for database in ("published", "warehouse"))
    for name, feed in (old | new).items():
        if condition := may_differ(feed) if old.get(name) == new.get(name) else "true":
            _compare(connection, name, {"published": old.get(name), "warehouse": new.get(name)}, condition)
    # A cursor needs each publication to be later than the last, even when the clock is set back.
    at = f"select greatest(?, max(changed_at) + interval 1 microsecond) from {CHANGE_LOG}"
    connection.execute(f"insert into {CHANGE_LOG} select feed, id, ({at}) from changed", [datetime.now(UTC)])


def _feeds_in(connection: duckdb.DuckDBPyConnection, database: str, entities: list[str]) -> dict[str, ChangeFeed]:
    query = "select schema_name || '.' || table_name from duckdb_tables() where database_name = ?"
    return change_feeds(entities, [name for (name,) in connection.execute(query, [database]).fetchall()])


def _compare(
    connection: duckdb.DuckDBPyConnection, name: str, versions: Mapping[str, ChangeFeed | None], condition: str
) -> None:
    """Add to `changed` the ids of the rows that only one of the two databases has."""
    for database, feed in versions.items():
        rows = f"select id::varchar as id, {_DIGEST} as digest from ({feed.query}) where {condition}" if feed else ""
        rows = rows or "select '' as id, 0::ubigint as digest where false"
        connection.execute(f"use {database}; create or replace temp table {database}_rows as {rows}")
    connection.execute(f"""
        use warehouse;
        insert into changed select distinct {literal(name)}, coalesce(old.id, new.id)
        from published_rows as old full join warehouse_rows as new using (digest)
        where old.id is null or new.id is null""")
