"""Invented sites with damaged pages: a run equals the site or says that it is incomplete, and only proof removes."""

import random

import pytest

from gleanery.crawl.summary import CrawlMode
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.errors import GleaneryError
from gleanery.observations.records import current_records
from gleanery.quality.health import site_health
from gleanery.steps.offers import make_offers
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from pipelines.summaries import health_line

NAMES = [first + second + "苑" for first in "云溪岚" for second in "杉枫榆柏樟"]
PER_PAGE = 4
DAMAGES = ("dead", "empty", "repeated", "shifted", "error")


def page(heading, labels=(), rows=(), more=""):
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    table = "<table><tr>" + "".join(f"<th>{label}</th>" for label in labels) + f"</tr>{cells}</table>"
    return Response(f"<html><meta charset=utf-8><title>{heading}</title><h1>{heading}</h1>{table * bool(labels)}{more}")


class Register:
    """Pages of projects. The first two projects have two buildings each, which count their units."""

    def __init__(self, pager="共{total}条 第{number}/{pages}页"):
        self.names, self.pager, self.damage = list(NAMES), pager, {}
        self.units = {(name, number): ["101", "102", "201", "202"] for name in NAMES[:2] for number in (1, 2)}

    def __call__(self, asked):
        damage = self.damage.get(asked.target)
        if damage in ("dead", "error") or asked.path == "/robots.txt":
            return Response("busy", status=500) if damage == "error" else NOT_FOUND
        is_shown = damage != "empty"
        kind, *place = asked.path.split("/")[1:]
        if kind == "project":
            own = [(n, len(units)) for (name, n), units in self.units.items() if name == NAMES[int(place[0])]]
            rows = [(f"<a href='/building/{place[0]}/{n}'>{n}号楼</a>", 2, count) for n, count in own]
            return page("楼栋列表", ("楼栋名称", "总层数", "总套数"), rows)
        if kind == "building":
            rows = [(unit, unit[0], "88.5", "可售") for unit in self.units[NAMES[int(place[0])], int(place[1])]]
            return page("房屋列表", ("房号", "楼层", "建筑面积", "销售状态"), rows * is_shown)
        number = 1 if damage == "repeated" else int(asked.target.partition("=")[2] or 1)
        start, pages = (number - 1) * PER_PAGE - (damage == "shifted"), -(-len(self.names) // PER_PAGE)
        shown = self.names[start : min(start + PER_PAGE, len(self.names) - (damage == "shifted"))]
        rows = [(start + at + 1, self._link(name), f"临江路{NAMES.index(name) + 1}号") for at, name in enumerate(shown)]
        pager = self.pager.format(total=len(self.names), number=number, pages=pages)
        pager += f" <a href='/list?page={number + 1}'>下一页</a>" * (number < pages)
        return page("项目列表", ("序号", "项目名称", "项目地址"), rows * is_shown, f"<div>{pager}</div>" * is_shown)

    def _link(self, name):
        return f"<a href='/project/{NAMES.index(name)}'>{name}</a>" if name in NAMES[:2] else name

    @property
    def records(self):
        units = {(name, f"{n}号楼", unit) for (name, n), units in self.units.items() for unit in units}
        return {(name,) for name in self.names} | {unit for unit in units if unit[0] in self.names}


class Runs:
    def __init__(self, project):
        self.project, self.partition = project, project.select()[0]

    def run(self, mode=CrawlMode.FULL):
        """What `status --json` then prints."""
        crawl_partition(self.project, self.partition, mode)
        make = make_offers if self.partition.site.domain == "products" else make_records
        self.checks = {check.name: check for check in make(self.project, self.partition).checks}
        return health_line(site_health(self.project, [self.partition])[0])

    def current(self, entity):
        return {each.id: each for each in current_records(self.project, self.partition.site.domain, entity)}

    @property
    def records(self):
        projects = {key: (each.values["project_name"],) for key, each in self.current("project").items()}
        buildings = {
            k: (*projects[b.parent_id], b.values["building_name"]) for k, b in self.current("building").items()
        }
        return {
            *projects.values(),
            *((*buildings[u.parent_id], u.values["unit_no"]) for u in self.current("unit").values()),
        }


@pytest.fixture
def runs_of(serve, make_project):
    def runs_of(app, domain="real_estate"):
        site = f"domain: {domain}\nstart: [{serve(app)}/list]\ncrawl: {{retries: 0, delay_s: 0}}\n"
        return Runs(make_project({"sites/site.yaml": site}))

    return runs_of


@pytest.mark.parametrize(("seed", "pager"), list(enumerate(["共{total}条", "第{number}/{pages}页", ""])))
def test_randomly_damaged_site_is_read_whole_or_called_incomplete(runs_of, seed, pager):
    site, chance = Register(pager), random.Random(seed)
    runs = runs_of(site)
    assert (runs.run()["state"], runs.records) == ("ok", site.records)
    for damage in chance.sample(DAMAGES, len(DAMAGES)):
        site.damage = {f"/list?page={chance.randint(2, 3)}": damage} if chance.random() < 0.8 else {}
        if not site.damage or chance.random() < 0.4:
            site.damage[f"/building/{chance.randint(0, 1)}/{chance.randint(1, 2)}"] = chance.choice(["dead", "empty"])
        if len(units := chance.choice(list(site.units.values()))) > 2:
            units.pop()
        status = runs.run()
        assert runs.records >= site.records, site.damage
        assert (status["state"], status["crawl"]["status"]) == ("incomplete", "incomplete"), site.damage
    site.damage = {}
    assert (runs.run()["state"], runs.records) == ("ok", site.records)


def test_whole_list_proves_what_is_gone_while_another_is_broken(runs_of):
    site = Register()
    runs = runs_of(site)
    counts = {each["entity"]: (each["read"], each["stated"]) for each in runs.run()["coverage"]}
    assert counts == {"project": (15, 15), "building": (0, None), "unit": (16, 16)}
    assert runs.checks["coverage"].is_passed
    status = runs.run(CrawlMode.POLL)
    assert (status["state"], status["crawl"]["status"]) == ("ok", "complete")

    before = runs.records
    site.units[NAMES[0], 1].remove("202")
    site.damage = {"/list?page=3": "dead", "/building/1/2": "empty"}
    paged, counted = runs.run()["crawl"]["short_lists"]
    assert runs.records == before - {(NAMES[0], "1号楼", "202")}
    assert "/list states 15 records, but 8 were read" in paged and "/list?page=3" in paged
    assert "2号楼" in counted and "counts 4 `unit` records, but 0 were read" in counted
    assert not runs.checks["coverage"].is_passed
    assert runs.run(CrawlMode.POLL)["state"] == "incomplete"


def test_counted_children_of_which_none_was_read_leave_a_site_incomplete(runs_of):
    site = Register()
    site.damage = {f"/building/{project}/{number}": "dead" for project in (0, 1) for number in (1, 2)}
    status = runs_of(site).run()
    assert (status["state"], status["crawl"]["status"]) == ("incomplete", "incomplete")
    assert "No `unit` was read, though 4 `building` records count 16" in status["crawl"]["reasons"][0]


def test_offer_goes_with_its_own_page_and_sitemaps_and_limits_are_named(runs_of, monkeypatch):
    names, answers = [f"{name}牌保温杯" for name in NAMES[:6]], {}

    def shop(asked):
        if asked.path == "/list":
            cards = (
                f"<li><a href='/item/{1000 + n}.html'>{x}</a><span>¥3{n}.00</span></li>" for n, x in enumerate(names)
            )
            return page("全部商品", more=f"<ul>{''.join(cards)}</ul>")
        if not asked.path.startswith("/item/"):
            return answers.get(asked.path, NOT_FOUND)
        n = int(asked.path[9])
        return answers.get(n) or page(names[n], more=f"<p>售价：<b>¥3{n}.00</b></p><button>加入购物车</button>")

    runs = runs_of(shop, "products")
    assert (runs.run()["state"], "coverage" in runs.checks) == ("ok", False)  # it states nothing, which is no pass
    answers |= {0: NOT_FOUND, 1: Response("busy", status=500)}
    assert runs.run()["state"] == "incomplete"
    assert {each.values["name"] for each in runs.current("offer").values()} == set(names[1:])

    answers.clear()
    home = runs.partition.start_urls[0].removesuffix("/list")
    answers["/robots.txt"] = Response(f"Sitemap: {home}/map.xml")
    answers["/map.xml"] = Response("".join(f"<url><loc>{home}/item/{n}.html</loc></url>" for n in (1001, 1007)))
    answers[7] = page("松涛牌茶壶", more="<p>售价：<b>¥58.00</b></p><button>加入购物车</button>")
    [reason] = runs.run()["crawl"]["reasons"]
    assert "/map.xml lists up to 1 records that no list led to" in reason
    answers[7] = NOT_FOUND
    assert runs.run()["state"] == "ok"

    names.append("远岫牌焖烧罐")
    monkeypatch.setattr("gleanery.readers.offers.shown_prices.MAX_AMOUNTS", 6)
    [reason] = runs.run()["crawl"]["reasons"]
    assert "/list was not read whole: only its first 6 amounts were read" in reason


def test_count_must_name_a_child(make_project):
    domain = "entities: {shelf: {key: [code], attributes: {code: {}, size: {type: integer, counts: shelf}}}}"
    with pytest.raises(GleaneryError, match="`shelf` is not a child of `shelf`"):
        make_project({"domains/books.yaml": domain, "sites/a.yaml": "domain: books\nstart: [http://a.test/]\n"})


def test_children_behind_a_link_that_never_worked_are_named_though_the_site_is_complete(runs_of):
    site = Register()
    site.units[NAMES[0], 1] = [f"{floor}0{door}" for floor in range(1, 51) for door in range(1, 9)]
    site.damage = {"/building/1/2": "dead"}
    line = (runs := runs_of(site)).run()
    [remark] = site_health(runs.project, [runs.partition])[0].remarks
    assert line["state"] == "ok" and "2号楼" in remark and "counts 4 `unit` records, but 0 were read" in remark


def test_a_list_is_held_to_its_records_and_not_to_its_rows(runs_of):
    rows = [(f"临江{min(n, 2)}号南向两居", "88.5", "90万", "2026-01-05") for n in range(4)]
    listing = page("二手房", ("房源标题", "建筑面积", "总价", "挂牌时间"), rows, "<div>共4条</div>")
    line = runs_of(lambda asked: listing if asked.path == "/list" else NOT_FOUND).run()
    assert {"entity": "listing", "records": 3, "stated": 4, "read": 3} in line["coverage"]
    assert line["state"] == "incomplete" and "gave 3 `listing` records" in line["crawl"]["short_lists"][0]
