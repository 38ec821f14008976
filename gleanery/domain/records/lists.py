"""Placing lists and grids: a record per row, with parents from its columns, its page or the links to it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from gleanery.domain.records.drafts import RecordDraft, RowPlan
from gleanery.domain.records.key_hints import Given
from gleanery.domain.records.lineage import Lineage, with_given
from gleanery.domain.records.placed_table import PlacedTable
from gleanery.domain.records.registry import id_of
from gleanery.domain.records.row_addresses import NO_ADDRESS
from gleanery.domain.records.scope import RecordScope

_ONE_NUMBER = re.compile(r"(?=.*\d)(?!.*(?:[、,，;；…]|[\d号]\s+\D*\d{4}|号.*\d.*号)).+")
"""A cell with one number in it, and not several, nor a word such as 办理中."""


def place_list(lineage: Lineage, scope: RecordScope, placed: PlacedTable, tables: Sequence[PlacedTable]) -> RecordScope:
    """Place one of a page's `tables`, and return the scope updated with what it established."""
    table, plan = placed.table, placed.plan
    placed.scopes, placed.records = [scope] * len(table.rows), [None] * len(table.rows)
    if table.parent is not None:
        _place_nested(lineage, placed, tables[table.parent])
    elif plan:
        plans = [(each.plan, each.table.name or "") for each in tables if each.plan and not each.is_detail]
        headings = {heading for other, heading in plans if other.labels == plan.labels}
        title = table.name if len(headings) > 1 else None if scope.origin else next(reversed(scope.words), None)
        table.sections = table.sections or ([title] * len(table.rows) if title else [])
        _fill_dittos(lineage, table.rows, plan)
        given, first = _given(lineage, scope, placed, plan, 0, is_one_of_many=len(headings) > 1)
        parent = lineage.domain.entities[plan.entity].parent or ""
        is_listed = any(other.entity == parent for other, _ in plans)
        if is_listed and parent not in scope.records and not lineage.hints.is_named(parent, given, first):
            placed.is_waiting = True
        else:
            mentioned = [with_given({}, lineage.hints.mentions(scope, [heading], "heading")) for heading in headings]
            return _place_rows(lineage, scope, placed, plan, range(len(table.rows)), given, mentioned)
    return scope


def settle(lineage: Lineage, placed: PlacedTable, plan: RowPlan) -> None:
    """Place a waiting table once its page's links are walked. It stays waiting if it only repeats one of those pages.

    A page with a selector of parents shows one of them already: the one without a page of its own, if there is one.
    """
    scope, registry = placed.scopes[0], lineage.registries[plan.entity]
    parent, *above = lineage.domain.ancestors(plan.entity)
    parents = lineage.registries[parent].by_parent[id_of(scope.records.get(above[0])) if above else None]
    unvisited = [each for each in parents if not each.is_visited or len(parents) == 1]
    keys = registry.maker.keys(plan.read(placed.table.rows[0]))
    if len(unvisited) == 1:
        scope = scope.with_record(lineage.domain, unvisited[0])
    elif keys.complete and any(registry.find(each, keys) for each in parents):
        return
    placed.is_waiting = False
    given, _ = _given(lineage, scope, placed, plan, 0)
    _place_rows(lineage, scope, placed, plan, range(len(placed.table.rows)), given)


def _fill_dittos(lineage: Lineage, rows: Sequence[list[str]], plan: RowPlan) -> None:
    """Fill blank parent cells from above, for lists that name each parent only in its first row."""
    for index in plan.ancestor_columns:
        column = plan.match.columns[index]
        if column.attribute != lineage.domain.entities[column.entity or plan.entity].key[0][-1] or not rows[0][index]:
            continue
        names = [row[index] for row in rows if row[index]]
        if 2 * len(names) <= len(rows) and all(one != other for one, other in pairwise(names)):
            for above, row in pairwise(rows):
                row[index] = row[index] or above[index]


def _place_nested(lineage: Lineage, placed: PlacedTable, outer: PlacedTable) -> None:
    groups = defaultdict(list)
    for index, outer_row in enumerate(placed.table.parent_rows):
        groups[outer_row].append(index)
    for outer_row, indexes in groups.items():
        scope = outer.scopes[outer_row]
        if record := outer.records[outer_row]:
            scope = replace(scope.with_record(lineage.domain, record), subject=record, words=(), names=())
        else:
            scope = replace(scope, names=(*scope.names, lineage.hints.row_name(outer.table.rows, outer_row, "")))
        for index in indexes:
            placed.scopes[index] = scope
        if plan := placed.plan:
            _place_rows(lineage, scope, placed, plan, indexes, _given(lineage, scope, placed, plan, indexes[0])[0])


