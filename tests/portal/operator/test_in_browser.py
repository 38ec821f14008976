"""The operator's work, in Chromium."""

import shutil
from decimal import Decimal

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.server import Response
from gleanery.matching.catalog import load_catalog
from gleanery.observations.records import current_records
from gleanery.project.examples import site_examples
from gleanery.project.watch_files import load_watches
from gleanery.steps.offers import make_offers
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


def shop(asked):
    """Each product's page shows a members' price too, which is the one that the operator wants."""
    if not (number := asked.path.removeprefix("/item/")).isdecimal():
        items = (f'<li><a href="/item/{n}">Kettle K{n} 1.5L</a> <b class="price">¥{n}9.00</b></li>' for n in "123")
        return Response(f"<h1>Kettles</h1><ul>{''.join(items)}</ul>")
    return Response(
        f'<title>Kettle K{number}</title><h1>Kettle K{number} 1.5L</h1><p>价格：<b class="price">¥{number}9.00</b></p>'
        f'<button>加入购物车</button><p>会员价：<i class="club">¥{number}5<sup>90</sup></i></p>'
    )


def offers_after_reading(desk):
    make_offers(desk.project, desk.project.partition("all/shop"))
    return current_records(desk.project, "products", "offer")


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
    page.frame_locator("iframe").locator(".club").click(position={"x": 3, "y": 12})
    click(page, "See the effect")
    assert "3 records would change" in page.inner_text("#effect") and not site_examples(desk.root, "shop")
    click(page, "Teach the site")
    prices = sorted(offer.values["price"] for offer in offers_after_reading(desk))
    assert prices == [Decimal("15.9"), Decimal("25.9"), Decimal("35.9")]
    click(page, "Undo")
    assert "<dd>29" in desk.get(second).text
    assert not list(desk.root.glob("decisions/examples/shop/*.html"))


def test_each_domain_is_taught_and_a_value_corrected_until_that_is_undone(desk_of, own_copy, open_page):
    shutil.rmtree(own_copy / "gold")  # against which these lessons would be held back
    desk = desk_of(own_copy)
    page = open_page(desk.client, "/operator/sites", locale="zh-CN")
    lessons = [  # a field, and the attribute whose text is pointed at for it
        ("bureau", "real_estate.project", "district", "address", "/house/project?id=101"),
        ("maple_gadgets", "products.offer", "model", "name", "/products/"),
        ("river_online", "news.article", "author", "title", "/tech/2"),
    ]
    sites, addresses = [lesson[0] for lesson in lessons], []

    def published():
        query = "select {2}, {3} from {1} where site = '{0}' order by id"
        return [desk.rows(query.format(*lesson)) for lesson in lessons]

    before, events = published(), desk.rows("from staging.event")
    for site, table, field, shown, part_of_url in lessons:
        [(city, key, text)] = desk.rows(f"""
            select city, pages ->> '$[#-1][1]', {shown} from {table} join staging.source_record using (id, city, site)
            where site = '{site}' and contains(pages ->> '$[#-1][0]', '{part_of_url}')
            order by length({shown}), id limit 1""")
        addresses.append(f"/operator/teach/{city}/{site}/{key}")
        page.goto(addresses[-1])
        page.get_by_label("字段").select_option(field)
        page.frame_locator("iframe").get_by_text(text, exact=True).last.click()
        click(page, "预览效果")
        assert text in page.inner_text("#effect table")
        click(page, "保存纠正")
        assert "尚未发布" in page.inner_text("#publication")
    [(unit, area)] = desk.rows("select id, gross_area from real_estate.unit order by id limit 1")
    page.goto(f"/records/real_estate/unit/{unit}")
    page.get_by_role("link", name="更正一个值").click()
    page.get_by_label("字段").select_option("gross_area")
    page.get_by_label("正确的值").fill("１８８.５㎡")
    click(page, "保存更正")
    addresses.append(page.url)

    desk.publish(*sites)
    for rows in published():
        assert all(taught and taught in shown for taught, shown in rows)
    area_now = f"select gross_area from real_estate.unit where id = '{unit}'"
    assert desk.rows(area_now) == [(188.5,)] and desk.rows("from staging.event") == events
    for address in addresses:
        page.goto(address)
        assert "已发布" in page.inner_text("#publication")
        click(page, "撤销")
    desk.publish(*sites)
    assert published() == before and desk.rows(area_now) == [(area,)]
