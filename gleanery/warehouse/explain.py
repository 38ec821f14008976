"""Where each value of a record came from."""

from dataclasses import dataclass
from typing import Any

import duckdb

from gleanery.errors import InputError
from gleanery.observations.sql import fetch_dicts
from gleanery.warehouse.reading import table_names
from gleanery.warehouse.rendering import table_name


@dataclass(frozen=True)
class ValueOrigin:
    """What one site says of one attribute."""

    attribute: str
    value: Any
    """As published; for a losing value, this site's own, as text."""
    is_overruled: bool
    site: str
    url: str
    snapshot: str
    label: str
    text: str
    place: str = ""
    """In a file: the sheet and cell, or the page. `file_places.with_places` fills in this and the next."""
    place_id: str = ""
    """The same, as `Place.to_stored`."""


@dataclass(frozen=True)
class Explanation:
    domain: str
    entity: str
    id: str
    city: str
    origins: list[ValueOrigin]
    rejected: list[dict[str, Any]]
    """Rows of `quality.rejected_value`."""
    unmapped: list[dict[str, Any]]
    """Rows of `quality.unmapped_value`."""


def explain(connection: duckdb.DuckDBPyConnection, record_id: str, city: str = "") -> Explanation:
    """Explain a current record, given its id or the id that one of its sites has for it. `city` saves time."""
    record_id = record_id.strip().lower()
    aliases = connection.execute("select id from quality.alias where source_id = ?", [record_id]).fetchall()
    record_id = aliases[0][0] if aliases else record_id
    where, values = ("city = ? and id = ?", [city, record_id]) if city else ("id = ?", [record_id])
    query = f"select domain, entity, city from staging.source_record where {where} limit 1"
    if not (found := connection.execute(query, values).fetchall()):
        raise InputError("id", _why_unknown(connection, record_id))
    [(domain, entity, city)] = found

    def rows_of(table: str) -> list[dict[str, Any]]:
        return fetch_dicts(connection, f"from {table_name(table)} where city = ? and id = ?", city, record_id)

    [record] = rows_of(f"{domain}.{entity}")
    losing = {(row["source_id"], row["attribute"]): row["value"] for row in rows_of("quality.conflict")}
    origins = []
    for row in rows_of("quality.provenance"):
        if (attribute := row["attribute"]) in record:
            value = losing.get(own := (row["source_id"], attribute), record[attribute])
            place = (row["site"], row["url"], row["snapshot"], row["label"])
            origins.append(
                ValueOrigin(attribute, value, own in losing, *place, value if row["text"] is None else row["text"])
            )
    columns = list(record)
    origins.sort(key=lambda origin: (columns.index(origin.attribute), origin.is_overruled, origin.site))
    rejected, unmapped = rows_of("quality.rejected_value"), rows_of("quality.unmapped_value")
    return Explanation(domain, entity, record_id, city, origins, rejected, unmapped)


def _why_unknown(connection: duckdb.DuckDBPyConnection, record_id: str) -> str:
    names = table_names(connection)
    for name in (f"{name}_history" for name in names if f"{name}_history" in names):
        ended = connection.execute(f"select max(valid_to) from {table_name(name)} where id = ?", [record_id]).fetchall()
        if ended[0][0]:
            return f"{record_id} has been gone since {ended[0][0]:%Y-%m-%d %H:%M}. Its past is in {name}."
    return f"no record has the id {record_id!r}. Ids are in the `id` column of each entity's table."
