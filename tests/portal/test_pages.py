import shutil
import threading
from copy import deepcopy

import duckdb
import pytest
from lxml import html

from gleanery.demo.bureaus.samples import bureau
from gleanery.demo.project import sample_project
from gleanery.demo.sample import Sample
from gleanery.demo.server import Response
from gleanery.portal.formats import is_web_address
from gleanery.storage.files import write_text
from tests.portal.conftest import crawl

MARKUP = "<img src=x onerror=alert(1)>"


def tree(client, address, **options):
    answer = client.get(address, **options)
    assert answer.status_code == 200, address
    return html.fromstring(answer.text)


def text_of(client, address):
    return " ".join(tree(client, address).xpath("string(//main)").split())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_kind_of_page_that_a_link_leads_to_opens(portal, language):
    waiting, kinds = ["/", "/search?q=云"], set()
    while waiting:
        page = tree(portal, waiting.pop(), headers={"Accept-Language": language})
        assert page.get("lang").startswith(language) and page.xpath("string(//h1)").strip()
        for link in page.xpath("//main//a[not(starts-with(@href, '/search.'))]/@href | //header/nav/a/@href"):
            path, _, query = link.partition("?")
            parts = tuple("*" if any(map(str.isdigit, part)) else part for part in path.split("/"))
            kind = (parts, "sort=" in query and parts[1] == "records")
            if (
                path[0] == "/"
                and parts[1] not in ("operator", "export", "report.xlsx", "feed.atom")
                and kind not in kinds
            ):
                kinds.add(kind)
                waiting.append(link)
    assert {parts[1] for parts, _ in kinds} >= {"product", "news", "records", "cities", "tables", "saved", "search"}


def test_a_mistaken_parameter_gives_a_page_with_a_way_back(portal):
    answer = portal.get("/records/real_estate/unit", params={"floor.min": MARKUP}, headers={"Accept-Language": "zh"})
    page = html.fromstring(answer.text)
    assert (answer.status_code, page.xpath("//main//img")) == (400, [])
    assert "应为数字" in page.xpath("string(//*[@role='alert'])")
    assert page.xpath("//main//a/@href")[0] == "/records/real_estate/unit"


def test_only_web_addresses_become_links():
    texts = (
        "https://a.example/",
        "HTTP://a.example",
        "javascript:x()//http://a",
        " data:text/html,",
        "//a.example",
        None,
    )
    assert list(map(is_web_address, texts)) == [True, True, False, False, False, False]


def test_history_shows_a_sale_and_a_record_that_is_gone(built, tmp_path, serve_portal):
    city = deepcopy(built.city)
    del city.projects[1:]
    client = serve_portal(tmp_path)
    with sample_project(tmp_path, [bureau(city, "get_pager")]):
        shutil.rmtree(tmp_path / "gold")
        crawl(tmp_path)
        _, building, unit = next(found for found in city.units() if found[2].status == "for_sale")
        dropped = next(other for other in building.units if other is not unit)
        rows = client.get("/api/records/real_estate/unit", params={"building_name": building.name}).json()["rows"]
        pages = {row["unit_no"]: f"/records/real_estate/unit/{row['id']}" for row in rows}
        unit.status = "sold"
        building.units.remove(dropped)
        crawl(tmp_path)
    assert "Sale status For sale → Sold" in text_of(client, pages[unit.number])
    assert "No site has shown this record since" in text_of(client, pages[dropped.number])
    [bar] = tree(client, "/cities/real_estate/yunlan").xpath("//figure//rect")
    assert bar.text_content().endswith(": 1")
    assert client.get("/news").status_code == 404


def test_a_domain_of_ones_own_is_browsed_and_its_text_stays_text(tmp_path, serve_portal):
    name = MARKUP.replace("<", "&lt;") + "小学"
    rows = [(name, 320), ("青竹小学", 1200), ("远山小学", 85)]
    cells = "".join(f"<tr><td>{school}</td><td>{pupils}</td></tr>" for school, pupils in rows)
    listing = f"<html><body><table><tr><th>学校名称</th><th>学生人数</th></tr>{cells}</table></body></html>"
    write_text(
        tmp_path / "domains/schools.yaml",
        """entities:
  school:
    names: [学校]
    key: school_name
    attributes:
      school_name: {labels: [学校名称], required: true}
      pupils: {type: integer, labels: [学生人数]}
""",
    )
    with sample_project(tmp_path, [Sample("board", "schools", lambda asked: Response(listing), city="云岚")]):
        crawl(tmp_path)
    client = serve_portal(tmp_path)
    page = tree(client, "/records/schools/school?sort=-pupils&pupils.min=100&lang=zh")
    assert page.xpath("//thead//a/text()")[:2] == ["学校名称", "学生人数"]
    links = page.xpath("//tbody//a")
    assert [link.text for link in links] == ["青竹小学", MARKUP + "小学"]
    for address in (links[1].get("href"), "/cities/schools/云岚", "/search?q=onerror"):
        page = tree(client, address)
        assert MARKUP in page.text_content() and not page.xpath("//*[@onerror]")


def test_no_page_fails_while_the_warehouse_is_replaced(own_copy, serve_portal):
    client, path, statuses = serve_portal(own_copy), own_copy / "data/warehouse.duckdb", []

    def read():
        for address in ["/cities/real_estate/yunlan", "/api/records/real_estate/unit?sort=floor&per_page=5"] * 3:
            statuses.append(client.get(address).status_code)

    readers = [threading.Thread(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    for reader in readers:
        while reader.is_alive():
            shutil.copyfile(path, path.with_name("next")).replace(path)
            reader.join(0.05)
    assert statuses == [200] * 12


def test_a_missing_mart_spares_the_other_pages(own_copy, serve_portal):
    path = own_copy / "data/warehouse.duckdb"
    path.chmod(0o644)
    with duckdb.connect(path) as connection:
        connection.execute("drop table products.price_history; drop table real_estate.stock_per_day")
    client = serve_portal(own_copy)
    answer = client.get("/product?id=P001")
    assert (answer.status_code, "price_history" in answer.text) == (503, True)
    assert "Stock by district" in text_of(client, "/cities/real_estate/yunlan")
