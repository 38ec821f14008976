"""Rendering pages in Chromium, and clicking through to those that have no address of their own."""

import asyncio
import html
import os
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

from gleanery.crawl.chromium.click_paths import split_clicks, with_clicks
from gleanery.crawl.chromium.controls import NEXT, SCROLL, SEARCH
from gleanery.crawl.chromium.program import chromium_program
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import ErrorCause, FetchError, Response
from gleanery.crawl.request import Request
from gleanery.errors import GleaneryError
from gleanery.messages import Message, technical

try:
    from playwright.async_api import BrowserContext, Error, async_playwright

    from gleanery.crawl.chromium.tab import SettledPages, Tab
except ImportError:
    raise GleaneryError(Message("fetch.no_playwright", advice=Message("fetch.install_browser"))) from None

MAX_TABS = 4
MAX_HEAP_MB = 512  # of one tab's scripts
MAX_CLICKS = 200  # on the way to one page
SANDBOX_VARIABLE = "GLEANERY_CHROMIUM_SANDBOX"
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too: whatever escapes interception goes nowhere
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    f"--js-flags=--max-old-space-size={MAX_HEAP_MB}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_NO_PEERS = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"
_ONE_TAB = "window.open = url => { if (window.gleaneryScreen) location.assign(url) }"


def is_sandboxed() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0) and os.environ.get(SANDBOX_VARIABLE) != "off"


class Browser:
    """A page source. It renders the addresses that `renders` accepts, and only fetches the others."""

    def __init__(
        self, fetcher: Fetcher, start_urls: Sequence[str] = (), renders: Callable[[str], bool] = lambda url: True
    ) -> None:
        self._fetcher, self._renders = fetcher, renders
        self._routes = {Request(url).key: url.partition("#")[2] for url in start_urls}
        self._stack = AsyncExitStack()
        self._context: BrowserContext | None = None
        self._launching, self._tabs = asyncio.Lock(), asyncio.Semaphore(MAX_TABS)
        self._files: dict[str, Response] = {}
        self._settled: SettledPages = {}
        self._parked: dict[tuple[str, tuple[str, ...]], Tab] = {}
        """Tabs that stand on a list's page, so that its next page takes one click."""

    async def fetch(self, request: Request, referer: str = "", headers: Mapping[str, str] | None = None) -> Response:
        """Validators are neither sent nor kept: a shell stays the same while its data changes."""
        if not self._renders(request.url):
            return await self._fetcher.fetch(request, referer, headers)
        url, steps = split_clicks(request.url)
        if len(steps) > MAX_CLICKS:
            raise FetchError(ErrorCause.LASTING, Message("fetch.too_many_clicks", limit=MAX_CLICKS))
        opening = replace(request, url=url)
        parked_at = steps[:-1] if steps[-1:] == (NEXT,) else steps  # a tab that scrolls is already a page ahead
        parked = self._parked.pop((opening.key, parked_at), None) if steps[-1:] in ((NEXT,), (SCROLL,)) else None
        document = None if parked else await self._fetcher.fetch(opening, referer)
        if document and (document.status >= 300 or "html" not in document.headers.get("content-type", "html").lower()):
            return replace(document, headers={"content-type": document.headers.get("content-type", "")})
        async with self._tabs, self.reporting_failures():
            tab = parked or await self.new_tab()
            try:
                if document:
                    await tab.load(document, url.partition("#")[2] or self._routes.get(opening.key, ""), bool(steps))
                for step in steps[len(tab.steps) :]:
                    await tab.take(step, len(tab.steps) + 1 < len(steps))
                body = await tab.html(list(_click_links(tab, url)) if request.method == "GET" else ())
                address = request.url if steps and not tab.has_navigated else tab.url
                if has_more := request.method == "GET" and await tab.scrolls_to_more():
                    body = _with_next_page(body, with_clicks(url, tab.steps))
            except BaseException:
                await tab.page.close()
                raise
            await self._park(tab, opening.key, has_more)
        return Response(
            200,
            {"content-type": "text/html; charset=utf-8"},
            body=body,
            url=address,
            redirects=document.redirects if document and not steps else (),
            unloaded_hosts=tuple(sorted(tab.unloaded_hosts)),
        )

    async def new_tab(self, used: Tab | None = None) -> Tab:
        """A blank tab. Taking the place of a `used` one saves starting a process."""
        if used is None or used.page.is_closed():
            return Tab(await (await self._launch()).new_page(), self._fetcher, self._files, self._settled)
        await used.page.unroute_all(behavior="ignoreErrors")
        await used.page.goto("about:blank")
        return Tab(used.page, self._fetcher, self._files, self._settled)

    @asynccontextmanager
    async def reporting_failures(self) -> AsyncIterator[None]:
        """Turns Chromium's errors into a `FetchError`. A browser that has crashed is launched anew."""
        try:
            yield
        except Error as error:
            if self._context and not (self._context.browser and self._context.browser.is_connected()):
                self._context, self._parked = None, {}
            raise FetchError(
                ErrorCause.PASSING,
                Message("fetch.browser_failed", cause=technical(error.message.splitlines()[0][:200])),
            ) from None

    async def _park(self, tab: Tab, key: str, has_scrolled: bool) -> None:
        if not (has_scrolled or NEXT in tab.controls) or (key, tab.steps) in self._parked:
            await tab.page.close()
            return
        self._parked[key, tab.steps] = tab
        if len(self._parked) > MAX_TABS:
            await self._parked.pop(next(iter(self._parked))).page.close()

    async def close(self) -> None:
        with suppress(Error):
            await self._stack.aclose()
        await self._fetcher.close()

    async def _launch(self) -> BrowserContext:
        async with self._launching:
            if self._context is None:
                playwright = await self._stack.enter_async_context(async_playwright())
                try:
                    browser = await playwright.chromium.launch(
                        executable_path=chromium_program(), args=_FLAGS, chromium_sandbox=is_sandboxed()
                    )
                except Error as error:
                    advice = Message("fetch.no_chromium")
                    if is_sandboxed() and "sandbox" in error.message.lower():
                        advice = Message("fetch.no_sandbox", variable=SANDBOX_VARIABLE)
                    cause = technical(error.message.splitlines()[0])
                    raise GleaneryError(Message("fetch.no_browser", cause=cause, advice=advice)) from None
                self._stack.push_async_callback(browser.close)
                self._context = await browser.new_context(
                    service_workers="block",
                    accept_downloads=False,
                    viewport={"width": 1600, "height": 1200},
                    reduced_motion="reduce",
                )
                await self._context.add_init_script(f"{_NO_PEERS}; {_ONE_TAB}")
                await self._context.route("**/*", lambda route: route.abort())  # pop-ups; a tab's own route comes first
            return self._context


def _with_next_page(body: bytes, url: str) -> bytes:
    """The page with a pager's link at its end."""
    before, end, after = body.rpartition(b"</body>")
    return before + f'<p><a rel="next" href="{html.escape(url)}">下一页</a></p>'.encode() + end + after


def _click_links(tab: Tab, url: str) -> Iterator[tuple[int, str, str]]:
    """The controls that have no address, each with one that stands for clicking it, for the readers to choose from."""
    for step, control in tab.controls.items():
        is_idle = step == SEARCH and (bool(tab.steps) or bool(tab.tables))
        if not is_idle and not control.leaves(tab.page.url):
            text = {NEXT: "下一页", SEARCH: "查询结果列表"}.get(step, control.text or control.title)
            yield control.element, with_clicks(url, (*tab.steps, step)), text
