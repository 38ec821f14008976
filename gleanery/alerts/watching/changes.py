"""What happened on a site between two revisions of its observations.

A site's first crawl is no change, and neither is a record that we now read differently from the same page.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from gleanery.observations.log import COLUMNS, MAX_EARLY_ARRIVALS, ObservationLog, latest_rows
from gleanery.observations.sql import literal, read_parquet, stream, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.watches import Event

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Values = dict[str, Any]


@dataclass(frozen=True)
class RecordChange:
    key: str
    """The same whenever this change is read."""
    id: str
    parent_id: str | None
    event: Event
    url: str
    seen_at: datetime
    values: Values
    before: Values
    """Empty for a new record."""
    has_returned: bool
    """The record was gone, and is back."""


@dataclass(frozen=True)
class RevisionWindow:
    """The revisions of one partition after `known`, up to and including `until`."""

    log: ObservationLog
    known: int
    until: int

    @property
    def may_hold_changes(self) -> bool:
        return self.until > self.known and self.log.manifest.seen_at != self.log.manifest.first_seen_at

    def changes(self, connection: "DuckDBPyConnection", domain: Domain, entity: str) -> Iterator[RecordChange]:
        manifest, definition = self.log.manifest, domain.entities[entity]
        rows, facts = read_parquet(self.log.paths, COLUMNS), typed_facts(definition)
        query = f"""
            with fresh as (
                select *, count_if(supersedes is null) over (partition by revision) as arrivals
                from {rows}
                where entity = {literal(entity)} and revision > {self.known} and revision <= {self.until}
                    and not is_correction and valid_from > {literal(manifest.first_seen_at)}::timestamptz
            ),
            earlier as (
                select id, revision, is_gone as was_gone, {facts} as before
                from {rows} where id in (select id from fresh)
            )
            select
                fresh.id, fresh.revision, parent_id, pages ->> '$[0][0]', valid_from, is_gone, was_gone, {facts}, before
            from fresh left join earlier on earlier.id = fresh.id and earlier.revision = fresh.supersedes
            where supersedes is not null or {definition.lasting} or arrivals <= {MAX_EARLY_ARRIVALS}
                or is_proven_new or fresh.revision > (select min(revision) from {rows} where is_whole_crawl)
            order by fresh.revision, parent_id, fresh.id"""
        for record_id, revision, parent_id, url, at, is_gone, was_gone, values, before in stream(connection, query):
            event: Event = "gone" if is_gone else "new" if before is None else "changed"
            key = f"{record_id} {manifest.epoch}.{revision}"
            yield RecordChange(
                key, record_id, parent_id, event, url or "", at, _given(values), _given(before), bool(was_gone)
            )

    def ancestors(
        self, connection: "DuckDBPyConnection", domain: Domain, entity: str
    ) -> dict[str, tuple[str | None, Values]]:
        """The parent and the values of each record above the entity, by its id."""
        found: dict[str, tuple[str | None, Values]] = {}
        for name in domain.ancestors(entity):
            query = f"""
                select id, parent_id, {typed_facts(domain.entities[name])}
                from {latest_rows(self.log.paths)} where entity = {literal(name)}"""
            found |= {own: (parent, _given(values)) for own, parent, values in stream(connection, query)}
        return found

    def newest_before(self, connection: "DuckDBPyConnection", entity: str, attribute: str) -> datetime | None:
        """The latest time that an attribute held before this window."""
        query = f"""
            select max(try_cast(facts ->> {literal(attribute)} as timestamptz))
            from {read_parquet(self.log.paths, COLUMNS)}
            where entity = {literal(entity)} and revision <= {self.known}"""
        newest: datetime | None = connection.execute(query).fetchall()[0][0]
        return newest


def current_values(
    connection: "DuckDBPyConnection", log: ObservationLog, domain: Domain, entity: str
) -> dict[str, Values]:
    """The values of each record of an entity that the site still shows, by its id."""
    query = f"""
        select id, {typed_facts(domain.entities[entity])}
        from {latest_rows(log.paths)} where entity = {literal(entity)} and not is_gone"""
    return {own: _given(values) for own, values in stream(connection, query)}


def _given(values: Values | None) -> Values:
    return {name: value for name, value in (values or {}).items() if value is not None}
