"""One kept-alive HTTP/1.1 connection."""

import asyncio
from typing import cast

import httptools

from gleanery.crawl.http.messages import Answer, Cause, Fault, timed_out, too_large

MAX_HEAD_BYTES = 256_000  # Chromium's limit


class StaleConnection(Fault):
    """The server closed the connection without a byte of an answer, as servers do with idle ones."""


class Connection(asyncio.Protocol):
    """The `on_` methods are called by the parser."""

    def __init__(self, max_bytes: int) -> None:
        self.is_open = True
        self._max_bytes = max_bytes
        self._waiter: asyncio.Future[Answer] | None = None
        self._parser = httptools.HttpResponseParser(self)
        # What browsers forgive. The danger in these is to proxies, which pass messages on.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_chunked_length=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    async def exchange(self, message: bytes, timeout_s: float) -> Answer:
        loop = asyncio.get_running_loop()
        self._answer, self._chunks, self._received = Answer(), list[bytes](), 0
        self._waiter = waiter = loop.create_future()
        if not self.is_open:
            self.connection_lost(None)
        else:
            self._transport.write(message)
        timer = loop.call_later(timeout_s, lambda: self._fail(timed_out(timeout_s)))
        try:
            return await waiter
        except asyncio.CancelledError:
            self.close()
            raise
        finally:
            timer.cancel()

    def close(self) -> None:
        self.is_open, self._waiter = False, None
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self._waiter is None:  # nothing was asked, so the next answer could not be trusted
            self.close()
            return
        self._received += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self._fail(Fault(Cause.PASSING, f"the answer is not valid HTTP ({error})"))
        if self._received > MAX_HEAD_BYTES + (self._max_bytes if self._answer.status else 0):
            self._fail(too_large(self._max_bytes))

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_open = False
        if self._waiter is None:
            return
        headers = self._answer.headers
        has_length = "content-length" in headers or "chunked" in headers.get("transfer-encoding", "").lower()
        if not self._received:
            self._fail(StaleConnection(Cause.PASSING, "the server closed the connection without answering"))
        elif self._answer.status and not has_length and exc is None:
            self._finish()
        else:
            self._fail(Fault(Cause.PASSING, "the answer was cut short"))

    def on_message_begin(self) -> None:
        if self._waiter is None:  # more than the answer's stated length
            self.close()
        self._answer, self._chunks = Answer(), []

    def on_header(self, name: bytes, value: bytes) -> None:
        self._answer.add_header(name, value)

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        self._answer.status = status if status >= 200 else 0  # the real answer follows a 100 or 103

    def on_body(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def on_message_complete(self) -> None:
        if self._answer.status:
            self._finish()
            if not self._parser.should_keep_alive():
                self.close()

    def _finish(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter is not None and not waiter.done():
            self._answer.body, self._chunks = b"".join(self._chunks), []
            waiter.set_result(self._answer)

    def _fail(self, fault: Fault) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_exception(fault)
        self.close()
