"""An invented shop: 96 categories, and product pages with photos, specifications, reviews and recommendations."""

import re
from decimal import Decimal
from random import Random
from typing import NamedTuple

from benchmarks.sites.frame import PER_LIST_PAGE, STYLESHEET, framed, lines, pager, paragraph, phrase

NAME = "栖梧商城"
FIRST_NUMBER = 100_000
GROUPS = ("手机", "电脑", "电视", "冰箱", "洗衣机", "空调", "耳机", "相机")
_STYLES = ("家用", "商用", "便携", "智能", "入门", "旗舰", "轻薄", "大屏", "节能", "静音", "迷你", "专业")
CATEGORIES = tuple(style + group for group in GROUPS for style in _STYLES)
_BRANDS = ("云鹊", "岚汐", "石暮", "青澜", "霁枫", "汀沅", "泓杉", "鹭荻")
_LABELS = ("颜色", "重量", "尺寸", "材质", "产地", "功率", "保修期", "接口", "包装清单", "上市时间", "能效等级")


class Product(NamedTuple):
    sku: str
    name: str
    brand: str
    price: Decimal
    list_price: Decimal | None
    availability: str


def _product(number: int) -> Product:
    """Three in ten are on sale, and one in eight is sold out."""
    random = Random(number)
    brand, price = random.choice(_BRANDS), Decimal(random.randrange(590, 99_000)) / 10
    name = (
        f"{brand} {random.choice('KMSTX')}{number % 10_000} {phrase(random, 3)} {CATEGORIES[number % len(CATEGORIES)]}"
    )
    former = round(price * Decimal("1.2"), 0) if random.random() < 0.3 else None
    return Product(f"QW{number}", name, brand, price, former, "OutOfStock" if random.random() < 0.125 else "InStock")


class Shop:
    domain, settings = "products", ""
    query = f"select {', '.join(Product._fields)} from products.offer"

    def __init__(self, pages: int) -> None:
        self._numbers = range(FIRST_NUMBER, FIRST_NUMBER + pages * PER_LIST_PAGE // (PER_LIST_PAGE + 1))
        self._products = {number: _product(number) for number in self._numbers}
        self.records = list(self._products.values())

    def page_at(self, target: str) -> str | None:
        if found := re.fullmatch(r"/item/(\d+)\.html", target):
            return self._item(int(found[1]))
        if found := re.fullmatch(r"/list/(\d+)/(?:\?page=(\d+))?", target):
            return self._list(int(found[1]), int(found[2] or 1))
        if target == "/":
            return framed(NAME, f"<h2>新品上架</h2>{self._cards(self._numbers[:12])}", GROUPS, CATEGORIES)
        return STYLESHEET if target == "/static/site.css" else None

    def _in_category(self, category: int) -> range:
        return self._numbers[(category - FIRST_NUMBER) % len(CATEGORIES) :: len(CATEGORIES)]

    def _cards(self, numbers: range | list[int]) -> str:
        cards = (
            f'<li class="card"><a href="/item/{number}.html"><img src="/photo/{number}-s.jpg" width="160"></a>'
            f'<a class="card-name" href="/item/{number}.html">{each.name}</a>'
            f'<p class="price">¥{each.price:.2f}</p></li>'
            for number in numbers
            for each in [self._products[number]]
        )
        return f'<ul class="cards">{lines(cards)}</ul>'

    def _list(self, category: int, page: int) -> str:
        numbers, name = self._in_category(category), CATEGORIES[category]
        cards = self._cards(numbers[(page - 1) * PER_LIST_PAGE :][:PER_LIST_PAGE])
        main = f'<div class="main"><h1>{name}</h1>{cards}{pager(f"/list/{category}/", page, len(numbers))}</div>'
        return framed(f"{name} - {NAME}", main, GROUPS, CATEGORIES)

    def _item(self, number: int) -> str:
        product, random, category = self._products[number], Random(-number), number % len(CATEGORIES)
        photos = (f'<li><img src="/photo/{number}-{n}.jpg" alt=""></li>' for n in range(random.randint(2, 6)))
        former = f'<span class="was">¥{product.list_price:.2f}</span>' if product.list_price else ""
        buying = (
            '<p class="stock">有货</p><input name="quantity" value="1"><button class="buy">加入购物车</button>'
            if product.availability == "InStock"
            else '<p class="stock">暂时缺货</p><button class="notify">到货通知</button>'
        )
        labels = random.sample(_LABELS, random.randint(4, len(_LABELS)))
        facts = {"品牌": product.brand} | {label: phrase(random, 1) for label in labels}
        details = (
            f'<p>{paragraph(random)}</p><p><img src="/photo/{number}-d{n}.jpg"></p>'
            for n in range(random.randint(1, 5))
        )
        reviews = (
            f'<li class="review"><b>{phrase(random, 1)}***</b> <span class="stars stars-{random.randint(3, 5)}"></span>'
            f"<time>2024-05-{random.randint(10, 28)}</time><p>{phrase(random, random.randint(4, 20))}。</p></li>"
            for _ in range(random.choice((0, 0, 1, 3, 5, 10)))
        )
        others = [each for each in self._in_category(category) if each != number]
        main = f"""
        <div class="breadcrumb"><a href="/">首页</a> &gt; <a href="/list/{category}/">{CATEGORIES[category]}</a></div>
        <div class="product"><ul class="gallery">{lines(photos)}</ul>
          <div class="summary"><h1>{product.name}</h1><p class="slogan">{phrase(random, 8)}</p>
            <p class="code">商品编号：<span>{product.sku}</span></p>
            <p class="prices">售价：<strong class="price">¥{product.price:.2f}</strong> {former}</p>
            <p class="sales">累计评价 {random.randrange(3_000)}</p>
            <form method="post" action="/cart/add"><input type="hidden" name="id" value="{number}">{buying}</form>
        </div></div>
        <div class="details"><h2>规格参数</h2><table class="specs">
          {lines(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())}</table>
          <h2>商品介绍</h2>{lines(details)}<h2>商品评价</h2><ul class="reviews">{lines(reviews)}</ul></div>
        <div class="related"><h3>看了又看</h3>{self._cards(random.sample(others, min(6, len(others))))}</div>
        <div class="sidebar"><h3>热销排行</h3>{self._cards(self._numbers[20:25])}</div>"""
        head = f'<meta name="description" content="{product.name}，{phrase(random, 10)}">'
        return framed(f"{product.name} - {NAME}", main, GROUPS, CATEGORIES, head)
