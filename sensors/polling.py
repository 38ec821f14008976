"""The sensor that keeps sites fresh."""

import dagster as dg

from assets.partitions import sync_partitions
from gleanery.runs.planning import Batch, is_publishing_owed, owed_batches
from gleanery.runs.probing import probe_due_sites
from gleanery.state.backlog import Work
from gleanery.state.heartbeat import beat
from resources.dead_runs import clear_dead_runs
from resources.project import ProjectResource
from sensors.launching import BATCH_JOB, activity

PROBE_WAIT_S = 1.5  # most probes answer within this, and so launch their run a whole tick sooner


@dg.sensor(job_name=BATCH_JOB, minimum_interval_seconds=1, default_status=dg.DefaultSensorStatus.RUNNING)
def poll_sites(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SensorResult:
    """Probes the sites that are due, and launches the work that is owed: first crawls, changes and edits."""
    opened = project.open()
    beat(opened.data)
    clear_dead_runs(context.instance, opened.root)
    under_way = activity(context.instance, opened)
    probes = probe_due_sites(opened, under_way.busy, PROBE_WAIT_S)
    batches = owed_batches(opened, under_way.busy)
    if not batches and not under_way.will_publish and is_publishing_owed(opened):
        batches = [Batch(Work.REBUILD)]
    if not (requests := under_way.requests(batches)):
        has_no_workers = under_way.cluster and not under_way.cluster.slots
        reason = "No worker is running. Start one with `gleanery worker`." if has_no_workers else "Nothing to launch."
        return dg.SensorResult(skip_reason=f"Probed {probes} sites. {reason}")
    sync_partitions(context.instance, opened)
    return dg.SensorResult(run_requests=requests)
