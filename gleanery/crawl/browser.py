"""Rendering pages in Chromium.

The browser has no network of its own: each thing it asks for is fetched by the crawl's fetcher, so scope, robots.txt,
pace and size limits hold for scripts as they do for links.
"""

import asyncio
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from urllib.parse import urlsplit

from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import ErrorCause, FetchError, Response, timed_out, too_large
from gleanery.crawl.http.request_builder import as_header
from gleanery.crawl.request import Request
from gleanery.errors import GleaneryError
from gleanery.page.parse import Page as ParsedPage
from gleanery.page.parse import parse_page

try:
    from playwright.async_api import BrowserContext, Error, Page, Route, async_playwright
except ImportError:
    raise GleaneryError(
        "`crawl.browser` needs Playwright. In Gleanery's source folder, run: pip install '.[browser]'"
    ) from None

QUIET_S = 0.4  # a page is done once it has asked for nothing, and not changed, for this long
MAX_SETTLE_S = 5  # a carousel never stops changing, nor a ticker asking
MIN_TEXT_LENGTH, EMPTY_SETTLE_S = 50, 2  # a page with less text may be waiting on a timer, and gets this long
MAX_RENDER_S = 120
MAX_REQUESTS = 200  # of one page
MAX_TABS = 4
CACHED_FILES = 200
SANDBOX_VARIABLE = "GLEANERY_CHROMIUM_SANDBOX"
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_STATIC, _DATA = ("script", "stylesheet"), ("xhr", "fetch")
_OWN_HEADERS = ("accept-encoding", "connection", "content-length", "cookie", "host", "referer", "user-agent")
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too: whatever escapes interception goes nowhere
    "--no-proxy-server",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_TEXT_LENGTH = "document.body ? document.body.innerText.length : 0"
_NO_PEERS = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"


def is_sandboxed() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0) and os.environ.get(SANDBOX_VARIABLE) != "off"


