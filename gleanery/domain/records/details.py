"""Placing detail tables: each describes a record in scope, or names the record of the tables around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from gleanery.domain.records.drafts import RecordDraft, RowPlan
from gleanery.domain.records.keys import Key
from gleanery.domain.records.lineage import Lineage, Rank, with_given
from gleanery.domain.records.placed_table import PlacedTable
from gleanery.domain.records.scope import RecordScope
from gleanery.text.normal import fold_key


@dataclass(slots=True)
class Detail:
    placed: PlacedTable
    entity: str
    labels: frozenset[str]
    drafts: dict[str, RecordDraft]
    key: Key | None
    """From its values, or from what its heading mentions."""
    is_serial: bool = False
    """Another on its page has most of its labels and another key, so each heads only the tables after it."""


def read_details(lineage: Lineage, tables: Sequence[PlacedTable]) -> dict[PlacedTable, Detail]:
    details = {each: _read(lineage, each, each.plan) for each in tables if each.plan and each.is_detail}
    for one, other in combinations(details.values(), 2):
        is_alike = one.entity == other.entity and 2 * len(one.labels & other.labels) > len(one.labels | other.labels)
        if is_alike and one.key != other.key:
            one.is_serial = other.is_serial = True
    return details


def place_sole_details(lineage: Lineage, scope: RecordScope, details: Sequence[Detail]) -> RecordScope:
    """Place the details that apply to the whole page: those that name their record first, parents before children."""
    for detail in sorted(details, key=lambda each: (each.key is None, len(lineage.domain.ancestors(each.entity)))):
        scope = place_detail(lineage, scope, detail)
    for detail in details:
        detail.placed.scopes = [scope]
    if details and (origin := scope.origin):  # a record's page may be the first to name what the record refers to
        facts = lineage.hints.references(origin.entity, scope.records.values())
        if facts.keys() - origin.facts.keys():
            lineage.describe(origin, RecordDraft(facts), Rank.CHILD)
    return scope


def place_detail(lineage: Lineage, scope: RecordScope, detail: Detail) -> RecordScope:
    entity, drafts, hints = detail.entity, detail.drafts, lineage.hints
    is_leaf, heading = lineage.registries[entity].is_leaf, detail.placed.table.name or ""
    is_named = detail.is_serial or _is_sibling(lineage, scope, detail)
    if is_named or entity not in scope.records:
        given = hints.given(scope, entity, heading, drafts)
        if not (is_leaf or hints.is_named(entity, given, drafts)):
            given[entity] |= hints.own_name(scope, entity, heading)
        with_given(drafts, given)
        parent = lineage.domain.entities[entity].parent
        if parent in drafts and not (is_leaf or is_named) and hints.is_many(entity, drafts[entity]):
            children, entity = drafts.pop(entity), parent  # a parent's detail that lists its children in one cell
            drafts[entity].unmapped += [(fact.label, fact.text) for fact in children.facts.values()] + children.unmapped
    if record := lineage.resolve(scope, entity, drafts, [entity] * is_named, Rank.PAGE):
        subject = scope.subject
        scope = scope.with_record(lineage.domain, record)
        is_subject = subject is None or subject.entity == entity or not (is_leaf or record in subject.lineage())
        if is_subject and (scope.subject is not record or scope.names):
            scope = replace(scope, subject=record, names=())
    detail.placed.scopes, detail.placed.records = [scope], [record]
    return scope


def _read(lineage: Lineage, placed: PlacedTable, plan: RowPlan) -> Detail:
    table = placed.table
    draft = plan.read(table.rows[0], *table.legend_words[:1])
    mentioned = lineage.hints.mentions(RecordScope(), [table.name or ""], "heading")[plan.entity]
    keys = lineage.registries[plan.entity].maker.keys(RecordDraft(mentioned | draft.facts))
    drafts = {**plan.read_ancestors(table.rows[0]), plan.entity: draft}
    return Detail(placed, plan.entity, frozenset(plan.labels), drafts, next(iter(keys.complete), None))


def _is_sibling(lineage: Lineage, scope: RecordScope, detail: Detail) -> bool:
    """Whether a detail describes a different record from the one in scope, rather than an alias of it."""
    record, registry = scope.records.get(detail.entity), lineage.registries[detail.entity]
    keys = registry.maker.keys(detail.drafts[detail.entity])
    if record is None or not keys.complete or (record is scope.origin and scope.is_from_row):
        return False
    if registry.is_leaf:
        return True
    if record is not scope.origin:
        return False
    is_linked_by_name = any(fold_key(word) in keys.parts.values() for word in scope.words[-1:])
    return is_linked_by_name or registry.find(record.parent, keys) is not None
