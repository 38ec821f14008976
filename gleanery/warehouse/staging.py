"""Running the staging models: from some scopes' observations to their rows in a domain's tables.

Numbered records, such as units, are made again only under the parents at which one of them or their fusion changed,
and after a decision or a new site under every fused parent of the city. Other records are made again in each scope
that changed. A correction, an import or a restore redoes all of its site's records.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.observations.corrections import corrected_states, with_corrections
from gleanery.observations.log import COLUMNS, MAX_EARLY_ARRIVALS, UNSEEN_COLUMNS, ObservationLog
from gleanery.observations.sql import is_in, literal, read_parquet, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.event_rules import followed_values
from gleanery.project.proposals import Proposal
from gleanery.text.credentials import MASK, credential_pattern
from gleanery.warehouse.echo_table import mark_echoes
from gleanery.warehouse.fusion import Verdicts
from gleanery.warehouse.identity import IdentityResolver
from gleanery.warehouse.models import STAGING, model_named
from gleanery.warehouse.rendering import render, table_name
from gleanery.warehouse.scopes import StagingScope, has_same_basis, published_revision
from gleanery.warehouse.tables import ALIAS, CONFLICT, CORRECTION, EVENT, SHARED_TABLES, SOURCE_RECORD

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Stager:
    connection: "DuckDBPyConnection"
    domain: Domain
    verdicts: Verdicts
    scratch: Path
    rewritten: dict[str, list[str]]
    """For each entity's table and `staging.event`, conditions that cover the rows deleted or written so far."""

    def remove(self, scopes: Sequence[StagingScope]) -> None:
        self._delete(scopes, ())

    def rewrite(self, scopes: Sequence[StagingScope], have: Mapping[str, str]) -> dict[str, list[Proposal]]:
        """Replace the scopes' rows in a warehouse with the signatures `have`, and return each city's doubtful merges.

        Numbered records may be millions, so they come last, and only those under a parent at which something changed.
        """
        logs = [log for scope in scopes for log in scope.logs]
        numbered = numbered_entities(self.domain)
        followed = [(log, at) for log in logs if numbered and (at := published_revision(log, have)) is not None]
        every_revision = _revisions(logs)
        corrected = [one for log in logs for one in corrected_states(log, self.domain)]
        revisions = _masked(with_corrections("revision", corrected))
        unseen = read_parquet([path for log in logs for path in log.unseen_paths], UNSEEN_COLUMNS)
        inputs = {"revisions": revisions, "unseen": unseen, "manifests": [log.manifest for log in logs]}
        cities = [scope.city for scope in scopes if len(scope.logs) > 1 or (self.verdicts and not scope.site)]

        is_first = f"not {is_in('entity', numbered)}" if followed else "true"
        self.connection.execute(f"create or replace temp view revision as from {every_revision} where {is_first}")
        self._make("observation", **inputs)
        identity = IdentityResolver(self.connection, self.domain, cities, self.verdicts, self.scratch)
        identity.find_members(self._observed_entities())
        if followed:
            self._pick_revisions(scopes, followed, have)
            self._make("observation", **inputs)
            identity.find_members([name for name in self._observed_entities() if name in numbered])
        for log in logs:
            identity.proposals[log.manifest.city] += [Proposal(**doubt) for doubt in log.manifest.doubts]
        self._list_doubtful(logs)
        identity.find_spellings()
        identity.find_links()
        self._delete(scopes, [log for log, _ in followed])
        if identity.fused:
            self._insert(ALIAS.name, "alias")
        if corrected:
            self._insert(CORRECTION.name, "correction", corrected=corrected)
        self._insert(SOURCE_RECORD.name, "source_record", revisions=revisions)
        for name in identity.entities:
            self._insert_entity(name, name in identity.fused)
        self._insert_events(every_revision)
        return identity.proposals

    def note_seen(self, logs: Sequence[ObservationLog]) -> None:
        """Move the last-seen times of the records that were crawled again and found unchanged."""
        unseen = read_parquet([path for log in logs for path in log.unseen_paths], UNSEEN_COLUMNS)
        self._make("seen_again", manifests=[log.manifest for log in logs], unseen=unseen)
        for (name,) in self.connection.execute("select distinct entity from seen_again").fetchall():
            if name in self.domain.entities:
                self.connection.execute(f"""
                    update {table_name(f"{self.domain.name}.{name}")} as stored set last_seen_at = seen.seen_at
                    from seen_again as seen
                    where seen.entity = {literal(name)} and seen.city = stored.city and seen.id = stored.id
                        and seen.seen_at > stored.last_seen_at""")

    def _pick_revisions(
        self, scopes: Sequence[StagingScope], followed: Sequence[tuple[ObservationLog, int]], have: Mapping[str, str]
    ) -> None:
        """Leave in the view `revision` all but the numbered records that keep their rows."""
        logs, numbered = [log for scope in scopes for log in scope.logs], numbered_entities(self.domain)
        anew = [s.city for s in scopes if not has_same_basis(have.get(s.key), s.signatures(self.verdicts)[s.key])]
        self._make(
            "changed_parent",
            revisions=_revisions(logs),
            numbered=numbered,
            followed=followed,
            inside=f"domain = {literal(self.domain.name)} and {_is_inside(scopes)}",
            doubted=self._list_doubtful(logs),
            fused_anew=anew,
        )
        known = [log for log, _ in followed]
        stored, new = _revisions(known), _revisions([log for log in logs if log not in known])
        is_numbered = is_in("entity", numbered)
        self.connection.execute(f"""
            create or replace temp table picked as
            from {stored} where not {is_numbered}
            union all from {stored} where {is_numbered} and parent_id is null
            union all from {stored} as child semi join changed_parent on source_id = parent_id where {is_numbered};
            create temp table if not exists picked_id (id varchar);
            insert into picked_id select id from picked where {is_numbered};
            create or replace temp view revision as from picked union all from {new}""")

    def _list_doubtful(self, logs: Sequence[ObservationLog]) -> list[str]:
        """Make `doubtful_record`, and return the ids of the records that may have been renamed."""
        pairs = [(doubt["subject"]["a"], doubt["subject"]["b"]) for log in logs for doubt in log.manifest.doubts]
        self._make("doubtful_record", doubts=[(*pair, pair not in self.verdicts) for pair in pairs])
        return [source_id for pair in pairs for source_id in pair]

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

    def _insert_events(self, every_revision: str) -> None:
        if not (entities := [name for name, entity in self.domain.entities.items() if entity.events]):
            return
        names = {"every_revision": every_revision, "entities": entities, "max_early_arrivals": MAX_EARLY_ARRIVALS}
        self._make("eventful_observation", **names)
        for (name,) in self.connection.execute("select distinct entity from eventful_observation").fetchall():
            entity = self.domain.entities[name]
            self._make("statement", name=name, typed_facts=typed_facts(entity), followed=followed_values(entity.events))
            mark_echoes(self.connection, entity)
            self._insert(EVENT.name, "event", entity=entity)

    def _delete(self, scopes: Sequence[StagingScope], followed: Sequence[ObservationLog]) -> None:
        """Delete the scopes' rows, except the numbered records of the `followed` partitions that were not picked."""
        inside, numbered = _is_inside(scopes), numbered_entities(self.domain) if followed else []
        is_followed = _is_of((log.manifest.city, log.manifest.site) for log in followed)

        def is_kept(record_id: str) -> str:
            return f"{is_followed} and {record_id} not in (from picked_id)" if followed else "false"

        shared, statements = f"domain = {literal(self.domain.name)} and {inside}", []
        for name in self.domain.entities:
            table = f"{self.domain.name}.{name}"
            condition = f"{inside} and not ({is_kept('id')})" if name in numbered else inside
            statements += [f"delete from {table_name(one)} where {condition}" for one in (table, f"{table}_history")]
            self.rewritten[table].append(condition)
        condition = f"{shared} and not ({is_in('entity', numbered)} and {is_kept('source_id')})"
        statements += [f"delete from {scoped.name} where {condition}" for scoped in SHARED_TABLES]
        self.rewritten[EVENT.name].append(shared)
        self.connection.execute("; ".join(["begin", *statements, "commit"]))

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


def numbered_entities(domain: Domain) -> list[str]:
    """The entities, such as units, whose rows follow from one parent's children and raise no question for review."""
    targets = {target for entity in domain.entities.values() for target in entity.references}
    return [
        name
        for name, entity in domain.entities.items()
        if domain.is_numbered(name) and not entity.references and name not in targets
        if not any(attribute.optional_endings for attribute in entity.attributes.values())
    ]


def _revisions(logs: Sequence[ObservationLog]) -> str:
    return read_parquet([path for log in logs for path in log.paths], COLUMNS)


def _is_inside(scopes: Sequence[StagingScope]) -> str:
    cities = is_in("city", {scope.city for scope in scopes})
    partitions = [(scope.city, scope.site) for scope in scopes if scope.site]
    return f"{cities} and {_is_of(partitions)}" if partitions else cities


def _is_of(partitions: Iterable[tuple[str, str]]) -> str:
    """A condition for the rows of these cities and sites."""
    sites = defaultdict(list)
    for city, site in partitions:
        sites[city].append(site)
    conditions = (f"city = {literal(city)} and {is_in('site', own)}" for city, own in sites.items())
    return f"({' or '.join(conditions) or 'false'})"
