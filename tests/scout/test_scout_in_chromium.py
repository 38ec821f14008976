"""Invented sites that scripts build, crawled from their start URLs."""

import json

import pytest

from gleanery.crawl.recipe import recipe_of
from gleanery.crawl.store import open_store
from gleanery.crawl.walk import walk
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.readers.factory import reader_for
from gleanery.scout import views
from gleanery.steps.snapshots import crawl_partition

pytestmark = pytest.mark.long

NAMES = ["雾杉苑", "柳汀府", "荻岸居", "苇洲庭", "桑榆里"]
SHELL = '<!DOCTYPE html><meta charset="utf-8"><div id="app"></div><script src="/app.js"></script>'
SCRIPT = """
const show = async page => {
  const {total, rows} = await (await fetch(`API?page=${page}`, {headers: {"X-Sign": page * 7}})).json();
  if (!rows) return app.innerHTML = "<p>请拖动滑块完成验证</p><button>查询</button>";
  const cells = row => row.mj.toFixed(1) && [row.mc, row.qy, {1: "雾东区", 2: "雾西区"}[row.qx] ?? ""];
  app.innerHTML = "<h1>预售项目</h1><table><tr><th>项目名称<th>开发企业<th>所在区县<th>操作" + rows.map(row =>
    `<tr><td>${cells(row).join("<td>")}<td><button onclick="fetch('/remove', {method: 'POST'})">删除</button>`
  ).join("") + `</table><button id="more" ${page * 2 >= total ? "disabled" : ""}>下一页</button>`;
  more.addEventListener("click", () => show(page + 1));
};
show(1);
"""


class Register:
    def __init__(self):
        self.api, self.codes, self.is_signed, self.asked = "/v1", [1, 1, 1, 1, 2], False, []
        self.captcha_page = None

    def __call__(self, request):
        self.asked.append(request.path)
        if request.path in ("/", "/app.js"):
            script = Response(SCRIPT.replace("API", self.api), content_type="text/javascript; charset=utf-8")
            return Response(SHELL) if request.path == "/" else script
        if request.path != self.api:
            return NOT_FOUND
        if (page := int(request.fields()["page"])) == self.captcha_page:
            return Response("{}", content_type="application/json")
        rows = [
            {"mc": name, "qy": f"{name}置业有限公司", "mj": 1.5, "qx": code}
            for name, code in zip(NAMES, self.codes, strict=True)
        ]
        is_refused = self.is_signed and request.headers.get("x-sign") != str(page * 7)
        answer = {"code": 401} if is_refused else {"total": len(rows), "rows": rows[page * 2 - 2 : page * 2]}
        return Response(json.dumps(answer), content_type="application/json")


@pytest.fixture
def site(serve, make_project):
    site = Register()
    project = make_project({"sites/s.yaml": f"domain: real_estate\nstart: [{serve(site)}/]\ncrawl: {{delay_s: 0}}"})
    site.partition = project.partition("all/s")

    def crawl():
        site.asked.clear()
        outcome = crawl_partition(project, site.partition)
        with open_store(site.partition) as store:
            visits = list(walk(store, site.partition, reader_for(project, site.partition)))
        rows = [row for one in visits for table in one.reading.extraction.get("tables", ()) for row in table["rows"]]
        return outcome.figures["status"], outcome.checks[0].description, {row[0]: row[2] for row in rows}

    site.crawl = crawl
    return site


DISTRICTS = dict(zip(NAMES, ["雾东区"] * 4 + ["雾西区"], strict=True))


def test_a_recipe_is_learned_replayed_and_learned_again_without_pressing_delete(site, quick_scout):
    status, _, districts = site.crawl()
    assert (status, districts) == ("complete", DISTRICTS)  # the last code was looked up
    assert "/remove" not in site.asked
    assert site.crawl()[0] == "complete"
    assert set(site.asked) == {"/robots.txt", "/", "/v1"}  # no script, so no browser

    site.api, site.codes = "/v2", [1, 1, 1, 9, 2]
    status, reasons, districts = site.crawl()
    assert (status, districts) == ("incomplete", DISTRICTS | {"苇洲庭": ""})
    assert "the scout learned a new one" in reasons
    assert "no page showed a word for the code 9 of 所在区县" in reasons


def test_signed_requests_are_clicked_through(site, quick_scout):
    site.is_signed = True
    status, _, districts = site.crawl()
    assert (status, districts) == ("complete", DISTRICTS)
    assert "/remove" not in site.asked
    assert "does not answer plain requests" in recipe_of(site.partition).rendered["/"]


def test_without_a_browser_the_crawl_says_how_to_install_one(site, monkeypatch):
    monkeypatch.setenv("GLEANERY_CHROMIUM", "no-such-program")
    status, reasons, districts = site.crawl()
    assert (status, districts) == ("incomplete", {})
    assert "Install Chromium" in reasons


def test_the_scout_stops_at_a_captcha_and_at_its_limit(site, quick_scout, monkeypatch):
    site.captcha_page = 2
    status, reasons, _ = site.crawl()
    assert (status, site.asked[-2:], site.asked.count("/v1")) == ("incomplete", ["/v1", "/v1"], 2)
    assert "the site asks for a captcha" in reasons

    monkeypatch.setattr(views, "MAX_SECONDS", 0)
    status, reasons, _ = site.crawl()
    assert (status, "its limit of 0 seconds" in reasons) == ("incomplete", True)


def script(text):
    return Response(text, content_type="text/javascript; charset=utf-8")


