"""Whole invented shops, from a home page to observed offers."""

import json
from base64 import b64encode
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from gleanery.demo.server import Response
from gleanery.demo.shops.catalog import catalog_rows
from gleanery.demo.shops.samples import gold_offers, shops, true_links
from gleanery.demo.shops.scripted import ScriptedShop
from gleanery.observations.records import current_records
from gleanery.project.domain_files import load_domain
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.shop.addresses import address_rules
from gleanery.readers.offers.shop.deduplication import keyed_offers
from gleanery.readers.offers.shop.seen_offer import SeenOffer
from gleanery.steps.offers import make_offers
from gleanery.steps.snapshots import crawl_partition
from tests.images.small_prices import clear_and_unclear_prices, small_price

RULES = address_rules(load_domain("products"))


@pytest.fixture
def open_shop(serve, make_project):
    """Serve a shop, and return a function that crawls it and gives the outcome, its offers and what it was asked."""

    def start(app, settings=""):
        asked = []
        address = serve(lambda request: asked.append(request.target) or app(request))
        site = f"domain: products\nstart: [{address}/]\ncrawl: {{delay_s: 0}}\n{settings}"
        project = make_project({"sites/shop.yaml": site})

        def run():
            partition = project.partition("all/shop")
            crawl_partition(project, partition)
            outcome = make_offers(project, partition)
            records = current_records(project, "products", "offer")
            return outcome, {record.id: record.values for record in records if not record.is_gone}, asked

        return run

    return start


def check(outcome, name):
    return next(each for each in outcome.checks if each.name == name)


@pytest.mark.parametrize("site", shops())
def test_a_sample_shop_gives_each_offer_once_without_crawling_its_sort_orders(demo_sites, site):
    outcome, asked, gold = demo_sites[site].outcome, demo_sites[site].asked, gold_offers(shops()[site])
    offers = (
        each.values for each in current_records(demo_sites[site].project, "products", "offer") if each.site == site
    )
    found = [{name: offer.get(name) for name in gold[0]} for offer in offers]
    assert sorted(found, key=lambda row: row["sku"]) == gold
    assert [each.name for each in outcome.checks if not each.is_passed] == []
    unwanted = ("sort", "shop_price", "ev=", "-b1-", "cart", "flow.php", "login", "user.php", "from=")
    assert asked and [target for target in asked if any(word in target for word in unwanted)] == []


def test_a_recrawl_keeps_ids_and_flags_an_implausible_jump(open_shop):
    shop = ScriptedShop()
    run = open_shop(shop)
    first, before, _ = run()
    assert "price_jumps" not in [each.name for each in first.checks]
    shop.items[0].price -= 100
    shop.items[1].price = Decimal("27.99")
    outcome, after, _ = run()
    assert after.keys() == before.keys()
    assert sum(after[key]["price"] != before[key]["price"] for key in after) == 2
    assert [row["name"] for row in check(outcome, "price_jumps").rows] == [shop.items[1].name]


def small_shop(price_markup):
    def app(asked):
        number = asked.path.removeprefix("/tea/")
        if number.isdecimal():
            body = f"<title>龙井 {number} 号</title><h1>龙井 {number} 号</h1><p>货号：T{number}0</p>"
            return Response(f"{body}{price_markup(int(number))}<button>立即购买</button>")
        if asked.path == "/":
            return Response("".join(f'<p><a href="/tea/{n}">龙井 {n} 号</a></p>' for n in range(1, 6)))
        return Response(b"not a picture", content_type="image/png")

    return app


def prices(offers):
    return {offer["sku"]: offer.get("price") for offer in offers.values()}


def test_a_corrupt_price_image_leaves_the_offer_without_a_price(open_shop):
    outcome, offers, _ = open_shop(small_shop(lambda n: f"<p>售价：{'<img src=/x.png>' if n == 2 else f'¥{n}8'}</p>"))()
    assert prices(offers) == {"T10": 18, "T20": None, "T30": 38, "T40": 48, "T50": 58}
    assert "picture" in check(outcome, "prices_read").rows[0]["reason"]


def test_the_sites_template_settles_a_page_whose_price_is_far_from_its_name(open_shop):
    app = small_shop(lambda n: f'<div class="story">{"好茶。" * 900 * (n == 3)}</div><p class="pay">¥{n}8</p>')
    assert prices(open_shop(app)()[1])["T30"] == 38


