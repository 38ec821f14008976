"""Which links the table reader follows, on invented pages."""

import json
from datetime import UTC, datetime
from io import BytesIO
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw

from gleanery.crawl.reading import PageKind, Role, Snapshot
from gleanery.crawl.request import Request
from gleanery.demo.bureaus.markup import detail_table, list_table
from gleanery.errors import InputError
from gleanery.readers.factory import reader_for

SITE = "http://fc.example"
MENU = '<div class="nav"><a href="/">首页</a> <a href="/projects">楼盘查询</a> <a href="/laws">政策法规</a></div>'
PROJECT = detail_table(
    {"项目名称": "澜溪花园", "开发商": "砚山置业有限公司", "项目地址": "鹿鸣路8号", "所在区县": "杉湖区"}
)
UNITS = list_table(("房号", "楼层", "建筑面积"), [("101", "1", "80.5"), ("102", "1", "91.0")])


def projects(*cells):
    return list_table(("项目名称", "开发商", "项目地址"), [(cell, "砚山置业有限公司", "鹿鸣路8号") for cell in cells])


@pytest.fixture
def read(make_project):
    def read(body, asked="/page", settings="", file=None):
        project = make_project({"sites/fc.yaml": f"domain: real_estate\nstart: [{SITE}/]\n{settings}"})
        request = Request(SITE + asked) if isinstance(asked, str) else asked
        text = f"<html><body>{body}</body></html>" if isinstance(body, str) else json.dumps(body)
        now = datetime.now(UTC)
        snapshot = Snapshot(request.key, request, request.url, 200, "", text.encode(), "", now, now)
        return reader_for(project, project.partition("all/fc"))(snapshot, lambda request: file)

    return read


def followed(reading):
    return [(link.role, link.request.url.removeprefix(SITE)) for link in reading.links]


def test_a_row_leads_to_its_record_and_not_to_downloads_actions_or_its_developer(read):
    rows = [
        (
            f'<a href="/p?id={n}">澜溪花园{n}期</a>',
            '<a href="/company?id=5">砚山置业有限公司</a>',
            f'<a href="/grid?id={n}">楼盘表</a> <a href="/{n}.pdf">附件</a> <a href="/apply?id={n}">我要预约</a>',
        )
        for n in (1, 2)
    ]
    reading = read(MENU + list_table(("项目名称", "开发商", "操作"), rows))
    assert [(link.request.url.removeprefix(SITE), link.table, link.row) for link in reading.links] == [
        ("/p?id=1", 0, 0), ("/grid?id=1", 0, 0), ("/p?id=2", 0, 1), ("/grid?id=2", 0, 1),
    ]  # fmt: skip


def test_rows_lead_on_through_a_handler_that_a_script_binds(read):
    rows = projects("翠微家园", "云杉公馆").replace("<tr>", '<tr data-id="7">', 1).replace("<tr>", '<tr data-id="8">')
    script = '<script>$("table tr").click(function () { window.open("/p?id=" + $(this).data("id")) })</script>'
    assert followed(read(rows + script)) == [(Role.RECORD, "/p?id=7"), (Role.RECORD, "/p?id=8")]


def test_a_projects_tabs_are_followed_but_not_its_menu_search_or_other_projects(read):
    tabs = '<a href="/permits?pid=17">预售许可</a> <a href="/buildings?pid=17">楼栋信息</a>'
    tabs += '<a href="/p?id=18">下一个项目</a> <a href="/list?cat=13">预售许可公示</a>'
    search = '<form><select name="qy"><option>杉湖区<option>枫桥县</select><input type="submit" value="搜索"></form>'
    others = projects('<a href="/p?id=3">翠微家园</a>', '<a href="/p?id=4">云杉公馆</a>')
    reading = read(MENU + search + tabs + PROJECT + others, "/p?id=17")
    assert followed(reading) == [(Role.SECTION, "/permits?pid=17"), (Role.SECTION, "/buildings?pid=17")]


def test_a_project_without_a_list_of_buildings_tries_any_link_with_its_id(read):
    links = '<a href="/xk?pid=17"><img src="b.gif"></a> <a href="/x?pid=170">销控</a> <a href="/n?pid=17">楼盘动态</a>'
    assert followed(read(MENU + PROJECT + links, "/p?id=17")) == [(Role.SECTION, "/xk?pid=17")]


