"""Invented weeks before the demo's first crawl, so that charts and marts have something to show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from random import Random

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.demo.bureaus.model import STATUS_WORDS
from gleanery.domain.consistency import checked
from gleanery.domain.records.assembly import Assembler
from gleanery.domain.sighting import Sighting
from gleanery.observations.observe import observe
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.judge import promoted_log
from gleanery.steps.snapshots import crawl_partition, hold
from gleanery.steps.web_tables import extract_tables, last_crawl, stored_pages

DAYS_AGO = (42, 35, 28, 21, 14, 7, 1)
_LAUNCH_WEEK = 3
_PRICE_CUT_WEEK = 4
_PRICE_BEFORE_CUT = Decimal("1.05")
_RETURNED_SHARE = 0.04


def invent_history(project: Project) -> None:
    """Give each bureau that has no data yet a past that ends in what it shows today. The portal gets none."""
    for partition in project.partitions.values():
        if partition.site.name.endswith("_bureau") and promoted_log(partition).manifest.seen_at is None:
            with hold(project, partition):
                _observe_weeks(project, partition, _todays_sightings(project, partition))


def _todays_sightings(project: Project, partition: Partition) -> list[Sighting]:
    crawl_partition(project, partition)
    if last_crawl(partition).status is not CrawlStatus.COMPLETE:
        return []  # the run that follows says what is wrong
    extract_tables(project, partition)
    domain = project.domain_of(partition)
    assembler = Assembler(domain, partition, lambda *table: None, lambda cell: None)
    assembler.survey(partial(stored_pages, partition))
    return list(checked(domain, assembler.sightings(stored_pages(partition))))


def _observe_weeks(project: Project, partition: Partition, today: Sequence[Sighting]) -> None:
    for week, days in enumerate(DAYS_AGO if today else ()):
        at = datetime.now(UTC) - timedelta(days=days)
        crawl = CrawlSummary(0, CrawlMode.FULL, CrawlStatus.COMPLETE, at, at, version=f"invented week {week}")
        observe(project, partition, crawl, _as_in_week(today, week), "invented", lambda connection: [])


def _as_in_week(today: Sequence[Sighting], week: int) -> Iterator[Sighting]:
    """One project is launched on the way, another cuts its prices, and units sell or come back."""
    parents = {one.id: one.parent_id for one in today}
    names = {one.id: one.facts["project_name"].value for one in today if "project_name" in one.facts}
    launched, reduced, *_ = sorted(set(map(str, names.values())))
    for one in today:
        project_name = names.get(parents.get(one.parent_id or "") or one.parent_id or one.id)
        if project_name == launched and week < _LAUNCH_WEEK:
            continue
        facts = dict(one.facts)
        if said := facts.get("sale_status"):
            status = _status_in_week(str(said.value), week, Random(one.id))
            facts["sale_status"] = (
                said if status == said.value else said._replace(value=status, text=STATUS_WORDS[status])
            )
        for name in ("unit_price", "total_price") if project_name == reduced and week < _PRICE_CUT_WEEK else ():
            if (price := facts.get(name)) and isinstance(price.value, Decimal):
                earlier = round(price.value * _PRICE_BEFORE_CUT, 0)
                facts[name] = price._replace(value=earlier, text=str(earlier))
        yield replace(one, facts=facts)


def _status_in_week(today: str, week: int, random: Random) -> str:
    changed_in = random.randrange(-2, len(DAYS_AGO))
    if week >= changed_in or today == "not_for_sale":
        return today
    if today == "for_sale":
        return "sold" if random.random() < _RETURNED_SHARE else today
    return "reserved" if today == "sold" and week == changed_in - 1 and random.random() < 0.3 else "for_sale"
