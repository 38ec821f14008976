"""An old Chinese shop: GBK, layout tables, no metadata, filters packed into file names, and prices as images."""

import io
import re
from dataclasses import dataclass, field

from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response
from gleanery.demo.shops.catalog import KINDS, Product
from gleanery.demo.shops.stock import StockItem, others, page_of, shelves

NAME = "灯笼数码商城"


def _name(product: Product) -> str:
    model = product.model.replace("-", "")
    return " ".join(f"{product.brand.chinese}{model} {product.capacity[:-1]} {product.kind.chinese} 全国联保".split())


@dataclass
class PicturedShop:
    items: list[StockItem] = field(default_factory=lambda: shelves("DL", _name))

    def __call__(self, asked: ReceivedRequest) -> Response:
        by_number = {str(item.number): item for item in self.items}
        if asked.path == "/":
            return _page(NAME, f"<h2>精品推荐</h2>{_cards(self.items[:4], '&from=home')}")
        if listed := re.fullmatch(r"/category-([0-3])(?:-b(\d)-min0-max0-(\d)-(\w+)-ASC)?\.html", asked.path):
            return self._list(int(listed[1]), int(listed[2] or 0), int(listed[3] or 1), listed[4] or "goods_id")
        if asked.path == "/goods.php" and (item := by_number.get(asked.fields().get("id", ""))):
            return self._product(item)
        if item := by_number.get(asked.path.removeprefix("/images/p/").removesuffix(".png")):
            return Response(_picture(f"{item.price:.2f}"), content_type="image/png")
        return NOT_FOUND

    def _list(self, category: int, brand: int, number: int, order: str) -> Response:
        def address(brand: int, number: int, order: str) -> str:
            return f"category-{category}-b{brand}-min0-max0-{number}-{order}-ASC.html"

        items = [item for item in self.items if item.kind == KINDS[category]]
        brands = list(dict.fromkeys(item.brand for item in items))
        items = [item for item in items if not brand or item.brand in brands[brand - 1 : brand]]
        shown, has_more = page_of(items, number, order == "shop_price")
        filters = " ".join(f'<a href="{address(n, 1, order)}">{each.chinese}</a>' for n, each in enumerate(brands, 1))
        onward = f'<a href="{address(brand, number + 1, order)}">下一页</a>' if has_more else ""
        body = (
            f"<div><strong>品牌：</strong>{filters}</div>"
            f'<div><a href="{address(brand, 1, "shop_price")}">按价格排序</a></div>'
            f"{_cards(shown)}<div>总计 {len(items)} 个记录 {onward}</div>"
        )
        return _page(f"{KINDS[category].chinese}_{NAME}", body)

    def _product(self, item: StockItem) -> Response:
        button = '<a href="javascript:addToCart()">加入购物车</a>' if item.is_in_stock else '<a href="#">缺货登记</a>'
        body = f"""<div>当前位置: <a href="/">首页</a> &gt; {item.name}</div>
<table><tr><td><img src="images/goods/{item.number}.jpg" width="230"></td><td><p><b>{item.name}</b></p><ul>
<li><strong>商品货号：</strong>{item.sku}</li><li><strong>商品品牌：</strong>{item.brand.chinese}</li>
<li><strong>商品库存：</strong>{12 if item.is_in_stock else 0} 台</li>
<li><strong>市场价格：</strong><font>￥{item.price * 6 / 5:.0f}元</font></li>
<li><strong>本店售价：</strong>￥<img src="images/p/{item.number}.png"></li>
<li>运费：10元，满199元包邮</li><li>{button}</li></ul></td></tr></table>
<table><tr><th>型号</th><td>{item.model}</td></tr><tr><th>容量</th><td>{item.capacity}</td></tr></table>
<h3>购买过此商品的人还购买过</h3>{_cards(others(self.items, item))}"""
        return _page(f"{item.name}_{item.kind.chinese}_{NAME}", body)


def _cards(items: list[StockItem], tracking: str = "") -> str:
    return "".join(
        f'<div class="goodsItem"><a href="goods.php?id={item.number}{tracking}">'
        f'<img src="images/t/{item.number}.jpg"></a>'
        f'<p><a href="goods.php?id={item.number}{tracking}">{item.name}</a></p>'
        f'本店价：￥<img src="images/p/{item.number}.png"></div>'
        for item in items
    )


def _page(title: str, body: str) -> Response:
    menu = " | ".join(f'<a href="category-{index}.html">{kind.chinese}</a>' for index, kind in enumerate(KINDS))
    page = f"""<html><head><meta http-equiv="Content-Type" content="text/html; charset=gbk">
<title>{title}</title></head>
<body><div><a href="/">{NAME}</a> <a href="user.php">登录</a> <a href="flow.php">购物车</a></div><div>{menu}</div>
{body}<div>本店及其商品均为虚构，仅用于演示。</div></body></html>"""
    return Response(page.encode("gbk"), content_type="text/html")


def _picture(text: str) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.load_default(20)
    image = Image.new("RGB", (int(font.getlength(text)) + 8, 28), "white")
    ImageDraw.Draw(image).text((4, 2), text, "#c00", font)
    image.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()
