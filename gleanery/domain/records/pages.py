"""The input of record assembly: a page's tables and its position in the site."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from gleanery.crawl.reading import Link, Role, Visit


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
            visit.reading.extraction.get("tables", []),
        )
