"""Decompressing a response body by its content encoding."""

import zlib

from gleanery.crawl.http.messages import ErrorCause, FetchError, too_large
from gleanery.messages import Message

ACCEPTED = "gzip, deflate"
MAX_LAYERS = 3  # a server, a proxy in front of it, and a `.gz` file
MAX_MEMBERS = 10_000  # each member copies the rest of the body
_GZIP_MAGIC = b"\x1f\x8b"


def decode_body(body: bytes, encoding: str, max_bytes: int) -> bytes:
    """Decompress a body. Gzip is detected by its first bytes, since servers' headers are wrong both ways."""
    encoding = encoding.lower()
    if encoding in ("br", "zstd") and body:
        raise FetchError(ErrorCause.LASTING, Message("fetch.encoding", encoding=encoding))
    if "deflate" in encoding and body and not body.startswith(_GZIP_MAGIC):
        has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
        body = _inflate(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS, max_bytes)
    for _ in range(MAX_LAYERS):
        if not body.startswith(_GZIP_MAGIC):
            break
        body = _inflate(body, 16 + zlib.MAX_WBITS, max_bytes)
    return body


def _inflate(packed: bytes, window_bits: int, max_bytes: int) -> bytes:
    body = bytearray()
    for _ in range(MAX_MEMBERS):
        member = zlib.decompressobj(window_bits)
        try:
            body += member.decompress(packed, max_bytes - len(body) + 1)
        except zlib.error:
            raise FetchError(ErrorCause.PASSING, Message("fetch.compressed_damaged")) from None
        if len(body) > max_bytes:
            raise too_large(max_bytes)
        if not member.eof:
            raise FetchError(ErrorCause.PASSING, Message("fetch.compressed_cut"))
        packed = member.unused_data
        if not packed.startswith(_GZIP_MAGIC):
            return bytes(body)
    raise FetchError(ErrorCause.LASTING, Message("fetch.compressed_parts", limit=MAX_MEMBERS))
