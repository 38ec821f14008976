"""Running one step, and returning any failure as a result so that other steps go on."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.errors import GleaneryError, InputError
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.runs.catalog import SNAPSHOTS, ProjectStep, SiteStep
from gleanery.runs.stamps import crawl_stamp, partition_stamp, project_stamp
from gleanery.state.backlog import PROJECT, Backlog, Work
from gleanery.state.database import open_state
from gleanery.steps.reports import StepResult, save_result
from gleanery.steps.search_index import live_indexing
from gleanery.steps.snapshots import crawl_partition, hold
from gleanery.steps.warehouse import hold_publishing

FOREVER_S = -1.0
NOTHING_TO_DO = Outcome("empty", {"note": "This domain has no work for this step."})

OnProgress = Callable[[CrawlSummary], None]


@contextmanager
def attending(project: Project, partition: Partition | None, work: Work, run_id: str) -> Iterator[None]:
    """Remove the work from the backlog when the block ends, unless it is interrupted."""
    if partition:
        name, stamps = partition.key, (crawl_stamp(partition), partition_stamp(project, partition))
    else:
        name, stamps = PROJECT, ("", project_stamp(project))
    with open_state(project.data) as state:
        Backlog(state).begin(name, work, *stamps)
        yield
        Backlog(state).finish(name, work, run_id)


def attempt_crawl(
    project: Project, partition: Partition, work: Work, run_id: str, on_progress: OnProgress | None = None
) -> StepResult:
    mode = CrawlMode.POLL if work is Work.POLL else CrawlMode.FULL
    with hold(project, partition, FOREVER_S), live_indexing(project, partition) as on_reading:
        crawl = partial(crawl_partition, project, partition, mode, on_progress, on_reading)
        return _attempt(project, SNAPSHOTS.name, partition, run_id, crawl)


def attempt_site_step(project: Project, partition: Partition, step: SiteStep, run_id: str) -> StepResult:
    if not step.has_work(project, partition):
        return StepResult(step.name, partition.key, datetime.now(UTC), 0, NOTHING_TO_DO, run_id=run_id)
    with hold(project, partition, FOREVER_S):
        return _attempt(project, step.name, partition, run_id, lambda: step.run(project, partition))


def attempt_project_step(project: Project, step: ProjectStep, run_id: str) -> StepResult:
    if not step.has_work(project):
        return StepResult(step.name, None, datetime.now(UTC), 0, NOTHING_TO_DO, run_id=run_id)
    with hold_publishing(project):
        return _attempt(project, step.name, None, run_id, lambda: step.run(project))


def want_publishing(project: Project) -> None:
    with open_state(project.data) as state:
        Backlog(state).want(PROJECT, Work.REBUILD)


def _attempt(
    project: Project, step: str, partition: Partition | None, run_id: str, run: Callable[[], Outcome]
) -> StepResult:
    result = StepResult(step, partition.key if partition else None, datetime.now(UTC), 0, run_id=run_id)
    began = time.monotonic()
    try:
        result = replace(result, outcome=run())
    except GleaneryError as error:
        result = replace(result, error=str(error), is_bad_input=isinstance(error, InputError))
    except Exception as error:
        result = replace(result, error=f"{type(error).__name__}: {error}", trace=traceback.format_exc())
    result = replace(result, seconds=time.monotonic() - began)
    try:
        save_result(project, result)
    except OSError as error:  # a full disk, most likely
        return replace(result, outcome=None, error=result.failure or f"The result cannot be saved: {error.strerror}.")
    return result
