"""A matched table, and the records that its rows have been assigned."""

from dataclasses import dataclass, field

from gleanery.domain.records.drafts import RowPlan
from gleanery.domain.records.registry import KnownRecord
from gleanery.domain.records.row_addresses import RowAddress, row_addresses
from gleanery.domain.records.scope import RecordScope
from gleanery.tables.model import WebTable


@dataclass(slots=True, eq=False)
class PlacedTable:
    """Once the table is placed, each row has a scope, and a record unless none could be made."""

    table: WebTable
    plan: RowPlan | None
    scopes: list[RecordScope] = field(default_factory=list)
    records: list[KnownRecord | None] = field(default_factory=list)
    is_waiting: bool = False
    """Its page lists several possible parents without saying which one it shows."""
    referrer_plans: list[RowPlan] = field(default_factory=list)
    """For the other entities of which each row is a record too, as the permits in a list of projects."""
    addresses: list[RowAddress] = field(init=False)

    def __post_init__(self) -> None:
        self.addresses = row_addresses(self.table)

    @property
    def is_detail(self) -> bool:
        return self.table.kind == "detail" and self.table.parent is None
