"""`gleanery run` on three real workers, one of which is killed."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import psutil
import pytest

from gleanery.crawl.store import open_store
from gleanery.demo.bureaus.model import City, invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.project.folder import load_project
from gleanery.runs.batch import run_batch
from gleanery.runs.planning import Batch
from gleanery.state.backlog import Work
from gleanery.storage.files import write_text
from resources.instance import open_instance
from sensors.launching import activity

PATIENCE_S = 240
DELAY_S = 0.1
SITES = ("east", "north", "west")
WORKERS = ("worker-one", "worker-two", "worker-three")
PAGES_BEFORE_KILL = 8


class Host:
    """The bureaus of a city's three districts, on one host. Headers say which is meant, and which worker asks."""

    def __init__(self):
        self.city = invent_city("云岚市", projects=3 * len(SITES))
        self.parts = {site: City("云岚市", self.city.projects[at :: len(SITES)]) for at, site in enumerate(SITES)}
        self.asked, self.times, self.is_staged = [], [], False
        self.began_at = []
        self.all_began = threading.Barrier(len(SITES), lambda: self.began_at.append(time.monotonic()))
        self.is_stuck, self.is_killed = threading.Event(), threading.Event()

    def __call__(self, asked):
        site = asked.headers["x-site"]
        if asked.path != "/robots.txt":
            self.asked.append((site, asked.headers["x-worker"], asked.target))
            self.times.append(time.monotonic())
            count = sum(entry[0] == site for entry in self.asked)
            if self.is_staged and count == 1:
                self.all_began.wait(PATIENCE_S)
            if self.is_staged and (site, count) == ("east", PAGES_BEFORE_KILL + 1):
                self.is_stuck.set()
                self.is_killed.wait(PATIENCE_S)
        return Bureau(self.parts[site], "get_pager")(asked)

    def workers_of(self, site):
        return list(dict.fromkeys(worker for asked_site, worker, _ in self.asked if asked_site == site))


def write_sites(root, address, delay_s):
    for site in SITES:
        headers = f"{{X-Site: {site}, X-Worker: '${{WORKER}}'}}"
        crawl = f"{{delay_s: {delay_s}, concurrency: 1, timeout_s: {PATIENCE_S}, headers: {headers}}}"
        write_text(root / f"sites/{site}.yaml", f"domain: real_estate\ncities: {{云岚: [{address}/]}}\ncrawl: {crawl}")
    return load_project(root)


def eventually(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def saved_pages(partition):
    with open_store(partition) as store:
        return store.last_crawl().fetched


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.long
def test_three_workers_keep_one_pace_and_outlive_a_kill(local_cluster, servers, serve, cli, tmp_path, monkeypatch):
    host = Host()
    address = serve(host)

    monkeypatch.setenv("WORKER", "one-machine")
    alone = write_sites(tmp_path / "alone", address, delay_s=0)
    assert not any(result.failure for result in run_batch(alone, alone.select(), Work.CRAWL, "alone"))
    pages = Counter((site, target) for site, _, target in host.asked)
    host.asked, host.times, host.is_staged = [], [], True

    shared = write_sites(tmp_path / "shared", address, DELAY_S)
    write_text(shared.root / "cluster.yaml", servers.new_settings())
    with local_cluster.workers(shared.root, [{"WORKER": name} for name in WORKERS]) as workers:
        processes = [child for worker in workers for child in psutil.Process(worker.pid).children(recursive=True)]

        def kill_in_mid_crawl():
            try:
                assert host.is_stuck.wait(PATIENCE_S)
                eventually(lambda: saved_pages(shared.partition("云岚/east")) >= PAGES_BEFORE_KILL)
                victim = psutil.Process(workers[WORKERS.index(host.workers_of("east")[0])].pid)
                children = victim.children(recursive=True)
                victim.kill()
                eventually(lambda: all(map(has_ended, children)))
            finally:
                host.is_killed.set()

        with ThreadPoolExecutor() as pool:
            killing = pool.submit(kill_in_mid_crawl)
            result = cli("run", "--project", shared.root)
            killing.result()

        with open_instance(shared.root) as instance:
            assert Counter(run.status.name for run in instance.get_runs()) == {"SUCCESS": 3, "CANCELED": 1}
            assert instance.get_materialized_partitions(dg.AssetKey("records")) == set(shared.partitions)
            due = [Batch(work, "real_estate", tuple(shared.partitions)) for work in (Work.CRAWL, Work.POLL)]
            requests = activity(instance, shared).requests(due)  # as `up` makes them, for the two that are left
            assert [request.tags["dagster-celery/queue"] for request in requests] == ["crawls", "crawls", "polls"]
    eventually(lambda: all(map(has_ended, processes)))

    assert (result.exit_code, "Another takes over 云岚/east." in result.stderr) == (0, True)
    assert all(site in result.stdout for site in SITES)
    assert {host.workers_of(site)[0] for site in SITES} == set(WORKERS)
    assert len(host.workers_of("east")) == 2

    # Only the page that was under way is asked for again, and the start page, which renews the session.
    asked = Counter((site, target) for site, _, target in host.asked)
    assert not pages - asked
    assert [site for site, _ in (asked - pages).elements()] in (["east"], ["east", "east"])

    # A busy machine can delay a request, but can never bring one forward.
    since_s = sorted(at - host.began_at[0] for at in host.times if at > host.began_at[0])
    assert len(since_s) > 30
    assert all(seconds >= turn * DELAY_S - 0.01 for turn, seconds in enumerate(since_s))

    rows = local_cluster.warehouse_rows(shared.root)
    assert len(rows["unit"]) == len(list(host.city.units()))
    assert rows == local_cluster.warehouse_rows(alone.root)
    journals = {path.read_bytes()[18] for path in shared.data.rglob("*.sqlite")}
    assert journals == {1}  # 2 would mean a write-ahead log
