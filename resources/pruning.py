"""Deleting old Dagster runs without changing the state that the UI shows for any asset, partition or check.

Dagster's `delete_run` would drop a partition's last materialization with its run, and leave all check executions.
"""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import cast

import dagster as dg
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import (
    AssetCheckExecutionsTable,
    AssetEventTagsTable,
    SqlEventLogStorageTable,
)
from sqlalchemy import func, select

_EVENT, _CHECK = SqlEventLogStorageTable.c, AssetCheckExecutionsTable.c
_PLANNED = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value
_MATERIALIZED = dg.DagsterEventType.ASSET_MATERIALIZATION.value
_IS_CHECK_PLANNED = _CHECK.execution_status == "PLANNED"
_LAST_EVENTS = (
    select(func.max(_EVENT.id)).where(_EVENT.asset_key.is_not(None)).group_by(_EVENT.asset_key, _EVENT.partition)
)
_DAILY_ACCURACY = (
    select(func.max(_EVENT.id))
    .where(_EVENT.dagster_event_type == _MATERIALIZED, _EVENT.event.contains('"label": "f1"'))
    .group_by(_EVENT.asset_key, _EVENT.partition, func.date(_EVENT.timestamp))
)
_LAST_CHECKS = select(func.max(_CHECK.id)).group_by(_CHECK.asset_key, _CHECK.check_name, _CHECK.partition)


def prune_runs(instance: dg.DagsterInstance, before: datetime, partitions: Collection[str]) -> int:
    """Delete the runs that finished before this time, and return how many.

    The last event of each kind for each asset and partition outlives its run, and so does each check's last result.
    Each day's last materialization with accuracy figures is kept too, for the plots.
    """
    log = cast(SqlEventLogStorage, instance.event_log_storage)
    unmet = _runs_with_unmet_plans(log, partitions)
    old = [run for run in instance.get_runs(dg.RunsFilter(updated_before=before)) if run.is_finished]
    deleted = [run.run_id for run in old if not (run.status is dg.DagsterRunStatus.FAILURE and run.run_id in unmet)]
    for run_id in deleted:
        instance.run_storage.delete_run(run_id)

    # By age, and not by run: this also finds what earlier prunings kept, once something newer has replaced it.
    spared = instance.get_run_ids(dg.RunsFilter(created_before=before))
    cutoff = before.astimezone(UTC).replace(tzinfo=None)
    old_events = (
        _EVENT.timestamp < cutoff,
        _EVENT.run_id.not_in(spared),
        _EVENT.id.not_in(_LAST_EVENTS.group_by(_EVENT.dagster_event_type).correlate(None)),
        _EVENT.id.not_in(_DAILY_ACCURACY.correlate(None)),
    )
    old_checks = (
        _CHECK.evaluation_event_timestamp < cutoff,
        _CHECK.run_id.not_in(spared),
        _CHECK.id.not_in(_LAST_CHECKS.group_by(_IS_CHECK_PLANNED).correlate(None)),
    )
    tags = AssetEventTagsTable
    with log.index_transaction() as connection:
        connection.execute(tags.delete().where(tags.c.event_id.in_(select(_EVENT.id).where(*old_events))))
        connection.execute(SqlEventLogStorageTable.delete().where(*old_events))
        connection.execute(AssetCheckExecutionsTable.delete().where(*old_checks))
    return len(deleted)


def _runs_with_unmet_plans(log: SqlEventLogStorage, partitions: Collection[str]) -> set[str]:
    """Runs that were the last to try an asset or check, and gave no result. Only a run's status says that it failed."""
    attempts = _LAST_EVENTS.where(_EVENT.dagster_event_type.in_([_PLANNED, _MATERIALIZED]))
    queries = (
        select(_EVENT.run_id, _EVENT.partition).where(_EVENT.id.in_(attempts), _EVENT.dagster_event_type == _PLANNED),
        select(_CHECK.run_id, _CHECK.partition).where(_CHECK.id.in_(_LAST_CHECKS), _IS_CHECK_PLANNED),
    )
    with log.index_connection() as connection:
        plans = [row for query in queries for row in connection.execute(query)]
    return {run_id for run_id, partition in plans if partition is None or partition in partitions}
