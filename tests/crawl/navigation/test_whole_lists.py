"""Invented sites whose lists are capped, kept in the session, or shown again under other addresses."""

import pytest

from gleanery.crawl.engine import crawl
from gleanery.crawl.navigation.list_views import filter_links, is_reordering
from gleanery.crawl.reading import Role
from gleanery.crawl.store import open_store
from gleanery.crawl.walk import walk
from gleanery.demo.bureaus.markup import list_table
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.readers.factory import reader_for
from gleanery.state.database import open_state

AREAS = ["杉湖区", "砚山区", "鹿鸣区"]
BANDS = ["100万以下", "100万以上"]


@pytest.fixture
def read_site(serve, make_project):
    """Crawls a site whose pages a function gives. Returns the summary, the visits and the addresses asked for."""

    def read(page, domain="real_estate"):
        asked = []

        def answer(request):
            if request.path == "/robots.txt":
                return NOT_FOUND
            asked.append(request.target)
            body = page(request.path, request.fields())
            return Response(f"<html><body>{body}</body></html>") if body else NOT_FOUND

        project = make_project({"sites/s.yaml": f"domain: {domain}\nstart: ['{serve(answer)}/']"})
        partition = project.partition("all/s")
        reader = reader_for(project, partition)
        with open_state(project.data) as state, open_store(partition) as store:
            return crawl(store, partition, reader, state), list(walk(store, partition, reader)), asked

    return read


def projects(numbers):
    return list_table(("项目名称", "项目地址"), [(f"澜溪{number}苑", f"鹿鸣路{number}号") for number in numbers])


def names_in(visits):
    tables = (table for visit in visits for table in visit.reading.extraction.get("tables", ()))
    return {row[0] for table in tables if "项目名称" in (table["labels"] or ()) for row in table["rows"]}


def register(size, max_pages, obeys_filters=True):
    def page(path, fields):
        number = int(fields.pop("page", 1))
        chosen = [n for n in range(size) if fields.get("d", f"{n % 3 + 1}") == f"{n % 3 + 1}"]
        chosen = [n for n in chosen if fields.get("b", f"{n % 2 + 1}") == f"{n % 2 + 1}"]
        chosen = chosen if obeys_filters else range(size)

        def link(text, **more):
            return f"<a href='/?{'&'.join(f'{name}={value}' for name, value in (fields | more).items())}'>{text}</a>"

        def row(label, name, options):
            links = "".join(link(one, **{name: at}) for at, one in enumerate(options, 1))
            return f"<p>{label}：<a href='/'>不限</a>{links}</p>"

        filters = row("总价", "b", BANDS) + row("区域", "d", AREAS)
        onward = link("下一页", page=number + 1) if number < max_pages and number * 3 < len(chosen) else ""
        return f"{filters}<p>共找到 {len(chosen)} 个楼盘</p>{projects(chosen[number * 3 - 3 : number * 3])}{onward}"

    return page


def test_a_capped_list_is_split_by_area_and_then_by_price_until_its_parts_fit(read_site):
    summary, visits, asked = read_site(register(36, max_pages=2))
    assert len(names_in(visits)) == 36
    assert len(asked) == 2 * (1 + 3 + 6)
    assert summary.status == "complete"


def test_a_list_that_fits_is_not_split(read_site):
    summary, _, asked = read_site(register(8, max_pages=3))
    assert (summary.status, asked) == ("complete", ["/", "/?page=2", "/?page=3"])


def test_filters_that_the_site_ignores_are_tried_once_and_leave_the_list_incomplete(read_site):
    summary, _, asked = read_site(register(36, max_pages=2, obeys_filters=False))
    assert summary.status == "incomplete"
    assert not [target for target in asked if "b=" in target and "d=" in target]


def test_a_shop_is_split_by_its_price_bands(read_site):
    def page(path, fields):
        if path.startswith("/item"):
            return f"<h1>竹纹茶杯{path[5:]}号</h1><p class=price>￥21.00</p><button>加入购物车</button>"
        band, number = fields.get("price", ""), int(fields.get("page", 1))
        chosen = {"": range(12), "1-50": range(6), "51-99": range(6, 12)}[band]
        cards = "".join(
            f"<li><a href='/item{n}'>景德镇手绘竹纹茶杯{n}号</a><span class=price>￥21.00</span></li>"
            for n in chosen[number * 3 - 3 : number * 3]
        )
        bands = "<p>价格：<a href='/?price=1-50'>1-50元</a> <a href='/?price=51-99'>51-99元</a></p>"
        onward = f"<a href='/?price={band}&page=2'>下一页</a>" if number == 1 else ""
        return f"{bands}<p>共 {len(chosen)} 件商品，找到 {len(chosen)} 件</p><ul>{cards}</ul>{onward}"

    asked = read_site(page, "products")[2]
    assert {target for target in asked if target.startswith("/item")} == {f"/item{n}" for n in range(12)}


