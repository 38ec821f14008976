"""Reading a JSON response: its tables and links."""

from collections.abc import Iterator, Sequence
from typing import Any

from gleanery.crawl.navigation.endpoints import endpoint_of, first_request, next_request, row_link
from gleanery.crawl.navigation.page_numbers import page_number, with_page_number
from gleanery.crawl.reading import Link, PageKind, Reading, Role, Snapshot
from gleanery.crawl.request import Request
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.links import is_download, resolve
from gleanery.project.navigation_settings import Endpoint
from gleanery.project.site import Site
from gleanery.readers.tables.json_tables import stated_total, tables_in, value_at
from gleanery.readers.tables.json_words import in_words
from gleanery.tables.model import WebTable

_ADDRESS_KEYS = ("url", "href", "link", "detailurl", "detail_url")


def read_answer(value: Any, snapshot: Snapshot, site: Site, start_url: str) -> Reading:
    endpoints = site.endpoints
    name = endpoint_of(snapshot.request, endpoints, start_url)
    endpoint = endpoints[name] if name else None
    if failure := _failure(value, endpoint):
        return Reading(PageKind.UNREADABLE, note=failure)
    tables = tables_in(value_at(value, endpoint.rows) if endpoint and endpoint.rows else value, name)
    count = max((len(table.rows) for table in tables if table.kind == "list" and table.parent is None), default=0)
    total = stated_total(value, endpoint.total if endpoint else None)
    children = [child for child in endpoints.values() if name and child.for_each == name]
    links = [*_child_links(tables, children, start_url), *_row_links(tables, endpoint, snapshot.url, start_url)]
    if count and (following := _next_page(snapshot.request, endpoint, count, total)):
        links.append(Link(following, Role.PAGER, "the endpoint's next page"))
    fingerprint = data_fingerprint(total, [table.rows for table in tables]) if tables else ""
    if endpoint:
        for table in tables:
            in_words(table, endpoint, site.timezone)
    return Reading(
        PageKind.DETAIL if tables and not count else PageKind.LIST if endpoint or count else PageKind.OTHER,
        tuple(links),
        {"tables": [table.to_stored() for table in tables]} if tables else {},
        fingerprint,
        record_count=count,
        stated_total=total if count else None,
    )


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
    said = next((f" It says: {value[key]!s:.80}" for key in ("msg", "message", "error") if value.get(key)), "")
    code = str(value.get("code", value.get("status", "")))
    has_failed = value.get("success") is False or (len(code) == 3 and code[0] in "45" and code.isdecimal())
    if has_failed and not any(isinstance(inner, list | dict) and inner for inner in value.values()) and len(value) < 7:
        return f"the service reports a failure.{said}"
    if endpoint and endpoint.rows:
        holder, _, key = endpoint.rows.rpartition(".")
        around = value_at(value, holder) if holder else value
        if not isinstance(around, dict) or key not in around:
            return (
                f"the answer has no `{endpoint.rows}`; its keys are {', '.join(list(value)[:10])}. Check `rows`.{said}"
            )
    return None


def _child_links(tables: Sequence[WebTable], children: Sequence[Endpoint], base: str) -> Iterator[Link]:
    lists = [(index, table) for index, table in enumerate(tables) if table.kind == "list"]
    for child in children:
        for index, table in lists or enumerate(tables):  # the first table that has the keys
            rows = (dict(zip(table.labels or (), cells, strict=True)) for cells in table.rows)
            requests = [first_request(child, base, {key: text for key, text in row.items() if text}) for row in rows]
            if any(requests):
                yield from (
                    Link(request, Role.RECORD, "", index, row) for row, request in enumerate(requests) if request
                )
                break


def _next_page(request: Request, endpoint: Endpoint | None, count: int, total: int | None) -> Request | None:
    if endpoint:
        following, before = next_request(endpoint, request) or (None, 0)
    elif asked := page_number(request):
        following, before = with_page_number(request, asked[0], asked[1] + 1), max(asked[1] - 1, 0)
    else:
        return None
    # No earlier page was shorter than this one. A total that equals one page's rows may count only that page.
    is_last = total is not None and total != count and (before + 1) * count >= total
    return None if is_last else following
