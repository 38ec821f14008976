"""Fetching a request politely: one session with one site."""

import asyncio
import os
import time
from collections.abc import Mapping, Sequence
from typing import Protocol

from gleanery.crawl.http.cookies import CookieJar
from gleanery.crawl.http.dates import http_date
from gleanery.crawl.http.decompression import decode_body
from gleanery.crawl.http.direct import DirectTransport, Resolver, resolve_name
from gleanery.crawl.http.messages import PAGING_HEADERS, ErrorCause, FetchError, PrivateAddress, Response
from gleanery.crawl.http.pace import Pace, Turn
from gleanery.crawl.http.proxied import ProxiedTransport
from gleanery.crawl.http.redirects import redirected
from gleanery.crawl.http.request_builder import as_header, body_of, standard_headers
from gleanery.crawl.http.robots import FORBIDS, Robots, rules_in
from gleanery.crawl.http.scope import CrawlScope, Origin, may_lead_to, split_url
from gleanery.crawl.http.variables import AddressVariables
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.project.crawl_settings import CrawlSettings, proxy_url, reveal
from gleanery.state.hosts import SharedHosts
from gleanery.text.credentials import MIN_SECRET_LENGTH, masked

DELAY_S, CONCURRENCY = 1.0, 2
LOOPBACK_CONCURRENCY = 8  # a server on this machine is the user's own, and is not paced either
MAX_REDIRECTS = 10
STRAINED = frozenset({408, 429, *range(500, 600)})


class Transport(Protocol):
    async def send(
        self, origin: Origin, method: str, target: str, headers: Mapping[str, str], body: bytes, turn: Turn | None
    ) -> Response: ...

    async def close(self) -> None: ...


