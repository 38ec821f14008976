"""From a partition's web tables to its observed records."""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial

from gleanery.crawl.summary import CrawlSummary
from gleanery.domain.consistency import checked
from gleanery.domain.growth.collector import GrowthCollector
from gleanery.domain.records.assembly import Assembler
from gleanery.domain.records.unassigned_cells import UnassignedCell
from gleanery.observations.observe import observe
from gleanery.observations.parquet import RowWriter
from gleanery.observations.sql import file_cursor
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.proposals import save_proposals
from gleanery.quality.judge import confirm, judge_for, judge_version, with_accuracy
from gleanery.readers.factory import reader_for
from gleanery.steps.snapshots import hold
from gleanery.steps.web_tables import extract_tables, last_crawl, stored_pages
from gleanery.storage.code_stamp import code_stamp
from gleanery.storage.files import replacing
from gleanery.storage.hashing import digest

_UNASSIGNED_COLUMNS = {name: "integer" if name.endswith("_no") else "varchar" for name in UnassignedCell._fields}


def make_records(project: Project, partition: Partition) -> Outcome:
    """Make, check and promote a partition's records. If nothing has changed, they are only noted as seen again."""
    started = time.perf_counter()
    with hold(project, partition):
        crawl, version = last_crawl(partition), _version(project, partition)
        outcome = confirm(project, partition, crawl, version) or _make(project, partition, crawl, version)
        outcome = with_accuracy(partition, outcome)
    return replace(outcome, figures={**outcome.figures, "seconds": round(time.perf_counter() - started, 3)})


def _make(project: Project, partition: Partition, crawl: CrawlSummary, version: str) -> Outcome:
    judge, domain = judge_for(project, partition, crawl), project.domain_of(partition)
    extract_tables(project, partition)  # returns at once, unless a crawl has come between the two steps
    growth = GrowthCollector(domain, partition.site.name)
    with closing(RowWriter(partition.folder / "unknown_tables.jsonl", _UNASSIGNED_COLUMNS)) as unassigned_cells:
        assembler = Assembler(
            domain, partition, growth.add, lambda unassigned: unassigned_cells.add(unassigned._asdict())
        )
        assembler.survey(partial(stored_pages, partition))
        sightings = checked(domain, assembler.sightings(stored_pages(partition)))
        outcome = observe(project, partition, crawl, sightings, version, judge)
        # A site of a new domain has no records until someone accepts its tables, so these two are kept in any case.
        with replacing(partition.folder / "unknown_tables.parquet") as scratch, file_cursor() as connection:
            unassigned_cells.finish(connection, scratch)
    save_proposals(project, f"growth/{partition.key}", growth.proposals())
    return outcome


def _version(project: Project, partition: Partition) -> str:
    """Of all that turns the same pages into other records or another verdict, besides the domain."""
    site = partition.site
    inputs = (reader_for(project, partition).version, judge_version(project, partition), site.labels, site.timezone)
    return f"{digest(*inputs, partition.start_urls)} {code_stamp(__name__)}"
