"""The operator's work, in Chromium."""

from decimal import Decimal

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.server import Response
from gleanery.matching.catalog import load_catalog
from gleanery.project.examples import site_examples
from gleanery.project.watch_files import load_watches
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
    assert [item.id for item in load_catalog(desk.root)] == ["0101"]

    page.goto("/operator/watches/new?kind=price&product=0101&currency=CNY")
    page.get_by_label("价格低于").fill("99.5")
    click(page, "保存订阅")
    price = load_watches(desk.project).watches["0101"].price
    assert (price.product, price.below, price.currency) == (("0101",), Decimal("99.5"), "CNY")
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "删除")
    assert not load_watches(desk.project).watches


def shop(asked):
    """Each product's page shows a members' price too, which is the one that the operator wants."""
    if not (number := asked.path.removeprefix("/item/")).isdecimal():
        items = (f'<li><a href="/item/{n}">Kettle K{n} 1.5L</a> <b class="price">¥{n}9.00</b></li>' for n in "123")
        return Response(f"<h1>Kettles</h1><ul>{''.join(items)}</ul>")
    return Response(
        f'<title>Kettle K{number}</title><h1>Kettle K{number} 1.5L</h1><p>价格：<b class="price">¥{number}9.00</b></p>'
        f'<button>加入购物车</button><p>会员价：<i class="club">¥{number}5.00</i></p>'
    )


def test_pointing_at_a_value_corrects_other_pages_until_it_is_undone(desk, serve, open_page):
    desk.write("sites/shop.yaml", f"domain: products\nstart: {serve(shop)}/\ncrawl: {{delay_s: 0}}\n")
    desk.crawl("all/shop")
    page = open_page(desk.client, "/operator/sites/all/shop")
    first, second = (page.get_by_role("link", name=f"/item/{number}").get_attribute("href") for number in (1, 2))
    assert "<dd>29" in desk.get(second).text
    assert desk.post(first, {"field": "price", "value": "¥77.00"}).status_code == 400
    assert desk.post(first, {"field": "colour", "value": "Kettle"}).status_code == 400

    page.goto(first)
    page.get_by_label("Field").select_option("price")
    page.frame_locator("iframe").get_by_text("¥15.00").click()
    click(page, "Teach the site")
    assert [example.values for example in site_examples(desk.root, "shop")] == [{"price": ["¥15.00"]}]
    assert "<dd>25" in desk.get(second).text
    click(page, "Undo")
    assert "<dd>29" in desk.get(second).text
    assert not list(desk.root.glob("decisions/examples/shop/*.html"))
