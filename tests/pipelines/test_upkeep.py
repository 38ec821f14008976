"""What keeps Dagster going for months: the scheduler, the start timeout and pruning, on a real instance."""

import logging
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.storage.partition_status_cache import get_and_update_asset_status_cache_value
from dagster._core.test_utils import create_run_for_test
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import InProcessWorkspaceLoadTarget
from dagster._scheduler.scheduler import launch_scheduled_runs

from gleanery.state.database import open_state
from pipelines.housekeeping import is_housekeeping_due
from resources.dead_runs import clear_dead_runs
from resources.instance import LANE_TAG, open_instance, unfinished_runs
from resources.pruning import prune_runs
from sensors.launching import activity

DEFINITIONS = """
import dagster as dg
from pipelines.refresh import Listener, refresh
from pipelines.schedules import full_recrawls
from resources.project import ProjectResource

resources = dict(project=ProjectResource(root={root!r}), listener=Listener())
defs = dg.Definitions(jobs=[refresh], schedules=[full_recrawls], resources=resources)
"""


def backdate(root, **age):
    """Make every run this old."""
    then = f"{datetime.now(UTC) - timedelta(**age):%Y-%m-%d %H:%M:%S}"
    with closing(sqlite3.connect(root / "data/dagster/history/runs.db")) as runs, runs:
        runs.execute("update runs set create_timestamp = ?, update_timestamp = ?", (then, then))


def test_the_daemons_scheduler_fires_twice_with_three_domains_due(make_project):
    domains = ("news", "products", "real_estate")
    project = make_project(
        {f"sites/{name}.yaml": f"domain: {name}\nstart: [http://{name}.example/]" for name in domains}
    )
    (source := project.root / "scheduled.py").write_text(DEFINITIONS.format(root=str(project.root)))
    origin = InProcessCodeLocationOrigin(LoadableTargetOrigin(python_file=str(source)))
    with (
        open_instance(project.root) as instance,
        WorkspaceProcessContext(instance, InProcessWorkspaceLoadTarget(origin)) as workspace,
    ):
        activity(instance, project)
        with open_state(project.data) as state:
            for key in project.partitions:
                state.change("insert into backlog (name, crawled_at) values (?, ?)", (key, time.time() - 2 * 86_400))

        def tick(minutes):
            at = datetime.now(UTC) + timedelta(minutes=minutes)
            assert not any(launch_scheduled_runs(workspace, logging.getLogger(), at, {}))
            queued = unfinished_runs(instance)
            for run in queued:
                instance.report_run_canceled(run)
            return sorted(run.tags[LANE_TAG] for run in queued)

        tick(0)  # the daemon first learns of the schedule
        assert [tick(1), tick(2)] == [[f"crawl {name}" for name in domains]] * 2


def test_a_run_stuck_in_starting_is_failed_and_frees_its_lane(make_project):
    project = make_project({"sites/paper.yaml": "domain: news\nstart: [http://paper.example/]"})
    with open_instance(project.root) as instance:
        stuck, slow, queued = (
            create_run_for_test(instance, status=dg.DagsterRunStatus[status], tags={LANE_TAG: lane}).run_id
            for status, lane in (("STARTING", "poll news"), ("STARTED", "crawl news"), ("NOT_STARTED", "publish"))
        )
        clear_dead_runs(instance, project.root)
        assert len(unfinished_runs(instance)) == 3
        backdate(project.root, minutes=4)
        assert activity(instance, project).waiting_lanes == {"poll news", "publish"}
        clear_dead_runs(instance, project.root)
        assert not activity(instance, project).waiting_lanes
        statuses = [instance.get_run_by_id(run_id).status.name for run_id in (stuck, slow, queued)]
        assert statuses == ["FAILURE", "STARTED", "FAILURE"]


def test_housekeeping_is_due_a_day_after_the_first_run_or_its_last_success(tmp_path):
    with open_instance(tmp_path) as instance:
        create_run_for_test(instance, job_name="refresh", status=dg.DagsterRunStatus.SUCCESS)
        assert not is_housekeeping_due(instance)
        backdate(tmp_path, days=1)
        create_run_for_test(instance, job_name="housekeeping", status=dg.DagsterRunStatus.FAILURE)
        assert is_housekeeping_due(instance)
        create_run_for_test(instance, job_name="housekeeping", status=dg.DagsterRunStatus.SUCCESS)
        assert not is_housekeeping_due(instance)
        backdate(tmp_path, days=1)
        assert is_housekeeping_due(instance)


