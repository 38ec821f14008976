"""Finding the stored record that a sheet's row is about, by its key and those of its ancestors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gleanery.domain.loose_names import loose_name
from gleanery.domain.records.drafts import RecordDraft
from gleanery.domain.records.keys import KeyMaker, is_steady
from gleanery.domain.sighting import Fact, Value, source_id
from gleanery.domain.values import value_key
from gleanery.importing.sheet import BadRow, HistoryRow
from gleanery.project.domain import Domain
from gleanery.project.partition import Partition


@dataclass(frozen=True, slots=True)
class Candidate:
    """A record under one of the keys that it has had."""

    entity: str
    id: str
    parent_id: str | None
    values: Mapping[str, Value]

    def spelled(self, name: str, value: Value) -> Value:
        """The record's own spelling of a value, if the two differ in nothing else."""
        own = self.values.get(name)
        return (
            own if isinstance(own, str) and isinstance(value, str) and loose_name(own) == loose_name(value) else value
        )


class Joiner:
    def __init__(self, domain: Domain, partition: Partition, stored: Iterable[Candidate]) -> None:
        self._domain, self._partition = domain, partition
        self._makers = {name: KeyMaker(domain, name) for name in domain.entities}
        self._records: dict[str, Candidate] = {}
        self._children: dict[tuple[str, str | None], list[Candidate]] = defaultdict(list)
        self._by_part: dict[tuple[str, str | None, str, str], list[Candidate]] = defaultdict(list)
        for record in stored:
            self._add(record)

    def lineage(self, row: HistoryRow) -> list[Candidate]:
        """The row's record and its ancestors, the topmost first. Those that the site never showed are made."""
        found: list[Candidate | None] = [None]
        levels = list(row.facts.items())
        for depth, (entity, facts) in enumerate(levels):
            parent_ids = [parent.id if parent else None for parent in found]
            matches = self._matches(entity, parent_ids, facts, is_last=depth == len(levels) - 1)
            if not matches and len(found) > 1:
                raise BadRow(self._ambiguous(levels[depth - 1][0], len(found), row))
            found = [*matches] or [self._made(entity, parent_ids[0], facts)]
        if len(found) > 1:
            raise BadRow(self._ambiguous(levels[-1][0], len(found), row))
        lineage, record = [], found[0]
        while record:
            lineage.append(record)
            record = self._records.get(record.parent_id or "")
        return lineage[::-1]

    def _matches(
        self, entity: str, parent_ids: list[str | None], facts: Mapping[str, Fact], is_last: bool
    ) -> list[Candidate]:
        """An ancestor that the row does not name may be any. Exact spellings win, then other stable values."""
        definition = self._domain.entities[entity]
        given = {name: fact.value for name, fact in facts.items()}
        keys = [key for key in definition.key if given.keys() >= set(key)]
        if not keys and is_last:
            shortest = min(definition.key, key=len)
            raise BadRow(f"it does not say which {entity} it is. Fill in {' and '.join(shortest)}.")
        if not keys:
            found = [child for parent_id in parent_ids for child in self._children[entity, parent_id]]
        else:
            found = [
                record
                for key in keys
                for parent_id in parent_ids
                for record in self._by_part[entity, parent_id, key[-1], self._loose(entity, key[-1], given)]
                if self._has_key(record, key, given, keys)
            ]
        steady = [name for name in given if is_steady(definition.attributes[name], definition.parent is not None)]
        for name in (*(name for key in keys for name in key), *steady):
            if len(found) > 1:
                wanted, attribute = given[name], definition.attributes[name]
                said = [record for record in found if name in record.values]
                same = [one for one in said if value_key(attribute, one.values[name]) == value_key(attribute, wanted)]
                found = same or found
        return list({record.id: record for record in found}.values())

    def _has_key(
        self, record: Candidate, key: tuple[str, ...], given: Mapping[str, Value], keys: list[tuple[str, ...]]
    ) -> bool:
        """Whether the record has this key, and contradicts no part of one that the domain prefers to it."""
        better = {name for other in keys[: keys.index(key)] for name in other} & record.values.keys()
        return record.values.keys() >= set(key) and all(
            self._loose(record.entity, name, record.values) == self._loose(record.entity, name, given)
            for name in (*key, *better)
        )

    def _made(self, entity: str, parent_id: str | None, facts: dict[str, Fact]) -> Candidate:
        """A record with the id that a crawl would give it."""
        complete = self._makers[entity].keys(RecordDraft(facts)).complete
        record_id = source_id(self._partition, entity, parent_id, complete[0] if complete else ())
        self._add(record := Candidate(entity, record_id, parent_id, {name: one.value for name, one in facts.items()}))
        return record

    def _add(self, record: Candidate) -> None:
        self._records.setdefault(record.id, record)
        self._children[record.entity, record.parent_id].append(record)
        for name in {key[-1] for key in self._domain.entities[record.entity].key} & record.values.keys():
            part = self._loose(record.entity, name, record.values)
            self._by_part[record.entity, record.parent_id, name, part].append(record)

    def _loose(self, entity: str, name: str, values: Mapping[str, Value]) -> str:
        """1号楼 is 1栋, and 0101 is the 101 that Excel makes of it."""
        value, attribute = values[name], self._domain.entities[entity].attributes[name]
        return loose_name(value) if isinstance(value, str) else value_key(attribute, value)

    def _ambiguous(self, entity: str, count: int, row: HistoryRow) -> str:
        keys = {owner: self._domain.entities[owner].key[0] for owner in (entity, *self._domain.ancestors(entity))}
        missing = [name for owner, key in keys.items() for name in key if name not in row.facts[owner]]
        advice = ", ".join(missing) or "an address or an area"
        return f"it fits {count} records of `{entity}`. Add a column that tells them apart, such as {advice}."
