"""The sensor that shows stale sites in Dagster, and alerts when `send_alerts` itself fails."""

from pathlib import Path

import dagster as dg

from assets.events import check_events
from assets.internals import forget_runless_check
from gleanery.outcome import Check
from gleanery.project.live import live_project
from gleanery.quality.health import FRESH_CHECK, site_health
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
    events: list[dg.AssetCheckEvaluation] = []
    for health in site_health(opened, opened.partitions.values()):
        key, check = health.partition.key, health.freshness()
        if health.partition.site.paused and shown.get(key) == "FAILED":
            check = Check(FRESH_CHECK, True, "The site is paused, so its data may be of any age.")
        if check and shown.get(key) != ("SUCCEEDED" if check.is_passed else "FAILED"):
            forget_runless_check(context.instance, FRESH, key)
            events += check_events(context.instance, FRESH.asset_key, key, [check])
    return dg.SensorResult(asset_events=events, skip_reason=f"Reported `fresh` for {len(events)} partitions.")
