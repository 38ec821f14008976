"""Telling whether a page has changed."""

import re

from gleanery.crawl.http.messages import PAGING_HEADERS, Response
from gleanery.crawl.reading import Reading, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.store import instant
from gleanery.storage.hashing import hex_hash

NO_DATA = "~"
_VOLATILE = re.compile(
    rb"<input\b[^<>]{0,200}?type=[\"']?hidden[^<>]*>|<!--[^<>]{0,500}-->|nonce=\"[^\"]*\""
    rb"|jsessionid=\w+|\d\d?:\d\d:\d\d|\b1\d{12}\b",
    re.I,
)


def hash_of(content: bytes) -> str:
    return hex_hash(content, 32, "sha1")


def snapshot_of(request: Request, response: Response, now: float) -> Snapshot:
    content_type, at = response.headers.get("content-type", ""), instant(now)
    headers = _paging_headers(response) if "json" in content_type else {}
    body_hash = hash_of(response.body + repr(headers).encode() if headers else response.body)
    return Snapshot(
        request.key, request, response.url, response.status, content_type, response.body, body_hash, at, at, headers
    )


def _paging_headers(response: Response) -> dict[str, str]:
    """They count as part of the body: a full last page stays the same when it gains a next one."""
    return {name: text for name, text in sorted(response.headers.items()) if PAGING_HEADERS.fullmatch(name)}


def content_hash(body: bytes, reading: Reading) -> str:
    """The reader's fingerprint. A page without data has none, and is compared without its hidden fields and clocks."""
    return reading.fingerprint or NO_DATA + hash_of(_VOLATILE.sub(b"", body))


def is_same_content(before: Reading, after: Reading) -> bool:
    """Whether two readings by one reader give the same data or, having none, the same links."""
    if before.fingerprint or after.fingerprint:
        return before.fingerprint == after.fingerprint
    before_keys, after_keys = ({link.request.key for link in reading.links} for reading in (before, after))
    return (before.kind, before.extraction, before_keys) == (after.kind, after.extraction, after_keys)
