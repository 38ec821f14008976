"""The price that any buyer pays now, among the other amounts that invented pages show."""

from decimal import Decimal

import pytest

from tests.readers.offers.invented_shops import NAME, cards, json_ld, read, read_html

PLAIN = "<p>售价：<span class=price>¥3349</span></p>"
FILLER = "<p>Boils a litre in two minutes, and keeps it warm for an hour in a double wall of steel.</p>"


@pytest.mark.parametrize(
    "body",
    [
        "<p>以旧换新价：<span class=price>¥2299</span></p><p>售价：¥3349</p>",
        "<p>3人拼团价：<span class=price>¥2849</span></p><p>单独购买：<span class=price>¥3349</span></p>",
        PLAIN + "<p>累计评价 2010</p>",
        "<p>教师价：<span class=price>¥2849</span></p>" + PLAIN,
        "<p>银发族价：<span class=price>¥2849</span></p>" + PLAIN,  # no list has this word
        "<p>会员特价：<span class=price>¥2849</span></p>" + PLAIN,
        "<p><span class=price>¥2849</span><i>PLUS会员</i></p>" + PLAIN,
        "<p>100件起批：<span class=price>¥2849</span></p><p>零售价：<span class=price>¥3349</span></p>",
        "<p><span class=price>¥999 + 50000积分</span></p><p>¥3349</p>",
        "<p>秒杀价：<span class=price>¥2849</span> 活动已结束</p>" + PLAIN,
        "<div><p>秒杀价：<span class=price>¥2849</span></p><p>距开始 02:10:00</p></div>" + PLAIN,
        PLAIN + "<p>活动预告：1月1日 0点 秒杀价 <span class=price>¥2849</span></p>",
        "<p>国补后 <span class=price>¥2849</span></p><p>¥3349</p>",
        "<p>不含税价：<span class=price>¥2964</span></p><p>含税价：¥3349</p>",
        "<p>售价(未税)：<span class=price>¥2964</span></p><p>售价(含税)：¥3349</p>",
        "<p>定金 <b class=price>¥100</b> 尾款 <b class=price>¥3249</b></p><p>预售价 ¥3349</p>",
        "<p><span class=price>$2,299</span> with eligible trade-in</p><p><span class=price>$3,349</span></p>",
        "<p>Student price: <span class=price>$2,299</span></p><p>Price: $3,349</p>",
        "<p>Gardeners' Club price: <span class=price>$2,899</span></p><p>Price: $3,349</p>",
        "<p>狂欢价：<span class=price>¥2849</span> 活动已结束</p>" + PLAIN,
        "<p>狂欢价：<span class=price>¥3349</span></p><p>售价：<del>¥3999</del></p>",
        "<p>促销价：<b class=price>¥3349</b></p><p>狂欢价：¥3500</p><p>售价：¥3999</p>",
        "<p>As low as <span class=price>$2,899</span> when you buy 10</p><p>$3,349</p>",
        "<p>Subscribe & save <span class=price>$2,899</span>"
        "</p><p>One-time purchase <span class=price>$3,349</span></p>",
        "<p><span class=price>£2,790.83</span> <small>(ex. VAT)</small></p><p>£3,349 <small>inc. VAT</small></p>",
        "<p><span class=price>£2,790.83</span> <span class=price>£3,349</span> inc VAT</p>",
        '<span class="price-excluding-tax"><span class=price>$2,790</span></span>'
        '<div class="price-including-tax"><span class=price>$3,349</span></div>',
        "<p><span class=price>2 790,83 € HT</span></p><p><span class=price>3 349 € TTC</span></p>",
        "<p><span class=price>2.814,29 €</span> zzgl. MwSt.</p><p>3.349 € inkl. MwSt., zzgl. Versand</p>",
        "<p><span class=price>3.349 €</span> <span class=price>(1.674,50 € / 1 kg)</span></p>",
        "<p>Grundpreis: <span class=price>1.674,50 €</span></p><p>3.349 €</p>",
        "<p><span class=price>$1,674.50/count</span></p><p>$3,349</p>",
        "<p><span class=price>HK$3,349</span> <span class=price>约 ¥3,050</span></p>",
        "<p>(approx. <span class=price>€3,050</span>)</p><p>US $3,349</p>",
        "<p>Lowest price in the last 30 days: <span class=price>€2,999</span></p><p>€3,349</p>",
        "<p>12x de <span class=price>R$ 279,08</span> sem juros</p><p>R$ 3.349</p>",
        "<p>ab <span class=price>139,54 €</span> mtl.</p><p>3.349 €</p>",
        "<p>Pay <span class=price>$837.25</span> today in 4 interest-free payments</p><p>$3,349</p>",
        "<p>Used from <span class=price>$2,100</span></p><p>$3,349</p>",
        "<p>Regular price <span class=price>$3,349</span></p><p>Gift wrap $5.00</p>",
        "<table><tr><td>1-9件</td><td class=price>¥3349</td>"
        "</tr><tr><td>≥10件</td><td class=price>¥3100</td></tr></table>",
        "<table><tr><td>100+</td><td class=price>$3,100</td>"
        "</tr><tr><td>1+</td><td class=price>$3,349</td></tr></table>",
        "<div><b class=price>¥3200</b><p>≥50件</p></div><div><b class=price>¥3349</b><p>1-49件</p></div>",
        "<p><b class=price>$3,349</b> + 300 points earned</p>",
        "<p>Antes: 3.999,00 €</p><p>Ahora: 3.349,00 €</p>",
        "<p class=price>3349<sup>€00</sup></p>",
        "<p>Free shipping <b class=price>$3,349</b></p>",
        "<p>售价：¥3349<i class=iconfont>&#xe601;</i></p>",
        # Magento, Shopify, PrestaShop and a marketplace
        '<span class="old-price"><span class="price-label">Regular Price</span>'
        '<span class="price">$3,999.00</span></span>'
        '<span class="special-price"><span class="price-label">Special Price</span>'
        '<span class="price">$3,349</span></span>',
        '<div class="price price--on-sale"><div class="price__regular"><span class="sr-only">Regular price</span>'
        '<span class="price-item">$3,349 USD</span></div><div class="price__sale"><s>$3,999 USD</s>'
        '<span class="price-item price-item--sale">$3,349 USD</span></div></div>',
        '<div class="product-discount"><span class="regular-price">3 999,00 €</span></div><div class="current-price">'
        '<span>3 349 €</span><span class="discount">Économisez 650,00 €</span></div><p>Dont 2,00 € d\'éco-part</p>',
        '<span class="saving">-16%</span><span class="a-price">'
        '<span class="sr-only">$3,349.00</span><span aria-hidden="true">'
        '<span>$</span><span class="whole">3,349<span>.</span></span><span class="fraction">00</span></span></span>'
        "<p>Typical price: $3,999.00</p><p>$9.99 delivery Monday</p>",
        '<div class="product-info has-free-shipping has-related"><p class=price>$3,349</p></div>',
        '<div class="price-and-shipping"><p class=price>$3,349</p><p>Ships in 2 days</p></div>',
        FILLER * 14 + "<div class=product-price>$3,349</div>",
        FILLER * 30 + "<div>$3,349</div>",
        "<p class=price>Rs. 3,349/-</p><p>M.R.P.: ₹3,999</p>",
        "<p class=price>3,349円(税込)</p><p class=price>3,045円(税抜)</p>",
        "<p>促销价：<b class=price>¥3349</b> 距结束 02:10:00</p><p>售价：¥3999</p>",
        "<p>灯笼价：<b class=price>¥3349</b> <a href='#'>会员更优惠</a> <span>支持以旧换新</span></p>",
        "<p><b class=price>$3,349</b> or 4 interest-free payments of $837.25</p>",
        "<p><b class=price>$3,349</b> Members save 10%</p>",
        "<p>非会员价：<b class=price>¥3349</b></p><p>会员价：¥2849</p>",
        "<p>Non-member price: <b class=price>$3,349</b></p><p>Member price: $2,849</p>",
        "<p class=price>£3,349 ex VAT</p>",
    ],
)
def test_the_price_that_any_buyer_pays(body):
    assert read(body).price == 3349


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<p>售价：<span class=price>¥2?99</span></p>", "hidden"),
        ("<p>售价：<span class=price>¥2XXX</span></p>", "hidden"),
        ("<p>售价：<span class=price>¥?999</span></p>", "hidden"),
        ("<p>售价：<span class=price>1**9元</span></p>", "hidden"),
        ("<p>狂欢价：<span class=price>¥2849</span></p>" + PLAIN, "2849 (“狂欢价”)"),
        (PLAIN + "<p>人气价 ¥2849</p>", "人气价"),
        ("<p>Gardeners' Circle price: <span class=price>$2,899</span></p><p>Price: $3,349</p>", "Circle price"),
        ("<p>售价：¥2<span>&#xe101;&#xe102;</span></p>", "font"),
        ("<p>定金：<span class=price>¥1000</span></p><p>尾款：¥2349</p>", "尾款"),
        ("<p>以旧换新价：<span class=price>¥2299</span></p>", "以旧换新"),
        ("<p>原价：3999元 会员价：3699元</p>", "会员价"),
        ("<p><span class=price>¥2849</span><i>PLUS会员</i></p>", "会员"),
        ("<p>售价：<b class=price>¥12.80</b>/斤</p>", "/斤"),
        ("<p>Price per kg: <b class=price>£4.50</b></p>", "per kg"),
        ("<p>秒杀价：<span class=price>¥2849</span> 活动已结束</p>", "已结束"),
        ("<p>售价：<span class=price data-price='249900'></span></p>", "cents"),
        (
            "<style>@font-face{font-family:n;src:url(data:font/woff;base64,AAAA)}.s{font-family:n}</style>"
            "<p>售价：<span class='price s'>¥7351</span></p>",
            "font",
        ),
    ],
)
def test_a_doubtful_price_is_left_empty_with_a_reason(body, reason):
    offer = read(body)
    assert offer.price is None
    assert reason in offer.note


