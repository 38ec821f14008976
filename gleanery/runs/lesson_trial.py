"""Trying a lesson on a copy of a site's saved pages, to show its effect before it is saved."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zoneinfo import ZoneInfo

import orjson

from gleanery.crawl.reading import Snapshot
from gleanery.crawl.storage.sampling import PageSample, keep_sample
from gleanery.crawl.store import open_store
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.observations.log import corrections_of, latest_rows
from gleanery.observations.observe import create_views
from gleanery.observations.sql import open_duckdb, stream
from gleanery.project.domain import Domain
from gleanery.project.examples import site_examples_path
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.gold import load_gold
from gleanery.quality.joined_rows import joined_rows
from gleanery.quality.judge import promoted_log
from gleanery.quality.scoring import Score, score
from gleanery.readers.factory import reader_for
from gleanery.readers.teaching import correct_field
from gleanery.runs.catalog import SITE_STEPS
from gleanery.state.leases import LeaseHeld
from gleanery.storage.sqlite_file import BUSY_TIMEOUT_S
from gleanery.text.normal import label_key
from gleanery.warehouse.receipt import load_receipt
from gleanery.warehouse.scopes import log_signature

MAX_EXAMPLES = 5
MAX_PAGES = 300  # of a trial, which reads them twice while a person waits


class Change(NamedTuple):
    entity: str
    title: str
    attribute: str
    before: str
    after: str


@dataclass(frozen=True)
class LessonEffect:
    values: list[str]
    """As they would be saved: raised cents have their decimal mark."""
    changed: int
    added: int
    removed: int
    examples: list[Change]
    gold: dict[str, tuple[Score, Score]]
    """Each entity's score before and after."""
    sample: PageSample | None
    """If the site was too large to try whole, the figures are those of this sample."""

    @property
    def gold_verdict(self) -> str:
        """`harms` if any entity gets worse; otherwise `helps`, `same`, or `none` without gold."""
        moves = [after.f1 - before.f1 for before, after in self.gold.values()]
        return "none" if not moves else "harms" if min(moves) < 0 else "helps" if max(moves) > 0 else "same"


class _Record(NamedTuple):
    entity: str
    values: dict[str, str]
    text: str
    """The page's text for the taught field."""
    is_on_page: bool


def try_lesson(
    project: Project, partition: Partition, page: Snapshot, field: str, values: Sequence[str]
) -> LessonEffect:
    """Run the site's own step without the lesson and with it. Raises `InputError` if the lesson cannot apply."""
    with TemporaryDirectory(prefix="gleanery-lesson-") as scratch:
        trial = replace(project, root=Path(scratch))
        copy = trial.partition(partition.key)
        _copy_pages(partition.folder, copy.folder)
        with open_store(copy) as store:
            sample = keep_sample(store, page.key, MAX_PAGES)
        if (examples := site_examples_path(project.root, partition.site.name).parent).exists():
            shutil.copytree(examples, site_examples_path(trial.root, partition.site.name).parent)
        _run_step(trial, copy)
        before, old_scores = _read(project, copy, page, field)
        taught = correct_field(trial, copy, page, field, values)
        if not _run_step(trial, copy):
            raise InputError(field, Message("lessons.loses_records"))
        after, new_scores = _read(project, copy, page, field)
    changed = [key for key, record in after.items() if key in before and before[key].values != record.values]
    added = after.keys() - before.keys()
    on_page = (key for key, record in after.items() if record.is_on_page and field in record.values)
    if not any(key in added or _is_taught(before[key], after[key], field, values[0]) for key in on_page):
        raise InputError(field, Message("lessons.no_effect"))
    changed.sort(key=lambda key: not after[key].is_on_page)
    domain = project.domain_of(partition)
    return LessonEffect(
        taught,
        len(changed),
        len(added),
        len(before.keys() - after.keys()),
        [_change(domain, before[key], after[key], field) for key in changed[:MAX_EXAMPLES]],
        {entity: (old_scores[entity], found) for entity, found in new_scores.items()},
        sample,
    )


def are_lessons_published(project: Project, partition: Partition) -> bool:
    """Whether the warehouse holds the site's records as its present lessons read them."""
    log, receipt = promoted_log(partition), load_receipt(project)
    log = replace(log, corrections=corrections_of(project, partition.key))
    published = receipt and receipt.signatures.get(f"{partition.site.domain}/{partition.key}")
    return reader_for(project, partition).version in log.manifest.extractor_version and published == log_signature(log)


def _copy_pages(folder: Path, target: Path) -> None:
    """Without the observations, so that a site whose data is held back can be tried too."""
    left_out = shutil.ignore_patterns("observations", "results", "*.sqlite*", "*.jsonl", "*.tmp", ".*")
    shutil.copytree(folder, target, ignore=left_out)
    for path in folder.glob("*.sqlite"):
        with (
            closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as source,
            closing(sqlite3.connect(target / path.name)) as copy,
        ):
            source.backup(copy)


def _run_step(trial: Project, partition: Partition) -> bool:
    """Whether the records were promoted."""
    step = [step for step in SITE_STEPS if step.has_work(trial, partition)][-1]
    try:
        return not step.run(trial, partition).blockers
    except LeaseHeld:  # a cluster's leases go by the partition's name
        raise InputError(partition.key, Message("lessons.busy")) from None


def _read(project: Project, copy: Partition, page: Snapshot, field: str) -> tuple[dict[str, _Record], dict[str, Score]]:
    """The copy's records by id, and their scores against the project's gold."""
    domain, zone, paths = project.domain_of(copy), ZoneInfo(copy.site.timezone), promoted_log(copy).paths
    records = {}
    with open_duckdb() as connection:
        query = f"select id, entity, facts, origins, pages from {latest_rows(paths)} where not is_gone order by id"
        for record_id, entity, facts, origins, pages in stream(connection, query):
            values = {name: str(value) for name, value in orjson.loads(facts).items()}
            text = orjson.loads(origins).get(field, ("", ""))[1] or values.get(field, "")
            records[record_id] = _Record(entity, values, text, page.key in pages)
        create_views(connection, "trial", domain, paths)
        scores = {
            entity: score(gold, joined_rows(connection, "trial", domain, entity, gold.columns, zone))
            for entity, gold in load_gold(project.gold_folder(copy), domain, copy.start_urls[0], zone).items()
            if gold.rows
        }
    return records, scores


def _is_taught(before: _Record, after: _Record, field: str, value: str) -> bool:
    """Whether the field changed, or is read from the words that were pointed at."""
    read, pointed = label_key(after.text), label_key(value)
    return before.values.get(field) != after.values[field] or (bool(read) and (read in pointed or pointed in read))


def _change(domain: Domain, before: _Record, after: _Record, field: str) -> Change:
    """The change of the taught field, or else of another that follows from it."""
    entity = domain.entities[after.entity]
    name = next(
        name for name in (field, *after.values, *before.values) if before.values.get(name) != after.values.get(name)
    )
    naming = (*(name for name, one in entity.attributes.items() if one.required), *(key[-1] for key in entity.key))
    title = next((before.values[name] for name in (*naming, *before.values) if name in before.values), "")
    return Change(after.entity, title, name, before.values.get(name, ""), after.values.get(name, ""))
