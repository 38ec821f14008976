import shutil
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import sync_playwright

from gleanery.demo.bureaus.model import City, invent_city
from gleanery.demo.bureaus.samples import bureau
from gleanery.demo.news import samples as news
from gleanery.demo.project import csv_text, sample_project
from gleanery.demo.shops import samples as shops
from gleanery.demo.shops.catalog import catalog_rows
from gleanery.portal.access import Access
from gleanery.portal.server import listen, portal_server
from gleanery.project.folder import load_project
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.storage.files import write_text

PATIENCE_S = 60


@dataclass(frozen=True)
class Built:
    root: Path
    city: City
    apps: dict


def crawl(root, site=None):
    project = load_project(root)
    return list(run_batch(project, project.select(site=site), Work.CRAWL, "test"))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A crawled project of all three domains, whose sites stay up. Tests that change it take `own_copy`."""
    root, city = tmp_path_factory.mktemp("built"), invent_city("云岚市", projects=3)
    samples = [bureau(city, "get_pager"), *shops.samples()[1:], *news.samples()[:2]]
    with sample_project(root, samples):
        write_text(root / "catalog.csv", csv_text(catalog_rows()))
        crawl(root)
        yield Built(root, city, {sample.site: sample.app for sample in samples})


@pytest.fixture
def own_copy(built, tmp_path):
    return shutil.copytree(built.root, tmp_path / "project")


@contextmanager
def serving_portal(root, access=None):
    server = portal_server(root, access or Access())
    with listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=PATIENCE_S, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def portal(built):
    """An HTTP client of the built project's portal."""
    with serving_portal(built.root) as client:
        yield client


@pytest.fixture(autouse=True)
def forget_language(request):
    """The shared client would carry one test's choice of language into the next."""
    if "portal" in request.fixturenames:
        request.getfixturevalue("portal").cookies.clear()


@pytest.fixture
def serve_portal():
    """Serve a project's portal until the test ends, and return an HTTP client of it."""
    with ExitStack() as stack:
        yield lambda root, access=None: stack.enter_context(serving_portal(root, access))


@pytest.fixture(scope="module")
def browser(chromium):
    """Not for the whole session: Playwright keeps an event loop running, which tests of the crawl cannot have."""
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def open_page(browser):
    """Open a tab on a portal's client. The test fails if a page breaks its security policy or a script fails."""
    problems = []
    with ExitStack() as stack:

        def open_page(client, path="/", **options):
            context = browser.new_context(base_url=str(client.base_url), **{"locale": "en"} | options)
            stack.callback(context.close)
            page = context.new_page()
            page.set_default_timeout(PATIENCE_S * 1000)
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
            page.goto(path)
            return page

        yield open_page
    assert not problems
