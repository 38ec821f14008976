"""The portal as an ASGI application."""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gleanery.portal.access import Access
from gleanery.portal.api import routes as api
from gleanery.portal.api.cors import cross_origin
from gleanery.portal.operator import routes as operator
from gleanery.portal.pages import routes as readers
from gleanery.portal.rendering import static_files
from gleanery.portal.request_error import RequestError
from gleanery.portal.routing import get, refuse
from gleanery.portal.view import Portal, View

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "frame-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def create_app(root: Path, access: Access | None = None) -> Starlette:
    app = Starlette(
        routes=[get("/static/{name}", _static), *readers.ROUTES, *api.ROUTES, *operator.ROUTES],
        middleware=[Middleware(cross_origin, root), Middleware(_guarded), Middleware(GZipMiddleware, compresslevel=1)],
        exception_handlers={HTTPException: _unroutable, Exception: _broken},
    )
    app.state.portal = Portal(root.resolve(), access or Access())
    return app


def _guarded(app: ASGIApp) -> ASGIApp:
    """Middleware that checks access before a request's body is read, and adds security headers to responses."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = app
        if scope["type"] == "http":
            view = View(Request(scope))
            try:
                view.portal.access.admit(view.request)
            except RequestError as refusal:
                is_stranger = refusal.key == "errors.host"  # who must not learn even which domains there are
                plain = PlainTextResponse(view.t(refusal.key, **refusal.fields), refusal.status)
                answer = plain if is_stranger else refuse(view, refusal)
        await answer(scope, receive, send_protected)

    return guard


def _static(view: View) -> Response:
    name = view.part("name")
    if name not in static_files():
        raise RequestError(404, "errors.no_page")
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(static_files()[name], headers=headers, media_type=mimetypes.guess_type(name)[0])


def _unroutable(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    key = {404: "errors.no_page", 405: "errors.method"}.get(error.status_code, "errors.form")
    response = refuse(View(request), RequestError(error.status_code, key, detail=error.detail))
    response.headers.update(error.headers or {})
    return response


def _broken(request: Request, error: Exception) -> Response:
    return refuse(View(request), RequestError(500, "errors.broken"))
