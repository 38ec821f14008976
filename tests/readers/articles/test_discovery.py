"""Which links of invented pages and feeds the reader follows."""

import gzip
from datetime import UTC, datetime

import pytest

from gleanery.crawl.reading import PageKind, Role, Snapshot
from gleanery.crawl.request import Request
from gleanery.project.folder import load_project
from gleanery.readers.factory import reader_for

SITE = "http://news.example"
NOW = datetime(2024, 6, 1, tzinfo=UTC)
HEADLINE = "云岫县丰收节在稻田里开幕"
ARTICLE = (
    f"<title>{HEADLINE}</title><h1>{HEADLINE}</h1><div>2024-05-13 09:16</div><div>"
    f"<p>{'农户带着新米赶来，摆起集市。' * 4}</p>%s</div>"
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    root = tmp_path_factory.mktemp("news")
    (root / "sites").mkdir()
    (root / "sites" / "paper.yaml").write_text(f"domain: news\nstart: [{SITE}/]\nnews: {{back_days: 30}}\n")
    project = load_project(root)
    reader = reader_for(project, project.select()[0])

    def read(path, body):
        request, content = Request(SITE + path), body if isinstance(body, bytes) else body.encode()
        return reader(Snapshot(request.key, request, request.url, 200, "", content, "", NOW, NOW), lambda _: None)

    return read


def paths(reading, role):
    return [link.request.url.removeprefix(SITE) for link in reading.links if link.role is role]


def items(*hrefs):
    return "<ul>" + "".join(f'<li><a href="{href}">{HEADLINE}</a></li>' for href in hrefs) + "</ul>"


def test_links_are_judged_by_text_and_by_the_shapes_that_headlines_have(read):
    menu = {
        "/sports/": "体育",
        "/col/col12345/index.html": "要闻",
        "/opinion/": "评论",
        "/bbs/": "社区",
        "/2023/05/": "五月",
    }
    menu |= {
        "/user/login.jsp": "会员",
        "/tags/rice": "水稻",
        "/x/77": "图集",
        "/files/a.pdf": HEADLINE,
        "/comment/9": HEADLINE,
    }
    page = "".join(f'<a href="{href}">{text}</a>' for href, text in menu.items())
    reading = read(
        "/", page + items("/x/71", "/x/72", "/2024/05/30/how-to-login-to-the-forum", "/2024/01/02/old-news-of-winter")
    )
    assert sorted(paths(reading, Role.RECORD)) == ["/2024/05/30/how-to-login-to-the-forum", "/x/71", "/x/72", "/x/77"]
    assert paths(reading, Role.SECTION) == ["/sports/", "/col/col12345/index.html", "/opinion/", "/robots.txt"]


def test_short_headlines_are_told_from_sections_by_their_dates(read):
    rows = "".join(f'<li><a href="/n/{n}.html">停水通知</a> 2024-05-2{n}</li>' for n in range(1, 5))
    assert len(paths(read("/n/", f"<title>通知_青澜网</title><ul>{rows}</ul>"), Role.RECORD)) == 4


def test_section_is_given_to_its_own_list_and_not_to_the_ranking(read):
    page = f'<a href="/list?c=1">体育</a><div>{items("/a?id=101", "/a?id=102")}</div>'
    reading = read("/list?c=1", page + f'<div class="rank">{items("/a?id=201", "/a?id=202", "/a?id=203")}</div>')
    assert reading.extraction["leads"] == [[Request(f"{SITE}/a?id={n}").key, "体育", ""] for n in (101, 102)]


@pytest.mark.parametrize(
    "body",
    [
        '<rss><channel><link>/</link><item><link>/a/10001.html</link></item><item><link>/a/9.html</link>'
        "<pubDate>Mon, 01 Jan 2024 08:00:00 GMT</pubDate></item></channel></rss>",
        '<?xml version="1.0" encoding="gb2312"?><rss><item><title>稻田 & 集市</title><link>/a/10001.html</link>'
        '</item>'.encode("gbk"),
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/e"/>'
        '<link href="/a/10001.html"/></entry></feed>',
        gzip.compress(b"<urlset><url><loc>/sports/</loc></url><url><loc>/a/10001.html</loc></url></urlset>", mtime=0),
        '{"data": {"list": [{"title": "集市", "url": "/a/10001.html"}]}}',
        '<p>列表</p><script type="text/xml"><record><![CDATA[<li><a href="/a/10001.html">集市</a></li>]]>'
        '</record></script>',
        '<div id="app"></div><script>var data = {"items": [{"title": "集市", "url": "/a/10001.html"}]}</script>',
    ],
    ids=["rss", "broken rss", "atom", "sitemap", "json", "markup in a script", "data in a script"],
)  # fmt: skip
def test_articles_are_found_in_feeds_and_data(read, body):
    reading = read("/list", body)
    assert (reading.kind, paths(reading, Role.RECORD)) == (PageKind.LIST, ["/a/10001.html"])


@pytest.mark.parametrize(
    ("path", "links", "key", "following"),
    [
        ("/a/10001.html", {"10001_2.html": "2", "10001_3.html": "3"}, "article", ["/a/10001_2.html"]),
        ("/a/10001_2.html", {"10001.html": "1", "10001_3.html": "下一页"}, "part", ["/a/10001_3.html"]),
        ("/t2024_51.htm", {"t2024_51_1.htm": "下一页"}, "article", ["/t2024_51_1.htm"]),
        ("/t2024_51_1.htm", {"t2024_51.htm": "上一页"}, "part", []),
        ("/a/10001-1.html", {"10001-2.html": "下一页"}, "article", ["/a/10001-2.html"]),
        ("/show?id=10001", {"?id=10001&page=1": "1", "?id=10001&page=2": "2"}, "article", ["/show?id=10001&page=2"]),
        ("/show?id=10001&page=2", {"?id=10001&page=1": "上一页"}, "part", []),
        ("/show?id=10001", {"?id=10001&currentPage=2": "下一頁"}, "article", ["/show?id=10001&currentPage=2"]),
        ("/show?id=10001&currentPage=2", {"?id=10001&currentPage=1": "上一頁"}, "part", []),
        ("/a/10001.html?gclid=x1", {"10001_2.html": "2"}, "article", ["/a/10001_2.html"]),
        ("/a/17.html", {"16.html": "上一篇", "18.html": "下一篇"}, "article", []),
        ("/a/17", {"16": "Previous", "18": "Next"}, "article", []),
        ("/a/10001.html", {"10002.html": "下一页"}, "article", []),
        ("/a/10001.html", {"/a/10001/more.html": "下一页", "#": "1"}, "article", ["/a/10001/more.html"]),
    ],
)
def test_pages_of_one_article_are_told_from_its_neighbours(read, path, links, key, following):
    reading = read(path, ARTICLE % " ".join(f'<a href="{href}">{text}</a>' for href, text in links.items()))
    assert (list(reading.extraction), paths(reading, Role.PART)) == ([key], following)


def test_only_recent_articles_are_watched_for_corrections(read):
    assert read("/a/10001.html", ARTICLE % "").is_settled
    assert not read("/a/10001.html", (ARTICLE % "").replace("05-13", "05-31")).is_settled


def test_error_page_is_dead_and_a_wall_blocks(read):
    assert read("/a/10001.html", "<title>提示</title><h1>您访问的文章不存在或已被删除</h1>").kind is PageKind.DEAD
    assert read("/a/10001.html", "<title>提示</title><p>访问过于频繁，请稍后再试。</p>").kind is PageKind.BLOCKED