def test_filters_are_rows_that_narrow_the_address_and_selects_set_to_everything(clicker_of):
    body = """<div><a href="/sale/north/news">新闻</a> <a href="/sale/north/help">帮助</a></div>
        <p>区域：<a href="/sale/">不限</a> <b>北区</b>
        <a href="/sale/south/">南区</a> <a href="/sale/east/">东区</a></p>
        <p>排序：<a href="/sale/north/o1/">最新</a> <a href="/sale/north/o2/">总价</a></p>
        <dl><dt>房型</dt><dd><a href="/sale/north/r1/">一室</a> <a href="/sale/north/r2/">二室</a></dd></dl>
        <form><select name=b><option value="">全部<option value=1>50万以下<option value=2>50万以上</select>
        <input type=submit value=查询></form>"""
    links = filter_links(clicker_of(body, "http://fc.example/sale/north/"))
    assert [(link.table, link.text) for link in links] == [(0, "50万以下"), (0, "50万以上"), (1, "一室"), (1, "二室")]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("id=1&sort=-name", True), ("id=1&_sort_desc=area&page=1", True), ("id=1&sort=3", False), ("id=2&sort=a", False)],
)
def test_only_a_named_order_of_the_same_list_is_a_reordering(query, expected):
    assert is_reordering(f"http://fc.example/l?{query}", "http://fc.example/l?id=1") is expected


def test_a_sortable_heading_is_no_tab(read_site):
    def page(path, fields):
        if path == "/":
            return list_table(("项目名称", "项目地址"), [("<a href='/p/7'>澜溪花园</a>", "鹿鸣路8号")])
        heads = "".join(f"<th><a href='?o={at}'>{label}</a>" for at, label in enumerate(("楼栋名称", "总层数")))
        return f"<table><tr>{heads}<tr><td>1号楼<td>6<tr><td>2号楼<td>8</table>"

    assert read_site(page)[2] == ["/", "/p/7"]


@pytest.mark.parametrize("opened_by", ["form", "rows"])
def test_a_pager_that_relies_on_the_session_is_paged_for_each_query(read_site, opened_by):
    options = "".join(f"<option value={at}>{area}</option>" for at, area in enumerate(AREAS))
    form = f"<form action=/q>区域<select name=area>{options}</select><input type=submit value=查询></form>"
    rows = list_table(
        ("区域", "备注"), [(f"<a href='/q?area={at}'>{one}楼盘</a>", "在售") for at, one in enumerate(AREAS)]
    )
    menu, session = form if opened_by == "form" else "", {}

    def page(path, fields):
        if path == "/":
            return menu or rows
        if path == "/q":
            session["area"] = int(fields["area"])
        number = int(fields.get("page", 1))
        first = session["area"] * 9 + number * 3 - 3
        onward = f"<a href='/more?page={number + 1}'>下一页</a>" if number < 3 else ""
        return f"{menu}{projects(range(first, first + 3))}<div>第{number}/3页 {onward}</div>"

    _, visits, asked = read_site(page)
    assert len(names_in(visits)) == 27
    assert {target for target in asked if "more" in target} == {"/more?page=2", "/more?page=3"}
    if menu:
        sections = [visit.reading.extraction["tables"][0]["sections"][0] for visit in visits[1:]]
        assert sections == [f"区域：{area}" for area in AREAS for _ in range(3)]


