"""One spelling for each address, so that no page is fetched twice."""

import re
from functools import lru_cache
from urllib.parse import quote

from gleanery.page.addresses import TRACKING

_URL = re.compile(r"([^:/?#]+)://([^/?#]*)([^?#]*)(?:\?([^#]*))?")
_PLAIN = re.compile(r"[A-Za-z0-9\-._~/&=,:@!$*]*")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~,:@!$*")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

# Java's `;jsessionid=…` and ASP.NET's cookieless `/(S(…))/`.
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\((?:[ASF]\([\w-]+\))+\)(?=/)", re.I)
_NOISE = re.compile(
    rf"{TRACKING.pattern}|(?:jsessionid|phpsessid|aspsessionid\w*|asp\.net_sessionid|session_?id|cfid|cftoken|oscsid|zenid)="
    r"|(?:_|_?t|_?r|rn?d|rand(?:om)?|nocache)=0\.\d{10,}$|(?:_|_t|nocache)=\d{13}$",
    re.I,
)


@lru_cache(maxsize=8192)
def canonical_url(url: str) -> str:
    """The URL without its fragment, default port, session and tracking parameters, and with its query sorted.

    It names a page and is never fetched. Escapes stay bytes, so a query in GBK is not harmed.
    """
    match = _URL.match(url)
    if match is None:
        return url
    scheme, host, path, query = match.groups()
    scheme = scheme.lower()
    host = host.lower().removesuffix(_DEFAULT_PORTS.get(scheme, ":"))
    if not _PLAIN.fullmatch(path):
        path = _respell(_SESSION_IN_PATH.sub("", path))
    if "/." in path:
        path = _without_dot_segments(path)
    address = f"{scheme}://{host}{path or '/'}"
    if not query:
        return address
    if not _PLAIN.fullmatch(query):
        query = _respell(query.replace("+", "%20"))
    pairs = [pair for pair in query.split("&") if pair and not _NOISE.match(pair)]
    pairs.sort(key=lambda pair: pair.partition("=")[0])  # the order of one name's values can matter
    return f"{address}?{'&'.join(pairs)}" if pairs else address


def _respell(text: str) -> str:
    return _ESCAPE.sub(_respell_escape, quote(text, safe="%/&=,:@!$*;+?", errors="replace"))


def _respell_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character in _UNRESERVED else match[0].upper()


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/".join(["", *kept, *([""] if path.endswith(("/.", "/..")) else [])])