class Browser:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._stack = AsyncExitStack()
        self._context: BrowserContext | None = None
        self._launching, self._tabs = asyncio.Lock(), asyncio.Semaphore(MAX_TABS)
        self._files: dict[str, Response] = {}

    async def fetch(self, request: Request, referer: str = "", headers: Mapping[str, str] | None = None) -> Response:
        """Validators are neither sent nor kept: a shell stays the same while its data changes."""
        response = await self._fetcher.fetch(request, referer)
        if response.status >= 300 or "html" not in response.headers.get("content-type", "html").lower():
            return replace(response, headers={"content-type": response.headers.get("content-type", "")})
        async with self._tabs:
            context = await self._launch()
            try:
                page = await context.new_page()
                try:
                    rendered = await _Tab(page, response, self._fetcher, self._files).render()
                finally:
                    await page.close()
            except Error as error:
                self._context = context if context.browser and context.browser.is_connected() else None
                raise FetchError(
                    ErrorCause.PASSING, f"the browser failed ({error.message.splitlines()[0]:.200})"
                ) from None
        return replace(rendered, redirects=response.redirects)

    async def close(self) -> None:
        with suppress(Error):
            await self._stack.aclose()
        await self._fetcher.close()

    async def _launch(self) -> BrowserContext:
        async with self._launching:
            if self._context is None:
                program = os.environ.get("GLEANERY_CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)
                playwright = await self._stack.enter_async_context(async_playwright())
                try:
                    browser = await playwright.chromium.launch(
                        executable_path=program, args=_FLAGS, chromium_sandbox=is_sandboxed()
                    )
                except Error as error:
                    advice = "Install Chromium, or name its program in $GLEANERY_CHROMIUM."
                    if is_sandboxed() and "sandbox" in error.message.lower():
                        advice = f"Its sandbox needs user namespaces. Allow them, or set ${SANDBOX_VARIABLE} to off."
                    raise GleaneryError(f"Chromium did not start: {error.message.splitlines()[0]}. {advice}") from None
                self._stack.push_async_callback(browser.close)
                self._context = await browser.new_context(service_workers="block", accept_downloads=False)
                await self._context.add_init_script(_NO_PEERS)
                await self._context.route("**/*", lambda route: route.abort())  # pop-ups; a tab's own route comes first
            return self._context


class _Tab:
    """One page being rendered."""

    def __init__(self, page: Page, document: Response, fetcher: Fetcher, files: dict[str, Response]) -> None:
        self._page, self._fetcher, self._files = page, fetcher, files
        self._document: Response | None = document
        self._url = document.url
        self._asked = self._pending = 0
        self._error: FetchError | None = None
        self._unloaded_hosts: set[str] = set()

    async def render(self) -> Response:
        """A script or data that failed to load fails the page, which would otherwise look empty."""
        await self._page.route("**/*", self._serve)
        await self._page.goto(self._url, wait_until="commit")
        timeout_s, deadline = self._fetcher.settings.timeout_s, time.monotonic() + MAX_RENDER_S
        seen, settling_s = None, 0.0
        while settling_s < MAX_SETTLE_S and self._error is None:
            await asyncio.sleep(QUIET_S)
            if self._pending and time.monotonic() < deadline:  # these wait for their turn with the host
                continue
            settling_s += QUIET_S
            try:
                html = await asyncio.wait_for(self._page.content(), timeout_s)
                text_length = await asyncio.wait_for(self._page.evaluate(_TEXT_LENGTH), timeout_s)
            except TimeoutError:
                raise timed_out(timeout_s) from None
            except Error:  # a script is taking the tab to another page
                continue
            before, seen = seen, (self._asked, html)
            if before == seen and (text_length >= MIN_TEXT_LENGTH or settling_s >= EMPTY_SETTLE_S):
                break
        if self._error or seen is None:
            raise self._error or timed_out(timeout_s)
        body = self._fetcher.without_secrets(seen[1].encode(errors="replace"))
        if len(body) > self._fetcher.settings.max_page_bytes:
            raise too_large(self._fetcher.settings.max_page_bytes)
        headers = {"content-type": "text/html; charset=utf-8"}
        return Response(200, headers, body=body, url=self._url, unloaded_hosts=tuple(sorted(self._unloaded_hosts)))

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
        is_main = asked.is_navigation_request() and asked.frame is self._page.main_frame
        if is_main and (document := self._document):
            self._document = None
            return _with_charset(document)
        is_needed = is_main or asked.resource_type in (*_STATIC, *_DATA)  # frames are followed as links
        if not is_needed or self._asked > MAX_REQUESTS or asked.method not in ("GET", "POST"):
            return None
        if not self._fetcher.scope.holds(asked.url):
            self._unloaded_hosts.add(urlsplit(asked.url).netloc)
            return None
        if asked.url in self._files:
            return self._files[asked.url]
        headers = {name.title(): as_header(text) for name, text in asked.headers.items() if name not in _OWN_HEADERS}
        posted = None if asked.method == "GET" else (asked.post_data_buffer or b"").decode(errors="replace")
        try:
            response = await self._fetcher.fetch(Request(asked.url, asked.method, json_body=posted), self._url, headers)
        except FetchError as error:
            if error.cause not in (ErrorCause.OUTSIDE, ErrorCause.FORBIDDEN):
                self._error = FetchError(error.cause, f"it needs {asked.url:.200}, but {error}")
            return None
        if response.status >= 500 or response.status == 429:
            self._error = FetchError(ErrorCause.PASSING, f"it needs {asked.url:.200}, which answers {response.status}")
        if is_main:
            self._url = response.url
            return _with_charset(response)
        if asked.resource_type in _STATIC and response.status < 300 and len(self._files) < CACHED_FILES:
            self._files[asked.url] = response
        return None if 300 <= response.status < 400 else response


def _with_charset(document: Response) -> Response:
    """Tell the browser the charset that a crawl without it would read the page in."""
    page = parse_page(document.body, document.url, document.headers.get("content-type", ""))
    charset = page.charset if isinstance(page, ParsedPage) else "utf-8"
    return replace(document, status=200, headers={"content-type": f"text/html; charset={charset}"})