@pytest.mark.parametrize(
    ("body", "declared"),
    [
        ("<p>学生价：<span class=price>¥2849</span></p>" + PLAIN, 2849),
        ("<p><span class=price>£2,790.83</span> ex VAT</p><p>£3,349 inc VAT</p>", 2790.83),
        ("<p class=price>$3,349.00</p>", 334900),
        (FILLER * 8 + "<p>$3,349.00</p>", 334900),
        ("<p>Members: <b class=price>$2,849</b></p><p>$3,349</p>", 2849),
    ],
)
def test_metadata_does_not_make_a_conditional_price_general(body, declared):
    assert read(body, json_ld(price=declared)).price == 3349


@pytest.mark.parametrize("declared", [2849, 3349])
def test_neither_metadata_nor_other_pages_settle_an_unknown_label(declared):
    offer = read("<p>狂欢价：<span class=price>¥2849</span></p>" + PLAIN, json_ld(price=declared))
    assert (offer.price, offer.amounts) == (None, ())


def test_metadata_gives_no_price_for_members_or_a_measure_even_as_the_only_one():
    assert read("<p>会员价：<b class=price>¥2849</b></p>", json_ld(price=2849)).price is None
    for condition, price in [
        ({"validForMemberTier": "gold"}, None),
        ({"referenceQuantity": {"unitCode": "KGM"}}, None),
        ({"referenceQuantity": {"unitCode": "C62"}}, 88),
    ]:
        assert read("", json_ld(priceSpecification={"price": 88, **condition})).price == price


