"""One page in Chromium: loading it, clicking in it, and recording what it asks for.

The browser has no network of its own: each thing it asks for is fetched by the crawl's fetcher, so scope, robots.txt,
pace and size limits hold for scripts as they do for links.
"""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from playwright.async_api import Error, Page, Route

from gleanery.crawl.chromium.controls import NEXT, SCROLL, Control, safe_controls, unclicked_names
from gleanery.crawl.chromium.screen import Cell, ScreenTable, screen_tables
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import ErrorCause, FetchError, Response, timed_out, too_large
from gleanery.crawl.http.request_builder import as_header
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.page.parse import Page as ParsedPage
from gleanery.page.parse import parse_page

QUIET_S = 0.4  # a page is done once it has asked for nothing, and not changed, for this long
POLL_S = 0.1
MAX_SETTLE_S = 5  # a carousel never stops changing, nor a ticker asking
MIN_TEXT_LENGTH, EMPTY_SETTLE_S = 50, 2  # a page with less text may be waiting on a timer, and gets this long
MAX_RENDER_S = 120
MAX_REQUESTS = 200  # of one load or click
CACHED_FILES, SETTLED_PAGES = 200, 1000
_STATIC, _DATA = ("script", "stylesheet"), ("xhr", "fetch")
_OWN_HEADERS = ("accept-encoding", "connection", "content-length", "cookie", "host", "referer", "user-agent")
_LOOK, _SERIALIZE = (Path(__file__).with_name(name).read_text("utf-8") for name in ("look.js", "serialize.js"))
_ROWS = re.compile(rb"\[\s*[\[{]|<(?:li|tr|div)\b")  # as JSON or as markup
_STATE = "document.body ? [document.body.innerText, document.body.innerHTML.length, document.readyState] : ['']"
_CLICK = "number => { const one = gleaneryScreen.elements[number]; one.removeAttribute('target'); one.click() }"
_SCROLL = "scrollTo(0, document.documentElement.scrollHeight); dispatchEvent(new Event('scroll'))"


class Exchange(NamedTuple):
    """A request for data that the page's scripts made. Whatever was posted is in the request's `json_body`."""

    request: Request
    response: Response


Intercept = Callable[[Request], Response | None]
"""May answer a script's request for data in place of the site."""


class Settled(NamedTuple):
    """How a page stood once it was done, by which it is known again without waiting."""

    text_hash: int
    exchange_count: int
    controls: dict[str, str]


SettledPages = dict[tuple[str, tuple[str, ...]], Settled]
"""By the address that was opened and the steps taken from it."""


