"""The work that has fallen due, grouped into batches."""

import time
from collections import defaultdict
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from gleanery.crawl.cost import site_cost
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode
from gleanery.errors import GleaneryError
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.runs.stamps import crawl_stamp, partition_stamp, project_stamp
from gleanery.state.backlog import PROJECT, Backlog, BacklogEntry, Work
from gleanery.state.clock import is_in_future
from gleanery.state.database import open_state


@dataclass(frozen=True)
class Batch:
    """Partitions that one run takes. With none, the run only publishes."""

    work: Work
    domain: str = ""
    keys: tuple[str, ...] = ()

    @property
    def lane(self) -> str:
        return f"{self.work.name.lower()} {self.domain}" if self.keys else "publish"


def owed_batches(project: Project, busy: Container[str]) -> list[Batch]:
    """What the backlog holds, and the first crawl of each new partition."""
    entries, now = _entries(project), time.time()

    def owed(partition: Partition) -> Work:
        entry = entries.get(partition.key, BacklogEntry())
        if not entry.crawled_at and not partition.site.paused:
            return Work.CRAWL
        return entry.owed(now)

    return _batches((partition, owed(partition)) for key, partition in project.partitions.items() if key not in busy)


def is_publishing_owed(project: Project) -> bool:
    return bool(_entries(project).get(PROJECT, BacklogEntry()).owed(time.time()))


def scheduled_batches(project: Project, busy: Container[str], now: datetime) -> list[Batch]:
    """Partitions whose cron time has come since their last recrawl. One missed while we were down comes late."""
    entries, due = _entries(project), []
    for key, partition in project.partitions.items():
        site, crawled_at = partition.site, entries.get(key, BacklogEntry()).crawled_at
        if crawled_at and key not in busy and not site.paused and site.schedule != "off":
            times = CronSim(site.schedule, datetime.fromtimestamp(crawled_at, ZoneInfo(site.timezone)))
            if is_in_future(crawled_at, now.timestamp()) or ((next_at := next(times, None)) and next_at <= now):
                due.append((partition, _scheduled_work(partition)))
    return _batches(due)


def _scheduled_work(partition: Partition) -> Work:
    """A store that cannot be read is left to the crawl, which reports it."""
    cost = None
    with suppress(GleaneryError, OSError), open_store(partition) as store:
        cost = site_cost(store, partition)
    return Work.CHANGED if cost and cost.recrawl is CrawlMode.CHANGED else Work.CRAWL


def note_edits(project: Project) -> list[str]:
    """Put on the backlog what edits of the project's files have outdated, and return those partitions' keys."""
    outdated = []
    with open_state(project.data) as state:
        backlog = Backlog(state)
        entries = backlog.entries()
        for key, partition in project.partitions.items():
            if (entry := entries.get(key)) and entry.crawled_at:
                work = _work_after_edits(project, partition, entry)
                if work.exceeds(entry.wanted):
                    backlog.want(key, work)
                    outdated.append(key)
        if PROJECT in entries and entries[PROJECT].files_stamp != project_stamp(project):
            backlog.want(PROJECT, Work.REBUILD)
    return outdated


def _work_after_edits(project: Project, partition: Partition, entry: BacklogEntry) -> Work:
    if entry.crawl_stamp != crawl_stamp(partition) and not partition.site.paused:
        return Work.CRAWL
    return Work.REBUILD if entry.files_stamp != partition_stamp(project, partition) else Work.NONE


def _entries(project: Project) -> dict[str, BacklogEntry]:
    with open_state(project.data) as state:
        return Backlog(state).entries()


def _batches(due: Iterable[tuple[Partition, Work]]) -> list[Batch]:
    keys = defaultdict(list)
    for partition, work in due:
        if work:
            keys[work, partition.site.domain].append(partition.key)
    return [Batch(work, domain, tuple(found)) for (work, domain), found in keys.items()]
