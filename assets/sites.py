"""The assets that have one partition per city and site."""

from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg

from assets.partitions import SITES
from assets.reporting import asset_results, check_specs
from gleanery.runs.attempt import attempt_crawl, attempt_site_step, attending, want_publishing
from gleanery.runs.catalog import SITE_STEPS, SNAPSHOTS, SiteStep, Step
from gleanery.state.backlog import Work
from resources.project import ProjectResource


def _asset_of(step: Step) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    return dg.asset(
        name=step.name,
        description=step.description,
        deps=step.after,
        group_name="sites",
        partitions_def=SITES,
        check_specs=check_specs(step, SITES),
    )


@_asset_of(SNAPSHOTS)
def snapshots(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator[Any]:
    opened = project.open()
    partition = opened.partition(context.partition_key)
    with attending(opened, partition, Work.CRAWL, run_id=""):  # the run is not done with the partition yet
        result = attempt_crawl(opened, partition, Work.CRAWL, context.run.run_id)
    yield from asset_results(SNAPSHOTS, result)


def _asset(step: SiteStep) -> dg.AssetsDefinition:
    @_asset_of(step)
    def materialize(context: dg.AssetExecutionContext, project: ProjectResource) -> Iterator[Any]:
        opened = project.open()
        partition = opened.partition(context.partition_key)
        result = attempt_site_step(opened, partition, step, context.run.run_id)
        if step.has_work(opened, partition):
            want_publishing(opened)
        yield from asset_results(step, result)

    return materialize


SITE_ASSETS = [snapshots, *map(_asset, SITE_STEPS)]
