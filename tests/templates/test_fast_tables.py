from random import Random

import pytest

from gleanery.page.parse import parse_page
from gleanery.tables.read import read_tables
from gleanery.templates.fast_tables import FastTables
from gleanery.templates.skeleton import Stencil, skeleton_of

LAYOUTS = [
    "<table><tr><td>项目名称：</td><td><a href='/p/{n}'>{0}</a></td><td>房号：</td><td>{1}</td></tr>"
    "<tr><td>建筑面积：</td><td><b>{2}</b> 平方米</td><td>用途：</td><td>{3}</td></tr></table>",
    "<table><tr><td>项目名称</td><td>{0}</td></tr><tr><td>房号</td><td>{1}</td></tr>"
    "<tr><td>建筑面积</td><td>{2}</td></tr><tr><td>用途</td><td>{3}</td></tr></table>",
    "<h2>{0}</h2><ul><li>房号：{1}</li><li>建筑面积：{2}㎡</li><li>用途：<span>{3}</span></li></ul>",
    "<dl><dt>项目名称</dt><dd>{0}</dd><dt>房号</dt><dd>{1}</dd><dt>建筑面积</dt><dd>{2}</dd><dt>用途</dt><dd>{3}</dd></dl>",
]
AWKWARD = [
    "",
    " ",
    "合计",
    "备注：无",
    "名称",
    "地址：",
    "A&amp;B",
    "&lt;1&gt;",
    "暂无数据",
    "<b>新</b>",
    "&nbsp;",
    "\u200b",
    "7",
    "长" * 200,
]


def unit_pages(layout, seed, awkward_share):
    random = Random(seed)
    for n in range(80):
        values = [
            random.choice(["翠湖苑", "青禾里"]),
            random.randint(101, 909),
            random.randint(4000, 9900) / 100,
            "住宅",
        ]
        values = [random.choice(AWKWARD) if random.random() < awkward_share else value for value in values]
        state = f"<input type=hidden name=state value={random.random()}><script>var now = {n}</script>"
        yield parse_page(
            f"<html><body><form action='?id={n}'>{state}{layout.format(*values, n=n)}</form></body></html>".encode()
        )


def with_ties(tables):
    return [(table, table.anchors, table.element) for table in tables]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_most_pages_of_one_structure_are_filled_in(layout):
    fast = FastTables()
    for page in unit_pages(layout.replace("<h2>{0}</h2>", ""), 0, 0):
        assert with_ties(fast.read(page)) == with_ties(read_tables(page)) != []
    assert fast.filled_in > 60


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(2))
def test_awkward_values_in_any_order_are_read_as_the_slow_way_reads_them(layout, seed):
    pages = [(page, with_ties(read_tables(page))) for page in unit_pages(layout, seed, 0.12)]
    for order in (pages, pages[::-1]):
        fast = FastTables()
        for page, expected in order:
            assert with_ties(fast.read(page)) == expected


def test_values_that_were_equal_on_the_first_pages_are_not_mixed_up():
    fast = FastTables()
    for values in [*[("甲", n, n, "住宅") for n in range(101, 109)], ("甲", 202, 303, "住宅")]:
        page = parse_page(LAYOUTS[1].format(*values).encode())
        assert fast.read(page) == read_tables(page)


def test_changing_a_result_leaves_later_ones_alone():
    fast = FastTables()
    for page in unit_pages(LAYOUTS[0], 0, 0):
        (table,) = fast.read(page)
        assert [table] == read_tables(page)
        table.name, table.labels[0], table.rows[0][3] = "x", "x", "x"


def test_pages_that_differ_only_in_their_links_keep_their_own_anchors():
    fast = FastTables()
    for n in range(6):
        rows = "".join(f"<tr><td><a href='/u/{n}/{row}'>10{row}</a></td><td>8{row}.5</td></tr>" for row in range(4))
        page = parse_page(f"<table><tr><th>房号</th><th>建筑面积</th></tr>{rows}</table>".encode())
        assert with_ties(fast.read(page)) == with_ties(read_tables(page)) != []
    assert fast.filled_in == 3


def test_a_stencil_still_fits_when_a_link_changes_for_the_first_time():
    page = "<a href='{}'>首页</a><p>{}</p><script>var a = {}</script>{}".format
    stencil = Stencil(skeleton_of(page("/", "甲", 1, "")), {1})
    for source in (page("/", "乙", 1, ""), page("/", "丙", 1, ""), page("/new", "丁", 1, ""), page("/", "戊", 22, "")):
        assert stencil.lay_over(source) == skeleton_of(source)
    assert stencil.lay_over(page("/", "甲", 1, "<p>")) is None


def test_details_are_filled_in_again_after_a_run_of_lists_at_their_address():
    fast = FastTables()
    for n in range(30):
        rows = "".join(f"<tr><td>{n}0{row}</td><td>8{row}.5</td></tr>" for row in range(4))
        fast.read(parse_page(f"<table><tr><th>房号</th><th>建筑面积</th></tr>{rows}</table>".encode()))
    for page in unit_pages(LAYOUTS[1], 0, 0):
        fast.read(page)
    assert fast.filled_in > 60
