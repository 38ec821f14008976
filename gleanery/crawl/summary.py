"""A crawl's summary: its mode, status and counts."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class CrawlMode(StrEnum):
    FULL = "full"  # revisit every page, or resume an unfinished crawl
    CHANGED = "changed"  # go through the whole site, but keep the saved pages whose rows have not changed
    POLL = "poll"  # fetch only what is new or due


class CrawlStatus(StrEnum):
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"  # publishes what it read; the records of the lists that fell short stay
    BLOCKED = "blocked"  # by a captcha, a login wall or robots.txt
    FAILED = "failed"  # no start page could be read
    RUNNING = "running"  # or killed: the next run resumes it


@dataclass(frozen=True)
class CrawlSummary:
    number: int
    mode: CrawlMode
    status: CrawlStatus
    started_at: datetime
    finished_at: datetime | None = None
    reasons: tuple[str, ...] = ()
    """Why the crawl is not complete, or what needs a person, each with what to do."""
    fetched: int = 0
    """Pages read: the changed, the unchanged and the duplicate ones."""
    changed: int = 0
    """Pages that are new or whose content differs from their last version."""
    unchanged: int = 0
    duplicate: int = 0
    kept: int = 0
    """Pages that were not asked for, since their rows had not changed. Their saved versions stand."""
    dead: int = 0
    failed: int = 0
    skipped: int = 0
    """Links left alone: forbidden by robots.txt, redirected off the site, or part of a trap."""
    queued: int = 0
    requests: int = 0
    """The pages that were asked for, without retries, robots.txt and files. 0 in crawls stored by 0.1.0."""
    stated_records: int = 0
    """The sum of the totals that the site's lists state."""
    collected_records: int = 0
    """The distinct records read from those lists, each counted up to its total."""
    short_lists: tuple[str, ...] = ()
    """A sentence for each list that was not read whole. A poll repeats those of the last recrawl."""
    has_accounts: bool = False
    """It went through the whole site and judged each list, so the whole ones prove what is gone."""
    seconds: float = 0.0
    version: str = ""
    """Stays the same while the content of the site's pages does."""
    clock_lead_s: int | None = None
    """How far this machine's clock was ahead of the site's `Date` headers."""
    oldest_page_at: float | None = None
    """After a recrawl: when the page that has gone unseen longest was fetched, in seconds since 1970."""
    index_pages: int = 0
    due_per_day: int = 0
    """After a recrawl: the pages that every probe looks at, and how often the others fall due in a day."""

    @property
    def can_prove_gone(self) -> bool:
        """A poll or a stopped crawl cannot: a record may have moved to a list that it did not look at."""
        return self.has_accounts or (self.mode is CrawlMode.FULL and self.status is CrawlStatus.COMPLETE)
