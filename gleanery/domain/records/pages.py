"""The input of record assembly: a page's tables and its position in the site."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import urlencode

from gleanery.crawl.reading import Link, Reading, Role, Visit
from gleanery.crawl.request import Request
from gleanery.tables.model import WebTable


class TablePage(NamedTuple):
    """Pages come depth first, so a page's parent is the latest one with `depth - 1`."""

    snapshot: str
    url: str
    depth: int
    role: Role
    link_text: str
    link_table: int | None
    link_row: int | None
    is_index: bool
    """No record's link lies on the way here."""
    is_continued: bool
    """A later page of a pager."""
    is_repeat: bool
    fetched_at: datetime
    changed_at: datetime
    tables: list[dict[str, Any]]
    """Stored web tables."""


PageSource: TypeAlias = Callable[[bool], Iterable[TablePage]]
"""Gives a site's pages anew on each call; with True, only the index pages."""


def web_tables(page: TablePage) -> Iterator[WebTable]:
    """The page's tables, with every row as wide as its labels."""
    for table in map(WebTable.from_stored, page.tables):
        width = len(table.labels) if table.labels else max(map(len, table.rows), default=0)
        if any(len(row) != width for row in table.rows):
            table.rows = [(row + [""] * width)[:width] for row in table.rows]
        yield table


def table_pages(visits: Iterable[Visit]) -> Iterator[TablePage]:
    way: list[Link] = []
    for visit in visits:
        link = visit.link
        is_continued = visit.depth < len(way) and way[visit.depth] == link
        way[visit.depth :] = [link]
        yield TablePage(
            visit.key,
            visit.url,
            visit.depth,
            link.role,
            link.text,
            link.table,
            link.row,
            all(step.role is not Role.RECORD for step in way),
            is_continued,
            visit.is_repeat,
            visit.fetched_at,
            visit.changed_at,
            _with_row_links(visit.reading),
        )


def _with_row_links(reading: Reading) -> list[dict[str, Any]]:
    tables = list(reading.extraction.get("tables", []))
    found: dict[int, list[list[str]]] = {}
    for link in reading.links:
        if link.role is Role.RECORD and link.table is not None and link.row is not None:
            if link.table not in found:
                found[link.table] = [[] for _ in tables[link.table]["rows"]]
                tables[link.table] = tables[link.table] | {"row_links": found[link.table]}
            found[link.table][link.row].append(_address(link.request))
    return tables


def _address(request: Request) -> str:
    """A postback names a row's position and not its record, so it has no address."""
    if request.origin:
        return ""
    return (
        f"{request.url}{'&' if '?' in request.url else '?'}{urlencode(request.form)}" if request.form else request.url
    )
