"""Promoted records for the steps that come before the warehouse: all of them, or those changed since a version."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gleanery.domain.sighting import Value
from gleanery.observations.log import latest_rows, promoted_logs
from gleanery.observations.sql import literal, open_duckdb, stream, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import Project
from gleanery.text.credentials import masked, masked_value


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """A record as one site has it, before any fusion."""

    id: str
    city: str
    site: str
    parent_id: str | None
    url: str
    first_seen_at: datetime
    changed_at: datetime
    is_gone: bool
    values: dict[str, Value]
    """Typed by the domain file. An attribute without a value is left out."""


@dataclass(frozen=True)
class Changes:
    version: dict[str, str]
    """To remember once the records are dealt with, and to pass next time."""
    restarted: list[str]
    """Partitions whose observations were deleted: forget their records before taking these."""
    records: Iterator[SourceRecord]
    """The last state of each record that is new, changed or gone."""


def current_records(project: Project, domain: str, entity: str) -> Iterator[SourceRecord]:
    return (record for record in changes_since(project, domain, entity, {}).records if not record.is_gone)


def changes_since(project: Project, domain: str, entity: str, version: Mapping[str, str]) -> Changes:
    """What was promoted after `version`. Only the manifests are read until `records` is."""
    logs = promoted_logs(project, domain)
    epochs = {log.key: log.manifest.epoch for log in logs}
    restarted = [key for key, seen in version.items() if seen.partition(".")[0] != epochs.get(key)]
    batches = []
    for log in logs:
        known = int(version[log.key].partition(".")[2]) if log.key in version and log.key not in restarted else 0
        if paths := [log.folder / name for name, revision in log.manifest.files.items() if revision > known]:
            batches.append((paths, known))
    records = _read(project, domain, entity, batches) if batches else iter(())
    return Changes({log.key: log.version for log in logs}, restarted, records)


def _read(project: Project, domain: str, entity: str, batches: list[tuple[list[Path], int]]) -> Iterator[SourceRecord]:
    facts = typed_facts(domain_named(project, domain).entities[entity])
    with open_duckdb() as connection:
        for paths, known in batches:
            query = f"""
                select id, city, site, parent_id, pages ->> '$[0][0]', first_seen_at, valid_from, is_gone, {facts}
                from {latest_rows(paths)} where entity = {literal(entity)} and revision > {known}"""
            for record_id, city, site, parent_id, url, first_at, at, is_gone, typed in stream(connection, query):
                values = {
                    name: masked_value(value) if isinstance(value, str) else value
                    for name, value in typed.items()
                    if value is not None
                }
                yield SourceRecord(record_id, city, site, parent_id, url and masked(url), first_at, at, is_gone, values)


def domain_named(project: Project, name: str) -> Domain:
    """A domain that has observations, though its last site may have been removed."""
    return project.domains.get(name) or load_domain(name, project.root, project.decisions)
