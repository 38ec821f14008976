"""Empty tables whose markup declares the service that fills them, and the key of each column."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import unescape
from typing import Any

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.endpoints import first_request
from gleanery.crawl.request import Request
from gleanery.page.addresses import url_shape
from gleanery.page.embedded import read_json
from gleanery.page.parse import Element
from gleanery.project.navigation_settings import Endpoint, Paging
from gleanery.text.normal import collapse

DEFAULT_PAGE_SIZE = 10

# Options by which a script changes the request or the rows, so that the markup no longer tells the whole of it.
_SCRIPTED = frozenset(("queryparams", "responsehandler", "loadfilter", "parsedata", "request", "where", "headers"))
_FORMATTERS = ("formatter", "templet", "render", "toolbar")
_NAME = re.compile(r"[A-Za-z_$][\w$.]*")
_OPTION_LIST = re.compile(r"\s*\{?\s*['\"]?\w+['\"]?\s*:(?!//)")
_HREF = re.compile(r"""href\s*=\s*["']?(?!javascript:|#)([^"'\s>]+)""", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_MARK = re.compile(r"GLEANERY_([\w.]+?)_KEY")
# Calls a column's formatter on a row whose every value is a mark for its key.
_PROBE = """(function () {{
  var row = new Proxy({{}}, {{get: function (_, key) {{ return 'GLEANERY_' + String(key) + '_KEY' }}}});
  document.write({formatter}(row[{key}], row, 0))
}})()"""


def declared_requests(clicker: Clicker) -> Iterator[Request]:
    """The first request of each such table. One that a script has a further say in is left to the browser."""
    for table in clicker.page.root.iter("table"):
        endpoint = _endpoint(table, clicker) if table.attrib and table.find(".//td") is None else None
        if endpoint and (request := first_request(endpoint, clicker.base, {})):
            name = url_shape(request.url, keep_words=True)[1]
            yield replace(request, endpoint=name, declaration=endpoint.model_dump_json(exclude_defaults=True))


def _endpoint(table: Element, clicker: Clicker) -> Endpoint | None:
    options = _options(table)
    address = options.get("url") or options.get("ajax")
    service = clicker.open(address) if isinstance(address, str) else None
    if service is None or not _SCRIPTED.isdisjoint(options) or _is_on(options, "serverside"):
        return None
    labels, links = {}, list[str]()
    for header in table.iter("th"):
        column, label = _options(header), collapse("".join(map(str, header.itertext())))
        key = str(column.get("field") or column.get("data") or "")
        shown = _formatted(column, key, clicker)
        if shown is None:
            return None
        text = collapse(unescape(_TAG.sub("", shown)))
        is_value = bool(key) and text == _mark(key)
        hrefs = [request.url for href in _HREF.findall(shown) if (request := clicker.open(unescape(href)))]
        if is_value and label:
            labels[key] = label
            links += hrefs[:1]
        elif hrefs and links and not _MARK.search(text) and (not key or any(_mark(key) in href for href in hrefs)):
            continue  # a column of actions, in a row that already has its link
        if (shown and not is_value) or ("onclick" in shown.lower() and not hrefs):
            return None  # it shows words for codes, or buttons, which only a look at the page can tell apart
    if not labels:
        return None
    link = _MARK.sub(r"{\1}", _plain(links[0])) if links else None
    rows = options.get("datafield")
    return Endpoint(
        url=_plain(service.url),
        labels=labels,
        link=link,
        rows=str(rows) if rows else None,
        strict=True,
        **_sending(options, is_spelled_out="data-url" in table.attrib or "data-ajax" in table.attrib),
    )


def _sending(options: Mapping[str, Any], is_spelled_out: bool) -> dict[str, Any]:
    """How the table asks for its pages. `is_spelled_out` means that each option has a `data-` attribute of its own."""
    stated = str(options.get("pagesize") or options.get("limit") or "")
    size = int(stated) if stated.isdecimal() and 1 < int(stated) < 10_000 else DEFAULT_PAGE_SIZE
    method = str(options.get("method", "")).lower()
    if is_spelled_out:
        is_form = "urlencoded" in str(options.get("contenttype", ""))
        send = "get" if method != "post" else "post" if is_form else "json"
        if options.get("sidepagination") != "server" or not _is_on(options, "pagination"):
            return {"send": send}
        if options.get("queryparamstype", "limit") != "limit":
            return {"send": send, "fields": {"pageSize": str(size)}, "paging": Paging(field="pageNumber")}
        return {"send": send, "fields": {"limit": str(size)}, "paging": Paging(field="offset", first=0, step=size)}
    if _is_on(options, "page"):
        send = "post" if method == "post" else "get"
        return {"send": send, "fields": {"limit": str(size)}, "paging": Paging(field="page")}
    send = "get" if method == "get" or (not method and "page" in options) else "post"
    paged = {"fields": {"rows": str(size)}, "paging": Paging(field="page")} if _is_on(options, "pagination") else {}
    return {"send": send, **paged}


def _is_on(options: Mapping[str, Any], name: str) -> bool:
    return str(options.get(name, False)).lower() != "false"


def _options(element: Element) -> dict[str, Any]:
    """The element's attributes and the options listed inside any of them, named without `data-`, dashes or capitals."""
    options: dict[str, Any] = {}
    for name, text in ((str(name), str(text)) for name, text in element.items()):
        is_list = name != "style" and _OPTION_LIST.match(text)
        listed = read_json(text if text.lstrip().startswith("{") else f"{{{text}}}") if is_list else None
        options |= listed if isinstance(listed, dict) else {name.removeprefix("data-"): text}
    return {name.replace("-", "").lower(): value for name, value in options.items()}


def _formatted(column: Mapping[str, Any], key: str, clicker: Clicker) -> str | None:
    """The markup of a column's cell, with a mark in place of each value of the row. None if it cannot be worked out."""
    formatter = next((str(column[name]).strip() for name in _FORMATTERS if column.get(name)), None)
    if formatter is None:
        return _mark(key) if key else ""
    if not _NAME.fullmatch(formatter):
        return None
    probe = _PROBE.format(formatter=formatter, key=json.dumps(key))
    if not clicker.scripts.written_by(probe):
        clicker.load_script_files()
    return clicker.scripts.written_by(probe) or None


def _mark(key: str) -> str:
    return f"GLEANERY_{key}_KEY"


def _plain(url: str) -> str:
    """The address as a template in which no brace is taken for a key."""
    return url.replace("{", "{{").replace("}", "}}")
