"""Reading a service's response: its tables and links."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gleanery.crawl.navigation.endpoints import endpoint_of, first_request, needed_keys, row_link
from gleanery.crawl.navigation.service_paging import ServicePage, service_page
from gleanery.crawl.reading import Link, PageKind, Reading, Role, Snapshot
from gleanery.crawl.request import Request
from gleanery.messages import Message, sentences
from gleanery.omissions import report_omission
from gleanery.page.embedded import record_arrays
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.links import is_download, resolve
from gleanery.project.navigation_settings import Endpoint, leaves
from gleanery.project.site import Site
from gleanery.readers.tables.json_tables import tables_in, value_at, with_keyed_rows
from gleanery.readers.tables.json_words import in_words
from gleanery.tables.model import WebTable

_ADDRESS_KEYS = ("url", "href", "link", "detailurl", "detail_url")
_ROW_MARKUP = re.compile(r"\s*<(?=[a-z!]).*?(?:(?<=<)|<)(?:tr|li|dl|div)\b", re.IGNORECASE | re.DOTALL)
_BARE_ROWS = re.compile(r"\s*<(?:tr|tbody|thead)\b", re.IGNORECASE)
_HTML = "text/html; charset=utf-8"
_CELL = re.compile(r"<td\b", re.IGNORECASE)


def read_answer(
    value: Any, snapshot: Snapshot, site: Site, start_url: str, read_markup: Callable[[Snapshot], Reading]
) -> Reading:
    """`read_markup` reads the HTML that some services send in place of rows."""
    name, endpoint = _asked_endpoint(snapshot.request, site, start_url)
    if failure := _failure(value, endpoint):
        return Reading(PageKind.UNREADABLE, note=failure)
    value = with_keyed_rows(value, endpoint.rows if endpoint else None)
    rows = value_at(value, endpoint.rows) if endpoint and endpoint.rows else value
    if markup := _markup(rows, endpoint):
        reading = read_markup(replace(snapshot, body=markup.encode(errors="replace"), content_type=_HTML))
        if reading.record_count:
            return as_answer(replace(reading, structure=b""), snapshot, site, start_url, value)
    tables = tables_in(rows, name)
    sent = {key for table in tables if table.kind == "list" for key in table.labels or ()}
    if endpoint and endpoint.strict and endpoint.rows and endpoint.labels and sent and sent.isdisjoint(endpoint.labels):
        return Reading(PageKind.UNREADABLE, note=Message("reading.no_labelled_keys"))
    count = max((len(table.rows) for table in tables if table.kind == "list" and table.parent is None), default=0)
    keys = [key for table in tables for key in table.labels or ()]
    if count and endpoint and endpoint.strict and endpoint.labels and endpoint.labels.keys().isdisjoint(keys):
        return Reading(PageKind.UNREADABLE, note=Message("reading.other_keys", keys=", ".join(keys[:10])))
    if not count and endpoint and endpoint.paging:
        tables = []  # what is left of an empty page is its envelope
    links = (
        *_child_links(tables, _children(name, site), start_url),
        *_row_links(tables, endpoint, snapshot.url, start_url),
    )
    kind = PageKind.DETAIL if tables and not count else PageKind.LIST if endpoint or count else PageKind.OTHER
    page = service_page(value, snapshot, endpoint, count) if kind is PageKind.LIST else None
    fingerprint = data_fingerprint(page and page.total, [table.rows for table in tables]) if tables else ""
    if endpoint:
        for table in tables:
            in_words(table, endpoint, site.timezone)
    reading = Reading(kind, links, {"tables": [table.to_stored() for table in tables]} if tables else {}, fingerprint)
    return _paged(replace(reading, record_count=count), page) if page else reading


def as_answer(reading: Reading, snapshot: Snapshot, site: Site, start_url: str, value: Any = None) -> Reading:
    """The reading of HTML that a service sent, with its paging and children. `value` is the JSON around it, if any."""
    name, endpoint = _asked_endpoint(snapshot.request, site, start_url)
    if children := _children(name, site):
        tables = [WebTable.from_stored(stored) for stored in reading.extraction.get("tables", [])]
        reading = replace(reading, links=(*reading.links, *_child_links(tables, children, start_url, reading.links)))
    if value is None and not (endpoint and endpoint.paging and reading.record_count):
        return reading
    page = service_page(value, snapshot, endpoint, reading.record_count)
    own_pager = [link for link in reading.links if link.role is Role.PAGER]
    if own_pager and not (value is not None and (page.following or page.total is not None)):
        return reading
    return _paged(replace(reading, links=tuple(link for link in reading.links if link not in own_pager)), page)


def _paged(reading: Reading, page: ServicePage) -> Reading:
    onward = (Link(request, Role.PAGER, "the endpoint's next page") for request in page.following)
    total = reading.stated_total if page.total is None else page.total
    return replace(reading, links=(*reading.links, *onward), stated_total=total, pager=page.position, note=page.note)


def _asked_endpoint(request: Request, site: Site, start_url: str) -> tuple[str | None, Endpoint | None]:
    if request.declaration:
        return None, Endpoint.model_validate_json(request.declaration)
    name = endpoint_of(request, site.endpoints, start_url)
    return name, site.endpoints[name] if name else None


def _children(name: str | None, site: Site) -> dict[str, Endpoint]:
    return {own: child for own, child in site.endpoints.items() if name and child.for_each == name}


def _markup(rows: Any, endpoint: Endpoint | None) -> str | None:
    """The HTML of an answer without records. Bare rows get a header from the labels of columns `0`, `1` and so on."""
    if next(record_arrays(rows), None) or isinstance(rows, list):
        return None
    texts = [text for _, text in leaves(rows) if isinstance(text, str) and _ROW_MARKUP.match(text)]
    if not texts or not _BARE_ROWS.match(markup := max(texts, key=len)):
        return max(texts, key=len, default=None)
    labels = endpoint.labels if endpoint else {}
    width = len(_CELL.findall(markup.lower().partition("</tr")[0])) if labels else 0
    header = "".join(f"<th>{escape(labels.get(str(column), ''))}</th>" for column in range(width))
    return f"<table><tr>{header}</tr>{markup}</table>" if header else f"<table>{markup}</table>"


def address_links(tables: Sequence[WebTable], base: str) -> Iterator[Link]:
    """Links from the rows of JSON that give their page's address."""
    for index, table in enumerate(tables):
        columns = [column for column, key in enumerate(table.labels or ()) if key.lower() in _ADDRESS_KEYS]
        for row, cells in enumerate(table.rows if columns and table.pattern.startswith("json:") else ()):
            if cells[columns[0]] and (url := resolve(base, cells[columns[0]])) and not is_download(url):
                yield Link(Request(url), Role.RECORD, "", index, row)


