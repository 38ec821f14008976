"""Invented pages in the manner of common shop software, written from its general shape."""

from decimal import Decimal

import pytest

from gleanery.page.parse import parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.offers.read import read_shop_page
from gleanery.readers.offers.vocabulary import compile_vocabulary

VOCABULARY = compile_vocabulary(load_domain("products"))

PAGES = {
    "theme that keeps both states in its markup": (
        """<title>Linen Apron – Hearth</title><div>Free shipping over $75</div>
        <div class="product__title"><h1>Linen Apron</h1><a href="/products/apron"><h2>Linen Apron</h2></a></div>
        <div class="price price--large price--on-sale"><div class="price__container">
        <div class="price__regular"><span class="visually-hidden">Regular price</span>
        <span class="price-item price-item--regular">$38.00 USD</span></div>
        <div class="price__sale"><span class="visually-hidden">Regular price</span>
        <span><s class="price-item price-item--regular">$48.00 USD</s></span>
        <span class="visually-hidden">Sale price</span><span class="price-item--sale">$38.00 USD</span></div>
        <small class="unit-price hidden">Unit price</small></div><span class="badge">Sale</span>
        <span class="badge price__badge-sold-out">Sold out</span></div>
        <div><a href="/policies/shipping">Shipping</a> calculated at checkout.</div>
        <label>Red<span class="visually-hidden">Variant sold out or unavailable</span></label>
        <button><span>Add to cart</span></button>""",
        ("Linen Apron", "38", "USD", "InStock", None),
    ),
    "blog plug-in": (
        """<title>Oak Stool - Joinery</title><body class="single-product has-menu woocommerce-cart-x">
        <a class="cart-contents" href="/cart/"><span class="amount">£12.00</span> 1 item</a>
        <div class="product sale shipping-taxable instock"><h1 class="product_title">Oak Stool</h1>
        <p class="price"><del><bdi><span>£</span>65.00</bdi></del>
        <span class="screen-reader-text">Original price was: £65.00.</span><ins><bdi><span>£</span>55.00</bdi></ins>
        <span class="screen-reader-text">Current price is: £55.00.</span></p>
        <p class="stock out-of-stock">Out of stock</p><div>SKU: <span class="sku">oak-stool</span></div>
        <section class="related"><h2>Related products</h2><ul><li><a href="/product/elm/"><img src="e.jpg">
        <h2>Elm Stool</h2><span class="price">£45.00</span></a><a href="?add-to-cart=9">Add to cart</a></li></ul>""",
        ("Oak Stool", "55", "GBP", "OutOfStock", "oak-stool"),
    ),
    "facts in a list, with a model as the code": (
        """<title>Brio Lamp</title><h1><a href="index.php?route=common/home">Your Store</a></h1>
        <button id="cart-total">0 item(s) - $0.00</button><ul class="breadcrumb"><li><a href="?id=4">Brio Lamp</a></ul>
        <div class="col-sm-8"><p>Our older lamp cost $150, and this one does more.</p></div>
        <div class="col-sm-4"><h1>Brio Lamp</h1><ul><li>Brand: <a href="?manufacturer_id=8">Brio Lighting Co</a></li>
        <li>Product Code: BL 200</li><li>Reward Points: 600</li><li>Availability: 2-3 Days</li></ul>
        <ul><li><span style="text-decoration: line-through;">$122.00</span></li><li><h2>$110.00</h2></li>
        <li>Ex Tax: $90.00</li><li>Price in reward points: 400</li><li>10 or more $107.60</li></ul>
        <button>Add to Cart</button></div>""",
        ("Brio Lamp", "110", "USD", "InStock", "BL 200"),
    ),
    "price before the name": (
        """<title>Trail Cap | Ridge</title><div class="buy"><p class="price">€24,90</p><h1>Trail Cap</h1></div>
        <p>Delivery €4,95</p><p>Matching scarf €19,90</p><button>Add to bag</button>""",
        ("Trail Cap", "24.9", "EUR", "InStock", None),
    ),
    "book with a table": (
        """<title>The Salt Road | Paper Books</title><h1>The Salt Road</h1><p class="price_color">£51.77</p>
        <p class="instock availability">In stock (22 available)</p><table><tr><th>UPC</th><td>a897fe39b1053632</td>
        <tr><th>Price (excl. tax)</th><td>£51.77</td><tr><th>Tax</th><td>£0.00</td></table>""",
        ("The Salt Road", "51.77", "GBP", "InStock", "a897fe39b1053632"),
    ),
    "marketplace with a spoken price": (
        """<title>Bazaar.example: Steel Kettle 1.7L : Home</title>
        <h1><span id="productTitle">Steel Kettle 1.7L</span></h1>
        <a href="/stores/acme">Visit the Acme Store</a><div><span class="savingsPercentage">-20%</span>
        <span class="a-price"><span class="offscreen">$39.99</span><span aria-hidden="true"><span>$</span>
        <span class="whole">39<span>.</span></span><span class="fraction">99</span></span></span></div>
        <div>List Price: <span>$49.99</span></div><div>Only 3 left in stock</div>
        <input type=submit value="Add to Cart">""",
        ("Steel Kettle 1.7L", "39.99", "USD", "InStock", None),
    ),
    "open-source Chinese shop": (
        """<title>云鹊N85_GSM手机_手机类型_某某演示站</title>
        <div id="ur_here">当前位置: <a href=".">首页</a> &gt; 云鹊N85</div>
        <div id="CARTINFO"><a href="flow.php">您的购物车中有 1 件商品，总计金额 ￥58.00元。</a></div>
        <form><div class="clearfix"><p class="f_l">云鹊N85</p>
        <p class="f_r"><a href="goods.php?id=8">上一个</a></p></div>
        <ul><li><dd><strong>商品货号：</strong>YQ000032</dd><dd><strong>商品库存：</strong>4 台</dd></li>
        <li><dd><strong>商品品牌：</strong><a href="brand.php?id=1">云鹊</a></dd>
        <dd><strong>商品重量：</strong>0克</dd></li>
        <li><dd><strong>市场价格：</strong><font class="market">￥3612元</font><br>
        <strong>本店售价：</strong><font class="shop">￥3010元</font><br>
        <strong>注册用户：</strong><font class="shop">￥3010元</font><br>
        <strong>vip：</strong><font class="shop">￥2860元</font><br></dd></li>
        <li><strong>促销价：</strong><font class="shop">￥2750元</font><br><strong>剩余时间：</strong>3天</li>
        <li><strong>商品总价：</strong><font id="AMOUNT"></font></li><li><label>白色 [加 ￥50.00元]</label></li>
        <li><a href="javascript:addToCart(32)"><img src="images/bnt_cat.gif"></a></li></ul></form>""",
        ("云鹊N85", "2750", "CNY", "InStock", "YQ000032"),
    ),
    "Chinese bookshop": (
        """<title>《山海夜航》(林某)【摘要 书评 试读】- 某某图书</title><h1><img src="self.png">山海夜航</h1>
        <h2>全新修订版，满100减50</h2>
        <div>作者:<a href="/a/1">林某</a> 出版社:<a href="/p/1">虚构文艺出版社有限责任公司</a></div>
        <div class="price_pc"><div class="price_d"><p class="t">某某价 <a href="javascript:;">降价通知</a></p>
        <p id="now-price"><span>¥</span>31.20</p></div><div>(5.29折)</div>
        <div class="price_m_t">定价</div><div class="price_m"><span>¥</span>59.00</div></div>
        <div>电子书 <a href="/e/1">¥9.99</a></div>
        <div>至 北京 <b>有货</b> 运费6元，满49元包邮</div><a>加入购物车</a>""",
        ("山海夜航", "31.2", "CNY", "InStock", None),
    ),
    "Chinese marketplace": (
        """<title>岚汐 加厚羽绒服 女 2026新款-某某网</title><h3 class="main-title">岚汐 加厚羽绒服 女 2026新款</h3>
        <dl><dt>价格</dt><dd><em>¥</em><span class="price">899.00</span></dd></dl>
        <dl><dt>促销价</dt><dd><em>¥</em> <span class="price">399.00-459.00</span><em>今日特惠</em></dd></dl>
        <dl><dt>运费</dt><dd>杭州 至 北京 快递: 0.00</dd></dl><p>月销量 2000+</p><em>库存356件</em><a>立刻购买</a>""",
        ("岚汐 加厚羽绒服 女 2026新款", "399", "CNY", "InStock", None),
    ),
    "hand-made Chinese page": (
        """<title>产品展示</title><table><tr><td><a href="list.asp?c=1">绿茶</a><br><a href="list.asp?c=2">红茶</a></td>
        <td><table><tr><td><font size="4" color="red">明前龙井 250克</font></td></tr><tr><td>编 号：LJ250</td></tr>
        <tr><td>市 场 价：<s>380</s> 元</td></tr><tr><td>会 员 价：<font color="red">298</font> 元/盒</td></tr>
        <tr><td>状态：暂时缺货</td></tr></table></td></tr></table>""",
        ("明前龙井 250克", "298", "CNY", "OutOfStock", "LJ250"),
    ),
    "buying box with a picture for a button": (
        """<title>Night Ferry: Some Books</title><h1>Night Ferry</h1><div><a href="/add?b=1"><img src="c.gif"></a>
        <a href="/add?b=1">Add to Cart</a><p>Retail Price: $24.95</p><p>Online Price: $16.87</p>
        <p>Club Price: $15.18</p></div>""",
        ("Night Ferry", "16.87", "USD", "InStock", None),
    ),
    "traditional characters": (
        """<html lang="zh-TW"><title>高山烏龍茶 | 某某茶行</title><h1>高山烏龍茶</h1>
        <p>原價 $1,200</p><p>網路價 $980</p>
        <p>3期0利率 每期 $327</p><p>已售完</p>""",
        ("高山烏龍茶", "980", "TWD", "OutOfStock", None),
    ),
}


@pytest.mark.parametrize("manner", PAGES)
def test_the_offer_is_read_from_the_visible_page_alone(manner):
    html, (name, price, *rest) = PAGES[manner]
    offer = read_shop_page(parse_page(f"{html}</body></html>".encode(), "http://shop.example/x"), VOCABULARY).offer
    assert (offer.name, offer.price, offer.currency, offer.availability, offer.sku) == (name, Decimal(price), *rest)
