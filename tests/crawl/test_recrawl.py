import itertools
import time
from functools import partial
from hashlib import md5

import pytest

from gleanery.crawl.reading import PageKind, Reading
from gleanery.crawl.request import Request
from gleanery.crawl.revisit import revisit_interval_s
from gleanery.crawl.storage.listing import saved_pages
from gleanery.crawl.storage.pruning import prune
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError


def with_etag(text):
    etag = md5(text.encode()).hexdigest()
    return lambda asked: (
        Response("", 304) if asked.headers.get("if-none-match") == etag else Response(text, headers={"ETag": etag})
    )


def versions(rig):
    with open_store(rig.partition) as store:
        return {row["url"].removeprefix(rig.url): row["versions"] for row in saved_pages(store)}


def make_due(rig):
    with open_store(rig.partition) as store:
        store.connection.execute("update frontier set due_at = 1 where due_at is not null")


@pytest.fixture
def shop(rig):
    rig.pages = {"/": with_etag(rig.links("record", "/a", "/b")), "/a": with_etag("<p>10</p>"), "/b": "<p>20</p>"}
    rig.first = rig.crawl()
    rig.reader.calls = 0
    return rig


def test_an_unchanged_site_is_revisited_but_not_parsed(shop):
    summary = shop.crawl()
    assert (summary.unchanged, summary.changed, summary.version) == (3, 0, shop.first.version)
    assert (shop.data(), shop.reader.calls) == (["10", "20"], 0)
    assert sum("if-none-match" in asked.headers for asked in shop.asked) == 2


def test_a_changed_price_is_a_new_version_and_is_announced(shop):
    shop.pages["/a"], announced = with_etag("<p>11</p>"), []
    summary = shop.crawl(on_reading=lambda snapshot, reading: announced.append(reading.extraction))
    assert (summary.changed, announced, versions(shop)["/a"]) == (1, [{"data": ["11"]}], 2)
    assert summary.version != shop.first.version


def test_view_state_and_clocks_are_no_change(rig):
    ticks = itertools.count(10)
    noise = '<input type="hidden" name="__VIEWSTATE" value="{0}"> 12:00:{0}'
    rig.pages = {
        "/": lambda asked: rig.links("section", "/a") + noise.format(next(ticks)),
        "/a": lambda asked: "<p>10</p>" + noise.format(next(ticks)),
    }
    first, changed_at = rig.crawl(), rig.walk()[1].changed_at
    second = rig.crawl()
    assert (second.changed, second.version, versions(rig)) == (0, first.version, {"/": 1, "/a": 1})
    assert rig.walk()[1].changed_at == changed_at < rig.walk()[1].fetched_at
    assert not rig.probe().is_changed


def test_a_dead_page_leaves_the_walk_and_a_failing_one_stays(shop):
    shop.pages |= {"/a": Response("", 404), "/b": Response("", 500)}
    assert (shop.crawl().status, shop.data()) == (CrawlStatus.INCOMPLETE, ["20"])
    shop.pages |= {"/a": with_etag("<p>10</p>"), "/b": "<p>20</p>"}
    assert (shop.crawl().version, shop.data()) == (shop.first.version, ["10", "20"])


def test_a_new_reader_reads_saved_bodies_once_and_offline(shop):
    shop.reader.version = "2"
    shop.asked.clear()
    assert (shop.data(), shop.data(), shop.reader.calls, shop.asked) == (["10", "20"], ["10", "20"], 3, [])
    shop.reader.version = "3"
    assert (shop.crawl().changed, shop.data()) == (0, ["10", "20"])


def test_many_stale_readings_are_renewed_in_other_processes(shop, monkeypatch):
    from gleanery.crawl import rereading

    monkeypatch.setattr(rereading, "MIN_PAGES_PER_PROCESS", 1)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    source = "type('R', (), {'version': '2', '__call__': lambda *_, reading=reading: reading})()"
    make_reader = partial(eval, source, None, {"reading": Reading(PageKind.OTHER, note="renewed")})
    with open_store(shop.partition) as store:
        assert rereading.reread(store, shop.partition, make_reader) == 3
    shop.reader.version = "2"
    assert ([visit.reading.note for visit in shop.walk()], shop.reader.calls) == (["renewed"], 0)


def test_a_page_is_read_again_when_a_file_that_it_needs_changes(rig):
    page = with_etag('<link href="/legend.css"><link href="/missing.css"><p>unit</p>')
    rig.pages = {"/": rig.links("record", "/a", "/b"), "/a": page, "/b": page, "/legend.css": "red"}
    assert rig.crawl().status is CrawlStatus.COMPLETE
    assert (rig.data(), rig.paths.count("/legend.css"), rig.paths.count("/missing.css")) == (["unit", "red"] * 2, 1, 1)
    rig.pages["/legend.css"] = "blue"
    assert (rig.crawl().changed, rig.data()) == (2, ["unit", "blue"] * 2)


