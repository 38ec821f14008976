"""Invented sites whose odd pages are read right only with the help of their siblings."""

import json
import random

import pytest

from gleanery.crawl.reading import PageKind
from gleanery.crawl.storage.listing import fetch_log
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode
from gleanery.crawl.walk import walk
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.page.structure import marks_of, structure_of
from gleanery.readers.factory import reader_for
from gleanery.steps.snapshots import crawl_partition
from gleanery.templates.judge import judge_saved_pages
from gleanery.templates.site_model import PageType, learn_site_model

ESTATES = ["澜溪花园", "砚山府", "鹿鸣苑", "杉湖湾", "青禾里", "云栖居", "望潮台"]
HEADLINES = [f"杉湖区第{n}座跨河步行桥今天正式向市民开放" for n in "一二三四五六七八"]
PROSE = "桥面宽六米，两侧设有休息平台，附近居民过河不必再绕行两公里。建设单位表示，沿河步道也将在年内连通。" * 3
NOTICES = [
    "<h3>系统错误：数据同步中</h3><p>请过一会儿再来。</p>",
    "<center>502 Bad Gateway</center><hr><center>edge</center>",
    "<script>alert('参数错误');history.back()</script>",
]


def framed(content):
    return f"<div class=top><span class=logo>云岚</span></div>{content}<div class=foot>云岚</div>"


class Site:
    def __init__(self, serve, make_project, domain, pages):
        self.pages = pages
        url = serve(lambda asked: Response(pages[asked.target]) if asked.target in pages else NOT_FOUND)
        self.url, self.project = url, make_project({"sites/a.yaml": f"domain: {domain}\nstart: ['{url}/']\n"})
        self.partition = self.project.partition("all/a")

    def crawl(self, mode=CrawlMode.FULL):
        return crawl_partition(self.project, self.partition, mode).figures

    def readings(self, version=""):
        reader = reader_for(self.project, self.partition)
        reader.version += version
        with open_store(self.partition) as store:
            judge_saved_pages(store, reader)
            return {each.url.removeprefix(self.url): each.reading for each in walk(store, self.partition, reader)}

    def failed(self):
        with open_store(self.partition) as store:
            return [row["url"].removeprefix(self.url) for row in fetch_log(store, "failed")]


@pytest.fixture
def site(serve, make_project):
    return lambda domain, pages: Site(serve, make_project, domain, pages)


def bureau():
    def cards(numbers, pager):
        items = "".join(
            f"<div class=estate><span class=area>所在区：河西区</span>"
            f"<a class=name href='/p/{100 + n}'>{ESTATES[n]}</a>"
            f"<span class=by>开发商：远山{n}置业有限公司</span><span class=at>项目地址：鹿鸣路{n}号</span></div>"
            for n in numbers
        )
        return framed(f"<h2>楼盘列表</h2><div class=estates>{items}</div><p class=pager>{pager}</p>")

    def estate(n):
        return framed(
            f"<table class=facts><tr><th>项目名称<td>{ESTATES[n]}<a href='/map?id={n}'>看位置</a>"
            f"<tr><th>开发商<td>远山{n}置业有限公司"
            "<tr><th>所在区<td><span>云岚</span> <a href='/hexi'>河西区</a></table>"
        )

    return {
        "/": cards(range(3), "<a href='/?page=2'>下一页</a>"),
        "/?page=2": cards(range(3, 6), "<a href='/?page=3'>下一页</a>"),
        "/?page=3": cards([6], "<a href='/?page=2'>上一页</a>"),
        **{f"/p/{100 + n}": estate(n) for n in range(7)},
    }


def rows(reading):
    return [row for table in reading.extraction["tables"] for row in table["rows"]]


def test_a_lone_card_is_a_list_and_furniture_is_no_value(site, cli):
    site = site("real_estate", bureau())
    assert site.crawl()["status"] == "complete"
    readings = site.readings()
    assert readings["/?page=3"].kind is PageKind.LIST
    assert rows(readings["/?page=3"]) == [["河西区", "望潮台", "远山6置业有限公司", "鹿鸣路6号"]]
    assert rows(readings["/p/106"]) == [["望潮台", "远山6置业有限公司", "云岚 河西区"]]
    assert site.readings(version="newer") == readings

    site.pages["/p/101"] += "<!-- served again -->"
    assert site.crawl()["changed"] == 0
    assert site.readings() == readings

    groups = json.loads(cli("templates", "--project", site.project.root, "--json").stdout)["groups"]
    assert [(group["kind"], group["pages"], group["furniture"]) for group in groups] == [
        ("detail", 7, ["看位置"]),
        ("list", 3, []),
    ]
    assert "groups of pages" in cli("templates", "--project", site.project.root).stdout


