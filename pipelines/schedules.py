"""The scheduled recrawls, and the nightly housekeeping."""

import dagster as dg

from gleanery.runs.planning import scheduled_batches
from pipelines.housekeeping import housekeeping
from pipelines.refresh import refresh
from resources.dead_runs import clear_dead_runs
from resources.instance import LANE_TAG
from resources.project import ProjectResource
from sensors.launching import activity


# One schedule that looks every minute, so that a site's own cron line can change without a reload.
@dg.schedule(job=refresh, cron_schedule="* * * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def full_recrawls(
    context: dg.ScheduleEvaluationContext, project: ProjectResource
) -> list[dg.RunRequest] | dg.SkipReason:
    """Recrawls each site at its `schedule`: in full, or only what changed if the site is too large for that."""
    opened = project.open()
    clear_dead_runs(context.instance, opened.root)  # `poll_sites` does too, but may be switched off
    under_way = activity(context.instance, opened)
    batches = scheduled_batches(opened, under_way.busy, context.scheduled_execution_time)
    # Dagster fails a schedule's whole tick if it has several requests and one lacks a key.
    requests = [
        request.with_replaced_attrs(run_key=f"{request.tags[LANE_TAG]} {number}")
        for number, request in enumerate(under_way.requests(batches))
    ]
    return requests or dg.SkipReason("No site's time has come.")


nightly_housekeeping = dg.ScheduleDefinition(
    name="nightly_housekeeping",
    job=housekeeping,
    cron_schedule="30 5 * * *",
    execution_timezone="Asia/Shanghai",
    default_status=dg.DefaultScheduleStatus.RUNNING,
    description="Prunes old snapshots and runs, and compacts the warehouse.",
)
