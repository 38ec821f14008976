from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from gleanery.alerts.operations.ledger import open_troubles
from gleanery.alerts.operations.project_checks import CheckContext, judge
from gleanery.alerts.outbox import past_alerts
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.observations.log import log_folder, writing
from gleanery.observations.manifest import Manifest
from gleanery.outcome import Check, Outcome
from gleanery.project.watch_files import live_watches
from gleanery.runs.catalog import ALERTS
from gleanery.runs.runner import run_step
from gleanery.state.database import open_state
from gleanery.state.polls import Poll, Polls
from gleanery.state.step_results import StepResult, save_result
from gleanery.steps.snapshots import crawl_outcome
from resources.project import ProjectResource
from sensors.alerts import send_alerts

SITE = "domain: real_estate\ncities: {" + ", ".join(f"c{n}: http://bureau.example/{n}" for n in range(5)) + "}\n"
FILES = {"sites/bureau.yaml": SITE, "watches.yaml": "operations: {min_free_gb: 0}"}


@pytest.fixture
def project(make_project):
    return make_project(FILES)


def run(project, key="c0/bureau", status="complete", mode="full", dead=0, checks=(), error="", now=None):
    """Leave behind what a run would."""
    now = now or datetime.now(UTC)
    with open_store(project.partition(key)) as store:
        crawl = CrawlSummary(
            len(store.crawls()) + 1, CrawlMode(mode), CrawlStatus(status), now, now, fetched=90, dead=dead
        )
        store.put_crawl(crawl)
    save_result(project, StepResult("snapshots", key, now, 0, crawl_outcome(crawl)))
    if status == "complete" and not error and not Outcome("v", checks=checks).blockers:
        with writing(log_folder(project.partition(key)), Manifest(*key.split("/"), "real_estate")) as log:
            log.manifest.seen_at = now.isoformat()
            log.save()
    outcome = None if error else Outcome("v", checks=checks)
    save_result(project, StepResult("records", key, now, 0, outcome, error))


def raised(project, action=None, days_later=0):
    """The kind and subject of each alert that a judgement, or `action`, adds."""
    known = len(past_alerts(project))
    if action:
        action()
    else:
        with open_state(project.data) as state:
            now = datetime.now(UTC) + timedelta(days=days_later)
            judge(project, state, live_watches(project), now, CheckContext(may_be_stale=True))
    return [f"{past.alert.kind} {past.alert.subject}" for past in past_alerts(project)[::-1][known:]]


@pytest.mark.parametrize(
    ("kind", "how"),
    [
        ("blocked", {"status": "blocked"}),
        ("unreachable", {"status": "failed"}),
        ("crawl_complete", {"status": "incomplete"}),
        ("dead_links", {"dead": 30}),
        ("records_failed", {"error": "ValueError: no"}),
        ("templates_fit", {"checks": [Check("templates_fit", False, "Learned again.")]}),
    ],
)
def test_trouble_is_told_when_it_starts_and_when_it_ends(project, kind, how):
    told = []
    for each in ({"dead": 2}, {"dead": 4}, how, how, {}):
        run(project, **each)
        told.append(raised(project))
    assert told == [[], [], [f"trouble {kind}"], [], [f"recovery {kind}"]]


def test_warning_that_turns_into_a_hold_back_is_told_again(project):
    for is_blocking in (False, True):
        run(project, checks=[Check("gold_accuracy", False, "Low.", is_blocking)])
        assert raised(project) == ["trouble gold_accuracy"]
    assert "holds data back" in past_alerts(project)[0].alert.title


def test_poll_does_not_end_what_a_full_crawl_found(project):
    run(project, status="incomplete")
    raised(project)
    run(project, status="incomplete", mode="poll")
    assert raised(project) == []
    assert [trouble.kind for trouble in open_troubles(project)] == ["crawl_complete"]


def test_many_sites_going_down_make_one_alert_after_three_polls(project):
    told = []
    for key in project.partitions:
        run(project, key)
    for failures in (1, 2, 3, 4, 0):
        with open_state(project.data) as state:
            for key in project.partitions:
                poll = Poll(datetime.now(UTC).timestamp(), failures=failures, error="Refused." if failures else "")
                Polls(state).save(key, poll)
        told.append(raised(project))
    assert told == [[], [], ["trouble unreachable"], [], ["recovery unreachable"]]
    assert len(past_alerts(project)[0].alert.items) == 5


def test_old_data_is_stale_and_a_paused_site_is_forgotten(project, make_project):
    run(project)
    assert [raised(project, days_later=days) for days in (0, 1, 3, 4)] == [[], [], ["trouble stale"], []]
    paused = make_project({"sites/bureau.yaml": f"{SITE}paused: true"})
    assert (raised(paused, days_later=5), open_troubles(paused)) == ([], [])


def test_low_disk_is_told_unless_muted(make_project):
    settings = ["min_free_gb: 1e9, mute: low_disk", "min_free_gb: 1e9", "min_free_gb: 0"]
    told = [raised(make_project({"watches.yaml": f"operations: {{{each}}}"})) for each in settings]
    assert told == [[], ["trouble low_disk"], ["recovery low_disk"]]


def test_broken_watch_file_fails_the_step_as_bad_input_and_is_told_once(project, make_project):
    results = []

    def step():
        results.append(run_step(project, ALERTS, None, "test"))

    assert raised(project, step) == []
    make_project({"watches.yaml": "watchs: {}"})
    assert (raised(project, step), raised(project, step)) == (["trouble broken_file"], [])
    make_project(FILES)
    assert raised(project, step) == ["recovery broken_file"]
    assert [result.is_bad_input for result in results] == [False, True, True, False]


def test_sensor_tells_of_crashed_runs_and_broken_site_files(project, instance):
    errors, cursor = [None, KeyboardInterrupt(), dg.Failure("a step's result"), MemoryError("no room")], None

    @dg.op
    def work():
        if error := errors.pop():
            raise error

    @dg.job
    def chore():
        work()

    def tick():
        nonlocal cursor
        resources = {"project": ProjectResource(root=str(project.root))}
        with dg.build_sensor_context(instance, cursor, sensor_name="send_alerts", resources=resources) as context:
            result = send_alerts.evaluate_tick(context)
        assert not result.run_requests
        cursor = result.cursor

    told = []
    while errors:
        chore.execute_in_process(instance=instance, raise_on_error=False)
        told.append(raised(project, tick) + raised(project, tick))
    assert told == [["trouble run_failed"], ["recovery run_failed"], [], []]
    assert "no room" in past_alerts(project)[1].alert.items[0].text
    (project.root / "sites/bureau.yaml").write_text("domain: [")
    assert raised(project, tick) == ["trouble broken_file"]
