"""Crawls of what changed, on an invented bureau, shop and paper that the real readers read."""

from datetime import UTC, datetime, timedelta

import pytest

from gleanery.crawl.cost import DAY_S, estimate_cost, site_cost
from gleanery.crawl.reading import Link, PageKind, Reading, Role
from gleanery.crawl.request import Request
from gleanery.crawl.rows import row_fingerprints
from gleanery.crawl.storage.listing import fetch_log
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus
from gleanery.crawl.walk import walk
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.quality.health import site_health
from gleanery.readers.factory import reader_for
from gleanery.readers.preview import preview_site
from gleanery.readers.preview_cost import preview_cost
from gleanery.runs.planning import scheduled_batches
from gleanery.runs.runner import begin_work
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state
from gleanery.steps.snapshots import crawl_partition
from pipelines.summaries import health_line

NAMES = ["翠湖花园", "金桂苑", "松涛府", "梅香湾", "竹影城"]


def page(body, title="虚构的网站"):
    return f"<!doctype html><meta charset=utf-8><title>{title}</title><body>{body}</body>"


def table(labels, rows):
    head = "".join(f"<th>{label}</th>" for label in labels.split())
    lines = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{lines}</table>"


class Site:
    domain = "real_estate"

    def __init__(self, serve, make_project, more=""):
        self.asked, self.broken = [], set()
        text = f"domain: {self.domain}\nstart: ['{serve(self._respond)}/']\ncrawl: {{retries: 0}}\n{more}"
        self.project = make_project({"sites/site.yaml": text})
        self.partition = self.project.partition("all/site")
        self.crawl(CrawlMode.FULL)

    def _respond(self, request):
        if request.path in ("/robots.txt", "/sitemap.xml"):
            return NOT_FOUND
        self.asked.append(request.path)
        if request.path in self.broken:
            return Response("", 500)
        _, kind, *numbers = request.path.removesuffix(".html").split("/")
        body = self.body(kind, *map(int, numbers))
        return Response(body) if body else NOT_FOUND

    def crawl(self, mode=CrawlMode.CHANGED):
        self.asked.clear()
        crawl_partition(self.project, self.partition, mode)
        with open_store(self.partition) as store:
            return store.last_crawl()

    def opened(self, kind):
        return sorted(path for path in self.asked if path.startswith(f"/{kind}/"))

    def saved(self):
        with open_store(self.partition) as store:
            visits = walk(store, self.partition, reader_for(self.project, self.partition))
            return {visit.url: visit.reading.fingerprint for visit in visits}

    def assert_current(self):
        saved = self.saved()
        self.crawl(CrawlMode.FULL)
        assert saved == self.saved()

    def sql(self, statement):
        with open_store(self.partition) as store:
            return store.connection.execute(statement).fetchall()


class Bureau(Site):
    """Projects, each with a building of four units. A unit's page alone shows its mortgage."""

    def __init__(self, *arguments, counts_sales=True, **options):
        self.projects, self.sold, self.mortgaged, self.dead = [0, 1, 2, 3], set(), set(), {(2, 3), (3, 3), (1, 3)}
        self.counts_sales, self.shown_sales = counts_sales, []
        super().__init__(*arguments, **options)

    def body(self, kind, project=0, unit=0):
        if not kind:
            sales = [at for at, _ in self.sold] if self.counts_sales else self.shown_sales
            rows = [
                (row + 1, f"<a href='/p/{at}'>{NAMES[at]}</a>", "河西区", sales.count(at))
                for row, at in enumerate(self.projects)
            ]
            return page(table("序号 项目名称 所在区 已售套数", rows))
        if kind == "p":
            return page(table("楼栋名称 总层数 总套数", [(f"<a href='/b/{project}'>1号楼</a>", 1, 4)]))
        if kind == "b":
            rows = [(f"<a href='/u/{project}/{n}'>10{n}</a>", 80 + project, self.state(project, n)) for n in range(4)]
            return page(table("房号 建筑面积 销售状态", rows))
        facts = {
            "房号": f"10{unit}",
            "建筑面积": 80 + project,
            "销售状态": self.state(project, unit),
            "规划用途": "住宅",
        }
        facts["抵押状态"] = "已抵押" if (project, unit) in self.mortgaged else "未抵押"
        cells = "".join(f"<tr><td>{label}：</td><td>{text}</td></tr>" for label, text in facts.items())
        return None if (project, unit) in self.dead else page(f"<table>{cells}</table>")

    def state(self, *unit):
        return "已售" if unit in self.sold else "可售"


