"""How each site is doing, for `status`, the portal and the alerts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Literal
from zoneinfo import ZoneInfo

from cronsim import CronSim

from gleanery.crawl.cost import SiteCost, site_cost
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlStatus, CrawlSummary
from gleanery.errors import GleaneryError
from gleanery.observations.log import promoted_at
from gleanery.outcome import Check
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.watch_files import live_watches
from gleanery.quality.accuracy_store import Accuracy, load_accuracy
from gleanery.quality.coverage import CHECK as COVERAGE_CHECK
from gleanery.quality.coverage import MAX_NAMED
from gleanery.state.backlog import Backlog, BacklogEntry
from gleanery.state.database import open_state
from gleanery.state.polls import Poll, Polls
from gleanery.state.step_results import StepResult, last_results
from gleanery.storage.derived import read_derived

Condition = Literal["new", "ok", "incomplete", "unfinished", "held back", "blocked", "failed"]

FRESH_CHECK = "fresh"
MAX_LATENESS = timedelta(days=1)  # of a recrawl; leaves room for someone who calls `run` daily at another hour
UNSCHEDULED_STALE_AFTER_H = 48


@dataclass(frozen=True)
class SiteHealth:
    partition: Partition
    crawl: CrawlSummary | None
    results: list[StepResult]
    """The last result of each step, oldest first."""
    promoted_at: datetime | None
    """When the crawl ended whose data is published."""
    cost: SiteCost | None
    poll: Poll
    backlog: BacklogEntry
    stale_after_h: float | None
    accuracy: Sequence[Accuracy] = ()

    @property
    def shortfalls(self) -> list[str]:
        """What the records show to be missing, though the crawl may have read every page that it was led to."""
        return [text for figures in self.accuracy for text in figures.shortfalls]

    @property
    def judged_crawl(self) -> CrawlSummary | None:
        """The last crawl, with what its records showed afterwards."""
        if not (self.crawl and self.shortfalls and self.crawl.status in (CrawlStatus.COMPLETE, CrawlStatus.INCOMPLETE)):
            return self.crawl
        return replace(
            self.crawl,
            status=CrawlStatus.INCOMPLETE,
            reasons=(*self.crawl.reasons, *self.shortfalls[:MAX_NAMED]),
            short_lists=(*self.crawl.short_lists, *self.shortfalls),
        )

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
        return "incomplete" if self.crawl.status is CrawlStatus.INCOMPLETE or self.shortfalls else "ok"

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
        fresh = self.freshness()
        stale = [fresh.description] if fresh and not fresh.is_passed else []
        return [*errors, *filter(None, map(self._unsaid, self.failed_checks)), *probe, *stale]

    def _unsaid(self, check: Check) -> str:
        """The crawl's own check has named the lists whose pagers fell short."""
        description = check.description
        for reason in self.crawl.reasons if self.crawl and check.name == COVERAGE_CHECK else ():
            description = description.replace(reason, "")
        return " ".join(description.split()) if check.name == COVERAGE_CHECK else description

    @property
    def remarks(self) -> list[str]:
        """What is no fault but explains the figures, such as the pages that a complete crawl had to leave out."""
        if self.crawl and self.condition == "unfinished":
            return [f"The crawl is under way or was stopped, with {self.crawl.queued:,} queued. A run resumes it."]
        if not self.crawl or self.condition != "ok":
            return []
        missing = [text for figures in self.accuracy for text in figures.remarks]
        more = ["`gleanery status --json` names more, under `coverage`."] if len(missing) > MAX_NAMED else []
        return [*self.crawl.reasons, *missing[:MAX_NAMED], *more]

    @property
    def records(self) -> int | None:
        """Published records, unless the last crawl's were held back."""
        figures = (result.outcome.figures for result in reversed(self.results) if result.outcome and not result.failure)
        return next((int(found["records"]) for found in figures if "new" in found), None)

    @property
    def confirmed_at(self) -> datetime | None:
        """When a crawl or a probe last showed the published data to be the site's."""
        if self.promoted_at is None or self.failed_step:
            return self.promoted_at
        return max(self.promoted_at, datetime.fromtimestamp(self.poll.answered_at, UTC))

    @property
    def stale_at(self) -> datetime | None:
        """When the published data becomes older than the site's schedule allows. None if paused or never published."""
        site, since = self.partition.site, self.confirmed_at
        if site.paused or since is None:
            return None
        if self.stale_after_h is None and site.schedule != "off":
            if self.backlog.crawled_at:  # a poll marks nothing gone, so it does not stand in for a recrawl
                since = min(since, datetime.fromtimestamp(self.backlog.crawled_at, UTC))
            if times := list(islice(CronSim(site.schedule, since.astimezone(ZoneInfo(site.timezone))), 2)):
                crawl_time = timedelta(seconds=self.crawl.seconds if self.crawl else 0)
                return min(times[-1], times[0] + MAX_LATENESS).astimezone(UTC) + crawl_time
        allowed_s = max((self.stale_after_h or UNSCHEDULED_STALE_AFTER_H) * 3600, 2 * site.poll.max_s)
        return since + timedelta(seconds=allowed_s)

    def is_stale(self, now: datetime | None = None) -> bool:
        return (at := self.stale_at) is not None and at <= (now or datetime.now(UTC))

    def freshness(self, now: datetime | None = None) -> Check | None:
        """The verdict on the data's age that `status`, the alert and Dagster all show."""
        if not self.is_stale(now):
            return Check(FRESH_CHECK, True, "The data is as recent as its schedule asks.") if self.stale_at else None
        description = (
            f"The data is stale since {self.stale_at:%Y-%m-%d %H:%M} UTC: no crawl was published in time. "
            f"`gleanery run --site {self.partition.site.name}` crawls it now. Under `gleanery up`, look in Dagster "
            "for a stopped schedule or a run that hangs."
        )
        return Check(FRESH_CHECK, False, description)

    @property
    def interval_s(self) -> float:
        return self.poll.interval_s(self.partition.site.poll)

    @property
    def requests_per_day(self) -> int:
        """An estimate for the schedule and the polls together, under `gleanery up`."""
        site = self.partition.site
        if self.cost is None or site.paused:
            return 0
        return self.cost.requests_per_day_with_polls(site.poll, self.interval_s)

    @property
    def hours_per_day(self) -> float:
        return self.cost.hours(self.requests_per_day) if self.cost else 0

    @property
    def oldest_page_at(self) -> datetime | None:
        """When the page that had gone unseen longest at the last recrawl was fetched."""
        at = self.cost and self.cost.oldest_page_at
        return datetime.fromtimestamp(at, UTC) if at else None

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
    stale_after_h = live_watches(project).watches.operations.stale_after_h
    return [
        SiteHealth(
            partition,
            *_last_work(project, partition),
            polls.get(partition.key, Poll()),
            entries.get(partition.key, BacklogEntry()),
            stale_after_h,
            load_accuracy(partition),
        )
        for partition in partitions
    ]


def dagster_url(project: Project) -> str:
    """Where `gleanery up` last served Dagster's UI, if it ever did."""
    return str((read_derived(project.data / "serving.json") or {}).get("dagster_url", ""))


def _last_work(
    project: Project, partition: Partition
) -> tuple[CrawlSummary | None, list[StepResult], datetime | None, SiteCost | None]:
    """Files that are damaged or too new are a failure of their own site, and the others are still shown."""
    if not partition.folder.exists():
        return None, [], None, None
    try:
        with open_store(partition) as store:
            return (
                store.last_crawl(),
                last_results(project, partition),
                promoted_at(partition),
                site_cost(store, partition),
            )
    except GleaneryError as error:
        return None, [StepResult("snapshots", partition.key, datetime.now(UTC), 0, error=str(error))], None, None
