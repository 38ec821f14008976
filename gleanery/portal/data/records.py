"""One record with its past and its sources, and the records around it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from gleanery.observations.sql import identifier
from gleanery.portal.data.tables import Table
from gleanery.portal.database import Row, marks
from gleanery.portal.message_columns import with_messages
from gleanery.portal.request_error import RequestError
from gleanery.project.folder import Project
from gleanery.warehouse.explain import Explanation, explain
from gleanery.warehouse.file_places import with_places

MAX_HISTORY = 200


@dataclass(frozen=True)
class Record:
    table: Table
    row: Row
    history: list[Row]
    """Its latest states, the newest first."""

    @property
    def gone_at(self) -> datetime | None:
        return self.row.get("valid_to")

    def explanation(self, project: Project) -> Explanation | None:
        if self.gone_at:
            return None
        connection = self.table.warehouse.connection
        found = explain(connection, self.row["id"], self.row["city"])
        return with_places(project, connection, replace(found, rejected=with_messages(found.rejected)))


@dataclass(frozen=True)
class Change:
    at: datetime
    kind: str
    """`appeared`, `changed`, `gone` or `returned`."""
    values: list[tuple[str, object, object]]
    """Each attribute that changed, with its values before and after."""
    state: Row


def find_record(table: Table, record_id: str, city: str = "") -> Record:
    """A record, current or gone, by its id or the id that one of its sites has for it. `city` only saves time."""
    warehouse, history = table.warehouse, table.sibling(f"{table.name}_history")
    if table.entity is None or history is None:
        raise RequestError(404, "records.no_table", table=table.full_name)
    where, values = ("city = ? and id = ?", [city, record_id]) if city else ("id = ?", [record_id])
    row = warehouse.row(f"from {table.sql} where {where}", *values)
    if row:
        where, values = "city = ? and id = ?", [row["city"], record_id]
    states = warehouse.rows(f"from {history.sql} where {where} order by valid_from desc limit {MAX_HISTORY}", *values)
    if states:
        return Record(table, row or states[0], states)
    if city:
        return find_record(table, record_id)
    if alias := warehouse.row("select id from quality.alias where source_id = ? and id <> source_id", record_id):
        return find_record(table, alias["id"])
    raise RequestError(404, "records.no_record", id=record_id[:100])


def changes(record: Record) -> list[Change]:
    """What happened to a record, the latest first."""
    attributes = [name for name, column in record.table.columns.items() if column.attribute]
    found = [Change(record.gone_at, "gone", [], record.row)] if record.gone_at else []
    for after, before in zip(record.history, [*record.history[1:], None], strict=True):
        if before is None:
            found += [Change(after["valid_from"], "appeared", [], after)] * (len(record.history) < MAX_HISTORY)
            continue
        values = [(name, before[name], after[name]) for name in attributes if before[name] != after[name]]
        was_away = before["valid_to"] != after["valid_from"]
        found.append(Change(after["valid_from"], "returned" if was_away else "changed", values, after))
        found += [Change(before["valid_to"], "gone", [], before)] * was_away
    return found


def named_rows(table: Table, ids: Iterable[str | None]) -> dict[str, Row]:
    """Enough of some records to name them and to find their parents."""
    wanted = sorted({record_id for record_id in ids if record_id})
    if not wanted:
        return {}
    columns = ["id", "city", *table.naming, *(f"{parent.name}_id" for parent in table.ancestors[:1])]
    query = f"select {', '.join(map(identifier, columns))} from {table.sql} where id in ({marks(wanted)})"
    return {row["id"]: row for row in table.warehouse.rows(query, *wanted)}


def lineages(table: Table, rows: list[Row]) -> list[list[Row | None]]:
    """For each row, its parent, grandparent and so on."""
    lines: list[list[Row | None]] = [[row] for row in rows]
    for ancestor in table.ancestors:
        ids = [last[f"{ancestor.name}_id"] if (last := line[-1]) else None for line in lines]
        found = named_rows(ancestor, ids)
        for line, parent_id in zip(lines, ids, strict=True):
            line.append(found.get(parent_id or ""))
    return [line[1:] for line in lines]


@dataclass(frozen=True)
class Grid:
    """Children laid out by floor, and coloured by the attribute that their entity calls its `legend`."""

    table: Table
    legend: str
    size: str | None
    """The attribute that a cell shows under its name."""
    parts: dict[tuple[tuple[str, object], ...], dict[int | None, list[Row]]]
    """The floors, from the top down, under each value of the rest of the key."""
    counts: dict[str | None, int]


def grid_of(table: Table, rows: list[Row]) -> Grid | None:
    entity = table.entity
    if entity is None or entity.legend is None or entity.legend not in table.columns:
        return None
    typed = {name: column.attribute.type for name, column in table.columns.items() if column.attribute}
    floor, size = (next((name for name in typed if typed[name] == kind), None) for kind in ("floor", "area"))
    dividers = [name for name in (entity.key[0] if entity.key else ()) if name not in (floor, *table.naming[:1])]
    parts: dict[tuple[tuple[str, object], ...], dict[int | None, list[Row]]] = defaultdict(lambda: defaultdict(list))
    counts: dict[str | None, int] = dict.fromkeys(entity.attributes[entity.legend].values, 0)
    for row in rows:
        part = tuple((name, row[name]) for name in dividers if row.get(name) is not None)
        parts[part][row[floor] if floor else None].append(row)
        counts[row[entity.legend]] = counts.get(row[entity.legend], 0) + 1
    downwards = {
        part: dict(sorted(floors.items(), key=lambda item: (item[0] is None, -(item[0] or 0))))
        for part, floors in parts.items()
    }
    return Grid(table, entity.legend, size, downwards, counts)
