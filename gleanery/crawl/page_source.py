"""Where pages come from: the server itself, or a browser in front of it."""

from collections.abc import Mapping
from typing import Protocol

from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import Response
from gleanery.crawl.request import Request


class PageSource(Protocol):
    async def fetch(
        self, request: Request, referer: str = "", headers: Mapping[str, str] | None = None
    ) -> Response: ...

    async def close(self) -> None: ...


def page_source(fetcher: Fetcher) -> PageSource:
    """Closing the source closes the fetcher."""
    if not fetcher.settings.browser:
        return fetcher
    from gleanery.crawl.browser import Browser

    return Browser(fetcher)
