"""Distributing a batch among a cluster's workers."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from gleanery.project.cluster_settings import load_cluster
from gleanery.runs.planning import Batch
from gleanery.state.backlog import Work
from gleanery.state.database import open_state
from gleanery.state.workers import Workers


@dataclass(frozen=True)
class Capacity:
    slots: int
    """The full crawls or rebuilds that the running workers can take at once."""
    sites_per_run: int

    def spread(self, batch: Batch) -> list[Batch]:
        """Split a batch round-robin, so that a city's partitions go to different runs. Polls are too short to split."""
        size = len(batch.keys)
        count = max(math.ceil(size / self.sites_per_run), 0 if batch.work is Work.POLL else min(size, self.slots), 1)
        return [replace(batch, keys=batch.keys[start::count]) for start in range(count)]


def find_capacity(data_folder: Path, settings: Path) -> Capacity:
    with open_state(data_folder) as state:
        return Capacity(Workers(state).count_slots(), load_cluster(settings).sites_per_run)
