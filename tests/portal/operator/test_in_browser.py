"""The operator's work, in Chromium."""

import shutil
from decimal import Decimal
from io import BytesIO
from urllib.parse import quote

import pytest
import xlsxwriter

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.server import Response
from gleanery.demo.shops.marked import MarkedShop
from gleanery.matching.catalog import load_catalog
from gleanery.project.examples import site_examples
from gleanery.project.folder import load_project
from gleanery.project.watch_files import load_watches
from gleanery.steps.warehouse import publish
from gleanery.warehouse.reading import connect
from tests.portal.operator.test_review import ATTRIBUTE, ENTITY, LABEL, propose

PHONE = {"width": 390, "height": 800}


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def test_a_site_is_added_after_its_preview(desk, serve, open_page):
    city = invent_city("青竹市", projects=2)
    url = serve(Bureau(city, "get_pager")) + "/"
    page = open_page(desk.client, "/operator/sites/add", viewport=PHONE)
    page.get_by_label("Start URL").fill(url)
    page.get_by_label("Domain").select_option("real_estate")
    page.get_by_label("Site name").fill("房管局")
    click(page, "Preview")
    assert city.projects[0].name in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert "房管局" not in desk.project.sites
    page.get_by_label("City").fill("青竹")
    click(page, "Add this site")
    assert page.inner_text("h1") == "房管局"
    assert desk.project.partition("青竹/房管局").start_urls == (url,)


def test_the_queue_is_worked_by_keyboard(desk, open_page):
    propose(desk, ATTRIBUTE, ENTITY, LABEL)
    page = open_page(desk.client, "/operator/review")
    page.keyboard.press("j")
    press(page, "r")
    assert [(one.id, one.verdict) for one in desk.project.decisions] == [(ENTITY.id, "reject")]
    assert "户内大小" in page.inner_text(".proposal:focus")
    press(page, "u")
    assert not desk.project.decisions and "学校" in page.inner_text(".proposal:focus")
    for key in ("k", "e", "Control+a", *"terrace_area"):
        page.keyboard.press(key)
    press(page, "Enter")
    assert desk.project.domains["real_estate"].entities["unit"].attributes["terrace_area"].labels == ("露台大小",)
    press(page, "a")
    assert {one.id for one in desk.project.decisions} == {ATTRIBUTE.id, ENTITY.id}


def test_a_catalogue_is_uploaded_and_a_product_watched(desk, open_page):
    page = open_page(desk.client, "/operator/catalog", locale="zh-CN")
    content = "编号,商品名称\n0101,星澜电水壶\n".encode("gbk")
    page.get_by_label("商品库文件").set_input_files({"name": "商品.csv", "mimeType": "text/csv", "buffer": content})
    click(page, "检查并替换")
    assert "星澜电水壶" in page.inner_text("table")
    assert [item.id for item in load_catalog(desk.root).items] == ["0101"]

    page.goto("/operator/watches/new?kind=price&product=0101&currency=CNY")
    page.get_by_label("价格低于").fill("99.5")
    click(page, "保存订阅")
    price = load_watches(desk.project).watches["0101"].price
    assert (price.product, price.below, price.currency) == (("0101",), Decimal("99.5"), "CNY")
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "删除")
    assert not load_watches(desk.project).watches


CITIES = [f"示例{number}市" for number in range(30)]
LESSONS = [  # a site, a field, part of a page's address, and where that page shows the value
    ("yunlan/yunlan_bureau", "district", "/house/project?id=101", "text=/路.*号/"),
    ("all/maple_gadgets", "price", "/products/yunque-k20", ".price sup"),
    ("all/river_online", "outlet", "/tech/2", "h1"),
]
TAUGHT = {
    "district": "select district, address from real_estate.project where city = 'yunlan' order by id",
    "price": "select sku, price from products.offer where site = 'maple_gadgets' order by id",
    "witness": "select label from quality.provenance where site = 'maple_gadgets' and attribute = 'price' order by id",
    "outlet": "select outlet, title from news.article where site = 'river_online' order by id",
    "area": "select id, gross_area from real_estate.unit where city = 'qingzhu' order by id limit 1",
    "events": "from staging.event",
}


