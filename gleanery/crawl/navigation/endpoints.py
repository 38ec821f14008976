"""The requests for the JSON endpoints that a site file names."""

import re
from collections.abc import Mapping
from dataclasses import replace
from string import Formatter
from urllib.parse import parse_qsl, quote, unquote, urlencode

import orjson

from gleanery.crawl.request import Request
from gleanery.page.links import resolve
from gleanery.project.navigation_settings import Endpoint, as_format_string

_WHOLE_NUMBER = re.compile(r"0|[1-9]\d{0,14}")
_ANY = "GLEANERYANY"  # stands for a key's value while a template is resolved like an address


def first_request(endpoint: Endpoint, base: str, row: Mapping[str, str]) -> Request | None:
    """The endpoint's first page, with each `{key}` taken from `row`. None if the row lacks one."""
    try:
        url = resolve(base, _filled(endpoint.url, {key: quote(row[key], safe="") for key in _keys(endpoint.url)}))
        fields = {name: _filled(value, row) for name, value in endpoint.fields.items()}
    except KeyError:
        return None
    if url is None:
        return None
    if endpoint.paging:
        fields[endpoint.paging.field] = str(endpoint.paging.first)
    if endpoint.send == "post":
        return Request(url, "POST", tuple(fields.items()))
    if endpoint.send == "json":
        typed = {name: int(value) if _WHOLE_NUMBER.fullmatch(value) else value for name, value in fields.items()}
        return Request(url, "POST", json_body=orjson.dumps(typed).decode())
    return Request(_with_query(url, fields))


def page_keys(template: str, base: str, url: str) -> dict[str, str] | None:
    """The value that each `{key}` of an address template has in `url`. None if the address is another."""
    keys = _keys(template)
    model = resolve(base, _filled(template, dict.fromkeys(keys, _ANY))) or ""
    found = re.fullmatch("([^/?&]*)".join(map(re.escape, model.split(_ANY))), url.partition("#")[0])
    return dict(zip(keys, map(unquote, found.groups()), strict=False)) if found else None


def row_link(template: str, base: str, row: Mapping[str, str]) -> Request | None:
    """The address that a template gives for a row. A key that stands alone holds a whole address."""
    try:
        texts = {key: row[key] if template == f"{{{key}}}" else quote(row[key]) for key in _keys(template)}
    except KeyError:
        return None
    return Request(url) if (url := resolve(base, _filled(template, texts))) else None


def next_request(endpoint: Endpoint, request: Request) -> tuple[Request, int] | None:
    """The page after the one that `request` asked for, and how many pages came before that one."""
    if (paging := endpoint.paging) is None:
        return None
    value = _fields(request).get(paging.field, "")
    current = int(value) if _WHOLE_NUMBER.fullmatch(value) else paging.first
    following, before = current + paging.step, (current - paging.first) // paging.step
    if request.json_body:
        body = {**orjson.loads(request.json_body), paging.field: following}
        return replace(request, json_body=orjson.dumps(body).decode()), before
    if request.method == "POST":
        return replace(request, form=tuple({**dict(request.form), paging.field: str(following)}.items())), before
    return Request(_with_query(request.url, {paging.field: str(following)})), before


def endpoint_of(request: Request, endpoints: Mapping[str, Endpoint], base: str) -> str | None:
    """The name of the endpoint that a request asks. Where one address serves several, their fields tell."""
    sent = _fields(request)
    fitting = {}
    for name, endpoint in endpoints.items():
        keys = [key for text in (endpoint.url, *endpoint.fields.values()) for key in _keys(text)]
        model = first_request(endpoint, base, dict.fromkeys(keys, _ANY))
        if model is None or model.method != request.method:
            continue
        wanted = _fields(model)
        if endpoint.paging:
            del wanted[endpoint.paging.field]
        if _fits(model.url.partition("?")[0], request.url.partition("?")[0]) and all(
            field in sent and _fits(value, sent[field]) for field, value in wanted.items()
        ):
            fitting[name] = len(wanted) - model.url.partition("?")[0].count(_ANY)
    return max(fitting, key=fitting.__getitem__, default=None)


def _fits(model: str, text: str) -> bool:
    return re.fullmatch("[^/]*".join(map(re.escape, model.split(_ANY))), text) is not None or model == _ANY


def _fields(request: Request) -> dict[str, str]:
    fields = dict([*parse_qsl(request.url.partition("?")[2], keep_blank_values=True), *request.form])
    try:
        return {**fields, **{name: str(value) for name, value in orjson.loads(request.json_body or "{}").items()}}
    except ValueError:  # a page's script may post anything
        return fields


def _with_query(url: str, fields: Mapping[str, str]) -> str:
    path, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] not in map(quote, fields)]
    query = "&".join([*kept, urlencode(fields)] if fields else kept)
    return f"{path}?{query}" if query else path


def _keys(template: str) -> list[str]:
    return [key for _, key, _, _ in Formatter().parse(as_format_string(template)) if key]


def _filled(template: str, row: Mapping[str, str]) -> str:
    return "".join(
        text + (row[key] if key else "") for text, key, _, _ in Formatter().parse(as_format_string(template))
    )
