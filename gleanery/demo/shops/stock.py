"""What an invented shop has on its shelves."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from gleanery.demo.shops.catalog import ACCESSORY, EARBUDS, LANXI, PHONE, PRODUCTS, SHIMU, YUNQUE, Brand, Kind, Product

PAGE_SIZE = 4


@dataclass
class StockItem:
    """Changed in place to make a shop reprice or sell out."""

    number: int
    sku: str
    name: str
    brand: Brand
    model: str
    capacity: str
    kind: Kind
    price: Decimal
    is_in_stock: bool
    products: tuple[str, ...]
    """The catalogue's products that it truly is."""


Namer = Callable[[Product], str]


def shelves(prefix: str, name_of: Namer, is_english: bool = False, rate: Decimal = Decimal(1)) -> list[StockItem]:
    """Most of the catalogue at the shop's own prices, and things that only resemble it. `rate` converts from yuan."""
    dice = random.Random(prefix)
    items: list[StockItem] = []

    def add(name: str, product: Product, products: tuple[str, ...]) -> None:
        number = len(items) + 1
        price = round(product.price_cny * rate * dice.randint(92, 103) / 100) - dice.choice(
            (Decimal(0), Decimal("0.10"))
        )
        facts = (product.brand, product.model, product.capacity, product.kind)
        items.append(
            StockItem(number, f"{prefix}{4000 + 7 * number}", name, *facts, price, dice.random() > 0.15, products)
        )

    left_out = dice.sample(PRODUCTS[2:], 2)
    for product in PRODUCTS:
        if product not in left_out:
            add(name_of(product), product, (product.id,))
    unlisted = Product("", LANXI, "Note 9", "256GB", PHONE, 1799)
    add(name_of(unlisted), unlisted, ())
    for brand, model, chinese, english, price_cny in (
        (YUNQUE, "KC-21", "适用于 云鹊 K20 Pro 手机壳 磨砂防摔保护套", "Matte case for Yunque K20 Pro", 39),
        (LANXI, "LF-08", "岚汐 Note 8 钢化膜 两片装", "Lanxi Note 8 screen protector, 2 pack", 19),
        (SHIMU, "SC-65", "石暮 65W 充电器 适用 Fold 3 / C6-00", "Shimu 65W charger for Fold 3 / C6-00", 129),
    ):
        add(english if is_english else chinese, Product("", brand, model, "", ACCESSORY, price_cny), ())
    phone, earbuds = PRODUCTS[0], next(product for product in PRODUCTS if product.kind == EARBUDS)
    bundle = "Yunque K20 128GB + Buds 3 bundle" if is_english else "云鹊 K20 128GB 手机 + 云鹊 Buds 3 耳机 套装"
    add(bundle, Product("", YUNQUE, "K20 + Buds 3", "", PHONE, 2699), (phone.id, earbuds.id))
    return items


def page_of(items: list[StockItem], number: int, is_by_price: bool) -> tuple[list[StockItem], bool]:
    """One page of a list, and whether another follows."""
    ordered = sorted(items, key=lambda item: item.price) if is_by_price else items
    return ordered[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number * PAGE_SIZE < len(ordered)


def others(items: list[StockItem], item: StockItem) -> list[StockItem]:
    """What a product's page recommends."""
    return [items[(item.number + step) % len(items)] for step in (2, 7, 11)]