LEVELS_SCRIPT = """
const heads = [["项目名称", "开发企业"], ["批次代号", "经办窗口"], ["楼栋名称", "总层数"]];
const show = async (level, id) => {
  const rows = await (await fetch(`/level${"abcd"[level]}?id=${id}`)).json();
  app.innerHTML = level == 3 ? rows.map(row => `<p>${row.a}</p>`).join("") :
    `<table><tr><th>${heads[level].join("<th>")}<th>操作` + rows.map(row =>
    `<tr><td>${row.a}<td>${row.b}<td><button onclick="show(${level + 1}, ${row.id})">查看</button>`).join("");
};
show(0, 1);
"""


def test_an_unknown_level_is_gone_through_and_an_unreadable_one_is_not_complete(serve, make_project, quick_scout):
    levels = {
        "/levela": [("雾杉苑", "雾杉置业有限公司"), ("柳汀府", "柳汀置业有限公司")],
        "/levelb": [("甲批", "东厅"), ("乙批", "西厅")],
        "/levelc": [("1号楼", 18), ("2号楼", 26)],
        "/leveld": [("临水那间", 0), ("向阳那间", 0)],
    }

    def app(request):
        if rows := levels.get(request.path):
            first = int(request.fields()["id"]) * 100
            return Response(json.dumps([{"id": first + n, "a": a, "b": b} for n, (a, b) in enumerate(rows)]))
        return {"/": Response(SHELL), "/app.js": script(LEVELS_SCRIPT)}.get(request.path, NOT_FOUND)

    project = make_project({"sites/s.yaml": f"domain: real_estate\nstart: [{serve(app)}/]\ncrawl: {{delay_s: 0}}"})
    for _ in range(2):  # the second crawl does not scout, and says the same
        outcome = crawl_partition(project, project.partition("all/s"))
        assert outcome.figures["status"] == "incomplete"
        assert "a level may be missing, since a row opens a list from" in outcome.checks[0].description
    assert list(recipe_of(project.partition("all/s")).endpoints) == ["project", "table", "building"]


NEWS_SCRIPT = """
const show = async page => {
  const {items} = await (await fetch("/list?page=" + page)).json();
  app.insertAdjacentHTML("beforeend", items.map(one => `<p><a href="/a/${one.id}.html">${one.title}</a>`).join(""));
  more.onclick = () => show(page + 1);
};
app.insertAdjacentHTML("afterend", "<button id=more>加载更多</button>");
show(1);
"""


def test_a_news_list_that_loads_more_leads_to_all_its_articles(serve, make_project, quick_scout):
    titles = {f"/a/{9000 + n}.html": f"雾江市{name}小区完成老旧管网改造" for n, name in enumerate(NAMES)}
    items, asked = [{"id": int(path[3:7]), "title": title} for path, title in titles.items()], []

    def app(request):
        asked.append(request.path)
        if title := titles.get(request.path):
            return Response(f"<h1>{title}</h1><p>2024年3月5日</p>" + f"<p>{title}，居民用水得到保障。</p>" * 8)
        if request.path == "/list":
            return Response(json.dumps({"total": 5, "items": items[int(request.fields()["page"]) * 3 - 3 :][:3]}))
        return {"/": Response(SHELL), "/app.js": script(NEWS_SCRIPT)}.get(request.path, NOT_FOUND)

    project = make_project({"sites/s.yaml": f"domain: news\nstart: [{serve(app)}/]\ncrawl: {{delay_s: 0}}"})
    outcome = crawl_partition(project, project.partition("all/s"))
    assert (outcome.figures["status"], titles.keys() - asked) == ("complete", set()), outcome.checks[0].description
    assert recipe_of(project.partition("all/s")).endpoints["list_1"].link == "/a/{id}.html"


SHOP_SCRIPT = """
let page = 0;
const more = async () => {
  const address = `/goods?kind=${location.pathname.slice(-1)}&page=${++page}`;
  const {goods} = await (await fetch(address, {headers: {"X-Sign": page * 7}})).json();
  list.insertAdjacentHTML("beforeend", goods.map(one =>
    `<div style="height: 600px"><a href="/item/${one.id}.html">${one.name}</a> <span>¥${one.id - 5000}.00</span></div>`
  ).join(""));
};
addEventListener("scroll", event => event.isTrusted || more());
more();
"""


def test_a_shops_category_that_signs_its_requests_is_scrolled_to_its_end(serve, make_project, quick_scout):
    goods, asked = [{"id": 5100 + n, "name": f"松岭保温杯 SL-{n}00"} for n in range(5)], []
    pages = {
        "/": Response('<h1>松岭商城</h1><nav><a href="/category/1">水杯</a></nav>'),
        "/category/1": Response(
            '<a href="/">首页</a><h1>水杯</h1><div id="list"></div><script src="/app.js"></script>'
        ),
        "/app.js": script(SHOP_SCRIPT),
    }
    items = {f"/item/{one['id']}.html": f"<h1>{one['name']}</h1><p>¥99.00<button>加入购物车</button>" for one in goods}

    def app(request):
        asked.append(request.path)
        if request.path == "/goods" and "x-sign" in request.headers:
            return Response(json.dumps({"total": 5, "goods": goods[int(request.fields()["page"]) * 3 - 3 :][:3]}))
        return Response(items[request.path]) if request.path in items else pages.get(request.path, NOT_FOUND)

    project = make_project({"sites/s.yaml": f"domain: products\nstart: [{serve(app)}/]\ncrawl: {{delay_s: 0}}"})
    outcome = crawl_partition(project, project.partition("all/s"))
    assert (outcome.figures["status"], items.keys() - asked) == ("complete", set()), outcome.checks[0].description
    assert "does not answer plain requests" in recipe_of(project.partition("all/s")).text
