import threading
import time

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.quality.health import site_health
from gleanery.runs.batch import run_batch
from gleanery.runs.planning import owed_batches
from gleanery.runs.probing import probe_due_sites
from gleanery.state.backlog import Work
from gleanery.warehouse.reading import connect

SITE = "domain: real_estate\nstart: [{}/]\npoll: {{min_s: 1, max_s: 1}}\ncrawl: {{retries: 0}}\n"


def run_owed(project):
    batches = owed_batches(project, busy=())
    for batch in batches:
        list(run_batch(project, [project.partition(key) for key in batch.keys], batch.work, "run"))
    return [batch.work for batch in batches]


def tick(project):
    time.sleep(1.05)
    assert probe_due_sites(project, busy=(), wait_s=60) == 1
    return run_owed(project)


def test_a_poll_is_launched_only_for_a_change_even_on_a_page_behind_an_unchanged_list(serve, make_project):
    city = invent_city("云岚市", projects=2)
    project = make_project({"sites/bureau.yaml": SITE.format(serve(Bureau(city, "get_pager")))})
    assert run_owed(project) == [Work.CRAWL]
    assert tick(project) == []

    city.projects[0].buildings[0].units[0].usage = "车位"
    assert tick(project) == [Work.POLL]
    with connect(project) as warehouse:
        counts = warehouse.execute("select count(*), count_if(usage = '车位') from real_estate.unit").fetchall()
    assert counts == [(len(list(city.units())), 1)]
    assert tick(project) == []


def test_a_site_that_was_down_for_its_first_crawl_is_crawled_when_it_answers(serve, make_project):
    city = invent_city("云岚市", projects=1)
    city.is_down = True
    project = make_project({"sites/bureau.yaml": SITE.format(serve(Bureau(city, "get_pager")))})
    assert run_owed(project) == [Work.CRAWL]
    assert tick(project) == []
    assert site_health(project, project.select())[0].is_unreachable

    city.is_down = False
    assert tick(project) == [Work.CRAWL]
    [health] = site_health(project, project.select())
    assert (health.condition, health.problems) == ("ok", [])


def test_a_hanging_site_does_not_hold_up_the_tick_or_get_probed_twice(serve, make_project):
    bureau, may_answer = Bureau(invent_city("云岚市", projects=1), "get_pager"), threading.Event()
    may_answer.set()
    project = make_project({"sites/slow.yaml": SITE.format(serve(lambda asked: may_answer.wait() and bureau(asked)))})
    run_owed(project)
    may_answer.clear()
    time.sleep(1.05)
    try:
        assert [probe_due_sites(project, busy=(), wait_s=0.05) for _ in range(2)] == [1, 0]
    finally:
        may_answer.set()
