"""HTTP responses and fetch errors."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from gleanery.messages import Message

PAGING_HEADERS = re.compile(
    r"link|(?:\w{1,20}-){0,4}(?:total|count|pages?|cursor|next|continuation)(?:-?(?:count|pages|items|token))?"
)
"""The names of headers in which a service counts or pages its rows."""


@dataclass(slots=True)
class Response:
    """An HTTP response. Header names are in lower case, and values are the server's bytes read as Latin-1."""

    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    cookies: list[str] = field(default_factory=list)
    body: bytes = b""
    url: str = ""
    redirects: tuple[str, ...] = ()
    """The addresses that were passed on the way to `url`."""
    unloaded_hosts: tuple[str, ...] = ()
    """Hosts outside the site, from which a rendered page wanted scripts or data."""

    def add_headers(self, pairs: Iterable[tuple[str, str]]) -> None:
        for name, value in pairs:
            if (name := name.lower()) == "set-cookie":
                self.cookies.append(value)
            elif name == "link" and name in self.headers:
                self.headers[name] += f", {value}"
            else:
                self.headers[name] = value.rstrip(" \t")


class ErrorCause(Enum):
    PASSING = auto()  # a timeout, a reset or a cut body: worth another try
    LASTING = auto()  # another try would end the same way
    LOOP = auto()  # too many redirects
    OUTSIDE = auto()  # it leads off the site
    FORBIDDEN = auto()  # by robots.txt
    HELD = auto()  # the site asked for a longer pause than a crawl waits


class FetchError(Exception):
    """A request got no response. The message is for a person, and holds no secret."""

    def __init__(self, cause: ErrorCause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class PrivateAddress(FetchError):
    """A public name resolved to a private address, which was not connected to."""


@cache
def status_note(status: int) -> str:
    return Message("fetch.status", status=status)


def too_large(max_bytes: int) -> FetchError:
    return FetchError(ErrorCause.LASTING, Message("fetch.too_large", megabytes=max_bytes / 1e6))


def timed_out(timeout_s: float) -> FetchError:
    return FetchError(ErrorCause.PASSING, Message("fetch.timed_out", seconds=timeout_s))
