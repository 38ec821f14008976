"""Pruning and compacting the project's data, so that disk use levels off."""

from contextlib import suppress

from gleanery.errors import DamagedFile
from gleanery.project.folder import Project
from gleanery.runs.repair import recheck_files
from gleanery.state.leases import LeaseHeld
from gleanery.steps.snapshots import prune_partition
from gleanery.steps.warehouse import compact, hold_publishing


def tidy(project: Project) -> dict[str, int | float | str | bool]:
    """Look for damage, prune each partition that is not being crawled, and compact the warehouse."""
    recheck_files(project, list(project.partitions.values()))
    pruned = 0
    for partition in project.partitions.values():
        with suppress(LeaseHeld, DamagedFile):  # the site's own steps name a damaged file
            prune_partition(project, partition)
            pruned += 1
    with hold_publishing(project):
        figures = compact(project).figures if project.warehouse_path.exists() else {}
    return {"pruned_partitions": pruned, **figures}
