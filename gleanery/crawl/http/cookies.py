"""A session's cookies. Values stay the server's own bytes, so one in GBK or UTF-8 goes back unharmed."""

import math
import re
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gleanery.crawl.http.dates import http_date
from gleanery.crawl.http.scope import Origin

MAX_COOKIES = 150  # about what browsers keep for a host
MAX_COOKIE_BYTES = 4096
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class _Cookie(NamedTuple):
    value: str
    expires_at: float
    has_subdomains: bool
    is_secure: bool


class CookieJar:
    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str, str], _Cookie] = {}

    def __len__(self) -> int:
        return len(self._cookies)

    def keep(self, origin: Origin, target: str, set_cookies: Iterable[str]) -> None:
        for line in set_cookies:
            pair, *rest = line.split(";")
            name, has_value, value = pair.partition("=")
            options = {key.strip().lower(): text.strip() for key, _, text in (part.partition("=") for part in rest)}
            domain = options.get("domain", "").lstrip(".").lower()
            is_own = not domain or f".{origin.host}".endswith(f".{domain}")
            if not has_value or not is_own or len(pair) > MAX_COOKIE_BYTES or _CONTROL.search(pair):
                continue
            path = options.get("path", "")
            if not path.startswith("/"):
                path = target.partition("?")[0].rpartition("/")[0] or "/"
            place = (domain or origin.host, path, name.strip(" "))
            self._cookies.pop(place, None)
            self._cookies[place] = _Cookie(value.strip(" "), _expiry(options), bool(domain), "secure" in options)
            if len(self._cookies) > MAX_COOKIES:
                del self._cookies[next(iter(self._cookies))]

    def header(self, origin: Origin, target: str, preset: Mapping[str, str]) -> str:
        """The Cookie header for a request, longest path first (RFC 6265, 5.4).

        What the server has set replaces a preset cookie of that name.
        """
        if not self._cookies and not preset:
            return ""
        now, asked = time.time(), target.partition("?")[0]
        matching = [
            (len(path), name, cookie.value)
            for (domain, path, name), cookie in self._cookies.items()
            if (origin.host == domain or (cookie.has_subdomains and origin.host.endswith(f".{domain}")))
            and (asked == path or asked.startswith(path.rstrip("/") + "/"))
            and cookie.expires_at > now
            and (origin.scheme == "https" or not cookie.is_secure)
        ]
        stored = [(name, value) for _, name, value in sorted(matching, key=lambda cookie: -cookie[0])]
        replaced = {name for name, _ in stored}
        kept = [pair for pair in preset.items() if pair[0] not in replaced]
        return "; ".join(f"{name}={value}" for name, value in (*kept, *stored))


def _expiry(options: Mapping[str, str]) -> float:
    if re.fullmatch(r"-?[0-9]{1,12}", age := options.get("max-age", "")):
        return time.time() + int(age) if int(age) > 0 else 0
    expires_at = http_date(options.get("expires", ""))
    return math.inf if expires_at is None else expires_at
