"""How each site is doing, for `status`, the portal and the alerts."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlStatus, CrawlSummary
from gleanery.errors import GleaneryError
from gleanery.outcome import Check
from gleanery.project.derived import read_derived
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.state.backlog import Backlog, Entry
from gleanery.state.database import open_state
from gleanery.state.polls import Poll, Polls
from gleanery.steps.reports import StepResult, last_results

Condition = Literal["new", "ok", "incomplete", "unfinished", "held back", "blocked", "failed"]


@dataclass(frozen=True)
class SiteHealth:
    partition: Partition
    crawl: CrawlSummary | None
    results: list[StepResult]
    """The last result of each step, oldest first."""
    poll: Poll
    backlog: Entry

    @property
    def failed_step(self) -> StepResult | None:
        return next((result for result in reversed(self.results) if result.failure), None)

    @property
    def condition(self) -> Condition:
        if self.crawl and self.crawl.status is CrawlStatus.RUNNING:
            return "unfinished"
        if self.crawl and self.crawl.status is CrawlStatus.BLOCKED:
            return "blocked"
        if failed := self.failed_step:
            return "held back" if failed.outcome and failed.step != "snapshots" else "failed"
        if self.crawl is None:
            return "new"
        return "incomplete" if self.crawl.status is CrawlStatus.INCOMPLETE else "ok"

    @property
    def is_unreachable(self) -> bool:
        """The last probe failed, and no crawl has got through since."""
        crawled_at = self.crawl.started_at.timestamp() if self.crawl else 0
        return bool(self.poll.error) and self.poll.polled_at > crawled_at

    @property
    def failed_checks(self) -> list[Check]:
        return [check for result in self.results for check in result.checks if not check.is_passed]

    @property
    def problems(self) -> list[str]:
        """Sentences for a person, each with what to do."""
        errors = [f"{result.step}: {result.error}" for result in self.results if result.error]
        probe = [f"Polling fails: {self.poll.error}"] if self.is_unreachable else []
        return [*errors, *(check.description for check in self.failed_checks), *probe]

    @property
    def remarks(self) -> list[str]:
        """What is no fault but explains the figures, such as the pages that a complete crawl had to leave out."""
        if self.crawl and self.condition == "unfinished":
            return [f"The crawl is under way or was stopped, with {self.crawl.queued:,} queued. A run resumes it."]
        return list(self.crawl.reasons) if self.crawl and self.condition == "ok" else []

    @property
    def records(self) -> int | None:
        """Published records, unless the last crawl's were held back."""
        figures = (result.outcome.figures for result in reversed(self.results) if result.outcome and not result.failure)
        return next((int(found["records"]) for found in figures if "new" in found), None)

    @property
    def confirmed_at(self) -> datetime | None:
        """When a crawl or a probe last showed the published data to be the site's."""
        good = [result.started_at for result in self.results if result.step != "snapshots" and not result.failure]
        if not good or not self.crawl:
            return None
        if self.failed_step or not self.crawl.finished_at:
            return min(good)
        return max(self.crawl.finished_at, datetime.fromtimestamp(self.poll.answered_at, UTC))

    @property
    def interval_s(self) -> float:
        return self.poll.interval_s(self.partition.site.poll)

    @property
    def next_poll_at(self) -> datetime | None:
        if self.partition.site.paused or not self.backlog.crawled_at:
            return None
        return datetime.fromtimestamp(self.poll.due_at(self.partition.site.poll, self.backlog.crawled_at), UTC)

    @property
    def run_id(self) -> str:
        """The Dagster run that last worked on the partition."""
        return self.results[-1].run_id if self.results else ""


def site_health(project: Project, partitions: Iterable[Partition]) -> list[SiteHealth]:
    with open_state(project.data) as state:
        polls, entries = Polls(state).all(), Backlog(state).entries()
    return [
        SiteHealth(
            partition,
            *_last_work(project, partition),
            polls.get(partition.key, Poll()),
            entries.get(partition.key, Entry()),
        )
        for partition in partitions
    ]


def dagster_url(project: Project) -> str:
    """Where `gleanery up` last served Dagster's UI, if it ever did."""
    return str((read_derived(project.data / "serving.json") or {}).get("dagster_url", ""))


def _last_work(project: Project, partition: Partition) -> tuple[CrawlSummary | None, list[StepResult]]:
    """Files that are damaged or too new are a failure of their own site, and the others are still shown."""
    if not partition.folder.exists():
        return None, []
    try:
        with open_store(partition) as store:
            return store.last_crawl(), last_results(project, partition)
    except GleaneryError as error:
        return None, [StepResult("snapshots", partition.key, datetime.now(UTC), 0, error=str(error))]
