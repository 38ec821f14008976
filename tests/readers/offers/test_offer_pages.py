"""Single invented product pages, in the markup that shop software and hand-made sites use."""

import io
import json
from base64 import b64encode
from decimal import Decimal

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from gleanery.images.shown_page import shown_page
from gleanery.page.parse import Page, parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.read import read_shop_page
from gleanery.readers.offers.vocabulary import compile_vocabulary
from gleanery.text.money import declared_amount, parse_amount
from pipelines.commands.extract.offer import command

VOCABULARY = compile_vocabulary(load_domain("products"))
NAME = "云鹊 K20 Pro 256GB"
CARDS = "".join(
    f'<li><a href="/p/{n}"><img src="/t/{n}.jpg"></a><a href="/p/{n}">别的商品 {n} 号</a>'
    f'<b class="price">¥{n}9.00</b></li>'
    for n in (1, 2, 3, 4)
)


def read_html(html, files=None, url="http://shop.example/p/k20"):
    fetch = (files or {}).get
    return read_shop_page(shown_page(parse_page(html.encode(), url), fetch), VOCABULARY, fetch).offer


def read(body, head="", files=None):
    return read_html(
        f"<html><head><title>{NAME} - 某店</title>{head}</head><body><div>购物车 ¥15.00 全场满99元包邮</div>"
        f"<ul>{CARDS}</ul><div><h1>{NAME}</h1>{body}</div><h3>猜你喜欢</h3><ul>{CARDS}</ul></body></html>",
        files,
    )


def json_ld(**offer):
    product = {"@type": "Product", "name": NAME, "offers": offer.pop("offers", {"@type": "Offer", **offer})}
    return f'<script type="application/ld+json">{json.dumps({"@graph": [product]})}</script>'


