"""Invented news sites and pages with little markup and short texts."""

from zoneinfo import ZoneInfo

import pytest

from gleanery.demo.server import Response
from gleanery.observations.records import current_records
from gleanery.page.parse import parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import read_news_page
from gleanery.readers.articles.vocabulary import compile_vocabulary
from gleanery.steps.articles import make_articles
from gleanery.steps.snapshots import crawl_partition

WORDS = compile_vocabulary(load_domain("news"))
TITLE = "青澜大桥今日正式通车"
HEADING = f"<h1>{TITLE}</h1>"
TEXT = "历时三年建设的青澜大桥今天上午正式通车，两岸通行时间缩短至十分钟。"
MORE = "大桥设双向六车道，两侧另有人行道。"
BODY = f"<p>{TEXT}</p><p>{MORE}</p>"
COMMENTS = "".join(f"<div><b>网友{n}</b> 2024-05-14 10:0{n}<p>{TEXT}</p></div>" for n in range(4))
HEADLINES = "".join(f'<li><a href="/{n}">云岫县第{n}届丰收节在稻田里开幕</a></li>' for n in range(9))


def read(body):
    title = body.partition("<h1>")[2].partition("<")[0]
    page = parse_page(f"<html><title>{title}_青澜网</title><body>{body}</body></html>".encode(), "")
    return read_news_page(page, WORDS, PageClock(ZoneInfo("Asia/Shanghai")))


@pytest.mark.parametrize(
    ("body", "day"),
    [
        ("<p>2024年5月13日</p><p>大桥今天通车。</p>", "2024-05-13"),
        (f"<p>2024-05-13 星期一</p>{BODY}", "2024-05-13"),
        (f"<p>2024-05-13</p>{BODY}{COMMENTS}", "2024-05-13"),
        (f"<div>时间：24-05-13 08:00 点击：5</div>{BODY}", "2024-05-13"),
        (f"{BODY}<p>青澜市交通局</p><p>二〇二四年五月十三日</p>", "2024-05-13"),
        (f"{BODY}<div>本文发表于 2024-05-13，作者 云舒</div>", "2024-05-13"),
        (f"{BODY}<p>报名截止日期：</p><p>2024年5月13日</p>", ""),
        (f"<p>{TEXT}</p><h3>热点</h3><ul>{HEADLINES}</ul>", ""),
    ],
)
def test_a_plain_article_has_the_date_that_it_states(body, day):
    shown = read(HEADING + body)
    assert (shown.kind, shown.article.published_at[:10]) == ("article", day)


def test_the_time_of_publication_under_the_body_is_not_part_of_it():
    assert read(f"{HEADING}{BODY}<p>发布时间：2024-05-13 09:11</p>").article.text == f"{TEXT}\n{MORE}"


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>联系我们</h1>{BODY * 2}",
        "<h1>抱歉，页面已经不存在了</h1><p>您要找的页面可能已被删除，或者网址有误，请返回首页重新查找。</p>",
        f"<h1>标签：大桥</h1>{BODY * 2}",
        f"<h1>云鹊 K20 Pro 手机</h1><p>¥1299</p><button>加入购物车</button>{BODY * 2}",
        HEADING + COMMENTS,
        "<h1>本地</h1>" + f'<a href="/1">{TITLE}</a><p>{TEXT * 2}</p>' * 4,
        f"<h1>青澜大桥建设专题报道</h1><p>{MORE}</p><ul>{HEADLINES}</ul>",
    ],
    ids=["contact", "error", "tag", "product", "comments", "teasers", "special"],
)
def test_prose_under_a_heading_does_not_make_an_article(body):
    assert read(body).kind != "article"


@pytest.fixture
def articles_of(serve, make_project):
    def crawl(pages):
        def app(asked):
            page = pages.get(asked.target)
            return Response(page.replace("HOME", address)) if page else Response("", status=404)

        address = serve(app)
        project = make_project({"sites/paper.yaml": f"domain: news\nstart: [{address}/]\ncrawl: {{delay_s: 0}}"})
        assert crawl_partition(project, project.partition("all/paper")).figures["dead"] == 0  # robots.txt is no link
        make_articles(project, project.partition("all/paper"))
        return {each.values["title"]: each.values for each in current_records(project, "news", "article")}

    return crawl


def article(title):
    return f"<title>{title}</title><h1>{title}</h1><p>2024-05-13 09:00</p>{BODY}"


@pytest.mark.parametrize("title", ["通车{}", TITLE + "{}"])
def test_a_sections_bare_pages_lead_to_all_of_its_articles(articles_of, title):
    def index(*numbers):
        rows = "".join(f'<li><a href="/local/{n}.html">{title.format(n)}</a></li>' for n in numbers)
        return f'<title>本地</title><h1>本地</h1><ul>{rows}</ul><a href="index_2.html">下一页</a>'

    pages = {"/": '<a href="/local/">本地</a>', "/local/": index(1, 2, 3), "/local/index_2.html": index(4)}
    found = articles_of(pages | {f"/local/{n}.html": article(title.format(n)) for n in (1, 2, 3, 4)})
    assert {name: each.get("section") for name, each in found.items()} == {title.format(n): "本地" for n in range(1, 5)}


def test_a_lone_headline_leads_to_its_article_behind_an_index_script(articles_of):
    address = "/index.php?a=show&id=3"
    assert list(articles_of({"/": f'<a href="{address}">{TITLE}</a>', address: article(TITLE)})) == [TITLE]


def test_a_site_without_links_is_read_from_its_unannounced_sitemap(articles_of):
    sitemap = "<urlset><url><loc>HOME/s/1.html</loc></url></urlset>"
    assert list(articles_of({"/": "<h1>晚报</h1>", "/sitemap.xml": sitemap, "/s/1.html": article(TITLE)})) == [TITLE]


def test_a_short_last_page_without_a_pager_is_joined(articles_of):
    pages = {
        "/": f'<a href="/read?id=1">{TITLE}</a>',
        "/read?id=1": article(TITLE) + '<a href="?id=1&page=2">下一页</a>',
        "/read?id=1&page=2": f"<title>{TITLE}</title>{HEADING}<div>（完）谢谢阅读，再见</div>",
    }
    assert articles_of(pages)[TITLE]["text"].endswith("再见")


@pytest.mark.parametrize("address", ["/p/{}", "/?p={}"])
def test_a_small_number_under_the_home_page_is_an_articles_and_not_a_pages(articles_of, address):
    titles = {address.format(n): f"{TITLE}{n}" for n in (1, 2, 3)}
    pages = {path: '<a href="/">首页</a>' + article(title) for path, title in titles.items()}
    home = "".join(f'<p><a href="{path}">{title}</a></p>' for path, title in titles.items())
    assert sorted(articles_of({"/": home, **pages})) == list(titles.values())


@pytest.mark.parametrize("tracking", ["utm_source=home", "from=rss"])
def test_pages_are_joined_without_their_count_whatever_a_link_tracks(articles_of, tracking):
    first = article(TITLE) + '<p>共2页: [1] <a href="/a/10001_2.html">[2]</a></p>'
    last = f'<title>{TITLE}</title>{HEADING}<p>大桥全天免费通行。</p><p>第2页/共2页</p><a href="10001.html">上一页</a>'
    pages = {f"/a/10001.html?{tracking}": first, "/a/10001.html": first, "/a/10001_2.html": last}
    found = articles_of({"/": f'<a href="/a/10001.html?{tracking}">{TITLE}</a>', **pages})
    assert found[TITLE]["text"] == f"{TEXT}\n{MORE}\n大桥全天免费通行。"
