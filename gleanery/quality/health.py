"""How each site is doing, for `status`, the portal and the alerts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from cronsim import CronSim

from gleanery.crawl.cost import SiteCost, site_cost
from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.errors import GleaneryError
from gleanery.messages import Message, has_key, sentences, term
from gleanery.observations.log import log_folder, promoted_at
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.folder import Project
from gleanery.project.live import stamp
from gleanery.project.partition import Partition
from gleanery.project.watch_files import live_watches
from gleanery.quality.accuracy_store import Accuracy, load_accuracy
from gleanery.quality.coverage import CHECK as COVERAGE_CHECK
from gleanery.quality.coverage import MAX_NAMED
from gleanery.quality.dead_links import usual_before_jump
from gleanery.quality.report import MIN_ACCURACY, low_accuracy
from gleanery.quality.troubles import CRAWL_CHECK, SiteTrouble, Verdict, check_title, load_dismissed, result_troubles
from gleanery.state.backlog import Backlog, BacklogEntry
from gleanery.state.database import open_state
from gleanery.state.polls import Poll, Polls
from gleanery.state.step_results import RESULTS_FOLDER, StepResult, last_results
from gleanery.storage.derived import read_derived

Condition = Literal["new", "ok", "incomplete", "unfinished", "held back", "blocked", "failed"]
LastWork = tuple[CrawlSummary | None, list[StepResult], datetime | None, SiteCost | None]
WorkCache = dict[str, tuple[object, LastWork]]

FRESH_CHECK = "fresh"
MAX_LATENESS = timedelta(days=1)  # of a recrawl; leaves room for someone who calls `run` daily at another hour
UNSCHEDULED_STALE_AFTER_H = 48
MIN_FAILED_POLLS = 3  # one or two are a restart of the site's server

_GOT_THROUGH = (CrawlStatus.COMPLETE, CrawlStatus.INCOMPLETE)


@dataclass(frozen=True)
class SiteHealth:
    """The facts about a site that `judge_health` decides on."""

    partition: Partition
    domain: Domain
    crawl: CrawlSummary | None
    results: list[StepResult]
    """The last result of each step, oldest first."""
    promoted_at: datetime | None
    """When the crawl ended whose data is published. One that was blocked, failed or cut short does not count."""
    cost: SiteCost | None
    poll: Poll
    backlog: BacklogEntry
    stale_after_h: float | None
    accuracy: Sequence[Accuracy] = ()
    dismissed: Mapping[str, str] = field(default_factory=dict)

    @property
    def shortfalls(self) -> list[str]:
        """What the records show to be missing, though the crawl may have read every page that it was led to."""
        return [text for figures in self.accuracy for text in figures.shortfalls]

    @property
    def judged_crawl(self) -> CrawlSummary | None:
        """The last crawl, with what its records showed afterwards."""
        if not (self.crawl and self.shortfalls and self.crawl.status in _GOT_THROUGH):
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
        """How the last run ended, whatever the accuracy and the age of its data."""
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
    def has_full_crawl(self) -> bool:
        """The last crawl went through the whole site, and was neither a poll nor stopped."""
        return bool(self.crawl and self.crawl.mode is not CrawlMode.POLL and self.crawl.status in _GOT_THROUGH)

    @property
    def problems(self) -> list[str]:
        """Sentences for a person, each with what to do."""
        return [cause for trouble in judge_health(self).open_troubles if (cause := self.cause_of(trouble))]

    def cause_of(self, trouble: SiteTrouble) -> str:
        """The trouble's cause, without the short lists that the crawl's own trouble has named."""
        cause = trouble.cause
        if trouble.kind != COVERAGE_CHECK or not self.crawl:
            return cause
        parts = cause.values.get("parts", [cause]) if isinstance(cause, Message) else [cause]
        return sentences(part for part in parts if part not in self.crawl.reasons)

    @property
    def remarks(self) -> list[str]:
        """What is no fault but explains the figures, such as the pages that a complete crawl had to leave out."""
        if self.crawl and self.condition == "unfinished":
            return [Message("troubles.under_way", queued=self.crawl.queued)]
        if not self.crawl or self.condition != "ok":
            return []
        missing = [text for figures in self.accuracy for text in figures.remarks]
        more = [Message("troubles.more_remarks", more=len(missing) - MAX_NAMED)] if len(missing) > MAX_NAMED else []
        return [*self.crawl.reasons, *missing[:MAX_NAMED], *more]

    @property
    def records(self) -> int | None:
        """Published records, unless the last crawl's were held back."""
        figures = (result.outcome.figures for result in reversed(self.results) if result.outcome and not result.failure)
        return next((int(found["records"]) for found in figures if "new" in found), None)

    @property
    def confirmed_at(self) -> datetime | None:
        """When a crawl or a probe last showed the published data to be the site's."""
        failures = [result for result in self.results if result.failure]
        answered_at = datetime.fromtimestamp(self.poll.answered_at, UTC)
        # A probe compares the site with the saved pages, which after a failure are not the published ones.
        is_published = all(each.step == "snapshots" and answered_at < each.started_at for each in failures)
        return max(self.promoted_at, answered_at) if self.promoted_at and is_published else self.promoted_at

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
            return Check(FRESH_CHECK, True, Message("troubles.fresh")) if self.stale_at else None
        site = self.partition.site
        local = self.stale_at and self.stale_at.astimezone(ZoneInfo(site.timezone))
        since = term(f"{self.stale_at:%Y-%m-%d %H:%M} UTC", f"{local:%Y-%m-%d %H:%M}")
        description = Message("troubles.stale_since", since=since, site=site.name)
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
        return self.cost.requests_per_day_with_polls(site.poll, self.poll.usual_interval_s(site.poll))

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


