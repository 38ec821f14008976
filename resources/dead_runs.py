"""Runs whose process died or never started. Left open, they would keep their partitions and lanes busy for ever."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from gleanery.storage.sharing import cluster_file
from resources.instance import dagster_home, unfinished_runs

TERMINAL_TAG = "gleanery/terminal"


@contextmanager
def alive(root: Path, run_id: str) -> Iterator[None]:
    """Held by a run in a terminal. The system frees the lock however its process ends."""
    if cluster_file(root / "data"):
        from resources.cluster.lost_runs import run_lease

        with run_lease(root / "data", run_id):
            yield
        return
    path = dagster_home(root) / f"{run_id}.alive"
    with FileLock(path, timeout=0):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def clear_dead_runs(instance: dg.DagsterInstance, root: Path) -> None:
    """Close the runs of terminals and cluster workers that have died, and fail those that are stuck in STARTING."""
    if cluster_file(root / "data"):
        from resources.cluster.lost_runs import clear_lost_runs

        clear_lost_runs(instance, root / "data")
        return
    for run in unfinished_runs(instance):
        if TERMINAL_TAG in run.tags:
            with suppress(Timeout), alive(root, run.run_id):
                _close(instance, run.run_id)
    # Dagster's run monitoring would do this, but it is off in the dagster.yaml of every existing project.
    limit_s = instance.run_monitoring_start_timeout_seconds
    starting = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING]
    overdue = dg.RunsFilter(statuses=starting, updated_before=datetime.now(UTC) - timedelta(seconds=limit_s))
    for run in instance.get_runs(overdue):
        instance.report_run_failed(run, f"It did not start within {limit_s} seconds. The next run does its work.")


def clear_launched_runs(instance: dg.DagsterInstance) -> None:
    """For when the code server starts: the runs that the last one launched died with it, unless workers have them."""
    if not isinstance(instance.run_launcher, dg.DefaultRunLauncher):
        return
    for run in unfinished_runs(instance):
        if TERMINAL_TAG not in run.tags and run.status is not dg.DagsterRunStatus.QUEUED:
            _close(instance, run.run_id)


def _close(instance: dg.DagsterInstance, run_id: str) -> None:
    if (run := instance.get_run_by_id(run_id)) and not run.is_finished:
        instance.report_run_canceled(run, "Its process ended before the run did. The next run carries on its work.")
