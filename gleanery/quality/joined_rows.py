"""An entity's records joined to their ancestors: the shape that gold files and sample sheets have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from gleanery.domain.sighting import Value
from gleanery.project.domain import Attribute, Domain

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

URL = "url"
FETCH_ROWS = 2048


class JoinedColumn(NamedTuple):
    entity: str
    name: str
    attribute: Attribute


def columns_of(domain: Domain, entity: str) -> dict[str, JoinedColumn]:
    """Each header that a sheet may have. A bare name is the nearest entity's, and `entity.name` is any one's."""
    columns: dict[str, JoinedColumn] = {}
    for owner in (entity, *domain.ancestors(entity)):
        for name, attribute in domain.entities[owner].attributes.items():
            if name != URL:
                columns[f"{owner}.{name}" if name in columns else name] = JoinedColumn(owner, name, attribute)
    return columns


def joined_rows(
    connection: DuckDBPyConnection,
    schema: str,
    domain: Domain,
    entity: str,
    columns: Sequence[JoinedColumn],
    zone: tzinfo,
) -> Iterator[tuple[list[str], list[Value | None]]]:
    """Each record's pages, the best first, and its values in these columns."""
    line = [entity, *domain.ancestors(entity)]
    joins = [
        f'left join {schema}."{parent}" on "{parent}".id = "{child}".parent_id' for child, parent in pairwise(line)
    ]
    urls = f'"{entity}".urls'
    if URL in domain.entities[entity].attributes:
        urls = f'list_prepend("{entity}".url, {urls})'
    instants = [index for index, column in enumerate(columns) if column.attribute.type == "datetime"]
    selected = [f'"{column.entity}"."{column.name}"' for column in columns]
    for index in instants:  # DuckDB needs pytz to hand over an instant
        selected[index] = f"epoch({selected[index]})"
    connection.execute(f'select {", ".join([urls, *selected])} from {schema}."{entity}" {" ".join(joins)}')
    while rows := connection.fetchmany(FETCH_ROWS):
        for pages, *values in rows:
            for index in instants:
                values[index] = None if values[index] is None else datetime.fromtimestamp(values[index], zone)
            yield [page for page in pages if page], values
