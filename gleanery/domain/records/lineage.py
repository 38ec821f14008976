"""Assigning each row its record and parents, and collecting the page's sightings."""

from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum

from gleanery.domain.records.drafts import RecordDraft, RowPlan
from gleanery.domain.records.key_hints import HEADLINE, Given, KeyHints
from gleanery.domain.records.pages import TablePage
from gleanery.domain.records.registry import KnownRecord, RecordRegistry, RecordRow, id_of
from gleanery.domain.records.row_addresses import RowAddress
from gleanery.domain.records.scope import RecordScope
from gleanery.domain.sighting import Rejected, Sighting
from gleanery.messages import Message
from gleanery.project.domain import Domain

_ELLIPSES = ("…", "..")
_NO_NAME = Message("constraints.no_name")


class Rank(IntEnum):
    """Precedence among a record's sightings. A list beats a detail page because polling keeps lists fresher."""

    TAUGHT = -2  # what a person has taught or pinned
    UNCUT = -1  # the whole of a text that the row cut short
    ROW = 0
    PAGE = 1
    CHILD = 2


class Lineage:
    """Identifies the records of one page, and gathers its sightings."""

    def __init__(
        self, domain: Domain, registries: Mapping[str, RecordRegistry], hints: KeyHints, page: TablePage
    ) -> None:
        self.domain, self.registries, self.hints, self._page = domain, registries, hints, page
        self.sightings: list[Sighting] = []
        self._taught = {label for table in page.tables for label in table.get("taught", ())}

    def list_rows(
        self,
        plan: RowPlan,
        drafts: Sequence[RecordDraft],
        parents: Sequence[KnownRecord | None],
        addresses: Sequence[RowAddress],
        is_grid: bool = False,
    ) -> list[KnownRecord | None]:
        """Each row's record, or None for a row without a key."""
        registry = self.registries[plan.entity]
        rows = [
            RecordRow(parent, draft, registry.maker.keys(draft), address)
            for draft, parent, address in zip(drafts, parents, addresses, strict=True)
        ]
        keyed = [row for row in rows if row.keys.complete]
        found = registry.identify_rows(keyed, plan.labels, is_grid)
        for record, row in zip(found, keyed, strict=True):
            self._note(record, row.draft, Rank.ROW)
            self._note_taught(record, row.draft)
        records = iter(found)
        return [next(records) if row.keys.complete else None for row in rows]

    def parent(
        self, scope: RecordScope, entity: str, drafts: Mapping[str, RecordDraft], named: Collection[str]
    ) -> KnownRecord | None:
        parent = self.domain.entities[entity].parent
        return self.resolve(scope, parent, drafts, named, Rank.CHILD) if parent else None

    def resolve(
        self, scope: RecordScope, entity: str, drafts: Mapping[str, RecordDraft], named: Collection[str], rank: Rank
    ) -> KnownRecord | None:
        """The record of `entity` that a row refers to: the one in scope, unless it is `named` with another key."""
        registry, draft = self.registries[entity], drafts.get(entity) or RecordDraft()
        keys = registry.maker.keys(draft)
        record = scope.records.get(entity)
        if record and (entity not in named or not keys.complete or keys.parts.items() <= record.parts.items()):
            if record.parent:
                self.resolve(scope, record.parent.entity, drafts, (), Rank.CHILD)
            elif rank is Rank.PAGE:
                record.parent = self.parent(scope, entity, drafts, named)
            if rank is Rank.PAGE:
                registry.learn(record, keys)
        else:
            parent = self.parent(scope, entity, drafts, named)
            if not keys.complete and (parent is None or registry.is_leaf):
                return None
            record = registry.identify(parent, keys)
        self.describe(record, draft, rank)
        return record

    def describe(self, record: KnownRecord, draft: RecordDraft, rank: Rank) -> None:
        """Add a draft's values to a record. Its own page cannot change its key; other pages only fill blanks."""
        if not (draft.facts or draft.rejected or rank is Rank.PAGE) and record.is_sighted:
            return  # as for the ancestors of nearly every record
        known = record.facts
        uncut = {
            name: fact
            for name, fact in draft.facts.items()
            if name in known and known[name].text.endswith(_ELLIPSES) and not fact.text.endswith(_ELLIPSES)
        }
        if rank is Rank.PAGE:
            keys = self.registries[record.entity].maker.names
            settled = {
                name for name in keys if name in known and known[name].value != draft.facts.get(name, known[name]).value
            }
        else:
            settled = set(known)
        facts = {name: fact for name, fact in draft.facts.items() if name not in settled}
        rejected = [*draft.rejected]
        for name in [name for name, fact in facts.items() if fact.label == HEADLINE]:
            rejected.append(Rejected(name, HEADLINE, facts.pop(name).text, _NO_NAME))
        if facts or rejected or rank is Rank.PAGE or not record.is_sighted:
            self._note(record, RecordDraft(facts, rejected, draft.unmapped), rank)
        if uncut:
            self._note(record, RecordDraft(uncut), Rank.UNCUT)
            record.facts = record.facts | uncut
        if rank is Rank.PAGE:
            self._note_taught(record, draft)

    def _note_taught(self, record: KnownRecord, draft: RecordDraft) -> None:
        if self._taught and (taught := {name: one for name, one in draft.facts.items() if one.label in self._taught}):
            self._note(record, RecordDraft(taught), Rank.TAUGHT)

    def _note(self, record: KnownRecord, draft: RecordDraft, rank: Rank) -> None:
        record.facts = draft.facts | record.facts if record.facts else draft.facts
        record.is_sighted = True
        page, parent_id = self._page, id_of(record.parent)
        seen = (page.snapshot, page.url, page.fetched_at)
        self.sightings.append(
            Sighting(record.entity, record.id, parent_id, *seen, draft.facts, int(rank), draft.rejected, draft.unmapped)
        )


def with_given(drafts: dict[str, RecordDraft], given: Given) -> dict[str, RecordDraft]:
    """Fill the drafts' blanks with the values that apply to their whole table."""
    for entity, facts in given.items():
        if facts:
            draft = drafts.setdefault(entity, RecordDraft())
            draft.facts = facts | draft.facts
    return drafts
