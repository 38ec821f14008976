import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from gleanery.errors import InputError
from gleanery.project.live import live_project
from gleanery.runs.planning import Batch, is_publishing_owed, note_edits, owed_batches, scheduled_batches
from gleanery.runs.runner import begin_work
from gleanery.runs.stamps import project_stamp
from gleanery.state.backlog import PROJECT, Backlog, Work
from gleanery.state.database import open_state

BUREAU = "domain: real_estate\ncities:\n  沈阳: [http://127.0.0.1:1/]\n"
SHOP = "domain: products\nstart: [http://127.0.0.1:1/]\n"
SITES = {"sites/bureau.yaml": BUREAU, "sites/shop.yaml": SHOP}


@contextmanager
def attending(project, partition, work, run_id):
    with open_state(project.data) as state:
        begin_work(Backlog(state), project, partition, work)
        yield
        Backlog(state).finish(partition.key, work, run_id)


def crawled(project):
    for partition in project.select():
        with attending(project, partition, Work.CRAWL, "run"):
            pass
    with open_state(project.data) as state:
        Backlog(state).begin(PROJECT, Work.REBUILD, "", project_stamp(project))
        Backlog(state).finish(PROJECT, Work.REBUILD, "run")
    return project


def test_new_sites_start_at_once_in_a_lane_for_each_domain(make_project):
    project = make_project({**SITES, "sites/resting.yaml": SHOP + "paused: true"})
    assert owed_batches(project, busy=()) == [
        Batch(Work.CRAWL, "products", ("all/shop",)),
        Batch(Work.CRAWL, "real_estate", ("沈阳/bureau",)),
    ]
    assert owed_batches(project, busy={"all/shop", "沈阳/bureau"}) == []
    assert owed_batches(crawled(project), busy=()) == []


@pytest.mark.parametrize(
    ("edit", "owed"),
    [
        ({"sites/bureau.yaml": BUREAU + "labels: {房间: unit_no}"}, [(Work.REBUILD, ("沈阳/bureau",))]),
        ({"gold/沈阳/bureau/unit.csv": "unit_no\n101\n"}, [(Work.REBUILD, ("沈阳/bureau",))]),
        ({"sites/bureau.yaml": BUREAU.replace(":1/", ":1/new")}, [(Work.CRAWL, ("沈阳/bureau",))]),
        ({"sites/bureau.yaml": BUREAU + "  大连: [http://127.0.0.1:2/]"}, [(Work.CRAWL, ("大连/bureau",))]),
        ({"sites/bureau.yaml": BUREAU + "poll: {min_s: 5}\ncrawl: {delay_s: 3}\n# slower"}, []),
    ],
)
def test_an_edit_redoes_only_what_depends_on_it(make_project, edit, owed):
    crawled(make_project(SITES))
    project = make_project(edit)
    note_edits(project)
    assert [(batch.work, batch.keys) for batch in owed_batches(project, busy=())] == owed
    assert not is_publishing_owed(project)


def test_a_new_catalogue_is_published_without_touching_any_site(make_project):
    crawled(make_project(SITES))
    project = make_project({"catalog.csv": "id,title\n1,phone\n"})
    assert note_edits(project) == []
    assert is_publishing_owed(project)


def test_work_that_was_cut_short_stays_owed_after_a_pause(make_project):
    project = crawled(make_project(SITES))
    with pytest.raises(KeyboardInterrupt), attending(project, project.partition("all/shop"), Work.CRAWL, "run"):
        raise KeyboardInterrupt
    with attending(project, project.partition("all/shop"), Work.REBUILD, "a lesser run"):
        pass
    with open_state(project.data) as state:
        entry = Backlog(state).entry("all/shop")
    assert entry.owed(entry.begun_at) is Work.NONE
    assert entry.owed(time.time() + 60) is Work.CRAWL


def test_work_wanted_during_a_run_is_owed_after_it(make_project):
    project = crawled(make_project(SITES))
    with attending(project, project.partition("all/shop"), Work.CRAWL, "run"), open_state(project.data) as state:
        Backlog(state).want("all/shop", Work.POLL)
    assert owed_batches(project, busy=()) == [Batch(Work.POLL, "products", ("all/shop",))]


def test_each_site_is_recrawled_at_its_own_time_and_zone(make_project):
    soon = datetime.now(UTC) + timedelta(hours=2)
    cron = f"schedule: {soon.minute} {soon.hour} * * *\n"
    files = {"sites/london.yaml": SHOP + cron + "timezone: UTC", "sites/beijing.yaml": SHOP + cron}
    project = crawled(make_project({**files, "sites/never.yaml": SHOP + "schedule: off"}))

    def due(hours):
        return [key for batch in scheduled_batches(project, (), soon + timedelta(hours=hours)) for key in batch.keys]

    assert [due(-1), due(0), due(17)] == [[], ["all/london"], ["all/beijing", "all/london"]]


def test_a_mistaken_cron_line_is_reported_with_its_place(make_project):
    with pytest.raises(InputError, match=r"shop\.yaml, line 3: .*not a cron line"):
        make_project({"sites/shop.yaml": SHOP + "schedule: daily"})


def test_a_broken_edit_keeps_the_last_good_settings(make_project):
    root = make_project(SITES).root
    assert live_project(root).mistake is None
    (root / "sites/shop.yaml").write_text("domain: prodcts\nstart: [http://127.0.0.1:1/]\n")
    live = live_project(root)
    assert "Did you mean `products`?" in str(live.mistake)
    assert (live.project.root, live.project.sites["shop"].domain) == (root, "products")
    (root / "sites/shop.yaml").unlink()
    assert list(live_project(root).project.sites) == ["bureau"]
