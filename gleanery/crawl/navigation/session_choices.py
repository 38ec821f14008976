"""Tying a next page to its query, where the pager's request leaves the query out."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.page_numbers import PAGE_FIELD, page_number
from gleanery.crawl.request import Request

_WORD = re.compile(r"\d+|[^\W\d_]+")


def with_choices(clicker: Clicker, request: Request, number: int) -> Request:
    """The request for page `number`, made to differ for each query that the server may keep in the session.

    The script that answered the query is sent the choices again. Any other is asked as the pager says, and the request
    only remembers them: see `Request.relies_on_session`.
    """
    asked = clicker.request
    if asked.relies_on_session:
        return replace(request, form=request.form or asked.form, page=number, origin=asked.origin)
    sent = {name: value for name, value in clicker.sent.items() if value and not PAGE_FIELD.fullmatch(name)}
    if not sent or request.origin:
        return request
    selects = {select.get("name") for select in clicker.page.root.iter("select")}
    choices = {name: value for name, value in sent.items() if name in selects}
    is_same_script = urlsplit(request.url).path == urlsplit(asked.url).path
    if choices and is_same_script and not request.form and page_number(request) and request.url.count("=") <= 1:
        query = urlencode(choices, encoding=clicker.page.charset, errors="xmlcharrefreplace")
        return Request(f"{request.url}{'&' if '?' in request.url else '?'}{query}")
    if request.json_body or _carries(request, choices or sent, clicker.page.charset):
        return request
    return replace(request, form=request.form or tuple(choices.items()), page=number, origin=asked.key)


def _carries(request: Request, sent: dict[str, str], charset: str) -> bool:
    """Whether the request repeats one of the fields: by its name, under another name, or in its path."""
    parts = urlsplit(request.url)
    fields = [*parse_qsl(parts.query, encoding=charset), *request.form]
    kept = {name: value for name, value in fields if not PAGE_FIELD.fullmatch(name)}
    words = {*_WORD.findall(unquote(f"{parts.path} {parts.query if not fields else ''}")), *kept.values()}
    return any(name in kept or value in words or words >= {*_WORD.findall(value)} for name, value in sent.items())
