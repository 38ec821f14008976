"""Sending requests straight to their host, on a pool of kept-alive connections."""

import asyncio
import socket
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from gleanery.crawl.http.connection import Connection, HandshakeFailed, StaleConnection
from gleanery.crawl.http.messages import ErrorCause, FetchError, PrivateAddress, Response, timed_out
from gleanery.crawl.http.pace import Turn
from gleanery.crawl.http.scope import Origin, is_public
from gleanery.crawl.http.tls import tls_context, tls_error
from gleanery.errors import os_cause
from gleanery.messages import Message
from gleanery.project.crawl_settings import CrawlSettings

Resolver = Callable[[str], Awaitable[Sequence[str]]]

NEXT_ADDRESS_AFTER_S = 5  # a host's first address is often IPv6, which may lead nowhere


async def resolve_name(host: str) -> Sequence[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class DirectTransport:
    def __init__(self, settings: CrawlSettings, resolve: Resolver) -> None:
        self._settings, self._resolve = settings, resolve
        self._idle: defaultdict[Origin, list[Connection]] = defaultdict(list)
        self._last_good: dict[Origin, str] = {}

    async def send(
        self, origin: Origin, method: str, target: str, headers: Mapping[str, str], body: bytes, turn: Turn | None
    ) -> Response:
        lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
        message = f"{method} {target} HTTP/1.1\r\nHost: {origin.authority}\r\n{lines}\r\n".encode("latin-1") + body
        idle = self._idle[origin]
        while idle and not idle[-1].is_open:
            idle.pop()
        if idle:
            with suppress(StaleConnection):
                return await self._exchange(origin, idle.pop(), message, turn)
        return await self._exchange(origin, await self._connect(origin), message, turn)

    async def close(self) -> None:
        for connections in self._idle.values():
            for connection in connections:
                connection.close()
        await asyncio.sleep(0)  # sockets close on the loop's next turn

    async def _exchange(self, origin: Origin, connection: Connection, message: bytes, turn: Turn | None) -> Response:
        try:
            if turn:
                await turn.confirm()
            response = await connection.exchange(
                message, self._settings.timeout_s, on_sent=turn.note_sent if turn else None
            )
        except BaseException:
            connection.close()
            raise
        if connection.is_open:
            self._idle[origin].append(connection)
        return response

    async def _connect(self, origin: Origin) -> Connection:
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                return await self._dial(origin)
        except TimeoutError:
            raise timed_out(self._settings.timeout_s) from None
        except (socket.gaierror, UnicodeError):
            raise FetchError(ErrorCause.PASSING, Message("fetch.no_name", host=self._first_hop(origin).host)) from None
        except HandshakeFailed as failure:
            raise tls_error(failure.error, failure.host, self._settings.legacy_tls) from None
        except OSError as error:
            cause = os_cause(error) if error.errno else Message("fetch.hung_up")
            hop = self._first_hop(origin)
            place = origin.authority if hop is origin else Message("fetch.proxy", place=hop.authority)
            raise FetchError(ErrorCause.PASSING, Message("fetch.no_connection", place=place, cause=cause)) from None

    def _first_hop(self, origin: Origin) -> Origin:
        """The server that is connected to for this origin."""
        return origin

    async def _dial(self, origin: Origin) -> Connection:
        hop = self._first_hop(origin)
        *first, last = await self._addresses(hop)
        for address in first:
            with suppress(OSError):
                return await asyncio.wait_for(self._open(hop, address), NEXT_ADDRESS_AFTER_S)
        return await self._open(hop, last)

    async def _addresses(self, origin: Origin) -> list[str]:
        """Resolve and check a host's addresses. These same ones are connected to, so DNS cannot change in between."""
        addresses = await self._resolve(origin.host)
        if origin.has_public_name and not self._settings.private_network:
            addresses = list(filter(is_public, addresses))
            if not addresses:
                raise PrivateAddress(ErrorCause.LASTING, Message("fetch.private", host=origin.host))
        return sorted(addresses, key=lambda address: address != self._last_good.get(origin))

    async def _open(self, origin: Origin, address: str) -> Connection:
        tls = tls_context(self._settings.legacy_tls) if origin.scheme == "https" else None
        _, connection = await asyncio.get_running_loop().create_connection(
            lambda: Connection(self._settings.max_page_bytes), address, origin.port
        )
        if tls:
            await connection.start_tls(tls, origin.host)
        self._last_good[origin] = address
        return connection