BUY = "<button>加入购物车</button>"


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ("<p>市场价：¥3999</p><p>本店售价：¥3699元</p><p>注册用户：¥3600元</p><p>vip：¥3500元</p>", "3699"),
        ("<p>本店售价：¥3699</p><p>促销价：¥3299</p><p>节省：¥400</p>", "3299"),
        ("<p>市场价：3999元 会员价：3699元</p>", "3699"),
        ("<p>商城价：¥299</p><p>满300减30 到手价¥269</p>", "299"),
        ("<p>定价：¥59.00</p><p>书城价：¥41.30 (7折)</p>", "41.30"),
        ("<table><tr><td>价　格</td><td>3699.00</td></tr><tr><td>运费</td><td>12元</td></tr></table>", "3699"),
        (f"<p>{'好' * 3000}</p><p>售价：¥3699</p>", "3699"),
        ("<p>价格（元）：3,699</p>", "3699"),
        ("<p>售价：1.2万元</p>", "12000"),
        ("<p>售价：￥１２９９</p>", "1299"),
        ("<p>价格：¥99.00 - ¥199.00</p>", "99"),
        ("<p>价格：99-199元</p>", "99"),
        ("<p>99~199元</p>", "99"),
        ("<p>限时特价99元，明天起恢复原价，欲购从速，先到先得！</p><p>商城价：<b>¥109</b></p>", "109"),
        ("<p><b>¥20</b>优惠券</p><p>月供¥308.25</p><p>¥308×12期</p><p>¥3699</p>", "3699"),
        ("<p>定金：¥100</p><p>预售价：¥3699</p>", "3699"),
        ("<p><span>¥</span><span>3</span><span>6</span><span>9</span><span>9</span></p>", "3699"),
        ('<p>¥3<i style="display:none">8</i>699<small>.50</small></p>', "3699.50"),
        ('<p>¥<b><i style="order:2">9</i><i style="order:1">6</i><i style="order:0">3</i></b></p>', "369"),
        ("<p><b>¥99</b><span>30人付款</span></p>", "99"),
        ("<p>¥99 <span>包邮</span></p>", "99"),
        ("<p>99元包邮</p>", "99"),
        ('<div class="price"><div>¥</div><div>3699</div></div>', "3699"),
        ('<p class="price">$19<sup>99</sup></p>', "19.99"),
        ('<p><span>$</span><span>1,299<span>.</span></span><span class="fraction">95</span></p>', "1299.95"),
        ('<div class="price"><div>$19</div><div class="cents">99</div></div>', "19.99"),
        ("<p>1.299,00 €</p>", "1299"),
        ("<p>1&nbsp;299,50 zł</p>", "1299.50"),
        ("<p>1.299,- €</p>", "1299"),
        ("<p>USD 24.50</p>", "24.50"),
        ("<p><del>$30.00</del> <ins>$24.00</ins></p><p>Save $6.00</p>", "24"),
        ("<p>Was £30 Now £24</p>", "24"),
        ('<p><span class="a">$129</span> <span class="b">$99</span></p>', "99"),
        (
            '<p class="old-price">Regular Price <b>$30</b></p><p class="special-price">Special Price <b>$24</b></p>',
            "24",
        ),
        ("<p>Regular price $30.00</p>", "30"),
        ("<p>Regular price $30.00</p><p>Sale price $24.00</p>", "24"),
        ("<h2>$122.00</h2><p>Ex Tax: $100.00</p><p>10 or more $88.00</p>", "122"),
        ("<p>£100.00 ex VAT</p><p>£120.00 inc VAT</p>", "120"),
        ("<p>€9.99 (€4.99/100ml)</p>", "9.99"),
        ("<p>From $41.62/mo or</p><p>$999</p><p>$9.95 shipping</p>", "999"),
        ("<p>Free shipping on orders over $50</p><p>$35.00</p><p>4 interest-free payments of $8.75</p>", "35"),
        ("<p>Free delivery</p><p>$35.00</p>", "35"),
        ("<p>Save</p><p>$5</p><p>$35.00</p>", "35"),
        ('<p><span id="price">3699.00</span></p>', "3699"),
        ('<p>价格：<span id="p"></span></p><script>p.innerHTML = "¥" + 369900 / 100</script>', "3699"),
        ('<p>价格：<script>document.write("¥" + (3000 + 699))</script></p>', "3699"),
        ('<p>价格：<b id="now">¥9999</b></p><script>$("#now").text("¥3699")</script>', "3699"),
        ('<p class="price"></p><script>var goods = {id: 7, price: "3699.00", marketPrice: 3999}</script>', "3699"),
        ('<p class="price"></p><script>var price = 3699;</script>', "3699"),
    ],
)
def test_the_price_is_what_a_buyer_pays_now(body, price):
    assert read(body + BUY).price == Decimal(price)


@pytest.mark.parametrize(
    "body",
    [
        "<p>价格：暂无报价</p><p>运费：¥10</p>",
        "<p>市场价：¥3999</p><p>本店价：¥0.00</p>",
        '<p>市场价：¥3999</p><p>本店价：<img src="/missing.png"></p><p>会员价：¥3500</p>',
        '<p>本店价：<img src="data:image/png;base64,AAAA"></p>',
        "<p>该商品已下架</p>",
        "<p>Call for price</p><p>Gift wrap is available for $5 on request at our counter in town.</p>",
    ],
)
def test_a_product_without_a_price_borrows_none(body):
    offer = read(f"<p>商品编号：A1001</p>{body}")
    assert (offer.name, offer.price) == (NAME, None)
    assert offer.note


def test_stylesheets_hide_strike_and_write_digits():
    head = '<style>.x{display:none} .was2{text-decoration:line-through} .d::before{content:"6"}</style>'
    offer = read(f'<p class="was2">¥3999</p><p>¥3<i class="x">1</i><i class="d"></i>99</p>{BUY}', head)
    assert (offer.price, offer.list_price) == (3699, 3999)


def drawn(cells, width):
    image = Image.new("RGB", (width * len(cells), 28), "white")
    for index, text in enumerate(cells):
        ImageDraw.Draw(image).text((index * width + 2, 2), text, "black", ImageFont.load_default(20))
    image.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def test_a_price_image_inside_the_page_is_read():
    source = f"data:image/png;base64,{b64encode(drawn(['3699.00'], 90)).decode()}"
    assert read(f'<p>市场价：¥3999</p><p>售价：¥<img src="{source}"></p>{BUY}').price == 3699


