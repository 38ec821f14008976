"""The batch job in front of a person: one run in this process, or several on a cluster's workers."""

import sys
import time
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import click
import dagster as dg

from assets.partitions import sync_partitions
from gleanery.crawl.summary import CrawlSummary
from gleanery.errors import GleaneryError
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.health import site_health
from gleanery.runs.planning import Batch
from gleanery.state.backlog import Work
from gleanery.state.step_results import StepResult
from gleanery.storage.sharing import cluster_file
from pipelines.housekeeping import housekeeping, is_housekeeping_due
from pipelines.refresh import Listener, refresh
from pipelines.summaries import print_accuracy, print_health
from pipelines.terminal import print_text
from resources.dead_runs import TERMINAL_TAG, alive, clear_dead_runs
from resources.instance import open_instance
from resources.project import ProjectResource
from sensors.launching import run_config

INTERRUPTED = 130


def run_once(project: Project, partitions: Sequence[Partition], work: Work) -> int:
    """Run, print a summary for each site, and return the exit code."""
    progress = _Progress(len(partitions))
    batch = Batch(work, keys=tuple(partition.key for partition in partitions))
    with open_instance(project.root) as instance:
        clear_dead_runs(instance, project.root)
        sync_partitions(instance, project)
        try:
            if settings := cluster_file(project.data):
                from pipelines.cluster.dispatch import Dispatch

                Dispatch(instance, project, settings, progress).run(batch)
            else:
                _run_here(instance, project, batch, progress)
            if is_housekeeping_due(instance):
                progress.clear()
                _tidy_here(instance, project)
        except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
            progress.clear()
            click.echo("Stopped. The next `gleanery run` carries on from here.", err=True)
            return INTERRUPTED
        finally:
            progress.clear()
    if partitions:
        print_health(site_health(project, partitions), shows_polling=False)
    failures = [result for result in progress.results.values() if result.failure]
    for result in failures:
        if result.partition is None:
            print_text(f"{result.step}: {result.failure}")
    print_accuracy(project, partitions)
    if project.warehouse_path.exists():
        print_text(f"\nThe warehouse is {project.warehouse_path}.")
    return 2 if any(result.is_bad_input for result in failures) else 1 if failures else 0


def _run_here(instance: dg.DagsterInstance, project: Project, batch: Batch, progress: "_Progress") -> None:
    ended = _execute(refresh, instance, project, run_config(batch), listener=progress)
    if not ended.success:
        failure = ended.failure_data_for_node(refresh.nodes[0].name)
        if not failure or not failure.error or "Interrupt" in str(failure.error.cls_name):
            raise KeyboardInterrupt
        if failure.error.cls_name != "Failure":  # which only reports the steps that failed
            raise GleaneryError(f"The run stopped: {(failure.error.cause or failure.error).message.strip()}")


def _tidy_here(instance: dg.DagsterInstance, project: Project) -> None:
    """The nightly housekeeping, for a project that has no `up` to launch it. If it fails, the next run tries again."""
    for event in _execute(housekeeping, instance, project, {}).get_step_failure_events():
        if error := event.step_failure_data.error:
            if "Interrupt" in str(error.cls_name):
                raise KeyboardInterrupt
            click.echo(f"Housekeeping failed: {(error.cause or error).message.strip()}", err=True)


def _execute(
    job: dg.JobDefinition, instance: dg.DagsterInstance, project: Project, config: dict[str, Any], **resources: object
) -> dg.ExecuteInProcessResult:
    run_id = str(uuid4())
    with alive(project.root, run_id):
        return job.execute_in_process(
            config | {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance,
            raise_on_error=False,
            run_id=run_id,
            tags={TERMINAL_TAG: "true"},
            resources={"project": ProjectResource(root=str(project.root)), **resources},
        )


class _Progress(Listener):
    """One line on standard error: redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self, size: int) -> None:
        self.results: dict[tuple[str | None, str], StepResult] = {}
        self._size = size
        self._crawls: dict[str, CrawlSummary | None] = {}
        self._is_terminal = sys.stderr.isatty()
        self._every_s = 0.2 if self._is_terminal else 10
        self._shown_at = time.monotonic()

    def on_progress(self, key: str, summary: CrawlSummary | None) -> None:
        self._crawls[key] = summary
        if time.monotonic() - self._shown_at >= self._every_s:
            self._show()

    def on_result(self, result: StepResult) -> None:
        self.results[result.partition, result.step] = result
        if self._is_terminal:
            self._show()

    def clear(self) -> None:
        if self._is_terminal:
            click.echo("\r\x1b[K", nl=False, err=True)

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        crawls = [crawl for crawl in list(self._crawls.values()) if crawl]
        done = len({key for key, _ in list(self.results) if key})
        line = (
            f"{done} of {self._size} sites done, {sum(crawl.fetched for crawl in crawls):,} pages fetched, "
            f"{sum(crawl.queued for crawl in crawls):,} queued"
        )
        if waiting := len(self._crawls) - len(crawls):
            line += f", {waiting} waiting for another run"
        click.echo(f"\r\x1b[K{line}" if self._is_terminal else line, nl=not self._is_terminal, err=True)
