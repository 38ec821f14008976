"""Bringing one DuckDB file in line with a plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from gleanery.messages import Message
from gleanery.observations.sql import identifier, literal, open_duckdb
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.warehouse.mart_building import build_mart, run_test
from gleanery.warehouse.models import QUALITY, STAGING, list_models
from gleanery.warehouse.plan import BuildPlan
from gleanery.warehouse.receipt import TableReport
from gleanery.warehouse.rendering import render, table_name
from gleanery.warehouse.scopes import batches, scope_of, seen_key
from gleanery.warehouse.staging import Stager
from gleanery.warehouse.tables import SHARED_TABLES, entity_tables

# DuckDB 1.x cannot open a file in the default format of 2.0.
STORAGE_VERSION = "v1.0.0"
PREVIEW_ROWS = 5
PREVIEW_CHARACTERS = 80


@dataclass
class BuildResult:
    checks: dict[str, list[Check]] = field(default_factory=dict)
    """For each domain and each mart that was worked on."""
    proposals: dict[str, list[Proposal]] = field(default_factory=dict)
    """For each scope that was rewritten or removed."""
    tables: dict[str, TableReport] = field(default_factory=dict)
    """Those that were worked on."""


def build(
    path: Path, plan: BuildPlan, have: Mapping[str, str] | None, reported: Mapping[str, TableReport]
) -> BuildResult:
    """Update the file, whose parts have the signatures `have` and whose tables are as `reported`.

    With `have` as None, make it.
    """
    built = BuildResult()
    with open_duckdb(path.parent / "spill") as connection:
        connection.execute(f"attach {literal(path)} as warehouse (storage_version {literal(STORAGE_VERSION)})")
        connection.execute("use warehouse; set checkpoint_threshold = '1TB'")
        if have is None:
            _create_tables(connection, plan)
        for domain in plan.domains.values():
            stager = Stager(connection, domain, plan.verdicts, path.parent)
            if _update_domain(stager, plan, have or {}, built) or have is None:
                built.checks[domain.name] = _test_entities(connection, domain)
        for mart in plan.marts:
            if (have or {}).get(mart.model.name) != plan.signatures[mart.model.name]:
                built.checks[mart.model.name], error = build_mart(connection, mart)
                if error:
                    built.tables[mart.model.name] = TableReport(
                        error=Message("warehouse.model_failed", name=mart.model.name, cause=error)
                    )
        changed = {
            name: version
            for name, version in plan.table_versions.items()
            if name in built.checks or name not in reported or reported[name].version != version
        }
        built.tables = _describe(connection, changed) | built.tables
        connection.execute("checkpoint warehouse; use memory; detach warehouse")
    return built


def _create_tables(connection: duckdb.DuckDBPyConnection, plan: BuildPlan) -> None:
    schemas = [f"create schema {identifier(name)}" for name in (STAGING, QUALITY, *plan.domains)]
    tables = [*SHARED_TABLES, *(table for domain in plan.domains.values() for table in entity_tables(domain))]
    connection.execute("; ".join(["begin", *schemas, *(table.create() for table in tables), "commit"]))


def _update_domain(stager: Stager, plan: BuildPlan, have: Mapping[str, str], built: BuildResult) -> bool:
    """Rewrite the scopes that changed, and say whether any did."""
    domain = stager.domain

    def is_kept(key: str) -> bool:
        return have.get(key) == plan.signatures[key]

    lost = (key.split("/") for key in have if key.startswith(f"{domain.name}/") and key not in plan.signatures)
    lost_scopes = (scope_of(domain, city, site) for _, city, site in lost)
    if removed := [scope for scope in lost_scopes if scope.key not in plan.signatures]:
        stager.remove(removed)
        built.proposals |= {scope.key: [] for scope in removed}
    due = [s for s in plan.scopes if s.domain == domain.name and not is_kept(s.key)]
    for batch in batches(due):
        unchanged = [log.key for scope in batch for log in scope.logs if is_kept(f"{domain.name}/{log.key}")]
        proposals = stager.rewrite(batch, unchanged)
        built.proposals |= {scope.key: proposals.get(scope.city, []) for scope in batch}
    logs = (log for scope in plan.scopes if scope.domain == domain.name for log in scope.logs)
    kept = (log for log in logs if is_kept(f"{domain.name}/{log.key}"))
    if seen_again := [log for log in kept if not is_kept(seen_key(log))]:
        stager.note_seen(seen_again)
    return bool(removed or due)


def _test_entities(connection: duckdb.DuckDBPyConnection, domain: Domain) -> list[Check]:
    def ref(name: str) -> str:
        return table_name(f"{domain.name}.{name}")

    checks = []
    for test in (test for model in list_models() if model.schema == STAGING for test in model.tests):
        queries = [render(test.template, ref=ref, name=name, entity=entity) for name, entity in domain.entities.items()]
        if queries := [query for query in queries if "select" in query]:
            checks.append(run_test(connection, test, queries))
    return checks


def _describe(connection: duckdb.DuckDBPyConnection, versions: Mapping[str, str]) -> dict[str, TableReport]:
    """The columns of those of these tables that exist, and the size and first rows of those that are not views."""
    found = connection.execute("""
        select
            schema_name || '.' || table_name,
            table_oid in (select view_oid from duckdb_views()),
            list([column_name, data_type, coalesce(comment, '')] order by column_index)
        from duckdb_columns() where database_name = 'warehouse' group by all""").fetchall()
    reports = {}
    for name, is_view, columns in found:
        if name in versions:
            reports[name] = report = TableReport(versions[name], columns)
            if not is_view:  # a view's rows would have to be computed
                [(report.row_count,)] = connection.execute(f"select count(*) from {table_name(name)}").fetchall()
                cells = f"left(columns(*)::varchar, {PREVIEW_CHARACTERS})"
                rows = connection.execute(f"select {cells} from {table_name(name)} limit {PREVIEW_ROWS}").fetchall()
                report.preview = [dict(zip((column[0] for column in columns), row, strict=True)) for row in rows]
    return reports