@pytest.mark.parametrize(
    ("headline", "count"), [("关于第{}批商品房预售许可的公告", 4), ("我局召开第{}次安全生产工作会议", 0)]
)
def test_notices_are_followed_and_paged_only_if_they_name_an_entity(read, headline, count):
    items = "".join(
        f'<li><a href="/t{n}.html">{headline.format(n)}</a><span>2024-03-0{n}</span></li>' for n in (1, 2, 3)
    )
    links = read(f'<ul>{items}</ul><a href="index_1.html">下一页</a>', "/gs/").links
    assert len([link for link in links if link.role in (Role.RECORD, Role.PAGER)]) == count


def test_a_box_of_buildings_becomes_their_rows(read):
    box = """<select onchange="location='/grid?b='+this.value"><option value="">请选择
<option value="7">1号楼<option value="8">2号楼</select>"""
    reading = read(PROJECT + box, "/p?id=17")
    rows = [reading.extraction["tables"][link.table]["rows"][link.row] for link in reading.links]
    assert followed(reading) == [(Role.RECORD, "/grid?b=7"), (Role.RECORD, "/grid?b=8")]
    assert rows == [["1号楼"], ["2号楼"]]


@pytest.mark.parametrize("name", ["p", "xm"])
def test_a_short_id_is_neither_a_page_number_nor_a_switch(read, name):
    assert followed(read(f'<a href="/b?{name}=2">楼盘表</a>{PROJECT}', f"/a?{name}=2")) == [
        (Role.SECTION, f"/b?{name}=2")
    ]
    tabs = f'<a href="/b?{name}=2&b=1">1号楼</a>'
    assert followed(read(tabs + UNITS, f"/b?{name}=2")) == [(Role.RECORD, f"/b?{name}=2&b=1")]


def test_a_building_leads_to_its_other_entrances_and_not_to_other_buildings(read):
    tabs = '<a href="/grid?b=7&e=2">2单元</a> <a href="/grid?b=8">2号楼</a> <a href="/p?id=17">项目信息</a>'
    assert followed(read(MENU + tabs + UNITS, "/grid?b=7")) == [(Role.SECTION, "/grid?b=7&e=2")]


def test_postback_tabs_lead_to_each_other_only_once(read):
    tabs = "".join(
        f"""<a href="javascript:__doPostBack('t{n}','')">{text}</a>"""
        for n, text in enumerate(("楼栋信息", "预售许可"))
    )
    body = f'<form method="post"><input type="hidden" name="__VIEWSTATE" value="s">{tabs}{PROJECT}</form>'
    first = [link.request for link in read(body, "/p?id=17").links]
    assert len(first) == 2
    assert {link.request.key for link in read(body, first[0]).links} == {request.key for request in first}


def test_a_record_shown_below_its_own_list_does_not_lead_through_that_list_again(read):
    names = (f"""<a href="javascript:__doPostBack('grid','Select${n}')">澜溪花园{n}期</a>""" for n in (1, 2))
    listed = f"""<form method="post"><input type="hidden" name="__VIEWSTATE" value="s">{projects(*names)}
<a href="javascript:__doPostBack('next','')">下一页</a></form>"""
    links = read(listed).links
    assert [link.role for link in links] == [Role.RECORD, Role.RECORD, Role.PAGER]
    buildings = list_table(
        ("楼栋名称", "总层数"), [('<a href="/b/1">1号楼</a>', "6"), ('<a href="/b/2">2号楼</a>', "6")]
    )
    assert followed(read(listed + PROJECT + buildings, links[0].request)) == [
        (Role.RECORD, "/b/1"),
        (Role.RECORD, "/b/2"),
    ]


def test_a_picture_names_a_table_that_its_labels_leave_in_doubt(read):
    pytest.importorskip("rapidocr", reason="the ocr extra is not installed")
    picture, saved = Image.new("L", (260, 44), "white"), BytesIO()
    ImageDraw.Draw(picture).text((8, 4), "Buildings", font_size=30)
    picture.save(saved, "PNG")
    body = '<img src="/title.png">' + list_table(("Name", "Remarks"), [("North", "6"), ("South", "8")])
    assert read(body).files == (Request(f"{SITE}/title.png"),)
    reading = read(body, file=SimpleNamespace(status=200, body=saved.getvalue()))
    assert reading.extraction["tables"][0]["name"] == "Buildings"


