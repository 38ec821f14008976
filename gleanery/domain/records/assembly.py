"""Walking a site's pages depth first, and making sightings of records linked to their parents."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from gleanery.crawl.reading import Role
from gleanery.domain.columns.matcher import TableMatch, shared_matcher
from gleanery.domain.records.details import place_detail, place_sole_details, read_details
from gleanery.domain.records.drafts import RowPlan
from gleanery.domain.records.key_hints import KeyHints
from gleanery.domain.records.lineage import Lineage
from gleanery.domain.records.link_context import LinkContext
from gleanery.domain.records.lists import place_list, settle
from gleanery.domain.records.own_pages import as_detail_if_own_row, label_own_number
from gleanery.domain.records.pages import PageSource, TablePage, web_tables
from gleanery.domain.records.placed_table import PlacedTable
from gleanery.domain.records.registry import RecordRegistry, RecordRow
from gleanery.domain.records.row_addresses import row_addresses
from gleanery.domain.records.scope import RecordScope
from gleanery.domain.records.site_evidence import SiteEvidence
from gleanery.domain.records.table_context import TableContext
from gleanery.domain.records.unassigned_cells import UnassignedCell, unassigned_cells_of
from gleanery.domain.sighting import Sighting
from gleanery.project.domain import Domain
from gleanery.project.partition import Partition
from gleanery.tables.model import WebTable


@dataclass(slots=True)
class _Frame:
    """An ancestor of the current page in the walk."""

    page: TablePage
    entry: RecordScope
    scope: RecordScope
    tables: list[PlacedTable]
    held: list[TablePage] = field(default_factory=list)
    """Pages that the rows of a waiting table lead to."""


class Assembler:
    """Makes one partition's records. `on_table` is called with each table, its match, context entity and URL."""

    def __init__(
        self,
        domain: Domain,
        partition: Partition,
        on_table: Callable[[WebTable, TableMatch, str | None, str], object],
        on_unassigned: Callable[[UnassignedCell], object],
    ) -> None:
        self._domain, self._on_table, self._on_unassigned = domain, on_table, on_unassigned
        self._zone = ZoneInfo(partition.site.timezone)
        self._matcher = shared_matcher(domain, partition.site.labels)
        self._registries = {entity: RecordRegistry(domain, entity, partition) for entity in domain.entities}
        self._hints = KeyHints(domain)
        self._link_context = LinkContext(domain, self._hints)
        self._table_context = TableContext(domain, self._matcher)
        self._evidence = SiteEvidence(domain, self._matcher)
        self._last_plans: dict[str, RowPlan] = {}

    def survey(self, pages: PageSource) -> None:
        """Learn from the whole site what single pages leave open, before any record is made."""
        self._evidence.learn(pages)
        self._separate_roots(pages(True))

    def _separate_roots(self, index_pages: Iterable[TablePage]) -> None:
        """Find top-level records with duplicate keys first, so that ids do not depend on the order of list pages."""
        lists: dict[tuple[str, tuple[str, ...]], list[RecordRow]] = defaultdict(list)
        for page in index_pages:
            for number, table in enumerate(web_tables(page)):
                is_list = table.kind == "list" and table.rows
                plan = self._plan(self._match_table(page, number, table, None, None), page) if is_list else None
                if plan and (registry := self._registries[plan.entity]).is_root and not registry.is_leaf:
                    drafts = zip(map(plan.read, table.rows), row_addresses(table), strict=True)
                    rows = (RecordRow(None, draft, registry.maker.keys(draft), address) for draft, address in drafts)
                    lists[plan.entity, plan.labels] += (row for row in rows if row.keys.complete)
        for (entity, labels), all_rows in sorted(lists.items(), key=lambda item: -len(item[1])):
            self._registries[entity].separate(all_rows, labels)

    def sightings(self, pages: Iterable[TablePage]) -> Iterator[Sighting]:
        return self._descend(pages, [])

    def _descend(self, pages: Iterable[TablePage], way: list[_Frame]) -> Iterator[Sighting]:
        """Process pages that are all descendants of the last page in `way`."""
        top, held_depth = len(way), None
        for page in pages:
            if held_depth is not None and page.depth > held_depth:
                way[-1].held.append(page)
                continue
            before = way[page.depth] if page.is_continued and page.depth < len(way) else None
            yield from self._leave(way, page.depth)
            held_depth = None
            if len(way) > top and page.link_table is not None and way[-1].tables[page.link_table].is_waiting:
                way[-1].held.append(page)
                held_depth = page.depth
            else:
                yield from self._read(page, way, before)
        yield from self._leave(way, top)

    def _read(self, page: TablePage, way: list[_Frame], before: _Frame | None) -> list[Sighting]:
        entry = (
            before.entry
            if before
            else self._link_context.scope(way[-1].scope, way[-1].tables, page)
            if way
            else RecordScope()
        )
        tables = self._match(page, entry)
        # A list's later pages may not repeat the detail that heads its first.
        is_headless = not any(each.plan and each.is_detail for each in tables)
        lineage = Lineage(self._domain, self._registries, self._hints, page)
        scope = _place(lineage, before.scope if before and is_headless else entry, tables)
        if page.role is Role.PART and way and page.link_row is None:
            way[-1].scope = scope  # one frame may head the next
        if scope.trusted != entry.trusted:
            entry = replace(entry, trusted=scope.trusted)
        way.append(_Frame(page, entry, scope, tables))
        return lineage.sightings

    def _leave(self, way: list[_Frame], depth: int) -> Iterator[Sighting]:
        """Finish the pages at this depth and below."""
        while len(way) > depth:
            frame = way[-1]
            if waiting := [(each, each.plan) for each in frame.tables if each.plan and each.is_waiting]:
                lineage = Lineage(self._domain, self._registries, self._hints, frame.page)
                for placed, plan in waiting:
                    settle(lineage, placed, plan)
                yield from lineage.sightings
                if not any(placed.is_waiting for placed, _ in waiting):
                    yield from self._descend(frame.held, way)
            if not frame.page.is_repeat:
                for unassigned in unassigned_cells_of(frame.page, frame.tables):
                    self._on_unassigned(unassigned)
            way.pop()

    def _match(self, page: TablePage, scope: RecordScope) -> list[PlacedTable]:
        """Match a page's tables. On a page seen before, lists are skipped and only its detail is used."""
        placed: list[PlacedTable] = []
        context = scope.entity
        for number, table in enumerate(web_tables(page)):
            as_detail_if_own_row(table, page.url)
            outer = None if table.parent is None else placed[table.parent]
            entity = outer.plan.entity if outer and outer.plan else context
            placed.append(one := PlacedTable(table, None))
            if not table.rows or (page.is_repeat and not one.is_detail):
                continue
            match = self._match_table(page, number, table, entity, outer.table if outer and not outer.plan else None)
            one.plan = self._plan(match, page)
            one.referrer_plans = self._referrer_plans(table, match, page)
            if not page.is_repeat:
                self._on_table(table, match, entity, page.url)
            if match.entity and one.is_detail and context in (None, *self._domain.ancestors(match.entity)):
                context = match.entity
        return placed

    def _match_table(
        self, page: TablePage, number: int, table: WebTable, context: str | None, unknown_outer: WebTable | None
    ) -> TableMatch:
        self._evidence.add_labels(table)
        self._table_context.complete(table, context, unknown_outer)
        match = self._matcher.match(table, context, self._evidence.entity_of(page, number))
        subject = context or match.entity
        if subject and label_own_number(self._domain, table, match, subject, page.url):
            match = self._matcher.match(table, context, subject)
        elif self._evidence.ancestors.complete(table, match):
            match = self._matcher.match(table, context, match.entity)
        self._evidence.note_dates(table, match)
        return match

    def _referrer_plans(self, table: WebTable, match: TableMatch, page: TablePage) -> list[RowPlan]:
        """Plans for the entities that refer to a list's entity, and whose key is one of its columns."""
        if table.kind != "list" or match.entity is None:
            return []
        shown = {column.attribute for column in match.columns if not column.is_guess}
        names = [
            name for name in self._domain.referrers(match.entity) if shown >= {*self._domain.entities[name].key[0]}
        ]
        return [plan for name in names if (plan := self._plan(self._matcher.match(table, only=name), page))]

    def _plan(self, match: TableMatch, page: TablePage) -> RowPlan | None:
        """The row plan for a table. Relative dates such as 昨天 count from the page's last change."""
        if match.entity is None:
            return None
        plan = self._last_plans.get(match.entity)
        if plan is None or plan.match is not match or plan.has_clock:
            plan = RowPlan(
                self._domain, match.entity, match, page.changed_at.astimezone(self._zone), self._evidence.day_first
            )
            self._last_plans[match.entity] = plan
        return plan


def _place(lineage: Lineage, scope: RecordScope, tables: list[PlacedTable]) -> RecordScope:
    """Place a page's tables, and return the scope of what the page links to."""
    details = read_details(lineage, tables)
    scope = place_sole_details(lineage, scope, [each for each in details.values() if not each.is_serial])
    for placed in tables:
        if placed not in details:
            scope = place_list(lineage, scope, placed, tables)
        elif details[placed].is_serial:
            scope = place_detail(lineage, scope, details[placed])
    return scope