def _row_links(tables: Sequence[WebTable], endpoint: Endpoint | None, url: str, start_url: str) -> Iterator[Link]:
    if endpoint is None or endpoint.link is None:
        yield from () if endpoint and endpoint.strict else address_links(tables, url)
        return
    for index, table in enumerate(tables):
        for row, cells in enumerate(table.rows if table.kind == "list" else ()):
            texts = {key: text for key, text in zip(table.labels or (), cells, strict=True) if text}
            if request := row_link(endpoint.link, start_url, texts):
                yield Link(request, Role.RECORD, "", index, row)


def _failure(value: Any, endpoint: Endpoint | None) -> str | None:
    """The error that a service reports inside a 200 response. Read as an empty list, it would mark records gone."""
    if not isinstance(value, dict):
        return None
    words = next((str(value[key])[:80] for key in ("msg", "message", "error") if value.get(key)), "")
    said = words and Message("reading.service_says", words=words.encode(errors="replace").decode())
    code = str(value.get("code", value.get("status", "")))
    has_failed = value.get("success") is False or (len(code) == 3 and code[0] in "45" and code.isdecimal())
    if has_failed and not any(isinstance(inner, list | dict) and inner for inner in value.values()) and len(value) < 7:
        return sentences([Message("reading.service_failed"), said])
    if endpoint and endpoint.rows:
        holder, _, key = endpoint.rows.rpartition(".")
        around = value_at(value, holder) if holder else value
        if not isinstance(around, dict) or key not in around:
            return sentences([Message("reading.no_rows", rows=endpoint.rows, keys=", ".join(list(value)[:10])), said])
    return None


def _child_links(
    tables: Sequence[WebTable], children: Mapping[str, Endpoint], base: str, own_links: Sequence[Link] = ()
) -> Iterator[Link]:
    """A row's keys are its columns and, in HTML, the parameters of its own link."""
    lists = [(index, table) for index, table in enumerate(tables) if table.kind == "list"]
    linked = {(link.table, link.row): dict(parse_qsl(urlsplit(link.request.url).query)) for link in own_links}
    for name, child in children.items():
        for index, table in lists or enumerate(tables):  # the first table that has the keys
            rows = (
                linked.get((index, row), {})
                | {key: text for key, text in zip(table.labels or (), cells, strict=False) if text}
                for row, cells in enumerate(table.rows)
            )
            own = set(child.dollar_names).intersection(table.labels or ())  # left blank, these are no variables
            requests = [first_request(child, base, row, name) if own <= row.keys() else None for row in rows]
            if any(requests):
                yield from (
                    Link(request, Role.RECORD, "", index, row) for row, request in enumerate(requests) if request
                )
                break
        else:
            is_blank = any(set(needed_keys(child)) <= set(table.labels or ()) for table in tables)
            if any(table.rows for _, table in lists) and not is_blank:
                keys = [f"`{key}`" for key in needed_keys(child)]
                report_omission(Message("reading.not_asked", name=name, keys=keys))
