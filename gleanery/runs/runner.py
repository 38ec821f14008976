"""The one way to run a step, for an asset and for a batch. Whatever goes wrong in it is a result, not an exception."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.errors import GleaneryError, InputError, os_cause, unforeseen
from gleanery.messages import Message
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.site_secrets import address_credentials
from gleanery.runs.catalog import SITE_STEPS, SNAPSHOTS, ProjectStep, SiteStep, Step
from gleanery.runs.clock_recovery import recover_from_clock_jump
from gleanery.runs.repair import run_repairing
from gleanery.runs.site_changes.stored import reason_to_wait
from gleanery.runs.stamps import crawl_stamp, partition_stamp
from gleanery.runs.upgrading import catch_up_after_upgrade
from gleanery.state.backlog import PROJECT, Backlog, Work
from gleanery.state.database import open_state
from gleanery.state.step_results import StepResult, save_result
from gleanery.steps.search_index import live_indexing
from gleanery.steps.snapshots import crawl_partition, hold
from gleanery.steps.warehouse import hold_publishing
from gleanery.text.credentials import deeply_masked, register_credentials

FOREVER_S = -1.0
NOTHING_TO_DO = Outcome("empty", {"note": "This domain has no work for this step."})


def run_step(
    project: Project,
    step: Step,
    partition: Partition | None,
    run_id: str,
    work: Work = Work.CRAWL,
    on_progress: Callable[[CrawlSummary], None] | None = None,
) -> StepResult:
    """Run a step under its lease, save its result, and leave on the backlog what has to follow it.

    `partition` is None for a step that spans the project. `work` and `on_progress` matter only to the crawl.
    """
    result = StepResult(step.name, partition.key if partition else None, datetime.now(UTC), 0, run_id=run_id)
    if not step.has_work(project, partition):
        return replace(result, outcome=NOTHING_TO_DO)
    if partition is None:
        assert isinstance(step, ProjectStep)
        with hold_publishing(project):
            if reason := reason_to_wait(project, None):
                return replace(result, error=reason)
            return _attempt(project, result, partial(step.run, project))
    register_credentials(address_credentials(partition.site))  # a worker process is handed the project, and loads none
    with hold(project, partition, FOREVER_S), _backlog(project) as backlog:
        if reason := reason_to_wait(project, partition):
            return _refused(project, partition, backlog, replace(result, error=reason))
        if not isinstance(step, SiteStep):
            begin_work(backlog, project, partition, work)
            result = _attempt(project, result, partial(_crawl, project, partition, work, on_progress))
        else:
            work = Work.REBUILD
            if SNAPSHOTS.name in step.after:  # a later step, run alone, does not settle what is owed
                begin_work(backlog, project, partition, work)
            result = _attempt(project, result, partial(step.run, project, partition))
        if result.failure or not any(step.name in other.after for other in SITE_STEPS):
            backlog.want(PROJECT, Work.REBUILD)
            backlog.finish(partition.key, work, run_id)
        elif step is SNAPSHOTS:
            backlog.want(partition.key, Work.REBUILD)
            backlog.finish(partition.key, work, run_id="")  # the run is not done with the partition yet
    return result


def begin_work(backlog: Backlog, project: Project, partition: Partition, work: Work) -> None:
    """Note that the work has begun, and with which files. It is owed again until `Backlog.finish`."""
    backlog.begin(partition.key, work, crawl_stamp(partition), partition_stamp(project, partition))


def _refused(project: Project, partition: Partition, backlog: Backlog, result: StepResult) -> StepResult:
    """Keep a refusal for `status`, unless that would make a folder for a name that is no longer in use."""
    if partition.folder.exists():
        save_result(project, result)
        begin_work(backlog, project, partition, Work.CRAWL)  # owed again, after a pause that grows
    return result


@contextmanager
def _backlog(project: Project) -> Iterator[Backlog]:
    with open_state(project.data) as state:
        yield Backlog(state)


def _crawl(
    project: Project, partition: Partition, work: Work, on_progress: Callable[[CrawlSummary], None] | None
) -> Outcome:
    mode = {Work.POLL: CrawlMode.POLL, Work.CHANGED: CrawlMode.CHANGED}.get(work, CrawlMode.FULL)
    catch_up_after_upgrade(project, partition)
    with live_indexing(project, partition) as on_reading:
        outcome = crawl_partition(project, partition, mode, on_progress, on_reading)
    recover_from_clock_jump(partition)
    return outcome


def _attempt(project: Project, result: StepResult, run: Callable[[], Outcome]) -> StepResult:
    result, began = replace(result, started_at=datetime.now(UTC)), time.monotonic()
    folder = project.partition(result.partition).folder if result.partition else project.data
    try:
        result = replace(result, outcome=run_repairing(run, folder))
    except GleaneryError as error:
        result = replace(result, error=str(error), is_bad_input=isinstance(error, InputError))
    except Exception as error:
        result = replace(result, error=unforeseen(error), trace=traceback.format_exc())
    result = deeply_masked(replace(result, seconds=time.monotonic() - began))
    try:
        save_result(project, result)
    except OSError as error:  # a full disk, most likely
        return replace(result, outcome=None, error=result.failure or Message("runs.not_saved", cause=os_cause(error)))
    return result
