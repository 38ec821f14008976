"""The first step: crawling a partition into snapshots, and keeping them."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import partial
from pathlib import Path

from gleanery.crawl.engine import crawl
from gleanery.crawl.probe import Probe, probe
from gleanery.crawl.reading import Reader, Reading, Snapshot
from gleanery.crawl.rereading import reread
from gleanery.crawl.storage.listing import fetch_log
from gleanery.crawl.storage.pruning import PruneResult, prune
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.messages import Message, sentences
from gleanery.outcome import Check, Outcome, Rows
from gleanery.project.folder import Project, load_project
from gleanery.project.partition import Partition
from gleanery.project.proposals import Proposal, save_proposals
from gleanery.readers.factory import reader_for
from gleanery.scout.rounds import crawl_with_scout
from gleanery.state.database import open_state
from gleanery.state.leases import lease
from gleanery.templates.judge import ModelJudge

SAMPLE_ROWS = 5
_FIGURES = ("fetched", "changed", "unchanged", "duplicate", "kept", "dead", "failed", "skipped", "queued")
_HEADLINES = {
    CrawlMode.FULL: Message("steps.crawled_all"),
    CrawlMode.CHANGED: Message("steps.crawled_changes"),
    CrawlMode.POLL: Message("steps.polled"),
}


def hold(project: Project, partition: Partition, wait_s: float = 0) -> AbstractContextManager[None]:
    """The partition's lease, which its thread may take again. Raises `LeaseHeld` after `wait_s`; -1 waits for ever."""
    return lease(project.data, partition.key, wait_s)


def crawl_partition(
    project: Project,
    partition: Partition,
    mode: CrawlMode = CrawlMode.FULL,
    on_progress: Callable[[CrawlSummary], None] | None = None,
    on_reading: Callable[[Snapshot, Reading], None] | None = None,
) -> Outcome:
    """`on_progress` is called every second, and `on_reading` at once for each new or changed page."""
    with hold(project, partition), open_state(project.data) as state, open_store(partition) as store:

        def crawl_with(reader: Reader) -> CrawlSummary:
            judge, same = ModelJudge(store, reader), partial(_load_reader, project.root, partition.key)
            return crawl(store, partition, reader, state, mode, on_progress, on_reading, judge=judge, make_reader=same)

        summary = crawl_with_scout(project, partition, store, state, crawl_with)
        failures = list(fetch_log(store, "failed", SAMPLE_ROWS)) if summary.failed else []
        sample = list(fetch_log(store, "changed", SAMPLE_ROWS)) if summary.changed else []
        blocks = [_block(partition, summary, store.crawls())] if summary.status is CrawlStatus.BLOCKED else []
        save_proposals(project, f"block/{partition.key}", blocks)
    return crawl_outcome(summary, sample, failures)


def _block(partition: Partition, summary: CrawlSummary, history: list[CrawlSummary]) -> Proposal:
    """A proposal to pause a blocked site. Its id names the last unblocked crawl, so one block is proposed once."""
    through = (one.number for one in history if one.status in (CrawlStatus.COMPLETE, CrawlStatus.INCOMPLETE))
    subject = {"partition": partition.key, "after": str(next(through, 0))}
    question = Message("steps.pause", site=partition.key)
    return Proposal("block", subject, question, evidence=list(summary.reasons), url=partition.start_urls[0])


def crawl_outcome(summary: CrawlSummary, sample: Rows = (), failures: Rows = ()) -> Outcome:
    figures: dict[str, int | float | str]
    figures = {"status": str(summary.status), "mode": str(summary.mode), "crawl": summary.number}
    figures |= {name: getattr(summary, name) for name in (*_FIGURES, "stated_records", "collected_records", "seconds")}
    is_blocking = summary.status in (CrawlStatus.FAILED, CrawlStatus.BLOCKED)
    if summary.status is CrawlStatus.COMPLETE:
        check = Check("crawl_complete", True, sentences((_HEADLINES[summary.mode], *summary.reasons)))
    else:
        description = sentences(summary.reasons) or Message("steps.unfinished")
        check = Check("crawl_complete", False, description, is_blocking, rows=failures)
    return Outcome(summary.version, figures, sample, [check])


def probe_partition(project: Project, partition: Partition) -> Probe:
    reader = reader_for(project, partition)
    with hold(project, partition), open_state(project.data) as state, open_store(partition) as store:
        return probe(store, partition, reader, state)


def reread_partition(project: Project, partition: Partition) -> int:
    """Before a walk: renew stale readings on every core, if there are enough of them to pay for the processes."""
    with hold(project, partition), open_store(partition) as store:
        return reread(store, partition, partial(_load_reader, project.root, partition.key))


def _load_reader(root: Path, key: str) -> Reader:
    project = load_project(root)
    return reader_for(project, project.partition(key))


def prune_partition(
    project: Project, partition: Partition, older_than: timedelta | None = None, includes_current: bool = False
) -> PruneResult:
    """By default `crawl.keep_days` before the last crawl, by the site's clock too: ours may have jumped ahead."""
    age = timedelta(days=partition.site.crawl.keep_days) if older_than is None else older_than
    with hold(project, partition), open_store(partition) as store:
        now, last = time.time(), store.last_crawl()
        if older_than is None and last and last.finished_at and last.clock_lead_s is not None:
            now = min(now, last.finished_at.timestamp() - last.clock_lead_s)
        return prune(store, now - age.total_seconds(), includes_current)
