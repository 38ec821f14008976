"""A matched table, and the records that its rows have been assigned."""

from dataclasses import dataclass, field

from gleanery.domain.records.drafts import RowPlan
from gleanery.domain.records.registry import KnownRecord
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

    @property
    def is_detail(self) -> bool:
        return self.table.kind == "detail" and self.table.parent is None