def test_pruning_drops_old_bodies_and_keeps_readings(shop):
    shop.pages["/b"] = "<p>21</p>"
    shop.crawl()
    key = Request(f"{shop.url}/a").key
    with open_store(shop.partition) as store:
        assert [prune(store, before).bodies for before in (0, time.time())] == [0, 1]
        assert prune(store, time.time(), includes_current=True).bodies == 3
        assert store.snapshot(key) is None
    shop.reader.version = "2"
    assert shop.data() == ["10", "21"]
    assert shop.crawl().changed == 0
    with open_store(shop.partition) as store:
        assert store.snapshot(key).body == b"<p>10</p>"


def test_a_poll_fetches_only_the_list_and_what_is_new(rig):
    a = rig.links
    rig.pages = {"/": a("record", "/3", "/2", "/1") + a("pager", "/old"), "/old": a("record", "/0")}
    rig.pages["*"] = lambda asked: f"<article><p>{asked.path}</p>"
    rig.crawl()
    rig.pages["/"] = a("record", "/4", "/3", "/2", "/1") + a("pager", "/old")
    summary = rig.crawl(CrawlMode.POLL)
    assert (rig.paths, summary.status, summary.reasons) == (["/", "/4"], CrawlStatus.COMPLETE, ())
    assert rig.data() == ["/4", "/3", "/2", "/1", "/0"]
    rig.pages |= {"/": a("record", "/7", "/6") + a("pager", "/old"), "/old": a("record", "/5", "/4", "/3")}
    rig.crawl(CrawlMode.POLL)
    assert sorted(rig.paths) == ["/", "/5", "/6", "/7", "/old"]
    make_due(rig)
    rig.crawl(CrawlMode.POLL)
    assert rig.paths == ["/", "/old"]


def test_a_probe_finds_a_change_behind_an_unchanged_list_and_leaves_it_to_the_poll(shop):
    assert (shop.probe().is_changed, shop.paths) == (False, ["/"])
    make_due(shop)
    assert (shop.probe().is_changed, len(shop.paths), shop.probe().requests) == (False, 3, 1)
    make_due(shop)
    shop.pages["/a"] = with_etag("<p>11</p>")
    assert shop.probe().is_changed
    assert shop.probe().is_changed
    assert (shop.crawl(CrawlMode.POLL).changed, shop.data()) == (1, ["11", "20"])
    assert not shop.probe().is_changed
    shop.pages["/"] = Response("", 503)
    assert "503" in shop.probe().failure


def test_revisits_follow_the_square_root_of_the_change_rate():
    day = 86_400
    assert revisit_interval_s(100, day, 1, day) / revisit_interval_s(400, day, 1, day) == pytest.approx(2, 0.01)
    assert (revisit_interval_s(10**6, day, 60, day), revisit_interval_s(0, 999 * day, 60, day)) == (60, day)


def test_a_newer_or_damaged_store_is_refused(shop):
    with open_store(shop.partition) as store:
        store.connection.execute("pragma user_version = 99")
    with pytest.raises(GleaneryError, match="Upgrade"):
        shop.walk()
    (shop.partition.folder / "snapshots.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(GleaneryError, match="damaged"):
        shop.walk()


def test_a_site_that_shows_no_data_for_a_day_keeps_its_pages(shop):
    before, home = shop.crawl(), shop.pages["/"]
    shop.pages["/"] = "Welcome to nginx"
    emptied = shop.crawl()
    assert "any more" in emptied.reasons[0] and emptied.version != before.version
    shop.pages["/"] = home
    after = shop.crawl()
    assert (after.changed, after.version) == (1, before.version)


def test_a_poll_looks_once_more_at_a_new_link_that_was_dead(shop):
    shop.pages["/"] = shop.links("record", "/early", "/a", "/b")
    asked = []
    for _ in range(3):
        shop.crawl(CrawlMode.POLL)
        asked.append("/early" in shop.paths)
        make_due(shop)
    assert asked == [True, True, False]


@pytest.mark.parametrize(("file", "status"), [("/a.css", CrawlStatus.COMPLETE), ("/a.js", CrawlStatus.INCOMPLETE)])
def test_a_failing_stylesheet_is_named_but_leaves_the_crawl_complete(rig, file, status):
    rig.pages = {"/": f'<link href="{file}">' + rig.links("record", "/a"), "/a": "<p>1</p>", file: Response("", 500)}
    summary = rig.crawl()
    assert (summary.status, rig.data()) == (status, ["1"])
    assert file in summary.reasons[0]
