"""The context at a point of the walk: the ancestor records, and the texts of the links followed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gleanery.domain.records.registry import KnownRecord
from gleanery.project.domain import Domain


@dataclass(frozen=True, slots=True)
class RecordScope:
    records: Mapping[str, KnownRecord] = field(default_factory=dict)
    """The nearest record of each entity."""
    subject: KnownRecord | None = None
    """The record that the page is about."""
    origin: KnownRecord | None = None
    """The record whose link led here."""
    is_from_row: bool = False
    """That link stood in a list's row, so the page describes `origin`, whatever it calls it."""
    words: tuple[str, ...] = ()
    """Texts of the links since `origin`, which may mention a record that no table names."""
    names: tuple[str, ...] = ()
    """Names of the rows that led here from lists of no known entity."""
    trusted: frozenset[str] = frozenset()
    """Entities whose names in this list have proved to be the site's real ones, and so outrank `records`."""

    @property
    def entity(self) -> str | None:
        return self.subject.entity if self.subject else None

    def with_record(self, domain: Domain, record: KnownRecord) -> "RecordScope":
        """The scope with this record, which replaces the one of its entity and drops that one's descendants."""
        lineage = {each.entity: each for each in record.lineage()}
        displaced = {entity for entity, each in lineage.items() if self.records.get(entity) is not each}
        if not displaced:
            return self
        return replace(self, records=self._records_without(domain, displaced) | lineage)

    def without(self, domain: Domain, entities: set[str]) -> "RecordScope":
        return replace(self, records=self._records_without(domain, entities)) if entities else self

    def _records_without(self, domain: Domain, entities: set[str]) -> dict[str, KnownRecord]:
        return {
            entity: record
            for entity, record in self.records.items()
            if entities.isdisjoint((entity, *domain.ancestors(entity)))
        }
