"""Whole invented news sites, from the home page to observed articles."""

from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from gleanery.alerts.watching.changes import RevisionWindow
from gleanery.crawl.summary import CrawlMode
from gleanery.demo.news.gazette import Gazette
from gleanery.demo.news.model import days_ago, invent_newsroom
from gleanery.demo.news.portal import Portal
from gleanery.demo.news.samples import news_sites
from gleanery.demo.project import sample_project
from gleanery.demo.sample import Sample
from gleanery.demo.server import Response
from gleanery.observations.log import promoted_logs
from gleanery.observations.records import current_records
from gleanery.observations.sql import open_duckdb
from gleanery.project.folder import Project, load_project
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.readers.articles.saved_articles import SavedArticles
from gleanery.steps.articles import early_sightings, make_articles
from gleanery.steps.snapshots import crawl_partition


@dataclass
class Desk:
    project: Project
    asked: list

    @property
    def partition(self):
        return self.project.select()[0]

    def run(self, mode=CrawlMode.FULL, on_reading=None):
        self.asked.clear()
        crawl_partition(self.project, self.partition, mode, on_reading=on_reading)
        return make_articles(self.project, self.partition)

    def articles(self):
        return {record.values["title"]: record for record in current_records(self.project, "news", "article")}


@contextmanager
def desk_for(root, site, gold=None, **settings):
    asked = []

    def app(request):
        asked.append(request.target)
        return site(request)

    with sample_project(root, [Sample("paper", "news", app, settings=settings, gold=gold or {})]):
        yield Desk(load_project(root), asked)


def small(style=Portal, per_section=2):
    return style(invent_newsroom("示例报", 1, per_section))


@pytest.mark.parametrize("name", ["river_online", "cape_gazette", "beacon_wire"])
def test_demo_site_gives_exactly_its_articles(demo_sites, name):
    site, desk = news_sites()[name], demo_sites[name]
    assert [(check.description, check.rows) for check in desk.outcome.checks if not check.is_passed] == []
    articles = (each.values for each in current_records(desk.project, "news", "article") if each.site == name)
    assert {each["title"]: each["text"] for each in articles} == {
        each.title: each.text for each in site.room.articles.values()
    }
    assert load_accuracy(desk.partition)[0].f1 == 1
    assert not [
        path for path in desk.asked if any(word in path for word in ("bbs", "login", "comment", "tag", "about"))
    ]


def test_poll_reads_only_the_new_article_and_gives_it_its_fetch_time_id(tmp_path, monkeypatch):
    site, early, read = small(), [], []
    with desk_for(tmp_path, site) as desk:
        desk.run()
        new = site.room.publish("体育")
        first_pages = SavedArticles.first_pages
        monkeypatch.setattr(SavedArticles, "first_pages", lambda *given: read.extend(first_pages(*given)) or read)
        outcome = desk.run(
            CrawlMode.POLL, lambda *seen: early.extend(early_sightings(desk.project, desk.partition, [seen]))
        )
    assert (outcome.figures["new"], outcome.figures["records"], len(read)) == (1, 9, 1)
    assert [each.id for each in early if each] == [desk.articles()[new.title].id]


def test_article_keeps_its_id_when_corrected_moved_or_unlisted(tmp_path):
    site = small()
    fixed, moved, unlisted = site.room.listed()[:3]
    with desk_for(tmp_path, site) as desk:
        desk.run()
        before = {title: record.id for title, record in desk.articles().items()}
        fixed_id = before.pop(fixed.title)
        fixed.title, fixed.paragraphs[-1] = f"更正：{fixed.title}", "此前报道的数字有误，现已更正。"
        site.room.add(site.room.articles.pop(moved.number).__class__(**vars(moved)))
        unlisted.is_listed = False
        desk.run()
    after = desk.articles()
    assert {title: record.id for title, record in after.items()} == {**before, fixed.title: fixed_id}
    assert after[fixed.title].values["text"].endswith("现已更正。")
    assert str(moved.number) not in after[moved.title].values["url"]
    assert not any(record.values.get("is_withdrawn") for record in after.values())


