"""A table of the warehouse, with what its domain file says about its columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from gleanery.portal.database import Row, StoredTable, Warehouse
from gleanery.portal.request_error import RequestError
from gleanery.project.domain import Attribute, Domain, Entity
from gleanery.warehouse.rendering import table_name

Kind = Literal["text", "number", "date", "time", "boolean", "nested"]

_KINDS: dict[str, Kind] = {
    "VARCHAR": "text", "BOOLEAN": "boolean", "DATE": "date", "TIMESTAMP WITH TIME ZONE": "time", "DECIMAL": "number",
    "DOUBLE": "number", "FLOAT": "number", "INTEGER": "number", "BIGINT": "number", "HUGEINT": "number",
}  # fmt: skip


def column_kind(stored_type: str) -> Kind:
    return "nested" if stored_type.endswith("]") else _KINDS.get(stored_type.partition("(")[0], "nested")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    entity: str = ""
    """The entity whose attribute it is. A mart's column takes after an attribute of the same name."""
    attribute: Attribute | None = None

    @property
    def choices(self) -> list[str]:
        return list(self.attribute.values) if self.attribute and self.attribute.type == "enum" else []


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    stored: StoredTable
    domain: Domain | None
    warehouse: Warehouse

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def sql(self) -> str:
        return table_name(self.full_name)

    @property
    def entity(self) -> Entity | None:
        """None for a mart or a history."""
        return self.domain.entities.get(self.name) if self.domain else None

    @cached_property
    def columns(self) -> dict[str, Column]:
        entities = dict(self.domain.entities) if self.domain else {}
        if (own := self.name.removesuffix("_history")) in entities:
            entities = {own: entities[own]}
        columns = {}
        for name, stored_type in self.stored.types.items():
            owner = next((owner for owner, entity in entities.items() if name in entity.attributes), "")
            kind = column_kind(stored_type)
            columns[name] = Column(name, kind, owner, entities[owner].attributes[name] if owner else None)
        return columns

    @cached_property
    def naming(self) -> list[str]:
        """The attributes that may name a record, the best first."""
        if self.entity is None:
            return []
        attributes = self.entity.attributes
        required = [name for name, attribute in attributes.items() if attribute.required]
        keys = [part for key in self.entity.key for part in key]
        names = [name for name in dict.fromkeys([*required, *keys]) if name in self.columns]
        return [name for name in names if self.columns[name].kind == "text"] or names

    @cached_property
    def ancestors(self) -> list["Table"]:
        """The parent's table, then the grandparent's."""
        parent = self.entity.parent if self.entity else None
        table = self.sibling(parent) if parent and f"{parent}_id" in self.columns else None
        return [table, *table.ancestors] if table else []

    @cached_property
    def links(self) -> dict[str, "Table"]:
        """Each `<entity>_id` column, with that entity's table."""
        named = ((name, self.sibling(name.removesuffix("_id"))) for name in self.columns if name.endswith("_id"))
        return {name: table for name, table in named if table and table.entity}

    def sibling(self, name: str) -> "Table | None":
        stored = self.warehouse.tables.get(f"{self.schema}.{name}")
        return Table(self.schema, name, stored, self.domain, self.warehouse) if stored else None

    def title(self, row: Row) -> str:
        return str(next((row[name] for name in self.naming if row.get(name) is not None), row["id"]))


def find_table(warehouse: Warehouse, domains: Mapping[str, Domain], full_name: str) -> Table:
    if (stored := warehouse.tables.get(full_name)) is None:
        raise RequestError(404, "records.no_table", table=full_name)
    schema, _, name = full_name.partition(".")
    return Table(schema, name, stored, domains.get(schema), warehouse)


def entity_tables(warehouse: Warehouse, domain: Domain) -> list[Table]:
    names = (f"{domain.name}.{entity}" for entity in domain.entities)
    return [find_table(warehouse, {domain.name: domain}, name) for name in names if warehouse.has(name)]
