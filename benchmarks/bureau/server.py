"""Serving a site from a process of its own, cheaply enough to leave the other core to what is measured."""

import asyncio
import multiprocessing
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import cast

from benchmarks.bureau.model import Bureau
from benchmarks.bureau.pages import page_at

START = "sales/list.aspx?page=1"


def serving(bureau: Bureau, port: int = 0) -> AbstractContextManager[str]:
    """Yield the server's address. The bureau starts at `START`, below any folder, so one server can be many sites."""
    tag = f'"day-{bureau.day}"' if bureau.has_validators else ""
    return serving_pages(lambda target: page_at(bureau, target.partition("/sales/")[2]), tag, port)


@contextmanager
def serving_pages(pages: Callable[[str], str | None], tag: str = "", port: int = 0) -> Iterator[str]:
    """Yield the address of a server of `pages`, which maps a path and query to its page. `tag` is every page's ETag."""
    answer = partial(_answer, pages, tag)
    with socket.create_server(("127.0.0.1", port), backlog=512) as listener:
        process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(_serve(answer, listener)))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.terminate()
            process.join()


async def _serve(answer: Callable[[str], bytes], listener: socket.socket) -> None:
    server = await asyncio.get_running_loop().create_server(lambda: _Connection(answer), sock=listener, backlog=512)
    await server.serve_forever()


class _Connection(asyncio.Protocol):
    def __init__(self, answer: Callable[[str], bytes]) -> None:
        self._answer, self._received = answer, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *requests, self._received = (self._received + data).split(b"\r\n\r\n")
        for request in requests:
            self._transport.write(self._answer(request.decode("latin-1")))


def _answer(pages: Callable[[str], str | None], tag: str, request: str) -> bytes:
    page = pages(target := request.split(" ", 2)[1])
    if page is not None and tag and tag in request:
        return f"HTTP/1.1 304 Not Modified\r\nETag: {tag}\r\n\r\n".encode()
    body = (page or "<h1>404 Not Found</h1>").encode()
    kind = "css" if page and target.endswith(".css") else "html"
    head = [f"HTTP/1.1 {'200 OK' if page else '404 Not Found'}", f"Content-Type: text/{kind}; charset=utf-8"]
    head += [f"Content-Length: {len(body)}", *([f"ETag: {tag}"] if tag else [])]
    return "\r\n".join([*head, "", ""]).encode() + body