def test_a_pinned_price_beats_the_vote(open_shop):
    app = small_shop(lambda n: f'<p>售价：¥{n}8</p><p>整箱 <b class="box">¥{n}80</b></p>')
    assert prices(open_shop(app, "pins: {fields: {price: b.box}}")()[1])["T30"] == 380


TEAS = {"1": "明前龙井", "2": "黄山毛峰", "3": "安吉白茶"}


def listed_shop(home, product):
    def app(asked):
        number = asked.path.removeprefix("/tea/")
        return Response(f"<html><body>{product(number) if number in TEAS else home(asked)}</body></html>")

    return app


def tea_cards(asked):
    return "".join(f'<li><a href="/tea/{n}">{name}</a> ¥{n}8</li>' for n, name in TEAS.items())


def tea_page(n):
    return f"<h1>{TEAS[n]}</h1><p>售价：¥{n}8</p><button>立即购买</button>"


def tea_names_by_page(asked):
    page = int(asked.fields().get("page", "1"))
    onward = f'<a href="?page={page + 1}">下一页</a>' * (page < 9)
    return f'<a href="/tea/{page - 6}">第{page}款</a> <a href="?page={page}&sort=new">最新</a> {onward}'


def teas_as_data(asked):
    listed = [{"name": name, "price": 1, "url": f"/tea/{n}"} for n, name in TEAS.items()]
    return f'<div id="app"></div><script>var state = {json.dumps({"goods": listed})}</script>'


@pytest.mark.parametrize(
    ("home", "product"),
    [
        (tea_cards, lambda n: f"<b>{TEAS[n]}</b><p>当年新茶，产地直发，¥{n}8一罐</p>"),
        (tea_cards, lambda n: f"<title>好茶在线</title><h1>好茶在线</h1><p>{TEAS[n]}</p><p>售价：¥{n}8</p>"),
        (tea_names_by_page, tea_page),
        (teas_as_data, tea_page),
    ],
    ids=["bare product pages", "one heading on every page", "list without prices", "list as data"],
)
def test_products_are_found_in_shops_that_give_few_signs(open_shop, home, product):
    _, offers, asked = open_shop(listed_shop(home, product))()
    assert {offer["name"]: offer["price"] for offer in offers.values()} == {
        "明前龙井": 18,
        "黄山毛峰": 28,
        "安吉白茶": 38,
    }
    assert [target for target in asked if "sort" in target] == []


@pytest.mark.parametrize(
    ("here", "link", "text", "is_among_filters", "is_same"),
    [
        ("/c/phones", "/c/phones?orderby=price", "↑", False, True),
        ("/c/phones?page=2", "/c/phones?color=red", "Red", False, True),
        ("/c/phones", "/c/phones/red", "Red", True, True),
        ("/c/phones", "/c/phones/foldable", "Foldable", False, False),
        ("/c/phones", "/c/tablets", "Tablets", True, False),
        ("/list.php?cat=1", "/list.php?cat=1&sub=2", "折叠屏", False, False),
        ("/list.php?cat=1", "/list.php?cat=2&sort=new", "平板", False, False),
        ("/list.php?cat=1", "/list.php?cat=1&id=7", "价格实惠的手机", False, False),
        ("/list-3-0-0-0-1.html", "/list-3-0-2-0-1.html", "1000-1999元", False, True),
        ("/list-3-0-0-0-1.html", "/list-4-0-0-0-1.html", "平板", True, False),
        ("/?gallery-3-grid.html", "/?gallery-4-grid.html", "平板", False, False),
        ("/?s=search/index/cid/3.html", "/index.php?s=search/index/cid/3/bid/1.html", "云鹊", False, True),
        ("/?s=search/index/cid/3.html", "/?s=search/index/cid/4.html", "平板", True, False),
        ("/", "/?brand=7", "云鹊", True, False),
    ],
)
def test_sorts_and_filters_are_told_from_other_categories(here, link, text, is_among_filters, is_same):
    assert (
        RULES.is_same_list(f"http://s.example{link}", text, f"http://s.example{here}", lambda: is_among_filters)
        == is_same
    )


