"""From a partition's web tables to its observed records."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from gleanery.crawl.summary import CrawlSummary
from gleanery.domain.consistency import checked
from gleanery.domain.growth.collector import GrowthCollector
from gleanery.domain.growth.open_words import OpenWord, WordCollector
from gleanery.domain.records.assembly import Assembler
from gleanery.domain.records.unassigned_cells import UnassignedCell
from gleanery.observations.observe import observe
from gleanery.observations.parquet import RowWriter, is_sound_parquet, write_rows
from gleanery.outcome import Check, Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.proposals import are_proposals_saved, save_proposals
from gleanery.project.site_words import site_words
from gleanery.quality.coverage import load_proof
from gleanery.quality.judge import confirm, judge_for, judge_version, with_accuracy
from gleanery.readers.factory import reader_for
from gleanery.steps.snapshots import hold
from gleanery.steps.web_tables import extract_tables, last_crawl, stored_pages
from gleanery.storage.checksums import checksum_path, save_checksum
from gleanery.storage.code_stamp import code_stamp
from gleanery.storage.files import replacing
from gleanery.storage.hashing import digest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

UNKNOWN_TABLES = "unknown_tables.parquet"
OPEN_WORDS = "open_words.parquet"
_UNASSIGNED_COLUMNS = {name: "integer" if name.endswith("_no") else "varchar" for name in UnassignedCell._fields}
_WITH_STORED_PARENT = (
    "select * replace (coalesce((select id from moved_id where sighting_id = parent_id), parent_id) as parent_id)"
)


def make_records(project: Project, partition: Partition) -> Outcome:
    """Make, check and promote a partition's records. If nothing has changed, they are only noted as seen again."""
    started = time.perf_counter()
    with hold(project, partition):
        crawl, version = last_crawl(partition), _version(project, partition)
        outcome = confirm(project, partition, crawl, version) if _has_growth(project, partition) else None
        outcome = with_accuracy(partition, outcome or _make(project, partition, crawl, version))
    return replace(outcome, figures={**outcome.figures, "seconds": round(time.perf_counter() - started, 3)})


def _make(project: Project, partition: Partition, crawl: CrawlSummary, version: str) -> Outcome:
    domain = project.domain_of(partition)
    proof = load_proof(domain, partition)
    judge = judge_for(project, partition, crawl, proof)
    extract_tables(project, partition)  # returns at once, unless a crawl has come between the two steps
    growth = GrowthCollector(domain, partition.site.name)
    words = WordCollector(domain, partition.site.name, site_words(partition.site, project.decisions))
    with closing(RowWriter(partition.folder / "unknown_tables.jsonl", _UNASSIGNED_COLUMNS)) as unassigned_cells:
        assembler = Assembler(
            domain, partition, growth.add, lambda unassigned: unassigned_cells.add(unassigned._asdict())
        )
        assembler.survey(partial(stored_pages, partition))
        sightings = words.passing(checked(domain, assembler.sightings(stored_pages(partition))))

        def save_and_judge(connection: "DuckDBPyConnection") -> Sequence[Check]:
            # Before promotion, after which a run would skip these pages, and whatever the verdict: a site of a new
            # domain has no records until someone accepts its tables.
            with replacing(path := partition.folder / UNKNOWN_TABLES) as scratch:
                unassigned_cells.finish(connection, scratch, _WITH_STORED_PARENT)
                checksum_path(path).unlink(missing_ok=True)
            save_checksum(path)
            open_words = (word._asdict() for word in words.open_words())
            write_rows(partition.folder / OPEN_WORDS, dict.fromkeys(OpenWord._fields, "varchar"), open_words)
            save_proposals(project, f"growth/{partition.key}", growth.proposals() + words.proposals())
            return judge(connection)

        return observe(project, partition, crawl, sightings, version, save_and_judge, proof)


def _has_growth(project: Project, partition: Partition) -> bool:
    """Whether the unknown tables and proposals of the last extraction can still be read."""
    is_sound = all(is_sound_parquet(partition.folder / name) for name in (UNKNOWN_TABLES, OPEN_WORDS))
    return is_sound and are_proposals_saved(project, f"growth/{partition.key}")


def _version(project: Project, partition: Partition) -> str:
    """A cache key of the code and settings, other than the domain, that records and their checks depend on."""
    site = partition.site
    inputs = (judge_version(project, partition), site.labels, site.timezone)
    settings = digest(*inputs, partition.start_urls, site_words(site, project.decisions))
    return f"{reader_for(project, partition).version} {settings} {code_stamp(__name__)}"
