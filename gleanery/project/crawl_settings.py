"""The `crawl:` block of a site file."""

import os
import re
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator, Field

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.project.yaml_file import VARIABLE, Settings

_TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_FRAMING_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")


def _check_name(name: str) -> str:
    if not _TOKEN.fullmatch(name):
        raise ValueError(Message("site_file.header_name", name=name))
    return name


def _check_header_name(name: str) -> str:
    if name.lower() in _FRAMING_HEADERS:
        raise ValueError(Message("site_file.own_header", name=name))
    return _check_name(name)


def _check_value(value: str) -> str:
    if _CONTROL.search(value := value.replace("\xa0", " ").strip()):  # pasted from a web page
        raise ValueError(Message("site_file.control_character"))
    return value


def _check_proxy(url: str) -> str:
    if not url.startswith(("http://", "https://", "${")):
        raise ValueError(Message("site_file.proxy"))
    return url


Value = Annotated[str, AfterValidator(_check_value)]


class CrawlSettings(Settings):
    delay_s: float | None = Field(
        default=None, ge=0, le=3600, description="Least time between two requests to one host: 1, or 0 on loopback."
    )
    concurrency: int | None = Field(
        default=None, ge=1, le=64, description="Requests under way at once: 2, or 8 on loopback."
    )
    max_depth: int = Field(default=8, ge=0, description="Links from the start URL; paging is free.")
    max_pages: int | None = Field(default=None, ge=1, description="Page budget of one crawl; none by default.")
    timeout_s: float = Field(default=30, gt=0, le=600, description="Longest time for one request, to its last byte.")
    retries: int = Field(
        default=3, ge=0, le=10, description="Further tries after a timeout, reset, cut body, 429 or 5xx."
    )
    max_page_mb: float = Field(default=32, gt=0, le=512, description="Largest answer, after decompression.")
    keep_days: float = Field(
        default=30, ge=0, description="Age at which the bodies of replaced and vanished pages are pruned."
    )
    headers: dict[Annotated[str, AfterValidator(_check_header_name)], Value] = Field(
        default={}, description="Headers to send; `${NAME}` reads the environment."
    )
    cookies: dict[Annotated[str, AfterValidator(_check_name)], Value] = Field(
        default={}, description="Cookies to send; `${NAME}` reads the environment."
    )
    proxy: Annotated[Value, AfterValidator(_check_proxy)] | None = Field(
        default=None, description="An HTTP proxy's URL; `${NAME}` reads the environment."
    )
    browser: bool = Field(default=False, description="Render pages in Chromium. Needs the `browser` extra.")
    legacy_tls: bool = Field(default=False, description="Accept TLS 1.0, weak ciphers and old renegotiation.")
    private_network: bool = Field(
        default=False, description="Let the site's public names resolve to private addresses."
    )

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * 1_000_000)

    def secrets(self) -> list[str]:
        """What the environment supplies to these settings."""
        texts = (*self.headers.values(), *self.cookies.values(), self.proxy or "")
        return [reveal(match[0]) for text in texts for match in VARIABLE.finditer(text)]


def proxy_url(text: str) -> str:
    """The proxy's URL with its variables filled in, and its user name and password escaped."""
    scheme, _, rest = (reveal(text) if text.startswith("${") else text).partition("://")
    login, at, host = rest.rpartition("@")
    typed = quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", login), safe=":%${}")
    escaped = VARIABLE.sub(lambda match: quote(reveal(match[0]), safe=":"), typed)
    return f"{scheme}://{escaped}{at}{reveal(host)}"


def reveal(text: str) -> str:
    """Fill in each `${NAME}`. This happens only when a crawl starts, so loaded settings never hold a secret."""

    def look_up(match: re.Match[str]) -> str:
        value = os.environ.get(match[1], "").strip()
        if not value:
            raise GleaneryError(Message("site_file.no_variable", used=match[0], name=match[1]))
        if _CONTROL.search(value):
            raise GleaneryError(Message("site_file.variable_line_break", name=match[1]))
        return value

    return VARIABLE.sub(look_up, text)
