"""Tiny invented news sites, on which a page can be read right only with the help of the others."""

from datetime import datetime

from gleanery.crawl.summary import CrawlStatus
from gleanery.demo.server import Response, serving
from gleanery.readers.preview import preview_site
from gleanery.steps.web_tables import last_crawl
from tests.readers.articles.test_site_crawls import desk_for

PLACES = ["东山", "西河", "南岭", "北港", "中洲", "白沙", "青石", "红桥"]
TITLES = [f"{place}镇果园今年迎来好收成" for place in PLACES]


def prose(name):
    opening = f"<p>{name}的消息传来，附近的村民都赶来帮忙，大家一直忙到天黑。</p>"
    return f"{opening}<p>据介绍，{name}之后还会有新的安排，详情将另行公布。</p>"


def page(title, body):
    return f"<html><title>{title}</title><body>{body}</body></html>"


def article(title, byline="2025-03-07 09:00", body="", trail=""):
    return page(title, f'{trail}<h1>{title}</h1><p class="info">{byline}</p><div>{body or prose(title)}</div>')


def rows(numbers):
    return "<ul>" + "".join(f'<li><a href="/n/{10000 + n}.html">{TITLES[n]}</a></li>' for n in numbers) + "</ul>"


def crawled(root, pages):
    def site(request):
        return Response(pages[request.target]) if request.target in pages else Response("", status=404)

    with desk_for(root, site) as desk:
        desk.run()
    return {title: each.values for title, each in desk.articles().items()}, last_crawl(desk.partition)


def test_hidden_sections_are_reached_and_the_sites_own_pages_left_out(tmp_path):
    trail = '<div><a href="/">首页</a> &gt; <a href="/farm.html">农事</a></div>'
    pages = {f"/n/{10000 + n}.html": article(title, trail=trail) for n, title in enumerate(TITLES)} | {
        "/": page("果乡报", f'<a href="/history.html">沿革</a>{rows(range(4))}'),
        "/history.html": article("果乡报创刊以来的四十年"),
        "/farm.html": page("农事", rows([4, 5])),
        "/sitemap.xml": "<urlset><url><loc>/town.html</loc></url></urlset>",
        "/town.html": page("乡镇", rows([6, 7])),
    }
    assert set(crawled(tmp_path, pages)[0]) == set(TITLES)


def test_a_briefly_named_picture_at_an_articles_address_is_an_article(tmp_path):
    picture = article("果园图", "", '<img src="/map.jpg" width="600" height="400">')
    pages = {f"/n/{n}.html": article(TITLES[n]) for n in range(4)} | {
        "/": page("果乡报", rows(range(4)).replace("/1000", "/") + '<a href="/more.html">更多</a>'),
        "/more.html": page("图片", '<p><a href="/n/9.html">果园图</a> <a href="/">首页</a></p>'),
        "/n/9.html": picture,
    }
    assert set(crawled(tmp_path, pages)[0]) == {*TITLES[:4], "果园图"}


def test_other_articles_settle_the_date_order_and_the_authors_place(tmp_path):
    bylines = [("25/03/2025", f"作者：{place}客") for place in PLACES[:4]] + [("04/03/2025", "简秋实")]
    pages = {"/": page("果乡报", rows(range(5)))} | {
        f"/n/{10000 + n}.html": article(TITLES[n], f'<b>{day}</b></p><p class="who">{author}')
        for n, (day, author) in enumerate(bylines)
    }
    last = crawled(tmp_path, pages)[0][TITLES[4]]
    assert (last["published_at"], last["author"]) == (datetime.fromisoformat("2025-03-04T00:00+08:00"), "简秋实")


def test_a_feed_stands_in_for_shells_and_sharpens_a_day(tmp_path):
    items = "".join(
        f"<item><title>{TITLES[n]}</title><link>/n/{10000 + n}.html</link><pubDate>07 Mar 2025 18:40 +0800</pubDate>"
        f"<content:encoded><![CDATA[{prose(PLACES[n])}]]></content:encoded></item>"
        for n in range(2)
    )
    articles, crawl = crawled(
        tmp_path,
        {
            "/": f'<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>',
            "/n/10000.html": page("果乡报", '<div id="app"></div><script src="/app.js"></script>'),
            "/n/10001.html": article(TITLES[1], "2025-03-07"),
        },
    )
    assert articles[TITLES[0]]["text"].startswith("东山的消息传来")
    assert articles[TITLES[1]]["text"].startswith(TITLES[1])
    assert [(each["published_at"].minute, each["published_precision"]) for each in articles.values()] == [
        (40, "time")
    ] * 2
    assert crawl.status is CrawlStatus.COMPLETE
    assert not any(each.get("is_summary") for each in articles.values())


def test_a_summary_in_a_feed_does_not_pass_for_the_whole_text(tmp_path):
    texts = ["<summary>东山的苹果熟了。</summary>", "<content>西岭的梨也熟了，果农说 […]</content>"]
    entries = "".join(
        f'<entry><title>{TITLES[n]}</title><link href="/n/{10000 + n}.html"/>{texts[n]}</entry>' for n in range(2)
    )
    shell = page("果乡报", '<div id="app"></div><script src="/app.js"></script>')
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
    articles, crawl = crawled(tmp_path, {"/": feed, "/n/10000.html": shell, "/n/10001.html": shell})
    assert [articles[title]["is_summary"] for title in TITLES[:2]] == [True, True]
    assert crawl.status is CrawlStatus.INCOMPLETE


def test_adding_a_feed_allows_the_host_of_its_entries(tmp_path):
    with serving(lambda _: Response(article(TITLES[0]))) as paper:
        feed = f"<rss><channel><item><title>{TITLES[0]}</title><link>{paper}/n/10000.html</link></item></channel></rss>"
        with serving(lambda _: Response(feed)) as feeds:
            preview = preview_site(tmp_path, f"{feeds}/rss.xml", "news")
    assert preview.hosts == [paper.removeprefix("http://")]
    assert preview.pages[-1].records[0]["title"] == TITLES[0]
