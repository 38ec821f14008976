"""An invented catalogue, with the siblings that make matching hard: Pro, Plus, Max and other capacities."""

from dataclasses import dataclass
from typing import NamedTuple


class Brand(NamedTuple):
    chinese: str
    english: str


class Kind(NamedTuple):
    chinese: str
    english: str


@dataclass(frozen=True)
class Product:
    id: str
    brand: Brand
    model: str
    capacity: str
    kind: Kind
    price_cny: int


YUNQUE, LANXI, SHIMU = Brand("云鹊", "Yunque"), Brand("岚汐", "Lanxi"), Brand("石暮", "Shimu")
PHONE, TABLET, EARBUDS, ACCESSORY = (
    Kind("手机", "Smartphone"),
    Kind("平板电脑", "Tablet"),
    Kind("耳机", "Earbuds"),
    Kind("配件", "Accessory"),
)
KINDS = (PHONE, TABLET, EARBUDS, ACCESSORY)

_MODELS = (
    (YUNQUE, "K20", PHONE, {"128GB": 2499, "256GB": 2799}),
    (YUNQUE, "K20 Pro", PHONE, {"256GB": 3699, "512GB": 4199}),
    (YUNQUE, "K20 Pro Max", PHONE, {"256GB": 4999, "512GB": 5599}),
    (LANXI, "Note 8", PHONE, {"128GB": 1299, "256GB": 1499}),
    (LANXI, "Note 8 Plus", PHONE, {"256GB": 1899}),
    (SHIMU, "C6-00", PHONE, {"64GB": 699}),
    (SHIMU, "Fold 3", PHONE, {"512GB": 12000}),
    (YUNQUE, "Pad 5", TABLET, {"128GB": 1999, "256GB": 2299}),
    (LANXI, "Tab S2", TABLET, {"128GB": 1599}),
    (YUNQUE, "Buds 3", EARBUDS, {"": 299}),
    (YUNQUE, "Buds 3 Pro", EARBUDS, {"": 599}),
    (SHIMU, "Air T1", EARBUDS, {"": 159}),
)
PRODUCTS = tuple(
    Product(f"P{number:03}", *fields)
    for number, fields in enumerate(
        (
            (brand, model, capacity, kind, price)
            for brand, model, kind, prices in _MODELS
            for capacity, price in prices.items()
        ),
        start=1,
    )
)


def catalog_rows() -> list[dict[str, str]]:
    """The catalogue as its owner would keep it in a spreadsheet."""
    return [
        {
            "编号": product.id,
            "商品名称": " ".join(
                f"{product.brand.chinese} {product.model} {product.capacity} {product.kind.chinese}".split()
            ),
            "品牌": f"{product.brand.chinese}（{product.brand.english}）",
            "型号": product.model,
            "容量": product.capacity,
            "类别": product.kind.chinese,
            "参考价": str(product.price_cny),
        }
        for product in PRODUCTS
    ]
