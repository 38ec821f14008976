"""One page's tables as records, each under the parents that the page and the way to it give."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gleanery.domain.records.drafts import Draft, Plan
from gleanery.domain.records.hints import Given, Hints
from gleanery.domain.records.lineage import Lineage, Rank, with_given
from gleanery.domain.records.registry import Record, Registry, id_of
from gleanery.domain.records.scope import Scope
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable
from gleanery.text.normal import fold_key


@dataclass(slots=True, eq=False)
class Placed:
    """A table, and once it is placed, each row's scope and record. A row without a record is a stray."""

    table: WebTable
    plan: Plan | None
    scopes: list[Scope] = field(default_factory=list)
    records: list[Record | None] = field(default_factory=list)
    is_waiting: bool = False
    """Its page lists several possible parents without saying which one it shows; see `Placer.settle`."""

    @property
    def is_detail(self) -> bool:
        return self.table.kind == "detail" and self.table.parent is None


class Placer:
    def __init__(self, domain: Domain, registries: Mapping[str, Registry], hints: Hints, lineage: Lineage) -> None:
        self._domain, self._registries, self._hints, self._lineage = domain, registries, hints, lineage

    def place(self, scope: Scope, tables: Sequence[Placed]) -> Scope:
        """Place every table, and return the scope of what the page links to.

        A detail holds for the whole page, unless there are several like it: then each heads the tables after it.
        """
        details = {each: self._read_detail(each.plan, each.table) for each in tables if each.plan and each.is_detail}
        serial = self._serial(details)
        for placed in sorted((each for each in details if each not in serial), key=lambda d: self._turn(d, details[d])):
            scope = self._place_detail(scope, placed, details[placed], is_named=False)
        self._fill_references(scope)
        for placed in tables:
            if placed in serial:
                scope = self._place_detail(scope, placed, details[placed], is_named=True)
            elif placed.table.parent is not None:
                self._place_nested(scope, placed, tables[placed.table.parent])
            elif placed not in details:
                peers = [
                    each for each in tables if each.plan and placed.plan and each.plan.labels == placed.plan.labels
                ]
                listed = {each.plan.entity for each in tables if each.plan and not each.is_detail}
                scope = self._place_list(scope, placed, range(len(placed.table.rows)), peers, listed)
        return scope

    def settle(self, placed: Placed) -> bool:
        """Place a waiting table once its page's links are walked, or say that it only repeats one of those pages.

        A page with a selector of parents shows one of them already: the one without a page of its own, if any.
        """
        assert placed.plan
        scope, registry = placed.scopes[0], self._registries[placed.plan.entity]
        parent, *above = self._domain.ancestors(placed.plan.entity)
        parents = self._registries[parent].by_parent[id_of(scope.records.get(above[0])) if above else None]
        unvisited = [each for each in parents if not each.is_visited or len(parents) == 1]
        keys = registry.maker.keys(placed.plan.read(placed.table.rows[0]))
        if len(unvisited) == 1:
            scope = scope.with_record(self._domain, unvisited[0])
        elif keys.complete and any(registry.find(each, keys) for each in parents):
            return False
        placed.is_waiting = False
        self._place_list(scope, placed, range(len(placed.table.rows)))
        return True

    def _read_detail(self, plan: Plan, table: WebTable) -> dict[str, Draft]:
        return {**plan.read_ancestors(table.rows[0]), plan.entity: plan.read(table.rows[0], *table.legend_words[:1])}

    def _serial(self, details: Mapping[Placed, dict[str, Draft]]) -> set[Placed]:
        """Details of one entity that share most labels, and differ in their keys or in what their headings mention."""
        serial = set()
        for one in details:
            for other in details:
                if one.plan and other.plan and one is not other and one.plan.entity == other.plan.entity:
                    ours, theirs = set(one.plan.labels), set(other.plan.labels)
                    is_alike = 2 * len(ours & theirs) > len(ours | theirs)
                    if is_alike and self._identity(one, details[one]) != self._identity(other, details[other]):
                        serial.add(one)
        return serial

    def _identity(self, placed: Placed, drafts: Mapping[str, Draft]) -> object:
        assert placed.plan
        entity = placed.plan.entity
        mentioned = self._hints.mentions(Scope(), [placed.table.name or ""], "heading")[entity]
        return self._registries[entity].maker.keys(Draft(mentioned | drafts[entity].facts)).complete[:1]

    def _turn(self, placed: Placed, drafts: Mapping[str, Draft]) -> tuple[bool, int]:
        """Details that name their record come first, and among them parents."""
        assert placed.plan
        entity = placed.plan.entity
        return not self._registries[entity].maker.keys(drafts[entity]).complete, len(self._domain.ancestors(entity))

    def _place_detail(self, scope: Scope, placed: Placed, drafts: dict[str, Draft], is_named: bool) -> Scope:
        assert placed.plan
        entity = placed.plan.entity
        registry = self._registries[entity]
        is_named = is_named or self._is_another(scope, registry, drafts[entity])
        if is_named or entity not in scope.records:
            given = self._hints.given(scope, entity, placed.table.name or "", False, drafts)
            if not (registry.is_leaf or self._hints.is_named(entity, given, drafts)):
                given[entity] |= self._hints.own_name(scope, entity, placed.table.name or "")
            with_given(drafts, given)
        parent = self._domain.entities[entity].parent
        if (
            parent in drafts
            and not registry.is_leaf
            and entity not in scope.records
            and self._hints.is_many(entity, drafts[entity])
        ):
            # A parent's detail that lists its children in one cell.
            own, entity = drafts.pop(entity), parent
            drafts[entity].unmapped += [(fact.label, fact.text) for fact in own.facts.values()] + own.unmapped
        record = self._lineage.resolve(scope, entity, drafts, [entity] * is_named, Rank.PAGE)
        if record:
            scope = scope.with_record(self._domain, record)
            is_above = scope.subject is not None and record in scope.subject.lineage()
            if scope.subject is None or scope.subject.entity == entity or not (registry.is_leaf or is_above):
                scope = replace(scope, subject=record, names=())
        placed.scopes, placed.records = [scope], [record]
        return scope

    def _is_another(self, scope: Scope, registry: Registry, draft: Draft) -> bool:
        """Whether a detail is about a sibling of the record in scope, and not that record under another name."""
        record, keys = scope.records.get(registry.entity), registry.maker.keys(draft)
        if record is None or not keys.complete or (record is scope.origin and scope.is_from_row):
            return False
        if registry.is_leaf:
            return True
        if record is not scope.origin:
            return False
        is_linked_by_name = any(fold_key(word) in keys.parts.values() for word in scope.words[-1:])
        return is_linked_by_name or registry.find(record.parent, keys) is not None

    def _fill_references(self, scope: Scope) -> None:
        """A record's page may be the first to name what the record refers to."""
        if origin := scope.origin:
            facts = self._hints.references(origin.entity, scope.records.values())
            if facts.keys() - origin.facts.keys():
                self._lineage.describe(origin, Draft(facts), Rank.CHILD)

    def _place_nested(self, scope: Scope, placed: Placed, outer: Placed) -> None:
        groups = defaultdict(list)
        for index, outer_row in enumerate(placed.table.parent_rows):
            groups[outer_row].append(index)
        for outer_row, indexes in groups.items():
            inner = outer.scopes[outer_row] if outer.scopes else scope
            if record := outer.records and outer.records[outer_row]:
                inner = replace(inner.with_record(self._domain, record), subject=record, words=(), names=())
            else:
                inner = replace(inner, names=(*inner.names, self._hints.row_name(outer.table.rows, outer_row, "")))
            self._place_list(inner, placed, indexes)

    def _place_list(
        self,
        scope: Scope,
        placed: Placed,
        indexes: Sequence[int],
        peers: Sequence[Placed] = (),
        listed: Collection[str] = (),
    ) -> Scope:
        table, plan = placed.table, placed.plan
        if not placed.records:
            placed.scopes, placed.records = [scope] * len(table.rows), [None] * len(table.rows)
        if plan is None or not indexes:
            return scope
        words = table.legend_words or [""] * len(table.rows)
        drafts = [plan.read(table.rows[index], words[index]) for index in indexes]
        # Rows that agree in their ancestors' cells share those ancestors.
        cells = [tuple(table.rows[index][column] for column in plan.ancestor_columns) for index in indexes]
        above = {
            each: plan.read_ancestors(table.rows[index])
            for each, index in dict(zip(cells, indexes, strict=True)).items()
        }
        headings = {each.table.name or "" for each in peers}
        first = {**above[cells[0]], plan.entity: drafts[0]}
        given = self._hints.given(scope, plan.entity, table.name or "", len(headings) > 1, first)
        parent = self._domain.entities[plan.entity].parent
        if (
            parent
            and parent in listed
            and parent not in scope.records
            and not self._hints.is_named(parent, given, first)
        ):
            placed.is_waiting = True
            return scope
        self._give(plan.entity, given, drafts)
        for each in above.values():
            with_given(each, given)
        shown = [*above.values(), *(with_given({}, self._hints.mentions(scope, [text], "")) for text in headings)]
        scope = replace(scope, trusted=scope.trusted | self._trusted(scope, plan.entity, shown))
        parents = {each: self._lineage.parent(scope, plan.entity, above[each], scope.trusted) for each in above}
        records = self._lineage.list_rows(plan, drafts, [parents[each] for each in cells])
        for index, record in zip(indexes, records, strict=True):
            placed.scopes[index], placed.records[index] = scope, record
        return scope

    def _give(self, entity: str, given: Given, drafts: Iterable[Draft]) -> None:
        """What a heading mentions cannot be the whole key of every row below it."""
        whole_keys = [key[0] for key in self._domain.entities[entity].key if len(key) == 1]
        if facts := {name: fact for name, fact in given.pop(entity, {}).items() if name not in whole_keys}:
            for draft in drafts:
                draft.facts = facts | draft.facts

    def _trusted(self, scope: Scope, entity: str, shown: Sequence[Mapping[str, Draft]]) -> set[str]:
        """A child's page never renames its parent. But a list that also names the parent as we know it covers that
        parent's siblings too, and so does one that names several parents below the top level."""
        trusted = set()
        for ancestor in self._domain.ancestors(entity):
            if record := scope.records.get(ancestor):
                name = self._domain.entities[ancestor].key[0][-1]
                maker = self._registries[ancestor].maker
                names = {maker.keys(each[ancestor]).parts.get(name) for each in shown if ancestor in each} - {None}
                if record.parts.get(name) in names or (len(names) > 1 and record.parent):
                    trusted.add(ancestor)
        return trusted
