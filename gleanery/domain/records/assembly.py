"""From a site's pages, depth first, to sightings of records that know their parents."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from gleanery.crawl.reading import Role
from gleanery.domain.columns.matcher import TableMatch, TableMatcher
from gleanery.domain.records.drafts import Plan
from gleanery.domain.records.hints import Hints
from gleanery.domain.records.lineage import Lineage
from gleanery.domain.records.pages import TablePage
from gleanery.domain.records.placing import Placed, Placer
from gleanery.domain.records.registry import Record, Registry, Row
from gleanery.domain.records.scope import Scope
from gleanery.domain.records.strays import Stray, strays_of
from gleanery.domain.sighting import Sighting
from gleanery.project.domain import Domain
from gleanery.project.partition import Partition
from gleanery.tables.model import WebTable
from gleanery.text.normal import fold_key

_NUMBERING = re.compile(r"\d+|(?<![a-z])[a-z](?![a-z])|[一二三四五六七八九十]+")


@dataclass(slots=True)
class _Frame:
    """A page on the way to the current one."""

    entry: Scope
    scope: Scope
    tables: list[Placed]


class Assembler:
    """Makes one partition's records. `on_table` hears of every table, with its match, context entity and URL."""

    def __init__(
        self,
        domain: Domain,
        partition: Partition,
        on_table: Callable[[WebTable, TableMatch, str | None, str], object],
        on_stray: Callable[[Stray], object],
    ) -> None:
        self._domain, self._on_table, self._on_stray = domain, on_table, on_stray
        self._zone = ZoneInfo(partition.site.timezone)
        self._matcher = TableMatcher(domain, partition.site.labels)
        self._registries = {entity: Registry(domain, entity, partition) for entity in domain.entities}
        self._hints = Hints(domain)

    def survey(self, index_pages: Iterable[TablePage]) -> None:
        """Find top-level twins ahead of time, so that their ids do not depend on which page of a list comes first."""
        lists: dict[tuple[str, tuple[str, ...]], list[Row]] = defaultdict(list)
        for page in index_pages:
            for table in _tables(page):
                plan = self._plan(self._matcher.match(table), page) if table.kind == "list" else None
                if plan and (registry := self._registries[plan.entity]).is_root and not registry.is_leaf:
                    rows = (Row(None, draft, registry.maker.keys(draft)) for draft in map(plan.read, table.rows))
                    lists[plan.entity, plan.labels] += (row for row in rows if row.keys.complete)
        for (entity, labels), all_rows in sorted(lists.items(), key=lambda item: -len(item[1])):
            self._registries[entity].separate(all_rows, labels)

    def sightings(self, pages: Iterable[TablePage]) -> Iterator[Sighting]:
        way: list[_Frame] = []
        for page in pages:
            before = way[page.depth] if page.is_continued else None
            del way[page.depth :]
            entry = before.entry if before else self._enter(way[-1], page) if way else Scope()
            tables = self._match(page, entry)
            # A list's later pages may not repeat the detail that heads its first.
            is_headless = not any(each.plan and each.is_detail for each in tables)
            scope = before.scope if before and is_headless else entry
            lineage = Lineage(self._domain, self._registries, page)
            scope = Placer(self._domain, self._registries, self._hints, lineage).place(scope, tables)
            if page.role is Role.PART and way and page.link_row is None:
                way[-1].scope = scope  # one frame may head the next
            way.append(_Frame(replace(entry, trusted=scope.trusted), scope, tables))
            if not page.is_repeat:
                for stray in strays_of(page, tables):
                    self._on_stray(stray)
            yield from lineage.sightings

    def _match(self, page: TablePage, scope: Scope) -> list[Placed]:
        """A page met before has given its lists, and only describes one more record."""
        placed: list[Placed] = []
        context = scope.entity
        for table in _tables(page):
            outer = None if table.parent is None else placed[table.parent].plan
            entity = outer.entity if outer else context
            placed.append(one := Placed(table, None))
            if not table.rows or (page.is_repeat and not one.is_detail):
                continue
            match = self._matcher.match(table, entity)
            one.plan = self._plan(match, page)
            if not page.is_repeat:
                self._on_table(table, match, entity, page.url)
            if match.entity and one.is_detail and context in (None, *self._domain.ancestors(match.entity)):
                context = match.entity
        return placed

    def _plan(self, match: TableMatch, page: TablePage) -> Plan | None:
        """The clock is the page's last change, so that 昨天 does not move while the page stands still."""
        return Plan(self._domain, match.entity, match, page.changed_at.astimezone(self._zone)) if match.entity else None

    def _enter(self, parent: _Frame, page: TablePage) -> Scope:
        """The scope at the top of a page, from the link that leads to it."""
        if page.role is Role.EXPLORE:
            return Scope()
        scope, text = parent.scope, page.link_text
        if page.link_table is not None and page.link_row is not None:
            placed, row = parent.tables[page.link_table], page.link_row
            scope, record = placed.scopes[row], placed.records[row]
            if record and not placed.is_detail:
                return self._enter_record(scope, record, text, is_its_own=not page.is_repeat)
            if not placed.is_detail:
                scope = replace(scope, names=(*scope.names, self._hints.row_name(placed.table.rows, row, text)))
        elif page.role is Role.PART:
            return scope
        elif page.role is Role.RECORD:
            scope = replace(scope, names=(*scope.names, self._hints.as_name(text)))
        words = (*scope.words, text)
        scope = replace(scope, origin=scope.subject, is_from_row=False, words=words, trusted=frozenset())
        return scope.without(self._domain, self._left_by_tab(scope, text))

    def _enter_record(self, scope: Scope, record: Record, text: str, is_its_own: bool) -> Scope:
        scope = scope.with_record(self._domain, record).without(self._domain, self._contradicted(scope, record))
        is_cell = record.parent is not None and any(text == fact.text for fact in record.facts.values())
        return Scope(scope.records, record, record, is_its_own, words=() if is_cell else (text,))

    def _contradicted(self, scope: Scope, record: Record) -> set[str]:
        """The entities in scope that a row says it does not belong to, as in a list of the newest on every page."""
        ours = self._hints.references(record.entity, scope.records.values())
        texts = {
            name: (fold_key(fact.text), fold_key(record.facts.get(name, fact).text)) for name, fact in ours.items()
        }
        return {
            target
            for target, name in self._domain.entities[record.entity].references.items()
            if name in texts and texts[name][0] not in texts[name][1] and texts[name][1] not in texts[name][0]
        }

    def _left_by_tab(self, scope: Scope, text: str) -> set[str]:
        """A tab that mentions another number than that of the record in scope leads to a sibling."""
        return {
            entity
            for entity, facts in self._hints.mentions(scope, [text], "link").items()
            for name, fact in facts.items()
            if (record := scope.records.get(entity))
            and name in record.parts
            and _NUMBERING.findall(record.parts[name])[-1:] != _NUMBERING.findall(fold_key(fact.text))[-1:]
        }


def _tables(page: TablePage) -> Iterator[WebTable]:
    """The page's tables, with every row as wide as its labels."""
    for table in map(WebTable.from_stored, page.tables):
        width = len(table.labels) if table.labels else max(map(len, table.rows), default=0)
        if any(len(row) != width for row in table.rows):
            table.rows = [(row + [""] * width)[:width] for row in table.rows]
        yield table
