"""Resolving a draft to a record: an existing one, under any of its keys, or a new one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from gleanery.domain.recent_cache import RecentCache
from gleanery.domain.records.drafts import RecordDraft
from gleanery.domain.records.keys import Key, KeyMaker, Keys, Marks, first_difference
from gleanery.domain.records.row_addresses import NO_ADDRESS, RowAddress
from gleanery.domain.sighting import Fact, source_id
from gleanery.project.domain import Domain
from gleanery.project.partition import Partition

Labels: TypeAlias = tuple[str, ...]


@dataclass(slots=True, eq=False)
class KnownRecord:
    entity: str
    id: str
    parent: "KnownRecord | None"
    parts: dict[str, str]
    facts: dict[str, Fact]
    """What is known so far. Other holders share these two, so they are replaced and never changed."""
    labels: Labels | None = None
    """Of the list that showed it first."""
    is_sighted: bool = False
    is_visited: bool = False
    """A row's link has led to a page of its own."""

    def lineage(self) -> list["KnownRecord"]:
        return [self, *self.parent.lineage()] if self.parent else [self]


def id_of(record: KnownRecord | None) -> str | None:
    return record.id if record else None


class RecordRow(NamedTuple):
    parent: KnownRecord | None
    draft: RecordDraft
    keys: Keys
    address: RowAddress = NO_ADDRESS


Place: TypeAlias = tuple[str | None, Key]
"""A key within its parent."""

_SHARED = KnownRecord("", "", None, {}, {})
"""Stands under a fallback key that several records have, and that therefore names none of them."""


