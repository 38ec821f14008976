"""The context that a link gives to the page it leads to: which records that page is about."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gleanery.crawl.reading import Role
from gleanery.domain.records.key_hints import KeyHints
from gleanery.domain.records.pages import TablePage
from gleanery.domain.records.placed_table import PlacedTable
from gleanery.domain.records.registry import KnownRecord
from gleanery.domain.records.scope import RecordScope
from gleanery.project.domain import Domain
from gleanery.text.normal import fold_key

_NUMBERING = re.compile(r"\d+|(?<![a-z])[a-z](?![a-z])|[一二三四五六七八九十]+")


class LinkContext:
    def __init__(self, domain: Domain, hints: KeyHints) -> None:
        self._domain, self._hints = domain, hints

    def scope(self, scope: RecordScope, tables: Sequence[PlacedTable], page: TablePage) -> RecordScope:
        """The scope at the top of a page, given the scope and the tables of the page that links to it."""
        text = page.link_text
        if page.role is Role.EXPLORE:
            return RecordScope(words=(text,))
        if page.link_table is not None and page.link_row is not None:
            placed, row = tables[page.link_table], page.link_row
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

    def _enter_record(self, scope: RecordScope, record: KnownRecord, text: str, is_its_own: bool) -> RecordScope:
        scope = scope.with_record(self._domain, record).without(self._domain, self._contradicted(scope, record))
        record.is_visited |= is_its_own
        is_cell = record.parent is not None and any(text == fact.text for fact in record.facts.values())
        return RecordScope(scope.records, record, record, is_its_own, words=() if is_cell else (text,))

    def _contradicted(self, scope: RecordScope, record: KnownRecord) -> set[str]:
        """The entities in scope that a row contradicts, as in a "latest" list shown on every page."""
        ours = self._hints.references(record.entity, scope.records.values())
        texts = {
            name: (fold_key(fact.text), fold_key(record.facts.get(name, fact).text)) for name, fact in ours.items()
        }
        return {
            target
            for target, name in self._domain.entities[record.entity].references.items()
            if name in texts and texts[name][0] not in texts[name][1] and texts[name][1] not in texts[name][0]
        }

    def _left_by_tab(self, scope: RecordScope, text: str) -> set[str]:
        """The entities to drop from scope because the tab names another number, and so leads to a sibling."""
        return {
            entity
            for entity, facts in self._hints.mentions(scope, [text], "link").items()
            for name, fact in facts.items()
            if (record := scope.records.get(entity))
            and name in record.parts
            and _NUMBERING.findall(record.parts[name])[-1:] != _NUMBERING.findall(fold_key(fact.text))[-1:]
        }
