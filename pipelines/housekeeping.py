"""The job that keeps disk use level."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from gleanery.runs.catalog import SITE_STEPS, SNAPSHOTS
from gleanery.runs.tidying import tidy
from resources.project import ProjectResource

KEEP_RUNS = timedelta(days=7)


@dg.op
def tidy_data(context: dg.OpExecutionContext, project: ProjectResource) -> None:
    """Prunes old versions of pages, and compacts the warehouse."""
    context.add_output_metadata(tidy(project.open()))


@dg.op
def tidy_runs(context: dg.OpExecutionContext) -> None:
    """Deletes old Dagster runs."""
    context.add_output_metadata({"deleted_runs": prune_runs(context.instance, datetime.now(UTC) - KEEP_RUNS)})


@dg.job(executor_def=dg.in_process_executor)
def housekeeping() -> None:
    """Prunes old snapshots and runs, and compacts the warehouse."""
    tidy_data()
    tidy_runs()


def prune_runs(instance: dg.DagsterInstance, before: datetime) -> int:
    """Delete finished runs, except each partition's last: without it, Dagster would show the partition as missing."""
    kept = set()
    for step in (SNAPSHOTS, *SITE_STEPS):
        key = dg.AssetKey(step.name)
        latest = instance.get_latest_storage_id_by_partition(key, dg.DagsterEventType.ASSET_MATERIALIZATION)
        if ids := list(latest.values()):
            found = instance.fetch_materializations(dg.AssetRecordsFilter(key, storage_ids=ids), limit=len(ids))
            kept |= {record.run_id for record in found.records}
    old = instance.get_runs(dg.RunsFilter(updated_before=before))
    deleted = [run.run_id for run in old if run.is_finished and run.run_id not in kept]
    for run_id in deleted:
        instance.delete_run(run_id)
    return len(deleted)