@dataclass(frozen=True)
class Health:
    verdict: Verdict
    troubles: Sequence[SiteTrouble]
    """Worst first, the dismissed ones included."""

    @property
    def open_troubles(self) -> list[SiteTrouble]:
        return [each for each in self.troubles if not each.is_dismissed]

    @property
    def dismissed(self) -> dict[str, str]:
        return {each.kind: each.stamp for each in self.troubles if each.is_dismissed}


def judge_health(site: SiteHealth, now: datetime | None = None) -> Health:
    """Decide a site's health from its crawl, coverage, accuracy and age, for `status`, the portal and the alerts.

    Dismissing a warning does not make inaccurate or incomplete data healthy.
    """
    found: dict[str, SiteTrouble] = {}
    for each in (*_crawl_troubles(site), *result_troubles(site.results), *_data_troubles(site, now)):
        is_dismissed = each.is_warning and site.dismissed.get(each.kind) == each.stamp
        found.setdefault(each.kind, replace(each, is_dismissed=is_dismissed))
    rank = get_args(Verdict).index
    troubles = sorted(found.values(), key=lambda each: rank(each.verdict))
    verdicts = [each.verdict for each in troubles if not (each.is_dismissed and each.verdict == "warning")]
    verdicts.append(site.condition)
    return Health(min(verdicts, key=rank), troubles)


def _crawl_troubles(site: SiteHealth) -> Iterator[SiteTrouble]:
    key, crawl = site.partition.key, site.crawl
    status, reasons = (crawl.status, sentences(crawl.reasons)) if crawl else (None, "")
    if status is CrawlStatus.BLOCKED:
        retry = Message("troubles.retry", site=site.partition.site.name)
        yield SiteTrouble("blocked", "blocked", Message("troubles.blocked", site=key), reasons, retry)
    elif (has_failed := status is CrawlStatus.FAILED) or site.is_unreachable:
        polling = Message("troubles.polling_fails", cause=site.poll.error)
        is_new = site.is_unreachable and not (has_failed and site.poll.error in reasons)
        advice = Message("troubles.unreachable_advice", url=site.partition.start_urls[0])
        yield SiteTrouble(
            "unreachable",
            "failed" if has_failed else "unreachable",
            Message("troubles.unreachable", site=key),
            sentences([reasons if has_failed else "", polling if is_new else ""]),
            "" if has_failed and has_key(reasons, "crawl.check_start") else advice,
            is_settled=has_failed or site.poll.failures >= MIN_FAILED_POLLS,
        )
    if status is CrawlStatus.INCOMPLETE:
        title, advice = Message("troubles.incomplete", site=key), Message("troubles.incomplete_advice")
        yield SiteTrouble(CRAWL_CHECK, "incomplete", title, reasons, advice)
    if crawl and site.has_full_crawl and (usual := usual_before_jump(site.partition, crawl)) is not None:
        cause = Message("troubles.dead_links_cause", dead=crawl.dead, usual=usual)
        yield SiteTrouble("dead_links", "warning", Message("troubles.dead_links", site=key), cause)