class RecordRegistry:
    """The records of one entity. Those without children come by the million, so only the latest are remembered."""

    def __init__(self, domain: Domain, entity: str, partition: Partition) -> None:
        self.entity, self._partition = entity, partition
        self.maker = KeyMaker(domain, entity)
        self.is_root = domain.entities[entity].parent is None
        self.is_leaf = all(other.parent != entity for other in domain.entities.values())
        self.by_parent: dict[str | None, list[KnownRecord]] = defaultdict(list)
        """The named records of an entity that has children."""
        self._records: RecentCache[Place, KnownRecord] = RecentCache(is_bounded=self.is_leaf)
        self._aliases: RecentCache[Place, KnownRecord] = RecentCache(is_bounded=self.is_leaf)
        self._holders: RecentCache[Place, tuple[Labels, RecordRow]] = RecentCache(is_bounded=self.is_leaf)

    def find(self, parent: KnownRecord | None, keys: Keys, labels: Labels | None = None) -> KnownRecord | None:
        """Look up a known record. Rows of one list must share the key; other views may match a fallback key."""
        parent_id = id_of(parent)
        if record := self._records.get((parent_id, keys.complete[0])):
            return record
        for key in keys.complete:
            other = self._records.get((parent_id, key)) or self._aliases.get((parent_id, key))
            if other is None or other is _SHARED or (labels is not None and other.labels == labels):
                continue
            if not first_difference(keys.parts, other.parts):
                return other
        return None

    def identify(self, parent: KnownRecord | None, keys: Keys, labels: Labels | None = None) -> KnownRecord:
        if not keys.complete:  # a level that the site skips has one nameless record in each parent
            keys = Keys({}, ((),))
        if record := self.find(parent, keys, labels):
            if keys.parts != record.parts:
                self.learn(record, keys)
            return record
        parent_id, key = id_of(parent), keys.complete[0]
        record = KnownRecord(
            self.entity, source_id(self._partition, self.entity, parent_id, key), parent, keys.parts, {}, labels
        )
        self._records[parent_id, key] = record
        if keys.parts and not self.is_leaf:
            self.by_parent[parent_id].append(record)
        self._add_aliases(record, keys.complete[1:])
        return record

    def identify_rows(self, rows: Sequence[RecordRow], labels: Labels, is_grid: bool) -> list[KnownRecord]:
        """The records of one list. Rows with the same key but different values stay separate records."""
        separated = self.separate(rows, labels, is_grid)
        return [self.identify(row.parent, keys, labels) for row, keys in zip(rows, separated, strict=True)]

    def separate(self, rows: Sequence[RecordRow], labels: Labels, is_grid: bool = False) -> list[Keys]:
        """Make rows' keys distinct. The duplicate with the lowest marks keeps the plain key, in any row order.

        Each cell of a grid is a record, and its place is a fact about it: cells alike in all else are counted off.
        """
        places = [(id_of(row.parent), row.keys.complete[0]) for row in rows]
        counts = Counter(places)
        order: Sequence[int] = range(len(rows))
        if len(counts) < len(rows):
            marks = [self._marks(row, row.draft, not is_grid) for row in rows]
            addresses = [(len(row.address.value), row.address.value) for row in rows]
            order = sorted(order, key=lambda at: (-len(marks[at]), list(marks[at].values()), addresses[at]))
        separated = [row.keys for row in rows]
        taken: Counter[Place] = Counter()
        for index in order:
            row, place = rows[index], places[index]
            key = self._free_key(row, place, labels, is_in_one_table=counts[place] > 1 and not is_grid)
            if is_grid and counts[place] > 1:
                taken[place[0], key] += 1
                key += (f"cell={taken[place[0], key]}",) * (taken[place[0], key] > 1)
            if key != place[1]:
                separated[index] = Keys(row.keys.parts, (key,))
        return separated

    def learn(self, record: KnownRecord, keys: Keys) -> None:
        """Add keys from a record's own page. Its id stays, and both old and new keys find it."""
        record.parts = keys.parts | record.parts
        self._add_aliases(record, keys.complete)

    def _free_key(self, row: RecordRow, place: Place, labels: Labels, is_in_one_table: bool) -> Key:
        parent_id, key = place
        while holder := self._holders.get((parent_id, key)):
            # Unlabelled cards have more columns on one page than on another, as some have badges.
            is_other_card = not any((*labels, *holder[0])) and row.address.differs_from(holder[1].address)
            if holder[0] != labels and not is_other_card:
                return key
            ours, theirs = (self._marks(row, draft, is_in_one_table) for draft in (row.draft, holder[1].draft))
            difference = first_difference(ours, theirs) or self._other_page(row, holder[1])
            if difference is None:
                return key
            key = (*key, difference)
        self._holders[parent_id, key] = labels, row
        return key

    def _other_page(self, row: RecordRow, other: RecordRow) -> str | None:
        """The mark of a row that has another's key but leads to another page. The address itself is in no id.

        A top-level record with children may have a row and a page for each batch, and then its rows differ in a
        date or a count. One with a number of its own is one record, wherever its rows lead.
        """
        if not row.address.differs_from(other.address):
            return None
        is_batch = row.draft.facts != other.draft.facts or row.draft.unmapped != other.draft.unmapped
        is_batch &= not self.is_leaf
        return None if self.is_root and (is_batch or self.maker.is_numbered(row.keys)) else "another page"

    def _marks(self, row: RecordRow, draft: RecordDraft, is_in_one_table: bool) -> Marks:
        """Pages are fetched at different times, so only within one table does a status or a count tell rows apart.

        Even there, a record with children and a name of its own may be listed once for each batch of them.
        """
        is_named = not self.is_leaf and self.maker.names[0] in row.keys.parts
        is_strict = is_in_one_table and not is_named
        return self.maker.marks(draft, with_unmapped=is_strict or not self.is_root, with_passing=is_strict)

    def _add_aliases(self, record: KnownRecord, keys: Sequence[Key]) -> None:
        parent_id = id_of(record.parent)
        for key in keys:
            if (other := self._aliases.get((parent_id, key))) is None:
                self._aliases[parent_id, key] = record
            elif other is not record:
                self._aliases[parent_id, key] = _SHARED
