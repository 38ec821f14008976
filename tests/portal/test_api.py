import csv
import io
import re
from datetime import UTC, datetime
from pathlib import Path

import feedparser
import pytest
from python_calamine import CalamineWorkbook

from gleanery.alerts.alert import Alert, AlertItem
from gleanery.alerts.outbox import Outbox
from gleanery.portal.access import Access
from gleanery.portal.api.routes import ROUTES
from gleanery.state.database import open_state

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
        ("/api/tables?lang=fr", 400, "en, zh"),
        ("/api/events?event=sould", 400, "Choose from"),
        ("/api/events?since=noon", 400, "must be a time"),
        ("/api/changes/events?cursor=茶", 400, "one that this address gave"),
        ("/api/changes/unit", 404, "real_estate.unit"),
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
    parts = {"table": "products.offer", "domain": "products", "entity": "offer", "id": "1", "feed": "events"}
    for path in (route.path_format for route in ROUTES if route.path != "/api/alerts"):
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
    for module in ("data.selection", "api.handlers"):
        monkeypatch.setattr(f"gleanery.portal.{module}.MAX_VIEW_ROWS", 5)
    assert portal.get(address).json()["is_capped"] and not whole["is_capped"]
    assert len(all_rows(portal, address)) == whole["total"] > 5


@pytest.mark.parametrize("typed", ["K20", "k20 -pro", "ＫＸ OR 耳机", "site:harbour_store"])
def test_products_are_found_as_search_finds_them(portal, typed):
    hits = portal.get("/api/search", params={"q": typed, "kind": "product", "per_page": 500}).json()["hits"]
    rows = portal.get("/api/products", params={"q": typed, "sort": "relevance", "per_page": 500}).json()["rows"]
    assert [row["id"] for row in rows] == [hit["id"] for hit in hits if hit["kind"] == "product"] != []


def test_several_products_come_with_pictures_and_within_a_price(portal):
    every = all_rows(portal, "/api/products")
    pictures = {}
    for offer in all_rows(portal, "/api/offers"):
        for product in offer["products"] if offer["image"] else ():
            pictures.setdefault(product["id"], set()).add(offer["image"])
    assert {row["id"]: set(row["images"]) for row in every if row["images"]} == pictures != {}
    assert {row["id"] for row in all_rows(portal, "/api/products?id=P001&id=P003&id=none")} == {"P001", "P003"}
    assert [row["id"] for row in all_rows(portal, "/api/products?q=P003")] == ["P003"]

    def dollars(rows):
        return [one["lowest_price"] for row in rows for one in row["prices"] if one["currency"] == "HKD"]

    _, *middle, _ = sorted(set(filter(None, dollars(every))))
    within = all_rows(portal, f"/api/products?currency=hkd&price.min={middle[0]}&price.max={middle[-1]}&sort=cheapest")
    assert dollars(within) == sorted(price for price in dollars(every) if price in middle)


def test_changes_and_events_are_paged_and_take_a_time(portal):
    first = portal.get("/api/changes/products.product?per_page=9&since=2001-01-01T00:00:01+08:00").json()
    rest = portal.get(first["next"].replace("per_page=9", "per_page=500")).json()
    changed, listed = [one["row"] for one in first["changes"] + rest["changes"]], all_rows(portal, "/api/products")
    assert sorted(changed, key=str) == sorted(listed, key=str)
    assert portal.get("/api/changes/products.product", params={"cursor": rest["cursor"]}).json()["changes"] == []
    assert portal.get("/api/changes/news.story", params={"cursor": rest["cursor"]}).status_code == 400
    events = all_rows(portal, "/api/events?domain=news&per_page=7")
    assert len({event["id"] for event in events}) == portal.get("/api/tables/news.event").json()["total"]
    latest = events[0]["happened_at"]
    assert {event["happened_at"] for event in all_rows(portal, f"/api/events?domain=news&since={latest}")} == {latest}


def test_past_alerts_need_the_password_and_only_listed_origins_read_the_rest(tmp_path, serve_portal, portal, caplog):
    with open_state(tmp_path / "data") as state:
        Outbox(state).add(Alert("k", "watch", "cheap", "降价", (AlertItem("茶壶"),), datetime.now(UTC)), ["mail"])
    client, own, password = (
        serve_portal(tmp_path, Access("a long phrase")),
        "http://shop.example",
        ("", "a long phrase"),
    )
    assert portal.get("/api/alerts").status_code == 403
    assert [client.get("/api/alerts", auth=given).status_code for given in (None, ("", "guess"))] == [401, 401]
    [alert] = client.get("/api/alerts?watch=cheap", auth=password).json()["rows"]
    assert (alert["items"][0]["text"], alert["deliveries"][0]["status"]) == ("茶壶", "waiting")

    def allowed(address, origin=own):
        headers = client.get(address, headers={"Origin": origin}, auth=password).headers
        assert "access-control-allow-credentials" not in headers
        return headers.get("access-control-allow-origin")

    assert allowed("/api/search") is None
    for listed, for_own, for_other in (
        ("HTTP://Shop.example:80/", own, None),
        ("['*']", "*", "*"),
        ("a.b", None, None),
    ):
        (tmp_path / "portal.yaml").write_text(f"cors_origins: {listed}")
        assert [allowed("/api/search"), allowed("/api/tables"), allowed("/search.csv")] == [for_own] * 3
        assert allowed("/api/search", "http://other.example") == for_other
        assert not any(map(allowed, ["/api/alerts", "/operator/sites", "/search"]))
    assert "portal.yaml, line 1" in caplog.text and "is not an origin" in caplog.text