@pytest.fixture
def tagged(rig):
    """A list of six records, and thirty views of it that each show two of them."""
    rig.configure("concurrency: 1")
    views = [f"/list?id=1&tag={number}" for number in range(30)]
    records = [f"/r{number}" for number in range(6)]
    rig.pages = {
        "/": rig.links(Role.SECTION, "/list?id=1", *views),
        "/list?id=1": rig.links("record", *records),
        **{
            view: rig.links("record", records[at % 6], records[(at + 1 + at // 6) % 6]) for at, view in enumerate(views)
        },
        "*": lambda asked: f"<p>{asked.target}</p>",
    }
    return rig


def test_a_shape_that_gives_no_new_record_is_only_sampled(tagged):
    assert tagged.crawl().status == "complete"
    assert sum("tag" in path for path in tagged.paths) == 4 + 26 // 5


def test_one_new_record_in_a_sample_brings_back_the_pages_that_were_left_out(tagged):
    tagged.pages["/list?id=1&tag=7"] = tagged.links("record", "/passed")
    tagged.pages["/list?id=1&tag=8"] = tagged.links("record", "/sampled")
    tagged.crawl()
    assert {"/passed", "/sampled"} <= set(tagged.data())
    tagged.crawl()
    assert {"/passed", "/sampled"} <= set(tagged.paths)


def test_the_views_that_were_left_out_are_named(tagged):
    assert "/list?id&tag, gave no new record, so 21 more were not read" in " ".join(tagged.crawl().reasons)


@pytest.mark.parametrize(("limit", "status"), [(200, "complete"), (16, "incomplete")])
def test_a_record_that_only_a_late_section_lists_is_read_or_the_crawl_says_so(rig, monkeypatch, limit, status):
    monkeypatch.setattr("gleanery.crawl.run.stale_shapes.MAX_STALE_LISTS", limit)
    rig.configure("concurrency: 1")
    sections, records = [f"/brand/{number}" for number in range(20)], [f"/r{number}" for number in range(21)]
    rig.pages = {
        "/": rig.links(Role.SECTION, "/all", *sections),
        "/all": rig.links("record", *records),
        **{section: rig.links("record", *records[at : at + 2]) for at, section in enumerate(sections)},
        "/brand/18": rig.links("record", "/rare"),
        "*": lambda asked: f"<p>{asked.target}</p>",
    }
    summary = rig.crawl()
    assert (summary.status, "/rare" in rig.paths) == (status, status == "complete")
    assert any("/brand/" in text for text in summary.short_lists) == (status == "incomplete")


def test_pages_saved_under_other_requests_are_walked_by_a_newer_reader(serve, make_project, monkeypatch):
    def answer(request):
        number = int(request.fields().get("page", 1))
        onward = f"<a href='/more?page={number + 1}'>下一页</a>" if number < 3 else ""
        return Response(f"{projects(range(number * 3, number * 3 + 3))}<div>第{number}/3页 {onward}</div>")

    project = make_project({"sites/s.yaml": f"domain: real_estate\nstart: ['{serve(answer)}/q?area=1']"})
    partition = project.partition("all/s")
    reader = reader_for(project, partition)
    with open_state(project.data) as state, open_store(partition) as store:
        with monkeypatch.context() as older:  # 0.1.0 did not tie a next page to its query
            older.setattr("gleanery.crawl.navigation.pagers.with_choices", lambda clicker, request, number: request)
            crawl(store, partition, reader, state)
        store.connection.execute("update readings set reader_version = 'older'")
        visits = list(walk(store, partition, reader))
        assert store.page(visits[0].reading.links[0].request.key) is None
        assert len(names_in(visits)) == 9


@pytest.mark.parametrize(("in_category", "status"), [((3, 4, 5), "complete"), ((2, 3, 4), "incomplete")])
def test_a_shop_that_repeats_cards_is_whole_if_its_categories_show_the_rest(read_site, in_category, status):
    def page(path, fields):
        if path.startswith("/item"):
            return f"<h1>竹纹茶杯{path[5:]}号</h1><p class=price>￥21.00</p><button>加入购物车</button>"
        shown = in_category if path != "/" else (2, 3, 4) if fields else (0, 1, 2)
        cards = "".join(
            f"<li><a href='/item{n}'>景德镇手绘竹纹茶杯{n}号</a><span class=price>￥21.00</span></li>" for n in shown
        )
        pager = "" if path != "/" or fields else "<p>找到 6 件商品</p><a href='/?page=2'>下一页</a>"
        return f"<nav><a href='/category/cups'>茶杯</a></nav><ul>{cards}</ul>{pager}"

    assert read_site(page, "products")[0].status == status


@pytest.mark.parametrize(
    ("above", "pager"),
    [
        ("", "<p class=paginator><span>1</span> <a href='?p=2'>2</a> 5 estates</p>"),
        ("<a href='/'>List (5)</a>", "<p class=pager><span>1</span> <a href='?p=2'>2</a></p>"),
        ("<p>Total: 5</p>", "<ul><li>Page 1 / 2<li><a href='/a2'>&rang;</a><li><a href='/z'>&Rang;</a></ul>"),
    ],
)
def test_the_pagers_of_admin_pages_and_static_generators_are_turned_and_counted(read_site, above, pager):
    def page(path, fields):
        return projects((3, 4)) if fields or path == "/a2" else path == "/" and above + projects(range(3)) + pager

    summary = read_site(page)[0]
    assert (summary.status, summary.stated_records, summary.collected_records) == ("complete", 5, 5)