def _data_troubles(site: SiteHealth, now: datetime | None) -> Iterator[SiteTrouble]:
    """The published data's accuracy, which outlasts the result of the step that measured it, and its age."""
    key = site.partition.key
    low = [
        each.entity
        for each in site.accuracy
        if not each.is_held_back and any(n is not None and n < MIN_ACCURACY for n in (each.precision, each.recall))
    ]
    if low:
        title = check_title("gold_accuracy", Message("troubles.place", site=key))
        yield SiteTrouble("gold_accuracy", "inaccurate", title, low_accuracy(site.domain, low))
    if (fresh := site.freshness(now)) and not fresh.is_passed:
        yield SiteTrouble("stale", "stale", Message("troubles.stale", site=key), fresh.description)


def site_health(project: Project, partitions: Iterable[Partition], cache: WorkCache | None = None) -> list[SiteHealth]:
    """With a `cache`, the stores of a site are opened again only after they have changed."""
    with open_state(project.data) as state:
        polls, entries = Polls(state).all(), Backlog(state).entries()
    stale_after_h = live_watches(project).watches.operations.stale_after_h
    return [
        SiteHealth(
            partition,
            project.domain_of(partition),
            *(_last_work(project, partition) if cache is None else _cached_work(project, partition, cache)),
            polls.get(partition.key, Poll()),
            entries.get(partition.key, BacklogEntry()),
            stale_after_h,
            load_accuracy(partition),
            load_dismissed(partition),
        )
        for partition in partitions
    ]


def dagster_url(project: Project) -> str:
    """Where `gleanery up` last served Dagster's UI, if it ever did."""
    return str((read_derived(project.data / "serving.json") or {}).get("dagster_url", ""))


def _last_published_crawl(store: SnapshotStore, seen_at: datetime | None) -> datetime | None:
    """A rebuild dates the records by the last crawl that saved a page, even if the site then blocked it."""
    last = store.last_crawl()
    if seen_at is None or last is None or (last.status in _GOT_THROUGH and last.started_at <= seen_at):
        return seen_at
    earlier = [crawl for crawl in store.crawls() if crawl.started_at <= seen_at]
    if not earlier or earlier[0].status in _GOT_THROUGH:
        return seen_at
    return next((crawl.finished_at for crawl in earlier if crawl.status in _GOT_THROUGH), None)


def _cached_work(project: Project, partition: Partition, cache: WorkCache) -> LastWork:
    """Results and manifests are renamed into their folders, so a folder's time stands for its files."""
    files = (partition.folder / name for name in (FILE_NAME, f"{FILE_NAME}-wal", RESULTS_FOLDER))
    version = (stamp([*files, log_folder(partition)]), partition.site)
    if partition.key not in cache or cache[partition.key][0] != version:
        cache[partition.key] = version, _last_work(project, partition)
    return cache[partition.key][1]


def _last_work(project: Project, partition: Partition) -> LastWork:
    """Files that are damaged or too new are a failure of their own site, and the others are still shown."""
    if not partition.folder.exists():
        return None, [], None, None
    try:
        with open_store(partition) as store:
            return (
                store.last_crawl(),
                last_results(project, partition),
                _last_published_crawl(store, promoted_at(partition)),
                site_cost(store, partition),
            )
    except GleaneryError as error:
        return None, [StepResult("snapshots", partition.key, datetime.now(UTC), 0, error=str(error))], None, None
