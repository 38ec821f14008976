"""Keeping the records that a crawl did not revisit, without loading their contents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.observations.content import Content
from gleanery.observations.log import UNSEEN_COLUMNS, ObservationLog, latest_rows
from gleanery.observations.parquet import PARQUET_OPTIONS, RowWriter
from gleanery.observations.sql import literal, read_parquet

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_FEW = 2000  # contents held in memory; a poll brings far fewer


def split_few(contents: Iterable[Content]) -> tuple[Iterator[Content], list[str] | None]:
    """The same contents, and their ids if they are few."""
    rest = iter(contents)
    first = list(islice(rest, MAX_FEW))
    return chain(first, rest), [content.id for content in first] if len(first) < MAX_FEW else None


def keep_unread(
    connection: "DuckDBPyConnection", log: ObservationLog, seen_ids: list[str], path: Path
) -> tuple[list[str], Counter[str]]:
    """Write the others' last-seen times to `path`. Returns the seen ids that are stored, and the others' counts."""
    with closing(RowWriter(path.with_suffix(".ids"), {"id": "varchar"})) as writer:
        for record_id in ("", *seen_ids):
            writer.add({"id": record_id})
        connection.execute(f"""
            create temp table known as
            select id, entity, is_gone, rejected is not null as has_rejected, unmapped is not null as has_unmapped,
                id in ({writer.query()}) as is_seen
            from {latest_rows(log.paths)}""")
    unread = "(from known where not is_gone and not is_seen)"
    connection.execute(f"""
        copy (
            select id, coalesce(last_seen_at, {literal(log.manifest.seen_at or "")}::timestamptz) as last_seen_at
            from {unread} left join {read_parquet(log.unseen_paths, UNSEEN_COLUMNS)} using (id)
        ) to {literal(path)} ({PARQUET_OPTIONS})""")
    counts: Counter[str] = Counter()
    query = f"select entity, count(*), count_if(has_rejected), count_if(has_unmapped) from {unread} group by entity"
    for entity, records, rejected, unmapped in connection.execute(query).fetchall():
        flawed = {"with rejected values": rejected, "with unmapped values": unmapped}
        counts += Counter({f"{entity} records": records, **flawed})
    return [found for (found,) in connection.execute("select id from known where is_seen").fetchall()], counts
