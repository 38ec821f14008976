"""Making routes from functions that take a `View`, and error pages from their failures."""

import secrets
from collections.abc import Callable

from duckdb import CatalogException
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gleanery.errors import GleaneryError, InputError
from gleanery.portal.access import CHALLENGE
from gleanery.portal.database import NoData
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.text.credentials import masked
from gleanery.text.query_syntax import QueryError

Handler = Callable[[View], Response]

MAX_FORM_FIELDS = 1_000


def get(path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(_answer, handler, View(request))

    return Route(path, endpoint)


def post(path: str, handler: Handler) -> Route:
    """A route that changes something. Its form must hold the token that `ui.csrf()` writes."""

    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=1, max_fields=MAX_FORM_FIELDS) as form:
            view = View(request, form)
            if not secrets.compare_digest(ascii(form.get("csrf")), ascii(view.portal.csrf_token)):
                return refuse(view, RequestError(403, "errors.csrf"))
            return await run_in_threadpool(_answer, handler, view)

    return Route(path, endpoint, methods=["POST"])


def refuse(view: View, refusal: RequestError) -> Response:
    response = _failure(view, refusal.status, view.t(refusal.key, **refusal.fields))
    if refusal.status == 401:
        response.headers.update(CHALLENGE)
    return response


def _answer(handler: Handler, view: View) -> Response:
    with view.held:
        try:
            return handler(view)
        except RequestError as refusal:
            return refuse(view, refusal)
        except NoData:
            return (
                refuse(view, RequestError(503, "errors.no_data")) if _is_api(view) else view.render("first_steps.html")
            )
        except CatalogException as error:  # a mart that fails is left out of the warehouse
            return refuse(view, RequestError(503, "errors.no_mart", detail=str(error).partition("\n")[0]))
        except QueryError as error:
            return refuse(view, RequestError(400, f"search.query_{error.code}"))
        except GleaneryError as error:
            return _failure(view, 400 if isinstance(error, InputError) else 503, str(error))


def _failure(view: View, status: int, message: str) -> Response:
    message = masked(message)
    if _is_api(view):
        return JSONResponse({"error": message}, status)
    return view.render("error.html", status, code=status, message=message)


def _is_api(view: View) -> bool:
    return view.path.startswith("/api/")
