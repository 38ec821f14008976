"""Invented records and articles, fed straight to the observation store."""

from datetime import UTC, datetime, timedelta

import pytest

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Fact, Sighting, source_id
from gleanery.observations.observe import observe
from gleanery.project.folder import load_project

FIRST_DAY = datetime(2024, 3, 1, 4, tzinfo=UTC)


class Feed:
    """Plays the extraction's part for one partition."""

    def __init__(self, root, key):
        self.root, self.key, self.crawls = root, key, 0
        self.partition = load_project(root).partition(key)

    def record(self, entity, key, parent=None, /, **values):
        parent_id = parent and parent.id
        facts = {name: Fact(value, name, str(value)) for name, value in values.items()}
        url = f"http://{self.partition.site.name}.example/{key}"
        return Sighting(
            entity, source_id(self.partition, entity, parent_id, [key]), parent_id, key, url, FIRST_DAY, facts
        )

    def crawl(self, *sightings):
        self.crawls += 1
        at, project = FIRST_DAY + timedelta(days=self.crawls), load_project(self.root)
        summary = CrawlSummary(self.crawls, CrawlMode.FULL, CrawlStatus.COMPLETE, at, at, version=str(self.crawls))
        observe(project, project.partition(self.key), summary, iter(sightings), "1", lambda connection: [])


@pytest.fixture(scope="session")
def feeds():
    """Write `{site: its file}` into a folder, and return a Feed for each partition."""

    def make(root, sites):
        (root / "sites").mkdir(exist_ok=True)
        for name, text in sites.items():
            (root / "sites" / f"{name}.yaml").write_text(text, encoding="utf-8")
        return [Feed(root, key) for key in load_project(root).partitions]

    return make
