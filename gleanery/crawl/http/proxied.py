"""Sending requests through a proxy, with httpx's transport. Cookies, redirects and decompression stay ours."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing

import httpx

from gleanery.crawl.http.messages import ErrorCause, FetchError, Response, timed_out, too_large
from gleanery.crawl.http.scope import Origin
from gleanery.crawl.http.tls import tls_context
from gleanery.errors import GleaneryError
from gleanery.project.crawl_settings import CrawlSettings


class ProxiedTransport:
    def __init__(self, settings: CrawlSettings, proxy_url: str) -> None:
        self._settings = settings
        try:
            self._transport = httpx.AsyncHTTPTransport(verify=tls_context(settings.legacy_tls), proxy=proxy_url)
        except (ValueError, ImportError, httpx.InvalidURL):  # the error would show the proxy's password
            raise GleaneryError(
                "The proxy's address is not valid. Write it as http://user:password@host:port."
            ) from None

    async def send(self, origin: Origin, method: str, target: str, headers: Mapping[str, str], body: bytes) -> Response:
        raw = [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                request = httpx.Request(method, f"{origin}{target}", headers=raw, content=body or None)
                async with aclosing(await self._transport.handle_async_request(request)) as response:
                    return await self._read(response)
        except TimeoutError:
            raise timed_out(self._settings.timeout_s) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise FetchError(
                ErrorCause.PASSING, f"the request through the proxy failed ({type(error).__name__})"
            ) from None

    async def close(self) -> None:
        await self._transport.aclose()

    async def _read(self, response: httpx.Response) -> Response:
        if response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            raise FetchError(ErrorCause.LASTING, "the proxy refused its user name or password")
        answer, body = Response(response.status_code), bytearray()
        answer.add_headers((name.decode("latin-1"), value.decode("latin-1")) for name, value in response.headers.raw)
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > self._settings.max_page_bytes:
                raise too_large(self._settings.max_page_bytes)
        answer.body = bytes(body)
        return answer
