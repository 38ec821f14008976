"""Posting JSON to a web address: the plain webhook, and the request that chat robots share with it."""

from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx

from gleanery.alerts.alert import Alert
from gleanery.alerts.delivery.redaction import DeliveryError, unlogged
from gleanery.crawl.http.tls import tls_context
from gleanery.messages import Message, technical

TIMEOUT_S = 8
MAX_REDIRECTS = 5


@dataclass(frozen=True)
class Webhook:
    url: str
    alert: Alert
    max_bytes: int = 32_768

    def send(self, key: str, title: str, body: str) -> None:
        """The first part of a long alert carries all of its finds, and the other parts none."""
        alert = self.alert
        finds = [{"text": item.text, "url": item.url, **item.data} for item in alert.items]
        payload = {
            "version": "1.0",
            "title": title,
            "message": body,
            "attachments": [],
            "type": "info",
            "kind": alert.kind,
            "subject": alert.subject,
            "raised_at": alert.raised_at.isoformat(),
            "finds": finds if key.endswith("-1") else [],
            "left_out": alert.left_out,
        }
        if not (response := post_json(httpx.URL(self.url), payload, key)).is_success:
            raise DeliveryError(Message("delivery.webhook_status", status=response.status_code))


def post_json(url: httpx.URL, payload: dict[str, Any], key: str) -> httpx.Response:
    """Only a 307 or 308 is followed. After any other redirect a client drops the message and asks by GET."""
    for _ in range(MAX_REDIRECTS + 1):
        try:
            with unlogged(), httpx.Client(verify=tls_context(False), proxy=_proxy_for(url), trust_env=False) as client:
                response = client.post(url, json=payload, headers={"Idempotency-Key": key}, timeout=TIMEOUT_S)
        except httpx.HTTPError as error:
            raise DeliveryError(
                Message("delivery.unreachable", detail=technical(str(error) or type(error).__name__))
            ) from None
        if response.next_request is None:
            return response
        is_downgrade = url.scheme == "https" and response.next_request.url.scheme != "https"
        if response.status_code not in (307, 308) or is_downgrade:
            break
        url = response.next_request.url
    raise DeliveryError(Message("delivery.redirects", status=response.status_code))


def _proxy_for(url: httpx.URL) -> str | None:
    """The environment's HTTP or SOCKS proxy for this address. As in a crawl, loopback needs none."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_loopback(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    scheme, _, rest = proxy.partition("://") if "://" in proxy else ("http", "", proxy)
    scheme = "socks5" if scheme.lower() == "socks" else scheme.lower()  # as desktops write it
    if scheme not in ("http", "https", "socks5", "socks5h"):
        raise DeliveryError(Message("delivery.bad_proxy", scheme=scheme))
    return f"{scheme}://{rest}"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
