"""A large Chinese shop whose prices a script writes, among coupons and instalments."""

import re
from dataclasses import dataclass, field

from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response
from gleanery.demo.shops.catalog import KINDS, Product
from gleanery.demo.shops.stock import StockItem, others, page_of, shelves

NAME = "港湾电器"
_SHOW_PRICE = """function showPrice(id, code) {
  var fen = parseInt(code.split("").reverse().join(""), 10);
  document.getElementById(id).innerHTML = "¥" + (fen / 100).toFixed(2);
}"""


def _name(product: Product) -> str:
    brand = f"{product.brand.chinese}（{product.brand.english.upper()}）"
    return " ".join(f"{brand}{product.model} {product.capacity} 曜石黑 {product.kind.chinese} 官方标配".split())


@dataclass
class ScriptedShop:
    items: list[StockItem] = field(default_factory=lambda: shelves("10", _name))

    def __call__(self, asked: ReceivedRequest) -> Response:
        fields = asked.fields()
        if asked.path == "/":
            return _page(f"{NAME} - 正品低价", f"<h2>今日秒杀</h2>{_cards(self.items[2:5], 'deal')}")
        if asked.path == "/js/price.js":
            return Response(_SHOW_PRICE, content_type="text/javascript; charset=utf-8")
        if asked.path == "/list" and fields.get("cat") in [str(index + 1) for index in range(len(KINDS))]:
            page = fields.get("page", "1")
            return self._list(int(fields["cat"]), int(page) if page.isdecimal() else 1, fields)
        asked_for = re.fullmatch(r"/(?:item|deal)/(\w+)\.html", asked.path)
        item = next((item for item in self.items if asked_for and item.sku == asked_for[1]), None)
        return self._product(item) if item else NOT_FOUND

    def _list(self, category: int, number: int, fields: dict[str, str]) -> Response:
        kind, here = KINDS[category - 1], f"/list?cat={category}"
        items = [item for item in self.items if item.kind == kind]
        brands = dict.fromkeys(item.brand for item in items)
        items = [item for item in items if fields.get("ev") in (None, item.brand.english)]
        shown, has_more = page_of(items, number, fields.get("sort") == "price")
        kept = "".join(f"&{name}={fields[name]}" for name in ("ev", "sort") if fields.get(name, "").isalpha())
        filters = "".join(f'<li><a href="{here}&ev={brand.english}">{brand.chinese}</a></li>' for brand in brands)
        onward = f'<a href="{here}{kept}&page={number + 1}">下一页</a>' if has_more else ""
        body = f"""<h1>{kind.chinese}</h1><ul>{filters}</ul>
<div><a href="{here}&sort=sales">销量</a><a href="{here}&sort=price">价格</a></div>{_cards(shown)}<div>{onward}</div>"""
        return _page(f"{kind.chinese} - {NAME}", body)

    def _product(self, item: StockItem) -> Response:
        stock = "<strong>有货</strong>，明日送达" if item.is_in_stock else "<strong>无货</strong>，此商品暂时售完"
        body = f"""<div class="preview"><img src="/photo/{item.sku}.jpg"></div><div class="intro">
<div class="sku-name">{item.name}</div><div class="slogan">限时领券立减50元，晒单再返20元！</div>
<dl><dt>港 湾 价</dt><dd><span class="price" id="p{item.sku}"></span> <del>¥{item.price * 11 / 10:.2f}</del></dd>
<dt>优惠券</dt><dd>满1000元减50元</dd><dt>分期</dt><dd>¥{item.price / 12:.2f}×12期</dd>
<dt>配送至</dt><dd>上海 {stock}</dd></dl>
<a class="{"btn" if item.is_in_stock else "btn btn-disable"}" href="/cart/add?sku={item.sku}">加入购物车</a></div>
{_price_script(item)}<h3>看了又看</h3>{_cards(others(self.items, item))}
<ul><li>品牌：{item.brand.chinese}</li><li>商品编号：{item.sku}</li><li>型号：{item.model}</li>
<li>类别：{item.kind.chinese}</li></ul>"""
        return _page(f"{item.name}【行情 报价】-{NAME}", body)


def _price_script(item: StockItem) -> str:
    return f'<script>showPrice("p{item.sku}", "{f"{item.price * 100:.0f}"[::-1]}")</script>'


def _cards(items: list[StockItem], folder: str = "item") -> str:
    cards = "".join(
        f'<li><a href="/{folder}/{item.sku}.html"><img src="/photo/{item.sku}.jpg"></a>'
        f'<div class="price" id="p{item.sku}"></div><a href="/{folder}/{item.sku}.html">{item.name}</a></li>'
        for item in items
    )
    return f"<ul>{cards}</ul>{''.join(map(_price_script, items))}"


def _page(title: str, body: str) -> Response:
    menu = "".join(f'<a href="/list?cat={number}">{kind.chinese}</a>' for number, kind in enumerate(KINDS, 1))
    return Response(f"""<!doctype html><html lang="zh-CN"><head><meta charset="utf-8"><title>{title}</title>
<script src="/js/price.js"></script></head><body><header><h1 class="logo"><a href="/">{NAME}</a></h1>
<a href="/cart">我的购物车</a><nav>{menu}</nav></header>{body}
<footer>本店及其商品均为虚构，仅用于演示。</footer></body></html>""")
