"""Invented records, fed straight to the observation store."""

from datetime import UTC, datetime, timedelta

import pytest

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Fact, Sighting, source_id
from gleanery.observations.observe import observe
from gleanery.project.folder import load_project
from gleanery.steps.warehouse import publish
from gleanery.warehouse.reading import connect

FIRST_DAY = datetime(2024, 3, 1, 4, tzinfo=UTC)
SITES = {
    "bureau": "domain: real_estate\npriority: 1\ncities: {north: [http://bureau.example/n], south: [http://bureau.example/s]}",
    "portal": "domain: real_estate\ncities: {north: [http://portal.example/n], south: [http://portal.example/s]}",
}


class Feed:
    """Plays the extraction's part for one partition. Crawl N ends on day N."""

    def __init__(self, root, key):
        self.root, self.key = root, key
        self.partition = load_project(root).partition(key)

    @staticmethod
    def day(number):
        return FIRST_DAY + timedelta(days=number - 1)

    def summary(self, number, status="complete", mode="full", version=None, **more):
        at, version = self.day(number), version or f"v{number}"
        return CrawlSummary(number, CrawlMode(mode), CrawlStatus(status), at, at, version=version, **more)

    def record(self, entity, key, parent=None, page="list", rank=0, **values):
        parent_id = parent and parent.id
        facts = {name: Fact(value, f"{name}标签", f"{value}") for name, value in values.items()}
        record_id = source_id(self.partition, entity, parent_id, [key])
        url = f"http://{self.partition.site.name}.example/{page}"
        return Sighting(entity, record_id, parent_id, f"snapshot-{page}", url, FIRST_DAY, facts, rank)

    def project(self, name, **values):
        return self.record("project", name, project_name=name, **values)

    def building(self, project, name, **values):
        return self.record("building", name, project, building_name=name, **values)

    def unit(self, building, number, **values):
        return self.record("unit", number, building, unit_no=number, **values)

    def crawl(self, number, *sightings, extractor="1", judge=lambda connection: [], proof=None, **how):
        project = load_project(self.root)
        summary = self.summary(number, **how)
        return observe(project, project.partition(self.key), summary, iter(sightings), extractor, judge, proof)


def feeds_in(root):
    (root / "sites").mkdir()
    for name, text in SITES.items():
        (root / "sites" / f"{name}.yaml").write_text(text)
    return lambda key: Feed(root, key)


@pytest.fixture
def feed(tmp_path):
    return feeds_in(tmp_path)


@pytest.fixture(scope="module")
def module_feed(tmp_path_factory):
    return feeds_in(tmp_path_factory.mktemp("project"))


@pytest.fixture
def bureau(feed):
    return feed("north/bureau")


@pytest.fixture
def portal(feed):
    return feed("north/portal")


@pytest.fixture
def query(tmp_path):
    """Publish, and return a query's rows."""

    def run(sql):
        project = load_project(tmp_path)
        assert [check for check in publish(project).checks if not check.is_passed] == []
        with connect(project) as connection:
            return connection.execute(sql).fetchall()

    return run