@pytest.fixture
def bureau(serve, make_project):
    return Bureau(serve, make_project)


def test_lists_are_read_and_only_changed_rows_and_a_sample_are_opened(bureau):
    bureau.sold.add((1, 2))
    bureau.projects.insert(0, 4)  # which renumbers every row
    summary = bureau.crawl()
    assert (len(bureau.opened("p")), len(bureau.opened("b"))) == (5, 5)
    assert {"/u/1/2", "/u/4/0", "/u/4/3"} < set(bureau.asked)
    assert len(bureau.opened("u")) <= 1 + 4 + 2  # the sale, the new ones, and a sample of living and of dead pages
    assert (summary.status, summary.can_prove_gone, summary.dead) == (CrawlStatus.COMPLETE, True, 3)
    assert (summary.requests, summary.fetched + summary.kept) == (len(bureau.asked), 1 + 5 + 5 + 17)
    with open_store(bureau.partition) as store:
        assert len(list(fetch_log(store, "kept"))) == summary.kept > 0
    bureau.assert_current()
    assert len(bureau.asked) == 1 + 5 + 5 + 20


def test_a_whole_list_retires_what_it_lacks(bureau):
    bureau.projects.remove(0)
    assert bureau.crawl().can_prove_gone
    assert bureau.sql("select count(*) from pages where not is_live") == [(6,)]
    bureau.assert_current()


def test_lists_below_are_skipped_once_rows_have_shown_their_changes(bureau):
    bureau.sold |= {(0, 0), (1, 0), (2, 0)}
    bureau.crawl()
    assert len(bureau.opened("b")) == 4
    bureau.sold.add((3, 1))
    bureau.crawl()
    assert {"/p/3", "/b/3", "/u/3/1"} < set(bureau.asked)
    assert len(bureau.opened("p")) <= 2 >= len(bureau.opened("b"))
    bureau.assert_current()

    bureau.counts_sales = False
    bureau.crawl()
    bureau.sold |= {(at, 2) for at in range(4)}
    bureau.crawl()  # the sample meets one of these sales, and the same crawl then looks for the others
    bureau.assert_current()
    bureau.crawl()
    assert len(bureau.opened("b")) == 4


def test_a_change_in_the_sample_has_the_kept_list_above_it_read(bureau):
    bureau.sold |= {(0, 0), (1, 0), (2, 0)}
    bureau.crawl()
    bureau.crawl()
    [building] = bureau.opened("b")  # which is not the next one in the sample
    project = int(building[-1])
    bureau.counts_sales, bureau.shown_sales = False, [0, 1, 2]
    bureau.sold.add((project, 1))
    bureau.sql(f"update page_checks set is_due = key in (select key from pages where url like '%/u/{project}/1')")
    bureau.crawl()
    assert bureau.asked.index(building) > bureau.asked.index(f"/u/{project}/1")


def test_rows_that_never_show_a_sale_earn_nothing(serve, make_project):
    bureau = Bureau(serve, make_project, counts_sales=False)
    for project in range(4):
        bureau.sold.add((project, 0))
        bureau.crawl()
        assert len(bureau.opened("b")) == 4
        assert f"/u/{project}/0" in bureau.asked


def test_the_sample_rotates_through_every_page_within_the_period(serve, make_project):
    bureau, seen = Bureau(serve, make_project, "recheck_days: 4"), set()
    for _ in range(4):
        bureau.crawl()
        assert len(bureau.opened("u")) == 5
        seen |= set(bureau.opened("u"))
    assert len(seen) == 16
    bureau.sql(f"update page_checks set checked_at = checked_at - {4 * DAY_S}")
    summary = bureau.crawl()
    assert (summary.kept, summary.oldest_page_at >= summary.started_at.timestamp()) == (0, True)


def test_an_hourly_schedule_spreads_a_days_sample_over_its_crawls(serve, make_project):
    bureau = Bureau(serve, make_project, "recheck_days: 1\nschedule: 0 * * * *")
    bureau.crawl()
    assert len(bureau.opened("u")) == 2  # a living page and a dead one


def test_changes_that_rows_do_not_show_widen_the_sample(bureau):
    bureau.mortgaged = {(project, unit) for project in range(4) for unit in range(4)}
    assert bureau.crawl().changed == 13
    assert bureau.crawl().kept == 0


