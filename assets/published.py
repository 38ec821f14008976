"""The assets that span all sites, and the SQL models that the warehouse holds."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from assets.models import model_specs
from assets.reporting import asset_results, check_specs
from gleanery.runs.attempt import attempt_project_step
from gleanery.runs.catalog import PROJECT_STEPS, WAREHOUSE, ProjectStep
from resources.project import ProjectResource


def _asset(step: ProjectStep) -> dg.AssetsDefinition:
    spec = dg.AssetSpec(step.name, deps=step.after, description=step.description, group_name="published")
    models = model_specs() if step is WAREHOUSE else []

    @dg.multi_asset(name=step.name, specs=[spec, *models], check_specs=check_specs(step))
    def materialize(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator[Any]:
        yield from asset_results(step, attempt_project_step(project.open(), step, context.run.run_id))
        for model in models:
            yield dg.MaterializeResult(asset_key=model.key)

    return materialize


PUBLISHED_ASSETS = [_asset(step) for step in PROJECT_STEPS]