def test_article_that_is_taken_down_is_marked_until_it_returns(tmp_path):
    site, missing = small(), []

    def app(request):
        return Response(b"", status=404) if any(part in request.target for part in missing) else site(request)

    def withdrawn():
        return [title for title, record in desk.articles().items() if record.values.get("is_withdrawn")]

    article = site.room.listed()[0]
    with desk_for(tmp_path, app) as desk:
        desk.run()
        missing.append(str(article.number))
        for _ in range(2):
            desk.run()
            assert withdrawn() == [article.title]
        [log] = promoted_logs(desk.project)
        with open_duckdb() as connection:
            window = RevisionWindow(log, 1, log.manifest.revision)
            [change] = window.changes(connection, desk.project.domains["news"], "article")
        assert change.values["is_withdrawn"] and change.values["text"] == change.before["text"]
        missing.clear()
        desk.run()
        assert withdrawn() == []


@pytest.mark.parametrize("style", [Portal, Gazette])
@pytest.mark.parametrize(("limit", "count"), [({"back_days": 2}, 8), ({"back_pages": 1}, 20)])
def test_first_crawl_goes_back_only_as_far_as_told(tmp_path, style, limit, count):
    with desk_for(tmp_path, small(style, per_section=7), news=limit) as desk:
        assert desk.run().figures["records"] == count
    assert not [path for path in desk.asked if "page=2" in path or "index_2" in path]


def test_stock_line_is_learned_and_a_pin_overrules(tmp_path):
    site = small()
    for article in site.room.articles.values():
        article.paragraphs.append("本报长期征集新闻线索，一经采用即付稿酬。")
    with desk_for(tmp_path, site, pins={"fields": {"author": ".footer"}}) as desk:
        desk.run()
    articles = [record.values for record in desk.articles().values()]
    assert len(articles) == 8
    assert all("稿酬" not in each["text"] and each["author"].startswith("示例报是虚构") for each in articles)


def test_sitemap_named_in_robots_finds_an_unlisted_article(tmp_path):
    site = small(per_section=1)
    hidden = site.room.publish("科技", days_ago(1, 8))
    hidden.is_listed = False

    def app(asked):
        base = f"http://{asked.headers['host']}"
        if asked.path == "/robots.txt":
            return Response(f"User-agent: *\nSitemap: {base}/map.xml", content_type="text/plain")
        if asked.path == "/map.xml":
            return Response(f"<urlset><url><loc>{base}{site.article_path(hidden)}</loc></url></urlset>")
        return site(asked)

    with desk_for(tmp_path, app) as desk:
        desk.run()
    assert hidden.title in desk.articles()


def test_pager_that_counts_by_cursor_stops_too(tmp_path):
    site = small(per_section=3)

    def app(asked):
        if asked.path != "/":
            return site(asked)
        start = int(asked.fields().get("after", "900")) - 900
        links = "".join(f"<li>{site.link(each)}</li>" for each in site.room.listed()[start : start + 3])
        return Response(f'<ul>{links}</ul><a href="/?after={start + 903}">下一页</a>')

    with desk_for(tmp_path, app, news={"back_pages": 3}) as desk:
        desk.run()
    assert [path for path in desk.asked if "after=" in path] == ["/?after=903", "/?after=906"]


def test_date_in_an_odd_place_is_found_by_the_sites_template(tmp_path):
    def app(asked):
        if asked.path == "/":
            return Response(
                "".join(f'<li><a href="/a/1000{n}.html">云岫县第{n}届丰收节开幕</a></li>' for n in range(1, 6))
            )
        if not asked.path.startswith("/a/"):
            return Response("", 404)
        n = int(asked.path[7])
        remark = "本文曾在晚报第二版刊出，略有删节。" * (n == 5)  # a sentence, so its date is not trusted by itself
        return Response(
            f'<h1>云岫县第{n}届丰收节开幕</h1><div class="when"><i>2024-05-0{n}</i> {remark}</div>'
            f'<div class="text"><p>{f"农户带着{n}袋新米赶来，摆起了集市。" * 9}</p><p>集市开到第{n}天。</p></div>'
        )

    with desk_for(tmp_path, app) as desk:
        desk.run()
    assert all("published_at" in record.values for record in desk.articles().values())
    assert len(desk.articles()) == 5