def test_a_changed_row_whose_page_failed_is_opened_by_the_next_crawl(bureau):
    bureau.sold.add((0, 1))
    bureau.broken.add("/u/0/1")
    assert bureau.crawl().status is CrawlStatus.INCOMPLETE
    bureau.broken.clear()
    assert bureau.crawl().status is CrawlStatus.COMPLETE
    bureau.assert_current()


def test_a_poll_opens_a_changed_row_down_to_the_sold_unit(bureau):
    bureau.sold.add((1, 2))
    bureau.crawl(CrawlMode.POLL)
    assert bureau.asked == ["/", "/p/1", "/b/1", "/u/1/2"]
    bureau.crawl(CrawlMode.POLL)
    assert bureau.asked == ["/"]


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("刚刚", "3分钟前", True),
        ("Bridge opens 59 minutes ago 1 view", "Bridge opens an hour ago 1.2k views", True),
        ("大桥通车 阅读(98) 3评论", "大桥通车 阅读(1.2万) 15评论", True),
        ("水壶 13条评价 月销100+ 距结束 02:11:00", "水壶 26条评价 月销200+ 距结束 01:59:30", True),
        ("还剩2天3小时", "还剩5小时20分", True),
        ("剩余12套", "剩余11套", False),
        ("已售12套 3分钟前", "已售13套 4分钟前", False),
        ("2024-03-05 10:00:00", "2024-03-05 10:20:00", False),
    ],
)
def test_what_ticks_by_itself_is_no_part_of_a_row(before, after, is_same):
    def rows(text):
        link = Link(Request("http://fc.example/1"), Role.RECORD, text, 0, 0)
        listed = {"labels": None, "rows": [["翠湖花园", text]], "legend_words": [], "sections": []}
        extractions = {"tables": [listed]}, {"leads": []}, {"cards": {link.request.key: {"price": "9"}}}
        return [row_fingerprints(Reading(PageKind.LIST, (link,), extraction)) for extraction in extractions]

    assert [one == other for one, other in zip(rows(before), rows(after), strict=True)] == [is_same] * 3


class Shop(Site):
    domain = "products"

    def __init__(self, *arguments):
        self.prices = dict.fromkeys(range(8), 199)
        self.stock = {}
        super().__init__(*arguments)

    def body(self, kind, number=0):
        if kind:
            name = f"云岚电热水壶 K{number}"
            return page(
                f"<h1>{name}</h1><p class=price>￥{self.prices[number]}.00</p><button>加入购物车</button>", name
            )
        cards = (
            f"<li class=card><a href='/item/{at}'><img src='/{at}.jpg'>云岚电热水壶 K{at}</a>"
            f"<span class=price>￥{price}.00</span><b>{self.stock.get(at, '')}</b></li>"
            for at, price in self.prices.items()
        )
        return page(f"<h1>全部商品</h1><ul>{''.join(cards)}</ul>")


class ShopWithTwoLists(Shop):
    def body(self, kind, number=0):
        if kind == "category":
            return super().body("").replace("<a href='/item/7'>", "<a>")
        return super().body(kind, number).replace("<body>", "<body><nav><a href='/category/1'>厨房电器</a></nav>")


def test_a_price_that_returns_is_seen_although_two_lists_showed_it(serve, make_project):
    shop = ShopWithTwoLists(serve, make_project)
    for price, mode in ((179, CrawlMode.POLL), (199, CrawlMode.POLL), (179, CrawlMode.POLL), (199, CrawlMode.CHANGED)):
        shop.prices[3] = price
        shop.crawl(mode)
        assert (shop.asked.count("/category/1"), shop.asked.count("/item/3")) == (1, 1)


class Paper(Site):
    domain = "news"

    def __init__(self, *arguments):
        self.titles = {730100 + at: f"云岚市{name}旁的跨河大桥今天上午正式建成通车" for at, name in enumerate(NAMES)}
        super().__init__(*arguments)

    def body(self, kind, number=0):
        if kind:
            text = (
                f"<p>记者从市交通局获悉，第{number}座大桥全长八百米，通车后两岸居民的出行时间将缩短一半以上。</p>" * 5
            )
            title = self.titles[number]
            return page(f"<article><h1>{title}</h1><time>2024-03-05 10:00</time>{text}</article>", title)
        return page(
            "<ul>" + "".join(f"<li><a href='/news/{at}.html'>{t}</a></li>" for at, t in self.titles.items()) + "</ul>"
        )


