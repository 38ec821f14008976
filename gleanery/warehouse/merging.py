"""A person's merges and splits of any two records, saved as `merge` decisions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.decisions import Decision, Verdict, save_decision, undo_decision
from gleanery.project.folder import Project
from gleanery.project.terms import entity_term, plain_term
from gleanery.warehouse.reading import connect, table_names
from gleanery.warehouse.rendering import table_name
from gleanery.warehouse.tables import ALIAS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class PublishedRecord:
    source_id: str
    """The id that was asked for."""
    domain: str
    entity: str
    city: str
    members: dict[str, str]
    """The site of each source id in its row."""


def merge_records(project: Project, one_id: str, other_id: str) -> Decision:
    """Make two rows one. An earlier split between their members is taken back."""
    one, other = _two_records(project, one_id, other_id)
    for ours in one.members:
        for theirs in other.members.keys() - one.members.keys():
            if (split := _decision(one.entity, ours, theirs, "reject")) in project.decisions:
                undo_decision(project.root, split.id)
    decision = _decision(one.entity, one.source_id, other.source_id, "accept")
    save_decision(project.root, decision)
    return decision


def split_records(project: Project, one_id: str, other_id: str | None = None) -> list[Decision]:
    """Keep two records apart or, given one, take it out of its merged row."""
    if other_id is None:
        one = find_published(project, one_id)
        others = sorted(one.members.keys() - {one.source_id})
        if not others:
            raise InputError(one_id, Message("merges.not_merged"))
    else:
        one, other = _two_records(project, one_id, other_id)
        others = [other.source_id]
    decisions = [_decision(one.entity, one.source_id, source_id, "reject") for source_id in others]
    for decision in decisions:
        save_decision(project.root, decision)
    return decisions


def find_published(project: Project, record_id: str) -> PublishedRecord:
    """A record of a domain of tables, current or gone, by its row's id or by a source id."""
    wanted = record_id.strip().lower()
    with connect(project) as connection:
        found = _merged(connection, wanted) or _single(connection, project, wanted)
    if found is None:
        raise InputError(record_id, Message("merges.no_record"))
    if project.domains[found.domain].reader != "tables":
        entity = entity_term(project.domains[found.domain], found.entity)
        raise InputError(record_id, Message("merges.never_merged", domain=plain_term(found.domain), entity=entity))
    return found


def _merged(connection: "DuckDBPyConnection", source_id: str) -> PublishedRecord | None:
    query = f"""
        select domain, entity, city, source_id, site from {ALIAS.name}
        where id in (select id from {ALIAS.name} where source_id = ?) order by site, source_id"""
    if not (rows := connection.execute(query, [source_id]).fetchall()):
        return None
    domain, entity, city = rows[0][:3]
    return PublishedRecord(source_id, domain, entity, city, dict(row[3:] for row in rows))


def _single(connection: "DuckDBPyConnection", project: Project, record_id: str) -> PublishedRecord | None:
    tables = table_names(connection)
    for domain in project.domains.values():
        for entity in domain.entities:
            if (history := f"{domain.name}.{entity}_history") in tables:
                query = f"select city, site from {table_name(history)} where id = ? limit 1"
                for city, site in connection.execute(query, [record_id]).fetchall():
                    return PublishedRecord(record_id, domain.name, entity, city, {record_id: site})
    return None


def _two_records(project: Project, one_id: str, other_id: str) -> tuple[PublishedRecord, PublishedRecord]:
    one, other = find_published(project, one_id), find_published(project, other_id)
    if one.source_id == other.source_id:
        raise InputError(other_id, Message("merges.given_twice"))
    if (one.domain, one.entity, one.city) != (other.domain, other.entity, other.city):
        ours, theirs = (entity_term(project.domains[record.domain], record.entity) for record in (one, other))
        cause = Message("merges.unlike", entity=theirs, city=other.city, id=one_id, own_entity=ours, own_city=one.city)
        raise InputError(other_id, cause)
    return one, other


def _decision(entity: str, one: str, other: str, verdict: Verdict) -> Decision:
    a, b = sorted((one, other))
    return Decision(kind="merge", subject={"entity": entity, "a": a, "b": b}, verdict=verdict)
