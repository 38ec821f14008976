"""Running the staging models: from some scopes' observations to their rows in a domain's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.observations.corrections import corrected_states, with_corrections
from gleanery.observations.log import COLUMNS, MAX_EARLY_ARRIVALS, UNSEEN_COLUMNS, ObservationLog
from gleanery.observations.sql import identifier, literal, read_parquet, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.event_rules import followed_values
from gleanery.project.proposals import Proposal
from gleanery.text.credentials import MASK, credential_pattern
from gleanery.warehouse.echo_table import mark_echoes
from gleanery.warehouse.fusion import Verdicts
from gleanery.warehouse.identity import IdentityResolver
from gleanery.warehouse.models import STAGING, model_named
from gleanery.warehouse.rendering import render, table_name
from gleanery.warehouse.scopes import StagingScope
from gleanery.warehouse.tables import ALIAS, CONFLICT, CORRECTION, EVENT, SOURCE_RECORD

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Stager:
    connection: "DuckDBPyConnection"
    domain: Domain
    verdicts: Verdicts
    scratch: Path

    def remove(self, scopes: Sequence[StagingScope]) -> None:
        self._delete(scopes, ())

    def rewrite(self, scopes: Sequence[StagingScope], unchanged: Sequence[str]) -> dict[str, list[Proposal]]:
        """Replace the scopes' rows, and return each city's doubtful merges.

        The `unchanged` partitions keep the rows that no other can affect, so a small site is quick beside a large one.
        """
        logs = [log for scope in scopes for log in scope.logs]
        paths = [path for log in logs for path in log.paths]
        unseen = read_parquet([path for log in logs for path in log.unseen_paths], UNSEEN_COLUMNS)
        corrected = [one for log in logs for one in corrected_states(log, self.domain)]
        manifests = [log.manifest for log in logs]
        revisions = _masked(with_corrections(read_parquet(paths, COLUMNS), corrected))
        self._make("observation", revisions=revisions, unseen=unseen, manifests=manifests)
        identity = IdentityResolver(self.connection, self.domain, self._observed_entities())
        cities = [scope.city for scope in scopes if len(scope.logs) > 1 or (self.verdicts and not scope.site)]
        identity.find_members(cities, self.verdicts, self.scratch)
        self._note_doubts(logs, identity.proposals)
        identity.find_spellings()
        identity.find_links()
        self._delete(scopes, unchanged)
        if identity.fused:
            self._insert(ALIAS.name, "alias")
        if corrected:
            self._insert(CORRECTION.name, "correction", corrected=corrected)
        if unchanged:
            self.connection.execute(f"delete from observation where {self._is_kept(unchanged)}")
        self._insert(SOURCE_RECORD.name, "source_record", revisions=revisions)
        for name in self._observed_entities():
            self._insert_entity(name, name in identity.fused)
        self._insert_events(read_parquet(paths, COLUMNS))
        return identity.proposals

    def note_seen(self, logs: Sequence[ObservationLog]) -> None:
        """Move the last-seen times of partitions that were crawled again and found unchanged. No row is rewritten."""
        unseen = read_parquet([path for log in logs for path in log.unseen_paths], UNSEEN_COLUMNS)
        self._make("seen_again", manifests=[log.manifest for log in logs], unseen=unseen)
        for (name,) in self.connection.execute("select distinct entity from seen_again").fetchall():
            if name in self.domain.entities:
                self.connection.execute(f"""
                    update {table_name(f"{self.domain.name}.{name}")} as stored set last_seen_at = seen.seen_at
                    from seen_again as seen
                    where seen.entity = {literal(name)} and seen.city = stored.city and seen.id = stored.id
                        and seen.seen_at > stored.last_seen_at""")

    def _note_doubts(self, logs: Sequence[ObservationLog], proposals: dict[str, list[Proposal]]) -> None:
        """Ask about the records that may have been renamed, and list them in `doubtful_record`."""
        pairs = []
        for log in logs:
            for doubt in log.manifest.doubts:
                proposals[log.manifest.city].append(Proposal(**doubt))
                pairs.append((doubt["subject"]["a"], doubt["subject"]["b"]))
        self._make("doubtful_record", doubts=[(*pair, pair not in self.verdicts) for pair in pairs])

    def _insert_entity(self, name: str, is_fused: bool) -> None:
        entity = self.domain.entities[name]
        names = {"name": name, "entity": entity, "typed_facts": typed_facts(entity), "is_fused": is_fused}
        self._make("site_version", **names)
        if is_fused:
            self._make("fused_version", **names)
            self._insert(CONFLICT.name, "conflict", **names)
        self._make("version", **names)
        self._insert(f"{self.domain.name}.{name}", "entity", **names)
        self._insert(f"{self.domain.name}.{name}_history", "entity_history", **names)

    def _insert_events(self, revisions: str) -> None:
        if not (entities := [name for name, entity in self.domain.entities.items() if entity.events]):
            return
        self._make(
            "eventful_observation", revisions=revisions, entities=entities, max_early_arrivals=MAX_EARLY_ARRIVALS
        )
        for (name,) in self.connection.execute("select distinct entity from eventful_observation").fetchall():
            entity = self.domain.entities[name]
            self._make("statement", name=name, typed_facts=typed_facts(entity), followed=followed_values(entity.events))
            mark_echoes(self.connection, entity)
            self._insert(EVENT.name, "event", entity=entity)

    def _delete(self, scopes: Sequence[StagingScope], unchanged: Sequence[str]) -> None:
        inside = f"city in ({', '.join(literal(scope.city) for scope in scopes)})"
        if partitions := [f"{scope.city}/{scope.site}" for scope in scopes if scope.site]:
            inside += f" and {_is_of(partitions)}"
        shared = f"domain = {literal(self.domain.name)} and {inside}"
        statements = []
        if unchanged:
            fused = f"select source_id from member union select source_id from {ALIAS.name} where {shared}"
            fused += " union select source_id from doubtful_record"  # a decision changes their events
            parents = f"select coalesce(parent_id, '') from observation where source_id in ({fused})"
            self.connection.execute(f"create or replace temp table ever_fused as {fused} union {parents}")
        for name, entity in self.domain.entities.items():
            kept = self._is_kept(
                unchanged, literal(name), identifier(f"{entity.parent}_id") if entity.parent else "null"
            )
            for table in (f"{self.domain.name}.{name}", f"{self.domain.name}.{name}_history"):
                statements.append(f"delete from {table_name(table)} where {inside} and not {kept}")
        for scoped in (SOURCE_RECORD, EVENT):
            statements.append(f"delete from {scoped.name} where {shared} and not {self._is_kept(unchanged)}")
        statements += [f"delete from {table.name} where {shared}" for table in (ALIAS, CONFLICT, CORRECTION)]
        self.connection.execute("; ".join(["begin", *statements, "commit"]))

    def _is_kept(self, unchanged: Sequence[str], entity: str = "entity", parent_id: str = "parent_id") -> str:
        """A condition for the rows that other sites cannot affect: no fusion, no shared spelling and no link."""
        plain = [
            literal(name)
            for name, kind in self.domain.entities.items()
            if kind.parent and not kind.references and not any(a.optional_endings for a in kind.attributes.values())
        ]
        if not plain or not unchanged:
            return "false"
        has_plain_parent = f"coalesce({parent_id}, '') not in (select source_id from ever_fused)"
        return f"({entity} in ({', '.join(plain)}) and {_is_of(unchanged)} and {has_plain_parent})"

    def _observed_entities(self) -> list[str]:
        present = {name for (name,) in self.connection.execute("select distinct entity from observation").fetchall()}
        return [name for name in self.domain.entities if name in present]

    def _make(self, model: str, **names: object) -> None:
        kind = "view" if model_named(f"{STAGING}.{model}").is_view else "table"
        self.connection.execute(f"create or replace temp {kind} {model} as {self._select(model, names)}")

    def _insert(self, table: str, model: str, **names: object) -> None:
        self.connection.execute(f"insert into {table_name(table)} by name {self._select(model, names)}")

    def _select(self, model: str, names: Mapping[str, object]) -> str:
        return render(model_named(f"{STAGING}.{model}").template, ref=str, domain=self.domain, **names)


def _masked(revisions: str) -> str:
    """SQL for the revisions with credentials in URLs masked. Observations stored by 0.1.0 still hold them."""
    pattern, columns = credential_pattern(), []
    in_address = literal(f'"https?://[^" ]*(?:{pattern})')
    for name in ("pages", "facts", "origins", "rejected", "unmapped"):
        replaced = f"regexp_replace({name}, {literal(pattern)}, '\\1\\2{MASK}', 'g')"
        is_found = f"contains({name}, '://') and regexp_matches({name}, {in_address})"
        columns.append(f"case when {is_found} then {replaced} else {name} end as {name}")
    return f"(select * replace ({', '.join(columns)}) from {revisions})"


def _is_of(partitions: Sequence[str]) -> str:
    return f"city || '/' || site in ({', '.join(map(literal, partitions))})"