def test_digits_are_read_from_a_sprite_sheet_named_in_a_linked_stylesheet():
    sheet = ".n{background:url(n.png);width:16px;height:28px}"
    sheet += "".join(f".k{digit}{{background-position:-{16 * digit}px 0}}" for digit in range(10))
    files = {"http://shop.example/s/a.css": sheet.encode(), "http://shop.example/s/n.png": drawn("0123456789", 16)}
    digits = "".join(f'<i class="n k{each}"></i>' if each.isdigit() else each for each in "369.50")
    offer = read(f"<p>售价：¥{digits}</p>{BUY}", '<link rel="stylesheet" href="/s/a.css">', files)
    assert offer.price == Decimal("369.50")


@pytest.mark.parametrize("price", ['<img src="/3.png"><img src="/lost.png">', '3<img src="/9.png">3'])
def test_one_digit_of_a_price_is_not_taken_for_the_price(price):
    files = {f"http://shop.example/{digit}.png": drawn(digit, 16) for digit in "39"}
    assert read(f"<p>售价：¥{price}</p>{BUY}", files=files).price is None


def test_a_price_service_is_asked_when_the_page_has_only_a_gap():
    body = f'<p>价格：<b id="p"></b></p>{BUY}<script>$.getJSON("/api/price?id=7", show)</script>'
    assert read(body, files={"http://shop.example/api/price?id=7": b'[{"id": 7, "p": "3699.00"}]'}).price == 3699


@pytest.mark.parametrize(
    ("body", "declared", "price"),
    [
        ("", "3699", 3699),
        ('<p class="price">¥3299</p>', "3699", 3299),
        ("<p><del>¥3699</del> ¥3299</p>", "3699", 3299),
        ("<p>售价：¥3699</p><p>促销价：¥3299</p>", "3699", 3299),
        ("<p>礼盒另收 ¥15，详情请咨询在线客服或到店了解。</p>", "3699", 3699),
    ],
)
def test_metadata_counts_unless_the_page_contradicts_it(body, declared, price):
    assert read(body, json_ld(price=declared, priceCurrency="CNY")).price == price


SPECIFICATIONS = [{"price": 30, "priceType": "ListPrice"}, {"price": 24.5, "priceCurrency": "CAD"}]
STATE = {"more": [{"name": "Other", "price": 5}], "it": {"name": NAME, "price": {"value": 24.5, "currency": "CAD"}}}


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="product:price:amount" content="24.5"><meta property="og:price:currency" content="CAD">',
        json_ld(lowPrice=24.5, highPrice=30, priceCurrency="CAD"),
        json_ld(priceSpecification=SPECIFICATIONS),
        '<p itemscope itemtype="//schema.org/Offer"><b itemprop="price">$24.50</b>'
        '<meta itemprop="priceCurrency" content="CAD"></p>',
        '<p typeof="schema:Product"><i property="offers" typeof="Offer"><b property="price" content="24.50"></b>'
        '<b property="priceCurrency" content="CAD"></b></i></p>',
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"props": STATE})}</script>',
    ],
)
def test_each_kind_of_metadata_is_a_witness(markup):
    offer = read(markup + BUY)
    assert (offer.price, offer.currency) == (Decimal("24.5"), "CAD")


@pytest.mark.parametrize(
    ("body", "state"),
    [
        (f"<p>库存：现货</p>{BUY}", "InStock"),
        (f"<p>库存：缺货</p>{BUY}", "OutOfStock"),
        (f"{BUY}<p>库存：0 件</p>", "OutOfStock"),
        (f"<p>(库存100件)</p>{BUY}", "InStock"),
        ("<p>In Stock: No</p>", "OutOfStock"),
        (f"<p>{'好' * 3000}</p><table><tr><td>库存状态</td><td>缺货</td></tr></table>", "OutOfStock"),
        ("<p>暂时没有货</p>", "OutOfStock"),
        ("<button disabled>已售罄</button>", "OutOfStock"),
        (f"<p>数量有限，售完即止</p>{BUY}<a href='#'>缺货登记</a>", "InStock"),
        ("<p>Availability: Out Of Stock</p><button>Add to Cart</button>", "OutOfStock"),
        ("<p>Out of stock. Email me when it is back in stock.</p>", "OutOfStock"),
        ("<p>Notify me when back in stock</p><p>Currently unavailable</p>", "OutOfStock"),
        ('<span class="badge">Sold out</span><button>Add to cart</button>', "InStock"),
        ('<ul class="sizes"><li>S - sold out</li><li>M</li></ul><button>Add to cart</button>', "InStock"),
    ],
)
def test_stock_is_read_in_both_languages(body, state):
    assert read(f"<p>价格：¥99</p>{body}").availability == state