def test_a_home_page_leads_to_its_sections_and_guesses_only_without_them(read):
    rest = '<a href="/n/1">关于规范商品房预售许可管理有关事项的意见</a>'
    rest += '<a href="/service">网上服务</a> <a href="/login">登录</a>'
    assert followed(read(MENU + rest, "/")) == [(Role.SECTION, "/projects")]
    assert followed(read(MENU + '<a href="/new">新建商品房</a>', "/"))[1:] == [(Role.EXPLORE, "/new")]
    assert followed(read(rest, "/")) == [(Role.EXPLORE, "/service")]


def test_a_front_pages_sample_leads_to_the_whole_list(read):
    reading = read(
        f'<div><h3>最新开盘 <a href="/all">更多&gt;&gt;</a></h3>{projects("翠微家园", "云杉公馆")}</div>', "/"
    )
    assert followed(reading) == [(Role.SECTION, "/all")]


def test_a_list_of_one_area_leads_to_the_others_unless_it_can_show_them_all(read):
    areas = '<a href="?a=1">杉湖区</a> <a href="?a=2">枫桥县</a></p>' + projects("翠微家园", "云杉公馆")
    assert followed(read(f"<p>{areas}")) == [(Role.QUERY, "/page?a=1"), (Role.QUERY, "/page?a=2")]
    assert followed(read(f"<p><b>不限</b> {areas}")) == []


def test_the_fingerprint_sees_prices_and_frames_but_not_clocks_or_the_page_number(read):
    def unit(price="100万", clock="10:00:01", more=""):
        return read(
            detail_table({"房号": "101", "建筑面积": "80", "总价": price, "查询时间": clock}) + more
        ).fingerprint

    assert unit() == unit(clock="10:00:02")
    assert len({unit(), unit(price="101万"), unit(more='<iframe src="plan?id=2"></iframe>')}) == 3
    lists = [projects(f'<a href="/p?id=1&page={page}">翠微家园</a>', "云杉公馆") for page in (8, 9)]
    assert read(lists[0]).fingerprint == read(lists[1]).fingerprint


def test_records_embedded_as_json_are_tables(read):
    rooms = [{"roomNo": f"010{n}", "floor": 1, "grossArea": 80.5, "url": f"/room/{n}"} for n in (1, 2)]
    reading = read(f'<div id="app"></div><script>var rooms = {json.dumps(rooms)}</script>')
    assert reading.kind is PageKind.LIST
    assert reading.extraction["tables"][0]["rows"][0] == ["0101", "1", "80.5", "/room/1"]
    assert followed(reading) == [(Role.RECORD, "/room/1"), (Role.RECORD, "/room/2")]


@pytest.mark.parametrize("body", ['<div id="app"></div>', MENU + list_table(("项目名称", "开发商", "项目地址"), [])])
def test_a_shell_says_what_to_turn_on_and_which_service_it_calls(read, body):
    reading = read(f"{body}<script>$(function () {{ $.post('/api/' + 'list', {{page: 1}}, show) }})</script>")
    assert (reading.kind, followed(reading)[0]) == (PageKind.SHELL, (Role.PART, "/api/list"))
    assert all(words in reading.note for words in ("endpoints", "no recipe", f"POST {SITE}/api/list"))


ENDPOINTS = """endpoints:
  projects: {url: /api, fields: {do: list}, send: POST, paging: {field: p}, rows: data.items, labels: {mc: 项目名称}}
  buildings: {url: /api, fields: {do: blocks, of: "{id}"}, send: post, for_each: projects}
"""


def test_an_endpoint_is_paged_to_its_total_and_leads_to_its_children(read):
    [first] = read('<div id="app"></div><script></script>', "/", ENDPOINTS).links
    answer = {"total": 3, "data": {"items": [{"id": 7, "mc": "翠微家园"}, {"id": None, "mc": "云杉公馆"}]}}
    reading = read(answer, first.request, ENDPOINTS)
    assert reading.extraction["tables"][0]["labels"] == ["id", "项目名称"]
    assert [dict(link.request.form) for link in reading.links] == [
        {"do": "blocks", "of": "7"},
        {"do": "list", "p": "2"},
    ]
    assert Role.PAGER not in [link.role for link in read(answer, reading.links[1].request, ENDPOINTS).links]


