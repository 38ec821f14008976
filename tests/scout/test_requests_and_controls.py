import pytest

from gleanery.crawl.chromium.controls import Control, safe_controls, unclicked_names
from gleanery.crawl.chromium.screen import Cell, screen_tables
from gleanery.crawl.navigation.endpoints import first_request
from gleanery.crawl.recipe import Recipe, recipe_of, save_recipe
from gleanery.crawl.request import Request
from gleanery.crawl.store import open_store
from gleanery.project.folder import load_project
from gleanery.project.navigation_settings import Endpoint
from gleanery.project.site_files import set_settings
from gleanery.readers.tables.json_tables import tables_in
from gleanery.scout.link_lists import link_template
from gleanery.scout.paging_fields import pagings_between
from gleanery.scout.request_templates import Sample, endpoint_for

SITE = "http://fc.example"


def test_only_what_differs_between_two_rows_becomes_a_key():
    rows = [{"id": "1", "floor": "1"}, {"id": "8", "floor": "1"}]
    samples = [Sample(Request(f"{SITE}/p/{row['id']}/units?type=1&_=17095680001{row['id']}0"), row) for row in rows]
    endpoint = endpoint_for(samples, SITE)
    assert (endpoint.url, endpoint.fields) == ("/p/{id}/units", {"type": "1"})


def test_a_nested_body_is_posted_with_its_types():
    body = '{"page":{"no":1},"query":{"id":%s,"code":"%s","word":"","area":null}}'
    samples = [Sample(Request(f"{SITE}/u", "POST", json_body=body % (n, n)), {"id": n}) for n in ("31", "45")]
    assert first_request(endpoint_for(samples, SITE), SITE, {"id": "7"}).json_body == body % (7, 7)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("draw=1&start=0", "draw=2&start=10", {"field": "start", "first": 0, "step": 10}),
        ("size=10", "size=10&p=2", {"field": "p"}),
        ("after=", "after=x9", {"field": "after", "cursor": "meta.last"}),
    ],
)
def test_paging_is_read_from_two_requests(first, second, expected):
    found = pagings_between(Request(f"{SITE}/l?{first}"), Request(f"{SITE}/l?{second}"), 10, {"meta": {"last": "x9"}})
    assert next(found).model_dump(exclude_defaults=True) == expected


def test_row_controls_that_may_hide_a_level_are_named():
    cells = [
        Cell(n, text, n % 2 * 90, n % 2 * 90 + 90, n // 2 * 30, n // 2 * 30 + 30, n < 2)
        for n, text in enumerate("名作甲乙")
    ]
    controls = [Control(10 + n, text, 3) for n, text in enumerate(("查看", "删除", "", "认购情况"))]
    tables = screen_tables(cells)
    assert unclicked_names(controls, tables, safe_controls(controls, tables, 1)) == [["an icon", "认购情况"]]


def test_a_cards_address_is_made_from_its_row():
    sent = tables_in([{"kind": 1, "sku": sku} for sku in (11, 12, 13)])[0]
    urls = [f"{SITE}/help/1", *(f"{SITE}/goods/item-{sku}.html" for sku in (11, 12, 13))]
    assert link_template(sent, urls, SITE) == "/goods/item-{sku}.html"


def grid(lines):
    places = [(row, column, text) for row, line in enumerate(lines) for column, text in enumerate(line)]
    return [Cell(n, text, x * 100, x * 100 + 100, y * 30, y * 30 + 30, y == 0) for n, (y, x, text) in enumerate(places)]


def test_a_frozen_column_is_read_once():
    cells = grid([("项目名称", "区县"), ("雾杉苑", "雾东区")])
    [table] = screen_tables([*cells, Cell(9, "雾杉苑", 1, 100, 31, 60)])
    assert (table.labels, table.rows) == (["项目名称", "区县"], [["雾杉苑", "雾东区"]])


@pytest.mark.parametrize(
    "button",
    [
        {"text": "删 除"},
        {"text": "修改信息"},
        {"text": "处理"},
        {"text": ""},
        {"text": "查看", "href": f"{SITE}/delete/1"},
    ],
)
def test_no_control_is_clicked_unless_it_is_known_to_be_harmless(button):
    tables = screen_tables(grid([("项目名称", "操作"), ("雾杉苑", button["text"] or "x")]))
    others = [Control(11, "详情", 3), Control(12, "登录"), Control(13, "2", neighbours="1 2"), Control(14, "查 询")]
    found = safe_controls([Control(10, cell=3, **button), *others], tables, 1)
    assert {step: control.element for step, control in found.items()} == {"row0-0-0": 11, "next": 13, "search": 14}


def test_a_recipe_written_to_the_site_file_reads_back_the_same(make_project):
    project = make_project({"sites/s.yaml": f"domain: real_estate\nstart: [{SITE}/]"})
    settings = {"labels": {"0": "总价"}, "values": {"zt": {"01": "可售"}}, "factors": {"0": "0.01"}, "strict": True}
    recipe = Recipe(endpoints={"unit": Endpoint(url="/u", send="json", body='{"id":{id}}', page="/b/{id}", **settings)})
    with open_store(project.partition("all/s")) as store:
        save_recipe(store, recipe)
    assert "总价" in recipe_of(project.partition("all/s")).text
    set_settings(project.root, "s", recipe.settings)
    partition = load_project(project.root).partition("all/s")
    assert (partition.site.endpoints, recipe_of(partition)) == (recipe.endpoints, Recipe())
