"""Promoted records for the steps that come before the warehouse: all of them, or those changed since a version."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gleanery.domain.sighting import Value
from gleanery.observations.corrections import corrected_states, with_corrections
from gleanery.observations.log import ObservationLog, latest_rows, promoted_logs
from gleanery.observations.sql import literal, open_duckdb, stream, typed_facts
from gleanery.project.domain import Domain
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import Project
from gleanery.storage.hashing import digest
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
    """The last state of each record that is new, changed, corrected or gone."""


class _Batch(NamedTuple):
    log: ObservationLog
    paths: list[Path]
    is_changed: str
    """SQL for the rows that are newer than the version, or whose corrections are."""


def current_records(project: Project, domain: str, entity: str) -> Iterator[SourceRecord]:
    return (record for record in changes_since(project, domain, entity, {}).records if not record.is_gone)


def changes_since(project: Project, domain: str, entity: str, version: Mapping[str, str]) -> Changes:
    """What was promoted after `version`. Only the manifests are read until `records` is."""
    logs = promoted_logs(project, domain)
    epochs = {log.key: log.manifest.epoch for log in logs}
    restarted = [key for key, seen in version.items() if seen.partition(".")[0] != epochs.get(key)]
    batches, reached = [], {}
    for log in logs:
        seen, *old_marks = (version[log.key] if log.key in version and log.key not in restarted else ".0").split()
        known = int(seen.partition(".")[2])
        marks = [f"{one.subject['record']}:{digest(one)}" for one in log.corrections]
        reached[log.key] = " ".join([log.version, *marks])
        ids = sorted({mark.partition(":")[0] for mark in set(marks) ^ set(old_marks)})
        if paths := [log.folder / name for name, revision in log.manifest.files.items() if revision > known or ids]:
            batches.append(_Batch(log, paths, f"revision > {known} or id in ({', '.join(map(literal, ['', *ids]))})"))
    records = _read(domain_named(project, domain), entity, batches) if batches else iter(())
    return Changes(reached, restarted, records)


def _read(domain: Domain, entity: str, batches: list[_Batch]) -> Iterator[SourceRecord]:
    facts = typed_facts(domain.entities[entity])
    with open_duckdb() as connection:
        for log, paths, is_changed in batches:
            rows = with_corrections(latest_rows(paths), corrected_states(log, domain))
            query = f"""
                select id, city, site, parent_id, pages ->> '$[0][0]', first_seen_at, valid_from, is_gone, {facts}
                from {rows} where entity = {literal(entity)} and ({is_changed})"""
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
