"""Serving the bureau from a process of its own, cheaply enough to leave the other core to what is measured."""

import asyncio
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from benchmarks.bureau.model import Bureau
from benchmarks.bureau.pages import page_at

START = "sales/list.aspx?page=1"


@contextmanager
def serving(bureau: Bureau, port: int = 0) -> Iterator[str]:
    """Yield the server's address. The bureau starts at `START`, below any folder, so one server can be many sites."""
    with socket.create_server(("127.0.0.1", port), backlog=512) as listener:
        process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(_serve(bureau, listener)))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.terminate()
            process.join()


async def _serve(bureau: Bureau, listener: socket.socket) -> None:
    server = await asyncio.get_running_loop().create_server(lambda: _Connection(bureau), sock=listener, backlog=512)
    await server.serve_forever()


class _Connection(asyncio.Protocol):
    def __init__(self, bureau: Bureau) -> None:
        self._bureau, self._received = bureau, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *requests, self._received = (self._received + data).split(b"\r\n\r\n")
        for request in requests:
            self._transport.write(_answer(self._bureau, request.decode("latin-1")))


def _answer(bureau: Bureau, request: str) -> bytes:
    page = page_at(bureau, request.split(" ", 2)[1].partition("/sales/")[2])
    tag = f'"day-{bureau.day}"'
    if page is not None and bureau.has_validators and tag in request:
        return f"HTTP/1.1 304 Not Modified\r\nETag: {tag}\r\n\r\n".encode()
    body = (page or "<h1>404 Not Found</h1>").encode()
    head = [f"HTTP/1.1 {'200 OK' if page else '404 Not Found'}", "Content-Type: text/html; charset=utf-8"]
    head += [f"Content-Length: {len(body)}", *[f"ETag: {tag}"] * bureau.has_validators]
    return "\r\n".join([*head, "", ""]).encode() + body
