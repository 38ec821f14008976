"""Stale sites and failing ticks, in `status`, in alerts and in Dagster."""

import json
import time
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteInstigatorOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler import instigation
from dagster._utils.error import SerializableErrorInfo

from gleanery.alerts.rounds import raise_alerts
from gleanery.outcome import Check
from gleanery.quality.health import site_health
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state
from gleanery.state.polls import Poll, Polls
from resources.project import ProjectResource
from sensors.alerts import send_alerts
from sensors.health import check_health
from tests.alerts.test_operations import FILES, SITE, raised, run

KEY = "c0/bureau"
MONDAY = datetime(2025, 3, 3, 3, 10, tzinfo=UTC)


def health(project):
    return site_health(project, [project.partition(KEY)])[0]


def tick(sensor, instance, project):
    """Evaluate a sensor, store its events as the daemon would, and return them."""
    resources = {"project": ProjectResource(root=str(project.root))}
    with dg.build_sensor_context(instance, sensor_name=sensor.name, resources=resources) as context:
        events = sensor.evaluate_tick(context).asset_events
    for event in events:
        instance.report_runless_asset_event(event)
    return events


@pytest.mark.parametrize(
    ("setting", "operations", "stale_at"),
    [
        ("", "", "03-05 03:00"),
        ("schedule: 0 * * * *", "", "03-03 05:00"),
        ("schedule: 0 3 * * 1", "", "03-11 03:00"),
        ("schedule: off", "", "03-05 03:10"),
        ("schedule: 0 * * * *", "stale_after_h: 72", "03-06 03:10"),
        ("paused: true", "", None),
    ],
)
def test_schedule_decides_when_data_is_stale(make_project, setting, operations, stale_at):
    files = {"sites/bureau.yaml": f"{SITE}timezone: UTC\n{setting}", "watches.yaml": f"operations: {{{operations}}}"}
    run(project := make_project(files), now=MONDAY)
    found = health(project).stale_at
    assert (found and f"{found:%m-%d %H:%M}") == stale_at


def test_held_back_crawls_and_polls_do_not_make_data_fresh(make_project):
    run(project := make_project(FILES), now=MONDAY)
    run(project, checks=[Check("row_count", False, "Too few.", is_blocking=True)])
    assert health(project).is_stale()
    run(project)
    later = datetime.now(UTC) + timedelta(days=3)
    with open_state(project.data) as state:
        Backlog(state).begin(KEY, Work.CRAWL, "", "")
        Polls(state).save(KEY, Poll(answered_at=later.timestamp()))
    assert (health(project).is_stale(), health(project).is_stale(later)) == (False, True)


def test_stale_site_shows_everywhere_until_it_is_crawled_or_paused(make_project, cli, instance):
    def reported():
        return [(event.partition, event.passed) for event in tick(check_health, instance, project)]

    run(project := make_project(FILES), now=MONDAY)
    instance.report_runless_asset_event(dg.AssetMaterialization("snapshots", partition=KEY))
    assert (reported(), reported()) == ([(KEY, False)], [])
    assert raised(project, lambda: raise_alerts(project)) == ["trouble stale"]
    assert f"{KEY}: The data is stale since 2025-03-0" in cli("status", "--project", project.root).output
    line = json.loads(cli("status", "--project", project.root, "--city", "c0", "--json").stdout)
    assert (line["state"], line["is_stale"]) == ("ok", True)

    run(project)
    assert (reported(), reported(), raised(project)) == ([(KEY, True)], [], ["recovery stale"])
    instance.report_runless_asset_event(dg.AssetMaterialization("snapshots", partition=KEY))
    assert reported() == [(KEY, True)]

    run(project, now=MONDAY)
    assert reported() == [(KEY, False)]
    make_project({"sites/bureau.yaml": f"{SITE}paused: true"})
    assert (reported(), reported()) == ([(KEY, True)], [])


@pytest.mark.parametrize(
    ("name", "kind", "watcher", "failures"),
    [("full_recrawls", "SCHEDULE", send_alerts, 1), ("send_alerts", "SENSOR", check_health, 3)],
)
def test_failing_ticks_are_told_and_shown_in_status(make_project, cli, instance, name, kind, watcher, failures):
    project, kind = make_project(FILES), instigation.InstigatorType[kind]
    origin = RemoteInstigatorOrigin(RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("here"), "all"), name)
    cron = instigation.ScheduleInstigatorData("* * * * *") if kind.name == "SCHEDULE" else None
    state = instigation.InstigatorState(origin, kind, instigation.InstigatorStatus.DECLARED_IN_CODE, cron)
    instance.add_instigator_state(state)

    def after_tick(status, error=None):
        data = (state.instigator_origin_id, name, kind, instigation.TickStatus[status], time.time())
        instance.create_tick(instigation.TickData(*data, error=error, selector_id=state.selector_id))
        return raised(project, lambda: tick(watcher, instance, project))

    told = [after_tick("FAILURE", SerializableErrorInfo("no key", [], "Error")) for _ in range(failures + 1)]
    assert told == [[]] * (failures - 1) + [["trouble ticks_failed"], []]
    shown = cli("status", "--project", project.root).output
    assert f"the ticks of {name} fail" in shown and "no key" in shown
    assert after_tick("SKIPPED") == ["recovery ticks_failed"]
    assert name not in cli("status", "--project", project.root).output