@pytest.mark.parametrize(
    ("body", "sku"),
    [
        ("<p>货号：AB-1</p><p>商品编号：100234</p>", "100234"),
        ("<p>Use promo code SAVE20</p><p>SKU: <b>TS-RED-M</b></p>", "TS-RED-M"),
        ("<table><tr><th>Item No.</th><td>55.102</td></tr></table>", "55.102"),
        ("<p>SKU: N/A</p><p>证书编号：2020011606</p>", None),
    ],
)
def test_the_sku_is_the_products_own_code(body, sku):
    assert read(f"<p>价格：¥99</p>{BUY}{body}").sku == sku


def test_specifications_brand_and_photo_are_kept():
    offer = read(
        f'<img src="/i/k20.jpg"><p>价格：¥99</p>{BUY}<p>品 牌：云鹊 颜色：黑</p><dl><dt>型号</dt><dd>K20 Pro</dd></dl>'
        "<table><tr><td>容量</td><td>256GB</td></tr></table><div class='comments'><p>买家甲：很好</p></div>"
    )
    assert offer.specifications == {"品牌": "云鹊", "颜色": "黑", "型号": "K20 Pro", "容量": "256GB"}
    assert (offer.brand, offer.model, offer.image) == ("云鹊", "K20 Pro", "http://shop.example/i/k20.jpg")


WOO = json.dumps([{"attributes": {"attribute_size": n}, "display_price": p} for n, p in (("S", 10), ("L", 12))])
SHOPIFY = json.dumps(
    {"title": NAME, "variants": [{"public_title": n, "price": p} for n, p in (("S", 1000), ("L", 1200))]}
)


@pytest.mark.parametrize(
    "body",
    [
        json_ld(offers=[{"name": "S", "price": 10}, {"name": "L", "price": 12}]),
        f"<form data-product_variations='{WOO}'></form>",
        f"<script>var meta = {SHOPIFY};</script>",
        "<select><option>请选择<option>S - ¥10.00<option>L - ¥12.00</select>",
        '<ul><li data-price="10">S</li><li data-price="12">L</li></ul>',
        "<table><tr><td>S</td><td>¥10</td></tr><tr><td>L</td><td>¥12</td></tr></table>",
    ],
)
def test_variants_with_their_own_price_are_listed(body):
    offer = read(f'<p class="price">¥10.00</p>{body}{BUY}')
    assert [(variant.name, variant.price) for variant in offer.variants] == [("S", 10), ("L", 12)]
    assert Offer.from_stored(json.loads(json.dumps(offer.to_stored()))) == offer


def test_a_project_adds_its_own_words(tmp_path):
    (tmp_path / "domains").mkdir()
    words = "entities: {offer: {attributes: {sku: {labels: [物料号]}}}}\nwords: {sale_price: [周年庆价]}"
    (tmp_path / "domains" / "products.yaml").write_text(words, encoding="utf-8")
    html = f"<title>{NAME}</title><h1>{NAME}</h1><p>物料号：M77</p><p>售价：¥99</p><p>周年庆价：¥79</p>{BUY}"
    offer = read_shop_page(parse_page(html.encode()), compile_vocabulary(load_domain("products", tmp_path))).offer
    assert (offer.sku, offer.price, offer.availability) == ("M77", 79, "InStock")


def test_surcharges_are_not_variants():
    assert read(f"<p>¥10</p><select><option>刻字 (+¥10)<option>礼盒 (+¥12)</select>{BUY}").variants == ()


