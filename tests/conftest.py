import os
import shutil
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import settings

from gleanery.demo.project import demo_project
from gleanery.demo.server import serving
from gleanery.project.folder import load_project
from gleanery.runs.catalog import SITE_STEPS
from gleanery.steps.snapshots import crawl_partition
from pipelines.cli import main

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
os.environ["GLEANERY_CHROMIUM"] = "no-browser"  # the scout goes out only in tests that ask for `chromium`


def pytest_sessionfinish(session):
    """Under .ci/run everything is installed, so a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("GLEANERY_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def serve():
    """Serve an app on loopback until the test ends, and return its address."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serving(app))


@pytest.fixture
def make_project(tmp_path):
    """Write `{relative path: text}` into the test's project folder, and load it."""

    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return load_project(tmp_path)

    return make


@pytest.fixture(scope="session")
def demo_sites(tmp_path_factory):
    """Every site of the demo by its name, crawled and read once, without the scout. A test changes only a copy."""
    root, asked, sites = tmp_path_factory.mktemp("demo"), defaultdict(list), {}

    def recording(app, port=0):
        return serving(lambda request: asked[request.headers["host"]].append(request.target) or app(request), port)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as thread:  # a browser may hold this one's loop
        patch.setattr("gleanery.demo.project.serving", recording)
        with demo_project(root):
            project = load_project(root)
            for partition in project.select():
                crawl = thread.submit(crawl_partition, project, partition).result()
                last_step = [step for step in SITE_STEPS if step.has_work(project, partition)][-1]
                sites[partition.site.name] = SimpleNamespace(
                    project=project,
                    partition=partition,
                    asked=asked[urlsplit(partition.start_urls[0]).netloc],
                    crawl=crawl,
                    outcome=last_step.run(project, partition),
                )
    return sites


@pytest.fixture
def cli():
    """Run the `gleanery` command in this process."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def browser_on_request(request):
    with pytest.MonkeyPatch.context() as patch:
        if "chromium" in request.fixturenames:
            patch.setenv("GLEANERY_CHROMIUM", request.getfixturevalue("chromium"))
        yield


@pytest.fixture
def quick_scout(chromium, monkeypatch):
    """Chromium, with half the wait for a page to stand still: the tests' pages set no timers."""
    monkeypatch.setenv("GLEANERY_CHROMIUM", chromium)
    monkeypatch.setattr("gleanery.crawl.chromium.tab.POLL_S", 0.05)
    monkeypatch.setattr("gleanery.crawl.chromium.tab.QUIET_S", 0.2)


@pytest.fixture(scope="session")
def chromium():
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    return str(Path(__file__).with_name("chromium.sh"))