def _given(
    lineage: Lineage, scope: RecordScope, placed: PlacedTable, plan: RowPlan, index: int, is_one_of_many: bool = False
) -> tuple[Given, dict[str, RecordDraft]]:
    """What holds for all the rows, with the drafts of the first, which show what the columns give."""
    row = placed.table.rows[index]
    first = {**plan.read_ancestors(row), plan.entity: plan.read(row)}
    if placed.table.sections:
        with_given(first, lineage.hints.of_section(scope, plan.entity, placed.table.sections[index]))
    return lineage.hints.given(scope, plan.entity, placed.table.name or "", first, is_one_of_many), first


def _place_rows(
    lineage: Lineage,
    scope: RecordScope,
    placed: PlacedTable,
    plan: RowPlan,
    indexes: Sequence[int],
    given: Given,
    mentioned: Sequence[Mapping[str, RecordDraft]] = (),
) -> RecordScope:
    rows = placed.table.rows
    words = placed.table.legend_words or [""] * len(rows)
    drafts = [plan.read(rows[index], words[index]) for index in indexes]
    # What a heading mentions cannot be the whole key of every row below it.
    whole_keys = [key[0] for key in lineage.domain.entities[plan.entity].key if len(key) == 1]
    titles = placed.table.sections or [""] * len(rows)
    told = {title: lineage.hints.of_section(scope, plan.entity, title) for title in {titles[at] for at in indexes}}
    for index, draft in zip(indexes, drafts, strict=True) if placed.table.sections else ():
        own = told[titles[index]][plan.entity]
        draft.facts = {name: fact for name, fact in own.items() if name not in whole_keys} | draft.facts
    if shared := {name: fact for name, fact in given.pop(plan.entity, {}).items() if name not in whole_keys}:
        for draft in drafts:
            draft.facts = shared | draft.facts
    # Rows that agree in their ancestors' cells share those ancestors.
    cells = [(titles[index], *(rows[index][column] for column in plan.ancestor_columns)) for index in indexes]
    examples = dict(zip(cells, indexes, strict=True))
    above = {
        each: with_given(with_given(plan.read_ancestors(rows[index]), _without(told[each[0]], plan.entity)), given)
        for each, index in examples.items()
    }
    scope = replace(scope, trusted=scope.trusted | _trusted(lineage, scope, plan, [*above.values(), *mentioned]))
    parents = {each: lineage.parent(scope, plan.entity, above[each], scope.trusted) for each in above}
    addresses = [placed.addresses[index] for index in indexes]
    records = lineage.list_rows(plan, drafts, [parents[each] for each in cells], addresses, placed.table.kind == "grid")
    for other in placed.referrer_plans:
        _place_referrers(lineage, other, [rows[index] for index in indexes])
    for index, record in zip(indexes, records, strict=True):
        placed.scopes[index], placed.records[index] = scope, record
    return scope


def _place_referrers(lineage: Lineage, plan: RowPlan, rows: Sequence[Sequence[str]]) -> None:
    """Make a permit of each row of a project list that gives one permit's number. Other columns stay the project's."""
    key = lineage.domain.entities[plan.entity].key[0][0]
    drafts = [RecordDraft(draft.facts) for draft in map(plan.read, rows) if key in draft.facts]
    drafts = [draft for draft in drafts if _ONE_NUMBER.fullmatch(draft.facts[key].text)]
    lineage.list_rows(plan, drafts, [None] * len(drafts), [NO_ADDRESS] * len(drafts))


def _without(given: Given, entity: str) -> Given:
    return {owner: facts for owner, facts in given.items() if owner != entity}


def _trusted(
    lineage: Lineage, scope: RecordScope, plan: RowPlan, shown: Sequence[Mapping[str, RecordDraft]]
) -> set[str]:
    """The ancestors for which the list's own columns override the record that linked to it.

    A child's page never renames its parent. But a list that also names the parent as we know it covers that parent's
    siblings too, and so does one that names several parents below the top level.
    """
    trusted = set()
    for ancestor in lineage.domain.ancestors(plan.entity):
        if record := scope.records.get(ancestor):
            name, maker = lineage.domain.entities[ancestor].key[0][-1], lineage.registries[ancestor].maker
            names = {maker.keys(each[ancestor]).parts.get(name) for each in shown if ancestor in each} - {None}
            if record.parts.get(name) in names or (len(names) > 1 and record.parent):
                trusted.add(ancestor)
    return trusted
