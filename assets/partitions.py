"""One partition per `city/site`."""

import dagster as dg

from gleanery.project.folder import Project

# One dimension: two would multiply into pairs that do not exist.
SITES = dg.DynamicPartitionsDefinition(name="sites")


def sync_partitions(instance: dg.DagsterInstance, project: Project) -> None:
    """Make Dagster's partitions those of the site files. A removed partition's data stays."""
    known = set(instance.get_dynamic_partitions("sites"))
    if added := [key for key in project.partitions if key not in known]:
        instance.add_dynamic_partitions("sites", added)
    for key in known - project.partitions.keys():
        instance.delete_dynamic_partition("sites", key)