@pytest.mark.parametrize(("mode", "sample"), [(CrawlMode.CHANGED, 1), (CrawlMode.POLL, 0)])
def test_a_card_is_a_row(serve, make_project, mode, sample):
    shop = Shop(serve, make_project)
    shop.prices |= {3: 179, 9: 299}
    shop.stock[5] = "缺货"
    shop.crawl(mode)
    assert {"/item/3", "/item/5", "/item/9"} <= set(shop.asked)
    assert len(shop.opened("item")) <= 3 + sample
    shop.assert_current()


@pytest.mark.parametrize(("mode", "sample"), [(CrawlMode.CHANGED, 1), (CrawlMode.POLL, 0)])
def test_a_headline_is_a_row(serve, make_project, mode, sample):
    paper = Paper(serve, make_project)
    paper.titles |= {730103: "更正：云岚市跨河大桥将于下月正式建成通车", 730109: "云岚市今年新建十二所小学和幼儿园"}
    paper.crawl(mode)
    assert {"/news/730103.html", "/news/730109.html"} <= set(paper.asked)
    assert len(paper.opened("news")) <= 2 + sample
    paper.assert_current()


@pytest.mark.parametrize(
    ("settings", "pages", "mode", "per_day"),
    [
        ("", 80_000, CrawlMode.FULL, 80_000),
        ("", 300_010, CrawlMode.CHANGED, 10_010),
        ("schedule: 0 * * * *", 3_610, CrawlMode.CHANGED, 24 * 15),
        ("schedule: 0 3 * * 0", 350_000, CrawlMode.FULL, 50_000),
        ("recrawl: full", 300_000, CrawlMode.FULL, DAY_S),
        ("recrawl: changed", 310, CrawlMode.CHANGED, 20),
        ("schedule: off", 300_000, CrawlMode.FULL, 0),
    ],
)
def test_the_schedule_fits_the_site(make_project, settings, pages, mode, per_day):
    project = make_project({"sites/s.yaml": f"domain: real_estate\nstart: [http://fc.example/]\n{settings}"})
    cost = estimate_cost(project.sites["s"], "http://fc.example/", pages, lists=10)
    assert (cost.recrawl, cost.requests_per_day) == (mode, per_day)
    assert cost.full_crawl_hours == pages / 3600


def test_a_site_too_slow_for_its_schedule_is_scheduled_for_what_changed(bureau):
    tomorrow = datetime.now(UTC) + timedelta(days=2)
    with open_state(bureau.project.data) as state:
        begin_work(Backlog(state), bureau.project, bureau.partition, Work.CRAWL)
    assert [batch.work for batch in scheduled_batches(bureau.project, (), tomorrow)] == [Work.CRAWL]
    bureau.sql("update crawls set summary = json_set(cast(summary as text), '$.seconds', 90000)")
    assert [batch.work for batch in scheduled_batches(bureau.project, (), tomorrow)] == [Work.CHANGED]
    summary = bureau.crawl()
    with open_store(bureau.partition) as store:
        cost = site_cost(store, bureau.partition)
    assert (cost.pages, cost.requests_per_day, cost.full_crawl_hours) == (25, summary.requests, 25)


def test_a_preview_multiplies_out_its_pages_and_status_shows_the_crawls_own_figures(bureau, tmp_path):
    cost, is_lower_bound = preview_cost(preview_site(tmp_path / "new", bureau.partition.start_urls[0], "real_estate"))
    assert (cost.pages, is_lower_bound) == (25, False)
    bureau.sql("update pages set fetched_at = fetched_at - 86400")
    bureau.crawl()
    [health] = site_health(bureau.project, [bureau.partition])
    line = health_line(health)
    assert (datetime.now(UTC) - line["oldest_page_at"]).days == 1
    assert line["cost"]["full_crawl_requests"] == 25 < line["cost"]["requests_per_day"] < 500  # not a poll a minute


def test_a_full_crawl_includes_one_of_what_changed_and_that_a_poll(tmp_path):
    with open_state(tmp_path) as state:
        backlog = Backlog(state)
        for work, owed in ((Work.POLL, 2), (Work.CHANGED, 4), (Work.POLL, 4), (Work.CRAWL, 3), (Work.CHANGED, 3)):
            backlog.want("a", work)
            assert backlog.entry("a").wanted == owed
        backlog.begin("a", Work.CHANGED, "", "")
        backlog.finish("a", Work.CHANGED, "run")
        assert backlog.entry("a").owed(0) is Work.CRAWL
