"""`up` as a user runs it: the real daemon, and Dagster's UI in a real browser."""

import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import dagster as dg
import httpx
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.warehouse.reading import connect
from resources.instance import open_instance, unfinished_runs

PATIENCE_S = 240
PASSWORD = "a long phrase"
FLAGS = ["--disable-background-networking", "--disable-gpu"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.3)


@contextmanager
def up(root, port):
    ports = ["--port", str(port), "--portal-port", str(free_port())]
    command = [sys.executable, "-m", "pipelines.cli", "up", "--project", root, *ports]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("Dagster: ") for line in process.stdout)
            yield process
        finally:
            process.kill()


def end(process, number):
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    code = process.wait(PATIENCE_S)

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(has_ended, children)))
    return code


def sites_with_units(project):
    if not project.warehouse_path.exists():
        return set()
    with connect(project) as warehouse:
        return set(warehouse.execute("select distinct city, site from real_estate.unit").fetchall())


def backfill_in_browser(chromium, address, city):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        login = {"username": "anyone", "password": PASSWORD}
        page = browser.new_page(http_credentials=login, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_S * 1000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}/locations/gleanery/jobs/recrawl")
        page.get_by_role("button", name=re.compile("Materialize all")).click()
        page.get_by_text("Select a partition or create one").click()
        page.get_by_placeholder("Filter").fill(f"{city}/")
        page.get_by_text("Select all (3)").click()
        page.get_by_text("Partition selection").click()
        page.get_by_role("button", name=re.compile("Launch .*backfill")).click()
        expect(page.get_by_text(re.compile("Created backfill"))).to_be_visible(timeout=PATIENCE_S * 1000)


@pytest.mark.long
def test_up_survives_a_kill_and_backfills_a_city_from_the_browser(serve, make_project, cli, chromium, monkeypatch):
    bureau = Bureau(invent_city("云岚市", projects=1), "get_pager")
    is_asked, may_answer = threading.Event(), threading.Event()

    def slow(asked):
        if asked.path not in ("/", "/robots.txt"):
            is_asked.set()
            may_answer.wait()
        return bureau(asked)

    def site(city, address, more=""):
        return f"domain: real_estate\ncities: {{{city}: [{address}/]}}\ncrawl: {{retries: 0}}\nschedule: off\n{more}"

    project, port = make_project({"sites/first.yaml": site("yunlan", serve(slow))}), free_port()
    with up(project.root, port) as process:
        second = cli("up", "--project", project.root, "--port", free_port(), "--portal-port", free_port())
        assert (second.exit_code, "already running" in second.stderr) == (1, True)
        assert is_asked.wait(PATIENCE_S)  # a new site starts by itself
        end(process, signal.SIGKILL)
    may_answer.set()

    monkeypatch.setenv("GLEANERY_PASSWORD", PASSWORD)
    with up(project.root, port) as process, open_instance(project.root) as instance:
        assert httpx.post(f"http://127.0.0.1:{port}/graphql", timeout=PATIENCE_S, trust_env=False).status_code == 401

        # Paused, so that only the backfill can have crawled them.
        cities = {name: invent_city(f"{name}市", projects=1) for name in "abc"}
        cities["b"].is_down = True
        addresses = {name: serve(Bureau(city, "get_pager")) for name, city in cities.items()}
        make_project({f"sites/{name}.yaml": site("qingzhu", url, "paused: true") for name, url in addresses.items()})
        eventually(lambda: sites_with_units(project) == {("yunlan", "first")})
        eventually(lambda: len(instance.get_dynamic_partitions("sites")) == 4)
        backfill_in_browser(chromium, f"http://127.0.0.1:{port}", "qingzhu")
        eventually(lambda: sites_with_units(project) == {("yunlan", "first"), ("qingzhu", "a"), ("qingzhu", "c")})
        eventually(lambda: not unfinished_runs(instance))

        check = dg.AssetCheckKey(dg.AssetKey("snapshots"), "crawl_complete")
        history = instance.event_log_storage.get_asset_check_execution_history(check, limit=20)
        verdicts = {record.partition: record.status.name for record in history if "qingzhu" in record.partition}
        assert verdicts == {"qingzhu/a": "SUCCEEDED", "qingzhu/b": "FAILED", "qingzhu/c": "SUCCEEDED"}
        assert end(process, signal.SIGTERM) == 0


def test_a_port_in_use_gives_a_plain_message(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("up", "--project", tmp_path, "--port", taken.getsockname()[1], "--portal-port", free_port())
    assert (result.exit_code, "already in use. Choose another with --port." in result.stderr) == (1, True)