class Fetcher:
    """`robots_age_s` is how old a robots.txt that another crawl fetched may be; None leaves robots.txt unread."""

    def __init__(
        self,
        settings: CrawlSettings,
        scope: CrawlScope,
        shared: SharedHosts,
        robots_age_s: float | None = 0,
        resolve: Resolver = resolve_name,
        variables: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.clock_lead_s: float | None = None
        """How far our clock is ahead of the newest `Date` header; a cache may send old ones."""
        self._variables = AddressVariables(variables or {})
        self.settings, self.scope = settings, scope
        is_local = all(origin.is_loopback for origin in scope.starts)
        self.concurrency = settings.concurrency or (LOOPBACK_CONCURRENCY if is_local else CONCURRENCY)
        self._shared, self._robots_age_s, self._resolve = shared, robots_age_s, resolve
        self._own_headers = {name.title(): as_header(reveal(text)) for name, text in settings.headers.items()}
        self._own_cookies = {name: as_header(reveal(text)) for name, text in settings.cookies.items()}
        for pair in filter(None, self._own_headers.pop("Cookie", "").split(";")):
            self._own_cookies.setdefault(*pair.strip().partition("=")[::2])
        self._headers = {name: self._own_headers.get(name, text) for name, text in standard_headers().items()}
        self._secrets = [secret.encode() for secret in settings.secrets() if len(secret) >= MIN_SECRET_LENGTH]
        self._jar = CookieJar()
        self._slots = asyncio.Semaphore(self.concurrency)
        self._transports: dict[Origin, Transport] = {}
        self._paces: dict[str, Pace] = {}
        self._robots: dict[Origin, Robots | FetchError] = {}
        self._robots_lock = asyncio.Lock()

    @property
    def declared_sitemaps(self) -> list[str]:
        """Those named by each robots.txt that was read so far."""
        return [url for robots in self._robots.values() if isinstance(robots, Robots) for url in robots.sitemaps]

    async def fetch(self, request: Request, referer: str = "", headers: Mapping[str, str] | None = None) -> Response:
        """The final response after retries and redirects, whatever its status. Raises `FetchError` if there is none."""
        extra = {"Referer": as_header(referer), **(headers or {})} if referer else headers or {}
        return await self._follow(request, extra, obeys_robots=self._robots_age_s is not None)

    @property
    def has_session(self) -> bool:
        return bool(self._jar or self._own_cookies)

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.close()

    def without_secrets(self, body: bytes) -> bytes:
        """The body with our secrets removed, since a page may echo the token that it was requested with."""
        body = self._variables.concealed(body)
        for secret in self._secrets:
            body = body.replace(secret, b"[secret]")
        return body

    async def _follow(self, request: Request, extra: Mapping[str, str], obeys_robots: bool) -> Response:
        passed: list[str] = []
        while len(passed) <= MAX_REDIRECTS:
            split = split_url(request.url)
            if split is None or split[0] not in self.scope:
                note = Message("fetch.outside", host=split[0].authority) if split else Message("fetch.nowhere")
                raise FetchError(ErrorCause.OUTSIDE, note)
            if obeys_robots:
                await self._check_robots(split[0], request.url)
            response = await self._retry(*split, request, extra)
            if (following := redirected(request, response)) is None:
                response.url, response.redirects = self._clean(request.url), tuple(map(self._clean, passed))
                return response
            passed.append(request.url)
            request = following
        raise FetchError(ErrorCause.LOOP, Message("fetch.loop", limit=MAX_REDIRECTS))

    def _clean(self, url: str) -> str:
        return self.without_secrets(url.encode(errors="replace")).decode()

    async def _retry(self, origin: Origin, target: str, request: Request, extra: Mapping[str, str]) -> Response:
        pace, attempt = self._pace(origin), 0
        while True:
            is_last = attempt == self.settings.retries
            try:
                async with self._slots:
                    response = await self._send(origin, target, request, extra, await pace.wait_for_turn())
            except FetchError as error:
                if error.cause is ErrorCause.PASSING:
                    pace.note_strain()
                if is_last or error.cause is not ErrorCause.PASSING:
                    raise
            else:
                if response.status not in STRAINED:
                    pace.note_response()
                    return response
                pace.note_strain(response.headers.get("retry-after", ""))
                if is_last:
                    return response
            await asyncio.sleep(pace.backoff_s(attempt))
            attempt += 1

    async def _send(
        self, origin: Origin, target: str, request: Request, extra: Mapping[str, str], turn: Turn | None
    ) -> Response:
        headers, body = {**self._headers, **extra}, b""
        target, request = self._variables.filled(origin, target, request)
        if "Referer" in headers and not self.scope.is_trusted(origin):
            headers["Referer"] = masked(headers["Referer"])
        is_trusted = bool(self._own_headers or self._own_cookies) and self.scope.is_trusted(origin)
        if request.method != "GET":
            body, content_type = body_of(request)
            headers = {"Content-Type": content_type, **headers, "Content-Length": str(len(body))}
        if request.json_body is not None:
            headers["X-Requested-With"] = "XMLHttpRequest"
        if is_trusted:
            headers |= self._own_headers
        if cookies := self._jar.header(origin, target, self._own_cookies if is_trusted else {}):
            headers["Cookie"] = cookies
        response = await self._transport(origin).send(origin, request.method, target, headers, body, turn)
        self._jar.keep(origin, target, response.cookies)
        if "age" not in response.headers and (sent_at := http_date(response.headers.get("date", ""))):
            lead_s = time.time() - sent_at
            self.clock_lead_s = lead_s if self.clock_lead_s is None else min(lead_s, self.clock_lead_s)
        if response.status < 300:
            body = decode_body(
                response.body, response.headers.get("content-encoding", ""), self.settings.max_page_bytes
            )
            response.body = self.without_secrets(body)
            for name in filter(PAGING_HEADERS.fullmatch, response.headers):  # they are saved, and may echo the address
                response.headers[name] = self.without_secrets(response.headers[name].encode()).decode()
        else:
            response.body = b""
        return response

    def _pace(self, origin: Origin) -> Pace:
        if origin.authority not in self._paces:
            delay_s = self.settings.delay_s
            if delay_s is None:
                delay_s = 0 if origin.is_loopback else DELAY_S
            self._paces[origin.authority] = Pace(self._shared, origin.authority, delay_s)
        return self._paces[origin.authority]

    def _transport(self, origin: Origin) -> Transport:
        if origin not in self._transports:
            if proxy := proxy_url(self.settings.proxy) if self.settings.proxy else _environment_proxy(origin):
                self._transports[origin] = ProxiedTransport(self.settings, proxy, self._resolve)
            else:
                self._transports[origin] = DirectTransport(self.settings, self._resolve)
        return self._transports[origin]

    async def _check_robots(self, origin: Origin, url: str) -> None:
        if origin not in self._robots:
            async with self._robots_lock:
                if origin not in self._robots:
                    try:
                        self._robots[origin] = await self._load_robots(origin)
                    except FetchError as error:  # a host that is down, or a 5xx: nothing is known of its pages
                        is_held = error.cause is ErrorCause.HELD
                        self._robots[origin] = FetchError(
                            ErrorCause.HELD if is_held else ErrorCause.LASTING, str(error)
                        )
        robots = self._robots[origin]
        if isinstance(robots, FetchError):
            raise FetchError(robots.cause, str(robots))
        if not robots.allows(url):
            raise FetchError(ErrorCause.FORBIDDEN, FORBIDS)

    async def _load_robots(self, origin: Origin) -> Robots:
        rules = self._shared.robots(str(origin), time.time() - (self._robots_age_s or 0))
        is_just_asked = rules is None
        if rules is None:
            rules = await self._fetch_robots(origin)
            self._shared.keep_robots(str(origin), rules, time.time())
        robots = Robots(rules)
        if robots.crawl_delay_s:
            self._pace(origin).obey_crawl_delay(robots.crawl_delay_s, is_just_asked)
        return robots

    async def _fetch_robots(self, origin: Origin) -> str:
        """The file's text, following redirects to other hosts too (RFC 9309, 2.3.1.2).

        One that redirects in a circle, or to a private address that is not ours to ask, counts as missing.
        """
        request, source = Request(f"{origin}/robots.txt"), origin
        for _ in range(MAX_REDIRECTS + 1):
            if (split := split_url(request.url)) is None:
                break
            is_foreign = split[0] not in self.scope
            if is_foreign and not self.settings.private_network and not may_lead_to(source, split[0]):
                break
            try:
                response = await self._retry(*split, request, {})
            except FetchError as error:
                if not is_foreign:
                    raise
                if isinstance(error, PrivateAddress):
                    break
                raise FetchError(
                    error.cause, Message("fetch.robots_moved", host=split[0].authority, cause=error)
                ) from None
            if (following := redirected(request, response)) is None:
                return rules_in(response)
            request, source = following, split[0]
        return ""


def _environment_proxy(origin: Origin) -> str | None:
    name = f"{origin.scheme}_proxy"
    if origin.is_loopback or not (proxy := os.environ.get(name) or os.environ.get(name.upper())):
        return None
    from urllib.request import proxy_bypass

    return None if proxy_bypass(origin.authority) else proxy if "://" in proxy else f"http://{proxy}"
