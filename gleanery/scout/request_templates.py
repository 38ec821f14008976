"""Working out an endpoint's address, fields and paging from the requests that a page was seen to make."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import orjson

from gleanery.crawl.request import Request
from gleanery.project.navigation_settings import Endpoint, leaves

MIN_TELLING_LENGTH = 3  # a shorter value, such as 1, equals some key's by chance

_CLOCK = re.compile(r"1\d{9}(?:\d{3})?|0\.\d{8,}")
SIZE_FIELD = re.compile(r"(?:page_?)?size|limit|length|rows|per_?page", re.I)
_PIECES = re.compile(r"([/?&=]|\.(?=[a-z]{2,5}(?:\?|$)))")


class Sample(NamedTuple):
    """A request, and the values that it could have been made from: its parent row's, or its page's address's."""

    request: Request
    keys: Mapping[str, str]


class Parts(NamedTuple):
    url: str
    send: Literal["get", "post", "json"]
    fields: dict[str, str]
    """Those of a JSON body are named by their paths."""
    body: Any = None


def parts_of(request: Request) -> Parts:
    """A posted request keeps its query in `url`, without any cache buster."""
    address, _, query = request.url.partition("?")
    if request.method == "GET":
        return Parts(address, "get", dict(parse_qsl(query, keep_blank_values=True)))
    query = "&".join(pair for pair in query.split("&") if not _CLOCK.fullmatch(pair.partition("=")[2]))
    url, body = f"{address}?{query}".rstrip("?"), request.json_body or ""
    try:
        posted = orjson.loads(body)
    except ValueError:
        posted = None
    if isinstance(posted, dict):
        return Parts(url, "json", {path: _text(value) for path, value in leaves(posted)}, posted)
    return Parts(url, "post", dict(parse_qsl(body, keep_blank_values=True)))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else _quoted(value)


def is_alike(request: Request, other: Request) -> bool:
    """Whether two requests could ask one endpoint about different records or pages."""
    one, two = (urlsplit(each.url).path.split("/") for each in (request, other))
    differing = [pair for pair in zip(one, two, strict=False) if pair[0] != pair[1]]
    is_by_id = all(re.search(r"[\d%]", piece) for pair in differing for piece in pair)
    return request.method == other.method and len(one) == len(two) and is_by_id


def endpoint_for(samples: Sequence[Sample], base: str) -> Endpoint | None:
    """The endpoint that makes all these requests. A field that varies for no visible reason is left out."""
    parts, keys = [parts_of(sample.request) for sample in samples], [sample.keys for sample in samples]
    if (url := address_template([one.url for one in parts], keys, base)) is None:
        return None
    fields = {}
    for name in parts[0].fields:
        values = [one.fields.get(name, "") for one in parts]
        template = _template(name.rpartition(".")[2], values, keys)
        if template is not None and not (template == values[0] and _CLOCK.fullmatch(template)):
            fields[name] = template
    if parts[0].body is not None:
        return Endpoint(url=url, send="json", body=_body_template(parts[0].body, fields))
    return Endpoint(url=url, send=parts[0].send, fields=dict(fields))


def _body_template(value: Any, templates: Mapping[str, str], path: str = "") -> str:
    """The body as it was posted, types included, with a key in place of each value that comes from one."""
    if isinstance(value, dict):
        members = (
            f"{_quoted(key)}:{_body_template(inner, templates, f'{path}.{key}')}" for key, inner in value.items()
        )
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_body_template(inner, templates, f"{path}.{at}") for at, inner in enumerate(value)) + "]"
    template = templates.get(path[1:])
    if template is None or template == _escaped(_text(value)):
        return _quoted(value)
    return _quoted(template) if isinstance(value, str) else template


def _quoted(value: Any) -> str:
    return orjson.dumps(value).decode()


def address_template(urls: Sequence[str], keys: Sequence[Mapping[str, str]], base: str) -> str | None:
    """The addresses as one template, relative to the site's root, or None if `keys` do not explain them."""
    split = [_PIECES.split(relative(url, base)) for url in urls]
    pieces: list[str] = []
    if len(set(map(len, split))) == 1:
        for values in zip(*split, strict=True):
            name = pieces[-2] if pieces[-1:] == ["="] else "id" if values[0].isdecimal() else ""
            if (template := _template(name, values, keys, is_quoted=True)) is None:
                break
            pieces.append(template)
        else:
            return "".join(pieces)
    whole = (
        key
        for key in keys[0]
        if all(row.get(key) in (url, relative(url, base)) for url, row in zip(urls, keys, strict=True))
    )
    return next((f"{{{key}}}" for key in whole), None)


def page_template(urls: Sequence[str], base: str) -> tuple[str, list[dict[str, str]]]:
    """A template for pages of one shape, with a key for each parameter and number, and each page's values."""
    split = [_PIECES.split(relative(url.partition("#")[0], base)) for url in urls]
    pieces, keys = list(split[0]), [dict[str, str]() for _ in urls]
    for place, values in enumerate(zip(*split, strict=False)):
        is_value = split[0][place - 1] == "="
        if len(set(values)) > 1 or (re.search(r"\d", values[0]) and (is_value or values[0].isdecimal())):
            name = re.sub(r"\W", "_", split[0][place - 2]) if is_value else f"id{place // 2}"
            pieces[place] = f"{{{name}}}"
            for row, value in zip(keys, values, strict=True):
                row[name] = unquote(value)
    return "".join(pieces), keys


def relative(url: str, base: str) -> str:
    root = urlsplit(base)
    return url.removeprefix(f"{root.scheme}://{root.netloc}") if urlsplit(url).netloc == root.netloc else url


def _template(
    name: str, values: Sequence[str], rows: Sequence[Mapping[str, str]], is_quoted: bool = False
) -> str | None:
    """`{key}` if a key explains the values, the value itself if it never varies, or else None."""
    texts = [unquote(value) for value in values] if is_quoted else values
    keys = [key for key in rows[0] if re.fullmatch(r"[\w.-]+", key) and all(row.get(key) for row in rows)]
    keys.sort(key=lambda key: (key.lower() != name.lower(), not _is_id(key)))
    is_steady = len(set(values)) == 1
    for key in keys:
        is_named = key.lower() == name.lower() or (_is_id(key) and _is_id(name))
        is_telling = not is_steady or is_named or (len(texts[0]) >= MIN_TELLING_LENGTH and not SIZE_FIELD.match(name))
        if is_telling and all(text == row[key] for text, row in zip(texts, rows, strict=True)):
            return f"{{{key}}}"
    if is_steady:
        return _escaped(values[0])
    for key in keys:
        before, found, after = texts[0].partition(rows[0][key])
        if found and all(text == before + row[key] + after for text, row in zip(texts, rows, strict=True)):
            return f"{_escaped(before)}{{{key}}}{_escaped(after)}"
    return None


def _is_id(name: str) -> bool:
    return name.lower().endswith("id")


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
