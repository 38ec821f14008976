"""Invented shops and pages with little markup, or with their prices in unusual places."""

import io
import json
from decimal import Decimal

import pytest
from PIL import Image, ImageDraw, ImageFont

from gleanery.demo.server import Response
from gleanery.images.shown_page import shown_page
from gleanery.observations.records import current_records
from gleanery.page.parse import parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.offers.read import read_shop_page
from gleanery.readers.offers.vocabulary import compile_vocabulary
from gleanery.steps.offers import make_offers
from gleanery.steps.snapshots import crawl_partition

VOCABULARY = compile_vocabulary(load_domain("products"))
BUY = "<button>加入购物车</button>"
HEADING = "<h1>云鹊 K20 Pro 手机</h1>"
TEAS = {"明前龙井 250克": 180, "黄山毛峰 250克": 280, "安吉白茶 100克": 380}


def read(body, files=None):
    page = parse_page(f"<html><title>某店</title><body>{body}</body></html>".encode(), "http://shop.example/k20")
    fetch = {f"http://shop.example/{name}": body for name, body in (files or {}).items()}.get
    return read_shop_page(shown_page(page, fetch), VOCABULARY, fetch).offer


def drawn(text):
    font = ImageFont.load_default(22)
    image, content = Image.new("RGB", (int(font.getlength(text)) + 2, 28), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((1, 1), text, font=font, fill="red")
    image.save(content, "GIF")
    return content.getvalue()


@pytest.mark.parametrize(
    ("body", "price", "availability"),
    [
        ("<h2>云鹊 K20 Pro 手机</h2><b>1299元</b>", 1299, "InStock"),
        (f"{HEADING}<p>价格：1.5-2万元</p>{BUY}", 15000, "InStock"),
        (f"{HEADING}<p>价格：8000-1.2万元</p>{BUY}", 8000, "InStock"),
        (f"{HEADING}<p>价格：1万2千元</p>{BUY}", 12000, "InStock"),
        (f"{HEADING}<p>价格：1万2</p>{BUY}", 12000, "InStock"),
        (f"{HEADING}<p>价格：¥1万3期免息</p>{BUY}", 10000, "InStock"),
        (f'{HEADING}<span class="price" data-price="1299"></span>', 1299, "InStock"),
        (f'{HEADING}<form><input type="hidden" name="price" value="1299">{BUY}</form>', 1299, "InStock"),
        (f'{HEADING}<p>¥1299</p><button data-price="129900">加入购物车</button>', 1299, "InStock"),
        (f'{HEADING}货号：K20{BUY}<p data-price="59"><a href="/2">耳机</a></p>', None, "InStock"),
        (f"{HEADING}<p>售价：¥1299</p><p>库存：暂缺</p>", 1299, "OutOfStock"),
        (f"{HEADING}<p>售价：¥1299</p><p>颜色：<a>黑色</a> <a>白色（缺货）</a></p>{BUY}", 1299, "InStock"),
        (f"{HEADING}<p>1299 元</p><p>无现货</p>", 1299, "OutOfStock"),
        (f"{HEADING}<p>售价：¥1299</p><p>库存状态：暂无</p>", 1299, "OutOfStock"),
        (f"{HEADING}<p>售价：¥1299</p><button disabled>加入购物车</button><a>到货通知</a>", 1299, "OutOfStock"),
        (f"{HEADING}<p>售价：¥1299</p>{BUY}<a>到货通知</a>", 1299, "InStock"),
        (f"{HEADING}<p>价格：面议</p>{BUY}", None, "InStock"),
        (f'<p><a href="/2">云鹊K10</a> 特价：¥899</p><div>{HEADING}<p>¥1299</p>{BUY}</div>', 1299, "InStock"),
        ("<table><tr><td>品名<td>云鹊 K20<tr><td>单价(元)<td>1,299<tr><td>是否有货<td>否</table>", 1299, "OutOfStock"),
    ],
)
def test_a_plain_page_gives_its_price_and_stock(body, price, availability):
    offer = read(body)
    assert (offer.price, offer.availability) == (price, availability)


@pytest.mark.parametrize("point", [".", '<img src="/..gif">'])
def test_a_price_is_put_together_from_an_image_for_each_digit(point):
    images = "".join(point if each == "." else f'<img src="/{each}.gif">' for each in "2746.50")
    files = {f"{each}.gif": drawn(each) for each in "2746.50"}
    assert read(f"{HEADING}<p>售价：¥{images}</p>{BUY}", files).price == Decimal("2746.50")


def test_an_image_is_known_for_the_price_by_its_alternative_text():
    assert read(f'{HEADING}<p><img src="/a.gif" alt="价格"></p>{BUY}', {"a.gif": drawn("$2746")}).price == 2746


@pytest.mark.parametrize("price", ['¥<i>1</i><i class="q">7</i><i>299</i>', '<b class="q">¥999</b> <b>¥1299</b>'])
def test_decoys_that_a_linked_stylesheet_hides_are_dropped(price):
    body = f'<link rel="stylesheet" href="/s.css">{HEADING}<p>{price}</p>{BUY}'
    assert read(body, {"s.css": b".q{display:none}"}).price == 1299


def test_a_list_of_choices_gives_variants_and_a_list_of_extras_does_not():
    choices = read(f"{HEADING}<ul><li>标准版 ¥1299</li><li>礼盒版 ¥1349</li></ul>{BUY}")
    assert [variant[:2] for variant in choices.variants] == [("标准版", 1299), ("礼盒版", 1349)]
    assert read(f"{HEADING}<ul><li>裸机 ¥1299</li><li>贴膜 ¥19</li></ul>{BUY}").variants == ()


def test_the_shops_own_particulars_are_no_specifications():
    facts = "<p>产地：青澜</p><p>服务热线：400-000-0000</p><p>邮编：000000</p>"
    assert read(f"{HEADING}<p>售价：¥1299</p>{BUY}{facts}").specifications == {"产地": "青澜"}


@pytest.fixture
def prices_of(serve, make_project):
    def crawl(pages):
        address = serve(
            lambda asked: Response(pages[asked.target]) if asked.target in pages else Response("", status=404)
        )
        project = make_project({"sites/shop.yaml": f"domain: products\nstart: [{address}/]\ncrawl: {{delay_s: 0}}"})
        crawl_partition(project, project.partition("all/shop"))
        make_offers(project, project.partition("all/shop"))
        return {each.values["name"]: each.values.get("price") for each in current_records(project, "products", "offer")}

    return crawl


def each_tea(markup):
    return [markup.format(name=name, price=price) for name, price in TEAS.items()]


def tea_pages(markup):
    return dict(zip((f"/tea/{price}" for price in TEAS.values()), each_tea(markup), strict=True))


BOXES = each_tea("<div><h3>{name}</h3><s>¥999</s> <b>¥{price}</b>" + BUY + "</div>")
CARDS = "".join(each_tea('<li><a href="/tea/{price}">{name}</a> ¥{price}</li>'))
LINKS = each_tea('<p><a href="/tea/{price}">{name}</a></p>')
BANDS = '<h1>绿茶</h1><p><a href="?price=0-199">0-199元</a> <a href="?price=200-999">200-999元</a></p>'
SHOPS = {
    "a list whose only amounts are its filters": {
        "/": '<a href="/green">绿茶</a>',
        "/green": f'{BANDS}{LINKS[0]}{LINKS[1]}<a href="?page=2">下一页</a>',
        "/green?page=2": BANDS + LINKS[2],
        **tea_pages("<h1>{name}</h1><p>售价：¥{price}</p>" + BUY),
    },
    "boxes without links": {
        "/": f'<h1>绿茶</h1>{BOXES[0]}{BOXES[1]}<a href="/?page=2">下一页</a>',
        "/?page=2": f"<h1>绿茶</h1>{BOXES[2]}",
    },
    "a price table": {
        "/": "<table><tr><th>名称<th>市场价<th>售价（元）" + "".join(each_tea("<tr><td>{name}<td>999<td>{price}"))
    },
    "prices only on the cards": {"/": CARDS, **tea_pages("<title>{name}</title><h1>{name}</h1>货号：T{price}" + BUY)},
    "a list that a script fetches": {
        "/": '<ul></ul><script>fetch("/goods.json").then(answer => answer.json())</script>',
        "/goods.json": json.dumps([{"name": name, "price": 1, "url": f"/tea/{each}"} for name, each in TEAS.items()]),
        **tea_pages("<h1>{name}</h1><p>售价：¥{price}</p>" + BUY),
    },
    "a table of fees beside the products": {
        "/": f'{CARDS}<a href="/gifts">礼品包装</a>',
        "/gifts": "<table><tr><th>名称<th>价格<tr><td>竹编礼盒<td>30<tr><td>手提纸袋<td>5</table>",
        **tea_pages("<h1>{name}</h1><p>售价：¥{price}</p>" + BUY),
    },
}


@pytest.mark.parametrize("shop", SHOPS)
def test_each_product_is_one_offer_wherever_the_shop_keeps_its_price(prices_of, shop):
    assert prices_of(SHOPS[shop]) == TEAS


def test_an_offer_whose_price_image_is_corrupt_stays_without_a_price(prices_of):
    pages = tea_pages('<title>{name}</title><h1>{name}</h1><p>价格：<img src="/a.png"></p>')
    assert prices_of({"/": CARDS, "/a.png": "broken", **pages}) == dict.fromkeys(TEAS)
