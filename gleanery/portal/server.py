"""Serving the portal over HTTP."""

import socket
from pathlib import Path

import uvicorn

from gleanery.errors import GleaneryError
from gleanery.portal.access import Access
from gleanery.portal.app import create_app

_GOODBYE_S = 3


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise GleaneryError(f"Port {port} on {host} cannot be used: {cause}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a body waits 40 ms behind its headers
    return listener


def portal_server(root: Path, access: Access) -> uvicorn.Server:
    """Start it with `.run([listener])`."""
    app = create_app(root, access)
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_GOODBYE_S,
        )
    )
