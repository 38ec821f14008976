"""Answering a search, from the index and, for records that are only numbered, from the warehouse."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from gleanery.project.folder import Project
from gleanery.project.names import several
from gleanery.search.hits import Filters, Order, Results
from gleanery.search.index import FIRST_ARTICLE, index_path, open_index
from gleanery.search.numbered_records import NumberedRecord, NumberedSearch
from gleanery.search.query import parse_query
from gleanery.search.ranking import MAX_RANKED, rank, read_hit
from gleanery.text.normal import encodable

PAGE_SIZE = 20


def search(
    project: Project,
    typed: str,
    filters: Filters = Filters(),  # noqa: B008 - frozen
    offset: int = 0,
    limit: int = PAGE_SIZE,
    order: Order = "relevance",
) -> Results:
    """One page of hits. Any text is a valid query, and a blank one lists the newest that the filters allow."""
    query, filters = parse_query(typed), _tidied(filters)
    is_listing = not typed.strip() and filters != Filters()
    if not (query.wanted or is_listing) or not index_path(project.data).exists():
        return Results()
    zone, offset = ZoneInfo(project.timezone), max(0, offset)
    with open_index(project.data) as index:
        index.execute("begin")  # what is ranked must still be there when it is read
        ranking = rank(index, query, filters, order, zone, datetime.now(UTC))
        numbered = NumberedSearch(project, index, filters, zone)
        has_records = any(number < FIRST_ARTICLE for number in ranking.numbers)
        rows = numbered.find(typed, has_records)
        found: list[int | NumberedRecord] = [*ranking.numbers, *rows] if has_records else [*rows, *ranking.numbers]
        hits = [
            read_hit(index, one, query, zone, ranking.copies[one] or 1)
            if isinstance(one, int)
            else numbered.hit(one, typed)
            for one in found[offset : offset + max(0, limit)]
        ]
    return Results(hits, len(found), ranking.is_capped or len(rows) >= MAX_RANKED)


def _tidied(filters: Filters) -> Filters:
    """The filters without a form's blank values, and without a terminal's bytes that are not text."""
    kind = encodable((filters.kind or "").strip()) or None
    site, city, topic = (
        tuple(encodable(name.strip()) for name in several(names) if name.strip()) or None
        for names in (filters.site, filters.city, filters.topic)
    )
    return replace(filters, kind=kind, site=site, city=city, topic=topic)
