"""Importing a sheet of earlier history into a partition's observations, listing imports, and undoing one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import orjson

from gleanery.errors import GleaneryError, InputError
from gleanery.importing.joining import Candidate, Joiner
from gleanery.importing.log_editing import candidates, replace_imported, stored_statements
from gleanery.importing.sheet import BadRow, HistoryRow, read_history, refuse_bad_rows
from gleanery.importing.statements import Statement, without_repeats
from gleanery.observations.log import ObservationLog, log_folder, writing
from gleanery.observations.manifest import read_manifest
from gleanery.observations.parquet import to_json
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.sheets import RowPlace
from gleanery.project.yaml_file import suggest
from gleanery.state.backlog import PROJECT, Backlog, Work
from gleanery.state.database import open_state
from gleanery.state.leases import lease


@dataclass(frozen=True)
class ImportedFile:
    name: str
    entity: str
    records: int
    first_at: datetime
    last_at: datetime


@dataclass(frozen=True)
class ImportReport:
    file: ImportedFile
    rows: int
    is_repeated: bool
    unjoined_lines: list[RowPlace]
    """The first line of each record that no crawl has shown."""
    late_lines: list[RowPlace]
    """Left out, since the crawls cover their time."""
    unused_columns: list[str]
    left_out: list[str]
    """Sentences that name the sheets and rows that hold no records."""


def import_history(project: Project, partition: Partition, entity: str, path: Path) -> ImportReport:
    """Import all of a sheet or none of it, in place of an earlier import of that file name and entity."""
    domain, zone = project.domain_of(partition), ZoneInfo(partition.site.timezone)
    if entity not in domain.entities:
        raise InputError("--entity", f"{domain.name} has no `{entity}`. {suggest(entity, list(domain.entities))}")
    if domain.reader == "articles":
        raise InputError("--entity", "articles have no key and no states to join, so they cannot be imported.")
    sheet = read_history(path, domain, entity, datetime.now(zone))
    with _editing(project, partition) as log:
        began_at = datetime.fromisoformat(log.manifest.first_seen_at or "")
        rows = [row for row in sheet.rows if row.observed_at < began_at]
        before = stored_statements(log)
        others = [one for one in before if (one.file, one.imported_as) != (path.name, entity)]
        joiner = Joiner(domain, partition, candidates(log, domain, entity, path.name))
        statements, first_lines, bad_rows = _joined(joiner, rows, path.name, others)
        refuse_bad_rows(path, sheet.bad_rows | bad_rows)
        if not rows:
            began = f"{began_at.astimezone(zone):%Y-%m-%d %H:%M}"
            raise InputError(path, f"has no row from before the first crawl of {partition.key}, at {began}.")
        unjoined = replace_imported(log, domain, [*others, *without_repeats(statements)])
    return ImportReport(
        _files(statements)[0],
        len(rows),
        len(others) < len(before),
        [line for record_id, line in first_lines.items() if record_id in unjoined],
        [row.place for row in sheet.rows if row.observed_at >= began_at],
        sheet.unused_columns,
        sheet.left_out,
    )


def undo_import(project: Project, partition: Partition, name: str, entity: str | None = None) -> None:
    """Take out what a file of this name brought in. The file itself is not needed."""
    with _editing(project, partition) as log:
        before = stored_statements(log)
        kept = [one for one in before if one.file != name or entity not in (None, one.imported_as)]
        if len(kept) == len(before):
            raise InputError(name, f"was not imported into {partition.key}. `gleanery import --list` shows what was.")
        replace_imported(log, project.domain_of(partition), kept)


def imported_files(partition: Partition) -> list[ImportedFile]:
    manifest = read_manifest(folder := log_folder(partition))
    return _files(stored_statements(ObservationLog(folder, manifest))) if manifest else []


@contextmanager
def _editing(project: Project, partition: Partition) -> Iterator[ObservationLog]:
    if not (manifest := read_manifest(log_folder(partition))) or not manifest.files:
        raise GleaneryError(f"{partition.key} has no records to join history to. Run `gleanery run` first.")
    with lease(project.data, partition.key), writing(log_folder(partition), manifest) as log:
        yield log
    with open_state(project.data) as state:
        Backlog(state).want(PROJECT, Work.REBUILD)


def _joined(
    joiner: Joiner, rows: Sequence[HistoryRow], file: str, others: Sequence[Statement]
) -> tuple[list[Statement], dict[str, RowPlace], dict[RowPlace, str]]:
    """The rows' statements, the first line of each of their records, and the rows that cannot be imported."""
    statements: dict[tuple[str, datetime], Statement] = {}
    said = {(one.id, one.observed_at, name): (value, one.file) for one in others for name, value in one.facts.items()}
    first_lines: dict[str, RowPlace] = {}
    bad_rows = {}
    for row in rows:
        try:
            lineage = joiner.lineage(row)
            first_lines.setdefault(lineage[-1].id, row.place)
            for record in lineage:
                new = _statement(file, lineage[-1].entity, record, row)
                for name, value in new.facts.items():
                    other, place = said.setdefault((record.id, row.observed_at, name), (value, str(row.place)))
                    if other != value:
                        raise BadRow(f"`{name}` is {value}, but {place} says {other} for the same record and time.")
                kept = statements.setdefault((record.id, row.observed_at), new)
                kept.facts.update(new.facts)
                kept.origins.update(new.origins)
        except BadRow as cause:
            bad_rows[row.place] = str(cause)
    return list(statements.values()), first_lines, bad_rows


def _statement(file: str, imported_as: str, record: Candidate, row: HistoryRow) -> Statement:
    """The sheet's spelling of a key, such as 101 for 0101, is no change of value, so the record's own is kept."""
    facts = row.facts[record.entity]
    values = orjson.loads(to_json({name: record.spelled(name, fact.value) for name, fact in facts.items()}))
    origins = {name: [fact.label, fact.text, 0] for name, fact in facts.items()}
    return Statement(file, imported_as, record.entity, record.id, record.parent_id, row.observed_at, values, origins)


def _files(statements: Sequence[Statement]) -> list[ImportedFile]:
    groups = defaultdict(list)
    for statement in statements:
        if statement.entity == statement.imported_as:
            groups[statement.file, statement.entity].append(statement)
    return [
        ImportedFile(name, entity, len({one.id for one in group}), min(times), max(times))
        for (name, entity), group in sorted(groups.items())
        if (times := [one.observed_at for one in group])
    ]
