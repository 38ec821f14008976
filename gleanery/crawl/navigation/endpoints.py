"""The requests for the JSON endpoints that a site file names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import Formatter
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

import orjson

from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.page.links import resolve
from gleanery.project.navigation_settings import BODY_KEY, BODY_TOKEN, Endpoint, leaves

_WHOLE_NUMBER = re.compile(r"0|[1-9]\d{0,14}")
_ANY = "GLEANERYANY"  # stands for a key's value while a template is resolved like an address


def first_request(endpoint: Endpoint, base: str, row: Mapping[str, str], name: str = "") -> Request | None:
    """The endpoint's first page, with each `{key}` taken from `row`. None if the row lacks one."""
    paging = endpoint.paging
    if paging and paging.counter:
        row = {**row, paging.counter: str(paging.first)}
    try:
        quoted = {key: quote(row[key], safe="") for key in BODY_KEY.findall(endpoint.url) if key in row}
        url = resolve(base, _filled(endpoint.url, quoted))
        request = _sending(endpoint, url, row) if url else None
    except KeyError:
        return None
    if request and paging and paging.counter:
        request = with_paging_value(endpoint, request, paging.first)
    return request and replace(request, endpoint=name)


def needed_keys(endpoint: Endpoint) -> list[str]:
    """The keys that a row must have for the endpoint to be asked."""
    keys = (key for text in (endpoint.url, *endpoint.sent_texts.values()) for key in _keys(text))
    optional = (endpoint.paging and endpoint.paging.counter, *endpoint.dollar_names)
    return [key for key in dict.fromkeys(keys) if key not in optional]


def _sending(endpoint: Endpoint, url: str, row: Mapping[str, str]) -> Request:
    if endpoint.body is not None:
        return Request(url, "POST", json_body=_filled_body(endpoint.body, row))
    if endpoint.send == "json":
        return Request(url, "POST", json_body=orjson.dumps(_typed(endpoint.fields, row)).decode())
    pairs = [(name, _filled(text, row)) for name, text in _form_pairs(endpoint.fields)]
    return Request(url, "POST", tuple(pairs)) if endpoint.send == "post" else Request(_with_query(url, pairs))


def _filled_body(body: str, row: Mapping[str, str]) -> str:
    def fill(token: re.Match[str]) -> str:
        if token[1]:
            return orjson.dumps(_number_or_text(row[token[1]])).decode()
        return BODY_KEY.sub(
            lambda key: orjson.dumps(_value(key[1], token[0][: key.start()], row)).decode()[1:-1], token[0]
        )

    return BODY_TOKEN.sub(fill, body)


def _typed(value: Any, row: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _typed(inner, row) for name, inner in value.items()}
    if isinstance(value, list):
        return [_typed(inner, row) for inner in value]
    return _number_or_text(_filled(value, row)) if isinstance(value, str) else value


def _number_or_text(text: str) -> int | str:
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else text


def _form_pairs(value: Any, name: str = "") -> list[tuple[str, str]]:
    """Nested fields as forms write them: `filter[city]`, and the name again for each item of a list."""
    if isinstance(value, dict):
        return [pair for key, inner in value.items() for pair in _form_pairs(inner, f"{name}[{key}]" if name else key)]
    if isinstance(value, list):
        return [pair for inner in value for pair in _form_pairs(inner, name)]
    return [(name, "" if value is None else str(value))]


def endpoint_links(
    endpoints: Mapping[str, Endpoint], base: str, url: str, is_start: bool, sent: Mapping[str, str]
) -> list[Link]:
    """The endpoints that the page at `url` asks. `sent` holds the fields that the page itself was requested with."""
    links = []
    for name, endpoint in endpoints.items():
        if endpoint.page:
            keys, role = page_keys(endpoint.page, base, url), Role.PART
        else:
            keys, role = {} if is_start and endpoint.for_each is None else None, Role.QUERY
        if keys is not None and (request := first_request(endpoint, base, {**sent, **keys}, name)):
            links.append(Link(request, role, name))
    return links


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
    """The request one `paging.step` on, whatever the answer says, and how many steps came before `request`."""
    if (paging := endpoint.paging) is None or not paging.counter:
        return None
    current = int(sent) if _WHOLE_NUMBER.fullmatch(sent := paging_value(endpoint, request)) else paging.first
    return with_paging_value(endpoint, request, current + paging.step), (current - paging.first) // paging.step


def paging_value(endpoint: Endpoint, request: Request) -> str:
    """The page number, offset or cursor that a request sends."""
    field = (endpoint.paging and endpoint.paging.field) or ""
    if found := _number_in_path(endpoint, request.url):
        return found[1]
    return sent_fields(request).get(field, "")


