"""CPU per request of the crawl's HTTP path beside httpx, and the whole engine's CPU and memory as a site grows.

python -m benchmarks.request_path [LINKS]
"""

import asyncio
import multiprocessing
import resource
import sys
import time
from collections.abc import Awaitable, Callable
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from gleanery.crawl.engine import crawl
from gleanery.crawl.http.fetcher import LOOPBACK_CONCURRENCY, Fetcher
from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.reading import NO_HINTS, GroupHints, Link, PageKind, Reading, Role, SavedFiles, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.store import open_store
from gleanery.crawl.walk import walk
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response, serving
from gleanery.project.crawl_settings import CrawlSettings
from gleanery.project.folder import load_project
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts

REQUESTS = 2000
ROWS = 100
PAGE = "<table>" + "<tr><td>房号</td><td>101</td></tr>" * 300 + "</table>"


def answer(asked: ReceivedRequest) -> Response:
    """Three of four record links are dead."""
    is_dead = asked.path == "/robots.txt" or (asked.path.startswith("/unit/") and int(asked.path[6:]) % 4)
    return NOT_FOUND if is_dead else Response(PAGE + asked.path)


def serve(pipe: Connection) -> None:
    with serving(answer) as url:
        pipe.send(url)
        pipe.recv()


class AddressReader:
    """Parses nothing, so that only the engine is measured."""

    version = "1"

    def __init__(self, lists: int) -> None:
        self._lists = lists

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        origin, kind, number = snapshot.url.rsplit("/", 2)
        if kind == "unit":
            return Reading(PageKind.DETAIL, fingerprint=number)
        first = int(number) * ROWS
        links = [Link(Request(f"{origin}/unit/{first + row}"), Role.RECORD, "", 0, row) for row in range(ROWS)]
        links.append(Link(Request(f"{origin}/list/{(int(number) + 1) % self._lists}"), Role.PAGER))
        return Reading(PageKind.LIST, tuple(links), fingerprint=number, record_count=ROWS)


async def microseconds_each(getters: list[Callable[[str], Awaitable[object]]], url: str) -> float:
    async def work(get: Callable[[str], Awaitable[object]]) -> None:
        for number in range(REQUESTS // len(getters)):
            await get(f"{url}/unit/{number}")

    began = time.process_time()
    await asyncio.gather(*map(work, getters))
    return (time.process_time() - began) / REQUESTS * 1e6


async def compare_clients(url: str, folder: Path) -> None:
    with open_state(folder) as state:
        fetcher = Fetcher(CrawlSettings(), CrawlScope([url]), SharedHosts(state))
        ours = await microseconds_each([lambda address: fetcher.fetch(Request(address))] * LOOPBACK_CONCURRENCY, url)
        await fetcher.close()
    clients = [httpx.AsyncClient(verify=False) for _ in range(LOOPBACK_CONCURRENCY)]
    theirs = await microseconds_each([client.get for client in clients], url)
    await asyncio.gather(*(client.aclose() for client in clients))
    print(f"fetching alone: {ours:.0f} µs a request; httpx, a client per slot: {theirs:.0f} µs ({theirs / ours:.1f}x)")


def measure_engine(url: str, folder: Path, links: int) -> None:
    (folder / "sites").mkdir(parents=True)
    (folder / "sites" / "site.yaml").write_text(f"domain: real_estate\nstart: {url}/list/0")
    project, reader = load_project(folder), AddressReader(links // ROWS)
    partition = project.partition("all/site")
    with open_state(project.data) as state, open_store(partition) as store:
        began = time.process_time()
        summary = crawl(store, partition, reader, state)
        crawled = time.process_time()
        visits = sum(1 for _ in walk(store, partition, reader))
    each, walking = (crawled - began) / (summary.fetched + summary.dead), (time.process_time() - crawled) / visits
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{links:,} links: {each * 1e6:.0f} µs a request, walk {walking * 1e6:.0f} µs a page, peak {peak_mb:.0f} MB")


def main() -> None:
    links = int(sys.argv[1]) if sys.argv[1:] else 50_000
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    url = ours.recv()
    with TemporaryDirectory() as scratch:
        asyncio.run(compare_clients(url, Path(scratch)))
        for size in (links // 10, links):
            measure_engine(url, Path(scratch) / str(size), size)


if __name__ == "__main__":
    main()
