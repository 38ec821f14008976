"""Filling in the `${NAME}` of start URLs and endpoints as a request is sent, and taking it out of what comes back.

Requests, their keys and the saved pages hold only the name, so a new value changes nothing that is stored.
"""

import html
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import quote, quote_plus

from gleanery.crawl.http.messages import ErrorCause, FetchError
from gleanery.crawl.http.scope import CrawlScope, Origin
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.project.crawl_settings import reveal
from gleanery.text.credentials import MIN_SECRET_LENGTH

_PLACEHOLDER = re.compile(r"(?:\$|%24)(?:\{|%(?:25)?7[Bb])(\w+)(?:\}|%(?:25)?7[Dd])")


class AddressVariables:
    """Only the site file's own variables are filled in, and only for their hosts: a page cannot ask for another."""

    def __init__(self, places: Mapping[str, Sequence[str]]) -> None:
        # An unset one is an error only when it is to be sent: in an endpoint, the name may be a row's key.
        self._values = {name: reveal(f"${{{name}}}") for name in places if os.environ.get(name, "").strip()}
        self._scopes = {name: CrawlScope(urls) for name, urls in places.items()}
        # Escaped braces are harmless in a script, a stylesheet or an attribute, and give a link the same key.
        self._echoes = [
            (spelling.encode(errors="replace"), f"$%7B{name}%7D".encode())
            for name, value in self._values.items()
            if len(value) >= MIN_SECRET_LENGTH
            for spelling in _spellings(value)
        ]
        self._echoes.sort(key=lambda echo: -len(echo[0]))

    def filled(self, origin: Origin, target: str, request: Request) -> tuple[str, Request]:
        """The target and the fields as they are sent."""
        if not self._scopes:
            return target, request
        form = tuple((name, self._fill(text, origin, str)) for name, text in request.form)
        posted = request.json_body and self._fill(request.json_body, origin, _in_json)
        return self._fill(target, origin, _in_url), replace(request, form=form, json_body=posted)

    def concealed(self, body: bytes) -> bytes:
        for spelling, placeholder in self._echoes:
            body = body.replace(spelling, placeholder)
        return body

    def _fill(self, text: str, origin: Origin, escape: Callable[[str], str]) -> str:
        def value_of(match: re.Match[str]) -> str:
            if (name := match[1]) not in self._scopes:
                return match[0]
            if not self._scopes[name].is_trusted(origin):
                raise FetchError(
                    ErrorCause.LASTING, Message("fetch.secret_elsewhere", variable=f"${{{name}}}", origin=origin)
                )
            return escape(self._values.get(name) or reveal(f"${{{name}}}"))

        return _PLACEHOLDER.sub(value_of, text)


def _in_url(value: str) -> str:
    return quote(value, safe="", errors="replace")


def _in_json(value: str) -> str:
    return json.dumps(value)[1:-1]


def _spellings(value: str) -> set[str]:
    """The ways in which a page may echo a value."""
    escaped = {_in_url(value), quote(value, errors="replace"), quote_plus(value, errors="replace")}
    lowered = {re.sub("%..", lambda match: match[0].lower(), one) for one in escaped}
    in_scripts = {_in_json(value), _in_json(value).replace("/", "\\/")}
    return {value, html.escape(value), _in_url(_in_url(value)), *escaped, *lowered, *in_scripts}
