"""Display names for the warehouse's tables and columns, on a page or in an export."""

from gleanery.messages import is_known, say
from gleanery.portal.data.tables import Column, Table
from gleanery.portal.names import Names

_UNITS = {"m2": "m²", "CNY": "¥", "CNY/m2": "¥/m²"}


class Labels:
    def __init__(self, names: Names) -> None:
        self.names = names

    def name(self, table: Table) -> str:
        """A table's display name."""
        names, entity = self.names, table.name.removesuffix("_history")
        if table.domain is None or entity not in table.domain.entities:
            return names.plain(table.name)
        if table.entity:
            return names.entities(table.domain, entity)
        return say(self.names.language, "records.history_of", name=names.entity(table.domain, entity))

    def kind(self, table: Table) -> str:
        """The display name for one of a table's rows."""
        return self.names.entity(table.domain, table.name) if table.domain and table.entity else self.name(table)

    def label(self, table: Table, name: str, with_unit: bool = True) -> str:
        column = table.columns[name]
        if name in table.links:
            return self.kind(table.links[name])
        if is_known(own := f"names.{table.full_name}.{name}"):
            return say(self.names.language, own)
        if table.schema == "quality" and name in ("label", "text"):
            return self.names.plain(f"quality_{name}")
        if table.domain is None or column.attribute is None:
            return self.names.plain(name)
        label = self.names.attribute(table.domain, column.entity, name)
        return f"{label} ({unit})" if with_unit and (unit := self.unit(column)) else label

    def unit(self, column: Column) -> str:
        unit = column.attribute.unit if column.attribute else None
        return _UNITS.get(unit, self.names.unit(unit)) if unit else ""
