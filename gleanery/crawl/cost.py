"""What a site costs in requests and hours a day, and whether a full recrawl fits its schedule."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import lru_cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim

from gleanery.crawl.http.fetcher import DELAY_S
from gleanery.crawl.http.scope import split_url
from gleanery.crawl.revisit import revisit_interval_s
from gleanery.crawl.store import SnapshotStore
from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.project.partition import Partition
from gleanery.project.site import PollSettings, Site

DAY_S = 86_400
TICKS = 50  # looked at to tell a schedule's usual and shortest gap; seven weeks of a daily one
PROBE_INDEX_PAGES, PROBE_DUE_PAGES = 10, 50  # the others take their turn in later probes
PROBE_LIMIT_S = 20  # no further page is asked for after this, so that a slow site frees its thread
UNPACED_REQUEST_S = 0.01  # on loopback, until a crawl has been timed


@dataclass(frozen=True)
class SiteCost:
    """Estimates, at the site's pace."""

    pages: int
    """The requests of a full crawl."""
    request_s: float
    recrawl: CrawlMode
    """What the schedule does."""
    recrawl_requests: int
    recrawls_per_day: float
    index_pages: int = 0
    due_per_day: int = 0
    oldest_page_at: float | None = None

    @property
    def full_crawl_hours(self) -> float:
        return self.hours(self.pages)

    @property
    def requests_per_day(self) -> int:
        """Of the scheduled recrawls."""
        return round(min(self.recrawl_requests * self.recrawls_per_day, DAY_S / self.request_s))

    def requests_per_day_with_polls(self, poll: PollSettings, interval_s: float) -> int:
        """With the probes, while the site is polled every `interval_s` and pages fall due between."""
        wanted = DAY_S / interval_s * min(self.index_pages, PROBE_INDEX_PAGES) + self.due_per_day
        per_probe = min(PROBE_INDEX_PAGES + PROBE_DUE_PAGES, PROBE_LIMIT_S / self.request_s + 1)
        probes = min(wanted, per_probe * DAY_S / poll.min_s)
        return round(min(self.requests_per_day + probes, DAY_S / self.request_s))

    def hours(self, requests: int) -> float:
        return requests * self.request_s / 3600


def site_cost(store: SnapshotStore, partition: Partition) -> SiteCost | None:
    """From the last recrawls. None before the first has ended."""
    if (last := store.last_recrawl()) is None:
        return None
    full = last if last.mode is CrawlMode.FULL else store.last_recrawl(CrawlMode.FULL)
    changed = last if last.mode is CrawlMode.CHANGED else store.last_recrawl(CrawlMode.CHANGED)
    pages = last.fetched + last.kept + last.dead + last.failed + last.queued
    if not last.can_prove_gone:  # it was cut short, so earlier crawls may know more of the site
        pages = max(pages, store.connection.execute("select count(*) from frontier").fetchone()[0])
    timed_s = full.seconds / asked if full and (asked := full.fetched + full.dead + full.failed) else 0
    cost = estimate_cost(partition.site, partition.start_urls[0], pages, last.index_pages, timed_s)
    if changed and cost.recrawl is CrawlMode.CHANGED:
        cost = replace(cost, recrawl_requests=changed.requests)
    oldest_at = last.oldest_page_at or last.started_at.timestamp()
    return replace(cost, index_pages=last.index_pages, due_per_day=last.due_per_day, oldest_page_at=oldest_at)


def estimate_cost(site: Site, start_url: str, pages: int, lists: int, timed_s: float = 0) -> SiteCost:
    """For a site of so many pages, of which every crawl reads `lists`. `timed_s` is one request, as measured."""
    delay_s = site.crawl.delay_s
    if delay_s is None:
        delay_s = 0 if (start := split_url(start_url)) and start[0].is_loopback else DELAY_S
    request_s = max(delay_s, timed_s) or UNPACED_REQUEST_S
    gaps_s = _gaps_s(site.schedule, site.timezone, datetime.now(UTC).date())
    per_day = DAY_S * len(gaps_s) / sum(gaps_s) if gaps_s else 0
    is_too_large = bool(gaps_s) and pages * request_s > min(gaps_s)
    if site.recrawl == "full" or (site.recrawl == "auto" and not is_too_large):
        return SiteCost(pages, request_s, CrawlMode.FULL, pages, per_day)
    sample = (pages - lists) * min(1, 1 / (per_day or 1) / site.recheck_days)
    return SiteCost(pages, request_s, CrawlMode.CHANGED, round(lists + sample), per_day)


def least_sample_s(site: Site) -> float:
    """The time whose share of pages even a prompt recrawl rechecks: a day, or less if the schedule ticks more often."""
    return min((DAY_S, *_gaps_s(site.schedule, site.timezone, datetime.now(UTC).date())))


def with_page_figures(store: SnapshotStore, recrawl: CrawlSummary, poll: PollSettings) -> CrawlSummary:
    """Add what `site_cost` needs and would be slow to count each time."""
    execute = store.connection.execute
    (oldest_at,) = execute("select min(fetched_at) from pages join readings using (key) where is_live").fetchone()
    settled_s = revisit_interval_s(0, DAY_S, poll.min_s, poll.max_s)  # a page's first day is not its usual one
    index_pages, due_per_day = execute(
        "select total(is_index), total(iif(is_index, 0, ?1 / max(due_at - fetched_at, ?2))) "
        "from frontier join pages using (key) where due_at is not null and role <> 'file'",
        (float(DAY_S), settled_s),
    ).fetchone()
    return replace(recrawl, oldest_page_at=oldest_at, index_pages=int(index_pages), due_per_day=round(due_per_day))


@lru_cache(maxsize=64)  # most sites share a schedule
def _gaps_s(schedule: str, timezone: str, today: date) -> tuple[float, ...]:
    if schedule == "off":
        return ()
    ticks = islice(CronSim(schedule, datetime.combine(today, time.min, ZoneInfo(timezone))), TICKS)
    return tuple(later.timestamp() - earlier.timestamp() for earlier, later in pairwise(ticks))
