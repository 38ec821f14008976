"""The context passed to a page's function: the request's fields, the current project, and response helpers."""

import re
import secrets
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlencode
from zoneinfo import ZoneInfo

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from gleanery.messages import LANGUAGES, say, worded
from gleanery.portal import formats
from gleanery.portal.access import Access
from gleanery.portal.database import Database, Warehouse
from gleanery.portal.fields import Fields
from gleanery.portal.names import Names
from gleanery.portal.rendering import environment
from gleanery.project.folder import Project
from gleanery.project.live import LiveProject, live_project
from gleanery.quality.health import WorkCache
from gleanery.reporting.declaration import report_paths
from gleanery.state.heartbeat import is_scheduler_running
from gleanery.text.credentials import masked

_LANGUAGE_COOKIE = "gleanery_language"
_NOTICE_COOKIE = "gleanery_notice"
_TYPED_FORMS = ("operator/add.html", "operator/editor.html", "operator/watch.html")  # a mask in these would be saved
_YEAR_S = 365 * 86_400
_NOTICE_LETTERS = 400  # a cookie holds 4 KB, and a quoted Chinese character takes nine bytes


def preferred_language(accept_language: str) -> str:
    """The first of a browser's languages that the portal supports."""
    found = re.search(rf"(?:^|,)\s*({'|'.join(LANGUAGES)})\b", accept_language.lower())
    return found[1] if found else LANGUAGES[0]


@dataclass(frozen=True)
class Portal:
    """What all requests share."""

    root: Path
    access: Access
    database: Database = field(default_factory=Database)
    site_work: WorkCache = field(default_factory=dict, repr=False)
    csrf_token: str = field(default_factory=secrets.token_urlsafe, repr=False)


class View:
    def __init__(self, request: Request, form: FormData | None = None) -> None:
        self.request = request
        self.portal: Portal = request.app.state.portal
        self.query = Fields(request.query_params, refuses_repeats=self.path.startswith("/api/"))
        self.form = Fields(form or FormData())
        self.held = ExitStack()
        """What is open until the answer is made."""
        wishes = (request.query_params.get("lang"), request.cookies.get(_LANGUAGE_COOKIE))
        fallback = preferred_language(request.headers.get("accept-language", ""))
        self.language = next((wish for wish in wishes if wish and wish in LANGUAGES), fallback)
        self.names = Names(self.language)

    @cached_property
    def live(self) -> LiveProject:
        return live_project(self.portal.root)

    @property
    def project(self) -> Project:
        return self.live.project

    @cached_property
    def warehouse(self) -> Warehouse:
        """Raises `NoData`, which shows the first steps, if nothing is published yet."""
        return self.held.enter_context(self.portal.database.reading(self.project))

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.project.timezone)

    @cached_property
    def is_scheduled(self) -> bool:
        """False if the portal is served alone, so that no crawl starts by itself."""
        return is_scheduler_running(self.project.data)

    @property
    def path(self) -> str:
        return str(self.request.scope["path"])

    def part(self, name: str) -> str:
        """A `{name}` of the route's path."""
        return str(self.request.path_params[name])

    def t(self, key: str, /, **fields: object) -> str:
        return say(self.language, key, **fields)

    def has_report(self, domain: str) -> bool:
        return domain in report_paths(self.project)

    def when(self, at: date | None) -> str:
        return formats.when(at, self.zone)

    def changed(self, at: str | None = None, /, **changes: object) -> str:
        """This page's address, or `at`, with the same parameters but for `changes`. It starts again at page 1."""
        dropped = {"page", "lang", *changes}
        kept = [(name, text) for name, text in self.request.query_params.multi_items() if text and name not in dropped]
        query = urlencode(kept + [(name, value) for name, value in changes.items() if value not in (None, "")])
        return (at or "/" + quote(self.path.lstrip("/"))) + f"?{query}" * bool(query)

    def absolute(self, address: str) -> str:
        return str(self.request.base_url).rstrip("/") + address

    def render(self, template: str, /, status: int = 200, **context: object) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        text = environment(self.language).get_template(template).render(context, view=self, notice=notice)
        if template.startswith("operator/") and template not in _TYPED_FORMS:
            text = masked(text)
        response = HTMLResponse(text, status)
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        if "lang" in self.request.query_params:
            response.set_cookie(_LANGUAGE_COOKIE, self.language, max_age=_YEAR_S, httponly=True)
        return response

    def redirect(self, address: str, notice: str = "") -> Response:
        """Go on to another page, which shows the notice once."""
        response = RedirectResponse(address, 303)
        if text := worded(notice, self.language):
            response.set_cookie(_NOTICE_COOKIE, quote(text[:_NOTICE_LETTERS], safe=""), max_age=60, httponly=True)
        return response
