"""Sending requests through an HTTP proxy, on the same connections and parser as direct ones."""

import base64
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes, urlsplit

from gleanery.crawl.http.connection import Connection
from gleanery.crawl.http.direct import DirectTransport, Resolver
from gleanery.crawl.http.messages import ErrorCause, FetchError, Response
from gleanery.crawl.http.pace import Turn
from gleanery.crawl.http.scope import Origin, split_url
from gleanery.crawl.http.tls import tls_context
from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.project.crawl_settings import CrawlSettings


class ProxiedTransport(DirectTransport):
    """Asks the proxy for an http address in full, and for a tunnel to an https host."""

    def __init__(self, settings: CrawlSettings, proxy_url: str, resolve: Resolver) -> None:
        # The user chose the proxy, so it may be on a private network.
        super().__init__(settings.model_copy(update={"private_network": True}), resolve)
        self._proxy, self._login = _parse_proxy(proxy_url)

    async def send(
        self, origin: Origin, method: str, target: str, headers: Mapping[str, str], body: bytes, turn: Turn | None
    ) -> Response:
        if origin.scheme == "https":
            return await super().send(origin, method, target, headers, body, turn)
        response = await super().send(origin, method, f"{origin}{target}", {**headers, **self._login}, body, turn)
        self._check_login(response)
        return response

    async def _dial(self, origin: Origin) -> Connection:
        connection = await super()._dial(origin)
        if origin.scheme == "https":
            try:
                await self._tunnel(connection, origin)
            except BaseException:
                connection.close()
                raise
        return connection

    def _first_hop(self, origin: Origin) -> Origin:
        return self._proxy

    async def _tunnel(self, connection: Connection, origin: Origin) -> None:
        place = f"[{origin.host}]:{origin.port}" if ":" in origin.host else f"{origin.host}:{origin.port}"
        lines = "".join(f"{name}: {value}\r\n" for name, value in {"Host": place, **self._login}.items())
        message = f"CONNECT {place} HTTP/1.1\r\n{lines}\r\n".encode()
        response = await connection.exchange(message, self._settings.timeout_s, is_tunnel=True)
        self._check_login(response)
        if response.status >= 300:
            cause = ErrorCause.PASSING if response.status >= 500 else ErrorCause.LASTING
            raise FetchError(cause, Message("fetch.proxy_status", status=response.status, place=place))
        await connection.start_tls(tls_context(self._settings.legacy_tls), origin.host)

    def _check_login(self, response: Response) -> None:
        if response.status == 407:
            fault = Message("fetch.proxy_login_wrong") if self._login else Message("fetch.proxy_login_missing")
            raise FetchError(ErrorCause.LASTING, fault)


def _parse_proxy(url: str) -> tuple[Origin, dict[str, str]]:
    """The proxy's origin and its login header. The error never shows the address, which may hold a password."""
    try:
        parts = urlsplit(url)
        login, _, place = parts.netloc.rpartition("@")
        split = None if "@" in parts.path + parts.query + parts.fragment else split_url(f"{parts.scheme}://{place}")
    except ValueError:
        split = None
    if split is None:
        raise GleaneryError(Message("fetch.proxy_address"))
    token = base64.b64encode(b":".join(map(unquote_to_bytes, login.partition(":")[::2]))).decode()
    return split[0], {"Proxy-Authorization": f"Basic {token}"} if login else {}
