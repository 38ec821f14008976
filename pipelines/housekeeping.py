"""The job that keeps disk use level."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from gleanery.runs.cleanup import tidy
from resources.project import ProjectResource
from resources.pruning import prune_runs

KEEP_RUNS = timedelta(days=7)
DUE_AFTER = timedelta(hours=23)  # under a day, since a daily `run` does not always end at the same time


@dg.op
def tidy_data(context: dg.OpExecutionContext, project: ProjectResource) -> None:
    """Prunes old versions of pages, and compacts the warehouse."""
    context.add_output_metadata(tidy(project.open()))


@dg.op
def tidy_runs(context: dg.OpExecutionContext, project: ProjectResource) -> None:
    """Deletes old Dagster runs, with their events and check executions."""
    deleted = prune_runs(context.instance, datetime.now(UTC) - KEEP_RUNS, project.open().partitions)
    context.add_output_metadata({"deleted_runs": deleted})


@dg.job(executor_def=dg.in_process_executor)
def housekeeping() -> None:
    """Prunes old snapshots and runs, and compacts the warehouse."""
    tidy_data()
    tidy_runs()


def is_housekeeping_due(instance: dg.DagsterInstance) -> bool:
    """Whether the project is a day old, and has had no housekeeping for that long."""
    now = datetime.now(UTC)
    recent = dg.RunsFilter(
        job_name=housekeeping.name,
        statuses=[dg.DagsterRunStatus.SUCCESS],
        created_after=now - DUE_AFTER,
        created_before=now,
    )
    return (
        not instance.get_runs_count(recent)
        and instance.get_runs_count(dg.RunsFilter(created_before=now - DUE_AFTER)) > 0
    )
