"""What each of the three users comes to the portal to read."""

import csv

import feedparser
from playwright.sync_api import expect

from gleanery.demo.server import Response
from gleanery.portal.pages import saved
from gleanery.portal.saved_page import saved_page
from tests.portal.conftest import PATIENCE_S
from tests.portal.test_saved_page import snapshot

PHONE = {"width": 375, "height": 720}

expect.set_options(timeout=PATIENCE_S * 1000)


def sticking_out(page):
    """What makes the page wider than the screen."""
    page.wait_for_load_state()
    return page.evaluate("""document.documentElement.scrollWidth <= innerWidth ? []
        : [...document.querySelectorAll("*")]
        .filter(one => one.getBoundingClientRect().left + one.scrollWidth > innerWidth)
        .map(one => one.outerHTML.slice(0, 70))""")


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.get_by_role("searchbox").press("Enter")


def test_the_housing_analyst_goes_from_a_city_to_the_source_of_a_value(portal, built, open_page):
    project, building, unit = list(built.city.units())[1]
    page = open_page(portal)
    page.get_by_role("link", name="yunlan").click()
    expect(page.get_by_role("img", name="Stock over time")).to_be_visible()
    page.get_by_role("link", name=project.name).first.click()
    page.get_by_role("link", name=building.name, exact=True).click()
    expect(page.locator(".grid a")).to_have_count(len(building.units))
    page.locator(".grid a", has=page.get_by_text(unit.number, exact=True)).click()
    page.get_by_role("link", name=f"{unit.gross_area.normalize()} m²").click()
    marked = page.frame_locator("iframe").locator("tr:has([data-marked=value])")
    expect(marked.locator("td").first).to_have_text(unit.number)
    expect(marked.locator("[data-marked=value]")).to_contain_text(str(unit.gross_area))


def test_the_housing_analyst_filters_sorts_and_exports_in_chinese(portal, built, open_page):
    areas = sorted(unit.gross_area for _, _, unit in built.city.units() if unit.status == "for_sale")
    page = open_page(portal, "/records/real_estate/unit")
    page.get_by_role("link", name="中文").click()
    page.get_by_label("销售状态").select_option(label="可售")
    page.get_by_role("button", name="筛选").click()
    expect(page.get_by_text(f"共 {len(areas)} 条")).to_be_visible()
    page.get_by_role("link", name="建筑面积").click()
    expect(page.locator("tbody tr").first).to_contain_text(str(areas[0].normalize()))
    page.get_by_text("导出").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [float(row["gross_area"]) for row in csv.DictReader(file)] == list(map(float, areas))


def test_the_price_operator_finds_the_lowest_offer_on_a_phone(portal, built, open_page):
    item = next(item for item in built.apps["harbour_store"].items if item.is_in_stock and len(item.products) == 1)
    title = portal.get(f"/api/products/{item.products[0]}").json()["product"]["title"]
    page = open_page(portal, viewport=PHONE)
    search(page, title)
    hit = page.locator(".hit", has=page.get_by_role("link", name=title, exact=True)).filter(has_text="shop")
    expect(hit.locator(".price")).to_be_visible()
    expect(hit.locator("mark").first).to_be_visible()
    assert sticking_out(page) == []
    hit.get_by_role("link", name=title).click()
    lowest = page.locator("tr.lowest", has_text="harbour_store")
    expect(lowest).to_contain_text(f"¥{int(item.price):,}")
    assert lowest.get_by_role("link", name="Go to shop").get_attribute("href").startswith("http://127.0.0.1")
    expect(page.get_by_role("img", name="Price history").first).to_be_visible()
    assert f"product={item.products[0]}" in page.get_by_role("link", name="Watch the price").get_attribute("href")
    assert sticking_out(page) == []


def test_the_media_analyst_follows_a_story_and_subscribes_to_a_topic(portal, open_page):
    page = open_page(portal, "/news", locale="zh-CN", viewport=PHONE)
    page.locator(".top-story h3 a").first.click()
    expect(page.get_by_role("heading", name="时间线")).to_be_visible()
    assert sticking_out(page) == []
    report = page.locator(".timeline h3 a").first
    title = report.inner_text()
    report.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(page.get_by_role("heading", name="相关新闻")).to_be_visible()
    page.get_by_role("link", name="新闻", exact=True).first.click()
    page.get_by_role("navigation", name="主题").get_by_role("link", name="体育").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("体育")
    feed = feedparser.parse(portal.get(page.get_by_role("link", name="Atom").get_attribute("href")).content)
    assert page.locator(".story h3").first.inner_text() in [entry.title for entry in feed.entries]


def test_a_saved_page_runs_and_loads_nothing(portal, open_page, serve, monkeypatch):
    asked = []
    outside = serve(lambda request: asked.append(request) or Response(""))
    body = f"""<html><body><p>正文</p><script>document.title = "ran"</script><img src="{outside}/a">
        <style>p {{background: u\\72l({outside}/b)}}</style><link rel=stylesheet href="{outside}/c"></body></html>"""
    monkeypatch.setattr(saved, "saved_page", lambda *_: saved_page(snapshot(body), lambda request: None))
    source = portal.get("/api/tables/quality.provenance?per_page=1").json()["rows"][0]
    page = open_page(portal).context.new_page()
    page.goto("/saved/{city}/{site}/{snapshot}/frame".format(**source))
    expect(page.get_by_text("正文")).to_be_visible()
    assert (page.title(), asked) == ("", [])
