"""Invented feeds and sitemaps with the faults that real ones have."""

import random
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from gleanery.readers.articles.discovery.feeds import read_feed
from gleanery.readers.articles.published import PageClock

SITE = "http://daily.example"
CLOCK = PageClock(ZoneInfo("Asia/Shanghai"), datetime(2026, 1, 1, tzinfo=UTC))
ITEM = "<item><title>稻田丰收节</title><link>/n/70001.html</link></item>"


def read(body):
    return read_feed(body if isinstance(body, bytes) else body.encode(), f"{SITE}/rss/top.xml", "text/xml", CLOCK)


def rss(items):
    return f'<rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>云岫日报</title>{items}</channel></rss>'


def atom(entry, attributes=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}><entry>{entry}</entry></feed>'


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        (rss("<item><title>a&mdash;b</title></item><item><link>/v?k=1&amp;id=5</link></item>"), ["/v?k=1&id=5"]),
        (rss("<item><link>/v?k=1&copy=5</link></item><item><link><![CDATA[/v?a&b]]></link></item>"),
         ["/v?k=1&copy=5", "/v?a&b"]),
        (rss("<item><title>&#xD800;&#99999999999;</title><link>/a</link></item>"), ["/a"]),
        (atom('<link href="mill"/>', 'xml:base="/town/"'), ["/town/mill"]),
        (atom('<source><link href="http://wire.example/"/></source><link href="/a"/><link href="/a/en"/>'), ["/a"]),
        (rss("<item><image><link>/</link></image><link>/a</link></item>"), ["/a"]),
        (rss(f"<item><guid>8841</guid></item><item><guid>{SITE}/a</guid></item>"), ["/a"]),
        ('<urlset xmlns:x="http://www.w3.org/1999/xhtml" xmlns:i="urn:i"><url><x:link rel="alternate" href="/e/70001"/>'
         "<i:image><i:loc>/70001.jpg</i:loc></i:image><loc>/show?c=2&id=70001</loc></url></urlset>",
         ["/show?c=2&id=70001"]),
    ],
    ids=["entity", "ampersand", "no character", "base", "source", "image", "guid", "sitemap"],
)  # fmt: skip
def test_an_entry_leads_to_its_own_address(body, paths):
    assert [lead.url for lead in read(body).leads] == [SITE + path for path in paths]


@pytest.mark.parametrize(
    "body",
    [
        f'<!-- a > b --><!DOCTYPE rss [<!ENTITY mdash "&#8212;">]>{rss(ITEM)}',
        f'<?xml version="1.0" encoding="UTF-16"?>{rss(ITEM)}'.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="gb2312"?>{rss(ITEM)}'.encode("gbk"),
        f'<?xml version="1.0" encoding="gb2312"?>{rss(ITEM)}',
    ],
    ids=["doctype", "utf-16", "gbk", "wrong label"],
)
def test_a_feed_is_known_after_any_prolog(body):
    assert [lead.text for lead in read(body).leads] == ["稻田丰收节"]


@pytest.mark.parametrize(
    ("element", "published_at"),
    [
        ("<pubDate>Fri, 07 Mar 25 18:40:00 -0500</pubDate>", "2025-03-07T18:40:00-05:00"),
        ("<pubDate>07 Mar 2025 18:40 UT</pubDate>", "2025-03-07T18:40:00+00:00"),
        ("<pubDate>07 Mar 2025 18:40 AEDT</pubDate>", "2025-03-07T18:40:00+11:00"),
        ("<pubDate>Fri, 07 Mar 2025 18:40:00 CST</pubDate>", "2025-03-07T18:40:00+08:00"),
        ("<dc:date>2025-03-07 18:40</dc:date>", "2025-03-07T18:40:00+08:00"),
        ("<pubDate>07 Mar 2025 18:40 IST</pubDate>", "2025-03-07T00:00:00+08:00"),
    ],
)
def test_a_feeds_time_is_read_in_its_zone_or_cut_to_the_day(element, published_at):
    (lead,) = read(rss(f"<item><link>/a</link>{element}</item>")).leads
    assert (lead.day, lead.published_at) == (date(2025, 3, 7), published_at)


def test_a_change_is_not_a_publication():
    (lead,) = read(atom('<link href="/a"/><updated>2025-03-07T10:00:00Z</updated>')).leads
    assert (lead.day, lead.published_at) == (date(2025, 3, 7), "")


@pytest.mark.parametrize("declaration", ["", 'xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"'])
def test_a_news_sitemap_gives_title_and_time(declaration):
    news = "<n:news><n:publication_date>2025-03-07T10:00:00Z</n:publication_date><n:title>集市</n:title></n:news>"
    (lead,) = read(f"<urlset {declaration}><url><loc>/fair</loc>{news}</url></urlset>").leads
    assert (lead.text, lead.published_at) == ("集市", "2025-03-07T10:00:00+00:00")


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        ([f"post-{number}" for number in range(1, 12)], ["post-11", "post-10", "post-9"]),
        (["2025-01", "2024-12", "2024-11", "2018-12"], ["2025-01", "2024-12", "2024-11"]),
        (["tags-9", "news-1", "news-2", "news-3", "news"], ["news", "news-3", "news-2"]),
    ],
)
def test_the_newest_sitemaps_of_an_undated_index_are_read(names, chosen):
    entries = "".join(f"<sitemap><loc>/{name}.xml</loc></sitemap>" for name in names)
    assert read(f"<sitemapindex>{entries}</sitemapindex>").sitemaps == [f"{SITE}/{name}.xml" for name in chosen]


def test_a_feed_never_reads_a_file(tmp_path):
    (path := tmp_path / "other.xml").write_text(rss(ITEM))
    assert read(str(path)) is None
    assert read(f'<!DOCTYPE rss [<!ENTITY other SYSTEM "{path.as_uri()}">]>{rss("&other;")}').leads == []


def test_a_feed_that_cannot_be_parsed_says_so():
    assert "markup is broken" in read("<rss><item></width></item>").error


def test_jumbled_markup_raises_nothing():
    tags = "item entry link title image source author name guid category textinput content width url loc".split()  # noqa: SIM905
    pieces = [form.format(tag) for tag in tags for form in ("<{}>", "</{}>", "<{}/>")]
    pieces += ["&", "&#0;", "<![CDATA[", "<![x", "<!", "/a", "http://[", '<link href="/b"/>', "<item>"]
    chance = random.Random(1)
    for _ in range(300):
        body = chance.choice(["<rss>", "<feed>", "<urlset>"]) + "".join(chance.choices(pieces, k=12))
        assert all(lead.url.startswith(SITE) for lead in read(body).leads)


def test_a_text_sitemap_gives_its_newest_articles_first_and_its_other_pages():
    paths = ["/", "/local/", "/a/10001.html", "/a/10002.html"]
    feed = read("\ufeff" + "".join(f"https://paper.example{path}\r\n" for path in paths))
    assert [lead.url for lead in feed.leads] == [f"https://paper.example{path}" for path in paths[:1:-1]]
    assert feed.pages == ["https://paper.example/local/"]
