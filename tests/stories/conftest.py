"""Invented articles, fed straight to the observation store."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.demo.news.model import invent_article
from gleanery.demo.news.wording import STORY
from gleanery.domain.sighting import Fact, Sighting
from gleanery.observations.observe import observe
from gleanery.project.folder import load_project
from gleanery.steps.stories import group_stories
from gleanery.stories.placements import placements_since

FIRST_DAY = datetime(2024, 3, 1, 4, tzinfo=UTC)


class Desk:
    """A project with two news sites. Articles are given as {id: values}, where `day` stands for `published_at`."""

    def __init__(self, root):
        (root / "sites").mkdir()
        for name in ("wire", "gazette"):
            (root / "sites" / f"{name}.yaml").write_text(f"domain: news\nstart: [http://{name}.example/]")
        self.root, self.project, self.crawls = root, load_project(root), 0

    def publish(self, articles, site="wire"):
        self.crawls += 1
        at = FIRST_DAY + timedelta(days=100, hours=self.crawls)
        crawl = CrawlSummary(self.crawls, CrawlMode.POLL, CrawlStatus.COMPLETE, at, at, version=str(self.crawls))
        sightings = []
        for key, given in articles.items():
            values = {name: value for name, value in given.items() if name != "day"}
            if "day" in given:
                values["published_at"] = FIRST_DAY + timedelta(days=given["day"])
            facts = {name: Fact(value, name, str(value)) for name, value in values.items()}
            sightings.append(Sighting("article", key, None, key, f"http://{site}.example/{key}", at, facts))
        observe(self.project, self.project.partition(f"all/{site}"), crawl, sightings, "1", lambda connection: [])
        return group_stories(self.project)

    def placements(self):
        return {each.article_id: each for each in placements_since(self.project, "")[1]}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def bridge():
    """The demo's running story: closure0, closure1, repair0, and so on."""
    return {
        f"{event}{number % 2}": {"title": title, "text": text.replace("|", "\n"), "day": 5 - days + number % 2 / 24}
        for number, (days, event, title, text) in enumerate(STORY)
    }


@pytest.fixture
def invent():
    random = Random(7)

    def articles(count, *sections):
        made = [invent_article(random, section, FIRST_DAY, "示例报") for section in sections for _ in range(count)]
        return [{"title": each.title, "text": each.text, "section": each.section} for each in made]

    return articles
