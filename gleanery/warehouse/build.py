"""Bringing one DuckDB file in line with a plan."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from gleanery.messages import Message
from gleanery.observations.sql import identifier, literal, open_duckdb
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.warehouse.change_log import log_rebuild, log_update
from gleanery.warehouse.mart_building import build_mart, run_test, update_cities
from gleanery.warehouse.models import QUALITY, STAGING, list_models
from gleanery.warehouse.plan import BuildPlan
from gleanery.warehouse.receipt import Receipt, TableReport
from gleanery.warehouse.rendering import city_rows, render, table_name
from gleanery.warehouse.scopes import batches, has_same_basis, published_revision, scope_of, seen_key
from gleanery.warehouse.staging import Stager, numbered_entities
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


def build(path: Path, published: Path, plan: BuildPlan, receipt: Receipt | None) -> BuildResult:
    """Update `path`, a copy of the `published` file that the receipt describes. Without a receipt, make it anew."""
    built = BuildResult()
    have, reported = (receipt.signatures, receipt.tables) if receipt else ({}, {})
    with open_duckdb(path.parent / "spill") as connection:
        connection.execute(f"attach {literal(path)} as warehouse (storage_version {literal(STORAGE_VERSION)})")
        connection.execute("use warehouse; set checkpoint_threshold = '1TB'")
        if receipt is None:
            _create_tables(connection, plan)
        changed_cities: set[str] = set()
        rewritten: dict[str, list[str]] = defaultdict(list)
        for domain in plan.domains.values():
            stager = Stager(connection, domain, plan.verdicts, path.parent, rewritten)
            cities = _rewrite_scopes(stager, plan, have, built)
            if cities or receipt is None:
                has_passed = receipt and all(check["is_passed"] for check in receipt.checks[domain.name])
                built.checks[domain.name] = _test_entities(connection, domain, cities if has_passed else None)
            changed_cities |= cities | _note_seen(stager, plan, have)
        all_cities = {scope.city for scope in plan.scopes}
        for mart in plan.marts:
            name = mart.model.name
            if have.get(name) != plan.signatures[name]:
                if has_same_basis(have.get(name), plan.signatures[name]):
                    built.checks[name], error = update_cities(connection, mart, changed_cities, all_cities)
                else:
                    built.checks[name], error = build_mart(connection, mart)
                if error:
                    built.tables[name] = TableReport(error=Message("warehouse.model_failed", name=name, cause=error))
        changed = {
            name: version
            for name, version in plan.table_versions.items()
            if name in built.checks or name not in reported or reported[name].version != version
        }
        built.tables = _describe(connection, changed) | built.tables
        if receipt:
            log_update(connection, published, plan, changed, rewritten)
        connection.execute("checkpoint warehouse; use memory; detach warehouse")
    if receipt is None:
        log_rebuild(path, published, plan)
    return built


def _create_tables(connection: duckdb.DuckDBPyConnection, plan: BuildPlan) -> None:
    schemas = [f"create schema {identifier(name)}" for name in (STAGING, QUALITY, *plan.domains)]
    tables = [*SHARED_TABLES, *(table for domain in plan.domains.values() for table in entity_tables(domain))]
    connection.execute("; ".join(["begin", *schemas, *(table.create() for table in tables), "commit"]))


def _rewrite_scopes(stager: Stager, plan: BuildPlan, have: Mapping[str, str], built: BuildResult) -> set[str]:
    """Rewrite the domain's scopes that changed, and return their cities."""
    domain = stager.domain
    lost = (key.split("/") for key in have if key.startswith(f"{domain.name}/") and key not in plan.signatures)
    lost_scopes = (scope_of(domain, city, site) for _, city, site in lost)
    if removed := [scope for scope in lost_scopes if scope.key not in plan.signatures]:
        stager.remove(removed)
        built.proposals |= {scope.key: [] for scope in removed}
    due = [one for one in plan.scopes if one.domain == domain.name and have.get(one.key) != plan.signatures[one.key]]
    for batch in batches(due):
        proposals = stager.rewrite(batch, have)
        built.proposals |= {scope.key: proposals.get(scope.city, []) for scope in batch}
    return {scope.city for scope in (*removed, *due)}


def _note_seen(stager: Stager, plan: BuildPlan, have: Mapping[str, str]) -> set[str]:
    """Move the last-seen times of the rows that were kept, and return their cities."""
    logs = [
        log
        for scope in plan.scopes
        for log in scope.logs
        if scope.domain == stager.domain.name and have.get(seen_key(log)) != plan.signatures[seen_key(log)]
        if published_revision(log, have) == log.manifest.revision
        or (published_revision(log, have) is not None and numbered_entities(stager.domain))
    ]
    if logs:
        stager.note_seen(logs)
    return {log.manifest.city for log in logs}


def _test_entities(connection: duckdb.DuckDBPyConnection, domain: Domain, cities: set[str] | None) -> list[Check]:
    """Test these cities' rows, or else all."""

    def ref(name: str) -> str:
        return city_rows(f"{domain.name}.{name}", cities) if cities else table_name(f"{domain.name}.{name}")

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
    reports = {name: TableReport(versions[name], columns) for name, _, columns in found if name in versions}
    stored = [name for name, is_view, _ in found if name in versions and not is_view]  # a view's rows cost a query
    counts = " union all ".join(f"select {literal(name)}, count(*) from {table_name(name)}" for name in stored)
    for name, count in connection.execute(counts).fetchall() if stored else ():
        reports[name].row_count = count
        if count:
            cells = f"left(columns(*)::varchar, {PREVIEW_CHARACTERS})"
            rows = connection.execute(f"select {cells} from {table_name(name)} limit {PREVIEW_ROWS}").fetchall()
            names = [column[0] for column in reports[name].columns]
            reports[name].preview = [dict(zip(names, row, strict=True)) for row in rows]
    return reports