@pytest.fixture
def demo(desk_of, demo_sites, tmp_path):
    """A published copy of the whole demo."""
    root = shutil.copytree(demo_sites["yunlan_bureau"].project.root, tmp_path / "demo")
    (root / "gold/yunlan/yunlan_bureau/project.csv").unlink()  # against which its lesson would be held back
    publish(load_project(root))
    return desk_of(root)


def point_at(page, site, field, part_of_url, selector):
    page.goto(f"/operator/sites/{site}?url={quote(part_of_url)}")
    page.locator("#pages a").first.click()
    page.get_by_label("字段").select_option(field)
    page.frame_locator("iframe").locator(selector).first.click(position={"x": 5, "y": 5})
    click(page, "预览效果")


def projects_of_a_city(asked):
    city = asked.fields().get("city")
    return Response(
        f"<table><tr><th>项目名称<th>所在区县<tr><td>{city}一期<td>杉湖区<tr><td>{city}二期<td>杉湖区</table>"
    )


def upload_cities(page, address):
    rows = [[city, "省平台", f"{address}/?city={city}", "房地产", "华东"] for city in CITIES]
    with xlsxwriter.Workbook(saved := BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([["城市", "名称", "网址", "领域", "分组"], ["缺网址市", "省平台", "待补"], *rows]):
            sheet.write_row(number, 0, row)
    page.goto("/operator/sites")
    page.get_by_role("link", name="批量添加").click()
    page.get_by_label("站点清单文件").set_input_files({"name": "各市.xlsx", "mimeType": "", "buffer": saved.getvalue()})
    click(page, "添加站点")


@pytest.mark.long
def test_the_demo_is_taught_corrected_and_given_thirty_cities(demo, serve, open_page):
    """One test, so that the demo is published only three times."""

    def published():
        with connect(demo.project) as warehouse:
            return {name: warehouse.execute(query).fetchall() for name, query in TAUGHT.items()}

    before, addresses = published(), []
    page = open_page(demo.client, "/operator/sites", locale="zh-CN")
    point_at(page, "all/maple_gadgets", "price", "?page=", "article p")
    assert "本页是列表" in page.get_by_role("alert").inner_text()
    for lesson in LESSONS:
        point_at(page, *lesson)
        assert lesson[1] != "price" or page.get_by_label("正确的值").input_value() == "$2,665.90"
        assert not site_examples(demo.root, lesson[0].split("/")[1])
        click(page, "保存纠正")
        assert "尚未发布" in page.inner_text("#publication")
        addresses.append(page.url)
    assert site_examples(demo.root, "maple_gadgets")[0].values == {"price": ["$2,665.90"]}
    [(unit, _)] = before["area"]
    page.goto(f"/records/real_estate/unit/{unit}")
    page.get_by_role("link", name="更正一个值").click()
    page.get_by_label("字段").select_option("gross_area")
    page.get_by_label("正确的值").fill("１８８.５㎡")
    click(page, "保存更正")
    addresses.append(page.url)
    upload_cities(page, serve(projects_of_a_city))
    demo.crawl(*(f"{city}/省平台" for city in CITIES))

    taught_sites = [site.split("/")[1] for site, *_ in LESSONS]
    demo.publish("省平台", *taught_sites)
    after = published()
    for name, count in (("district", 10), ("outlet", len(before["outlet"]))):
        assert [sum(taught == shown for taught, shown in rows[name]) for rows in (before, after)] == [0, count]
    assert dict(after["price"]) == {item.sku: item.price for item in MarkedShop().items}
    assert set(after["witness"]) == {("pin",)} != set(before["witness"])
    assert (after["area"], after["events"]) == ([(unit, 188.5)], before["events"])
    added = demo.rows("select city, project_name from real_estate.project where site = '省平台'")
    assert set(added) == {(city, f"{city}{phase}期") for city in CITIES for phase in "一二"}

    for address in addresses:
        page.goto(address)
        assert "已发布" in page.inner_text("#publication")
        click(page, "撤销")
    page.goto(addresses[0])
    assert "尚未发布" in page.inner_text("#publication")
    demo.publish(*taught_sites)
    assert published() == before and not list(demo.root.glob("decisions/examples/*/*.html"))
    page.reload()
    assert "已发布" in page.inner_text("#publication")
