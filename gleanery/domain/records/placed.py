"""A matched table, and the records that its rows have been assigned."""

from dataclasses import dataclass, field

from gleanery.domain.records.drafts import Plan
from gleanery.domain.records.registry import Record
from gleanery.domain.records.scope import Scope
from gleanery.tables.model import WebTable


@dataclass(slots=True, eq=False)
class Placed:
    """Once the table is placed, each row has a scope, and a record unless none could be made."""

    table: WebTable
    plan: Plan | None
    scopes: list[Scope] = field(default_factory=list)
    records: list[Record | None] = field(default_factory=list)
    is_waiting: bool = False
    """Its page lists several possible parents without saying which one it shows."""

    @property
    def is_detail(self) -> bool:
        return self.table.kind == "detail" and self.table.parent is None
