"""Fetching the files that one page's price depends on, outside a crawl."""

from urllib.parse import urlsplit

from gleanery.errors import GleaneryError
from gleanery.prices.offers.pictures import Fetch


def fetch_beside(page_url: str) -> Fetch:
    """Fetches from the page's own host and port, as a crawl would. A saved page has none, and gets nothing."""

    def fetch(url: str) -> bytes | None:
        if not page_url or urlsplit(url).netloc != urlsplit(page_url).netloc:
            return None
        from gleanery.crawl.single import fetch_one

        try:
            return fetch_one(url).body
        except GleaneryError:
            return None  # the offer says that its price is missing

    return fetch