@pytest.mark.parametrize(("size", "price"), [("500g", 29), ("2500g", None), ("500g*3", None)])
def test_a_price_for_a_measure_stands_if_the_pack_holds_just_that(size, price):
    name = f"山野红薯 {size}"
    page = f"<title>{name}</title><h1>{name}</h1><p>售价：<b class=price>¥29</b>/500g</p><button>加入购物车</button>"
    assert read_html(page).price == price


def test_of_two_declared_prices_the_one_with_tax_is_paid():
    stated = [{"price": 2849, "valueAddedTaxIncluded": False}, {"price": 3349}]
    assert read("", json_ld(priceSpecification=stated)).price == 3349


@pytest.mark.parametrize(
    "html",
    [
        # the price stands above the name
        f"<title>{NAME}</title><div><p class=price>$3,349</p><h1>{NAME}</h1><button>Add to cart</button></div>",
        # recommendations come first in the markup
        f"<title>{NAME}</title><h1>{NAME}</h1><aside><h2>Related products</h2>{cards(8)}</aside>"
        "<div class=buy><p class=price>$3,349</p><button>Add to cart</button></div>",
        f"<title>{NAME}</title><h1>{NAME}</h1><div>{cards(30)}</div>"
        "<p class=price>$3,349</p><button>Add to cart</button>",
        # a title that does not name the product
        f"<title>Reed</title><h1><a href=/>Reed</a></h1><div>{cards()}</div><h2>{NAME}</h2><p>$3,349</p>"
        "<button>Add to cart</button>",
        # a button in a language for which there are no words
        f"<title>Reed</title><h1>{NAME}</h1><p>3 349,00 zł</p><form action=/cart/add method=post>"
        f"<input name=qty><button>Do koszyka</button></form><div>{cards()}</div>",
        # the name is repeated far above, in a bar that stays in view
        f"<title>{NAME}</title><div><b>{NAME}</b></div>{FILLER * 20}<h1>{NAME}</h1>"
        "<p>$3,349</p><button>Buy now</button>",
    ],
)
def test_layouts(html):
    offer = read_html(html)
    assert (offer.name, offer.price) == (NAME, Decimal(3349))
