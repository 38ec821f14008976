"""Paging a list whose query the server keeps in the session."""

import asyncio
from collections import Counter
from collections.abc import Mapping

from gleanery.crawl.http.messages import Response
from gleanery.crawl.page_source import PageSource
from gleanery.crawl.request import Request
from gleanery.crawl.store import SnapshotStore


class SessionKeeper:
    """A page source that sends a list's query again before its next page, if another query has come between.

    Once a script is known to keep its query in the session, its requests are sent one at a time.
    """

    def __init__(self, source: PageSource, store: SnapshotStore) -> None:
        self._source, self._store = source, store
        self._last_query: dict[str, str] = {}
        self._under_way: Counter[str] = Counter()
        self._has_finished = asyncio.Event()

    async def fetch(self, request: Request, referer: str = "", headers: Mapping[str, str] | None = None) -> Response:
        first_page = self._store.snapshot(request.origin) if request.relies_on_session else None
        query = first_page.request if first_page else request
        script = query.url.partition("?")[0]
        if first_page:
            self._last_query.setdefault(script, "")
        while script in self._last_query and self._under_way[script]:
            self._has_finished.clear()
            await self._has_finished.wait()
        self._under_way[script] += 1
        try:
            if script in self._last_query:
                last, self._last_query[script] = self._last_query[script], ""
                if first_page and last != query.key:
                    await self._source.fetch(query)
                self._last_query[script] = query.key
            # All the queries' pages share an address, so its validators say nothing about this one.
            return await self._source.fetch(request, referer, None if first_page else headers)
        finally:
            self._under_way[script] -= 1
            if not self._under_way[script]:
                del self._under_way[script]
            self._has_finished.set()

    async def close(self) -> None:
        await self._source.close()