def with_paging_value(endpoint: Endpoint, request: Request, value: int | str) -> Request:
    """The same request with another page number, offset or cursor."""
    field = (endpoint.paging and endpoint.paging.field) or ""
    if found := _number_in_path(endpoint, request.url):
        return replace(request, url=f"{request.url[: found.start(1)]}{value}{request.url[found.end(1) :]}")
    if request.method == "GET" or f"{field}={{{field}}}" in endpoint.url:
        return replace(request, url=_with_query(request.url, [(field, str(value))]))
    if request.json_body:
        return replace(
            request, json_body=orjson.dumps(_with_path(orjson.loads(request.json_body), field, value)).decode()
        )
    pairs = [(name, str(value) if name == field else text) for name, text in request.form]
    return replace(request, form=tuple(pairs if field in dict(pairs) else [*pairs, (field, str(value))]))


def _number_in_path(endpoint: Endpoint, url: str) -> re.Match[str] | None:
    """Where the address has its page number, for an endpoint such as `/list/{page}.json`."""
    counter, path = endpoint.paging and endpoint.paging.counter, endpoint.url.partition("?")[0]
    if not counter or counter not in _keys(path):
        return None
    tail = BODY_KEY.sub(_ANY, path.partition(f"{{{counter}}}")[2])
    return re.search(rf"(\d+){'[^/]*'.join(map(re.escape, tail.split(_ANY)))}$", url.partition("?")[0])


def _with_path(body: Any, path: str, value: int | str) -> Any:
    """The body with a value at a path such as `page.current`. What was sent as text stays text."""
    key, _, rest = path.partition(".")
    if isinstance(body, list) and key.isdecimal():
        return [_with_path(item, rest, value) if at == int(key) else item for at, item in enumerate(body)]
    body = body if isinstance(body, dict) else {}
    if rest and path not in body:
        return {**body, key: _with_path(body.get(key), rest, value)}
    return {**body, path: str(value) if isinstance(body.get(path), str) else value}


def endpoint_of(request: Request, endpoints: Mapping[str, Endpoint], base: str) -> str | None:
    """The name of the endpoint that a request asks. Where one address serves several, their fields tell."""
    sent = sent_fields(request)
    fitting = {}
    for name, endpoint in endpoints.items():
        model = first_request(endpoint, base, dict.fromkeys((*needed_keys(endpoint), *endpoint.dollar_names), _ANY))
        if model is None or model.method != request.method:
            continue
        wanted, path = sent_fields(model), model.url.partition("?")[0]
        if found := _number_in_path(endpoint, path):
            path = path[: found.start(1)] + _ANY + path[found.end(1) :]
        elif endpoint.paging:
            wanted.pop(endpoint.paging.field or "", None)
        if _fits(path, request.url.partition("?")[0]) and all(
            field in sent and _fits(value, sent[field]) for field, value in wanted.items()
        ):
            fitting[name] = len(wanted) - path.count(_ANY)
    # An address that the service itself gave for its next page may look like none of them.
    if request.endpoint in fitting or (request.page and request.endpoint in endpoints):
        return request.endpoint
    return max(fitting, key=fitting.__getitem__, default=None)


def _fits(model: str, text: str) -> bool:
    return re.fullmatch("[^/]*".join(map(re.escape, model.split(_ANY))), text) is not None or model == _ANY


def sent_fields(request: Request) -> dict[str, str]:
    """The fields of a request's query, form and JSON body. Nested ones go by their paths."""
    fields = dict([*parse_qsl(request.url.partition("?")[2], keep_blank_values=True), *request.form])
    try:
        return fields | {path: str(value) for path, value in leaves(orjson.loads(request.json_body or "{}"))}
    except ValueError:  # a page's script may post anything
        return fields


def _with_query(url: str, fields: Sequence[tuple[str, str]]) -> str:
    path, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) not in dict(fields)]
    query = "&".join([*kept, urlencode(fields)] if fields else kept)
    return f"{path}?{query}" if query else path


def _keys(template: str) -> list[str]:
    return [key for _, key, _, _ in Formatter().parse(template) if key]


def _filled(template: str, row: Mapping[str, str]) -> str:
    return "".join(text + (_value(key, text, row) if key else "") for text, key, _, _ in Formatter().parse(template))


def _value(key: str, before: str, row: Mapping[str, str]) -> str:
    """A `${NAME}` that is no key of the row stays, and is filled from the environment as the request is sent."""
    return row.get(key, f"{{{key}}}") if before.endswith("$") else row[key]
