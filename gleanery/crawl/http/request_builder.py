"""The headers and body of a request."""

import codecs
import re
from functools import cache
from importlib.metadata import version
from urllib.parse import urlencode

from gleanery.crawl.http.decompression import ACCEPTED
from gleanery.crawl.http.robots import AGENT
from gleanery.crawl.request import Request

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@cache
def standard_headers() -> dict[str, str]:
    return {
        "User-Agent": f"Mozilla/5.0 (compatible; {AGENT}/{version('gleanery')})",
        "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
        "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8",
        "Accept-Encoding": ACCEPTED,
    }


def as_header(text: str) -> str:
    """Text as UTF-8 on one line, in the Latin-1 reading that headers are kept in."""
    return _CONTROL.sub("", text).encode(errors="replace").decode("latin-1")


def validators(etag: str, last_modified: str) -> dict[str, str]:
    pairs = (("If-None-Match", etag), ("If-Modified-Since", last_modified))
    return {name: value for name, value in pairs if value and not _CONTROL.search(value)}


def body_of(request: Request) -> tuple[bytes, str]:
    """The body and its content type. As in a browser, a character that the charset lacks is sent as `&#N;`."""
    if request.json_body is not None:
        return request.json_body.encode(errors="replace"), "application/json"
    try:
        charset = codecs.lookup(request.charset).name
    except LookupError:
        charset = "utf-8"
    charset = "gb18030" if charset in ("gb2312", "gbk") else "utf-8" if charset.startswith("utf") else charset
    fields = urlencode(request.form, encoding=charset, errors="xmlcharrefreplace")
    return fields.encode(), "application/x-www-form-urlencoded"
