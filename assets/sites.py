"""The assets that have one partition per city and site."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from assets.events import asset_outputs, check_specs
from assets.partitions import SITES
from gleanery.runs.catalog import SITE_STEPS, SNAPSHOTS, Step
from gleanery.runs.runner import run_step
from resources.project import ProjectResource


def _asset(step: Step) -> dg.AssetsDefinition:
    spec = dg.AssetSpec(
        step.name, deps=step.after, description=step.description, group_name="sites", partitions_def=SITES
    )

    # Only an asset that can be subset may leave out a check that did not run.
    @dg.multi_asset(
        name=step.name, specs=[spec], check_specs=check_specs(step.name, step.checks, SITES), can_subset=True
    )
    def materialize(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator[Any]:
        opened = project.open()
        result = run_step(opened, step, opened.partition(context.partition_key), context.run.run_id)
        yield from asset_outputs(context, [result])

    return materialize


SITE_ASSETS = [_asset(step) for step in (SNAPSHOTS, *SITE_STEPS)]
