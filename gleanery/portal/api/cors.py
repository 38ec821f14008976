"""CORS: letting the pages of the origins in `portal.yaml` read the public API and the exports."""

import logging
from functools import lru_cache
from pathlib import Path

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from gleanery.errors import InputError
from gleanery.portal.api.routes import ENDPOINTS
from gleanery.project.live import stamp
from gleanery.project.portal_settings import load_portal_settings, portal_settings_paths

log = logging.getLogger(__name__)

_SHARED = ("/api/", "/export/", "/search.")
_PRIVATE = tuple(endpoint.path for endpoint in ENDPOINTS if endpoint.needs_password)


def cross_origin(app: ASGIApp, root: Path) -> ASGIApp:
    """Middleware that follows edits of the file. It never allows credentials, nor an address with a password."""

    @lru_cache(maxsize=1)
    def shared(file_stamp: str) -> ASGIApp:
        try:
            origins = load_portal_settings(root).cors_origins
        except InputError as mistake:
            log.error("No other origin may read the API until this is corrected: %s", mistake)
            return app
        if not origins:
            return app
        return CORSMiddleware(
            app, origins, allow_private_network="*" not in origins, expose_headers=["Content-Disposition"]
        )

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        is_shared = scope["path"].startswith(_SHARED) and not scope["path"].startswith(_PRIVATE)
        await (shared(stamp(portal_settings_paths(root))) if is_shared else app)(scope, receive, send)

    return answer
