"""Where pages come from: the server itself, or a browser in front of it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from gleanery.crawl.chromium.click_paths import shape_name
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import Response
from gleanery.crawl.request import Request


class PageSource(Protocol):
    async def fetch(
        self, request: Request, referer: str = "", headers: Mapping[str, str] | None = None
    ) -> Response: ...

    async def close(self) -> None: ...


def page_source(fetcher: Fetcher, start_urls: Sequence[str] = (), rendered: Collection[str] = ()) -> PageSource:
    """`rendered` are the address shapes that a recipe leaves to the browser. Closing the source closes the fetcher."""
    if not fetcher.settings.browser and not rendered:
        return fetcher
    from gleanery.crawl.browser import Browser

    return Browser(fetcher, start_urls, lambda url: fetcher.settings.browser or shape_name(url) in rendered)
