"""The shapes of responses. One shape gives both a JSON Schema and the fields that a response is written with."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from gleanery.portal.data.tables import Kind, column_kind
from gleanery.portal.database import StoredTable

Schema: TypeAlias = dict[str, Any]
Shape: TypeAlias = "Schema | Object | ListOf | Nullable"
FindTable: TypeAlias = Callable[[str], StoredTable | None]

TEXT: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}
NUMBER: Schema = {"type": "number"}
BOOLEAN: Schema = {"type": "boolean"}
DAY: Schema = {"type": "string", "format": "date"}
TIME: Schema = {"type": "string", "format": "date-time"}
ANY: Schema = {}
ANY_OBJECT: Schema = {"type": "object"}

_KINDS: dict[Kind, Schema] = {"text": TEXT, "number": NUMBER, "date": DAY, "time": TIME, "boolean": BOOLEAN}


@dataclass(frozen=True)
class ListOf:
    item: Shape


@dataclass(frozen=True)
class Nullable:
    shape: Shape


@dataclass(frozen=True)
class Object:
    fields: Mapping[str, Shape] = field(default_factory=dict)
    name: str = ""
    """Its name among the document's components, which generated clients give to its type."""
    table: str = ""
    """It also has this table's columns, as the warehouse has them, except those `without`."""
    without: Collection[str] = ()
    optional: Collection[str] = ()

    def all_fields(self, find_table: FindTable) -> Mapping[str, Shape] | None:
        """None if its table is not published."""
        if not self.table:
            return self.fields
        if (stored := find_table(self.table)) is None:
            return None
        types = {name: kind for name, kind in stored.types.items() if name not in self.without}
        return {name: _column(name, kind) for name, kind in types.items()} | dict(self.fields)


def _column(name: str, stored_type: str) -> Schema:
    schema = INTEGER if stored_type.endswith(("INT", "INTEGER")) else _KINDS.get(column_kind(stored_type), ANY)
    return schema if name == "id" or not schema else schema | {"type": [schema["type"], "null"]}


def written(shape: Shape, value: Any, find_table: FindTable) -> Any:
    """The value with exactly its shape's fields. It may hold mappings and dataclasses."""
    match shape:
        case Nullable(inner):
            return None if value is None else written(inner, value, find_table)
        case ListOf(item):
            return [written(item, one, find_table) for one in value]
        case Object() if (fields := shape.all_fields(find_table)) is not None:
            given = value if isinstance(value, Mapping) else vars(value)
            names = (name for name in fields if name in given or name not in shape.optional)
            return {name: written(fields[name], given[name], find_table) for name in names}
    return value


def schema_of(shape: Shape, find_table: FindTable, components: dict[str, Schema]) -> Schema:
    """The JSON Schema of a shape. Those of named objects are added to `components`, and referred to."""
    match shape:
        case Nullable(inner):
            return {"anyOf": [schema_of(inner, find_table, components), {"type": "null"}]}
        case ListOf(item):
            return {"type": "array", "items": schema_of(item, find_table, components)}
        case Object():
            if (fields := shape.all_fields(find_table)) is None:
                return ANY_OBJECT
            schema = ANY_OBJECT | {
                "properties": {name: schema_of(one, find_table, components) for name, one in fields.items()},
                "required": [name for name in fields if name not in shape.optional],
                "additionalProperties": False,
            }
            if not shape.name:
                return schema
            components[shape.name] = schema
            return {"$ref": f"#/components/schemas/{shape.name}"}
    return shape
