"""One kept-alive HTTP/1.1 connection. It is our own because it costs a fraction of httpx's CPU for each request."""

import asyncio
import ssl
from collections.abc import Callable
from typing import cast

from gleanery.crawl.http.messages import ErrorCause, FetchError, Response, timed_out
from gleanery.crawl.http.response_parser import ResponseParser
from gleanery.messages import Message


class StaleConnection(FetchError):
    """The server closed the connection before sending a byte, as servers do with idle ones."""


class HandshakeFailed(OSError):
    """The server was reached, but TLS was not agreed on."""

    def __init__(self, host: str, error: OSError) -> None:
        super().__init__()
        self.host, self.error = host, error


class Connection(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, max_bytes: int) -> None:
        self.is_open = True
        self._max_bytes = max_bytes
        self._waiting: tuple[ResponseParser, asyncio.Future[Response]] | None = None

    async def exchange(
        self, message: bytes, timeout_s: float, is_tunnel: bool = False, on_sent: Callable[[], None] | None = None
    ) -> Response:
        """The caller closes the connection if this raises."""
        loop = asyncio.get_running_loop()
        waiter: asyncio.Future[Response] = loop.create_future()
        self._waiting = ResponseParser(self._max_bytes, is_tunnel), waiter
        if self.is_open:
            self._transport.write(message)
        else:
            self.connection_lost(None)
        timer = loop.call_later(timeout_s, lambda: self._end(timed_out(timeout_s)))
        try:
            if on_sent:
                on_sent()
            return await waiter
        finally:
            timer.cancel()

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        """Raises `HandshakeFailed`, and closes the connection, if TLS cannot be agreed on."""
        try:
            if not self.is_open:
                raise ConnectionResetError
            secure = await asyncio.get_running_loop().start_tls(self._transport, self, context, server_hostname=host)
            if secure is None:
                raise ConnectionResetError
        except OSError as error:
            self.close()
            raise HandshakeFailed(host, error) from None
        self._transport = secure

    def close(self) -> None:
        self.is_open, self._waiting = False, None
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self._waiting is None:  # nothing was asked, so the next answer could not be trusted
            self.close()
            return
        reader = self._waiting[0]
        try:
            reader.feed(data)
        except FetchError as error:
            self._end(error)
        if reader.is_done:
            self._end()

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_open = False
        if self._waiting is None:
            return
        reader = self._waiting[0]
        if exc is None:
            reader.feed_end()
        if reader.has_begun:
            self._end(None if reader.is_done else FetchError(ErrorCause.PASSING, Message("fetch.cut_short")))
        else:
            self._end(StaleConnection(ErrorCause.PASSING, Message("fetch.no_answer")))

    def _end(self, error: FetchError | None = None) -> None:
        if self._waiting is None:
            return
        (reader, waiter), self._waiting = self._waiting, None
        if error or not reader.is_reusable:
            self.close()
        if waiter.done():
            return
        if error:
            waiter.set_exception(error)
        else:
            waiter.set_result(reader.response)
