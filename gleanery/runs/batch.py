"""Taking many partitions through their steps at once, and publishing as they finish."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, nullcontext, suppress
from functools import partial

from gleanery.crawl.summary import CrawlSummary
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.runs.catalog import SITE_STEPS, SNAPSHOTS, Step
from gleanery.runs.publishing import OnPlan, is_publishing_wanted, publish_all
from gleanery.runs.repair import recheck_files
from gleanery.runs.runner import run_step
from gleanery.state.backlog import Work
from gleanery.state.database import repair_state
from gleanery.state.leases import LeaseHeld
from gleanery.state.step_results import StepResult
from gleanery.steps.snapshots import hold, reread_partition
from gleanery.storage.processes import process_pool, usable_cores

MAX_CRAWLS = 32  # a polite crawl mostly waits, so many share one core
# While slow sites are still crawled, finished ones are published this often at most, and for a fifth of the time.
PUBLISH_EVERY_S = 10.0
PUBLISH_SHARE = 0.2

OnProgress = Callable[[str, CrawlSummary | None], None]
"""Called with a partition's key and its crawl so far, or None while it waits for another run."""

_analysing = threading.Lock()  # threads would gain nothing by analysing side by side, and their memory would add up


class _Stopped(BaseException):
    """Ends a worker thread whose batch was interrupted. Its crawl resumes in the next run."""


def run_batch(
    project: Project,
    partitions: Sequence[Partition],
    work: Work,
    run_id: str,
    on_progress: OnProgress | None = None,
    on_plan: OnPlan = lambda names, key: None,
) -> Iterator[StepResult]:
    """Yield each step's result. A failed step stops those that follow it in its partition; the others carry on."""
    is_stopped = threading.Event()

    def report(key: str, summary: CrawlSummary | None) -> None:
        if is_stopped.is_set():
            raise _Stopped
        if on_progress:
            on_progress(key, summary)

    repair_state(project.data)
    if work is Work.REBUILD:
        recheck_files(project, partitions)
    for partition in partitions:
        on_plan([step.name for step in _steps(work)], partition.key)
    pool = _pool(len(partitions), work)
    reporter = report if isinstance(pool, ThreadPoolExecutor) else None
    try:
        running = {pool.submit(_refresh, project, partition, work, run_id, reporter) for partition in partitions}
        publish_at = time.monotonic() + PUBLISH_EVERY_S
        while running:
            finished, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for future in finished:
                yield from future.result()
            if running and (began := time.monotonic()) >= publish_at and is_publishing_wanted(project):
                yield from publish_all(project, run_id, on_plan, only_if_wanted=True)
                publish_at = began + max(PUBLISH_EVERY_S, (time.monotonic() - began) / PUBLISH_SHARE)
    finally:
        is_stopped.set()
        pool.shutdown(cancel_futures=True)
    yield from publish_all(project, run_id, on_plan, only_if_wanted=work is Work.POLL)


def _steps(work: Work) -> Sequence[Step]:
    """A partition's steps. Those of other domains run empty, or Dagster would show them as unsynced or failed."""
    return SITE_STEPS if work is Work.REBUILD else (SNAPSHOTS, *SITE_STEPS)


def _pool(size: int, work: Work) -> Executor:
    if work is Work.REBUILD and (workers := min(size, usable_cores())) > 1:
        return process_pool(workers)
    return ThreadPoolExecutor(MAX_CRAWLS)


def _refresh(
    project: Project, partition: Partition, work: Work, run_id: str, on_progress: OnProgress | None
) -> list[StepResult]:
    report = partial(on_progress or (lambda key, summary: None), partition.key)
    results: list[StepResult] = []
    with _awaited(project, partition, partial(report, None)):
        if work is Work.REBUILD and on_progress:  # in the batch's process, so cores are free
            with suppress(Exception):  # only a head start: the step meets the same error, and reports it
                reread_partition(project, partition)
        for step in _steps(work):
            if not step.is_stopped_by(results):
                with nullcontext() if step is SNAPSHOTS else _analysing:
                    results.append(run_step(project, step, partition, run_id, work, report))
    return results


def _awaited(project: Project, partition: Partition, on_wait: Callable[[], None]) -> ExitStack:
    """Wait for the partition's lease, and hold it."""
    held = ExitStack()
    while True:
        try:
            held.enter_context(hold(project, partition, wait_s=1))
        except LeaseHeld:
            on_wait()
        else:
            return held
