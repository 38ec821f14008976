"""Checking one site for troubles."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from statistics import median

from gleanery.alerts.operations.ledger import Trouble
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.quality.health import SiteHealth
from gleanery.state.step_results import StepResult

MIN_FAILED_POLLS = 3  # one or two are a restart of the site's server
# Sites lose a few pages every day. A jump is this many more dead links, and this much more of the site, than is usual.
MIN_DEAD_JUMP = 5
MIN_DEAD_JUMP_SHARE = 0.1
USUAL_CRAWLS = 5
HISTORY_CRAWLS = 3000  # polls included: some days of a busy site

_OF_FULL_CRAWLS = ("crawl_complete", "dead_links")
_OF_ACCESS = ("blocked", "unreachable")


def site_troubles(health: SiteHealth, standing: Sequence[Trouble], now: datetime) -> list[Trouble]:
    """A site's troubles now; `standing` holds the open ones. Those that need a full crawl stay until there is one."""
    key, crawl = health.partition.key, health.crawl
    troubles = [*_access(health, standing), *step_troubles(key, health.results)]
    if crawl and crawl.mode is not CrawlMode.POLL and crawl.status in (CrawlStatus.COMPLETE, CrawlStatus.INCOMPLETE):
        troubles += _full_crawl_troubles(health, crawl)
    else:
        troubles += [trouble for trouble in standing if trouble.kind in _OF_FULL_CRAWLS]
    if (fresh := health.freshness(now)) and not fresh.is_passed:
        troubles.append(Trouble(key, "stale", f"the data of {key} is stale", fresh.description))
    return troubles


def step_troubles(scope: str, results: Iterable[StepResult]) -> Iterator[Trouble]:
    """Steps that raised, and checks that failed. The crawl's own check is judged with the crawl."""
    for result in results:
        place = f" for {result.partition}" if result.partition else ""
        if result.error:
            advice = f"{result.error[:500]} The last good data stays. Put the cause right, and run again."
            yield Trouble(scope, f"{result.step}_failed", f"the step {result.step} failed{place}", advice)
        for check in result.checks:
            if not check.is_passed and check.name not in _OF_FULL_CRAWLS:
                title = f"the check {check.name} {'holds data back' if check.is_blocking else 'failed'}{place}"
                if check.name == "templates_fit":
                    title = f"the layout of {result.partition} changed"
                held = " The new data is held back, and the last good data stays." if check.is_blocking else ""
                yield Trouble(scope, check.name, title, check.description + held)


def _access(health: SiteHealth, standing: Sequence[Trouble]) -> list[Trouble]:
    key, crawl = health.partition.key, health.crawl
    if crawl and crawl.status is CrawlStatus.RUNNING:
        return [trouble for trouble in standing if trouble.kind in _OF_ACCESS]
    reasons = " ".join(crawl.reasons) if crawl else ""
    if crawl and crawl.status is CrawlStatus.BLOCKED:
        return [Trouble(key, "blocked", f"{key} blocks the crawl", f"{reasons} {_retry(health)}")]
    has_failed_polls = health.is_unreachable and health.poll.failures >= MIN_FAILED_POLLS
    if has_failed_polls or (crawl and crawl.status is CrawlStatus.FAILED):
        advice = (
            f"{health.poll.error if has_failed_polls else reasons} Open {health.partition.start_urls[0]} in a browser, "
            "and change the site file if the site has moved. Otherwise wait: polling carries on, and the data stays."
        )
        return [Trouble(key, "unreachable", f"{key} cannot be reached", advice)]
    return []


def _full_crawl_troubles(health: SiteHealth, crawl: CrawlSummary) -> Iterator[Trouble]:
    key = health.partition.key
    if crawl.status is CrawlStatus.INCOMPLETE:
        advice = f"{' '.join(crawl.reasons)} What was read is published, and unread records stay."
        yield Trouble(key, "crawl_complete", f"the crawl of {key} is incomplete", advice)
    if crawl.dead >= MIN_DEAD_JUMP and (usual := _usual_dead(health, crawl)) is not None:
        jump = crawl.dead - usual
        if jump >= max(MIN_DEAD_JUMP, MIN_DEAD_JUMP_SHARE * (crawl.fetched + crawl.dead)):
            advice = (
                f"{crawl.dead:,} links are dead, against a usual {usual:,.0f}. The site may have moved its pages: open "
                "a few from `gleanery snapshots log --result dead`, and change the start URL if need be."
            )
            yield Trouble(key, "dead_links", f"dead links jumped on {key}", advice)


def _usual_dead(health: SiteHealth, crawl: CrawlSummary) -> float | None:
    with open_store(health.partition) as store:
        history = store.crawls(HISTORY_CRAWLS)
    counts = [
        earlier.dead
        for earlier in history
        if earlier.number < crawl.number and earlier.mode is not CrawlMode.POLL and earlier.fetched
    ]
    return median(counts[:USUAL_CRAWLS]) if counts else None


def _retry(health: SiteHealth) -> str:
    return f"`gleanery run --site {health.partition.site.name}` tries again."
