"""Probing sites in the background, so that a slow or dead one never holds up the sensor."""

import threading
import time
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace

from gleanery.crawl.probe import Probe
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus
from gleanery.errors import unforeseen
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.runs.poll_interval import after_failure, after_response
from gleanery.state.backlog import Backlog, Work
from gleanery.state.clock import is_in_future
from gleanery.state.database import open_state
from gleanery.state.leases import LeaseHeld
from gleanery.state.polls import Poll, Polls
from gleanery.steps.snapshots import probe_partition
from gleanery.text.credentials import masked

MAX_PROBES = 64

_pool = ThreadPoolExecutor(MAX_PROBES, "probe")
_under_way: set[str] = set()
_lock = threading.Lock()


def probe_due_sites(project: Project, busy: Container[str], wait_s: float) -> int:
    """Start the probes that are due, wait a little for their answers, and return how many were started.

    A probe that finds a change puts it on the backlog, now or whenever it ends.
    """
    with open_state(project.data) as state:
        polls, entries = Polls(state).all(), Backlog(state).entries()
    now, started = time.time(), []
    for key, partition in project.partitions.items():
        entry, poll = entries.get(key), polls.get(key, Poll())
        if partition.site.paused or key in busy or not entry or not entry.crawled_at or entry.wanted or entry.begun:
            continue
        if is_in_future(poll.polled_at or entry.crawled_at, now) or now >= poll.due_at(
            partition.site.poll, entry.crawled_at
        ):
            with _lock:
                if str(partition.folder) not in _under_way:
                    _under_way.add(str(partition.folder))
                    started.append(_pool.submit(_probe, project, partition, poll))
    wait(started, wait_s)
    return len(started)


def _probe(project: Project, partition: Partition, poll: Poll) -> None:
    try:
        with suppress(LeaseHeld):  # a run has just taken the partition
            poll, work = _look(project, partition, poll)
            with open_state(project.data) as state, state.transaction():
                Polls(state).save(partition.key, poll)
                Backlog(state).want(partition.key, work)
    finally:
        with _lock:
            _under_way.discard(str(partition.folder))


def _look(project: Project, partition: Partition, poll: Poll) -> tuple[Poll, Work]:
    now, bounds = time.time(), partition.site.poll
    try:
        probe = probe_partition(project, partition)
        with open_store(partition) as store:
            last = store.last_crawl()
    except LeaseHeld:
        raise
    except Exception as error:  # nobody waits for this thread, so the poll is where it shows
        probe, last = Probe(failure=unforeseen(error)), None
    if probe.failure:
        return after_failure(poll, now, masked(probe.failure), bounds), Work.NONE
    if last is None or last.status in (CrawlStatus.FAILED, CrawlStatus.BLOCKED):
        # The start page answers again. A block further in may still stand, so keep backing off until a crawl ends well.
        work = Work.CRAWL if last is None or last.mode is CrawlMode.FULL else Work[last.mode.name]
        return after_failure(poll, now, "", bounds), work
    poll = after_response(poll, now, probe.is_changed, bounds)
    poll = replace(poll, next_at=min(poll.next_at, probe.due_at or poll.next_at))
    return poll, Work.POLL if probe.is_changed else Work.NONE
