"""Staging what a crawl saw, and promoting it when its checks pass."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import orjson

from gleanery import messages
from gleanery.crawl.summary import CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Sighting
from gleanery.observations.arrivals import arrivals_for
from gleanery.observations.content import Content, merge_sightings, spooled
from gleanery.observations.log import COLUMNS, UNSEEN_COLUMNS, ObservationLog, latest_rows, log_folder, writing
from gleanery.observations.manifest import Manifest
from gleanery.observations.matching import RecordMatcher, depth_sql
from gleanery.observations.parquet import RowWriter
from gleanery.observations.proof import Proof
from gleanery.observations.revise import Reviser, last_revisions, paired
from gleanery.observations.sql import column_types, identifier, literal, open_duckdb, read_parquet, typed_facts
from gleanery.observations.unread import keep_unread, split_few
from gleanery.outcome import Check, Outcome
from gleanery.project.domain import Domain
from gleanery.project.folder import Project
from gleanery.project.partition import Partition

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Judge: TypeAlias = Callable[["DuckDBPyConnection"], Sequence[Check]]
"""Judges the schemas `staged` and `promoted`, which have a view per entity. `moved_id` is there too."""

# Each file costs a reader about a millisecond, and a polled site adds one for every change.
MAX_FILES = 64
SAMPLE_ROWS = 5
SAMPLE_LETTERS = 120
CHANGE_COUNTS = ("new", "changed", "corrected", "gone")
_EVIDENCE_COLUMNS = {"urls": "varchar[]", "rejected": "ubigint", "unmapped": "ubigint"}


def observe(
    project: Project,
    partition: Partition,
    crawl: CrawlSummary,
    sightings: Iterable[Sighting],
    extractor_version: str,
    judge: Judge,
    proof: Proof | None = None,
) -> Outcome:
    """Record what a crawl saw, unless a blocking check fails; then the partition keeps its last good data.

    `proof` says which unseen records are gone, and is filled with the seen ones before `judge` is called.
    """
    domain = project.domain_of(partition)
    proof = proof or Proof(domain)
    with _writing(partition) as log, _staging(log) as scratch, open_duckdb(scratch / "spill") as connection:
        manifest = log.manifest
        with (
            closing(RowWriter(scratch / "rows.jsonl", COLUMNS)) as rows,
            closing(RowWriter(scratch / "unseen.jsonl", UNSEEN_COLUMNS)) as unseen,
            spooled(sightings, scratch) as spool,
        ):
            reviser = _reviser(manifest, proof, crawl, extractor_version, rows, unseen)
            matcher = RecordMatcher(connection, log, domain, spool)
            missed = []
            if domain.reader == "tables" and log.paths:
                if not reviser.is_new_extractor:  # which may find what was there all along
                    reviser = replace(reviser, arrivals=arrivals_for(connection, log))
                reviser.revise(matcher.pairs(merge_sightings(spool, f"{depth_sql(domain)}, id")))
            elif domain.reader == "tables":  # siblings lie together, so the warehouse can read one parent's alone
                by_family = f"{depth_sql(domain)}, max(parent_id) over (partition by id), id"
                reviser.revise((content, None) for content in merge_sightings(spool, by_family))
            else:
                missed = _revise_by_id(connection, log, reviser, merge_sightings(spool), scratch)
            missed += _finished(unseen, connection, scratch / "unseen.parquet")
            matcher.publish_moved()
            added = _finished(rows, connection, scratch / "records.parquet")
        create_views(connection, "promoted", domain, log.paths)
        create_views(connection, "staged", domain, log.paths + added)
        records = sum(reviser.counts[f"{entity} records"] for entity in domain.entities)
        figures = {"records": records, **dict.fromkeys(CHANGE_COUNTS, 0), **reviser.counts}
        outcome = Outcome(log.version, figures, _sample(connection, log.paths + added), judge(connection))
        manifest.attempt = _attempt(crawl, outcome)
        if outcome.blockers:
            log.save()
            return outcome
        retired = log.unseen_paths
        _adopt(log, added, missed)
        outcome = replace(outcome, version=log.version)
        manifest.outcome = messages.from_json(messages.to_json(outcome))
        manifest.extractor_version, manifest.domain_version = extractor_version, domain.version
        manifest.is_whole_crawl = _is_whole(crawl) and not proof.kept_ids
        if _is_whole(crawl):
            manifest.accounted_revision, manifest.short_pages = 0, []
        elif crawl.has_accounts and domain.reader == "tables":
            manifest.accounted_revision, manifest.short_pages = manifest.revision, sorted(proof.unproven)
        if not reviser.is_same_pages:  # or else the record that left was only misread
            manifest.doubts += map(asdict, matcher.doubts)
        _note_crawl(manifest, crawl)
        log.save(retired)
        if len(manifest.files) > MAX_FILES:
            log.compact(connection)
        return outcome


def extend(project: Project, partition: Partition, crawl: CrawlSummary, extractor_version: str) -> Outcome | None:
    """Only extend last-seen times, if the crawl cannot differ from what is promoted. Otherwise None: use `observe`."""
    with _writing(partition) as log:
        manifest = log.manifest
        is_same = _is_same_pages(manifest, crawl) and not _is_new_extractor(
            manifest, project.domain_of(partition), extractor_version
        )
        may_remove = crawl.can_prove_gone and not manifest.is_whole_crawl
        if not is_same or may_remove or crawl.status is not CrawlStatus.COMPLETE:
            return None
        stored = Outcome.from_stored(manifest.outcome)
        outcome = replace(stored, version=log.version, figures={**stored.figures, **dict.fromkeys(CHANGE_COUNTS, 0)})
        manifest.attempt = _attempt(crawl, outcome)
        _note_crawl(manifest, crawl)
        log.save()
        return outcome


@contextmanager
def _writing(partition: Partition) -> Iterator[ObservationLog]:
    site = partition.site
    with writing(log_folder(partition), Manifest(partition.city, site.name, site.domain)) as log:
        log.manifest.priority, log.manifest.timezone = site.priority, site.timezone
        yield log


@contextmanager
def _staging(log: ObservationLog) -> Iterator[Path]:
    scratch = log.folder / "staging"
    shutil.rmtree(scratch, ignore_errors=True)  # left by a killed run
    scratch.mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _is_whole(crawl: CrawlSummary) -> bool:
    return crawl.can_prove_gone and crawl.status is CrawlStatus.COMPLETE


def _is_same_pages(manifest: Manifest, crawl: CrawlSummary) -> bool:
    if manifest.seen_at is None or crawl.version != manifest.crawl_version:
        return False
    return bool(crawl.version) or crawl.number == manifest.crawl


def _is_new_extractor(manifest: Manifest, domain: Domain, extractor_version: str) -> bool:
    return (extractor_version, domain.version) != (manifest.extractor_version, manifest.domain_version)


def _seen_at(manifest: Manifest, crawl: CrawlSummary) -> str:
    """When the crawl ended. History never runs backwards, even if the clock does."""
    at = (crawl.finished_at or crawl.started_at).astimezone(UTC)
    if manifest.seen_at is not None:
        is_same_crawl = (crawl.number, crawl.version) == (manifest.crawl, manifest.crawl_version)
        at = max(at, datetime.fromisoformat(manifest.seen_at) + timedelta(microseconds=0 if is_same_crawl else 1))
    return at.isoformat()


def _reviser(
    manifest: Manifest, proof: Proof, crawl: CrawlSummary, extractor_version: str, rows: RowWriter, unseen: RowWriter
) -> Reviser:
    domain = proof.domain
    stamp = {
        "city": manifest.city,
        "site": manifest.site,
        "revision": manifest.revision + 1,
        "crawl": crawl.number,
        "is_whole_crawl": _is_whole(crawl),
        "extractor_version": extractor_version,
    }
    return Reviser(
        rows,
        unseen,
        stamp,
        seen_at=_seen_at(manifest, crawl),
        previous_seen_at=manifest.seen_at,
        can_prove_gone=crawl.can_prove_gone,
        proof=proof,
        is_same_pages=_is_same_pages(manifest, crawl),
        is_new_extractor=_is_new_extractor(manifest, domain, extractor_version),
        lasting=frozenset(name for name, entity in domain.entities.items() if entity.lasting),
    )


def _revise_by_id(
    connection: "DuckDBPyConnection", log: ObservationLog, reviser: Reviser, contents: Iterable[Content], scratch: Path
) -> list[Path]:
    """For records that are not matched by their values. Returns the file of unseen ones, if it wrote that itself."""
    seen, few_ids = split_few(contents)
    if few_ids is None or not log.paths or not reviser.lasting.issuperset(reviser.proof.domain.entities):
        reviser.revise(paired(seen, last_revisions(connection, log)))
        return []
    known, unread = keep_unread(connection, log, few_ids, scratch / "unseen.parquet")
    stored = last_revisions(connection, log, f"id in ({', '.join(map(literal, known))})") if known else iter(())
    reviser.revise(paired(seen, stored))
    reviser.counts.update(unread)
    return [scratch / "unseen.parquet"] if unread else []


def _finished(writer: RowWriter, connection: "DuckDBPyConnection", path: Path) -> list[Path]:
    if not writer.count:
        return []
    writer.finish(connection, path)
    return [path]


def create_views(connection: "DuckDBPyConnection", schema: str, domain: Domain, paths: Sequence[Path]) -> None:
    """A view per entity of the current records in these files of a log."""
    statements = [f"create schema {schema}"]
    query = f"select distinct entity from {read_parquet(paths, {'entity': 'varchar'})}"
    present = {name for (name,) in connection.execute(query).fetchall()} if paths else set()
    for name, entity in domain.entities.items():
        if name not in present:  # an empty table is far quicker to make and to query than an empty view
            columns = {"id": "varchar", "parent_id": "varchar", **column_types(entity), **_EVIDENCE_COLUMNS}
            statements.append(f"create table {schema}.{identifier(name)} ({_declared(columns)})")
            continue
        attributes = "".join(f"typed.{identifier(attribute)}, " for attribute in entity.attributes)
        statements.append(f"""
            create view {schema}.{identifier(name)} as
            select id, parent_id, {attributes} pages ->> '$[*][0]' as urls,
                coalesce(json_array_length(rejected), 0) as rejected,
                coalesce(json_array_length(unmapped), 0) as unmapped
            from (
                select *, {typed_facts(entity)} as typed from {latest_rows(paths)}
                where entity = {literal(name)} and not is_gone
            )""")
    connection.execute(";".join(statements))


def _declared(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{identifier(name)} {kind}" for name, kind in columns.items())


def _sample(connection: "DuckDBPyConnection", paths: Sequence[Path]) -> list[dict[str, object]]:
    """A few of the newest observations."""
    rows = read_parquet(paths[-1:], COLUMNS)
    query = f"select entity, id, facts from {rows} where not is_gone limit {SAMPLE_ROWS}"
    return [
        {"entity": entity, "id": record_id} | {k: str(v)[:SAMPLE_LETTERS] for k, v in orjson.loads(facts).items()}
        for entity, record_id, facts in connection.execute(query).fetchall()
    ]


def _attempt(crawl: CrawlSummary, outcome: Outcome) -> dict[str, Any]:
    checks = [
        {"name": c.name, "is_passed": c.is_passed, "is_blocking": c.is_blocking, "description": c.description}
        for c in outcome.checks
    ]
    return asdict(crawl) | {
        "records": outcome.figures["records"],
        "is_promoted": not outcome.blockers,
        "checks": checks,
    }


def _adopt(log: ObservationLog, added: list[Path], missed: list[Path]) -> None:
    """Move staged files into the log's folder. They count once the manifest is saved."""
    manifest = log.manifest
    for path in added:
        manifest.revision += 1
        manifest.files[path.rename(log.folder / log.new_name("records")).name] = manifest.revision
    manifest.unseen = missed[0].rename(log.folder / log.new_name("unseen")).name if missed else None


def _note_crawl(manifest: Manifest, crawl: CrawlSummary) -> None:
    manifest.seen_at = _seen_at(manifest, crawl)
    manifest.first_seen_at = manifest.first_seen_at or manifest.seen_at
    manifest.crawl, manifest.crawl_version = crawl.number, crawl.version
