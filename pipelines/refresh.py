"""The batch job: any set of partitions in one run, which costs far less than a run for each."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import dagster as dg
from pydantic import Field

from assets.events import asset_key, raise_failures, step_events
from assets.internals import log_planned
from gleanery.crawl.summary import CrawlSummary
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.state.step_results import StepResult
from resources.project import ProjectResource
from sensors.launching import BATCH_JOB, BATCH_OP


class BatchConfig(dg.Config):
    partitions: list[str] = Field([], description="Keys such as `shenyang/bureau`. With none, the run only publishes.")
    work: Literal["CRAWL", "CHANGED", "POLL", "REBUILD"] = Field(
        "CRAWL",
        description="Revisit every page, the lists and what changed, or what is new or due; or use snapshots alone.",
    )


class Listener:
    """Follows a batch from the process that runs it. `gleanery run` shows what it hears."""

    def on_progress(self, key: str, summary: CrawlSummary | None) -> None:
        """A crawl has moved on; or, with no summary, waits for another run."""

    def on_result(self, result: StepResult) -> None:
        """A step has ended."""


@dg.op(name=BATCH_OP, out=dg.Out(dg.Nothing))
def refresh_sites(
    context: dg.OpExecutionContext, config: BatchConfig, project: ProjectResource, listener: dg.ResourceParam[Listener]
) -> Iterator[Any]:
    """Takes each partition through its assets, then publishes. One failure spares the rest."""
    opened = project.open()
    partitions = [opened.partitions[key] for key in config.partitions if key in opened.partitions]
    if unknown := set(config.partitions) - opened.partitions.keys():
        context.log.warning(f"No site file defines {', '.join(sorted(unknown))}.")

    def plan(names: Sequence[str], partition: str | None) -> None:
        for name in names:
            log_planned(context, asset_key(name), partition)

    results = {}
    for result in run_batch(opened, partitions, Work[config.work], context.run.run_id, listener.on_progress, plan):
        listener.on_result(result)
        yield from step_events(context.instance, result)
        results[result.partition, result.step] = result  # of several publishings, the last counts
        if result.failure:
            context.log.error(f"{result.step} {result.partition or ''}: {result.trace or result.failure}")
    raise_failures(results.values())
    yield dg.Output(None)


@dg.job(name=BATCH_JOB, executor_def=dg.in_process_executor)
def refresh() -> None:
    """Crawls, extracts and publishes a batch of partitions."""
    refresh_sites()