@pytest.mark.parametrize(
    "html",
    [
        "<title>某某数码商城</title><h1><a href='/'>某某数码商城</a></h1><h2>{0}</h2><p>价格：¥99</p>",
        "<title>某某数码商城</title><h1>某某数码商城</h1><div>欢迎光临</div><h2>{0}</h2><p>价格：¥99</p>",
        "<title>某某数码商城</title><table><tr><td><b>{0}</b><br>价格：99元</td></tr></table>",
        "<title>商品详情</title><table><tr><td>商品名称：</td><td>{0}</td></tr><tr><td>价格：</td><td>99元</td></tr></table>",
        "<title>{0}_手机_某店</title><p><a href='/'>首页</a> &gt; {0}</p><div>{0}</div><p>价格：¥99</p>",
        "<title>某店 | {0}</title><h1>{0}<span>限时抢购，送原装耳机</span></h1><p>价格：¥99</p>",
        "<title>{0} - 某店</title><h1><span>自营</span>{0}</h1><p>价格：¥99</p>",
    ],
)
def test_the_name_is_found_without_metadata(html):
    offer = read_html(html.format(NAME) + BUY)
    assert (offer.name, offer.price) == (NAME, 99)


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>手机</h1><p>价格：<a href='?p=1'>0-999元</a> <a href='?p=2'>1000-1999元</a></p><ul>{CARDS}</ul>",
        f"<h1>手机</h1><p>价格：¥19 - ¥49</p><p>仅显示有货</p><ul>{CARDS}</ul>",
        f"<h1>手机</h1><ul>{CARDS}</ul>{json_ld(price=19).replace(json.dumps(NAME), json.dumps('别的商品 1 号'))}",
        f"<h1>手机</h1><div><h3><a href='/p/1'>{NAME}</a></h3><p>¥99</p>{BUY}</div>",
        f"<h1>手机</h1><div><a href='/p/1'>{NAME}</a><p class='price'>¥99</p></div>",
        "<h1>手机</h1><table>" + "".join(f"<tr><td><a href='/p/{n}'>K{n}</a><td>{n}99元<td>有货" for n in range(1, 4)),
        "<h1>手机</h1>"
        + "".join(f"<div onclick=\"location='/p/{n}'\"><b>云鹊 K{n}</b><p>¥{n}99</p></div>" for n in (1, 2)),
        "<h1>手机</h1><p>云鹊今天发布了新一代旗舰手机，官方售价3699元，将于下周在全国各地的门店正式开卖。</p>",
    ],
)
def test_lists_and_articles_have_no_offer(body):
    assert read_html(f"<title>手机 - 某店</title>{body}") is None


@pytest.mark.parametrize(
    ("language", "shown", "price", "currency"),
    [
        ("en", "£1.275", "1.275", "GBP"),
        ("", "￥1.275", "1.275", "CNY"),
        ("en", "BHD 1.275", "1.275", "BHD"),
        ("en", "€1.275", "1275", "EUR"),
        ("de", "US$1.275", "1275", "USD"),
        ("ja", "¥1.275", "1275", "JPY"),
        ("de-CH", "Fr. 2’450.–", "2450", "CHF"),
        ("en", "$.75", "0.75", "USD"),
        ("en", "5¢", "0.05", None),
        ("en", "60p", "0.60", None),
        ("zh", "售价：8块5", "8.5", "CNY"),
    ],
)
def test_an_amount_is_read_as_its_currency_and_language_write_it(language, shown, price, currency):
    name = "云鹊台灯" if language == "zh" else "Desk lamp"
    offer = read_html(f'<html lang="{language}"><title>{name}</title><h1>{name}</h1><p class=price>{shown}</p>{BUY}')
    assert offer.price == Decimal(price)
    assert offer.currency == currency


def test_a_line_may_hold_several_specifications():
    offer = read(
        f"<p>¥88</p>{BUY}<p>品牌：云鹊；型号：K20</p><p>支持 NFC：是</p><p>Вес, кг: 2</p><p>产地：</p><p>青澜</p>"
    )
    assert offer.specifications == {"品牌": "云鹊", "型号": "K20", "支持 NFC": "是", "Вес, кг": "2", "产地": "青澜"}