@pytest.mark.parametrize("answer", [{"code": 500, "msg": "超时", "data": None}, {"msg": "超时", "data": {"list": []}}])
def test_a_failed_service_is_not_an_empty_list(read, answer):
    reading = read(answer, Request(f"{SITE}/api", "POST", (("do", "list"), ("p", "1"))), ENDPOINTS)
    assert reading.kind is PageKind.UNREADABLE
    assert "超时" in reading.note


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("endpoints:\n  a: {url: /x}\n  b: {url: /y, for_each: aa}", "line 5.*Did you mean `a`"),
        ("endpoints:\n  a: {url: /x, for_each: a}", "line 4.*circle"),
        ("endpoints:\n  a: {url: '/x?id={id'}", "line 4.*unmatched brace"),
    ],
)
def test_a_mistaken_endpoint_names_its_line(read, settings, words):
    with pytest.raises(InputError, match=words):
        read("", settings=settings)


def test_a_site_file_adds_and_removes_links(read):
    body = '<a href="/old/">历史数据</a>' + projects('<a href="/p/1">翠微家园</a>', '<a href="/p/2?map">云杉公馆</a>')
    reading = read(body, settings="links: {follow: 历史*, ignore: ['/p/*?map']}")
    assert followed(reading) == [(Role.RECORD, "/p/1"), (Role.SECTION, "/old/")]


def select(name, chosen, *options, more=""):
    marked = "".join(f"<option value={n} {'selected' * (n == chosen)}>{text}" for n, text in enumerate(options, 1))
    return f"<select name={name} {more}><option value=''>请选择{marked}</select>"


def test_a_select_that_the_one_before_it_filled_is_gone_through_and_names_its_records(read):
    areas = select("qy", 2, "杉湖区", "枫桥县", more="onchange='this.form.submit()'")
    form = f"<form>区域{areas}项目：{select('xm', 0, '翠微家园', '云杉公馆')}<input type=submit value=查询></form>"
    reading = read(form, "/page?qy=2")
    assert followed(reading)[:2] == [(Role.RECORD, "/page?qy=2&xm=1"), (Role.RECORD, "/page?qy=2&xm=2")]
    assert reading.extraction["tables"][-1]["rows"] == [["翠微家园"], ["云杉公馆"]]
    assert followed(read(form, "/page?qy=2&xm=1")) == []


def test_the_area_that_was_asked_for_heads_the_rows(read):
    body = f"<form>{select('qy', 0, '杉湖区', '枫桥县')}</form>{projects('翠微家园', '云杉公馆')}"
    assert read(body, "/page?qy=2").extraction["tables"][0]["sections"] == ["区域：枫桥县"] * 2
    assert read(body).extraction["tables"][0]["sections"] == []


def test_the_start_lists_other_years_and_kinds_are_followed(read):
    tabs = '<a href="/?y=2018">2018年</a> <a href="/?t=2">现售项目</a> <a href="/news?y=2017">2017年</a>'
    reading = read(f"{tabs}{projects('翠微家园', '云杉公馆')}共1页", "/")
    assert followed(reading) == [(Role.SECTION, "/?y=2018"), (Role.SECTION, "/?t=2")]


def test_buildings_linked_in_a_projects_cell_are_a_nested_set(read):
    rows = [("翠微家园", '<a href="/b1">1幢</a> <a href="/b2">2幢</a>'), ("云杉公馆", '<a href="/b3">1幢</a>')]
    reading = read(list_table(("项目名称", "楼栋"), rows))
    nested = reading.extraction["tables"][1]
    assert (nested["rows"], nested["parent_rows"]) == ([["1幢"], ["2幢"], ["1幢"]], [0, 0, 1])
    assert [(link.table, link.row) for link in reading.links] == [(1, 0), (1, 1), (1, 2)]


def test_a_radio_button_may_open_its_row(read):
    radios = [f"<input type=radio value={n} onclick=\"location='/p?id='+this.value\">云杉公馆{n}期" for n in (1, 2)]
    assert followed(read(projects(*radios))) == [(Role.RECORD, "/p?id=1"), (Role.RECORD, "/p?id=2")]


def test_json_in_a_hidden_field_is_read(read):
    units = json.dumps([{"房号": number, "楼层": 1, "建筑面积": 80} for number in ("101", "102")])
    assert len(read(f"<input type=hidden id=units value='{units}'>").extraction["tables"][0]["rows"]) == 2
