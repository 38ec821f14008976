"""Dagster's UI behind the portal's access checks. `dagster-webserver` itself answers anyone, deletions included."""

import sys

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver import cli as defaults
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gleanery.messages import say
from gleanery.portal.access import CHALLENGE, Access, access_for
from gleanery.portal.request_error import RequestError


def guarded(app: ASGIApp, access: Access) -> ASGIApp:
    """Check each request and websocket before `app` sees it."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        answer, request = app, HTTPConnection(scope)
        try:
            access.check_host(request)
            access.check_origin(request)
            if scope["path"] == "/graphql" and "query" in request.query_params:  # a mere link could run a mutation
                raise RequestError(405, "errors.method")
            access.check_operator(request)
        except RequestError as refusal:
            text = say("en", refusal.key, **refusal.fields)
            answer = PlainTextResponse(text, refusal.status, CHALLENGE if refusal.status == 401 else None)
        await answer(scope, receive, send)

    return guard


def main() -> None:
    """Serve the instance in `$DAGSTER_HOME`. The arguments are the workspace file, the host and the port."""
    workspace, host, port = sys.argv[1:]
    with dg.DagsterInstance.get() as instance:
        instance.optimize_for_webserver(
            defaults.DEFAULT_DB_STATEMENT_TIMEOUT, defaults.DEFAULT_POOL_RECYCLE, defaults.DEFAULT_POOL_MAX_OVERFLOW
        )
        with WorkspaceProcessContext(instance, WorkspaceFileTarget(paths=[workspace]), dg.__version__) as context:
            app = guarded(create_app_from_workspace_process_context(context), access_for(host))
            uvicorn.run(app, host=host, port=int(port), log_level="warning", lifespan="off")
