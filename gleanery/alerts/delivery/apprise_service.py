"""E-mail, Slack and whatever else Apprise reaches."""

import ssl
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import apprise
from apprise.plugins.email import smtp

from gleanery.alerts.delivery.redaction import DeliveryError, unlogged
from gleanery.crawl.http.tls import new_context, root_files
from gleanery.messages import Message, sentences, technical

# Apprise takes no TLS context for mail, and its own would trust $SSL_CERT_FILE in place of the usual roots.
vars(smtp)["ssl"] = SimpleNamespace(**vars(ssl) | {"create_default_context": new_context})


class AppriseService:
    def __init__(self, service: Any) -> None:
        self._service = service

    @property
    def max_bytes(self) -> int:
        """Apprise counts characters, which are never more than the bytes."""
        return int(self._service.body_maxlen)

    @property
    def takes_files(self) -> bool:
        return bool(self._service.attachment_support)

    def send(self, key: str, title: str, body: str, file: Path | None = None) -> None:
        if isinstance(headers := getattr(self._service, "headers", None), dict):
            headers["Idempotency-Key"] = key
        with unlogged() as warnings, TemporaryDirectory() as folder:
            if self._service.verify_certificate:  # it is handed to `requests`, which takes one file of roots
                roots = Path(folder, "roots.pem")
                roots.write_bytes(b"\n".join(Path(path).read_bytes() for path in root_files()))
                self._service.verify_certificate = str(roots)
            attach = apprise.AppriseAttachment(str(file)) if file else None
            is_sent = self._service.notify(body=body, title=title, body_format=apprise.NotifyFormat.TEXT, attach=attach)
        if not is_sent:
            said = " ".join(dict.fromkeys(warnings))
            raise DeliveryError(
                Message("delivery.service_says", detail=technical(said)) if said else Message("delivery.not_taken")
            )


def apprise_service(url: str) -> AppriseService | None:
    """None for a web address of no known service. Redirects are off, since one would turn the POST into a GET."""
    with unlogged() as warnings:
        service = apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(http_redirects=False))
    if service is not None:
        return AppriseService(service)
    if url.lower().startswith(("http://", "https://")):
        return None
    raise DeliveryError(sentences([Message("delivery.bad_address"), *map(technical, warnings[-1:])]))
