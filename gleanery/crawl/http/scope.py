"""Where a crawl may go."""

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import idna

_DEFAULT_PORTS = {"http": 80, "https": 443}
_URL = re.compile(r"(https?://[^/?#]*)([^#]*)", re.I)
_UNSAFE = re.compile(r"[^!#-;=?-~]+")
_HOST = re.compile(r"[a-z0-9_.:-]+")
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
_FAKE_ADDRESSES = ip_network("198.18.0.0/15")  # common proxies in China resolve every name into this range
_NAT64 = ip_network("64:ff9b::/96")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int
    authority: str
    """As in a Host header. It leaves out a default port, so http and https on one host count as one place."""

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def is_loopback(self) -> bool:
        address = _literal(self.host)
        return address.is_loopback if address else self.host.rpartition(".")[2] == "localhost"

    @property
    def has_public_name(self) -> bool:
        return _literal(self.host) is None and "." in self.host and not self.host.endswith(_LOCAL_SUFFIXES)


def split_url(url: str) -> tuple[Origin, str] | None:
    """The origin and the request target, or None if this is no web address."""
    match = _URL.match(url)
    if match is None or (origin := _origin(match[1])) is None:
        return None
    target = _UNSAFE.sub(lambda unsafe: quote(unsafe[0], errors="replace"), match[2])
    return origin, target if target.startswith("/") else f"/{target}"


@lru_cache(maxsize=1024)
def _origin(prefix: str) -> Origin | None:
    try:
        parts = urlsplit(prefix)
        host, port = _ascii_host(parts.hostname or ""), parts.port or _DEFAULT_PORTS[parts.scheme]
    except (ValueError, KeyError):
        return None
    if parts.username is not None or not _HOST.fullmatch(host):
        return None
    authority = f"[{host}]" if ":" in host else host
    return Origin(parts.scheme, host, port, authority + ("" if port == _DEFAULT_PORTS[parts.scheme] else f":{port}"))


def _ascii_host(host: str) -> str:
    """The host as browsers spell it (UTS 46). Python's own codec is older, and turns faß.de into fass.de."""
    if host.isascii():
        return host
    labels = idna.uts46_remap(host, std3_rules=False).split(".")
    return ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)


class CrawlScope:
    """The hosts and ports of the start URLs, and those under `hosts:`."""

    def __init__(self, start_urls: Iterable[str], hosts: Iterable[str] = ()) -> None:
        self.starts = [split[0] for split in map(split_url, start_urls) if split]
        urls = (host if "://" in host else f"{'https' if host.endswith(':443') else 'http'}://{host}" for host in hosts)
        others = [split[0] for split in map(split_url, urls) if split]
        self._authorities = {origin.authority for origin in (*self.starts, *others)}

    def __contains__(self, origin: Origin) -> bool:
        return origin.authority in self._authorities

    def holds(self, url: str) -> bool:
        match = _URL.match(url)
        return match is not None and (origin := _origin(match[1])) is not None and origin in self

    def is_trusted(self, origin: Origin) -> bool:
        """Whether the site's own headers and cookies may go there: a start host or its subdomain, never downgraded."""
        return origin in self.starts or any(
            f".{origin.authority}".endswith(f".{start.authority.removeprefix('www.')}")
            and (origin.scheme == "https" or start.scheme == "http")
            for start in self.starts
        )


def may_lead_to(source: Origin, target: Origin) -> bool:
    """Whether a server may send us to a host that the user did not name. A name's addresses are checked later."""
    if source.is_loopback and target.is_loopback:
        return True
    if _literal(target.host):
        return is_public(target.host) and ip_address(target.host) not in _FAKE_ADDRESSES
    name = target._replace(host=target.host.rstrip("."))
    return name.has_public_name and name.host.rpartition(".")[2][:1].isalpha()  # 127.1 is an address too


def is_public(text: str) -> bool:
    """Whether a public name may resolve to this address."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return (address.is_global and not address.is_multicast) or address in _FAKE_ADDRESSES


def _literal(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
