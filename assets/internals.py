"""All that reporting needs of Dagster's private API, kept in one place."""

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.events import AssetMaterializationPlannedData
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable


def log_planned(context: dg.OpExecutionContext, key: dg.AssetKey, partition: str | None) -> None:
    """Show an asset as in progress until it is materialized, and as failed if the run fails first.

    Dagster logs this event itself only for a run of assets.
    """
    planned = AssetMaterializationPlannedData(key, partition)
    event = dg.DagsterEvent.build_asset_materialization_planned_event(context.job_name, context.op.name, planned)
    context.instance.report_dagster_event(event, context.run.run_id)


def check_target(
    instance: dg.DagsterInstance, key: dg.AssetKey, partition: str | None
) -> AssetCheckEvaluationTargetMaterializationData | None:
    """The latest materialization. Dagster shows a check's result only while it points at that one."""
    latest = dg.AssetRecordsFilter(key, asset_partitions=[partition] if partition else None)
    for record in instance.fetch_materializations(latest, limit=1).records:
        return AssetCheckEvaluationTargetMaterializationData(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    return None


def forget_runless_check(instance: dg.DagsterInstance, check: dg.AssetCheckKey, partition: str) -> None:
    """Dagster's table has room for one result outside a run for each check and partition, and refuses a second."""
    if isinstance(storage := instance.event_log_storage, SqlEventLogStorage):
        last = {"asset_key": check.asset_key.to_string(), "check_name": check.name, "partition": partition}
        with storage.index_connection() as connection:
            connection.execute(AssetCheckExecutionsTable.delete().filter_by(**last, run_id=""))
