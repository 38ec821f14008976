"""Looking up a record's children, in a crawl's sightings or in the log, as evidence of which record it is."""

import sqlite3
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gleanery.observations.content import Content
from gleanery.observations.log import ObservationLog, latest_rows
from gleanery.observations.siblings import Offspring, Sibling
from gleanery.observations.sql import literal, stream
from gleanery.project.domain import Domain

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass
class OffspringFinder:
    """Most crawls ask for nothing, so the tables in `spool` that answer are made on the first question."""

    connection: "DuckDBPyConnection"
    log: ObservationLog
    domain: Domain
    spool: sqlite3.Connection
    _made: set[str] = field(default_factory=set)

    def of(self, entity: str, record_id: str, is_stored: bool) -> Offspring:
        table = f"children_{int(is_stored)}_{list(self.domain.entities).index(entity)}"
        if table not in self._made:
            self._made.add(table)
            self._load(table, entity, is_stored)
        query = f"select distinct page from {table} join {table}_own using (page) where parent_id = ?"
        pages = frozenset(page for (page,) in self.spool.execute(query, [record_id]))
        children = self.spool.execute(f"select distinct entity, facts from {table} where parent_id = ?", [record_id])
        names = (
            Sibling(self.domain.entities[kind], Content("", kind, None, facts, "{}", "[]", None, None)).name
            for kind, facts in children
        )
        return Offspring(pages, frozenset(filter(None, names)))

    def _load(self, table: str, entity: str, is_stored: bool) -> None:
        kinds = ", ".join(literal(name) for name, kind in self.domain.entities.items() if kind.parent == entity)
        self.spool.execute(f"create table {table} (parent_id, entity, facts, page)")
        columns = "parent_id, entity, facts"
        if is_stored:
            query = f"""
                select {columns}, pages ->> '$[0][1]' from {latest_rows(self.log.paths)} where entity in ({kinds})
                qualify not is_gone or bool_and(is_gone) over (partition by parent_id)"""
            with self.connection.cursor() as cursor:
                self.spool.executemany(f"insert into {table} values (?, ?, ?, ?)", stream(cursor, query))
        else:
            query = f"select {columns}, json_extract(pages, '$[0][1]') from seen where entity in ({kinds})"
            self.spool.execute(f"insert into {table} {query}")
        self.spool.execute(f"create index {table}_by_parent on {table} (parent_id)")
        own = f"select page from {table} group by page having min(parent_id) = max(parent_id)"
        self.spool.execute(f"create table {table}_own (page primary key)")
        self.spool.execute(f"insert into {table}_own {own}")
