"""The invented news site's articles: python -m benchmarks.spiders.news START_URL DATABASE CITY"""

from collections.abc import Iterator
from typing import Any

from scrapy import Spider

from benchmarks.spiders.running import main

TABLES = {
    "article": "url varchar, title varchar, text varchar, published_at timestamptz, author varchar, source varchar, "
    "section varchar, images varchar[]"
}


class News(Spider):
    name = "news"

    def parse(self, response: Any, **_: Any) -> Iterator[Any]:
        yield from response.follow_all(css="a.menu-link", callback=self.parse_list)

    def parse_list(self, response: Any) -> Iterator[Any]:
        yield from response.follow_all(css="div.main ul.headlines a", callback=self.parse_article)
        yield from response.follow_all(css="a.next", callback=self.parse_list)

    def parse_article(self, response: Any) -> Iterator[Any]:
        info, body = response.css("div.info"), response.css("div.article-content")
        yield {
            "table": "article",
            "url": response.url,
            "title": response.css("h1::text").get(),
            "text": "\n".join(body.css("p::text").getall()),
            "published_at": info.css("span.time::text").get() + ":00+08:00",
            "author": info.css("span.by::text").get().removeprefix("作者："),
            "source": info.css("span.from::text").get().removeprefix("来源："),
            "section": response.css("div.breadcrumb a::text").getall()[-1],
            "images": [response.urljoin(source) for source in body.css("img::attr(src)").getall()],
        }


if __name__ == "__main__":
    main(News, "news", TABLES)
