"""The least that a crawl could cost: fetching a project's requests again, and parsing its saved pages with lxml."""

import asyncio
import json
import time
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from gleanery.crawl.http.fetcher import LOOPBACK_CONCURRENCY, Fetcher
from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.request import Request
from gleanery.crawl.store import open_store
from gleanery.project.folder import load_project
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts


def floors(root: Path) -> dict[str, float]:
    """The counts of requests and pages of the project's one partition, and the CPU-seconds of each floor."""
    project = load_project(root)
    [partition] = project.select()
    with open_store(partition) as store, open_state(project.data) as state:
        rows = store.connection.execute("select request from frontier")
        requests = [Request.from_stored(json.loads(stored)) for (stored,) in rows]
        fetcher = Fetcher(partition.site.crawl, CrawlScope(partition.start_urls), SharedHosts(state))
        began = time.process_time()
        asyncio.run(_fetch_all(fetcher, iter(requests)))
        fetching_s, parsing_s, pages = time.process_time() - began, 0.0, 0
        parser = etree.HTMLParser(encoding="utf-8")
        for snapshot in filter(None, (store.snapshot(request.key) for request in requests)):
            began = time.process_time()
            etree.fromstring(snapshot.body, parser)
            parsing_s, pages = parsing_s + time.process_time() - began, pages + 1
    return {"requests": len(requests), "pages": pages, "fetching_s": fetching_s, "parsing_s": parsing_s}


async def _fetch_all(fetcher: Fetcher, requests: Iterator[Request]) -> None:
    async def work() -> None:
        for request in requests:
            await fetcher.fetch(request)

    await asyncio.gather(*(work() for _ in range(LOOPBACK_CONCURRENCY)))
    await fetcher.close()
