"""The assets that span all sites: their steps, and each table of the warehouse."""

import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import dagster as dg

from assets.events import asset_key, asset_outputs, check_specs, column_schema
from gleanery.project.domain import Domain
from gleanery.runs.catalog import PROJECT_STEPS, WAREHOUSE
from gleanery.runs.publishing import publish_chosen
from gleanery.warehouse.marts import FOLDER, project_marts
from gleanery.warehouse.models import STAGING, Model, list_models
from gleanery.warehouse.tables import SHARED_TABLES, ScopedTable, entity_tables
from resources.project import ProjectResource


def published_assets(root: Path, domains: Collection[Domain]) -> dg.AssetsDefinition:
    """The assets of a project with these domains. They share one op, which knows what a failure stops."""
    steps = [
        dg.AssetSpec(step.name, deps=step.after, description=step.description, group_name="published")
        for step in PROJECT_STEPS
    ]
    marts = [model for model in project_marts(root, domains) if model.schema != FOLDER]
    models = [*(model for model in list_models() if model.schema == STAGING), *marts]
    checks = [spec for step in PROJECT_STEPS for spec in check_specs(step.name, step.checks)]
    checks += check_specs(WAREHOUSE.name, {test.name: test.description for model in models for test in model.tests})

    @dg.multi_asset(specs=[*steps, *_table_specs(domains, marts)], check_specs=checks, can_subset=True)
    def publish(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator[Any]:
        keys = context.selected_asset_keys | {check.asset_key for check in context.selected_asset_check_keys}
        names = {".".join(key.path) for key in keys}
        yield from asset_outputs(context, publish_chosen(project.open(), context.run.run_id, names))

    return publish


def _table_specs(domains: Collection[Domain], marts: Collection[Model]) -> Iterator[dg.AssetSpec]:
    tables: list[ScopedTable] = [*SHARED_TABLES, *(table for domain in domains for table in entity_tables(domain))]
    for table in tables:
        source = table.name.removesuffix("_history") if table.name.endswith("_history") else WAREHOUSE.name
        columns = column_schema((name, *column) for name, column in table.columns.items())
        yield _table_spec(table.name, [source], table.description, columns)
    for model in marts:
        description = f"{model.description}\n\n```sql\n{model.template}\n```"
        yield _table_spec(model.name, model.refs or [WAREHOUSE.name], description, {})


def _table_spec(name: str, sources: Collection[str], description: str, metadata: dict[str, Any]) -> dg.AssetSpec:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.AssetSpec(
            asset_key(name),
            deps=map(asset_key, sources),
            description=description,
            group_name=name.partition(".")[0],
            kinds={"duckdb"},
            metadata=metadata,
            # Every table is published with `warehouse`, but a poll reports only those that it changed.
            # Unless the others are virtual, Dagster shows them as unsynced.
            is_virtual=True,
        )
