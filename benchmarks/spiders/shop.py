"""The invented shop's offers: python -m benchmarks.spiders.shop START_URL DATABASE CITY"""

from collections.abc import Iterator
from typing import Any

from scrapy import Spider

from benchmarks.spiders.running import main

TABLES = {
    "offer": "url varchar, sku varchar, name varchar, brand varchar, price decimal(18, 2), list_price decimal(18, 2), "
    "availability varchar, category varchar, image varchar, specifications json"
}


class Shop(Spider):
    name = "shop"

    def parse(self, response: Any, **_: Any) -> Iterator[Any]:
        yield from response.follow_all(css="a.menu-link", callback=self.parse_list)

    def parse_list(self, response: Any) -> Iterator[Any]:
        yield from response.follow_all(css="a.card-name", callback=self.parse_product)
        yield from response.follow_all(css="a.next", callback=self.parse_list)

    def parse_product(self, response: Any) -> Iterator[Any]:
        summary, cells = response.css("div.summary"), response.css("table.specs tr > *::text").getall()
        specifications = dict(zip(cells[::2], cells[1::2], strict=True))
        yield {
            "table": "offer",
            "url": response.url,
            "sku": summary.css("p.code span::text").get(),
            "name": summary.css("h1::text").get(),
            "brand": specifications["品牌"],
            "price": summary.css("strong.price::text").re_first(r"[\d.]+"),
            "list_price": summary.css("span.was::text").re_first(r"[\d.]+"),
            "availability": "InStock" if summary.css("p.stock::text").get() == "有货" else "OutOfStock",
            "category": response.css("div.breadcrumb a::text").getall()[-1],
            "image": response.urljoin(response.css("ul.gallery img::attr(src)").get()),
            "specifications": specifications,
        }


if __name__ == "__main__":
    main(Shop, "products", TABLES)
