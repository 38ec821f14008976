"""Parsing an HTTP response from a connection's bytes, as leniently as a browser does."""

import re

import httptools

from gleanery.crawl.http.messages import PAGING_HEADERS, ErrorCause, FetchError, Response, too_large
from gleanery.messages import Message

MAX_HEAD_BYTES = 256_000  # Chromium's limit
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"\s*HTTP/(\d(?:\.\d)?) +([1-9]\d\d)\b", re.I)
_HEADER = re.compile(  # those that the crawl reads
    rf"\n({PAGING_HEADERS.pattern}|"
    r"content-(?:type|length|encoding)|transfer-encoding|connection|location|set-cookie|etag|last-modified"
    r"|refresh|retry-after|date|age)[ \t]*:[ \t]*([^\r\n]*)",
    re.I | re.A,
)
_LENGTH = re.compile(r"[0-9]{1,18}")
_CHUNKED_HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
_BODILESS = (204, 304)


class ResponseParser:
    """Parses the head itself and gives httptools only chunks, as it refuses old servers' malformed headers."""

    def __init__(self, max_bytes: int, is_tunnel: bool = False) -> None:
        """`is_tunnel` is for the answer to a CONNECT, of which only the head is read."""
        self.response = Response()
        self.is_done = self.is_reusable = self.has_begun = False
        self._max_bytes, self._is_tunnel = max_bytes, is_tunnel
        self._head = b""
        self._parts: list[bytes] = []
        self._size = 0
        self._length: int | None = None
        self._chunks: httptools.HttpResponseParser | None = None

    def feed(self, data: bytes) -> None:
        self.has_begun = True
        while not self.response.status:
            self._head += data
            if (end := _END_OF_HEAD.search(self._head)) is None:
                if len(self._head) > MAX_HEAD_BYTES:
                    raise FetchError(ErrorCause.LASTING, Message("fetch.endless_headers"))
                return
            head, data, self._head = self._head[: end.start()], self._head[end.end() :], b""
            self._read_head(head)
        self._size += len(data)
        if self._size > self._max_bytes:
            raise too_large(self._max_bytes)
        if self._chunks:
            self._read_chunks(self._chunks, data)
            return
        self._parts.append(data)
        if self._length is not None and self._size >= self._length:
            self.is_reusable = self.is_reusable and self._size == self._length
            self.on_message_complete()

    def feed_end(self) -> None:
        """The server has closed the connection, which ends a response that states no length."""
        if self.response.status and self._length is None and self._chunks is None:
            self.on_message_complete()

    def _read_head(self, head: bytes) -> None:
        if (start := _STATUS_LINE.match(head)) is None:
            raise FetchError(ErrorCause.PASSING, Message("fetch.not_http"))
        if (status := int(start[2])) < 200:  # the real answer follows a 100 or 103
            return
        self.response.status, headers = status, self.response.headers
        self.response.add_headers(pairs := _HEADER.findall(head.decode("latin-1")))
        wish = headers.get("connection", "").lower()
        self.is_reusable = "close" not in wish and (start[1] == b"1.1" or "keep-alive" in wish)
        if self._is_tunnel:
            self._length, self.is_reusable = 0, status < 300
        elif status in _BODILESS:
            self._length = 0
        elif "chunked" in headers.get("transfer-encoding", "").lower():
            self._chunks = httptools.HttpResponseParser(self)
            self._chunks.set_dangerous_leniencies(
                lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
            )
            self._chunks.feed_data(_CHUNKED_HEAD)
        else:
            self._length = _stated_length(pairs)
            if self._length and self._length > self._max_bytes:
                raise too_large(self._max_bytes)

    def _read_chunks(self, parser: httptools.HttpResponseParser, data: bytes) -> None:
        try:
            parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self.is_reusable = False
            if not self.is_done:
                raise FetchError(ErrorCause.PASSING, Message("fetch.bad_chunks")) from None
        if self.is_done:
            self._chunks = None  # the parser refers to this reader, and would keep the body until a collection

    def on_body(self, chunk: bytes) -> None:
        self._parts.append(chunk)

    def on_message_complete(self) -> None:
        if not self.is_done:
            self.response.body, self._parts, self.is_done = b"".join(self._parts)[: self._length], [], True


def _stated_length(headers: list[tuple[str, str]]) -> int | None:
    """The Content-Length, which may be repeated. With two different ones the body's end is unknown (RFC 9112, 6.3)."""
    texts = [text for name, value in headers if name.lower() == "content-length" for text in value.split(",")]
    lengths = {int(length[0]) for text in texts if (length := _LENGTH.match(text.strip()))}
    if len(lengths) > 1:
        raise FetchError(ErrorCause.LASTING, Message("fetch.two_lengths"))
    return lengths.pop() if lengths else None
