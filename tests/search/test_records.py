"""Records and products, from the observations through the warehouse to hits."""

import json
from datetime import date
from decimal import Decimal

import pytest

from gleanery.project.folder import load_project
from gleanery.search.hits import Filters, Prices
from gleanery.search.index import index_path
from gleanery.search.service import search
from gleanery.steps.matched_products import match_products
from gleanery.steps.search_index import update_index
from gleanery.steps.warehouse import publish
from gleanery.warehouse.reading import connect

BUREAU = "domain: real_estate\ncities: {north: [http://bureau.example/n], south: [http://bureau.example/s]}"
SCHOOLS = """
entities:
  school: {key: name, attributes: {name: {labels: [学校]}, motto: {labels: [校训]}}}
  teacher: {parent: school, key: name, attributes: {name: {labels: [姓名]}}}
"""


def estate(feed, name, **values):
    project = feed.record("project", name, project_name=name, **values)
    yield project
    for block in ("1号楼", "3号楼"):
        yield (building := feed.record("building", block, project, building_name=block))
        for entrance, number in (("1", "0101"), ("2", "0101"), ("2", "3")):
            yield feed.record(
                "unit", entrance + number, building, entrance=entrance, unit_no=number, sale_status="sold"
            )


def published(root):
    project = load_project(root)
    publish(project)
    return project, update_index(project).figures


def titles(project, typed, **filters):
    return [hit.title.text for hit in search(project, typed, Filters(**filters)).hits]


@pytest.fixture(scope="module")
def housing(tmp_path_factory, feeds):
    root = tmp_path_factory.mktemp("project")
    portal = "domain: real_estate\ncities: {north: [http://portal.example/]}"
    north, other, south = feeds(root, {"bureau": BUREAU, "portal": portal})
    north.crawl(
        *estate(north, "青竹园", developer="远山置业有限公司", address="长河路18号"), *estate(north, "青竹园二期")
    )
    other.crawl(other.record("project", "青竹园", project_name="青竹园"))
    south.crawl(*estate(south, "白鹭湾"), south.record("permit", "p", permit_no="房预字第20240017号"))
    return published(root)[0]


def test_a_name_finds_its_project_before_its_namesakes_and_buildings(housing):
    assert titles(housing, "青竹园")[:2] == ["青竹园", "青竹园二期"]
    assert titles(housing, "远山") == ["青竹园"]
    assert titles(housing, "白鹭湾3号楼") == ["白鹭湾 3号楼"]
    assert titles(housing, "40017") == ["房预字第20240017号"]


def test_a_fused_record_is_one_hit_under_either_site(housing):
    (hit,) = search(housing, "青竹园", Filters(site="portal")).hits
    assert (hit.kind, hit.sites, hit.cities) == ("project", ("bureau", "portal"), ("north",))
    assert titles(housing, "青竹园", city="south") == []


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        ("白鹭湾 3号楼 101", 2),
        ("白鷺灣３號樓０１０１室", 2),
        ("白鹭湾 3号楼 2单元 101", 1),
        ("白鹭湾 3-2-101", 1),
        ("白鹭湾 3号楼 5单元 101", 0),
        ("白鹭湾 3号楼 999", 0),
    ],
)
def test_a_unit_is_found_through_its_building(housing, typed, count):
    assert titles(housing, typed) == ["白鹭湾 3号楼 0101"] * count


def test_units_obey_filters_and_name_their_rows(housing):
    assert len(titles(housing, "白鹭湾 3号楼", kind="unit")) == 3
    assert titles(housing, "白鹭湾 101", kind="building") == titles(housing, "白鹭湾 101", since=date(2025, 1, 1)) == []
    hits = search(housing, "0101", Filters(city="south")).hits
    with connect(housing) as connection:
        rows = connection.execute(
            "select id, source_url from real_estate.unit where city = 'south' and unit_no = '0101'"
        )
        assert {(hit.id, hit.url) for hit in hits} == set(rows.fetchall())
    assert len(hits) == 4


