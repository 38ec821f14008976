"""A record as one page shows it: what every domain's extraction hands to the observation store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from gleanery.project.partition import Partition
from gleanery.storage.hashing import hex_hash

Value: TypeAlias = str | int | bool | Decimal | date | datetime


class Fact(NamedTuple):
    """A typed value with the label and text that it was read from."""

    value: Value
    label: str
    text: str


class Rejected(NamedTuple):
    """A value that could not be read or broke a constraint. It is published in `quality`."""

    attribute: str
    label: str
    text: str
    reason: str


@dataclass(slots=True)
class Sighting:
    """One record on one page. Sightings with one `id` merge, attribute by attribute, the lowest `rank` first."""

    entity: str
    id: str
    parent_id: str | None
    snapshot: str
    url: str
    fetched_at: datetime
    facts: dict[str, Fact]
    rank: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    unmapped: list[tuple[str, str]] = field(default_factory=list)
    """Labels that the domain does not know, with their texts."""


def source_id(partition: Partition, entity: str, parent_id: str | None, key: Sequence[str]) -> str:
    """A record's id at one site: a hash of its meaning, never of its URL or position."""
    parts = (*partition.id_seed, entity, parent_id or "", *key)
    return hex_hash("\x1f".join(parts), 20)