@pytest.mark.filterwarnings("ignore::dagster.PreviewWarning")
def test_pruning_keeps_every_state_and_only_the_runs_that_show_a_failure(tmp_path):
    sites = dg.StaticPartitionsDefinition(["good", "doubtful", "down", "removed"])
    broken = set()

    @dg.asset(partitions_def=sites, check_specs=[dg.AssetCheckSpec("whole", asset="pages", partitions_def=sites)])
    def pages(context):
        assert context.partition_key not in broken
        return dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=context.partition_key != "doubtful")])

    @dg.asset
    def mart():
        assert "mart" not in broken

    def run(name):
        asset, key = (mart, None) if name == "mart" else (pages, name)
        quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
        return dg.materialize([asset], quiet, instance, partition_key=key, raise_on_error=False).run_id

    def shown():
        log, check = instance.event_log_storage, dg.AssetCheckKey(pages.key, "whole")
        log.wipe_asset_cached_status(pages.key)
        status = get_and_update_asset_status_cache_value(instance, pages.key, sites)
        verdicts = log.get_asset_check_state([(check, sites)])[check].subsets
        return (
            set(status.deserialize_materialized_partition_subsets(sites).get_partition_keys()),
            set(status.deserialize_failed_partition_subsets(sites).get_partition_keys()) - {"removed"},
            {kind.name: keys for kind, found in verdicts.items() if (keys := {*found.value.subset} - {"removed"})},
            len(instance.fetch_materializations(mart.key, limit=1).records),
        )

    def prune():
        prune_runs(instance, datetime.now(UTC), {"good", "doubtful", "down"})
        return set(instance.get_run_ids())

    def count(rows):
        with closing(sqlite3.connect(tmp_path / "data/dagster/event_log.db")) as log:
            return log.execute(f"select count(*) from {rows}").fetchone()[0]

    with open_instance(tmp_path) as instance:
        for name in ("good", "good", "doubtful", "down", "mart"):
            run(name)
        broken |= {"down", "removed", "mart"}
        failures = {run("down"), run("mart")}
        run("removed")
        verdicts = {"SUCCEEDED": {"good"}, "FAILED": {"doubtful"}, "EXECUTION_FAILED": {"down"}}
        assert shown() == (expected := ({"good", "doubtful", "down"}, {"down"}, verdicts, 1))
        assert prune() == failures
        assert shown() == expected

        broken.clear()
        for name in ("down", "mart"):
            run(name)
        assert prune() == set()
        # A plan and a materialization for three sites and the mart, and the removed site's plan.
        assert count("event_logs") == 9
        assert count("asset_check_executions where execution_status != 'PLANNED'") == 3
        assert count("asset_event_tags where event_id not in (select id from event_logs)") == 0


def test_pruning_keeps_each_days_last_accuracy_for_the_plots(tmp_path):
    days = ("01 08", "01 20", "02 08", "03 08")
    with open_instance(tmp_path) as instance:
        for number in range(len(days)):
            for partition, figure in (("gold", "f1"), ("plain", "records")):
                instance.report_runless_asset_event(
                    dg.AssetMaterialization("records", None, {figure: number}, partition)
                )
        with closing(sqlite3.connect(tmp_path / "data/dagster/event_log.db")) as log, log:
            for number, day in enumerate(days):
                stamp = f"2020-03-{day}:00:00.000000"
                log.execute("update event_logs set timestamp = ? where (id - 1) / 2 = ?", (stamp, number))
        prune_runs(instance, datetime.now(UTC), {"gold", "plain"})
        kept = instance.fetch_materializations(dg.AssetKey("records"), 10, ascending=True).records
    figures = [(name, each.value) for record in kept for name, each in record.asset_materialization.metadata.items()]
    assert figures == [("f1", 1), ("f1", 2), ("f1", 3), ("records", 3)]