def test_only_what_changed_is_written(tmp_path, feeds):
    north, south = feeds(tmp_path, {"bureau": BUREAU})
    north.crawl(*estate(north, "青竹园", developer="远山置业"), *estate(north, "红枫苑"))
    south.crawl(*estate(south, "白鹭湾"))
    project, figures = published(tmp_path)
    assert figures["written"] == 9
    assert update_index(project).figures == {"written": 0, "removed": 0, "placed": 0}
    north.crawl(*estate(north, "青竹园", developer="近水置业"))
    assert published(tmp_path)[1] == {"written": 1, "removed": 3, "placed": 0}
    assert [titles(project, typed) for typed in ("远山", "红枫苑", "近水")] == [[], [], ["青竹园"]]


def test_another_domain_is_searchable_from_its_file_alone(make_project, tmp_path, feeds):
    make_project({"domains/schools.yaml": SCHOOLS})
    (feed,) = feeds(tmp_path, {"board": "domain: schools\nstart: [http://board.example/]"})
    school = feed.record("school", "a", name="临江中学", motto="勤学笃行")
    feed.crawl(school, feed.record("teacher", "b", school, name="林若溪"))
    project, _ = published(tmp_path)
    assert (titles(project, "笃行"), titles(project, "若溪", kind="record")) == (["临江中学"], ["临江中学 林若溪"])


def test_a_product_shows_its_prices_and_an_unmatched_offer_itself(make_project, tmp_path, feeds):
    make_project(
        {"catalog.csv": "id,title,brand,model\np1,Kestrel C6-00 相机,Kestrel,C6-00\np2,Heron H9 台灯,Heron,H9\n"}
    )
    east, west = feeds(
        tmp_path, {name: f"domain: products\nstart: [http://{name}.example/]" for name in ("east", "west")}
    )

    def offer(feed, name, price):
        return feed.record("offer", name[:2], name=name, price=Decimal(price), currency="CNY")

    east.crawl(
        offer(east, "Kestrel C6-00 相机 包邮", 1299),
        offer(east, "竹编野餐篮", "59.9"),
        offer(east, "适用 C6-00 的专用皮套", 39),
    )
    west.crawl(offer(west, "Kestrel C6-00 相机", 1199))
    match_products(load_project(tmp_path))
    project, _ = published(tmp_path)
    (hit,) = search(project, "c600 包邮").hits
    assert (hit.id, hit.prices, hit.shops, hit.url) == ("p1", Prices(1199, 1299, "CNY"), 2, "http://west.example/Ke")
    assert [hit.kind for hit in search(project, "c600").hits] == ["product", "offer"]
    (basket,) = search(project, "野餐", Filters(kind="product", site="east")).hits
    assert (basket.kind, basket.to_json()["lowest_price"]) == ("offer", "59.90")
    assert [(hit.shops, hit.url) for hit in search(project, "台灯").hits] == [(0, None)]
    west.crawl(offer(west, "Kestrel C6-00 相机", 999))
    assert published(tmp_path)[1]["written"] == 1
    assert search(project, "c600").hits[0].prices.lowest == 999


def test_the_command_prints_a_line_for_each_hit(housing, cli):
    result = cli("search", "青竹园", "-二期", "--kind", "project", "--json", "--project", housing.root)
    (line,) = map(json.loads, result.stdout.splitlines())
    assert (line["kind"], line["title"], line["url"]) == ("project", "青竹园", "http://bureau.example/青竹园")
    assert "Hits 3 to 4 of 6." in cli("search", "青竹园", "--limit", 2, "--page", 2, "--project", housing.root).stdout


@pytest.mark.parametrize(
    ("option", "hint"), [("--kind=projct", "project"), ("--site=buro", "bureau"), ("--jsno", "--json")]
)
def test_the_command_names_a_mistyped_option(housing, cli, option, hint):
    result = cli("search", "青竹园", option, "--project", housing.root)
    assert result.exit_code == 2
    assert hint in result.stderr


def test_a_damaged_index_says_so_and_is_rebuilt(housing, cli):
    index_path(housing.data).write_bytes(b"not a database" * 100)
    assert "--rebuild" in cli("search", "白鹭", "--project", housing.root).stderr
    for _ in range(2):
        result = cli("search", "白鹭", "--rebuild", "--json", "--project", housing.root)
        assert len(result.stdout.splitlines()) == 3