def test_a_tracking_parameter_stays_where_it_may_name_the_page():
    assert RULES.untracked("http://s.example/p/7.html?ref=home") == "http://s.example/p/7.html"
    assert RULES.untracked("http://s.example/show.php?ref=7") == "http://s.example/show.php?ref=7"


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({"sku": "A1"}, {"sku": "A1", "name": "【秒杀】龙井"}, 1),
        ({"sku": "A1"}, {"sku": "A1", "price": 12}, 1),
        ({"sku": "A1", "option": "100g"}, {"sku": "A1", "option": "250g", "price": 22}, 2),
        ({"sku": "A1"}, {"sku": "A1", "name": "毛峰"}, 2),
        ({"sku": "A1"}, {"sku": "A2"}, 2),
        ({}, {}, 1),
        ({}, {"price": 22}, 2),
    ],
)
def test_two_pages_are_one_offer_unless_something_sets_them_apart(first, second, count):
    pages = [
        SeenOffer(
            Offer(**{"name": "龙井", "price": 10, "url": url, **fields}), url, url, datetime(2026, 1, 1, tzinfo=UTC)
        )
        for url, fields in (("/a", first), ("/b", second))
    ]
    assert len(dict(keyed_offers(pages))) == count


def test_the_true_links_name_products_of_the_catalogue():
    links = true_links()
    assert {product for link in links for product in link["products"]} <= {row["编号"] for row in catalog_rows()}
    assert {len(link["products"]) for link in links} == {0, 1, 2}


def plain_shop(pages):
    """A home page with a card for each of `pages`, which maps a name to its card's price and its page's markup."""
    cards = "".join(
        f'<li><a href="/p/{n}"><img src="/t.jpg">{name}</a><b>{price}</b></li>'
        for n, (name, (price, _)) in enumerate(pages.items())
    )
    served = {
        f"/p/{n}": f"<title>{name}</title><h1>{name}</h1>{body}<button>加入购物车</button>"
        for n, (name, (_, body)) in enumerate(pages.items())
    }
    served["/"] = f'<a href="/mine">订单</a><ul>{cards}</ul>'
    served["/mine"] = '<script>location.href="/door"</script>'
    served["/door"] = '<title>登录</title><form method="post"><input type="password"></form>'
    return lambda request: Response(served[request.target]) if request.target in served else Response("", status=404)


def test_cards_check_doubtful_prices_and_a_login_behind_a_menu_blocks_nothing(open_shop):
    pages = {
        "竹纹茶壶一号": ("¥20", "<p>售价：¥21</p><p>包邮</p>"),
        "竹纹茶壶二号": ("¥32", f"<p>{'好' * 90}</p><div>茶漏 ¥8</div><div>茶壶 ¥32</div>"),
        "竹纹茶壶三号": ("¥43", f"<p>{'好' * 90}</p><div>茶漏 ¥9</div>"),
    }
    outcome, offers, asked = open_shop(plain_shop(pages))()
    assert "/door" in asked
    read = {
        each["name"]: [each.get(name) for name in ("price", "listed_price", "shipping_cost")]
        for each in offers.values()
    }
    assert read == {"竹纹茶壶一号": [21, 20, 0], "竹纹茶壶二号": [32, 32, None], "竹纹茶壶三号": [None, 43, None]}
    assert "list says 43" in check(outcome, "prices_read").rows[0]["reason"]


def test_a_shops_clear_price_images_settle_its_unclear_ones(open_shop):
    clear, unclear = clear_and_unclear_prices()
    images = {price: b64encode(small_price(price)).decode() for price in (*clear, unclear)}
    pages = {
        f"竹纹茶壶{price}型": ("¥1", f'<p>售价：<img src="data:image/png;base64,{image}"></p>')
        for price, image in images.items()
    }
    _, offers, _ = open_shop(plain_shop(pages))()
    assert {each.get("price") for each in offers.values()} == set(map(Decimal, images))


def test_the_places_of_code_and_stock_are_learned_from_the_pages_that_label_them(open_shop):
    def body(label, code, stock):
        return f'<p>售价：¥21</p><p><i>{label}</i><b class="no">{code}</b></p><p class="left">{stock}</p>'

    pages = {f"竹纹茶壶{n}号": ("¥21", body("货号：", f"TP-10{n}", "有货")) for n in range(6)}
    pages["竹纹茶壶末号"] = ("¥21", body("窑号：", "TP-777", "若急用请勿拍，缺货"))
    _, offers, _ = open_shop(plain_shop(pages))()
    last = next(each for each in offers.values() if each["name"] == "竹纹茶壶末号")
    assert (last.get("sku"), last["availability"]) == ("TP-777", "OutOfStock")
