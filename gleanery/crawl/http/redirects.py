"""Where a response sends its reader next, by `Location` or by a `Refresh` header."""

import re
from urllib.parse import quote, urljoin

from gleanery.crawl.http.messages import Response
from gleanery.crawl.request import Request

REDIRECTS = (301, 302, 303, 307, 308)
MAX_REFRESH_S = 10  # a longer wait is a session's timeout rather than a redirect
MAX_NOTICE_BYTES = 300  # of text, on a page that only says that the visitor is being sent on

_REFRESH = re.compile(r"""\s*(\d{0,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_MARKUP = re.compile(rb"<(script|style)\b.*?(?:</\1|\Z)[^<>]*>?|<[^<>]*>|\s+", re.IGNORECASE | re.DOTALL)
_PRINTABLE = bytes(range(33, 127))


def parse_refresh(value: str) -> tuple[int, str] | None:
    """The seconds and the address in a refresh header or tag, if it leads somewhere soon enough to be a redirect."""
    found = _REFRESH.match(value)
    return (int(found[1] or 0), found[2]) if found and int(found[1] or 0) <= MAX_REFRESH_S else None


def redirected(request: Request, response: Response) -> Request | None:
    """The request that a response leads to, or None if the response is the page."""
    if response.status in REDIRECTS and "location" in response.headers:
        url = _resolve(request.url, response.headers["location"])
        if response.status in (307, 308):
            return Request(url, request.method, request.form, request.charset, request.json_body)
        return Request(url)
    if response.status >= 300 or not (refresh := parse_refresh(response.headers.get("refresh", ""))):
        return None
    wait_s, address = refresh
    if wait_s and len(_MARKUP.sub(b"", response.body)) > MAX_NOTICE_BYTES:  # shown to be read, as on a notice board
        return None
    following = Request(_resolve(request.url, address.strip(" \t")))
    return None if following.key == request.key else following


def _resolve(base: str, address: str) -> str:
    """The header's bytes are escaped as they are, since they may be GBK."""
    try:
        return urljoin(base, quote(address.encode("latin-1"), safe=_PRINTABLE))
    except ValueError:
        return ""
