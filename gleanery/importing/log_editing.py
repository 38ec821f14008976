"""Reading a log for an import, and replacing its imported rows in one step."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

import orjson

from gleanery.domain.records.keys import is_steady
from gleanery.importing.joining import Candidate
from gleanery.importing.statements import Statement, log_rows
from gleanery.observations.log import COLUMNS, ObservationLog
from gleanery.observations.parquet import PARQUET_OPTIONS, RowWriter
from gleanery.observations.sql import literal, open_duckdb, read_parquet, stream, typed_facts
from gleanery.project.domain import Domain


def stored_statements(log: ObservationLog) -> list[Statement]:
    query = f"""
        select pages ->> '$[0][0]', extractor_version, entity, id, parent_id, valid_from, facts, origins
        from {read_parquet(log.paths, COLUMNS)} where revision < 0 and not is_gone"""
    statements = []
    with open_duckdb() as connection:
        for file, imported_as, entity, record_id, parent_id, at, facts, origins in stream(connection, query):
            said, origins = orjson.loads(facts), orjson.loads(origins)
            own = {name: said[name] for name in origins}  # the others were filled in
            statements.append(Statement(file, imported_as, entity, record_id, parent_id, at, own, origins))
    return statements


def candidates(log: ObservationLog, domain: Domain, entity: str, file: str) -> Iterator[Candidate]:
    """An entity's and its ancestors' records under each key that they have had, the earliest first.

    Those that were misread are left out, and so is what an earlier import of `file` said.
    """
    is_replaced = f"revision < 0 and extractor_version = {literal(entity)} and (pages ->> '$[0][0]') = {literal(file)}"
    rows = f"(from {read_parquet(log.paths, COLUMNS)} where not ({is_replaced}))"
    with open_duckdb() as connection:
        for name in (entity, *domain.ancestors(entity)):
            key_parts = ", ".join(f"facts ->> {literal(part)}" for key in domain.entities[name].key for part in key)
            query = f"""
                select id, parent_id, {typed_facts(domain.entities[name])} from {rows}
                where entity = {literal(name)} and not is_gone and id not in (
                    select id from {rows} group by id having arg_max(is_gone and valid_from = first_seen_at, revision))
                qualify row_number() over (partition by id, parent_id, {key_parts} order by revision desc) = 1
                order by revision"""
            for record_id, parent_id, values in stream(connection, query):
                yield Candidate(name, record_id, parent_id, {k: v for k, v in values.items() if v is not None})


def _steady_facts(log: ObservationLog, domain: Domain, ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """The values that do not change, such as an area, as each of these records was first crawled."""
    steady = {
        name: {key for key, attribute in entity.attributes.items() if is_steady(attribute, entity.parent is not None)}
        | {"currency"}  # or an imported price could be compared with no crawled one
        for name, entity in domain.entities.items()
    }
    query = f"""
        select id, entity, facts from {read_parquet(log.paths, COLUMNS)} where revision > 0
        qualify row_number() over (partition by id order by valid_from, revision desc) = 1"""
    with open_duckdb() as connection:
        return {
            record_id: {k: v for k, v in orjson.loads(facts).items() if k in steady.get(entity, ())}
            for record_id, entity, facts in stream(connection, query)
            if record_id in ids
        }


def replace_imported(log: ObservationLog, domain: Domain, statements: Sequence[Statement]) -> set[str]:
    """Make these the log's imported rows, and return the ids of the records that no crawl has shown.

    The caller holds the log's lock. Nothing counts until the manifest is saved.
    """
    manifest, retired = log.manifest, log.paths
    ids = {statement.id for statement in statements}
    crawled = _steady_facts(log, domain, ids)
    first_crawl_at = datetime.fromisoformat(manifest.first_seen_at or "")
    stamp = {"city": manifest.city, "site": manifest.site, "crawl": 0, "is_correction": False, "is_whole_crawl": False}
    manifest.rewritten_revision = manifest.revision = manifest.revision + 1
    name = log.new_name("records")
    with closing(RowWriter(log.folder / "imported.jsonl", COLUMNS)) as rows, open_duckdb(log.folder / "spill") as db:
        for row in log_rows(statements, crawled, first_crawl_at, datetime.now(UTC)):
            rows.add(row | stamp)
        query = f"""
            with imported as ({rows.query()})
            select * replace (
                case when supersedes > 0 then supersedes when id in (select id from imported) then -1 end as supersedes,
                greatest(first_seen_at, min(valid_from) over (partition by id)) as first_seen_at
            )
            from {read_parquet(retired, COLUMNS)} where revision > 0
            union all by name from imported"""
        db.execute(f"copy ({query}) to {literal(log.folder / name)} ({PARQUET_OPTIONS})")
    manifest.files = {name: manifest.revision}
    log.save(retired)
    return ids - crawled.keys()
