"""Runs that no worker will finish. Dagster leaves them open, where they would keep their partitions busy for ever."""

import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import dagster as dg

from gleanery.state.leases import LeaseHeld, lease
from resources.cluster.queues import is_queue_empty

# A worker has a run's lease moments after it leaves the queue. One that is closed by mistake is only launched again.
START_GRACE_S = 60

_BEGUN = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_SENT = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING]


def run_lease(data_folder: Path, run_id: str, wait_s: float = 0) -> AbstractContextManager[None]:
    """Held by the process that executes the run."""
    return lease(data_folder, f"run {run_id}", wait_s)


def clear_lost_runs(instance: dg.DagsterInstance, data_folder: Path) -> None:
    """Close the runs whose worker has died, and those that the broker has forgotten."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=[*_BEGUN, *_SENT])):
        run, is_overdue = record.dagster_run, time.time() - record.update_timestamp.timestamp() > START_GRACE_S
        if run.status in _BEGUN or (is_overdue and is_queue_empty(instance, run)):
            with suppress(LeaseHeld), run_lease(data_folder, run.run_id):
                if (still := instance.get_run_by_id(run.run_id)) and not still.is_finished:
                    instance.report_run_canceled(still, "No worker has this run any more. The next one carries on.")
