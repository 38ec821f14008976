import csv
import io
import re
from pathlib import Path

import feedparser
import pytest
from python_calamine import CalamineWorkbook

from gleanery.portal.pages.routes import ROUTES

UNITS = "/api/records/real_estate/unit"


def all_rows(portal, address):
    rows = []
    while address:
        answer = portal.get(address).json()
        rows, address = rows + answer["rows"], answer["next"]
    return rows


@pytest.mark.parametrize("sort", ["", "-gross_area", "sale_status"])
def test_paging_gives_every_row_once(portal, built, sort):
    rows = all_rows(portal, f"{UNITS}?per_page=7&sort={sort}")
    assert len({row["id"] for row in rows}) == len(rows) == len(list(built.city.units()))
    if sort:
        values = [row[sort.lstrip("-")] for row in rows]
        assert values == sorted(values, reverse=sort[0] == "-")


def test_filters_reach_ranges_choices_and_ancestors(portal, built):
    name = built.city.projects[0].name
    wanted = [
        unit.number
        for project, _, unit in built.city.units()
        if project.name == name and unit.status in ("sold", "for_sale") and unit.floor >= 2
    ]
    rows = all_rows(portal, f"{UNITS}?project_name={name}&sale_status=sold&sale_status=for_sale&floor.min=2")
    assert wanted and sorted(row["unit_no"] for row in rows) == sorted(wanted)
    for typed in ("%", "_", "' or 1=1 --"):
        assert portal.get(UNITS, params={"usage.has": typed}).json()["total"] == 0


@pytest.mark.parametrize(
    ("address", "status", "advice"),
    [
        (f"{UNITS}?flor=1", 400, "nearest are: floor"),
        (f"{UNITS}?floor.min=high", 400, "must be a number"),
        (f"{UNITS}?floor.min=NaN", 400, "must be a number"),
        (f"{UNITS}?floor.max=1e999", 400, "must be a number"),
        (f"{UNITS}?floor.has=1", 400, ".min"),
        (f"{UNITS}?sale_status=gone", 400, "for_sale"),
        (f"{UNITS}?sort=id;select", 400, "Choose from"),
        (f"{UNITS}?page=0", 400, "from 1 to"),
        (f"{UNITS}?per_page=501", 400, "to 500"),
        (f"{UNITS}?first_seen_at.min=2025-02-30", 400, "must be a date"),
        (f"{UNITS}/nothing", 404, "No record"),
        ("/api/tables/staging.source_record", 404, "no table"),
        ("/api/search?q=a&kind=cars", 400, "product, article, record"),
        ("/api/search?q=(a", 400, "never closed"),
        ("/api/mentions?q=a+OR", 400, "no word to act on"),
        (f"/api/search?q={'a' * 201}", 400, "at most 200"),
        ("/api/stories/99999999999999999999999", 404, "no story"),
        ("/api/products/no/such", 404, "no product"),
        ("/api/nothing", 404, "no page"),
    ],
)
def test_mistakes_get_advice(portal, address, status, advice):
    answer = portal.get(address)
    assert (answer.status_code, advice in answer.json()["error"]) == (status, True), answer.text


def test_mentions_the_chart_and_the_export_agree(portal):
    counted = portal.get("/api/mentions?q=大桥").json()
    assert len(counted["by_site"]) == 2 and counted["total"] == sum(counted["by_day"].values())
    assert len(portal.get("/search.jsonl?q=大桥&kind=article").text.splitlines()) == counted["total"]
    assert f"{counted['total']} mentions" in portal.get("/search?q=大桥&lang=en").text
    refused = portal.get("/search?q=(大桥&lang=en")
    assert refused.status_code == 400 and "never closed" in refused.text


def test_search_gives_kind_title_and_source(portal, built):
    name = built.city.projects[0].name
    hit = portal.get("/api/search", params={"q": name, "kind": "project"}).json()["hits"][0]
    assert (hit["kind"], name in hit["title"], hit["url"][:16]) == ("project", True, "http://127.0.0.1")


