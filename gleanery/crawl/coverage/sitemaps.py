"""Holding a crawl to the sitemaps that robots.txt names: do they list records to which no list led?"""

import html
import re
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import suppress

from gleanery.crawl.change import snapshot_of
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import FetchError, Response
from gleanery.crawl.reading import PageKind, Reader, Role
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.store import SnapshotStore
from gleanery.messages import Message
from gleanery.page.addresses import AddressShape, url_shape
from gleanery.page.parse import MAX_PAGE_BYTES
from gleanery.project.navigation_settings import LinkSettings

MAX_SITEMAPS = 8  # an index and its first parts: a check must stay cheap beside the crawl
MAX_SAMPLES = 3  # unreached pages that are opened, since sitemaps also list dead pages and second addresses

_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\s]+?)(?:\]\]>)?\s*</loc>")


async def sitemap_shortfalls(
    store: SnapshotStore, fetcher: Fetcher, reader: Reader, links: LinkSettings, crawl: int
) -> list[str]:
    """A sentence for the first sitemap that lists a living record which the crawl did not reach."""
    if not fetcher.declared_sitemaps or not (shapes := _record_shapes(store, crawl)):
        return []
    is_met = "select 1 from frontier where key = ? and crawl = ?"
    async for sitemap, urls in _sitemaps(fetcher):
        unreached = [
            url
            for url in urls
            if url_shape(url) in shapes and not links.ignores(url, "")
            if not store.connection.execute(is_met, (Request(url).key, crawl)).fetchone()
        ]
        for url in unreached[:: len(unreached) // MAX_SAMPLES + 1]:
            if await _is_new_record(store, fetcher, reader, url, crawl):
                return [Message("crawl.unlisted", sitemap=sitemap, count=len(unreached), url=url)]
    return []


def _record_shapes(store: SnapshotStore, crawl: int) -> set[AddressShape]:
    """Empty for a news site, whose reader follows sitemaps itself, as far back as the site file asks."""
    rows = store.connection.execute(
        "select key, url from frontier join readings using (key) join pages using (key) "
        "where crawl = ? and role = ? and kind = ?",
        (crawl, Role.RECORD, PageKind.DETAIL),
    )
    examples = {url_shape(url): key for key, url in rows}
    readings = (saved.reading for key in examples.values() if (saved := store.reading(key)))
    return set() if any("article" in reading.extraction for reading in readings) else set(examples)


async def _sitemaps(fetcher: Fetcher) -> AsyncIterator[tuple[str, list[str]]]:
    """Each sitemap's address with the pages that it lists. One that cannot be read proves nothing."""
    queue = [url for url in fetcher.declared_sitemaps if fetcher.scope.holds(url)]
    for number, sitemap in enumerate(queue):
        if number == MAX_SITEMAPS:
            return
        body = response.body if (response := await _fetch(fetcher, sitemap)) else b""
        if body.startswith(b"\x1f\x8b"):
            with suppress(zlib.error):
                body = zlib.decompressobj(wbits=31).decompress(body, MAX_PAGE_BYTES)
        text = body.decode(errors="replace")
        urls = [url for url in map(html.unescape, _LOCATION.findall(text)) if fetcher.scope.holds(url)]
        if "<sitemapindex" in text:
            queue += urls
        else:
            yield sitemap, urls


async def _is_new_record(store: SnapshotStore, fetcher: Fetcher, reader: Reader, url: str, crawl: int) -> bool:
    if (response := await _fetch(fetcher, url)) is None or response.redirects:
        return False
    reading = read_safely(reader, snapshot_of(Request(url), response, time.time()), store.saved_file)
    is_known = "select 1 from frontier where fingerprint = ? and fingerprint <> '' and crawl = ?"
    known = store.connection.execute(is_known, (reading.fingerprint, crawl)).fetchone()
    return reading.kind is PageKind.DETAIL and not known


async def _fetch(fetcher: Fetcher, url: str) -> Response | None:
    try:
        response = await fetcher.fetch(Request(url))
    except FetchError:
        return None
    return response if response.status == 200 else None
