"""Articles, from a crawl on loopback and from the observations."""

import shutil
import time

from gleanery.demo.news.model import days_ago
from gleanery.demo.news.samples import invent_site
from gleanery.project.folder import load_project
from gleanery.runs.batch import run_batch
from gleanery.runs.catalog import SNAPSHOTS
from gleanery.runs.runner import run_step
from gleanery.search.hits import Filters
from gleanery.search.index import IndexEntry, article_band, index_path, open_index
from gleanery.search.service import search
from gleanery.state.backlog import Work
from gleanery.steps.search_index import live_indexing, update_index
from gleanery.steps.snapshots import crawl_partition

DAILY = "domain: news\nstart: [http://daily.example/]"
PATIENCE_S = 20


def served(make_project, serve, site):
    project = make_project({"sites/daily.yaml": f"domain: news\nstart: ['{serve(site)}']\ncrawl: {{delay_s: 0}}"})
    return project, project.partition("all/daily")


def test_an_article_is_found_while_the_crawl_goes_on(make_project, serve):
    project, partition = served(make_project, serve, invent_site(1, per_section=1))
    found = []
    with live_indexing(project, partition) as on_reading:

        def read_and_search(snapshot, reading):
            on_reading(snapshot, reading)
            deadline = time.monotonic() + PATIENCE_S
            while "article" in reading.extraction and not found and time.monotonic() < deadline:
                found.extend(search(project, reading.extraction["article"]["title"]).hits)

        crawl_partition(project, partition, on_reading=read_and_search)
    assert found[0].is_live
    assert not project.warehouse_path.exists()


def test_a_run_confirms_live_articles_and_folds_reprints(make_project, serve):
    site = invent_site(2, per_section=2)
    original = site.room.listed()[-1]
    site.room.reprint(original, "转载的一篇报道")
    project, partition = served(make_project, serve, site)
    run_step(project, SNAPSHOTS, partition, "test")
    everything = Filters(kind="article")
    live = {hit.id for hit in search(project, "", everything, limit=100).hits if hit.is_live}
    assert len(live) == len(site.room.articles)
    assert [result.failure for result in run_batch(project, [partition], Work.REBUILD, "test") if result.failure] == []
    hits = search(project, "", everything, limit=100).hits
    assert {hit.id for hit in hits if not hit.is_live} < live
    assert [(hit.title.text, hit.copies) for hit in hits if hit.copies > 1] == [(original.title, 2)]


def test_a_broken_index_fails_no_crawl_and_the_step_repairs_it(make_project, serve):
    project, partition = served(make_project, serve, invent_site(3, per_section=1))
    index_path(project.data).parent.mkdir(parents=True)
    index_path(project.data).write_bytes(b"not a database" * 100)
    assert not run_step(project, SNAPSHOTS, partition, "test").failure
    update_index(project)
    assert search(project, "地铁").total == 0


def test_corrected_and_deleted_articles_follow(tmp_path, feeds):
    (feed,) = feeds(tmp_path, {"daily": DAILY})
    project, kept = load_project(tmp_path), feed.record("article", "b", title="公交", text="照常运行。")
    feed.crawl(feed.record("article", "a", title="地铁", text="周一停运。"), kept)
    first = update_index(project)
    assert update_index(project).version == first.version
    feed.crawl(feed.record("article", "a", title="地铁", text="周二停运。"), kept)
    assert update_index(project).figures["written"] == 1
    assert (search(project, "周一").total, search(project, "周二").total) == (0, 1)
    shutil.rmtree(feed.partition.folder)
    assert update_index(project).figures["removed"] == 2
    assert search(project, "地铁 OR 公交").total == 0


def test_a_fetched_page_that_its_crawl_did_not_keep_is_dropped(tmp_path, feeds):
    (feed,) = feeds(tmp_path, {"daily": DAILY})
    project, kept = load_project(tmp_path), feed.record("article", "a", title="地铁停运", text="全文。")
    common = {"scope": "news/all/daily", "kind": "article", "band": article_band(0), "sites": [], "cities": []}

    def fetch(name, title, at):
        with open_index(project.data) as index:
            index.put([IndexEntry(id=name, title=title, body="", dated_at=None, fetched_at=at, **common)])

    fetch("dropped", "地铁论坛", kept.fetched_at)
    fetch("later", "地铁恢复", days_ago(0, 0))
    feed.crawl(kept)
    update_index(project)
    fetch(kept.id, "地铁的第一页", days_ago(0, 0))
    assert {hit.title.text for hit in search(project, "地铁").hits} == {"地铁停运", "地铁恢复"}
