"""Telling Dagster which assets a batch is about to work on. This needs its private API, so it is kept in one place.

A planned asset shows as in progress until it is materialized, and as failed if its run fails first. Dagster logs
these events itself only for a run of assets.
"""

from collections.abc import Sequence

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData

from assets.events import asset_key


def log_planned(context: dg.OpExecutionContext, names: Sequence[str], partition: str | None) -> None:
    for name in names:
        planned = AssetMaterializationPlannedData(asset_key(name), partition)
        event = dg.DagsterEvent.build_asset_materialization_planned_event(context.job_name, context.op.name, planned)
        context.instance.report_dagster_event(event, context.run.run_id)
