"""Requests for the batch job, and what its unfinished runs are busy with."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import dagster as dg

from gleanery.project.folder import Project
from gleanery.runs.planning import Batch
from gleanery.state.backlog import Backlog, BacklogEntry
from gleanery.state.database import open_state
from gleanery.storage.sharing import cluster_file
from resources.instance import LANE_TAG, unfinished_runs

if TYPE_CHECKING:
    from gleanery.runs.distribution import Capacity

BATCH_JOB = "refresh"
BATCH_OP = "refresh_sites"
# A poll is mostly done by this age. A second run beside it would pay for its own start and slow them both.
YOUNG = timedelta(seconds=15)


def run_config(batch: Batch) -> dict[str, Any]:
    return {
        "ops": {BATCH_OP: {"config": {"work": batch.work.name, "partitions": list(batch.keys)}}},
        "loggers": {"console": {"config": {"log_level": "WARNING"}}},
    }


@dataclass(frozen=True)
class Activity:
    busy: frozenset[str]
    """The partitions that a run has still to finish."""
    waiting_lanes: frozenset[str]
    """Lanes with a run that is starting or young. More work for them waits, and makes a bigger batch."""
    will_publish: bool
    cluster: "Capacity | None"

    def requests(self, batches: Iterable[Batch]) -> list[dg.RunRequest]:
        due = [batch for batch in batches if batch.lane not in self.waiting_lanes]
        if self.cluster is None:
            return [dg.RunRequest(run_config=run_config(batch), tags={LANE_TAG: batch.lane}) for batch in due]
        from resources.cluster.queues import queue_tags

        parts = [part for batch in due if self.cluster.slots for part in self.cluster.spread(batch)]
        return [
            dg.RunRequest(run_config=run_config(part), tags={LANE_TAG: part.lane, **queue_tags(part)}) for part in parts
        ]


def activity(instance: dg.DagsterInstance, project: Project) -> Activity:
    runs = unfinished_runs(instance)
    young = instance.get_run_ids(dg.RunsFilter(created_after=datetime.now(UTC) - YOUNG)) if runs else []
    waiting = [run for run in runs if run.status is not dg.DagsterRunStatus.STARTED or run.run_id in young]
    with open_state(project.data) as state:
        entries = Backlog(state).entries()
    return Activity(
        frozenset(
            key for run in runs for key in _keys(run) if entries.get(key, BacklogEntry()).finished_by != run.run_id
        ),
        frozenset(run.tags.get(LANE_TAG, "") for run in waiting),
        any(run.job_name == BATCH_JOB for run in runs),
        _capacity(project),
    )


def _capacity(project: Project) -> "Capacity | None":
    if not (settings := cluster_file(project.data)):
        return None
    from gleanery.runs.distribution import find_capacity

    return find_capacity(project.data, settings)


def _keys(run: dg.DagsterRun) -> list[str]:
    if run.job_name != BATCH_JOB:
        return [run.tags["dagster/partition"]] if "dagster/partition" in run.tags else []
    config: Any = run.run_config
    keys: list[str] = config.get("ops", {}).get(BATCH_OP, {}).get("config", {}).get("partitions", [])
    return keys
