"""Sites' health and accuracy, as the terminal shows them."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from gleanery.crawl.summary import CrawlMode
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.quality.gold import CHECKED, gold_paths
from gleanery.quality.health import SiteHealth, judge_health
from pipelines.terminal import print_table, print_text

_COUNTS = ("fetched", "unchanged", "duplicate", "dead", "failed")


def print_health(sites: Sequence[SiteHealth], shows_polling: bool) -> None:
    counts = (*_COUNTS, "kept") if any(site.crawl and site.crawl.kept for site in sites) else _COUNTS
    labels = ["site", "state", "records", *counts, *(("age", "interval", "next poll") if shows_polling else ())]
    print_table(labels, (_row(site, counts)[: len(labels)] for site in sites))
    for site in sites:
        for problem in site.problems:
            print_text(f"{site.partition.key}: {problem}")


def health_line(site: SiteHealth) -> dict[str, object]:
    health = judge_health(site)
    return {
        "city": site.partition.city,
        "site": site.partition.site.name,
        "state": site.condition,
        "health": health.verdict,
        "troubles": [{"kind": t.kind, "cause": t.cause, "is_dismissed": t.is_dismissed} for t in health.troubles],
        "is_paused": site.partition.site.paused,
        "records": site.records,
        "crawl": asdict(crawl) if (crawl := site.judged_crawl) else None,
        "coverage": [
            {"entity": each.entity, "records": each.records, "stated": each.stated, "read": each.collected}
            | ({"remarks": each.remarks} if each.remarks else {})
            for each in site.accuracy
        ],
        "problems": site.problems,
        "confirmed_at": site.confirmed_at,
        "stale_at": site.stale_at,
        "is_stale": site.is_stale(),
        "interval_s": round(site.interval_s, 1),
        "next_poll_at": site.next_poll_at,
        "oldest_page_at": site.oldest_page_at,
        "recheck_days": site.partition.site.recheck_days,
        "cost": site.cost
        and {
            "recrawl": site.cost.recrawl,
            "full_crawl_requests": site.cost.pages,
            "full_crawl_hours": round(site.cost.full_crawl_hours, 3),
            "requests_per_day": site.requests_per_day,
            "hours_per_day": round(site.hours_per_day, 3),
        },
    }


def print_costs(sites: Sequence[SiteHealth]) -> None:
    """What each site's crawls cost, and how long its pages go unseen."""
    now, rows = datetime.now(UTC), []
    for health in sites:
        if (cost := health.cost) and health.oldest_page_at:
            site = health.partition.site
            recrawl = "full" if cost.recrawl is CrawlMode.FULL else f"changed, all in {site.recheck_days:g} d"
            rows.append(
                [
                    health.partition.key,
                    f"{cost.pages:,} in {_span(cost.full_crawl_hours * 3600)}",
                    "off" if site.schedule == "off" else recrawl,
                    f"{health.requests_per_day:,}",
                    f"{health.hours_per_day:.1f}",
                    _span((now - health.oldest_page_at).total_seconds()),
                ]
            )
    if rows:
        print_text("")
        print_table(["site", "full crawl", "scheduled", "requests a day", "hours a day", "oldest page"], rows)


def print_coverage(sites: Sequence[SiteHealth]) -> None:
    """Each entity's records against the site's own counts."""
    rows = [
        [
            site.partition.key,
            each.entity,
            each.records,
            f"{each.collected:,} of {each.stated:,}" if each.stated else "the site states no count",
        ]
        for site in sites
        for each in site.accuracy
    ]
    if rows:
        print_text("")
        print_table(["site", "entity", "records", "read of stated"], rows)


def print_accuracy(project: Project, partitions: Sequence[Partition]) -> None:
    """The entities that have gold, and the gold files that measured nothing."""
    rows = [
        [partition.key, found.entity, found.basis, found.gold, found.proposed, found.correct]
        + [f"{share:.3f}" if share is not None else "" for share in (found.precision, found.recall, found.f1)]
        for partition in partitions
        for found in load_accuracy(partition)
        if found.gold is not None
    ]
    if rows:
        print_text("")
        print_table(["site", "entity", "against", "gold", "proposed", "correct", "precision", "recall", "F1"], rows)
    for partition in partitions:
        for path in gold_paths(project.gold_folder(partition)):
            if not any(row[:2] == [partition.key, path.stem.lower()] for row in rows):
                needs = f"It needs rows (in a sample, marked under `{CHECKED}`), and then a run."
                print_text(f"{partition.key}: the gold in {path.name} does not count yet. {needs}")


def _row(site: SiteHealth, counts: Sequence[str]) -> list[object]:
    now = datetime.now(UTC)
    next_poll = "paused" if site.partition.site.paused else ""
    if site.next_poll_at:
        next_poll = f"in {_span((site.next_poll_at - now).total_seconds())}" if site.next_poll_at > now else "due"
    verdict = judge_health(site, now).verdict
    state: str = "complete" if verdict == "ok" else verdict
    if site.condition == "unfinished" and verdict != "unfinished":
        state = f"unfinished, {state}"
    if site.is_stale(now) and verdict != "stale":
        state += ", stale"
    return [
        site.partition.key,
        state,
        site.records,
        *(getattr(site.crawl, name, None) for name in counts),
        _span((now - site.confirmed_at).total_seconds()) if site.confirmed_at else "",
        _span(site.interval_s),
        next_poll,
    ]


def _span(seconds: float) -> str:
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
