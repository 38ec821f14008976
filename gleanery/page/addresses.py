"""What a URL says by itself: its shape, its ids and words, and which parameters only track the visitor."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

TRACKING = re.compile(
    r"(?:utm_\w+|spm|scm|gclid|gbraid|wbraid|dclid|fbclid|msclkid|yclid|srsltid|bd_vid|mc_[ce]id|_ga|_gl"
    r"|hm(?:sr|pl|cu|kw|ci)|isappinstalled)=",
    re.IGNORECASE,
)
"""Parameters that never name a page. Request keys leave them out, so a name added here changes stored keys.

`sid`, `from` and `ref` are not among them: on many sites they name a record or a range.
"""

# Parameters whose value does a path's job, on a site that serves every page from one script.
_ROUTE_PARAMETERS = frozenset(("route", "controller", "mod", "action", "act", "do", "m", "c", "a"))
_EXTENSION = re.compile(r"\.[a-z]\w{1,5}$", re.IGNORECASE)
_ID = re.compile(r"[0-9a-f]{16,}|\d+")
_SLUG = re.compile(r"(?:[^\W_]+-){2,}[^\W_]+|[^\0-\x7f]+")
_LAST_STEP = re.compile(r"[^/]+(?=(?:/|/index\.\w+)?$)")
_SWITCH = re.compile(r"type|kind|flag|stat|mode|new|tab|sort|order|page|size|lang|menu|lx$", re.IGNORECASE)
_ID_VALUE = re.compile(r".*\d.*|.{13,}")
_ESCAPE = re.compile(r"%..")
_DIGITS = re.compile(r"\d+")


class AddressShape(NamedTuple):
    """What the URLs of one kind of page share. `0` stands for each number, hash and slug."""

    host: str
    path: str
    parameters: tuple[str, ...]
    """Sorted names. One that is a route keeps its value, as in `act=detail` or `s=goods/0.html`."""


@lru_cache(maxsize=8192)
def url_shape(url: str, keep_words: bool = False) -> AddressShape:
    """The URL's shape. With `keep_words` only numbers and hashes may differ, so no two named sections are alike."""
    address, pairs = split_query(url.lower())
    kept = (pair for pair in pairs if not TRACKING.match(pair))
    parameters = [pair if keep_words or _is_route(pair) else pair.partition("=")[0] for pair in kept]
    return _shape(address, keep_words, *parameters)


@lru_cache(maxsize=1024)  # records' addresses often differ only in the values that are left out by now
def _shape(address: str, keep_words: bool, *parameters: str) -> AddressShape:
    host, _, path = address.partition("://")[2].partition("/")
    path = unquote(path)
    if not keep_words and not parameters:  # before a query, `project-detail-info` names a script
        path = _LAST_STEP.sub(lambda step: _SLUG.sub("0", step[0]), path, count=1)
    masked = sorted(_ID.sub("0", unquote(parameter)) for parameter in parameters)
    return AddressShape(host, "/" + _ID.sub("0", path), tuple(masked))


def identifiers(url: str) -> set[str]:
    """The parts of an address that could be a record's id. `?type=1` is a switch, not an id."""
    parts = urlsplit(url)
    pairs = (pair.partition("=") for pair in parts.query.split("&"))
    values = (
        value
        for name, _, value in pairs
        if _ID_VALUE.fullmatch(value) and not (len(value) < 3 and _SWITCH.search(name))
    )
    return {*values, *_DIGITS.findall(_ESCAPE.sub("", parts.path))}


def address_words(url: str) -> set[str]:
    """The steps of the path and of any route, and the parameters' names: in lower case, without file extensions."""
    address, pairs = split_query(url.lower())
    steps = address.split("/")[3:]
    for pair in pairs:
        name, _, value = unquote(pair).partition("=")
        steps += (value if name in _ROUTE_PARAMETERS else name).split("/")
    return set(map(without_extension, steps))


def without_extension(path: str) -> str:
    return _EXTENSION.sub("", path)


def split_query(url: str) -> tuple[str, list[str]]:
    """The URL up to its query, and the query's `name=value` pairs, still escaped."""
    address, _, query = url.partition("?")
    return address, [pair for pair in query.split("&") if pair]


def without_parameters(url: str, is_dropped: Callable[[str], object]) -> str:
    """The URL without the `name=value` pairs that `is_dropped` picks. The rest stays as it was written."""
    address, pairs = split_query(url)
    kept = [pair for pair in pairs if not is_dropped(pair)]
    if len(kept) == len(pairs):
        return url
    return f"{address}?{'&'.join(kept)}" if kept else address


def without_tracking(url: str) -> str:
    """The URL without its `TRACKING` parameters, which has the same request key."""
    return without_parameters(url, TRACKING.match)


def _is_route(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return name in _ROUTE_PARAMETERS or ("/" in value and ":" not in value and not value.startswith("/"))
