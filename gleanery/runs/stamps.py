"""Which of the project's files each piece of work depends on, so that an edit redoes only that work."""

from gleanery.project.examples import site_examples_path
from gleanery.project.folder import Project
from gleanery.project.live import stamp
from gleanery.project.partition import Partition
from gleanery.storage.hashing import hex_hash

_TIMING_SETTINGS = {"cities", "start", "crawl", "poll", "schedule", "recrawl", "recheck_days", "paused", "priority"}
_NOT_IN_RECORDS = _TIMING_SETTINGS | {"groups"}


def crawl_stamp(partition: Partition) -> str:
    """Changes with the settings that decide which pages are fetched, but not with the pace."""
    crawl = partition.site.crawl.model_dump_json(exclude={"delay_s", "concurrency"})
    return _hash(*partition.start_urls, *partition.site.hosts, crawl)


def partition_stamp(project: Project, partition: Partition) -> str:
    """Changes with whatever turns the same snapshots into other records or other verdicts."""
    site = partition.site
    decisions = (
        decision.model_dump_json()
        for decision in project.decisions
        if decision.subject.get("site") == site.name or decision.subject.get("partition") == partition.key
    )
    files = stamp([*project.gold_folder(partition).glob("*.*"), site_examples_path(project.root, site.name)])
    return _hash(site.model_dump_json(exclude=_NOT_IN_RECORDS), project.domain_of(partition).version, files, *decisions)


def project_stamp(project: Project) -> str:
    """Changes with the files that matching, grouping, publishing and watching read."""
    patterns = ("catalog.*", "topics.*", "watches.*", "categories/*.*", "gold/*.*", "decisions/*.*", "models/**/*.*")
    files = stamp(path for pattern in patterns for path in project.root.glob(pattern))
    priorities = (f"{site.name} {site.priority}" for site in project.sites.values() if site.priority)
    return _hash(files, *priorities, *(domain.version for domain in project.domains.values()))


def _hash(*parts: str) -> str:
    return hex_hash("\x1f".join(parts), 16)
