"""The SQL models, as assets in Dagster's lineage. The `warehouse` step builds them all."""

from collections.abc import Iterator

import dagster as dg

from gleanery.project.folder import Project
from gleanery.runs.catalog import WAREHOUSE
from gleanery.steps.reports import StepResult
from gleanery.warehouse.models import QUALITY, STAGING, list_models


def model_specs() -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(
            _key(model.name),
            deps=[_key(ref) for ref in model.refs if ref != model.name] or [WAREHOUSE.name],
            description=f"{model.description}\n\n```sql\n{model.template}\n```",
            group_name=model.schema,
            kinds={"duckdb"},
        )
        for model in list_models()
    ]


def model_events(project: Project, result: StepResult) -> Iterator[dg.AssetMaterialization]:
    """The models of the project's domains, after a batch has built the warehouse anew."""
    if result.step == WAREHOUSE.name and result.outcome and result.outcome.figures.get("action") != "unchanged":
        for model in list_models():
            if model.schema in (STAGING, QUALITY, *project.domains):
                yield dg.AssetMaterialization(_key(model.name))


def _key(name: str) -> dg.AssetKey:
    return dg.AssetKey(name.split("."))