@pytest.mark.parametrize("notice", [framed(NOTICES[0]), *NOTICES[1:]])
def test_a_notice_is_a_failed_visit_and_the_last_good_version_stays(site, notice):
    site = site("real_estate", bureau() | {"/p/100": notice})
    assert site.crawl()["status"] == "incomplete"
    assert site.failed() == ["/p/100"]
    site.pages |= bureau() | {"/p/101": notice}
    assert site.crawl()["status"] == "incomplete"
    assert site.failed() == ["/p/101"]
    assert [rows(site.readings()[path])[0][0] for path in ("/p/100", "/p/101")] == ESTATES[:2]


def test_a_shops_short_and_empty_lists_sell_nothing(site):
    def category(name, numbers):
        cards = "".join(
            f"<li class=card><a href='/item/{n}'>青瓷盖碗{n}号套装</a><span class=price>￥{n}.00</span></li>"
            for n in numbers
        )
        menu = "".join(f"<a href='/c/{n}'>分类{n}</a> " for n in range(1, 4))
        return framed(f"<nav>{menu}</nav><h1 class=cat>{name}</h1><div class=bar>排序</div><ul class=grid>{cards}</ul>")

    def product(n, rest="<p class=code>商品编号：QC-{n}</p><button class=buy>加入购物车</button>"):
        price = f"<p class=cost>售价：￥{n}.00</p>{rest.format(n=n)}"
        return framed(f"<div class=goods><h1>青瓷盖碗{n}号套装</h1>{price}</div>")

    pages = {"/": category("全部", range(11, 14)), "/c/1": category("茶具", range(13, 17))}
    pages |= {"/c/2": category("酒具", [17]), "/c/3": category("香具", [])}
    site = site("products", pages | {f"/item/{n}": product(n) for n in range(11, 18)})
    site.crawl()
    readings = site.readings()
    assert {path for path, each in readings.items() if "offer" in each.extraction} == {
        f"/item/{n}" for n in range(11, 18)
    }
    assert readings["/c/2"].kind is readings["/c/3"].kind is PageKind.LIST


def test_a_picture_among_articles_is_one_in_a_poll_too(site):
    def index(count):
        links = (f"<li><a href='/x{n}y/c10a2000{n}/page.html'>{HEADLINES[n]}</a></li>" for n in range(count))
        return framed(f"<ul class=news>{''.join(links)}</ul>")

    def story(n, body):
        return framed(f"<div class=story><h1>{HEADLINES[n]}</h1><span>2026-04-0{n + 1}</span><div class=text>{body}")

    picture = "<p><img src='/bridge.jpg' width=600></p>"
    pages = {f"/x{n}y/c10a2000{n}/page.html": story(n, picture if n > 2 else f"<p>{n}{PROSE}</p>") for n in range(5)}
    site = site("news", pages | {"/": index(4)})
    site.crawl()
    site.pages["/"] = index(5)
    site.crawl(CrawlMode.POLL)
    titles = [each.extraction["article"]["title"] for each in site.readings().values() if "article" in each.extraction]
    assert titles == HEADLINES[:5]


def test_a_list_of_full_texts_is_no_article_and_names_their_section(site):
    def index(numbers, head="", rest=""):
        posts = (
            f"<article class=post><h2><a href='/post/{n}/'>{HEADLINES[n]}</a></h2><time>2026-04-0{n + 1}</time>{rest}"
            "</article>"
            for n in numbers
        )
        return head + framed(f"<div class=feed>{''.join(posts)}</div><nav><a href='/city/'>栏目</a></nav>")

    head = "<title>归入 城建 的文章 - 云岚</title><meta property='og:title' content='城建'>"
    pages = {"/": index(range(4)) + "<a href='/page/2/'>下一页</a>", "/page/2/": index(range(4, 8))}
    pages["/city/"] = index([0], head, f"<p>{PROSE}</p>").replace("栏目", "")
    for n in range(8):
        pages[f"/post/{n}/"] = framed(f"<main><h1>{HEADLINES[n]}</h1><i>2026-04-01</i><section><p>{n}{PROSE}</main>")
    site = site("news", pages)
    site.crawl()
    city = site.readings()["/city/"]
    assert city.kind is PageKind.LIST
    assert [section for _, section, _ in city.extraction["leads"]] == ["城建"]


def test_the_model_does_not_depend_on_the_order_of_pages():
    chance = random.Random(7)
    types = []
    for number in range(40):
        kind = chance.choice([PageKind.LIST, PageKind.DETAIL, PageKind.OTHER])
        markup = "".join(f"<div class={name}>" for name in chance.sample("abcdefghij", 7))
        role = chance.choice(["", "record", "pager"])
        types.append(
            (PageType(f"/{number % 3}", marks_of(structure_of(markup)), kind, role, True, True), 1 + number % 2)
        )
    model = learn_site_model(types)
    assert len(model.groups) > 2
    assert all(learn_site_model(chance.sample(types, len(types))) == model for _ in range(5))
