"""Answering a search, from the index and, for records that are only numbered, from the warehouse."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.names import several
from gleanery.project.yaml_file import suggest
from gleanery.search.hits import PRODUCT, Filters, Hit, Order, Results
from gleanery.search.index import FIRST_ARTICLE, SearchIndex, index_path, open_index
from gleanery.search.mentions import Mentions, count_mentions
from gleanery.search.numbered_records import NumberedRecord, NumberedSearch
from gleanery.search.query import Query, parse_query
from gleanery.search.ranking import MAX_RANKED, rank, read_hit
from gleanery.text.normal import encodable
from gleanery.text.query_syntax import without_site_terms

PAGE_SIZE = 20
MAX_EXPORTED = 50_000  # each needs its snippet, so this many take about a minute


def search(
    project: Project,
    typed: str,
    filters: Filters = Filters(),  # noqa: B008 - frozen
    offset: int = 0,
    limit: int = PAGE_SIZE,
    order: Order = "relevance",
) -> Results:
    """One page of hits. A blank query lists the newest that the filters allow; a malformed one raises `QueryError`."""
    if not (asked := _interpret(project, typed, filters)):
        return Results()
    offset = max(0, offset)
    with open_index(project.data) as index:
        found = _Matches(project, index, typed, *asked, order)
        hits = [found.hit(one) for one in found.matches[offset : offset + max(0, limit)]]
    return Results(hits, len(found.matches), found.is_capped)


def all_hits(project: Project, typed: str, filters: Filters, order: Order) -> Iterator[Hit]:
    """Every hit, with reprints not folded. Raises if there are too many, so that no export is cut short."""
    if asked := _interpret(project, typed, filters):
        with open_index(project.data) as index:
            found = _Matches(project, index, typed, *asked, order, unfolded_limit=MAX_EXPORTED + 1)
            if found.is_capped:
                raise InputError(
                    "query", Message("searching.too_many", max_exported=MAX_EXPORTED, max_ranked=MAX_RANKED)
                )
            yield from map(found.hit, found.matches)


def product_ids(project: Project, typed: str) -> list[str]:
    """Every product of the catalogue that `search` finds, the best first."""
    if not (asked := _interpret(project, typed, Filters(kind=PRODUCT))):
        return []
    with open_index(project.data) as index:
        index.execute("begin")
        ranking = rank(index, *asked, "relevance", UTC, datetime.now(UTC), unfolded_limit=FIRST_ARTICLE)
        select = """
            select source.id from json_each(?) as found
            cross join entry on entry.number = found.value join source using (number)
            where kind = ? order by found.key"""
        return [product_id for (product_id,) in index.execute(select, [str(ranking.numbers), PRODUCT])]


def mentions(project: Project, typed: str, filters: Filters) -> Mentions:
    if not (asked := _interpret(project, typed, filters)):
        return Mentions()
    with open_index(project.data) as index:
        return count_mentions(index, *asked, ZoneInfo(project.timezone))


class _Matches:
    """A query's matches in order, each of which can be read as a hit."""

    def __init__(
        self,
        project: Project,
        index: SearchIndex,
        typed: str,
        query: Query,
        filters: Filters,
        order: Order,
        unfolded_limit: int | None = None,
    ) -> None:
        self._index, self._query, self._zone = index, query, ZoneInfo(project.timezone)
        index.execute("begin")  # what is ranked must still be there when it is read
        self._ranking = ranking = rank(index, query, filters, order, self._zone, datetime.now(UTC), unfolded_limit)
        self._numbered = NumberedSearch(project, index, filters, self._zone)
        has_records = any(number < FIRST_ARTICLE for number in ranking.numbers)
        rows = self._numbered.find(without_site_terms(typed), has_records)
        self.matches: list[int | NumberedRecord] = (
            [*ranking.numbers, *rows] if has_records else [*rows, *ranking.numbers]
        )
        self.is_capped = ranking.is_capped or len(rows) >= MAX_RANKED

    def hit(self, match: int | NumberedRecord) -> Hit:
        if isinstance(match, int):
            return read_hit(self._index, match, self._query, self._zone, self._ranking.copies[match] or 1)
        return self._numbered.hit(match, self._query)


def _interpret(project: Project, typed: str, filters: Filters) -> tuple[Query, Filters] | None:
    """The query, and the filters with the sites that groups and `site:` terms allow. None if nothing can be found."""
    query, filters = parse_query(typed), _tidied(filters)
    if groups := several(filters.group):
        if unknown := [name for name in groups if name not in project.groups]:
            raise InputError("group", project.no_such_group(unknown[0]))
        members = project.sites_in(groups)
        if not (sites := tuple(name for name in members if not filters.site or name in filters.site)):
            return None
        filters = replace(filters, site=sites, group=None)
    if named := (*query.sites, *query.without_sites):
        known = sorted(project.sites)
        if unknown := [name for name in named if name not in known]:
            raise InputError(
                "query", Message("site_file.no_site", name=encodable(unknown[0]), hint=suggest(unknown[0], known))
            )
        if not (sites := tuple(filter(query.allows_site, several(filters.site) or known))):
            return None
        filters = replace(filters, site=sites)
    return (query, filters) if (query.wanted or filters != Filters()) and index_path(project.data).exists() else None


def _tidied(filters: Filters) -> Filters:
    """The filters without a form's blank values, and without a terminal's bytes that are not text."""
    kind = encodable((filters.kind or "").strip()) or None
    site, city, topic, group = (
        tuple(encodable(name.strip()) for name in several(names) if name.strip()) or None
        for names in (filters.site, filters.city, filters.topic, filters.group)
    )
    return replace(filters, kind=kind, site=site, city=city, topic=topic, group=group)
