"""Category, condition, seller, shipping, stock and code on invented product pages, and lists that are no products."""

from decimal import Decimal

import pytest

from tests.readers.offers.invented_shops import NAME, cards, json_ld, read, read_html

PRICE = "<p class=price>$33.00</p>"


@pytest.mark.parametrize(
    "above",
    [
        f'<nav aria-label="Breadcrumb"><a href=/>Home</a><a href="/k">Kitchen</a><a href="/t">Kettles</a>{NAME}</nav>',
        f'<ul class=crumbs><a href="/"></a><a href="/k">Kitchen</a><a href="/t">Kettles</a><a href="">{NAME}</a></ul>',
        f'<div>当前位置：<a href="/">首页</a> &gt; <a href="/k">Kitchen</a> &gt; Kettles &gt; {NAME}</div>',
    ],
)
def test_the_category_is_the_breadcrumb(above):
    assert read(PRICE, above=above).category == "Kitchen > Kettles"


@pytest.mark.parametrize(
    ("body", "field", "value"),
    [
        ("<p>运费：¥12.00</p>", "shipping_cost", 12),
        ("<dl><dt>运费</dt><dd>快递 ¥0.00</dd></dl>", "shipping_cost", 0),
        ("<dl><dt>Shipping</dt><dd>US $4.50 Standard</dd></dl>", "shipping_cost", Decimal("4.50")),
        ("<p>+ $9.95 shipping</p>", "shipping_cost", Decimal("9.95")),
        ("<p>zzgl. 4,95 € Versand</p>", "shipping_cost", Decimal("4.95")),
        ("<p>包邮</p>", "shipping_cost", 0),
        ("<p>Delivery: Free</p>", "shipping_cost", 0),
        ("<p>满99元包邮</p>", "shipping_cost", None),
        ("<p>不包邮</p>", "shipping_cost", None),
        ("<p>Delivery: 3 days</p>", "shipping_cost", None),
        ("<p>Free delivery on orders over $50</p>", "shipping_cost", None),
        ("<p>Sold by <a href='/s/1'>Marsh Trading</a> and fulfilled by Reed.</p>", "seller", "Marsh Trading"),
        ("<p>店铺：云鹊旗舰店</p>", "seller", "云鹊旗舰店"),
        ("<p>由 云鹊旗舰店 发货, 并提供售后服务</p>", "seller", "云鹊旗舰店"),
        ("<p>Best seller: this week</p>", "seller", None),
        ("<p>成色：99新</p>", "condition", "used"),
        ("<p>成色：全新未拆封</p>", "condition", "new"),
        ("<p>Condition: Used - Like New</p>", "condition", "used"),
        ("<p>Condition: Certified Refurbished</p>", "condition", "refurbished"),
        ("<p>Brand new design</p>", "condition", None),
        ("<p>Product Code: Kettle 7</p>", "sku", "Kettle 7"),
    ],
)
def test_terms_on_the_page(body, field, value):
    assert getattr(read(PRICE + body), field) == value


def test_terms_in_metadata():
    declared = {
        "itemCondition": "https://schema.org/RefurbishedCondition",
        "seller": {"@type": "Organization", "name": "Marsh Trading"},
        "shippingDetails": {"shippingRate": {"value": 0, "currency": "USD"}},
    }
    offer = read(PRICE, json_ld(price=33, **declared))
    assert (offer.condition, offer.seller, offer.shipping_cost) == ("refurbished", "Marsh Trading", 0)


@pytest.mark.parametrize(
    "button", ["<button>立即预约</button>", "<p>即将开售</p>", "<button disabled>Coming soon</button>"]
)
def test_what_cannot_be_bought_yet_is_out_of_stock(button):
    assert read(PRICE, json_ld(price=33, availability="PreOrder"), button=button).availability == "OutOfStock"


@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("<p>1月8日 10:00 开售</p>", "OutOfStock"),
        ("<p>预售</p><p>即将开售</p>", "OutOfStock"),
        ("<p>预售</p><button disabled>立即购买</button>", "OutOfStock"),
        ("<p>即将开售</p><button>加入购物车</button>", "OutOfStock"),
        ("<p>Releases on 3 March</p><button>Notify me</button>", "OutOfStock"),
        ("<p>预售</p><button>支付定金</button>", "InStock"),
        ("<p>3月8日开售</p><button>加入购物车</button>", "InStock"),
        ("<p>More colours coming soon</p><button>Add to cart</button>", "InStock"),
    ],
)
def test_a_pre_order_is_in_stock_only_once_it_can_be_placed(body, state):
    assert read(PRICE + body, button="").availability == state


SIZES = "<select name=size><option value=''>Choose<option>Small<option>Large (+$7.00)<option>Tiny (-$3.00)</select>"
LIDS = "<label><input type=radio name=lid>无盖 [ ￥0.00元]</label><label><input type=radio name=lid>带盖 [加 ￥5元]"


@pytest.mark.parametrize(
    ("options", "prices"),
    [(SIZES, {"Small": 33, "Large": 40, "Tiny": 30}), (LIDS, {"无盖": 33, "带盖": 38}), (SIZES + LIDS, {})],
)
def test_options_at_a_surcharge_are_priced_within_the_one_offer(options, prices):
    offer = read(f"{PRICE}<form>{options}</form>")
    assert (offer.price, offer.variants, offer.option_prices) == (33, (), prices)
    assert offer.from_stored(offer.to_stored()) == offer


@pytest.mark.parametrize(("choice", "state"), [("", "OutOfStock"), ("<select><option>Red</select>", "InStock")])
def test_a_disabled_button_may_only_wait_for_a_choice(choice, state):
    assert read(PRICE + choice, button="<button disabled>Add to cart</button>").availability == state


def test_a_name_of_one_letter():
    assert (
        read_html(f"<title>R | Reed Books</title><b>Reed Books</b><h1>R</h1>{PRICE}<button>Buy now</button>").name
        == "R"
    )


def test_variants_that_metadata_knows_by_code_take_their_names_from_scripts():
    offers = [{"sku": "K1", "price": 33}, {"sku": "K2", "price": 44}]
    data = '[{"title": "1 litre", "sku": "K1", "price": 3300}, {"title": "2 litres", "sku": "K2", "price": 4400}]'
    offer = read(f'{PRICE}<script type="application/json">{data}</script>', json_ld(offers=offers))
    assert [(each.name, each.price) for each in offer.variants] == [("1 litre", 33), ("2 litres", 44)]


@pytest.mark.parametrize(
    "body",
    [
        "<i class=by-price></i><p>暂无商品</p><div><span>已加入购物车！</span></div>",
        f"<form><p>In stock (9)</p><p>Top price is $70.00</p></form>{cards(1)}",
        "".join(
            f'<div><a href="/{n}"><img src="{n}.jpg"></a><a href="/{n}">水壶{n}</a> 售价：{n}9元</div>' for n in "123"
        ),
    ],
)
def test_an_empty_or_short_list_is_no_product(body):
    assert read_html(f"<title>Kettles</title><h1>Kettles</h1>{body}") is None
