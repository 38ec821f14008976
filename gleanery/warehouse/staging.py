"""Running the staging models: from some scopes' observations to their rows in a domain's tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.domain.fusion import Verdicts
from gleanery.observations.log import COLUMNS, UNSEEN_COLUMNS, latest_rows
from gleanery.observations.sql import literal, read_parquet, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.warehouse.identity import Identity
from gleanery.warehouse.models import STAGING, model_named
from gleanery.warehouse.rendering import render, table_name
from gleanery.warehouse.scopes import Scope
from gleanery.warehouse.tables import ALIAS, CONFLICT, SHARED_TABLES, SOURCE_RECORD, entity_tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def delete_scopes(connection: "DuckDBPyConnection", domain: Domain, scopes: Sequence[Scope]) -> None:
    cities = ", ".join(sorted({literal(scope.city) for scope in scopes}))
    condition = f"city in ({cities})"
    if partitions := [literal(f"{scope.city}/{scope.site}") for scope in scopes if scope.site]:
        condition += f" and city || '/' || site in ({', '.join(partitions)})"
    for table in entity_tables(domain):
        connection.execute(f"delete from {table_name(table.name)} where {condition}")
    for table in SHARED_TABLES:
        connection.execute(
            f"delete from {table_name(table.name)} where domain = {literal(domain.name)} and {condition}"
        )


def insert_scopes(
    connection: "DuckDBPyConnection", domain: Domain, scopes: Sequence[Scope], verdicts: Verdicts, scratch: Path
) -> dict[str, list[Proposal]]:
    """Add the scopes' rows, and return each city's doubtful merges."""

    def select(model: str, **names: object) -> str:
        return render(model_named(f"{STAGING}.{model}").template, ref=str, domain=domain, **shared, **names)

    logs = [log for scope in scopes for log in scope.logs]
    paths = [path for log in logs for path in log.paths]
    shared = {
        "revisions": read_parquet(paths, COLUMNS),
        "latest_revisions": latest_rows(paths),
        "unseen": read_parquet([path for log in logs for path in log.unseen_paths], UNSEEN_COLUMNS),
        "manifests": [log.manifest for log in logs],
    }
    connection.execute(f"create or replace temp table observation as {select('observation')}")
    present = {name for (name,) in connection.execute("select distinct entity from observation").fetchall()}
    identity = Identity(connection, domain, [name for name in domain.entities if name in present])
    identity.find_members([scope.city for scope in scopes if len(scope.logs) > 1], verdicts, scratch)
    identity.find_spellings()
    identity.find_links()
    if identity.entities:
        connection.execute(f"insert into {SOURCE_RECORD.name} by name {select('source_record')}")
    if identity.fused:
        connection.execute(f"insert into {ALIAS.name} by name {select('alias')}")
    for name in identity.entities:
        entity, is_fused = domain.entities[name], name in identity.fused
        names = {"name": name, "entity": entity, "typed_facts": typed_facts(entity), "is_fused": is_fused}
        connection.execute(f"create or replace temp table site_version as {select('site_version', **names)}")
        if is_fused:
            connection.execute(f"create or replace temp table fused_version as {select('fused_version', **names)}")
        connection.execute(f"create or replace temp view version as {select('version', **names)}")
        table = f"{domain.name}.{name}"
        connection.execute(f"insert into {table_name(table)} by name {select('entity', **names)}")
        connection.execute(f"insert into {table_name(f'{table}_history')} by name {select('entity_history', **names)}")
        if is_fused:
            connection.execute(f"insert into {CONFLICT.name} by name {select('conflict', **names)}")
    return identity.proposals
