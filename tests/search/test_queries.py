"""The query language and the ranking, on an index of invented entries."""

import csv
import multiprocessing
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gleanery.errors import GleaneryError
from gleanery.project.folder import load_project
from gleanery.search import ranking, service
from gleanery.search.hit_export import export_hits
from gleanery.search.hits import Filters
from gleanery.search.index import IndexEntry, article_band, index_path, open_index, record_band
from gleanery.search.query import matches, parse_query
from gleanery.search.service import search
from gleanery.search.snippets import passage
from gleanery.text.query_syntax import QueryError

NOW = datetime.now(UTC)
SCOPE = "news/all/daily"
TEXT = (
    "青竹园3号楼的房价，昨天上涨。A股收盘，然后是臺灣的消息。Kestrel C6-00 相机与 "
    "WH1000XM4、iPhone 15 同售 1.5 万元。\n"
    "Two batteries and a Café with Wi-Fi in the old town. <b>3.5%</b>"
)


def article(name, title, body="", at=NOW, site="daily"):
    band = article_band((at or NOW).timestamp())
    return IndexEntry(
        id=name,
        scope=SCOPE,
        kind="article",
        band=band,
        title=title,
        body=body,
        sites=[site],
        cities=["all"],
        dated_at=at,
    )


def product(title):
    place = {"sites": [], "cities": [], "dated_at": None}
    return IndexEntry(id=title, scope="products/", kind="product", band=record_band(0), title=title, body="", **place)


def indexed(root, *entries):
    with open_index(root / "data") as index:
        index.put(entries)
    return load_project(root)


def ids(project, typed, order="relevance", **filters):
    return [hit.id for hit in search(project, typed, Filters(**filters), order=order).hits]


def marked(snippet):
    return [text for text, is_found in snippet.parts() if is_found]


@pytest.fixture(scope="module")
def one_text(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("project"), article("a", "标题", TEXT))


@pytest.mark.parametrize(
    "typed",
    [
        *("房价", "竹", "竹园3", "3号楼", "3 号楼", "a股", "青竹园房价上涨", "昨天的房价", "房价，上涨"),
        *("房價", "台湾", "臺灣", "然後", "ＫＥＳＴＲＥＬ", "ｃ６００", "c600", "C6-00", "c6", "kestrel相机"),
        *("wh-1000xm4", "1000xm4", "iphone15", "1.5万", "battery", "towns", "cafe", "wifi", "3.5%"),
        *('"old town"', "“old town”", '"old town', "房价 -下跌", "下跌 OR 上涨", "房价 AND 上涨", "(房价)*"),
        *(
            "（房价 下跌）OR（相机 收盘）",
            "NOT 下跌 房价",
            "房价 AND NOT (上涨 镜头)",
            "房价 (镜头 OR -下跌)",
            "下跌|上涨",
        ),
    ],
)
def test_text_is_found(one_text, typed):
    assert ids(one_text, typed) == ["a"]
    assert matches(typed, TEXT)
    assert marked(search(one_text, typed).hits[0].snippet)


