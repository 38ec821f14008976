"""`gleanery run` in a cluster: sending a batch to the workers, and following it to its end."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click
import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableRepository
from dagster_celery.tags import DAGSTER_CELERY_TASK_ID_TAG

from gleanery.errors import GleaneryError
from gleanery.project.folder import Project
from gleanery.quality.health import site_health
from gleanery.runs.catalog import WAREHOUSE
from gleanery.runs.distribution import find_capacity
from gleanery.runs.planning import Batch
from gleanery.runs.publishing import table_results
from gleanery.state.backlog import Backlog
from gleanery.state.database import open_state
from gleanery.state.step_results import last_results
from pipelines.refresh import Listener
from resources.cluster.lost_runs import clear_lost_runs
from resources.cluster.queues import BROKER_ERRORS, queue_tags
from resources.instance import LANE_TAG
from sensors.launching import BATCH_JOB, run_config

LOOK_EVERY_S = 0.5
LOOK_SHARE = 0.1  # of the time, when there are so many sites that a look takes long
MAX_ATTEMPTS = 4  # work that kills its worker must not go round for ever

_Status = dg.DagsterRunStatus


class Dispatch:
    def __init__(self, instance: dg.DagsterInstance, project: Project, settings: Path, listener: Listener) -> None:
        self._instance, self._project, self._settings, self._listener = instance, project, settings, listener
        self._open: dict[str, tuple[Batch, int]] = {}
        """The batch and the attempt of each run that has not ended."""
        self._run_ids: set[str] = set()
        self._errors: list[str] = []
        self._began_at = datetime.now(UTC)
        self._has_warned = False

    def run(self, batch: Batch) -> None:
        """Return when every partition has had its steps, well or badly. Ctrl-C cancels the runs."""
        try:
            while not self._has_workers():
                time.sleep(LOOK_EVERY_S)
            self._launch(batch, attempt=1)
            while self._open:
                began = time.monotonic()
                self._look()
                time.sleep(max(LOOK_EVERY_S, (time.monotonic() - began) / LOOK_SHARE) if self._open else 0)
        except KeyboardInterrupt:
            self._cancel()
            raise
        for result in last_results(self._project):
            if result.run_id in self._run_ids:
                is_built = result.step == WAREHOUSE.name and not result.failure
                for one in (result, *(table_results(self._project, result.run_id) if is_built else ())):
                    self._listener.on_result(one)
        if self._errors:
            raise GleaneryError("\n".join(self._errors))

    def _has_workers(self) -> bool:
        has_workers = bool(find_capacity(self._project.data, self._settings).slots)
        if not has_workers and not self._has_warned:
            click.echo("Waiting for a worker. Start one with `gleanery worker`.", err=True)
        self._has_warned = not has_workers
        return has_workers

    def _launch(self, whole: Batch, attempt: int) -> None:
        code = ReconstructableRepository.for_module("pipelines.definitions", "defs")
        job = code.get_reconstructable_job(BATCH_JOB)
        for batch in find_capacity(self._project.data, self._settings).spread(whole):
            run = self._instance.create_run_for_job(
                job.get_definition(),
                run_config=run_config(batch),
                tags={LANE_TAG: "terminal", **queue_tags(batch)},
                job_code_origin=job.get_python_origin(),
            )
            self._open[run.run_id] = batch, attempt
            self._run_ids.add(run.run_id)
            try:
                self._instance.launch_run(run.run_id, workspace=None)  # type: ignore[arg-type]
            except BROKER_ERRORS as error:
                raise GleaneryError(f"The broker in {self._settings} cannot be used: {error}") from None

    def _look(self) -> None:
        self._has_workers()
        clear_lost_runs(self._instance, self._project.data)
        runs = {run.run_id: run for run in self._instance.get_runs(dg.RunsFilter(run_ids=list(self._open)))}
        for run_id, (batch, attempt) in list(self._open.items()):
            status = runs[run_id].status if run_id in runs else _Status.CANCELED  # deleted in the UI
            if status is not _Status.STARTING:
                self._report(batch)
            if status in (_Status.SUCCESS, _Status.FAILURE, _Status.CANCELED):
                del self._open[run_id]
            if status is _Status.CANCELED:
                self._resume(run_id, batch, attempt)
            elif status is _Status.FAILURE and (error := self._unforeseen_error(run_id)):
                self._errors.append(f"The run stopped: {error}")

    def _report(self, batch: Batch) -> None:
        for health in site_health(self._project, map(self._project.partition, batch.keys)):
            if health.crawl and (health.crawl.finished_at or self._began_at) >= self._began_at:
                self._listener.on_progress(health.partition.key, health.crawl)
            for result in health.results:
                if result.run_id in self._run_ids:
                    self._listener.on_result(result)

    def _resume(self, run_id: str, batch: Batch, attempt: int) -> None:
        """With no partition left, the new run only publishes."""
        with open_state(self._project.data) as state:
            left = tuple(key for key in batch.keys if Backlog(state).entry(key).finished_by != run_id)
        names = ", ".join(left) or "the publishing"
        if attempt < MAX_ATTEMPTS:
            click.echo(f"A run was cut short. Another takes over {names}.", err=True)
            self._launch(replace(batch, keys=left), attempt + 1)
        else:
            self._errors.append(f"{attempt} runs were cut short at {names}. See the workers' logs.")

    def _unforeseen_error(self, run_id: str) -> str:
        """What ended a failed run, unless it was only the report of steps that failed."""
        kinds = {dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RUN_FAILURE}
        first = self._instance.all_logs(run_id, of_type=kinds)[0]
        error = getattr(first.get_dagster_event().event_specific_data, "error", None)
        if error is None:
            return first.message
        if error.cls_name == dg.DagsterExecutionInterruptedError.__name__:
            return "it was terminated in Dagster."
        return "" if error.cls_name == "Failure" else str((error.cause or error).message).strip()

    def _cancel(self) -> None:
        for run in self._instance.get_runs(dg.RunsFilter(run_ids=list(self._open))) if self._open else ():
            if not run.is_finished:
                self._instance.report_run_canceled(run, "`gleanery run` was stopped.")
                if DAGSTER_CELERY_TASK_ID_TAG in run.tags:
                    self._instance.run_launcher.terminate(run.run_id)
