"""Identity resolution that SQL cannot do: merging records, unifying spellings and resolving references.

It reads the batch's `observation` table, and leaves `member`, `spelling` and `link` beside it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.domain.loose_names import loose_name
from gleanery.domain.values import common_spellings, value_key
from gleanery.observations.parquet import RowWriter, to_json
from gleanery.observations.sql import is_in, literal, read_parquet, stream, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.warehouse.fusion import Candidate, Verdicts, fuse, join_accepted
from gleanery.warehouse.models import STAGING, model_named
from gleanery.warehouse.rendering import render

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FOUND_COLUMNS = {"source_id": "varchar", "id": "varchar", "position": "integer"}
# A city's namesakes can run to thousands, and a person reviews the surest first.
MAX_PROPOSALS_PER_CITY = 500


@dataclass
class IdentityResolver:
    connection: "DuckDBPyConnection"
    domain: Domain
    cities: Sequence[str]
    """Those in which records may be fused."""
    verdicts: Verdicts
    scratch: Path
    entities: list[str] = field(default_factory=list)
    """Those that `find_members` was given."""
    fused: set[str] = field(default_factory=set)
    proposals: dict[str, list[Proposal]] = field(default_factory=lambda: defaultdict(list))
    """By city."""

    def __post_init__(self) -> None:
        self._member_model = model_named(f"{STAGING}.member").template
        nothing = render(self._member_model, ref=str, found=read_parquet([], FOUND_COLUMNS))
        self.connection.execute(f"create or replace temp table member as {nothing}")
        self._decided = {source_id for pair, is_same in self.verdicts.items() if is_same for source_id in pair}
        self._load("merged_by_person", ("source_id",), [(source_id,) for source_id in sorted(self._decided)])

    def find_members(self, entities: Sequence[str]) -> None:
        """Fuse the records of these entities, parents before their children."""
        self.entities += entities
        for name in sorted(entities, key=lambda name: len(self.domain.ancestors(name))) if self.cities else ():
            parent = self.domain.entities[name].parent
            if parent is None or parent in self.fused or self._decided:
                with closing(RowWriter(self.scratch / "members.jsonl", FOUND_COLUMNS)) as members:
                    for cluster in self._clusters(name):
                        for position, member in enumerate(cluster if len(cluster) > 1 else ()):
                            members.add({"source_id": member.id, "id": cluster[0].id, "position": position})
                    if members.count:
                        self.fused.add(name)
                        query = render(self._member_model, ref=str, found=members.query())
                        self.connection.execute(f"insert into member {query}")
        for proposals in self.proposals.values():
            proposals.sort(key=lambda proposal: (-proposal.confidence, proposal.id))
            del proposals[MAX_PROPOSALS_PER_CITY:]

    def find_spellings(self) -> None:
        """One spelling per city for each district, company or other name with optional endings."""
        counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        attributes = {}
        for entity in self.entities:
            for name, attribute in self.domain.entities[entity].attributes.items():
                if attribute.optional_endings:
                    attributes[name] = attribute
                    for city, text, count in self._texts(entity, name):
                        counts[city, name][text] += count
        rows = [
            (city, name, text, common)
            for (city, name), texts in counts.items()
            for text, common in common_spellings(attributes[name], dict(sorted(texts.items()))).items()
            if common != text
        ]
        self._load("spelling", ("city", "attribute", "text", "common"), rows)

    def find_links(self) -> None:
        """The record that each reference names: by its exact key or, failing that, its loose one."""
        rows = []
        for name in self.entities:
            for target, holder in self.domain.entities[name].references.items():
                if target in self.entities and (texts := self._texts(name, holder)):
                    attribute = self.domain.entities[name].attributes[holder]
                    exact, loose = defaultdict(set), defaultdict(set)
                    for city, text, target_id in self._keys(target):
                        exact[city, value_key(attribute, text)].add(target_id)
                        loose[city, loose_name(text)].add(target_id)
                    for city, text, _ in texts:
                        named = exact[city, value_key(attribute, text)] or loose[city, loose_name(text)]
                        rows += [(city, name, target, text, *named)] if len(named) == 1 else []
        self._load("link", ("city", "entity", "target", "text", "id"), rows)

    def _clusters(self, name: str) -> Iterator[list[Candidate]]:
        """Each family's clusters. Those that a person merged come last, since they may have different parents."""
        merged = defaultdict(list)
        for city, candidates in self._sibling_groups(name):
            fusion = fuse(name, self.domain.entities[name], candidates, self.verdicts)
            self.proposals[city] += fusion.proposals
            for cluster in fusion.clusters:
                if self._decided and any(member.id in self._decided for member in cluster):
                    merged[city].append(cluster)
                else:
                    yield cluster
        for clusters in merged.values():
            yield from join_accepted(clusters, self.verdicts)

    def _sibling_groups(self, name: str) -> Iterator[tuple[str, list[Candidate]]]:
        """The records under one parent in one city, wherever they come from several lists or a person merged one."""
        entity = self.domain.entities[name]
        query = f"""
            with record as (
                select seen.*, coalesce(parent.id, seen.parent_id, '') as family, coalesce(seen.parent_id, '') as own
                from observation as seen left join member as parent on parent.source_id = seen.parent_id
                where seen.entity = {literal(name)} and is_latest and {is_in("seen.city", self.cities)}
            ),
            mixed as (
                select city, family from record {"where family <> ''" if entity.parent else ""}
                group by all having min(site || own) <> max(site || own)
                union select city, family from record semi join merged_by_person using (source_id)
            )
            select
                city, family, source_id, site, source_url, first_seen_at, gone_at, {typed_facts(entity)}, own, former
            from record semi join mixed using (city, family)
            left join ({self._former_values(name)}) using (source_id)
            order by city, family"""
        for (city, _), rows in groupby(stream(self.connection, query), lambda row: row[:2]):
            candidates = []
            for _, _, source_id, site, url, first_at, gone_at, typed, parent_id, former in rows:
                values = {attribute: value for attribute, value in typed.items() if value is not None}
                candidates.append(Candidate(source_id, site, url, first_at, gone_at, values, parent_id, former or {}))
            yield city, candidates

    def _former_values(self, name: str) -> str:
        """A query for the texts of keys and places that each record once had and has no longer."""
        entity = self.domain.entities[name]
        names = [
            literal(part)
            for part, attribute in entity.attributes.items()
            if attribute.place or (attribute.type in ("text", "identifier") and any(part in key for key in entity.key))
        ]
        return f"""
            select source_id, map(list(attribute), list(texts)) as former
            from (
                select source_id, attribute, list_sort(list(distinct past.facts ->> attribute)) as texts
                from observation as past
                join observation as latest using (source_id)
                cross join unnest([{", ".join(names)}]::varchar[]) as named (attribute)
                where past.entity = {literal(name)} and latest.is_latest and not past.is_latest
                    and (past.facts ->> attribute) <> (latest.facts ->> attribute)
                group by all
            )
            group by all"""

    def _texts(self, entity: str, attribute: str) -> list[tuple[str, str, int]]:
        query = f"""
            select city, facts ->> {literal(attribute)} as text, count(*) from observation
            where entity = {literal(entity)} and text is not null group by all"""
        return self.connection.execute(query).fetchall()

    def _keys(self, entity: str) -> list[tuple[str, str, str]]:
        """Every name that a site has for a current record."""
        attribute = self.domain.entities[entity].key[0][0]
        query = f"""
            select seen.city, facts ->> {literal(attribute)} as text, coalesce(member.id, source_id)
            from observation as seen left join member using (source_id)
            where seen.entity = {literal(entity)} and is_latest and gone_at is null and text is not null"""
        return self.connection.execute(query).fetchall()

    def _load(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        named = ", ".join(f"cells[{position}] as {name}" for position, name in enumerate(columns, 1))
        source = """select unnest(from_json(?, '[["varchar"]]')) as cells"""
        self.connection.execute(
            f"create or replace temp table {table} as select {named} from ({source})", [to_json(rows).decode()]
        )
