"""A small web server on loopback, for invented sites."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass(frozen=True)
class ReceivedRequest:
    """A request as the site receives it. Header names are in lower case."""

    method: str
    target: str
    headers: Mapping[str, str]
    body: bytes = b""

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    def fields(self, charset: str = "utf-8") -> dict[str, str]:
        """The query's and the posted form's fields."""
        encoded = f"{urlsplit(self.target).query}&{self.body.decode('latin-1')}"
        return dict(parse_qsl(encoded, keep_blank_values=True, encoding=charset))


@dataclass(frozen=True)
class Response:
    """Text is sent as UTF-8."""

    body: str | bytes
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)


App = Callable[[ReceivedRequest], Response]
NOT_FOUND = Response("<h1>404 Not Found</h1>", 404)


class AppServer(ThreadingHTTPServer):
    request_queue_size = 128
    app: App


class AppHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: AppServer

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        answer = self.server.app(ReceivedRequest(self.command, self.path, headers, sent))
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        for name, value in {"Content-Type": answer.content_type, "Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A crawl makes thousands of requests."""


@contextmanager
def serving(app: App, port: int = 0, host: str = "127.0.0.1", handler: type[AppHandler] = AppHandler) -> Iterator[str]:
    """Serve `app` for the length of the block, and yield its address, such as `http://127.0.0.1:8701`."""
    with AppServer((host, port), handler) as server:
        server.app = app
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}"
        finally:
            server.app = lambda asked: Response("", 503, headers={"Connection": "close"})  # for kept-alive connections
            server.shutdown()