class Tab:
    """Its attributes describe the page as it stood after the last load or click."""

    def __init__(self, page: Page, fetcher: Fetcher, files: dict[str, Response], settled: SettledPages) -> None:
        self.page, self._fetcher, self._files, self._settled = page, fetcher, files, settled
        self._opened = ""
        self.intercept: Intercept = lambda request: None
        self.steps: tuple[str, ...] = ()
        self.tables: list[ScreenTable] = []
        self.controls: dict[str, Control] = {}
        self.unclicked: list[list[str]] = []
        self.exchanges: list[Exchange] = []
        self.has_navigated = False
        """The last click loaded another document."""
        self.unloaded_hosts: set[str] = set()
        self.script_errors: list[str] = []
        self.url = ""
        """The address of the document, whatever its scripts have since put in the address bar."""
        self._document: Response | None = None
        self._asked = self._pending = 0
        self._page_number = 1
        self._seen_tabs: set[str] = set()
        self._error: FetchError | None = None

    async def load(self, document: Response, fragment: str = "", is_on_the_way: bool = False) -> None:
        """A script or data that failed to load fails the page, which would otherwise look empty.

        A page that `is_on_the_way` to a click is done as soon as it stands as it did when it was last done.
        """
        self._document, self.url = document, document.url.partition("#")[0]
        await self.page.route("**/*", self._serve)
        self.page.once("pageerror", lambda error: self.script_errors.append(error.message[:100]))
        self._opened = f"{self.url}#{fragment}" if fragment else self.url
        await self.page.goto(self._opened, wait_until="commit")
        await self._settle(is_on_the_way)

    async def take(self, step: str, is_on_the_way: bool = False) -> None:
        """Click one of `controls`, or scroll to the end."""
        if step != SCROLL and step not in self.controls:
            raise FetchError(ErrorCause.LASTING, Message("fetch.control_gone", control=step))
        self.exchanges, self.has_navigated, self._asked = [], False, 0
        self.steps, self._page_number = (*self.steps, step), self._page_number + 1 if step == NEXT else 1
        self._seen_tabs |= {control.name for name, control in self.controls.items() if name.startswith("tab")}
        await (self._evaluate(_SCROLL) if step == SCROLL else self._evaluate(_CLICK, self.controls[step].element))
        await self._settle(is_on_the_way)

    async def scrolls_to_more(self) -> bool:
        """Scroll to the end of a page that was sent rows and has no pager. True if it then fetched and showed more."""
        if NEXT in self.controls or not any(_ROWS.search(one.response.body) for one in self.exchanges):
            return False
        before = await self._evaluate(_STATE)
        await self.take(SCROLL)
        return bool(self.exchanges) and len((await self._evaluate(_STATE))[0]) > len(before[0])

    async def html(self, links: Sequence[tuple[int, str, str]] = ()) -> bytes:
        """`links` are controls to write as links: each one's element, address and text."""
        html: str = await self._evaluate(_SERIALIZE, [list(link) for link in links])
        body = self._fetcher.without_secrets(html.encode(errors="replace"))
        if len(body) > self._fetcher.settings.max_page_bytes:
            raise too_large(self._fetcher.settings.max_page_bytes)
        return body

    async def _evaluate(self, script: str, argument: object = None) -> Any:
        try:
            return await asyncio.wait_for(self.page.evaluate(script, argument), self._fetcher.settings.timeout_s)
        except TimeoutError:
            raise timed_out(self._fetcher.settings.timeout_s) from None

    async def _settle(self, is_on_the_way: bool) -> None:
        known = self._settled.get((self._opened, self.steps)) if is_on_the_way else None
        deadline = time.monotonic() + MAX_RENDER_S
        seen, settling_s, quiet_s = None, 0.0, 0.0
        while settling_s < MAX_SETTLE_S and self._error is None:
            await asyncio.sleep(POLL_S)
            if self._pending and time.monotonic() < deadline:  # these wait for their turn with the host
                continue
            settling_s += POLL_S
            try:
                state = await self._evaluate(_STATE)
            except Error:  # a script is taking the tab to another page
                continue
            is_idle = state[-1] == "complete" and not self._pending and self._error is None
            if known and is_idle and known.text_hash == hash(state[0]) and await self._look(state[0]) == known:
                return
            before, seen = seen, (self._asked, state)
            quiet_s = quiet_s + POLL_S if before == seen and not self._pending else 0
            has_content = state[-1] == "complete" and (len(state[0]) >= MIN_TEXT_LENGTH or bool(self.exchanges))
            if quiet_s >= QUIET_S and (has_content or settling_s >= EMPTY_SETTLE_S):
                break
        if self._error or seen is None:
            raise self._error or timed_out(self._fetcher.settings.timeout_s)
        self._settled[self._opened, self.steps] = await self._look(seen[1][0])
        if len(self._settled) > SETTLED_PAGES:
            del self._settled[next(iter(self._settled))]

    async def _look(self, text: str) -> Settled:
        """Find the tables and controls of the page, which shows `text`."""
        found = await self._evaluate(_LOOK)
        self.tables = screen_tables([Cell(**cell) for cell in found["cells"]])
        controls = [Control(**control) for control in found["controls"]]
        self.controls = safe_controls(controls, self.tables, self._page_number, self._seen_tabs)
        self.unclicked = unclicked_names(controls, self.tables, self.controls)
        return Settled(hash(text), len(self.exchanges), {step: one.name for step, one in self.controls.items()})

    async def _serve(self, route: Route) -> None:
        self._asked += 1
        self._pending += 1
        try:
            with suppress(Error):  # the tab has closed
                if response := await self._response(route):
                    content_type = response.headers.get("content-type", "")
                    await route.fulfill(status=response.status, content_type=content_type, body=response.body)
                else:
                    await route.abort("aborted")  # leaves the page in place, where other errors show an error page
        finally:
            self._pending -= 1

    async def _response(self, route: Route) -> Response | None:
        asked = route.request
        is_main = asked.is_navigation_request() and asked.frame is self.page.main_frame
        if is_main and (document := self._document):
            self._document = None
            return _with_charset(document)
        is_needed = is_main or asked.resource_type in (*_STATIC, *_DATA)  # frames are followed as links
        if not is_needed or self._asked > MAX_REQUESTS or asked.method not in ("GET", "POST"):
            return None
        if not self._fetcher.scope.holds(asked.url):
            self.unloaded_hosts.add(urlsplit(asked.url).netloc)
            return None
        if asked.url in self._files:
            return self._files[asked.url]
        headers = {name.title(): as_header(text) for name, text in asked.headers.items() if name not in _OWN_HEADERS}
        posted = None if asked.method == "GET" else (asked.post_data_buffer or b"").decode(errors="replace")
        request, is_data = Request(asked.url, asked.method, json_body=posted), asked.resource_type in _DATA
        try:
            response = self.intercept(request) if is_data else None
            response = response or await self._fetcher.fetch(request, self.url, headers)
        except FetchError as error:
            if error.cause not in (ErrorCause.OUTSIDE, ErrorCause.FORBIDDEN):
                self._error = FetchError(error.cause, Message("fetch.needs", url=asked.url[:200], cause=error))
            return None
        if response.status >= 500 or response.status == 429:
            self._error = FetchError(
                ErrorCause.PASSING, Message("fetch.needs_status", url=asked.url[:200], status=response.status)
            )
        if is_main:
            self.url, self.has_navigated = response.url, True
            return _with_charset(response)
        if is_data:
            self.exchanges.append(Exchange(request, response))
        if asked.resource_type in _STATIC and response.status < 300 and len(self._files) < CACHED_FILES:
            self._files[asked.url] = response
        return None if 300 <= response.status < 400 else response


def _with_charset(document: Response) -> Response:
    """Tell the browser the charset that a crawl without it would read the page in."""
    page = parse_page(document.body, document.url, document.headers.get("content-type", ""))
    charset = page.charset if isinstance(page, ParsedPage) else "utf-8"
    return replace(document, status=200, headers={"content-type": f"text/html; charset={charset}"})
