"""Comparing this machine's clock with a site's `Date` headers, and correcting what was saved while it ran ahead."""

from dataclasses import replace
from datetime import datetime, timedelta

from gleanery.crawl.store import SnapshotStore
from gleanery.crawl.summary import CrawlSummary
from gleanery.messages import Message

MIN_JUMP_S = 1800  # drift and slow answers stay far below this, and a wrong time zone is at least an hour
MAX_SERVER_ERROR_S = 86_400  # many servers are steadily some hours out, from a wrong time zone

_TIME_COLUMNS = {
    "page_checks": ("checked_at",),
    "pages": ("first_seen_at", "fetched_at", "changed_at"),
    "versions": ("fetched_at",),
}


def with_clock_lead(summary: CrawlSummary, lead_s: float | None, previous: CrawlSummary | None) -> CrawlSummary:
    """Record how far our clock is ahead of the site's, with a remark if that is far or has just grown."""
    if lead_s is None:
        return summary
    usual_s = previous.clock_lead_s if previous else None
    has_jumped = usual_s is not None and abs(lead_s) > abs(usual_s) + MIN_JUMP_S
    reasons = summary.reasons
    if has_jumped or abs(lead_s) > MAX_SERVER_ERROR_S:
        days, hours = abs(lead_s) / 86_400, abs(lead_s) / 3600
        size = Message("crawl.days", days=days) if days > 2 else Message("crawl.hours", hours=hours)
        reasons += (Message("crawl.clock_ahead" if lead_s > 0 else "crawl.clock_behind", size=size),)
    return replace(summary, clock_lead_s=round(lead_s), reasons=reasons)


def former_lead(crawls: list[CrawlSummary], stored_at: datetime) -> timedelta | None:
    """How far ahead the clock ran, if `stored_at` is in the future because it did, and not because it is behind now.

    The site decides: the clock must be nearer to the site's now than it was then. `crawls` are newest first.
    """
    now, lead_s = crawls[0].finished_at, crawls[0].clock_lead_s
    if now is None or lead_s is None or stored_at < now + timedelta(seconds=MIN_JUMP_S):
        return None
    leads = [crawl.clock_lead_s for crawl in crawls if crawl.started_at > now and crawl.clock_lead_s is not None]
    if not leads:  # stored before leads were recorded
        return stored_at - now + timedelta(seconds=1) if abs(lead_s) < MIN_JUMP_S else None
    if abs(max(leads)) < abs(lead_s) + MIN_JUMP_S:
        return None
    return max(timedelta(seconds=max(leads) - lead_s), stored_at - now + timedelta(seconds=1))


def redate_snapshots(store: SnapshotStore, now: datetime, lead: timedelta) -> None:
    """Move each time after `now` back by `lead`, and make the pages that were fetched then due."""
    execute, now_s = store.connection.execute, now.timestamp()
    execute(
        "update frontier set due_at = ?1 where due_at > ?1 and key in (select key from pages where fetched_at > ?1)",
        (now_s,),
    )
    for table, columns in _TIME_COLUMNS.items():
        for column in columns:
            execute(
                f"update {table} set {column} = min({column} - ?2, ?1) where {column} > ?1",
                (now_s, lead.total_seconds()),
            )
    for crawl in store.crawls():
        if crawl.started_at > now or (crawl.finished_at or now) > now:
            started_at, finished_at = (
                at if not at or at <= now else min(at - lead, now) for at in (crawl.started_at, crawl.finished_at)
            )
            lead_s = None if crawl.clock_lead_s is None else round(crawl.clock_lead_s - lead.total_seconds())
            store.put_crawl(replace(crawl, started_at=started_at or now, finished_at=finished_at, clock_lead_s=lead_s))
