"""The sensor that shows stale sites in Dagster, and alerts when `send_alerts` itself fails."""

from pathlib import Path

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

from gleanery.outcome import Check
from gleanery.project.live import live_project
from gleanery.steps.health import FRESH_CHECK, site_health
from resources.project import ProjectResource
from sensors.alerts import send_alerts
from sensors.ticks import report_failed_ticks

FRESH = dg.AssetCheckKey(dg.AssetKey("snapshots"), FRESH_CHECK)


@dg.sensor(minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def check_health(context: dg.SensorEvaluationContext, project: ProjectResource) -> dg.SensorResult:
    """Keeps each partition's `fresh` check up to date, and alerts if `send_alerts` fails. It launches no run."""
    opened = live_project(Path(project.root)).project
    report_failed_ticks(context, opened, lambda name: name == send_alerts.name)
    # Dagster clears a partition's check when the partition is materialized again, so ask what it shows now.
    shown = {
        info.partition_key: info.latest_execution_status.value
        for info in context.instance.event_log_storage.get_asset_check_partition_info([FRESH])
        if info.is_current
    }
    events = []
    for health in site_health(opened, opened.partitions.values()):
        key, check = health.partition.key, health.freshness()
        if health.partition.site.paused and shown.get(key) == "FAILED":
            check = Check(FRESH_CHECK, True, "The site is paused, so its data may be of any age.")
        if check and shown.get(key) != ("SUCCEEDED" if check.is_passed else "FAILED"):
            _forget_last_verdict(context.instance, key)
            events.append(_evaluation(context.instance, key, check))
    return dg.SensorResult(asset_events=events, skip_reason=f"Reported `fresh` for {len(events)} partitions.")


def _forget_last_verdict(instance: dg.DagsterInstance, key: str) -> None:
    """Dagster's table has room for one result outside a run for each check and partition, and refuses a second."""
    if isinstance(storage := instance.event_log_storage, SqlEventLogStorage):
        last = {"asset_key": FRESH.asset_key.to_string(), "check_name": FRESH.name, "partition": key, "run_id": ""}
        with storage.index_connection() as connection:
            connection.execute(AssetCheckExecutionsTable.delete().filter_by(**last))


def _evaluation(instance: dg.DagsterInstance, key: str, check: Check) -> dg.AssetCheckEvaluation:
    target, partition = None, dg.AssetRecordsFilter(FRESH.asset_key, asset_partitions=[key])
    for record in instance.fetch_materializations(partition, limit=1).records:
        target = AssetCheckEvaluationTargetMaterializationData(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    return dg.AssetCheckEvaluation(
        FRESH.asset_key,
        FRESH.name,
        check.is_passed,
        target_materialization_data=target,
        severity=dg.AssetCheckSeverity.WARN,
        description=check.description,
        partition=key,
    )