@pytest.mark.parametrize(
    "typed",
    [
        "价昨",
        "13号楼",
        "b股",
        "c60",
        "iphone 150",
        "est",
        '"town old"',
        "房价 -上涨",
        "房价 下跌",
        "",
        "房价 NOT 上涨",
        "房价 -（下跌 OR 上涨）",
        "(房价 下跌) OR (相机 镜头)",
        "房价 (下跌 OR NOT 相机)",
    ],
)
def test_text_is_not_found(one_text, typed):
    assert ids(one_text, typed) == []
    assert not matches(typed, TEXT)


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *((typed, "no_operand") for typed in ("房价 OR", "AND 房价", "房价 NOT", "房价 ()", "房价 OR OR 相机")),
        *((typed, "only_excludes") for typed in ("-下跌", "NOT (a b)", "房价 OR NOT 下跌")),
        ("（房价 OR 相机", "unclosed"),
        ("房价)", "unopened"),
        ("*", "no_word"),
        ("房价 OR site:daily", "nested_site"),
        ("(" * 9 + "房价" + ")" * 9, "too_deep"),
        ("房价 " * 5000, "too_long"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_query_that_cannot_be_understood_says_why(one_text, typed, code):
    with pytest.raises(QueryError) as refusal:
        search(one_text, typed)
    assert refusal.value.code == code


@given(
    st.text()
    | st.text('"*-:^(){}+, 房价竹的3acNOTR\x00\ud800½㎡İ')
    | st.lists(st.sampled_from(["房价", "下跌", "相机", "town", "(", ")", "OR", "NOT", "AND"])).map(" ".join)
)
@example("title: NEAR(a b)")
@example("a，" * 100)
@example("a b OR -(" * 8 + "青竹园房价上涨c600" + ")" * 8)
def test_index_and_watches_agree_on_any_query_that_is_understood(one_text, typed):
    with suppress(QueryError):
        assert bool(ids(one_text, typed)) == matches(typed, f"标题\n{TEXT}")


@pytest.fixture
def three_sites(make_project, tmp_path):
    groups = {"a": "财经", "b": "本地/区县、财经", "c": "[本地]"}
    site = "domain: news\nstart: [http://{}.example/]\ngroups: {}"
    make_project({f"sites/{name}.yaml": site.format(name, own) for name, own in groups.items()})
    late = datetime(2024, 3, 1, 16, tzinfo=UTC)  # midnight in Shanghai
    return indexed(
        tmp_path,
        article("a1", "地铁", at=late - timedelta(seconds=1), site="a"),
        article("a2", "=地铁", at=late, site="a"),
        article("b1", "地铁", at=late, site="b"),
        article("c1", "地铁", at=None, site="c"),
        article("c2", "轮渡", site="c"),
    )


def test_a_query_may_name_its_sites(three_sites):
    for typed in ("地铁 site:b,c", "(site:b OR site:c) AND 地铁", "地铁 -site:a", "地铁 site：b，c"):
        assert sorted(ids(three_sites, typed)) == ["b1", "c1"]
        assert [site for site in "abc" if matches(typed, "地铁", site)] == ["b", "c"]
    assert ids(three_sites, "地铁 site:b,c", site=["a", "b"]) == ["b1"]
    assert ids(three_sites, "地铁 site:b", site="a") == []
    with pytest.raises(GleaneryError, match="no site `d`"):
        search(three_sites, "地铁 site:d")


def test_a_group_stands_for_its_sites_and_those_of_the_groups_inside_it(three_sites):
    assert sorted(ids(three_sites, "地铁", group="本地")) == ["b1", "c1"]
    assert ids(three_sites, "地铁 -site:a", group="财经") == ids(three_sites, "", group="本地/区县") == ["b1"]
    assert ids(three_sites, "地铁", group="本地", site="a") == []
    assert ids(three_sites, "地铁", site=["b", *map(str, range(2000))]) == ["b1"]
    with pytest.raises(GleaneryError, match="no group `本埠`"):
        ids(three_sites, "地铁", group="本埠")


def test_mentions_and_exports_hold_every_copy_beyond_the_ranking_cap(three_sites, tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_RANKED", 2)
    with open_index(three_sites.data) as index:
        index.place([("b1", [], "a1")])
    found = service.mentions(three_sites, "地铁", Filters())
    assert (found.by_day(), found.by_site()) == ({date(2024, 3, 1): 1, date(2024, 3, 2): 2}, {"a": 2, "b": 1, "c": 1})
    export_hits(three_sites, "地铁", Filters(), "newest", path := tmp_path / "hits.csv")
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    exported = {row["id"]: (row["title"], row["original_id"]) for row in rows}
    assert exported == {"a1": ("地铁", ""), "a2": ("'=地铁", ""), "b1": ("地铁", "a1"), "c1": ("地铁", "")}
    monkeypatch.setattr(service, "MAX_EXPORTED", 3)
    with pytest.raises(GleaneryError, match="more than an export holds"):
        export_hits(three_sites, "地铁", Filters(), "newest", path)


def test_every_substring_of_a_name_finds_it(tmp_path):
    name = "万科金域蓝湾二期的观澜苑"
    project = indexed(tmp_path, product(name), product("Kestrel SoundPro ZX2048"))
    pieces = [name[start:end] for start in range(len(name)) for end in range(start + 1, len(name) + 1)]
    assert [piece for piece in pieces if ids(project, piece) != [name]] == []
    for piece in ("estre", "soundp", "204", "zx 2048", "x-204"):
        assert ids(project, piece) == ["Kestrel SoundPro ZX2048"], piece


def test_the_exact_model_comes_before_its_siblings(tmp_path):
    project = indexed(tmp_path, *map(product, ["相机 C6000", "相机 C6-00 专用皮套 黑色", "相机 C6-00", "相机 C7-00"]))
    assert ids(project, "c600") == ["相机 C6-00", "相机 C6-00 专用皮套 黑色", "相机 C6000"]


def test_headlines_come_first_then_the_fresh(tmp_path):
    old, body = NOW - timedelta(days=90), "今天的会议谈到了地铁和别的许多事情。"
    project = indexed(
        tmp_path,
        article("old", "会议", body, old),
        article("headline", "地铁开通", "新线路今天开通。", old - timedelta(days=1)),
        article("fresh", "会议", body),
    )
    assert ids(project, "地铁") == ["headline", "fresh", "old"]
    assert ids(project, "地铁", order="newest") == ["fresh", "old", "headline"]


def test_reprints_fold_into_the_earliest_copy_that_the_filters_allow(tmp_path):
    project = indexed(
        tmp_path, article("copy", "地铁地铁", site="wire"), article("first", "地铁"), article("other", "地铁")
    )
    with open_index(project.data) as index:
        index.place([("copy", ["交通"], "first"), ("first", ["交通"], None)])
    results = search(project, "地铁")
    assert ({hit.id: hit.copies for hit in results.hits}, results.total) == ({"first": 2, "other": 1}, 2)
    assert ids(project, "地铁", site="wire") == ["copy"]
    assert ids(project, "", topic="交通") == ["first"]
    assert ids(project, "地铁", topic="交") == []


def test_days_are_the_sites_own_and_an_undated_article_has_none(make_project, tmp_path):
    make_project({"sites/daily.yaml": "domain: news\ntimezone: Asia/Shanghai\nstart: [http://daily.example/]"})
    times = {
        "eve": datetime(2024, 2, 29, 15, 59, tzinfo=UTC),
        "day": datetime(2024, 2, 29, 16, tzinfo=UTC),
        "none": None,
    }
    project = indexed(tmp_path, *(article(name, "地铁", at=at) for name, at in times.items()))
    assert ids(project, "地铁", since=date(2024, 3, 1), until=date(2024, 3, 1)) == ["day"]
    assert ids(project, "地铁", until=date(2024, 2, 29)) == ["eve"]
    assert ids(project, "地铁", since=date.max) == []
    assert [hit.id for hit in search(project, "地铁").hits if not hit.published_at] == ["none"]


def test_pages_share_no_hit_and_a_cap_keeps_the_latest(tmp_path, monkeypatch):
    project = indexed(tmp_path, *(article(str(age), "地铁", at=NOW - timedelta(days=age)) for age in range(30)))
    pages = [search(project, "地铁", offset=offset, limit=12) for offset in (0, 12, 24, 36)]
    assert [hit.id for page in pages for hit in page.hits] == [str(age) for age in range(30)]
    assert {(page.total, page.is_capped) for page in pages} == {(30, False)}
    monkeypatch.setattr(ranking, "MAX_RANKED", 3)
    assert (ids(project, "地铁"), search(project, "地铁").is_capped) == (["0", "1", "2"], True)


def test_a_passage_marks_the_text_as_it_is_written():
    text = "㎡ﬁ" + "无关的话。" * 60 + "这里的<b>房\u200b價</b>与Ｃ６-００相机。" + "别的话。" * 60
    snippet = passage(text, parse_query("房价 c6-00").words)
    assert marked(snippet) == ["房\u200b價", "Ｃ６-００"]
    assert snippet.text[0] == snippet.text[-1] == "…"
    assert "<b>" in snippet.text


def test_replaced_words_leave_nothing_behind(tmp_path):
    indexed(tmp_path, article("a", "地铁"), article("b", "地铁"))
    project = indexed(
        tmp_path, article("b", "地铁", at=NOW - timedelta(days=3)), article("c", "公交"), article("a", "轮渡")
    )
    assert (ids(project, "地铁"), ids(project, "轮渡"), ids(project, "公交")) == (["b"], ["a"], ["c"])


def test_threads_and_processes_write_a_new_index_at_once(tmp_path):
    def write(writer):
        for number in range(10):
            indexed(tmp_path, article(f"{writer}-{number}", "地铁"), article("shared", f"地铁 {writer}"))

    processes = [multiprocessing.get_context("fork").Process(target=write, args=[name]) for name in "ab"]
    for process in processes:
        process.start()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "cde"))
    for process in processes:
        process.join()
    project = load_project(tmp_path)
    assert search(project, "地铁").total == 51
    assert sum(search(project, writer).total for writer in "abcde") == 1


def test_a_newer_format_is_refused(tmp_path):
    project = indexed(tmp_path)
    with closing(sqlite3.connect(index_path(project.data))) as connection:
        connection.execute("pragma user_version = 99")
    with pytest.raises(GleaneryError, match="format 99"):
        search(project, "地铁")


def test_the_end_of_a_long_text_and_of_a_long_query_count(tmp_path):
    project = indexed(tmp_path, article("long", "年度报告", "正文。" * 17_000 + "附录"))
    assert ids(project, "附录") == ["long"]
    assert ids(project, " OR ".join([*"甲乙丙丁戊己庚辛壬癸子丑寅卯", "附录"])) == ["long"]
