"""Access control: the Host and Origin headers, the operator's password, and the size of a request."""

import base64
import ipaddress
import os
import re
import secrets
import socket
import time
from collections import deque
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection, Request

from gleanery.errors import GleaneryError
from gleanery.portal.request_error import RequestError

PASSWORD_VARIABLE = "GLEANERY_PASSWORD"
HOSTS_VARIABLE = "GLEANERY_PORTAL_HOSTS"
OPERATOR_PATH = "/operator"
MIN_PASSWORD = 8
MAX_ADDRESS_BYTES = 8_000
MAX_BODY_MB = 20  # a catalogue of some 200,000 rows
MAX_BODY_BYTES = MAX_BODY_MB * 1_000_000
MAX_GUESSES = 10
GUESS_WINDOW_S = 60
CHALLENGE = {"WWW-Authenticate": 'Basic realm="Gleanery", charset="UTF-8"'}
_REMEMBERED_GUESSES = 1_000

_PROXY_HEADER = re.compile(r"forwarded|via|x-forwarded-.+|.+-(?:real|client|connecting)-ip")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?")


@dataclass(frozen=True)
class Access:
    password: str = field(default="", repr=False)
    host_names: frozenset[str] = frozenset()
    """Names that the portal answers to, besides `localhost` and IP addresses."""
    _guesses: deque[tuple[str, float]] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_GUESSES))

    def admit(self, request: Request) -> None:
        """Raise unless the request may go on. Its body is not read."""
        self.check_host(request)
        if len(request.scope["path"]) + len(request.scope["query_string"]) > MAX_ADDRESS_BYTES:
            raise RequestError(414, "errors.address_too_long", limit=MAX_ADDRESS_BYTES)
        if request.method == "POST" or request.scope["path"].startswith(OPERATOR_PATH):
            self.check_operator(request)
        if request.method == "POST":
            length = request.headers.get("content-length", "")
            if not length.isdecimal() or "transfer-encoding" in request.headers:
                raise RequestError(411, "errors.no_length")
            if int(length) > MAX_BODY_BYTES:
                raise RequestError(413, "errors.too_large", limit=MAX_BODY_MB)

    def check_host(self, request: HTTPConnection) -> None:
        """Refuse unknown host names, against DNS rebinding. An IP address is safe, as no other site can own it."""
        header = request.headers.get("host", "")
        name = _host_name(header)
        if name != "localhost" and name not in self.host_names and _ip_address(name) is None:
            raise RequestError(400, "errors.host", host=header[:100], variable=HOSTS_VARIABLE)

    def check_origin(self, request: HTTPConnection) -> None:
        """Refuse what another site's page sends or embeds, though not its links. For forms that have no token."""
        headers = request.headers
        origin = headers.get("origin", "").rpartition("://")[2]
        if origin and origin != headers.get("host") and _host_name(origin) not in self.host_names:
            raise RequestError(403, "errors.origin", variable=HOSTS_VARIABLE)
        if headers.get("sec-fetch-site", "").endswith("-site") and headers.get("sec-fetch-dest") != "document":
            raise RequestError(403, "errors.origin", variable=HOSTS_VARIABLE)

    def needs_password(self, request: HTTPConnection) -> bool:
        return bool(self.password) or _is_proxied(request)

    def check_operator(self, request: HTTPConnection) -> None:
        """Require the password if one is set. Whoever comes through a proxy is refused until there is one."""
        if not self.needs_password(request):
            return
        if len(self.password) < MIN_PASSWORD and _is_proxied(request):
            raise RequestError(403, "errors.proxied", variable=PASSWORD_VARIABLE, limit=MIN_PASSWORD)
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            raise RequestError(401, "errors.password")
        client, now = request.client.host if request.client else "", time.monotonic()
        if sum(who == client and now - at < GUESS_WINDOW_S for who, at in list(self._guesses)) >= MAX_GUESSES:
            raise RequestError(429, "errors.guesses")
        try:
            given = base64.b64decode(encoded).partition(b":")[2]
        except ValueError:
            given = b""
        if not secrets.compare_digest(given, os.fsencode(self.password)):
            self._guesses.append((client, now))
            raise RequestError(401, "errors.password")


def access_for(host: str) -> Access:
    """The rules for a portal bound to `host`, from the environment. One that others can reach needs a password."""
    password = os.environ.get(PASSWORD_VARIABLE, "")
    names = set(os.environ.get(HOSTS_VARIABLE, "").lower().replace(",", " ").split())
    address = _ip_address(host)
    if host != "localhost" and not (address and address.is_loopback):
        names |= {host.lower(), socket.gethostname().lower()}
    if names and len(password) < MIN_PASSWORD:
        raise GleaneryError(
            "Other machines will reach this portal, so the operator's pages need a password. "
            f"Set ${PASSWORD_VARIABLE} to at least {MIN_PASSWORD} characters."
        )
    return Access(password, frozenset(names))


def local_host(host: str) -> str:
    """Where this machine finds a server that is bound to `host`."""
    return {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def portal_url(host: str, port: int) -> str:
    host = local_host(host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _is_proxied(request: HTTPConnection) -> bool:
    """A bare nginx `proxy_pass` adds no header, but it may speak HTTP/1.0, which no browser does."""
    return request.scope.get("http_version") == "1.0" or any(map(_PROXY_HEADER.fullmatch, request.headers))


def _host_name(host_and_port: str) -> str:
    found = _HOST.fullmatch(host_and_port.lower())
    return (found[1] or found[2]) if found else ""


def _ip_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
