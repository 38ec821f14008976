import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from html import unescape
from pathlib import Path

import httpx
import pytest

from gleanery.demo.server import serving
from gleanery.project.folder import load_project
from gleanery.readers import preview
from gleanery.steps.articles import make_articles
from gleanery.steps.offers import make_offers
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from gleanery.steps.warehouse import publish
from gleanery.storage.files import write_text
from gleanery.warehouse.reading import connect

STEPS = {"tables": make_records, "offers": make_offers, "articles": make_articles}
BUREAU = "# Ask before crawling faster.\ndomain: real_estate\ncities:\n  yunlan: [{url}]  # the list of projects\n"


@dataclass(frozen=True)
class Desk:
    """A project, and a client of its portal that sends forms as the pages do."""

    root: Path
    client: httpx.Client
    csrf: str

    @property
    def project(self):
        return load_project(self.root)

    def get(self, address):
        return self.client.get(address)

    def post(self, address, fields=(), files=None):
        return self.client.post(address, data={"csrf": self.csrf, **dict(fields)}, files=files, follow_redirects=True)

    def crawl(self, *keys):
        """In a thread, since a browser keeps this one's event loop busy."""
        project = self.project
        with ThreadPoolExecutor(1) as pool:
            return list(pool.map(lambda key: crawl_partition(project, project.partition(key)), keys))

    def publish(self, *sites):
        """Read the saved pages of these sites again, and publish."""
        project = self.project
        for partition in project.select(site=sites):
            assert not STEPS[project.domain_of(partition).reader](project, partition).blockers
        publish(project)

    def rows(self, query):
        with connect(self.project) as connection:
            return connection.execute(query).fetchall()

    def write(self, name, text):
        write_text(self.root / name, text)

    def read(self, name):
        return (self.root / name).read_text("utf-8")


def field(response, name):
    return unescape(re.search(f'name="{name}" value="(.*?)"', response.text)[1])


def alert(response):
    return unescape(re.sub("</?code>", "`", re.search(r'role="alert">(.*?)</p>', response.text, re.DOTALL)[1]))


@pytest.fixture
def desk_of(serve_portal):
    def desk_of(root):
        client = serve_portal(root)
        return Desk(root, client, field(client.get("/operator/sites/add"), "csrf"))

    return desk_of


@pytest.fixture
def desk(desk_of, tmp_path):
    """Its one site is never crawled."""
    write_text(tmp_path / "sites/bureau.yaml", BUREAU.format(url="https://bureau.invalid/"))
    return desk_of(tmp_path)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(preview, "DELAY_S", 0)
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serving(app))
