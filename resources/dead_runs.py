"""Runs whose process has died. Dagster leaves them STARTED, where they would keep their partitions busy for ever."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from gleanery.storage.sharing import cluster_file
from resources.instance import dagster_home, unfinished_runs

TERMINAL_TAG = "gleanery/terminal"


@contextmanager
def alive(root: Path, run_id: str) -> Iterator[None]:
    """Held by a run in a terminal. The system frees the lock however its process ends."""
    path = dagster_home(root) / f"{run_id}.alive"
    with FileLock(path, timeout=0):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def clear_terminal_runs(instance: dg.DagsterInstance, root: Path) -> None:
    """Close the dead runs that `up` does not look after: those of terminals, or of a cluster's workers."""
    if cluster_file(root / "data"):
        from resources.cluster.lost_runs import clear_lost_runs

        clear_lost_runs(instance, root / "data")
        return
    for run in unfinished_runs(instance):
        if TERMINAL_TAG in run.tags:
            with suppress(Timeout), alive(root, run.run_id):
                _close(instance, run.run_id)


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