def test_offers_lead_to_their_products(portal):
    offer = next(row for row in portal.get("/api/offers?site=harbour_store").json()["rows"] if row["products"])
    compared = portal.get(f"/api/products/{offer['products'][0]['id']}").json()
    assert offer["price"] in [one["price"] for one in compared["offers"] if one["offer_id"] == offer["id"]]


def test_accessories_are_listed_beside_their_product_with_the_reason(portal):
    accessories = portal.get("/api/products/P003").json()["accessories"]
    assert accessories and all("K20 Pro" in one["name"] and one["reason"] for one in accessories)
    assert accessories[0]["reason"] in portal.get("/product?id=P003").text


def test_a_story_and_its_feed_hold_the_same_reports(portal):
    story = max(all_rows(portal, "/api/stories"), key=lambda story: story["articles"])
    events = portal.get(f"/api/stories/{story['id']}").json()["events"]
    titles = [report["title"] for event in events for report in event["reports"]]
    feed = feedparser.parse(portal.get(f"/feed.atom?story={story['id']}").content)
    assert not feed.bozo and len(titles) == story["articles"] > 1
    assert [entry.title for entry in feed.entries] == titles


def test_a_feed_is_well_formed_whatever_was_typed(portal):
    feed = feedparser.parse(portal.get("/feed.atom", params={"q": "大桥 \x08<&>"}).content)
    assert not feed.bozo and feed.version == "atom10"
    assert "大桥" in portal.get(feed.entries[0].link).text


def test_an_export_holds_the_filtered_view_with_its_ancestors_names(portal, built):
    sold = {(p.name, b.name, unit.number) for p, b, unit in built.city.units() if unit.status == "sold"}
    address = "/export/real_estate.unit.{}?sale_status=sold&sort=-floor"
    text = portal.get(address.format("csv")).content.decode()
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(portal.get(address.format("xlsx")).content))
    assert text[0] == "\ufeff"
    for head, *rows in (list(csv.reader(io.StringIO(text[1:]))), sheet.get_sheet_by_index(0).to_python()):
        assert {(row[0], row[1], row[head.index("unit_no")]) for row in rows} == sold
    assert portal.get(address.format("jsonl")).text.count("\n") == len(sold)
    assert portal.get(address.format("parquet")).content[:4] == b"PAR1"
    assert portal.get(address.format("exe")).status_code == 404


@pytest.mark.parametrize("page", ["api.md", "portal.md"])
def test_the_documented_addresses_are_answered(portal, page):
    docs = Path(__file__).parents[2] / "docs"
    addresses = re.findall(r"http://127\.0\.0\.1:8000(/[^')\s]+)", (docs / page).read_text("utf-8"))
    assert addresses and {portal.get(address).status_code for address in addresses} == {200}


def test_every_address_refuses_an_unknown_parameter(portal):
    parts = {"table": "products.offer", "domain": "products", "entity": "offer", "id": "1"}
    for path in (route.path_format for route in ROUTES if route.path.startswith("/api/")):
        refused = portal.get(path.format(**parts), params={"categry": "x"})
        assert refused.status_code == 400 and "categry" in refused.json()["error"], path
    assert portal.get("/api/products?categry=&lang=zh").status_code == 200
    assert "one value" in portal.get("/api/search?q=a&q=b").json()["error"]


def test_a_repeated_site_means_all_of_them(portal):
    sites = sorted({row["site"] for row in portal.get("/api/tables/news.article?per_page=500").json()["rows"]})
    first, second, both = (
        portal.get("/api/search", params={"site": chosen}).json()["total"] for chosen in (*sites, sites)
    )
    assert both > max(first, second) and min(first, second) > 0


def test_paging_goes_through_a_whole_view(portal, monkeypatch):
    address = "/api/tables/quality.provenance?entity=project&per_page=4"
    whole = portal.get(address).json()
    for module in ("data.selection", "pages.api"):
        monkeypatch.setattr(f"gleanery.portal.{module}.MAX_VIEW_ROWS", 5)
    assert portal.get(address).json()["is_capped"] and not whole["is_capped"]
    assert len(all_rows(portal, address)) == whole["total"] > 5
