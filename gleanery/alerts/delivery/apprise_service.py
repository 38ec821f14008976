"""E-mail, webhooks, Slack and whatever else Apprise reaches."""

from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import apprise

from gleanery.alerts.delivery.redaction import DeliveryError, unlogged


class AppriseService:
    def __init__(self, url: str) -> None:
        with unlogged() as warnings:
            service: Any = apprise.Apprise.instantiate(url)
            if service is None and url.lower().startswith(("http://", "https://")):
                service = apprise.Apprise.instantiate(_as_webhook(url))
        if service is None:
            raise DeliveryError(" ".join(["Apprise cannot use this address.", *warnings[-1:]]))
        self._service = service

    @property
    def max_bytes(self) -> int:
        """Apprise counts characters, which are never more than the bytes."""
        return int(self._service.body_maxlen)

    def send(self, key: str, title: str, body: str) -> None:
        if isinstance(headers := getattr(self._service, "headers", None), dict):
            headers["Idempotency-Key"] = key
        with unlogged() as warnings:
            is_sent = self._service.notify(body=body, title=title, body_format=apprise.NotifyFormat.TEXT)
        if not is_sent:
            raise DeliveryError(" ".join(dict.fromkeys(warnings)) or "The service did not take the message.")


def _as_webhook(url: str) -> str:
    """A web address of no known service, in Apprise's form for posting JSON to it."""
    parts = urlsplit(url)
    query = urlencode([(f"-{name}", value) for name, value in parse_qsl(parts.query, True)], quote_via=quote)
    return parts._replace(scheme="jsons" if parts.scheme == "https" else "json", query=query).geturl()
