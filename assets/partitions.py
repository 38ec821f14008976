"""One partition per `city/site`."""

import dagster as dg

from assets.events import step_events
from gleanery.project.folder import Project
from gleanery.project.id_seeds import FILE_NAME as ID_SEED_FILE
from gleanery.project.partition import Partition
from gleanery.state.step_results import last_results

# One dimension: two would multiply into pairs that do not exist.
SITES = dg.DynamicPartitionsDefinition(name="sites")


def sync_partitions(instance: dg.DagsterInstance, project: Project) -> None:
    """Make Dagster's partitions those of the site files. A removed partition's data stays."""
    known = set(instance.get_dynamic_partitions("sites"))
    if added := [key for key in project.partitions if key not in known]:
        instance.add_dynamic_partitions("sites", added)
    for partition in map(project.partition, added):
        if (partition.folder / ID_SEED_FILE).exists():
            _report_renamed(instance, project, partition)
    for key in known - project.partitions.keys():
        instance.delete_dynamic_partition("sites", key)


def _report_renamed(instance: dg.DagsterInstance, project: Project, partition: Partition) -> None:
    """Dagster cannot rename a partition, so what was materialized under the old key is reported under the new one."""
    for result in last_results(project, partition):
        for event in step_events(instance, result):
            if isinstance(event, dg.AssetMaterialization):
                instance.report_runless_asset_event(event)