def test_explain_gives_the_terms_of_each_price(tmp_path):
    page = tmp_path / "k20.html"
    page.write_text(f"<title>{NAME}</title>{json_ld(price=90)}<h1>{NAME}</h1><s>¥99</s><p>促销价：¥88</p>{BUY}")
    lines = json.loads(CliRunner().invoke(command, ["--json", "--explain", str(page)]).stdout)["explanation"]
    answers = [(line["answer"], line["is_chosen"]) for line in lines]
    assert answers == [(NAME, True), ("88", True), ("90", False), ("99", False)]
    assert lines[1]["points"] == pytest.approx(sum(lines[1]["terms"].values()), abs=0.02)
    assert "sale_label +2.2" in CliRunner().invoke(command, ["--explain", str(page)]).stdout


def specified(*specifications):
    return {"@type": "Product", "name": NAME, "offers": {"priceSpecification": specifications}}


@pytest.mark.parametrize(
    "things",
    [
        [{"@type": "Product", "name": NAME, "offers": {"@id": "#a"}}, {"@id": "#a", "@type": "Offer", "price": 88}],
        [
            {"@type": "ProductGroup", "@id": "#k", "name": NAME},
            {"@type": "Product", "name": "白色", "isVariantOf": {"@id": "#k"}, "offers": {"price": 88}},
            {"@type": "Product", "name": "黑色", "isVariantOf": {"@id": "#k"}, "offers": {"price": 98}},
        ],
        [specified({"price": 176, "referenceQuantity": {"unitCode": "KGM"}}, {"price": 88})],
        [specified({"price": 70, "validForMemberTier": "gold"}, {"price": 88})],
        [{"name": NAME, "offers": [{"price": 88, "priceCurrency": "CNY"}, {"price": 12, "priceCurrency": "USD"}]}],
        [{"name": NAME, "offers": [{"price": 88}, {"price": 40, "itemCondition": "https://schema.org/UsedCondition"}]}],
        [{"@id": "#w", "mainEntity": [{"@id": "#w"}] * 50}, specified({"price": 88})],
    ],
)
def test_the_declared_price_is_what_anyone_pays_for_the_product(things):
    assert read(BUY, f'<script type="application/ld+json">{json.dumps(things)}</script>').price == 88


@given(st.integers(1, 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouping_of_an_amount_reads_the_same(cents, marks):
    amount = Decimal(cents) / 100
    written = f"{amount:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert parse_amount(written) == declared_amount(written) == amount


PIECES = [
    "<h1>",
    "</h1>",
    "<p class='price'>",
    "</p>",
    "<a href='/p/1'>",
    "</a>",
    "<img>",
    "<sup>",
    "<del>",
    "<li>",
    "¥",
]
PIECES += [
    "元",
    "12",
    ".",
    ",",
    "万",
    "价格：",
    " ",
    "缺货",
    "SKU",
    "库存",
    "手机",
    BUY,
    "<select>",
    "<i hidden>",
    "²",
    "٣",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_markup_gives_a_positive_price_or_none(pieces):
    page = parse_page(f"<title>手机</title><h1>手机</h1>{''.join(pieces)}".encode())
    offer = read_shop_page(page, VOCABULARY).offer if isinstance(page, Page) else None
    assert offer is None or offer.price is None or offer.price > 0


def test_the_command_prints_one_line_per_readable_page(cli, tmp_path):
    (tmp_path / "k20.html").write_bytes(f"<title>{NAME}</title><h1>{NAME}</h1>售价：￥3,699.00{BUY}".encode("gbk"))
    result = cli("extract", "offer", "--json", tmp_path / "absent.html", tmp_path / "k20.html")
    assert result.exit_code == 1
    assert "absent.html" in result.stderr
    expected = {
        "id": "k20",
        "name": NAME,
        "price": "3699.00",
        "currency": "CNY",
        "availability": "InStock",
        "sku": None,
    }
    assert expected.items() <= json.loads(result.stdout).items()
    assert "3699.00" in cli("extract", "offer", tmp_path / "k20.html").stdout
