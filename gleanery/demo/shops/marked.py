"""An English shop in Hong Kong dollars, with JSON-LD, and with a model's capacities as variants on one page."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal

from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response
from gleanery.demo.shops.catalog import KINDS, Product
from gleanery.demo.shops.stock import StockItem, page_of, shelves

NAME = "Maple Gadgets"


def _name(product: Product) -> str:
    return f"{product.brand.english} {product.model} {product.kind.english} {product.capacity}".strip()


@dataclass
class MarkedShop:
    items: list[StockItem] = field(default_factory=lambda: shelves("MG-", _name, True, Decimal("1.1")))

    def __call__(self, asked: ReceivedRequest) -> Response:
        pages: dict[str, list[StockItem]] = {}
        for item in self.items:
            pages.setdefault(_handle(item), []).append(item)
        firsts = [variants[0] for variants in pages.values()]
        if asked.path == "/":
            return _page(NAME, f"<h2>New in</h2><p>Free delivery over HK$500</p>{_cards(firsts[:3])}")
        if (found := re.fullmatch(r"(?:/collections/\w+)?/products/([\w-]+)", asked.path)) and found[1] in pages:
            return _product(pages[found[1]], [item for item in firsts[-3:] if _handle(item) != found[1]])
        for kind in KINDS:
            if asked.path == f"/collections/{kind.english.lower()}":
                return _list(asked, kind.english, [item for item in firsts if item.kind == kind])
        return NOT_FOUND


def _handle(item: StockItem) -> str:
    return re.sub(r"\W+", "-", f"{item.brand.english} {item.model}").lower()


def _list(asked: ReceivedRequest, title: str, items: list[StockItem]) -> Response:
    page, is_by_price = asked.fields().get("page", "1"), "sort_by" in asked.fields()
    number = int(page) if page.isdecimal() else 1
    shown, has_more = page_of(items, number, is_by_price)
    onward = f'<a href="?page={number + 1}{"&sort_by=price" * is_by_price}">Next</a>' if has_more else ""
    body = f'<h1>{title}</h1><a href="?sort_by=price">Price, low to high</a>{_cards(shown, asked.path)}{onward}'
    return _page(f"{title} – {NAME}", body)


def _product(variants: list[StockItem], related: list[StockItem]) -> Response:
    first = variants[0]
    name = first.name.removesuffix(f" {first.capacity}") if len(variants) > 1 else first.name
    offers = [
        {
            "@type": "Offer",
            "name": item.capacity,
            "sku": item.sku,
            "price": str(item.price),
            "priceCurrency": "HKD",
            "availability": f"https://schema.org/{'InStock' if item.is_in_stock else 'OutOfStock'}",
        }
        for item in variants
    ]
    product = {"@type": "Product", "name": name, "brand": first.brand.english, "mpn": first.model, "offers": offers}
    head = f"""<link rel="canonical" href="/products/{_handle(first)}">
<script type="application/ld+json">{json.dumps({"@context": "https://schema.org", **product})}</script>"""
    dollars, cents = f"{first.price:,.2f}".split(".")
    body = f"""<img src="/media/{_handle(first)}.jpg"><h1>{name}</h1>
<div class="price"><s>${first.price + 200:,.2f}</s> <span>${dollars}<sup>{cents}</sup></span> Save $200</div>
<p>or 4 payments of ${first.price / 4:,.2f}</p>
<select>{"".join(f"<option>{item.capacity}" for item in variants)}</select>
{"<button>Add to cart</button>" if first.is_in_stock else "<button disabled>Sold out</button>"}
<dl><dt>Warranty</dt><dd>12 months</dd></dl><h2>You may also like</h2>{_cards(related)}"""
    return _page(f"{name} – {NAME}", body, head)


def _cards(items: list[StockItem], folder: str = "") -> str:
    return "".join(
        f'<article><h3><a href="{folder}/products/{_handle(item)}">{item.name}</a></h3>'
        f"<p>From ${item.price:,.2f}</p></article>"
        for item in items
    )


def _page(title: str, body: str, head: str = "") -> Response:
    menu = "".join(f'<a href="/collections/{kind.english.lower()}">{kind.english}</a> ' for kind in KINDS)
    return Response(f"""<!doctype html><html lang="en-HK"><head>
<meta charset="utf-8"><title>{title}</title>{head}</head>
<body><nav><a href="/">{NAME}</a> {menu}<a href="/account/login">Log in</a></nav><main>{body}</main>
<footer>This shop and its products are invented.</footer></body></html>""")
