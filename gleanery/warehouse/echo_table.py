"""Filling the table `echo`, by which the staging model `event` leaves out what another site had already said."""

from itertools import groupby
from typing import TYPE_CHECKING

from gleanery.observations.parquet import to_json
from gleanery.observations.sql import stream
from gleanery.project.domain import Entity
from gleanery.warehouse.echoes import Statement, find_echoes

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SHARED_STATEMENTS = """
    select id, attribute, rowid, first_source_id, priority, position, previous_value, value
    from statement
    where position is not null
    qualify count(distinct first_source_id) over (partition by id, attribute) > 1
    order by id, attribute, changed_at, priority desc, position"""


def mark_echoes(connection: "DuckDBPyConnection", entity: Entity) -> None:
    numbers = [
        number
        for (_, attribute), rows in groupby(stream(connection, _SHARED_STATEMENTS), key=lambda row: row[:2])
        for number in find_echoes(entity.events, attribute, (Statement(*row[2:]) for row in rows))
    ]
    query = "create or replace temp table echo as select unnest(?::json::bigint[]) as number"
    connection.execute(query, [to_json(numbers).decode()])
