"""Fetching a few pages that a person asked for, without a project."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gleanery.crawl.change import snapshot_of
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import FetchError
from gleanery.crawl.http.scope import CrawlScope, split_url
from gleanery.crawl.page_source import page_source
from gleanery.crawl.reading import Snapshot
from gleanery.crawl.request import Request
from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.project.crawl_settings import CrawlSettings
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts


class NotFetched(GleaneryError):
    def __init__(self, url: str, cause: str) -> None:
        super().__init__(url, cause)
        self.url, self.cause = url, cause

    def __str__(self) -> str:
        return Message("general.in_file", source=self.url, cause=self.cause)


def fetch_one(url: str) -> Snapshot:
    """One page, as a browser would get it: a single address that a person typed is not subject to robots.txt."""
    with open_session(url, CrawlSettings(delay_s=0, retries=1), obeys_robots=False) as fetch:
        return fetch(Request(url))


@contextmanager
def open_session(
    start_url: str,
    settings: CrawlSettings | None = None,
    hosts: Sequence[str] = (),
    obeys_robots: bool = True,
    variables: Mapping[str, Sequence[str]] | None = None,
    rendered: Collection[str] = (),
) -> Iterator[Callable[[Request], Snapshot]]:
    """Yield a function that fetches with one cookie jar, and raises NotFetched for anything but a page.

    A typed address often redirects to or from `www.`, so that host is allowed too.
    """
    if (split := split_url(start_url)) is None:
        raise GleaneryError(Message("fetch.not_an_address", url=start_url))
    bare = split[0].authority.removeprefix("www.")
    scope = CrawlScope([start_url], [*hosts, bare, f"www.{bare}"])
    with ExitStack() as stack:
        shared = SharedHosts(stack.enter_context(open_state(Path(stack.enter_context(TemporaryDirectory())))))
        runner = stack.enter_context(asyncio.Runner())
        fetcher = Fetcher(
            settings or CrawlSettings(retries=1), scope, shared, 0 if obeys_robots else None, variables=variables
        )
        source = page_source(fetcher, [start_url], rendered)
        stack.callback(lambda: runner.run(source.close()))

        def fetch(request: Request) -> Snapshot:
            try:
                response = runner.run(source.fetch(request))
            except FetchError as error:
                raise NotFetched(request.url, Message("fetch.cannot", cause=error)) from None
            if response.status >= 300:
                raise NotFetched(request.url, Message("fetch.answers", status=response.status))
            return snapshot_of(request, response, time.time())

        yield fetch
